"""Select the sentences that a report quotes for a term."""

import re
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Ints, compute_row_ids
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.occurrences import Occurrences, find_occurrences
from tfidf_nb.corpus.pages import DisplayText
from tfidf_nb.corpus.patterns import Pattern
from tfidf_nb.reporting.key_terms import TermList

#: The maximum token count on each side of the match, and the minimum preferred sentence length.
_WINDOW, _MIN_CHARACTERS = 24, 30
#: The number of candidates for each requested quotation.
_OVERSAMPLING = 3
# A full stop after an initial or a title, as in "U.S." or "Mrs.", does not end a sentence.
_SENTENCE_END = re.compile(
    r"""(?:(?<!\b\w)(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\bMrs)\.|[!?؟।])[.!?"'”’)]*(?:\s+|$)"""
    r"|(?<=[a-z]{2})[.!?]+(?=[A-Z])|[。！？]|\n\s*\n"
)


class Quotation(NamedTuple):
    """A sentence, split around an occurrence of a term, and the index of its document."""

    left: str
    match: str
    right: str
    document: int


def select_quotations(
    corpus_index: CorpusIndex, documents: Ints, term_list: TermList, n: int
) -> dict[int, list[Quotation]]:
    """Return up to `n` distinct sentences from `documents` for each term, keyed by its column.

    They are evenly spaced among the rows that contain the term, whatever their content.
    """
    columns = [term.column for term in term_list.terms]
    if not (n and columns):
        return {column: [] for column in columns}
    document_rows = np.sort(corpus_index.documents.get_document_rows(documents)[0])
    counts = corpus_index.row_form_counts.counts.take_rows(document_rows)
    entry_rows = document_rows.take(compute_row_ids(counts.indptr))
    entry_columns = corpus_index.form_columns.take(counts.indices)
    term_rows = (np.unique(entry_rows[entry_columns == column]) for column in columns)
    sampled_rows = [_sample_evenly(rows, n) for rows in term_rows]
    stream = corpus_index.token_store.read_rows(np.unique(np.concatenate(sampled_rows)))
    occurrences = find_occurrences(stream, Pattern(corpus_index, np.array(columns)))
    by_column: dict[int, list[Quotation]] = {}
    quoted: set[str] = set()
    for column, rows in zip(columns, sampled_rows, strict=True):
        sample = _sample_occurrences(occurrences.select(occurrences.terms == column), rows, n)
        candidates = _extract_sentences(corpus_index, sample)
        # Prefer a sentence that no earlier term has quoted, then one that is not short.
        ranked = sorted(candidates, key=lambda text: (text in quoted, len(text) < _MIN_CHARACTERS))
        by_column[column] = [candidates[text] for text in ranked[:n]]
        quoted.update(ranked[:n])
    return by_column


def _sample_evenly(items: Ints, n: int) -> Ints:
    """Return `n` evenly spaced `items`, then `n` between those, for `_OVERSAMPLING` rounds."""
    phases = (np.arange(_OVERSAMPLING)[:, None] / _OVERSAMPLING + 0.5) % 1
    indices = ((np.arange(n) + phases) * len(items) / n).astype(int).ravel().tolist()
    return items[list(dict.fromkeys(indices))] if len(items) else items


def _sample_occurrences(occurrences: Occurrences, rows: Ints, n: int) -> Occurrences:
    """Select up to `_OVERSAMPLING * n` occurrences, taking from each of `rows` in turn."""
    match_rows, limit = occurrences.rows, _OVERSAMPLING * n
    by_row = [_sample_evenly(np.flatnonzero(match_rows == row), n) for row in rows]
    indices = [sample[turn] for turn in range(limit) for sample in by_row if turn < len(sample)]
    return occurrences.select(np.array(indices[:limit], np.int64))


def _extract_sentences(corpus_index: CorpusIndex, occurrences: Occurrences) -> dict[str, Quotation]:
    """Return the sentence around each of `occurrences`, keyed by its text."""
    stream, segments = occurrences.stream, occurrences.segments
    starts, ends = occurrences.get_context_spans(_WINDOW)
    boundaries = np.column_stack(
        [starts, stream.spans[occurrences.first, 0], stream.spans[occurrences.last, 1], ends]
    ).tolist()
    documents = corpus_index.documents.map_rows_to_documents(occurrences.rows).tolist()
    sentences: dict[str, Quotation] = {}
    for segment, bounds, document in zip(segments.tolist(), boundaries, documents, strict=True):
        left, match, right = DisplayText(corpus_index, stream, segment).split(bounds)
        stops = [m.end() for m in _SENTENCE_END.finditer(left + match) if m.end() <= len(left)]
        left = left[stops[-1] :] if stops else "… " * (bounds[0] > 0) + left
        # A token can include its full stop.
        if stop := _SENTENCE_END.search(match + right, len(match) - 1):
            right = right[: max(stop.end() - len(match), 0)]
        elif bounds[-1] < stream.limits[segment]:
            right += " …"
        texts = [re.sub(r"\s+", " ", text) for text in (left.lstrip(), match, right.rstrip())]
        sentences.setdefault("".join(texts), Quotation(texts[0], texts[1], texts[2], document))
    return sentences
