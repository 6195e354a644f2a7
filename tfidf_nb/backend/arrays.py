"""Array types, and helpers for ragged data: a flat array and the offsets of its rows."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Ints = NDArray[np.signedinteger[Any]]
type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]
#: The `indptr`, `indices` and `data` of a CSR matrix, as one argument of a kernel.
type CSRArrays = tuple[Ints, Ints, Array]

#: Results are slices of arrays of this size, for which NumPy uses huge pages that fill faster.
ARENA_SIZE = 1 << 22


def compute_row_offsets(sizes: Array) -> Ints:
    """Return the start offset of each row of these `sizes`, followed by the total size."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def compute_row_sizes(offsets: Ints) -> Ints:
    """Return the size of each row."""
    return offsets[1:] - offsets[:-1]


def compute_row_ids(offsets: Ints) -> Ints:
    """Return the row index of each element."""
    return np.arange(len(offsets) - 1).repeat(compute_row_sizes(offsets))


def concatenate_ranges(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Concatenate the ranges `start:start + size`; return their offsets and their elements."""
    offsets = compute_row_offsets(sizes)
    elements = (starts - offsets[:-1]).repeat(sizes)
    elements += np.arange(len(elements))
    return offsets, elements


def take_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Return the offsets of the selected `rows`, and the source index of each of their elements."""
    starts = offsets.take(rows)
    return concatenate_ranges(starts, offsets[1:].take(rows) - starts)


def reduce_rows(operation: np.ufunc, values: Array, offsets: Ints) -> Array:
    """Reduce each row to one value; an empty row gives 0."""
    result = np.zeros(len(offsets) - 1, values.dtype)
    is_nonempty = offsets[1:] > offsets[:-1]
    result[is_nonempty] = operation.reduceat(values, offsets[:-1][is_nonempty], dtype=values.dtype)
    return result


def mark_run_starts(values: Array) -> Mask:
    """Return a mask of the elements that differ from their predecessor."""
    is_first = np.empty(len(values), np.bool_)
    is_first[:1] = True
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return is_first


def split_batches(offsets: Ints, batch_size: int) -> list[slice]:
    """Split the rows into one or more similar batches of up to about `batch_size` elements."""
    row_count = len(offsets) - 1
    if (total := int(offsets[-1] - offsets[0])) <= batch_size:
        return [slice(0, row_count)]
    batch_count = 2 * math.ceil(total / batch_size / 2)  # Even, to balance two threads.
    targets = offsets[0] + np.linspace(0, total, batch_count, endpoint=False, dtype=np.int64)
    bounds = sorted({*offsets.searchsorted(targets).tolist(), row_count})
    return list(map(slice, bounds, bounds[1:], strict=False))


def sort_with_order(keys: Ints) -> tuple[Ints, Ints]:
    """Stably sort non-negative `keys`; return the sorted keys and the permutation."""
    shift = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + shift > 63:
        # Sort by the low bits that fit, and then by the high bits.
        key_bits = 63 - shift
        order = sort_with_order(keys & ((1 << key_bits) - 1))[1]
        order = order.take(sort_with_order(keys.take(order) >> key_bits)[1])
        return keys[order], order
    # Sorting keys with their index packed in the low bits is several times faster than argsort.
    packed = np.left_shift(keys, shift, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    order = packed & ((1 << shift) - 1)
    packed >>= shift
    return packed, order


def invert_mapping(targets: Ints, size: int) -> Ints:
    """Return, for each index below `size`, one position in `targets` that has that value."""
    origins = np.empty(size, np.int64)
    origins[targets] = np.arange(len(targets))
    return origins


def rank_keys(keys: Ints) -> tuple[Ints, Ints]:
    """Rank the distinct non-negative `keys` in ascending order.

    Returns the first index of each distinct key, and the dense rank of every key.
    """
    sorted_keys, order = sort_with_order(keys)
    is_first = mark_run_starts(sorted_keys)
    ranks = np.empty(len(keys), np.int32)
    ranks[order] = is_first.cumsum(dtype=np.int32) - 1
    return order.compress(is_first), ranks


def round_for_ties(value: Any) -> Any:
    """Round to 44 bits, about 13 digits (Veltkamp's split).

    Sums that differ only by rounding then tie, and a copy's cosine is exactly 1.
    """
    scaled = value * 513.0
    return scaled - (scaled - value)


def view_as_uint64(text: Bytes) -> Array:
    """Return an overlapping view of the eight bytes at each offset as one uint64."""
    return np.ndarray(max(len(text) - 7, 0), "<u8", text, strides=(1,))
