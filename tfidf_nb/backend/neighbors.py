"""Exact nearest-neighbor search by cosine, without scoring every pair.

Sort each vector's terms from rare to common. The cosine of two vectors is the dot product of their
suffixes at their first shared term, so it is at most the product of those suffixes' norms. The
index therefore lists under each term only the suffixes whose norm reaches the threshold, in
descending order of norm, and a search stops early in each list (All-Pairs, by Bayardo, Ma and
Srikant; L2AP, by Anastasiu and Karypis). A 64-bit signature of each suffix's terms rejects most
remaining pairs. A long suffix sets every bit, so each vector also has a wider bitmap of its terms.
Pairs that pass both filters are scored in full. Once a query has `n` neighbors, the lowest of
their cosines becomes its threshold.

Long vectors share a rare term too often for that. Their prefixes are multiplied instead, and only
the pairs whose omitted suffixes could make up the rest of the threshold are scored in full.

Every strategy gives bit-identical results to the brute-force product in `top_k`.
"""

import threading
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.backend import arrays
from tfidf_nb.backend.arrays import Array, Floats, Ints, Mask, compute_row_ids, compute_row_sizes
from tfidf_nb.backend.csr import CSRMatrix, filter_entries, select_rows, stack_rows
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import allocate_hits, find_top_products, select_top_k, trim_hits
lazy from tfidf_nb.backend.kernels import neighbors as kernels

# The unit of work is one multiplication of the brute-force product.
WORK_PER_BATCH = 1 << 27
#: The index is built only if brute force takes this much work per known entry.
INDEX_COST = 100
#: A query falls back to brute force after this fraction of its brute-force work.
WORK_BUDGET_RATIO = 0.5
# Below this threshold, pruning helps only if queries have close neighbors that raise it.
_LOW_THRESHOLD = 0.5
# The number of queries that are sampled to estimate whether pruning helps.
_SAMPLE_SIZE = 128
# Up to this many entries per row, a quadratic sort is faster than that of SciPy.
_MAX_SHORT_ROW = 256
#: Prefixes are multiplied if they have more than this many entries on average.
MIN_LONG_PREFIX = 16
# The share of the threshold that the product of two prefixes must reach.
_PREFIX_SHARE = 0.25
# The compiled product of prefixes aborts a query at this many candidates.
_MAX_CANDIDATES = 512

#: A function from queries and their brute-force work to hits, and a mask of the aborted queries.
type Strategy = Callable[[CSRMatrix, Ints], tuple[CSRMatrix, Mask]]


def find_unique_rows(matrix: CSRMatrix) -> tuple[Ints, Ints]:
    """Return the first index of each distinct row, and each row's index among those."""
    csr: Any = matrix.to_scipy()
    codes = pd.factorize(csr @ np.random.default_rng(0).random(matrix.column_count))[0]
    rows = np.arange(matrix.row_count)
    originals = arrays.mark_run_starts(np.maximum.accumulate(codes)).nonzero()[0][codes]
    # Equal rows have equal sums. Rarely, unequal rows collide.
    if len(copy_rows := np.flatnonzero(originals != rows)):
        differences = csr[copy_rows] != csr[originals.take(copy_rows)]
        collisions = copy_rows[compute_row_sizes(differences.indptr) > 0]
        originals[collisions] = collisions
    is_first = originals == rows
    return is_first.nonzero()[0], (is_first.cumsum() - 1).take(originals)


def score_pairs(left: CSRMatrix, left_rows: Ints, right: CSRMatrix, right_rows: Ints) -> Floats:
    """Return the dot product of each pair of rows, rounded as the searches round it."""
    sizes = compute_row_sizes(left.indptr)[left_rows] + compute_row_sizes(right.indptr)[right_rows]
    if not (use_numba := should_use_numba(intersected_entries=sizes.sum())):
        left_csr, right_csr = left.to_scipy(), right.to_scipy()

    def sum_batch(batch: slice) -> Floats:
        left_ids, right_ids = left_rows[batch].astype(np.int64), right_rows[batch].astype(np.int64)
        if use_numba:
            return kernels.sum_products(left, left_ids, right, right_ids)
        products = left_csr[left_ids].multiply(right_csr[right_ids])
        return np.asarray(products @ np.ones(left.column_count))

    sums = np.concatenate(_map_batches(sum_batch, sizes, 1 << 20))
    return np.asarray(arrays.round_for_ties(sums))


def find_nearest_neighbors(
    queries: CSRMatrix | None, known: CSRMatrix, idf: Floats, n: int, min_similarity: float
) -> CSRMatrix:
    """Return each query's `n` highest cosines of at least `min_similarity`, in descending order.

    If `queries` is None, each row of `known` is compared with the other rows. Rows have positive
    weights and a norm of at most 1. The lowest index wins a tie.
    """
    hit_count = min(n + (queries is None), known.row_count)
    unique_rows, inverse = find_unique_rows(known)
    # Equal rows tie, so only the first `hit_count` can be hits. Equal queries share a result.
    sorted_inverse, order = arrays.sort_with_order(inverse)
    starts = arrays.compute_row_offsets(np.bincount(inverse)).take(sorted_inverse)
    indexed_rows = np.sort(order[np.arange(known.row_count) - starts < hit_count])
    if queries is not None:
        unique_rows, inverse = find_unique_rows(queries)
    unique_queries = select_rows(known if queries is None else queries, unique_rows)
    index = NeighborIndex(select_rows(known, indexed_rows), idf, min_similarity)
    hits = index.search(unique_queries, hit_count).take_rows(inverse)
    hits = hits._replace(indices=indexed_rows.take(hits.indices), column_count=known.row_count)
    if queries is not None:
        return hits
    return select_top_hits(filter_entries(hits, hits.indices != compute_row_ids(hits.indptr)), n)


def select_top_hits(hits: CSRMatrix, n: int) -> CSRMatrix:
    """Return each row's `n` highest entries, in descending order. The first wins a tie."""
    return hits.take_entries(*select_top_k(hits.indptr, hits.data, n))


class NeighborIndex:
    """An index of vectors, to search for cosines of at least `min_similarity`.

    `idf` only tightens the bounds: any positive value per column gives the same results.
    """

    def __init__(self, known: CSRMatrix, idf: Floats, min_similarity: float) -> None:
        self.known, self.min_similarity = known, arrays.round_for_ties(float(min_similarity))
        self._df = np.bincount(known.indices, minlength=known.column_count)
        self._column_of_rank = arrays.sort_with_order(self._df)[1]
        self._ranks = arrays.invert_mapping(self._column_of_rank, len(self._df)).astype(np.int32)
        self._idf = np.where(idf > 0, idf, 1.0).take(self._column_of_rank)
        self._brute_force_work = 0

    def search(self, queries: CSRMatrix, n: int, *, stop_early: bool = False) -> CSRMatrix:
        """Return each query's `n` highest cosines, in descending order.

        With `stop_early`, a query that has more than `n` neighbors may get any `n` of them.
        """
        work = arrays.reduce_rows(np.add, self._df.take(queries.indices), queries.indptr)
        work += np.minimum(4 * work, self.known.row_count // 4)  # The scan of the accumulators.
        self._brute_force_work += int(work.sum())
        n, is_low = min(n, self.known.row_count), self.min_similarity < _LOW_THRESHOLD
        index_cost = INDEX_COST * (3 if is_low else 1) * len(self.known.data)
        strategies: list[Strategy] = []
        if self._brute_force_work > index_cost:
            use_numba = should_use_numba(neighbor_postings=self._brute_force_work)
            if not is_low and (not use_numba or self._has_long_prefixes()):
                strategies.append(partial(self._search_prefixes, n=n, use_numba=use_numba))
            if use_numba:
                strategies.append(partial(self._search_suffixes, n=n, stop_early=stop_early))
        return self._apply_strategies(strategies, queries, work, n)

    def _apply_strategies(
        self, strategies: list[Strategy], queries: CSRMatrix, work: Ints, n: int
    ) -> CSRMatrix:
        """Pass the queries that each strategy aborts to the next, and finally to brute force."""
        if not strategies:
            return find_top_products(queries, self._postings, n, self.min_similarity)
        search, *fallbacks = strategies
        if queries.row_count > 8 * _SAMPLE_SIZE:
            rows = np.linspace(0, queries.row_count - 1, _SAMPLE_SIZE, dtype=np.int64)
            aborted = search(queries.take_rows(rows), work[rows])[1]
            if work[rows][aborted].sum() > work[rows].sum() / 2:
                return self._apply_strategies(fallbacks, queries, work, n)
        hits, aborted = search(queries, work)
        if not len(rows := np.flatnonzero(aborted)):
            return hits
        if work[rows].sum() < INDEX_COST * len(self.known.data):
            fallbacks = []
        fallback_hits = self._apply_strategies(fallbacks, queries.take_rows(rows), work[rows], n)
        result_rows = np.arange(queries.row_count)
        result_rows[rows] = queries.row_count + np.arange(len(rows))
        return stack_rows([hits, fallback_hits]).take_rows(result_rows)

    @cached_property
    def _postings(self) -> CSRMatrix:
        return self.known.transpose()

    def _sort_by_rarity(self, vectors: CSRMatrix, *, use_numba: bool) -> CSRMatrix:
        """Return `vectors` with their terms renumbered and sorted from rare to common."""
        ranks = self._ranks.take(vectors.indices)
        if use_numba and compute_row_sizes(vectors.indptr).max(initial=0) <= _MAX_SHORT_ROW:
            ranks, weights = kernels.sort_short_rows(vectors.indptr, ranks, vectors.data)
            return vectors._replace(indices=ranks, data=weights)
        ranked = vectors._replace(indices=ranks).to_scipy().sorted_indices()
        return vectors._replace(indices=ranked.indices, data=ranked.data)

    @cached_property
    def _suffix_index(self) -> tuple[Ints, Array, Array]:
        """The offset of each term's postings, the postings, and each row's bitmap."""
        # A power of two, giving six to twelve bits per term of the average row.
        word_count = 1 << (len(self.known.data) // (11 * self.known.row_count)).bit_length()
        bitmaps = np.zeros((self.known.row_count, word_count), np.uint64)

        def index_batch(rows: slice) -> list[Array]:
            part = self._sort_by_rarity(self.known.slice_rows(rows), use_numba=True)
            inputs = part, self._idf, self.min_similarity, rows.start, bitmaps
            # NumPy copies integers many times faster than structured records.
            return [array.view(np.int64) for array in kernels.index_suffixes(*inputs)]

        parts = map_parallel("Indexing", index_batch, self.known.split_batches())
        keys, fingerprints, postings = map(np.concatenate, zip(*parts, strict=True))
        del parts
        keys, order = arrays.sort_with_order(keys)
        sorted_postings = np.empty(len(keys), kernels.POSTING_DTYPE)
        inputs = postings.view(kernels.POSTING_DTYPE), fingerprints.view(np.uint64)
        map_parallel(
            "Indexing",
            lambda batch: kernels.permute_postings(*inputs, order[batch], sorted_postings[batch]),
            [slice(start, start + (1 << 20)) for start in range(0, len(keys), 1 << 20)],
        )
        starts = keys.searchsorted(np.arange(self.known.column_count + 1) << kernels.KEY_BITS)
        return starts, sorted_postings, bitmaps

    def _search_suffixes(
        self, queries: CSRMatrix, work: Ints, n: int, stop_early: bool
    ) -> tuple[CSRMatrix, Mask]:
        known, local = self.known, threading.local()
        index = self._column_of_rank, self._idf, *self._suffix_index
        budgets = (WORK_BUDGET_RATIO * (work + 8000)).astype(np.int64)
        aborted, max_hits = np.zeros(queries.row_count, np.bool_), np.minimum(work, n)

        def search_batch(rows: slice) -> CSRMatrix:
            part = self._sort_by_rarity(queries.slice_rows(rows), use_numba=True)
            if not hasattr(local, "scratch"):
                local.scratch = np.zeros(known.column_count), np.zeros(known.row_count, np.int32)
            hits = allocate_hits(part.row_count, int(max_hits[rows].sum()) + n)
            inputs = part, budgets[rows], known, index, self.min_similarity, n, stop_early
            kernels.search_index(*inputs, local.scratch, rows.start, hits, aborted[rows])
            return trim_hits(*hits, known.row_count)

        # A query seldom takes more than a small fraction of its brute-force work.
        costs = np.minimum(work, 1 << 18) + 64 * max_hits + 4096
        return stack_rows(_map_batches(search_batch, costs, WORK_PER_BATCH)), aborted

    def _take_prefixes(self, vectors: CSRMatrix) -> CSRMatrix:
        """Sort `vectors` by rarity, and drop the suffixes that cannot add a sufficient cosine."""
        ranked = self._sort_by_rarity(vectors, use_numba=False)
        cumulative = np.append(0, np.square(ranked.data).cumsum())
        row_ends = cumulative.take(ranked.indptr[1:]).repeat(compute_row_sizes(ranked.indptr))
        max_norm = (1 - _PREFIX_SHARE) * self.min_similarity - 1e-6
        return filter_entries(ranked, row_ends - cumulative[:-1] >= max_norm**2)

    @cached_property
    def _prefix_postings(self) -> CSRMatrix:
        parts = [self.known.slice_rows(rows) for rows in self.known.split_batches()]
        return stack_rows(map_parallel("Indexing", self._take_prefixes, parts)).transpose()

    def _has_long_prefixes(self) -> bool:
        min_size = MIN_LONG_PREFIX * self.known.row_count
        # The first test spares short rows the cost of computing their prefixes.
        return len(self.known.data) > 3 * min_size and len(self._prefix_postings.data) > min_size

    def _search_prefixes(
        self, queries: CSRMatrix, work: Ints, n: int, use_numba: bool
    ) -> tuple[CSRMatrix, Mask]:
        postings, min_product = self._prefix_postings, _PREFIX_SHARE * self.min_similarity
        df, aborted = compute_row_sizes(postings.indptr), np.zeros(queries.row_count, np.bool_)

        def search_batch(rows: slice) -> CSRMatrix:
            part = queries.slice_rows(rows)
            prefixes = self._take_prefixes(part)
            if use_numba:
                # The suffix index is faster for a crowd of near-copies, whose prefixes are common.
                costs = arrays.reduce_rows(np.add, df.take(prefixes.indices), prefixes.indptr)
                aborted[rows] = costs > WORK_BUDGET_RATIO / 2 * (work[rows] + 8000)
                is_aborted = aborted[rows].take(compute_row_ids(prefixes.indptr))
                prefixes = filter_entries(prefixes, ~is_aborted)
                pairs = find_top_products(prefixes, postings, _MAX_CANDIDATES, min_product)
                aborted[rows] |= compute_row_sizes(pairs.indptr) == _MAX_CANDIDATES
            else:
                pairs = CSRMatrix.from_scipy(prefixes.to_scipy() @ postings.to_scipy())
                pairs = filter_entries(pairs, pairs.data >= min_product)
            pairs = CSRMatrix.from_scipy(pairs.to_scipy().sorted_indices())
            scores = score_pairs(part, compute_row_ids(pairs.indptr), self.known, pairs.indices)
            hits = filter_entries(pairs._replace(data=scores), scores >= self.min_similarity)
            return select_top_hits(hits, n)

        size = WORK_PER_BATCH * 4 if use_numba else WORK_PER_BATCH // 8
        return stack_rows(_map_batches(search_batch, work + 64, size)), aborted


def _map_batches[T](function: Callable[[slice], T], costs: Ints, size: int) -> list[T]:
    batches = arrays.split_batches(arrays.compute_row_offsets(costs), size)
    return map_parallel("Comparing", function, batches)
