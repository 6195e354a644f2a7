"""Kernels of the pruned cosine search. `backend/neighbors.py` describes the algorithm."""

import math

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64

from tfidf_nb.backend.arrays import Array, Floats, Ints, Mask, round_for_ties
from tfidf_nb.backend.csr import ColumnMap, CSRMatrix
from tfidf_nb.backend.kernels.jit import compile_inline, compile_kernel, count_bits, prefetch
from tfidf_nb.backend.kernels.top_k import push_heap, sort_heap

_round_for_ties = compile_inline(round_for_ties)

POSTING_DTYPE = np.dtype(
    [
        ("signature", np.uint64),  # A bit for each term of the suffix but the first.
        ("squares", np.float32),  # The square of the suffix's norm, rounded up.
        ("peak", np.float32),  # The highest weight in the suffix, relative to its term's idf.
        ("row", np.int32),
        ("copies", np.int32),  # The number of following postings with an equal suffix.
    ],
    align=True,
)
#: A suffix's norm is rounded up to one of this many levels, which takes 12 bits.
NORM_STEPS = 4094
#: The low bits of a posting's sort key: 12 for the suffix's norm, then 8 of its fingerprint.
KEY_BITS = 20
# Thresholds are multiplied by this factor, to cover rounding errors in the bounds.
_SLACK = 1 - 1e-6
# The cost of fetching a row and of reading one entry, in brute-force multiplications.
_ROW_COST, _ENTRY_COST = 40, 2


@compile_kernel
def sum_products(left: CSRMatrix, left_rows: Ints, right: CSRMatrix, right_rows: Ints) -> Floats:
    """Return the dot product of each pair of rows."""
    sums, dense = np.empty(len(left_rows)), np.zeros(left.column_count)
    for pair in range(len(left_rows)):
        row, right_row, total = left_rows[pair], right_rows[pair], 0.0
        if pair == 0 or row != left_rows[pair - 1]:
            for i in range(u64(left.indptr[row]), u64(left.indptr[row + 1])):
                dense[u32(left.indices[i])] = left.data[i]
        for j in range(u64(right.indptr[right_row]), u64(right.indptr[right_row + 1])):
            total += dense[u32(right.indices[j])] * right.data[j]
        sums[pair] = total
        if pair + 1 < len(left_rows) and row != left_rows[pair + 1]:
            for i in range(u64(left.indptr[row]), u64(left.indptr[row + 1])):
                dense[u32(left.indices[i])] = 0
    return sums


@compile_kernel
def sort_short_rows(indptr: Ints, ranks: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Sort each row by its distinct `ranks`, in quadratic time but without branches."""
    out_ranks, out_weights = np.empty_like(ranks), np.empty_like(weights)
    for row in range(len(indptr) - 1):
        start, end = u64(indptr[row]), u64(indptr[row + 1])
        for i in range(start, end):
            index = start
            for j in range(start, end):
                index += u64(ranks[j] < ranks[i])
            out_ranks[index], out_weights[index] = ranks[i], weights[i]
    return out_ranks, out_weights


@compile_kernel
def index_suffixes(
    vectors: CSRMatrix, idf: Floats, min_similarity: float, first_row: int, bitmaps: Array
) -> tuple[Ints, Array, Array]:
    """Return a sort key, fingerprint and posting for each suffix with a norm of `min_similarity`.

    Also set a bit for each term in its row's bitmap.
    """
    indptr, ranks, weights, _ = vectors
    keys, fingerprints = np.empty(len(ranks), np.int64), np.empty(len(ranks), np.uint64)
    postings = np.empty(len(ranks), POSTING_DTYPE)
    weight_bits, size = weights.view(np.uint64), 0
    for row in range(len(indptr) - 1):
        squares, peak, signature, fingerprint = 0.0, 0.0, u64(0), u64(0)
        for i in range(indptr[row + 1] - 1, indptr[row] - 1, -1):
            rank = ranks[i]
            squares += weights[i] * weights[i]
            peak = max(peak, weights[i] / idf[rank])
            fingerprint = (fingerprint + u64(rank)) * u64(0x9E3779B97F4A7C15) ^ weight_bits[i]
            fingerprint = (fingerprint ^ fingerprint >> u64(32)) * u64(0xD6E8FEB86659FD93)
            norm = math.sqrt(squares)
            if norm >= min_similarity * _SLACK:
                steps = math.ceil(norm * NORM_STEPS)
                low_bits = (4095 - steps) << 8 | np.int64(fingerprint >> u64(56))
                keys[size] = rank << KEY_BITS | low_bits
                fingerprints[size] = fingerprint
                posting = postings[size]
                posting["signature"], posting["row"] = signature, first_row + row
                posting["squares"], posting["peak"] = (steps / NORM_STEPS) ** 2, peak
                size += 1
            signature |= u64(1) << u64(rank & 63)
            bitmaps[first_row + row, rank >> 6 & bitmaps.shape[1] - 1] |= u64(1) << u64(rank & 63)
    return keys[:size].copy(), fingerprints[:size].copy(), postings[:size].copy()


@compile_kernel
def permute_postings(postings: Array, fingerprints: Array, order: Ints, out: Array) -> None:
    """Copy `postings` to `out` in `order`, counting the equal suffixes that follow each one."""
    next_fingerprint, copies = u64(0), 0
    for j in range(len(order) - 1, -1, -1):
        fingerprint = fingerprints[order[j]]
        copies = copies + 1 if fingerprint == next_fingerprint and j + 1 < len(order) else 0
        out[j] = postings[order[j]]
        out[j]["copies"], next_fingerprint = copies, fingerprint


@compile_inline
def _quantize_query(
    ranks: Ints, weights: Floats, sums: Floats, planes: Array, suffix_squares: Floats
) -> float:
    """Fill `planes` and `suffix_squares` for a query; return the quantization unit.

    `suffix_squares[i]` is the sum of squares from term i on. Each signature bit has the sum of
    squares of the later terms that hash to it, rounded up to 0 to 15 units. `planes[i]` has
    the four bit planes of these 64 values.
    """
    unit = 1e-300
    for i in range(len(ranks)):
        sums[ranks[i] & 63] += weights[i] * weights[i]
        unit = max(unit, sums[ranks[i] & 63] / 14.99)
    sums[:] = 0
    squares, ones, twos, fours, eights = 0.0, u64(0), u64(0), u64(0), u64(0)
    for i in range(len(ranks) - 1, -1, -1):
        planes[i, 0], planes[i, 1], planes[i, 2], planes[i, 3] = ones, twos, fours, eights
        bit = u64(ranks[i] & 63)
        squares += weights[i] * weights[i]
        sums[bit] += weights[i] * weights[i]
        suffix_squares[i] = squares
        units, other_bits = u64(math.ceil(sums[bit] / unit)), ~(u64(1) << bit)
        ones = ones & other_bits | (units & u64(1)) << bit
        twos = twos & other_bits | (units >> u64(1) & u64(1)) << bit
        fours = fours & other_bits | (units >> u64(2) & u64(1)) << bit
        eights = eights & other_bits | (units >> u64(3)) << bit
    sums[:] = 0
    return unit


@compile_inline
def _exceeds_missing_weight(
    bitmaps: Array, row: u32, ranks: Ints, weights: Floats, i: int, max_squares: float
) -> bool:
    """Return whether the terms after term `i` that `row` lacks have squares over `max_squares`."""
    for k in range(u64(i + 1), u64(len(ranks))):
        bits = bitmaps[row, u64(ranks[k] >> 6 & bitmaps.shape[1] - 1)]
        max_squares -= weights[k] * weights[k] * np.int64(~bits >> u64(ranks[k] & 63) & u64(1))
        if max_squares < 0:
            return True
    return False


@compile_kernel
def search_index(
    queries: CSRMatrix,
    budgets: Ints,
    known: CSRMatrix,
    index: tuple[Ints, Floats, Ints, Array, Array],
    min_similarity: float,
    n: int,
    stop_early: bool,
    scratch: tuple[Floats, Ints],
    first_query: int,
    hits: tuple[Ints, Ints, Floats],
    aborted: Mask,
) -> None:
    """Find each query's `n` highest cosines, or abort it once its work budget is spent.

    `dense` is zero on entry and exit. `visited` has, for each known row, the 1-based index of
    the last query that scored it.
    """
    indptr, ranks, weights, _ = queries
    known_indptr, known_columns, known_weights, _ = known
    column_of_rank, idf, posting_indptr, postings, bitmaps = index
    dense, visited = scratch
    out_indptr, out_rows, out_scores = hits
    max_length = np.diff(indptr).max()
    sums, suffix_squares = np.zeros(64), np.empty(max_length)
    planes = np.empty((max_length, 4), np.uint64)
    for query in range(len(budgets)):
        terms = ranks[indptr[query] : indptr[query + 1]]
        values = weights[indptr[query] : indptr[query + 1]]
        unit, idf_ratio = _quantize_query(terms, values, sums, planes, suffix_squares), 0.0
        for i in range(len(terms)):
            dense[column_of_rank[terms[i]]] = values[i]
            idf_ratio = max(idf_ratio, idf[terms[i]] / values[i])

        start, stamp, budget = out_indptr[query], first_query + query + 1, budgets[query]
        scores, rows = out_scores[start : start + n], out_rows[start : start + n]
        size, bound = 0, min_similarity * _SLACK
        for i in range(len(terms)):
            if suffix_squares[i] < bound * bound or aborted[query]:
                break
            ones, twos, fours, eights = planes[i, 0], planes[i, 1], planes[i, 2], planes[i, 3]
            first_square = values[i] * values[i]
            j, end = u64(posting_indptr[terms[i]]), u64(posting_indptr[terms[i] + 1])
            min_norm, min_peak = bound * bound, bound / idf_ratio
            min_squares = min_norm / suffix_squares[i]
            while j < end:
                posting = postings[j]
                j += u64(1)
                if posting["squares"] < min_squares:
                    break
                bits = posting["signature"]
                units = count_bits(bits & ones) + u64(2) * count_bits(bits & twos)
                units += u64(4) * count_bits(bits & fours) + u64(8) * count_bits(bits & eights)
                shared = first_square + unit * np.int64(units)
                if shared * posting["peak"] < min_peak or shared * posting["squares"] < min_norm:
                    # For few copies, stepping is faster than a jump that waits for a load.
                    while j < end and postings[j - u64(1)]["copies"] > 16:
                        j += u64(postings[j - u64(1)]["copies"])
                    continue
                row = u32(posting["row"])
                if visited[row] == stamp:
                    continue
                required = max(min_norm / posting["squares"], min_peak / posting["peak"])
                margin = suffix_squares[i] - required
                if _exceeds_missing_weight(bitmaps, row, terms, values, i, margin):
                    j, budget = j + u64(posting["copies"]), budget - _ROW_COST
                    continue
                visited[row], total = stamp, 0.0
                # Sum in column order, as the brute-force product does.
                for k in range(u64(known_indptr[row]), u64(known_indptr[row + u32(1)])):
                    total += dense[u32(known_columns[k])] * known_weights[k]
                budget -= _ROW_COST + _ENTRY_COST * (known_indptr[row + u32(1)] - known_indptr[row])
                total = _round_for_ties(total)
                if total < min_similarity or (
                    size == n and (total < scores[0] or (total == scores[0] and row > rows[0]))
                ):
                    # Later rows with an equal suffix score no higher, unless they share an
                    # earlier term, in which case they were already visited.
                    j += u64(posting["copies"])
                else:
                    size = push_heap(scores, rows, size, total, int(row))
                    if size == n:
                        bound = 2.0 if stop_early else scores[0] * _SLACK
                        min_norm, min_peak = bound * bound, bound / idf_ratio
                        min_squares = min_norm / suffix_squares[i]
                if budget < 0:
                    aborted[query], size = True, 0
                    break
        for i in range(len(terms)):
            dense[column_of_rank[terms[i]]] = 0
        sort_heap(scores, rows, size)
        out_indptr[query + 1] = start + size


@compile_kernel
def scan_ngrams(
    words: CSRMatrix, mapping: ColumnMap, tf: Floats, idf: Floats, queries: CSRMatrix, n: int
) -> tuple[Ints, Mask]:
    """Count each row's n-grams from its `words`, without storing the counts.

    Returns each n-gram's df, and a mask of the rows that have a norm of 0 or may have one of a
    query's `n` highest cosines. `tf` is indexed by count, and `queries` has a row per n-gram.
    """
    indptr, word_ids, word_counts, _ = words
    codes, offsets, ngram_ids = mapping
    query_indptr, query_ids, query_weights, query_count = queries
    row_count = len(indptr) - 1
    df, is_kept = np.zeros(len(idf), np.int64), np.zeros(row_count, np.bool_)
    counts, touched = np.zeros(len(idf), np.int32), np.empty(len(idf) + 1, np.uint32)
    n = min(n, row_count)
    products, rows = np.zeros(query_count), np.zeros(n, np.int64)
    heaps = np.full((query_count, n), 1e-300)
    for row in range(row_count):
        size, squares = u64(0), 0.0
        for i in range(u64(indptr[row]), u64(indptr[row + 1])):
            if i + u64(16) < len(word_ids):
                prefetch(offsets, word_ids[i + u64(16)])
                prefetch(ngram_ids, offsets[u32(word_ids[i + u64(8)])])
            word = u32(word_ids[i])
            if codes[word] != -1:
                for j in range(u64(offsets[word]), u64(offsets[word + u32(1)])):
                    term = touched[size] = u32(ngram_ids[j])
                    size += u64(counts[term] == 0)
                    counts[term] += word_counts[i]
        for i in range(size):
            term = touched[i]
            weight, counts[term] = tf[u32(counts[term])] * idf[term], 0
            squares += weight * weight
            df[term] += 1
            for j in range(u64(query_indptr[term]), u64(query_indptr[term + u32(1)])):
                products[u32(query_ids[j])] += weight * query_weights[j]
        is_kept[row], norm = squares == 0, math.sqrt(squares)
        for query in range(query_count):
            if products[query] > heaps[query, 0] * norm * _SLACK:
                is_kept[row] = True
                push_heap(heaps[query], rows, n, products[query] / norm, 0)
            products[query] = 0
    return df, is_kept
