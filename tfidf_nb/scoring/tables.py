"""Build the result DataFrames from arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Ints, compute_row_sizes
from tfidf_nb.backend.strings import Strings, take_strings_parallel, to_pandas_strings
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.grouping import ensure_list
from tfidf_nb.validation import format_value


def build_term_column(terms: Strings, columns: Ints) -> Any:
    """Return the elements of `terms` at the indexes in `columns`, as a pandas array."""
    return to_pandas_strings(take_strings_parallel(terms, columns))


def build_label_column(labels: pd.Index[Any], rows: Ints) -> Any:
    """Return the elements of `labels` at the indexes in `rows`, as a flat array."""
    if labels.dtype == np.int64 and labels.equals(pd.RangeIndex(len(labels))):
        return rows.astype(np.int64, copy=False)
    return labels.to_flat_index().array.take(rows)


def compute_ranks(offsets: Ints) -> Ints:
    """Return each element's 1-based rank within its row, given the row `offsets`."""
    return np.arange(1, offsets[-1] + 1) - offsets[:-1].repeat(compute_row_sizes(offsets))


def build_table(columns: Mapping[Any, Any]) -> pd.DataFrame:
    """Wrap `columns` in a DataFrame without copying them, omitting those that are None."""
    arrays = {name: values for name, values in columns.items() if values is not None}
    return pd.DataFrame(arrays, copy=False)


def build_document_table(
    documents: Documents,
    rows: Ints,
    keep: Any,
    columns: Mapping[str, Any],
    before: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Return `before`, the label of each document in `rows`, its `keep` metadata, and `columns`."""
    leading_columns = {**(before or {}), "document": build_label_column(documents.labels, rows)}
    metadata: dict[Any, Any] = {}
    for name in [] if keep is None else ensure_list(keep):
        values = documents.get_column("keep", name)
        if name in leading_columns or columns.get(name) is not None:
            raise ValueError(
                f"keep={format_value(name)} has the name of one of the table's own columns. "
                "Rename it in your DataFrame first."
            )
        metadata[name] = values.array.take(rows)
    present_columns = {name: values for name, values in columns.items() if values is not None}
    return build_table(leading_columns | metadata | present_columns)
