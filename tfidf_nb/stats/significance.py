"""Which differences between groups are significant.

G² assumes independent tokens, but a document repeats its own terms. A difference must therefore
also pass a test whose observations are documents.
"""

import numpy as np
lazy from scipy.special import betaln, erfc, stdtr

from tfidf_nb.backend.arrays import Array, Floats, Ints, Mask
from tfidf_nb.stats.contingency import Contingency, compute_critical_g2, compute_g2
from tfidf_nb.stats.sample import Sample

#: The default false discovery rate. It also bounds the probability that random groups have any
#: significant term.
ALPHA = 0.01
#: Terms with fewer occurrences in all groups together are not tested.
_MIN_TOTAL_COUNT = 5


def find_significant_entries(sample: Sample, distinct: Sample, alpha: float) -> Mask:
    """Mark the entries of `sample.by_group` whose rate differs from that in the other groups.

    `distinct` is `sample` without copies. G² must be significant in both: copies within
    a group inflate the first, and removing copies that span groups of unequal size biases the
    second. `alpha` is the false discovery rate over all terms and groups.
    """
    words = distinct.by_group["words"]
    is_tested = words.totals >= _MIN_TOTAL_COUNT
    test_count = int(np.count_nonzero(is_tested)) * int(np.count_nonzero(sample.sizes))
    is_candidate = is_tested.take(words.matrix.indices)
    # A lower score would fail even if every entry were a discovery.
    min_score = compute_critical_g2(test_count / max(int(is_candidate.sum()), 1), alpha)
    entries = np.flatnonzero(is_candidate & (np.abs(words.g2) >= min_score))
    scores = words.g2.take(entries)
    if sample is not distinct:
        full_scores = compute_g2(sample.by_group["words"].build_tables(entries))
        scores = scores.clip(full_scores.clip(max=0), full_scores.clip(min=0))
    p_values = erfc(np.sqrt(np.abs(scores) / 2))
    is_discovery = mark_discoveries(p_values, test_count, alpha)
    if sample.has_replicates and is_discovery.any():
        # An entry's p-value is the larger of its two tests', so the other entries cannot pass.
        entries, is_overused = entries[is_discovery], scores[is_discovery] > 0
        observation_p_values = _test_observations(distinct, entries, is_overused)
        p_values = np.maximum(p_values[is_discovery], observation_p_values)
        is_discovery = mark_discoveries(p_values, test_count, alpha)
    is_significant = np.zeros(len(words.matrix.data), np.bool_)
    is_significant[entries] = is_discovery
    return is_significant


def mark_discoveries(p_values: Floats, test_count: int, alpha: float = ALPHA) -> Mask:
    """Apply the Benjamini-Hochberg procedure. Tests omitted from `p_values` have a p-value of 1."""
    ordered = np.sort(p_values)
    is_below = ordered * test_count <= alpha * np.arange(1, len(ordered) + 1)
    return np.less_equal(p_values, ordered[is_below].max(initial=-1))


def _test_observations(sample: Sample, entries: Ints, is_overused: Mask) -> Floats:
    """Return two-sided p-values for overuse where `is_overused`, and elsewhere for underuse.

    Fisher's test of how many observations exceed the term's overall rate is exact for sparse
    counts, but has no power on few observations. There the t test of the rates' roots has.
    """
    tables = sample.sum_rates(entries, np.greater, lambda rate, _: rate**0.5, lambda rate, _: rate)
    # The Poisson variance of a rate's root is 1 / (4 × the observation's length).
    variances = 0.25 / np.maximum(sample.counts.sum_rows(), 1)
    group_variances = np.bincount(sample.group_ids, variances)[: sample.group_count]
    target = group_variances.take(sample.by_group["words"].group_ids.take(entries))
    noise = tables[0]._replace(target_count=target, reference_count=group_variances.sum() - target)
    high_counts, *moments = (
        Contingency(*np.where(is_overused, table, (*table[2:], *table[:2])))
        for table in (*tables, noise)
    )
    return 2 * np.minimum(compute_fisher_p(high_counts), _compute_t_test_p(*moments))


def compute_fisher_p(tables: Contingency) -> Floats:
    """Return a tight upper bound on the p-value of Fisher's exact test for overuse in the target.

    The ratio of consecutive hypergeometric probabilities decreases, so a geometric series bounds
    the tail in constant time per table.
    """
    a, target_size, c, reference_size = (cells.astype(np.float64) for cells in tables)
    b, d = target_size - a, reference_size - c
    probability = np.exp(_log_binomial(a, b) + _log_binomial(c, d) - _log_binomial(a + c, b + d))
    ratio = b * c / ((a + 1) * (d + 1))
    bound = np.divide(probability, 1 - ratio, out=np.ones(len(a)), where=ratio < 1)
    return np.asarray(np.minimum(bound, 1))


def _log_binomial(successes: Floats, failures: Floats) -> Array:
    return np.asarray(-np.log1p(successes + failures) - betaln(successes + 1, failures + 1))


def _compute_t_test_p(sums: Contingency, squares: Contingency, noise: Contingency) -> Floats:
    """Return the p-value of a one-sided t test for a higher mean in the target.

    The tables have the sums of the observations, of their squares and of their sampling variances,
    which are a lower bound on the estimated variance. Skewed data make either Student's or Welch's
    standard error too small, so the larger is used, with the degrees of freedom of two samples of
    the smaller size. The p-value is 1 where a sample has fewer than two observations.
    """
    is_testable = np.minimum(sums.target_size, sums.reference_size) >= 2
    sizes = np.maximum([sums.target_size, sums.reference_size], 2)
    means, mean_squares, min_variances = (
        np.array([tables.target_count, tables.reference_count]) / sizes
        for tables in (sums, squares, noise)
    )
    # The root of a sparse count varies less than the Poisson approximation says.
    min_variances = np.minimum(min_variances, np.average(mean_squares, 0, sizes) / 2)
    variances = np.maximum((mean_squares - means**2) * sizes / (sizes - 1), min_variances)
    welch_variance = (variances / sizes).sum(axis=0)
    pooled_variance = np.average(variances, 0, sizes - 1) * (1 / sizes).sum(axis=0)
    statistic = (means[0] - means[1]) / np.sqrt(np.maximum(welch_variance, pooled_variance))
    return np.where(is_testable, stdtr(2 * (sizes.min(axis=0) - 1), -statistic), 1)
