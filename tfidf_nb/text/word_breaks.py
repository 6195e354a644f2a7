"""The token boundaries at which `clean` and `symbols` differ from ICU.

`clean` splits two words that lack a space after their period or colon. `symbols` keeps
hashtags, mentions and emoji as single tokens.
"""

import re

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import Ints, mark_run_starts
from tfidf_nb.backend.strings import Strings, get_buffers, to_arrow_strings, to_numpy_mask
from tfidf_nb.text.stopwords import stop_words

_LETTER = r"[^\W\d_]"
_WORD = rf"{_LETTER}++(?:['\u2019]{_LETTER}++)?"
_COLON = re.compile(rf"(?<!{_LETTER})({_LETTER}++):(?=({_LETTER}++))")
# A name with several periods, such as java.util.Set, is never two sentences.
_PERIOD = re.compile(rf"(?<![\w.])({_WORD})\.(?![a-z])(?=({_WORD})(?!\.?\w))")
_TITLES = frozenset({"Dr", "Mr", "Mrs", "Ms", "St"})
#: One byte, like a period or a colon, so offsets are preserved. ICU always splits at it.
_SEPARATOR = "!"

_EMOJI = re.compile(
    "[\u231a\u231b\u23e9-\u23f3\u2600-\u27bf\u2b1b\u2b1c\u2b50\u2b55\U0001f000-\U0001faff]"
    "|[#*\xa9\xae\u203c\u2049\u2122-\u3299]\ufe0f"
)


def _replace_colon(match: re.Match[str]) -> str:
    left, right = match.groups()
    # Swedish and Finnish put suffixes after a colon (EU:s, USA:ssa), and German "Lehrer:innen".
    is_abbreviation = left.isupper() or len(left) < 3
    is_suffix = right.islower() and len(right) <= (3 if is_abbreviation else 1)
    return match[0] if is_suffix or right in ("in", "innen") else left + _SEPARATOR


def _replace_period(match: re.Match[str]) -> str:
    left, right = match.groups()
    function_words = stop_words("english")
    can_end = (left.islower() and (len(left) > 2 or left in function_words)) or left in _TITLES
    can_start = right[0].isupper() and (right[1:].islower() or right in ("I", "A"))
    must_start = right != "A" and right.lower() in function_words
    is_boundary = len(left) > 1 and can_start and (can_end or must_start)
    return left + _SEPARATOR if is_boundary else match[0]


def insert_separators(pretoken: str) -> str:
    """Replace each period or colon that joins two sentences by a character that ICU splits at."""
    pretoken = _COLON.sub(_replace_colon, pretoken) if ":" in pretoken else pretoken
    may_split = "." in pretoken and (".I" in pretoken or not pretoken.isupper())
    return _PERIOD.sub(_replace_period, pretoken) if may_split else pretoken


def split_sentences(pretokens: Strings) -> tuple[Ints, Strings]:
    """Find the pretokens, such as "broke.Battery", that join two sentences.

    Returns their indices, and for each a string of equal length that ICU splits.
    """
    text, offsets = get_buffers(pretokens)
    punctuation = np.flatnonzero((text[:-1] == ord(".")) | (text[:-1] == ord(":")))
    after = text.take(punctuation + 1)
    is_capital = (after >= ord("A")) & (after <= ord("Z")) | (after >= 128)
    is_colon = text.take(punctuation) == ord(":")
    punctuation = punctuation[is_capital | is_colon & (after >= ord("A"))]
    indices = offsets.searchsorted(punctuation, "right") - 1
    # Skip the periods of S.A. and CO.LTD, which never split and are frequent in lists of names.
    second = text.take(punctuation + 2, mode="clip")
    in_capitals = (second >= ord("A")) & (second <= ord("Z"))
    in_capitals &= punctuation + 2 < offsets.take(indices + 1)
    is_initial = punctuation - offsets.take(indices) < 2
    indices = indices[(text.take(punctuation) == ord(":")) | ~(in_capitals | is_initial)]
    distinct_indices = indices.compress(mark_run_starts(indices))
    if not len(distinct_indices):
        return distinct_indices, pretokens[:0]
    original = pretokens.take(distinct_indices)
    separated = to_arrow_strings(list(map(insert_separators, original.to_pylist())))
    changed = to_numpy_mask(pc.not_equal(original, separated))
    return distinct_indices[changed], separated.filter(changed)


def has_alphanumeric(segment: str) -> bool:
    """Return whether an ICU segment contains a letter or a digit."""
    return any(map(str.isalnum, segment))


def is_emoji(segment: str) -> bool:
    """Return whether an ICU segment is an emoji, including modifier and ZWJ sequences."""
    return _EMOJI.match(segment) is not None


def join_hashtags(segments: list[str]) -> list[str]:
    """Merge each # or @ with the word segments that directly follow it.

    One that follows a word, as in "page#top", or precedes a number is not merged. `segments`
    must start and end with a line break.
    """
    joined: list[str] = []
    start = 0
    while start < len(segments):
        end = start + 1
        is_marker = segments[start] in ("#", "@")
        if is_marker and (joined[-1][0] in "#@" or not has_alphanumeric(joined[-1])):
            while has_alphanumeric(segments[end]):
                end += 1
        group = segments[start:end]
        hashtag = "".join(group)
        joined += [hashtag] if any(map(str.isalpha, hashtag)) else group
        start = end
    return joined
