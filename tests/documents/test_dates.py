"""Dates that are stored as text."""

import datetime as dt
import itertools
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import tfidf_nb as tn
from tfidf_nb.documents import dates
from tfidf_nb.documents.binning import bin_documents, coarsen_bins
from tfidf_nb.documents.documents import Documents


def get_bin_labels(values, **keywords):
    table = pd.DataFrame({"when": values, "text": "fox"})
    return tn.trend(table, "fox", "when", **keywords)["when"].tolist()


@pytest.mark.parametrize(
    "timestamp_by_string",
    [
        {"17-02-2015 09.05": "2015-02-17 09:05", "24-01-2016 11.35": "2016-01-24 11:35"},
        {"17.02.2015 9.05.30": "2015-02-17 09:05:30", "17.02.2015 11.35.00": "2015-02-17 11:35"},
        {"3 mars 2021": "2021-03-03", "1er avril 2021": "2021-04-01"},
        {"mars 2021": "2021-03-01", "août 2021": "2021-08-01"},
        {"3 mars 21": "2021-03-03", "15 août 21": "2021-08-15"},
        {"3 mars 2021 à 9h05": "2021-03-03 09:05", "3 mars 2021 à 14h30": "2021-03-03 14:30"},
        {"lundi 01/02/2021": "2021-02-01", "mardi 13/04/2021": "2021-04-13"},
        {"3. März 2021": "2021-03-03", "1. Oktober 2021": "2021-10-01"},
        {"9 de marzo de 2021": "2021-03-09", "10 de abril de 2021": "2021-04-10"},
        {"3 марта 2021 г.": "2021-03-03", "1 апреля 2021 г.": "2021-04-01"},
        {"3 listopada 2021": "2021-10-03", "1 studenoga 2021": "2021-11-01"},
        {"2021年9月30日": "2021-09-30", "2021年10月3日": "2021-10-03"},
        {"2021年9月3日 9:05": "2021-09-03 09:05", "2021年9月3日 10:00": "2021-09-03 10:00"},
        {"2021년 9월 30일": "2021-09-30", "2021년 10월 3일": "2021-10-03"},
        {"May 3, 2021 9 AM": "2021-05-03 09:00", "May 3, 2021 4 PM": "2021-05-03 16:00"},
        {
            "May 3, 2021 12:30 AM EST": "2021-05-03 00:30-05:00",
            "May 3, 2021 at 4:00\u202fPM EST": "2021-05-03 16:00-05:00",
        },
        {
            "Fri, 05 Oct 2018 20:19:24 GMT": "2018-10-05 20:19:24Z",
            "Fri, 02 Nov 2018 08:00:00 GMT": "2018-11-02 08:00Z",
        },
        {"2021-03-01T10:00:00.25Z": "2021-03-01 10:00:00.25Z"},
        {"20210301T1135": "2021-03-01 11:35", "20210301113510": "2021-03-01 11:35:10"},
        {"15/03/19": "2019-03-15", "01/02/20": "2020-02-01", "28/01/21": "2021-01-28"},
        {"1.3.21": "2021-03-01", "13.4.21": "2021-04-13"},
        {"Feb 14, 20": "2020-02-14", "Jan 3 '21": "2021-01-03"},
        {"21年9月13日": "2021-09-13", "21年10月3日": "2021-10-03"},
        {"2021-03-01 10:00:00,25": "2021-03-01 10:00:00.25"},
        {"10/Oct/2000:13:55:36 -0700": "2000-10-10 13:55:36-07:00"},
        {"Mon Mar 01 2021 10:00:00 GMT+0100 (Central European Time)": "2021-03-01 10:00+01:00"},
        {"99/12/31": "1999-12-31", "00/01/02": "2000-01-02"},
    ],
    ids=lambda timestamp_by_string: next(iter(timestamp_by_string)),
)
def test_trend_parses_date_strings_in_any_row_order(timestamp_by_string):
    expected = [pd.Timestamp(timestamp) for timestamp in timestamp_by_string.values()]
    for strings in itertools.permutations(timestamp_by_string):
        assert get_bin_labels(strings) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["9:30 AM EST", "12:15 PM EST", "4:00 PM EST"],
        ["4:00 PM EST", "2:00 PM PST"],
        ["9:05", "10:00", "23:59"],
        ["9 May", "10 May", "1 August"],
        ["May 9th", "Aug 1st", "Dec 25th"],
    ],
)
def test_trend_orders_times_and_days_without_a_year(expected):
    for strings in itertools.permutations(expected):
        assert get_bin_labels(strings) == expected


@pytest.mark.parametrize(
    ("strings", "invalid"),
    [
        (["3 Smarch 2021", "4 Smarch 2021"], "3 Smarch 2021"),
        (["3 mars 2021", "4 avril 2021", "inconnu"], "inconnu"),
        (["2021-02-28", "2021-02-30"], "2021-02-30"),
        (["31/02/2021", "30/02/2021"], "30/02/2021"),
        (["Mar 3 10:00:00", "Mar 4 09:00:00"], "Mar 3"),
        (["10:00", "2021-03-01 10:00", "2021-03-02 10:00"], "10:00"),
        (["10月3日", "9月13日"], "10月3日"),
    ],
)
def test_trend_invalid_dates_raise(strings, invalid):
    with pytest.raises(ValueError, match=f"'{invalid}' cannot be read"):
        get_bin_labels(strings)


@pytest.mark.parametrize("separator", "/-.")
def test_trend_year_first_month_raises_with_both_dates(separator):
    strings = [separator.join(["21", "01", f"{day:02}"]) for day in range(1, 32)]
    with pytest.raises(ValueError, match="2001-01-21 or 2021-01-01"):
        get_bin_labels(strings)


@pytest.mark.parametrize("convert", [str, dt.datetime.fromisoformat])
@pytest.mark.parametrize("extra", [[], ["2021-07-01T01:00+09:00"]])
def test_trend_mixed_offsets_are_binned_as_written(convert, extra):
    strings = ["2021-01-31T23:30-05:00", "2021-07-01T00:30-04:00", *extra]
    for values in itertools.permutations(map(convert, strings)):
        months = get_bin_labels(values, freq="M")
        assert (str(months[0]), str(months[-1])) == ("2021-01", "2021-07")


def test_coarsened_bins_follow_dates_as_written():
    strings = [f"2021-{month:02}-01T00:30+09:00" for month in range(1, 13)]
    table = pd.DataFrame({"when": [*strings, "2021-01-31T23:30-05:00"], "text": "fox"})
    bins = bin_documents(Documents.from_input(table), pd.Series([1] * 13).to_numpy(), "when")
    assert coarsen_bins(bins, 12).sizes.tolist() == [2] + [1] * 11


@pytest.mark.parametrize(
    "date_format",
    ["%Y-%m-%dT%H:%M:%S", "%d/%m/%y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%a %b %d %H:%M:%S %Y"],
)
def test_common_formats_do_not_call_dateparser(monkeypatch, date_format):
    monkeypatch.setattr(dates, "DateDataParser", None)
    expected = pd.date_range("2019-01-01", periods=2000, freq="40001s")
    assert get_bin_labels(expected.strftime(date_format)[::-1]) == expected.tolist()


def test_trend_in_threads_does_not_change_warning_filters(monkeypatch):
    columns = [["15/03/2021", "20/01/2021"], ["3 mars 2021", "2 janvier 2021"]] * 8
    get_bin_labels(columns[1])  # An import may add filters of its own.
    enter, callers = warnings.catch_warnings.__enter__, set()

    def record_caller(self):
        callers.add(sys._getframe(1).f_globals["__name__"].partition(".")[0])
        return enter(self)

    monkeypatch.setattr(warnings.catch_warnings, "__enter__", record_caller)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda column: get_bin_labels(column, freq="M"), columns))
    assert [len(months) for months in results] == [3] * 16
    assert callers <= {"pandas"}  # pandas does so in every lookup of a dtype by name.
    assert ("ignore", None, Warning, None, 0) not in warnings.filters
