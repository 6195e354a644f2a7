"""The mapping from rows to labelled documents."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tfidf_nb import validation
from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Array, Ints, compute_row_offsets, rank_keys
from tfidf_nb.documents import grouping
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN, ensure_list
from tfidf_nb.documents.table import Rows, take_texts
from tfidf_nb.validation import format_value

_MAX_SUGGESTION_CANDIDATES = 20_000


@dataclass(frozen=True, eq=False)
class Documents:
    """Rows, either labelled individually or grouped into documents."""

    rows: Rows
    id: Hashable | None
    by: tuple[Hashable, ...]
    labels: pd.Index[Any]
    #: With `by`, the document of each row.
    group_codes: Ints | None

    @classmethod
    def from_input(
        cls, docs: Any, text: Any = None, id: Any = None, by: Any = None, *, unique: bool = True
    ) -> Documents:
        """Build from any container, from `Rows`, or from `Documents` with a new `id` and `by`.

        With `unique=False`, duplicate labels are allowed.
        """
        if isinstance(by, grouping.TopicAssigner):
            docs = cls.from_input(docs, text, id, unique=False)
            by = by.assign_documents(docs)["topic"].array
        if isinstance(docs, Documents):
            if docs.group_codes is not None and grouping.is_topic_table(by):
                by = docs._get_row_topics("by", by).array
            docs = docs.rows
        names = [] if by is None or grouping.is_key_values(by) else ensure_list(by)
        reserved = [name for name in [id, *names] if isinstance(name, Hashable)]
        rows = docs if isinstance(docs, Rows) else Rows.from_input(docs, text, reserved)
        if id is not None:
            grouping.validate_metadata_column("id", id, rows)
        table = rows.table
        labels = _get_row_labels(table, id)
        if grouping.is_key_values(by, table.columns, [len(table)]):
            keys = grouping.align_values("by", by, rows, labels)
            is_column = keys.name in table.columns and table[keys.name].equals(keys)
            names = [keys.name if is_column else GROUP_KEY_COLUMN]
            rows = grouping.set_key_column(rows, GROUP_KEY_COLUMN, None if is_column else keys)
        elif names != [GROUP_KEY_COLUMN]:
            rows = grouping.set_key_column(rows, GROUP_KEY_COLUMN, None)
            for name in names:
                grouping.validate_metadata_column("by", name, rows)
        if names:
            key_columns = [rows.table[name] for name in dict.fromkeys(names)]
            groups, labels = grouping.factorize_keys(key_columns)
            return cls(rows, id, tuple(names), labels, groups)
        if unique:
            validate_unique_labels(labels, id)
        return cls(rows, id, (), labels, None)

    @property
    def is_positional(self) -> bool:
        """Whether the labels are only positions, as for documents that came in a list."""
        return self.rows.is_positional and self.id is None and not self.by

    @cached_property
    def first_rows(self) -> Ints:
        """The first row of each document."""
        return rank_keys(self.map_rows_to_documents(np.arange(len(self.rows.table))))[0]

    def _is_constant(self, column: pd.Series[Any]) -> bool:
        """Return whether `column` has one value within each document."""
        try:
            codes = pd.factorize(column)[0]
        except TypeError, NotImplementedError:
            codes = pd.factorize(column.map(repr))[0]
        return np.array_equal(codes, self.broadcast_to_rows(codes[self.first_rows]))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each document, with the columns that are constant within each."""
        table = self.rows.table.drop(columns=[GROUP_KEY_COLUMN], errors="ignore")
        if self.group_codes is not None:
            names = [name for name in table if self._is_constant(table[name])]
            table = table[names].take(self.first_rows)
        return table.set_axis(self.labels)

    def get_column(self, argument: str, name: Any) -> pd.Series[Any]:
        """Return the metadata column `name`; errors name `argument`."""
        grouping.validate_metadata_column(argument, name, self.rows)
        if name not in self.table:
            raise _make_not_constant_error(argument, name)
        return self.table[name]  # type: ignore[no-any-return]

    def resolve_keys(self, argument: str, keys: Any) -> pd.DataFrame:
        """Return a row for each document, of the columns or the values in `keys`."""
        if isinstance(keys, grouping.TopicAssigner):
            return keys.assign_documents(self)[["topic"]]
        if isinstance(keys, str) and (keys,) == self.by:
            return self.labels.to_frame()
        table, labels = self.rows.table, self.labels
        if not grouping.is_key_values(keys, table.columns, [len(labels), len(table)]):
            names = ensure_list(keys) or [None]
            return pd.DataFrame({name: self.get_column(argument, name) for name in names})
        if self.group_codes is None:
            return grouping.align_values(argument, keys, self.rows, labels).to_frame()
        if grouping.is_topic_table(keys):
            values = self._get_row_topics(argument, keys)
        elif not isinstance(keys, pd.Series | Mapping) and len(keys) == len(labels):
            return grouping.align_by_position(argument, keys, labels).to_frame()
        else:
            values = grouping.align_values(argument, keys, self.rows, labels.take(self.group_codes))
        if not self._is_constant(values):
            raise _make_not_constant_error(argument, keys)
        return values.take(self.first_rows).to_frame()

    def _get_row_topics(self, argument: str, table: pd.DataFrame) -> pd.Series[Any]:
        """Return each row's topic, from a `table` keyed by group label or by row label."""
        labels = _get_row_labels(self.rows.table, self.id)
        topic_labels = pd.Index(table["document"].array)
        lists_groups = topic_labels.isin(self.labels.to_flat_index()).all()
        if lists_groups or not labels.to_flat_index().isin(topic_labels).all():
            labels = self.labels.take(self.group_codes)  # type: ignore[arg-type]
        return grouping.align_values(argument, table, self.rows, labels)

    def factorize_groups(self, argument: str, keys: Any) -> tuple[Ints, pd.Index[Any]]:
        """Return each document's group code under `keys`, and the group labels."""
        table = self.resolve_keys(argument, keys)
        return grouping.factorize_keys([column for _, column in table.items()])

    def get_positions(self, labels: Any, argument: str) -> Ints:
        """Return the distinct positions of one label or of several."""
        is_tuple_label = isinstance(labels, tuple) and isinstance(self.labels[0], tuple)
        if is_tuple_label and not all(isinstance(part, tuple) for part in labels):
            labels = [labels]
        positions = (self.get_position(label, argument) for label in ensure_list(labels))
        return np.fromiter(dict.fromkeys(positions), np.int64)

    def get_position(self, label: Any, argument: str = "document") -> int:
        """Return the position of the document with `label`, or raise KeyError."""
        if isinstance(label, Hashable) and label in self.labels:
            location = self.labels.get_loc(label)
            if isinstance(location, int | np.integer):
                return int(location)
            if len(matches := np.arange(len(self.labels))[location]) == 1:
                return int(matches[0])
        suggestion = validation.format_suggestion(label, self.labels[:_MAX_SUGGESTION_CANDIDATES])
        message = f"{argument}={format_value(label)} is not a document's label.{suggestion}"
        examples = validation.format_values(self.labels, 5)
        raise KeyError(_UnquotedMessage(f"{message} The labels are {examples}."))

    def map_rows_to_documents(self, rows: Ints) -> Ints:
        """Return the document position of each of `rows`."""
        return rows if self.group_codes is None else self.group_codes[rows]

    def broadcast_to_rows(self, values: Array) -> Array:
        """Broadcast `values`, one for each document, to one for each row."""
        return values if self.group_codes is None else values.take(self.group_codes)

    def get_document_rows(self, documents: Ints) -> tuple[Ints, Ints]:
        """Return the rows of `documents`, which must be sorted, and each row's document."""
        if self.group_codes is None:
            return documents, documents
        rows = np.isin(self.group_codes, documents).nonzero()[0]
        rows = rows[self.group_codes[rows].argsort(kind="stable")]
        return rows, self.group_codes[rows]

    def join_texts(self, documents: Ints | None = None, separator: str = " ") -> strings.Strings:
        """Return one string for each document, or for each of the ascending `documents`.

        `separator` joins the rows of a group.
        """
        ids = np.arange(len(self.labels)) if documents is None else documents
        rows, owners = self.get_document_rows(ids)
        texts = self.rows.texts
        if documents is not None or self.group_codes is not None:
            texts = take_texts(texts, rows)
        joined = strings.combine_chunks(texts)
        if joined.type != strings.STRING_TYPE:
            joined = pc.binary_join(joined, strings.to_arrow_scalar(" "))
        if self.group_codes is None:
            return joined
        row_counts = np.unique(owners, return_counts=True)[1]
        return strings.join_rows(joined, compute_row_offsets(row_counts), separator)


def validate_unique_labels(labels: pd.Index[Any], id: Hashable | None) -> None:
    """Raise ValueError if `labels`, from the column `id` or else the index, has a duplicate."""
    if labels.has_duplicates:
        label = format_value(labels[labels.duplicated()][0])
        by = "docs.index" if id is None else format_value(id)
        renumber = "docs." if id is None else "omit id= and use "
        raise ValueError(
            f"More than one document has the label {label}. Use by={by} to join the rows that "
            f"share a label, or {renumber}reset_index(drop=True) to number them."
        )


def _get_row_labels(table: pd.DataFrame, id: Hashable | None) -> pd.Index[Any]:
    return grouping.decategorize_labels(table.index if id is None else pd.Index(table[id]))


def _make_not_constant_error(argument: str, value: Any) -> ValueError:
    message = f"{argument}={format_value(value)} varies within the groups made by by=."
    return ValueError(f"{message} Add it to by=, or omit by=.")


class _UnquotedMessage(str):
    """KeyError prints its argument's repr, which would wrap a sentence in quotes."""

    def __repr__(self) -> str:
        return str(self)
