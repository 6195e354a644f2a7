"""Convert any container of documents to Arrow text and a table of metadata."""

import os
from collections.abc import Collection, Hashable, ItemsView, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Ints
from tfidf_nb.backend.strings import STRING_TYPE
from tfidf_nb.documents import columns
from tfidf_nb.documents.texts import consolidate_chunks, is_text_column, to_arrow
from tfidf_nb.validation import format_value, format_values


@dataclass(frozen=True, eq=False)
class Rows:
    """Texts, and a table with their index and metadata."""

    texts: pa.ChunkedArray
    table: pd.DataFrame
    #: The column that the texts came from, if they came from a table.
    text_column: Hashable | None = None
    #: Whether the index is only the rows' positions.
    is_positional: bool = False

    @classmethod
    def from_input(cls, docs: Any, text: Any = None, reserved: Collection[Hashable] = ()) -> Rows:
        """Build from any container. The `reserved` columns are never inferred to be the text."""
        return cls.from_cells(*unwrap_container(docs), text, reserved)

    @classmethod
    def from_cells(cls, cells: Any, index: Any, text: Any, reserved: Collection[Hashable]) -> Rows:
        """Build from the result of `unwrap_container`."""
        is_positional = index is None
        if isinstance(cells, pd.DataFrame):
            text = resolve_text_column(cells, text, reserved)
            texts = to_arrow(cells[text], f"The column {format_value(text)}")
            return cls(texts, cells.drop(columns=[text]).copy(), text, is_positional)
        if text is not None and text != getattr(cells, "name", None):
            validation.validate_column("text", text, [])
        texts = to_arrow(cells, "docs")
        index = pd.RangeIndex(len(texts)) if is_positional else index.copy(deep=True)
        return cls(texts, pd.DataFrame(index=index), text, is_positional)

    def to_frame(self) -> pd.DataFrame:
        """Return a copy of `table` that includes the text column."""
        table = self.table.copy()
        if self.text_column is not None:
            table[self.text_column] = pd.arrays.ArrowExtensionArray(self.texts)
        return table

    def take(self, rows: Ints) -> Rows:
        """Return the rows at the positions `rows`."""
        table = self.table.take(rows)
        if isinstance(table.index, pd.RangeIndex):
            # The rows keep their labels. A RangeIndex would mark the labels as positions.
            table.index = pd.Index(table.index.to_numpy(), name=table.index.name)
        return replace(self, texts=take_texts(self.texts, rows), table=table)

    def concat_rows(self, other: Rows) -> Rows:
        """Return these rows followed by those of `other`."""
        if other.texts.type != self.texts.type:
            if any(other.texts.to_pylist()):
                expected = "strings" if self.texts.type == STRING_TYPE else "lists of tokens"
                raise TypeError(f"docs must be {expected}, like the corpus's documents.")
            blank = pa.scalar("" if self.texts.type == STRING_TYPE else [], self.texts.type)
            other = replace(other, texts=pa.chunked_array([pa.repeat(blank, len(other.texts))]))
        texts = consolidate_chunks(pa.chunked_array(self.texts.chunks + other.texts.chunks))
        return replace(self, texts=texts, table=columns.concat_tables(self.table, other.table))


def take_texts(texts: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    """Return `texts` at `rows`. Arrow's `take` would first copy all the chunks into one."""
    if texts.num_chunks == 1 or not len(rows):
        return pa.chunked_array([texts.chunk(0).take(rows)])
    unique_rows, inverse = np.unique(rows, return_inverse=True)
    mask = np.zeros(len(texts), np.bool_)
    mask[unique_rows] = True
    selected = texts.filter(mask)
    is_ascending = np.array_equal(unique_rows, rows)
    return consolidate_chunks(selected if is_ascending else selected.take(inverse))


def unwrap_container(docs: Any) -> tuple[Any, pd.Index[Any] | None]:
    """Return `docs` as a DataFrame or a column, and its index, or None if it has no labels."""
    if isinstance(docs, pd.DataFrame):
        table = columns.cast_table_views(docs)
        return table, table.index
    if isinstance(docs, pd.Series):
        return docs, columns.cast_index_views(docs.index)
    _validate_container(docs)
    if isinstance(docs, Mapping):
        text_keys = [key for key in islice(docs, 100) if str(key).lower() == "text"]
        if not all(isinstance(docs[key], str) for key in text_keys):
            message = f"docs={format_value(docs)} looks like a table's columns."
            raise TypeError(f"{message} Pass pd.DataFrame(docs).")
        return list(docs.values()), pd.Index(list(docs))
    if hasattr(docs, "to_arrow"):
        docs = docs.to_arrow()
    if isinstance(docs, pa.Table | pa.RecordBatch):
        table = columns.convert_arrow_table(pa.table(docs))
        is_positional = table.index.names == [None] and table.index.equals(pd.RangeIndex(len(docs)))
        return table, None if is_positional else table.index
    if isinstance(docs, pa.Array | pa.ChunkedArray):
        return docs, None
    if isinstance(docs, np.ndarray):
        if docs.ndim == 0 or docs.size != len(docs):
            advice = "Pass one column of it, such as docs[:, 0]."
            raise ValueError(f"docs has the shape {docs.shape}. {advice}")
        return docs.ravel().tolist(), None
    cells = list(docs)
    are_pairs = bool(cells) and all(isinstance(cell, tuple) and len(cell) == 2 for cell in cells)
    if are_pairs and len({str(first) for first, _ in cells}) == len(cells):
        raise TypeError(
            f"docs contains pairs, such as {format_value(cells[0])}. If each is a label and a "
            "text, pass dict(docs). If each is two tokens, pass lists: [list(pair) for pair in "
            "docs]."
        )
    return cells, None


def _validate_container(docs: object) -> None:
    if isinstance(docs, str):
        fix = (
            "is one string, but TF-IDF compares documents. Pass a list, as in "
            f"[{format_value(docs)}, 'another text'], or docs.splitlines(), or read files with "
            "tn.read_texts(directory)."
        )
    elif isinstance(docs, bytes):
        fix = "is bytes. Decode it, and pass a list of strings."
    elif isinstance(docs, os.PathLike):
        fix = "is a path. Read its files with tn.read_texts(path)."
    elif isinstance(docs, ItemsView):
        fix = "is pairs of a label and a text. Pass dict(docs)."
    elif isinstance(docs, Set) and not isinstance(docs, type({}.keys())):
        fix = "is a set, which has no order to label documents by. Pass sorted(docs)."
    elif hasattr(docs, "npartitions"):
        fix = "is a Dask collection. Use tfidf_nb.dask, or pass docs.compute()."
    elif hasattr(docs, "collect"):
        fix = "is lazy. Pass docs.collect()."
    elif not isinstance(docs, Iterable) and not hasattr(docs, "__getitem__"):
        fix = "is not a collection of documents. Pass a list, a dict, a Series or a DataFrame."
    else:
        return
    raise TypeError(f"docs={format_value(docs)} {fix}")


def get_column_names(docs: Any) -> list[Hashable]:
    """Return the column names of a pandas, Polars or Arrow table; [] for other containers."""
    if isinstance(docs, pa.Table | pa.RecordBatch):
        return list(docs.column_names)
    return list(docs.columns) if hasattr(type(docs), "columns") else []


def resolve_text_column(table: pd.DataFrame, text: Any, reserved: Collection[Hashable]) -> Any:
    """Return the name of the text column: `text` if it is given, or else the inferred one."""
    if table.columns.has_duplicates:
        name = format_value(table.columns[table.columns.duplicated()][0])
        raise ValueError(f"docs has more than one column called {name}. Rename or drop one.")
    if text is not None:
        validation.validate_column("text", text, table.columns)
        return text
    if "text" in table.columns:
        return "text"
    candidates = [name for name in table.columns if str(name).lower() == "text"]
    unreserved = [name for name in table.columns if name not in list(reserved)]
    candidates = candidates or [name for name in unreserved if is_text_column(table[name])]
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise ValueError(
            f"docs has no text among its columns ({format_values(table.columns)}). "
            "Pass a table with a column of text, and name it with text=."
        )
    longest = max(candidates, key=lambda name: sum(len(str(cell)) for cell in table[name].head(20)))
    raise ValueError(
        f"Several columns could hold the text: {format_values(candidates)}. "
        f"Choose one, as in text={format_value(longest)}, or pass that column by itself."
    )


def find_fitted_column(docs: Any, text: Hashable | None, owner: str) -> Hashable | None:
    """Return `text`, the column that `owner` was fitted on, or None if `docs` is not a table."""
    names = get_column_names(docs)
    if names and text is not None and text not in names:
        raise ValueError(
            f"{owner} was made from the column {format_value(text)}, and this table has only "
            f"{format_values(names)}. Pass a table with that column, or the texts as a Series."
        )
    return text if names else None
