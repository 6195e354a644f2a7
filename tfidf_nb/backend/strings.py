"""Operations on Arrow string arrays that create no Python object per string."""

import re
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import (
    Array,
    Bytes,
    Ints,
    Mask,
    compute_row_offsets,
    concatenate_ranges,
)
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.threads import map_parallel
lazy from tfidf_nb.backend.kernels.gather import gather_ranges

type Strings = pa.Array
STRING_TYPE = pa.large_string()
TOKEN_LIST_TYPE = pa.large_list(STRING_TYPE)
SEARCH_BATCH_SIZE = 8000
_CHUNK_SIZE = 1 << 17


def replace_surrogates(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot encode."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def to_arrow_strings(values: Sequence[str]) -> Strings:
    """Return Python strings as an Arrow array."""
    return pa.array(values, STRING_TYPE)


@cache
def to_arrow_scalar(value: str) -> pa.Scalar:
    """Return a constant string for Arrow's functions."""
    return pa.scalar(value, STRING_TYPE)


def get_buffers(array: Strings) -> tuple[Bytes, Ints]:
    """Return a view of an array's UTF-8 bytes, and each string's offset in them."""
    _, offsets, data = array.buffers()
    if not len(array):
        return np.zeros(0, np.uint8), np.zeros(1, np.int64)
    bounds = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    text = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return text, bounds - bounds[0] if bounds[0] else bounds


def wrap_buffers(text: Array, offsets: Ints) -> Strings:
    """Wrap UTF-8 bytes and 64-bit offsets, without a copy."""
    parts = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(STRING_TYPE, len(offsets) - 1, parts)


def combine_chunks(chunks: pa.ChunkedArray) -> pa.Array:
    """Concatenate `chunks`. Unlike `combine_chunks`, this does not copy a single chunk."""
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()


def take_strings(array: Strings, positions: Ints) -> Strings:
    """Return the strings at `positions`."""
    return pc.take(array, positions)


def take_strings_parallel(array: Strings, positions: Ints) -> pa.ChunkedArray:
    """Take strings in parallel, for a long column that repeats a vocabulary."""
    batches = [positions[i : i + _CHUNK_SIZE] for i in range(0, len(positions), _CHUNK_SIZE)]
    chunks = map_parallel("Labelling", partial(take_strings, array), batches)
    return pa.chunked_array(chunks, STRING_TYPE)


def find_character_offsets(text: Bytes) -> Ints:
    """Return the byte offset of each character of UTF-8 `text`, followed by its length."""
    return np.append((text >> 6 != 0b10).nonzero()[0], len(text))


def extract_substrings(text: Bytes, starts: Ints, ends: Ints) -> Strings:
    """Copy the byte ranges `starts:ends` of `text` into a string array."""
    if not len(starts) or (starts[1:] < ends[:-1]).any():
        if should_use_numba(gathered_bytes=(ends - starts).sum()):
            offsets = compute_row_offsets(ends - starts)
            return wrap_buffers(gather_ranges(text, starts, offsets), offsets)
        offsets, indices = concatenate_ranges(starts, ends - starts)
        return wrap_buffers(text.take(indices), offsets)
    # Ascending, disjoint ranges are every other string of a zero-copy array.
    bounds = np.empty(2 * len(starts), np.int64)
    bounds[::2], bounds[1::2] = starts, ends
    return take_strings(wrap_buffers(text, bounds), np.arange(0, len(bounds), 2))


def join_rows(array: Strings, offsets: Ints, separator: str) -> Strings:
    """Join each row of a ragged array of strings."""
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, array), to_arrow_scalar(separator))


def collapse_whitespace(array: Strings) -> Strings:
    """Trim each string, and collapse each sequence of ASCII whitespace into one space."""
    text, offsets = get_buffers(pc.utf8_trim_whitespace(array))
    is_space = (text == ord(" ")) | (text >= ord("\t")) & (text <= ord("\r"))
    redundant = np.flatnonzero(is_space[:-1] & is_space[1:])
    spaced = np.maximum(text, is_space * np.uint8(ord(" ")))
    return wrap_buffers(np.delete(spaced, redundant), offsets - redundant.searchsorted(offsets))


def to_numpy_mask(flags: pa.Array) -> Mask:
    """Return Arrow booleans as a NumPy mask."""
    return np.array(flags.to_numpy(zero_copy_only=False), np.bool_)


def find_non_ascii(array: Strings) -> Ints:
    """Return the indices of the strings that have a non-ASCII character."""
    return np.flatnonzero(~to_numpy_mask(pc.string_is_ascii(array)))


def replace_strings(array: Strings, positions: Ints, values: Strings) -> Strings:
    """Return a copy of `array` with `values` at `positions`."""
    sources = np.arange(len(array))
    sources[positions] = np.arange(len(array), len(array) + len(values))
    return take_strings(pa.concat_arrays([array, values]), sources)


def match_regex(array: Strings, pattern: str) -> Mask:
    """Return a mask of the strings that contain a match of the RE2 `pattern`."""
    return to_numpy_mask(pc.match_substring_regex(array, pattern))


def factorize_strings(array: Strings) -> tuple[Strings, Ints]:
    """Return the distinct strings in order of appearance, and each string's index in them."""
    encoded = pc.dictionary_encode(array)
    return encoded.dictionary, encoded.indices.to_numpy()


def find_indices(values: Strings, value_set: Strings) -> Ints:
    """Return the first index in `value_set` of each of `values`, or -1."""
    indices: Ints = pc.index_in(values, value_set=value_set).fill_null(-1).to_numpy()
    return indices


def find_prefix_range(sorted_array: Strings, prefix: str) -> tuple[int, int]:
    """Return the start and stop indices of the strings in `sorted_array` that have `prefix`."""
    limits = to_arrow_strings([prefix, prefix + "\U0010ffff"])
    start, stop = pc.search_sorted(sorted_array, limits).to_pylist()
    return start, stop


def find_sorted_index(sorted_array: Strings, value: str) -> int:
    """Return the index of `value` in `sorted_array`, or -1."""
    index = int(pc.search_sorted(sorted_array, pa.scalar(value, STRING_TYPE)).as_py())
    return index if index < len(sorted_array) and sorted_array[index].as_py() == value else -1


def find_sorted_indices(sorted_array: Strings, values: Strings) -> Ints:
    """Return the index in `sorted_array` of each of `values`, or -1.

    `values` must be sorted, unless there are at most a tenth as many.
    """
    if len(values) * 10 <= len(sorted_array):
        indices = pc.search_sorted(sorted_array[:-1], values).to_numpy().astype(np.int32)
        return np.where(to_numpy_mask(pc.equal(sorted_array.take(indices), values)), indices, -1)

    # A batch of `values` can match only a slice of `sorted_array`, so hash tables stay small.
    def search_batch(start: int) -> Ints:
        batch = values[start : start + SEARCH_BATCH_SIZE]
        low, high = pc.search_sorted(sorted_array, batch.take([0, len(batch) - 1])).to_pylist()
        hits = find_indices(sorted_array[low : high + 1], batch)
        indices = np.full(len(batch) + 1, -1, np.int32)
        indices[hits] = np.arange(low, low + len(hits))
        return indices[:-1]

    starts = range(0, len(values), SEARCH_BATCH_SIZE)
    return np.concatenate(map_parallel("Matching", search_batch, starts))


#: The `str` dtype of pandas, with Arrow storage whatever `mode.string_storage` says.
STRING_DTYPE: Any = pd.StringDtype("pyarrow", na_value=np.nan)


def to_pandas_strings(values: Strings | pa.ChunkedArray) -> Any:
    """Return Arrow strings as a pandas array, without a copy."""
    return STRING_DTYPE.__from_arrow__(values)
