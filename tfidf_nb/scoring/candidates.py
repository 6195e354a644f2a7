"""Find and rank the candidates of `match`."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tfidf_nb.backend import arrays, strings
from tfidf_nb.backend.arrays import Floats, Ints, Mask
from tfidf_nb.backend.csr import CSRMatrix, filter_entries
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.neighbors import find_nearest_neighbors, score_pairs, select_top_hits
from tfidf_nb.backend.strings import Strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.documents.documents import Documents
from tfidf_nb.scoring import match_vectors
from tfidf_nb.scoring.match_vectors import TermWeights, add_variants, transform_queries
from tfidf_nb.text.char_ngrams import CharacterAnalyzer
from tfidf_nb.text.vocabulary import TermStats, Vocabulary
from tfidf_nb.weighting.formulas import TF, get_log_function
from tfidf_nb.weighting.scheme import Weighting
from tfidf_nb.weighting.scores import CorpusSize, FittedWeighting
lazy from tfidf_nb.backend.kernels.neighbors import scan_ngrams

#: If the queries have at most this many entries, the other terms are dropped before indexing.
_MAX_FILTER_TERMS = 200
#: Queries are compared in a scan of the known rows if they have at most this many bytes.
MAX_SCANNED_QUERY_BYTES = 2000
_SCAN_BATCH_SIZE = 1 << 20


def find_matches(
    queries: CorpusIndex,
    known: CorpusIndex,
    weighting: Weighting,
    n: int,
    min_similarity: float,
    blocks: Ints | None,
) -> CSRMatrix:
    """Return each query's `n` highest cosines with the documents of `known`, in descending order.

    A query's variant from `add_variants` counts if its cosine is higher. Among cosines of 1, an
    equal text comes first. `blocks` has a code for each query and then each known document; only
    equal codes match.
    """
    query_texts, documents = queries.documents.join_texts(), known.documents
    queries, known = map(match_vectors.prepare_index, (queries, known))
    known_ids = weights = words = None
    candidates = known
    if blocks is None and (shortlist := _prefilter_known_rows(queries, known, weighting, n)):
        known_ids, weights, words = shortlist
        rows = known.documents.rows.take(known_ids)
        candidates = CorpusIndex(Documents.from_input(rows, unique=False), known.options)
    known_vectors, idf, texts_without_terms, weights = match_vectors.fit_vectors(
        candidates, weighting, weights
    )
    indexes, query_ids = add_variants(queries, known, words)
    vectors = [transform_queries(indexes, weights, texts_without_terms), known_vectors]
    if blocks is not None:
        blocks = np.append(blocks.take(query_ids), blocks[len(query_texts) :])
        vectors, terms = match_vectors.separate_blocks(vectors, blocks)
        idf = idf.take(terms)
    if len(vectors[0].indices) <= _MAX_FILTER_TERMS:
        is_query_term = np.bincount(vectors[0].indices, minlength=len(idf)) > 0
        vectors[1] = filter_entries(vectors[1], is_query_term[vectors[1].indices])
    hits = find_nearest_neighbors(vectors[0], vectors[1], idf, n, min_similarity)
    hits = _rank_hits(hits, query_ids, [query_texts, documents.join_texts(known_ids)], vectors, n)
    columns = hits.indices if known_ids is None else known_ids.take(hits.indices)
    return hits._replace(indices=columns, column_count=len(documents.labels))


def _prefilter_known_rows(
    queries: CorpusIndex, known: CorpusIndex, weighting: Weighting, n: int
) -> tuple[Ints, TermWeights, Strings] | None:
    """Return the rows of `known` that can be hits, and the weights and words of all its rows.

    The n-gram counts of `known` are several times the size of its text, so for a few queries a
    kernel scans its word counts instead: once for the idf, and once for the cosines. Returns None
    without Numba, for many queries, or if the options or the weighting need the full vectors.
    """
    analyzer, tf_formula = known.analyzer, TF[weighting.tf]
    if not (
        isinstance(analyzer, CharacterAnalyzer)
        and queries.documents.rows.texts.nbytes <= MAX_SCANNED_QUERY_BYTES
        and known.documents.group_codes is None
        and "row_form_counts" not in vars(known)
        and set(tf_formula.inputs) <= {"count", "log"}
        and weighting.norm in (None, "l1", "l2")
        and should_use_numba(ngram_bytes=known.documents.rows.texts.nbytes)
    ):
        return None
    by_word, words, ngrams, mapping = analyzer.expand_words(known.source)
    sizes, word_totals = arrays.compute_row_sizes(mapping.offsets), by_word.column_sums[0]
    included_totals = (word_totals * (mapping.codes != -1)).repeat(sizes)
    totals = np.bincount(mapping.targets, included_totals, len(ngrams)).astype(np.int64)
    if not totals.any():
        return None
    counts = np.arange(totals.max() + 1).clip(min=1)
    tf = tf_formula({"count": counts, "log": get_log_function(weighting.base)}.get)
    batches = arrays.split_batches(by_word.counts.indptr, _SCAN_BATCH_SIZE)

    def scan_rows(idf: Floats, postings: CSRMatrix) -> list[tuple[Ints, Mask]]:
        def scan_batch(rows: slice) -> tuple[Ints, Mask]:
            return scan_ngrams(by_word.counts.slice_rows(rows), mapping, tf, idf, postings, n)

        return map_parallel("Comparing", scan_batch, batches)

    idf, ids = np.zeros(len(ngrams)), np.arange(len(ngrams))
    empty_postings = CSRMatrix(
        np.zeros(len(ngrams) + 1, np.int64), np.zeros(0, np.int32), idf[:0], 0
    )
    df = np.sum([batch_df for batch_df, _ in scan_rows(idf, empty_postings)], axis=0)
    nonempty_count = int(np.count_nonzero(by_word.lengths))
    size = CorpusSize(len(by_word.lengths), nonempty_count, int(word_totals @ sizes))
    stats = TermStats(ngrams, df, ngrams, ids, totals)
    vocabulary = Vocabulary.prune_stems(stats, known.options, nonempty_count)
    fitted = FittedWeighting.fit(weighting, size, vocabulary.df, vocabulary.totals)
    weights, ids = TermWeights(vocabulary, fitted), ids[vocabulary.term_ids[:-1] >= 0]
    idf[ids] = fitted.idf
    vectors = transform_queries(add_variants(queries, known, words)[0], weights, ngrams[:0])
    postings = CSRMatrix(vectors.indptr, ids[vectors.indices], vectors.data, len(idf)).transpose()
    is_kept = np.concatenate([batch_mask for _, batch_mask in scan_rows(idf, postings)])
    is_kept[0] = True  # `NeighborIndex` needs at least one row.
    return np.flatnonzero(is_kept), weights, words


def _rank_hits(
    hits: CSRMatrix, query_ids: Ints, texts: list[Strings], vectors: list[CSRMatrix], n: int
) -> CSRMatrix:
    """Merge the hits of each query and its variant, and put equal texts first among cosines of 1.

    `texts` and `vectors` are those of the queries, then those of the known documents.
    """
    query_texts, known_texts = texts
    rows = query_ids.take(arrays.compute_row_ids(hits.indptr))
    columns, cosines, priorities = hits.indices, hits.data, np.zeros(len(rows))
    # "EUR/USD" and "USD/EUR" have equal vectors, so the search may have missed the equal text.
    has_unit_cosine = cosines >= 1
    pairs = query_texts.take(rows[has_unit_cosine]), known_texts.take(columns[has_unit_cosine])
    if len(tied := np.unique(rows[has_unit_cosine][strings.to_numpy_mask(pc.not_equal(*pairs))])):
        # Equal vectors have equal checksums, so the other known texts need no comparison.
        query_sums, known_sums = map(_sum_column_ids, vectors)
        known_ids = np.flatnonzero(np.isin(known_sums, query_sums.take(tied)))
        texts = [query_texts.take(tied), known_texts.take(known_ids)]
        for priority, keys in ((2, texts), (1, [*map(_normalize_case_and_spaces, texts)])):
            positions, equal_ids = _find_equal_pairs(keys[0], keys[1], n)
            equal_ids = known_ids.take(equal_ids)
            # Under options such as lowercase=False, equal folded texts have a lower cosine.
            has_unit_cosine = score_pairs(vectors[0], tied[positions], vectors[1], equal_ids) >= 1
            rows = np.append(rows, tied[positions][has_unit_cosine])
            columns = np.append(columns, equal_ids[has_unit_cosine])
            cosines = np.append(cosines, np.ones(has_unit_cosine.sum()))
            priorities = np.append(priorities, np.full(has_unit_cosine.sum(), priority))
    elif hits.row_count == len(query_texts):
        return hits

    order = np.lexsort((columns, -priorities, -cosines, rows))
    order = order[~pd.Index((rows * hits.column_count + columns).take(order)).duplicated()]
    offsets = rows.take(order).searchsorted(np.arange(len(query_texts) + 1))
    return select_top_hits(CSRMatrix(offsets, columns[order], cosines[order], hits.column_count), n)


def _sum_column_ids(matrix: CSRMatrix) -> Ints:
    return arrays.reduce_rows(np.add, matrix.indices.astype(np.int32, copy=False), matrix.indptr)


def _find_equal_pairs(query_texts: Strings, known_texts: Strings, n: int) -> tuple[Ints, Ints]:
    """Pair the index of each query with those of the first `n` known texts that equal it."""
    unique_texts, query_codes = strings.factorize_strings(query_texts)
    known = pd.DataFrame({"code": strings.find_indices(known_texts, unique_texts)})
    queries = pd.DataFrame({"code": query_codes}).reset_index(names="query")
    pairs = queries.merge(known.groupby("code").head(n).reset_index(names="known"))
    return pairs["query"].to_numpy(), pairs["known"].to_numpy()


def _normalize_case_and_spaces(texts: Strings) -> Strings:
    """Return `texts` in lower case, with one space between words."""
    words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.utf8_lower(texts)))
    return pc.binary_join(words, strings.to_arrow_scalar(" "))
