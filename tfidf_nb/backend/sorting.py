"""Sort and deduplicate the strings of an Arrow array."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import Ints, compute_row_offsets, invert_mapping, split_batches
from tfidf_nb.backend.strings import Strings, factorize_strings, get_buffers
from tfidf_nb.backend.threads import map_parallel

BUCKET_SIZE = 30_000


def sort_unique(array: Strings) -> tuple[Strings, Ints]:
    """Return the distinct strings in code-point order, and each input string's index in them."""
    if len(array) <= BUCKET_SIZE:
        return _sort_bucket(array)
    # Buckets of two-byte prefixes are ordered, so threads can sort them independently.
    text, offsets = get_buffers(array)
    starts, ends, padded = offsets[:-1], offsets[1:], np.append(text, np.zeros(2, np.uint8))
    prefixes = padded.take(starts).astype(np.uint16) << 8 | padded[1:].take(starts)
    short = np.flatnonzero(ends - starts < 2)
    prefixes[short] &= np.where(ends[short] > starts[short], 0xFF00, 0).astype(np.uint16)
    order = prefixes.argsort(kind="stable")
    bounds = compute_row_offsets(np.bincount(prefixes))
    batches = split_batches(bounds, BUCKET_SIZE)
    buckets = [order[bounds[batch.start] : bounds[batch.stop]] for batch in batches]
    parts = map_parallel("Sorting", lambda bucket: _sort_bucket(array.take(bucket)), buckets)
    inverse, base = np.empty(len(array), np.int32), 0
    for bucket, (unique, bucket_inverse) in zip(buckets, parts, strict=True):
        inverse[bucket] = bucket_inverse + base
        base += len(unique)
    return pa.concat_arrays([unique for unique, _ in parts]), inverse


def _sort_bucket(array: Strings) -> tuple[Strings, Ints]:
    distinct, ids = factorize_strings(array)
    order = pc.sort_indices(distinct).to_numpy().view(np.int64)
    ranks = invert_mapping(order, len(order)).astype(np.int32)
    return distinct.take(order), ranks.take(ids)
