import re

import numpy as np
import pandas as pd
import pytest

import tfidf_nb as tn
from tests.reporting.helpers import (
    REVIEWS,
    SPAM,
    build_history,
    build_month,
    build_table,
    extract_findings,
    extract_text,
    find_changes,
    render_report,
)


def test_pooling_gives_no_change():
    table = pd.DataFrame({"n": np.arange(3050) // 10, "g": ["a", "b"] * 1525, "text": "fox"})
    report = tn.report(table, groups="g", over="n")
    assert "No clear change was found" in extract_text(report)
    assert len(set(re.findall(r'cy="([\d.]+)"', report._repr_html_()))) == 1
    assert "300–304: 50%, in 50 documents" in extract_text(report)


def test_sparse_bin_is_not_drawn():
    more = pd.DataFrame({"day": ["16/04/2021", None], "stars": 1, "text": "bad"})
    report = tn.report(pd.concat([REVIEWS, more], ignore_index=True), groups="stars", over="day")
    assert "16 Apr 2021: 1 document " in extract_text(report)
    assert report._repr_html_().split("<figure")[1].count("<circle") == 3
    assert "Left out here: 1 document with no day." in extract_text(report)


def test_single_group_or_date_is_stated():
    text = extract_text(tn.report(REVIEWS.assign(g="all", year=2021), groups="g", over="year"))
    assert "There is one group, all, with 300 documents." in text
    assert "All of the text is from 2021" in text


@pytest.mark.parametrize("text", [SPAM, "Awful product"])
@pytest.mark.parametrize("date", ["2022-12-20", "2022-06-20"])
def test_copies_on_one_day_are_named_and_give_no_change(text, date):
    copies = pd.DataFrame({"date": [pd.Timestamp(date)] * 40, "group": "bad", "text": text})
    table = pd.concat([build_table([8] * 12, 50), copies], ignore_index=True)
    assert find_changes(table) == {}
    report = tn.report(table, groups="group", over="date")
    expected = f"document 600 (40 times on {pd.Timestamp(date):%d %b %Y})"
    assert expected in extract_findings(report)["row_quality"]
    assert text not in extract_text(report)


def test_copies_across_months_give_no_change():
    dates = pd.date_range("2022-10-01", periods=90)
    copies = pd.DataFrame({"date": dates, "group": "bad", "text": SPAM})
    assert find_changes(pd.concat([build_table([8] * 12), copies], ignore_index=True)) == {}


def test_by_with_over_uses_rows_as_sample():
    table = build_table([5] * 6 + [40] + [5] * 5)
    table["month"] = table.date.dt.to_period("M").dt.start_time
    findings = extract_findings(tn.report(table, by="month", over="month"))
    assert "“mould” peaks on 1 Jul 2022" in findings["term_peak"]


def test_earlier_change_is_not_attributed_to_latest_period():
    changed = [build_month(month, (60, 40, 100), (2, 4, 4)) for month in (4, 5)]
    findings = extract_findings(render_report(build_history(*changed)))
    assert {"no_latest_change", "group_rise", "measure_fall"} <= findings.keys()
    assert not [kind for kind in findings if kind.startswith("latest")]


def test_latest_month_is_compared_with_twelve_before_it():
    findings = extract_findings(tn.report(build_table([50] * 27 + [5] * 12 + [30]), over="date"))
    expected = "in Apr 2025 than in Apr 2024 – Mar 2025. It rose from 5% to 30%"
    assert expected in findings["latest_term_rise"]


def test_few_final_rows_join_previous_month():
    table = build_history(build_month(4, (60, 40, 100)), build_month(5, (2, 0, 0)))
    assert "in Apr 2024 – May 2024." in extract_findings(render_report(table))["latest_group_rise"]
