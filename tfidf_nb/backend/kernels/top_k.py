"""Heap-based top-k selection. The lowest index wins a tie."""

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64

from tfidf_nb.backend.arrays import CSRArrays, Floats, Ints, round_for_ties
from tfidf_nb.backend.kernels.jit import compile_inline, compile_kernel

_round_for_ties = compile_inline(round_for_ties)
_BLOCK_SIZE = 256
#: Rows are intersected by binary search if one is this many times as long as the other.
BINARY_SEARCH_RATIO = 16


@compile_inline
def _is_worse(score: float, item: int, other_score: float, other_item: int) -> bool:
    return (score < other_score) | (score == other_score) & (item > other_item)


@compile_inline
def _sift_down(scores: Floats, items: Ints, size: int, score: float, item: int) -> None:
    """Replace the root of a min-heap by (`score`, `item`), and restore the heap order."""
    index = 0
    while 2 * index + 1 < size:
        child = 2 * index + 1
        if child + 1 < size:
            child += _is_worse(scores[child + 1], items[child + 1], scores[child], items[child])
        if _is_worse(score, item, scores[child], items[child]):
            break
        scores[index], items[index] = scores[child], items[child]
        index = child
    scores[index], items[index] = score, item


@compile_inline
def push_heap(scores: Floats, items: Ints, size: int, score: float, item: int) -> int:
    """Add an item if the heap is not full or it beats the root; return the new size."""
    if size == len(scores):
        if _is_worse(scores[0], items[0], score, item):
            _sift_down(scores, items, size, score, item)
        return size
    index = size
    while index and _is_worse(score, item, scores[(index - 1) // 2], items[(index - 1) // 2]):
        scores[index], items[index] = scores[(index - 1) // 2], items[(index - 1) // 2]
        index = (index - 1) // 2
    scores[index], items[index] = score, item
    return size + 1


@compile_inline
def sort_heap(scores: Floats, items: Ints, size: int) -> None:
    """Sort the heap in place, in descending order of score."""
    for last in range(size - 1, 0, -1):
        score, item = scores[last], items[last]
        scores[last], items[last] = scores[0], items[0]
        _sift_down(scores, items, last, score, item)


@compile_kernel
def select_top_k(offsets: Ints, values: Floats, out_offsets: Ints, out: Ints) -> None:
    """Fill each row of `out` with the positions of the row's highest values."""
    all_scores = np.empty(len(out))
    for row in range(len(offsets) - 1):
        start, end = out_offsets[row], out_offsets[row + 1]
        scores, items, size, threshold = all_scores[start:end], out[start:end], 0, -np.inf
        for i in range(offsets[row], offsets[row + 1]):
            if values[u64(i)] > threshold:
                size = push_heap(scores, items, size, values[i], i)
                threshold = scores[0] if size == len(scores) else threshold
        sort_heap(scores, items, size)


@compile_kernel
def find_top_products(
    queries: CSRArrays,
    postings: CSRArrays,
    excluded: Ints,
    min_score: float,
    n: int,
    scratch: tuple[Floats, Ints],
    out: CSRArrays,
) -> None:
    """Find each query's `n` highest dot products. `sums` is zero on entry and exit."""
    offsets, terms, weights = queries
    posting_offsets, posting_documents, posting_weights = postings
    sums, touched = scratch
    out_offsets, out_documents, out_scores = out
    for query in range(len(offsets) - 1):
        work = 0
        for i in range(offsets[query], offsets[query + 1]):
            work += posting_offsets[terms[i] + 1] - posting_offsets[terms[i]]
        # A query with few postings records its documents, to avoid a scan of all `sums`.
        is_sparse, touched_count = 8 * work < len(sums), 0
        for i in range(offsets[query], offsets[query + 1]):
            weight = weights[i]
            for j in range(u64(posting_offsets[terms[i]]), u64(posting_offsets[terms[i] + 1])):
                document = u32(posting_documents[j])
                if is_sparse:
                    touched[u64(touched_count)] = document
                    touched_count += sums[document] == 0
                sums[document] += weight * posting_weights[j]

        start = out_offsets[query]
        scores, items = out_scores[start : start + n], out_documents[start : start + n]
        size, threshold = 0, min_score * (1 - 1e-12)
        for base in range(0, touched_count if is_sparse else len(sums), _BLOCK_SIZE):
            if is_sparse:
                end = min(base + _BLOCK_SIZE, touched_count)
            else:
                # Most blocks have no candidate, which this vectorized loop detects quickly.
                block, candidate_count = sums[base : base + _BLOCK_SIZE], 0
                for j in range(len(block)):
                    candidate_count += block[j] > threshold
                end = base + len(block) if candidate_count else base
            for j in range(base, end):
                document = u32(touched[j]) if is_sparse else u32(j)
                total = sums[document]
                sums[document] = 0
                if total > threshold and document != excluded[query]:
                    score = _round_for_ties(total)
                    if score >= min_score:
                        size = push_heap(scores, items, size, score, int(document))
                        threshold = scores[0] * (1 - 1e-12) if size == n else threshold
        if not is_sparse:
            sums[:] = 0
        sort_heap(scores, items, size)
        out_offsets[query + 1] = start + size


@compile_inline
def _find_last_at_most(values: Ints, start: u64, end: u64, target: int) -> u64:
    """Return the last index in `start:end` of ascending `values` <= `target`, or else `start`."""
    size = end - start
    while size > 1:
        half = size >> u64(1)
        start += half * u64(values[start + half] <= target)
        size -= half
    return start


@compile_kernel
def multiply_rows(a: CSRArrays, a_rows: Ints, b: CSRArrays, b_rows: Ints, out: CSRArrays) -> None:
    """Multiply pairs of sorted rows entry by entry, keeping the columns that both have."""
    a_offsets, a_columns, a_values = a
    b_offsets, b_columns, b_values = b
    out_offsets, out_columns, out_values = out
    n = u64(0)
    for pair in range(len(a_rows)):
        i, a_end = u64(a_offsets[a_rows[pair]]), u64(a_offsets[a_rows[pair] + 1])
        j, b_end = u64(b_offsets[b_rows[pair]]), u64(b_offsets[b_rows[pair] + 1])
        use_bisection = b_end - j > BINARY_SEARCH_RATIO * (a_end - i)
        while i < a_end and j < b_end:
            if use_bisection:
                j = _find_last_at_most(b_columns, j, b_end, a_columns[i])
            a_column, b_column = a_columns[i], b_columns[j]
            out_columns[n], out_values[n] = a_column, a_values[i] * b_values[j]
            n += u64(a_column == b_column)
            i += u64((a_column <= b_column) | use_bisection)
            j += u64(b_column <= a_column)
        out_offsets[pair + 1] = n
