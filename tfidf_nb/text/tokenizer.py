"""Split pretokens into tokens. ICU is the definition; the fast paths give the same result."""

import unicodedata
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from icu4py.breakers import WordBreaker

from tfidf_nb.backend import arrays, strings
from tfidf_nb.backend.arrays import Bytes, Ints, Mask, compute_row_offsets
from tfidf_nb.backend.csr import ColumnMap
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.strings import Strings, get_buffers, match_regex, to_arrow_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.text.normalization import TATWEEL, join_nfc_lines
from tfidf_nb.text.pretokenizer import NO_SPANS
from tfidf_nb.text.word_breaks import has_alphanumeric, is_emoji, join_hashtags, split_sentences
lazy from tfidf_nb.text import direct_icu


class Separator(IntEnum):
    """What separates a token from the previous one, from weakest to strongest."""

    #: A space, a line wrap or a hyphen: whatever an n-gram may cross.
    SPACE = 0
    PUNCTUATION = 1
    #: A blank line, or markup that `clean` replaces with one.
    PARAGRAPH = 2
    ROW = 3


#: In place of a token id or of a `ColumnMap` code, `-1 - separator` stands for a `Separator`.
NO_BREAK, BREAK, PARAGRAPH_BREAK = -1, -2, -3
_HYPHEN = -4

#: Latin, Greek and Cyrillic letters that ICU never splits and NFC never changes.
SIMPLE_LETTERS = "A-Za-zÀ-ÖØ-öø-ʯΆΈ-ΊΌΎ-ΡΣ-ϵϷ-ҁҊ-ԯḀ-ỿ"
_ICU_BATCH_BYTES = 1 << 20

_WHITESPACE_GAP = r"[ \t\r\f\v]*\n?[ \t\r\f\v]*"
#: By `clean`, which allows a line-final hyphen: the ASCII gaps that an n-gram may cross.
JOINING_GAP = (f"-|{_WHITESPACE_GAP}", rf"-(\r?\n[ \t]*)?|{_WHITESPACE_GAP}")
_BLANK_LINE = r"\n[ \t\r\f\v]*\n"
_SPACE = r"^[\p{Zs}\p{Cf}\x{85}\x{2028}]+$"
_BYTES = np.arange(256)
_ALPHANUMERIC = np.array([chr(byte).isalnum() for byte in _BYTES]) & (_BYTES < 128)
_STARTS_GAP = ~_ALPHANUMERIC & (_BYTES < 128) & (ord("_") != _BYTES)


class PretokenMap(NamedTuple):
    """The tokens of each pretoken, as indices into a vocabulary."""

    token_map: ColumnMap
    #: With `positions`, the byte range of each of `token_map.targets` within its pretoken.
    spans: Ints

    def remap_ids(self, new_ids: Ints) -> PretokenMap:
        """Return a copy in which each token id `i` is replaced by `new_ids[i]`."""
        codes, offsets, targets = self.token_map
        new_ids = np.append(new_ids, np.arange(PARAGRAPH_BREAK, 0, dtype=np.int32))
        codes = np.where(codes < 0, codes, new_ids.take(codes, mode="clip"))
        return PretokenMap(ColumnMap(codes, offsets, new_ids.take(targets)), self.spans)


def _segment_with_icu4py(text: str) -> Strings:
    return to_arrow_strings(list(WordBreaker(text, "")))


def split_pretokens(
    pretokens: Strings, *, clean: bool, symbols: bool, breaks: bool, positions: bool
) -> tuple[Strings, PretokenMap]:
    """Split pretokens and gaps into tokens; with `breaks`, punctuation yields `BREAK`.

    `clean` and `symbols` are the options of those names. The vocabulary may contain duplicates.
    """
    text, offsets = get_buffers(pretokens)
    first_byte = text.take(offsets[:-1])
    is_token, is_gap = _mark_single_tokens(pretokens, first_byte), _STARTS_GAP.take(first_byte)
    if symbols:
        is_hashtag = match_regex(pretokens, r"[#@][\w[:^ascii:]]")
        is_token, is_gap = is_token & ~is_hashtag, is_gap & ~is_hashtag
    joined, separated = split_sentences(pretokens) if clean else (offsets[:0], pretokens[:0])
    is_token[joined] = False
    codes = is_token.cumsum(dtype=np.int32) - 1
    if is_token.all():
        return pretokens, PretokenMap(ColumnMap(codes), NO_SPANS)

    # Other pretokens map to rows of `token_ids`. The first two rows are breaks; ICU's follow.
    vocabularies, sizes = [pretokens.filter(is_token)], [np.ones(2, np.int64)]
    token_ids, spans = [np.array([BREAK, PARAGRAPH_BREAK], np.int32)], [np.zeros((2, 2), np.int64)]
    gap_indices, icu_indices = is_gap.nonzero()[0], (~is_token & ~is_gap).nonzero()[0]
    if breaks:
        gaps = pretokens.take(gap_indices)
        conditions = match_regex(gaps, f"^({JOINING_GAP[clean]})$"), match_regex(gaps, _BLANK_LINE)
        codes[gap_indices] = np.select(conditions, [NO_BREAK, PARAGRAPH_BREAK], BREAK)
    if len(icu_indices):
        icu_input, replaced = pretokens.take(icu_indices), icu_indices.searchsorted(joined)
        icu_input = strings.replace_strings(icu_input, replaced, separated)
        codes[icu_indices] = PARAGRAPH_BREAK - 1 - np.arange(len(icu_indices))
        offsets = get_buffers(icu_input)[1]
        use_c_api = should_use_numba(icu_bytes=offsets[-1]) and direct_icu.AVAILABLE
        segment = direct_icu.segment_text if use_c_api else _segment_with_icu4py
        split = partial(_split_with_icu, segment, clean, symbols, breaks, positions)
        jobs = [icu_input[batch] for batch in arrays.split_batches(offsets, _ICU_BATCH_BYTES)]
        for tokens, indptr, targets, token_spans in map_parallel("Finding words", split, jobs):
            first_id = sum(map(len, vocabularies))
            token_ids.append(np.where(targets == BREAK, targets, targets + first_id))
            sizes.append(arrays.compute_row_sizes(indptr))
            spans.append(token_spans)
            vocabularies.append(tokens)
    offsets = compute_row_offsets(np.concatenate(sizes))
    token_map = ColumnMap(codes, offsets, np.concatenate(token_ids))
    return pa.concat_arrays(vocabularies), PretokenMap(token_map, np.concatenate(spans))


def _mark_single_tokens(pretokens: Strings, first_byte: Bytes) -> Mask:
    """Mark the pretokens that are exactly one token, without calling ICU."""
    is_token: Mask = _ALPHANUMERIC.take(first_byte)
    if len(indices := (first_byte == ord("_")).nonzero()[0]):
        is_token[indices] = match_regex(pretokens.take(indices), "[^_]")
    if len(indices := strings.find_non_ascii(pretokens)):
        non_ascii = pretokens.take(indices)
        if (is_simple := strings.to_numpy_mask(pc.utf8_is_alpha(non_ascii))).any():
            is_simple &= match_regex(non_ascii, f"^[{SIMPLE_LETTERS}]+$")
        is_token[indices] = is_simple
    return is_token


def _mark_tokens(segments: Strings, clean: bool, symbols: bool) -> Mask:
    """Mark the ICU segments that are tokens."""
    # Avoids Arrow's regular expressions, which take a millisecond to compile "any letter".
    stripped = pc.replace_substring(segments, TATWEEL, "") if clean else segments
    is_token = strings.to_numpy_mask(pc.utf8_is_alnum(pc.utf8_slice_codeunits(stripped, 0, 1)))
    remaining = stripped.filter(~is_token).to_pylist()
    is_token[~is_token] = [
        has_alphanumeric(segment) or (symbols and is_emoji(segment)) for segment in remaining
    ]
    return is_token


def _split_with_icu(
    segment: Callable[[str], Strings],
    clean: bool,
    symbols: bool,
    breaks: bool,
    positions: bool,
    pretokens: Strings,
) -> tuple[Strings, Ints, Ints, Ints]:
    """Return the vocabulary, each pretoken's offset in the token ids, the ids and their spans."""
    lines = ["", *pretokens.to_pylist(), ""]
    normalized = join_nfc_lines(lines)
    # ICU splits some kana differently after any Japanese text, so a fixed prefix supplies some.
    segments = segment(normalized) if normalized.isascii() else segment(f"日本{normalized}")[1:]
    segments = to_arrow_strings(join_hashtags(segments.to_pylist())) if symbols else segments
    distinct, ids = strings.factorize_strings(segments)
    is_token = _mark_tokens(distinct, clean, symbols)
    codes = np.where(is_token, is_token.cumsum() - 1, BREAK if breaks else NO_BREAK)
    if breaks:
        codes[match_regex(distinct, _SPACE)] = NO_BREAK
        codes[match_regex(distinct, r"^[\x{2010}\x{2011}]$")] = _HYPHEN
    newline = ids[-1]
    codes[newline] = NO_BREAK
    token_ids = codes.astype(np.int32).take(ids)
    if breaks:
        hyphens = (token_ids == _HYPHEN).nonzero()[0]
        between_tokens = (token_ids[hyphens - 1] >= 0) & (token_ids[hyphens + 1] >= 0)
        token_ids[hyphens] = np.where(between_tokens, NO_BREAK, BREAK)

    line_ends = (ids == newline).nonzero()[0]
    kept = (token_ids != NO_BREAK).nonzero()[0]
    offsets, spans = kept.searchsorted(line_ends), NO_SPANS
    if positions:
        boundaries = get_buffers(segments)[1]
        if normalized != (raw := "\n".join(lines)):
            boundaries = _map_offsets_before_nfc(raw, normalized, boundaries)
        origins = boundaries[line_ends[:-1] + 1].repeat(arrays.compute_row_sizes(offsets))
        spans = np.column_stack([boundaries[kept] - origins, boundaries[kept + 1] - origins])
    return distinct.filter(is_token), offsets, token_ids.take(kept), spans


def _map_offsets_before_nfc(raw: str, normalized: str, boundaries: Ints) -> Ints:
    """Map byte offsets from `normalized` to `raw`, through the NFD form that they share."""

    def compute_offsets(text: str) -> tuple[Ints, Ints]:
        code_points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        distinct, ids = np.unique(code_points, return_inverse=True)
        characters = [chr(code_point) for code_point in distinct]
        utf8_lengths = np.array([len(char.encode()) for char in characters])
        nfd_lengths = np.array([len(unicodedata.normalize("NFD", char)) for char in characters])
        return compute_row_offsets(utf8_lengths[ids]), compute_row_offsets(nfd_lengths[ids])

    raw_bytes, raw_nfd = compute_offsets(raw)
    nfc_bytes, nfc_nfd = compute_offsets(normalized)
    return raw_bytes[raw_nfd.searchsorted(nfc_nfd[nfc_bytes.searchsorted(boundaries)])]
