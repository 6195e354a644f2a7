"""Each formula against hand arithmetic, and its printed form against its result."""

import dataclasses
import math
import re
from math import log as ln
from math import log10, sqrt

import pytest

import tfidf_nb as tn
from tfidf_nb import Weighting
from tfidf_nb.weighting.formulas import IDF, NORM, TF

DOCS = ["red red fox", "red owl", "red owl elk elk"]


def score_elk(weighting):
    """Elk is twice in the third document, of 4 words and 3 terms, and nowhere else."""
    return tn.tfidf(DOCS, "elk", weighting=weighting).iloc[2]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("textbook", 0.366204),
        ("sklearn", 0.646129),
        ("gensim", 1),
        ("bm25", 0.445831),
        ("c-tfidf", 0.462098),
    ],
)
def test_named_weighting_matches_hand_calculation(each_backend, name, expected):
    assert tn.tfidf(DOCS, "fox", weighting=name).tfidf[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("tf", "expected"),
    [
        ("raw", 2),
        ("relative", 2 / 4),
        ("binary", 1),
        ("log", 1 + ln(2)),
        ("log_average", (1 + ln(2)) / (1 + ln(4 / 3))),
        ("augmented", 1),
        ("sqrt", sqrt(2)),
        ("bm25", 2 / (2 + 1.2 * (0.25 + 0.75 * 4 / 3))),
    ],
)
def test_tf_matches_hand_calculation(tf, expected):
    assert list(tn.tfidf(DOCS, "elk", weighting=Weighting(tf=tf)).tf) == pytest.approx(
        [0, 0, expected]
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"idf": "smooth"}, ln(4 / 2) + 1),
        ({"idf": "probabilistic"}, ln(2)),
        ({"idf": "bm25"}, ln(1 + 2.5 / 1.5)),
        ({"idf": "c-tfidf"}, ln(1 + 3 / 2)),
        ({"idf": None}, 1),
        ({"base": 10}, log10(3)),
        ({"base": 3}, 1),
    ],
)
def test_idf_matches_hand_calculation(settings, expected):
    assert score_elk(Weighting(**settings)).idf == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"norm": "l1"}, 4),
        ({"norm": "l2"}, sqrt(6)),
        ({"norm": "pivoted"}, 0.75 * (sqrt(5) + sqrt(2) + sqrt(6)) / 3 + 0.25 * sqrt(6)),
        ({"norm": "pivoted", "pivot": 10, "slope": 0.5}, 5 + sqrt(6) / 2),
        ({"norm": "pivoted_unique"}, 0.75 * 7 / 3 + 0.25 * 3),
        ({"norm": "characters"}, sqrt(15)),
    ],
)
def test_norm_matches_hand_calculation(settings, expected):
    row = score_elk(Weighting(tf="raw", idf=None, **settings))
    assert (row.norm, row.tfidf) == pytest.approx((expected, 2 / expected))


def test_zero_vector_has_norm_one():
    row = tn.tfidf(["red", "red fox"], weighting="gensim").iloc[0]
    assert (row.norm, row.tfidf) == (1, 0)


def test_smart_letters_select_formulas():
    """Under lnc the weights are 1, 1 and 1 + log10(2), over a norm of 1.92."""
    table = tn.tfidf(["car insurance auto insurance", "x"], weighting=Weighting.smart("lnc"))
    assert list(table.tfidf[:3].round(2)) == [0.52, 0.52, 0.68]
    assert score_elk(Weighting.smart("ntn")).tfidf == pytest.approx(2 * log10(3))


def test_weighting_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Weighting().tf = "raw"


@pytest.mark.parametrize(
    "settings",
    [{"tf": tf} for tf in TF]
    + [{"idf": idf, "base": 2} for idf in IDF]
    + [{"norm": n} for n in NORM],
    ids=str,
)
def test_printed_equations_evaluate_to_results(settings):
    text = repr(tn.explain([*DOCS, "x", "y"], "owl", weighting=Weighting(**settings)))
    equations = re.findall(r"^   (?:document \d  )?((?!DF).+) = ([\d.]+)$", text, re.MULTILINE)
    assert len(equations) >= 5
    names = {"ln": ln, "log2": math.log2, "sqrt": sqrt, "floor": math.floor}
    for left, right in equations:
        python = left.replace("×", "*").replace("−", "-").replace("√", "sqrt")
        assert eval(python, names) == pytest.approx(float(right), abs=5e-4)
