"""Tokenize only the text around a rare token, in long rows that are not in the token store.

A byte search is far faster than tokenizing, but misses a token that is spelled with an entity or a
ligature. The result for each row is therefore checked against the corpus's counts.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tfidf_nb.backend.arrays import Bytes, Ints, Mask
from tfidf_nb.backend.strings import Strings, combine_chunks, extract_substrings, get_buffers
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.corpus.patterns import Pattern
from tfidf_nb.corpus.token_store import CorpusStream

#: The minimum token count of a row that is searched as bytes.
MIN_ROW_TOKENS = 5000
#: The bytes allowed for each token of context, and the maximum distance to an excerpt's boundary.
_BYTES_PER_TOKEN, _MAX_BOUNDARY_DISTANCE = 16, 1024
_IS_LETTER = np.array([bytes([byte]).isalpha() for byte in range(256)])
_NO_EXCERPTS = np.zeros(0, np.int64), pa.array([], pa.large_string())
_BOUNDARY = re.compile(rb"(?<=[^\0- ]) |\Z")


class _Anchor(NamedTuple):
    """Tokens of which every match contains one, and the token count needed on each side of it."""

    #: The mask of the tokens in the corpus's vocabulary.
    token_mask: Mask
    radius: int
    #: The tokens' common prefix, in lower-case ASCII.
    prefix: bytes
    #: The number of these tokens in each row of the corpus.
    counts: Ints


def read_excerpts(
    pattern: Pattern, rows: Ints, context: int
) -> Iterator[tuple[CorpusStream, Ints]]:
    """Yield streams of excerpts around the matches of `pattern`, for the `rows` where it is rare.

    Each comes with the rows in which it covers every match and `context` tokens on each side.
    """
    store = pattern.corpus_index.token_store
    rows = rows[(store.token_counts.take(rows) >= MIN_ROW_TOKENS) & ~store.is_stored(rows)]
    if not (len(rows) and (anchors := _choose_anchors(pattern, context))):
        return
    excerpt_tokens = sum(anchor.counts.take(rows) * (anchor.radius + 2) * 5 for anchor in anchors)
    rows = rows[3 * excerpt_tokens < store.token_counts.take(rows)]
    for block in store.split_rows(rows, scale=16):
        # Unlike a scalar, a slice does not copy the row.
        texts = [get_buffers(combine_chunks(store.texts[row : row + 1]))[0] for row in rows[block]]
        process_row = partial(_extract_excerpts, anchors, pattern.corpus_index.options.clean)
        origins, excerpts = zip(*map_parallel("Searching", process_row, texts), strict=True)
        indices = np.arange(len(texts)).repeat(list(map(len, origins)))
        column = pa.chunked_array([pa.concat_arrays(excerpts)])
        stream = store.tokenize_excerpts(rows[block][indices], np.concatenate(origins), column)
        ends_row = stream.limits == np.array(list(map(len, texts)))[indices]
        is_complete = np.ones(len(texts), np.bool_)
        for anchor in anchors:
            segments, is_covered = _find_anchors(stream, anchor, ends_row)
            counts = np.bincount(indices[segments], minlength=len(texts))
            is_complete &= counts == anchor.counts[rows[block]]
            is_complete[indices[segments[~is_covered]]] = False
        yield stream, rows[block][is_complete]


def _choose_anchors(pattern: Pattern, context: int) -> list[_Anchor]:
    """Return the rarest position of each phrase, or no anchors if any has no usable prefix."""
    corpus_index = pattern.corpus_index
    forms, options = corpus_index.row_form_counts, corpus_index.options
    has_words = corpus_index.token_store.has_word_analyzer and not options.characters
    if not has_words or 1 not in options.ngram_sizes or any(p.is_unspaced for p in pattern.phrases):
        return []
    candidates = [
        (pattern.build_token_mask(pattern.find_rarest_step(t)), len(t)) for t in pattern.token_ids
    ]
    for column in pattern.columns.tolist():
        mask = pattern.build_token_mask(forms.forms[corpus_index.find_surface_forms(column), 0])
        candidates.append((mask, forms.forms.shape[1]))
    anchors = []
    for mask, length in candidates:
        if lowered := [token.lower() for token in forms.tokens.filter(mask).to_pylist()]:
            # The common prefix of the first and the last token is common to all.
            if not (prefix := re.match(r"([a-z0-9]{3,}).*\n\1", f"{min(lowered)}\n{max(lowered)}")):
                return []
            counts = forms.count_occurrences(mask)
            anchors.append(_Anchor(mask, context + length, prefix[1].encode(), counts))
    return anchors


def _extract_excerpts(anchors: list[_Anchor], clean: bool, text: Bytes) -> tuple[Ints, Strings]:
    """Return the origins and the texts of disjoint excerpts around `anchors`, cut at spaces."""
    if clean and (text == ord("<")).any():  # A tag can contain a space.
        return _NO_EXCERPTS
    # Three or more bytes contain an aligned pair, and there are half as many pairs as bytes.
    pairs, windows = text[: len(text) // 2 * 2].view(np.uint16) | 0x2020, []
    for _, radius, prefix, _ in anchors:
        for shift in (0, 1):
            [pair] = np.frombuffer(prefix, np.uint16, 1, shift)
            hits = 2 * (pairs == pair).nonzero()[0] - shift
            for index, byte in enumerate(prefix[:6]):
                hits = hits[text.take(hits + index, mode="clip") | 32 == byte]
            hits = hits[(hits == 0) | ~_IS_LETTER.take(text[hits - 1])]
            margin = (radius + 2) * _BYTES_PER_TOKEN
            windows.append([hits - margin, hits + margin])
    starts, ends = np.sort(np.concatenate(windows, axis=1)).clip(0, len(text))
    gaps = (starts[1:] > ends[:-1]).nonzero()[0]
    limits = np.concatenate([starts[:1], ends[gaps], starts[gaps + 1], ends[-1:]])
    boundaries = sorted(limits.tolist())
    for index, offset in enumerate(boundaries):
        limit = offset + _MAX_BOUNDARY_DISTANCE
        if offset and (boundary := _BOUNDARY.search(text.data, offset, limit)):
            if boundary.start() == limit:
                return _NO_EXCERPTS
            boundaries[index] = boundary.start()
    starts, ends = np.array(boundaries, np.int64).reshape(-1, 2).T
    return starts, extract_substrings(text, starts, ends)


def _find_anchors(stream: CorpusStream, anchor: _Anchor, ends_row: Mask) -> tuple[Ints, Mask]:
    """Return each anchor token's segment, and whether it has `anchor.radius` tokens each side."""
    tokens = anchor.token_mask.take(stream.ids).nonzero()[0]
    segments = stream.find_segments(tokens)
    first, last = tokens - anchor.radius, tokens + anchor.radius
    has_left = (first >= stream.offsets[segments]) | (stream.origins[segments] == 0)
    has_right = (last < stream.offsets[segments + 1]) | ends_row[segments]
    # An underscore is markup if the row has its partner, which can lie outside the excerpt.
    text, text_offsets = get_buffers(stream.texts)
    shifts = (text_offsets[:-1] - stream.origins).repeat(np.diff(stream.offsets))
    end_bytes = text.take(stream.spans.T + shifts - [[0], [1]])
    underscores = (end_bytes == ord("_")).any(axis=0).nonzero()[0]
    is_unambiguous = underscores.searchsorted(first) == underscores.searchsorted(last, "right")
    return segments, has_left & has_right & is_unambiguous
