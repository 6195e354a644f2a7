"""An open-addressing hash table that assigns an id to each distinct byte string.

A slot is two 64-bit words: twelve bytes that describe the key, and its id plus one (0 marks an
empty slot). A key of up to eleven bytes is stored inline with its length, so most lookups touch
no other memory. For a longer key the slot has its first eight bytes and a hash, and a match is
confirmed against the stored copy.
"""

import numpy as np
from numpy import uint64 as u64

from tfidf_nb.backend.arrays import ARENA_SIZE, Array, Bytes, Ints, view_as_uint64
from tfidf_nb.backend.kernels import jit
from tfidf_nb.backend.strings import Strings, wrap_buffers

INITIAL_SLOT_COUNT = 1 << 16
_LARGE_TEXT_BYTES = 1 << 24
_INLINE_SIZE = 11
# Indexed by key length: the masks for its first eight bytes and its next three.
_HEAD_MASKS = np.array([(1 << 8 * min(n, 8)) - 1 for n in range(_INLINE_SIZE + 1)], u64)
_TAG_MASKS = np.array([(1 << 8 * min(max(n - 8, 0), 3)) - 1 for n in range(_INLINE_SIZE + 1)], u64)
_MULTIPLIER, _TAG_MULTIPLIER = u64(0x9E3779B97F4A7C15), u64(0xD6E8FEB86659FD93)
_HALF_BITS = u64(32)
_TAG_MASK = u64(0xFFFFFFFF)
_LONG_FLAG = u64(1 << 31)
_BATCH_SIZE = 64


@jit.compile_inline
def _mix_bits(value: u64) -> u64:
    value *= _MULTIPLIER
    return value ^ (value >> _HALF_BITS)


@jit.compile_inline
def _hash_to_slot(slots: Array, head: u64, tag: u64) -> u64:
    """Return the first slot to probe, by multiplicative hashing."""
    shift = u64(64 - jit.count_trailing_zeros(u64(len(slots))))
    return (head + tag * _TAG_MULTIPLIER) * _MULTIPLIER >> shift & ~u64(1)


@jit.compile_inline
def _pack_key(text: Array, start: u64, size: u64) -> tuple[u64, u64]:
    """Return the head and the tag that describe a key in its slot."""
    if size <= _INLINE_SIZE:
        tag = text[start + u64(8)] & _TAG_MASKS[size] | size << u64(24)
        return text[start] & _HEAD_MASKS[size], tag
    digest = _mix_bits(size + text[start + size - u64(8)])
    for offset in range(8, size - u64(8), 8):
        digest = _mix_bits(digest + text[start + u64(offset)])
    return text[start], digest >> _HALF_BITS | _LONG_FLAG


@jit.compile_inline
def _is_equal_key(
    text: Array, start: u64, size: u64, stored: Array, offsets: Ints, key: u64
) -> bool:
    """Compare a long key with a stored one whose first eight bytes are known to match."""
    stored_start = u64(offsets[key])
    if u64(offsets[key + u64(1)]) - stored_start != size:
        return False
    differs = text[start + size - u64(8)] ^ stored[stored_start + size - u64(8)]
    for offset in range(8, size - u64(8), 8):
        differs |= text[start + u64(offset)] ^ stored[stored_start + u64(offset)]
    return not differs


@jit.compile_kernel
def _intern_ranges(
    text: Array, spans: Array, ids: Ints, table: tuple[Array, ...], key_count: int
) -> tuple[int, int]:
    """Fill `ids` until `offsets` is nearly full; return the counts of written ids and of keys.

    `text` and `stored` are overlapping uint64 views. Unsigned indices avoid Numba's check for
    negative indices.
    """
    slots, stored, offsets, scratch = table
    heads, tags, home_slots, misses = scratch[0], scratch[1], scratch[2], scratch[3]
    for base in range(0, len(ids), _BATCH_SIZE):
        if key_count + _BATCH_SIZE >= len(offsets):
            return base, key_count
        batch_size = _BATCH_SIZE if base + _BATCH_SIZE < len(ids) else len(ids) - base

        # Prefetch a batch of slots before reading any, so that the cache misses overlap.
        for j in range(batch_size):
            i = u64(base + j)
            start = u64(spans[i, 0])
            head, tag = _pack_key(text, start, u64(spans[i, 1] - start))
            heads[j], tags[j], home_slots[j] = head, tag, _hash_to_slot(slots, head, tag)
            jit.prefetch(slots, home_slots[j])

        # Most keys are short and in their home slot. List the others without branching.
        miss_count = u64(0)
        for j in range(batch_size):
            head, entry = slots[home_slots[j]], slots[home_slots[j] + u64(1)]
            ids[u64(base + j)] = (entry >> _HALF_BITS) - u64(1)
            misses[miss_count] = j
            is_long = tags[j] >= _LONG_FLAG
            miss_count += u64((head != heads[j]) | (entry & _TAG_MASK != tags[j]) | is_long)

        for k in range(miss_count):
            i = u64(base) + misses[k]
            start, size = u64(spans[i, 0]), u64(spans[i, 1] - spans[i, 0])
            head, tag, slot = heads[misses[k]], tags[misses[k]], home_slots[misses[k]]
            is_short = size <= _INLINE_SIZE
            while True:
                entry = slots[slot + u64(1)]
                key = (entry >> _HALF_BITS) - u64(1)
                matched = (slots[slot] == head) & (entry & _TAG_MASK == tag)
                if matched and (is_short or _is_equal_key(text, start, size, stored, offsets, key)):
                    break
                if not entry:
                    key, stored_start = u64(key_count), u64(offsets[key_count])
                    for offset in range(0, size, 8):
                        stored[stored_start + u64(offset)] = text[start + u64(offset)]
                    key_count += 1
                    offsets[key_count] = stored_start + size
                    slots[slot], slots[slot + u64(1)] = head, u64(key_count) << _HALF_BITS | tag
                    break
                slot = (slot + u64(2)) & u64(len(slots) - 1)
            ids[i] = key
    return len(ids), key_count


@jit.compile_kernel
def _rehash_slots(old_slots: Array, slots: Array) -> None:
    for offset in range(0, len(old_slots), 2):
        head, entry = old_slots[offset], old_slots[offset + 1]
        if entry:
            slot = _hash_to_slot(slots, head, entry & _TAG_MASK)
            while slots[slot + u64(1)]:
                slot = (slot + u64(2)) & u64(len(slots) - 1)
            slots[slot], slots[slot + u64(1)] = head, entry


class Interner:
    """Assigns ids to byte strings in order of first appearance, across calls."""

    def __init__(self, byte_count: int) -> None:
        """Size the table for the distinct words expected in a text of `byte_count` bytes."""
        slot_count = INITIAL_SLOT_COUNT * (4 if byte_count > _LARGE_TEXT_BYTES else 1)
        self._slots = np.zeros(2 * slot_count, u64)
        self._offsets = np.zeros(slot_count // 2, np.int64)
        self._stored = np.zeros(16, np.uint8)
        self._scratch = np.empty((4, _BATCH_SIZE), u64)
        self._key_count = 0
        self._free_ids = np.empty(0, np.int32)

    def intern_spans(self, text: Bytes, spans: Array) -> Ints:
        """Return the id of each of the `spans` of `text`, which ends in 16 bytes of padding."""
        used = self._offsets[self._key_count]
        if len(self._stored) < used + len(text):
            self._stored = _grow_array(self._stored[:used], 2 * used + len(text))
        ids, completed, words = self._allocate_ids(len(spans)), 0, view_as_uint64(text)
        while True:
            table = self._slots, view_as_uint64(self._stored), self._offsets, self._scratch
            written, self._key_count = _intern_ranges(
                words, spans[completed:], ids[completed:], table, self._key_count
            )
            completed += written
            if completed == len(ids):
                return ids
            old_slots, self._slots = self._slots, np.zeros(4 * len(self._slots), u64)
            self._offsets = _grow_array(self._offsets, 4 * len(self._offsets))
            _rehash_slots(old_slots, self._slots)

    def copy_spans(self, spans: Array) -> Array:
        """Copy `spans` out of their scratch array, so that it can be reused."""
        copy = self._allocate_ids(spans.size).view(spans.dtype).reshape(-1, 2)
        copy[:] = spans
        return copy

    def _allocate_ids(self, size: int) -> Ints:
        if len(self._free_ids) < size:
            self._free_ids = np.empty(max(size, ARENA_SIZE), np.int32)
        allocated, self._free_ids = self._free_ids[:size], self._free_ids[size:]
        return allocated

    def get_keys(self) -> Strings:
        """Return the distinct strings, in order of id."""
        return wrap_buffers(self._stored, self._offsets[: self._key_count + 1])


def _grow_array(values: Array, size: int) -> Array:
    larger = np.empty(size, values.dtype)
    larger[: len(values)] = values
    return larger
