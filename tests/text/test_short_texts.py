"""The fast path for short strings gives the pipeline's result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfidf_nb.sklearn import Vectorizer
from tfidf_nb.text.options import Options
from tfidf_nb.text.short_texts import MAX_CHARACTERS, count_short_texts

FRAGMENTS = [
    *[
        "the",
        "The",
        "fox",
        "foxes",
        "I",
        "A",
        "Mr",
        "l",
        "s",
        "café",
        "İI",
        "ΟΔΟΣ",
        "да",
        "3",
        "14",
    ],
    *["<b>", "</b>", "<br>", "&amp;", "&#x301;", "www.a.org/b", "a@b.org", "-\n", "\n\n", "\r\n"],
    *" " * 8,
    *".,:;'\"-_@#/\t\n\0\x1b\x7f\u2018\u2019“”\u2013—…\u2024«¿£€\u017f\xa0\xad日\ud800",
]
TEXTS = st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), min_size=1)
OPTIONS = [
    {},
    {"clean": False, "lowercase": False, "ngrams": (1, 2)},
    {"ngrams": (1, 3), "stop_words": "english", "numbers": False},
    {"stem": "english", "strip_accents": True, "stop_words": ["fox"]},
    {"language": "french", "weighting": "bm25"},
    {"language": "turkish"},
    {"symbols": True},
]


def assert_matches_pipeline(texts, options):
    vectorizer = Vectorizer(**options)
    expected = vectorizer.fit_transform([*texts, "other words"])
    for row, text in enumerate(texts):
        np.testing.assert_array_equal(vectorizer.transform([text]).data, expected[row].data)
        assert vectorizer.transform([text]).indices.tolist() == expected[row].indices.tolist()
    assert (vectorizer.transform(pd.Series(texts, dtype=object)) != expected[:-1]).nnz == 0


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@settings(max_examples=25)
@given(TEXTS)
def test_generated_texts_match_pipeline(options, texts):
    assert_matches_pipeline(texts, options)


@pytest.mark.parametrize("options", OPTIONS[:4], ids=str)
def test_real_texts_match_pipeline(options, paragraphs):
    assert_matches_pipeline([text[:300] for text in paragraphs[40:70]], options)


def test_counts_known_terms_and_all_tokens():
    index = Vectorizer().fit(["red fox", "it's an owl"])._model.term_index
    assert index.terms.to_pylist() == ["an", "fox", "it's", "owl", "red"]
    texts = ["Red <b>fox</b>, red jay.", "", "It\u2019s"]
    counts, lengths = count_short_texts(texts, Options(), index)
    assert counts.to_scipy().toarray().tolist() == [[0, 1, 0, 0, 2], [0] * 5, [0, 0, 1, 0, 0]]
    assert lengths.tolist() == [4, 0, 1]
    for unsupported in (["日本"], [None], [["red"]], ["a" * (MAX_CHARACTERS + 1)], ["red.The"]):
        assert count_short_texts(unsupported, Options(), index) is None
