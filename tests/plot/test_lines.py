from math import log, nan

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import tfidf_nb as tn
from tests.plot.reading import LONG_LABEL_DOCS, find_layout_defects, get_texts, render_texts

YEARS = pd.DataFrame(
    {
        "year": [2000, 1990, 1990, None, 2000],
        "text": ["war war", "tax cut", "no new tax tax on tea", "tax", ""],
    }
)


def plot_fox_trend(when, text="fox", **keywords):
    return tn.plot.trend(pd.DataFrame({"when": when, "text": text}), "fox", "when", **keywords)


def get_y_values(ax):
    return ax.lines[0].get_ydata().tolist()


@pytest.mark.parametrize(
    ("values", "tax"),
    [("rate", 1000 * 3 / 8), ("count", 3), ("tfidf", (1 / 2 + 2 / 6) / 2 * log(4 / 3))],
)
def test_trend_aggregates_documents_by_year(values, tax):
    ax = tn.plot.trend(YEARS, ["war", "tax"], "year", values=values)
    assert get_texts(ax.get_legend().get_texts()) == ["war", "tax"]
    assert ax.lines[1].get_xydata() == approx(np.array([[1990, tax], [2000, 0]]))
    assert "1 document with no value" in ax.figure.get_supxlabel()


@pytest.mark.parametrize(
    "values_over",
    [
        pd.to_datetime(["2021-01-01", "2020-01-01"]),
        pd.to_datetime(["2021-01-01", "2020-01-01"], utc=True),
        pd.to_datetime(["2021-01-01", "2020-01-01"]).date,
        pd.PeriodIndex(["2021Q1", "2020Q1"], freq="Q"),
        pd.Categorical(["autumn", "spring"], ["spring", "summer", "autumn"], ordered=True),
        pd.array([2, 1], "Int64"),
        ["2021-01", "2020-12"],
        ["15/03/2021", "20/01/2021"],
        ["2015-02-24 11:35:52 -0800", "2015-02-24 12:00:00 +0100"],
    ],
)
def test_trend_sorts_bins_by_parsed_value(values_over):
    ax = tn.plot.trend(pd.DataFrame({"when": values_over, "text": ["a b", "a"]}), "a", "when")
    render_texts(ax)
    assert ax.lines[0].get_ydata().tolist() == [1000, 500]


def test_trend_keeps_corpus_order_for_other_text():
    ax = tn.plot.trend(
        pd.DataFrame({"when": ["9 May", "10 May"], "text": ["a b", "a"]}), "a", "when"
    )
    assert ax.lines[0].get_ydata().tolist() == [500, 1000]


@pytest.mark.parametrize(
    ("over", "name"),
    [
        (None, "document"),
        ("year", "year"),
        (["year"], "year"),
        (YEARS["year"].rename("when"), "when"),
        (np.arange(5), ""),
    ],
)
def test_trend_x_label_is_column_name(over, name):
    assert tn.plot.trend(YEARS, "tax", over).get_xlabel() == name


@pytest.mark.parametrize(
    "when",
    [
        range(301),
        range(0, 3000, 3),
        pd.date_range("2020-01-20", periods=1000),
        [f"part {n}" for n in range(301)],
    ],
)
@pytest.mark.parametrize(("values", "expected"), [("count", 1), ("rate", 1000)])
def test_merged_bins_keep_constant_series_constant(when, values, expected):
    ax = plot_fox_trend(when, values=values)
    assert set(get_y_values(ax)) == {expected}
    assert len(get_y_values(ax)) <= 100
    assert "pooled by" in ax.figure.get_supxlabel()


def test_partial_bin_total_is_disconnected_from_line():
    ax = plot_fox_trend(range(1990, 2011), values="count", freq=10)
    assert get_y_values(ax) == approx([10, 10, nan], nan_ok=True)
    assert ax.collections[0].get_offsets().tolist() == [[2010, 1]]
    assert "only in part" in ax.figure.get_supxlabel()


@pytest.mark.parametrize("values", ["rate", "count", "tfidf"])
@pytest.mark.parametrize("freq", [None, "M"])
def test_empty_bins_break_line(values, freq):
    ax = plot_fox_trend(["2020-01", "2020-02", "2020-04", "2020-05"], values=values, freq=freq)
    assert np.isnan(get_y_values(ax)).tolist() == [False, False, True, False, False]


def test_isolated_point_has_marker():
    [line] = plot_fox_trend([*range(50), 60], freq=1).lines
    assert line.get_xydata()[line.get_markevery()].tolist() == [[60, 1000]]


def test_sparse_bin_has_short_bar_and_hollow_marker():
    ax = plot_fox_trend([1, 2, 3], ["fox" + " owl" * 99, "fox owl owl", "owl " * 80])
    [inset] = ax.child_axes
    tops = [segment[1].tolist() for segment in inset.collections[0].get_segments()]
    assert tops == [[1, 100], [2, 3], [3, 80]]
    assert ax.collections[0].get_offsets().tolist() == [[2, approx(1000 / 3)]]
    assert "at most 3 words" in ax.figure.get_supxlabel()


def test_token_count_inset_is_inside_axes_below_lines():
    ax = plot_fox_trend([1, 2], ["fox", "owl"], ax=plt.subplots()[1])
    render_texts(ax)
    inset = ax.child_axes[0].bbox
    assert inset.y0 == approx(ax.bbox.y0)
    assert inset.y1 < ax.transData.transform((1, 0))[1]
    assert [tick for tick in ax.get_yticks() if ax.get_ylim()[0] <= tick < 0] == []


def test_two_trends_share_one_token_count_inset():
    [inset] = plot_fox_trend([1, 2], ax=plot_fox_trend([1, 2], "fox owl jay")).child_axes
    assert (len(inset.collections), get_texts(inset.get_yticklabels())) == (2, ["3 words"])


def test_few_days_get_date_tick_labels():
    ax = plot_fox_trend(["26-Oct-12", "25-Oct-12"])
    assert get_texts(ax.get_xticklabels()) == ["2012-10-25", "2012-10-26"]


def test_absent_term_is_listed_in_note():
    ax = tn.plot.trend(YEARS, ["tax", "taxx", {"$a_$": ["owl"]}], "year")
    assert "In no document: 'taxx', '$a_$'." in ax.figure.get_supxlabel()
    assert not find_layout_defects(ax)


def test_count_axis_has_integer_ticks():
    assert not (tn.plot.trend(["a b", "b"], "a", values="count").get_yticks() % 1).any()


def test_many_lines_have_no_clipped_or_overlapping_text():
    assert find_layout_defects(tn.plot.trend(LONG_LABEL_DOCS, [f"w{n}" for n in range(30)])) == []


def test_few_weeks_are_labelled_by_first_day():
    table = pd.DataFrame({"when": ["2024-01-07", "2024-01-08"], "text": "fox"})
    ax = tn.plot.trend(table, "fox", "when", freq="W")
    assert get_texts(ax.get_xticklabels()) == ["2024-01-01", "2024-01-08"]


def test_groups_are_drawn_as_percentages_or_counts():
    table = pd.DataFrame({"year": [1, 1, 1, 1, 2], "stars": [5, 5, 5, 1, 1], "text": "tea"})
    ax = tn.plot.trend(table, over="year", groups="stars")
    actual = {line.get_label(): line.get_ydata().tolist() for line in ax.lines}
    assert actual == {"stars 1": [25, 100], "stars 5": [75, 0]}
    assert ax.get_ylabel() == "% of documents"
    ax = tn.plot.trend(table, over="year", groups="stars", values="count")
    assert [line.get_ydata().tolist() for line in ax.lines] == [[1, 1], [3, 0]]
    with pytest.raises(ValueError, match="values='tfidf'"):
        tn.plot.trend(table, over="year", groups="stars", values="tfidf")
