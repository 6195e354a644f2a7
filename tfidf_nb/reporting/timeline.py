"""The axis of a report's `over=`: its bins, the observations in them, and their labels."""

import re
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Floats, Ints, Mask
from tfidf_nb.display.formatting import format_short_label
from tfidf_nb.documents import ordering
from tfidf_nb.documents.binning import Bins, bin_documents, coarsen_bins, merge_bins
from tfidf_nb.reporting.key_terms import TermLister
from tfidf_nb.stats import changes
from tfidf_nb.stats.changes import Change, Proportions
from tfidf_nb.stats.copies import find_copies, weight_copies
from tfidf_nb.stats.sample import count_row_terms
from tfidf_nb.validation import format_count, format_value

_MAX_BINS = 30
#: The target for the median number of observations in a bin, for short and for long texts.
_SHORT_BIN_SIZE, _LONG_BIN_SIZE = 50, 5
#: The number of periods that the latest one is compared with.
_REFERENCE_PERIOD_COUNT = 12
#: With this many distinct days, equal short texts that share one day are treated as copies.
_MIN_DAYS_FOR_BURSTS = 50
_DATE_FORMATS = frozendict(Y="%Y", Q="%b %Y", M="%b %Y", W="%d %b %Y", D="%d %b %Y")


class Timeline:
    """Observations binned along `over`: documents, or their rows if each document is a group."""

    #: Whether the bins are the latest period and those before it, as from `select_latest`.
    is_latest = False

    def __init__(self, lister: TermLister, over: Any) -> None:
        corpus_index, documents = lister.corpus_index, lister.corpus_index.documents
        self.lister, self.counts, self.lengths = lister, corpus_index.counts, corpus_index.lengths
        #: One bin for each distinct value of `over`.
        self.values = bin_documents(documents, self.lengths, over)
        labels = self.values.labels
        if ordering.is_text(labels) and len(labels) > 1:
            raise ValueError(
                f"over={format_value(over)} contains text with no order, such as "
                f"{format_value(labels[0])}. Compare its values with groups=, or order them with "
                "pd.Categorical(values, categories, ordered=True)."
            )
        if lister.documents_are_groups:
            self.lengths = corpus_index.row_form_counts.lengths
            codes = np.where(self.lengths, documents.broadcast_to_rows(self.values.codes), -1)
            self.values = replace(self.values, codes=codes)
            self.counts = count_row_terms(corpus_index)
        self.is_ordinal = ordering.is_temporal(labels) or ordering.is_numeric(labels)
        are_years = ordering.is_numeric(labels) and 1000 <= labels[0] <= labels[-1] < 2200
        self.is_temporal = ordering.is_temporal(labels) or are_years
        self._bin_size = _SHORT_BIN_SIZE if lister.by_documents else _LONG_BIN_SIZE
        self.weights = self._compute_weights()
        self._set_bins(coarsen_bins(self.values, _MAX_BINS, self._bin_size))

    def _set_bins(self, bins: Bins) -> None:
        by_documents, self.bins = self.lister.by_documents, bins
        #: The weighted number of observations in each bin, or of tokens if rates are per token.
        self.volumes = bins.sum_by_bin(self.weights * (1 if by_documents else self.lengths))
        median_volume = np.median(self.volumes[self.volumes > 0])
        min_volume = min(median_volume / 5, 20 if by_documents else 2000)
        #: The bins with enough text to be drawn and tested. Masks of periods index this array.
        self.reliable_bins: Ints = np.flatnonzero(self.volumes >= min_volume)

    def select_latest(self) -> Timeline | None:
        """Return a timeline of the latest period and those before it, or None if there is none.

        The periods are months, or the given years or pandas periods. If the recent ones have few
        observations, they are `bins`. Final periods with very little text join the one before.
        """
        if not self.is_temporal:
            return None
        periods, latest = self.values, copy(self)
        if isinstance(periods.labels, pd.DatetimeIndex):
            periods = merge_bins(periods, "M")
        sizes = periods.sizes[periods.sizes > 0][-_REFERENCE_PERIOD_COUNT:]
        is_dense = len(sizes) > 1 and np.median(sizes) >= self._bin_size / 2
        latest._set_bins(periods if is_dense else self.bins)
        recent = latest.reliable_bins[-_REFERENCE_PERIOD_COUNT - 1 :]
        codes = np.minimum(latest.bins.codes, recent[-1])
        codes[~np.isin(codes, recent)] = -1
        latest.is_latest, latest.weights = True, self.weights * (codes >= 0)
        latest._set_bins(replace(latest.bins, codes=codes))
        latest.reliable_bins = recent
        return latest if len(recent) > 1 else None

    def detect_changes(self, series: Proportions, series_count: int) -> list[Change]:
        """Return the significant changes in one of `series_count` series over the reliable bins."""
        detect = changes.detect_latest_change if self.is_latest else changes.detect_changes
        return detect(series, self.compared_periods, series_count)

    def _compute_weights(self) -> Floats:
        """Return weights under which the copies of a text sum to 1, and undated text to 0.

        Keeping only the earliest copy would make frequently copied text appear to fall.
        """
        corpus_index, codes = self.lister.corpus_index, self.values.codes
        is_included = codes >= 0
        if len(codes) != len(corpus_index.row_form_counts.lengths):
            return is_included.astype(np.float64)
        text_ids = find_copies(corpus_index)
        if ordering.is_temporal(self.values.labels):
            day_ids, days = ordering.to_local_timestamps(self.values.labels).normalize().factorize()
            if len(days) >= _MIN_DAYS_FOR_BURSTS:
                first_rows = find_copies(corpus_index, 0)
                pair_ids = pd.factorize(first_rows * len(days) + day_ids[codes])[0]
                is_burst = 2 * np.bincount(pair_ids)[pair_ids] > np.bincount(first_rows)[first_rows]
                text_ids = np.where(np.isin(first_rows, first_rows[is_burst]), first_rows, text_ids)
        return weight_copies(text_ids, is_included)

    def sum_by_bin(self, values: Any) -> Floats:
        """Return the weighted sum of one value per observation in each reliable bin."""
        return self.bins.sum_by_bin(self.weights * values)[self.reliable_bins]

    @cached_property
    def bin_labels(self) -> list[str]:
        """The range of values in each bin; "" if it is empty."""
        return [self.format_range(self.bins.codes == code) for code in range(len(self.volumes))]

    @property
    def compared_periods(self) -> tuple[Mask, Mask]:
        """The earlier reliable bins and the latest, or else about the first and the last third."""
        is_last = self.reliable_bins == self.reliable_bins[-1]
        return (~is_last, is_last) if self.is_latest else changes.split_thirds(self.sum_by_bin(1))

    def mark_observations(self, period: Mask | list[int]) -> Mask:
        """Return a mask of the observations in some of the reliable bins."""
        return np.isin(self.bins.codes, self.reliable_bins[period])

    @property
    def x_positions(self) -> Floats:
        """The horizontal position of each bin in a chart, from 0 to 1."""
        positions = ordering.to_coordinates(self.bins.labels)
        return np.asarray((positions - positions[0]) / (np.ptp(positions) or 1))

    @property
    def bin_width(self) -> str:
        """The width of a pooled bin, such as "one month" or "10 years"."""
        if self.is_temporal and ordering.is_numeric(self.bins.labels):
            return format_count(self.bins.freq, "year")
        label = self.bins.width_label
        return label if label[0].isdigit() else f"one {label}"

    def format_period(self, period: Mask | list[int]) -> str:
        """Format the range of values in a run of reliable bins."""
        return self.format_range(self.mark_observations(period))

    def format_range(self, observations: Mask, resolution: Bins | None = None) -> str:
        """Format the range of the values of `observations`; "" if none has a value."""
        codes = self.values.codes[observations & (self.values.codes >= 0)]
        bounds = (codes.min(), codes.max()) if len(codes) else ()
        labels = dict.fromkeys(self.format_value(int(code), resolution) for code in bounds)
        separator = "–" if all(map(str.isdigit, labels)) else " – " if self.is_temporal else " to "
        return separator.join(labels)

    def format_value(self, code: int, resolution: Bins | None = None) -> str:
        """Format a distinct value with the precision of `resolution`, by default that of `bins`."""
        value, labels = self.values.labels[code], (resolution or self.bins).labels
        if not isinstance(value, pd.Timestamp):
            return format_short_label(value)
        if isinstance(labels, pd.PeriodIndex):
            unit = labels.freqstr.lstrip("0123456789")[0]
        else:
            unit = "D" if (pd.DatetimeIndex(labels).normalize() == labels).all() else ""
        return value.strftime(_DATE_FORMATS.get(unit, "%d %b %Y %H:%M:%S")).lstrip("0")

    def choose_preposition(self, period: str) -> str:
        """Return the preposition for a formatted value or range."""
        if not self.is_temporal:
            return "for"
        return "on" if re.fullmatch(r"\d+ \w+ \d+", period) else "in"
