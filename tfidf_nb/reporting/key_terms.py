"""The term lists of a report: each group's key terms, and the most frequent terms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Array, Ints
from tfidf_nb.corpus.function_words import find_skipped_terms
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.display.selection import count_ties_after
from tfidf_nb.stats.comparison import choose_count_unit, compare_groups
from tfidf_nb.stats.sample import count_row_terms

LIST_LENGTH = 10


class ListedTerm(NamedTuple):
    """A row of a term list."""

    label: str
    column: int
    #: The value of the bar, and the value that it is compared with.
    value: float
    reference_value: float
    #: False for a difference between groups that is not significant.
    significant: bool = True


class TermList(NamedTuple):
    """The top terms, and the number of further terms that tie with the last."""

    terms: list[ListedTerm]
    tie_count: int


class TermLister:
    """Builds a corpus's term lists, all in the unit that `keyness` uses by default."""

    def __init__(self, corpus_index: CorpusIndex, *, has_groups: bool) -> None:
        self.corpus_index = corpus_index
        can_compare = bool(corpus_index.documents.by) and corpus_index.nonempty_document_count > 1
        #: Whether the groups are the `by=` documents. `by_documents` then refers to their rows.
        self.documents_are_groups = can_compare and not has_groups
        group_ids = np.arange(len(corpus_index.lengths)) * self.documents_are_groups
        #: True for the share of documents that contain a term; False for its share of the tokens.
        self.by_documents = choose_count_unit(corpus_index, group_ids) == "documents"
        #: The function words that the lists skip, and the terms that start or end with one.
        self.skipped = find_skipped_terms(corpus_index)

    def list_top_terms(self, columns: Ints, scores: Array, references: Array, n: int) -> TermList:
        """List the `n` terms with the highest `scores`. The arrays are aligned with `columns`."""
        order = np.argsort(-scores, kind="stable")
        order = order[~self.skipped.mask[columns[order]]]
        labels = self.corpus_index.vocabulary.terms.take(columns[order[:n]]).to_pylist()
        fields = (field[order[:n]].tolist() for field in (columns, scores, references))
        terms = list(map(ListedTerm, labels, *fields, strict=True))
        return TermList(terms, count_ties_after(scores[order], n))

    def list_frequent_terms(self, n: int) -> TermList:
        """List the `n` most frequent terms, with the document frequency as `reference_value`."""
        vocabulary, lengths = self.corpus_index.vocabulary, self.corpus_index.lengths
        df = vocabulary.df
        if self.by_documents and self.documents_are_groups:
            df = np.bincount(count_row_terms(self.corpus_index).indices, minlength=len(df))
            lengths = self.corpus_index.row_form_counts.lengths
        values = df / np.count_nonzero(lengths) if self.by_documents else vocabulary.totals
        return self.list_top_terms(np.arange(len(df)), values, df, n)

    def list_key_terms(self, group_ids: Ints, groups: Sequence[int]) -> Iterator[TermList]:
        """Yield the key terms of each of `groups`, as `compare_groups` ranks them."""
        count = "documents" if self.by_documents else "words"
        table = compare_groups(self.corpus_index, group_ids, count=count, selected_groups=groups)
        table = table[table["is_key"]]
        for group in groups:
            ranking = table[table["group"] == group]
            top = ranking.head(LIST_LENGTH)
            rates = top["count"] / top["size"]
            references = top["count_elsewhere"] / top["size_elsewhere"].clip(1)
            fields = top["term"], top["column"], rates, references, top["significant"]
            tie_count = count_ties_after(ranking["score"].to_numpy(), LIST_LENGTH)
            yield TermList(list(map(ListedTerm, *fields, strict=True)), tie_count)
