import numpy as np
import pytest

import tfidf_nb as tn
from tests.reporting.helpers import (
    REVIEWS,
    build_history,
    build_month,
    build_table,
    extract_findings,
    extract_text,
    render_report,
)


def test_findings_precede_sections():
    text = extract_text(tn.report(REVIEWS, groups="stars", over="day"))
    findings = text[text.index("Findings") : text.index("The groups")]
    assert "The larger of 2 groups is stars 5, with 70% of the documents." in findings
    assert "100% of its documents say “lovely”, against 0% of the rest." in findings
    assert "stars 1 rose from 20% of the documents in Jan 2021 – Feb 2021 to 50% in Mar" in findings
    assert "“lovely” is used less in Mar 2021 than in Jan 2021 – Feb 2021" in findings
    assert "No document is blank or an exact copy of another." in findings


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([2906, 2891], "The 2 groups are about equal in size, with 2,906 and 2,891 documents."),
        ([200, 199, 50], "There are 3 groups. The largest, a and b, are about equal, with 200 and"),
        ([20, 20, 5], "There are 3 groups. The largest, a and b, have 20 documents each."),
        ([60, 40], "The larger of 2 groups is a, with 60% of the documents. Next is b (40%)."),
    ],
)
def test_group_sizes_within_five_percent_are_about_equal(sizes, expected):
    groups = np.repeat(list("abc")[: len(sizes)], sizes)
    report = tn.report(["tea"] * len(groups), groups=groups)
    assert extract_findings(report)["group_sizes"].startswith(expected)


def test_latest_changes_precede_sizes_and_older_differences():
    table = build_history(build_month(4, (60, 40, 100), (4, 4, 2)), ratings=(4, 4, 2))
    findings = extract_findings(render_report(table))
    assert list(findings)[:3] == ["latest_group_rise", "latest_measure_fall", "group_sizes"]
    assert findings["latest_group_rise"] == (
        "Latest refund rose from 17% of the documents in Jan 2024 – Mar 2024 to 50% in Apr 2024."
    )
    assert "refund has a low average rating: 2.0, against 4.0" in findings["measure_group"]
    # The other shares fall only because that one rose.
    assert not {"latest_group_fall", "group_fall", "group_rise"} & findings.keys()
    shuffled = table.sample(frac=1, random_state=0).sort_values(
        "subject", key=lambda s: s != "parcel"
    )
    assert (
        extract_findings(render_report(shuffled))["latest_group_rise"]
        == findings["latest_group_rise"]
    )


def test_at_most_six_ranked_findings_are_unfolded():
    table = build_history(build_month(4, (60, 40, 100), (4, 2, 2)), ratings=(4, 4, 2))
    unfolded, folded = render_report(table)._repr_html_().split("more findings</summary>")
    assert unfolded.count("data-finding") == 6 + 1  # The last describes the rows.
    assert folded.count("data-finding") > 1


def test_peak_in_latest_period_is_stated_once():
    findings = extract_findings(
        tn.report(build_table([20] * 3 + [2] + [20] * 7 + [60], 300), over="date")
    )
    assert "latest_term_rise" in findings
    assert not {"term_peak", "term_rise"} & findings.keys()
