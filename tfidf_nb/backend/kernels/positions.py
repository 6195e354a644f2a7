"""Kernels over token positions."""

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64

from tfidf_nb.backend.arrays import Array, Bytes, Floats, Ints
from tfidf_nb.backend.kernels.jit import compile_inline, compile_kernel


@compile_kernel
def add_to_rows(values: Ints, offsets: Ints, amounts: Ints) -> None:
    """Add one amount to each row of a ragged array."""
    for row in range(len(amounts)):
        for i in range(u64(offsets[row]), u64(offsets[row + 1])):
            values[i] += amounts[row]


@compile_kernel
def list_spans_with_gaps(text: Bytes, bounds: Array) -> Array:
    """Return the ranges between consecutive `bounds`, except those that are one space."""
    spans, count = np.empty((len(bounds), 2), bounds.dtype), u64(0)
    for i in range(1, len(bounds)):
        start, end = bounds[i - 1], bounds[i]
        spans[count, 0], spans[count, 1] = start, end
        count += u64((end - start > 1) | (text[start] != ord(" ")))
    return spans[:count]


@compile_kernel
def expand_pretokens(
    pretoken_ids: Ints,
    pretoken_spans: Array,
    token_map: tuple[Ints, Ints, Ints, Ints],
    ids: Ints,
    separators: Bytes,
    spans: Ints,
) -> None:
    """Fill `ids`, `separators` and, unless it is empty, `spans` with the pretokens' tokens.

    `token_map` is the arrays of a `PretokenMap`.
    """
    codes, offsets, targets, target_spans = token_map
    count, separator, has_spans = u64(0), 0, len(spans) > 0
    for i in range(len(pretoken_ids)):
        if count == len(ids):
            return
        code = codes[u32(pretoken_ids[i])]
        if code >= -3:  # One token or one separator. Always writing avoids a branch.
            ids[count], separators[count] = code, separator
            if has_spans:
                spans[count, 0], spans[count, 1] = pretoken_spans[i, 0], pretoken_spans[i, 1]
            count += u64(code >= 0)
            separator = max(separator, -1 - code) * (code < 0)
            continue
        for target in range(offsets[-2 - code], offsets[-1 - code]):
            if targets[target] < 0:
                separator = max(separator, -1 - targets[target])
                continue
            ids[count], separators[count] = targets[target], separator
            for side in range(2 * has_spans):
                spans[count, side] = pretoken_spans[i, 0] + target_spans[target, side]
            count, separator = count + u64(1), 0


@compile_inline
def _contains_value(values: Ints, offsets: Ints, row: u64, value: int) -> bool:
    """Return whether an ascending `row` of a ragged array contains `value`."""
    start, end = u64(offsets[row]), u64(offsets[row + u64(1)])
    # The branchless search in `top_k` is slower here, where most rows are short.
    while start + u64(1) < end:
        middle = (start + end) >> u64(1)
        start, end = (middle, end) if values[middle] <= value else (start, middle)
    return bool(start < end and values[start] == value)


@compile_kernel
def match_sequences(
    ids: Ints,
    separators: Bytes,
    sequence_offsets: Ints,
    step_offsets: Ints,
    step_ids: Ints,
    max_separators: Bytes,
    bucket_offsets: Ints,
    entry_ids: Array,
    entry_sequences: Array,
    entry_bits: Array,
    first_bits: Array,
    second_bits: Array,
) -> tuple[Ints, Ints]:
    """Implement `find_sequences`, given the fields of its `SequenceTable`."""
    starts, start_count = np.empty(len(ids), u32), u64(0)
    mask, last = u64(len(first_bits) - 1), u64(len(ids) - 1)
    for i in range(len(ids)):
        next_bits = second_bits[u64(ids[min(u64(i + 1), last)]) & mask]
        starts[start_count] = i
        start_count += u64(first_bits[u64(ids[i]) & mask] & next_bits != 0)
    capacity = start_count * u64(2)
    while True:
        matches, count = np.empty((2, capacity + u64(1)), np.int32), u64(0)
        for i in range(start_count):
            start = u64(starts[i])
            bucket, next_id = u64(ids[start]) & mask, ids[min(start + u64(1), last)]
            next_bits = second_bits[u64(next_id) & mask]
            for entry in range(u64(bucket_offsets[bucket]), u64(bucket_offsets[bucket + u64(1)])):
                sequence, bit = u64(entry_sequences[entry]), entry_bits[entry] & next_bits
                is_match = (entry_ids[entry] == ids[start]) & (bit != 0)
                if bit > 1:
                    token, step = start + u64(1), u64(sequence_offsets[sequence] + 1)
                    while is_match and step < sequence_offsets[sequence + u64(1)]:
                        is_match = (
                            token <= last
                            and separators[token] <= max_separators[step]
                            and _contains_value(step_ids, step_offsets, step, ids[token])
                        )
                        token, step = token + u64(1), step + u64(1)
                index = min(count, capacity)
                matches[0, index], matches[1, index] = start, sequence
                count += u64(is_match)
        if count <= capacity:
            return matches[0, :count], matches[1, :count]
        capacity = count


@compile_kernel
def select_occurrences(
    first: Ints,
    last: Ints,
    terms: Ints,
    segment_offsets: Ints,
    low: Ints,
    high: Ints,
    indptr: Ints,
    columns: Ints,
    weights: Floats,
    window: int,
    max_candidates: int,
) -> tuple[Ints, Floats]:
    """For each CSR row of term weights, select the best occurrence of its first term, or -1.

    Occurrences are sorted by `first`, and a row selects among those from `low` to `high`; `low` is
    ascending. The score is the weight of the row's terms, eight at most, within `window` tokens
    in one segment.
    """
    best, scores = np.full(len(low), -1, np.int64), np.zeros(len(low))
    # A linked list of each term's occurrences, built backwards as `low` decreases.
    successors, term_count = np.empty(len(terms), u32), max(terms.max(), columns.max()) + 1
    heads, term_bits = np.full(term_count, len(terms), u32), np.zeros(term_count, np.uint8)
    linked = len(terms)
    for row in range(len(best) - 1, -1, -1):
        while linked > low[row]:
            linked -= 1
            term = u64(terms[u64(linked)])
            successors[u64(linked)], heads[term] = heads[term], linked
        entry, size = indptr[row], indptr[row + 1] - indptr[row]
        for k in range(size):
            term_bits[columns[entry + k]] = 1 << k
        candidate, segment, bits = np.int64(heads[columns[entry]]), 0, 0
        for _ in range(max_candidates):
            if candidate >= high[row] or bits == (1 << size) - 1:
                break
            if first[candidate] >= segment_offsets[segment]:
                segment = np.searchsorted(segment_offsets, first[candidate], "right")
            start = max(first[candidate] - window, segment_offsets[segment - 1])
            end = min(last[candidate] + window + 1, segment_offsets[segment])
            bits, left, right = 0, candidate - 1, candidate
            while left >= 0 and first[u64(left)] >= start:
                bits, left = bits | term_bits[u64(terms[u64(left)])], left - 1
            while right < len(terms) and first[u64(right)] < end:
                bits, right = bits | term_bits[u64(terms[u64(right)])], right + 1
            score = 0.0
            for k in range(size):
                score += weights[entry + k] * (bits >> k & 1)
            if best[row] < 0 or score > scores[row]:
                best[row], scores[row] = candidate, score
            candidate = np.int64(successors[candidate])
        for k in range(size):
            term_bits[columns[entry + k]] = 0
    return best, scores
