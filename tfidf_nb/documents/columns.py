"""Convert, concatenate and store metadata columns without changing any value.

pandas upcasts integers to floats if one is missing, which merges ids above 2**53. These functions
use nullable integers instead.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend.strings import STRING_TYPE, TOKEN_LIST_TYPE
from tfidf_nb.documents.texts import is_missing

_MAX_EXACT_FLOAT = 2**53


def convert_list(values: list[Any]) -> pd.Series[Any]:
    """Return `values` as a Series whose dtype represents them exactly."""
    column = pd.Series(values)
    if column.dtype.kind not in "fO":
        return column
    nonmissing = [value for value in values if not is_missing(value)]
    integers = [int(value) for value in nonmissing if pd.api.types.is_integer(value)]
    if not integers:
        return column
    min_value, max_value = min(integers), max(integers)
    if len(integers) == len(nonmissing) and min_value >= -(2**63) and max_value < 2**63:
        return pd.Series([None if is_missing(value) else value for value in values], dtype="Int64")
    is_exact = max(-min_value, max_value) <= _MAX_EXACT_FLOAT
    return column if is_exact else pd.Series(values, dtype=object)


def convert_array(values: Any) -> pd.Series[Any]:
    """Return a list, or a NumPy, pandas, Arrow or Polars array, as a column."""
    if hasattr(values, "to_arrow"):
        values = values.to_arrow()
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return convert_arrow_table(pa.table({"values": values}))["values"].rename(None)
    return convert_list(values) if isinstance(values, list) else pd.Series(_cast_views(values))


def convert_arrow_table(table: pa.Table) -> pd.DataFrame:
    """Return an Arrow table as a DataFrame, whose strings stay in Arrow's memory."""
    fields = [field.with_type(_replace_view_type(field.type)) for field in table.schema]
    table = table.cast(pa.schema(fields, table.schema.metadata))
    string_dtypes = dict.fromkeys([pa.string(), STRING_TYPE], pd.ArrowDtype(STRING_TYPE))
    frame: pd.DataFrame = table.to_pandas(types_mapper=string_dtypes.get, integer_object_nulls=True)
    for field, column in zip(table.schema, table.columns, strict=True):
        if pa.types.is_integer(field.type) and column.null_count and field.name in frame:
            nullable = pd.array(np.zeros(0, field.type.to_pandas_dtype())).dtype
            frame[field.name] = nullable.__from_arrow__(column)  # type: ignore[attr-defined]
    return frame


def cast_table_views(table: pd.DataFrame) -> pd.DataFrame:
    """Cast Arrow string views, on which pandas cannot `take` or `dropna`, to strings."""
    dtypes = [*table.dtypes, table.index.dtype]
    has_arrow = any(isinstance(dtype, pd.ArrowDtype) for dtype in dtypes)
    return _map_arrays(table, _cast_views) if has_arrow else table


def cast_index_views(index: pd.Index[Any]) -> pd.Index[Any]:
    """Cast Arrow string views, on which pandas cannot `get_loc`, to strings."""
    return _map_index(index, _cast_views) if isinstance(index.dtype, pd.ArrowDtype) else index


def _cast_views(values: Any) -> Any:
    if isinstance(dtype := getattr(values, "dtype", None), pd.ArrowDtype):
        arrow_type = _replace_view_type(dtype.pyarrow_dtype)
        if arrow_type != dtype.pyarrow_dtype:
            return pd.arrays.ArrowExtensionArray(pa.array(values).cast(arrow_type))
    return values


def _replace_view_type(arrow_type: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(arrow_type):
        value_type = _replace_view_type(arrow_type.value_type)
        return pa.dictionary(arrow_type.index_type, value_type, arrow_type.ordered)
    is_list = pa.types.is_list(arrow_type) or pa.types.is_large_list(arrow_type)
    if is_list and arrow_type.value_type == pa.string_view():
        return TOKEN_LIST_TYPE
    return STRING_TYPE if arrow_type == pa.string_view() else arrow_type


def concat_tables(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Concatenate two tables. A column that one lacks is missing in its rows."""
    table = pd.concat([first, second])
    for name in table.columns:
        parts = [part.get(name, pd.Series([np.nan] * len(part))) for part in (first, second)]
        if _is_upcast_to_float(table[name], parts):
            table[name] = convert_list([value for part in parts for value in part.tolist()]).array
    if _is_upcast_to_float(table.index, [first.index, second.index]):
        labels = convert_list([*first.index.tolist(), *second.index.tolist()])
        table.index = pd.Index(labels, name=table.index.name)
    return table


def _is_upcast_to_float(result: Any, parts: list[Any]) -> bool:
    return result.dtype.kind == "f" and any(part.dtype.kind != "f" for part in parts)


def drop_unused_values(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with no reference to a value outside its rows, for pickling.

    Categories, MultiIndex levels and Arrow dictionaries all retain the values of dropped rows.
    """
    return _map_arrays(table, _drop_unused_entries)


def _drop_unused_entries(array: Any) -> Any:
    if isinstance(array, pd.Categorical):
        return array.remove_unused_categories()
    if not (isinstance(array.dtype, pd.ArrowDtype) and _has_dictionary(array.dtype.pyarrow_dtype)):
        return array  # pandas itself copies an Arrow slice before it pickles it.
    column = pa.chunked_array(pa.array(array)).combine_chunks()
    if not pa.types.is_dictionary(column.type):
        return pd.arrays.ArrowExtensionArray(pa.array(column.to_pylist(), column.type))
    used_indices = column.indices.drop_null().unique().sort()
    indices = pc.index_in(column.indices, used_indices).cast(column.type.index_type)
    dictionary = column.dictionary.take(used_indices)
    encoded = pa.DictionaryArray.from_arrays(indices, dictionary, ordered=column.type.ordered)
    return pd.arrays.ArrowExtensionArray(encoded)


def _has_dictionary(arrow_type: pa.DataType) -> bool:
    field_types = (arrow_type.field(position).type for position in range(arrow_type.num_fields))
    return pa.types.is_dictionary(arrow_type) or any(map(_has_dictionary, field_types))


def _map_arrays(table: pd.DataFrame, function: Callable[[Any], Any]) -> pd.DataFrame:
    """Apply `function` to the array of each column, and of each level of the index."""
    result = table.copy(deep=False)
    for position, (_, column) in enumerate(table.items()):
        if (new := function(old := column.array)) is not old:
            result.isetitem(position, new)
    result.index = _map_index(table.index, function)
    return result


def _map_index(index: pd.Index[Any], function: Callable[[Any], Any]) -> pd.Index[Any]:
    if isinstance(index, pd.MultiIndex):
        index = index.remove_unused_levels()
        levels: list[Any] = [_map_index(level, function) for level in index.levels]
        return index.set_levels(levels)
    if isinstance(index.dtype, np.dtype):
        return index
    return pd.Index(function(index.array), name=index.name)  # type: ignore[no-any-return]
