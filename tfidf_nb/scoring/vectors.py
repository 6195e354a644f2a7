"""Documents as vectors: the index that search and similarity share, and why two match."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tfidf_nb.backend.arrays import Floats, compute_row_ids, compute_row_sizes, reduce_rows
from tfidf_nb.backend.csr import CSRMatrix, filter_entries
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import find_top_contributions
from tfidf_nb.scoring.scored import ScoredCorpus

#: The maximum number of terms in the `matches` and `shared` columns.
MAX_LISTED_TERMS = 5


@dataclass(frozen=True, eq=False)
class VectorIndex:
    """Documents' scores, arranged for dot products."""

    #: A row for each document, and a column for each term.
    vectors: CSRMatrix

    @cached_property
    def postings(self) -> CSRMatrix:
        """A row for each term, and a column for each document."""
        return self.vectors.transpose()


def compute_row_norms(matrix: CSRMatrix) -> Floats:
    """Return the Euclidean length of each row."""
    return np.asarray(np.sqrt(reduce_rows(np.add, np.square(matrix.data), matrix.indptr)))


def normalize_rows(matrix: CSRMatrix) -> CSRMatrix:
    """Scale each row to length 1, so that dot products are cosines."""
    matrix = filter_entries(matrix, matrix.data != 0)
    scaled = np.empty(len(matrix.data))

    def scale_batch(rows: slice) -> None:
        batch = matrix.slice_rows(rows)
        norms = compute_row_norms(batch).repeat(compute_row_sizes(batch.indptr))
        scaled[matrix.get_entry_slice(rows)] = batch.data / norms

    map_parallel("Scoring", scale_batch, matrix.split_batches())
    return matrix._replace(data=scaled)


def get_vector_index(scored: ScoredCorpus, *, cosine: bool) -> VectorIndex:
    """Return the index for this weighting, building it on first use."""

    def build_index() -> VectorIndex:
        rows = scored.scores.build_matrix()
        return VectorIndex(normalize_rows(rows) if cosine else filter_entries(rows, rows.data != 0))

    key = "index", scored.scores.fitted.weighting, cosine
    return scored.corpus_index.get_or_compute(key, build_index)


def compute_contributions(queries: CSRMatrix, vectors: CSRMatrix, hits: CSRMatrix) -> CSRMatrix:
    """Return, for each hit, the terms with the largest contributions to its score."""
    query_ids = compute_row_ids(hits.indptr)
    return find_top_contributions(queries, query_ids, vectors, hits.indices, MAX_LISTED_TERMS)
