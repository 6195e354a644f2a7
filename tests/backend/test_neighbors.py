"""The search behind `similar`, `match` and `duplicates`, on inputs large enough to be pruned."""

import _thread
import math
import signal
import threading

import numpy as np
import pytest

import tfidf_nb as tn
from tfidf_nb.backend import neighbors, progress
from tfidf_nb.backend.csr import CSRMatrix

TEMPLATE = " ".join(f"w{i}" for i in range(30))


@pytest.fixture(scope="module")
def names(paragraphs):
    """Short real phrases, with many overlaps and some copies."""
    words = " ".join(paragraphs).split()
    return [" ".join(words[start : start + 2 + start % 5]) for start in range(1500)]


def compute_tables(names, paragraphs, min_similarity):
    return [
        tn.match(names[::3], names[1::3] + names[2::3], 3, min_similarity=min_similarity),
        tn.similar(names, n=2, min_similarity=min_similarity, characters=3),
        tn.similar(paragraphs, n=2, min_similarity=min_similarity, characters=3),
        tn.duplicates(names, min_similarity or 0.2, characters=3),
    ]


@pytest.mark.parametrize("min_similarity", [0, 0.5, 0.8])
def test_search_strategies_are_bit_identical(
    each_search_strategy, monkeypatch, names, paragraphs, min_similarity
):
    monkeypatch.setattr(neighbors, "WORK_PER_BATCH", 1 << 21)
    actual = compute_tables(names, paragraphs[:80], min_similarity)
    monkeypatch.setattr(neighbors, "INDEX_COST", math.inf)
    for table, expected in zip(
        actual, compute_tables(names, paragraphs[:80], min_similarity), strict=True
    ):
        assert table.equals(expected)


@pytest.mark.parametrize("backend", ["numpy", "compiled"])
def test_search_deduplicates_equal_rows(use_backend, monkeypatch, backend):
    use_backend(backend)
    pairs, search = [], neighbors.NeighborIndex.search

    def record_search(self, queries, n, **keywords):
        pairs.append(queries.row_count * self.known.row_count)
        return search(self, queries, n, **keywords)

    monkeypatch.setattr(neighbors.NeighborIndex, "search", record_search)
    docs = ["red fox"] * 20_000
    assert list(tn.similar(docs, n=2).neighbor) == [1, 2, 0, 2] + [0, 1] * 19_998
    assert list(tn.match(docs, docs, 2).match) == [0, 1] * 20_000
    assert set(tn.duplicates(docs)["size"]) == {20_000}
    assert pairs == [3, 3, 1]


def test_search_prunes_tied_near_duplicates(use_backend, monkeypatch):
    use_backend("compiled")
    # Enough for each query to read a few hundred of the 20,000 rows, and no more.
    monkeypatch.setattr(neighbors, "WORK_BUDGET_RATIO", 0.05)
    monkeypatch.setattr(
        neighbors, "find_top_products", lambda *_: pytest.fail("a query was aborted")
    )
    docs = [f"{TEMPLATE} order{i // 2}" for i in range(20_000)]
    assert list(tn.similar(docs, n=3).neighbor[-3:]) == [19_998, 0, 1]
    assert list(tn.match(docs, docs, 3, characters=None).match[-3:]) == [19_998, 19_999, 0]


def test_dense_cluster_is_grouped_without_listing_pairs(use_backend, monkeypatch):
    use_backend("compiled")
    hit_counts, search = [], neighbors.NeighborIndex.search

    def record_search(self, queries, n, **keywords):
        hits = search(self, queries, n, **keywords)
        hit_counts.append(len(hits.data))
        return hits

    monkeypatch.setattr(neighbors.NeighborIndex, "search", record_search)
    actual = tn.duplicates([f"{TEMPLATE} order{i}" for i in range(5000)], 0.2)
    assert set(actual.representative) == {0}
    assert sum(hit_counts) < 100 * 5000


def test_rows_with_hash_collision_stay_distinct():
    first, second = np.random.default_rng(0).random(2)
    rows = CSRMatrix(np.arange(4), np.array([0, 1, 0]), np.array([second, first, second]), 2)
    assert [list(part) for part in neighbors.find_unique_rows(rows)] == [[0, 1], [0, 1, 0]]


@pytest.mark.parametrize("backend", ["numpy", "compiled"])
def test_search_reports_progress_and_is_interruptible(use_backend, monkeypatch, names, backend):
    use_backend(backend)
    monkeypatch.setattr(neighbors, "INDEX_COST", 0)
    monkeypatch.setattr(neighbors, "WORK_PER_BATCH", 1 << 12)
    calls, sort_by_rarity = [], neighbors.NeighborIndex._sort_by_rarity

    def sort_slowly(self, vectors, **keywords):
        calls.append(1)
        threading.Event().wait(0.02)
        return sort_by_rarity(self, vectors, **keywords)

    def send_interrupt(description, *_):
        if description == "Comparing":
            _thread.interrupt_main()

    monkeypatch.setattr(neighbors.NeighborIndex, "_sort_by_rarity", sort_slowly)
    monkeypatch.setattr(progress, "report_progress", send_interrupt)
    # A process that was started in the background ignores interrupts.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            tn.duplicates(names[:1000], characters=3)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(calls) < 100


def test_score_pairs_equals_the_dense_product(each_backend):
    dense = np.array([[1.0, 0, 2], [0, 0, 0], [0, 3, 4]])
    matrix = CSRMatrix(
        np.array([0, 2, 2, 4]), np.array([0, 2, 1, 2], np.int32), dense[dense > 0], 3
    )
    left, right = np.array([0, 0, 1, 2, 0, 2]), np.array([0, 2, 0, 0, 1, 2])
    scores = neighbors.score_pairs(matrix, left, matrix, right)
    assert scores.tolist() == (dense @ dense.T)[left, right].tolist()
