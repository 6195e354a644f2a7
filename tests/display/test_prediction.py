"""`explain_prediction`, against scikit-learn's own decision functions."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.special import softmax
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler
from sklearn.svm import SVC, LinearSVC

from tests.analysis.pipelines import LABELS, TEXT, TEXTS, fit_pipeline
from tfidf_nb.sklearn import Vectorizer, explain_prediction, get_top_features


def get_shaded_tokens(explanation):
    text = BeautifulSoup(explanation._repr_html_(), "html.parser").select_one(".tn-text")
    return text.text, {span.text: span["title"].split(":")[0] for span in text.select("span")}


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize(
    "steps",
    [
        [LogisticRegression()],
        [LinearSVC(fit_intercept=False)],
        [RidgeClassifier()],
        [SGDClassifier(random_state=0)],
        [OneVsRestClassifier(SVC(kernel="linear"))],
        [SelectKBest(chi2, k=6), "passthrough", make_pipeline(MaxAbsScaler(), LinearSVC())],
    ],
)
def test_contributions_and_intercept_sum_to_decision_function(steps, class_count):
    pipeline = fit_pipeline(*steps, class_count=class_count, ngrams=(1, 2))
    explanation = explain_prediction(pipeline, TEXT)
    table, expected = explanation.table, pipeline.decision_function([TEXT]).max()
    assert list(table) == ["term", "tfidf", "weight", "contribution"]
    assert table.contribution.sum() + explanation.intercept == pytest.approx(expected)
    assert explanation.decision == pytest.approx(expected)
    assert list(table.contribution) == list(table.tfidf * table.weight)
    assert explanation.prediction == pipeline.predict([TEXT])[0]


def test_naive_bayes_decisions_give_predicted_probabilities():
    pipeline = fit_pipeline(MultinomialNB())
    decisions = [explain_prediction(pipeline, TEXT, label=c).decision for c in pipeline.classes_]
    assert softmax(decisions) == pytest.approx(pipeline.predict_proba([TEXT])[0])


def test_binary_naive_bayes_decision_is_log_odds():
    pipeline = fit_pipeline(MultinomialNB(), class_count=2)
    bird, mammal = pipeline.predict_log_proba([TEXT])[0]
    assert explain_prediction(pipeline, TEXT).decision == pytest.approx(mammal - bird)
    assert explain_prediction(pipeline, TEXT, label="bird").decision == pytest.approx(bird - mammal)


def test_shading_links_tokens_to_fitted_stems():
    pipeline = fit_pipeline(LogisticRegression(), stem="english", stop_words="english", min_df=2)
    text, tokens = get_shaded_tokens(explain_prediction(pipeline, "Foxes, the owls and a zebra"))
    assert text == "Foxes, the owls and a zebra"
    assert tokens == {"Foxes": "fox", "owls": "owl"}


@pytest.mark.parametrize("options", [{"characters": 3}, {"ngrams": 2}, {"tokenizer": r"\w+"}])
def test_shading_supports_each_kind_of_term(options):
    pipeline = fit_pipeline(LogisticRegression(), **options)
    _, tokens = get_shaded_tokens(explain_prediction(pipeline, "zzz red fox"))
    assert list(tokens) == ["red", "fox"]


def test_text_and_labels_are_escaped():
    markup = "<img src=x onerror=alert(1)>"
    pipeline = make_pipeline(Vectorizer(tokenizer=r".+"), LogisticRegression())
    explanation = explain_prediction(pipeline.fit([markup, "owl"], [markup, "<b>"]), markup)
    assert "<img" not in explanation._repr_html_()
    assert get_shaded_tokens(explanation) == (markup, {markup: markup})


@pytest.mark.parametrize("text", ["", "zebra", "?!"])
def test_text_without_known_terms_is_decided_by_intercept(text):
    pipeline = fit_pipeline(LogisticRegression())
    explanation = explain_prediction(pipeline, text)
    assert explanation.table.empty
    assert explanation.decision == pytest.approx(pipeline.decision_function([text]).max())
    assert "intercept alone" in explanation._repr_html_()


def test_long_text_is_truncated_in_display_only():
    pipeline = fit_pipeline(LogisticRegression())
    explanation = explain_prediction(pipeline, "red fox. " * 30_000 + "owl")
    assert "owl" in set(explanation.table.term)
    assert "Only the start" in explanation._repr_html_()


def test_preprocessor_and_grid_search_are_supported():
    replace_vixen = FunctionTransformer(lambda texts: [t.replace("vixen", "fox") for t in texts])
    pipeline = make_pipeline(replace_vixen, Vectorizer(), LogisticRegression())
    search = GridSearchCV(pipeline, {"logisticregression__max_iter": [50]}, cv=2).fit(TEXTS, LABELS)
    assert list(explain_prediction(search, "vixen").table.term) == ["fox"]


def test_invalid_arguments_raise():
    pipeline = fit_pipeline(LogisticRegression())
    with pytest.raises(NotFittedError, match="pipeline= is not fitted"):
        get_top_features(make_pipeline(Vectorizer(), LogisticRegression()))
    with pytest.raises(TypeError, match="pipeline= is a LogisticRegression"):
        get_top_features(pipeline[-1])
    with pytest.raises(ValueError, match=r"label='cat'.*'bird'"):
        explain_prediction(pipeline, TEXT, label="cat")
    with pytest.raises(TypeError, match="text="):
        explain_prediction(pipeline, pd.Series(TEXTS))
