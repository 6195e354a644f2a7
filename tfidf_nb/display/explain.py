"""`explain`: the derivation of a term's scores, as HTML and as plain text."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import look_up_term
from tfidf_nb.display.derivation import build_derivation
from tfidf_nb.display.html import render_template
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.scoring.tables import build_document_table
from tfidf_nb.scoring.term_scores import TermScores
from tfidf_nb.weighting.scheme import Weighting


def _build_factor_table(term_scores: TermScores, document: int | None) -> pd.DataFrame:
    """Tabulate a term's factors at position `document`, or in all rows; empty if it is excluded."""
    scores, factors = term_scores.scored.scores, term_scores.factors
    rows = np.arange(scores.counts.row_count) if document is None else np.array([document])
    rows = rows[:0] if term_scores.term.exclusion_reason else rows
    columns: dict[str, Any] = {
        "count": term_scores.gather_values(term_scores.counts, rows).astype(np.int64),
        "length": scores.compute_lengths().take(rows),
        "tf": term_scores.gather_values(factors.tf, rows),
        "idf": np.full(len(rows), term_scores.idf),
        "norm": None if scores.norms is None else scores.norms.take(rows),
        "tfidf": term_scores.gather_values(factors.tfidf, rows),
    }
    return build_document_table(term_scores.scored.corpus_index.documents, rows, None, columns)


class Explanation:
    """The derivation of a term's scores: HTML in a notebook, and plain text when printed.

    Attributes
    ----------
    n_documents
        N, as the weighting counts it.
    df
        The number of documents that contain the term; None if an option excludes it.
    idf
        Its idf; NaN if it is excluded or absent.
    reason
        Why it is absent or scores 0; None if it does not.
    table
        A DataFrame of document, count, length, tf, idf and tfidf, and norm if the weighting has
        one. It has no rows if the term is excluded.
    """

    def __init__(self, term_scores: TermScores, position: int | None) -> None:
        self._derivation = build_derivation(term_scores, position)
        self.n_documents, self.reason = self._derivation.n_documents, self._derivation.reason
        self.df = None if term_scores.term.exclusion_reason else len(term_scores.rows)
        self.idf, self.table = term_scores.idf, _build_factor_table(term_scores, position)

    def __repr__(self) -> str:
        derivation = self._derivation
        lines = [f"TF-IDF of {derivation.quoted_term} ({derivation.context})", ""]
        for number, step in enumerate(derivation.steps, 1):
            width = max(len(name) for name, _ in step.lines)
            body = [f"   {name:{width + 2 if width else 0}}{line}" for name, line in step.lines]
            lines += [f"{number}. {step.title}: {step.formula}", *body, ""]
        return "\n".join([*lines, derivation.conclusion, *derivation.notes])

    def _repr_html_(self) -> str:
        template = "display/templates/explanation.html"
        return str(render_template(template, derivation=self._derivation))


@add_corpus_options
def explain(
    docs: Any,
    term: str | Mapping[str, Any],
    document: Any = None,
    *,
    weighting: str | Weighting = "textbook",
    **options: Unpack[CorpusOptions],
) -> Explanation:
    """Show each step of a term's scores with the numbers filled in, or why it has none.

    Parameters
    ----------
    document : label, optional
        Explain only this document's score. By default all of them, or the eight highest.

    Examples
    --------
    >>> tn.explain(tn.datasets.fox(), "the").reason
    "'the' is in every document, so its idf is 0 and it scores 0 everywhere."
    """
    scored = score_documents(docs, weighting, options)
    position = None if document is None else scored.corpus_index.documents.get_position(document)
    return Explanation(TermScores(scored, look_up_term(scored.corpus_index, term)), position)
