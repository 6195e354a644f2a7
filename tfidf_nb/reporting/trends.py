"""The groups' shares and the terms' rates along a timeline, with their significant changes."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
lazy from scipy.sparse import csr_array, diags_array

from tfidf_nb.backend.arrays import Floats, Ints, Mask
from tfidf_nb.reporting.self_reference import is_self_reference
from tfidf_nb.reporting.timeline import Timeline
from tfidf_nb.stats.changes import Change, Proportions, compute_max_statistics, scan_windows
from tfidf_nb.stats.comparison import compare_groups
from tfidf_nb.stats.contingency import compute_critical_g2

_MAX_TERMS_PER_KIND, _MAX_CANDIDATES = 3, 200
#: A term's change needs this many distinct observations that contain it in the higher period.
_MIN_SUPPORT = 5
_MAX_PHRASES, _MAX_PHRASE_CANDIDATES = 4, 30


class TrendChange:
    """A `Change` in `series`, with its periods formatted and its mean values."""

    #: False for a change in a group's share that only mirrors another group's.
    is_independent = True

    def __init__(self, timeline: Timeline, series: Proportions, source: Change) -> None:
        self.source, self.kind = source, source.kind
        self.period = timeline.format_period(source.target)
        self.value = series.compute_mean(source.target)
        self.reference_period = timeline.format_period(source.reference)
        self.reference_value = series.compute_mean(source.reference)
        values = series.counts / series.sizes
        top = int(np.where(source.target, values, -1).argmax())
        #: The highest point within `period`, and whether it is the highest of the whole chart.
        self.max_period, self.max_value = timeline.format_period([top]), float(values[top])
        self.is_chart_max = bool(np.isclose(values[top], values.max(), atol=0))


class Trend:
    """A value for each reliable bin, the means of the compared periods, and the changes."""

    def __init__(
        self, timeline: Timeline, name: str, series: Proportions, changes: list[Change]
    ) -> None:
        self.name, self.counts, self.values = name, series.counts, series.counts / series.sizes
        self.early, self.late = map(series.compute_mean, timeline.compared_periods)
        #: A rise or a fall, then the peaks from the highest, then the dips.
        self.changes = sorted(
            (TrendChange(timeline, series, change) for change in changes),
            key=lambda c: (c.kind == "dip", c.kind == "peak", -c.max_value * (c.kind == "peak")),
        )

    @property
    def y_limit(self) -> float:
        """A round upper limit for the chart's vertical axis."""
        maximum = float(self.values.max()) or 0.01
        unit = 10.0 ** math.floor(math.log10(maximum))
        return next(unit * n for n in (1, 2, 3, 4, 5, 6, 8, 10) if unit * n >= maximum * 0.9999)


def compute_group_trends(timeline: Timeline, groups: list[tuple[str, Mask]]) -> list[Trend]:
    """Return each group's share of the observations. A group is a title and its members."""
    sizes, trends = timeline.sum_by_bin(1), []
    for title, members in groups:
        series = Proportions(timeline.sum_by_bin(members), sizes)
        trends.append(Trend(timeline, title, series, timeline.detect_changes(series, len(groups))))
    # Shares sum to 1, so each change is retested without the groups that changed more clearly.
    # Of two mirrored changes, the increase is the clearer.
    for trend in sorted(trends, key=_rank_changes, reverse=True):
        series = Proportions(trend.counts, np.maximum(sizes, trend.counts))
        for change in trend.changes:
            change.is_independent = series.confirms_change(change.source)
        sizes = sizes - trend.counts * any(change.is_independent for change in trend.changes)
    return trends


def _rank_changes(trend: Trend) -> tuple[float, float]:
    statistics = [round(change.source.statistic, 6) for change in trend.changes]
    return max(((abs(statistic), statistic) for statistic in statistics), default=(0, 0))


def _sum_terms_by_bin(timeline: Timeline) -> tuple[Ints, Floats, Floats, Floats]:
    """Return the testable columns, and their document frequencies, counts and sizes by bin.

    Token counts and sizes are divided by each term's dispersion, as in a quasi-Poisson model,
    because a document repeats its own terms.
    """
    weights, lengths = timeline.weights, timeline.lengths.astype(np.float64)
    is_member = timeline.bins.codes == timeline.reliable_bins[:, None]
    membership = csr_array(is_member) @ diags_array(weights)
    counts = csr_array(timeline.counts.to_scipy().astype(np.float64))
    all_frequencies = membership @ counts.sign()
    is_frequent = all_frequencies.sum(axis=0) >= _MIN_SUPPORT
    columns = np.flatnonzero(is_frequent & ~timeline.lister.skipped.mask)
    frequencies, counts = all_frequencies[:, columns].toarray(), counts[:, columns]
    sizes = timeline.volumes[timeline.reliable_bins, None]
    if timeline.lister.by_documents:
        return columns, frequencies, frequencies, sizes.repeat(len(columns), axis=1)
    totals = weights @ counts
    rates = totals / (weights @ lengths)
    residual_squares = (
        weights @ counts.power(2)
        - 2 * rates * ((weights * lengths) @ counts)
        + rates**2 * (weights @ lengths**2)
    )
    dispersions = np.maximum(residual_squares / totals, 1)
    return columns, frequencies, (membership @ counts).toarray() / dispersions, sizes / dispersions


def _is_supported(timeline: Timeline, change: Change, frequencies: Floats) -> bool:
    """Return whether enough documents show a term's `change`, and their lengths do not cause it."""
    high, low = change.target, change.reference
    if change.statistic < 0:
        high, low = low, high
    per_token = Proportions(frequencies, timeline.sum_by_bin(timeline.lengths))
    holds_per_token = per_token.compute_statistic(high, low) >= compute_critical_g2(1, 0.01)
    has_support = int(frequencies[high].sum()) >= _MIN_SUPPORT
    return has_support and (holds_per_token or not timeline.lister.by_documents)


def find_term_trends(timeline: Timeline) -> Iterator[Trend]:
    """Yield the terms with the most significant changes of each kind."""
    columns, frequencies, counts, sizes = _sum_terms_by_bin(timeline)
    terms = timeline.lister.corpus_index.vocabulary.terms
    kind_counts = Counter[str]()
    if timeline.is_latest:
        statistics = scan_windows(counts, sizes, timeline.compared_periods[1][None])[0].round(6)
    else:
        statistics = compute_max_statistics(counts, sizes).round(6)
    candidates = np.argsort(-statistics, kind="stable")[:_MAX_CANDIDATES]
    # Below this value, not even the comparison of the thirds is likely to be significant.
    for index in candidates[statistics[candidates] >= compute_critical_g2(len(columns), 0.1)]:
        series = Proportions(counts[:, index], sizes[:, index])
        changes = timeline.detect_changes(series, len(columns))
        changes = [c for c in changes if _is_supported(timeline, c, frequencies[:, index])]
        kinds = {change.kind for change in changes}
        if not kinds or any(kind_counts[kind] >= _MAX_TERMS_PER_KIND for kind in kinds):
            continue
        term = terms[int(columns[index])].as_py()
        entries = timeline.counts.find_column_entries(columns[[index]])
        codes = timeline.values.codes[timeline.counts.find_entry_rows(entries)]
        if not is_self_reference(term, timeline.values.labels[codes[codes >= 0]]):
            kind_counts.update(kinds)
            yield Trend(timeline, term, series, changes)


def list_new_phrases(
    timeline: Timeline, members: Mask, change: Change, required: bool
) -> list[str]:
    """Return the key phrases of the `members` in the target of `change`, against its reference.

    They share no word. They are significant, unless none is and some are `required`.
    """
    index = timeline.lister.corpus_index.word_index
    target, reference = map(timeline.mark_observations, (change.target, change.reference))
    # A group with no earlier documents is compared with all the earlier ones.
    is_included = target & members | reference & (members | ~members[reference].any())
    rows = np.flatnonzero(index.documents.broadcast_to_rows(is_included))
    sides, subset = index.documents.broadcast_to_rows(1 * target)[rows], index.select_rows(rows)
    options = replace(index.options, ngrams=(1, 3), min_df=1, max_df=1.0, max_terms=None)
    subset = subset.replace_config(subset.documents, options)
    table = compare_groups(
        subset, sides, _MAX_PHRASE_CANDIDATES, count="documents", selected_groups=[1]
    )
    # The corpus's `min_df` also hides rare phrases.
    table = table[table["is_key"] & (table["documents"] >= index.vocabulary.df.min())]
    if table["significant"].any() or not required:
        table = table[table["significant"]]
    # A phrase of n words outranks its own word if it has more than 1/n of that word's score.
    priorities = table["score"].to_numpy() * [len(term.split()) for term in table["term"]]
    dates, phrases = timeline.values.labels[timeline.values.codes[target]], list[str]()
    for term in table["term"].take(np.argsort(-priorities, kind="stable")):
        is_new = set(term.split()).isdisjoint(" ".join(phrases).split())
        if is_new and len(phrases) < _MAX_PHRASES and not is_self_reference(term, dates):
            phrases.append(term)
    return phrases
