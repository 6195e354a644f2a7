"""`explain_prediction`: a text, with each term shaded by its contribution to a prediction."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from tfidf_nb.analysis.linear_model import inspect_pipeline
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.pages import paginate_rows, read_page
from tfidf_nb.display.highlight import PAGE_BYTES
from tfidf_nb.display.html import render_template
from tfidf_nb.display.shading import ShadedRow, assign_token_terms, build_rows, compute_opacity
from tfidf_nb.documents.documents import Documents
from tfidf_nb.scoring.scored import FittedModel
from tfidf_nb.validation import format_value, format_values

_MAX_LISTED_TERMS = 10


@dataclass(frozen=True, eq=False)
class PredictionExplanation:
    """The contribution of each term to one prediction. It displays itself in a notebook."""

    #: term, tfidf, weight, contribution, by descending magnitude of contribution.
    table: pd.DataFrame
    #: The class that the classifier predicts.
    prediction: Any
    #: The class that positive contributions favour.
    label: Any
    intercept: float
    #: The sum of `intercept` and the contributions.
    decision: float
    _alternative: str
    _contributions: pd.DataFrame
    _rows: list[ShadedRow]
    _is_truncated: bool

    def __repr__(self) -> str:
        return (
            f"Predicted {self.prediction}. Decision for {self.label}: {self.decision:.4f}, of "
            f"which {self.intercept:.4f} is the intercept.\n{self.table.head(_MAX_LISTED_TERMS)}"
        )

    def _repr_html_(self) -> str:
        opacities = compute_opacity(np.abs(self._contributions["contribution"].to_numpy()))
        terms = list(self._contributions.assign(opacity=opacities).itertuples())
        template, values = "display/templates/prediction.html", vars(self)
        return str(render_template(template, terms=terms, limit=_MAX_LISTED_TERMS, **values))


def _shade_text(model: FittedModel, text: Any, table: pd.DataFrame) -> tuple[list[ShadedRow], bool]:
    """Return the first page of `text`, each token with its row of `table`; and if more follow."""
    options = replace(model.options, min_df=1, max_df=1.0, max_terms=None)
    corpus_index = CorpusIndex(Documents.from_input([text]), options)
    pages = paginate_rows(corpus_index, np.array([0]), PAGE_BYTES)
    stream = read_page(corpus_index, pages[0])
    term_indices = np.full(len(stream.ids), -1)
    if corpus_index.term_stats.df.any():
        # A stem's label in this text can differ from the model's, so surface forms link the two.
        table_rows = pd.Index(table["term"]).get_indexer(model.term_index.terms.to_pandas())
        form_columns = model.term_index.lookup_forms(corpus_index.form_stems)
        form_terms = np.append(table_rows, -1)[form_columns]
        columns, forms = np.unique(corpus_index.form_columns[form_terms >= 0], return_index=True)
        column_terms = form_terms[form_terms >= 0][forms]
        priorities = np.abs(table["contribution"].to_numpy()[column_terms])
        entries = assign_token_terms(corpus_index, stream, columns, priorities)
        term_indices = np.append(column_terms, -1)[entries]
    return build_rows(corpus_index, stream, term_indices), len(pages) > 1


def explain_prediction(pipeline: Any, text: Any, *, label: Any = None) -> PredictionExplanation:
    """Show a text with each term shaded by its contribution to a classifier's decision.

    Parameters
    ----------
    pipeline : Pipeline
        A fitted pipeline with a `Vectorizer` that ends in a linear classifier or MultinomialNB.
    text : str or list of tokens
        The one document to classify.
    label : class, optional
        The class whose decision function to explain. By default the predicted class or, with
        two classes, the second, as in scikit-learn's `decision_function`.

    Returns
    -------
    PredictionExplanation
        Its `.table` has term, tfidf, weight and contribution. The contributions and `.intercept`
        sum to `.decision`, the decision function of `.label`. `.prediction` is the predicted class.

    Examples
    --------
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from sklearn.pipeline import make_pipeline
    >>> from tfidf_nb.sklearn import Vectorizer, explain_prediction
    >>> model = make_pipeline(Vectorizer(), MultinomialNB())
    >>> model = model.fit(["red fox", "red owl"], ["mammal", "bird"])
    >>> explain_prediction(model, "A red fox").table.round(2)
      term  tfidf  weight  contribution
    0  fox   0.81     0.6          0.49
    1  red   0.58     0.0          0.00
    """
    linear = inspect_pipeline(pipeline)
    if not isinstance(text, str | list | tuple):
        raise TypeError(
            f"text={format_value(text)} must be one document: a string, or a list of "
            "tokens. To take one from a table, use table['text'].iloc[0]."
        )
    documents: Any = pd.Series([text])
    for step in linear.preprocessors:
        documents = step.transform(documents)
    features = documents
    for step in linear.transformers:
        features = step.transform(features)
    features = csr_array(features).toarray()[0]

    labels = linear.labels.tolist()
    decisions = linear.weights @ features + linear.intercepts
    prediction = labels[decisions.argmax()]
    if label is None:
        label = labels[1] if len(labels) == 2 else prediction
    elif label not in labels:
        problem = f"label={format_value(label)} is not a class of pipeline=."
        raise ValueError(f"{problem} Choose from {format_values(labels)}.")
    row, columns = labels.index(label), features.nonzero()[0]
    terms, weights = pd.array(linear.terms[columns], "str"), linear.weights[row, columns]
    table = pd.DataFrame({"term": terms, "tfidf": features[columns], "weight": weights})
    table["contribution"] = table["tfidf"] * weights
    table = table.sort_values("contribution", key=np.abs, ascending=False, kind="stable")
    table = table.reset_index(drop=True)
    rows, is_truncated = _shade_text(linear.model, next(iter(documents)), table)
    return PredictionExplanation(
        table=table.copy(),
        prediction=prediction,
        label=labels[row],
        intercept=float(linear.intercepts[row]),
        decision=float(decisions[row]),
        _alternative=str(labels[1 - row]) if len(labels) == 2 else "another class",
        _contributions=table,
        _rows=rows,
        _is_truncated=is_truncated,
    )
