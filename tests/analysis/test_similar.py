"""`similar`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfidf_nb as tn
from tests.analysis.brute_force import (
    BINARY_OPTIONS,
    DOCS,
    THRESHOLDS,
    normalize_dense_rows,
    select_top_pairs,
)


def test_similar_copies_score_one():
    actual = tn.similar(["red fox runs"] * 2)
    assert (list(actual.neighbor), list(actual.similarity)) == ([1, 0], [1, 1])


def test_similar_one_token_difference_matches_hand_calculation():
    actual = tn.similar(["red fox runs home", "red fox runs away"])
    assert list(actual.similarity) == pytest.approx([3 / (3 + (np.log(3 / 2) + 1) ** 2)] * 2)
    assert actual.similarity[0] == pytest.approx(0.602975, abs=1e-6)


@given(
    DOCS,
    st.integers(1, 5) | st.just(10**12),
    st.sampled_from(["textbook", "sublinear", "bm25", tn.Weighting(**BINARY_OPTIONS)]),
    st.just(0) | THRESHOLDS,
)
def test_similar_equals_brute_force(
    each_search_strategy, tiny_batches, docs, n, weighting, min_similarity
):
    docs = ["a b", "c", *docs, "a b"]
    vectors = normalize_dense_rows(tn.matrix(docs, weighting=weighting))
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 0)
    expected = select_top_pairs(cosines, n, min_similarity)
    actual = tn.similar(docs, n=n, weighting=weighting, min_similarity=min_similarity)
    assert list(zip(actual.document, actual.neighbor, strict=True)) == expected
    assert list(actual.similarity) == pytest.approx([cosines[pair] for pair in expected])
    single_document = tn.similar(docs, 0, n, weighting=weighting, min_similarity=min_similarity)
    assert single_document.equals(actual[actual.document == 0])


@pytest.mark.parametrize("shared", range(1, 10))
def test_similar_keeps_pair_at_threshold(each_search_strategy, shared):
    docs = [[f"w{i}" for i in range(start, start + 10)] for start in (0, 10 - shared)]
    actual = tn.similar(docs, min_similarity=shared / 10, weighting=tn.Weighting(**BINARY_OPTIONS))
    assert list(actual.similarity >= shared / 10) == [True, True]
    assert tn.similar(
        docs, min_similarity=shared / 10 + 1e-9, weighting=tn.Weighting(**BINARY_OPTIONS)
    ).empty


def test_similar_shared_lists_top_contributions(each_backend):
    actual = tn.similar(["the owl fox fox", "the owl fox elk", "the"], 0, weighting="textbook")
    assert actual[["neighbor", "shared"]].to_numpy().tolist() == [[1, "fox, owl"]]


def test_similar_unknown_label_suggests_close_matches():
    with pytest.raises(KeyError, match="Did you mean 'Doc4'"):
        tn.similar(tn.datasets.fox(), "doc 4")
