import re

import numpy as np
import pandas as pd
import pytest

import tfidf_nb as tn
from tests.reporting.helpers import (
    SPAM,
    build_history,
    build_month,
    extract_findings,
    extract_text,
    render_report,
)


def test_means_are_shown_by_group_and_period():
    text = extract_text(render_report(build_history(build_month(4, ratings=(4, 2, 4)))))
    assert "average rating 3.8" in text
    assert "battery 160 (33%) 3.5 33% → 33% 4.0 → 2.0 ▼" in text
    assert "Jan 2024 Feb 2024 Mar 2024 Apr 2024 All 4.0 4.0 4.0 3.3" in text
    assert "battery 4.0 4.0 4.0 2.0" in text


def test_copies_give_no_measure_finding():
    copies = pd.DataFrame(
        {"date": ["2024-03-20"] * 60, "subject": "refund", "rating": 1, "text": SPAM}
    )
    findings = extract_findings(render_report(build_history(copies)))
    assert not [kind for kind in findings if "measure" in kind]


def test_terms_of_low_ratings_are_finding():
    table = build_history()
    table.loc[:29, "rating"] = 1
    table.loc[:29, "text"] += " awful"
    finding = extract_findings(tn.report(table, measure="rating"))["measure_terms"]
    assert "Documents that say “awful” average 1.0, against 4.0 for the rest." in finding


def test_measure_that_defines_groups_is_no_finding():
    report = tn.report(build_history(), groups="rating", measure="rating")
    assert "measure_group" not in extract_findings(report)


@pytest.mark.parametrize("layout", [{"groups": "team"}, {"by": "team"}])
@pytest.mark.parametrize("dtype", ["float64", "Int64", "str", "category"])
def test_missing_values_are_skipped_and_small_means_withheld(layout, dtype):
    pay = pd.Series([100, 200, 600, None, 84_123], dtype="Int64").astype(dtype)
    table = pd.DataFrame({"team": list("aaaab"), "pay": pay, "text": "tea"})
    text = extract_text(tn.report(table, measure="pay", **layout))
    assert "a 4 (80%) 300 b 1 (20%) –" in text
    assert re.search("leave out 1 (document|row) with no pay", text)
    assert "84,123" not in text


def test_measure_name_is_escaped():
    table = build_history(build_month(4, ratings=(4, 2, 4))).rename(columns={"rating": "<img>"})
    report = tn.report(table, groups="subject", over="date", measure="<img>")
    assert "<img>" not in report._repr_html_()


@pytest.mark.parametrize(
    ("measure", "error", "message"),
    [
        ("ratings", (KeyError, ValueError), "Did you mean 'rating'"),
        ("subject", TypeError, "measure='subject' contains no numbers"),
        ("date", TypeError, "measure='date' contains no numbers"),
        (["rating", "date"], TypeError, "name of one column"),
        (np.ones(360), TypeError, "name of one column"),
    ],
)
def test_invalid_measure_raises(measure, error, message):
    with pytest.raises(error, match=message):
        tn.report(build_history(), measure=measure)
