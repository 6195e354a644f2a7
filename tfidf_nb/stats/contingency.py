"""Association measures for 2×2 contingency tables. Positive values mean overuse in the target."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
lazy from scipy.special import logsumexp

from tfidf_nb.backend.arrays import Array, Floats
from tfidf_nb.weighting.formulas import get_log_function

#: The total pseudocount of the Dirichlet prior in `compute_log_odds`.
PRIOR_SIZE = 1000
_ln, _log2 = get_log_function(math.e), get_log_function(2)


class Contingency(NamedTuple):
    """2×2 tables: a term's count and the total count, in the target and in the reference."""

    target_count: Array
    target_size: Array
    reference_count: Array
    reference_size: Array

    @property
    def direction(self) -> Floats:
        """1 where the target's rate exceeds the reference's, -1 where it is lower, else 0."""
        target = np.multiply(self.target_count, self.reference_size, dtype=np.float64)
        reference = np.multiply(self.reference_count, self.target_size, dtype=np.float64)
        return np.asarray(np.sign(target - reference))


def compute_g2(tables: Contingency) -> Floats:
    """Return Dunning's log-likelihood ratio G² over all four cells, signed by `direction`."""
    target_count, target_size, reference_count, reference_size = (
        cells.astype(np.float64) for cells in tables
    )
    total_size, total_count = target_size + reference_size, target_count + reference_count

    def score_cell(observed: Floats, row_total: Floats, column_total: Floats) -> Floats:
        ratio = np.ones(len(total_size))
        np.divide(observed * total_size, row_total * column_total, out=ratio, where=observed > 0)
        return observed * _ln(ratio)

    log_likelihood = (
        score_cell(target_count, target_size, total_count)
        + score_cell(reference_count, reference_size, total_count)
        + score_cell(target_size - target_count, target_size, total_size - total_count)
        + score_cell(reference_size - reference_count, reference_size, total_size - total_count)
    )
    return np.asarray(2 * np.abs(log_likelihood) * tables.direction)


def compute_mean_g2(tables: Contingency, values: Floats, weights: Floats) -> Floats:
    """Return the signed G² of `tables`, whose counts are weighted sums over two parts of `values`.

    The model is the exponential family through the empirical distribution of `values`. For 0/1
    values this is `compute_g2`. Unlike a t test, it is not misled by skew or by an outlier.
    """
    mean = np.average(values, weights=weights)
    scale = np.sqrt(np.average((values - mean) ** 2, weights=weights)) or 1
    scores = (values - mean) / scale
    level_ids = np.unique(scores.round(2), return_inverse=True)[1]
    masses = np.bincount(level_ids, weights)
    levels = np.bincount(level_ids, weights * scores) / masses
    tilts = np.sinh(np.linspace(-10, 10, 401))[:, None] / 200
    log_masses = np.log(masses / masses.sum())
    log_ratios = tilts * levels - logsumexp(tilts * levels + log_masses, axis=1, keepdims=True)
    tilted = np.exp(log_ratios + log_masses)
    # The signed root of the Kullback-Leibler divergence is nearly linear in the tilted mean.
    roots = np.sign(tilts[:, 0]) * np.sqrt(np.abs((tilted * log_ratios).sum(axis=1)))
    divergence = sum(
        sizes * np.interp((sums / sizes - mean) / scale, tilted @ levels, roots) ** 2
        for sums, sizes in (tables[:2], tables[2:])
    )
    return np.asarray(2 * divergence * tables.direction)


def compute_critical_g2(test_count: float, alpha: float) -> float:
    """Return the |G²| that is significant at `alpha`, Bonferroni-corrected for `test_count`."""
    return NormalDist().inv_cdf(alpha / max(test_count, 1) / 2) ** 2


def compute_log_ratio(tables: Contingency) -> Floats:
    """Return the base-2 logarithm of the ratio of the two rates, with 0.5 for a count of 0."""
    target = np.maximum(tables.target_count, 0.5) * np.maximum(tables.reference_size, 1)
    reference = np.maximum(tables.reference_count, 0.5) * np.maximum(tables.target_size, 1)
    return _log2(target / reference)


def compute_log_odds(tables: Contingency, corpus_size: int, binomial: bool) -> Floats:
    """Return Monroe, Colaresi and Quinn's z-score. `corpus_size` is the sum of all terms' counts.

    Their variance omits the two cells for all other terms, which are large for token counts.
    With `binomial`, for document counts, it includes them.
    """
    target_count, target_size, reference_count, reference_size = tables
    scale = PRIOR_SIZE / corpus_size
    prior = (target_count + reference_count) * scale
    complement_prior = (target_size + reference_size - target_count - reference_count) * scale
    # A term that fills both sides has equal rates and undefined odds.
    is_degenerate = complement_prior == 0
    complement_prior = np.where(is_degenerate, 1, complement_prior)
    a, b = target_count + prior, target_size - target_count + complement_prior
    c, d = reference_count + prior, reference_size - reference_count + complement_prior
    variance = 1 / a + 1 / c + (1 / b + 1 / d if binomial else 0)
    return np.where(is_degenerate, 0, _ln(a * d / (b * c)) / np.sqrt(variance))
