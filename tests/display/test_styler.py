import copy
import pickle
import re
import shutil
import subprocess

import cloudpickle
import numpy as np
import openpyxl
import pandas as pd
import pytest

import tfidf_nb as tn

FORMULA_LIKE_TEXTS = ["=1+1 owl", "{=1+1}", "#N/A", "mailto:cook@example.com", "+1", "@a", "007"]
SPECIAL_CHARACTER_TEXTS = [
    "[a] 50% & $5",
    "*b #1 a_b {c}",
    r"\end x^2 ~y",
    "<b>|--|</b>",
    "one\n\ntwo\x0c café",
]


@pytest.fixture(params=["openpyxl", "xlsxwriter"])
def engine(request):
    return request.param


def read_cells(path, sheet=-1):
    rows = openpyxl.load_workbook(path).worksheets[sheet].iter_rows()
    return [
        [(cell.value, cell.data_type) for cell in row if cell.value is not None] for row in rows
    ]


def test_excel_export_is_complete_and_unrounded(engine, tmp_path):
    table = pd.DataFrame(np.arange(250 * 45).reshape(250, 45) / 7).rename_axis(columns="term")
    tn.style(table).to_excel(tmp_path / "a.xlsx", engine=engine)
    np.testing.assert_allclose(pd.read_excel(tmp_path / "a.xlsx", index_col=0), table, rtol=1e-14)


@pytest.mark.parametrize("text", FORMULA_LIKE_TEXTS)
def test_excel_writes_formula_like_text_as_string(text, engine, tmp_path):
    index = pd.MultiIndex.from_tuples([(text, text), (text, "b")], names=[text, "n"])
    table = pd.DataFrame({text: pd.Categorical([text, text])}, index)
    tn.style(table).to_excel(tmp_path / "a.xlsx", engine=engine)
    cells = [cell for row in read_cells(tmp_path / "a.xlsx") for cell in row]
    assert cells.count((text, "s")) == 6


def test_excel_keeps_other_formulas_of_writer(engine, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine=engine) as writer:
        pd.DataFrame({"sum": ["=2+2"]}).to_excel(writer, sheet_name="s", index=False)
        tn.style(pd.DataFrame({"text": ["=1+1\x0c\x01"]})).to_excel(writer, "s", startcol=1)
        pd.DataFrame({"sum": ["=3+3"]}).to_excel(writer, sheet_name="s", index=False, startcol=2)
    assert read_cells(tmp_path / "a.xlsx")[1] == [
        ("=2+2", "f"),
        ("=1+1\n\ufffd", "s"),
        ("=3+3", "f"),
    ]


def test_excel_renamed_sheet_writes_strings(tmp_path):
    styled = tn.style(pd.DataFrame({"text": ["=1+1"]}))
    styled.to_excel(tmp_path / "a.xlsx")
    with pd.ExcelWriter(tmp_path / "a.xlsx", "openpyxl", mode="a", if_sheet_exists="new") as writer:
        styled.to_excel(writer)
    assert read_cells(tmp_path / "a.xlsx", 1) == [[("text", "s")], [("=1+1", "s")]]


def test_styling_applies_to_truncated_rows(tmp_path):
    table = pd.DataFrame({"term": ["a&b"] * 3, "count": 1, "tfidf": [0.1, 0.2, 0.3]})
    styled = tn.style(table, max_rows=1).format(precision=1, escape="html").hide(["count"], axis=1)
    assert copy.deepcopy(styled).to_string().splitlines()[-1] == "a&b 0.3"
    assert r"a\&b & 0.3" in styled.to_latex()
    styled.highlight_max("tfidf", color="#ff0000").to_excel(tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["C4"].fill.fgColor.rgb[2:] == "FF0000"
    styled.clear()
    assert styled.to_string().splitlines()[-1] == "a&b 1 0.3000"


def test_to_string_is_complete_and_unescaped():
    table = pd.DataFrame({"term": ["<a>", "it's"], "tfidf": [1 / 3, None]}).rename_axis("R&D")
    styled = tn.style(table, max_rows=1)
    assert styled.to_string(delimiter="|") == "|term|tfidf\nR&D||\n0|<a>|0.3333\n1|it's|–\n"
    assert "R&D" in repr(styled)


def test_latex_has_no_css_and_escapes_text():
    latex = tn.style(tn.tfidf({"50% & more": "a_b", "$5": "c"}, "a_b"), max_rows=1).to_latex()
    assert latex.splitlines()[2:4] == [
        r"50\% \& more & a\_b & 1 & 1 & 0.6931 & 0.6931 \\",
        r"\$5 & a\_b & 0 & 0 & 0.6931 & 0 \\",
    ]


@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="needs TeX")
def test_latex_compiles_to_expected_text(tmp_path):
    table = pd.DataFrame(
        {"a_%": SPECIAL_CHARACTER_TEXTS, "pair": [("&", 1)] * 5, "tfidf": [0.5, 0, 1, 2, None]}
    )
    long_table = pd.DataFrame({"term": [f"w{number}" for number in range(100)], "count": 1})
    long_table.index = pd.MultiIndex.from_product([range(4), range(25)], names=["a", "b"])
    tables = table, table.set_index("a_%"), tn.matrix(["a_b c", "d"]), long_table
    for number, exported in enumerate(tables):
        tn.style(exported, max_rows=3).to_latex(tmp_path / f"{number}.tex")
    body = "\n\n".join(rf"\input{{{number}}}" for number in range(len(tables)))
    page = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "a.tex").write_text(page, "utf-8")
    for command in (["pdflatex", "-halt-on-error", "a.tex"], ["pdftotext", "-layout", "a.pdf"]):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = (tmp_path / "a.txt").read_text("utf-8")
    for expected in ("[a] 50% & $5", "<b>|--|</b>", "one two", r"\end"):
        assert text.count(expected) == 2
    assert re.findall(r"w\d+", text) == list(long_table.term)


def test_typst_escapes_text():
    assert r"[\#a \[b\]]" in tn.style(pd.DataFrame({"text": ["#a [b]"]})).to_typst()


@pytest.mark.parametrize("export", ["to_html", "to_string", "to_latex"])
def test_format_index_names_reaches_export(export):
    styled = tn.style(pd.DataFrame({"count": [1]}).rename_axis("year"))
    assert "YEAR" in getattr(styled.format_index_names(str.upper), export)()


def test_pickling_matches_pandas_styler():
    table = pd.DataFrame({"term": ["a", "b"], "tfidf": [0.14, 0.26]})
    for styled in (table.style, tn.style(table, max_rows=1)):
        styled.format(precision=1)
        with pytest.raises(pickle.PicklingError):
            pickle.dumps(styled)
        restored = pickle.loads(cloudpickle.dumps(styled))
        assert restored.to_html() == styled.to_html()
        assert restored.to_string().endswith("b 0.3\n")


def test_to_html_caption_argument_keeps_truncation_note():
    styled = tn.style(pd.DataFrame({"count": [1, 2, 3]}), max_rows=1)
    assert "Counts (the first 1 of 3 rows)</caption>" in styled.to_html(caption="Counts")
    assert "Counts" not in styled.to_html() + styled.to_latex()
