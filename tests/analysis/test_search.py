"""`search` and its snippets."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfidf_nb as tn
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.corpus import token_store

DOCUMENTS = ["red red fox", "red owl", "red owl elk elk"]


def test_search_two_documents_scores_positive():
    hits = tn.search(["fox", "owl"], "fox")
    assert list(hits.score) == pytest.approx([np.log(2) / 2.2])


@pytest.mark.parametrize("query", ["zebra", "", "?!", [], [None]])
@pytest.mark.parametrize("weighting", ["bm25", "sklearn"])
def test_search_without_match_returns_empty_table(each_backend, query, weighting):
    hits = tn.search(DOCUMENTS, query, weighting=weighting)
    assert hits.empty
    assert list(hits.columns) == ["query", "rank", "document", "score", "matches", "snippet"]


def test_search_matches_are_ordered_by_contribution(each_backend):
    hits = tn.search(DOCUMENTS, "Red elks", stem="english")
    assert list(hits.matches) == ["elk, red", "red", "red"]


def test_search_non_bm25_weighting_ranks_by_cosine(each_backend):
    owl, elk = np.log(3 / 2), 2 * np.log(3)
    hits = tn.search(DOCUMENTS, "owl", weighting="textbook")
    assert list(hits.score) == pytest.approx([1, owl / np.hypot(owl, elk)])


@pytest.mark.parametrize(
    ("query", "names"),
    [
        (["fox", "zebra", "elk"], ["fox", "elk"]),
        (pd.Series(["fox", "elk"]), ["fox", "elk"]),
        ({1: "fox", 2: "elk"}, [1, 2]),
        (pd.Series(["fox", "elk"], ["q1", "q2"]), ["q1", "q2"]),
    ],
)
def test_search_labels_multiple_queries(query, names):
    hits = tn.search(DOCUMENTS, query)
    assert (list(hits["query"]), list(hits.document)) == (names, [0, 2])


def test_snippet_covers_most_query_terms(each_backend):
    text = "fox " + "x " * 30 + "the Red,\n(Fox " + "y " * 30
    snippet = tn.search([text, "red"], "red fox").snippet[0]
    assert snippet == "…" + "x " * 6 + "the Red, (Fox" + " y" * 8 + "…"


def test_snippet_keeps_match_after_long_link():
    link = "https://example.com/" + "x" * 500
    hits = tn.search([f"see {link} red fox", f"a fox {link}", "owl"], "fox").sort_values("document")
    assert list(hits.snippet) == ["…fox", f"a fox {link}"[:400] + "…"]


def test_snippet_comes_from_best_row_of_group(each_backend):
    frame = pd.DataFrame({"g": list("abaa"), "text": ["a fox", "owl", "red fox", "red"]})
    assert list(tn.search(frame, "red fox", by="g").snippet) == ["red fox"]


def test_search_builds_index_once_per_weighting(monkeypatch):
    calls, transposed = [], CSRMatrix.transpose
    monkeypatch.setattr(CSRMatrix, "transpose", lambda self: calls.append(1) or transposed(self))
    corpus = tn.Corpus(DOCUMENTS)
    for weighting in ("bm25", "sklearn") * 2:
        tn.search(corpus, "fox", weighting=weighting)
    assert len(calls) == 2


@pytest.mark.parametrize("query", ["w7", "w7 w900 common", "common"])
def test_search_ranking_equals_matrix_ranking(each_backend, query):
    docs = [f"w{i % 997} " + "common " * (i % 5) + "x " * (i % 11) for i in range(3000)]
    scores = tn.matrix(docs, query.split(), weighting="bm25").sum(axis=1).round(10)
    assert list(tn.search(docs, [query] * 2, 4).document) == list(scores.nlargest(4).index) * 2


@pytest.mark.parametrize("expected_terms", [["w000"], ["w001", "w198"], ["w100", "w101", "w199"]])
def test_search_matches_short_query_in_long_document(each_backend, expected_terms):
    long = " ".join(f"w{i:03}" for i in range(200))
    other_document = "a w050x z"
    hits = tn.search([long, other_document], " ".join([*expected_terms, other_document]))
    assert hits.set_index("document")["matches"][0] == ", ".join(expected_terms)


def test_search_requires_quoted_phrases():
    docs = ["states united for war", "the United States", "war in the united states, at last"]
    for query in ('"united states" war', "“united states” war"):
        hits = tn.search(docs, query, stop_words="english")
        assert (list(hits.document), hits.matches[0]) == ([2, 1], "united states, war")
    assert list(tn.search(docs, '"in the"', stop_words="english").document) == [2]
    assert tn.search(docs, '"united kingdom" war').empty
    assert len(tn.search(docs, 'a 5" war')) == 2


def test_search_counts_wildcard_as_one_term(each_backend):
    docs = ["farm farms", "farmer owl", "elk elk"]
    # It is in 2 of the 3 documents, each of the mean length.
    idf = np.log(1 + 1.5 / 2.5)
    hits = tn.search(docs, ["elk", "farm*", "owl", "2 * 3"])
    assert list(hits["query"]) == ["elk", "farm*", "farm*", "owl"]
    assert list(hits.matches) == ["elk", "farm*", "farm*", "owl"]
    assert list(hits.score[1:3]) == pytest.approx([idf * 2 / 3.2, idf / 2.2])
    assert list(hits.snippet) == [docs[2], docs[0], docs[1], docs[1]]


@pytest.mark.parametrize("weighting", ["bm25", "sublinear", "textbook"])
def test_search_wildcard_with_one_match_scores_as_word(weighting):
    wildcard_hits, word_hits = (
        tn.search(DOCUMENTS, q, weighting=weighting) for q in ("el* owl owl", "elk owl owl")
    )
    assert list(wildcard_hits.score) == pytest.approx(list(word_hits.score))


def test_search_index_is_not_evicted_while_used(monkeypatch):
    corpus = tn.Corpus(DOCUMENTS)
    for k1 in range(40):
        tn.search(corpus, "fox")
        tn.tfidf(corpus, weighting=tn.Weighting(k1=k1))
        monkeypatch.setattr(CSRMatrix, "transpose", None)  # Building an index would now fail.
    assert list(tn.search(corpus, "fox").document) == [0]


ROWS = st.lists(st.lists(st.sampled_from("aaaabcxxxxxx"), max_size=40).map(" ".join), min_size=3)


@given(ROWS, st.sampled_from(["a b c", '"a b" c', "c* a"]), st.sampled_from([1, (1, 2)]))
def test_snippets_do_not_depend_on_backend_or_block_size(
    monkeypatch, use_backend, rows, query, ngrams
):
    corpus = tn.Corpus([*rows, "c"], by=np.arange(len(rows) + 1) % 3, ngrams=ngrams)
    tables = []
    for backend, block_tokens in (("numpy", 10**6), ("compiled", 10**6), ("compiled", 20)):
        use_backend(backend)
        monkeypatch.setattr(token_store, "BLOCK_TOKENS", block_tokens)
        tables.append(tn.search(corpus, [query, "x b"]))
    assert tables[0].equals(tables[1])
    assert tables[0].equals(tables[2])


def test_search_warns_about_ignored_symbol():
    with pytest.warns(UserWarning, match="'#red' contains '#'.*symbols=True"):
        assert len(tn.search(DOCUMENTS, "#red")) == 3


@pytest.mark.parametrize("query", ["red.*", "red f?x", r"red\w*", "red f[ao]x"])
def test_search_warns_about_regex_syntax(query):
    with pytest.warns(UserWarning, match="not a regular expression"):
        tn.search(DOCUMENTS, query)
