"""Copy many short byte ranges."""

import numpy as np
from numpy import uint64 as u64

from tfidf_nb.backend.arrays import Array, Bytes, Ints, view_as_uint64
from tfidf_nb.backend.kernels.jit import compile_kernel


@compile_kernel
def _copy_ranges(text: Bytes, words: Array, starts: Ints, offsets: Ints, out: Array) -> None:
    # Sixteen bytes are copied regardless of the length; the next string overwrites the excess.
    for i in range(len(starts)):
        source, target, end = u64(starts[i]), u64(offsets[i]), u64(offsets[i + 1])
        while target < end and source + u64(8) < len(words):
            out[target], out[target + u64(8)] = words[source], words[source + u64(8)]
            source, target = source + u64(16), target + u64(16)
        while target < end:
            out[target] = text[source]
            source, target = source + u64(1), target + u64(1)


def gather_ranges(text: Bytes, starts: Ints, offsets: Ints) -> Bytes:
    """Concatenate ranges of `text`, given their source `starts` and their output `offsets`."""
    # Numba would compile again for a writable `text`, or for another integer type.
    text, out = text.view(), np.empty(offsets[-1] + 16, np.uint8)
    text.flags.writeable = False
    starts = np.ascontiguousarray(starts, np.int64)
    _copy_ranges(text, view_as_uint64(text), starts, offsets, view_as_uint64(out))
    return out[:-16]
