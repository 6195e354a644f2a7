"""The tokens of a corpus in text order, tokenized on first access and cached by row."""

import threading
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend import arrays, strings
from tfidf_nb.backend.arrays import Array, Bytes, Ints, Mask, compute_row_offsets, split_batches
from tfidf_nb.backend.strings import Strings, combine_chunks, get_buffers
from tfidf_nb.documents.table import take_texts
from tfidf_nb.text.analyzer import Analyzer, WordAnalyzer
from tfidf_nb.text.surface_forms import FormCounts
from tfidf_nb.text.token_stream import TokenStream, read_token_stream

#: The byte limit of one store. A token takes 4 bytes for its id, 1 for its separator, 8 for a span.
MAX_STORE_BYTES, _BYTES_PER_TOKEN = 1 << 29, 13
#: The approximate number of tokens in one block of rows.
BLOCK_TOKENS = 1_000_000
#: The number of blocks that are tokenized together.
_BLOCKS_PER_LOAD = 16
_APPEND_LOCK = threading.Lock()


class CorpusStream(NamedTuple):
    """The tokens of a sequence of segments. A segment is a row of the corpus or an excerpt of one.

    Byte offsets count from the start of the row.
    """

    #: Each segment's row, and the byte offset in that row at which it starts.
    rows: Ints
    origins: Ints
    #: The fields of a `TokenStream`, with the corpus's vocabulary and a row for each segment.
    vocabulary: Strings
    offsets: Ints
    ids: Ints
    separators: Bytes
    spans: Ints
    #: Each segment's text. For tokens that do not occur in the text, it is the tokens joined.
    texts: Strings

    @property
    def limits(self) -> Ints:
        """The byte offset at which each segment ends."""
        return self.origins + np.diff(get_buffers(self.texts)[1])

    def find_segments(self, tokens: Ints) -> Ints:
        """Return the segment of each token index in `tokens`."""
        return self.offsets.searchsorted(tokens, "right") - 1

    def extract_text(self, segments: Ints, starts: Ints, ends: Ints) -> Strings:
        """Return the byte ranges from `starts` to `ends` in `segments`, as strings."""
        text, text_offsets = get_buffers(self.texts)
        shifts = text_offsets.take(segments) - self.origins.take(segments)
        return strings.extract_substrings(text, starts + shifts, ends + shifts)


class TokenStore:
    """An append-only cache of token ids, separators and spans, safe to share between threads.

    Rows are stored in the order in which they are first read. Rows that would exceed
    `MAX_STORE_BYTES` are tokenized on every read, as are user-defined tokens, which `source`
    already contains.
    """

    def __init__(
        self, analyzer: Analyzer, texts: pa.ChunkedArray, source: pa.ChunkedArray, forms: FormCounts
    ) -> None:
        self.analyzer, self.texts, self._source = analyzer, texts, source
        self.vocabulary, self.token_counts = forms.tokens, forms.lengths
        self.has_word_analyzer = isinstance(analyzer, WordAnalyzer)
        capacity = min(int(forms.lengths.sum()), MAX_STORE_BYTES // _BYTES_PER_TOKEN)
        capacity *= self.has_word_analyzer
        # The operating system commits the pages of an empty array only when they are written.
        self._ids, self._separators = np.empty(capacity, np.int32), np.empty(capacity, np.uint8)
        self._spans = np.empty((capacity, 2), np.int32)
        #: Each row's first index in those arrays, or -1 if the row is not stored.
        self._starts = np.full(len(texts), -1)
        self._stored_count = 0

    @property
    def is_complete(self) -> bool:
        """Whether every token of the corpus is stored."""
        return self._stored_count == int(self.token_counts.sum())

    def is_stored(self, rows: Ints) -> Mask:
        """Return a mask of the `rows` that are in the cache."""
        return self._starts.take(rows) >= 0

    def split_rows(self, rows: Ints, scale: float = 1) -> list[slice]:
        """Return slices of `rows` that have about `scale * BLOCK_TOKENS` tokens each."""
        offsets = compute_row_offsets(self.token_counts.take(rows))
        return split_batches(offsets, max(int(scale * BLOCK_TOKENS), 1)) if len(rows) else []

    def expand_to_storage_order(self, rows: Ints) -> Ints:
        """Return `rows` in storage order.

        If they exceed a quarter of the store, add the other stored rows: a scan of those is faster
        than a copy of `rows`.
        """
        if 4 * self.token_counts.take(rows).sum() > self._stored_count:
            is_included = (self._starts >= 0) & (self.token_counts > 0)
            is_included[rows] = True
            rows = is_included.nonzero()[0]
        return rows.take(arrays.sort_with_order(self._starts.take(rows) + 1)[1])

    def load_rows(self, rows: Ints) -> None:
        """Store as many of `rows` as fit. Large batches tokenize faster than blocks do."""
        rows = rows[~self.is_stored(rows)]
        rows = rows[self.token_counts.take(rows).cumsum() <= len(self._ids) - self._stored_count]
        for batch in self.split_rows(rows, _BLOCKS_PER_LOAD) if self.has_word_analyzer else ():
            texts = _select_rows(self.texts, rows[batch])
            stream = read_token_stream(texts, self.analyzer.options, with_spans=True)
            self.append_tokens(rows[batch], self._map_ids(stream))

    def read_rows(self, rows: Ints, *, with_spans: bool = True) -> CorpusStream:
        """Return the stream of distinct `rows`. Its spans and texts require `with_spans`."""
        self.load_rows(rows)
        texts = _select_rows(self.texts, rows if with_spans else rows[:0])
        if len(rows) and self.is_stored(rows).all():
            texts, tokens = combine_chunks(texts), self._gather_rows(rows, with_spans)
        elif with_spans:
            texts, tokens = self.analyzer.locate_tokens(texts, _select_rows(self._source, rows))
        else:
            texts = combine_chunks(texts)
            tokens = self.analyzer.read_tokens(_select_rows(self._source, rows))
        return CorpusStream(rows, np.zeros(len(rows), np.int64), *self._map_ids(tokens), texts)

    def tokenize_excerpts(self, rows: Ints, origins: Ints, texts: pa.ChunkedArray) -> CorpusStream:
        """Return the stream of `texts`, which start at the byte offsets `origins` in `rows`.

        A token that the whole row does not have gets the id of its successor in the vocabulary.
        """
        texts, tokens = self.analyzer.locate_tokens(texts, self.analyzer.prepare_rows(texts))
        spans = tokens.spans + origins.repeat(np.diff(tokens.offsets))[:, None]
        return CorpusStream(rows, origins, *self._map_ids(tokens._replace(spans=spans)), texts)

    def append_tokens(self, rows: Ints, stream: TokenStream) -> None:
        """Store the `stream` of `rows`, unless it does not fit or a row is stored already."""
        with _APPEND_LOCK:
            target = slice(self._stored_count, self._stored_count + len(stream.ids))
            fits = target.stop <= len(self._ids) and stream.spans.dtype == np.int32
            if not fits or self.is_stored(rows).any():
                return
            if len(stream.ids) == len(self._ids):
                self._ids, self._separators, self._spans = stream[2:]
            else:
                self._ids[target], self._separators[target], self._spans[target] = stream[2:]
            # Readers take no lock, so `_starts` is written after the data that it points to.
            self._starts[rows], self._stored_count = target.start + stream.offsets[:-1], target.stop

    def _map_ids(self, stream: TokenStream) -> TokenStream:
        if stream.vocabulary is self.vocabulary or stream.vocabulary.equals(self.vocabulary):
            return stream
        corpus_ids = pc.search_sorted(self.vocabulary, stream.vocabulary).to_numpy()
        corpus_ids = np.minimum(corpus_ids, len(self.vocabulary) - 1).astype(np.int32)
        return stream._replace(vocabulary=self.vocabulary, ids=corpus_ids.take(stream.ids))

    def _gather_rows(self, rows: Ints, with_spans: bool) -> TokenStream:
        starts, counts = self._starts.take(rows), self.token_counts.take(rows)
        fields: list[Array] = [self._ids, self._separators]
        fields += [self._spans] if with_spans else []
        if np.array_equal(starts[1:], starts[:-1] + counts[:-1]):
            fields = [field[starts[0] : starts[-1] + counts[-1]] for field in fields]
        elif counts.mean() > 200:
            slices = list(map(slice, starts.tolist(), (starts + counts).tolist(), strict=True))
            fields = [np.concatenate([field[part] for part in slices]) for field in fields]
        else:
            indices = arrays.concatenate_ranges(starts, counts)[1]
            fields = [field.take(indices, axis=0) for field in fields]
        return TokenStream(self.vocabulary, compute_row_offsets(counts), *fields)


def _select_rows(texts: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    """Return `rows` of `texts`, without a copy if they are consecutive."""
    is_range = len(rows) and (np.diff(rows) == 1).all()
    return texts.slice(rows[0], len(rows)) if is_range else take_texts(texts, rows)
