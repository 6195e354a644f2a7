"""The limits on decompressed size."""

import base64
import io
import random
import zlib

import pytest
from PIL import Image, TiffImagePlugin

from tests.io.files import build_docx, build_pdf, replace_parts
from tfidf_nb.io import content
from tfidf_nb.io.pdf_streams import measure_streams


def build_stream(data, times=1, entries=b""):
    """Return a PDF stream object that is deflated `times` times."""
    for _ in range(times):
        data = zlib.compress(data)
    header = b"<<%s/Filter[%s]/Length %d>>" % (entries, b"/FlateDecode" * times, len(data))
    return b"99 0 obj\n%s\nstream\n%s\nendstream\nendobj\n" % (header, data)


@pytest.mark.slow
def test_oversized_file_raises(read_file):
    huge = b" " * (content.MAX_PART_BYTES + 1)
    for name, data in {
        "a.docx": replace_parts(build_docx(""), {"word/document.xml": huge}),
        "a.pdf": build_pdf("fox") + build_stream(huge),
        "twice.pdf": build_pdf("fox") + build_stream(huge, 2),
        "many.pdf": build_pdf("fox") + build_stream(huge[1:]) * 11,
    }.items():
        with pytest.raises(ValueError, match="50 MB for one part and 500 MB in all"):
            read_file(name, data)


def test_size_limit_covers_ascii_and_encrypted_streams(monkeypatch, read_file):
    monkeypatch.setattr(content, "MAX_PART_BYTES", 2000)
    page = "red fox " * 300
    compressed = zlib.compress(page.encode())
    stream = b"99 0 obj\n<</Filter[/%s/FlateDecode]>>\nstream\n%s\nendstream\nendobj\n"
    assert read_file("a.pdf", build_pdf("fox", password="")) == "fox"
    for data in (
        build_pdf("fox")
        + stream % (b"ASCII85Decode", base64.a85encode(compressed, wrapcol=20) + b"~>"),
        build_pdf("fox") + stream % (b"ASCIIHexDecode", compressed.hex(" ").encode() + b">"),
        build_pdf(page, password=""),
    ):
        with pytest.raises(ValueError, match="would decompress to more than the limit"):
            read_file("a.pdf", data)


def test_size_limit_ignores_images(monkeypatch, read_file):
    monkeypatch.setattr(content, "MAX_PART_BYTES", 1_000_000)
    picture = bytes(2_000_000)
    assert (
        read_file("a.docx", replace_parts(build_docx("fox"), {"word/media/a.bmp": picture}))
        == "fox"
    )
    assert (
        read_file("a.pdf", build_pdf("fox") + build_stream(picture, 1, b"/Subtype /Image")) == "fox"
    )


@pytest.mark.parametrize(
    ("filter_name", "compression"), [(b"LZWDecode", "tiff_lzw"), (b"RunLengthDecode", "packbits")]
)
def test_size_limit_covers_lzw_and_run_length(monkeypatch, read_file, filter_name, compression):
    # TIFF uses the same two codecs as PDF.
    data = bytes(random.Random(0).choices(b"aaaaaabcd", k=40_000))
    Image.frombytes("L", (len(data), 1), data).save(
        file := io.BytesIO(), "tiff", compression=compression
    )
    tags = Image.open(file).tag_v2
    (offset,), (length,) = tags[TiffImagePlugin.STRIPOFFSETS], tags[TiffImagePlugin.STRIPBYTECOUNTS]
    compressed = file.getvalue()[offset : offset + length] + b"\x80"
    stream = b"99 0 obj\n<</Filter/%s>>\nstream\n%s\nendstream\n" % (filter_name, compressed)
    assert list(measure_streams(stream, 50_000)) == [40_000]
    monkeypatch.setattr(content, "MAX_PART_BYTES", 39_999)
    with pytest.raises(ValueError, match="would decompress to more than the limit"):
        read_file("a.pdf", build_pdf("fox") + stream)
