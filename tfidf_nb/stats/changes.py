"""Detect rises, falls, peaks and dips in a sequence of proportions.

Change points come from circular binary segmentation, with G² as the test statistic.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Array, Floats, Ints, Mask
from tfidf_nb.stats.contingency import Contingency, compute_critical_g2, compute_g2

#: The error rate of each family of tests. A report runs up to ten: segments, thirds and the latest
#: period, for groups and for terms; and a measure by group, term, third and latest period. With
#: `significance.ALPHA` for the key terms, they sum to 2%.
FAMILY_ALPHA = 0.001
#: The error rate of a test that can only reject a change which is already significant.
CONFIRMATION_ALPHA = 0.1
#: The minimum odds ratio between a peak or a dip and the baseline.
_MIN_ODDS_RATIO = 1.5
#: A rise or a fall must be at least this fraction of the height of the largest peak or dip.
_MIN_SHIFT = 0.25
#: The maximum fraction of the bins in a peak or a dip that lies within a rise or a fall.
_MAX_EPISODE_FRACTION = 1 / 6


class Change(NamedTuple):
    """A significant difference between two sets of bins. A rise's or a fall's `target` is later."""

    #: "rise", "fall", "peak" or "dip".
    kind: str
    target: Mask
    reference: Mask
    #: The signed G² of `target` against `reference`.
    statistic: float


class Proportions(NamedTuple):
    """The numerator and the positive denominator of a proportion in each bin."""

    counts: Floats
    sizes: Floats

    def compute_mean(self, bins: Mask) -> float:
        """Return the pooled proportion of `bins`."""
        return float(self.counts[bins].sum() / self.sizes[bins].sum())

    def compute_distance(self, first: Mask, second: Mask) -> float:
        """Return the absolute difference between the pooled proportions of two sets of bins."""
        return abs(self.compute_mean(first) - self.compute_mean(second))

    def compute_statistic(self, target: Mask, reference: Mask) -> float:
        """Return the signed G² of the bins in `target` against those in `reference`."""
        cells = (np.array([values @ bins]) for bins in (target, reference) for values in self)
        return float(compute_g2(Contingency(*cells))[0])

    def confirms_change(self, change: Change) -> bool:
        """Return whether the periods of `change` differ in its direction in this series."""
        statistic = self.compute_statistic(change.target, change.reference)
        signed_statistic = statistic if change.statistic > 0 else -statistic
        return signed_statistic >= compute_critical_g2(1, CONFIRMATION_ALPHA)


def split_thirds(sizes: Array) -> tuple[Mask, Mask]:
    """Return the bins that best approximate the first and the last third of `sizes.sum()`."""
    cumulative = sizes.cumsum()[:-1] / sizes.sum()
    stop, start = (np.abs(cumulative - third).argmin() + 1 for third in (1 / 3, 2 / 3))
    return np.arange(len(sizes)) < stop, np.arange(len(sizes)) >= start


def scan_windows(counts: Floats, sizes: Floats, windows: Mask) -> Floats:
    """Return the absolute G² of each window against its complement, as windows by series."""
    cells = (windows @ counts, windows @ sizes, ~windows @ counts, ~windows @ sizes)
    return np.abs(compute_g2(Contingency(*map(np.ravel, cells)))).reshape(len(windows), -1)


def _list_windows(bin_count: int) -> Mask:
    """Return a mask for each run of bins. A run that includes bin 0 is another's complement."""
    starts, stops = np.triu_indices(bin_count, 1)
    return (starts[:, None] < np.arange(bin_count)) & (np.arange(bin_count) <= stops[:, None])


def compute_max_statistics(counts: Floats, sizes: Floats) -> Floats:
    """Return the highest G² of any run of bins, for each column of these bins-by-series arrays."""
    batches = np.array_split(_list_windows(len(counts)), len(counts) - 1)
    maxima = [scan_windows(counts, sizes, windows).max(axis=0) for windows in batches]
    return np.asarray(np.max(maxima, axis=0))


def _find_change_points(series: Proportions, series_count: int) -> list[int]:
    """Return the first bin of each constant segment after the first.

    Only the first split is corrected for `series_count`: later ones refine a significant series.
    """
    if (bin_count := len(series.counts)) < 2:
        return []
    windows = _list_windows(bin_count)
    statistics = scan_windows(*series, windows)
    if statistics.max() < compute_critical_g2(series_count * len(windows), FAMILY_ALPHA):
        return []
    window = np.flatnonzero(windows[statistics.argmax()])
    change_points = []
    for start, stop in pairwise([0, window[0], window[-1] + 1, bin_count]):
        if start < stop:
            segment = Proportions(series.counts[start:stop], series.sizes[start:stop])
            change_points += [start + point for point in [0, *_find_change_points(segment, 1)]]
    return change_points[1:]


def _find_high_runs(log_odds: Floats) -> list[Mask]:
    """Return the runs of bins above the baseline, unless they amount to a rise or a fall."""
    endpoints = np.sort(log_odds[[0, -1]])
    quartiles = np.quantile(log_odds, [0.25, 0.5, 0.75], method="nearest")
    # Equal endpoints are the baseline of a wide peak, provided that their level is not rare.
    typical = quartiles[1].clip(*endpoints).clip(*quartiles[[0, 2]])
    # The second baseline finds a spike at the start of a permanent rise.
    for baseline in (typical, max(typical, endpoints[1])):
        is_high = log_odds >= baseline + np.log(_MIN_ODDS_RATIO)
        run_ids = np.cumsum(~is_high)
        runs = [is_high & (run_ids == run_id) for run_id in np.unique(run_ids[is_high])]
        is_shift = is_high[0] != is_high[-1] and (len(runs) == 1 or is_high.mean() > 1 / 3)
        if runs and not is_shift:
            return runs
    return []


def _is_interior(bins: Mask) -> bool:
    return not (bins[0] or bins[-1])


def _find_extrema(series: Proportions, segment_ids: Ints) -> Iterator[Change]:
    """Yield the peaks and dips of a segmented series, each tested against the remaining bins."""
    counts, sizes = (np.bincount(segment_ids, values) for values in series)
    proportions = (counts / sizes).clip(1e-12, 1 - 1e-12)[segment_ids]
    log_odds = np.log(proportions / (1 - proportions))
    peaks, dips = _find_high_runs(log_odds), _find_high_runs(-log_odds)
    for kind, sign, runs, opposite in (("peak", 1, peaks, dips), ("dip", -1, dips, peaks)):
        for run in runs:
            reference = ~np.any(runs, axis=0)
            statistic = series.compute_statistic(run, reference)
            # The low flanks of a peak are not dips, and vice versa.
            is_flank = not _is_interior(run) and any(map(_is_interior, opposite))
            if sign * statistic >= compute_critical_g2(len(run), FAMILY_ALPHA) and not is_flank:
                yield Change(kind, run, reference, statistic)


def detect_latest_change(
    series: Proportions, periods: tuple[Mask, Mask], series_count: int
) -> list[Change]:
    """Return a rise or a fall between `periods`, which are the earlier bins and the last one.

    The last bin must also differ from its predecessor, or else the change happened earlier.
    """
    earlier, latest = periods
    statistic = series.compute_statistic(latest, earlier)
    change = Change("rise" if statistic > 0 else "fall", latest, earlier, statistic)
    is_new = series.confirms_change(change._replace(reference=np.roll(latest, -1)))
    is_significant = abs(statistic) >= compute_critical_g2(series_count, FAMILY_ALPHA)
    return [change] if is_new and is_significant else []


def detect_changes(
    series: Proportions, thirds: tuple[Mask, Mask], series_count: int
) -> list[Change]:
    """Return at most one rise or fall, then the peaks and dips, of one of `series_count` series.

    A rise or a fall compares `thirds`, or the first and last segments if those differ by more.
    """
    change_points = _find_change_points(series, series_count)
    segment_ids = np.searchsorted(change_points, np.arange(len(series.counts)), "right")
    extrema, candidates = [], [(*thirds, series_count)]
    if change_points:
        extrema = list(_find_extrema(series, segment_ids))
        candidates.append((segment_ids == 0, segment_ids == segment_ids[-1], len(segment_ids)))
    heights = [series.compute_distance(run.target, run.reference) for run in extrema]
    candidates.sort(key=lambda candidate: -series.compute_distance(*candidate[:2]))
    for early, late, test_count in candidates:
        statistic = series.compute_statistic(late, early)
        overlapping = [run for run in extrema if run.target[early | late].any()]
        # Stronger extrema within these periods would be the cause of the difference.
        if (
            abs(statistic) >= compute_critical_g2(test_count, FAMILY_ALPHA)
            and abs(statistic) > sum(abs(run.statistic) for run in overlapping)
            and series.compute_distance(early, late) >= _MIN_SHIFT * max(heights, default=0)
        ):
            shift = Change("rise" if statistic > 0 else "fall", late, early, statistic)
            # A wide extremum there is a level of the shift, which explains its whole kind.
            levels = {run.kind for run in overlapping if run.target.mean() > _MAX_EPISODE_FRACTION}
            return [shift, *(run for run in extrema if run.kind not in levels)]
    return extrema
