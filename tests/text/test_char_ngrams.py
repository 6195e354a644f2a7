"""`characters=`: character n-grams within words."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import tfidf_nb as tn
from tfidf_nb.sklearn import Vectorizer

pytestmark = pytest.mark.usefixtures("each_backend")

TEXTS = st.lists(st.text("abÉ猫😀. \n", max_size=14), max_size=6).map(
    lambda texts: [*texts, "ab c"]
)


@given(TEXTS, st.sampled_from([(1, 1), (3, 3), (2, 4), (5, 6)]))
def test_char_ngrams_equal_scikit_learn_char_wb(tiny_batches, docs, sizes):
    expected = TfidfVectorizer(analyzer="char_wb", ngram_range=sizes)
    actual = Vectorizer(tokenizer=r"\S+", characters=sizes)
    assert np.allclose(actual.fit_transform(docs).toarray(), expected.fit_transform(docs).toarray())
    assert list(actual.get_feature_names_out()) == list(expected.get_feature_names_out())
    assert np.allclose(
        actual.transform(["cab É"]).toarray(), expected.transform(["cab É"]).toarray()
    )


def test_length_includes_ngrams_of_excluded_words():
    table = tn.term_frequency(["The Café, 7"], characters=3, stop_words="english", numbers=False)
    assert list(table.term) == [" ca", "afé", "caf", "fé "]
    assert set(table.length) == {3 + 4 + 1}


def test_accents_are_stripped_before_extraction():
    assert list(tn.Corpus(["Éa"], characters=3, strip_accents=True).terms) == [" ea", "ea "]


def test_initials_ignore_periods():
    assert list(tn.Corpus(["S.A. 3.5"], characters=4).terms) == [" 3.5", " sa ", "3.5 "]
    assert list(tn.Corpus(["S.A."], characters=4, clean=False).terms) == [" s.a", "s.a "]
    result = tn.match(["ABC Ltd"], ["XYZ Ltd", "A.B.C. Ltd"])
    assert (result.match_text[0], result.similarity[0]) == ("A.B.C. Ltd", 1)
    assert list(tn.concordance(["the U.S. Army"], " us", characters=3).match) == ["U.S"]


def test_concordance_returns_exact_characters():
    lines = tn.concordance(["Two Bananas, one ﬁancé"], "ana", 1, characters=3)
    assert lines[["left", "match", "right"]].to_numpy().tolist() == [
        ["Two B", "ana", "nas, one"],
        ["Two Ban", "ana", "s, one"],
    ]
    assert list(tn.concordance(["An ox"], " a*", characters=3).match) == ["An"]
    # The ligature makes the word longer than its text, so all of it is the match.
    assert list(tn.concordance(["one ﬁancé"], "anc", characters=3).match) == ["ﬁancé"]


def test_search_matches_misspelling_and_returns_original_text():
    docs = ["Acme Holdings Ltd", "Apex Holding", "Zenith"]
    assert list(tn.search(docs, "akme holdings", 1, characters=3).snippet) == [docs[0]]
    assert list(tn.search(docs, '"holding" acme', characters=3).document) == [1]


def test_whole_word_term_raises_value_error():
    with pytest.raises(ValueError, match="'apple' is not a run that characters=3 counts"):
        tn.tfidf(["apple", "pear"], "apple", characters=3)


def test_add_equals_counting_all_documents():
    options = {"characters": (2, 3), "stop_words": ["the"]}
    extended = tn.Corpus(["the fox"], **options).add(["other owl"])
    assert tn.tfidf(extended).equals(tn.tfidf(["the fox", "other owl"], **options))
