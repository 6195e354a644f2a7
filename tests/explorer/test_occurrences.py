"""The explorer's context lines."""

import numpy as np

import tfidf_nb as tn
from tfidf_nb.corpus.lookup import look_up_term
from tfidf_nb.explorer.occurrences import ContextLines, TextPosition


def find_lines(texts, term, documents):
    corpus_index = tn.Corpus(texts)._corpus_index
    return ContextLines(corpus_index, look_up_term(corpus_index, term), np.array(documents))


def test_context_lines_omit_markup_that_spans_the_match():
    lines = find_lines(['I like <a href="/x">caf&eacute; <b>tea</b></a> a lot'], "tea", [0])
    assert lines.get_first_lines(5) == [((0, 35), (0, 38), "I like café ", "tea", " a lot")]


def test_context_lines_follow_document_order_across_short_and_long_rows():
    texts = ["z " * 6000 + "fox", "fox a fox", "fox " + "z " * 6000]
    positions = [line.position for line in find_lines(texts, "fox", [1, 2, 0]).get_first_lines(20)]
    assert positions == [(1, 0), (1, 6), (2, 0), (0, 12000)]


def test_count_before_uses_original_byte_offsets():
    lines = find_lines(["caf&eacute; and café"], "café", [0])
    assert [lines.count_lines_before(TextPosition(0, offset)) for offset in (10, 11, 20, 21)] == [
        0,
        1,
        1,
        2,
    ]
