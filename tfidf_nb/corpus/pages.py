"""Split long documents into pages, and extract their text for display."""

import re
from bisect import bisect_left
from functools import partial
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tfidf_nb.backend.arrays import Ints, compute_row_offsets, split_batches
from tfidf_nb.backend.strings import to_arrow_strings
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.token_store import CorpusStream
from tfidf_nb.text.markup import find_markup
from tfidf_nb.text.tokenizer import Separator

# Page boundaries in order of preference. No token or n-gram crosses the first two.
_PATTERNS = rb"\n[ \t\r]*\n", rb"[.!?,]\s|\xe3\x80\x82", rb"\s", rb"(?=[^\x80-\xbf])"
_BOUNDARIES = tuple(map(re.compile, _PATTERNS))
_BYTES_PER_TOKEN = 6
# What removed markup leaves: several blank lines, or several spaces.
_REDUNDANT_SPACE = re.compile(r"(\n\n)\s+|( ) +")


class Page(NamedTuple):
    """Whole rows or, if `byte_range` is set, a byte range of one row."""

    rows: Ints
    byte_range: slice | None = None


def read_page(corpus_index: CorpusIndex, page: Page) -> CorpusStream:
    """Return the token stream of `page`."""
    store, (rows, part) = corpus_index.token_store, page
    if part is None:
        return store.read_rows(rows)
    origins = np.array([part.start])
    texts = to_arrow_strings([str(_get_row_bytes(corpus_index, rows[0])[part], "utf-8")])
    if not store.has_word_analyzer:
        return store.tokenize_excerpts(rows, origins, pa.chunked_array([texts]))
    # Whether a tag is markup can depend on text outside the page, so the whole row is tokenized.
    stream = store.read_rows(rows)
    tokens = slice(*stream.spans[:, 0].searchsorted([part.start, part.stop]))
    separators = stream.separators[tokens].copy()
    separators[:1] = Separator.ROW
    return stream._replace(
        origins=origins,
        offsets=np.array([0, tokens.stop - tokens.start]),
        ids=stream.ids[tokens],
        separators=separators,
        spans=np.minimum(stream.spans[tokens], part.stop),
        texts=texts,
    )


def paginate_rows(corpus_index: CorpusIndex, rows: Ints, size: int) -> list[Page]:
    """Split `rows`, in order, into pages of about `size` bytes."""
    row_sizes = corpus_index.row_form_counts.lengths.take(rows) * _BYTES_PER_TOKEN + 1
    pages = []
    for batch in split_batches(compute_row_offsets(row_sizes), size):
        # Only the last row of a batch can be longer than a page.
        last_row = rows[batch][-1:]
        is_text = corpus_index.analyzer.has_text and len(last_row)
        if not is_text or len(_get_row_bytes(corpus_index, last_row[0])) <= 2 * size:
            pages.append(Page(rows[batch]))
            continue
        pages += [Page(rows[batch][:-1])] if batch.stop - batch.start > 1 else []
        key = int(last_row[0]), size
        parts = corpus_index.get_or_compute(key, partial(_split_row, corpus_index, *key), "pages")
        pages += [Page(last_row, part) for part in parts]
    return pages


class DisplayText:
    """The text of one segment of a stream, without the markup that the corpus skips."""

    def __init__(self, corpus_index: CorpusIndex, stream: CorpusStream, segment: int) -> None:
        self._text = stream.texts[segment].as_buffer().to_pybytes()
        self._origin = int(stream.origins[segment])
        self._markup = _get_markup(corpus_index, int(stream.rows[segment]))

    def split(self, boundaries: list[int], *, inline_links: bool = False) -> list[str]:
        """Return the text between consecutive `boundaries`, which are byte offsets in the row.

        Block tags and links become a blank line; with `inline_links=True`, links become a space.
        """
        text, origin, markup = self._text, self._origin, self._markup
        if not markup:
            return [text[a - origin : b - origin].decode() for a, b in pairwise(boundaries)]
        indices = [bisect_left(markup, offset, key=itemgetter(0)) for offset in boundaries]
        texts = []
        for (start, first), (end, stop) in pairwise(zip(boundaries, indices, strict=True)):
            parts = []
            for markup_start, markup_end, replacement in markup[first:stop]:
                is_link = replacement == b"\n\n" and text[markup_start - origin] != ord("<")
                parts.append(text[start - origin : markup_start - origin])
                parts.append(b" " if is_link and inline_links else replacement)
                start = markup_end
            cleaned = b"".join([*parts, text[start - origin : end - origin]]).decode()
            texts.append(_REDUNDANT_SPACE.sub(r"\1\2", cleaned) if parts else cleaned)
        return texts


def _get_row_bytes(corpus_index: CorpusIndex, row: int) -> memoryview:
    return memoryview(corpus_index.documents.rows.texts[int(row)].as_buffer()).cast("B")


def _get_markup(corpus_index: CorpusIndex, row: int) -> list[tuple[int, int, bytes]]:
    if not corpus_index.removes_markup:
        return []
    text = _get_row_bytes(corpus_index, row)
    return corpus_index.get_or_compute(row, partial(find_markup, text), "markup")


def _split_row(corpus_index: CorpusIndex, row: int, size: int) -> list[slice]:
    """Split `row` into byte ranges of about `size` bytes, between tokens and outside markup."""
    text = _get_row_bytes(corpus_index, row)
    markup_bounds = [offset for markup in _get_markup(corpus_index, row) for offset in markup[:2]]
    parts, start = [], 0
    while start < len(text):
        end = len(text)
        if end - start > 1.5 * size:
            limits = start + size, start + size * 3 // 2
            end = next(filter(None, (regex.search(text, *limits) for regex in _BOUNDARIES))).end()
            if (index := bisect_left(markup_bounds, end)) % 2:
                end = markup_bounds[index]
        parts.append(slice(start, end))
        start = end
    return parts
