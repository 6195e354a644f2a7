"""Map the variants of a token to one normalized form."""

import re
import unicodedata
from functools import cache, partial

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend import strings
from tfidf_nb.backend.strings import Strings, replace_strings, to_arrow_strings

# Articles and pronouns that lose their vowel before a word; after Lucene's elision filters.
_ELISIONS = frozendict(
    french="c|d|j|l|m|n|s|t|qu|jusqu|lorsqu|puisqu|quoiqu",
    italian="c|d|l|m|s|t|v|un|gl|all|dall|dell|nell|sull|coll|pell|agl|dagl|degl|negl|sugl",
    catalan="d|l|m|n|s|t",
)
#: The languages that have specific normalization rules, with or without `clean`.
SPECIAL_LANGUAGES = frozenset({"french", "italian", "turkish"})
#: The languages that have them with `clean`.
CLEAN_LANGUAGES = SPECIAL_LANGUAGES | {"catalan", "persian"}

#: Arabic's elongation character.
TATWEEL = "\u0640"
_NON_JOINER = "\u200c"
_LONG_S = "\u017f"
# Arabic's kaf, two yehs and digits, and the Persian ones that look like them.
_PERSIAN = str.maketrans(
    "\u0643\u064a\u0649" + "".join(map(chr, range(0x660, 0x66A))),
    "\u06a9\u06cc\u06cc" + "".join(map(chr, range(0x6F0, 0x6FA))),
)

_APOSTROPHES = "\u2018\u2019\u02bc\uff07"
# Soft hyphen, direction marks, word joiner, byte-order mark, variation selectors, U+202F.
_INVISIBLE = (
    "\xad\u061c\u200e\u200f\u202a-\u202f\u2060\u2066-\u2069\ufeff"
    "\u180b-\u180d\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"
)
# Ligatures, Arabic presentation forms, and full- and half-width forms.
_COMPATIBLE = "\u0132\u0133\ufb00-\ufb17\ufb4f-\ufdfb\ufe70-\ufefc\uff01-\uffdc"
_VARIANT = re.compile(f"[{_APOSTROPHES}{_INVISIBLE}{_COMPATIBLE}]")
# The lower case of these depends on their context, which Arrow ignores.
_SPECIAL_CASE = "Σİ\u0307"
# The tokens that need `normalize_token` or `lowercase_text`: in any language, and in these two.
_NEEDS_NORMALIZATION = f"{_VARIANT.pattern}|[{TATWEEL}{_NON_JOINER}{_LONG_S}{_SPECIAL_CASE}]"
_LANGUAGE_PATTERNS = frozendict(turkish="|I", persian="|.")


def join_nfc_lines(lines: list[str]) -> str:
    """Join `lines` in NFC. Single lines mostly pass the quick check that a long text fails."""
    return "\n".join(map(partial(unicodedata.normalize, "NFC"), lines))


@cache
def _normalize_character(character: str) -> str:
    if character in _APOSTROPHES:
        return "'"
    if re.match(f"[{_INVISIBLE}]", character):
        return ""
    replacement = unicodedata.normalize("NFKC", character)
    return character if " " in replacement else replacement


def normalize_token(token: str, language: str | None, clean: bool) -> str:
    """Replace the variant characters of `token`, and remove those that `clean` excludes."""
    if not token.isascii():
        token = _VARIANT.sub(lambda match: _normalize_character(match[0]), token)
    if clean and not token.isascii():
        token = token.replace(TATWEEL, "").replace(_LONG_S, "s").strip(_NON_JOINER)
        token = token.translate(_PERSIAN) if language == "persian" else token
    return unicodedata.normalize("NFC", token)


def lowercase_text(text: str, language: str | None) -> str:
    """Return `text` in lower case, with the dotted and dotless i of `language`."""
    text = text.replace("I", "\u0131") if language == "turkish" else text
    return text.lower().replace("i\u0307", "i")


def normalize_tokens(
    tokens: Strings, lowercase: bool, language: str | None, *, clean: bool = False
) -> Strings:
    """Return the normalized form of each token."""
    normalized = pc.ascii_lower(tokens) if lowercase else tokens
    indices = np.arange(len(tokens)) if language == "turkish" else strings.find_non_ascii(tokens)
    if len(indices):
        subset = tokens.take(indices)
        pattern = _NEEDS_NORMALIZATION + _LANGUAGE_PATTERNS.get(language or "", "")
        special = strings.match_regex(subset, pattern).nonzero()[0]
        variants = subset.take(special).to_pylist()
        forms = [normalize_token(token, language, clean) for token in variants]
        if lowercase:
            subset = pc.utf8_lower(subset)
            forms = [lowercase_text(form, language) for form in forms]
        subset = replace_strings(subset, special, to_arrow_strings(forms))
        normalized = replace_strings(normalized, indices, subset)
    if elisions := _ELISIONS.get(language or ""):
        normalized = pc.replace_substring_regex(normalized, rf"(?i)^(?:(?:{elisions})')+(.)", r"\1")
    return normalized


@cache
def _is_latin_or_greek(character: str) -> bool:
    return unicodedata.name(character, "").startswith(("LATIN", "GREEK"))


def _strip_accent(match: re.Match[str]) -> str:
    return match[1] if _is_latin_or_greek(match[1]) else match[0]


_ACCENT = "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff]"
_ACCENTED = re.compile(f"(.){_ACCENT}+")
_ACCENT_ON_ASCII = re.compile(f"{_ACCENT}(?<=[A-Za-z].){_ACCENT}*")
#: A lone surrogate, which no token can contain.
_SEPARATOR = "\ud800"
# The vowel points and reading marks of Hebrew and Arabic, which most writing omits.
_VOWEL_POINTS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u064b-\u0652\u0656-\u065e\u0670\u06d6-\u06dc\u06df-\u06e4]"
    f"(?<=[^{_SEPARATOR}].)"
)
_STROKES = frozendict(zip("ĐđĦħŁłØøŦŧ", "DdHhLlOoTt", strict=True))


def strip_accents(tokens: Strings, clean: bool = False) -> Strings:
    """Remove the accents of Latin and Greek letters. Marks in most other scripts are significant.

    `clean` also removes strokes through Latin letters, and Hebrew and Arabic vowel points.
    """
    if not len(indices := strings.find_non_ascii(tokens)):
        return tokens
    decomposed = map(partial(unicodedata.normalize, "NFD"), tokens.take(indices).to_pylist())
    # Most accents are on ASCII letters, and are removed without a callback.
    text = _ACCENTED.sub(_strip_accent, _ACCENT_ON_ASCII.sub("", _SEPARATOR.join(decomposed)))
    if clean:
        text = _VOWEL_POINTS.sub("", text)
        for stroked, replacement in _STROKES.items():
            text = text.replace(stroked, replacement)
    stripped = map(partial(unicodedata.normalize, "NFC"), text.split(_SEPARATOR))
    return replace_strings(tokens, indices, to_arrow_strings(list(stripped)))
