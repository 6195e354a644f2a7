"""`find_phrases`: the multiword expressions of a corpus."""

import math
from typing import Any, Unpack

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Floats, Ints, rank_keys
from tfidf_nb.backend.strings import to_pandas_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.scoring.ngram_counts import NgramCounter, NgramLevel, get_unigram_index
from tfidf_nb.scoring.tables import build_table
from tfidf_nb.stats.contingency import Contingency, compute_critical_g2, compute_g2
from tfidf_nb.stats.copies import find_copies
from tfidf_nb.stats.significance import ALPHA

#: Longer n-grams than phrases are counted, to detect the fragments of repeated passages.
_MAX_PHRASE_SIZE, _MAX_COUNTED_SIZE = 5, 10
#: An n-gram is a fragment if one longer n-gram contains this share of its occurrences.
_FRAGMENT_SHARE = 0.8
#: Most corpora of N tokens have n phrases that occur more often than √(N / n) divided by this.
_RARITY_DIVISOR = 16


def _score_ngrams(counter: NgramCounter, min_count: int) -> Floats:
    """Return each n-gram's lowest G² over its splits in two, or 0 if it is not a phrase."""
    levels, token_count = counter.levels, np.count_nonzero(counter.is_counted)
    is_fragment = [np.zeros(len(level.counts), np.bool_) for level in levels]

    def count_parts(size: int, starts: Ints, joint_counts: Ints) -> Ints:
        """Return the counts of the n-grams of `size` at `starts`, and mark the fragments."""
        level = levels[size - 1]
        ids = level.ids.take(level.starts.searchsorted(starts))
        is_fragment[size - 1][ids[joint_counts >= _FRAGMENT_SHARE * level.counts[ids]]] = True
        return level.counts.take(ids)

    def score_level(level: NgramLevel) -> Floats:
        size, _, _, example_starts, counts = level
        ids = np.flatnonzero(counts >= min_count)
        ids = ids[counter.is_content[example_starts[ids] + size - 1]]
        ids = ids[example_starts[ids].argsort()]  # Sorted keys make the binary searches fast.
        scores, left_sizes = np.zeros(len(counts)), np.ones(len(ids), np.int64)
        scores[ids] = np.inf if 1 < size <= _MAX_PHRASE_SIZE else 0
        for split in range(1, size):  # A split omits function words: house | representatives.
            is_split = counter.is_content.take(example_starts[ids] + split)
            for left_size in set(left_sizes[is_split].tolist()):
                split_ids = ids[is_split & (left_sizes == left_size)]
                joint, starts = counts[split_ids], example_starts[split_ids]
                left = count_parts(left_size, starts, joint)
                right = count_parts(size - split, starts + split, joint) - joint
                if size <= _MAX_PHRASE_SIZE:
                    tables = Contingency(joint, left, right, np.maximum(token_count - left, right))
                    scores[split_ids] = np.minimum(scores[split_ids], compute_g2(tables))
            left_sizes[is_split] = split + 1
        return scores

    scores = np.concatenate(map_parallel("Scoring", score_level, levels))
    return np.where(np.concatenate(is_fragment), 0, scores)


def _select_phrases(counter: NgramCounter, n: int, min_count: int) -> tuple[Ints, Floats]:
    """Return the `n` best phrases and their scores. A high `min_count` only saves time."""
    counter.count_levels(_MAX_COUNTED_SIZE, min_count)
    scores = _score_ngrams(counter, min_count)
    pair_count = int(np.count_nonzero(counter.levels[0].counts > 1)) ** 2  # Any could be repeated.
    phrases = np.flatnonzero(scores > compute_critical_g2(pair_count, ALPHA))
    starts = np.concatenate([level.example_starts for level in counter.levels])[phrases]
    phrases = phrases[counter.lexicon.has_letter[counter.stream.ids[starts]]]
    phrases = phrases[np.argsort(-scores[phrases], kind="stable")[:n]]
    if min_count > 2:
        # A phrase that is rarer than this may be missing, or be an undetected fragment.
        count = min_count / _FRAGMENT_SHARE
        max_score = 2 * count * (1 + np.log(len(counter.stream.ids) / count))
        if len(phrases) < n or scores[phrases[-1]] <= max_score:
            return _select_phrases(counter, n, 2)
    return phrases, scores[phrases]


@add_corpus_options
def find_phrases(docs: Any, n: int = 50, **options: Unpack[CorpusOptions]) -> pd.DataFrame:
    """List the expressions of two to five words, such as "house of representatives".

    Parameters
    ----------
    n : int
        The maximum number of phrases.

    Returns
    -------
    DataFrame
        rank, term, count, documents, score. `score` is the G² of the phrase's weakest split in
        two, with exact copies counted once. Chance repeats and fragments are omitted.

    Examples
    --------
    >>> tn.find_phrases(["New York is big", "We left New York", "To New York!"]).round(1)
       rank      term  count  documents  score
    0     1  new york      3          3   12.9
    """
    n = validation.validate_integer("n", n)
    index = get_unigram_index(build_corpus_index(docs, options))
    index.count_and_store_tokens()
    rows = np.arange(len(index.source))
    counter = NgramCounter(index, rows, find_copies(index) == rows)
    min_count = math.isqrt(len(counter.stream.ids) // n) // _RARITY_DIVISOR
    phrases, scores = _select_phrases(counter, n, max(min_count, 2))
    terms, starts, ids = counter.locate_ngrams(phrases)
    documents = index.documents.map_rows_to_documents(counter.stream.find_segments(starts))
    df = np.bincount(ids[rank_keys(ids * len(rows) + documents)[0]])
    table = {"rank": np.arange(1, len(phrases) + 1), "term": to_pandas_strings(terms)}
    table |= {"count": np.bincount(ids), "documents": df, "score": scores}
    return build_table(table)
