"""`trend`: term frequencies or groups' shares along a metadata column, such as the date."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Array, Ints
from tfidf_nb.backend.strings import to_arrow_strings
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import Term, look_up_required_terms
from tfidf_nb.documents.binning import Bins, bin_documents
from tfidf_nb.documents.ordering import sort_groups
from tfidf_nb.scoring.scored import ScoredCorpus, score_documents
from tfidf_nb.scoring.tables import build_label_column, build_table, build_term_column
from tfidf_nb.scoring.term_scores import TermScores
from tfidf_nb.validation import format_value
from tfidf_nb.weighting.scheme import Weighting


def compute_bin_measures(scored: ScoredCorpus, terms: list[Term], bins: Bins) -> dict[str, Array]:
    """Return "count", "rate" and "tfidf", each as an array of bins by terms.

    An empty bin has NaN for its rate and its mean score.
    """
    counts, scores = np.zeros((2, len(bins.labels), len(terms)))
    for term_index, term in enumerate(terms):
        term_scores = TermScores(scored, term)
        counts[:, term_index] = bins.sum_by_bin(term_scores.counts, term_scores.rows)
        scores[:, term_index] = bins.sum_by_bin(term_scores.factors.tfidf, term_scores.rows)
    token_counts, sizes = bins.sum_by_bin(scored.corpus_index.lengths)[:, None], bins.sizes[:, None]
    with np.errstate(invalid="ignore"):
        rates, mean_scores = 1000 * counts / token_counts, scores / sizes
    return {"count": counts.astype(np.int64), "rate": rates, "tfidf": mean_scores}


def validate_series(terms: Any, groups: Any) -> None:
    """Raise TypeError unless exactly one of `terms` and `groups` is given."""
    if (terms is None) == (groups is None):
        raise TypeError("Pass either terms= to follow words or groups= to follow shares, not both.")


def count_group_documents(group_ids: Ints, bins: Bins) -> tuple[Ints, Ints]:
    """Return the ids of the groups that are in `bins`, and their sizes as bins by groups."""
    indices, codes = np.unique(group_ids[bins.codes >= 0], return_inverse=True)
    cells = bins.codes[bins.codes >= 0] * len(indices) + codes
    counts = np.bincount(cells, minlength=len(bins.labels) * len(indices))
    return indices, counts.reshape(len(bins.labels), -1)


@add_corpus_options
def trend(
    docs: Any,
    terms: Any = None,
    over: Any = None,
    *,
    groups: Any = None,
    freq: str | float | None = None,
    weighting: str | Weighting = "textbook",
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Follow terms or groups along a column, such as the date. `tn.plot.trend` draws this table.

    Documents with the same value, or in the same interval of `freq`, form one bin. Dates and
    numbers in text are parsed, categories keep their order, and other text keeps the corpus's.
    Blank documents and those with a missing value are excluded.

    Parameters
    ----------
    terms : str, list or dict, optional
        Words, phrases such as "united states", or patterns such as "farm*", where * stands for
        any letters. {"name": [...], ...} adds each list up as one term. Omit it with `groups`.

    Returns
    -------
    DataFrame
        A column named as `over`, then term, documents, count, rate, tfidf. `documents` is the size
        of the bin, with or without the term; `rate` is the occurrences per 1,000 of its words; and
        `tfidf` is its mean score. An empty bin has a missing rate and score. With `groups`, the
        columns after the first are group, documents and share, which sums to 1 in each bin.

    Examples
    --------
    >>> table = pd.DataFrame({"year": [1991, 1995, 2004], "text": ["tax cut", "no tax", "war"]})
    >>> tn.trend(table, "tax", "year", freq=10)
       year term  documents  count   rate     tfidf
    0  1990  tax          2      2  500.0  0.202733
    1  2000  tax          1      0    0.0  0.000000
    """
    validate_series(terms, groups)
    scored = score_documents(docs, weighting, options, needs_idf=False)
    bins = bin_documents(scored.corpus_index.documents, scored.corpus_index.lengths, over, freq)
    if groups is not None:
        group_ids, group_labels, _ = sort_groups(scored.corpus_index.documents, groups)
        indices, counts = count_group_documents(group_ids, bins)
        bin_indices, positions = np.divmod(np.arange(counts.size), len(indices))
        columns: dict[str, Any] = {
            "group": build_label_column(group_labels, indices[positions]),
            "documents": counts.ravel(),
            "share": pd.Series(counts.ravel()) / bins.sizes[bin_indices],
        }
    else:
        series = look_up_required_terms(scored.corpus_index, terms)
        bin_indices, positions = np.divmod(np.arange(len(bins.labels) * len(series)), len(series))
        labels = to_arrow_strings([term.label for term in series])
        measures = compute_bin_measures(scored, series, bins)
        columns = {
            "term": build_term_column(labels, positions),
            "documents": bins.sizes[bin_indices],
            **{name: values.ravel() for name, values in measures.items()},
        }
    name = "over" if bins.labels.name is None else bins.labels.name
    if name in columns:
        raise ValueError(
            f"over={format_value(name)} has the name of a column of the result. "
            "Rename it in your DataFrame first."
        )
    return build_table({name: bins.labels.array.take(bin_indices), **columns})
