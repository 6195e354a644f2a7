"""Compare the values of one field: text by cosine, numbers and dates by their difference."""

from collections.abc import Callable

import numpy as np

from tfidf_nb.backend.arrays import Floats, Ints, compute_row_offsets
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.backend.neighbors import score_pairs
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.fields import Field
from tfidf_nb.scoring import match_vectors
from tfidf_nb.text.options import Options
from tfidf_nb.weighting.scheme import Weighting

#: The share of a field's weight that an equal value adds to a candidate's retrieval score.
KEY_WEIGHT = 0.2

#: Query vectors, known vectors, and the weight of their dot products in a retrieval score.
type Feature = tuple[CSRMatrix, CSRMatrix, float]
#: A function from query ids and known ids to similarities, and features that approximate it.
type Comparator = tuple[Callable[[Ints, Ints], Floats], list[Feature]]


def encode_one_hot(codes: Ints, *sides: slice) -> list[CSRMatrix]:
    """Return a matrix for each slice of `codes`, with a 1 at each code other than -1."""
    offsets, indices = compute_row_offsets(codes >= 0), codes[codes >= 0].astype(np.int32)
    matrix = CSRMatrix(offsets, indices, np.ones(len(indices)), int(codes.max()) + 1)
    return [matrix.slice_rows(rows) for rows in sides]


def build_comparator(
    queries: slice, known: slice, options: Options, weighting: Weighting, field: Field
) -> Comparator:
    """Compare text as `match` does for one column. Equal slices denote a self-join."""
    if field.numbers is not None:
        return _build_number_comparator(field.numbers, queries, known)

    def read_index(rows: slice) -> CorpusIndex:
        documents = Documents.from_input(field.texts.iloc[rows])
        return match_vectors.prepare_index(CorpusIndex(documents, options))

    known_index = read_index(known)
    vectors = match_vectors.fit_vectors(known_index, weighting)
    # The row of each query's variant with compounds joined, or else of the query itself.
    query_vectors, variant_rows = vectors.rows, np.arange(queries.stop)
    if queries != known:
        indexes, ids = match_vectors.add_variants(read_index(queries), known_index)
        query_vectors = match_vectors.transform_queries(
            indexes, vectors.weights, vectors.texts_without_terms
        )
        variant_rows[ids[queries.stop :]] = np.arange(queries.stop, len(ids))

    def compare_pairs(query_ids: Ints, known_ids: Ints) -> Floats:
        cosines = score_pairs(query_vectors, query_ids, vectors.rows, known_ids)
        variant_ids = variant_rows.take(query_ids)
        pairs = np.flatnonzero(variant_ids != query_ids)
        joined = score_pairs(query_vectors, variant_ids[pairs], vectors.rows, known_ids[pairs])
        cosines[pairs] = np.maximum(cosines[pairs], joined)
        return cosines

    query_keys, known_keys = encode_one_hot(field.codes, queries, known)
    terms = query_vectors.take_rows(variant_rows), vectors.rows, 1.0
    return compare_pairs, [terms, (query_keys, known_keys, KEY_WEIGHT)]


def _build_number_comparator(numbers: Floats, queries: slice, known: slice) -> Comparator:
    """Compare numbers on a logarithmic scale: 1 if equal, exp(-2) if the known range apart."""
    values = np.unique(numbers[known][~np.isnan(numbers[known])])
    gaps = np.diff(values)

    def compare_pairs(query_ids: Ints, known_ids: Ints) -> Floats:
        distances: Floats = abs(numbers[queries].take(query_ids) - numbers[known].take(known_ids))
        if not len(gaps):  # Without a scale, only equality counts.
            return np.where(distances == 0, 1.0, 0.0)
        unit = np.median(gaps)
        return np.asarray(np.exp(-2 * np.log1p(distances / unit) / np.log1p(gaps.sum() / unit)))

    # The keys are the nearest known value, and bins of 8, 64, ... adjacent known values.
    ranks = np.where(np.isnan(numbers), -1, (values[:-1] + gaps / 2).searchsorted(numbers))
    shifts = range(0, len(values).bit_length() + 3, 3)
    keys = [encode_one_hot(ranks >> shift, queries, known) for shift in shifts]
    return compare_pairs, [(left, right, 1 / len(keys)) for left, right in keys]
