from math import log

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import tfidf_nb as tn
from tests.plot.reading import LONG_LABEL_DOCS, find_layout_defects, get_texts, render_texts

SIDES = pd.DataFrame(
    {"side": [2, 1, 3], "text": ["war war war tax", "tax tax tax war tea", "war war sea sea"]}
)


def test_tf_vs_idf_labels_points_at_their_coordinates():
    ax = tn.plot.tf_vs_idf(["a a a b c", "c"], 0, 2)
    assert {text.get_text(): text.xy for text in ax.texts} == {
        "a": approx((log(2), 3 / 5)),
        "b": approx((log(2), 1 / 5)),
    }
    assert [0, 1 / 5] in ax.lines[0].get_xydata().tolist()


def test_contrast_plots_terms_at_their_rates():
    ax = tn.plot.contrast(SIDES, "side")
    rates = {"tax": (125, 600), "tea": (0, 200), "war": (625, 200), "sea": (250, 0)}
    assert {text.get_text(): text.xy for text in ax.texts} == rates
    assert set(map(tuple, ax.collections[0].get_offsets().tolist())) == set(rates.values())
    assert ax.get_ylabel() == "side 1 (1 document)\nuses per 1,000 words"
    assert ax.get_xlabel().startswith("the rest (2 documents)")
    assert "first of 3 groups" in ax.figure.get_supxlabel()


def test_contrast_shows_terms_with_zero_rate():
    ax = tn.plot.contrast(SIDES, "side")
    assert {"tea", "sea"} <= set(get_texts(render_texts(ax)))
    positions = ax.transData.transform(ax.collections[0].get_offsets())
    assert ax.bbox.padded(-5).count_contains(positions) == 4


def test_contrast_merges_groups_and_counts_documents():
    ax = tn.plot.contrast(SIDES, "side", [1, 2], 1, count="documents")
    assert {text.get_text(): text.xy for text in ax.texts} == {"tax": (0, 100), "sea": (100, 0)}
    assert ax.get_ylabel() == "side 1 + side 2 (2 documents)\n% of documents"
    assert ax.get_xlabel().startswith("side 3 (1 document)")


def test_contrast_labels_nothing_for_equal_rates():
    assert not tn.plot.contrast(["a b", "b a"], ["x", "y"]).texts


def test_scatter_notes_truncated_tie():
    docs = ["a a b c d", "x x x y y z"]
    assert "tied with 2 more" in tn.plot.tf_vs_idf(docs, 0, 2).figure.get_supxlabel()
    assert "tied with 2 more" in tn.plot.contrast(docs, ["p", "q"], n=2).figure.get_supxlabel()
    assert not tn.plot.tf_vs_idf(docs, 1, 2).figure.get_supxlabel()


def test_labels_do_not_overlap_on_real_text(paragraphs):
    halves = np.arange(len(paragraphs)) < len(paragraphs) / 2
    for ax, label_count in [
        (tn.plot.contrast(paragraphs, halves, n=30), 60),
        (tn.plot.tf_vs_idf(LONG_LABEL_DOCS, "short", 32), 32),
    ]:
        assert find_layout_defects(ax) == []
        assert sum(text.get_visible() for text in ax.texts) == label_count


def test_contrast_counts_copies_once():
    pasted = "gravy " + "and so on " * 4
    docs = [pasted] * 7 + ["stale and so on"] * 3 + ["fine and so on"] * 10
    for count in ("words", "documents"):
        ax = tn.plot.contrast(docs, ["bad"] * 10 + ["good"] * 10, n=1, count=count)
        assert [text.get_text() for text in ax.texts] == ["stale", "fine"]
    assert ax.texts[0].xy == (0, 30)


def test_contrast_requires_groups_or_by():
    with pytest.raises(ValueError, match="groups=None gives no sides"):
        tn.plot.contrast(SIDES, None)
    assert tn.plot.contrast(SIDES, None, by="side").get_ylabel().startswith("side 1")


def test_character_ngram_rates_are_not_labelled_as_words():
    for draw, arguments in [(tn.plot.contrast, ["side"]), (tn.plot.trend, ["tax", "side"])]:
        label = draw(SIDES, *arguments, characters=3).get_ylabel()
        assert "word" not in label
        assert label.endswith("runs")
