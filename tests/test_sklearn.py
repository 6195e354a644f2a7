"""`Vectorizer` against `TfidfVectorizer`, and inside scikit-learn's meta-estimators."""

import copy
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

import tfidf_nb as tn
from tfidf_nb.sklearn import Vectorizer

TRAIN = [
    "The red fox runs and the red foxes run",
    "A running owl saw the fox",
    "",
    "Café owls drink at the cafe in 1999",
    "red fox red owl red jay",
]
UNSEEN = ["The RED owl and the unicorn", "unicorn", "", "fox fox running"]
TOKEN_PATTERN = r"\b\w\w+\b"


def build_weighting(**changes):
    settings = {"tf": "raw", "idf": "smooth", "norm": "l2", "length": "terms"}
    return tn.Weighting(**settings | changes, count_blanks=True)


@pytest.mark.parametrize(
    ("options", "peer_options"),
    [
        ({}, {}),
        ({"lowercase": False}, {"lowercase": False}),
        ({"strip_accents": True}, {"strip_accents": "unicode"}),
        ({"stop_words": ["the", "and"]}, {"stop_words": ["the", "and"]}),
        ({"ngrams": (1, 2)}, {"ngram_range": (1, 2)}),
        ({"min_df": 2, "max_df": 2}, {"min_df": 2, "max_df": 2}),
        ({"max_terms": 3}, {"max_features": 3}),
        ({"weighting": build_weighting(tf="log")}, {"sublinear_tf": True}),
        ({"weighting": build_weighting(tf="binary")}, {"binary": True}),
        ({"weighting": build_weighting(idf=None, norm="l1")}, {"use_idf": False, "norm": "l1"}),
        ({"weighting": build_weighting(norm=None)}, {"norm": None}),
    ],
    ids=str,
)
def test_matches_tfidf_vectorizer(options, peer_options):
    vectorizer, peer = (
        Vectorizer(tokenizer=TOKEN_PATTERN, **options),
        TfidfVectorizer(**peer_options),
    )
    for method, docs in (("fit_transform", TRAIN), ("transform", UNSEEN)):
        actual, expected = getattr(vectorizer, method)(docs), getattr(peer, method)(docs)
        assert actual.format == "csr"
        np.testing.assert_allclose(actual.toarray(), expected.toarray(), rtol=1e-13)
    np.testing.assert_array_equal(
        vectorizer.get_feature_names_out(), peer.get_feature_names_out(), strict=True
    )
    if peer.use_idf:
        np.testing.assert_allclose(vectorizer.idf_, peer.idf_)


def test_unknown_words_count_in_document_length():
    vectorizer = Vectorizer(weighting="textbook").fit(["red fox", "red owl"])
    actual = vectorizer.transform(["fox fox unicorn red"]).toarray()
    np.testing.assert_allclose(actual, [[2 / 4 * math.log(2), 0, 0]])


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        iter,
        np.array,
        lambda docs: np.array(docs, object)[:, None],
        lambda docs: pd.Series(docs, index=[7] * len(docs)),
        lambda docs: pd.DataFrame({"body": docs}, index=["x"] * len(docs)),
        lambda docs: pd.DataFrame({"year": 1990, "body": docs}),
        lambda docs: [doc.split() for doc in docs],
    ],
)
def test_input_containers_give_same_matrix(wrap):
    actual = Vectorizer().fit(wrap(TRAIN)).transform(wrap(UNSEEN))
    expected = TfidfVectorizer(token_pattern=r"\w+").fit(TRAIN).transform(UNSEEN)
    np.testing.assert_allclose(actual.toarray(), expected.toarray())


def test_text_parameter_selects_column():
    table = pd.DataFrame({"title": ["a", "b"], "body": ["fox", "owl"]})
    with pytest.raises(ValueError, match="text="):
        Vectorizer().fit(table)
    vectorizer = Vectorizer(text="body").fit(table)
    assert vectorizer.transform(table).toarray().tolist() == [[1, 0], [0, 1]]
    assert vectorizer.transform(["owl"]).toarray().tolist() == [[0, 1]]


@pytest.mark.parametrize(
    "options", [{}, {"ngrams": (1, 2), "stem": "english", "weighting": "bm25"}]
)
@pytest.mark.parametrize(
    "docs", [[], ["", None], ["unicorn", "?"], pd.DataFrame({"body": [np.nan]})], ids=len
)
def test_unknown_or_blank_documents_give_zero_rows(docs, options):
    vectorizer = Vectorizer(**options).fit(TRAIN)
    actual = vectorizer.transform(docs)
    assert (actual.shape, actual.nnz) == ((len(docs), len(vectorizer.idf_)), 0)


def test_single_string_raises():
    with pytest.raises(TypeError, match="one string"):
        Vectorizer().fit(TRAIN).transform("red fox")


def test_fit_validates_parameters():
    vectorizer = clone(Vectorizer(ngrams=0))
    with pytest.raises(ValueError, match="ngrams=0"):
        vectorizer.fit(TRAIN)


@pytest.mark.parametrize(
    "operation",
    [
        check_is_fitted,
        lambda v: v.transform(UNSEEN),
        Vectorizer.get_feature_names_out,
        lambda v: v.idf_,
    ],
)
def test_unfitted_vectorizer_raises(operation):
    fitted = Vectorizer().fit(TRAIN)
    operation(fitted)
    with pytest.raises(NotFittedError):
        operation(pickle.loads(pickle.dumps(clone(fitted))))


def test_set_params_takes_effect_at_next_fit():
    vectorizer = Vectorizer().fit(["fox", "owl"]).set_params(lowercase=False)
    assert vectorizer.transform(["FOX"]).toarray().tolist() == [[1, 0]]
    assert vectorizer.fit(["fox", "owl"]).transform(["FOX"]).nnz == 0


@pytest.mark.parametrize("stem", [None, "english"])
def test_pickle_round_trip_omits_training_text(stem):
    vectorizer = Vectorizer(weighting=tn.Weighting(norm="pivoted"), stem=stem, min_df=2)
    expected = vectorizer.fit(TRAIN).transform(UNSEEN).toarray()
    stored = pickle.dumps(vectorizer)
    loaded = pickle.loads(stored)
    assert loaded.get_params() == vectorizer.get_params()
    np.testing.assert_array_equal(loaded.transform(UNSEEN).toarray(), expected)
    assert b"fox" in stored
    assert b"drink" not in stored
    assert b"red fox" not in stored
    assert stored.count(b"tfidf_nb") == 1
    assert b"pyarrow" not in stored


def test_pandas_output_keeps_index():
    table = pd.DataFrame({"body": ["fox", "owl"]}, index=["x", "x"])
    expected = pd.DataFrame(np.eye(2), ["x", "x"], ["fox", "owl"])
    vectorizer = clone(Vectorizer().set_output(transform="pandas"))
    pd.testing.assert_frame_equal(vectorizer.fit_transform(table), expected)
    pd.testing.assert_frame_equal(vectorizer.transform(table), expected)
    with config_context(transform_output="pandas"):
        pd.testing.assert_frame_equal(Vectorizer().fit_transform(table), expected)
        assert vectorizer.set_output(transform="default").transform(table).format == "csr"


def test_oversized_dense_output_raises():
    docs = [f"w{n}" for n in range(25_000)]
    with pytest.raises(ValueError, match=r"5\.0 GB.*max_terms="):
        Vectorizer().set_output(transform="pandas").fit_transform(docs)


@pytest.mark.parametrize("column", ["body", ["body"]])
def test_column_transformer_names_features(column):
    table = pd.DataFrame({"body": ["fox", "owl"], "legs": [4, 2]})
    transformer = ColumnTransformer([("words", Vectorizer(), column)], remainder="passthrough")
    actual = transformer.set_output(transform="pandas").fit_transform(table)
    assert actual.to_dict("list") == {
        "words__fox": [1, 0],
        "words__owl": [0, 1],
        "remainder__legs": [4, 2],
    }


def test_grid_search_selects_bigrams():
    docs = pd.Series(["dog bites man", "man bites dog"] * 4, index=[0, 1] * 4)
    search = GridSearchCV(
        make_pipeline(Vectorizer(), LogisticRegression()), {"vectorizer__ngrams": [1, 2]}, cv=2
    ).fit(docs, ["dull", "news"] * 4)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1.0]
    assert search.predict(["A man bites a cat"]).tolist() == ["news"]


@pytest.mark.parametrize("interface", ["spmatrix", "sparray"])
def test_output_follows_sparse_interface(interface):
    with config_context(sparse_interface=interface):
        actual, expected = (
            cls().fit_transform(["red fox", "owl"]) for cls in (Vectorizer, TfidfVectorizer)
        )
    assert type(actual) is type(expected)


@pytest.mark.parametrize("version", ["3.0.0-other", None])
def test_changed_stem_still_resolves_term(version):
    docs = ["international trade", "owl"]
    vectorizer = Vectorizer(stem="english").fit(docs)
    state = vectorizer.__getstate__()
    state["_fit"] |= {"keys": ["inte", "owl", "trade"], "stemmer": version}
    restored = Vectorizer.__new__(Vectorizer)
    with pytest.warns(UserWarning, match="stems 'international' differently"):
        restored.__setstate__(state)
    assert (restored.transform(docs) != vectorizer.transform(docs)).nnz == 0


# check_estimator skips nearly every check for an estimator whose input is not a numeric array.
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_estimator_tags_renamed,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
        estimator_checks.check_transformers_unfitted,
        estimator_checks.check_valid_tag_types,
    ],
)
def test_vectorizer_passes_estimator_check(check):
    check("Vectorizer", Vectorizer())


def test_fit_keeps_parameters_and_is_idempotent():
    vectorizer = Vectorizer(stop_words=["the"])
    parameters = copy.deepcopy(vectorizer.get_params())
    expected = vectorizer.fit_transform(TRAIN).toarray()
    assert vectorizer.fit(TRAIN) is vectorizer
    assert vectorizer.get_params() == parameters
    np.testing.assert_allclose(vectorizer.transform(TRAIN[::-1]).toarray(), expected[::-1])
