"""The observations of a group comparison, and their counts by group and term."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.sparse import csr_array

from tfidf_nb.backend.arrays import Array, Floats, Ints, compute_row_ids, compute_row_sizes
from tfidf_nb.backend.csr import CSRMatrix, merge_rows, remap_columns_if_needed
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.stats.contingency import Contingency, compute_g2
from tfidf_nb.stats.copies import mark_distinct_rows


@dataclass(frozen=True, eq=False)
class GroupCounts:
    """A groups × terms matrix, and the size of each group in the same unit."""

    matrix: CSRMatrix
    sizes: Array

    @cached_property
    def group_ids(self) -> Ints:
        """The row of each of the matrix's entries."""
        return compute_row_ids(self.matrix.indptr)

    @cached_property
    def totals(self) -> Array:
        """The sum of each column."""
        sums = np.bincount(self.matrix.indices, self.matrix.data, self.matrix.column_count)
        return sums.astype(np.int64)

    @cached_property
    def g2(self) -> Floats:
        """The G² of each of the matrix's entries against the other groups."""
        return self.map_tables(compute_g2)

    def map_tables(self, function: Callable[[Contingency], Floats]) -> Floats:
        """Apply `function` to the tables of all the matrix's entries, in parallel batches."""
        spans = list(map(self.matrix.get_entry_slice, self.matrix.split_batches()))
        parts = map_parallel("Scoring", lambda span: function(self.build_tables(span)), spans)
        return np.concatenate(parts)

    def build_tables(self, entries: Ints | slice) -> Contingency:
        """Return a table for each of the matrix's `entries`, against the other groups."""
        counts = self.matrix.data[entries].astype(np.int64)
        sizes = self.sizes.take(self.group_ids[entries])
        totals = self.totals.take(self.matrix.indices[entries])
        return Contingency(counts, sizes, totals - counts, self.sizes.sum() - sizes)


@dataclass(frozen=True, eq=False)
class Sample:
    """Term counts of observations, which are documents or the rows of `by=` documents."""

    counts: CSRMatrix
    #: The group of each observation. Blank and excluded observations have `group_count`.
    group_ids: Ints
    group_count: int

    @cached_property
    def sizes(self) -> Ints:
        """The number of observations in each group."""
        return np.bincount(self.group_ids, minlength=self.group_count + 1)[:-1]

    @property
    def has_replicates(self) -> bool:
        """Whether any group has more than one observation."""
        return bool(self.sizes.max(initial=0) > 1)

    @cached_property
    def by_group(self) -> dict[str, GroupCounts]:
        """The occurrence counts ("words") and document frequencies ("documents") by group."""
        merged, count_rows = merge_rows(self.counts, self.group_ids, self.group_count + 1)
        words = merged.slice_rows(slice(0, self.group_count))
        documents = words._replace(data=count_rows()[: len(words.data)])
        return {
            "words": GroupCounts(words, words.sum_rows()),
            "documents": GroupCounts(documents, self.sizes),
        }

    def sum_rates(self, entries: Ints, *functions: Callable[..., Array]) -> list[Contingency]:
        """Sum each of `functions` over the observations in and outside the group of each entry.

        A function's arguments are the term's nonzero rates in the observations, and its overall
        rate. `entries` index `by_group`, and the tables' sizes are numbers of observations.
        """
        words, counts = self.by_group["words"], self.counts
        group_ids, columns = words.group_ids.take(entries), words.matrix.indices.take(entries)
        is_used = np.bincount(columns, minlength=counts.column_count) > 0
        column_map = np.where(is_used, is_used.cumsum() - 1, -1)
        used = remap_columns_if_needed(counts, column_map, int(is_used.sum()))
        rates = used.data / counts.sum_rows().repeat(compute_row_sizes(used.indptr))
        overall_rates = (words.totals[is_used] / words.sizes.sum()).take(used.indices)
        observations = np.arange(used.row_count)
        membership = csr_array((np.ones(len(observations)), (self.group_ids, observations)))
        columns, sizes = column_map.take(columns), self.sizes.take(group_ids)

        def build_tables(function: Callable[..., Array]) -> Contingency:
            values = used._replace(data=function(rates, overall_rates)).to_scipy()
            sums = (membership[: self.group_count] @ values).tocsc()
            target, totals = sums[group_ids, columns], sums.sum(axis=0).take(columns)
            return Contingency(target, sizes, totals - target, self.sizes.sum() - sizes)

        return map_parallel("Testing", build_tables, functions)


def resolve_observations(corpus_index: CorpusIndex, group_ids: Ints) -> tuple[Ints, Ints]:
    """Return the group and the token count of each observation.

    The observations are the rows if `group_ids` has an id for each row, or if no group has two
    nonempty documents. Otherwise they are the documents.
    """
    lengths = corpus_index.lengths
    if len(group_ids) == len(lengths):
        if np.bincount(group_ids[(group_ids >= 0) & (lengths > 0)]).max(initial=0) > 1:
            return group_ids, lengths
        group_ids = corpus_index.documents.broadcast_to_rows(group_ids)
    return group_ids, corpus_index.row_form_counts.lengths


def build_samples(corpus_index: CorpusIndex, group_ids: Ints) -> tuple[Sample, Sample]:
    """Return the full sample, and the sample with one copy of each text in each group.

    Their matrices in `by_group` have the same sparsity structure.
    """
    documents, group_count = corpus_index.documents, int(group_ids.max()) + 1
    group_ids, lengths = resolve_observations(corpus_index, group_ids)
    group_ids = np.where((group_ids >= 0) & (lengths > 0), group_ids, group_count)
    uses_rows = len(lengths) == len(corpus_index.row_form_counts.lengths)
    counts = count_row_terms(corpus_index) if uses_rows else corpus_index.counts
    sample = Sample(counts, group_ids, group_count)
    if uses_rows and not sample.has_replicates:
        return sample, sample
    row_group_ids = group_ids if uses_rows else documents.broadcast_to_rows(group_ids)
    is_distinct = mark_distinct_rows(corpus_index, row_group_ids)
    if is_distinct.all():
        return sample, sample
    if not uses_rows:
        # Sum each document's distinct rows. The copies go to an extra document, which is dropped.
        document_ids = documents.broadcast_to_rows(np.arange(len(lengths)))
        document_ids[~is_distinct] = len(lengths)
        merged = merge_rows(count_row_terms(corpus_index), document_ids, len(lengths) + 1)[0]
        counts = merged.slice_rows(slice(0, len(lengths)))
        is_distinct = compute_row_sizes(counts.indptr) > 0
    return sample, Sample(counts, np.where(is_distinct, group_ids, group_count), group_count)


def count_row_terms(corpus_index: CorpusIndex) -> CSRMatrix:
    """Return the rows × terms counts, which differ from the documents' only with `by=`."""
    if corpus_index.documents.group_codes is None:
        return corpus_index.counts
    counts, terms = corpus_index.row_form_counts.counts, corpus_index.vocabulary.terms
    return remap_columns_if_needed(counts, corpus_index.form_columns, len(terms))
