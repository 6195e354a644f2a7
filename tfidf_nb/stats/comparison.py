"""The group comparison behind `keyness`, its plots, the report and the explorer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Array, Floats, Ints, Mask, compute_row_ids, concatenate_ranges
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import select_top_k
from tfidf_nb.corpus.function_words import find_skipped_terms
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.scoring.tables import build_table, build_term_column, compute_ranks
from tfidf_nb.stats.contingency import compute_log_odds, compute_log_ratio
from tfidf_nb.stats.sample import Sample, build_samples, resolve_observations
from tfidf_nb.stats.significance import ALPHA, find_significant_entries

#: The default unit is documents if there are more than this many, of at most this median length.
_MIN_DOCUMENT_COUNT, _MAX_MEDIAN_LENGTH = 30, 300
#: A term is dispersed if most of a group's documents overuse it, or at least this many and 25%.
_DISPERSED_DOCUMENT_COUNT = 10


def choose_count_unit(corpus_index: CorpusIndex, group_ids: Ints) -> str:
    """Return "documents" for many short observations, with a group of several; else "words"."""
    group_ids, lengths = resolve_observations(corpus_index, group_ids)
    lengths, group_ids = lengths[lengths > 0], group_ids[(lengths > 0) & (group_ids >= 0)]
    has_replicates = np.bincount(group_ids).max(initial=0) > 1
    has_many_rows = has_replicates and len(lengths) > _MIN_DOCUMENT_COUNT
    return "documents" if has_many_rows and np.median(lengths) <= _MAX_MEDIAN_LENGTH else "words"


def compare_groups(
    corpus_index: CorpusIndex,
    group_ids: Ints,
    n: int | None = None,
    *,
    method: str = "dispersion",
    count: str | None = None,
    selected_groups: Sequence[int] | None = None,
) -> pd.DataFrame:
    """Compare each group with all the others, and return its top `n` terms.

    `group_ids` is as for `resolve_observations`; -1 excludes an observation. `selected_groups`
    limits the rows returned, and changes no statistic. `count` is the unit of `score` (by default
    from `choose_count_unit` for "dispersion") and, if it is given, of the counts and `log_ratio`.

    The columns are those of `keyness`, with ids in `group`; each term's `column`; `size` and
    `size_elsewhere`, the denominators of the counts; and `is_key`, which marks the key terms.
    """
    validation.validate_choice("method", method, ("dispersion", "g2", "log_odds"))
    count_unit = score_unit = "words" if count is None else count
    validation.validate_choice("count", count_unit, ("words", "documents"))
    if method == "dispersion" and count is None:
        score_unit = choose_count_unit(corpus_index, group_ids)
    sample, deduplicated = build_samples(corpus_index, group_ids)
    if method == "dispersion" and not sample.has_replicates:
        method = "g2"
    matrix = sample.by_group["documents"].matrix
    is_content = ~find_skipped_terms(corpus_index).mask
    is_significant = find_significant_entries(sample, deduplicated, ALPHA)
    all_scores = _score_entries(sample, deduplicated, method, score_unit)
    is_dispersed = np.zeros_like(is_significant)
    if method == "dispersion" and score_unit == "words":
        is_dispersed = _mark_dispersed_entries(deduplicated)
    # One or two documents among many do not represent their group.
    min_document_counts = 1 + (deduplicated.sizes >= 5) + (deduplicated.sizes >= 30)
    entry_counts = np.diff(matrix.indptr)
    if selected_groups is not None:
        entry_counts *= np.isin(np.arange(sample.group_count), selected_groups)

    def rank_batch(rows: slice) -> dict[str, Array]:
        offsets, entries = concatenate_ranges(matrix.indptr[rows], entry_counts[rows])
        scores = all_scores.take(entries)
        is_key = (scores > 0) & is_content.take(matrix.indices.take(entries))
        distinct_frequencies = deduplicated.by_group["documents"].matrix.data.take(entries)
        is_key &= distinct_frequencies >= min_document_counts[rows].repeat(entry_counts[rows])
        sort_keys = scores
        if method == "dispersion":
            priorities = is_key * np.where(is_significant[entries], 3, 1 + is_dispersed[entries])
            # G² is at most 2 ln 2 times the table's total, so this keeps the tiers apart.
            sort_keys = scores + priorities * (2.0 * sample.by_group[score_unit].sizes.sum())
        offsets, top = select_top_k(offsets, sort_keys, n or matrix.column_count)
        entries = entries.take(top)
        tables = sample.by_group[count_unit].build_tables(entries)
        return {
            "group": compute_row_ids(offsets) + rows.start,
            "rank": compute_ranks(offsets),
            "column": matrix.indices.take(entries),
            "count": tables.target_count,
            "count_elsewhere": tables.reference_count,
            "documents": matrix.data.take(entries).astype(np.int64),
            "score": scores.take(top),
            "log_ratio": compute_log_ratio(tables),
            "significant": is_significant.take(entries),
            "size": tables.target_size,
            "size_elsewhere": tables.reference_size,
            "is_key": is_key.take(top),
        }

    parts = map_parallel("Comparing", rank_batch, matrix.split_batches())
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns["term"] = build_term_column(corpus_index.vocabulary.terms, columns["column"])
    return build_table(columns)


def _score_entries(sample: Sample, deduplicated: Sample, method: str, unit: str) -> Floats:
    """Return the score of each entry of `by_group`, by `method`."""
    counts = sample.by_group[unit]
    if method == "log_odds":
        corpus_size, binomial = int(counts.totals.sum()), unit == "documents"
        return counts.map_tables(lambda tables: compute_log_odds(tables, corpus_size, binomial))
    if method == "g2":
        return counts.g2
    # "dispersion" is G² without copies, or 0 where copies or document lengths decide its sign.
    scores = deduplicated.by_group[unit].g2
    for other_counts in {counts, sample.by_group["words"]} - {deduplicated.by_group[unit]}:
        directions = other_counts.map_tables(lambda tables: tables.direction)
        scores = np.where(scores * directions > 0, scores, 0)
    return scores


def _mark_dispersed_entries(sample: Sample) -> Mask:
    """Mark the entries of `by_group` whose term has a high rate in enough of the group's texts."""
    matrix = sample.by_group["documents"].matrix
    min_counts = np.minimum(sample.sizes // 2 + 1, _DISPERSED_DOCUMENT_COUNT)
    min_counts = np.maximum(min_counts, -(-sample.sizes // 4))
    min_counts = min_counts.take(compute_row_ids(matrix.indptr))
    is_dispersed: Mask = matrix.data >= min_counts
    if len(entries := is_dispersed.nonzero()[0]):
        high_counts = sample.sum_rates(entries, np.greater)[0].target_count
        is_dispersed[entries] = high_counts >= min_counts[entries]
    return is_dispersed
