"""Tokenization of web text and other noisy text, with `clean` and `symbols`."""

import math

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tfidf_nb as tn
from tfidf_nb.backend import dispatch
from tfidf_nb.backend.strings import to_arrow_strings
from tfidf_nb.corpus.lookup import explain_cleaned_term
from tfidf_nb.text import markup, markup_rules
from tfidf_nb.text.options import Options
from tfidf_nb.text.token_stream import read_token_stream

from .test_pretokenizer import segment_with_icu

pytestmark = pytest.mark.usefixtures("each_backend")


def make_rows(texts):
    return pa.chunked_array([to_arrow_strings(texts)])


def read_tokens(texts, **options):
    """Return each row's (token, source text, joined to the previous token) triples."""
    stream = read_token_stream(make_rows(texts), Options(**options), with_spans=True)
    rows = zip(texts, stream.offsets, stream.offsets[1:], strict=False)
    source_texts = [
        text.encode()[start:end].decode()
        for text, first, last in rows
        for start, end in stream.spans[first:last]
    ]
    tokens = stream.vocabulary.take(stream.ids).to_pylist()
    triples = list(zip(tokens, source_texts, (stream.separators == 0).tolist(), strict=True))
    return [
        triples[start:end] for start, end in zip(stream.offsets, stream.offsets[1:], strict=False)
    ]


def join_tokens(text, **options):
    return " ".join(token for token, _, _ in read_tokens([text], **options)[0])


CLEANING_CASES = [
    (
        "Tasty.<br /><br />Salt &amp; vinegar, it&#39;s &quot;fine&quot;",
        "tasty salt vinegar it's fine",
    ),
    ('<a href="https://example.com/x">caf&eacute;</a> <b>now</b>', "café now"),
    ("<B>H</B>ello<P ALIGN=center>there<td nowrap>x<o:p></o:p>", "hello there x"),
    ("<img alt='a > b'\n src=\"x.png\" data-lazy/>seen", "seen"),
    ("<!DOCTYPE html><?xml version='1'?>a <!-- <p> not\nseen --> b", "a b"),
    ("a<script>if (x<y) go()</script>b<STYLE type=x>p {top: 0}</STYLE >c", "a b c"),
    ("a <script> runs until </script> ends", "a script runs until script ends"),
    ("Put <script> last (x = 1); end it with </script>.", "put script last x 1 end it with script"),
    ("`<style>` has rules {a}; `</style>` ends", "style has rules a style ends"),
    ('add <script src="a"> (once), then </script>', "add once then script"),
    ("a<script>\n// no code\n</script><script>x = 'y' </script><script src=a></script>b", "a b"),
    ("cp <source> <output><br><b>now</b>", "cp source output now"),
    ("How to style <input> or <li> in <div>", "how to style input or li in div"),
    ("ls <option> <option>; add <rt>, x", "ls option option add rt x"),
    ("Open <template> for rows, end with </template>", "open for rows end with"),
    ("<b> is bold: <b>so</b> <input/> <input disabled> </div>", "b is bold so"),
    ("<ul><li>one<li>two</ul><table><tr><td>x</table><b><i>y</b></i>", "one two x y"),
    ('a<div style="top:0; DISPLAY: none"><div>cookie</div> wall</div>b', "a b"),
    ("a <span hidden>x</span><i style='visibility:hidden'>y</i><template>z</template>", "a"),
    ("<p hidden>x<p>a<img hidden>b<ul><li hidden>y<li>c</ul>", "a b c"),
    ('<i title="a hidden display:none" aria-hidden=true>a</i> <b hidden=until-found>b</b>', "a b"),
    ("<ruby>図<rt>と</rt>書<rt>しょ</rt>館<rt>かん</rt></ruby>", "図書館"),
    ("<ruby><rb>東<rt>とう<rb>京<rp>(</rp><rt>きょう</ruby>", "東京"),
    ("<nav><a>Home</a><a>Prices</a></nav>", "home prices"),
    ("<b><a>Home</a></b><b><a href=x>Prices</a></b> <a>link</a>s", "home prices links"),
    ("<nav><span>Home</span><span>Prices</span></nav><b>H</b><i>i</i>", "home prices hi"),
    ("_GET or $_POST, get _id\n\nclass_ _so_", "_get or _post get _id class_ so"),
    ("_Pride and\nPrejudice,_ said—_she_—", "pride and prejudice said she"),
    ("war<sup>12</sup> on the 4<sup>th</sup>", "war 12 on the 4th"),
    ("the <script> tag, <!-- left open", "the script tag left open"),
    ("&lt;b&gt;bold&lt;/b&gt;", "b bold b"),
    ("it&amp;#x27;s R&amp;D; a&nbsp;b e&#769; &#0;&#1114112;", "it's r d a b é"),
    ("soup https://t.co/aB3xQ9 www.example.com/a?b=1 cook@example.com today", "soup today"),
    ("(see http://example.com/a_(b)_c)then [x](HTTP://example.com/é)y", "see then x y"),
    ("at http://example.com,and WWW.EXAMPLE.COM. Next", "at and next"),
    ("seehttps://example.com/a&amp;b=1&nbsp;now", "see now"),
    ("见https://example.com/a猫", "见 猫"),
    ("pic.example.com/aB3 so...bit.ly/x1 end", "so end"),
    ("<mailto:a.b+c@example.co.uk>, me...x@example.org.", "me"),
    ("It was _very_ odd, _not at all_ so “_là_”", "it was very odd not at all so là"),
    ("The lid broke.Battery is fine", "the lid broke battery is fine"),
    ("Pros:cheap.Cons:none card.I", "pros cheap cons none card i"),
    ("<b>Pros:</b>cheap, broke.<i>Battery</i>", "pros cheap broke battery"),
    ("Ohio.But it.Broke Mr.Darcy don't.I'm", "ohio but it broke mr darcy don't i'm"),
    ("“été.Très”", "été très"),
    ("govern\xad\nment govern\xad\r\n  ment well-\nknown", "government government well known"),
    ("first line_x000D_\nnext", "first line next"),
    ("\x1b[1;31mred\x1b[0m fox \x1b[4mwww.example.com", "red fox"),
    ("جميل جمـــيل ـــــ", "جميل جميل"),
    ("کتاب کتاب\u200c می\u200cروم", "کتاب کتاب می\u200cروم"),
    ("Waſſer Wasser", "wasser wasser"),
]


@pytest.mark.parametrize(("text", "expected"), CLEANING_CASES)
def test_clean_removes_markup(text, expected):
    assert join_tokens(text) == expected
    table = tn.term_frequency([text])
    assert sorted(table.term.repeat(table["count"])) == sorted(expected.split())


@pytest.mark.parametrize("text", [text for text, _ in CLEANING_CASES])
def test_clean_false_matches_icu(text):
    assert join_tokens(text, clean=False, lowercase=False).split() == segment_with_icu(text)


@pytest.mark.parametrize(
    "text",
    [
        "if a<b and c>d, use List<String> or List<Object> in <stdio.h>",
        "AT&T; R&D &copy 2020 &notaname; a & b",
        "snake_case __init__ _private_name",
        "U.S. e.g. Ph.D. 3.14 1,000 10:30 M.A.",
        "np.array pd.Series pd.DataFrame std::vector java.util.Set String.Format ASP.NET",
        "notes.txt head.S README.md amazon.com amazon.it asp.net/mvc",
        "EU:s USA:ssa S:t Lehrer:innen",
        "http:// or https, awww.so.cute, cpu@0 me@home 3@1.50 @example.com",
    ],
)
def test_clean_keeps_text_that_resembles_markup(text):
    assert join_tokens(text, lowercase=False).split() == segment_with_icu(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#rain and rain @ann 😀 👍🏽", "#rain and rain @ann 😀 👍🏽"),
        ("“#Rain#sun” (@_ann_) #我喜欢猫 #किताब", "#rain #sun @_ann_ #我喜欢猫 #किताब"),
        ("page#top C# #1 # x me@home a@example.com", "page top c 1 x me home"),
        ("go😀😀#up 🇫🇷🇩🇪 👩\u200d🔬 ❤\ufe0f❤ © → \ufe0f", "go 😀 😀 #up 🇫🇷 🇩🇪 👩\u200d🔬 ❤ ❤"),
        ("&#35;rain &#128512; https://example.com/#top", "#rain 😀"),
    ],
)
def test_symbols_keeps_hashtags_and_emoji(text, expected):
    assert join_tokens(text, symbols=True) == expected


def test_symbols_is_independent_of_clean_and_defaults_to_false():
    assert join_tokens("#rain <b>😀", symbols=True, clean=False) == "#rain b 😀"
    assert join_tokens("#rain @ann 😀") == "rain ann"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("very <b>good</b> <a href=x>tea</a>", "very good tea"),
        ("good<br>tea</p> <p>cup", "good|tea|cup"),
        ("see http://example.com now a@example.com too", "see|now|too"),
        ("salt &amp; oil&nbsp;can", "salt|oil can"),
        ("lid broke.Battery is", "lid broke|battery is"),
        ("_not at_ all_x000D_\nso <!-- x --> far", "not at all so far"),
    ],
)
def test_ngrams_cross_only_inline_markup(text, expected):
    actual = "".join(
        (" " if joined else "|") + token for token, _, joined in read_tokens([text])[0]
    )
    assert actual == "|" + expected


def test_spans_index_original_text():
    texts = ["<p>é", "", "<b>caf&eacute;</b> &Eacute;t<i>é</i>s", "http://a.b go\xad\nne.But #a"]
    source_texts = [[text for _, text, _ in row] for row in read_tokens(texts, symbols=True)]
    assert source_texts == [
        ["é"],
        [],
        ["caf&eacute;", "&Eacute;t<i>é</i>s"],
        ["go\xad\nne", "But", "#a"],
    ]


def test_markup_does_not_cross_rows():
    texts = ["a <!-- b", "c --> <a href='", "d'> <script>e", "</script>f", "@example.com"]
    actual = [" ".join(token for token, _, _ in row) for row in read_tokens(texts)]
    assert actual == ["a b", "c a href", "d script e", "script f", "example.com"]


def test_closing_delimiter_in_another_row_is_not_evidence():
    rows = read_tokens(["<output> _a", "b_ </output>", "<i hidden>c", "d</i>"])
    assert [[token for token, _, _ in row] for row in rows] == [
        ["output", "_a"],
        ["b_"],
        ["c"],
        ["d"],
    ]


FRAGMENTS = [
    *"<>&;\"'=/.:@#_ \n\0aZé猫😀\xad\u0640\u200c",
    *[
        "<b>",
        "</b>",
        "<br>",
        "<a x=",
        "<o:p>",
        "<br/>",
        "<?xml ",
        "a-b.co",
        "<!--",
        "-->",
        "<script>",
        "</script>",
        "&amp;",
        "&#233;",
        *["<i hidden>", "</i>", "<a>", "</a>", "<li>", "<rt>", "<nav>", " _a", "b_ ", "—"],
    ],
    *["http", "://", "www.", ".com", ".ly/", "a@b", "_x000D_", "\x1b[0m", "\xad\n", "end.It"],
]
MARKUP_TEXTS = st.lists(
    st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), min_size=1, max_size=5
)


def clean_exhaustively(text):
    """Apply the rules at every byte of one row, without the search for candidates."""
    padded = np.frombuffer(b"\0" + text.encode() + bytes(80), np.uint8)
    offsets = np.flatnonzero(np.isin(padded, list(markup_rules._RULES)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatch, "MIN_JOB_SECONDS", math.inf)
        cleaned, _ = markup.remove_markup(padded, offsets, np.array([0, len(padded)]))
    return cleaned[1:-80].tobytes().decode()


@settings(max_examples=150)
@given(MARKUP_TEXTS, st.booleans())
def test_batched_rows_match_exhaustive_cleaning(tiny_batches, texts, symbols):
    cleaned_texts = list(map(clean_exhaustively, texts))
    assert list(map(markup.clean_text, texts)) == cleaned_texts
    actual = read_tokens(texts, symbols=symbols)
    assert actual == [read_tokens([text], symbols=symbols)[0] for text in texts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tfidf_nb.text.pretokenizer.remove_markup", skip_cleaning)
        expected = read_tokens(cleaned_texts, symbols=symbols)
    for text, row, expected_row in zip(texts, actual, expected, strict=True):
        assert [token[::2] for token in row] == [token[::2] for token in expected_row]
        spans = read_token_stream(
            make_rows([text]), Options(symbols=symbols), with_spans=True
        ).spans
        source_texts = [apply_markup(text.encode(), start, end) for start, end in spans]
        assert source_texts == [token[1] for token in expected_row]


def apply_markup(row, start, end):
    """Return a byte range of `row` with the replacements that lie within it."""
    text = bytearray(row[:end])
    for markup_start, markup_end, replacement in reversed(markup.find_markup(row)):
        if start <= markup_start and markup_end <= end:
            text[markup_start:markup_end] = replacement
    return text[start:].decode()


def skip_cleaning(text, candidates, row_offsets):
    return text, markup.Edits(row_offsets[:0], row_offsets[:0], np.zeros(1, np.int64))


def test_find_markup_returns_ranges_and_replacements():
    row = "é <a title='x. y'>one</a><!-- a --> <input> <script>c = d</script>&eacute;".encode()
    assert [(row[start:end], text) for start, end, text in markup.find_markup(row)] == [
        (b"<a title='x. y'>", b""),
        (b"</a>", b""),
        (b"<!-- a -->", b""),
        (b"<script>c = d</script>", b"\n\n"),
        (b"&eacute;", "é".encode()),
    ]


@pytest.mark.parametrize(
    ("query_term", "reason"),
    [
        ("BR", "found only in markup"),
        ("34", "found only in markup"),
        ("card.i", "run together"),
        ("tea", None),
        ("bro", None),
        ("zebra", None),
        ("?", None),
    ],
)
def test_lost_to_cleaning_reports_only_removed_terms(query_term, reason):
    texts = ["brown tea<br>&#34;", "card.I www.example.com/tea"]
    actual = explain_cleaned_term(tn.Corpus(texts)._corpus_index, query_term)
    assert actual is None if reason is None else reason in actual
    assert explain_cleaned_term(tn.Corpus(texts, clean=False)._corpus_index, query_term) is None


def test_explanation_of_a_link_names_cleaning():
    explanation = tn.explain(["brown tea", "www.example.com/tea card"], "https://example.com/z", 0)
    assert "markup or an address, which clean=True leaves out" in str(explanation)
