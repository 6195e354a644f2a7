"""The Snowball project's stop lists (see `stoplists/LICENSE`), and the languages they imply."""

import difflib
from functools import cache
from importlib.resources import files

from tfidf_nb import validation
from tfidf_nb.text.normalization import CLEAN_LANGUAGES, SPECIAL_LANGUAGES

_DIRECTORY = files("tfidf_nb.text") / "stoplists"
# The Russian list writes these without their dots, as much of Russian print does.
_DOTTED = frozendict(
    {word.replace("ё", "\u0435"): word for word in ("всё", "её", "ещё", "неё", "нём", "чём")}
)


@cache
def list_languages() -> tuple[str, ...]:
    """Return the languages that have a stop list."""
    names = (file.name for file in _DIRECTORY.iterdir())
    return tuple(sorted(name.removesuffix(".txt") for name in names if name.endswith(".txt")))


@cache
def _load_stop_list(language: str) -> frozenset[str]:
    words = (_DIRECTORY / f"{language}.txt").read_text("utf-8")
    # The Romanian list has cedillas where today's spelling has commas below.
    return frozenset(words.split() + words.translate(str.maketrans("şţ", "șț")).split())


def validate_list_name(name: str, value: object) -> str:
    """Return `value` in lower case; raise an error unless it names a stop list."""
    if not isinstance(value, str):
        raise TypeError(
            f"{name}={validation.format_value(value)} must name a language, such as 'english'."
        )
    if value.lower() in list_languages():
        return value.lower()
    # A high cutoff admits only typing errors: Polish is not a misspelling of Spanish.
    similar = difflib.get_close_matches(value.lower()[:100], list_languages(), 1, 0.8)
    suggestion = validation.format_suggestion(value, similar)
    raise ValueError(
        f"{name}={validation.format_value(value)} is not a stop list that comes with tfidf_nb."
        f"{suggestion} The lists are {validation.format_values(list_languages(), 50)}. "
        "For any other, pass your own words, as in stop_words=['a', 'the']."
    )


def stop_words(language: str) -> frozenset[str]:
    """Return the Snowball project's stop list for a language.

    Parameters
    ----------
    language : str
        The language's English name, such as ``"french"``.

    Examples
    --------
    >>> words = tn.stop_words("english") | {"laughter"}
    >>> "the" in words, "laughter" in words
    (True, True)
    """
    return _load_stop_list(validate_list_name("language", language))


def resolve_stop_words(option: str | frozenset[str] | None, clean: bool) -> frozenset[str]:
    """Return the stop words for a validated value of the option `stop_words`."""
    words = _load_stop_list(option) if isinstance(option, str) else option or frozenset()
    return words | {_DOTTED[word] for word in _DOTTED.keys() & words} if clean else words


def infer_language(
    language: str | None, stop_words: str | frozenset[str] | None, stem: object, clean: bool
) -> str | None:
    """Return the language that the options name or imply, if it has normalization rules."""
    supported = CLEAN_LANGUAGES if clean else SPECIAL_LANGUAGES
    if language is not None:
        return language if language in supported else None
    for name in (stop_words, stem):
        if isinstance(name, str) and name in supported:
            return name
    # A built-in list with words added or removed still implies its language.
    if isinstance(stop_words, frozenset):
        for name in sorted(supported.intersection(list_languages())):
            stop_list = _load_stop_list(name)
            if len(stop_list & stop_words) >= len(stop_list) * (0.5 if clean else 0.9):
                return name
    return None
