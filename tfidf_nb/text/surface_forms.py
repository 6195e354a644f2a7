"""The count of each surface form in each row: the stored result of tokenization."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tfidf_nb.backend.arrays import Ints, Mask, compute_row_sizes, invert_mapping
from tfidf_nb.backend.csr import IMPLICIT_ONES, CSRMatrix, merge_rows, remap_columns, stack_rows
from tfidf_nb.backend.sorting import sort_unique
from tfidf_nb.backend.strings import Strings
from tfidf_nb.text.ngrams import find_ngrams, make_unigram_table, sort_forms
from tfidf_nb.text.token_stream import TokenStream


class FormCounts(NamedTuple):
    """The counts of all surface forms, before exclusion, stemming and pruning."""

    tokens: Strings
    forms: Ints
    counts: CSRMatrix
    #: The token count of each row.
    lengths: Ints
    #: Each form's total count, and its row frequency.
    column_sums: tuple[Ints, Ints]

    @classmethod
    def from_counts(
        cls, tokens: Strings, forms: Ints, counts: CSRMatrix, lengths: Ints
    ) -> FormCounts:
        """Create an instance, computing the column sums of `counts`."""
        return cls(tokens, forms, counts, lengths, counts.sum_columns())

    @classmethod
    def from_stream(cls, stream: TokenStream, sizes: range) -> FormCounts:
        """Count the n-grams of `stream` whose lengths are in `sizes`."""
        forms, start_ids, form_ids = find_ngrams(stream, sizes)
        row_offsets = stream.offsets * start_ids.shape[1]
        entries = CSRMatrix(row_offsets, start_ids.ravel(), IMPLICIT_ONES, len(form_ids))
        counts = remap_columns(entries, form_ids, len(forms))
        return cls.from_counts(stream.vocabulary, forms, counts, compute_row_sizes(stream.offsets))

    def find_unigram_forms(self, token_mask: Mask) -> Ints:
        """Return the ids of the single-token forms that `token_mask` selects."""
        is_unigram = (self.forms[:, 1:2] < 0).all(axis=1)
        return np.flatnonzero(token_mask.take(self.forms[:, 0]) & is_unigram)

    def count_occurrences(self, token_mask: Mask) -> Ints:
        """Return each row's total count of the tokens that `token_mask` selects."""
        counts = self.counts
        entries = counts.find_column_entries(self.find_unigram_forms(token_mask))
        rows = counts.find_entry_rows(entries)
        return np.bincount(rows, counts.data.take(entries), counts.row_count).astype(np.int64)

    def take_rows(self, rows: Ints) -> FormCounts:
        """Select `rows`. Forms that occur only in other rows remain, with a count of zero."""
        counts = self.counts.take_rows(rows)
        return FormCounts.from_counts(self.tokens, self.forms, counts, self.lengths[rows])

    def sum_groups(self, groups: Ints, group_count: int) -> FormCounts:
        """Sum the rows of each group."""
        lengths = np.bincount(groups, self.lengths, group_count).astype(np.int64)
        counts = merge_rows(self.counts, groups, group_count)[0]
        return FormCounts.from_counts(self.tokens, self.forms, counts, lengths)

    def append_rows(self, other: FormCounts) -> tuple[FormCounts, Ints]:
        """Append the rows of `other`, which was counted with the same options.

        Also returns each token's index in the concatenation of the two vocabularies.
        """
        tokens, merged_ids = sort_unique(pa.concat_arrays([self.tokens, other.tokens]))
        origins = invert_mapping(merged_ids, len(tokens))
        if self.forms.shape[1] == 1:
            forms = make_unigram_table(len(tokens))
        else:
            id_maps = np.split(merged_ids, [len(self.tokens)])
            renumbered = [
                np.append(token_ids, np.int32(-1)).take(table)
                for token_ids, table in zip(id_maps, (self.forms, other.forms), strict=True)
            ]
            forms, merged_ids = sort_forms(np.concatenate(renumbered), len(tokens))
        old_ids, new_ids = np.split(merged_ids, [len(self.forms)])
        parts = [
            CSRMatrix(matrix.indptr, form_ids.take(matrix.indices), matrix.data, len(forms))
            for matrix, form_ids in ((self.counts, old_ids), (other.counts, new_ids))
        ]
        totals, df = np.zeros((2, len(forms)), np.int64)
        totals[old_ids], df[old_ids] = self.column_sums
        totals[new_ids] += other.column_sums[0]
        df[new_ids] += other.column_sums[1]
        lengths = np.concatenate([self.lengths, other.lengths])
        return FormCounts(tokens, forms, stack_rows(parts), lengths, (totals, df)), origins
