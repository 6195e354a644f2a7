"""Top-k selection within rows and over dot products. The lowest index wins a tie."""

import threading

import numpy as np

from tfidf_nb.backend import arrays
from tfidf_nb.backend.arrays import CSRArrays, Floats, Ints, compute_row_ids, compute_row_sizes
from tfidf_nb.backend.csr import CSRMatrix, stack_rows
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.threads import map_parallel
lazy from tfidf_nb.backend.kernels import top_k as kernels

WORK_PER_BATCH = 1 << 21


def select_top_k(offsets: Ints, values: Floats, n: int) -> tuple[Ints, Ints]:
    """Return offsets, and the indices of each row's `n` highest `values` in descending order."""
    sizes = compute_row_sizes(offsets)
    output_sizes = np.minimum(sizes, min(n, len(values)))
    if should_use_numba(ranked_entries=len(values)):
        output_offsets = arrays.compute_row_offsets(output_sizes)
        positions = np.empty(output_offsets[-1], np.int64)
        kernels.select_top_k(offsets, values, output_offsets, positions)
        return output_offsets, positions
    # In a long row, sort only the values that are at least its n-th highest.
    is_candidate = np.ones(len(values), np.bool_)
    for row in (sizes > 4 * n + 32).nonzero()[0].tolist():
        span = slice(offsets[row], offsets[row + 1])
        is_candidate[span] = values[span] >= np.partition(values[span], -n)[-n]
    entries = is_candidate.nonzero()[0]
    offsets = entries.searchsorted(offsets)
    order = np.lexsort((-values.take(entries), compute_row_ids(offsets)))
    output_offsets, indices = arrays.concatenate_ranges(offsets[:-1], output_sizes)
    return output_offsets, entries.take(order.take(indices))


def allocate_hits(query_count: int, capacity: int) -> CSRArrays:
    """Allocate the offsets, indices and scores that a search kernel fills."""
    return np.zeros(query_count + 1, np.int64), np.empty(capacity, np.int64), np.empty(capacity)


def trim_hits(offsets: Ints, indices: Ints, scores: Floats, column_count: int) -> CSRMatrix:
    """Copy the filled part of a search kernel's output into a matrix."""
    size = offsets[-1]
    return CSRMatrix(offsets, indices[:size].copy(), scores[:size].copy(), column_count)


def find_top_products(
    queries: CSRMatrix,
    postings: CSRMatrix,
    n: int,
    min_score: float = 0,
    excluded_documents: Ints | None = None,
) -> CSRMatrix:
    """Return each query's `n` highest positive dot products, in descending order.

    `postings` is a term-by-document matrix. Products below `min_score` are dropped, and
    `excluded_documents` has one document to omit for each query. The product is never formed.
    """
    document_count = postings.column_count
    n, min_score = min(n, document_count), arrays.round_for_ties(float(min_score))
    if excluded_documents is None:
        excluded_documents = np.full(queries.row_count, -1)
    posting_counts = postings.indptr[queries.indices + 1] - postings.indptr[queries.indices]
    work = arrays.reduce_rows(np.add, posting_counts, queries.indptr)
    cell_count = queries.row_count * document_count
    local = threading.local()

    def score_batch_numba(rows: slice) -> CSRMatrix:
        part, excluded = queries.slice_rows(rows), excluded_documents[rows]
        if not hasattr(local, "scratch"):
            local.scratch = np.zeros(document_count), np.empty(document_count + 1, np.int32)
        capacity = int(np.minimum(work[rows], n).sum()) + n
        scratch, out = local.scratch, allocate_hits(part.row_count, capacity)
        kernels.find_top_products(part[:3], postings[:3], excluded, min_score, n, scratch, out)
        return trim_hits(*out, document_count)

    def score_batch_numpy(rows: slice) -> CSRMatrix:
        part, excluded = queries.slice_rows(rows), excluded_documents[rows]
        bounds, documents, weights, _ = postings.take_rows(part.indices)
        products = part.data.repeat(compute_row_sizes(bounds)) * weights
        cells = compute_row_ids(bounds.take(part.indptr)) * document_count + documents
        sums = np.bincount(cells, products, part.row_count * document_count)
        masked = (excluded >= 0).nonzero()[0]
        sums[masked * document_count + excluded[masked]] = 0
        cells = (sums > 0).nonzero()[0]
        scores = arrays.round_for_ties(sums.take(cells))
        cells, scores = cells[scores >= min_score], scores[scores >= min_score]
        offsets = cells.searchsorted(np.arange(part.row_count + 1) * document_count)
        offsets, top = select_top_k(offsets, scores, n)
        return CSRMatrix(offsets, cells[top] % document_count, scores[top], document_count)

    score_batch, cost = score_batch_numpy, 8 * (work + document_count)
    if should_use_numba(scored_postings=work.sum(), score_cells=cell_count, queries=len(work)):
        score_batch, cost = score_batch_numba, work + 256 * n
    batches = arrays.split_batches(arrays.compute_row_offsets(cost), WORK_PER_BATCH)
    return stack_rows(map_parallel("Ranking", score_batch, batches))


def _multiply_numpy(left: CSRMatrix, right: CSRMatrix) -> CSRArrays:
    """Return the CSR arrays of the elementwise product of two canonical matrices."""
    left_cells = compute_row_ids(left.indptr) * left.column_count + left.indices
    right_cells = compute_row_ids(right.indptr) * left.column_count + right.indices
    indices = right_cells.searchsorted(left_cells)
    shared = np.flatnonzero(np.append(right_cells, np.int64(-1)).take(indices) == left_cells)
    products = left.data.take(shared) * right.data.take(indices.take(shared))
    return shared.searchsorted(left.indptr), left.indices.take(shared), products


def find_top_contributions(
    left: CSRMatrix, left_rows: Ints, right: CSRMatrix, right_rows: Ints, n: int
) -> CSRMatrix:
    """Return, for each pair of rows, the `n` largest summands of their dot product."""
    sizes = compute_row_sizes(left.indptr).take(left_rows)
    work = sizes + compute_row_sizes(right.indptr).take(right_rows)
    use_numba = should_use_numba(intersected_entries=work.sum())
    if use_numba:
        work = np.minimum(work, sizes * kernels.BINARY_SEARCH_RATIO)

    def multiply_batch(pairs: slice) -> CSRMatrix:
        left_ids, right_ids = left_rows[pairs], right_rows[pairs]
        if use_numba:
            out = allocate_hits(len(left_ids), int(sizes[pairs].sum()) + 1)
            kernels.multiply_rows(left[:3], left_ids, right[:3], right_ids, out)
        else:
            out = _multiply_numpy(left.take_rows(left_ids), right.take_rows(right_ids))
        offsets, columns, products = out
        offsets, top = select_top_k(offsets, products[: offsets[-1]], n)
        return CSRMatrix(offsets, columns[top].astype(np.int32), products[top], left.column_count)

    pair_batches = arrays.split_batches(arrays.compute_row_offsets(work), WORK_PER_BATCH // 4)
    return stack_rows(map_parallel("Explaining", multiply_batch, pair_batches))
