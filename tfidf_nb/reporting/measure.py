"""A report's `measure=`: a numeric column's means by group, period and term."""

from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Floats, Ints, Mask
from tfidf_nb.documents.grouping import is_key_values, validate_metadata_column
from tfidf_nb.documents.ordering import factorize_sorted
from tfidf_nb.reporting.key_terms import TermLister
from tfidf_nb.stats.changes import FAMILY_ALPHA
from tfidf_nb.stats.contingency import Contingency, compute_critical_g2, compute_mean_g2
from tfidf_nb.validation import format_value

#: The fewest values for a mean to be shown, as it could reveal them, and for it to be tested.
_MIN_SHOWN_COUNT, MIN_TESTED_COUNT = 3, 10


class Measure:
    """The value of a numeric column for each observation, or NaN."""

    def __init__(self, lister: TermLister, name: Any) -> None:
        documents, subject = lister.corpus_index.documents, f"measure={format_value(name)}"
        if isinstance(name, list) or is_key_values(name):
            raise TypeError(f"{subject} must be the name of one column of docs, such as 'rating'.")
        validate_metadata_column("measure", name, documents.rows)
        codes, numbers = factorize_sorted(documents.rows.table[name], subject)
        if numbers.dtype.kind not in "biuf" or not len(numbers):
            raise TypeError(f"{subject} contains no numbers to average. Name a numeric column.")
        values = pd.Series(np.append(numbers.to_numpy(np.float64), np.nan)[codes])
        if not lister.documents_are_groups:
            values = values.groupby(documents.map_rows_to_documents(np.arange(len(codes)))).mean()
        self.name, self.values = name, values.to_numpy()
        self.has_value: Mask = ~np.isnan(self.values)
        self.deviation = float(np.nanstd(self.values)) or 1
        #: Enough decimals to show a tenth of the standard deviation.
        self.decimals = max(0, int(np.ceil(1 - np.log10(self.deviation))))

    def compute_means(self, codes: Ints, count: int, mask: Any = True) -> Floats:
        """Return the mean within `mask` for each of `count` codes, or NaN. -1 is no code."""
        by_code = pd.Series(self.values).where(mask & self.has_value).groupby(codes)
        means = by_code.mean().where(by_code.count() >= _MIN_SHOWN_COUNT)
        return np.asarray(means.reindex(range(count)), np.float64)

    def compare_means(self, targets: Any, weights: Floats, test_count: int) -> pd.DataFrame:
        """Compare each row of the 0/1 matrix `targets` with the other observations of `weights`.

        Return the rows that are significant among `test_count` tests, the clearest first. Only the
        test is weighted. `effect_size` is in two standard deviations, as for shares near 50%,
        and `impact` scales it by the root of the target's share of the observations.
        """
        weights, values = weights * self.has_value, np.nan_to_num(self.values)

        def build_cells(weights: Any) -> Floats:
            sums, sizes = targets @ (weights * values), targets @ weights
            return np.array([sums, sizes, weights @ values - sums, weights.sum() - sizes])

        cells, is_included = build_cells(weights), weights > 0
        rows = np.flatnonzero(cells[1::2].min(axis=0) >= MIN_TESTED_COUNT)
        scores = np.zeros(0)
        if len(rows):
            tables = Contingency(*cells[:, rows])
            scores = compute_mean_g2(tables, values[is_included], weights[is_included])
        cells = build_cells(1.0 * is_included)[:, rows]
        means, references = cells[::2] / cells[1::2]
        effect_sizes = (means - references) / (2 * self.deviation)
        table = pd.DataFrame({"value": means, "reference_value": references}, rows)
        table["effect_size"], table["score"] = effect_sizes, scores * np.sign(effect_sizes)
        table["impact"] = effect_sizes * np.sqrt(cells[1] / is_included.sum())
        is_significant = table["score"] >= compute_critical_g2(test_count, FAMILY_ALPHA)
        return table[is_significant].sort_values("score", ascending=False, kind="stable")
