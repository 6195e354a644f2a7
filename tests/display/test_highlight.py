import html
import math
import pickle
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfidf_nb as tn
from tfidf_nb.corpus.lookup import look_up_term
from tfidf_nb.display.html import load_macros
from tfidf_nb.display.shading import shade_page
from tfidf_nb.scoring.scored import score_documents

PARTS = ["fox", "Owl", " ", ". ", "\n\n", "<", "&", "e\u0301", "猫", "שלום", "😀", "’"]


def strip_tags(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join), st.sampled_from([1, (1, 2)]))
def test_pages_cover_text_and_tokens_have_byte_offsets(text, ngrams):
    scored = score_documents([text, "other", "more"], "textbook", {"ngrams": ngrams})
    pages = [
        shade_page(scored, 0, page, 12) for page in range(shade_page(scored, 0, 0, 12).page_count)
    ]
    rendered = (
        str(load_macros().render_shaded_text(page, True)).removesuffix("\n") for page in pages
    )
    assert "".join(map(strip_tags, rendered)) == text
    for page in pages:
        for word in page.rows[0].tokens:
            assert text.encode()[word.start :].startswith(word.text.encode())


def test_token_opacity_follows_score():
    page = tn.highlight(["The <fox> & the owl", "the owl", "the"], 0)._repr_html_()
    page = page.split("</style>")[1]
    assert strip_tags(page.split("<p")[0]).strip() == "The <fox> & the owl"
    assert "fox: count 1, tf 0.2500, idf 1.0986, tfidf 0.2747" in page
    fox, owl = map(float, re.findall(r"rgba\(.*?,([\d.]+)\)", page))
    assert fox > owl > 0


def test_overlapping_occurrences_share_outline():
    rows = pd.DataFrame({"text": ["elk", "é, ha ha ha. Ha ha", "owl"], "book": ["a", "a", "b"]})
    scored = score_documents(rows, "textbook", {"ngrams": 2, "by": "book"})
    rendered = load_macros().render_shaded_text(
        shade_page(scored, 0, 0, 3000, look_up_term(scored.corpus_index, "ha ha")), True
    )
    outlines = re.findall(r'"tn-outlined" data-start="(\d+)">(.*?</span>)</span>', str(rendered))
    assert [(start, strip_tags(outline)) for start, outline in outlines] == [
        ("4", "ha ha ha"),
        ("14", "Ha ha"),
    ]
    assert re.findall(r'data-row="(\d+)"', rendered) == ["0", "1"]
    assert 'data-term="ha ha"' in rendered


@pytest.mark.parametrize(
    ("text", "direction"), [("Linux هو نظام تشغيل حر", "rtl"), ("שלום is a greeting", "ltr")]
)
def test_text_direction_follows_majority_script(text, direction):
    docs = [text, "other"]
    assert f'dir="{direction}"' in tn.highlight(docs, 0)._repr_html_()
    assert f'dir="{direction}"' in load_macros().render_concordance_line(
        "Doc1", *text.split(maxsplit=2)
    )


def test_bar_row_width_is_share_and_name_is_escaped():
    assert "width:25.0%" in load_macros().render_bar_row("a", 0.25, "1")
    rendered = load_macros().render_bar_row("<a>", -0.5, "-2", title='"b"')
    assert "width:0.0%" in rendered
    assert "&lt;a&gt;" in rendered
    assert 'title="&#34;b&#34;"' in rendered


def test_token_is_shaded_by_top_character_ngram():
    scored = score_documents(["cart car", "car"], "textbook", {"characters": 3})
    page = shade_page(scored, 0, 0, 3000)
    cart, car = (page.terms[word.term] for word in page.rows[0].tokens)
    assert cart.label in ("art", "rt ")
    assert (cart.tfidf, car.tfidf) == (pytest.approx(math.log(2) / 7), 0)


def test_highlight_pickle_excludes_other_documents():
    highlight = tn.highlight(["red fox", "a secret"], 0)
    assert pickle.loads(pickle.dumps(highlight))._repr_html_() == highlight._repr_html_()
    assert b"secret" not in pickle.dumps(highlight)


def test_highlight_paginates_long_document():
    docs = ["word. " * 30_000 + "END", "x"]
    assert "Page 1 of 3" in repr(tn.highlight(docs, 0))
    assert "END" in repr(tn.highlight(docs, 0, page=3))
    with pytest.raises(ValueError, match="page=4"):
        tn.highlight(docs, 0, page=4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('I like <a href="http://x.org/a">this tea</a> a lot', "I like this tea a lot"),
        ("caf&eacute; &amp; t<b>e</b>a<br /><br />More", "café & tea\n\nMore"),
        ("see http://x.org/a or me@x.org now", "see or now"),
        ("cp <source> <output>", "cp <source> <output>"),
    ],
)
def test_highlight_omits_markup_only_if_cleaned(text, expected):
    assert repr(tn.highlight([text, "other"], 0)) == expected
    assert repr(tn.highlight([text, "other"], 0, clean=False)) == text


def test_tag_that_closes_on_later_page_is_markup():
    scored = score_documents(["<b>" + "red fox. " * 20 + "</b>", "other"], "textbook", {})
    page_count = shade_page(scored, 0, 0, 30).page_count
    texts = [shade_page(scored, 0, page, 30).rows[0].text for page in range(page_count)]
    assert page_count > 2
    assert "".join(texts) == "red fox. " * 20
