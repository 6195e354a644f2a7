"""The unit vectors that `match` and `duplicates` compare."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Floats, Ints, compute_row_offsets, compute_row_sizes
from tfidf_nb.backend.csr import CSRMatrix, filter_entries, remap_columns_if_needed, stack_rows
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.documents.documents import Documents
from tfidf_nb.scoring.scored import ScoredCorpus
from tfidf_nb.scoring.vectors import get_vector_index, normalize_rows
from tfidf_nb.text.char_ngrams import CharacterAnalyzer
from tfidf_nb.text.markup import clean_text
from tfidf_nb.text.rewriting import rewrite_texts
from tfidf_nb.text.vocabulary import Vocabulary
from tfidf_nb.weighting.scheme import Weighting
from tfidf_nb.weighting.scores import FittedWeighting


class TermWeights(NamedTuple):
    """The terms of the known documents, and their idf."""

    vocabulary: Vocabulary
    fitted: FittedWeighting


class MatchVectors(NamedTuple):
    """Document vectors, and the idf of each of their columns."""

    rows: CSRMatrix
    idf: Floats
    #: The distinct nonblank texts with no weighted term. Their columns follow those of the terms.
    texts_without_terms: strings.Strings
    #: None if no document has a term.
    weights: TermWeights | None


def prepare_index(corpus_index: CorpusIndex) -> CorpusIndex:
    """Return an index of the texts after `rewrite_texts`, if `clean` applies to them."""
    documents, options = corpus_index.documents, corpus_index.options
    original = documents.rows.texts
    if not corpus_index.removes_markup or (texts := rewrite_texts(original, options)) is original:
        return corpus_index
    return CorpusIndex(replace(documents, rows=replace(documents.rows, texts=texts)), options)


def add_variants(
    queries: CorpusIndex, known: CorpusIndex, known_words: strings.Strings | None = None
) -> tuple[list[CorpusIndex], Ints]:
    """Return `queries`, then any variants of them, and the query of each of their documents.

    A query whose adjacent words form one word of `known` has a variant with those words joined.
    """
    query_ids, analyzer = np.arange(len(queries.documents.labels)), known.analyzer
    if not (
        isinstance(analyzer, CharacterAnalyzer) and known.removes_markup & queries.removes_markup
    ):
        return [queries], query_ids
    known_words = known_words or analyzer.list_words(known.source, known.row_form_counts)
    texts = pa.chunked_array([queries.documents.join_texts()])
    variant_ids, variants = analyzer.join_compounds(texts, known_words)
    if not len(variant_ids):
        return [queries], query_ids
    documents = Documents.from_input(pd.Series(strings.to_pandas_strings(variants)))
    return [queries, CorpusIndex(documents, known.options)], np.append(query_ids, variant_ids)


def fit_vectors(
    corpus_index: CorpusIndex, weighting: Weighting, weights: TermWeights | None = None
) -> MatchVectors:
    """Return unit vectors under `weights` or the corpus's own. A blank document has no entry."""
    if weights is None and corpus_index.term_stats.df.any():
        scored = ScoredCorpus.from_corpus(corpus_index, weighting)
        rows = get_vector_index(scored, cosine=True).vectors
        weights = TermWeights(corpus_index.vocabulary, scored.scores.fitted)
        empty = np.flatnonzero(compute_row_sizes(rows.indptr) == 0)
    else:
        rows, empty = _apply_weights(corpus_index, weights)
    texts, codes = strings.factorize_strings(_trim_texts(corpus_index, empty))
    cleaned = strings.to_arrow_strings([*map(clean_text, texts.to_pylist())])
    texts_without_terms = texts.filter(strings.match_regex(cleaned, r"[^\pZ\pC]"))
    idf = np.append(weights.fitted.idf if weights else [], np.ones(len(texts_without_terms)))
    columns = strings.find_indices(texts, texts_without_terms).take(codes)
    rows = _append_columns(rows, empty, columns, len(texts_without_terms))
    return MatchVectors(rows, idf, texts_without_terms, weights)


def transform_queries(
    indexes: list[CorpusIndex], weights: TermWeights | None, texts_without_terms: strings.Strings
) -> CSRMatrix:
    """Return the documents of `indexes` in the columns and under the idf of a `MatchVectors`."""
    parts = []
    for corpus_index in indexes:
        rows, empty = _apply_weights(corpus_index, weights)
        columns = strings.find_indices(_trim_texts(corpus_index, empty), texts_without_terms)
        parts.append(_append_columns(rows, empty, columns, len(texts_without_terms)))
    return stack_rows(parts)


def _apply_weights(index: CorpusIndex, weights: TermWeights | None) -> tuple[CSRMatrix, Ints]:
    """Return vectors, and the documents with no weighted term.

    Terms that `weights` lacks count towards the unit norm, and are then dropped.
    """
    term_count = len(weights.fitted.idf) if weights else 0
    if weights is None or not index.term_stats.df.any():
        empty = np.arange(len(index.documents.labels))
        indptr = np.zeros(len(empty) + 1, np.int64)
        return CSRMatrix(indptr, np.zeros(0, np.int32), np.zeros(0), term_count), empty
    vocabulary, fitted = weights
    stats, counts, column_stems = index.stem_counts
    stem_ids = strings.find_sorted_indices(vocabulary.stats.stems, stats.stems)
    # A term that min_df, max_df or max_terms pruned from `vocabulary` is dropped from both sides.
    columns = np.append(vocabulary.term_ids.take(stem_ids), np.int32(-1))
    unseen = np.flatnonzero(np.append(vocabulary.stats.df, np.int32(0)).take(stem_ids) == 0)
    columns[unseen] = term_count + np.arange(len(unseen))
    # An unseen term has the idf at a df of 0, or at 1 if the formula would divide by 0.
    with np.errstate(divide="ignore"):
        limits = fitted.compute_idf(np.arange(2), np.arange(2))
    idf = np.append(fitted.idf, np.full(len(unseen), limits[np.isfinite(limits)][0]))
    counts = remap_columns_if_needed(counts, columns.take(column_stems), len(idf))
    scores = index.apply_weighting(counts, replace(fitted, idf=idf))
    rows = normalize_rows(scores.build_matrix())._replace(column_count=term_count)
    empty = np.flatnonzero(compute_row_sizes(rows.indptr) == 0)
    return filter_entries(rows, rows.indices < term_count), empty


def _trim_texts(corpus_index: CorpusIndex, document_ids: Ints) -> strings.Strings:
    return pc.utf8_trim_whitespace(corpus_index.documents.join_texts(document_ids))


def _append_columns(matrix: CSRMatrix, empty: Ints, columns: Ints, count: int) -> CSRMatrix:
    """Append `count` columns, and give each `empty` row a 1 in one of them, unless that is -1."""
    if not len(rows := empty[columns >= 0]):
        return matrix._replace(column_count=matrix.column_count + count)
    positions, sizes = matrix.indptr.take(rows), compute_row_sizes(matrix.indptr)
    sizes[rows] = 1
    indices = np.insert(matrix.indices, positions, matrix.column_count + columns[columns >= 0])
    data = np.insert(matrix.data, positions, 1)
    return CSRMatrix(compute_row_offsets(sizes), indices, data, matrix.column_count + count)


def separate_blocks(matrices: list[CSRMatrix], blocks: Ints) -> tuple[list[CSRMatrix], Ints]:
    """Give each block its own columns, so that rows of different blocks have a product of 0.

    `blocks` starts with the rows of the first matrix and ends with those of the second, if any.
    Rows in block -1 are emptied. Also returns the original column of each new one.
    """
    row_blocks = blocks[: matrices[0].row_count], blocks[len(blocks) - matrices[-1].row_count :]
    parts, keys, stride = [], [], matrices[0].column_count
    for matrix, codes in zip(matrices, row_blocks, strict=False):
        entry_blocks = codes.repeat(compute_row_sizes(matrix.indptr))
        parts.append(filter_entries(matrix, entry_blocks >= 0))
        keys.append(entry_blocks[entry_blocks >= 0] * stride + parts[-1].indices)
    ids, unique_keys = pd.factorize(np.concatenate(keys), sort=True)
    for index, indices in enumerate(np.split(ids.astype(np.int32), [len(keys[0])])[: len(parts)]):
        parts[index] = parts[index]._replace(indices=indices, column_count=len(unique_keys))
    return parts, unique_keys % stride
