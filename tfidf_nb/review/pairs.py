"""The pairs of a table of matches, and the state that follows from their labels."""

from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.display.formatting import format_cell_value
from tfidf_nb.review.estimation import Posterior
from tfidf_nb.validation import format_value, format_values, validate_number

_KEYS = ["document", "match"]
_PAIR_COLUMNS = [*_KEYS, "text", "match_text"]
#: The number of pairs that the browser can answer without a reply from the kernel.
_QUEUE_LENGTH = 40


def _validate_table(name: str, table: Any, columns: list[str], source: str) -> None:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"{name}={format_value(table)} must be a DataFrame. Pass {source}.")
    if missing := [column for column in columns if column not in table]:
        raise ValueError(f"{name} lacks the columns {format_values(missing)}. Pass {source}.")


def _hash_rows(table: pd.DataFrame) -> pd.Series:
    """Hash each row's formatted values. The prefix keeps a CSV reader from parsing a number."""
    rows = table.astype(object).map(format_cell_value).to_numpy().tolist()
    hashes = [f"x{blake2b(ascii(row).encode(), digest_size=8).hexdigest()}" for row in rows]
    return pd.Series(hashes, table.index, dtype=str)


class Pairs:
    """The rows of `matches` that have a match. `table` is indexed by position in `matches`."""

    def __init__(self, matches: pd.DataFrame) -> None:
        _validate_table("matches", matches, [*_PAIR_COLUMNS, "confidence"], "a result of tn.match")
        table = matches.reset_index(drop=True).dropna(subset="confidence")
        if table.empty:
            raise ValueError("matches has no pair to review. Lower min_similarity= in tn.match.")
        if not pd.to_numeric(table.confidence, "coerce").between(0, 1).all():
            raise ValueError("matches must have confidences from 0 to 1. Pass those of tn.match.")
        #: Each displayed field has a column with this name, and one with the prefix "match_".
        self.fields = [c for c in table.filter(regex="^text_") if f"match_{c}" in table] or ["text"]
        content_columns = ["match", *self.fields, *(f"match_{c}" for c in self.fields)]
        content_ids = _hash_rows(table[content_columns])
        table["pair_id"] = content_ids + "-" + _hash_rows(table[["document"]])
        # Sorting by hash gives a random order that is independent of the order of `matches`.
        self.matches, self.table = matches.copy(), table.sort_values("pair_id")
        self.confidences = self.table.confidence.to_numpy(float)
        # The confidence separates long texts that differ only after their truncation.
        self.copy_ids = self.table.groupby([content_ids, "confidence"]).ngroup().to_numpy()
        self._rows = {pair_id: row for row, pair_id in enumerate(self.table.pair_id)}
        self._rows |= {pair_id.partition("-")[0]: row for pair_id, row in self._rows.items()}

    def find_rows(self, pair_ids: Any) -> Any:
        """Return the row of each of `pair_ids`, or else one with the same content, or else -1."""
        get_row = self._rows.get
        return np.array([get_row(x, get_row(str(x).partition("-")[0], -1)) for x in pair_ids], int)

    def normalize_labels(self, labels: Any) -> pd.DataFrame:
        """Validate `labels`, and restore the columns that a CSV file may have changed."""
        labels = pd.DataFrame(columns=[*_KEYS, "is_match"]) if labels is None else labels
        _validate_table("labels", labels, [*_KEYS, "is_match"], "the .labels of a review")
        if invalid := [x for x in labels.is_match.dropna().unique() if x not in (True, False)]:
            raise ValueError(f"labels.is_match has {format_values(invalid)}. Use True or False.")
        columns = list(dict.fromkeys([*_PAIR_COLUMNS, "is_match", "pair_id", *labels]))
        labels = labels.reset_index(drop=True).reindex(columns=columns)
        labels["is_match"] = labels.is_match.astype("Float64").astype("boolean")
        if labels.pair_id.isna().any():
            ids = self.table.pair_id.set_axis(_hash_rows(self.table[_KEYS])).drop_duplicates()
            ids = _hash_rows(labels[_KEYS]).map(ids[~ids.index.duplicated(keep=False)])
            labels["pair_id"] = labels.pair_id.astype(object).fillna(ids)
        rows = self.find_rows(labels.pair_id)
        pairs = self.table[[*_PAIR_COLUMNS, "pair_id"]].take(rows[rows >= 0])
        known: pd.DataFrame = labels[rows >= 0].assign(**{str(c): pairs[c].array for c in pairs})
        known = known.drop_duplicates(["pair_id", "is_match"])
        if conflicts := format_values(known.document[known.pair_id.duplicated()]):
            raise ValueError(f"labels conflict for the documents {conflicts}. Keep one row a pair.")
        parts: list[pd.DataFrame] = [labels[rows < 0], known] if -1 in rows else [known]
        return pd.concat(parts, ignore_index=True)


class ReviewState:
    """The accepted rows and the next pairs, given `labels`. A `threshold` of None is estimated."""

    def __init__(self, pairs: Pairs, labels: pd.DataFrame | None, threshold: float | None) -> None:
        self.pairs, self.labels = pairs, pairs.normalize_labels(labels)
        rows, copy_ids = pairs.find_rows(self.labels.pair_id), pairs.copy_ids
        #: The rows of `pairs` that have a label, oldest first; and each row's 1, 0 or NaN.
        self.history, self.answers = rows[rows >= 0], np.full(len(copy_ids), np.nan)
        self.answers[self.history] = self.labels.is_match[rows >= 0].astype(float)
        self.answer_count, self.is_fixed = np.isfinite(self.answers).sum(), threshold is not None
        copy_answers = pd.Series(self.answers).groupby(copy_ids).transform("min")
        answers = np.where(np.isnan(self.answers), copy_answers, self.answers)
        self.posterior = Posterior(pairs.confidences, answers, np.bincount(copy_ids)[copy_ids])
        estimate = self.posterior.threshold if self.answer_count else 0.5
        self.threshold = estimate if threshold is None else threshold
        is_accepted = np.where(np.isnan(answers), pairs.confidences >= self.threshold, answers == 1)
        self.table = pairs.matches.take(np.sort(pairs.table.index[is_accepted]))
        is_eligible = ~pd.Index(copy_ids).duplicated() & ~np.isin(copy_ids, copy_ids[self.history])
        self.queue = self.posterior.select_rows(np.flatnonzero(is_eligible), _QUEUE_LENGTH)

    def replace_labels(self, labels: pd.DataFrame | None) -> ReviewState:
        """Return the state for other `labels`, with the same threshold if that is fixed."""
        return ReviewState(self.pairs, labels, self.threshold if self.is_fixed else None)

    def replace_threshold(self, threshold: Any) -> ReviewState:
        """Return the state for a fixed `threshold`, or for an estimated one if it is None."""
        threshold = None if threshold is None else validate_number("threshold", threshold, 0, 1)
        return ReviewState(self.pairs, self.labels, threshold)
