"""Apply a weighting to counts."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Array, Floats, Ints, compute_row_sizes, reduce_rows
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.weighting.formulas import IDF, NORM, TF, get_log_function
from tfidf_nb.weighting.scheme import Weighting


class CorpusSize(NamedTuple):
    """The document, nonempty document and token counts, which are additive over partitions."""

    document_count: int
    nonempty_count: int
    token_count: int


@dataclass(frozen=True, eq=False)
class FittedWeighting:
    """A weighting with corpus-level statistics, which can also score other documents."""

    weighting: Weighting
    n: int
    mean_length: float
    idf: Floats
    pivot: float | None

    @classmethod
    def fit(cls, weighting: Weighting, size: CorpusSize, df: Ints, totals: Ints) -> FittedWeighting:
        """Compute N, the mean length and each term's idf."""
        n = size.document_count if weighting.count_blanks else size.nonempty_count
        length = size.token_count if weighting.length == "words" else int(totals.sum())
        partial = cls(weighting, n, length / n, np.ones(0), weighting.pivot)
        return replace(partial, idf=partial.compute_idf(df, totals))

    def compute_idf(self, df: Ints, totals: Ints) -> Floats:
        """Return the idf of terms with document frequencies `df` and total counts `totals`."""
        idf = IDF[self.weighting.idf](self.get_constant, df=df, total=totals)
        return idf if idf.ndim else np.full(len(df), idf)

    @property
    def needs_pivot(self) -> bool:
        """Whether the norm formula takes a `pivot` that has not been computed."""
        norm = self.weighting.norm
        return norm is not None and "pivot" in NORM[norm].inputs and self.pivot is None

    def disable_pivot(self) -> FittedWeighting:
        """Return a copy with `slope=1`, whose mean norm is the default pivot."""
        return replace(self, weighting=replace(self.weighting, slope=1), pivot=0)

    def get_constant(self, name: str) -> Any:
        """Return the formula input `name`, which is independent of the term and the document."""
        if name == "log":
            return get_log_function(self.weighting.base)
        return getattr(self if name in ("n", "mean_length", "pivot") else self.weighting, name)


class Factors(NamedTuple):
    """The factors and the score of each of several matrix entries."""

    tf: Floats
    idf: Floats
    norm: Floats | None
    tfidf: Floats


class Scores:
    """Documents' counts under a fitted weighting. Entries are scored on demand, never stored."""

    def __init__(
        self,
        counts: CSRMatrix,
        token_counts: Ints,
        count_characters: Callable[[], Ints],
        fitted: FittedWeighting,
    ) -> None:
        self.counts, self.fitted = counts, fitted
        weighting = fitted.weighting
        #: The formula inputs that have one value per document.
        self.document_inputs: dict[str, Array] = {}
        #: The norms as computed, and with 0 replaced by 1 for use as divisors.
        #: While they are None, `score_rows` returns the unnormalized tf × idf.
        self.raw_norms: Floats | None = None
        self.norms: Floats | None = None
        self._tf = TF[weighting.tf]
        norm = NORM.get(weighting.norm or "")
        input_functions: dict[str, Callable[[], Array]] = {
            "length": lambda: token_counts if weighting.length == "words" else counts.sum_rows(),
            "max_count": lambda: reduce_rows(np.maximum, counts.data, counts.indptr),
            "mean_count": lambda: counts.sum_rows() / compute_row_sizes(counts.indptr).clip(1),
            "weight_sum": lambda: self._sum_weights(np.positive),
            "square_sum": lambda: self._sum_weights(np.square),
            "distinct": lambda: compute_row_sizes(counts.indptr),
            "characters": count_characters,
        }
        self.compute_lengths = input_functions["length"]
        for name in self._tf.inputs + (norm.inputs if norm else ()):
            if name in input_functions:
                self.document_inputs[name] = input_functions[name]()
        if norm is not None:
            self.raw_norms = norm(fitted.get_constant, **self.document_inputs)
            self.norms = np.where(self.raw_norms, self.raw_norms, 1.0)

    @property
    def factor_names(self) -> list[str]:
        """The fields of `Factors` that this weighting has."""
        return [name for name in Factors._fields if name != "norm" or self.norms is not None]

    def get_input(self, name: str) -> Any:
        """Return the formula input `name`: an array with a value per document, or a constant."""
        if name in self.document_inputs:
            return self.document_inputs[name]
        return self.fitted.get_constant(name)

    def score_rows(self, rows: slice) -> Factors:
        """Score every entry in the slice `rows`."""
        part = self.counts.slice_rows(rows)
        sizes = compute_row_sizes(part.indptr)
        names = self.document_inputs.keys() & self._tf.inputs
        inputs = {name: self.document_inputs[name][rows].repeat(sizes) for name in names}
        tf = self._tf(self.fitted.get_constant, count=part.data, **inputs)
        idf = self.fitted.idf.take(part.indices)
        tfidf, norm = tf * idf, None
        if self.norms is not None:
            norm = self.norms[rows].repeat(sizes)
            tfidf /= norm
        return Factors(tf, idf, norm, tfidf)

    def replace_terms(self, counts: CSRMatrix, idf: Floats) -> Scores:
        """Return a scorer for other `counts` of these documents, keeping lengths and norms."""
        other = copy(self)
        other.counts, other.fitted = counts, replace(self.fitted, idf=idf)
        return other

    def build_matrix(self, factor: str = "tfidf") -> CSRMatrix:
        """Return the "count", "tf" or "tfidf" of every stored entry of `counts`."""
        if factor == "count":
            return self.counts._replace(data=self.counts.data.astype(np.int64))
        values = np.empty(len(self.counts.data))

        def score_batch(rows: slice) -> None:
            values[self.counts.get_entry_slice(rows)] = getattr(self.score_rows(rows), factor)

        map_parallel("Scoring", score_batch, self.counts.split_batches())
        return self.counts._replace(data=values)

    def _sum_weights(self, transform: np.ufunc) -> Floats:
        def sum_batch(rows: slice) -> Floats:
            weights, offsets = self.score_rows(rows).tfidf, self.counts.slice_rows(rows).indptr
            return reduce_rows(np.add, transform(weights, out=weights), offsets)

        return np.concatenate(map_parallel("Scoring", sum_batch, self.counts.split_batches()))
