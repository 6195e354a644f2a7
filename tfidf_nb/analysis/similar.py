"""`similar`: each document's nearest neighbours, and the terms that they share."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Floats, Ints, compute_row_ids
from tfidf_nb.backend.neighbors import find_nearest_neighbors
from tfidf_nb.backend.strings import join_rows, to_pandas_strings
from tfidf_nb.backend.top_k import find_top_products
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.scoring.scored import ScoredCorpus, score_documents
from tfidf_nb.scoring.tables import build_document_table, build_label_column, compute_ranks
from tfidf_nb.scoring.vectors import compute_contributions, get_vector_index
from tfidf_nb.weighting.scheme import Weighting


def build_neighbors_table(
    scored: ScoredCorpus, document: int | None, n: int, min_similarity: float = 0, keep: Any = None
) -> pd.DataFrame:
    """Return the neighbours of the document at index `document`, or of all if it is None."""
    index, documents = get_vector_index(scored, cosine=True), scored.corpus_index.documents
    if document is None:
        rows, vectors = np.arange(index.vectors.row_count), index.vectors
        hits = find_nearest_neighbors(None, vectors, scored.scores.fitted.idf, n, min_similarity)
    else:
        rows = np.array([document])
        vectors = index.vectors.take_rows(rows)
        hits = find_top_products(vectors, index.postings, n, min_similarity, rows)
    shared = compute_contributions(vectors, index.vectors, hits)
    shared_terms = join_rows(scored.terms.take(shared.indices), shared.indptr, ", ")
    columns = {
        "rank": compute_ranks(hits.indptr),
        "neighbor": build_label_column(documents.labels, hits.indices),
        "similarity": hits.data.clip(min_similarity, 1),
        "shared": to_pandas_strings(shared_terms),
    }
    return build_document_table(documents, rows.take(compute_row_ids(hits.indptr)), keep, columns)


def compute_pairwise_cosines(scored: ScoredCorpus, rows: Ints) -> Floats:
    """Return the cosine of every pair of the documents in `rows`."""
    vectors = get_vector_index(scored, cosine=True).vectors.take_rows(rows)
    hits = find_top_products(vectors, vectors.transpose(), len(rows))
    similarities = np.zeros((len(rows), len(rows)))
    similarities[compute_row_ids(hits.indptr), hits.indices] = np.minimum(hits.data, 1)
    return similarities


@add_corpus_options
def similar(
    docs: Any,
    document: Any = None,
    n: int = 10,
    *,
    min_similarity: float = 0,
    weighting: str | Weighting = "sublinear",
    keep: Any = None,
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Find the `n` documents most like one document, or like each, by cosine.

    Parameters
    ----------
    document : label, optional
        The document to find neighbours for. By default every document.
    n : int
        The maximum number of neighbours for each document. Of equally similar ones, the first wins.
    min_similarity : float from 0 to 1
        Keep only neighbours that are at least this similar. The higher it is, the quicker the
        search. To put near-copies into groups, use `duplicates`.

    Returns
    -------
    DataFrame
        document, rank, neighbor, similarity, shared. `shared` names the terms that add most to
        the similarity. Pairs that score 0 are left out.

    Examples
    --------
    >>> tn.similar(tn.datasets.fox(), "Doc4", 1)[["neighbor", "shared"]]
      neighbor                        shared
    0     Doc1  jumps, over, the, fox, brown
    """
    n = validation.validate_integer("n", n)
    min_similarity = validation.validate_number("min_similarity", min_similarity, 0, 1)
    scored = score_documents(docs, weighting, options)
    position = None if document is None else scored.corpus_index.documents.get_position(document)
    return build_neighbors_table(scored, position, n, min_similarity, keep)
