"""Detect terms that restate their documents' own metadata, such as "2014" in the year 2014."""

import re
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.display.formatting import format_cell_value
from tfidf_nb.documents.dates import find_calendar_names
from tfidf_nb.documents.ordering import is_numeric, is_temporal, to_local_timestamps

#: A year, or a number as in "3", "3rd" or "q3", but not as in "mp3".
_NUMBER = re.compile(
    r"(?<!\d)(\d{4})(?!\d)|(?<![a-z\d])(?:q|fy)?(\d{1,9})(?:st|nd|rd|th|s)?(?![a-z\d])"
)
#: A document also refers to nearby years: last year's results, or its decade.
_YEAR_TOLERANCE = 9


def _parse_numbers(text: str) -> list[int]:
    return [int(year or number) for year, number in _NUMBER.findall(text.lower())]


def is_self_reference(term: str, values: pd.Index[Any]) -> bool:
    """Return whether `term` names a number, month or weekday of at least a third of `values`.

    `values` has the date, number or label of each document that contains `term`.
    """
    numbers = np.array(_parse_numbers(term))
    if is_numeric(values):
        fields, matches = [values], []
    elif is_temporal(values):
        dates, names = to_local_timestamps(values), find_calendar_names(term)
        fields = [dates.year, dates.year % 100, dates.quarter, dates.month, dates.day]
        matches = [dates.month_name().isin(names), dates.day_name().isin(names)]
    else:
        mentions = {*numbers.tolist(), *find_calendar_names(term)}
        labels = pd.Index(map(format_cell_value, values))
        restated = [
            label
            for label in labels.unique()
            if mentions & {*_parse_numbers(label), *find_calendar_names(label)}
        ]
        fields, matches = [], [labels.isin(restated)]
    tolerances = np.where((numbers >= 1000) & (numbers < 2200), _YEAR_TOLERANCE, 0)
    for field in fields:
        matches.append((np.abs(field.to_numpy(float)[:, None] - numbers) <= tolerances).any(axis=1))
    return any(match.mean() >= 1 / 3 for match in matches)
