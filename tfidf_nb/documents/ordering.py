"""Sort the distinct values of a column of numbers, dates, categories or text."""

import calendar
import re
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Floats, Ints, rank_keys
from tfidf_nb.documents.dates import apply_offsets, parse_dates
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN, factorize_keys
from tfidf_nb.validation import format_value

_DAY = r"([0-2]?\d|3[01])(?:st|nd|rd|th)?"
_NAME_AND_DAY = re.compile(rf"(?:{_DAY}[- ])?([a-z]{{3,}})\.?(?: {_DAY})?")
#: With more than 15 digits, distinct numbers could convert to one float.
_NUMBER = r"[-+]?([0-9]{1,15}(\.[0-9]+)?|\.[0-9]+)"
#: A date that is also a valid number, as in 202012, 20210301, 2020.12 or 12.2020.
_COMPACT_DATE = (
    r"([12]\d{3}\.?(0[1-9]|1[0-2])([0-3]\d(\d{4}|\d{6})?)?|(0[1-9]|1[0-2])\.(1[5-9]|20)\d\d)"
)


def get_key_columns(documents: Documents, argument: str, keys: Any) -> list[pd.Series[Any]]:
    """Return the columns in `keys`, or the labels if it is None, with a value per document.

    Unlike `Documents.labels`, they keep their categories. An unnamed column has the name None.
    """
    table = documents.rows.table
    if keys is not None and not (isinstance(keys, str) and [keys] == documents.labels.names):
        keys = pd.CategoricalIndex(keys) if isinstance(keys, pd.Categorical) else keys
        table = documents.resolve_keys(argument, keys)
    elif documents.group_codes is not None:
        table = table[list(dict.fromkeys(documents.by))].take(documents.first_rows)
    else:
        table = table.index.to_frame() if documents.id is None else table[[documents.id]]
    # pandas numbers the columns that came without a name.
    names = {*documents.rows.table.columns, *(name for name in table if isinstance(name, str))}
    names.discard(GROUP_KEY_COLUMN)
    return [column if name in names else column.rename(None) for name, column in table.items()]


def sort_groups(documents: Documents, groups: Any) -> tuple[Ints, pd.Index[Any], list[Any]]:
    """Return each document's group code, and the groups' labels and values of each key, sorted.

    Numbers, dates and categories are sorted by value, and other text by first appearance. If
    `groups` is None, each document is a group.
    """
    columns = get_key_columns(documents, "groups", groups)
    codes, labels = factorize_keys(columns)
    key_values = [column.take(rank_keys(codes)[0]) for column in columns]
    # As an unsigned integer, the -1 of a missing value sorts last.
    order = np.lexsort([factorize_sorted(key)[0].astype(np.uint64) for key in reversed(key_values)])
    sorted_values = [column.take(order) for column in key_values]
    return order.argsort().take(codes), labels.take(order), sorted_values


def factorize_sorted(
    column: pd.Series[Any], subject: str = "", wall_clock: bool = False
) -> tuple[Ints, pd.Index[Any]]:
    """Return each value's rank (-1 if it is missing), and the sorted distinct values.

    Numbers and dates ascend, even as text; categories keep their order; other text is in order of
    appearance. If `subject` is given, ambiguous or invalid text raises a ValueError that names it.
    """
    codes, uniques = column.factorize()
    original = pd.Index(uniques)
    is_ordered = isinstance(original, pd.CategoricalIndex) and original.ordered
    values = _infer_values(original, "" if is_ordered else subject, wall_clock)
    if is_numeric(values):
        values = values.where(np.isfinite(values.to_numpy(np.float64)))
    if is_numeric(values) or is_temporal(values):
        if is_ordered and not values.take(original.argsort()).is_monotonic_increasing:
            values = original
    elif isinstance(original, pd.CategoricalIndex) and (
        is_ordered or not original.categories.is_monotonic_increasing
    ):
        values = original
    ranks, sorted_values = values.factorize(sort=not is_text(values))
    return np.append(ranks, -1)[codes], pd.Index(sorted_values)


def _infer_values(values: pd.Index[Any], subject: str, wall_clock: bool) -> pd.Index[Any]:
    """Convert distinct `values` to the numeric or datetime dtype that they denote, if any."""
    if isinstance(values.dtype, pd.api.extensions.ExtensionDtype) and not is_temporal(values):
        values = pd.Index(values.tolist(), tupleize_cols=False)
    values = values.infer_objects()
    if values.inferred_type in ("date", "datetime"):
        timestamps = [pd.Timestamp(value) for value in values]
        local_times = pd.DatetimeIndex([timestamp.tz_localize(None) for timestamp in timestamps])
        offsets = pd.TimedeltaIndex([timestamp.utcoffset() for timestamp in timestamps])
        return apply_offsets(local_times.as_unit("us"), offsets, wall_clock)
    if values.inferred_type in ("decimal", "mixed-integer-float"):
        return values.astype(np.float64)
    # A spreadsheet's column can mix text with numbers or dates.
    if values.dtype.kind == "O" and any(isinstance(value, str) for value in values):
        try:
            return _parse_strings(values, subject, wall_clock)
        except ValueError:
            if subject:
                raise
    return values


def _parse_strings(values: pd.Index[Any], subject: str, wall_clock: bool) -> pd.Index[Any]:
    """Return `values` as the numbers or dates that they denote, if any. Blanks become missing."""
    strings = pd.Index([" ".join(str(value).split()) for value in values], dtype="str")
    positions = np.flatnonzero(strings != "")
    if not len(positions):
        return values
    strings = strings[positions]
    parsed = _parse_numbers(strings, subject)
    if parsed is None:
        parsed = _parse_calendar_names(strings)
    if parsed is None:
        parsed = parse_dates(strings, subject, wall_clock)
    if parsed is None:
        return values
    return pd.Index(pd.Series(parsed, positions).reindex(range(len(values))))  # type: ignore[no-any-return]


def _parse_numbers(strings: pd.Index[Any], subject: str) -> pd.Index[Any] | None:
    """Return `strings` as numbers, or None if most are not. Raise ValueError if only some are."""
    is_number = strings.str.fullmatch(_NUMBER)
    if is_number.mean() < 0.5 or strings[is_number].str.fullmatch(_COMPACT_DATE).all():
        return None
    if not is_number.all():
        raise ValueError(
            f"{subject} has numbers as text, but {format_value(strings[~is_number][0])} is not a "
            'number. Correct it, or drop such values with pd.to_numeric(..., errors="coerce"). If '
            "the values are names, convert the column to an ordered pd.Categorical."
        )
    decimals = {string for string in strings if "." in string}
    if len(set(map(float, decimals))) < len(decimals):  # 3.1 and 3.10 are versions or sections.
        return None
    return pd.Index(pd.to_numeric(strings.to_numpy(object)))


def _parse_calendar_names(strings: pd.Index[Any]) -> pd.Index[Any] | None:
    """Return English months ("May", "9 May") or weekdays as ordered categories, or else None.

    They are in calendar order, unless they are already consecutive, as from November to February.
    """
    for units in (calendar.Month, calendar.Day):
        names = [unit.name.lower() for unit in units]
        ordinals = [*takewhile(bool, (_find_ordinal(names, string) for string in strings))]
        if len(ordinals) == len(strings):
            is_consecutive = (np.diff(ordinals) % (32 * len(names)) <= 32).all()
            categories = strings if is_consecutive else strings[np.argsort(ordinals, kind="stable")]
            return pd.CategoricalIndex(strings, categories.unique(), ordered=True)
    return None


def _find_ordinal(names: list[str], string: str) -> int:
    """Return 32 × the number of the name in `string`, plus its day if any; 0 if it has no name."""
    if match := _NAME_AND_DAY.fullmatch(string.lower()):
        for number, name in enumerate(names, 1):
            if name.startswith(match[2]):
                return 32 * number + int(match[1] or match[3] or 0)
    return 0


def is_temporal(values: pd.Index[Any]) -> bool:
    """Return whether `values` are timestamps or periods."""
    return isinstance(values, pd.DatetimeIndex | pd.PeriodIndex)


def is_numeric(values: pd.Index[Any]) -> bool:
    """Return whether `values` are numbers."""
    return values.dtype.kind in "iuf"


def is_text(values: pd.Index[Any]) -> bool:
    """Return whether `values` are strings or of mixed types, and so have no natural order."""
    return values.inferred_type in ("string", "mixed", "mixed-integer")


def to_local_timestamps(values: pd.Index[Any]) -> pd.DatetimeIndex:
    """Return timestamps, or the starts of periods, as naive local times."""
    if isinstance(values, pd.PeriodIndex):
        return values.to_timestamp()
    return pd.DatetimeIndex(values).tz_localize(None)


def to_coordinates(values: pd.Index[Any]) -> Floats:
    """Map `values` to floats: numbers unchanged, dates in epoch seconds, others to 0, 1, 2."""
    if is_temporal(values):
        values = (to_local_timestamps(values) - pd.Timestamp(0, unit="s")).total_seconds()
    return np.asarray(values if is_numeric(values) else np.arange(len(values)), np.float64)
