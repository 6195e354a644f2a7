import pandas as pd
import pytest

import tfidf_nb as tn

DOCS = ["red red fox", "red owl", "red owl elk elk"]


def test_explain_shows_primer_steps():
    explanation = tn.explain(tn.datasets.fox(), "Fox")
    for form in (repr(explanation), explanation._repr_html_()):
        for step in ("1/9", "0/8", "DF = 4 (Doc1, Doc3, Doc4, Doc5)", "ln(5/4) = 0.2231"):
            assert step in form
        assert "2/8 × 0.2231 = 0.0558" in form
        assert "highest in Doc4" in form
        assert "ranks 4th of 6" in form  # after red (1/8 ln 5), and jumps and over (1/8 ln 2.5)
    assert (explanation.n_documents, explanation.df, explanation.reason) == (5, 4, None)
    assert list(explanation.table.columns) == ["document", "count", "length", "tf", "idf", "tfidf"]
    assert list(explanation.table.length) == [9, 8, 7, 8, 6]


@pytest.mark.parametrize("weighting", ["textbook", "sklearn", "gensim", "bm25", "c-tfidf"])
def test_explain_agrees_with_tfidf(weighting):
    docs = [*DOCS, None]
    expected = tn.tfidf(docs, "owl", weighting=weighting).drop(columns="term")
    actual = tn.explain(docs, "owl", weighting=weighting).table.drop(columns="length")
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)
    assert list(tn.explain(docs, "owl", 2, weighting=weighting).table.tfidf) == [expected.tfidf[2]]


@pytest.mark.parametrize(
    ("term", "kwargs", "reason"),
    [
        ("red", {}, "in every document"),
        (
            "owl",
            {"weighting": tn.Weighting(idf="probabilistic")},
            "2 of the 3 documents, half or more",
        ),
        ("fox", {"document": 1}, "not in document 1"),
        ("foxx", {}, "Did you mean 'fox'"),
        ("red", {"stop_words": ["red"]}, "stop word"),
        ("fox", {"min_df": 2}, "min_df=2"),
        ("?!", {}, "not a word"),
    ],
)
def test_zero_score_has_reason(term, kwargs, reason):
    explanation = tn.explain(DOCS, term, **kwargs)
    assert reason in explanation.reason
    assert explanation.reason in repr(explanation)


def test_excluded_term_has_no_counts():
    explanation = tn.explain(DOCS, "fox", min_df=2)
    assert explanation.df is None
    assert explanation.table.empty


def test_merged_surface_forms_are_listed():
    explanation = tn.explain(["studies studies studying", "x"], "studying", stem="english")
    assert "studies (2), studying (1)" in repr(explanation)


@pytest.mark.parametrize(
    ("term", "note"),
    [
        ("farm*", "Counted together, in all documents: farms (2), farmer (1)."),
        ({"land": ["farms", "red barn"]}, "farms (2), red barn (1)."),
        ("bar*", "Counted, in all documents: barn (1)."),
    ],
)
def test_pattern_and_dictionary_matches_are_listed(term, note):
    assert note in repr(tn.explain(["farms farms farmer red barn", "x"], term))


def test_phrase_is_explained_with_stemming():
    text = repr(tn.explain(["red barns stand", "red"], "red barn", stem="english"))
    assert "1/3 × 0.6931 = 0.2310" in text
    assert "outscores 1 of 3 terms" in text


def test_term_removed_by_cleaning_names_option():
    assert "clean=False" in tn.explain(["tasty<br />soup", "x"], "br").reason


def test_output_is_bounded_for_many_documents():
    explanation = tn.explain(["fox owl", "elk"] * 50_000 + ["fox"], "fox")
    assert len(repr(explanation).splitlines()) < 40
    assert "highest in document 100000" in repr(explanation)
    assert len(explanation.table) == 100_001


def test_small_score_is_not_rounded_to_zero():
    # ln(2) / 100,000
    assert "= 0.00000693" in repr(tn.explain(["fox" + " x" * 99_999, "x"], "fox"))


def test_user_text_is_escaped():
    payload = "<img src=x onerror=alert(1)>"
    docs = {payload: [payload, "fox"], "$5 or 10% off $6": ["owl"]}
    for view in (tn.explain(docs, payload), tn.highlight(docs, payload)):
        assert "<img" not in view._repr_html_()
        assert "&lt;img src=x onerror=alert(1)&gt;" in view._repr_html_()
        assert "tex2jax_ignore mathjax_ignore" in view._repr_html_()
    assert "$5 or 10% off $6" in tn.explain(docs, "fox")._repr_html_()
