"""Select the documents and terms to display, and describe what is omitted."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tfidf_nb.analysis.top_terms import build_top_terms_table
from tfidf_nb.backend.arrays import Floats, Ints
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.display.formatting import mark_ties
from tfidf_nb.scoring.scored import ScoredCorpus
from tfidf_nb.validation import format_value


class Selection(NamedTuple):
    """The row indices and labels of the selected documents, and a note on any omitted ones."""

    rows: Ints
    labels: list[Any]
    note: str


def select_evenly_spaced(total: int, max_count: int, noun: str) -> tuple[Ints, str]:
    """Return at most `max_count` evenly spaced indices below `total`, and a note on them."""
    if total <= max_count:
        return np.arange(total), ""
    indices = np.arange(max_count) * (total - 1) // max(max_count - 1, 1)
    return indices, f"Showing {max_count:,} of {total:,} {noun}, evenly spaced."


def select_documents(
    corpus_index: CorpusIndex, documents: Any, max_count: int, argument: str = "documents"
) -> Selection:
    """Select the labels in `documents` or, if it is None, up to `max_count` nonempty documents."""
    labels = corpus_index.documents.labels
    if documents is None:
        nonempty_rows = corpus_index.lengths.nonzero()[0]
        indices, note = select_evenly_spaced(len(nonempty_rows), max_count, "documents")
        rows = nonempty_rows[indices]
    else:
        rows, note = corpus_index.documents.get_positions(documents, argument), ""
        if not len(rows):
            problem = f"{argument}={format_value(documents)} is empty."
            raise ValueError(f"{problem} Name at least one label.")
    return Selection(rows, labels.take(rows).tolist(), note)


def build_top_term_tables(
    scored: ScoredCorpus, rows: Ints, n: int | None = None
) -> list[pd.DataFrame]:
    """Return a `top_terms` table for each of `rows`, with all its terms if `n` is None."""
    n = n or len(scored.terms)
    return [build_top_terms_table(scored, n, batches=[slice(row, row + 1)]) for row in rows]


def count_ties_after(scores: Floats, n: int) -> int:
    """Return how many of the ranked `scores` after the first `n` equal the `n`-th."""
    return int(mark_ties(scores[n:], scores[n - 1]).sum()) if len(scores) > n else 0
