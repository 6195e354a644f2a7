"""The occurrences of a term in selected documents, found incrementally."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby, islice
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Ints
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import Term, compile_term, find_term_rows
from tfidf_nb.corpus.occurrences import Occurrences, map_occurrences
from tfidf_nb.corpus.pages import DisplayText, Page

#: The size of one search step, as a fraction of the token store's block size.
_STEP_SCALE = 0.02
#: The number of context tokens on each side of a match.
_WINDOW = 10


class TextPosition(NamedTuple):
    """A row of the corpus, and a byte offset in it."""

    row: int
    offset: int


class ContextLine(NamedTuple):
    """One occurrence of a term with its context, without markup."""

    #: The start of its first token, and the end of the match.
    position: TextPosition
    end: TextPosition
    left: str
    match: str
    right: str


def get_page_start(page: Page) -> TextPosition:
    """Return the position at which `page` starts."""
    return TextPosition(int(page.rows[0]), page.byte_range.start if page.byte_range else 0)


def _iterate_lines(corpus_index: CorpusIndex, term: Term, rows: Ints) -> Iterator[ContextLine]:
    """Yield the lines of `term` in the order of `rows`, reading the rows as they are needed."""

    def format_lines(occurrences: Occurrences) -> Iterator[ContextLine]:
        stream, (starts, ends) = occurrences.stream, occurrences.get_spans()
        left, right = occurrences.get_context_spans(_WINDOW)
        token_starts = stream.spans[occurrences.first, 0]
        records = np.column_stack([occurrences.segments, token_starts, left, starts, ends, right])
        for segment, group in groupby(map(np.ndarray.tolist, records), itemgetter(0)):
            row, text = int(stream.rows[segment]), DisplayText(corpus_index, stream, segment)
            for _, token_start, *bounds in group:
                start, end = TextPosition(row, token_start), TextPosition(row, bounds[2])
                yield ContextLine(start, end, *text.split(bounds))

    ranks = {row: rank for rank, row in enumerate(rows.tolist())}
    for step in corpus_index.token_store.split_rows(rows, _STEP_SCALE):
        pattern = compile_term(corpus_index, term)
        blocks = map_occurrences(format_lines, pattern, rows[step], _WINDOW)
        yield from heapq.merge(*blocks, key=lambda line: ranks[line.position.row])


class ContextLines:
    """The occurrences of `term` in `documents`, in the order of those documents."""

    def __init__(self, corpus_index: CorpusIndex, term: Term, documents: Ints) -> None:
        rows, groups = documents, corpus_index.documents.group_codes
        if groups is not None and len(documents):
            rows = find_term_rows(corpus_index, term)
            rows = np.concatenate([rows[groups[rows] == document] for document in documents])
        self._pending = _iterate_lines(corpus_index, term, rows)
        self._lines: list[ContextLine] = []

    def get_first_lines(self, n: int) -> list[ContextLine]:
        """Return the first `n` occurrences, or all if there are fewer."""
        self._lines += islice(self._pending, max(n - len(self._lines), 0))
        return self._lines[:n]

    def count_lines_before(self, position: TextPosition) -> int:
        """Count the occurrences that end at or before `position`. They must be in one document."""
        while not (self._lines and self._lines[-1].end > position):
            if (line := next(self._pending, None)) is None:
                break
            self._lines.append(line)
        return bisect_right(self._lines, position, key=attrgetter("end"))
