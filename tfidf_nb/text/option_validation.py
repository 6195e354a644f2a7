"""The validators of the term options. Each returns the canonical form of its value."""

import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import Stemmer

from tfidf_nb import validation
from tfidf_nb.backend.strings import replace_surrogates
from tfidf_nb.text import stopwords
from tfidf_nb.validation import format_value

MAX_NGRAM_SIZE = 10
# scikit-learn's analyzers, which would otherwise be taken for regular expressions.
SKLEARN_ANALYZERS = frozendict(
    word="Words are the default, so leave tokenizer out",
    char="For character n-grams, use characters=3",
    char_wb="For character n-grams, use characters=3",
)


def validate_tokenizer(name: str, value: Any) -> Any:
    """Require a function, or a regular expression with at most one group."""
    if callable(value):
        return value
    if isinstance(value, str) and value in SKLEARN_ANALYZERS:
        advice = SKLEARN_ANALYZERS[value]
        raise ValueError(f"{name}={value!r} would match only that word. {advice}.")
    if not isinstance(getattr(value, "pattern", value), str):
        raise TypeError(
            f"tokenizer={format_value(value)} must be a regular expression, such as r'\\w+', "
            "or a function from a text to its tokens, such as str.split."
        )
    try:
        group_count = re.compile(value).groups
    except re.error as error:
        raise ValueError(
            f"tokenizer={format_value(value)} is not a regular expression ({error}). "
            "Put a backslash before punctuation that should match literally."
        ) from None
    if group_count > 1:
        raise ValueError(
            f"tokenizer={format_value(value)} has {group_count} capturing groups, and a token can "
            "be only one of them. Write the others as (?:...)."
        )
    return value


def validate_language(name: str, value: Any, alternatives: str = "") -> Any:
    """Require the English name of a language that has a stemmer."""
    value = value.lower() if isinstance(value, str) else value
    validation.validate_choice(name, value, Stemmer.algorithms(), alternatives)
    return value


def validate_stem(name: str, value: Any) -> Any:
    """Require a language or a function."""
    if callable(value):
        return value
    return validate_language(name, value, ", or a function from a word to its stem")


def validate_stop_words(name: str, value: Any) -> str | frozenset[str]:
    """Require a language that has a stop list, or a collection of words."""
    if isinstance(value, str):
        return stopwords.validate_list_name(name, value)
    is_collection = isinstance(value, Iterable) and not hasattr(value, "columns")
    words = list(value) if is_collection else [value]
    for word in words:
        if not isinstance(word, str):
            raise TypeError(
                f"stop_words must be a language, such as 'english', or a collection of strings, "
                f"but {format_value(word)} is not a string."
            )
    if isinstance(value, list | tuple) and words and set(words) <= set(stopwords.list_languages()):
        expression = " | ".join(f"tn.stop_words({word!r})" for word in words)
        validation.warn_user(
            f"stop_words={format_value(value)} excludes only those words. For the lists, use "
            f"{expression}."
        )
    return frozenset(replace_surrogates(str(word)) for word in words)


def validate_sizes(name: str, value: Any) -> int | tuple[int, int]:
    """Require an n-gram size, or a pair of the minimum and the maximum."""
    pair = tuple(value) if isinstance(value, tuple | list) else (value, value)
    is_integer_pair = len(pair) == 2 and all(
        isinstance(size, Integral) and not isinstance(size, bool) for size in pair
    )
    if not is_integer_pair or not 1 <= pair[0] <= pair[1] <= MAX_NGRAM_SIZE:
        unit = "characters" if name == "characters" else "words"
        raise (ValueError if is_integer_pair else TypeError)(
            f"{name}={format_value(value)} must be a number of {unit} from 1 to {MAX_NGRAM_SIZE}, "
            "such as 2, or a minimum and a maximum, such as (1, 2)."
        )
    min_size, max_size = map(int, pair)
    return min_size if min_size == max_size else (min_size, max_size)


def validate_df_limit(name: str, value: Any) -> int | float:
    """Require a document count, or a fraction of the documents."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and isinstance(value, Integral) and int(value) >= 0:
        return int(value)
    if is_number and 0 <= value <= 1:
        return float(str(value)) if hasattr(value, "dtype") else float(value)
    raise (ValueError if is_number else TypeError)(
        f"{name}={format_value(value)} must be a number of documents, such as 5, "
        "or a share of them from 0.0 to 1.0."
    )
