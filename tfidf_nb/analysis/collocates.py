"""`find_collocates`: the words that occur near a term more than elsewhere."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Ints, concatenate_ranges
from tfidf_nb.backend.csr import build_count_matrix
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import compile_term, find_term_rows, look_up_term
from tfidf_nb.corpus.occurrences import Occurrences, find_occurrences
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.scoring.ngram_counts import get_lexicon, get_unigram_index
from tfidf_nb.scoring.tables import build_table, build_term_column
from tfidf_nb.stats.contingency import compute_g2, compute_log_ratio
from tfidf_nb.stats.copies import find_copies
from tfidf_nb.stats.sample import Sample
from tfidf_nb.stats.significance import ALPHA, find_significant_entries
from tfidf_nb.text.tokenizer import Separator


def _find_windows(occurrences: Occurrences, window: int) -> list[Ints]:
    """Return the disjoint token indices to the left of the matches, in them, and to their right.

    A token between two matches belongs to the nearer one, or to the first if it is equidistant.
    """
    stream, first, ends = occurrences.stream, occurrences.first, occurrences.last + 1
    bounds = np.append(stream.separators >= Separator.PARAGRAPH.value, True).nonzero()[0]
    paragraphs = bounds.searchsorted(first, "right")
    left = np.maximum(first - np.int64(window), bounds.take(paragraphs - 1))
    right = np.minimum(ends + np.int64(window), bounds.take(paragraphs))
    pairs = (paragraphs[1:] == paragraphs[:-1]).nonzero()[0]
    ends[pairs] = np.minimum(ends[pairs], first[pairs + 1])  # A phrase can overlap itself.
    midpoints = (ends[pairs] + first[pairs + 1] + 1) // 2
    right[pairs] = np.minimum(right[pairs], midpoints)
    left[pairs + 1] = np.maximum(left[pairs + 1], midpoints)
    spans = (left, first), (first, ends), (ends, right)
    return [concatenate_ranges(start, end - start)[1] for start, end in spans]


def rank_collocates(
    corpus_index: CorpusIndex, term: Any, n: int, window: int = 5
) -> tuple[pd.DataFrame, bool]:
    """Return the result of `find_collocates`, and whether its collocates are significant."""
    index = get_unigram_index(corpus_index)
    query_term = look_up_term(index, term)
    if query_term.exclusion_reason:
        raise ValueError(query_term.exclusion_reason)
    pattern, rows = compile_term(index, query_term), find_term_rows(index, query_term)
    store, terms = index.token_store, index.vocabulary.terms
    is_copy = find_copies(index) != np.arange(len(index.source))

    def count_columns(token_ids: Ints, weights: Ints | None = None) -> Ints:
        shifted_columns = index.form_columns.take(token_ids) + 1
        return np.bincount(shifted_columns, weights, len(terms) + 1)[1:].astype(np.int64)

    def count_block(block_rows: Ints) -> Ints:
        stream = store.read_rows(block_rows, with_spans=pattern.has_punctuation)
        windows = _find_windows(find_occurrences(stream, pattern), window)
        return np.array([count_columns(stream.ids.take(tokens)) for tokens in windows])

    def count_windows(selected_rows: Ints) -> Ints:
        blocks = [selected_rows[block] for block in store.split_rows(selected_rows)]
        return sum(map_parallel("Counting", count_block, blocks), np.zeros((3, len(terms)), int))

    left, within, right = counts = count_windows(rows[~is_copy[rows]])
    copies = index.row_form_counts.counts.take_rows(is_copy.nonzero()[0])
    totals = index.vocabulary.totals - count_columns(copies.indices, copies.data)
    by_group = np.array([left + right, totals - left - within - right])
    groups, columns = by_group.nonzero()
    matrix = build_count_matrix(groups, columns, by_group[groups, columns], by_group.shape)
    sample, entries = Sample(matrix, np.arange(2), 2), np.flatnonzero(groups == 0)
    tables = sample.by_group["words"].build_tables(entries)
    scores, is_content = compute_g2(tables), np.isin(columns[entries], get_lexicon(index).columns)
    entries = entries[is_content & (tables.target_count > 1) & (scores > 0)]
    top = entries[np.argsort(-scores[entries], kind="stable")]
    significant = top[find_significant_entries(sample, sample, ALPHA)[top]]
    top = top[scores[top] >= scores[significant].min()][:n] if len(significant) else top[:n]
    left, _, right = (counts + count_windows(rows[is_copy[rows]]))[:, columns[top]]
    table = {"rank": np.arange(1, len(top) + 1), "term": build_term_column(terms, columns[top])}
    table |= {"count": left + right, "count_left": left, "count_right": right}
    table |= {"log_ratio": compute_log_ratio(tables)[top], "score": scores[top]}
    return build_table(table), len(significant) > 0


@add_corpus_options
def find_collocates(
    docs: Any, term: Any, n: int = 20, *, window: int = 5, **options: Unpack[CorpusOptions]
) -> pd.DataFrame:
    """List the words that occur near a term significantly more than elsewhere.

    Parameters
    ----------
    n : int
        The maximum number of collocates. If none is significant, the best come with a warning.
    window : int
        The number of words on each side of the term, within its paragraph, that count as near.

    Returns
    -------
    DataFrame
        rank, term, count, count_left, count_right, log_ratio, score. The counts are of occurrences
        near the term. `score` is G², and `log_ratio` is log2(rate near / rate elsewhere); both
        count exact copies once. Function words, and words that are near only once, are omitted.

    Examples
    --------
    >>> tn.find_collocates(["strong tea", "fast car"] * 9, "tea").round(1)
       rank    term  count  count_left  count_right  log_ratio  score
    0     1  strong      9           9            0        5.2   34.4
    """
    n = validation.validate_integer("n", n)
    window = min(validation.validate_integer("window", window), 2**31)
    table, is_significant = rank_collocates(build_corpus_index(docs, options), term, n, window)
    if len(table) and not is_significant:
        problem = f"No collocate of term={validation.format_value(term)} is significant"
        validation.warn_user(f"{problem}, so these may be chance. Try a more frequent term.")
    return table
