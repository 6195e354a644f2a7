"""Read the columns that `on=` and `block=` name, as text, numbers or dates."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Floats, Ints
from tfidf_nb.documents.dates import parse_dates
from tfidf_nb.documents.documents import Documents
from tfidf_nb.validation import format_value

_NUMBER = r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)(e[-+]\d+)?"  # Longer integers lose digits as floats.
_DATE = r"\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}/\d\d?/\d\d?"
#: A column is read as numbers or dates if this fraction of a sample of its values are such.
_MIN_TYPED_FRACTION, _SAMPLE_SIZE = 0.9, 10_000


class Field(NamedTuple):
    """The values of one column. Those of `docs` come first, then any of `known`."""

    texts: pd.Series[str]
    #: Numbers, or dates in seconds, with NaN for a missing value. None for a column of text.
    numbers: Floats | None
    #: A code for each row, which equal values share; -1 for a missing value.
    codes: Ints


def read_fields(argument: str, names: Any, tables: list[Any], lowercase: bool) -> dict[Any, Field]:
    """Return the fields that `names` selects from `tables`: `docs`, and optionally `known`."""
    if not isinstance(names, Mapping):
        names = list(names) if pd.api.types.is_list_like(names) else [names]
    if not names:
        raise ValueError(f"{argument}={names} names no column. Name one, or omit {argument}.")
    fields = {}
    for pair in names.items() if isinstance(names, Mapping) else zip(names, names, strict=True):
        columns = []
        for side, table, name in zip(("docs", "known"), tables, pair, strict=False):
            validation.validate_column(f"In {side}, {argument}", name, table.columns)
            if table[name].ndim > 1:
                raise ValueError(f"{side} has more than one column called {name!r}. Drop one.")
            columns.append(table[name])
        parts = [_format_values(column) for column in columns]
        texts = pd.concat(parts, ignore_index=True)
        numbers = _parse_numbers(columns, parts, f"The column {format_value(pair[0])}")
        keys = numbers if numbers is not None else texts.str.lower() if lowercase else texts
        fields[pair[0]] = Field(texts, numbers, pd.factorize(keys)[0])
    return fields


def _parse_numbers(columns: list[Any], parts: list[pd.Series[str]], subject: str) -> Floats | None:
    """Return numbers or dates as floats, or None for text. Strings of digits alone are text."""
    kinds = {column.dtype.kind for column in columns}
    samples = [part.dropna().iloc[:: 1 + len(part) // _SAMPLE_SIZE] for part in parts]
    sample = pd.concat(samples)
    if (is_number := sample.str.fullmatch(_NUMBER)).mean() > _MIN_TYPED_FRACTION:
        if kinds & set("iuf") or sample[is_number].str.contains(".", regex=False).any():
            texts = pd.concat(parts)
            return np.asarray(texts.where(texts.str.fullmatch(_NUMBER)).astype(float))
    elif any(part.str.match(_DATE).mean() > _MIN_TYPED_FRACTION for part in samples):
        try:
            pairs = zip(columns, parts, strict=True)
            return np.concatenate([_convert_dates(*pair, subject) for pair in pairs])
        except ValueError:
            if "M" in kinds:  # Invalid or ambiguous dates are comparable only with other text.
                raise
    return None


def _format_values(column: pd.Series[Any]) -> pd.Series[str]:
    """Return `column` as strings, in which a blank is missing and the float 7.0 is "7"."""
    texts = column.astype("str").str.strip()
    if not pd.api.types.is_string_dtype(column):
        texts = texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return texts.where(texts != "")


def _convert_dates(column: pd.Series[Any], texts: pd.Series[str], subject: str) -> Floats:
    """Return dates as seconds since 1970 in UTC, or raise ValueError if `texts` are not dates."""
    codes, dates = (column if column.dtype.kind == "M" else texts).factorize()
    if column.dtype.kind != "M" and len(dates):
        parsed = parse_dates(pd.Index(dates), subject, wall_clock=False)
        if not isinstance(parsed, pd.DatetimeIndex):
            raise ValueError(f"{subject} has dates in one table only. Use pd.to_datetime.")
        dates = parsed
    elapsed = pd.to_datetime(dates, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return np.append(elapsed.total_seconds(), np.nan).take(codes)


def combine_codes(code_arrays: Sequence[Ints]) -> Ints:
    """Return a code for each distinct combination of codes; -1 where any of them is -1."""
    combined = code_arrays[0]
    for codes in code_arrays[1:]:
        keys = combined * (codes.max(initial=0) + 1) + codes
        combined = pd.arrays.IntegerArray(keys, (combined < 0) | (codes < 0)).factorize()[0]
    return combined


def read_blocks(block: Any, sides: Sequence[Documents]) -> Ints | None:
    """Return the block of each document of `sides`, or -1 if a `block` column is missing there."""
    if block is None:
        return None
    fields = read_fields("block", block, [side.table for side in sides], lowercase=False).values()
    # Text in a column of numbers, such as "12a", still equals itself.
    keys = [np.where(ids < 0, texts.factorize()[0], ids + len(ids)) for texts, _, ids in fields]
    return combine_codes(keys)


def validate_weights(weights: Any, names: Sequence[Any]) -> Floats | None:
    """Return `weights` in the order of `names` and with a sum of 1, or None if it is None."""
    if weights is None:
        return None
    if not names:
        raise ValueError(f"weights={format_value(weights)} needs on=, the columns to weight.")
    if isinstance(weights, list | tuple | np.ndarray) and len(weights) == len(names):
        weights = dict(zip(names, weights, strict=True))
    if not isinstance(weights, Mapping | pd.Series) or set(weights.keys()) != set(names):
        raise ValueError(
            f"weights={format_value(weights)} must have one number for each column of on=, "
            f"as in weights={dict.fromkeys(names, 1)}."
        )
    values = [validation.validate_number(f"weights[{name!r}]", weights[name], 0) for name in names]
    if not sum(values):
        raise ValueError(f"weights={format_value(weights)} must have a number above 0.")
    return np.asarray(np.divide(values, sum(values)))
