"""`get_top_features`, and the weights of a scikit-learn pipeline that ends in a linear model."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC
from sklearn.utils.validation import check_is_fitted

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Array, Floats
from tfidf_nb.scoring.scored import FittedModel


class LinearPipeline(NamedTuple):
    """A fitted pipeline whose decision function is `weights @ features + intercepts`."""

    #: The transformers before the `Vectorizer`, and then those from it to the classifier.
    preprocessors: list[Any]
    transformers: list[Any]
    model: FittedModel
    #: The term of each feature that the classifier receives.
    terms: Array
    labels: Array
    #: A row for each label. With two labels, the first row is the negative of the second.
    weights: Floats
    intercepts: Floats


def inspect_pipeline(pipeline: Any) -> LinearPipeline:
    """Return the parts of `pipeline`, or raise TypeError naming the step that is not linear."""
    pipeline = getattr(pipeline, "best_estimator_", pipeline)
    if not isinstance(pipeline, Pipeline):
        raise TypeError(
            f"pipeline= is a {type(pipeline).__name__}. Pass the whole fitted Pipeline, as in "
            "make_pipeline(Vectorizer(), LogisticRegression()).fit(texts, labels)."
        )
    check_is_fitted(pipeline, msg="pipeline= is not fitted. Call its fit(texts, labels) first.")
    *steps, classifier = _flatten_steps(pipeline)
    models = [getattr(step, "_model", None) for step in steps]
    for index, model in enumerate(models):
        if isinstance(model, FittedModel):
            terms = _get_feature_terms(steps[index:])
            weights, intercepts = _get_coefficients(classifier)
            if len(classifier.classes_) == 2:
                weights, intercepts = np.r_[-weights, weights], np.r_[-intercepts, intercepts]
            return LinearPipeline(
                steps[:index], steps[index:], model, terms, classifier.classes_, weights, intercepts
            )
    raise TypeError(
        f"pipeline= has the steps {', '.join(type(step).__name__ for step in steps)}, and no "
        "tfidf_nb.sklearn.Vectorizer among them. Use one as the step that reads the text."
    )


def _flatten_steps(estimator: Any) -> list[Any]:
    if isinstance(estimator, Pipeline):
        return [leaf for _, step in estimator.steps for leaf in _flatten_steps(step)]
    return [] if estimator is None or estimator == "passthrough" else [estimator]


def _get_feature_terms(transformers: list[Any]) -> Array:
    """Return the terms that remain after `transformers`, which may select or scale them."""
    terms: Array = transformers[0].get_feature_names_out()
    for step in transformers[1:]:
        names = step.get_feature_names_out(terms) if hasattr(step, "get_feature_names_out") else []
        if not len(names) or not set(names) <= set(terms):
            raise TypeError(
                f"pipeline= has a {type(step).__name__}, whose output features are not terms. "
                "Between the Vectorizer and the classifier, only select or scale features."
            )
        terms = np.asarray(names)
    return terms


def _get_coefficients(classifier: Any) -> tuple[Floats, Floats]:
    """Return the weights and intercepts: one row for two classes, else one row for each class."""
    classifier = getattr(classifier, "best_estimator_", classifier)
    if isinstance(classifier, OneVsRestClassifier) and not classifier.multilabel_:
        weights, intercepts = zip(*map(_get_coefficients, classifier.estimators_), strict=True)
        return np.concatenate(weights), np.concatenate(intercepts)
    if isinstance(classifier, MultinomialNB):
        rows = np.c_[classifier.feature_log_prob_, classifier.class_log_prior_]
        # Only differences between the classes' log probabilities affect a prediction.
        rows = np.diff(rows, axis=0) if len(rows) == 2 else rows - rows.mean(axis=0)
        return rows[:, :-1], rows[:, -1]
    class_count = len(getattr(classifier, "classes_", ()))
    is_one_vs_one = isinstance(classifier, SVC | NuSVC) and class_count > 2
    if class_count and hasattr(classifier, "coef_") and not is_one_vs_one:
        rows = np.atleast_2d(csr_array(classifier.coef_).toarray())
        if np.ndim(classifier.predict(rows[:1])) == 1:  # A multilabel prediction is a matrix.
            return rows.astype(np.float64), np.zeros(len(rows)) + classifier.intercept_
    raise TypeError(
        f"pipeline= ends in {type(classifier).__name__}, which does not predict one class from "
        "one weight for each class and term. Use a linear classifier, such as LogisticRegression "
        "or LinearSVC, or MultinomialNB."
    )


def get_top_features(pipeline: Any, n: int = 10) -> pd.DataFrame:
    """List the `n` terms that count most towards each class of a classifier.

    Parameters
    ----------
    pipeline : Pipeline
        A fitted pipeline with a `Vectorizer` that ends in a linear classifier or MultinomialNB.
    n : int
        The maximum number of terms to list for each class.

    Returns
    -------
    DataFrame
        label, rank, term, weight. Each weight is positive, in favour of its label.

    Examples
    --------
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from sklearn.pipeline import make_pipeline
    >>> from tfidf_nb.sklearn import Vectorizer, get_top_features
    >>> model = make_pipeline(Vectorizer(), MultinomialNB())
    >>> get_top_features(model.fit(["red fox", "red owl"], ["mammal", "bird"])).round(2)
        label  rank term  weight
    0    bird     1  owl     0.6
    1  mammal     1  fox     0.6
    """
    n = validation.validate_integer("n", n)
    linear = inspect_pipeline(pipeline)
    columns = np.argsort(-linear.weights, axis=1, kind="stable")[:, :n]
    weights = np.take_along_axis(linear.weights, columns, axis=1)
    rows, ranks = np.nonzero(weights > 0)
    terms = pd.array(linear.terms[columns[rows, ranks]], "str")
    table = pd.DataFrame({"label": linear.labels[rows], "rank": ranks + 1, "term": terms})
    return table.assign(weight=weights[rows, ranks])
