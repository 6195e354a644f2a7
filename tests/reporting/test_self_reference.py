import pytest

import tfidf_nb as tn
from tests.reporting.helpers import build_table, extract_findings, find_changes


@pytest.mark.parametrize("pattern", ["%Y", "%B", "%b", "%Y-%m", "%m/%y", "fy%y", "%Y年", "french"])
def test_terms_that_restate_date_give_no_change(pattern):
    table = build_table([0] * 24)
    french = table.date.dt.month.map({3: "mars", 8: "août"}).fillna(
        table.index.to_series().map("f{}x".format)
    )
    table["text"] += " " + (french if pattern == "french" else table.date.dt.strftime(pattern))
    assert find_changes(table) == {}


def test_year_in_text_gives_no_finding_for_numeric_years_or_groups():
    table = build_table([0] * 36)
    table["year"] = table.date.dt.year
    table["text"] += " " + (table.year - 1).astype(str)
    findings = extract_findings(tn.report(table, groups="year", over="year"))
    assert not {"key_terms", "term_rise", "term_fall", "term_peak"} & findings.keys()


@pytest.mark.parametrize("term", ["march", "737", "mp3"])
def test_month_name_or_number_unrelated_to_date_is_finding(term):
    table = build_table([0] * 7 + [40] + [0] * 4)
    table["text"] = table.text.str.replace("mould", term)
    assert f"“{term}” peaks in Aug 2022" in find_changes(table)["term_peak"]
