"""Sums over sparse rows."""

from typing import Any

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u64

from tfidf_nb.backend.arrays import Array, CSRArrays, Ints
from tfidf_nb.backend.kernels import jit

_WORD_SHIFT, _BIT_MASK = u64(6), u64(63)
#: Up to this many values, comparing all pairs is faster than a bitset.
_MAX_PAIRWISE_SIZE = 256


@jit.compile_inline
def _add_count(sums: Ints, touched: Ints, n: u64, column: u32, count: Any) -> u64:
    """Add `count` to a column's sum, append a new column to `touched`, and return its length."""
    touched[n] = column
    n += u64(sums[column] == 0)
    sums[column] += count
    return n


# A bitset has one bit per value in `bits[:, 0]`, and the cumulative count of earlier words in
# `bits[:, 1]`. A value's rank then takes no search and no branch.


@jit.compile_inline
def _set_bit(bits: Array, value: u64) -> None:
    bits[value >> _WORD_SHIFT, 0] |= u64(1) << (value & _BIT_MASK)


@jit.compile_inline
def _accumulate_counts(bits: Array, word_count: Any) -> u64:
    total = u64(0)
    for row in range(word_count):
        bits[row, 1] = total
        total += jit.count_bits(bits[row, 0])
    return total


@jit.compile_inline
def _get_rank(bits: Array, value: u64) -> Any:
    word, lower_bits = value >> _WORD_SHIFT, (u64(1) << (value & _BIT_MASK)) - u64(1)
    return bits[word, 1] + jit.count_bits(bits[word, 0] & lower_bits)


@jit.compile_inline
def _rank_columns(touched: Ints, n: Any, coarse: Array, fine: Array, ranks: Array) -> None:
    """Write the ascending rank of each of the distinct values `touched[:n]` to `ranks`."""
    sorted_count = 1
    while sorted_count < n and touched[sorted_count - 1] < touched[sorted_count]:
        sorted_count += 1
    if sorted_count >= n:
        for i in range(n):
            ranks[i] = i
    elif n <= _MAX_PAIRWISE_SIZE:
        for start in range(0, n, jit.LANE_COUNT):
            jit.rank_lanes(touched, n, start, ranks)
    else:
        # Remove the empty blocks of 64 values first, so that the `fine` bitset is small.
        for i in range(n):
            _set_bit(coarse, u64(touched[i]) >> _WORD_SHIFT)
        block_count = _accumulate_counts(coarse, len(coarse))
        for i in range(n):
            block = _get_rank(coarse, u64(touched[i]) >> _WORD_SHIFT)
            compacted = block << _WORD_SHIFT | u64(touched[i]) & _BIT_MASK
            _set_bit(fine, compacted)
            ranks[i] = compacted
        _accumulate_counts(fine, block_count)
        for i in range(n):
            ranks[i] = _get_rank(fine, u64(ranks[i]))
        coarse[:, 0] = fine[:block_count, 0] = 0


def allocate_scratch(column_count: int) -> tuple[Array, ...]:
    """Allocate the `scratch` of `regroup_rows`."""
    sums, touched = np.zeros((2, column_count + jit.LANE_COUNT), np.int32)
    coarse, fine = (np.zeros((column_count // size + 1, 2), u64) for size in (64 * 64, 64))
    return sums, touched, np.zeros(len(touched), u32), coarse, fine


@jit.compile_kernel
def regroup_rows(
    matrix: CSRArrays, column_map: tuple[Ints, ...], scratch: tuple[Array, ...], out: CSRArrays
) -> bool:
    """Sum each row's entries into their target columns; return False if `out` overflows.

    Empty `counts` mean all ones. `sums`, `coarse` and `fine` are zero on entry and exit.
    """
    offsets, ids, counts = matrix
    codes, map_offsets, map_targets = column_map
    sums, touched, ranks, coarse, fine = scratch
    out_offsets, out_columns, out_counts = out
    has_counts = len(counts) > 0
    for row in range(len(offsets) - 1):
        n = u64(0)
        for i in range(u64(offsets[row]), u64(offsets[row + 1])):
            code = codes[u32(ids[i])]
            count = counts[i] if has_counts else np.int32(1)
            if code >= 0:
                n = _add_count(sums, touched, n, u32(code), count)
            elif code < -1:
                for j in range(map_offsets[-2 - code], map_offsets[-1 - code]):
                    n = _add_count(sums, touched, n, u32(map_targets[j]), count)
        start, size = out_offsets[row], np.int64(n)
        if start + size > len(out_columns):
            sums[:] = 0
            return False
        _rank_columns(touched, size, coarse, fine, ranks)
        for i in range(size):
            column, index = u32(touched[i]), u64(start) + ranks[i]
            out_columns[index], out_counts[index] = column, sums[column]
            sums[column] = 0
        out_offsets[row + 1] = start + size
    return True


@jit.compile_kernel
def sum_by_group(matrix: CSRArrays, groups: Ints, sums: Ints) -> None:
    """Add each count to `sums[group, column, 0]`, and 1 to `sums[group, column, 1]`."""
    offsets, columns, counts = matrix
    for row in range(len(groups)):
        group = u64(groups[row])
        for i in range(u64(offsets[row]), u64(offsets[row + 1])):
            sums[group, u32(columns[i]), 0] += counts[i]
            sums[group, u32(columns[i]), 1] += 1
