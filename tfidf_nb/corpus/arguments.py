"""The `Corpus` options as keywords of every public function."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import wraps
from typing import Any, TypedDict, cast

from tfidf_nb import validation
from tfidf_nb.backend import progress
from tfidf_nb.docstrings import SHARED_HELP, ParameterHelp, document_parameters, get_signature
from tfidf_nb.text.options import DEFAULTS, OPTION_HELP, Tokenizer

#: The options that select the text column and the labels.
LAYOUT_OPTIONS = ("text", "id", "by")


class CorpusOptions(TypedDict, total=False):
    """The keywords of `Corpus`, which every function also takes."""

    text: Hashable | None
    id: Hashable | None
    by: Any
    tokenizer: Tokenizer | None
    clean: bool
    symbols: bool
    lowercase: bool
    strip_accents: bool
    language: str | None
    stop_words: str | Iterable[str] | None
    numbers: bool
    stem: str | Callable[[str], str] | None
    ngrams: int | tuple[int, int]
    characters: int | tuple[int, int] | None
    min_df: int | float
    max_df: int | float
    max_terms: int | None


_DEFAULTS = frozendict.fromkeys(LAYOUT_OPTIONS) | DEFAULTS
ARGUMENT_HELP = SHARED_HELP | OPTION_HELP
_KEYWORD_ALIASES = frozendict(
    ngram_range="ngrams",
    max_features="max_terms",
    token_pattern="tokenizer",
    analyzer="characters",
    top_n="n",
    k="n",
)
#: Parameters of `Weighting` and of scikit-learn's vectorizer, with the `weighting` to suggest.
_WEIGHTING_HINTS = frozendict(
    base="tn.Weighting(base=10)",
    tf="tn.Weighting(tf='raw')",
    idf="tn.Weighting(idf='smooth')",
    norm="tn.Weighting(norm='l2')",
    smooth_idf="'sklearn'",
    sublinear_tf="'sublinear'",
)


def select_term_options(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `keywords` that define terms: all except `text`, `id` and `by`."""
    return {name: value for name, value in keywords.items() if name not in LAYOUT_OPTIONS}


def add_corpus_options[F: Callable[..., Any]](
    function: F, parameter_help: Mapping[str, ParameterHelp] | None = None, **defaults: Any
) -> F:
    """Decorate a public `function` whose last parameter is `**options`.

    The options appear in its signature and docstring, an unknown keyword raises TypeError, and a
    long call shows a progress bar. Parameters that the docstring omits are described by
    `parameter_help`, or else by the shared help. `defaults` overrides the options' default values.
    """
    signature = get_signature(function)
    parameters = list(signature.parameters.values())[:-1]
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in (_DEFAULTS | defaults).items()
    ]
    names = [parameter.name for parameter in parameters + options]
    function_name = function.__qualname__.removesuffix(".__init__")

    @wraps(function)
    def call_function(*args: Any, **keywords: Any) -> Any:
        for name in keywords:
            if name not in names:
                suggestion = validation.format_suggestion(_KEYWORD_ALIASES.get(name, name), names)
                if name in _WEIGHTING_HINTS and "weighting" in names:
                    example = _WEIGHTING_HINTS[name]
                    suggestion = f" Set it in the weighting, as in weighting={example}."
                raise TypeError(
                    f"{function_name}() has no argument {name!r}.{suggestion} It takes "
                    f"{', '.join(name for name in names if name != 'self')}."
                )
        with progress.show_progress():
            return function(*args, **keywords)

    call_function.__signature__ = signature.replace(parameters=parameters + options)  # type: ignore[attr-defined]
    return cast(F, document_parameters(call_function, {**ARGUMENT_HELP, **(parameter_help or {})}))


def document_corpus_options[C: type](cls: C) -> C:
    """Add the options to the Parameters section of the docstring of `cls`."""
    return document_parameters(cls, ARGUMENT_HELP)
