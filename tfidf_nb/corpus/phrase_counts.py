"""Count phrases and wildcards by row."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Ints, Mask, compute_row_ids, concatenate_ranges
from tfidf_nb.backend.csr import IMPLICIT_ONES, CSRMatrix, build_count_matrix, remap_columns
from tfidf_nb.backend.strings import Strings, factorize_strings, join_rows
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.occurrences import Occurrences, find_occurrences, map_occurrences
from tfidf_nb.corpus.patterns import NO_IDS, Pattern, compile_phrases
from tfidf_nb.text.parsing import Phrase

#: A scan of every stored token is faster than reading the postings of this many phrases.
_MIN_SCAN_PHRASES = 32


class PhraseCounts(NamedTuple):
    """The occurrences of one or more phrases, counted as one term."""

    #: The rows with at least one occurrence, ascending, and the count in each.
    rows: Ints
    counts: Ints
    #: The total count of each normalized form.
    form_counts: Counter[str]


def count_phrases(corpus_index: CorpusIndex, phrases: tuple[Phrase, ...]) -> PhraseCounts:
    """Count `phrases` as one term in each row. The latest results are cached."""
    return corpus_index.get_or_compute(
        phrases, lambda: _count_pattern(compile_phrases(corpus_index, phrases)), "phrases"
    )


def find_candidate_rows(pattern: Pattern) -> Ints:
    """Return the rows that may contain every token of one of the phrases of `pattern`."""
    forms = pattern.corpus_index.row_form_counts
    if 1 not in pattern.corpus_index.options.ngram_sizes:
        return forms.lengths.nonzero()[0]
    row_masks = [
        np.all(
            [forms.count_occurrences(pattern.build_token_mask(ids)) > 0 for ids in token_ids],
            axis=0,
        )
        for token_ids in pattern.token_ids
    ]
    return np.flatnonzero(np.logical_or.reduce(row_masks))


def _count_pattern(pattern: Pattern) -> PhraseCounts:
    corpus_index, token_ids = pattern.corpus_index, pattern.token_ids
    forms = corpus_index.row_form_counts
    # Single tokens are counted already.
    if 1 in corpus_index.options.ngram_sizes and all(len(ids) == 1 for ids in token_ids):
        mask = pattern.build_token_mask(*(ids[0] for ids in token_ids))
        counts = forms.count_occurrences(mask)
        totals = forms.column_sums[0].take(forms.find_unigram_forms(mask))
        form_counts = _sum_by_form(corpus_index.token_stems.normalized_forms.filter(mask), totals)
        return PhraseCounts(counts.nonzero()[0], counts[counts > 0], form_counts)

    def count_block(occurrences: Occurrences) -> tuple[Ints, Counter[str]]:
        stream, first, last, *_ = occurrences
        offsets, tokens = concatenate_ranges(first, last + 1 - first)
        token_forms = corpus_index.token_stems.normalized_forms.take(stream.ids.take(tokens))
        return occurrences.rows, _sum_by_form(join_rows(token_forms, offsets, " "))

    candidates, form_counts = find_candidate_rows(pattern), Counter[str]()
    match_rows = [candidates[:0]]
    for rows, block_counts in map_occurrences(count_block, pattern, candidates, None):
        match_rows.append(rows)
        form_counts.update(block_counts)
    rows, counts = np.unique(np.concatenate(match_rows), return_counts=True)
    return PhraseCounts(rows, counts, form_counts)


def count_terms(pattern: Pattern, phrase_terms: Ints) -> CSRMatrix:
    """Return counts by term and document, given each phrase's term, in one pass over the rows."""
    corpus_index, term_count = pattern.corpus_index, int(phrase_terms.max()) + 1
    store, forms = corpus_index.token_store, corpus_index.unigram_forms
    pattern, entries = replace(pattern, phrase_terms=phrase_terms), [(NO_IDS, NO_IDS, NO_IDS)]
    if not len(forms) or (len(phrase_terms) >= _MIN_SCAN_PHRASES and store.is_complete):
        rows = store.token_counts.nonzero()[0]
    else:
        for term, token_ids in zip(phrase_terms, pattern.token_ids, strict=True):
            if len(token_ids) == 1:  # Single tokens are counted already.
                _, rows, counts, _ = corpus_index.form_postings.take_rows(forms[token_ids[0]])
                entries.append((np.full(len(rows), term), rows, counts))
        pattern = pattern.select_phrases(np.array([len(ids) > 1 for ids in pattern.token_ids]))
        rows = _mark_candidate_rows(pattern).nonzero()[0]

    def count_block(block: slice) -> tuple[Ints, Ints, Ints]:
        stream = store.read_rows(rows[block], with_spans=pattern.has_punctuation)
        _, first, _, terms, _ = find_occurrences(stream, pattern)
        matches = CSRMatrix(
            first.searchsorted(stream.offsets), terms.astype(np.int32), IMPLICIT_ONES, term_count
        )
        counts = remap_columns(matches, np.arange(term_count), term_count)
        return counts.indices, stream.rows.take(compute_row_ids(counts.indptr)), counts.data

    store.load_rows(rows)
    rows = store.expand_to_storage_order(rows)
    entries += map_parallel("Finding phrases", count_block, store.split_rows(rows))
    terms, rows, counts = map(np.concatenate, zip(*entries, strict=True))
    documents = corpus_index.documents
    shape = term_count, len(documents.labels)
    return build_count_matrix(terms, documents.map_rows_to_documents(rows), counts, shape)


def _mark_candidate_rows(pattern: Pattern) -> Mask:
    """Mark the rows that have the rarest token of a phrase, and each token that has one id."""
    postings, forms = pattern.corpus_index.form_postings, pattern.corpus_index.unigram_forms
    is_candidate = np.zeros(postings.column_count, np.bool_)
    for token_ids in pattern.token_ids:
        rows = postings.take_rows(forms[pattern.find_rarest_step(token_ids)]).indices
        for form in [forms[ids[0]] for ids in token_ids if len(ids) == 1]:
            if len(form_rows := postings.indices[postings.get_entry_slice(slice(form, form + 1))]):
                rows = rows[form_rows.take(form_rows.searchsorted(rows), mode="clip") == rows]
        is_candidate[rows] = True
    return is_candidate


def _sum_by_form(forms: Strings, counts: Ints | None = None) -> Counter[str]:
    distinct_forms, ids = factorize_strings(forms)
    totals = np.bincount(ids, counts).astype(np.int64).tolist()
    return +Counter(dict(zip(distinct_forms.to_pylist(), totals, strict=True)))
