"""Format numbers, labels and user text for display."""

import math
import re
from collections.abc import Callable
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.documents.texts import is_missing

# Characters that are invalid in HTML or a spreadsheet, or that have no glyph.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
# The Unicode blocks of right-to-left scripts.
_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\U00010800-\U00010fff\U0001e800-\U0001efff]+"
)


def format_number(value: Any) -> str:
    """Format an integer exactly, and a float to four decimals or three significant digits."""
    if is_missing(value):
        return "–"
    if math.isinf(value):
        return str(value)
    if not value % 1:
        return f"{int(value):,}"
    if abs(value) >= 0.001:
        return f"{value:,.4f}"
    return format(value, f".{2 - math.floor(math.log10(abs(value)))}f")


def format_rounded(value: float) -> str:
    """Format `value` as an integer, with "<1" for a positive value below 0.95."""
    return "<1" if 0 < value < 0.95 else f"{value:,.0f}"


def format_percent(share: float) -> str:
    """Format `share` as a percentage that is 0% or 100% only if `share` is exactly 0 or 1."""
    if 0 < share < 0.001 or 0.995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99%"
    return f"{100 * share:.{1 if share < 0.0095 and share else 0}f}%"


def mark_ties(scores: Any, score: float) -> Any:
    """Return a mask of the `scores` that equal `score` up to floating-point rounding."""
    return np.isclose(scores, score, rtol=1e-12, atol=0)


def format_cell_value(value: Any) -> str:
    """Format a label or metadata value: 1990 as "1990", and a midnight timestamp as a date."""
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return ", ".join(map(format_cell_value, value))
    if is_missing(value):
        return "–"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def format_short_label(label: Any) -> str:
    """Format `label`, truncated to 60 characters."""
    text = format_cell_value(label)
    return text if len(text) <= 60 else text[:59] + "…"


def format_inline_label(label: Any) -> str:
    """Format `label` for prose, with the prefix "document" if it is a number."""
    is_number = isinstance(label, int | float | np.number)
    return f"document {format_cell_value(label)}" if is_number else format_short_label(label)


def format_axis_names(table: pd.DataFrame, format_name: Callable[[str], str]) -> pd.DataFrame:
    """Return `table` with `format_name` applied to the names of its axes."""
    index, columns = ([n and format_name(str(n)) for n in axis.names] for axis in table.axes)
    return table.rename_axis(index=index, columns=columns)  # type: ignore[arg-type]


def replace_unprintable(text: str) -> str:
    """Replace control characters and lone surrogates with U+FFFD."""
    return _UNPRINTABLE.sub("\ufffd", text)


def detect_direction(text: str) -> str:
    """Return "rtl" if most of a text's letters are written from right to left, or else "ltr"."""
    rtl_count = sum(map(str.isalpha, "".join(_RIGHT_TO_LEFT.findall(text))))
    return "rtl" if rtl_count and 2 * rtl_count > sum(map(str.isalpha, text)) else "ltr"
