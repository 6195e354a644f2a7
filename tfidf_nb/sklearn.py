"""`Vectorizer`: TF-IDF as a scikit-learn transformer."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import Stemmer
from scipy.sparse import csr_array
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from tfidf_nb import validation
from tfidf_nb.analysis.matrix import to_csr_matrix
from tfidf_nb.backend.arrays import Array, Floats
from tfidf_nb.backend.strings import to_arrow_strings
from tfidf_nb.corpus.arguments import document_corpus_options
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.docstrings import document_parameters, parse_parameters
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.table import Rows, find_fitted_column, unwrap_container
from tfidf_nb.scoring.scored import FittedModel, get_scores, warn_if_single_document
from tfidf_nb.scoring.term_scores import validate_dense_size
from tfidf_nb.text.options import DEFAULTS, Options, Tokenizer
from tfidf_nb.text.short_texts import MAX_TEXTS, count_short_texts
from tfidf_nb.text.vocabulary import TermIndex
from tfidf_nb.weighting.scheme import Weighting, resolve_weighting
from tfidf_nb.weighting.scores import FittedWeighting, Scores
lazy from tfidf_nb.analysis.linear_model import get_top_features
lazy from tfidf_nb.display.prediction import explain_prediction

__all__ = ["Vectorizer", "explain_prediction", "get_top_features"]

_METHOD_HELP = parse_parameters("""
X : list, array, Series or table
    The documents: strings, or lists of tokens.
y : anything
    Ignored. A pipeline passes the targets to every step.
input_features : anything
    Ignored. The names come from the terms.
""")


def _build_index(cells: Any, text: Hashable | None, options: Options) -> CorpusIndex:
    """Build the index of `cells`, a table or a column, ignoring its labels."""
    if not isinstance(cells, pd.DataFrame):
        text = None
    elif text is None and cells.shape[1] == 1:
        text = cells.columns[0]
    rows = Rows.from_cells(cells, None, text, ())
    return CorpusIndex(Documents.from_input(rows, unique=False), options)


def _score_short_texts(data: Any, model: FittedModel) -> Scores | None:
    """Score a few short strings without building a corpus; return None for other `data`."""
    if not isinstance(data, list | pd.Series) or not 0 < len(data) <= MAX_TEXTS:
        return None
    texts = list(data)
    if not (result := count_short_texts(texts, model.options, model.term_index)):
        return None
    return Scores(*result, lambda: np.array([*map(len, texts)]), model.fitted)


@document_corpus_options
@dataclass(kw_only=True, eq=False, repr=False)
class Vectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn documents into a matrix of scores, with the terms and idf of those it was fitted on.

    It takes a list, an array, a Series or a table, of strings or of lists of tokens, and gives
    a SciPy CSR matrix with a row for each, whatever their labels. A document with no known
    term gets a row of zeros. After `set_output(transform="pandas")` it gives a dense DataFrame.

    Parameters
    ----------
    weighting : str or Weighting
        How counts become scores: "sklearn", "sublinear", "textbook", "gensim", "bm25", "c-tfidf",
        or your own `Weighting`. The default gives rows of length 1, which suit most classifiers.

    Examples
    --------
    >>> from tfidf_nb.sklearn import Vectorizer
    >>> vectorizer = Vectorizer().fit(["red red fox", "red owl"])
    >>> vectorizer.set_output(transform="pandas").transform(["red fox", "blue jay"]).round(2)
        fox  owl   red
    0  0.81  0.0  0.58
    1  0.00  0.0  0.00
    """

    weighting: str | Weighting = "sklearn"
    text: Hashable | None = None
    tokenizer: Tokenizer | None = None
    clean: bool = True
    symbols: bool = False
    lowercase: bool = True
    strip_accents: bool = False
    language: str | None = None
    stop_words: str | Iterable[str] | None = None
    numbers: bool = True
    stem: str | Callable[[str], str] | None = None
    ngrams: int | tuple[int, int] = 1
    characters: int | tuple[int, int] | None = None
    min_df: int | float = 1
    max_df: int | float = 1.0
    max_terms: int | None = None

    @partial(document_parameters, shared=_METHOD_HELP)
    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the terms of some documents, and their idf."""
        self._fit_model(X)
        return self

    @partial(document_parameters, shared=_METHOD_HELP)
    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn the terms and idf of some documents and score them, reading them only once."""
        return self._format_output(self._fit_model(X))

    @partial(document_parameters, shared=_METHOD_HELP)
    def transform(self, X: Any) -> Any:
        """Score documents by the fitted terms and idf."""
        model, data = self._get_model(), unwrap_container(X)[0]
        if (scores := _score_short_texts(data, model)) is None:
            text = find_fitted_column(data, model.text, "This Vectorizer")
            scores = model.score_corpus(_build_index(data, text, model.options)).scores
        return self._format_output(scores)

    @partial(document_parameters, shared=_METHOD_HELP)
    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the term of each column."""
        return np.array(self._get_model().term_index.terms.to_pylist(), object)

    @property
    def idf_(self) -> Floats:
        """The idf of each column."""
        return self._get_model().fitted.idf.copy()

    def _fit_model(self, docs: Any) -> Scores:
        weighting = resolve_weighting(self.weighting)
        options = Options(**{name: getattr(self, name) for name in DEFAULTS})
        corpus_index = _build_index(unwrap_container(docs)[0], self.text, options)
        self._model = FittedModel.from_corpus(corpus_index, weighting)
        warn_if_single_document(self._model.fitted)
        return get_scores(corpus_index, weighting)

    def _get_model(self) -> FittedModel:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This Vectorizer is not fitted yet. Call its fit(docs) first.")
        return self._model

    def _format_output(self, scores: Scores) -> Any:
        # scikit-learn wraps only a dense result in the requested container.
        # It has no public way to read the argument of `set_output`.
        output_config, config = getattr(self, "_sklearn_output_config", {}), get_config()
        container = output_config.get("transform", config["transform_output"])
        if container == "default":
            matrix = to_csr_matrix(scores, copy=False)
            return csr_array(matrix) if config["sparse_interface"] == "sparray" else matrix
        advice = (
            "Keep the most frequent terms with max_terms=, or stay sparse by changing "
            f"set_output(transform={container!r}) to transform='default'."
        )
        validate_dense_size(scores.counts.row_count, scores.counts.column_count, fix=advice)
        return to_csr_matrix(scores, copy=False).toarray()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    # The state contains only built-in and NumPy values, so that later releases can load it.
    def __getstate__(self) -> dict[str, Any]:
        state = {**super().__getstate__(), "format": validation.PICKLE_FORMAT_VERSION}
        if isinstance(self.weighting, Weighting):
            state["_weighting"] = asdict(state.pop("weighting"))
        if "_model" in state:
            state["_fit"] = _serialize_model(state.pop("_model"))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        format_version = validation.pop_format_version(state, "Vectorizer")
        if format_version == 0:
            state |= {"clean": False, "symbols": False, "characters": None}
        if "_weighting" in state:
            state["weighting"] = Weighting(**state.pop("_weighting"))
        if "_fit" in state:
            state["_model"] = _deserialize_model(state.pop("_fit"), format_version)
        super().__setstate__(state)


def _serialize_model(model: FittedModel) -> dict[str, Any]:
    """Return `model` as values whose pickle references no class of this package."""
    index = model.term_index
    return {
        "column": model.text,
        "options": model.options.to_dict(),
        "terms": index.terms.to_pylist(),
        "keys": None if index.stems.equals(index.terms) else index.stems.to_pylist(),
        "term_of_key": index.term_ids,
        "stemmer": Stemmer.version(),
        **asdict(model.fitted),
    }


def _deserialize_model(state: dict[str, Any], format_version: int) -> FittedModel:
    """Build a model from the result of `_serialize_model`."""
    options = Options.from_pickle(state["options"], format_version)
    terms = to_arrow_strings(state["terms"])
    keys = terms if state["keys"] is None else to_arrow_strings(state["keys"])
    index = TermIndex(terms, keys, state["term_of_key"])
    if isinstance(options.stem, str) and state.get("stemmer") != Stemmer.version():
        index = _update_stems(index, options, state.get("stemmer"))
    statistics = {name: state[name] for name in ("n", "mean_length", "idf", "pivot")}
    fitted = FittedWeighting(Weighting(**state["weighting"]), **statistics)
    return FittedModel(state["column"], options, index, fitted)


def _update_stems(index: TermIndex, options: Options, version: str | None) -> TermIndex:
    """Add the current stem of each term's label as a key, and warn if stems may differ."""
    labels, stem_words = index.terms.to_pylist(), Stemmer.Stemmer(options.stem).stemWords
    max_splits = 0 if options.ngrams == 1 else -1  # A user's token may contain spaces.
    stems = [" ".join(stem_words(label.split(" ", max_splits))) for label in labels]
    term_ids = dict(zip(index.stems.to_pylist(), index.term_ids.tolist(), strict=False))
    changed = [labels[term_id] for term_id, key in enumerate(stems) if term_ids.get(key) != term_id]
    if changed or version:
        example = (
            f" It stems {validation.format_values(changed, 3)} differently." if changed else ""
        )
        validation.warn_user(
            f"This Vectorizer was fitted under PyStemmer {version or 'of another version'}, and "
            f"this is {Stemmer.version()}.{example} A word whose stem has changed may be scored "
            "as another term, or not at all. Fit it again, or install that PyStemmer version."
        )
    term_ids = {key: term_id for term_id, key in enumerate(stems)} | term_ids
    keys = sorted(term_ids)
    sorted_ids = np.array([*map(term_ids.get, keys), -1], np.int32)
    return TermIndex(index.terms, to_arrow_strings(keys), sorted_ids)
