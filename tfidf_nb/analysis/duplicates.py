"""`duplicates`: groups of near-copies, each around one representative."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend.arrays import compute_row_sizes
from tfidf_nb.backend.representatives import assign_representatives
from tfidf_nb.backend.strings import take_strings_parallel, to_pandas_strings
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.documents.fields import read_blocks, validate_weights
from tfidf_nb.scoring import matching
from tfidf_nb.scoring.linkage import Linker, attach_weights, needs_linker
from tfidf_nb.scoring.match_vectors import fit_vectors, prepare_index, separate_blocks
from tfidf_nb.scoring.tables import build_label_column
from tfidf_nb.weighting.scheme import Weighting, resolve_weighting

_DEFAULTS: frozendict[str, Any] = frozendict(strip_accents=True, symbols=True)


def duplicates(
    docs: Any,
    min_similarity: float = 0.8,
    *,
    on: Any = None,
    weights: Any = None,
    block: Any = None,
    weighting: str | Weighting = "sublinear",
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Put near-copies into groups, and choose a central member to represent each group.

    Documents are compared by the cosine of their words, and the search is exact. For names,
    pass `characters=3`. Equal texts share a group, but each blank or missing text is alone.

    Parameters
    ----------
    min_similarity : float above 0, up to 1
        How similar each document must be to its representative. Groups therefore never chain.
    on : column name or list, optional
        The columns to compare, as in `match`: text by character trigrams, numbers and dates by
        their difference. On several, near-copies are sought among each row's best candidates.
    weights : dict or list, optional
        A weight for each column of `on`. By default they are learned; see `.attrs["weights"]`.
    block : column name or list, optional
        Columns that must be equal within a group. A row with one of them missing is alone.
    clean : bool
        Read the text as its reader sees it, without HTML tags and entities. Here links and e-mail
        addresses always count, since they may be all that tells two texts apart.
    symbols : bool
        Count emoji and, with `clean`, currency signs, operators and arrows, so that $100 differs
        from €100.

    Returns
    -------
    DataFrame
        document, text, representative, representative_text, similarity, size: a row for each
        document, in order and with the index of `docs`. One with no duplicate represents itself,
        so the rows where `document` equals `representative` are those to keep. The texts are cut
        at 200 characters.

    Examples
    --------
    >>> groups = tn.duplicates(["Acme Tools", "Birch Foods", "ACME tools."])
    >>> groups[["text", "representative", "size"]]
              text  representative  size
    0   Acme Tools               0     2
    1  Birch Foods               1     1
    2  ACME tools.               0     2
    """
    min_similarity = validation.validate_number("min_similarity", min_similarity, 0, 1)
    if not min_similarity:
        raise ValueError(
            "min_similarity=0 would make every document a duplicate of every other. "
            "Use a number above 0, such as 0.8."
        )
    weighting, inputs, linker = resolve_weighting(weighting), [docs], None
    defaults = _DEFAULTS if on is None else _DEFAULTS | {"characters": 3}
    term_options = matching.resolve_options(docs, options, defaults)
    fields = matching.select_fields(inputs, on, options, term_options)
    weights = validate_weights(weights, list(fields))
    corpus_index = build_corpus_index(inputs[0], options, term_options)
    documents, texts = corpus_index.documents, matching.truncate_texts(corpus_index.documents)
    blocks = read_blocks(block, [documents])
    if len(texts) and needs_linker(fields):
        linker = Linker([*fields.values()], 0, blocks, weights, term_options, weighting)
        assignments, cosines = linker.group_rows(min_similarity)
    else:
        matrix, idf, _, _ = fit_vectors(prepare_index(corpus_index), weighting)
        if blocks is not None:
            (matrix,), terms = separate_blocks([matrix], blocks)
            idf = idf.take(terms)
        assignments, cosines = assign_representatives(matrix, idf, min_similarity)
        blank_rows = np.flatnonzero(compute_row_sizes(matrix.indptr) == 0)
        assignments[blank_rows] = blank_rows
    columns = {
        "text": to_pandas_strings(texts),
        "representative": build_label_column(documents.labels, assignments),
        "representative_text": to_pandas_strings(take_strings_parallel(texts, assignments)),
        "similarity": cosines.clip(min_similarity, 1),
        "size": np.bincount(assignments).take(assignments),
    }
    table = matching.build_aligned_table(documents, np.arange(len(assignments)), columns)
    attach_weights(table, fields, linker)
    return table


duplicates = add_corpus_options(duplicates, **_DEFAULTS)
