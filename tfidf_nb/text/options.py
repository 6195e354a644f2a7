"""The options that determine a text's terms, validated once and then frozen."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property
from typing import Any

from tfidf_nb.docstrings import parse_parameters
from tfidf_nb.text import option_validation as checks
from tfidf_nb.text import stopwords
from tfidf_nb.validation import format_value, format_values, validate_bool, validate_integer

type Validator = Callable[[str, Any], Any]
type StopWords = str | frozenset[str]
type Tokenizer = str | re.Pattern[str] | Callable[[str], Iterable[str]]


class Stage(IntEnum):
    """The stages from text to terms. A new value of an option redoes its stage and later ones."""

    TOKENS = 1
    FORMS = 2
    STEMS = 3
    EXCLUSION = 4
    TERMS = 5


OPTION_HELP = parse_parameters("""
tokenizer : regular expression or function, optional
    How to cut a text into tokens, in place of Unicode's word rules.
clean : bool
    Read the text as its reader sees it: HTML tags, entities, links and e-mail addresses are not
    words. It does not apply to `tokenizer` or to lists of tokens.
symbols : bool
    Keep #hashtags, @mentions and emoji as terms. A `tokenizer` decides that for itself.
lowercase : bool
    Count "Fox" and "fox" as one term.
strip_accents : bool
    Count "café" and "cafe" as one term.
language : str, optional
    The language whose spelling rules apply, such as "turkish" for the dotless i or "french" for
    elision. By default that of `stop_words` or `stem`.
stop_words : str or collection of str, optional
    Words to hide: a language, such as "english", or your own words.
numbers : bool
    Keep words that have no letter.
stem : str or function, optional
    Count "farm" and "farms" as one term. A language, such as "english", or a function from a word
    to its stem.
ngrams : int or pair of int
    Words per term: 2 for pairs only, or (1, 2) for single words and pairs.
characters : int or pair of int, optional
    Count runs of this many characters within each word, such as 3 or (2, 4), in place of words. It
    suits names and misspellings. Not with `ngrams` or `stem`.
min_df : int or float
    Keep terms that are in at least this many documents (an int) or this share (a float).
max_df : int or float
    Keep terms that are in at most this many documents (an int) or this share (a float).
max_terms : int, optional
    Keep only this many terms: those with the highest total count.
""")


def _make_field(default: Any, stage: Stage, validate: Validator) -> Any:
    """Declare an option. `validate` takes its name and value, and returns the canonical value."""
    return field(default=default, metadata={"stage": stage, "validate": validate})


@dataclass(frozen=True)
class Options:
    """The options that determine a text's terms. `OPTION_HELP` describes each."""

    tokenizer: Tokenizer | None = _make_field(None, Stage.TOKENS, checks.validate_tokenizer)
    clean: bool = _make_field(True, Stage.FORMS, validate_bool)
    symbols: bool = _make_field(False, Stage.FORMS, validate_bool)
    lowercase: bool = _make_field(True, Stage.TOKENS, validate_bool)
    strip_accents: bool = _make_field(False, Stage.STEMS, validate_bool)
    language: str | None = _make_field(None, Stage.FORMS, checks.validate_language)
    # This and `stem` can imply a language, which `find_first_changed_stage` also compares.
    stop_words: StopWords | None = _make_field(None, Stage.EXCLUSION, checks.validate_stop_words)
    numbers: bool = _make_field(True, Stage.EXCLUSION, validate_bool)
    stem: str | Callable[[str], str] | None = _make_field(None, Stage.STEMS, checks.validate_stem)
    ngrams: int | tuple[int, int] = _make_field(1, Stage.FORMS, checks.validate_sizes)
    characters: int | tuple[int, int] | None = _make_field(None, Stage.FORMS, checks.validate_sizes)
    min_df: int | float = _make_field(1, Stage.TERMS, checks.validate_df_limit)
    max_df: int | float = _make_field(1.0, Stage.TERMS, checks.validate_df_limit)
    max_terms: int | None = _make_field(None, Stage.TERMS, validate_integer)
    # max_df=1 is one document and max_df=1.0 is all of them, so equality must distinguish them.
    df_is_fraction: tuple[bool, bool] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        for name, option in _FIELDS.items():
            value = getattr(self, name)
            if value is not None or option.default is not None:
                object.__setattr__(self, name, option.metadata["validate"](name, value))
        df_is_fraction = isinstance(self.min_df, float), isinstance(self.max_df, float)
        object.__setattr__(self, "df_is_fraction", df_is_fraction)
        for name in ("ngrams", "stem") if self.characters else ():
            if getattr(self, name) != DEFAULTS[name]:
                raise ValueError(
                    f"{self.format_option('characters')} cannot go with {self.format_option(name)}"
                    ", which works on whole words. Leave one of them out."
                )

    @classmethod
    def from_pickle(cls, values: dict[str, Any], format_version: int) -> Options:
        """Return the options of a pickle, interpreting `values` by its `format_version`."""
        if format_version == 0:
            values = {"clean": False, **values}
            if values.get("tokenizer") in list(checks.SKLEARN_ANALYZERS):
                values["tokenizer"] = re.compile(values["tokenizer"])
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """Return every option, as keywords."""
        return {name: getattr(self, name) for name in DEFAULTS}

    def find_first_changed_stage(self, other: Options) -> Stage:
        """Return the first stage to recompute when these options are replaced by `other`."""
        stages: list[Stage] = [
            option.metadata["stage"]
            for name, option in _FIELDS.items()
            if getattr(self, name) != getattr(other, name)
        ]
        if self.normalization_language != other.normalization_language:
            stages.append(Stage.FORMS)
        first = min(stages, default=Stage.TERMS)
        # Tokens are excluded and normalized before they are split into character n-grams.
        return Stage.FORMS if self.characters and Stage.FORMS < first < Stage.TERMS else first

    @cached_property
    def ngram_sizes(self) -> range:
        """The token counts that a term may have."""
        return _to_range(self.ngrams)

    @cached_property
    def char_ngram_sizes(self) -> range:
        """The sizes of character n-grams, with `characters`."""
        return _to_range(self.characters or 0)

    @property
    def length_unit(self) -> str:
        """The unit of a document's length."""
        return "character run" if self.characters else "word"

    @cached_property
    def stop_list(self) -> frozenset[str]:
        """The stop words, before tokenization."""
        return stopwords.resolve_stop_words(self.stop_words, self.clean)

    @cached_property
    def normalization_language(self) -> str | None:
        """The language, if it affects normalization."""
        return stopwords.infer_language(self.language, self.stop_words, self.stem, self.clean)

    def get_nondefault_values(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, as keywords."""
        return {
            name: value
            for name, value in self.to_dict().items()
            if value != DEFAULTS[name] or type(value) is not type(DEFAULTS[name])
        }

    def format_option(self, name: str) -> str:
        """Format the option `name` as `name=value`, for an error message."""
        value = getattr(self, name)
        if isinstance(value, frozenset):
            return f"{name}={{{format_values(sorted(value), 4)}}}"
        if callable(value):
            return f"{name}={getattr(value, '__name__', type(value).__name__)}"
        return f"{name}={format_value(value)}"


def _to_range(sizes: int | tuple[int, int]) -> range:
    min_size, max_size = sizes if isinstance(sizes, tuple) else (sizes, sizes)
    return range(min_size, max_size + 1)


_FIELDS = frozendict({option.name: option for option in fields(Options) if option.init})
DEFAULTS = frozendict({name: option.default for name, option in _FIELDS.items()})
