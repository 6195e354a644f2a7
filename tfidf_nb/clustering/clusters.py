"""Consensus clustering of a graph's nodes, and their similarity to cluster centroids."""

from functools import partial
from typing import Any

import numpy as np
lazy from scipy.cluster.hierarchy import fcluster, linkage
lazy from scipy.sparse import csc_matrix, csr_matrix, vstack
lazy from scipy.spatial.distance import squareform

from tfidf_nb.backend.arrays import Array, Floats, Ints, reduce_rows
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.clustering.neighbor_graph import compute_spectral_embedding

_EIGENVECTORS_PER_CLUSTER = 1.6
_K_MEANS_ITERATIONS = 8
_NODES_PER_CENTER = 20
#: Clusters are different subjects if the cosine between them is below this fraction of that within.
_MIN_SUBJECT_SIMILARITY = 0.62
_MAX_DENSE_SIZE = 10_000_000


def find_consensus(
    adjacency: csr_matrix[Any], weights: Floats, n: int, seed: int, run_count: int
) -> Floats:
    """Return a nodes × clusters array: the share of `run_count` k-means runs that agree on each.

    The clusters of all runs are merged into at most `n` by their overlap (Strehl and Ghosh's MCLA).
    """
    if len(weights) <= n:
        return np.eye(len(weights))
    rng = np.random.default_rng(seed)
    embedding = compute_spectral_embedding(adjacency, int(_EIGENVECTORS_PER_CLUSTER * n), rng)
    run_k_means = partial(_run_k_means, _quantize(embedding), weights, n)
    runs = map_parallel("Clustering", run_k_means, rng.spawn(run_count))
    membership = vstack([build_membership(codes) for codes in runs], format="csr")
    overlaps = (membership @ membership.T).toarray()
    cosines = overlaps / np.sqrt(np.outer(overlaps.diagonal(), overlaps.diagonal()))
    tree = linkage(np.sqrt(1 - squareform(cosines, checks=False)), "ward")
    votes = build_membership(fcluster(tree, n, "maxclust") - 1) @ membership
    return np.asarray(votes.T.toarray() / run_count)


def _run_k_means(points: Array, weights: Floats, n: int, rng: np.random.Generator) -> Ints:
    """Cluster the unit vectors `points` by spherical k-means; return consecutive codes."""
    # Greedy k-means++ on a prefix of the nodes, which are in random order.
    sample, seeds = points[: _NODES_PER_CENTER * n + 1000], []
    costs = weights[: len(sample)] * 2
    for _ in range(n):
        candidates = costs.cumsum().searchsorted(rng.random(2 + int(np.log(n))) * costs.sum())
        distances = np.maximum(1 - sample[candidates] @ sample.T, 1e-6) * weights[: len(sample)]
        trials = np.minimum(costs, distances)
        best = trials.sum(axis=1).argmin()
        seeds.append(candidates[best])
        costs = trials[best]
    centers, codes = sample[seeds], np.zeros(0, np.int64)
    for _ in range(_K_MEANS_ITERATIONS):
        previous_codes, codes = codes, (points @ centers.T).argmax(axis=1)
        if np.array_equal(codes, previous_codes):
            break
        totals = build_membership(codes, weights.astype(np.float32)) @ points
        centers = _quantize(totals / np.linalg.norm(totals, axis=1, keepdims=True).clip(1e-9))
    return np.unique(codes, return_inverse=True)[1]


def _quantize(vectors: Array) -> Array:
    """Round unit `vectors` to 11 bits, so that float32 dot products are exact on any CPU."""
    return np.asarray(np.round(vectors * 2048) / 2048, np.float32)


def merge_similar_clusters(features: CSRMatrix, codes: Ints) -> Ints:
    """Return `codes` with the clusters that are on one subject merged, by average linkage."""
    codes = np.unique(codes, return_inverse=True)[1]
    if not codes.any():
        return codes
    sizes, totals = np.bincount(codes), build_membership(codes) @ features.to_scipy()
    # The mean cosine of each pair of clusters' rows, excluding the cosine of a row with itself.
    pair_counts = np.outer(sizes, sizes) - np.diag(sizes)
    products = ((totals @ totals.T).toarray() - np.diag(sizes)) / pair_counts.clip(1)
    norms = np.sqrt(products.diagonal().clip(1e-9))
    distances = 1 - squareform(products / np.outer(norms, norms), checks=False).clip(-1, 1)
    merged = fcluster(linkage(distances, "average"), 1 - _MIN_SUBJECT_SIMILARITY, "distance")
    return np.asarray(merged - 1).take(codes)


def build_membership(codes: Ints, weights: Array | None = None) -> csr_matrix[Any]:
    """Return a groups × rows matrix of `weights`, or of ones. Code -1 is in no group."""
    is_member = codes >= 0
    values = (np.ones(len(codes)) if weights is None else weights)[is_member]
    arrays = values, codes[is_member], np.append(0, is_member.cumsum())
    return csc_matrix(arrays, (codes.max() + 1, len(codes))).tocsr()


def compute_centroid_similarity(
    vectors: CSRMatrix, codes: Ints, totals: csr_matrix[Any] | None = None
) -> Floats:
    """Return the cosine of each of the unit `vectors` with its group's row of `totals`.

    `totals` defaults to the sum of each group's `vectors`. The result is NaN for an empty row or a
    row with code -1.
    """
    if totals is None:
        totals = (build_membership(codes) @ vectors.to_scipy()).sorted_indices()
    norms = np.sqrt(reduce_rows(np.add, np.square(totals.data), totals.indptr)).clip(1e-12)
    is_scored = (codes >= 0) & (np.diff(vectors.indptr) > 0)
    if not is_scored.any():
        return np.full(len(codes), np.nan)
    # Indexing a dense array is much faster, so use one if it is small enough.
    sums: Any = totals.toarray() if np.prod(totals.shape) <= _MAX_DENSE_SIZE else totals

    def score_batch(rows: slice) -> Floats:
        batch = vectors.slice_rows(rows)
        groups = codes[rows].repeat(np.diff(batch.indptr))
        centroid_values = np.ravel(sums[groups, batch.indices]) if len(groups) else 0
        return reduce_rows(np.add, batch.data * centroid_values, batch.indptr)

    products = np.concatenate(map_parallel("Comparing", score_batch, vectors.split_batches()))
    return np.where(is_scored, (products / norms.take(codes)).round(12), np.nan)
