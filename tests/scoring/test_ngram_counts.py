"""Properties that the three functions built on `NgramCounter` and its lexicon share."""

from functools import partial

import pandas as pd
import pytest

import tfidf_nb as tn
from tfidf_nb.corpus import token_store

FUNCTIONS = [tn.find_phrases, tn.extract_keyphrases, partial(tn.find_collocates, term="states")]
OPTIONS = [
    {},
    {"stop_words": "english"},
    {"stem": "english"},
    {"stop_words": "english", "stem": "english", "ngrams": (1, 3), "min_df": 2},
    {"ngrams": (1, 2), "max_terms": 300},
    {"lowercase": False},
    {"tokenizer": r"\w+"},
]


@pytest.fixture(scope="module")
def table(paragraphs):
    rows = pd.DataFrame({"text": [*paragraphs, *paragraphs[:20]]})
    return rows.assign(group=rows.index % 7)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_phrase_counts_equal_those_of_other_functions(table, options):
    corpus = tn.Corpus(table, **options)
    phrases = tn.find_phrases(corpus, 12)
    assert len(phrases) == 12
    for row in phrases.itertuples():
        assert len(tn.concordance(corpus, row.term)) == row.count
        assert tn.trend(corpus, row.term, "group")["count"].sum() == row.count
        counts = tn.explain(corpus, row.term).table["count"]
        assert (counts.sum(), (counts > 0).sum()) == (row.count, row.documents)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_keyphrase_counts_equal_those_of_other_functions(table, options):
    corpus = tn.Corpus(table, by="group", **options)
    for row in tn.extract_keyphrases(corpus, 200).sample(15, random_state=0).itertuples():
        assert (tn.concordance(corpus, row.term).document == row.document).sum() == row.count
        counts = tn.explain(corpus, row.term).table.set_index("document")["count"]
        assert counts[row.document] == row.count


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("options", [{}, {"by": "group", "stem": "english"}], ids=str)
def test_result_is_independent_of_row_order_and_blocks(table, function, options, monkeypatch):
    expected = function(table, **options)
    monkeypatch.setattr(token_store, "BLOCK_TOKENS", 5000)
    actual = function(table.sample(frac=1, random_state=0), **options)
    if "document" in actual:
        actual = actual.sort_values(["document", "rank"], ignore_index=True)
    assert len(expected)
    pd.testing.assert_frame_equal(actual, expected)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("options", [{"ngrams": 2}, {"characters": 3}], ids=str)
def test_words_are_used_whatever_the_terms_are(paragraphs, function, options):
    assert function(paragraphs, **options).equals(function(paragraphs))


@pytest.mark.parametrize("function", FUNCTIONS)
def test_token_lists_equal_plain_text(paragraphs, function):
    tokens = [[word for word in text.lower().split() if word.isalpha()] for text in paragraphs]
    assert function(tokens).equals(function(list(map(" ".join, tokens))))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("texts", [["the of", ""], ["1 2 3"], ["the"]], ids=str)
def test_text_without_content_words_gives_an_empty_table(paragraphs, function, texts):
    actual = function(texts)
    assert actual.empty
    assert actual.dtypes.equals(function(paragraphs[:200]).dtypes)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_n_is_validated(paragraphs, function):
    with pytest.raises(ValueError, match="n=0"):
        function(paragraphs, n=0)
    assert len(function(paragraphs[:200], n=10**30))
