"""Validate and label the rows that `Corpus.add` appends."""

from dataclasses import replace
from typing import Any

import pandas as pd

from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN, align_values, set_key_column
from tfidf_nb.documents.table import Rows, unwrap_container
from tfidf_nb.validation import format_value, format_values


def prepare_new_rows(existing: Documents, docs: Any, by: Any) -> Rows:
    """Return `docs` as rows with the columns of `existing` and with unused labels."""
    if isinstance(docs, Rows):
        rows = docs
    else:
        cells, index = unwrap_container(docs)
        text = existing.rows.text_column if isinstance(cells, pd.DataFrame) else None
        if text is not None and text not in cells:
            raise ValueError(
                f"docs has no column {format_value(text)}, which the corpus's text came from. Its "
                f"columns are {format_values(cells.columns)}. Rename the text column."
            )
        rows = Rows.from_cells(cells, index, text, existing.rows.table.columns)
    if by is not None:
        if len(existing.by) != 1:
            raise ValueError("by= is only for a corpus that is grouped by one key. Omit it.")
        rows = set_key_column(rows, existing.by[0], align_values("by", by, rows, rows.table.index))
    if not len(rows.texts):
        return rows
    for name in existing.by or ([] if existing.id is None else [existing.id]):
        if name == GROUP_KEY_COLUMN and name not in rows.table:
            raise ValueError("The corpus's groups were given as values. Pass the new rows' as by=.")
        if name not in rows.table:
            alternative = ", or the groups as by=" if existing.by else ""
            raise ValueError(
                f"docs has no column {format_value(name)}, which the corpus's labels come from. "
                f"Pass a DataFrame with that column{alternative}."
            )
    if rows.is_positional:
        index = existing.rows.table.index
        positions = pd.RangeIndex(len(rows.texts), name=index.name) + _get_next_position(index)
        rows = replace(rows, table=rows.table.set_axis(positions))
    if not existing.by:
        labels = rows.table.index if existing.id is None else pd.Index(rows.table[existing.id])
        is_duplicate = existing.labels.to_flat_index().get_indexer(labels.to_flat_index()) >= 0
        if is_duplicate.any():
            raise ValueError(
                f"The corpus already has the label {format_value(labels[is_duplicate][0])}. "
                "Relabel the new documents, or drop that one first. Documents in a list are "
                "numbered onward."
            )
    return rows


def _get_next_position(index: pd.Index[Any]) -> int:
    if pd.api.types.is_integer_dtype(index):
        return int(index.max()) + 1
    numbers = [label for label in index if isinstance(label, int | float) and abs(label) < 2**53]
    return max(len(index), int(max(numbers, default=0)) + 1)
