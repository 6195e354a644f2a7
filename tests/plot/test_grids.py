from math import log, sqrt

import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import tfidf_nb as tn
from tests.plot.reading import FOX, find_layout_defects, get_texts


def test_heatmap_keeps_term_order():
    ax = tn.plot.heatmap(FOX, ["red", "fox", "unicorn"], documents=["Doc4", "Doc2"])
    assert get_texts(ax.get_xticklabels()) == ["red", "fox", "unicorn"]
    expected = [[log(5) / 8, 2 / 8 * log(5 / 4), 0], [0, 0, 0]]
    assert ax.images[0].get_array().data == approx(np.array(expected))


def test_heatmap_selects_nonzero_terms_in_document_order():
    ax = tn.plot.heatmap(["the z z y", "the a"])
    assert get_texts(ax.get_xticklabels()) == ["z", "y", "a"]


def test_similarity_draws_cosines():
    ax = tn.plot.similarity(["a b", "a", "c"], weighting=tn.Weighting(idf=None))
    expected = np.array([[-1, 1 / sqrt(2), 0], [1 / sqrt(2), -1, 0], [0, 0, -1]])
    assert ax.images[0].get_array().filled(-1) == approx(expected)


def test_similarity_stays_square_with_title():
    ax = tn.plot.similarity(FOX)
    ax.set(title="Title", xlabel="Label")
    assert find_layout_defects(ax) == []
    assert ax.bbox.width == approx(ax.bbox.height)


def test_similarity_of_copies_is_one():
    assert tn.plot.similarity(["red fox runs"] * 2).images[0].get_array()[0, 1] == approx(1)


@pytest.mark.parametrize(("word_count", "tied"), [(29, False), (30, True)])
def test_heatmap_notes_truncated_tie(word_count, tied):
    ax = tn.plot.heatmap([" ".join(f"w{n}" for n in range(word_count)), "owl"])
    assert ("tied" in ax.figure.get_supxlabel()) == tied


def test_colorbar_does_not_overlap_other_axes():
    left, right = plt.subplots(1, 2, figsize=(9, 3))[1]
    colorbar = tn.plot.heatmap(FOX, ax=left).images[0].colorbar.ax
    assert colorbar.get_tightbbox().x1 < right.bbox.x0
