"""Estimate a threshold, precision and recall from a few answers, and select the next pairs.

Pairs are binned by confidence. The log-odds that a pair is correct follow a random walk over the
bins: a hidden Markov model, whose posterior is sampled exactly. Pairs in one bin are assumed
exchangeable, so selecting the bins from earlier answers does not bias the posterior.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from tfidf_nb.backend.arrays import Floats, Ints, Mask

_BIN_COUNT, _DRAW_COUNT, _LOG_ODDS = 50, 1000, np.linspace(-9, 9, 73)
#: The prior: the walk's scale, its deviation from the confidence, and the weight of upward jumps.
_WALK_SCALE, _PRIOR_DEVIATION, _JUMP_WEIGHT = 2.5, 4.0, 0.04


class Posterior:
    """Draws of each bin's rate of correct pairs, given `answers` of 1, 0 or NaN.

    Rows must be in random order. The `copy_counts` copies of a pair count as one observation.
    """

    def __init__(self, confidences: Floats, answers: Floats, copy_counts: Ints) -> None:
        self._confidences, self._copy_counts = confidences, copy_counts
        self._is_unanswered, self._yes_count = np.isnan(answers), np.nansum(answers)
        # Both dense and sparse ranges of confidence need narrow bins.
        positions = (pd.Series(confidences).rank(pct=True).to_numpy() + confidences) / 2
        _, self._bins = np.unique((positions * _BIN_COUNT).astype(int), return_inverse=True)
        sizes = np.bincount(self._bins)
        self._rates = _sample_rates(
            self._sum_by_bin(positions) / sizes,
            logit((self._sum_by_bin(confidences) / sizes).clip(0.01, 0.99)),
            np.column_stack([self._sum_by_bin((answers == x) / copy_counts) for x in (1, 0)]),
        )
        # Column b accepts the pairs from bin b up. The last column accepts none.
        counts = np.tril(np.outer(sizes, np.ones(len(sizes) + 1)))
        true_positives, accepted_counts = self._rates @ counts, counts.sum(axis=0).clip(1)
        f1 = 2 * true_positives / (accepted_counts + true_positives[:, :1])
        best = f1.mean(axis=0).argmax()
        #: The threshold with the highest expected F1.
        self.threshold = float(confidences[self._bins >= best].min(initial=1))
        # An answer should explain precision, recall and, above all, which threshold is the best.
        shares = np.bincount(f1.argmax(axis=1), minlength=f1.shape[1]) / _DRAW_COUNT
        regrets = (f1 - f1[:, [best]]) * np.sqrt(shares)
        precisions = true_positives[:, best] / accepted_counts[best]
        recalls = true_positives[:, best] / true_positives[:, 0]
        self._targets = np.column_stack([precisions, recalls, 3 * regrets])

    def _sum_by_bin(self, values: Floats | Ints | Mask) -> Floats:
        return np.asarray(np.bincount(self._bins, values), float)

    def estimate_quality(self, threshold: float) -> dict[str, Floats]:
        """Return the low, median and high estimates of precision and of recall, where defined."""
        generator, is_above = np.random.default_rng(1), self._confidences >= threshold

        def sample_correct_count(mask: Mask) -> Floats:
            counts = self._sum_by_bin(mask)
            # Kish's effective sample size, because copies are all correct or all incorrect.
            sizes = (counts**2 / self._sum_by_bin(mask * self._copy_counts).clip(1)).round().clip(1)
            return np.asarray(generator.binomial(sizes.astype(int), self._rates) / sizes @ counts)

        true_positives = self._yes_count + sample_correct_count(self._is_unanswered & is_above)
        accepted_count = self._yes_count + is_above[self._is_unanswered].sum()
        accepted_counts = np.full(_DRAW_COUNT, accepted_count)
        correct_counts = true_positives + sample_correct_count(self._is_unanswered & ~is_above)
        return {
            name: np.quantile(true_positives[totals > 0] / totals[totals > 0], [0.025, 0.5, 0.975])
            for name, totals in (("precision", accepted_counts), ("recall", correct_counts))
            if totals.any()
        }

    def select_rows(self, rows: Ints, count: int) -> list[int]:
        """Greedily select `count` of `rows`, each to reduce the variance of the targets most."""
        rows = rows[np.argsort(-self._copy_counts[rows], kind="stable")]
        bins = self._bins[rows]
        stacks = {index: [*rows[bins == index][:count][::-1]] for index in np.unique(bins)}
        covariance = np.cov(np.hstack([self._rates, self._targets]), rowvar=False)
        noise, selected = (self._rates * (1 - self._rates)).mean(axis=0), []
        for _ in range(min(count, len(rows))):
            variances = covariance.diagonal()[: len(noise)] + noise
            gains = (covariance[: len(noise), len(noise) :] ** 2).sum(axis=1) / variances
            best = max((index for index in stacks if stacks[index]), key=gains.item)
            selected.append(stacks[best].pop())
            # The Kalman update, which does not depend on the answer.
            covariance -= np.outer(covariance[best], covariance[best]) / variances[best]
        return selected


def _sample_rates(positions: Floats, centers: Floats, answer_counts: Floats) -> Floats:
    """Sample a (draws, bins) array of rates by forward filtering and backward sampling."""
    log_weights = answer_counts @ np.log(expit([_LOG_ODDS, -_LOG_ODDS]))
    log_weights -= ((_LOG_ODDS - centers[:, None]) / _PRIOR_DEVIATION) ** 2 / (2 * len(centers))
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    # A step is a jump, or an asymmetric Laplace variable whose mean is the step in `centers`.
    steps, scales = _LOG_ODDS - _LOG_ODDS[:, None], _WALK_SCALE * np.sqrt(np.diff(positions))
    transitions = [
        np.exp(np.minimum(steps / scale, -steps / (scale + drift)))
        + _JUMP_WEIGHT * scale * (steps > 0)
        for scale, drift in zip(scales, np.diff(centers), strict=True)
    ]
    for index, transition in enumerate(transitions):
        weights[index + 1] *= weights[index] / weights[index].sum() @ transition
    generator, states = np.random.default_rng(0), np.zeros((len(centers) + 1, _DRAW_COUNT), int)
    for index, transition in reversed([*enumerate([*transitions, np.ones_like(steps)])]):
        cumulative = (transition.T * weights[index]).cumsum(axis=1)[states[index + 1]]
        quantiles = generator.random((_DRAW_COUNT, 1)) * cumulative[:, -1:]
        states[index] = (cumulative < quantiles).sum(axis=1)
    return np.asarray(expit(_LOG_ODDS)[states[:-1].T])
