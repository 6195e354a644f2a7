"""Argument validation, with errors that name the argument, the value and the fix."""

import difflib
import math
import os
import reprlib
import warnings
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

#: The format version of new pickles. Those of release 0.1 have none, which is read as 0.
PICKLE_FORMAT_VERSION = 1

_SHORT_REPR = reprlib.Repr(maxstring=60, maxother=60)


def format_value(value: object) -> str:
    """Return a repr of `value` that is short enough for a message."""
    if isinstance(value, np.generic):
        value = value.item()
    if getattr(value, "ndim", 0):
        return f"<{type(value).__name__}>"
    return _SHORT_REPR.repr(value)


def format_values(values: Iterable[object], max_count: int = 16) -> str:
    """Return the reprs of the first `max_count` of `values`, separated by commas."""
    reprs = [format_value(value) for value in islice(values, max_count + 1)]
    return ", ".join(reprs[:max_count]) + (", …" if len(reprs) > max_count else "")


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, in the plural unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_suggestion(value: object, candidates: Iterable[Any]) -> str:
    """Return " Did you mean …?" if some `candidates` are similar to `value`, or else ""."""
    candidate_by_text = {str(candidate).lower(): candidate for candidate in candidates}
    matches = difflib.get_close_matches(str(value).lower()[:100], candidate_by_text)
    suggestions = " or ".join(format_value(candidate_by_text[text]) for text in matches)
    return f" Did you mean {suggestions}?" if matches else ""


def validate_choice(name: str, value: Any, choices: Collection[Any], suffix: str = "") -> None:
    """Raise unless `value` is in `choices`. `suffix` follows their list in the error message."""
    if not (value is None or isinstance(value, str)) or value not in choices:
        error = ValueError if isinstance(value, str) else TypeError
        raise error(
            f"{name}={format_value(value)} is not known.{format_suggestion(value, choices)} "
            f"Use one of {format_values(choices, 50)}{suffix}."
        )


def validate_column(name: str, value: Any, columns: Iterable[Any]) -> None:
    """Raise ValueError unless `value` is in `columns`."""
    columns = list(columns)
    if not isinstance(value, str | Integral | tuple) or value not in columns:
        advice = f"The columns are {format_values(columns)}."
        if not columns:
            advice = "There are none to choose from: pass the documents as a DataFrame."
        suggestion = format_suggestion(value, columns)
        raise ValueError(f"{name}={format_value(value)} is not a column.{suggestion} {advice}")


def validate_bool(name: str, value: object) -> bool:
    """Return `value` as a bool, or raise TypeError if it is not one."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name}={format_value(value)} must be True or False.")
    return bool(value)


def validate_integer(name: str, value: object, minimum: int = 1) -> int:
    """Return `value` as an int, or raise unless it is an integer of at least `minimum`."""
    message = f"{name}={format_value(value)} must be a whole number, {minimum} or more."
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(message)
    if int(value) < minimum:
        raise ValueError(message)
    return int(value)


def validate_number(name: str, value: object, minimum: float, maximum: float = math.inf) -> float:
    """Return `value` as a float, or raise unless it is finite, from `minimum` to `maximum`."""
    bounds = f"from {minimum} to {maximum}" if maximum < math.inf else f"of {minimum} or more"
    message = f"{name}={format_value(value)} must be a number {bounds}."
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(message)
    if not (minimum <= float(value) <= maximum and math.isfinite(value)):
        raise ValueError(message)
    return float(value)


def warn_user(message: str) -> None:
    """Emit a UserWarning that is attributed to the first caller outside the package."""
    package = os.path.dirname(__file__) + os.sep
    warnings.warn(message, UserWarning, stacklevel=2, skip_file_prefixes=(package,))


def pop_format_version(state: dict[str, Any], class_name: str) -> int:
    """Pop the format version from a pickle's `state`; raise ValueError if it is too new."""
    version: int = state.pop("format", 0)
    if version > PICKLE_FORMAT_VERSION:
        raise ValueError(
            f"This {class_name} was stored in format {version}, by a later release of tfidf_nb; "
            f"this one reads up to {PICKLE_FORMAT_VERSION}. Upgrade tfidf_nb to open it."
        )
    return version
