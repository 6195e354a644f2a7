"""The functions of `tfidf_nb.dask`."""

from functools import partial
from typing import Any, Unpack

lazy import dask.dataframe as dd

from tfidf_nb import validation
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.dask import graph
from tfidf_nb.docstrings import parse_parameters
from tfidf_nb.weighting.scheme import Weighting

_HELP = parse_parameters("""
docs : Dask DataFrame or Series
    The documents. If their row numbers repeat, as those of several files do, they are labelled by
    their position in the whole frame.
by : column name or list of them, optional
    Join the rows that share a value into one document. The groups come in arbitrary order.
""")
_add_options = partial(add_corpus_options, parameter_help=_HELP)


@_add_options
def tfidf(
    docs: "dd.DataFrame | dd.Series",
    terms: Any = None,
    *,
    weighting: str | Weighting = "textbook",
    keep: Any = None,
    reference: Any = None,
    **options: Unpack[CorpusOptions],
) -> "dd.DataFrame":
    """Score each term in each document, lazily.

    Returns
    -------
    Dask DataFrame
        document, term, count, tf, idf, tfidf; and norm, if the weighting has one. There is a row
        for each term that a document contains or, with `terms`, for every document, zeros included.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> import tfidf_nb.dask
    >>> docs = dd.from_pandas(pd.Series(["red red fox", "red owl"]), npartitions=2)
    >>> tfidf_nb.dask.tfidf(docs, "fox").compute()
       document term  count        tf       idf     tfidf
    0         0  fox      1  0.333333  0.693147  0.231049
    1         1  fox      0  0.000000  0.693147  0.000000
    """
    return graph.build_scores(docs, terms, weighting, reference, keep, options)


@_add_options
def top_terms(
    docs: "dd.DataFrame | dd.Series",
    n: int = 10,
    *,
    weighting: str | Weighting = "textbook",
    keep: Any = None,
    reference: Any = None,
    **options: Unpack[CorpusOptions],
) -> "dd.DataFrame":
    """List each document's `n` highest-scoring terms, lazily.

    Parameters
    ----------
    n : int
        The maximum number of terms to list for each document.

    Returns
    -------
    Dask DataFrame
        document, rank, term, count, tf, idf, tfidf.
    """
    n = validation.validate_integer("n", n)
    return graph.build_scores(docs, None, weighting, reference, keep, options, n=n)


@_add_options
def document_frequency(
    docs: "dd.DataFrame | dd.Series", terms: Any = None, **options: Unpack[CorpusOptions]
) -> "dd.DataFrame":
    """Count the documents that each term is in, lazily.

    Returns
    -------
    Dask DataFrame
        term, df, in one partition.
    """
    return graph.build_frequencies(docs, terms, options)
