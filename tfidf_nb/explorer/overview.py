"""The overview's computations: key terms, typical documents and the map's layout."""

import zlib
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.analysis.keyness import build_keyness_table
from tfidf_nb.backend.arrays import Floats, Ints, Mask, mark_run_starts
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.clustering.clusters import compute_centroid_similarity
from tfidf_nb.clustering.document_map import DocumentMap, find_group_centers, get_document_map
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.explorer.state import GROUPING, ExplorerState, cache_by_attributes
from tfidf_nb.scoring.scored import get_scores
from tfidf_nb.stats.copies import find_copies
from tfidf_nb.weighting.scheme import resolve_weighting

MAX_KEY_TERMS = 20
#: How many candidates are scanned for typical documents with distinct sets of terms.
_MAX_CANDIDATES = 5000
#: The maximum median length, in tokens, of documents that count as short.
_MAX_SHORT_LENGTH = 300


def has_short_documents(corpus_index: CorpusIndex) -> bool:
    """Return whether most documents are too short for their top terms to be informative."""
    return bool(np.median(corpus_index.lengths) <= _MAX_SHORT_LENGTH)


def find_grouping_columns(table: pd.DataFrame) -> list[Hashable]:
    """Return the columns of `table` that are neither constant nor unique."""
    names: list[Hashable] = []
    for name, values in table.items():
        with suppress(TypeError, NotImplementedError):  # Unhashable cells, such as lists.
            if isinstance(name, str | int) and 1 < values.nunique(dropna=False) < len(values):
                names.append(name)
    return names


def can_compare(state: ExplorerState, codes: Ints) -> bool:
    """Return whether the nonempty documents have at least two distinct `codes`."""
    return bool(np.ptp(codes[state.corpus_index.lengths > 0]))


def build_key_terms(state: ExplorerState, groups: Any) -> pd.DataFrame:
    """Return the rows of the keyness table for `groups` that have a positive score."""
    table = build_keyness_table(state.corpus_index, groups, MAX_KEY_TERMS)
    return table[table["score"] > 0].reset_index(drop=True)


@cache_by_attributes(*GROUPING)
def compute_group_key_terms(state: ExplorerState) -> pd.DataFrame:
    """Return the key terms of all groups, indexed and sorted by the group's code."""
    if not can_compare(state, state.groups.codes):
        return pd.DataFrame(columns=["term", "documents", "score", "significant"])
    return build_key_terms(state, state.groups.codes).set_index("group").sort_index(kind="stable")


@cache_by_attributes(*GROUPING)
def count_subtopics(state: ExplorerState) -> dict[str, dict[str, int]]:
    """Return the sizes of the subtopics of each mixed topic, in descending order."""
    sizes: dict[str, dict[str, int]] = {}
    counts = state.topic_table.groupby(["topic", "subtopic"]).size()
    counts = counts.sort_values(ascending=False, kind="stable")
    for topic, subtopic, size in counts.reset_index().to_numpy().tolist():
        sizes.setdefault(topic, {})[subtopic] = size
    return sizes


@cache_by_attributes()
def compute_region_key_terms(state: ExplorerState, mask: bytes) -> pd.DataFrame:
    """Return the key terms of the documents whose byte in `mask` is 1, against all others."""
    table = build_key_terms(state, np.frombuffer(mask, np.bool_))
    return table[table["group"]].reset_index(drop=True)


@cache_by_attributes()
def _compute_vectors(state: ExplorerState) -> CSRMatrix:
    return get_scores(state.corpus_index, resolve_weighting("sublinear")).build_matrix()


def _find_text_ids(state: ExplorerState) -> Ints:
    """Return one id for each document, shared by nonempty documents with identical text."""
    corpus_index = state.corpus_index
    if corpus_index.documents.by:
        return np.arange(len(corpus_index.lengths))
    return find_copies(corpus_index, min_length=1)


def mark_copies(state: ExplorerState, positions: Ints) -> Mask:
    """Mark each of `positions` whose document repeats the text of an earlier one."""
    return pd.Index(_find_text_ids(state)[positions]).duplicated()


def find_typical_documents(state: ExplorerState, members: Ints, n: int) -> list[int]:
    """Return the `n` `members` nearest to their centroid that have distinct sets of terms."""
    members = members[~mark_copies(state, members)]
    vectors = _compute_vectors(state).take_rows(members)
    similarity = compute_centroid_similarity(vectors, np.zeros_like(members))
    distinct: dict[bytes, int] = {}
    for index in np.argsort(-similarity, kind="stable")[:_MAX_CANDIDATES]:
        columns = vectors.indices[vectors.indptr[index] : vectors.indptr[index + 1]]
        distinct.setdefault(columns.tobytes(), members[index])
        if len(distinct) == n:
            break
    return [*distinct.values()]


@cache_by_attributes(*GROUPING)
def find_group_representatives(state: ExplorerState) -> Ints:
    """Return the document nearest to each group's centroid, counting copies once."""
    codes = state.groups.codes
    is_copy = pd.Index(codes.astype(np.int64) * len(codes) + _find_text_ids(state)).duplicated()
    similarity = compute_centroid_similarity(_compute_vectors(state), np.where(is_copy, -1, codes))
    order = np.lexsort([-similarity, codes])
    return order[mark_run_starts(codes[order])]


@cache_by_attributes()
def compute_layout(state: ExplorerState) -> tuple[DocumentMap, str]:
    """Return the map, scaled to the unit square, and a checksum that identifies it."""
    layout = get_document_map(state.corpus_index)
    origin, extent = layout.points.min(axis=0), np.ptp(layout.points, axis=0)
    centers = np.full_like(layout.points, 0.5)
    points = np.divide(layout.points - origin, extent, centers, where=extent > 0)
    checksum = zlib.crc32(layout.rows.tobytes() + points.tobytes())
    return layout._replace(points=points), f"{checksum:x}"


@cache_by_attributes(*GROUPING)
def compute_label_anchors(state: ExplorerState, groups: range) -> dict[int, Floats]:
    """Return the map coordinates for the label of each of `groups` that forms a cluster."""
    (rows, points, _), _ = compute_layout(state)
    codes = state.groups.codes[rows]
    present, anchors = np.intersect1d(groups, codes), {}
    centers = find_group_centers(points, codes, present)
    for code, center in zip(present.tolist(), centers, strict=True):
        neighbors = codes[(abs(points - center) < 0.05).all(axis=1)]
        # A label would mislead where its group's local share is close to its overall share.
        if np.mean(neighbors == code) >= (1 + 2 * np.mean(codes == code)) / 3:
            anchors[code] = center.round(3)
    return anchors


def require_layout(state: ExplorerState, map_id: str) -> DocumentMap:
    """Return the map, or raise ValueError if its checksum is no longer `map_id`."""
    layout, checksum = compute_layout(state)
    if map_id != checksum:
        raise ValueError("The map has been drawn anew since then. Try again.")
    return layout


def find_point_document(state: ExplorerState, map_id: str, point: int) -> int:
    """Return the position of the document at index `point` of the map `map_id`."""
    return int(require_layout(state, map_id).rows[point])
