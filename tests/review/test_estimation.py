"""The posterior, against planted rates of correct pairs."""

import itertools

import numpy as np
import pytest
from scipy.special import expit

from tfidf_nb.review import estimation
from tfidf_nb.review.estimation import Posterior


def simulate_review(confidences, is_correct, answer_count=30, batch_size=5):
    answers, copy_counts = np.full(len(confidences), np.nan), np.ones(len(confidences), int)
    for _ in range(answer_count // batch_size):
        posterior = Posterior(confidences, answers, copy_counts)
        rows = posterior.select_rows(np.flatnonzero(np.isnan(answers)), batch_size)
        answers[rows] = is_correct[rows]
    return Posterior(confidences, answers, copy_counts), answers


def test_sampled_rates_match_enumeration(monkeypatch):
    grid, centers, scale = np.array([-2.0, 0, 2]), [-1.0, 0, 1], 2.5 * 0.5
    answer_counts = np.array([[0, 2], [1, 1], [3, 1]], float)
    monkeypatch.setattr(estimation, "_LOG_ODDS", grid)
    monkeypatch.setattr(estimation, "_DRAW_COUNT", 40_000)
    paths, weights = np.array(list(itertools.product(grid, repeat=3))), []
    for path in paths:
        weight = np.prod(expit(path) ** answer_counts[:, 0] * expit(-path) ** answer_counts[:, 1])
        weight *= np.exp(-(((path - centers) / 4) ** 2).sum() / 6)
        for step in np.diff(path):
            weight *= (
                np.exp(-step / (scale + 1)) + 0.04 * scale if step > 0 else np.exp(step / scale)
            )
        weights.append(weight)
    rates = estimation._sample_rates(np.array([0.25, 0.5, 0.75]), np.array(centers), answer_counts)
    expected = np.average(expit(paths), axis=0, weights=weights)
    assert rates.mean(axis=0) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("boundary", [0.15, 0.5, 0.85])
def test_review_finds_planted_threshold(boundary):
    confidences = np.random.default_rng(0).random(2000)
    posterior, answers = simulate_review(confidences, confidences >= boundary)
    assert posterior.threshold == pytest.approx(boundary, abs=0.04)
    # A uniform sample would have a median distance of at least 0.25.
    assert np.median(abs(confidences[~np.isnan(answers)] - boundary)) < 0.15


def test_uninformative_confidence_gives_base_rate_as_precision():
    generator = np.random.default_rng(0)
    posterior, _ = simulate_review(generator.random(2000), generator.random(2000) < 0.3, 100)
    low, _, high = posterior.estimate_quality(0.5)["precision"]
    assert low < 0.3 < high < 0.55


@pytest.mark.slow
@pytest.mark.parametrize("exponent", [0.25, 1, 4])
def test_intervals_cover_true_precision_and_recall(exponent):
    is_covered = []
    for seed in range(25):
        generator = np.random.default_rng(seed)
        confidences = generator.random(1000)
        is_correct = generator.random(1000) < confidences**exponent
        posterior, answers = simulate_review(confidences, is_correct)
        is_accepted = np.where(np.isnan(answers), confidences >= posterior.threshold, answers == 1)
        expected = {"precision": is_correct[is_accepted], "recall": is_accepted[is_correct]}
        for name, (low, _, high) in posterior.estimate_quality(posterior.threshold).items():
            is_covered.append(low <= expected[name].mean() <= high)
            assert high - low < 0.65
    assert np.mean(is_covered) >= 0.8


def test_one_batch_spans_the_range_of_confidence():
    confidences = np.random.default_rng(0).random(2000)
    _, answers = simulate_review(confidences, confidences > 0.5, batch_size=30)
    assert np.histogram(confidences[~np.isnan(answers)], 4, (0, 1))[0].min() >= 2


def test_estimates_are_exact_once_every_pair_is_answered():
    answers = np.array([0.0, 0, 1, 1])
    posterior = Posterior(np.array([0.1, 0.2, 0.8, 0.9]), answers, np.ones(4, int))
    assert posterior.threshold == 0.8
    quality = posterior.estimate_quality(0.5)
    assert quality["precision"].tolist() == quality["recall"].tolist() == [1, 1, 1]


def test_estimates_are_undefined_without_correct_pairs():
    posterior = Posterior(np.array([0.1, 0.9]), np.zeros(2), np.ones(2, int))
    assert posterior.estimate_quality(0.5) == {}


def test_copies_are_one_observation():
    confidences, answers = np.full(200, 0.5), np.repeat([1, np.nan], 100)
    copies = Posterior(confidences, answers, np.full(200, 100))
    distinct = Posterior(confidences, answers, np.ones(200, int))
    assert copies.estimate_quality(0)["precision"][[0, 2]].tolist() == [0.5, 1]
    assert distinct.estimate_quality(0)["precision"][0] > 0.95
