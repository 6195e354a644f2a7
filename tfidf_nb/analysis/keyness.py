"""`keyness`: the terms that distinguish each group from the other groups."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Ints
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.scoring.tables import build_label_column
from tfidf_nb.stats.comparison import compare_groups
from tfidf_nb.validation import format_value, validate_integer

_STATISTICS = ("count", "count_elsewhere", "documents", "score", "log_ratio", "significant")


def find_nonempty_groups(corpus_index: CorpusIndex, group_ids: Ints, groups: Any) -> Ints:
    """Return the ids of the groups with text. Raise ValueError if `groups` has fewer than two."""
    _ = corpus_index.vocabulary  # A corpus with no terms has a more specific error.
    nonempty_ids = np.bincount(group_ids, corpus_index.lengths).nonzero()[0]
    if len(nonempty_ids) < 2:
        raise ValueError(
            f"groups={format_value(groups)} makes only one group with any text, and a comparison "
            "needs two. Add documents, or choose a column with two or more values."
        )
    return nonempty_ids


def build_keyness_table(
    corpus_index: CorpusIndex, groups: Any, n: int | None, **scoring: Any
) -> pd.DataFrame:
    """Return the result of `keyness` for an indexed corpus. `scoring` is `method` and `count`."""
    labels = corpus_index.documents.labels
    group_ids: Ints = np.arange(len(labels))
    if groups is not None:
        group_ids, labels = corpus_index.documents.factorize_groups("groups", groups)
    find_nonempty_groups(corpus_index, group_ids, groups)
    table = compare_groups(corpus_index, group_ids, n, **scoring)
    table["group"] = build_label_column(labels, table["group"].to_numpy())
    return table[["group", "rank", "term", *_STATISTICS]]


@add_corpus_options
def keyness(
    docs: Any,
    groups: Any = None,
    n: int | None = None,
    *,
    method: str = "dispersion",
    count: str | None = None,
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Rank each group's terms by how much more it uses them than the other groups do.

    Parameters
    ----------
    groups : column name, list of them, Series, or the table from `topics`, optional
        The group that each document is in. By default each document is a group.
    n : int, optional
        The number of terms for each group. By default all that it contains.

    Returns
    -------
    DataFrame
        group, rank, term, count, count_elsewhere, documents, score, log_ratio, significant.
        `documents` is the number of the group's documents (with `by`, rows) that contain the term.
        `log_ratio` is the base-2 logarithm of the ratio of the two rates. A negative score means
        underuse. `significant` is corrected for the number of terms and groups.

    Examples
    --------
    >>> tn.keyness({"A": "tax tax tax war", "B": "tax war war war"}, n=1)[["group", "term"]]
      group term
    0     A  tax
    1     B  war
    """
    n = None if n is None else validate_integer("n", n)
    corpus_index = build_corpus_index(docs, options)
    return build_keyness_table(corpus_index, groups, n, method=method, count=count)
