"""Column remapping, against a dense matrix."""

import numpy as np
import pytest

from tfidf_nb.backend import csr
from tfidf_nb.backend.arrays import compute_row_offsets


@pytest.mark.usefixtures("each_backend")
@pytest.mark.parametrize("arena_size", [1, 1000])
def test_remapped_rows_are_sorted_and_summed_at_every_size(monkeypatch, arena_size):
    monkeypatch.setattr(csr, "ARENA_SIZE", arena_size)
    generator, column_count = np.random.default_rng(0), 5000
    sizes = [0, 1, 2, 31, 32, 33, 64, 65, 255, 256, 257, 600, column_count]
    rows = [np.tile(generator.choice(column_count, size, replace=False), 2) for size in sizes]
    rows += [np.sort(row) for row in rows]
    indptr = compute_row_offsets(np.array([len(row) for row in rows]))
    ids = np.concatenate(rows, dtype=np.int32)
    matrix = csr.CSRMatrix(indptr, ids, csr.IMPLICIT_ONES, column_count)

    actual = csr.remap_columns(matrix, np.arange(column_count), column_count).to_scipy()

    assert actual.has_canonical_format
    expected = [np.bincount(row, minlength=column_count) for row in rows]
    np.testing.assert_array_equal(actual.toarray(), expected)
