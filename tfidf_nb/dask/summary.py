"""The first pass: term statistics for each partition, merged into those of the corpus."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tfidf_nb.backend.strings import match_regex
from tfidf_nb.corpus import lookup
from tfidf_nb.corpus.index import CorpusIndex, build_empty_vocabulary_error, create_analyzer
from tfidf_nb.documents.documents import Documents, validate_unique_labels
from tfidf_nb.text.options import Options
from tfidf_nb.text.parsing import Phrase, UncountableTermError
from tfidf_nb.text.vocabulary import TermStats, Vocabulary
from tfidf_nb.weighting.scores import CorpusSize

# An empty string, or str() of a list, a tuple or an array of strings.
_PRINTED_LIST = r"""(?s)^([\[(]((np\.str_\()?['"].*['"]\)?,?)?[\])])?$"""
_SAMPLE_SIZE = 100


class PartitionSize(NamedTuple):
    """The dimensions of one partition."""

    row_count: int = 0
    document_count: int = 0
    #: The nonzero entries of the count matrix, before pruning.
    entry_count: int = 0


@dataclass(frozen=True)
class PartitionReader:
    """The columns and options with which every partition is read, and the terms to count."""

    text: Hashable
    id: Hashable | None
    by: tuple[Hashable, ...]
    options: Options
    query_terms: list[lookup.QueryTerm] | None
    #: Whether Dask knows that the index is sorted across partitions.
    has_known_divisions: bool

    def read_partition(self, partition: pd.DataFrame) -> CorpusIndex:
        """Count a partition. Its labels are validated later, with those of the others."""
        documents = Documents.from_input(partition, self.text, self.id, self.by, unique=False)
        return CorpusIndex(documents, self.options)

    def may_renumber(self, index: pd.Index[Any]) -> bool:
        """Return whether a partition is labelled by what may be only the row numbers of its files.

        A filter, a sort or a join of files can leave any subset of them, in any order.
        """
        if self.has_known_divisions or self.by or self.id is not None:
            return False
        return index.name in (None, "__null_dask_index__") and index.dtype == np.int64


@dataclass(frozen=True, eq=False)
class Summary:
    """The term statistics and the labels of consecutive partitions."""

    reader: PartitionReader
    partition_sizes: list[PartitionSize]
    corpus_size: CorpusSize
    #: None if the partitions have no rows.
    stats: TermStats | None = None
    labels: Sequence[Any] = ()
    #: Whether positions replace the labels if any label is repeated.
    may_renumber: bool = True
    #: The types of the rows: "text", "tokens", or "printed" for str() of a list of tokens.
    row_types: frozenset[str] = frozenset()
    #: The options that left a partition with no terms.
    emptied_by: frozenset[str] = frozenset()
    #: The frequencies of the query terms, which may be absent from the vocabulary.
    frequencies: Mapping[tuple[Phrase, ...], lookup.Frequencies] = frozendict()

    def validate_documents(self) -> None:
        """Raise an error for duplicate labels, and for mixed or stringified lists of tokens."""
        if not self.may_renumber and not self.reader.by:
            validate_unique_labels(self.labels[0].append(self.labels[1:]), self.reader.id)
        if "tokens" in self.row_types and len(self.row_types) > 1:
            raise TypeError(
                "docs has lists of tokens in some partitions and strings in others. "
                "Make every document a string, or every document a list."
            )
        if self.row_types == {"printed"}:
            raise TypeError(
                "docs contains lists of tokens that were turned into strings, such as \"['red', "
                "'fox']\", as Dask does by default. Before you make the Dask DataFrame, run "
                "dask.config.set({'dataframe.convert-string': False}). If they are meant as "
                "text, pass a tokenizer=."
            )

    def should_renumber(self) -> bool:
        """Return whether the labels are row numbers that repeat, which positions must replace."""
        if not (self.may_renumber and self.labels):
            return False
        # Whole files all start at 0, so comparing first labels avoids a copy of all labels.
        has_equal_starts = len({index[0] for index in self.labels}) < len(self.labels)
        return has_equal_starts or self.labels[0].append(self.labels[1:]).has_duplicates

    def build_vocabulary(self) -> tuple[Vocabulary, list[lookup.Term] | None]:
        """Prune the vocabulary of the whole corpus, and resolve the query terms in it."""
        options, nonempty_count = self.reader.options, self.corpus_size.nonempty_count
        if self.stats is None or not self.stats.df.any():
            causes = [name for name in ("numbers", "stop_words") if name in self.emptied_by]
            raise build_empty_vocabulary_error(options, nonempty_count, [*causes, "ngrams"][0])
        vocabulary = Vocabulary.prune_stems(self.stats, options, nonempty_count)
        if self.reader.query_terms is None:
            return vocabulary, None
        analyzer = create_analyzer(options, "tokens" not in self.row_types)
        terms = [
            lookup.resolve_term(term, vocabulary, analyzer, self.frequencies.__getitem__)
            for term in self.reader.query_terms
        ]
        return vocabulary, lookup.deduplicate_terms(terms)


def summarize_partition(partition: pd.DataFrame, reader: PartitionReader) -> Summary:
    """Summarize one partition, keeping neither its text nor its count matrix."""
    if not len(partition):
        return Summary(reader, [PartitionSize()], CorpusSize(0, 0, 0))
    corpus_index = reader.read_partition(partition)
    stats, labels = corpus_index.term_stats, corpus_index.documents.labels
    if labels.dtype == np.int64:  # Consecutive integers become a RangeIndex, of constant size.
        labels = pd.RangeIndex(0).append(labels)
    row_types, emptied_by, frequencies = [], [], {}
    if corpus_index.size.nonempty_count:
        row_types = [_infer_row_type(corpus_index)]
        emptied_by = [] if stats.df.any() else [corpus_index.find_empty_vocabulary_cause()]
        for term in reader.query_terms or ():
            with suppress(UncountableTermError):  # `build_vocabulary` raises it for the corpus.
                phrases = lookup.parse_query_term(term, corpus_index.analyzer)
                frequencies[phrases] = lookup.count_phrase_frequencies(corpus_index, phrases)
    return Summary(
        reader,
        [PartitionSize(len(partition), len(labels), int(stats.df.sum()))],
        corpus_index.size,
        stats,
        [labels],
        reader.may_renumber(partition.index),
        frozenset(row_types),
        frozenset(emptied_by),
        frequencies,
    )


def merge_summaries(*summaries: Summary) -> Summary:
    """Combine the summaries of consecutive partitions."""
    stats = [summary.stats for summary in summaries if summary.stats is not None]
    totals: dict[tuple[Phrase, ...], lookup.Frequencies] = {}
    for summary in summaries:
        for key, frequencies in summary.frequencies.items():
            totals[key] = totals[key].add_frequencies(frequencies) if key in totals else frequencies
    return Summary(
        summaries[0].reader,
        [*summary.partition_sizes for summary in summaries],
        CorpusSize(*np.sum([summary.corpus_size for summary in summaries], axis=0).tolist()),
        TermStats.merge_parts(stats) if stats else None,
        [*summary.labels for summary in summaries],
        all(summary.may_renumber for summary in summaries),
        frozenset({*summary.row_types for summary in summaries}),
        frozenset({*summary.emptied_by for summary in summaries}),
        totals,
    )


def _infer_row_type(corpus_index: CorpusIndex) -> str:
    if not corpus_index.analyzer.has_text:
        return "tokens"
    if corpus_index.options.tokenizer is not None:
        return "text"
    first_row = int(corpus_index.row_form_counts.lengths.astype(bool).argmax())
    sample = corpus_index.documents.rows.texts.slice(first_row, _SAMPLE_SIZE)
    return "printed" if match_regex(sample, _PRINTED_LIST).all() else "text"
