import numpy as np
import pandas as pd
import pytest

from tfidf_nb.documents.binning import bin_documents, coarsen_bins
from tfidf_nb.documents.documents import Documents


def make_bins(values, freq=None):
    table = pd.DataFrame({"when": values, "text": "fox"})
    return bin_documents(Documents.from_input(table), np.ones(len(values), int), "when", freq)


@pytest.mark.parametrize(
    ("values", "freq", "partial"),
    [
        (range(1990, 2010), 10, [False, False]),
        (range(1995, 2011), 10, [True, False, True]),
        (pd.date_range("2020-01", "2021-12", freq="MS"), "Y", [False, False]),
        (pd.date_range("2020-01", "2022-01", freq="ME"), "Y", [False, False]),
        (pd.date_range("2020-01-01", "2020-02-10"), "M", [False, True]),
    ],
)
def test_partial_flags_outer_bins_with_incomplete_range(values, freq, partial):
    assert make_bins(values, freq).is_partial.tolist() == partial


@pytest.mark.parametrize(
    ("values", "min_bin_size", "span", "bin_count"),
    [
        (range(20), 1, "", 20),
        (range(20), 2, "span of 2", 10),
        (range(20), 50, "span of 5", 4),
        (range(1790, 2025), 1, "span of 10", 24),
        (np.arange(100) / 100, 1, "span of 0.05", 20),
        (pd.date_range("2020", periods=400), 1, "month", 14),
        (pd.date_range("1800", periods=200, freq="YS"), 1, "10 years", 20),
        ([f"part {n}" for n in range(20)], 50, "", 20),
        ([f"part {n}" for n in range(100)], 1, "5 values", 20),
    ],
)
def test_coarsening_selects_narrowest_round_width(values, min_bin_size, span, bin_count):
    bins = coarsen_bins(make_bins(values), 24, min_bin_size)
    assert (bins.width_label, len(bins.labels), bins.sizes.sum()) == (span, bin_count, len(values))
