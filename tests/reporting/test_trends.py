import numpy as np
import pandas as pd
import pytest

import tfidf_nb as tn
from tests.reporting.helpers import (
    DESCRIPTIVE_KINDS,
    build_history,
    build_month,
    build_table,
    extract_findings,
    extract_text,
    find_changes,
    render_report,
)


def test_interior_peak_is_finding():
    days = pd.date_range("2023-01-01", "2023-12-31").repeat(2)
    table = pd.DataFrame({"day": days, "text": [f"tea n{index}" for index in range(730)]})
    assert "No clear change" in extract_text(tn.report(table, groups=["a", "b"] * 365, over="day"))
    table.loc[days.month == 7, "text"] += " mouldy"
    table["g"] = np.where(days.month.isin([6, 7]) & (table.index % 2 == 0), "promo", "usual")
    text = extract_text(tn.report(table, groups="g", over="day"))
    assert "“mouldy” peaks in Jul 2023. 100% of those documents say “mouldy”, against 0%" in text
    assert "promo peaks in Jun 2023, at 50% of the documents, against 0% of the rest." in text
    assert "The average in Jun 2023 – Jul 2023 is 50%." in text
    assert "No clear change" not in text


def test_term_with_low_document_frequency_gives_no_finding():
    texts = [
        f"tea n{index}" + " tear" * (index < 4) + " weak" * (4 <= index < 12)
        for index in range(900)
    ]
    text = extract_text(tn.report(texts, groups=["a"] * 60 + ["b"] * 840))
    assert "a stands out for “weak”." in text
    assert "tear† 7% 0%" in text


def test_peak_is_highest_point_not_most_significant():
    table = build_table([8, 8, 45, 8, 8, 8, 8, 25, 8, 8, 8, 8], [100] * 7 + [1000] + [100] * 4)
    changes = find_changes(table)
    assert changes.keys() == {"group_peak", "term_peak"}
    assert changes["group_peak"] == (
        "bad peaks in Mar 2022, at 45% of the documents, against 8% of the rest. "
        "It also peaks in Aug 2022, at 25%."
    )


def test_wide_peak_states_maximum_and_labels_mean():
    changes = find_changes(build_table([5] * 4 + [40, 50, 45] + [5] * 5))
    assert changes["term_peak"] == (
        "“mould” peaks in Jun 2022. 50% of those documents say “mould”, against 5% of the rest. "
        "The average in May 2022 – Jul 2022 is 45%."
    )


def test_significant_run_below_chart_maximum_is_not_called_peak():
    table = build_table(
        [8, 8, 24, 8, 8, 8, 8, 20, 8, 8, 8, 8], [400, 400, 25] + [400] * 4 + [2000] + [400] * 4
    )
    assert find_changes(table)["group_peak"].startswith("bad is unusually high in Aug 2022, at 20%")


@pytest.mark.parametrize(
    ("percentages", "kind", "expected"),
    [
        ([30] * 4 + [0] * 4 + [30] * 4, "dip", "dips in May 2022 – Aug 2022. 0% of those"),
        ([30, 0, 0, 0, 0, 30], "dip", "dips in Feb 2022 – May 2022."),
        (
            [30] * 11 + [0],
            "fall",
            "less in Dec 2022 than in Jan 2022 – Nov 2022. It fell from 30% to 0%",
        ),
        ([0] + [30] * 11, "rise", "more in Feb 2022 – Dec 2022 than in Jan 2022."),
        (([3] * 11 + [40]) * 2, "peak", "peaks in Dec 2022. 40% .* also peaks in Dec 2023, at 40%"),
        (
            [40] + [3] * 11 + [50],
            "peak",
            "peaks in Jan 2023. 50% .* also peaks in Jan 2022, at 40%",
        ),
        ([2] * 2 + [40] * 8 + [2] * 2, "peak", "The average in Mar 2022 – Oct 2022 is 40%"),
        (list(range(2, 50, 4)), "rise", "is used more"),
    ],
)
def test_change_shape_gives_only_expected_kind(percentages, kind, expected):
    table = build_table(percentages)
    findings = extract_findings(tn.report(table, over="date"))
    # A jump in the last month is also a change in the latest period.
    jump = percentages[-1] - percentages[-2]
    latest = {f"latest_term_{'rise' if jump > 0 else 'fall'}"} if abs(jump) >= 30 else set()
    name = f"latest_term_{kind}" if f"latest_term_{kind}" in latest else f"term_{kind}"
    assert findings.keys() - DESCRIPTIVE_KINDS == {name, *latest}
    assert pd.Series(findings[name]).str.contains(expected).all(), findings
    shuffled = table.sample(frac=1, random_state=0)
    assert extract_findings(tn.report(shuffled, over="date")) == findings


@pytest.mark.parametrize(
    ("percentages", "expected"),
    [
        ([30] * 7 + [5, 5, 15, 5, 5], {"fall"}),
        ([0] * 4 + [50] * 7 + [4], {"peak"}),
        ([20, 20, 60] + [20] * 5 + [2] + [20] * 3, {"peak", "dip"}),
    ],
)
def test_compound_shape_gives_dominant_kinds(percentages, expected):
    findings = extract_findings(tn.report(build_table(percentages, 300), over="date"))
    assert {f"term_{kind}" for kind in expected} <= findings.keys()
    assert "term_rise" not in findings
    assert ("term_dip" in findings) == ("dip" in expected), findings


def test_spike_before_permanent_rise_gives_peak_and_rise():
    changes = find_changes(build_table([2] * 6 + [90] + [30] * 5))
    assert "bad peaks in Jul 2022, at 90%" in changes["group_peak"]
    assert "bad rose from 2% " in changes["group_rise"]


def test_growing_document_length_gives_no_term_change():
    rng = np.random.default_rng(0)
    lengths = np.repeat([5, 10, 20, 40], 300)
    texts = [" ".join(f"w{i}x" for i in rng.integers(100, size=length)) for length in lengths]
    assert "no_change" in extract_findings(tn.report(texts, over=lengths))


def test_growing_outliers_are_finding_with_key_phrases():
    model = tn.fit_topics(build_history(), n=3, text="text")
    texts = [f"gift voucher n{i}x" for i in range(40)]
    vouchers = pd.DataFrame({"date": "2024-04-10", "subject": "", "rating": 4, "text": texts})
    table = build_history(build_month(4), vouchers)
    findings = extract_findings(render_report(table, model))
    assert findings["latest_group_rise"].startswith("Latest (other) rose from ")
    assert findings["latest_group_rise"].endswith("Their key phrases are “gift voucher”.")
    assert "of 3 topics" in findings["group_sizes"]
    hidden = tn.report(table, groups=model, over="date", min_df=41)
    assert "voucher" not in extract_text(hidden)
