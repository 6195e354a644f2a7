"""The display order and titles of groups, for the plots, the report and the explorer."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tfidf_nb.backend.arrays import Ints
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.display.formatting import format_cell_value, format_short_label
from tfidf_nb.documents.grouping import ensure_list
from tfidf_nb.documents.ordering import sort_groups
from tfidf_nb.validation import format_suggestion, format_value, format_values


class Groups(NamedTuple):
    """Groups in display order. Passing `codes` as `groups` compares them in that order."""

    #: Each document's group, as an index into the lists below.
    codes: Ints
    labels: list[Any]
    #: The labels formatted for display, such as "rating 5" for 5.
    titles: list[str]
    #: The number of documents in each group; with `by=`, of rows.
    sizes: Ints

    def find_indices(self, requested: Any, argument: str) -> list[int]:
        """Return the indices of the `requested` label or labels. `argument` is named in errors."""
        is_single_label = isinstance(requested, tuple) and isinstance(self.labels[0], tuple)
        labels = pd.Index(self.labels, tupleize_cols=False)
        indices = []
        for label in [requested] if is_single_label else ensure_list(requested):
            if not (isinstance(label, Hashable) and label in labels):
                suggestion = format_suggestion(label, labels[:20_000])
                problem = f"{argument}={format_value(label)} is not a group.{suggestion}"
                raise ValueError(f"{problem} The groups are {format_values(labels)}.")
            indices += np.atleast_1d(np.arange(len(labels))[labels.get_loc(label)]).tolist()
        if not indices:
            problem = f"{argument}={format_value(requested)} is empty."
            raise ValueError(f"{problem} Name at least one group.")
        return list(dict.fromkeys(indices))


def build_ordered_groups(corpus_index: CorpusIndex, groups: Any) -> Groups:
    """Return the groups in the order of `sort_groups`, with their titles and sizes."""
    documents = corpus_index.documents
    codes, labels, key_values = sort_groups(documents, groups)
    for format_text in (format_short_label, str):  # Truncation can make distinct labels equal.
        parts = [[_format_title(key.name, x, format_text) for x in key] for key in key_values]
        titles = [", ".join(title_parts) for title_parts in zip(*parts, strict=True)]
        if len(set(titles)) == len(titles):
            break
    return Groups(codes, labels.tolist(), titles, np.bincount(documents.broadcast_to_rows(codes)))


def _format_title(name: Any, value: Any, format_text: Callable[[str], str]) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "no value" if name is None else f"no {name}"
    if isinstance(value, str):
        return format_text(value) if value.strip() else "(blank)"
    return format_cell_value(value) if name is None else f"{name} {format_cell_value(value)}"
