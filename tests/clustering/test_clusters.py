import numpy as np
import pytest

from tfidf_nb.backend import csr
from tfidf_nb.clustering import clusters


@pytest.mark.parametrize("max_dense_size", [0, 100])
def test_centroid_similarity_is_nan_for_empty_and_unassigned_rows(monkeypatch, max_dense_size):
    monkeypatch.setattr(clusters, "_MAX_DENSE_SIZE", max_dense_size)
    monkeypatch.setattr(csr, "BATCH_SIZE", 1)
    indptr, indices = np.array([0, 1, 2, 4, 4]), np.array([0, 1, 0, 1])
    vectors = csr.CSRMatrix(indptr, indices, np.array([1, 1, 0.6, 0.8]), 2)
    similarity = clusters.compute_centroid_similarity(vectors, np.array([0, 0, -1, 0]))
    assert similarity == pytest.approx([0.5**0.5, 0.5**0.5, np.nan, np.nan], nan_ok=True)
