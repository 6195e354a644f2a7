"""Resolve the keys in `by`, `groups` and `over`: column names, or a value for each row."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Ints, rank_keys
from tfidf_nb.documents import columns
from tfidf_nb.documents.table import Rows
from tfidf_nb.validation import format_value

#: The name of the hidden column that stores keys which were passed as values.
GROUP_KEY_COLUMN = "(by)"


class TopicAssigner(ABC):
    """The interface of a topic model, which a higher layer implements."""

    @abstractmethod
    def assign_documents(self, documents: Any) -> pd.DataFrame:
        """Return a table with a row for each of the `Documents`, and the column `topic`."""


def ensure_list(value: Any) -> list[Any]:
    """Return `value` as a list, wrapping it if it is a scalar."""
    is_scalar = isinstance(value, str | bytes | pd.DataFrame) or not isinstance(value, Iterable)
    return [value] if is_scalar else list(value)


def is_key_values(keys: Any, names: Iterable[Hashable] = (), sizes: Iterable[int] = ()) -> bool:
    """Return whether `keys` is values, not column names.

    A list is values if its length is in `sizes` and it contains none of `names`.
    """
    if isinstance(keys, list):
        if len(keys) <= 1 or len(keys) not in sizes:
            return False
        nonmissing = [key for key in keys if key is not pd.NA]  # bool(NA == name) raises.
        return not any(name in nonmissing for name in names)
    is_array = bool(getattr(keys, "ndim", 0)) or hasattr(keys, "to_arrow")
    return is_array or isinstance(keys, Mapping | pa.Array | pa.ChunkedArray | pa.Table)


def is_topic_table(keys: Any) -> bool:
    """Return whether `keys` is a table of topic assignments, as `topics` returns."""
    return isinstance(keys, pd.DataFrame) and {"document", "topic"} <= set(keys.columns)


def _align_topics(
    argument: str, table: pd.DataFrame, rows: Rows, labels: pd.Index[Any]
) -> pd.Series[Any]:
    """Look up the topic of each of `labels` in `table`, whatever its row order."""
    keys = pd.Index(table["document"].array)
    if keys.has_duplicates:
        duplicate = format_value(keys[keys.duplicated()][0])
        raise ValueError(f"{argument}= lists the document {duplicate} twice. Give each one row.")
    is_unlabelled = rows.is_positional and labels.equals(rows.table.index)
    if table.attrs.get("positional"):
        _validate_not_reordered(argument, labels)
    elif is_unlabelled and not keys.is_monotonic_increasing:
        raise _make_unlabelled_error(argument, "found.topic")
    positions = keys.get_indexer(labels.to_flat_index())
    if (positions < 0).any():
        raise ValueError(
            f"{argument}= has no row for the document {format_value(labels[positions.argmin()])}. "
            "Pass the complete table that tn.topics made from these documents, with the same id= "
            "and by=."
        )
    # Positions restart at 0 in a filtered list, so they need not be the table's labels.
    is_positions = isinstance(labels, pd.RangeIndex) and labels.equals(pd.RangeIndex(len(labels)))
    if is_positions and len(keys) > len(labels):
        raise ValueError(
            f"{argument}= has topics for {len(keys):,} documents, but these {len(labels):,} are "
            "only numbered from 0, so they cannot be identified. Filter a DataFrame without "
            "reset_index, or use Corpus.query. If they are the table's first rows, pass "
            f"found.head({len(labels)}); otherwise select them, as in found.topic[mask].array."
        )
    return table["topic"].take(positions)


def validate_metadata_column(argument: str, name: Any, rows: Rows) -> None:
    """Raise ValueError unless `name` is a metadata column of `rows`."""
    if isinstance(name, str) and name not in rows.table:
        subject = f"{argument}={format_value(name)}"
        if name in rows.table.index.names:
            raise ValueError(f"{subject} is in the index. Pass docs.reset_index().")
        if name == rows.text_column:
            raise ValueError(f"{subject} is the text itself. Copy it to another column first.")
    names = [column for column in rows.table.columns if column != GROUP_KEY_COLUMN]
    validation.validate_column(argument, name, names)


def _validate_not_reordered(argument: str, labels: pd.Index[Any]) -> None:
    """Raise ValueError if `labels` cannot stand for the positions that `argument` is keyed by."""
    if labels.dtype.kind in "iu" and not labels.is_monotonic_increasing:
        raise ValueError(
            f"{argument}= comes from tn.topics of documents without labels, so it is numbered by "
            "position, but docs has a reordered index. Call tn.topics on docs itself to match by "
            "label, or pass found.topic.array to match by position."
        )


def _make_unlabelled_error(argument: str, example: str) -> ValueError:
    return ValueError(
        f"{argument}= has a reordered or filtered index, but docs has no labels to match it with. "
        "Pass docs as a Series or DataFrame with the same index to match by label, or pass only "
        f"the values, as in list({example}), to match by position."
    )


def align_values(argument: str, values: Any, rows: Rows, labels: pd.Index[Any]) -> pd.Series[Any]:
    """Return one of `values` for each row. `labels` has the label of each row's document.

    A Series or a mapping is matched by row index or by label, a table of topics by label, and
    anything else by position.
    """
    index = rows.table.index
    if is_topic_table(values):
        return _align_topics(argument, values, rows, labels).set_axis(index)
    example = "mapping.values()" if isinstance(values, Mapping) else "series"
    if isinstance(values, Mapping):
        keys = pd.Index(list(values)).set_names(labels.names)
        values = columns.convert_list(list(values.values())).set_axis(keys)
    elif isinstance(values, pd.Series):
        if values.attrs.get("positional") and values.name == "topic":
            _validate_not_reordered(argument, labels)
        keys = columns.cast_index_views(values.index)
        values = pd.Series(columns.convert_array(values.array).array, keys, name=values.name)
    else:
        return align_by_position(argument, values, index)
    if rows.is_positional and _is_reordered(values.index, index, labels):
        raise _make_unlabelled_error(argument, example)
    return _align_by_label(argument, values, index, labels)


def align_by_position(argument: str, values: Any, index: pd.Index[Any]) -> pd.Series[Any]:
    """Return a list or an array of `values` as a Series with `index`."""
    if len(getattr(values, "shape", ())) > 1:
        raise TypeError(
            f"{argument}={format_value(values)} is a table, but not one from tn.topics. Pass one "
            "column of it, or a list of the names of columns of docs."
        )
    if len(values) != len(index):
        message = f"{argument}= has {len(values)} values for {len(index)} rows."
        raise ValueError(f"{message} Give one for each.")
    return columns.convert_array(values).set_axis(index)


def _is_reordered(keys: pd.Index[Any], positions: pd.Index[Any], labels: pd.Index[Any]) -> bool:
    """Return whether `keys` would be matched with `positions`, but might not be positions."""
    if keys.equals(positions) or keys.names == labels.names != positions.names:
        return False
    if labels.equals(positions) or positions.isin(keys.to_flat_index()).all():
        # A subset from `Corpus.query` or `Corpus.drop` keeps its original positions.
        return isinstance(positions, pd.RangeIndex) or not keys.equals(pd.RangeIndex(len(keys)))
    return False


def _align_by_label(
    argument: str, values: pd.Series[Any], index: pd.Index[Any], labels: pd.Index[Any]
) -> pd.Series[Any]:
    keys = values.index
    targets = [labels] if keys.names == labels.names != index.names else [index, labels]
    if keys.equals(targets[0]):
        return values.set_axis(index)
    alignments = [
        values.reindex(target).set_axis(index)
        for target in targets
        if keys.is_unique and target.nlevels == keys.nlevels and target.isin(keys).all()
    ]
    if alignments and alignments[0].equals(alignments[-1]):
        return alignments[0]
    if alignments:
        problem = "an index that could be the rows' or the documents' labels"
    elif keys.is_unique:
        missing_key = next((key for key in targets[0] if key not in keys), targets[0][0])
        problem = f"no value for {format_value(missing_key)}"
    else:
        problem = "repeated labels"
    raise ValueError(
        f"{argument}= is a Series with {problem}. Name a column instead, give the Series the "
        "documents' index, or pass its .to_numpy() to match by position."
    )


def set_key_column(rows: Rows, name: Hashable, keys: pd.Series[Any] | None) -> Rows:
    """Return `rows` with `keys` as the column `name`, or without that column if `keys` is None."""
    if keys is None:
        return replace(rows, table=rows.table.drop(columns=[name])) if name in rows.table else rows
    table = rows.table.copy(deep=False)
    table[name] = keys.array.copy()
    return replace(rows, table=table)


def factorize_keys(keys: list[pd.Series[Any]]) -> tuple[Ints, pd.Index[Any]]:
    """Return each row's group code, and the keys (missing or not) in order of appearance."""
    codes = pd.factorize(keys[0], use_na_sentinel=False)[0]
    for column in keys[1:]:
        column_codes, values = pd.factorize(column, use_na_sentinel=False)
        codes = pd.factorize(codes * len(values) + column_codes)[0]
    first_rows = rank_keys(codes)[0]
    uniques = [column.take(first_rows) for column in keys]
    if len(keys) == 1:
        labels = decategorize_labels(pd.Index(uniques[0]))
        return codes, labels.rename(None) if labels.name == GROUP_KEY_COLUMN else labels
    # A MultiIndex would convert Python integers to floats if one were missing.
    levels = [columns.convert_list(key.tolist()) if key.dtype == object else key for key in uniques]
    labels = pd.MultiIndex.from_arrays(levels, names=[key.name for key in keys])
    return codes, decategorize_labels(labels)


def decategorize_labels(labels: pd.Index[Any]) -> pd.Index[Any]:
    """Convert categorical `labels` to their values, so that no category can be unused."""
    if isinstance(labels, pd.MultiIndex):
        levels: list[Any] = [decategorize_labels(level) for level in labels.levels]
        return labels.set_levels(levels)
    if isinstance(labels, pd.CategoricalIndex):
        labels = pd.Index(columns.convert_list(labels.tolist()), name=labels.name)
    return labels
