"""Assign documents to bins along `over`: one for each distinct value, or for each interval."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Array, Floats, Ints
from tfidf_nb.documents import ordering
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.ordering import is_numeric, is_temporal, to_coordinates
from tfidf_nb.validation import format_count, format_value

_MAX_BIN_COUNT = 100_000
#: Sparse bins are no longer merged once this many or fewer are nonempty.
_MIN_BIN_COUNT = 6
#: pandas's periods, from short to long, each with its name and approximate length in seconds.
_PERIODS = frozendict(
    s=("second", 1),
    min=("minute", 60),
    h=("hour", 3600),
    D=("day", 86_400),
    W=("week", 604_800),
    M=("month", 2_629_800),
    Q=("quarter", 7_889_400),
    Y=("year", 31_557_600),
)


@dataclass(frozen=True)
class Bins:
    """The bins along a column: its distinct values, or intervals of equal width."""

    #: Each document's bin; -1 if it is blank or has no value.
    codes: Ints
    #: Each bin's value, period or lower boundary, named as the column. A bin may be empty.
    labels: pd.Index[Any]
    #: The number of nonblank documents with a missing value.
    missing_count: int
    #: The period or the width of the bins, or None if each has one value.
    freq: Any
    #: The number of distinct values in each bin.
    value_counts: Ints
    #: Whether each bin is a first or last one that the column's range covers only in part.
    is_partial: Array
    #: If mixed UTC offsets made `labels` UTC, the same documents by their times as written.
    wall_clock_bins: Bins | None = None

    @property
    def sizes(self) -> Ints:
        """The number of documents in each bin."""
        return self.sum_by_bin(None).astype(np.int64)

    def sum_by_bin(self, values: Array | None, documents: Ints | slice = slice(None)) -> Array:
        """Sum `values` by bin. `values` has one entry for each of `documents`; None counts them."""
        return np.bincount(self.codes[documents] + 1, values, len(self.labels) + 1)[1:]

    @property
    def width_label(self) -> str:
        """The bin width as text, such as "month" or "10 years"; "" if `freq` is None."""
        if self.freq is None:
            return ""
        if isinstance(self.labels, pd.PeriodIndex):
            period: Any = self.labels.freq
            unit = _PERIODS.get(self.labels.freqstr.lstrip("0123456789").split("-")[0])
            noun = unit[0] if unit else "period"
            return noun if period.n == 1 else format_count(period.n, noun)
        if is_numeric(self.labels):
            return f"span of {self.freq:,.12g}"
        return format_count(self.freq, "value")


def bin_documents(documents: Documents, lengths: Ints, over: Any, freq: Any = None) -> Bins:
    """Return a bin for each value of `over`, or for each interval of `freq`.

    `lengths` has each document's token count; blank documents are in no bin.
    """
    columns = ordering.get_key_columns(documents, "over", over)
    if len(columns) > 1 and over is not None:
        raise ValueError(f"over={format_value(over)} is several columns. Choose one.")
    column = columns[0] if len(columns) == 1 else documents.labels.to_flat_index().to_series()
    name = "document" if over is None and column.name is None else column.name
    rows = lengths.nonzero()[0]
    subject = "The index" if over is None else f"over={format_value(over)}"
    if not pd.api.types.is_hashable(column.iloc[rows[0]]):
        raise TypeError(f"{subject} contains lists or other unhashable values. Use scalars.")

    def bin_by_value(wall_clock: bool) -> Bins:
        codes = np.full(len(lengths), -1)
        codes[rows], values = ordering.factorize_sorted(column.take(rows), subject, wall_clock)
        missing_count, ones = np.count_nonzero(codes[rows] < 0), np.ones(len(values), np.int64)
        return Bins(codes, values.rename(name), int(missing_count), None, ones, ones == 0)

    bins = bin_by_value(wall_clock=freq is not None)
    values = bins.labels
    if not len(values):
        raise ValueError(f"{subject} has no value for any text. Choose another column.")
    if freq is not None:
        if not (is_temporal(values) or is_numeric(values)):
            raise TypeError(
                f"{subject} contains neither dates nor numbers, but values such as "
                f"{format_value(values[0])}, so freq={format_value(freq)} cannot bin them. Omit "
                "freq, or pass dates or numbers as over=."
            )
        return merge_bins(bins, freq)
    if values.dtype != column.dtype and str(getattr(values, "tz", None)) == "UTC":
        return replace(bins, wall_clock_bins=bin_by_value(wall_clock=True))
    return bins


def coarsen_bins(bins: Bins, max_bin_count: int, min_bin_size: int = 1) -> Bins:
    """Merge `bins` by the narrowest round `freq` that gives at most `max_bin_count` of them.

    For dates and numbers, the median nonempty bin also gets `min_bin_size` documents, unless
    there are already `_MIN_BIN_COUNT` bins or fewer.
    """

    def is_sparse(candidate: Bins) -> bool:
        sizes = candidate.sizes[candidate.sizes > 0]
        return len(sizes) > _MIN_BIN_COUNT and float(np.median(sizes)) < min_bin_size

    if not (is_temporal(bins.labels) or is_numeric(bins.labels)):
        min_bin_size = 1
    if bins.freq is not None or (len(bins.labels) <= max_bin_count and not is_sparse(bins)):
        return bins
    bins = bins.wall_clock_bins or bins
    positions = to_coordinates(bins.labels)
    min_width = max(np.ptp(positions) / max_bin_count, min(np.diff(positions), default=0))
    for freq in _iter_round_frequencies(bins.labels, min_width):
        merged = merge_bins(bins, freq)
        if len(merged.labels) <= max_bin_count and not is_sparse(merged):
            break
    return merged


def _iter_round_frequencies(values: pd.Index[Any], min_width: float) -> Iterator[Any]:
    """Yield increasing values of `freq`, from about `min_width` in `to_coordinates` units."""
    if is_temporal(values):
        yield from (freq for freq, (_, seconds) in _PERIODS.items() if seconds >= 0.9 * min_width)
        min_width = max(min_width / _PERIODS["Y"][1], 2)
    for power in count(int(np.floor(np.log10(min_width or 1)))):
        for width in (factor * 10**power for factor in (1, 2, 5)):
            if width >= min_width:
                yield f"{width}Y" if is_temporal(values) else width


def merge_bins(bins: Bins, freq: Any) -> Bins:
    """Merge single-value `bins` into intervals of the period or width `freq`."""
    values = bins.labels
    bin_values = _bin_by_period if is_temporal(values) else _bin_by_width
    bin_codes, labels, (start, end) = bin_values(values, freq)
    positions = to_coordinates(values)
    median_gap = np.median(np.diff(positions)) if len(positions) > 1 else np.inf
    # An outer bin is partial if further values, at the median spacing, would cover 5% of it.
    uncovered = np.array([positions[0] - start, end - positions[-1] - median_gap])
    is_truncated = uncovered > max((end - start) / len(labels) / 20, 0.999 * median_gap)
    is_partial = np.zeros(len(labels), np.bool_)
    is_partial[np.array([0, -1])[is_truncated]] = True
    codes, value_counts = np.append(bin_codes, -1)[bins.codes], np.bincount(bin_codes)
    freq = int(freq) if labels.dtype.kind in "iu" else freq
    labels = labels.rename(values.name)
    return Bins(codes, labels, bins.missing_count, freq, value_counts, is_partial)


def _validate_bin_count(bin_count: float, freq: Any) -> None:
    if not bin_count <= _MAX_BIN_COUNT:
        raise ValueError(
            f"freq={format_value(freq)} would make {bin_count:,.0f} bins, and the limit is "
            f"{_MAX_BIN_COUNT:,}. Choose a wider one."
        )


def _bin_by_period(values: pd.Index[Any], freq: Any) -> tuple[Ints, pd.Index[Any], Floats]:
    """Return each date's bin code, every period from first to last, and the outer bounds."""
    advice = 'Along dates, use "D", "W", "M", "Q" or "Y", or a multiple such as "10Y".'
    if not isinstance(freq, str):
        raise TypeError(f"freq={format_value(freq)} must be a pandas period. {advice}")
    try:
        periods: Any = ordering.to_local_timestamps(values).to_period(freq)
    except ValueError, TypeError, AttributeError:
        periods = None
    if periods is None or periods.freq.n < 1:
        raise ValueError(f"freq={format_value(freq)} is not a pandas period. {advice}")
    # For a multiple such as 10Y, pandas starts a period at each date. Align them to round years.
    multiple, origin = periods.freq.n, 1970 if "Y" in periods.freqstr else 0
    bin_numbers = (periods.astype(np.int64).to_numpy() + origin) // multiple
    first, last = bin_numbers.min(), bin_numbers.max()
    _validate_bin_count(last - first + 1, freq)
    ordinals = np.arange(first, last + 2) * multiple - origin
    boundaries = pd.PeriodIndex.from_ordinals(ordinals, freq=periods.freq)
    return bin_numbers - first, boundaries[:-1], to_coordinates(boundaries[[0, -1]])


def _bin_by_width(values: pd.Index[Any], freq: Any) -> tuple[Ints, pd.Index[Any], Floats]:
    """Return each value's bin code, the lower boundary of every bin, and the outer bounds."""
    advice = "The column is numeric, so give a width, such as 10 for decades."
    if isinstance(freq, str):
        advice += " If they stand for dates, convert them first with pd.to_datetime."
    if isinstance(freq, bool) or not isinstance(freq, Real):
        raise TypeError(f"freq={format_value(freq)} must be a number. {advice}")
    width = float(freq)
    if not 0 < width < np.inf:
        raise ValueError(f"freq={format_value(freq)} must be a number above 0. {advice}")
    positions = to_coordinates(values)
    _validate_bin_count(float(np.ptp(positions)) / width, freq)
    # Rounded, because 0.3 / 0.1 is just under 3.
    bin_numbers = np.floor(np.round(positions / width, 9)).astype(np.int64)
    boundaries = np.arange(bin_numbers[0], bin_numbers[-1] + 2) * width
    if not is_numeric(values):
        labels = values[:: int(width)]
    elif width.is_integer() and not (positions % 1).any():
        labels = pd.Index(boundaries[:-1].astype(np.int64))
    else:
        labels = pd.Index(boundaries[:-1].round(9 - int(np.log10(width))))
    return bin_numbers - bin_numbers[0], labels, boundaries[[0, -1]]
