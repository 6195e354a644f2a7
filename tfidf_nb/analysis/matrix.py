"""`matrix` and `sparse_matrix`: documents by terms."""

from typing import Any, NamedTuple, Unpack

import pandas as pd
lazy from scipy.sparse import csr_matrix

from tfidf_nb import validation
from tfidf_nb.backend.strings import Strings, to_pandas_strings
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import look_up_terms
from tfidf_nb.corpus.public import Corpus
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.scoring.term_scores import build_dense_array, select_sorted_terms, validate_dense_size
from tfidf_nb.weighting.scheme import Weighting
from tfidf_nb.weighting.scores import Scores

VALUES = ("tfidf", "tf", "count")


class SparseMatrix(NamedTuple):
    """A SciPy CSR matrix, with the labels of its rows and of its columns."""

    matrix: "csr_matrix[Any]"
    documents: pd.Index[Any]
    terms: pd.Index[Any]


def to_csr_matrix(scores: Scores, values: str = "tfidf", *, copy: bool) -> csr_matrix[Any]:
    """Return a matrix with no stored zeros. Without `copy`, it takes over the counts' arrays."""
    entries = scores.build_matrix(values)
    if copy:
        entries = entries._replace(indptr=entries.indptr.copy(), indices=entries.indices.copy())
    result = entries.to_scipy()
    # A score is 0 only where its idf is, so it is enough to scan the shorter of the two arrays.
    if values == "tfidf" and not min(scores.fitted.idf, result.data, key=len).all():
        result.eliminate_zeros()
    result.has_canonical_format = True
    return result


def _build_axes(labels: pd.Index[Any], terms: Strings) -> tuple[pd.Index[Any], pd.Index[Any]]:
    documents = labels.copy(deep=True)
    if documents.nlevels == 1:
        documents.name = "document"
    return documents, pd.Index(to_pandas_strings(terms), name="term")


@add_corpus_options
def matrix(
    docs: Any,
    terms: Any = None,
    *,
    values: str = "tfidf",
    weighting: str | Weighting = "textbook",
    reference: Any = None,
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Return a wide DataFrame with a row for each document and a column for each term.

    Examples
    --------
    >>> tn.matrix(["red red fox", "red owl"], values="count")
    term      fox  owl  red
    document
    0           1    0    2
    1           0    1    1
    """
    validation.validate_choice("values", values, VALUES)
    scored = score_documents(docs, weighting, options, reference, needs_idf=values == "tfidf")
    labels = scored.corpus_index.documents.labels
    scores, names = scored.scores, scored.terms
    if terms is not None:
        selected_terms = look_up_terms(scored.reference or scored.corpus_index, terms)
        scores, names = select_sorted_terms(scored, selected_terms)
    validate_dense_size(len(labels), len(names))
    return pd.DataFrame(build_dense_array(scores, values), *_build_axes(labels, names), copy=False)


@add_corpus_options
def sparse_matrix(
    docs: Any,
    *,
    values: str = "tfidf",
    weighting: str | Weighting = "textbook",
    reference: Any = None,
    **options: Unpack[CorpusOptions],
) -> SparseMatrix:
    """Return `(matrix, documents, terms)`: a SciPy CSR matrix and its labels.

    Examples
    --------
    >>> scores, documents, terms = tn.sparse_matrix(tn.datasets.fox())
    >>> scores.shape, documents[0], terms[0]
    ((5, 18), 'Doc1', 'all')
    """
    validation.validate_choice("values", values, VALUES)
    scored = score_documents(docs, weighting, options, reference, needs_idf=values == "tfidf")
    labels = scored.corpus_index.documents.labels
    scores = to_csr_matrix(scored.scores, values, copy=isinstance(docs, Corpus))
    return SparseMatrix(scores, *_build_axes(labels, scored.terms))
