"""Build PDF and Word files with other libraries, and write files."""

import io
import zipfile

import docx
import fpdf
from PIL import Image


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def build_pdf(*pages, password=None):
    """A PDF with a page for each text, and a picture for each None."""
    pdf = fpdf.FPDF()
    pdf.set_font("helvetica")
    for page in pages:
        pdf.add_page()
        pdf.image(Image.new("L", (40, 40))) if page is None else pdf.multi_cell(0, text=page)
    if password is not None:
        pdf.set_encryption(owner_password="owner", user_password=password)
    return bytes(pdf.output())


def serialize_document(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def build_docx(text):
    document = docx.Document()
    document.add_paragraph(text)
    return serialize_document(document)


def replace_parts(data, parts):
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        parts = {name: old.read(name) for name in old.namelist()} | parts
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for name, part in parts.items():
            new.writestr(name, part)
    return file.getvalue()
