"""Exact copies of a text, which count as one observation."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import Floats, Ints, Mask, compute_row_sizes, reduce_rows
from tfidf_nb.backend.strings import STRING_TYPE
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.documents.table import take_texts

#: Equal texts with fewer tokens, such as "too expensive", can be independent answers.
MIN_COPY_LENGTH = 12


def find_copies(corpus_index: CorpusIndex, min_length: int = MIN_COPY_LENGTH) -> Ints:
    """Return, for each row, the index of the first row with an identical text.

    A row with fewer than `min_length` tokens maps to itself.
    """

    def find_first_rows() -> Ints:
        # Hashing every text is slow, so only rows with equal sums of term ids are compared.
        counts = corpus_index.row_form_counts.counts
        checksums = reduce_rows(np.add, counts.indices, counts.indptr).astype(np.int64)
        keys = pd.Index(checksums << 20 | compute_row_sizes(counts.indptr))
        rows = np.flatnonzero(keys.duplicated(keep=False))
        texts = take_texts(corpus_index.documents.rows.texts, rows)
        if texts.type != STRING_TYPE:
            texts = pc.binary_join(texts, pa.scalar("\x1f", texts.type.value_type))
        text_ids = pd.arrays.ArrowExtensionArray(texts).factorize(use_na_sentinel=False)[0]
        first_rows = np.arange(counts.row_count)
        first_rows[rows] = rows[np.unique(text_ids, return_index=True)[1]][text_ids]
        return first_rows

    first_rows = corpus_index.get_or_compute("first rows", find_first_rows, cache_name="copies")
    is_long = corpus_index.row_form_counts.lengths >= min_length
    return np.where(is_long, first_rows, np.arange(len(first_rows)))


def weight_copies(text_ids: Ints, is_included: Mask) -> Floats:
    """Return weights under which the included copies of a text sum to 1, and the others are 0."""
    return np.asarray(is_included / np.maximum(np.bincount(text_ids, is_included)[text_ids], 1))


def mark_distinct_rows(corpus_index: CorpusIndex, row_group_ids: Ints) -> Mask:
    """Return a mask of the rows that keeps one copy of each text in each group.

    With `by=`, the copy in the longest document is kept, regardless of the row order.
    """
    first_rows = find_copies(corpus_index)
    rows = np.flatnonzero(np.bincount(first_rows)[first_rows] > 1)
    document_ids = corpus_index.documents.map_rows_to_documents(rows)
    rows = rows[np.lexsort((document_ids, -corpus_index.lengths[document_ids]))]
    keys = row_group_ids[rows].astype(np.int64) * len(first_rows) + first_rows[rows]
    is_distinct = np.ones(len(first_rows), np.bool_)
    is_distinct[rows] = ~pd.Index(keys).duplicated()
    return is_distinct
