"""Brute-force references and strategies for `similar`, `match` and `duplicates`."""

import numpy as np
import pytest
from hypothesis import strategies as st

from tfidf_nb.backend import neighbors

DOCS = st.lists(st.lists(st.sampled_from("abcdef"), max_size=6).map(" ".join), max_size=14)
#: With `BINARY_OPTIONS`, the cosines are simple fractions, and often equal one of these.
THRESHOLDS = st.sampled_from([1 / 3, 0.5, 0.6, 2 / 3, 0.75, 0.8, 1])
BINARY_OPTIONS = {"tf": "binary", "idf": None}


@pytest.fixture(
    params=["brute force", "scipy", "kernel", "kernel with fallback", "kernel prefixes"]
)
def each_search_strategy(request, monkeypatch, use_backend):
    """Force every input through each strategy of the neighbor search."""
    use_backend("compiled" if "kernel" in request.param else "numpy")
    monkeypatch.setattr(neighbors, "INDEX_COST", np.inf if request.param == "brute force" else 0)
    monkeypatch.setattr(
        neighbors, "WORK_BUDGET_RATIO", 0.02 if "fallback" in request.param else 1e6
    )
    monkeypatch.setattr(neighbors, "MIN_LONG_PREFIX", np.inf if request.param == "kernel" else 16)
    if "prefixes" in request.param:
        monkeypatch.setattr(neighbors, "MIN_LONG_PREFIX", 0)
        monkeypatch.setattr(neighbors, "_MAX_CANDIDATES", 6)
    monkeypatch.setattr(neighbors, "WORK_PER_BATCH", 1 << 14 if "kernel" in request.param else 800)


def normalize_dense_rows(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)


def select_top_pairs(cosines, n, min_similarity):
    """Return each row's top `n` columns, as (row, column) pairs."""
    pairs = []
    for i, row in enumerate(cosines.round(10)):
        candidates = np.flatnonzero((row > 0) & (row >= np.round(min_similarity, 10)))
        pairs += [(i, j) for j in sorted(candidates, key=lambda j: -row[j])[:n]]
    return pairs
