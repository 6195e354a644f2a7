"""Convert a column to Arrow strings, or to Arrow lists of tokens."""

import datetime
import os
from collections.abc import Mapping
from contextlib import suppress
from numbers import Number
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend.strings import STRING_TYPE, TOKEN_LIST_TYPE, replace_surrogates
from tfidf_nb.validation import format_value, warn_user

#: Counts are 32-bit, which a row of this size cannot overflow.
MAX_ROW_BYTES = 2**31 - 1

_LIST_TYPES = (list, tuple, np.ndarray)


def _is_string(arrow_type: pa.DataType) -> bool:
    return bool(arrow_type in (pa.string(), STRING_TYPE, pa.string_view(), pa.null()))


def is_text_column(column: pd.Series[Any]) -> bool:
    """Return whether `column` could be the text column of its table."""
    if isinstance(column.dtype, pd.StringDtype):
        return True
    if not pd.api.types.is_object_dtype(column) and column.dtype.kind not in "OU":
        return False
    return any(isinstance(cell, (str, bytes, *_LIST_TYPES)) for cell in column.dropna().head(1000))


def to_arrow(cells: Any, name: str) -> pa.ChunkedArray:
    """Convert a list, a Series or an Arrow column; a missing cell becomes an empty one."""
    if isinstance(cells, pd.Series):
        is_arrow_backed = isinstance(cells.array, pd.arrays.ArrowExtensionArray)
        cells = pa.array(cells.array) if is_arrow_backed else cells.tolist()
    if isinstance(cells, list):
        column = pa.chunked_array([_convert_cells(cells, name)])
    else:
        column = _convert_arrow_column(pa.chunked_array(cells), name)
    if column.type == STRING_TYPE and column.get_total_buffer_size() > MAX_ROW_BYTES:
        max_bytes = pc.max(pc.binary_length(column)).as_py()
        if max_bytes > MAX_ROW_BYTES:
            raise ValueError(
                f"{name} contains a text of {max_bytes:,} bytes, and the limit is "
                f"{MAX_ROW_BYTES:,}. Split it into several rows."
            )
    return column


def _convert_arrow_column(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type) and _is_string(column.type.value_type):
        # Decoding with 32-bit offsets could overflow them.
        column = column.cast(pa.dictionary(column.type.index_type, STRING_TYPE)).cast(STRING_TYPE)
    is_list = pa.types.is_list(column.type) or pa.types.is_large_list(column.type)
    if not _is_string(column.type.value_type if is_list else column.type):
        return pa.chunked_array([_convert_cells(column.to_pylist(), name)])
    column = column.cast(TOKEN_LIST_TYPE if is_list else STRING_TYPE)
    if column.null_count:
        column = column.fill_null(pa.scalar([] if is_list else "", column.type))
    return consolidate_chunks(column)


def consolidate_chunks(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `column` with at least one chunk, concatenating them if they are many and small."""
    if column.num_chunks == 1 or 0 < column.num_chunks <= 8 + column.nbytes // (1 << 16):
        return column
    return pa.chunked_array([pa.concat_arrays([pa.array([], column.type), *column.chunks])])


def is_missing(cell: object) -> bool:
    """Return whether `cell` is None, NaN, NaT or NA."""
    return cell is None or (pd.api.types.is_scalar(cell) and bool(pd.isna(cell)))


def _convert_cells(cells: list[Any], name: str) -> pa.Array:
    cell_types = set(map(type, cells))
    if any(issubclass(cell_type, _LIST_TYPES) for cell_type in cell_types):
        return _convert_token_lists(cells, name)
    if cell_types <= {str}:
        with suppress(UnicodeEncodeError):  # `_convert_cell` replaces lone surrogates.
            return pa.array(cells, STRING_TYPE)
    texts = [_convert_cell(cell, name) for cell in cells]
    if any(texts) and not any(issubclass(cell_type, str) for cell_type in cell_types):
        example = next(cell for cell in cells if not is_missing(cell))
        raise TypeError(
            f"{name} contains no text, only values such as {format_value(example)}. Pass the "
            "strings, or convert these with .astype(str) if they are meant as words."
        )
    return pa.array(texts, STRING_TYPE)


def _convert_token_lists(cells: list[Any], name: str) -> pa.Array:
    tokens: list[Any] = []
    offsets = [0]
    for cell in cells:
        if isinstance(cell, _LIST_TYPES):
            tokens.extend(cell)
        elif not is_missing(cell) and cell != "":
            raise TypeError(
                f"{name} mixes lists of tokens with {format_value(cell)}. "
                "Make every document a string, or every document a list."
            )
        offsets.append(len(tokens))
    if any(issubclass(token_type, _LIST_TYPES) for token_type in set(map(type, tokens))):
        example = format_value(next(token for token in tokens if isinstance(token, _LIST_TYPES)))
        raise TypeError(f"{name} has {example} as a token. Flatten each document to strings.")
    word_counts = [len(token.split()) for token in tokens[:1000] if isinstance(token, str)]
    if max(word_counts, default=0) > 2 and median_high(word_counts) > 1:
        warn_user(
            f"{name} contains lists, so each item of a list is counted as one term, even a whole "
            "sentence. If the items are texts, pass a DataFrame with a row for each, and by= to "
            "join them."
        )
    return pa.LargeListArray.from_arrays(offsets, _convert_cells(tokens, name))


def _convert_cell(cell: object, name: str) -> str:
    if isinstance(cell, str):
        return replace_surrogates(cell)
    if is_missing(cell):
        return ""
    # Spreadsheets convert text that looks like a number or a date to that type.
    if isinstance(cell, Number | np.bool_ | datetime.date | datetime.time):
        return str(cell)
    if isinstance(cell, bytes | bytearray):
        fix = "Decode bytes first, as in [b.decode('utf-8') for b in docs]."
    elif isinstance(cell, os.PathLike):
        fix = "To read files, use tn.read_texts(directory)."
    elif isinstance(cell, Mapping):
        fix = "For a list of records, pass pd.DataFrame(docs)."
    else:
        fix = "Each document must be a string or a list of tokens."
    raise TypeError(f"{name} contains {format_value(cell)}, which is not text. {fix}")
