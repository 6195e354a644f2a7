"""Fit a weighting to a corpus, and score that corpus or other documents with it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from tfidf_nb import validation
from tfidf_nb.backend.strings import Strings
from tfidf_nb.corpus.arguments import select_term_options
from tfidf_nb.corpus.index import CorpusIndex, run_pipeline
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.text.options import Options
from tfidf_nb.text.vocabulary import TermIndex
from tfidf_nb.weighting.scheme import Weighting, resolve_weighting
from tfidf_nb.weighting.scores import FittedWeighting, Scores


@dataclass(frozen=True, eq=False)
class ScoredCorpus:
    """Documents, and their scores for the terms of a corpus: their own, or a reference."""

    corpus_index: CorpusIndex
    terms: Strings
    scores: Scores
    reference: CorpusIndex | None = None

    @classmethod
    def from_corpus(cls, corpus_index: CorpusIndex, weighting: Weighting) -> ScoredCorpus:
        """Score a corpus under its own terms and idf."""
        scores = get_scores(corpus_index, weighting)
        return cls(corpus_index, corpus_index.vocabulary.terms, scores)


@dataclass(frozen=True, eq=False)
class FittedModel:
    """The options, vocabulary and idf that score other documents; it stores no text.

    `reference=`, the `Vectorizer` and the workers of Dask each hold one.
    """

    #: The column that the corpus's text came from, if it came from a table.
    text: Hashable | None
    options: Options
    term_index: TermIndex
    fitted: FittedWeighting

    @classmethod
    def from_corpus(cls, corpus_index: CorpusIndex, weighting: Weighting) -> FittedModel:
        """Fit a weighting to a corpus."""
        fitted = get_scores(corpus_index, weighting).fitted
        text = corpus_index.documents.rows.text_column
        return cls(text, corpus_index.options, corpus_index.vocabulary.term_index, fitted)

    def score_corpus(self, corpus_index: CorpusIndex) -> ScoredCorpus:
        """Score documents that were counted under the model's options."""
        scores = corpus_index.apply_weighting(corpus_index.map_counts(self.term_index), self.fitted)
        return ScoredCorpus(corpus_index, self.term_index.terms, scores)


def get_scores(corpus_index: CorpusIndex, weighting: Weighting) -> Scores:
    """Return the cached scores of a corpus under its own terms and idf."""
    compute_scores: Callable[[], Scores] = partial(run_pipeline, corpus_index, weighting)
    return corpus_index.get_or_compute(weighting, compute_scores)


def read_reference(reference: Any, options: Mapping[str, Any]) -> CorpusIndex:
    """Index `reference`. Raise ValueError if `options` has a term option as well."""
    if term_options := list(select_term_options(options)):
        raise ValueError(
            f"{term_options[0]}= cannot go with reference=, whose own options apply. "
            f"Set it there: reference=tn.Corpus(..., {term_options[0]}=...)."
        )
    try:
        corpus_index = build_corpus_index(reference, {})
        _ = corpus_index.vocabulary
    except (TypeError, ValueError) as error:
        advice = "To give it options, pass reference=tn.Corpus(...)."
        raise type(error)(f"reference= could not be read. {error} {advice}") from None
    return corpus_index


def score_documents(
    docs: Any,
    weighting: str | Weighting,
    options: Mapping[str, Any],
    reference: Any = None,
    *,
    needs_idf: bool = True,
) -> ScoredCorpus:
    """Turn the arguments that public functions share into scores."""
    weighting = resolve_weighting(weighting)
    if reference is None:
        scored = ScoredCorpus.from_corpus(build_corpus_index(docs, options), weighting)
    else:
        reference = read_reference(reference, options)
        model = FittedModel.from_corpus(reference, weighting)
        corpus_index = build_corpus_index(docs, options, model.options, model.text)
        scored = replace(model.score_corpus(corpus_index), reference=reference)
    if needs_idf:
        warn_if_single_document(scored.scores.fitted)
    return scored


def warn_if_single_document(fitted: FittedWeighting) -> None:
    """Warn if every score is 0 because there is one document."""
    if fitted.n == 1 and not fitted.idf.any():
        validation.warn_user(
            "One document has nothing to be compared with, so every idf and score is 0. Add "
            "documents, cut this one into parts with tn.split, or score it against others with "
            "reference=."
        )
