"""Find the periods that end an abbreviation and not a sentence. N-grams and phrases cross them."""

import re
from functools import cache, lru_cache

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Ints, Mask
from tfidf_nb.backend.csr import ColumnMap
from tfidf_nb.backend.strings import Strings, match_regex, to_numpy_mask
from tfidf_nb.text.stopwords import stop_words
from tfidf_nb.text.tokenizer import BREAK, NO_BREAK

# Bit flags for the word after a period. A capitalized stop word starts a sentence.
_NUMBER, _LOWERCASE, _NAME, _SENTENCE_START = 1, 2, 4, 8
_TITLES = r"mr|mrs|messrs|mme|mlle|dr|dra|prof|sra|srta|vs|cf|e\.g|i\.e"
_BEFORE_NAME = "ms|st|ste|mt|ft|gen|col|capt|lt|lieut|sgt|maj|adm|gov|sen|rep|rev|hon|pres|sr|fr|hr"
_BEFORE_NUMBER = "nos?|nr|vol|pp?|fig|eq|art|ch|sec|jan|feb|mar|apr|aug|sept?|oct|nov|dec"
_AFTER_NAME = "etc|jr|sr|st|esq|inc|ltd|co|corp|bros|dept|approx|bzw"
_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏΑ-ωЁ-ё]"
_INITIALS = rf"[A-HJ-ZÀ-ÖØ-ÞĀ-ſΑ-ΩЁ-Я]|v|(?:{_LETTER}{{1,2}}\.)+{_LETTER}"
# A pretoken includes adjacent non-ASCII punctuation and spaces.
_ABBREVIATION = (
    "(?:^|[\xa0-¿\u2000-\u206f])"
    f"((?i:{_TITLES}|{_BEFORE_NAME}|{_BEFORE_NUMBER}|{_AFTER_NAME})|{_INITIALS})$"
)
_INNER_TITLE = f"^[“‘«]?(?i:{_TITLES}|{_BEFORE_NAME})\\.[\xa0\u202fA-Z]"
_PERIOD_GAP = r"^\.[ \t\r]*\n?[ \t\r]*$"


@lru_cache(4096)
def _get_continuations(word: str) -> int:
    """Return the flags of the words that continue a sentence after `word` and a period."""
    if re.fullmatch(_TITLES, word, re.IGNORECASE):
        return _NUMBER | _LOWERCASE | _NAME | _SENTENCE_START
    flags = _NUMBER if re.fullmatch(_BEFORE_NUMBER, word, re.IGNORECASE) else 0
    if "." in word or re.fullmatch(_AFTER_NAME, word, re.IGNORECASE):
        flags |= _NUMBER | _LOWERCASE
    is_prefix = word[0].isupper() and re.fullmatch(f"(?i:{_BEFORE_NAME})|{_INITIALS}", word)
    return flags | _NAME if is_prefix or word == "v" else flags


def is_abbreviation(word: str, next_word: str) -> bool:
    """Return whether `word`, in some case, is an abbreviation that `next_word` can follow."""
    flags = _NUMBER if next_word[0].isdigit() else _LOWERCASE | _NAME
    return bool(_get_continuations(word.upper()) & flags)


@cache
def _list_sentence_starts() -> Strings:
    words = [word.capitalize() for word in stop_words("english")]
    return strings.to_arrow_strings([*words, *(word.replace("'", "’") for word in words)])


def join_abbreviations(pretokens: Strings, token_map: ColumnMap, blocks: list[Ints]) -> ColumnMap:
    """Return a copy of `token_map` by which no abbreviation's period is a break.

    `blocks` are sequences of ids into `pretokens`, which includes the gaps. The id of each such
    period is replaced, in place, by a new one.
    """
    codes, offsets, targets = token_map
    text, text_offsets = strings.get_buffers(pretokens)
    with_period = text_offsets.searchsorted(np.flatnonzero(text == ord(".")), "right") - 1
    with_period = with_period[codes[with_period] < 0]
    if not len(with_period):
        return token_map
    candidates, targets = pretokens.take(with_period), targets.copy()
    for code in codes[with_period[match_regex(candidates, _INNER_TITLE)]].tolist():
        tokens = targets[offsets[-2 - code] : offsets[-1 - code]]  # Such as those of "Mr.Darcy".
        after_title = tokens[np.argmax(tokens >= 0) + 1 : -1][:1]
        after_title[after_title == BREAK] = NO_BREAK

    is_period = np.zeros(len(pretokens), np.bool_)
    is_period[with_period] = match_regex(candidates, _PERIOD_GAP)
    periods = [is_period.take(ids[:-1]).nonzero()[0] for ids in blocks]
    neighbors = [
        ids.take(indices + np.array([[-1], [1], [2]]), mode="clip")
        for ids, indices in zip(blocks, periods, strict=True)
    ]
    previous_ids, next_ids, second_ids = np.hstack(neighbors)
    is_joined = _mark_abbreviations(pretokens, previous_ids, next_ids, is_period[second_ids])
    masks = np.split(is_joined, np.cumsum(list(map(len, periods))))
    for ids, indices, mask in zip(blocks, periods, masks, strict=False):
        ids[indices[mask]] = len(codes)
    return ColumnMap(np.append(codes, np.int32(NO_BREAK)), offsets, targets)


def _mark_abbreviations(
    pretokens: Strings, previous_ids: Ints, next_ids: Ints, next_has_period: Mask
) -> Mask:
    """Mark the periods that end an abbreviation, given the pretokens before and after each."""
    continuations = np.zeros(len(pretokens), np.uint8)
    ids = np.bincount(previous_ids).nonzero()[0]
    ids = ids[match_regex(pretokens.take(ids), _ABBREVIATION)]
    words = (re.findall(_ABBREVIATION, text)[0] for text in pretokens.take(ids).to_pylist())
    continuations[ids] = list(map(_get_continuations, words))
    flags = continuations.take(previous_ids)
    periods = flags.nonzero()[0]
    next_words = pretokens.take(next_ids[periods])
    initials = pc.utf8_slice_codeunits(next_words, 0, 1)
    # With its period, the second initial of "J. A. Smith" is not a stop word.
    is_initial = next_has_period[periods] & (continuations[next_ids[periods]] > 0)
    conditions = [
        to_numpy_mask(pc.is_in(next_words, value_set=_list_sentence_starts())) & ~is_initial,
        to_numpy_mask(pc.utf8_is_upper(initials)),
        to_numpy_mask(pc.utf8_is_digit(initials)),
    ]
    next_flags = np.select(conditions, [_SENTENCE_START, _NAME, _NUMBER], _LOWERCASE)
    flags[periods] &= next_flags.astype(np.uint8)
    return flags > 0
