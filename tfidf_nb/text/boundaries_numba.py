"""The Numba back end of `boundaries`. Each search is one kernel, so it releases the GIL once."""

import numpy as np
from numpy import uint64 as u64

from tfidf_nb.backend.arrays import Array, Bytes, Ints
from tfidf_nb.backend.kernels import jit
from tfidf_nb.backend.strings import Strings, get_buffers
from tfidf_nb.text import boundaries as rules
from tfidf_nb.text.boundaries import PADDING, is_in_pretoken, is_markup_candidate

for _rule in (rules.is_letter, rules.is_digit, is_in_pretoken, is_markup_candidate):
    jit.compile_inline(_rule)
_UNROLL_COUNT = 8
_PACKING_MULTIPLIER = u64(0x0102040810204080)


@jit.compile_kernel
def _copy_rows(body: Bytes, offsets: Ints, text: Bytes) -> None:
    for row in range(len(offsets) - 1):
        source, target = body[offsets[row] : offsets[row + 1]], text[offsets[row] + row + 1 :]
        for i in range(len(source)):
            target[i] = source[i]


@jit.compile_inline
def _mark_candidates(text: Bytes, mask: Bytes) -> None:
    # With no branch and no table, this loop compiles to vector instructions.
    for i in range(len(text) - 6):
        mask[i] = is_markup_candidate(
            text[i], text[i + 1], text[i + 2], text[i + 3], text[i + 4], text[i + 5], text[i + 6]
        )


@jit.compile_inline
def _list_set_bits(mask: Bytes, offsets: Array, transitions: bool) -> int:
    """List the offsets at which `mask` is 1 or, with `transitions`, changes; return their count."""
    words = mask[: len(mask) // 64 * 64].view(np.uint64)
    count = carry = u64(0)
    for i in range(len(mask) // 64):
        bits = u64(0)
        for j in range(8):
            bits |= words[u64(8 * i + j)] * _PACKING_MULTIPLIER >> u64(56) << u64(8 * j)
        if transitions:
            bits, carry = bits ^ (bits << u64(1) | carry), bits >> u64(63)
        index, count = count, count + jit.count_bits(bits)
        # Surplus writes are overwritten later, and cost less than a mispredicted loop exit.
        while index < count:
            for _ in range(_UNROLL_COUNT):
                offsets[index] = 64 * i + jit.count_trailing_zeros(bits)
                bits &= bits - u64(1)
                index += u64(1)
    return int(count)


@jit.compile_kernel
def _list_candidates(head: Bytes, text: Bytes, mask: Bytes, candidates: Array) -> int:
    _mark_candidates(head, mask)
    _mark_candidates(text, mask[4:])
    return _list_set_bits(mask, candidates, False)


@jit.compile_kernel
def _list_boundaries(text: Bytes, symbols: bool, mask: Bytes, boundaries: Array) -> int:
    mask[0] = 0
    for i in range(len(mask) - 1):
        mask[i + 1] = is_in_pretoken(text[i], text[i + 1], text[i + 2], symbols)
    return _list_set_bits(mask, boundaries, True)


def pad_rows(rows: Strings) -> tuple[Bytes, Ints]:
    """Concatenate `rows`, each after a zero byte; return the text and those bytes' offsets."""
    body, offsets = get_buffers(rows)
    row_offsets = offsets + np.arange(len(offsets))
    text = np.empty(row_offsets[-1] + 1 + len(PADDING), np.uint8)
    text[row_offsets] = text[row_offsets[-1] :] = 0
    # A copy of `offsets` is always writable, so Numba compiles one signature.
    _copy_rows(body, offsets.copy(), text)
    return text, row_offsets


def find_markup_candidates(text: Bytes) -> Array:
    """Return the offsets at which `is_markup_candidate` is true."""
    mask, candidates = np.empty(len(text) - 2, np.uint8), np.empty(len(text), np.uint32)
    # The rule reads four preceding bytes, so the first four offsets need padding.
    head = np.concatenate([PADDING[:4], text[:6]])
    return candidates[: _list_candidates(head, text, mask, candidates)]


def find_boundaries(text: Bytes, symbols: bool) -> Array:
    """Return the start and end offsets of the pretokens, interleaved."""
    mask, boundaries = np.empty(len(text) - 1, np.uint8), np.empty(len(text), np.uint32)
    return boundaries[: _list_boundaries(text, symbols, mask, boundaries)]
