"""The scores of selected terms in every document, and dense arrays of scores."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tfidf_nb.backend.arrays import Array, Floats, Ints, compute_row_ids
from tfidf_nb.backend.csr import build_count_matrix
from tfidf_nb.backend.strings import Strings, to_arrow_strings
from tfidf_nb.backend.top_k import select_top_k
from tfidf_nb.corpus.lookup import Term
from tfidf_nb.corpus.phrase_counts import count_phrases
from tfidf_nb.scoring.scored import ScoredCorpus
from tfidf_nb.validation import format_value
from tfidf_nb.weighting.scores import FittedWeighting, Scores

#: The maximum number of cells in a dense table: 4 GB of float64.
MAX_DENSE_CELLS = 500_000_000
#: The maximum number of documents, or surface forms, that are listed for one term.
MAX_LISTED_ITEMS = 8
_SIZE_ADVICE = "Choose a few with terms=, keep the commonest with max_terms=, or use sparse_matrix."


def validate_dense_size(
    document_count: int, term_count: int, columns: int = 1, fix: str = _SIZE_ADVICE
) -> None:
    """Raise ValueError if a dense result of this shape would exceed `MAX_DENSE_CELLS`."""
    if (cell_count := document_count * term_count * columns) > MAX_DENSE_CELLS:
        raise ValueError(
            f"{document_count:,} documents by {term_count:,} terms would take "
            f"{cell_count * 8 / 1e9:,.1f} GB as a dense table, and the limit is "
            f"{MAX_DENSE_CELLS * 8 / 1e9:.0f} GB. {fix}"
        )


def select_term_scores(scored: ScoredCorpus, terms: Sequence[Term]) -> Scores:
    """Return scores with one column for each of `terms`, under the corpus's row norms."""
    corpus_index, counts = scored.corpus_index, scored.scores.counts
    corpus_columns = np.array([term.column for term in terms], int)
    targets = np.full(counts.column_count + 1, -1)
    targets[corpus_columns] = np.arange(len(terms))
    entries = counts.find_column_entries(corpus_columns[corpus_columns >= 0])
    rows = counts.find_entry_rows(entries)
    entry_parts = [(rows, targets[counts.indices[entries]], counts.data[entries])]
    for term_index, term in enumerate(terms):
        if not term.phrases:
            continue
        rows, term_counts, _ = count_phrases(corpus_index, term.phrases)
        if len(rows) and not term.df:
            raise ValueError(
                f"{format_value(term.label)} is not in the reference= corpus, so it has no idf "
                "and is not counted. Leave it out of terms, or add a document with it to the "
                "reference."
            )
        documents = corpus_index.documents.map_rows_to_documents(rows)
        entry_parts.append((documents, np.full(len(rows), term_index), term_counts))
    rows, columns, term_counts = map(np.concatenate, zip(*entry_parts, strict=True))
    selected_counts = build_count_matrix(rows, columns, term_counts, (counts.row_count, len(terms)))
    idf = compute_term_idf(scored.scores.fitted, terms)
    return scored.scores.replace_terms(selected_counts, idf)


def select_sorted_terms(scored: ScoredCorpus, terms: Sequence[Term]) -> tuple[Scores, Strings]:
    """Return `select_term_scores` with the columns in the order of their labels, and the labels."""
    terms = sorted(terms, key=lambda term: term.label)
    return select_term_scores(scored, terms), to_arrow_strings([term.label for term in terms])


def compute_term_idf(fitted: FittedWeighting, terms: Sequence[Term]) -> Floats:
    """Return each term's idf; NaN for one that is in no document."""
    df = np.array([term.df for term in terms], np.int64)
    totals = np.array([term.total_count for term in terms], np.int64)
    idf = np.full(len(terms), np.nan)
    idf[df > 0] = fitted.compute_idf(df[df > 0], totals[df > 0])
    return idf


def build_dense_array(scores: Scores, values: str = "tfidf", rows: Ints | None = None) -> Array:
    """Return the "count", "tf" or "tfidf" `values` of `rows` (by default all) as an array."""
    matrix = scores.build_matrix(values)
    matrix = matrix if rows is None else matrix.take_rows(rows)
    result = np.zeros((matrix.row_count, matrix.column_count), matrix.data.dtype)
    result[compute_row_ids(matrix.indptr), matrix.indices] = matrix.data
    return result


class TermScores:
    """One term's count and factors in each document that contains it."""

    def __init__(self, scored: ScoredCorpus, term: Term) -> None:
        self.scored, self.term = scored, term
        scores = select_term_scores(scored, [term])
        #: The indexes of those documents, ascending; `counts` and `factors` are parallel to it.
        self.rows = compute_row_ids(scores.counts.indptr)
        self.counts = scores.counts.data
        self.factors = scores.score_rows(slice(0, scores.counts.row_count))
        self.idf = float(scores.fitted.idf[0])

    @cached_property
    def top_documents(self) -> Ints:
        """The documents in which the term scores highest, by descending score."""
        offsets = np.array([0, len(self.rows)])
        return self.rows.take(select_top_k(offsets, self.factors.tfidf, MAX_LISTED_ITEMS)[1])

    def gather_values(self, values: Array, documents: Ints) -> Array:
        """Return `values` (`counts` or a factor) for `documents`; 0 where the term is absent."""
        if not len(self.rows):
            return np.zeros(len(documents), values.dtype)
        indexes = self.rows.searchsorted(documents)
        is_present = self.rows.take(indexes, mode="clip") == documents
        return np.where(is_present, values.take(indexes, mode="clip"), 0)
