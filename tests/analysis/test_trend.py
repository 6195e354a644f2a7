import datetime as dt
from decimal import Decimal
from math import log, nan

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx  # noqa: PT013

import tfidf_nb as tn

YEARS = pd.DataFrame(
    {
        "year": [2000, 1990, 1990, None, 2000],
        "text": ["war war", "tax cut", "no new tax tax on tea", "tax", ""],
    }
)
SEASONS = pd.CategoricalDtype(["spring", "summer", "autumn"], ordered=True)


def make_table(values):
    """Return a table whose first row has one fox, whose second has two, and so on."""
    return pd.DataFrame({"when": values, "text": ["fox " * (n + 1) for n in range(len(values))]})


def compute_fox_trend(values, **keywords):
    return tn.trend(make_table(values), "fox", "when", **keywords)


def test_trend_aggregates_documents_with_equal_values():
    table = tn.trend(YEARS, ["war", "tax"], "year")
    assert list(table) == ["year", "term", "documents", "count", "rate", "tfidf"]
    assert table.iloc[:, :4].to_numpy().tolist() == [
        [1990, "war", 2, 0],
        [1990, "tax", 2, 3],
        [2000, "war", 1, 2],
        [2000, "tax", 1, 0],
    ]
    assert table["rate"].tolist() == [0, 375, 1000, 0]
    assert table["tfidf"].tolist() == approx([0, (1 / 2 + 2 / 6) / 2 * log(4 / 3), log(4), 0])


@pytest.mark.parametrize(
    "values",
    [
        ["15/03/2021", "20/01/2021", "18/02/2021"],
        ["03/15/2021", "01/02/2021", "02/01/2021"],
        ["01.03.2021", "02.01.2021", "18.02.2021"],
        ["1-Jan-19", "31-Jul-18", "2-Aug-18"],
        ["1/13/21 9:05", "12/1/20 10:30", "1/2/21 8:00"],
        ["1/13/2021 1:05 PM", "1/13/2021 12:05 AM", "1/13/2021 11:30 AM"],
        ["01/2021", "11/2020", "12/2020"],
        ["Sept 2nd, 1861", "March 4th, 1861", "1 April 1861"],
        ["Jan-19", "Jul-18", "Aug-18"],
        ["2021/11/1", "2021/9/1", "2021/10/1"],
        ["2020 Mar", "2020 Jan", "2020 Feb"],
        ["June 2020", "April 2020", "May 2020"],
        ["May 3, 1861", "March 4, 1861", "April 12, 1861"],
        ["2020-10", "2020-1", "2020-2"],
        ["2020-01-02", "2020-01-01", "2020-01-01T10:00:00"],
        ["2015-02-24 11:35:52 -0800", "2015-02-24 12:00:00 +0100", "2015-02-24 11:15:00 -0800"],
        [
            "Wed Oct 10 20:19:24 +0000 2018",
            "Tue Oct 02 20:19:24 +0000 2018",
            "Fri Oct 05 20:19:24 +0000 2018",
        ],
        ["20210301", "20201231", "20210102"],
        ["Q1 2021", "Q3 2020", "Q4 2020"],
        ["2021-Q1", "2020Q3", "2020 Q4"],
        ["2001", "1999", " 2000"],
        ["1215", "987", "1066"],
        ["10", "2", "9"],
        ["03.2021", "12.2020", "01.2021"],
        ["1000.5", "-3", "1000.25"],
        ["2020.10", "2020.1", "2020.2"],
        [1901, "1789", 1865],
        pd.Categorical(["10", "2", "9"]),
        pd.Categorical(["5+", "1", "2"], ["1", "2", "5+"], ordered=True),
        ["2019-20", "2009-10", "2011-12"],
        ["2020-W10", "2019-W52", "2020-W2"],
        ["202012", "201912", "202001"],
        ["2021-03-15_b.txt", "2021-01-15_c.txt", "2021-02-01_a.txt"],
        ["1600-03-01", "1588-07-29", "1588-08-01"],
        [dt.date(1600, 3, 1), dt.date(1588, 7, 29), dt.date(1588, 8, 1)],
        pd.Categorical(["15/03/2021", "20/01/2021", "18/02/2021"]),
        pd.Categorical(["autumn", "spring", "summer"], dtype=SEASONS),
        pd.Categorical(["autumn", "spring", "summer"], SEASONS.categories),
        pd.Categorical([1, 3, 2], [3, 2, 1], ordered=True),
        pd.to_datetime(["2021", "2019", "2020"], utc=True),
        [dt.date(2021, 1, 1), dt.date(2019, 1, 1), dt.date(2020, 1, 1)],
        pd.array([3, 1, 2], pd.ArrowDtype(pa.timestamp("s"))),
        pd.PeriodIndex(["2021Q1", "2020Q1", "2020Q2"], freq="Q"),
        pd.array([10, 8, 9], "Int64"),
        pd.to_timedelta([10, 8, 9], "s"),
        [Decimal(10), Decimal(8), Decimal(9)],
        ["March", "January", "February"],
        ["Dec", "sept.", "OCT"],
        ["Friday", "Mon", "Tues"],
    ],
    ids=lambda values: str(values[0]),
)
def test_trend_sorts_bins_by_parsed_value(values):
    assert compute_fox_trend(values)["count"].tolist() == [2, 3, 1]


@pytest.mark.parametrize(
    "values",
    [
        ["9 May", "10 May", "1 June"],
        ["2001 A Space Odyssey", "1984", "1066 and All That"],
        ["1.9.10", "1.10.11", "1.2.12"],
        ["Marshall 1947", "Mayflower 1620", "Augustus 1014"],
        ["3.9", "3.10", "3.1"],
        ["3:16", "1:1", "2:22"],
        ["Smith 2019", "Li 2018", "Mai 2017"],
        ["b", 1, "a"],
        ["Nov", "Dec", "Jan"],
        ["May", "April", "Ann"],
        pd.Categorical(["one", "two", "three"]),
    ],
)
def test_trend_keeps_corpus_order_for_other_text(values):
    assert compute_fox_trend(values)["when"].tolist() == list(values)


@pytest.mark.parametrize("source", ["index", "id", "by", "values"])
def test_trend_keeps_category_order_from_any_source(source):
    table = make_table(pd.Categorical(["autumn", "spring", "summer"], dtype=SEASONS))
    if source == "index":
        result = tn.trend(table.set_index("when"), "fox")
    elif source == "values":
        result = tn.trend(table.text, "fox", table["when"].array)
    else:
        result = tn.trend(table, "fox", "when", **{source: "when"})
    assert result.iloc[:, 0].tolist() == ["spring", "summer", "autumn"]


def test_trend_drops_missing_values_and_merges_equal_dates():
    assert compute_fox_trend(["2020-1-2", "", None, "2020-01-02"])["count"].tolist() == [1 + 4]
    assert compute_fox_trend([1.5, "", 1.2])["count"].tolist() == [3, 1]
    assert compute_fox_trend(["2020", " ", "2019"])["count"].tolist() == [3, 1]
    assert compute_fox_trend([1, np.inf, nan], freq=1)["count"].tolist() == [1]


def test_trend_empty_period_has_missing_rate():
    table = compute_fox_trend(["2021-03-15", "2021-01-20", "2021-01-31"], freq="M")
    assert table["when"].astype(str).tolist() == ["2021-01", "2021-02", "2021-03"]
    assert table[["documents", "count"]].to_numpy().tolist() == [[2, 5], [0, 0], [1, 1]]
    assert table["rate"].tolist() == approx([1000, nan, 1000], nan_ok=True)


@pytest.mark.parametrize(
    ("values", "freq", "names", "counts"),
    [
        ([1999, 1990, 2011], 10, ["1990", "2000", "2010"], [3, 0, 3]),
        ([0.3, 0.39, 0.2], 0.1, ["0.2", "0.3"], [3, 3]),
        ([-1, 0, 1], 2, ["-2", "0"], [1, 5]),
        (["1799-12-31", "1800-01-01", "1819-01-01"], "20Y", ["1780", "1800"], [1, 5]),
        (["2020-06-30", "2020-01-01", "2020-07-01"], "6M", ["2020-01", "2020-07"], [3, 3]),
        (
            ["2024-01-07", "2024-01-08"],
            "W",
            ["2024-01-01/2024-01-07", "2024-01-08/2024-01-14"],
            [1, 2],
        ),
        (["2015-02-24 23:35:52 -0800"], "D", ["2015-02-24"], [1]),
        (pd.Categorical([2001, 1990], ordered=True), 10, ["1990", "2000"], [2, 1]),
        (pd.Categorical(["2020-02", "2020-01"], ordered=True), "Y", ["2020"], [3]),
        (["1066", "987", "", "1001"], 100, ["900", "1000"], [2, 5]),
    ],
)
def test_trend_freq_aligns_bins_to_round_boundaries(values, freq, names, counts):
    table = compute_fox_trend(values, freq=freq)
    assert (table["when"].astype(str).tolist(), table["count"].tolist()) == (names, counts)


@pytest.mark.parametrize(
    ("over", "name"),
    [(None, "document"), (["year"], "year"), (YEARS.year.rename("t"), "t"), (np.arange(5), "over")],
)
def test_trend_first_column_is_named_after_over(over, name):
    assert tn.trend(YEARS, "tax", over).columns[0] == name


@pytest.mark.parametrize(
    ("values", "freq", "error", "message"),
    [
        (["01/02/2021", "03/04/2021"], None, ValueError, "'when'.*ambiguous.*pd.to_datetime"),
        (["1/2/21", "3/4/21"], None, ValueError, "day and the month are ambiguous"),
        (["21-03-15", "20-04-16"], None, ValueError, "ambiguous"),
        (["31-Jul-65", "31-Jul-75"], None, ValueError, "'31-Jul-65'.*century"),
        (["13/01/2021", "01/13/2021", "14/01/2021"], None, ValueError, "'01/13/2021' cannot be"),
        (["2021-01-01", "2021-01-02", "unknown"], None, ValueError, "'unknown' cannot be read"),
        ([[1], [2]], None, TypeError, "over='when' contains lists"),
        ([None, None], None, ValueError, "over='when' has no value"),
        (["2021-01-01"], "monthly", ValueError, "freq='monthly' is not a pandas period"),
        (["2021-01-01"], "MS", ValueError, "freq='MS'.*\"M\""),
        (["2021-01-01"], "0M", ValueError, "freq='0M'"),
        (["2021-01-01"], 10, TypeError, "freq=10 must be a pandas period"),
        (["2001-01-01", "2021-01-01"], "s", ValueError, "limit is 100,000"),
        ([1990, 2000], "Y", TypeError, "freq='Y'.*give a width"),
        ([20210105, 20210203], "M", TypeError, "stand for dates.*pd.to_datetime"),
        ([1990, 2000], 0, ValueError, "freq=0 must be a number above 0"),
        ([1990, 2000], 1e-300, ValueError, "limit is 100,000"),
        (["a", "b"], "M", TypeError, "neither dates nor numbers"),
        (["c. 1800", "c. 1790"], 10, TypeError, "'when'.*'c. 1800', so freq=10 cannot"),
        (["1865", "1789", "n.d."], None, ValueError, "'when'.*'n.d.' is not.*pd.to_numeric"),
        (["1865", "1862?"], 10, ValueError, r"'1862\?' is not"),
        ([1865, "c. 1800", 1789], None, ValueError, "'c. 1800' is not"),
        (["20210301", "20201231", "n.d."], None, ValueError, "'n.d.' cannot be read"),
    ],
)
def test_trend_invalid_over_or_freq_raises(values, freq, error, message):
    with pytest.raises(error, match=message):
        compute_fox_trend(values, freq=freq)


def test_trend_invalid_argument_error_names_it():
    with pytest.raises(ValueError, match=r"over='count' has the name"):
        tn.trend(YEARS.rename(columns={"year": "count"}), "tax", "count")
    with pytest.raises(ValueError, match="several columns"):
        tn.trend(YEARS.assign(n=1), "tax", ["year", "n"])
    with pytest.raises(ValueError, match=r"terms=.. is empty"):
        tn.trend(YEARS, [], "year")


def test_trend_accepts_phrases_patterns_and_dicts():
    docs = ["red fox, red foxes", "owl and fox"]
    assert tn.trend(docs, ["red fox", "fox*"])["count"].tolist() == [1, 2, 0, 1]
    table = tn.trend(docs, {"beasts": ["fox*", "fox", "owl"]})
    assert table[["term", "rate"]].to_numpy().tolist() == [["beasts", 500], ["beasts", 2000 / 3]]


GROUPED = pd.DataFrame(
    {
        "date": ["2024-01-05", "2024-01-20", "2024-01-21", "2024-03-02", "2024-03-09", None],
        "stars": [5, 1, 5, 1, 3, 5],
        "text": ["good tea", "bad tea", "good", "bad", "", "undated"],
    }
)


def test_groups_give_documents_and_share_by_period():
    table = tn.trend(GROUPED, over="date", groups="stars", freq="M")
    assert list(table) == ["date", "group", "documents", "share"]
    assert table.date.astype(str).tolist() == ["2024-01"] * 2 + ["2024-02"] * 2 + ["2024-03"] * 2
    assert table.group.tolist() == [1, 5] * 3
    assert table.documents.tolist() == [1, 2, 0, 0, 1, 0]
    np.testing.assert_allclose(table.share, [1 / 3, 2 / 3, np.nan, np.nan, 1, 0])
    assert tn.trend(GROUPED[::-1], over="date", groups="stars", freq="M").equals(table)


def test_topic_model_as_groups_agrees_with_crosstab():
    model = tn.fit_topics(GROUPED[:4], n=2)
    table = tn.trend(GROUPED[:4], over="stars", groups=model)
    expected = pd.crosstab(GROUPED.stars[:4], model.assignments.topic, normalize="index").stack()
    assert table.set_index(["stars", "group"]).share.to_dict() == expected.to_dict()


@pytest.mark.parametrize("arguments", [{}, {"terms": "tea", "groups": "stars"}])
def test_exactly_one_of_terms_and_groups_is_required(arguments):
    with pytest.raises(TypeError, match="either terms="):
        tn.trend(GROUPED, over="date", **arguments)


@pytest.mark.parametrize(
    "expected",
    [["Week 2", "Week 10", "week 11"], ["FY9", "FY21", "FY22"], ["1980s", "1990s", "2000s"]],
)
def test_numbered_periods_are_in_numeric_order(expected):
    assert tn.trend(["tea"] * 3, "tea", pd.Series(expected[::-1])).over.tolist() == expected


@pytest.mark.parametrize(
    "values",
    [
        ["mars", "janvier", "février"],
        ["3 mars", "1 janvier"],
        ["Spring 2021", "Fall 2020"],
        ["H1 2021", "H2 2020"],
        ["2 days ago", "a week ago"],
        ["Reviewed in the US on May 3, 2021", "Reviewed in the UK on April 1, 2020"],
    ],
)
def test_text_that_resembles_dates_raises_unless_ordered(values):
    texts = ["tea"] * len(values)
    with pytest.raises(ValueError, match="cannot be put in time order"):
        tn.trend(texts, "tea", pd.Series(values))
    ordered = pd.Series(pd.Categorical(values, values[::-1], ordered=True))
    assert tn.trend(texts, "tea", ordered).over.tolist() == values[::-1]
