import html
import re

import numpy as np
import pandas as pd
import pytest

import tfidf_nb as tn

FOX = tn.datasets.fox()
TABLES = {
    "tfidf": lambda: tn.tfidf(FOX, ["fox", "unicorn"], weighting="sklearn"),
    "term_frequency": lambda: tn.term_frequency(FOX),
    "document_frequency": lambda: tn.document_frequency(FOX),
    "inverse_document_frequency": lambda: tn.inverse_document_frequency(FOX),
    "top_terms": lambda: tn.top_terms(FOX),
    "matrix": lambda: tn.matrix(FOX),
    "search": lambda: tn.search(FOX, "fox"),
    "similar": lambda: tn.similar(FOX),
    "keyness": lambda: tn.keyness(FOX),
    "concordance": lambda: tn.concordance(FOX, "fox"),
    "find_phrases": lambda: tn.find_phrases(FOX),
    "find_collocates": lambda: tn.find_collocates(["strong tea", "fast car"] * 9, "tea"),
    "extract_keyphrases": lambda: tn.extract_keyphrases(FOX),
    "explain": lambda: tn.explain(FOX, "the").table,
    "repeated index": lambda: pd.concat([tn.tfidf(FOX, "fox"), tn.tfidf(FOX, "dog")]),
    "nullable": lambda: tn.tfidf(FOX, ["fox", "unicorn"]).convert_dtypes(),
    "two levels": lambda: tn.tfidf(FOX).set_index(["document", "term"]),
}


def extract_cells(page):
    matches = re.findall(r"(?s)<td[^>]*>(.*?)</td>", page)
    return [html.unescape(re.sub("</?bdi[^>]*>", "", cell)) for cell in matches]


@pytest.mark.parametrize("name", TABLES)
def test_style_renders_all_cells_without_mutating_table(name):
    table = TABLES[name]()
    assert len(extract_cells(tn.style(table).to_html())) == table.size
    assert extract_cells(tn.style(table.iloc[:0]).to_html()) == []
    pd.testing.assert_frame_equal(table, TABLES[name]())


def test_integers_get_thousands_separators():
    table = pd.DataFrame({"rank": [1000, 1], "count": [999, -999], "df": [-1000, 0]})
    assert extract_cells(tn.style(table).to_html()) == ["1000", "999", "-1,000", "1", "-999", "0"]


def test_numbers_are_rounded_and_bars_proportional():
    page = tn.style(tn.tfidf(FOX, "fox")).to_html()
    assert extract_cells(page)[5::6] == ["0.0248", "0", "0.0319", "0.0558", "0.0372"]
    # The tfs 1/9, 1/7, 2/8 and 1/6, as shares of 2/8.
    assert re.findall(r"transparent ([\d.]+)%", page) == ["44.4", "57.1", "100.0", "66.7"]


def test_labels_and_metadata_are_not_formatted_as_numbers():
    table = pd.DataFrame({"year": [1990, None], "text": ["a " * 1200, "b"]}, index=[2001, 2002])
    cells = extract_cells(tn.style(tn.term_frequency(table, keep="year")).to_html())
    assert cells[:8] == ["2001", "1990", "a", "1,200", "1,200", "1", "2002", "–"]


def test_matrix_term_named_score_is_shaded():
    page = tn.style(tn.matrix(["score a", "b"])).to_html()
    assert "background-color" in page
    assert "gradient" not in page


@pytest.mark.parametrize("text", ["<img src=x onerror=alert(1)>", "$5 or 10% off $6"])
def test_cells_labels_and_names_are_escaped(text):
    axis = pd.Index([text], name=text)
    page = tn.style(pd.DataFrame([[text]], axis, axis))._repr_html_()
    assert page.count(html.escape(text)) == 5
    assert "<img" not in page
    assert 'class="tex2jax_ignore mathjax_ignore"' in page


def test_output_is_deterministic_and_uuid_distinct():
    first, second, other = (tn.style(tn.tfidf(FOX, term)) for term in ("fox", "fox", "dog"))
    assert (first.to_html(), repr(first)) == (second.to_html(), repr(second))
    assert "0.0558" in repr(first)
    assert first.uuid != other.uuid


def test_large_table_is_truncated_with_caption():
    styled = tn.style(pd.DataFrame(np.ones((5000, 50))), max_rows=3)
    assert len(extract_cells(styled.to_html())) == 3 * 40
    for view in (styled.to_html(), repr(styled)):
        assert "The first 3 of 5,000 rows and 40 of 50 columns" in view


def test_non_dataframe_raises():
    with pytest.raises(TypeError, match="table=<Series> must be a DataFrame"):
        tn.style(FOX)


def test_year_ignores_pandas_thousands_option():
    with pd.option_context("styler.format.thousands", ","):
        assert ">1990<" in tn.style(pd.DataFrame({"year": [1990], "tfidf": [0.5]})).to_html()


def test_concordance_direction_follows_majority_script():
    page = tn.style(tn.concordance(["Linux هو نظام تشغيل حر ومفتوح", "x"], "حر")).to_html()
    assert re.search('<table[^>]* dir="rtl"', page)
    assert '<bdi dir="rtl">Linux هو نظام تشغيل</bdi>' in page
    assert "rtl" not in tn.style(tn.concordance(["שלום is a greeting", "x"], "a")).to_html()[:900]


def test_trend_has_rate_bars_and_dates_without_times():
    days = pd.to_datetime(["2021-03-01", "2021-03-02"])
    table = pd.DataFrame({"day": days, "documents": 1200, "rate": [1.0, 4.0], "tfidf": [2.0, 1.0]})
    page = tn.style(table).to_html()
    assert extract_cells(page)[:2] == ["2021-03-01", "1,200"]
    assert re.findall(r"transparent ([\d.]+)%", page) == ["25.0", "100.0"]


def test_similarity_bar_is_full_at_one():
    page = tn.style(pd.DataFrame({"match": ["a", None], "similarity": [0.4, None]})).to_html()
    assert re.findall(r"transparent ([\d.]+)%", page) == ["40.0"]
    assert extract_cells(page)[2:] == ["–", "–"]
    assert "center" not in page


def test_custom_caption_reports_truncation():
    styled = tn.style(tn.tfidf(FOX, "fox"), max_rows=2).set_caption("Foxes")
    assert "Foxes (the first 2 of 5 rows)" in styled.to_html()
    assert r"\caption{Foxes}" in styled.to_latex()


def test_label_is_not_duplicated():
    table = tn.duplicates({"first": "red fox", "second": "owl"})
    assert tn.style(table[["document", "size"]]).to_html().count(">first<") == 1
    assert tn.style(table[["size"]]).to_html().count(">first<") == 1


def test_further_formatting_keeps_text_escaped():
    table = pd.DataFrame({"term": ["<i>"], "tfidf": [0.5]}, index=["<u>"])
    page = tn.style(table).format({"tfidf": "{:.1f}"}).format_index(na_rep="-").to_html()
    assert ">&lt;i&gt;<" in page
    assert ">&lt;u&gt;<" in page
    assert "<i>" in tn.style(table).format(precision=1, escape=None).to_html()


@pytest.mark.parametrize("name", ["log_ratio", "confidence", "coverage", "similarity_name"])
def test_statistic_is_rounded_and_has_no_bar(name):
    page = tn.style(pd.DataFrame({name: [2 / 3], "year": [1999]})).to_html()
    assert extract_cells(page) == ["0.6667", "1999"]
    assert "linear-gradient" not in page


@pytest.mark.parametrize(
    ("other", "result"), [("tfidf", "contribution"), ("size", "share"), ("rank", "weight")]
)
def test_result_column_gets_the_bars(other, result):
    page = tn.style(pd.DataFrame({other: [1, 4], result: [0.8, 0.4]})).to_html()
    assert re.findall(r"transparent ([\d.]+)%", page) == ["100.0", "50.0"]
