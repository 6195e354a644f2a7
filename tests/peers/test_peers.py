"""The same numbers as the real scikit-learn, gensim, bm25s and tidytext."""

import json
import re
from pathlib import Path

import bm25s
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import tfidf_nb as tn

PATTERN = r"\b\w\w+\b"


@pytest.fixture
def tokens(paragraphs):
    return [re.findall(PATTERN, text.lower()) for text in paragraphs]


@pytest.mark.parametrize(
    ("options", "peer_options"),
    [
        ({}, {}),
        ({"ngrams": (1, 3)}, {"ngram_range": (1, 3)}),
        ({"min_df": 3, "max_df": 60}, {"min_df": 3, "max_df": 60}),
        ({"stop_words": ["the", "of"]}, {"stop_words": ["the", "of"]}),
        ({"lowercase": False}, {"lowercase": False}),
    ],
)
def test_sparse_matrix_equals_scikit_learn(each_backend, paragraphs, options, peer_options):
    train, new = paragraphs[:120], [*paragraphs[120:], "İstanbul the ﬁne"]
    peer = TfidfVectorizer(**peer_options)
    corpus = tn.Corpus(train, tokenizer=PATTERN, **options)
    actual = tn.sparse_matrix(corpus, weighting="sklearn")
    assert abs(actual.matrix - peer.fit_transform(train)).max() < 1e-14
    assert list(actual.terms) == list(peer.get_feature_names_out())
    actual = tn.sparse_matrix(new, weighting="sklearn", reference=corpus)
    assert abs(actual.matrix - peer.transform(new)).max() < 1e-14


@pytest.mark.parametrize(
    ("weighting", "model_name"),
    [
        ("gensim", "default"),
        (tn.Weighting.smart("ltc", base=2, count_blanks=True), "lfc"),
        (tn.Weighting.smart("Lpn", base=2, count_blanks=True), "Lpn"),
        (tn.Weighting.smart("ntn", base=2, count_blanks=True, norm="pivoted", pivot=9), "pivot"),
    ],
)
def test_matrix_equals_stored_gensim_scores(each_backend, weighting, model_name):
    fixture = json.loads(Path(__file__).with_name("gensim_scores.json").read_text())
    actual = tn.matrix(fixture["documents"], weighting=weighting)
    expected = pd.DataFrame(fixture[model_name], columns=actual.columns, dtype=float).fillna(0)
    assert set().union(*fixture[model_name]) <= set(actual.columns)
    assert_allclose(actual, expected, atol=1e-12)


def test_bm25_scores_equal_bm25s(each_backend, tokens):
    stop_words = tn.stop_words("english")
    peer = bm25s.BM25(method="lucene", k1=1.2, b=0.75, dtype="float64")
    peer.index(
        [[t for t in document if t not in stop_words] for document in tokens], show_progress=False
    )
    corpus = tn.Corpus(tokens, stop_words="english")
    scores = tn.matrix(corpus, weighting="bm25")
    for term in scores.columns[::25]:
        assert_allclose(scores[term], peer.get_scores([term]), rtol=1e-12)
    query = ["war", "peace", "war", "congress"]
    hits, expected = tn.search(corpus, " ".join(query), 1000), peer.get_scores(query)
    assert sorted(hits.document) == list(expected.nonzero()[0])
    assert_allclose(hits.score, expected[hits.document], rtol=1e-12)


def test_c_tfidf_equals_bertopic_formula(paragraphs):
    counts = CountVectorizer(min_df=2).fit_transform(paragraphs).toarray()
    lengths = counts.sum(axis=1, keepdims=True)
    expected = (
        counts / np.maximum(lengths, 1) * np.log(1 + int(lengths.mean()) / counts.sum(axis=0))
    )
    assert_allclose(
        tn.matrix(paragraphs, weighting="c-tfidf", tokenizer=PATTERN, min_df=2), expected
    )


def test_tfidf_equals_tidytext(each_backend, load):
    expected = load("austen_tidytext").sort_values(["book", "word"])
    actual = tn.tfidf(load("austen"), by="book", clean=False).sort_values(["document", "term"])
    assert len(actual) == len(expected) == 40_379
    assert actual.iloc[:, :3].to_numpy().tolist() == expected.iloc[:, :3].to_numpy().tolist()
    assert_allclose(actual.iloc[:, 3:], expected.iloc[:, 3:], rtol=1e-12)


@pytest.mark.parametrize(("name", "min_precision"), [("cranfield", 0.30), ("vaswani", 0.285)])
def test_search_reaches_mean_average_precision(each_backend, load, name, min_precision):
    queries = load(f"{name}_queries").set_index("query_id").text
    relevant = load(f"{name}_qrels").query("relevance > 0").groupby("query_id").doc_id.agg(set)
    corpus = tn.Corpus(load(f"{name}_docs"), id="doc_id", stop_words="english", stem="english")
    total = 0
    for query, hits in tn.search(corpus, queries, 1000).groupby("query"):
        ranks = hits["rank"][hits.document.isin(relevant[query])]
        total += (np.arange(1, len(ranks) + 1) / ranks).sum() / len(relevant[query])
    print(f"MAP on {name}: {total / len(queries):.4f}")
    assert total / len(queries) >= min_precision
