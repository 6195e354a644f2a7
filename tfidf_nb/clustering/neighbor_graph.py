"""The nearest-neighbor graph of documents, which topics and the map share."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy from scipy.linalg import eigh, qr
lazy from scipy.sparse import csr_matrix, diags

from tfidf_nb.backend.arrays import Array, Floats, Ints, Mask, compute_row_sizes, reduce_rows
from tfidf_nb.backend.csr import CSRMatrix, filter_entries
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import find_top_products, select_top_k
from tfidf_nb.corpus.function_words import mark_function_words
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.scoring.vectors import normalize_rows

#: The maximum number of nodes with edges. Larger corpora are sampled at random.
MAX_GRAPH_NODES = 20_000
# A document keeps this many terms, or its share of the budget if that is larger.
_MIN_FEATURE_LIMIT, _FEATURE_BUDGET = 100, 200_000
_NEIGHBOR_COUNT = 20
_POWER_ITERATIONS = 12
# Terms in under a tenth of the documents get equal idf. Without the cap, documents are paired by a
# rare word that they share by chance instead of by subject.
_MAX_IDF = math.log(10)


class NeighborGraph(NamedTuple):
    """A corpus as a graph, whatever its row order. Equal content counts share one node."""

    #: The documents with terms, in random order. The first `MAX_GRAPH_NODES` all have a node.
    shuffled_rows: Ints
    #: Each document's node; -1 for a document with no terms or outside the sample.
    nodes: Ints
    #: Each node's row of `select_content`, and its unit vector of the highest-scoring terms.
    counts: CSRMatrix
    features: CSRMatrix
    #: The cosines of the nodes with their nearest neighbors and themselves.
    adjacency: "csr_matrix[Any]"


def get_neighbor_graph(corpus_index: CorpusIndex) -> NeighborGraph:
    """Return the corpus's graph, which is cached."""

    def build_corpus_graph() -> NeighborGraph:
        return build_graph(select_content(corpus_index.counts, mark_function_words(corpus_index)))

    return corpus_index.get_or_compute("graph", build_corpus_graph, cache_name="graph")


def build_graph(counts: CSRMatrix) -> NeighborGraph:
    """Link up to `MAX_GRAPH_NODES` distinct rows of `counts`, numbered in hash order."""
    hashes, rows = hash_rows(counts), np.flatnonzero(compute_row_sizes(counts.indptr))
    rows = np.random.default_rng(0).permutation(rows.take(hashes.take(rows).argsort(kind="stable")))
    sample = rows[~pd.Index(hashes.take(rows)).duplicated()][:MAX_GRAPH_NODES]
    sample = sample.take(hashes.take(sample).argsort())
    nodes = pd.Index(hashes.take(sample)).get_indexer(pd.Index(hashes))
    counts = counts.take_rows(sample)
    features = _select_features(counts)
    adjacency = find_top_products(features, features.transpose(), _NEIGHBOR_COUNT).to_scipy()
    return NeighborGraph(rows, nodes, counts, features, adjacency + adjacency.T)


def hash_rows(counts: CSRMatrix) -> Array:
    """Return a 64-bit hash of each row of `counts`. Pickled topic models store these values."""
    column_hashes = pd.util.hash_array(np.arange(1, counts.column_count + 1))
    products = column_hashes.take(counts.indices) * counts.data.astype(np.uint64)
    return reduce_rows(np.add, products, counts.indptr)


def select_content(counts: CSRMatrix, is_function_word: Mask) -> CSRMatrix:
    """Drop the function words from each row of `counts` that has other terms."""
    is_content = ~is_function_word.take(counts.indices)
    has_content = reduce_rows(np.logical_or, is_content, counts.indptr)
    return filter_entries(counts, is_content | ~has_content.repeat(np.diff(counts.indptr)))


def compute_smooth_idf(df: Ints, row_count: int) -> Floats:
    """Return the idf of the "sublinear" weighting."""
    return np.log((row_count + 1) / (df + 1)) + 1


def score_sublinear(counts: CSRMatrix, idf: Floats) -> CSRMatrix:
    """Return the unit vectors of (1 + ln count) × `idf`."""
    return normalize_rows(counts._replace(data=(1 + np.log(counts.data)) * idf[counts.indices]))


def _select_features(counts: CSRMatrix) -> CSRMatrix:
    """Return each row's highest-scoring terms, as unit vectors weighted for clustering."""
    df = np.bincount(counts.indices).take(counts.indices)
    tf, idf = 1 + np.log(counts.data), np.log((counts.row_count + 1) / df)
    features = counts._replace(data=tf * np.minimum(idf, _MAX_IDF))
    feature_limit = max(_MIN_FEATURE_LIMIT, _FEATURE_BUDGET // counts.row_count)
    if compute_row_sizes(counts.indptr).max() > feature_limit:
        # A term with df 1 creates no edge, so it is dropped first.
        indptr, top = select_top_k(counts.indptr, tf * (idf + 1) * (df > 1), feature_limit)
        top.sort()
        features = CSRMatrix(indptr, counts.indices[top], features.data[top], counts.column_count)
    return normalize_rows(features)


def compute_spectral_embedding(
    adjacency: csr_matrix[Any], n: int, rng: np.random.Generator
) -> Floats:
    """Return a unit vector for each node, from about `n` leading eigenvectors of `adjacency`.

    Nodes that are well connected, directly or indirectly, get similar vectors. For a reproducible
    result, limit BLAS to one thread, which fixes the order of summation.
    """
    degrees = np.asarray(adjacency.sum(axis=1)).ravel()
    # Without regularization, each isolated pair of documents would get its own eigenvector.
    scale = diags(1 / np.sqrt(degrees + degrees.mean() / 10))
    normalized = scale @ adjacency @ scale
    # Subspace iteration: ARPACK can miss the repeated eigenvalues of disconnected components, and
    # importing scikit-learn's randomized_svd takes longer than drawing the map.

    def apply_power(columns: Floats) -> Floats:
        for _ in range(_POWER_ITERATIONS):
            columns = normalized @ columns
        return columns

    basis: Array = rng.uniform(-1, 1, (len(degrees), n + 15))
    for _ in range(2):
        blocks = map_parallel("Embedding", apply_power, np.array_split(basis, 2 * (n // 50 + 1), 1))
        basis = qr(np.hstack(blocks), mode="economic", check_finite=False)[0]
    values, rotation = eigh(basis.T @ (normalized @ basis))
    values, vectors = np.maximum(values[-n - 5 :], 0), basis @ rotation[:, -n - 5 :]
    # Taper the weights, so that the result is stable when the last eigenvalues nearly tie.
    vectors *= (values - 0.99 * values[0]) ** 0.25
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    # A component that these eigenvectors miss stays near 0 instead of being scaled up.
    return np.asarray(vectors / np.maximum(norms, norms.mean() / 20))
