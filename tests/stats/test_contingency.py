from math import log2

import numpy as np
import pytest
from scipy import stats

from tfidf_nb.stats.contingency import (
    Contingency,
    compute_critical_g2,
    compute_log_ratio,
    compute_mean_g2,
)


def compute_scores(values, targets):
    sums, sizes = targets @ values, targets.sum(axis=1)
    tables = Contingency(sums, sizes, values.sum() - sums, len(values) - sizes)
    return compute_mean_g2(tables, values, np.ones(len(values)))


def test_binary_values_give_g_test():
    values = np.repeat([1.0, 0, 1, 0], [12, 28, 20, 340])
    expected = stats.chi2_contingency([[12, 28], [20, 340]], False, "log-likelihood").statistic
    targets = np.array([np.arange(400) < 40, np.arange(400) >= 40])
    assert compute_scores(values, targets) == pytest.approx([expected, -expected], rel=0.01)


def test_normal_values_give_squared_t_statistic():
    values, target = np.random.default_rng(0).normal(size=4000), np.arange(4000) < 1000
    values += 0.2 * target
    expected = stats.ttest_ind(values[target], values[~target]).statistic ** 2
    assert compute_scores(values, target[None]) == pytest.approx([expected], rel=0.03)


@pytest.mark.parametrize("size", [10, 100])
@pytest.mark.parametrize("distribution", ["ratings", "amounts", "outlier"])
def test_random_subsets_keep_nominal_error_rate(distribution, size):
    rng = np.random.default_rng(0)
    values = {
        "ratings": np.repeat([1.0, 3, 4, 5], [20, 20, 30, 230]),
        "amounts": rng.lognormal(0, 2, 300),
        "outlier": np.append(rng.normal(size=299), 1e6),
    }[distribution]
    targets = rng.permuted(np.tile(np.arange(300) < size, (10_000, 1)), axis=1)
    # 10 are expected, and more than 20 have a probability below 0.002.
    assert (np.abs(compute_scores(values, targets)) > stats.chi2.isf(0.001, 1)).sum() <= 20


def test_constant_values_give_zero():
    assert compute_scores(np.full(20, 3.0), (np.arange(20) < 5)[None]).tolist() == [0]


def test_critical_g2_is_chi_squared_quantile():
    assert compute_critical_g2(100, 0.01) == pytest.approx(stats.chi2.isf(1e-4, 1))


def test_log_ratio_replaces_zero_count_with_half():
    tables = Contingency(*np.array([[8, 3], [100, 100], [4, 0], [200, 200]]))
    assert compute_log_ratio(tables) == pytest.approx([2, log2(0.03 / 0.0025)])
