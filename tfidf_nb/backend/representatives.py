"""Cluster near-duplicates around representatives, so that clusters never chain.

Rows are visited in descending order of centrality, and one that is not similar to a representative
becomes one. Every other row is then assigned to its most similar representative.
"""

import numpy as np

from tfidf_nb.backend import arrays, progress
from tfidf_nb.backend.arrays import Floats, Ints, compute_row_sizes, reduce_rows, round_for_ties
from tfidf_nb.backend.csr import CSRMatrix, select_rows
from tfidf_nb.backend.neighbors import NeighborIndex, find_unique_rows

#: Neighbor lists are truncated at this length. Denser clusters are represented by their medoid.
MAX_NEIGHBORS = 64


def assign_representatives(
    vectors: CSRMatrix, idf: Floats, min_similarity: float
) -> tuple[Ints, Floats]:
    """Return each row's representative and their cosine, which is at least `min_similarity`.

    Nonempty rows have unit norm. No two representatives reach `min_similarity` with each other.
    """
    unique_rows, inverse = find_unique_rows(vectors)
    vectors, copy_counts = select_rows(vectors, unique_rows), np.bincount(inverse)
    index = NeighborIndex(vectors, idf, min_similarity)
    graph = index.search(vectors, MAX_NEIGHBORS, stop_early=True)
    sizes = compute_row_sizes(graph.indptr)
    assignments, cosines = np.full(vectors.row_count, -1), np.zeros(vectors.row_count)

    def find_neighbors(row: int) -> tuple[Ints, Floats]:
        return index.search(vectors.slice_rows(slice(row, row + 1)), vectors.row_count)[1:3]

    for row in progress.track_progress("Grouping", np.flatnonzero(sizes >= MAX_NEIGHBORS).tolist()):
        if assignments[row] < 0:
            nearby = find_neighbors(row)[0]
            cluster = np.union1d(nearby[assignments[nearby] < 0], row)
            center = _find_medoid(vectors, cluster, copy_counts)
            members, scores = find_neighbors(center)
            is_closer = scores > cosines.take(members)
            assignments[members[is_closer]], cosines[members[is_closer]] = center, scores[is_closer]

    assign_remaining(graph, copy_counts, assignments, cosines)
    return unique_rows.take(assignments).take(inverse), cosines.take(inverse)


def assign_remaining(
    graph: CSRMatrix,
    copy_counts: Ints,
    assignments: Ints,
    cosines: Floats,
    priorities: Floats | None = None,
) -> None:
    """Assign in place each row whose assignment is -1. `graph` has all of its neighbors.

    Rows with higher `priorities` become representatives first.
    """
    is_assigned = assignments >= 0
    totals = reduce_rows(np.add, graph.data * copy_counts.take(graph.indices), graph.indptr)
    candidates = np.flatnonzero(~is_assigned & (compute_row_sizes(graph.indptr) > 1))
    candidates = candidates[np.argsort(-round_for_ties(totals[candidates]), kind="stable")]
    if priorities is not None:
        candidates = candidates[np.argsort(-priorities[candidates], kind="stable")]
    selected, indptr, neighbors = [], graph.indptr.data, graph.indices.data
    is_covered = is_assigned.tolist()
    for row in candidates.tolist():
        if not is_covered[row]:
            selected.append(row)
            for neighbor in neighbors[indptr[row] : indptr[row + 1]]:
                is_covered[neighbor] = True

    centers = np.array(selected, np.int64)
    links = graph.take_rows(centers)
    best = np.lexsort((-links.data, links.indices))
    best = best[arrays.mark_run_starts(links.indices.take(best))]
    best = best[links.data.take(best) > cosines.take(links.indices.take(best))]
    members = links.indices.take(best)
    assignments[members] = centers.take(arrays.compute_row_ids(links.indptr).take(best))
    cosines[members] = links.data.take(best)

    representatives = np.where(assignments < 0, np.arange(graph.row_count), assignments)
    assignments[representatives], cosines[representatives] = representatives, 1


def _find_medoid(vectors: CSRMatrix, rows: Ints, copy_counts: Ints) -> int:
    """Return the member of `rows` with the highest sum of cosines with all of `rows`."""
    group = vectors.take_rows(rows)
    weights = group.data * copy_counts.take(rows).repeat(compute_row_sizes(group.indptr))
    centroid = np.bincount(group.indices, weights)
    totals = reduce_rows(np.add, group.data * centroid.take(group.indices), group.indptr)
    return int(rows[round_for_ties(totals).argmax()])
