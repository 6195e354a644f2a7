import os
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest

import tfidf_nb as tn
from tests.io.files import build_docx, build_pdf, replace_parts, serialize_document, write_files

ESSAY = " ".join(f"word{number}" for number in range(200))


def test_read_texts_normalizes_newlines_and_skips_hidden_files(tmp_path):
    directory = tmp_path / "notes [old]"
    write_files(
        directory,
        {
            "b.txt": b"\xef\xbb\xbfone\r\ntwo",
            "A.TXT": b"one\rtwo",
            "sub/e\u0301.md": b"one\ntwo",
            "table.csv": b"x",
            ".DS_Store": b"\xff\0",
            "._b.txt": b"\xff\0",
            "~$b.txt": b"\xff\0",
            ".ipynb_checkpoints/b-checkpoint.txt": b"x",
        },
    )
    assert list(tn.read_texts(directory).items()) == [
        (name, "one\ntwo") for name in ("A.TXT", "b.txt", "sub/é.md")
    ]


def test_glob_treats_existing_directory_as_literal(tmp_path):
    tmp_path /= "[1850] letters"
    write_files(tmp_path, {"a/x.rst": b"x", "b/y.rst": b"y", "a/z.txt": b"z"})
    assert tn.read_texts(f"{tmp_path}/**/*.rst").to_dict() == {"a/x.rst": "x", "b/y.rst": "y"}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_wrong_encoding_raises_until_specified(tmp_path, encoding):
    text = "plain words" if encoding == "utf-16-le" else "café"
    write_files(tmp_path, {"menu.txt": text.encode(encoding)})
    with pytest.raises(ValueError, match=r"menu\.txt.*encoding="):
        tn.read_texts(tmp_path)
    assert list(tn.read_texts(tmp_path, encoding)) == [text]


def test_rtf_with_txt_suffix_raises(tmp_path):
    write_files(tmp_path, {"a.txt": rb"{\rtf1\ansi fox}"})
    with pytest.raises(ValueError, match=r"a\.txt.*rich text"):
        tn.read_texts(tmp_path)


@pytest.mark.parametrize("name", ["", "nowhere", "*.txt"])
def test_no_matching_files_raises(tmp_path, name):
    with pytest.raises(FileNotFoundError, match="folder_or_glob="):
        tn.read_texts(tmp_path / name)


@pytest.mark.parametrize("relative_path", ["leters", "leters/*.txt", "letters/lincon.txt"])
def test_misspelled_path_suggests_sibling(tmp_path, relative_path):
    write_files(tmp_path, {"letters/lincoln.txt": b"union"})
    with pytest.raises(FileNotFoundError, match=r"does not exist\. Did you mean 'l(etters|incoln)"):
        tn.read_texts(tmp_path / relative_path)


def test_error_omits_failed_encoding(tmp_path):
    write_files(tmp_path, {"a.txt": "plain words".encode("utf-16-le")})
    with pytest.raises(ValueError, match=r"often write encoding='utf-16-le'\.$"):
        tn.read_texts(tmp_path, "windows-1252")


def test_byte_order_mark_overrides_encoding(tmp_path):
    files = {
        f"{name}.txt": "\ufeffcafé".encode(name) for name in ("utf-8", "utf-16-le", "utf-16-be")
    }
    write_files(tmp_path, files)
    assert list(tn.read_texts(tmp_path)) == ["café"] * 3
    write_files(tmp_path, {"windows.txt": "café".encode("cp1252")})
    assert list(tn.read_texts(tmp_path, "cp1252")) == ["café"] * 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-32", "cp437", "mac_roman", "latin_1"])
def test_read_texts_accepts_python_codecs(tmp_path, encoding):
    write_files(tmp_path, {"menu.txt": "café".encode(encoding)})
    assert list(tn.read_texts(tmp_path, encoding)) == ["café"]


@pytest.mark.parametrize(("other", "is_suggested"), [("thé", False), ("tea", True)])
def test_encoding_suggested_only_if_other_files_are_ascii(tmp_path, other, is_suggested):
    cp1252_bytes = "café".encode("cp1252")
    write_files(tmp_path, {"a.txt": cp1252_bytes, "b.txt": other.encode(), "c.txt": cp1252_bytes})
    with pytest.raises(ValueError, match=r"2 of 3 files.*\n.*'a\.txt', 'c\.txt' is not") as error:
        tn.read_texts(tmp_path)
    assert ("cp1252" in str(error.value)) == is_suggested


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a.txt"],), "must be one path"),
        ((".", "uft-8"), "encoding='uft-8' is not known"),
        ((".", "hex"), "encoding='hex' is not known"),
        ((".", None), "encoding=None is not known"),
    ],
)
def test_invalid_arguments_raise(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tn.read_texts(*arguments)


def test_labels_are_in_natural_order(tmp_path):
    names = [f"book {b}/{c}.txt" for b in (2, 10) for c in ("chapter 1", "Chapter 2", "chapter 10")]
    write_files(tmp_path, dict.fromkeys(names, b"x"))
    assert list(tn.read_texts(tmp_path).index) == names


def test_unsupported_formats_warn_once(tmp_path):
    names = ["a.txt", "b.doc", "c.ODT", "d.rtf", "photo.jpg"]
    write_files(tmp_path, dict.fromkeys(names, b"x"))
    with pytest.warns(UserWarning, match=r"3 documents.*'b\.doc', 'c\.ODT', 'd\.rtf'\.") as caught:
        assert list(tn.read_texts(tmp_path).index) == ["a.txt"]
    assert len(caught) == 1
    with pytest.raises(ValueError, match=r"format of 'd\.rtf'"):
        tn.read_texts(tmp_path / "d.rtf")


@pytest.mark.parametrize(
    "name", ["b.xml", "b.rst", "b.tex", "b.text", "b.markdown", "b", "T. Roosevelt", "b.1865"]
)
def test_possible_plain_text_warns_unless_selected_by_glob(tmp_path, name):
    write_files(tmp_path, {"a.txt": b"fox", name: b"owl"})
    with pytest.warns(UserWarning, match=f"1 document.*'{name}'.*pass a pattern"):
        assert list(tn.read_texts(tmp_path)) == ["fox"]
    assert list(tn.read_texts(tmp_path / "*")) == ["fox", "owl"]


@pytest.mark.parametrize(
    ("pattern", "labels"),
    [
        ("a/x.txt", ["x.txt"]),
        ("a/**", ["b/y.txt", "x.txt"]),
        ("*/*.txt", ["a/x.txt"]),
        ("**/b/*", ["a/b/y.txt"]),
        ("**/**/?.txt", ["a/b/y.txt", "a/x.txt"]),
        ("a/.*", [".z.txt"]),
        ("a/../a/*.txt", ["x.txt"]),
        ("**/.*", ["a/.z.txt"]),
    ],
)
def test_glob_patterns_select_expected_files(tmp_path, pattern, labels):
    write_files(tmp_path, dict.fromkeys(["a/x.txt", "a/b/y.txt", "a/.z.txt"], b"x"))
    assert list(tn.read_texts(tmp_path / pattern).index) == labels


def create_symlink(path, target):
    try:
        path.symlink_to(target, (path.parent / target).is_dir())
    except OSError:
        pytest.skip("links cannot be made here")


@pytest.mark.parametrize("pattern", ["", "**/*.txt"])
def test_symlinked_files_are_read_once(tmp_path, pattern):
    names = ["beside.txt", "far/c.txt", "top/a.txt", "top/v2/b.txt"]
    write_files(tmp_path, dict.fromkeys(names, b"x"))
    root = tmp_path / "top"
    for name, target in {
        "latest": "v2",
        "v2/up": "..",
        "up": "..",
        "0.txt": "a.txt",
        "more": "../far",
    }.items():
        create_symlink(root / name, Path(target))
    assert set(tn.read_texts(root / pattern).index) == {"a.txt", "v2/b.txt", "more/c.txt"}


def test_broken_symlink_raises(tmp_path):
    create_symlink(tmp_path / "a.txt", "gone.txt")
    with pytest.raises(ValueError, match=r"'a\.txt' cannot be opened"):
        tn.read_texts(tmp_path)


def test_missing_drive_raises(monkeypatch, tmp_path):
    monkeypatch.setattr(os.path, "isdir", lambda _: False)
    with pytest.raises(FileNotFoundError, match="has no files to read"):
        tn.read_texts(tmp_path / "letters")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems insist on Unicode names")
def test_undecodable_and_unnormalized_names_stay_distinct(tmp_path):
    write_files(
        tmp_path, {os.fsdecode(b"caf\xe9.txt"): b"red", "é.txt": b"fox", "e\u0301.txt": b"owl"}
    )
    texts = tn.read_texts(tmp_path)
    assert texts["caf\\xe9.txt"] == "red"
    assert len(tn.Corpus(texts)) == 3


def test_misspelled_keyword_suggests_parameter():
    with pytest.raises(TypeError, match="Did you mean 'encoding'"):
        tn.read_texts(".", encodng="utf-8")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "talk.srt",
            "\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<i>Red</i> fox\r\n1984\r\n\r\n"
            "2\r\n00:00:03,000 --> 00:00:04,000\r\nNo.\r\nNo.\r\n"
            "3\r\n00:00:05,000 --> 00:00:06,000\r\n1 < 2\r\n",
            "Red fox\n1984\nNo.\nNo.\n1 < 2",
        ),
        (
            "talk.vtt",
            "WEBVTT\n\nNOTE draft\n\nSTYLE\n::cue {color: red}\n\nintro\n"
            "00:01.000 --> 00:02.000 align:start\n<v Ann>Red &amp; blue</v>\n",
            "Red & blue",
        ),
        (
            "roll-up.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\n \nred<00:01.500><c> fox</c>\n\n"
            "00:02.000 --> 00:03.000\nred fox\nblue<00:02.500><c> jay</c>\n",
            "red fox\nblue jay",
        ),
    ],
    ids=["srt", "vtt", "roll-up"],
)
def test_subtitles_are_read_without_timestamps(tmp_path, name, content, expected):
    write_files(tmp_path, {name: content.encode()})
    assert tn.read_texts(tmp_path).to_dict() == {name: expected}


def test_directory_with_mixed_formats_is_read(tmp_path):
    files = {"a.txt": "café".encode(), "b.PDF": build_pdf("café"), "c.docx": build_docx("café")}
    write_files(tmp_path, files | {"d.html": b"<p>caf&eacute;", "d_files/advert.html": b"buy"})
    assert tn.read_texts(tmp_path).to_dict() == dict.fromkeys([*files, "d.html"], "café")


def test_near_duplicates_in_other_formats_are_skipped(tmp_path):
    write_files(
        tmp_path, {"paper.pdf": build_pdf(ESSAY, "Page 2"), "paper.docx": build_docx(ESSAY)}
    )
    with pytest.warns(UserWarning, match=r"'paper\.pdf': skipped as a near-duplicate"):
        assert tn.read_texts(tmp_path).to_dict() == {"paper.docx": ESSAY}
    write_files(tmp_path, {"paper.txt": ESSAY.upper().encode()})
    assert tn.read_texts(tmp_path).to_dict() == {"paper.txt": ESSAY.upper()}
    assert list(tn.read_texts(tmp_path / "*.pdf").index) == ["paper.pdf"]


@pytest.mark.parametrize("blank", [b"", b"\xef\xbb\xbf\r\n", b"\f\f"])
def test_blank_text_file_does_not_replace_document(tmp_path, blank):
    write_files(tmp_path, {"a.txt": blank, "a.pdf": build_pdf("fox"), "b.txt": b""})
    assert tn.read_texts(tmp_path).to_dict() == {"a.pdf": "fox", "b.txt": ""}


def build_pdf_without_pages():
    return serialize_document(pypdfium2.PdfDocument.new())


UNREADABLE_FILES = {
    "scan.pdf": (lambda: build_pdf(None), "has no text.*OCR"),
    "locked.pdf": (lambda: build_pdf("fox", password="secret"), "is locked"),
    "cut.pdf": (lambda: build_pdf("fox")[:200], "is damaged"),
    "empty.pdf": (bytes, "is damaged"),
    "locked.docx": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "is locked"),
    "cut.docx": (lambda: build_docx("fox")[:2000], "is damaged"),
    "broken.docx": (
        lambda: replace_parts(build_docx(""), {"word/document.xml": "<w"}),
        "is damaged",
    ),
    "undeclared.html": (lambda: "<p>лиса".encode("cp1251"), "is not text in encoding"),
    "no_pages.pdf": (build_pdf_without_pages, "has no pages"),
    "renamed.txt": (lambda: build_pdf("fox"), "is a PDF"),
}


def test_unreadable_files_are_listed_by_cause(tmp_path):
    write_files(
        tmp_path,
        {f"{name}/{name}": make() for name, (make, _) in UNREADABLE_FILES.items()}
        | {"a.txt": b"x"},
    )
    with pytest.raises(ValueError, match="10 of 11 files could not be read") as error:
        tn.read_texts(tmp_path)
    for name, (_, cause) in UNREADABLE_FILES.items():
        error.match(f"{name}'.* {cause}")


@pytest.mark.slow
def test_missing_library_error_names_extra(tmp_path):
    write_files(tmp_path, dict.fromkeys(["a.pdf", "b.docx", "c.html"], b"x"))
    script = """
import os, sys, pytest
sys.modules.update(pypdfium2=None, mammoth=None, turbohtml=None)
import tfidf_nb as tn
for entry in os.scandir(sys.argv[1]):
    with pytest.raises(ModuleNotFoundError, match=r"tfidf_nb.files"):
        tn.read_texts(entry)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)


def test_different_texts_with_same_stem_are_all_read(tmp_path):
    files = {"a.pdf": build_pdf(ESSAY), "a.txt": b"todo: read this", "b.docx": build_docx(ESSAY)}
    write_files(tmp_path, files | {"b.md": ESSAY[:700].encode()})
    assert list(tn.read_texts(tmp_path).index) == ["a.pdf", "a.txt", "b.docx", "b.md"]


@pytest.mark.parametrize("name", ["scan.pdf", "scan.doc"])
def test_unreadable_file_beside_transcript_warns(tmp_path, name):
    write_files(tmp_path, {name: build_pdf(None), "scan.txt": b"fox"})
    with pytest.warns(UserWarning, match=name):
        assert tn.read_texts(tmp_path).to_dict() == {"scan.txt": "fox"}


@pytest.mark.parametrize("name", ["a.html", "a.docx", "a.srt"])
def test_nonempty_file_without_text_warns(read_file, name):
    with pytest.warns(UserWarning, match=f"'{name}': no text was found"):
        assert read_file(name, build_docx("") if name == "a.docx" else b"<script>a</script>") == ""
