"""`top_terms`: each document's highest scores."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend.arrays import compute_row_ids, compute_row_offsets, compute_row_sizes
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import select_top_k
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.scoring.scored import ScoredCorpus, score_documents
from tfidf_nb.scoring.tables import build_document_table, build_term_column, compute_ranks
from tfidf_nb.weighting.scheme import Weighting


def build_top_terms_table(
    scored: ScoredCorpus, n: int, keep: Any = None, batches: list[slice] | None = None
) -> pd.DataFrame:
    """Return the top terms of the documents in `batches`, by default of all documents."""
    scores, counts = scored.scores, scored.scores.counts
    batches = counts.split_batches() if batches is None else batches
    max_size = min(n, counts.column_count)
    row_sizes = (compute_row_sizes(counts.slice_rows(batch).indptr) for batch in batches)
    bounds = compute_row_offsets(np.array([sizes.clip(max=max_size).sum() for sizes in row_sizes]))
    rows, rank, count = (np.empty(bounds[-1], np.int64) for _ in range(3))
    terms = np.empty(bounds[-1], np.int32)
    factors = {name: np.empty(bounds[-1]) for name in scores.factor_names}

    def fill_batch(index: int) -> None:
        batch, span = batches[index], slice(bounds[index], bounds[index + 1])
        part, batch_factors = counts.slice_rows(batch), scores.score_rows(batch)
        offsets, top_entries = select_top_k(part.indptr, batch_factors.tfidf, n)
        rows[span], rank[span] = compute_row_ids(offsets) + batch.start, compute_ranks(offsets)
        terms[span], count[span] = part.indices.take(top_entries), part.data.take(top_entries)
        for name, values in factors.items():
            values[span] = getattr(batch_factors, name).take(top_entries)

    map_parallel("Ranking", fill_batch, range(len(batches)))
    columns = {"rank": rank, "term": build_term_column(scored.terms, terms), "count": count}
    return build_document_table(scored.corpus_index.documents, rows, keep, columns | factors)


def warn_if_keyness_applies(scored: ScoredCorpus) -> None:
    """Warn if the documents are groups that share most of their words."""
    n, idf = scored.scores.fitted.n, scored.scores.fitted.idf
    if not scored.corpus_index.documents.by or n <= 1 or scored.reference is not None:
        return
    totals = scored.corpus_index.vocabulary.totals
    if (share := totals[idf == 0].sum() / totals.sum()) > 0.5:
        validation.warn_user(
            f"TF-IDF says little about these {n} groups: {share:.0%} of their words are so "
            "widespread that they score 0, however unevenly they are used. To see how the "
            "groups differ, use tn.keyness."
        )


@add_corpus_options
def top_terms(
    docs: Any,
    n: int = 10,
    *,
    weighting: str | Weighting = "textbook",
    keep: Any = None,
    reference: Any = None,
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """List each document's `n` highest-scoring terms.

    Parameters
    ----------
    n : int
        The maximum number of terms for each document.

    Returns
    -------
    DataFrame
        document, rank, term, count, tf, idf, tfidf. Ties go to the term that sorts first.

    Examples
    --------
    >>> tn.top_terms(["red red fox", "red owl"], 1)
       document  rank term  count        tf       idf     tfidf
    0         0     1  fox      1  0.333333  0.693147  0.231049
    1         1     1  owl      1  0.500000  0.693147  0.346574
    """
    n = validation.validate_integer("n", n)
    scored = score_documents(docs, weighting, options, reference)
    warn_if_keyness_applies(scored)
    return build_top_terms_table(scored, n, keep)
