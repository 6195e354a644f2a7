"""`extract_keyphrases`: the phrases that say what each document is about."""

from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Array, Floats, Ints, Mask, mark_run_starts, sort_with_order
from tfidf_nb.backend.strings import factorize_strings, to_pandas_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import select_top_k
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.function_words import mark_filler_words
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.scoring.ngram_counts import NgramCounter, NgramLevel, get_lexicon, get_unigram_index
from tfidf_nb.scoring.tables import build_document_table
from tfidf_nb.stats.copies import mark_distinct_rows
from tfidf_nb.text.options import Options
from tfidf_nb.text.stemming import compute_token_stems

_MAX_SIZE, _MAX_WORD_BYTES, _CANDIDATES_PER_PHRASE = 4, 12, 10
#: The factors for a repeated run of content words, and for any other phrase of several words.
_PHRASE_FACTORS = 30, 2


class _WordFeatures(NamedTuple):
    """Arrays that are indexed by token id. docs/formulas.md defines the factors."""

    log_specificity: Floats
    length_factors: Ints
    head_factors: Floats
    lemma_ids: Ints
    is_filler: Mask


def _compute_word_features(index: CorpusIndex) -> _WordFeatures:
    store, vocabulary, rows = index.token_store, index.vocabulary, np.arange(len(index.source))

    def count_final_words(block: slice) -> Ints:
        stream = store.read_rows(rows[block], with_spans=False)
        columns = index.form_columns.take(stream.ids[np.roll(stream.separators > 0, -1)])
        return np.bincount(columns + 1, minlength=len(vocabulary.terms) + 1)[1:]

    # Nouns, which head most key phrases, precede punctuation more often than other words do.
    store.load_rows(rows)
    final_counts = sum(map_parallel("Reading", count_final_words, store.split_rows(rows)))
    head_factors = np.sqrt((final_counts + 0.2) / (vocabulary.totals + 1))
    size, df = vocabulary.document_count, vocabulary.df
    burstiness = (1 - size * np.expm1(-vocabulary.totals / size)) / (1 + df)  # Poisson df / df
    specificity = np.log(np.log((size + 1) / df) * (1 - df / (size + 1)) * burstiness**3) / 2
    length_factors = pc.binary_length(vocabulary.terms).to_numpy().clip(max=_MAX_WORD_BYTES) ** 2
    lemmas = compute_token_stems(pc.utf8_lower(vocabulary.terms), Options(stem="english")).stems
    lemma_ids = factorize_strings(lemmas)[1]
    by_term = specificity, length_factors, head_factors, lemma_ids
    columns = get_lexicon(index).columns
    return _WordFeatures._make(
        [*(values.take(columns) for values in by_term), mark_filler_words(index)]
    )


def _select_candidates(counter: NgramCounter, level: NgramLevel, is_run: Mask) -> Ints:
    """Return the ids in `level` that are part of a run, or repeated with a content word last."""
    size, _, _, example_starts, counts = level
    token_ids = counter.stream.ids
    if size == 1:  # A stop word is no occurrence of a word that has the same stem.
        is_term = (counter.index.form_columns >= 0).take(token_ids)
        is_valid = is_run & (level.count_occurrences(is_term) > 0)
    else:
        is_valid = is_run | (counts > 1) & counter.is_content[size - 1 :].take(example_starts)
    has_letter = counter.lexicon.has_letter.take(token_ids.take(example_starts))
    return np.flatnonzero(is_valid & has_letter)


def _score_candidates(counter: NgramCounter, documents: Ints, words: _WordFeatures) -> list[Array]:
    """Return each candidate's n-gram index, start, score and lemma ids.

    `documents` has the document of each token of `counter`.
    """
    stream, is_content, candidates, id_offset = counter.stream, counter.is_content, [], 0
    positions = np.arange(len(stream.ids)) - stream.offsets[:-1].repeat(np.diff(stream.offsets))
    is_in_run = is_content & ~words.is_filler.take(stream.ids)
    continues_run = counter.is_joined & np.append(is_in_run, False) & np.append(False, is_in_run)
    starts_run = counter.is_counted & ~continues_run[:-1]
    ends_run = counter.is_counted & ~continues_run[1:]
    run_ids = (~continues_run).cumsum(dtype=np.int32)
    counter.count_levels(_MAX_SIZE, min_count=2, groups=documents, links=continues_run)
    for level in counter.levels:
        size, starts, ids, example_starts, counts = level
        is_run = run_ids.take(example_starts) == run_ids[size - 1 :].take(example_starts)
        is_run &= is_in_run.take(example_starts)
        valid = _select_candidates(counter, level, is_run)
        min_positions = positions.take(example_starts)
        np.minimum.at(min_positions, ids, positions.take(starts))
        start_counts = level.count_occurrences(starts_run)
        end_counts = level.count_occurrences(ends_run[size - 1 :])
        frequencies = (np.minimum(start_counts, end_counts) + counts.clip(max=2) / 2).take(valid)

        # A candidate's first word replaces its function words, and its last word pads it.
        tokens = example_starts.take(valid) + np.arange(size)[:, None]
        token_ids = stream.ids.take(np.where(is_content.take(tokens), tokens, tokens[0]))
        lemma_ids = words.lemma_ids.take(token_ids).take(range(_MAX_SIZE), axis=0, mode="clip")
        scores = frequencies**1.5 / (min_positions.take(valid) + 10) ** 1.25
        scores *= np.exp(words.log_specificity.take(token_ids).mean(axis=0))
        length_factors = words.length_factors.take(token_ids).min(axis=0)
        scores *= length_factors * words.head_factors.take(token_ids[-1])
        if size > 1:
            scores *= frequencies * np.where((is_run & (counts > 1))[valid], *_PHRASE_FACTORS)
        candidates.append((valid + id_offset, tokens[0], scores, lemma_ids))
        id_offset += len(counts)
    return [np.hstack(parts) for parts in zip(*candidates, strict=True)]


def _rank_distinct(offsets: Ints, lemma_ids: Ints, n: int) -> Ints:
    """Rank each document's first `n` candidates that are not near repeats; the others get 0.

    `offsets` delimits the documents. A near repeat's column of `lemma_ids` is a subset or a
    superset of a ranked candidate's.
    """
    # A bit set of each candidate's lemmas, modulo 64, rules out most pairs in one comparison.
    bit_sets = np.bitwise_or.reduce(np.int64(1) << (lemma_ids & 63))
    ranks, remaining, rank = np.zeros(offsets[-1], np.int64), np.arange(offsets[-1]), 0
    while len(remaining) and (rank := rank + 1) <= n:
        bounds = np.unique(remaining.searchsorted(offsets))  # Those of the unfinished documents.
        best, sizes = remaining.take(bounds[:-1]), np.diff(bounds)
        ranks[best] = rank
        is_repeat = (bit_sets.take(remaining) & bit_sets.take(best).repeat(sizes)) != 0
        pairs = is_repeat.nonzero()[0]
        best_ids = lemma_ids.take(best.repeat(sizes).take(pairs), axis=1)
        is_equal = lemma_ids.take(remaining.take(pairs), axis=1)[:, None] == best_ids
        is_repeat[pairs] = is_equal.any(axis=0).all(axis=0) | is_equal.any(axis=1).all(axis=0)
        remaining = remaining[~is_repeat]
    return ranks


def rank_keyphrases(
    corpus_index: CorpusIndex, n: int, document: int | None = None, keep: Any = None
) -> pd.DataFrame:
    """Return the result of `extract_keyphrases` for all documents, or for the one at `document`."""
    index = get_unigram_index(corpus_index)
    index.count_and_store_tokens()
    features = index.get_or_compute("features", partial(_compute_word_features, index), "lexicon")
    row_documents = index.documents.map_rows_to_documents(np.arange(len(index.source)))
    is_distinct = mark_distinct_rows(index, row_documents)

    def extract_block(rows: Ints) -> tuple[Any, ...]:
        counter = NgramCounter(index, rows, is_distinct.take(rows))
        token_documents = row_documents.take(rows).repeat(np.diff(counter.stream.offsets))
        ngrams, starts, scores, lemma_ids = _score_candidates(counter, token_documents, features)
        documents, order = sort_with_order(token_documents.take(starts))
        offsets = np.append(mark_run_starts(documents).nonzero()[0], len(documents))
        offsets, top = select_top_k(offsets, scores.take(order), _CANDIDATES_PER_PHRASE * n)
        documents, top = documents.take(top), order.take(top)
        ranks = _rank_distinct(offsets, lemma_ids.take(top, axis=1), n)
        documents, top, ranks = documents[ranks > 0], top[ranks > 0], ranks[ranks > 0]
        terms, _, ids = counter.locate_ngrams(ngrams.take(top))
        return terms, documents, ranks, np.bincount(ids), scores.take(top)

    if document is None:
        documents, rows = sort_with_order(row_documents)
        splits = [block.start for block in index.token_store.split_rows(rows, scale=0.2)]
        blocks = np.split(rows, np.unique(documents.searchsorted(documents[splits]))[1:])
    else:
        blocks = [np.flatnonzero(row_documents == document)]
    term_chunks, *arrays = zip(*map_parallel("Extracting", extract_block, blocks), strict=True)
    terms = to_pandas_strings(pa.chunked_array(term_chunks))
    documents, ranks, counts, scores = map(np.concatenate, arrays)
    columns = {"rank": ranks, "term": terms, "count": counts, "score": scores}
    return build_document_table(index.documents, documents, keep, columns)


@add_corpus_options
def extract_keyphrases(
    docs: Any, n: int = 10, *, keep: Any = None, **options: Unpack[CorpusOptions]
) -> pd.DataFrame:
    """List the phrases of one to four words that say what each document is about.

    Parameters
    ----------
    n : int
        The maximum number of phrases for each document.

    Returns
    -------
    DataFrame
        document, rank, term, count, score. No term contains another of the same document.
        `score` favors phrases that are repeated, early and specific to the document.

    Examples
    --------
    >>> tn.extract_keyphrases(["Sea salt is best, so buy sea salt."], n=1)[["term", "count"]]
           term  count
    0  sea salt      2
    """
    n = validation.validate_integer("n", n)
    return rank_keyphrases(build_corpus_index(docs, options), n, keep=keep)
