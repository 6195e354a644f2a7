"""Find many sequences of ids in one scan. Each step of a sequence accepts a set of ids."""

from typing import NamedTuple, Self

import numpy as np

from tfidf_nb.backend import arrays
from tfidf_nb.backend.arrays import Array, Bytes, Ints, compute_row_ids, compute_row_offsets
from tfidf_nb.backend.dispatch import should_use_numba
lazy from tfidf_nb.backend.kernels.positions import match_sequences

_MIN_BUCKET_COUNT, _MAX_BUCKET_COUNT = 1 << 12, 1 << 18
_BATCH_CANDIDATES = 1 << 20


class SequenceTable(NamedTuple):
    """Sequences, indexed by their first id. The bucket of an id is its low bits."""

    #: Each sequence's first step, and each step's first index in `step_ids`.
    sequence_offsets: Ints
    step_offsets: Ints
    #: The ids that each step accepts, ascending, and the maximum separator before the step.
    step_ids: Ints
    max_separators: Bytes
    #: By bucket: an entry for each id that a first step accepts, with its sequence's bit.
    bucket_offsets: Ints
    entry_ids: Array
    entry_sequences: Array
    entry_bits: Array
    #: By bucket: the bits of the sequences whose first step, or second, accepts one of its ids.
    #: As in a Bloom filter, sequences share bits. Bit 0 is for the sequences of one step, and is
    #: set in all `second_bits`.
    first_bits: Array
    second_bits: Array

    @classmethod
    def from_steps(
        cls, step_counts: Ints, id_counts: Ints, step_ids: Ints, max_separators: Bytes
    ) -> Self:
        """Index sequences of `step_counts` steps. Each step accepts `id_counts` of `step_ids`."""
        sequence_offsets = compute_row_offsets(step_counts)
        step_offsets = compute_row_offsets(id_counts)
        bucket_count = 1 << (8 * len(step_ids)).bit_length()
        bucket_count = min(max(bucket_count, _MIN_BUCKET_COUNT), _MAX_BUCKET_COUNT)
        sequences = compute_row_ids(step_offsets.take(sequence_offsets))
        steps = compute_row_ids(step_offsets) - sequence_offsets.take(sequences)
        bits = np.where(step_counts.take(sequences) > 1, 2 << sequences % 31, 1).astype(np.uint32)
        buckets, filters = step_ids & (bucket_count - 1), np.zeros((2, bucket_count), np.uint32)
        filters[1] = 1
        np.bitwise_or.at(filters, (steps[steps < 2], buckets[steps < 2]), bits[steps < 2])
        entries = (steps == 0).nonzero()[0]
        buckets, order = arrays.sort_with_order(buckets.take(entries))
        bucket_offsets = compute_row_offsets(np.bincount(buckets, minlength=bucket_count))
        entry_fields = np.array([step_ids, sequences, bits], np.uint32).take(entries[order], axis=1)
        step_fields = sequence_offsets, step_offsets, step_ids, max_separators
        return cls(*step_fields, bucket_offsets.astype(np.int32), *entry_fields, *filters)


def find_sequences(ids: Ints, separators: Bytes, table: SequenceTable) -> tuple[Ints, Ints]:
    """Return the ascending start indices of the matches in `ids`, and the sequence of each."""
    if should_use_numba(scanned_tokens=len(ids)):
        return match_sequences(ids, separators, *table)
    buckets = ids & np.int64(len(table.first_bits) - 1)
    bits = table.first_bits.take(buckets)
    bits[:-1] &= table.second_bits.take(buckets[1:])
    starts = bits.nonzero()[0]
    candidate_offsets = compute_row_offsets(
        np.diff(table.bucket_offsets).take(buckets.take(starts))
    )
    step_keys = compute_row_ids(table.step_offsets) << 32 | table.step_ids

    def match_batch(batch: slice) -> Ints:
        offsets, entries = arrays.take_rows(table.bucket_offsets, buckets.take(starts[batch]))
        first = starts[batch].repeat(np.diff(offsets))
        sequences = table.entry_sequences.take(entries).astype(np.int64)
        step_counts = np.diff(table.sequence_offsets).take(sequences)
        is_match = table.entry_ids.take(entries) == ids.take(first)
        is_match &= first + step_counts <= len(ids)
        for step in range(1, step_counts.max(initial=1)):
            pending = (is_match & (step_counts > step)).nonzero()[0]
            tokens, steps = first[pending] + step, table.sequence_offsets[sequences[pending]] + step
            keys = steps << 32 | ids.take(tokens)
            is_accepted = step_keys.take(step_keys.searchsorted(keys), mode="clip") == keys
            is_match[pending] = is_accepted & (separators[tokens] <= table.max_separators[steps])
        return np.stack([first.compress(is_match), sequences.compress(is_match)])

    batches = arrays.split_batches(candidate_offsets, _BATCH_CANDIDATES)
    first, sequences = np.hstack(list(map(match_batch, batches)))
    return first, sequences
