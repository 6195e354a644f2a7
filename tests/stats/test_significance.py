import numpy as np
import pytest
from scipy import stats

from tfidf_nb.stats.contingency import Contingency
from tfidf_nb.stats.significance import compute_fisher_p, mark_discoveries


def test_fisher_p_bounds_scipys_and_is_tight_in_the_tail():
    rng = np.random.default_rng(0)
    target_size, reference_size = rng.integers(1, 300, (2, 2000))
    target_count, reference_count = rng.integers(0, [target_size + 1, reference_size // 2 + 1])
    expected = stats.hypergeom.sf(
        target_count - 1, target_size + reference_size, target_count + reference_count, target_size
    )
    actual = compute_fisher_p(
        Contingency(target_count, target_size, reference_count, reference_size)
    )
    assert (actual >= expected * (1 - 1e-9)).all()
    in_tail = expected < 1e-4
    assert in_tail.sum() > 500
    assert actual[in_tail] == pytest.approx(expected[in_tail], rel=0.06, abs=0)


def test_discoveries_match_scipys_with_omitted_tests():
    p_values = np.random.default_rng(0).random(200) ** 5
    expected = stats.false_discovery_control([*p_values, *[1] * 300])[:200] <= 0.02
    assert 0 < expected.sum() < 200
    assert mark_discoveries(p_values, 500, 0.02).tolist() == expected.tolist()
