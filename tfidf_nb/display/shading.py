"""Split a page of a document into tokens, each with the score that determines its shading."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Floats, Ints, concatenate_ranges
from tfidf_nb.backend.strings import take_strings
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import Term, compile_term
from tfidf_nb.corpus.occurrences import find_occurrences
from tfidf_nb.corpus.pages import DisplayText, paginate_rows, read_page
from tfidf_nb.corpus.patterns import Pattern
from tfidf_nb.corpus.token_store import CorpusStream
from tfidf_nb.scoring.scored import ScoredCorpus


class ShadedTerm(NamedTuple):
    """A term's statistics in one document, and the opacity of its shading."""

    label: str
    occurrence_count: int
    tf: float
    idf: float
    tfidf: float
    opacity: float


class ShadedToken(NamedTuple):
    """A token's text, and the text between it and the next token, both without markup."""

    text: str
    after: str
    #: Its byte offset in the original row.
    start: int
    #: Its term's index in `Shading.terms`, or -1.
    term: int
    #: Whether an outline starts before it, and whether one ends after it.
    opens: bool
    closes: bool


class ShadedRow(NamedTuple):
    """A row of the corpus, or the part of it that is on one page."""

    row: int
    #: The text before the first token.
    prefix: str
    tokens: list[ShadedToken]

    @property
    def text(self) -> str:
        """The row's text, without the markup that the corpus skips."""
        return self.prefix + "".join(token.text + token.after for token in self.tokens)


class Shading(NamedTuple):
    """One page of a document. `page` is zero-based."""

    rows: list[ShadedRow]
    terms: list[ShadedTerm]
    page: int
    page_count: int


def shade_page(
    scored: ScoredCorpus, document: int, page: int, size: int, outlined: Term | None = None
) -> Shading:
    """Shade a page of about `size` bytes, and outline the occurrences of the term `outlined`.

    A token is shaded by the highest-scoring term that covers it. `page` is clipped to its range.
    """
    corpus_index = scored.corpus_index
    rows = corpus_index.documents.get_document_rows(np.array([document]))[0]
    pages = paginate_rows(corpus_index, rows, size)
    page = min(max(page, 0), len(pages) - 1)
    stream = read_page(corpus_index, pages[page])
    counts = scored.scores.counts.slice_rows(slice(document, document + 1))
    factors = scored.scores.score_rows(slice(document, document + 1))
    top_entries = assign_token_terms(corpus_index, stream, counts.indices, factors.tfidf)

    # Only the terms that shade this page are listed.
    entries = np.unique(top_entries[top_entries >= 0])
    labels = take_strings(scored.terms, counts.indices[entries]).to_pylist()
    statistics = counts.data, factors.tf, factors.idf, factors.tfidf, compute_opacity(factors.tfidf)
    terms = map(ShadedTerm, labels, *(array[entries].tolist() for array in statistics), strict=True)
    term_indices = np.where(top_entries < 0, -1, entries.searchsorted(top_entries))
    shaded_rows = build_rows(corpus_index, stream, term_indices, outlined)
    return Shading(shaded_rows, list(terms), page, len(pages))


def assign_token_terms(
    corpus_index: CorpusIndex, stream: CorpusStream, columns: Ints, scores: Floats
) -> Ints:
    """Return, for each token, the index in `columns` of its highest-scoring term, or -1."""
    _, first, last, matched, _ = find_occurrences(stream, Pattern(corpus_index, columns))
    entries = columns.searchsorted(matched)
    # Ascending scores, because the last assignment to a token takes effect.
    order = scores[entries].argsort(kind="stable")
    sizes = (last + 1 - first)[order]
    top_entries = np.full(len(stream.ids), -1)
    top_entries[concatenate_ranges(first[order], sizes)[1]] = entries[order].repeat(sizes)
    return top_entries


def compute_opacity(scores: Floats) -> Floats:
    """Return the opacity of the shading for each of the nonnegative `scores`."""
    # The exponent keeps medium scores visible when the maximum is an outlier.
    opacity: Floats = (0.6 * (scores / (scores.max(initial=0) or 1)) ** 0.75).round(2)
    return opacity


def build_rows(
    corpus_index: CorpusIndex, stream: CorpusStream, terms: Ints, outlined: Term | None = None
) -> list[ShadedRow]:
    """Return the rows of `stream`. `terms` has the `ShadedToken.term` of each token."""
    opens, closes = np.zeros((2, len(stream.ids)), np.bool_)
    if outlined is not None:
        _, first, last, *_ = find_occurrences(stream, compile_term(corpus_index, outlined))
        last = np.maximum.accumulate(last)  # Overlapping occurrences share one outline.
        starts_outline = first > np.append(-1, last)[:-1]
        opens[first[starts_outline]] = closes[last[np.roll(starts_outline, -1)]] = True

    spans, limits, rows = stream.spans, stream.limits.tolist(), []
    for segment, (start, stop) in enumerate(pairwise(stream.offsets.tolist())):
        offsets = spans[start:stop].ravel().tolist()
        boundaries = [int(stream.origins[segment]), *offsets, limits[segment]]
        display_text = DisplayText(corpus_index, stream, segment)
        prefix, *texts = display_text.split(boundaries, inline_links=True)
        attributes = (values[start:stop].tolist() for values in (terms, opens, closes))
        tokens = map(ShadedToken, texts[::2], texts[1::2], offsets[::2], *attributes, strict=True)
        rows.append(ShadedRow(int(stream.rows[segment]), prefix, list(tokens)))
    return rows
