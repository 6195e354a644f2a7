"""Split text into pretokens and assign an id to each distinct one.

A pretoken is a maximal byte range that may contain a token; a gap is the range between two
pretokens. No ICU word spans a gap, and an ASCII pretoken is a single ICU segment, so only the
distinct non-ASCII pretokens need further segmentation.
"""

import threading
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tfidf_nb.backend.arrays import Array, Bytes, Ints, compute_row_offsets, split_batches
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.strings import Strings, extract_substrings, factorize_strings, get_buffers
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.text import boundaries
from tfidf_nb.text.markup import Edits, remove_markup
lazy from tfidf_nb.backend.kernels.intern import Interner
lazy from tfidf_nb.backend.kernels.positions import add_to_rows, list_spans_with_gaps
lazy from tfidf_nb.text import boundaries_numba

BLOCK_BYTES = 1 << 19
_MAX_HEAP_BLOCK_BYTES = 1 << 24
NO_SPANS = np.zeros((0, 2), np.int64)


class PretokenBlock(NamedTuple):
    """A batch of rows as pretoken ids."""

    offsets: Ints
    ids: Ints
    #: The id of the thread whose vocabulary `ids` indexes.
    thread_id: int
    #: With `positions`, each pretoken's byte range in the scanned text.
    spans: Array = NO_SPANS.astype(np.uint32)
    #: The edits that cleaning made, and each row's byte offset in the text before them.
    edits: Edits | None = None
    row_starts: Ints = NO_SPANS[:, 0]

    def map_spans_to_rows(self, spans: Ints, span_counts: Ints) -> None:
        """Map `spans` in place from the scanned text to the original text of their rows."""
        if self.edits:
            for side, (offsets, shifts) in enumerate(self.edits.compute_shifts(spans)):
                _add_to_rows(spans[:, side], offsets, shifts)
        _add_to_rows(spans.ravel(), compute_row_offsets(2 * span_counts), -self.row_starts)


def _add_to_rows(values: Ints, offsets: Ints, shifts: Ints) -> None:
    if should_use_numba(shifted_offsets=len(values)):
        add_to_rows(values, offsets, shifts)
    else:
        values += shifts.repeat(np.diff(offsets))


class _NumpyInterner:
    """The NumPy back end of `Interner`. A pretoken gets a new id in each call that contains it."""

    def __init__(self) -> None:
        self._batches: list[Strings] = []
        self._key_count = 0

    def intern_spans(self, text: Bytes, spans: Array) -> Ints:
        distinct, ids = factorize_strings(extract_substrings(text, spans[:, 0], spans[:, 1]))
        base, self._key_count = self._key_count, self._key_count + len(distinct)
        self._batches.append(distinct)
        return ids + base

    def copy_spans(self, spans: Array) -> Array:
        return spans  # NumPy allocates no spare capacity.

    def get_keys(self) -> Strings:
        return pa.concat_arrays(self._batches)


def pretokenize_rows(
    rows: pa.ChunkedArray, *, clean: bool, symbols: bool, gaps: bool, positions: bool
) -> tuple[dict[int, Strings], list[PretokenBlock]]:
    """Return each thread's pretoken vocabulary, and `rows` as ids in those vocabularies.

    `clean` removes markup first, and `symbols` keeps # or @ before a pretoken. With `gaps`, each
    gap other than a single space gets an id too. With `positions`, each block has its spans.
    """
    jobs = [
        chunk[batch]
        for chunk in rows.chunks
        for batch in split_batches(get_buffers(chunk)[1], BLOCK_BYTES)
    ]
    byte_count = rows.nbytes
    use_numba = should_use_numba(pretokenized_bytes=byte_count)
    backend: ModuleType = boundaries_numba if use_numba else boundaries
    if len(jobs) > 1:
        # Freeing a large block raises glibc's dynamic trim threshold (see mallopt(3)). Otherwise
        # page faults on the temporary arrays nearly double the time of a process's first job.
        np.empty(_MAX_HEAP_BLOCK_BYTES, np.uint8)
    interners: dict[int, Interner | _NumpyInterner] = {}

    def scan_block(block: Strings) -> PretokenBlock:
        text, row_offsets = backend.pad_rows(block)
        edits, row_starts = None, row_offsets[:-1] + 1
        if clean and len(candidates := backend.find_markup_candidates(text)):
            text, edits = remove_markup(text, candidates, row_offsets)
            row_offsets = edits.map_to_cleaned(row_offsets)
        spans = _list_spans(text, backend.find_boundaries(text, symbols), gaps)
        if (thread_id := threading.get_ident()) not in interners:
            interners[thread_id] = Interner(byte_count) if use_numba else _NumpyInterner()
        ids = interners[thread_id].intern_spans(text, spans)
        # A gap that crosses the end of a row belongs to that row.
        offsets = (spans.ravel().searchsorted(row_offsets.astype(spans.dtype), "right") + 1) // 2
        if not positions:
            return PretokenBlock(offsets, ids, thread_id)
        spans = interners[thread_id].copy_spans(spans)
        return PretokenBlock(offsets, ids, thread_id, spans, edits, row_starts)

    blocks = map_parallel("Reading", scan_block, jobs)
    return {thread_id: interner.get_keys() for thread_id, interner in interners.items()}, blocks


def _list_spans(text: Bytes, bounds: Array, gaps: bool) -> Array:
    """Return the spans of the pretokens and, with `gaps`, of each gap that is not one space."""
    if not gaps:
        return bounds.reshape(-1, 2)
    if should_use_numba(gap_bounds=len(bounds)):
        return list_spans_with_gaps(text, bounds)
    starts, ends = bounds[:-1], bounds[1:]
    indices = ((ends - starts > 1) | (text.take(starts) != ord(" "))).nonzero()[0]
    return np.column_stack([starts.take(indices), ends.take(indices)])
