"""Count and score the phrases, wildcards and Boolean operands of a batch of queries."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Floats, Mask, compute_row_ids, compute_row_sizes
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.backend.strings import to_arrow_strings
from tfidf_nb.corpus.patterns import Pattern, compile_phrases
from tfidf_nb.corpus.phrase_counts import count_terms
from tfidf_nb.scoring.scored import ScoredCorpus
from tfidf_nb.scoring.vectors import compute_row_norms
from tfidf_nb.text.analyzer import Analyzer, list_row_tokens
from tfidf_nb.text.parsing import Phrase, decode_wildcards, encode_wildcards
from tfidf_nb.text.short_texts import read_queries


class Operands(NamedTuple):
    """Distinct operands, each with a row of `postings` and a column after the vocabulary."""

    #: By the operand's text: its row, and the column that scores it, if any does.
    rows: dict[str, int]
    columns: dict[str, int]
    labels: list[str]
    idf: Floats
    #: Scores by operand and document, with an entry wherever the operand occurs.
    postings: CSRMatrix
    pattern: Pattern

    def mark_documents(self, text: str) -> Mask:
        """Return the mask of the documents that contain the operand `text`."""
        mask, row = np.zeros(self.postings.column_count, np.bool_), self.rows[text]
        mask[self.postings.indices[self.postings.get_entry_slice(slice(row, row + 1))]] = True
        return mask


def resolve_operands(scored: ScoredCorpus, texts: list[str]) -> Operands:
    """Count and score `texts`. An operand that is a vocabulary term keeps that term's column."""
    corpus_index, word_index = scored.corpus_index, scored.corpus_index.word_index
    texts, rows_by_phrases = list(dict.fromkeys(texts)), dict[tuple[Phrase, ...], int]()
    rows = {
        text: rows_by_phrases.setdefault(phrases, len(rows_by_phrases))
        for text, phrases in zip(texts, _parse_operands(texts, word_index.analyzer), strict=True)
    }
    terms, term_ids = list(rows_by_phrases), np.arange(len(rows_by_phrases))
    pattern = compile_phrases(word_index, tuple(phrase for term in terms for phrase in term))
    phrase_terms = term_ids.repeat(list(map(len, terms)))
    counts = count_terms(pattern, phrase_terms)
    idf, postings = _score_counts(scored, counts)

    words = [p.tokens[0] if len(p.tokens) == 1 and p.is_literal else "" for p, *_ in terms]
    stems = word_index.analyzer.stem_tokens(to_arrow_strings(words)).stems
    columns = corpus_index.vocabulary.term_index.lookup_stems(stems)
    columns = np.where(columns < 0, term_ids + len(scored.terms), columns)
    is_scored = (compute_row_sizes(counts.indptr) > 0) & (word_index is corpus_index)
    phrase_columns = phrase_terms + len(scored.terms)
    return Operands(
        rows=rows,
        columns={text: int(columns[row]) for text, row in rows.items() if is_scored[row]},
        labels=[phrases[0].label for phrases in terms],
        idf=idf,
        postings=postings,
        pattern=replace(pattern, corpus_index=corpus_index, phrase_terms=phrase_columns),
    )


def _parse_operands(texts: list[str], analyzer: Analyzer) -> list[tuple[Phrase, ...]]:
    """Return the interpretations of each of `texts`, as phrases that ignore punctuation."""
    stream, operands = read_queries(analyzer, list(map(encode_wildcards, texts))), []
    for text, encoded_tokens in zip(texts, list_row_tokens(stream), strict=True):
        tokens = decode_wildcards(encoded_tokens, text)
        phrases = [Phrase(" ".join(tokens), tuple(tokens), None)]
        is_unspaced = len(tokens) > 1 and text.strip(" *").isalnum()
        if is_unspaced or not (tokens and analyzer.has_text):
            phrases = analyzer.parse_query_term(text)
        operands.append(tuple(phrases))
    return operands


def _score_counts(scored: ScoredCorpus, counts: CSRMatrix) -> tuple[Floats, CSRMatrix]:
    """Return the idf and the postings of terms with these `counts` by term and document."""
    fitted, df, documents = scored.scores.fitted, compute_row_sizes(counts.indptr), counts.indices
    idf = fitted.compute_idf(np.maximum(df, 1), np.maximum(counts.sum_rows(), 1))
    # With a row for each entry, scoring takes no time for the documents that have none.
    offsets = np.arange(len(documents) + 1)
    entries = CSRMatrix(offsets, compute_row_ids(counts.indptr), counts.data, len(df))
    scores = scored.scores.replace_terms(entries, idf)
    scores.document_inputs = {k: v.take(documents) for k, v in scores.document_inputs.items()}
    scores.norms = None if scores.norms is None else scores.norms.take(documents)
    data = scores.build_matrix().data
    if fitted.weighting.tf != "bm25":
        norms = scored.corpus_index.get_or_compute(
            ("norms", fitted.weighting), lambda: compute_row_norms(scored.scores.build_matrix())
        ).take(documents)
        data /= np.where(norms, norms, 1)
    return idf, counts._replace(data=data)
