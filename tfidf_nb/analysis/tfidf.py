"""`tfidf` and `term_frequency`: a row for each document and term."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Ints, compute_row_ids
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import Term, look_up_terms
from tfidf_nb.scoring.scored import ScoredCorpus, score_documents
from tfidf_nb.scoring.tables import build_document_table, build_term_column
from tfidf_nb.scoring.term_scores import build_dense_array, select_sorted_terms, validate_dense_size
from tfidf_nb.weighting.scheme import Weighting


def build_entry_columns(scored: ScoredCorpus) -> tuple[Ints, dict[str, Any]]:
    """Return each entry's document, and the columns of `tfidf`."""
    scores, counts = scored.scores, scored.scores.counts
    names = scores.factor_names
    # One large array fills faster than several smaller ones, as NumPy gives it huge pages.
    documents, count_column = np.empty((2, len(counts.data)), np.int64)
    columns = dict(zip(names, np.empty((len(names), len(documents))), strict=True))

    def fill_batch(rows: slice) -> None:
        span, factors = counts.get_entry_slice(rows), scores.score_rows(rows)
        documents[span] = compute_row_ids(counts.slice_rows(rows).indptr) + rows.start
        count_column[span] = counts.data[span]
        for name in names:
            columns[name][span] = getattr(factors, name)

    map_parallel("Scoring", fill_batch, counts.split_batches())
    terms = build_term_column(scored.terms, counts.indices)
    return documents, {"term": terms, "count": count_column, **columns}


def build_dense_columns(scored: ScoredCorpus, terms: list[Term]) -> tuple[Ints, dict[str, Any]]:
    """Return each row's document and the columns of `tfidf` for `terms`, zeros included."""
    document_count = scored.scores.counts.row_count
    validate_dense_size(document_count, len(terms), 8)
    scores, labels = select_sorted_terms(scored, terms)
    rows = np.arange(document_count).repeat(len(terms))
    term_indexes = np.tile(np.arange(len(terms)), document_count)
    return rows, {
        "term": build_term_column(labels, term_indexes),
        "count": build_dense_array(scores, "count").ravel(),
        "tf": build_dense_array(scores, "tf").ravel(),
        "idf": scores.fitted.idf.take(term_indexes),
        "norm": None if scores.norms is None else scores.norms.take(rows),
        "tfidf": build_dense_array(scores, "tfidf").ravel(),
    }


def _build_columns(scored: ScoredCorpus, terms: Any) -> tuple[Ints, dict[str, Any]]:
    if terms is None:
        return build_entry_columns(scored)
    corpus_index = scored.reference or scored.corpus_index
    return build_dense_columns(scored, look_up_terms(corpus_index, terms))


@add_corpus_options
def tfidf(
    docs: Any,
    terms: Any = None,
    *,
    weighting: str | Weighting = "textbook",
    keep: Any = None,
    reference: Any = None,
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Score each term in each document.

    Returns
    -------
    DataFrame
        document, term, count, tf, idf, tfidf; and norm, if the weighting has one. There is a row
        for each term that a document contains or, with `terms`, for every document, zeros included.

    Examples
    --------
    >>> tn.tfidf(tn.datasets.fox(), "fox").round(4)
      document term  count      tf     idf   tfidf
    0     Doc1  fox      1  0.1111  0.2231  0.0248
    1     Doc2  fox      0  0.0000  0.2231  0.0000
    2     Doc3  fox      1  0.1429  0.2231  0.0319
    3     Doc4  fox      2  0.2500  0.2231  0.0558
    4     Doc5  fox      1  0.1667  0.2231  0.0372
    """
    scored = score_documents(docs, weighting, options, reference)
    rows, columns = _build_columns(scored, terms)
    return build_document_table(scored.corpus_index.documents, rows, keep, columns)


@add_corpus_options
def term_frequency(
    docs: Any,
    terms: Any = None,
    *,
    weighting: str | Weighting = "textbook",
    keep: Any = None,
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Count each term in each document.

    Returns
    -------
    DataFrame
        document, term, count, length, tf. There is a row for each term that a document contains
        or, with `terms`, for every document, zeros included.

    Examples
    --------
    >>> tn.term_frequency(["red red fox", "red owl"], "fox")
       document term  count  length        tf
    0         0  fox      1       3  0.333333
    1         1  fox      0       2  0.000000
    """
    scored = score_documents(docs, weighting, options, needs_idf=False)
    rows, all_columns = _build_columns(scored, terms)
    all_columns["length"] = scored.scores.compute_lengths().take(rows)
    columns = {name: all_columns[name] for name in ("term", "count", "length", "tf")}
    return build_document_table(scored.corpus_index.documents, rows, keep, columns)
