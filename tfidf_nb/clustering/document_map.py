"""A two-dimensional layout of documents in which similar documents are close."""

from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_matrix
lazy from threadpoolctl import threadpool_limits

from tfidf_nb.backend import progress
from tfidf_nb.backend.arrays import Array, Floats, Ints, compute_row_ids
from tfidf_nb.clustering import neighbor_graph
from tfidf_nb.corpus.index import CorpusIndex

_STEP_COUNT = 400
# The number of attracting neighbors and of repelling nodes for each node in each step.
_ATTRACTION_SAMPLES, _REPULSION_SAMPLES = 2, 4
# The number of neighbors that are sampled in advance for each node.
_NEIGHBOR_SAMPLES = 64
_EIGENVECTOR_COUNT = 10


class DocumentMap(NamedTuple):
    """The coordinates of documents on the map. The arrays are cached and must not be modified."""

    #: The ascending indices of the displayed documents. Documents with no terms are omitted.
    rows: Ints
    #: The x and y of each of `rows`, in the unit square.
    points: Floats
    #: The number of documents with terms. If it exceeds `len(rows)`, `rows` is a sample.
    nonempty_document_count: int


def get_document_map(corpus_index: CorpusIndex) -> DocumentMap:
    """Return the corpus's layout, which is cached."""

    def compute_map() -> DocumentMap:
        rng, graph = np.random.default_rng(0), neighbor_graph.get_neighbor_graph(corpus_index)
        # The nodes of the first `MAX_GRAPH_NODES` shuffled documents all have edges.
        rows = np.sort(graph.shuffled_rows[: neighbor_graph.MAX_GRAPH_NODES])
        nodes = graph.nodes.take(rows)
        positions = _shrink_outliers(_compute_layout(graph.adjacency, rng)).take(nodes)
        # Jitter copies within a small disc, so that each is visible.
        radii = 0.02 * np.sqrt((np.bincount(nodes).take(nodes) - 1) * rng.random(len(rows)))
        positions = positions + radii * np.exp(2j * np.pi * rng.random(len(rows)))
        return DocumentMap(rows, _scale_to_unit_square(positions), len(graph.shuffled_rows))

    return corpus_index.get_or_compute("map", compute_map, cache_name="graph")


def _compute_layout(graph: csr_matrix[Any], rng: np.random.Generator) -> Array:
    """Return each node's position as a complex number. The nodes must be in random order.

    The forces are those of LargeVis and UMAP: attraction to neighbors sampled by edge weight, and
    repulsion from uniformly sampled nodes. All nodes are updated simultaneously.
    """
    node_count = graph.shape[0]
    with threadpool_limits(1):
        coordinates = neighbor_graph.compute_spectral_embedding(graph, _EIGENVECTOR_COUNT, rng)
    neighbors = _sample_neighbors(graph, coordinates, rng)
    # Initialize with the embedding's two principal components, plus noise.
    centered = coordinates - coordinates.mean(axis=0)
    principal_axes = np.linalg.eigh(centered.T @ centered)[1][:, ::-1][:, :2]
    initial_positions = rng.normal(scale=0.1, size=(node_count, 2))
    initial_positions[:, : principal_axes.shape[1]] += 6 * centered @ principal_axes
    # Round, so that floating-point differences in the linear algebra are not amplified.
    positions = (initial_positions.round(3) @ [1, 1j]).astype(np.complex64)
    for step in progress.track_progress("Mapping", range(_STEP_COUNT)):
        learning_rate = 1 - step / _STEP_COUNT
        for sample_index in rng.integers(len(neighbors), size=_ATTRACTION_SAMPLES):
            displacements = positions.take(neighbors[sample_index]) - positions
            positions += displacements * (learning_rate / (1 + _square_magnitudes(displacements)))
        # Increase the repulsion gradually, so that clusters form before they expand.
        repulsion = learning_rate * min(0.15 + 3 * step / _STEP_COUNT, 1.5)
        for shift in rng.integers(node_count, size=_REPULSION_SAMPLES):
            displacements = positions - np.roll(positions, shift)
            squares = _square_magnitudes(displacements)
            positions += displacements * (repulsion / ((0.02 + squares) * (1 + squares)))
    return positions


def _square_magnitudes(displacements: Array) -> Array:
    """Return the squared magnitudes of complex numbers."""
    return np.asarray(np.square(displacements.real) + np.square(displacements.imag))


def _sample_neighbors(graph: csr_matrix[Any], embedding: Floats, rng: np.random.Generator) -> Ints:
    """Return a samples × nodes array of neighbors.

    An edge's probability increases with its weight and with the similarity of its endpoints'
    `embedding`. A node is its own neighbor only if it has no other.
    """
    nodes = compute_row_ids(graph.indptr)
    agreement = sum(axis.take(nodes) * axis.take(graph.indices) for axis in embedding.T.copy())
    weights = np.square(graph.data) * np.exp(2.5 * agreement)
    sums = np.append(0, np.where(nodes == graph.indices, 1e-6, weights).cumsum())
    bounds = sums.take(graph.indptr)[:, None]
    midpoints = np.arange(_NEIGHBOR_SAMPLES) + 0.5
    targets = bounds[:-1] + np.diff(bounds, axis=0) * midpoints / _NEIGHBOR_SAMPLES
    samples = graph.indices.take(sums.searchsorted(targets) - 1)
    return np.ascontiguousarray(rng.permuted(samples, axis=1).T, np.intp)


def _shrink_outliers(positions: Array) -> Array:
    """Move outlying positions inward, so that they do not determine the map's scale."""
    offsets = positions - positions.mean()
    radii = abs(offsets)
    max_radius = 1.2 * np.quantile(radii, 0.98, method="higher")
    is_outlier = radii > max_radius
    offsets[is_outlier] *= (max_radius + (radii[is_outlier] - max_radius) / 4) / radii[is_outlier]
    return np.asarray(offsets)


def _scale_to_unit_square(positions: Array) -> Floats:
    """Return x and y centered in the unit square, with the aspect ratio preserved."""
    points = np.column_stack([positions.real, positions.imag]).astype(np.float64)
    low, high = points.min(axis=0), points.max(axis=0)
    return np.asarray((points - (low + high) / 2) / ((high - low).max() or 1) + 0.5).clip(0, 1)


def find_group_centers(points: Floats, codes: Ints, groups: Ints) -> Floats:
    """Return the label position of each of `groups`: its member with the highest density.

    `codes` is each point's group. A mean could fall between the parts of a group.
    """
    centers = np.empty((len(groups), 2))
    for index, group in enumerate(groups):
        members = points[codes == group]
        members = members[:: len(members) // 400 + 1]
        positions = members[:, 0] + 1j * members[:, 1]
        kernel = 1 / (1 + _square_magnitudes(positions[:, None] - positions) / 0.05**2)
        centers[index] = members[kernel.sum(axis=1).argmax()]
    return centers
