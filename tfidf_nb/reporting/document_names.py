"""The label and the metadata that a report shows for each document."""

from numbers import Real
from typing import Any

import numpy as np

from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.display.formatting import format_cell_value, format_short_label
from tfidf_nb.documents.grouping import ensure_list
from tfidf_nb.documents.texts import is_missing

#: Above this length in tokens, a label that occurs in its document is a title, not an excerpt.
_MAX_EXCERPTED_LENGTH = 300


def _format_metadata(column: Any, value: Any) -> str:
    """Format `value`, prefixed with `column` if it is a number or a boolean other than a year."""
    needs_prefix = isinstance(value, Real | np.bool_) and str(column).lower() != "year"
    return f"{column} {format_cell_value(value)}" if needs_prefix else format_short_label(value)


class DocumentNames:
    """Formats documents' labels, and their values in the columns that `keep` names.

    A named index is a column: it is shown only if `keep`, `id=` or `by=` names it, or if the user
    selected documents by label (`labels_requested`).
    """

    def __init__(self, corpus_index: CorpusIndex, keep: Any, *, labels_requested: bool) -> None:
        self._corpus_index, documents = corpus_index, corpus_index.documents
        keep = [] if keep is None else ensure_list(keep)
        index_names = [name for name in documents.labels.names if name is not None]
        column_names = [name for name in keep if name not in index_names]
        self._columns = [documents.get_column("keep", name) for name in column_names]
        is_label_explicit = labels_requested or documents.id is not None or bool(documents.by)
        self._shows_labels = is_label_explicit or all(name in keep for name in index_names)

    def format_label(self, position: int) -> str:
        """Return the label of the document at `position`, or the position if it is withheld."""
        labels = self._corpus_index.documents.labels
        if not self._shows_labels or self._is_excerpt(labels[position], position):
            return f"document {position}"
        if isinstance(labels[position], int | np.integer):
            return f"{labels.name or 'document'} {labels[position]}"
        return format_short_label(labels[position])

    def format_metadata(self, position: int) -> str:
        """Return a document's values in the `keep` columns, such as "1862 · Lincoln · rating 5"."""
        cells = ((column.name, column.iloc[position]) for column in self._columns)
        return " · ".join(_format_metadata(*cell) for cell in cells if not is_missing(cell[1]))

    def _is_excerpt(self, label: Any, position: int) -> bool:
        """Return whether a level of `label` is the document's text, or a phrase of a short text."""
        if self._corpus_index.documents.by:
            return False
        text = str(self._corpus_index.documents.rows.texts[position].as_py())
        is_short = self._corpus_index.lengths[position] <= _MAX_EXCERPTED_LENGTH
        levels = map(str, label if isinstance(label, tuple) else [label])
        return any(part == text or (is_short and " " in part and part in text) for part in levels)
