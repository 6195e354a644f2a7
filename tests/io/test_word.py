import io

import docx
import pytest
from PIL import Image

from tests.io.files import build_docx, replace_parts, serialize_document

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def test_docx_table_is_read_in_document_order(read_file):
    document = docx.Document()
    document.add_heading("Prices")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "merged"
    table.cell(1, 0).text, table.cell(1, 1).text = "red\nfox", "<b>owl</b>"
    line = document.add_paragraph("to", style="List Number")
    line.add_run("tal\tdue").bold = True
    Image.new("L", (4, 4)).save(picture := io.BytesIO(), "png")
    document.add_picture(picture)
    expected = ["Prices", "merged", "red", "fox", "<b>owl</b>", "total", "due"]
    assert read_file("a.docx", serialize_document(document)).split() == expected


def test_docx_notes_are_read_and_changes_accepted(read_file):
    body = f"""<w:document {NAMESPACE}><w:body><w:p>
        <w:del><w:r><w:delText>old</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>new</w:t></w:r></w:ins>
        <w:r><w:footnoteReference w:id="1"/></w:r>
        </w:p></w:body></w:document>"""
    notes = f"""<w:footnotes {NAMESPACE}>
        <w:footnote w:id="1"><w:p><w:r><w:t>note</w:t></w:r></w:p></w:footnote></w:footnotes>"""
    data = replace_parts(build_docx(""), {"word/document.xml": body, "word/footnotes.xml": notes})
    assert read_file("a.docx", data).split() == ["new", "note"]


def build_run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def build_docx_from_xml(body, parts=frozendict()):
    namespaces = (
        f'{NAMESPACE} xmlns:r="{RELATIONSHIPS}" '
        'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    )
    document = f"<w:document {namespaces}><w:body>{body}</w:body></w:document>"
    return replace_parts(build_docx(""), {"word/document.xml": document, **parts})


RED, FOX = build_run("red"), build_run("fox")


@pytest.mark.parametrize(
    "separator", ['w:br w:type="page"', 'w:br w:type="column"', "w:br", "w:cr", "w:ptab"]
)
def test_docx_break_separates_words(read_file, separator):
    data = build_docx_from_xml(f"<w:p>{RED}<w:r><{separator}/></w:r>{FOX}</w:p>")
    assert read_file("a.docx", data).split() == ["red", "fox"]


@pytest.mark.parametrize(
    "xml",
    [
        f'<w:fldSimple w:instr="TITLE">{FOX}</w:fldSimple>',
        f"<w:dir><w:bdo>{FOX}</w:bdo></w:dir>",
        f"<w:r><w:ruby><w:rubyPr/><w:rt>{RED}</w:rt><w:rubyBase>{FOX}</w:rubyBase></w:ruby></w:r>",
        "<m:oMathPara><m:oMath><m:r><m:t>fox</m:t></m:r></m:oMath></m:oMathPara>",
        build_run("red", "<w:vanish/>") + build_run("fox", '<w:vanish w:val="0"/>'),
        f"<w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>{FOX}",
    ],
    ids=["field", "direction", "ruby", "equation", "hidden", "hidden paragraph mark"],
)
def test_docx_visible_text_is_read(read_file, xml):
    assert read_file("a.docx", build_docx_from_xml(f"<w:p>{xml}</w:p>")) == "fox"


def test_docx_hidden_style_is_skipped(read_file):
    document = docx.Document()
    document.styles.add_style("Secret", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.add_paragraph("red ", style="Secret").add_run("fox").font.hidden = False
    assert read_file("a.docx", serialize_document(document)) == "fox"


def build_docx_with_chunk(name, chunk):
    relationships = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="c" Type="{RELATIONSHIPS}/aFChunk" Target="/word/{name}"/>'
        "</Relationships>"
    )
    parts = {"word/_rels/document.xml.rels": relationships, f"word/{name}": chunk}
    return build_docx_from_xml(f'<w:p>{RED}</w:p><w:altChunk r:id="c"/>', parts)


@pytest.mark.parametrize("name", ["c.html", "c.txt", "c.mht", "c.docx"])
def test_docx_embedded_chunk_is_read(read_file, name):
    chunks = {
        "c.html": "<p>café",
        "c.txt": "café",
        "c.mht": "Content-Type: text/html; charset=latin-1\n"
        "Content-Transfer-Encoding: quoted-printable\n\n<p>caf=E9",
        "c.docx": build_docx("café"),
    }
    assert read_file("a.docx", build_docx_with_chunk(name, chunks[name])) == "red\n\ncafé"


def test_docx_misencoded_chunk_advises_saving_in_word(read_file):
    with pytest.raises(ValueError, match=r"Open it in Word and save a plain \.docx"):
        read_file("a.docx", build_docx_with_chunk("c.txt", "café".encode("cp1252")))


def test_docx_skipped_text_warns(read_file):
    with pytest.warns(UserWarning, match="text in altChunk is skipped"):
        assert read_file("a.docx", build_docx_with_chunk("c.rtf", r"{\rtf1 fox}")) == "red"
    with pytest.warns(UserWarning, match="text in novelty is skipped"):
        read_file("a.docx", build_docx_from_xml(f"<w:p>{RED}<w:novelty>{FOX}</w:novelty></w:p>"))
