"""`get_top_features`, and the pipelines that `inspect_pipeline` rejects."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from tests.analysis.pipelines import LABELS, TEXT, TEXTS, fit_pipeline
from tfidf_nb.sklearn import Vectorizer, explain_prediction, get_top_features


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("classifier", [LogisticRegression(), MultinomialNB()])
def test_top_features_lead_with_planted_terms(classifier, class_count):
    table = get_top_features(fit_pipeline(classifier, class_count=class_count), 2)
    expected = {"bird": "owl", "mammal": "fox"} | ({"fish": "cod"} if class_count == 3 else {})
    assert list(table) == ["label", "rank", "term", "weight"]
    assert dict(table.query("rank == 1")[["label", "term"]].to_numpy()) == expected


def test_top_features_equal_positive_coefficients():
    pipeline = fit_pipeline(LogisticRegression())
    coefficients = pd.Series(pipeline[-1].coef_[0], pipeline[0].get_feature_names_out())
    actual = get_top_features(pipeline, 1000).query("label == 'bird'")
    assert dict(zip(actual.term, actual.weight, strict=True)) == dict(
        coefficients[coefficients > 0]
    )
    assert actual.weight.is_monotonic_decreasing


@pytest.mark.parametrize("function", [get_top_features, lambda p: explain_prediction(p, TEXT)])
@pytest.mark.parametrize(
    ("steps", "targets", "name"),
    [
        ([Vectorizer(), RandomForestClassifier(2)], LABELS, "RandomForestClassifier"),
        ([Vectorizer(), BernoulliNB()], LABELS, "BernoulliNB"),
        ([Vectorizer(), SVC()], [0, 1] * 3, "SVC"),
        ([Vectorizer(), SVC(kernel="linear")], LABELS, "SVC"),
        ([Vectorizer(), Ridge()], range(6), "Ridge"),
        ([Vectorizer(), RidgeClassifier()], np.eye(6)[:, :3], "RidgeClassifier"),
        ([Vectorizer(), TruncatedSVD(), LinearSVC()], LABELS, "TruncatedSVD"),
        ([TfidfVectorizer(), LinearSVC()], LABELS, "TfidfVectorizer"),
    ],
)
def test_unsupported_step_is_rejected_by_name(function, steps, targets, name):
    pipeline = make_pipeline(*steps).fit(TEXTS, np.array(targets))
    with pytest.raises(TypeError, match=f"pipeline=.*{name}"):
        function(pipeline)
