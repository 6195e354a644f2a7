import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfidf_nb as tn

BOOKS = pd.DataFrame(
    {
        "title": ["tale", "yarn"],
        "year": [1811, 1815],
        "body": ["A tale\nChapter 1\nRed fox.\nChapter  2\nSee Chapter 1.", "\nChapter 1\nOwl"],
    }
)


def get_rows(table):
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize("pattern", [r"^Chapter +\d", re.compile(r"(?m)^(Chapter) +(\d)")])
def test_split_at_headings_keeps_metadata(pattern):
    parts = tn.split(BOOKS.set_index("title"), pattern)
    assert list(parts) == ["source", "part", "heading", "text", "year"]
    assert get_rows(parts) == [
        ["tale", 0, None, "A tale\n", 1811],
        ["tale", 1, "Chapter 1", "Chapter 1\nRed fox.\n", 1811],
        ["tale", 2, "Chapter 2", "Chapter  2\nSee Chapter 1.", 1811],
        ["yarn", 1, "Chapter 1", "\nChapter 1\nOwl", 1815],
    ]
    assert len(tn.Corpus(parts)) == 4


@pytest.mark.parametrize("pattern", [r"^Chapter \d+$", r"Chapter \d\n", r"Chapter \d\r\n"])
def test_split_handles_crlf(pattern):
    texts = ["A\r\ntale\r\n", "Chapter 1\r\nFox\r\n\r\n", "Chapter 2\r\nOwl"]
    parts = tn.split("".join(texts), pattern)
    assert parts["text"].tolist() == texts
    assert parts["heading"].tolist()[1:] == ["Chapter 1", "Chapter 2"]


def test_path_string_raises(tmp_path):
    for path in ("novel.txt", "My Books/A Novel.PDF", str(tmp_path)):
        with pytest.raises(ValueError, match=r"tn\.read_texts\(docs\)"):
            tn.split(path, words=500)
    assert tn.split(["novel.txt"], words=500)["text"].tolist() == ["novel.txt"]


def test_text_and_id_arguments_match_corpus():
    expected = tn.split(BOOKS, words=3, text="body", id="title")
    assert list(expected["source"].unique()) == ["tale", "yarn"]
    assert tn.split(tn.Corpus(BOOKS, text="body", id="title"), words=3).equals(expected)
    lines = BOOKS.assign(body=BOOKS["body"].str.split("\n")).explode("body")
    assert get_rows(tn.split(tn.Corpus(lines, text="body", by="title"), words=3)) == get_rows(
        expected
    )


@pytest.mark.usefixtures("each_backend")
def test_split_by_word_count():
    parts = tn.split(["Él said, “It's 3.14.” (So <b>it</b> is)", "", "é a<br />b c"], words=2)
    assert get_rows(parts[["source", "part", "text"]]) == [
        [0, 1, "Él said, "],
        [0, 2, "“It's 3.14.” "],
        [0, 3, "(So <b>it</b> "],
        [0, 4, "is)"],
        [1, 1, ""],
        [2, 1, "é a<br />"],
        [2, 2, "b c"],
    ]
    assert parts["heading"].isna().all()


FRAGMENTS = [
    "fox",
    "é",
    "it's",
    " ",
    " ",
    "\n",
    "\r\n",
    "“",
    ". ",
    "<br />",
    "&amp;",
    "-",
    "😀",
    "# ",
]


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS)).map("".join), min_size=1), st.integers(1, 4))
def test_joined_parts_equal_document(texts, word_count):
    texts = [f"{text}# fox" for text in texts]
    for parts in (
        tn.split(texts, "# "),
        tn.split(texts, "(?=fox)"),
        tn.split(texts, words=word_count),
    ):
        assert parts.groupby("source")["text"].agg("".join).tolist() == texts


def test_part_lengths_match_corpus_counts(paragraphs):
    parts = tn.split("\n\n".join(paragraphs), words=100)
    lengths = tn.matrix(parts, values="count").sum(axis=1)
    assert set(lengths[:-1]) == {100}
    assert 0 < lengths.iloc[-1] <= 100


def test_split_result_can_be_split_again():
    chapters = tn.split(BOOKS.set_index("title"), r"^Chapter +\d")
    parts = tn.split(chapters, words=3)
    assert list(parts)[4:] == ["source_source", "source_part", "source_heading", "year"]
    assert get_rows(parts.iloc[[2]]) == [[1, 2, None, "fox.\n", "tale", 1, "Chapter 1", 1811]]


def test_unmatched_document_warns_and_stays_one_part():
    with pytest.warns(UserWarning, match="not found in 1 of 3 documents.*: 'b'"):
        parts = tn.split({"a": "I fox", "b": "owl", "c": None}, "I")
    assert get_rows(parts) == [["a", 1, "I", "I fox"], ["b", 0, None, "owl"], ["c", 0, None, ""]]


@pytest.mark.parametrize(
    ("docs", "keywords", "message"),
    [
        (["a"], {}, "given neither"),
        (["a"], {"pattern": "a", "words": 2}, "given both"),
        (["a"], {"pattern": 1000}, "pattern=1000.*words="),
        (["a"], {"pattern": "***"}, r"not a regular expression.*re\.escape"),
        (["a"], {"pattern": "x*"}, "matches even an empty text"),
        (["CHAPTER 1"], {"pattern": "Chapter"}, r"not found in docs.*\(\?i\)"),
        (["a"], {"words": 0}, "words=0"),
        (["a"], {"words": "5"}, "words='5'"),
        ([["a"]], {"words": 5}, "lists of tokens"),
        ([], {"words": 5}, "no documents"),
        (BOOKS, {"words": 5, "text": "bdy"}, "Did you mean 'body'"),
    ],
)
def test_invalid_arguments_raise(docs, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tn.split(docs, **keywords)


@pytest.mark.parametrize("separator", ["\f", "\n\f", "\r\n\f", "\r", "\v", "\u2028"])
def test_heading_after_any_line_separator_is_found(separator):
    texts = [f"Chapter 1{separator}Fox{separator}", f"Chapter 2{separator}Owl"]
    assert tn.split("".join(texts), r"^Chapter \d$")["text"].tolist() == texts


@pytest.mark.parametrize("pattern", ["\f", r"\f", r"\x0C"])
def test_pattern_can_match_form_feed(pattern):
    assert tn.split("a\nb\fc", pattern)["text"].tolist() == ["a\nb", "\fc"]


def test_misspelled_keyword_suggests_parameter():
    with pytest.raises(TypeError, match="Did you mean 'words'"):
        tn.split("red fox", word=1)
