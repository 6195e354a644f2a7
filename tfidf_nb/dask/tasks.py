"""The tasks after the first pass: fit the model, and score partitions with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from tfidf_nb.analysis.frequency import build_term_table
from tfidf_nb.analysis.tfidf import build_dense_columns, build_entry_columns
from tfidf_nb.analysis.top_terms import build_top_terms_table
from tfidf_nb.backend.strings import STRING_DTYPE
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import Term
from tfidf_nb.dask.summary import PartitionReader, PartitionSize, Summary
from tfidf_nb.scoring.scored import FittedModel, warn_if_single_document
from tfidf_nb.scoring.tables import build_document_table
from tfidf_nb.weighting.scores import FittedWeighting


@dataclass(frozen=True, eq=False)
class ScoringPlan:
    """The corpus-wide state that a worker needs to score one partition."""

    reader: PartitionReader
    model: FittedModel
    keep: Any
    #: The number of terms for `top_terms`, or None for `tfidf`.
    n: int | None
    #: The resolved `terms=`, or None for all terms.
    terms: list[Term] | None = None
    sizes: Sequence[PartitionSize] = ()
    #: Whether the documents are labelled by their position in the whole frame.
    is_renumbered: bool = False

    def add_partitions(self, summary: Summary) -> ScoringPlan:
        """Return the plan for the partitions in `summary`, after validating their documents."""
        summary.validate_documents()
        return replace(self, sizes=summary.partition_sizes, is_renumbered=summary.should_renumber())

    def fit_model(self, summary: Summary) -> ScoringPlan:
        """Like `add_partitions`, and refit the model's weighting to the corpus of `summary`."""
        plan, weighting = self.add_partitions(summary), self.model.fitted.weighting
        vocabulary, terms = summary.build_vocabulary()
        size = summary.corpus_size
        fitted = FittedWeighting.fit(weighting, size, vocabulary.df, vocabulary.totals)
        warn_if_single_document(fitted)
        model = FittedModel(self.reader.text, self.reader.options, vocabulary.term_index, fitted)
        return replace(plan, model=model, terms=terms)

    def set_pivot(self, *norm_sums: float) -> ScoringPlan:
        """Return the plan with the corpus's mean norm as its pivot."""
        fitted = replace(self.model.fitted, pivot=math.fsum(norm_sums) / self.model.fitted.n)
        return replace(self, model=replace(self.model, fitted=fitted))

    def read_partition(self, partition: pd.DataFrame, index: int) -> CorpusIndex:
        """Count a partition again, under its final labels."""
        if len(partition) != (row_count := self.sizes[index].row_count):
            raise ValueError(
                f"A partition of docs had {row_count:,} rows, and {len(partition):,} when it was "
                "read again. Pass docs.persist(), or files that do not change."
            )
        if self.is_renumbered:
            start = sum(size.row_count for size in self.sizes[:index])
            partition = partition.set_axis(pd.RangeIndex(start, start + row_count))
        return self.reader.read_partition(partition)

    def compute_max_rows(self, size: PartitionSize) -> int:
        """Return an upper bound on the row count of a partition's table."""
        if self.n is not None:
            return min(size.entry_count, self.n * size.document_count)
        return size.entry_count if self.terms is None else size.document_count * len(self.terms)

    def build_table(self, corpus_index: CorpusIndex) -> pd.DataFrame:
        """Score the documents of `corpus_index`."""
        scored, terms = self.model.score_corpus(corpus_index), self.terms
        if self.n is not None:
            table = build_top_terms_table(scored, self.n, self.keep)
        else:
            rows, columns = (
                build_entry_columns(scored) if terms is None else build_dense_columns(scored, terms)
            )
            table = build_document_table(corpus_index.documents, rows, self.keep, columns)
        if corpus_index.documents.labels.nlevels > 1:
            # Dask converts tuples to strings, and cannot write a column of tuples to Parquet.
            codes, keys = pd.factorize(table["document"])
            table["document"] = pd.array([str(key) for key in keys], STRING_DTYPE).take(codes)
        return table


def sum_partition_norms(partition: pd.DataFrame, index: pd.Series[int], plan: ScoringPlan) -> float:
    """Sum a partition's norms before pivoting."""
    if not len(partition):
        return 0.0
    corpus_index, model = plan.read_partition(partition, index.item()), plan.model
    return corpus_index.sum_norms(corpus_index.map_counts(model.term_index), model.fitted)


def score_partition(
    partition: pd.DataFrame, index: pd.Series[int], plan: ScoringPlan, meta: pd.DataFrame
) -> pd.DataFrame:
    """Return a partition's rows of the result, under an index that no other partition has.

    Dask aligns two frames by their index, so a repeated one would pair the wrong rows.
    """
    if not len(partition):
        return meta.copy()
    table = plan.build_table(plan.read_partition(partition, index.item()))
    start = sum(map(plan.compute_max_rows, plan.sizes[: index.item()]))
    return table.set_axis(pd.RangeIndex(start, start + len(table)))


def build_frequency_table(summary: Summary) -> pd.DataFrame:
    """Return the table of `document_frequency`."""
    summary.validate_documents()
    return build_term_table(*summary.build_vocabulary())
