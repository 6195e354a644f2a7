"""Rank the documents of a corpus against parsed queries."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend import arrays
from tfidf_nb.backend.arrays import Ints, compute_row_ids
from tfidf_nb.backend.csr import (
    IMPLICIT_ONES,
    CSRMatrix,
    build_count_matrix,
    filter_entries,
    stack_rows,
)
from tfidf_nb.backend.strings import Strings, replace_strings, to_arrow_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import find_top_products
from tfidf_nb.corpus.patterns import NO_IDS, Pattern
from tfidf_nb.scoring.operands import Operands, resolve_operands
from tfidf_nb.scoring.queries import Queries
from tfidf_nb.scoring.query_language import Query, evaluate_condition
from tfidf_nb.scoring.scored import ScoredCorpus
from tfidf_nb.scoring.vectors import compute_contributions, get_vector_index, normalize_rows
from tfidf_nb.weighting.scores import Scores

#: The approximate number of postings that are copied for one batch of queries with operands.
_BATCH_POSTINGS = 1 << 21


class RankedHits(NamedTuple):
    """The top documents for each query, with each term's contribution."""

    #: Queries by documents, each row by descending score.
    scores: CSRMatrix
    #: For each hit, the terms that contribute most to its score. The columns are the vocabulary
    #: and then the operands.
    contributions: CSRMatrix
    #: The label of each entry of `contributions`, and the pattern of the operands.
    labels: Strings
    operands: Pattern


def compute_query_vectors(
    scored: ScoredCorpus, queries: Queries, operands: Operands | None = None
) -> CSRMatrix:
    """Return weights by query and term: counts under BM25, otherwise scores with unit L2 norm."""
    stream, fitted, term_count = queries.stream, scored.scores.fitted, len(scored.terms)
    occurrences = queries.analyzer.find_term_occurrences(
        stream, scored.corpus_index.vocabulary.term_index
    )
    cells = np.stack(
        [stream.offsets[1:].searchsorted(occurrences.first_tokens, "right"), occurrences.term_ids]
    )
    if operands:
        operand_cells = [
            (row, operands.columns[text])
            for row, query in queries.with_operands.items()
            for text in query.positive
            if text in operands.columns
        ]
        cells = np.hstack([cells, np.array(operand_cells, np.int64).reshape(-1, 2).T])
        term_count += len(operands.labels)
    rows, columns = cells
    counts = build_count_matrix(rows, columns, IMPLICIT_ONES, (len(queries.names), term_count))
    if fitted.weighting.tf == "bm25":
        return counts._replace(data=counts.data.astype(float))
    fitted = replace(fitted, idf=np.append(fitted.idf, operands.idf)) if operands else fitted
    lengths = np.ones(counts.row_count, np.int64)  # A query's length does not change its cosines.
    return normalize_rows(Scores(counts, lengths, lambda: lengths, fitted).build_matrix())


def rank_documents(scored: ScoredCorpus, queries: Queries, n: int) -> RankedHits:
    """Return the `n` highest-scoring documents for each of `queries`."""
    index = get_vector_index(scored, cosine=scored.scores.fitted.weighting.tf != "bm25")
    operand_queries, term_count = queries.with_operands, len(scored.terms)
    word_postings = index.postings

    def rank_plain_queries(vectors: CSRMatrix) -> tuple[CSRMatrix, CSRMatrix]:
        hits = find_top_products(vectors, word_postings, n)
        return hits, compute_contributions(vectors, index.vectors, hits)

    if not operand_queries:
        hits, contributions = rank_plain_queries(compute_query_vectors(scored, queries))
        labels = scored.terms.take(contributions.indices)
        return RankedHits(hits, contributions, labels, Pattern(scored.corpus_index, NO_IDS))
    texts = [text for query in operand_queries.values() for text in query.positive + query.negative]
    operands = resolve_operands(scored, texts)
    vectors = compute_query_vectors(scored, queries, operands)
    # An operand precedes a word with an equal contribution, and so is quoted in the snippet.
    is_word = vectors.indices < term_count
    order = np.lexsort((is_word, compute_row_ids(vectors.indptr)))
    posting_counts = scored.corpus_index.vocabulary.df.take(vectors.indices, mode="clip")
    posting_counts[~is_word] = np.diff(operands.postings.indptr).take(
        vectors.indices[~is_word] - term_count
    )
    vectors = vectors._replace(indices=vectors.indices[order], data=vectors.data[order])

    def rank_batch(rows: Ints) -> tuple[CSRMatrix, CSRMatrix]:
        part, batch_queries = vectors.take_rows(rows), [operand_queries[row] for row in rows]
        postings = _gather_postings(batch_queries, part, word_postings, operands)
        return _rank_on_postings(part, postings, n)

    rows = np.array(list(operand_queries))
    work = arrays.compute_row_offsets(
        arrays.reduce_rows(np.add, posting_counts, vectors.indptr).take(rows)
    )
    batches = [rows[batch] for batch in arrays.split_batches(work, _BATCH_POSTINGS)]
    results = map_parallel("Ranking", rank_batch, batches)
    if len(plain_rows := np.delete(np.arange(vectors.row_count), rows)):
        results.append(rank_plain_queries(vectors.take_rows(plain_rows)))
    hits, contributions = map(stack_rows, zip(*results, strict=True))
    order = np.append(rows, plain_rows)
    contributions = contributions.take_rows(
        order[compute_row_ids(hits.indptr)].argsort(kind="stable")
    )

    entries = (contributions.indices >= term_count).nonzero()[0]
    word_labels = scored.terms.take(np.minimum(contributions.indices, term_count - 1))
    operand_labels = to_arrow_strings(operands.labels).take(
        contributions.indices[entries] - term_count
    )
    labels = replace_strings(word_labels, entries, operand_labels)
    return RankedHits(hits.take_rows(order.argsort()), contributions, labels, operands.pattern)


def _gather_postings(
    queries: list[Query], vectors: CSRMatrix, postings: CSRMatrix, operands: Operands
) -> CSRMatrix:
    """Return a row for each entry of `vectors`: the postings that pass its query's filter."""
    documents, scores = [postings.indices[:0]], [postings.data[:0]]
    query_columns = np.split(vectors.indices, vectors.indptr[1:-1])
    for query, columns in zip(queries, query_columns, strict=True):
        masks = [evaluate_condition(node, operands.mark_documents) for node in query.conditions]
        for column in columns.tolist():
            source = postings if column < postings.row_count else operands.postings
            row = column if source is postings else column - postings.row_count
            entries = slice(source.indptr[row], source.indptr[row + 1])
            indices, data = source.indices[entries], source.data[entries]
            for mask in masks:
                kept = mask.take(indices).nonzero()[0]
                indices, data = indices.take(kept), data.take(kept)
            documents.append(indices)
            scores.append(data)
    offsets = np.cumsum(list(map(len, documents)))
    return CSRMatrix(
        offsets, np.concatenate(documents), np.concatenate(scores), postings.column_count
    )


def _rank_on_postings(
    vectors: CSRMatrix, postings: CSRMatrix, n: int
) -> tuple[CSRMatrix, CSRMatrix]:
    """Return the hits and the contributions, given a row of `postings` for each query entry."""
    entries = vectors._replace(
        indices=np.arange(postings.row_count, dtype=np.int32), column_count=postings.row_count
    )
    hits = find_top_products(entries, postings, n)
    is_hit = np.zeros(postings.column_count, np.bool_)
    is_hit[hits.indices] = True
    hit_postings = filter_entries(postings, is_hit.take(postings.indices))
    # Renumbering the documents keeps the transpose small.
    documents = is_hit.nonzero()[0]
    hit_postings, renumbered_hits = (
        m._replace(indices=documents.searchsorted(m.indices), column_count=len(documents))
        for m in (hit_postings, hits)
    )
    contributions = compute_contributions(entries, hit_postings.transpose(), renumbered_hits)
    return hits, contributions._replace(indices=vectors.indices.take(contributions.indices))
