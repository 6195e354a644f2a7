"""Parse a query term: a word, a phrase, or a pattern with the wildcard `*`."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tfidf_nb.backend.strings import to_arrow_strings
from tfidf_nb.text.options import Options
from tfidf_nb.text.stemming import compute_token_stems
from tfidf_nb.validation import format_value

#: Tokenizes a text, and returns its tokens and the gaps before, between and after them.
type Tokenizer = Callable[[str, Options], tuple[list[str], list[str]]]

MAX_PHRASE_TOKENS = 200
# Placeholders for * during tokenization, which keep it within its word or its number.
_WORD_WILDCARD, _NUMBER_WILDCARD = "qxzwildzxq", "907162534"
# Punctuation according to Unicode that changes the meaning of a word, as in C# or 5%.
_SIGNIFICANT_PUNCTUATION = "#@%§‰"
#: Regular-expression syntax that is not also the punctuation of a phrase.
_REGEX_SYNTAX = re.compile(
    r"""
    (?<!\d)\.[*+] | [)\]][*+] | \(\? | \{\d+,?\d*\}        # farm.*  (ab)+  (?i)  o{2}
    | \\[bdswBDSW](?![a-zA-Z]) | (?<![\w:])\\ | \\\W          # farm\w  \bfarm  mr\.
    | \| | ^\^ | (?<=[^\W\d])\$$                            # a|b  ^farm  farm$
    | (?<=\w)\?(?=[\w*]) | (?<=\w)\[ | \](?=\w)             # wom?n  wom[ae]n  [Ff]arm
    """,
    re.VERBOSE,
)


class Phrase(NamedTuple):
    """A sequence of one or more adjacent tokens."""

    #: The normalized tokens, with the query's punctuation between them.
    label: str
    #: The tokens, before accent stripping and stemming. `*` matches any characters.
    tokens: tuple[str, ...]
    #: For each token, the punctuation that must precede it, from `normalize_mark`; "" for none.
    #: None matches any punctuation within a paragraph.
    marks: tuple[str, ...] | None
    #: Whether the query has no spaces between its tokens, as in Chinese. Dictionary segmentation
    #: depends on context, so such a phrase is matched by its characters.
    is_unspaced: bool = False

    @property
    def characters(self) -> str:
        """The substring that matches an unspaced phrase. It may start or end within a token."""
        return self.label.strip("*")

    @property
    def is_literal(self) -> bool:
        """Whether it could be a vocabulary term: it has no `*` and no punctuation."""
        return not (any(self.marks or ()) or self.is_unspaced or "*" in "".join(self.tokens))


class UncountableTermError(ValueError):
    """A term cannot be counted under the options. The message names the option to change."""

    def __init__(self, message: str, label: str = "") -> None:
        super().__init__(message)
        self.label = label


def parse_phrase(query: str, options: Options, tokenize: Tokenizer) -> Phrase:
    """Tokenize `query` like the documents. Raise `UncountableTermError` if part is dropped."""
    tokens, gaps = _tokenize_query(query, options, tokenize)
    dropped = _find_dropped_characters(gaps)
    if tokens and not any(map(str.isalnum, dropped)):
        _reject_regex_syntax(query, "".join(gaps), options)
    if not tokens or dropped:
        raise UncountableTermError(_explain_dropped_characters(query, options, tokenize, gaps))
    if len(tokens) > MAX_PHRASE_TOKENS:
        raise ValueError(
            f"{format_value(query)} has {len(tokens):,} words, and a phrase may have "
            f"{MAX_PHRASE_TOKENS}. Shorten it, or use tn.search or tn.match for whole texts."
        )
    gaps = ["", *(re.sub(r"\s+", " ", gap) for gap in gaps[1:-1])]
    unspaced = len(tokens) > 1 and not any(gaps) and "".join(tokens).strip("*").isalnum()
    for i in range(len(tokens) - 1, 0, -1):
        if not gaps[i] and "*" in tokens[i - 1] + tokens[i]:
            tokens[i - 1 : i + 1], gaps[i : i + 1] = [tokens[i - 1] + tokens[i]], []
    stems = compute_token_stems(to_arrow_strings(tokens), replace(options, stem=None))
    forms = stems.normalized_forms.to_pylist()
    label = "".join(gap + form for gap, form in zip(gaps, forms, strict=True))
    marks = tuple("" if gap in ("-", "\u2010", "\u2011") else normalize_mark(gap) for gap in gaps)
    return Phrase(label, tuple(tokens), marks, unspaced)


def normalize_mark(gap: str) -> str:
    """Return the punctuation in `gap`, without spaces and with typographic variants unified."""
    mark = re.sub(r"[\s\u200b-\u200f]", "", unicodedata.normalize("NFKC", gap))
    return re.sub("[-\u2010-\u2015]+", "-", re.sub("[“”„«»]", '"', re.sub("[‘’‚]", "'", mark)))


def _tokenize_query(
    query: str, options: Options, tokenize: Tokenizer
) -> tuple[list[str], list[str]]:
    tokens, gaps = tokenize(encode_wildcards(query.strip()), options)
    return decode_wildcards(tokens, query), gaps


def encode_wildcards(query: str) -> str:
    """Replace each `*` in `query` by a placeholder that stays within its token."""
    return re.sub(r"\*+", _WORD_WILDCARD, re.sub(r"(?<=\d[.,])\*+", _NUMBER_WILDCARD, query))


def decode_wildcards(tokens: list[str], query: str) -> list[str]:
    """Restore the wildcards in the `tokens` of `encode_wildcards(query)`."""
    placeholders = f"{_WORD_WILDCARD}|{_NUMBER_WILDCARD}"
    return [re.sub(placeholders, "*", token) for token in tokens] if "*" in query else tokens


def _reject_regex_syntax(query: str, gaps: str, options: Options) -> None:
    """Raise `UncountableTermError` if `query` has regular-expression syntax outside a token."""
    syntax = [match[0] for match in _REGEX_SYNTAX.finditer(query.strip())]
    syntax += re.findall(r"[?\[]", query) if " " not in query.strip() else []
    for operator in syntax:
        # The default tokenizer keeps the dot of "farm.*" within the token.
        if operator[0] in gaps or (operator == ".*" and options.tokenizer is None):
            raise UncountableTermError(
                f"{format_value(query)} contains {format_value(operator)}, but a term is not a "
                "regular expression. The one wildcard is *, as in 'farm*' or 'wom*n'; to count "
                f"several words as one term, use {{'name': ['woman', 'women']}}."
            )


def _find_dropped_characters(gaps: list[str]) -> str:
    """Return the characters in `gaps` that are more than punctuation, such as the ++ of C++."""
    dropped = [
        character
        for character in "".join(gaps)
        if character in _SIGNIFICANT_PUNCTUATION or unicodedata.category(character)[0] in "LNS"
    ]
    # So are the dot of .NET and the hyphens of -ing and pre-.
    return "".join(dropped + re.findall(r"[-.]$", gaps[0]) + re.findall("^-", gaps[-1]))


def _explain_dropped_characters(
    query: str, options: Options, tokenize: Tokenizer, gaps: list[str]
) -> str:
    dropped = _find_dropped_characters(gaps).replace(_WORD_WILDCARD, "*")
    quoted = format_value(query)
    if not query.strip():
        return f"{quoted} has no letter or digit, so it is not a word. Type one, such as 'fox'."
    if options.tokenizer is not None:
        problem = f"drops {format_value(dropped)} from" if len(gaps) > 1 else "finds no token in"
        option = options.format_option("tokenizer")
        return f"{option} {problem} {quoted}. Change tokenizer to count it."
    if options.clean and any(map(str.isalnum, dropped)):
        return (
            f"{quoted} is or contains markup or an address, which clean=True leaves out. "
            "Use clean=False to count its words."
        )
    tokens, symbol_gaps = _tokenize_query(query, replace(options, symbols=True), tokenize)
    is_symbol = tokens and not _find_dropped_characters(symbol_gaps)
    fix = "symbols=True" if is_symbol else r"a tokenizer=, such as r'\S+',"
    if len(gaps) == 1:
        return f"{quoted} has no letter or digit, so it is not a word. Use {fix} to count it."
    hint = " For the start or the end of a word, use *, as in 'pre*'." if dropped == "-" else ""
    return (
        f"{quoted} contains {format_value(dropped)}, which is not part of any word. "
        f"Use {fix} to count it.{hint}"
    )
