"""`document_frequency` and `inverse_document_frequency`: a row for each term."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb.backend.strings import to_arrow_strings, to_pandas_strings
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import Term, look_up_terms
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.scoring.tables import build_table
from tfidf_nb.scoring.term_scores import compute_term_idf
from tfidf_nb.text.vocabulary import Vocabulary
from tfidf_nb.weighting.scheme import Weighting
from tfidf_nb.weighting.scores import FittedWeighting


def build_term_table(
    vocabulary: Vocabulary, terms: list[Term] | None, fitted: FittedWeighting | None = None
) -> pd.DataFrame:
    """Return the df of `terms`, or of all terms if it is None, and their idf under `fitted`."""
    if terms is None:
        labels, df, idf = vocabulary.terms, vocabulary.df.copy(), fitted and fitted.idf.copy()
    else:
        terms = sorted(terms, key=lambda term: term.label)
        labels = to_arrow_strings([term.label for term in terms])
        idf = fitted and compute_term_idf(fitted, terms)
        df = np.array([term.df for term in terms], np.int64)
    return build_table({"term": to_pandas_strings(labels), "df": df, "idf": idf})


@add_corpus_options
def document_frequency(
    docs: Any, terms: Any = None, **options: Unpack[CorpusOptions]
) -> pd.DataFrame:
    """Count the documents that each term is in.

    Returns
    -------
    DataFrame
        term, df.

    Examples
    --------
    >>> tn.document_frequency(tn.datasets.fox(), ["fox", "the"])
      term  df
    0  fox   4
    1  the   5
    """
    corpus_index = build_corpus_index(docs, options)
    selected_terms = None if terms is None else look_up_terms(corpus_index, terms)
    return build_term_table(corpus_index.vocabulary, selected_terms)


@add_corpus_options
def inverse_document_frequency(
    docs: Any,
    terms: Any = None,
    *,
    weighting: str | Weighting = "textbook",
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Say how rare each term is.

    Returns
    -------
    DataFrame
        term, df, idf. A term that is found nowhere has df 0 and idf NaN.

    Examples
    --------
    >>> tn.inverse_document_frequency(tn.datasets.fox(), ["fox", "the"])
      term  df       idf
    0  fox   4  0.223144
    1  the   5  0.000000
    """
    scored = score_documents(docs, weighting, options)
    selected_terms = None if terms is None else look_up_terms(scored.corpus_index, terms)
    return build_term_table(scored.corpus_index.vocabulary, selected_terms, scored.scores.fitted)
