import re

import fpdf
import pytest
from matplotlib.font_manager import findfont
from PIL import Image

import tfidf_nb as tn
from tests.io.files import build_pdf


def test_pdf_columns_are_read_in_order(read_file):
    words = [f"word{n}" for n in range(900)]
    pdf = fpdf.FPDF()
    pdf.set_font("times", size=12)
    pdf.add_page()
    with pdf.text_columns(ncols=2, text_align="J") as columns:
        columns.write(" ".join(words))
    assert pdf.pages_count > 1
    assert read_file("paper.pdf", bytes(pdf.output())).split() == words


def test_pdf_broken_word_is_joined(read_file):
    text = read_file("a.pdf", build_pdf("the govern-\nment is well-known\nhere", "overleaf"))
    assert text == "the government is well-known\nhere\noverleaf"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("a Long-\nterm plan, long-term", "a Long-term plan, long-term"),
        ("with-\nin, within, long-\nterm, long-term", "within, within, long-term, long-term"),
        ("self-\nrule, long-\nterm, long-term", "self-rule, long-term, long-term"),
        ("with-\nin with in be-\ncome become", "within with in become become"),
        ("a long term, long-\nterm", "a long term, long-term"),
    ],
)
def test_pdf_hyphen_follows_spelling_elsewhere(read_file, page, expected):
    assert read_file("a.pdf", build_pdf(page)) == expected


def test_pdf_page_break_keeps_words_and_phrases(read_file):
    text = read_file(
        "a.pdf", build_pdf("of the United", "States govern-", "", "ment in 1861-", "65")
    )
    assert text == "of the United\nStates government in 1861-\n65"
    assert tn.trend([text], ["united states", "government"])["count"].tolist() == [1, 1]


def test_pdf_with_empty_user_password_is_read(read_file):
    assert read_file("a.pdf", build_pdf("red fox", password="")) == "red fox"


def test_pdf_scanned_pages_warn(read_file):
    with pytest.warns(UserWarning, match=r"'a\.pdf': 2 pages with a picture and little or no text"):
        assert read_file("a.pdf", build_pdf(None, "red fox", "", None)).split() == ["red", "fox"]


def start_pdf():
    """Return a one-page PDF in a Unicode font."""
    pdf = fpdf.FPDF()
    pdf.add_font("dejavu", fname=findfont("DejaVu Serif"))
    pdf.set_font("dejavu")
    pdf.add_page()
    return pdf


def test_pdf_overprinted_accents_are_composed(read_file):
    pdf, x = start_pdf(), 20
    # As TeX does, center each accent on the next letter, and raise it above a capital.
    for accent, letter in re.findall("([´¨ˆ¸]?)(.)", "r´esum´e de M¨uller, ´Ecole, na¨ıve gar¸con"):
        width = pdf.get_string_width(letter)
        if accent:
            pdf.text(x + (width - pdf.get_string_width(accent)) / 2, 20 - letter.isupper(), accent)
        pdf.text(x, 20, letter)
        x += width
    pdf.text(20, 40, "it´s `a` x^e")
    expected = ["résumé de Müller, École, naïve garçon", "it´s `a` x^e"]
    assert read_file("a.pdf", bytes(pdf.output())).splitlines() == expected


def test_pdf_cjk_gaps_and_line_wraps_are_removed(read_file):
    pdf = start_pdf()
    pdf.add_font("stix", fname=findfont("STIXGeneral"))  # It has the hiragana "の".
    pdf.set_font("stix")
    for x, y, text in [(20, 20, "の"), (30, 20, "の"), (20, 30, "の fox"), (20, 40, "の")]:
        pdf.text(x, y, text)
    assert read_file("a.pdf", bytes(pdf.output())) == "ののの fox\nの"


@pytest.mark.parametrize("word", ["COVID-19", "19-year", "anti-American"])
def test_pdf_compound_keeps_hyphen_across_lines_and_pages(read_file, word):
    left, right = word.split("-")
    assert read_file("a.pdf", build_pdf(f"{left}-\n{right}")) == word
    assert read_file("a.pdf", build_pdf(f"{left}-", right)) == word


@pytest.mark.parametrize(("image_width", "is_scan"), [(200, True), (30, False)])
def test_pdf_scan_with_stamp_warns(read_file, recwarn, image_width, is_scan):
    pdf = start_pdf()
    pdf.image(Image.new("L", (40, 56)), x=0, y=0, w=image_width)
    pdf.text(20, 290, "Scanned by a phone")
    assert read_file("a.pdf", bytes(pdf.output())) == "Scanned by a phone"
    assert any("run OCR" in str(warning.message) for warning in recwarn) == is_scan
