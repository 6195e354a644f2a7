"""Find the occurrences of a pattern in a token stream."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Ints, Mask, compute_row_offsets, sort_with_order
from tfidf_nb.backend.sequences import find_sequences
from tfidf_nb.backend.strings import Strings, find_character_offsets, get_buffers
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.pages import DisplayText
from tfidf_nb.corpus.patterns import Pattern
from tfidf_nb.corpus.prefilter import read_excerpts
from tfidf_nb.corpus.token_store import CorpusStream
from tfidf_nb.text.abbreviations import is_abbreviation
from tfidf_nb.text.parsing import Phrase, normalize_mark
from tfidf_nb.text.token_stream import TokenStream
from tfidf_nb.text.tokenizer import Separator


class Occurrences(NamedTuple):
    """The matches of a pattern in `stream`, in stream order. They may overlap."""

    stream: CorpusStream
    #: The indices in `stream` of each match's first and last token.
    first: Ints
    last: Ints
    #: The vocabulary column that matched, or the phrase's term or else its index.
    terms: Ints
    #: For a match within tokens: its start, its end and the tokens' length, in characters.
    character_ranges: Ints | None = None

    @property
    def segments(self) -> Ints:
        """The segment of `stream` that contains each match."""
        return self.stream.find_segments(self.first)

    @property
    def rows(self) -> Ints:
        """The row of the corpus that contains each match."""
        return self.stream.rows.take(self.segments)

    def select(self, indices: Ints | Mask) -> Occurrences:
        """Return the matches at `indices`."""
        stream, *arrays = self
        return Occurrences(stream, *(None if a is None else a[indices] for a in arrays))  # type: ignore[arg-type]

    def get_spans(self) -> tuple[Ints, Ints]:
        """Return the byte offsets in its row at which each match starts and ends."""
        starts, ends = self.stream.spans[self.first, 0], self.stream.spans[self.last, 1]
        if self.character_ranges is None:
            return starts, ends
        text, offsets = get_buffers(self.stream.extract_text(self.segments, starts, ends))
        characters = find_character_offsets(text)
        bounds = characters.searchsorted(offsets)
        # A token whose normalized form has another length is matched whole.
        exact = np.flatnonzero(np.diff(bounds) == self.character_ranges[:, 2])
        spans = characters[bounds[exact, None] + self.character_ranges[exact, :2]]
        starts[exact], ends[exact] = spans.T + (starts - offsets[:-1])[exact]
        return starts, ends

    def get_context_spans(self, window: int) -> tuple[Ints, Ints]:
        """Return the byte offsets of each match with `window` tokens on each side, in its row."""
        stream, segments = self.stream, self.segments
        min_token, max_token = stream.offsets[segments], stream.offsets[segments + 1] - 1
        first = np.maximum(self.first - np.int64(window), min_token)
        last = np.minimum(self.last + np.int64(window), max_token)
        return (
            np.where(first == min_token, stream.origins[segments], stream.spans[first, 0]),
            np.where(last == max_token, stream.limits[segments], stream.spans[last, 1]),
        )


def find_occurrences(token_stream: CorpusStream, pattern: Pattern) -> Occurrences:
    """Return the matches of `pattern` in `token_stream`.

    Overlapping matches of one term's phrases, such as "civil war" and "war", count once: as the
    one that starts first or, of those, as the longest.
    """
    table, terms = pattern.sequences
    first, sequences = find_sequences(token_stream.ids, token_stream.separators, table)
    last = first + (np.diff(table.sequence_offsets) - 1).take(sequences)
    parts = [Occurrences(token_stream, first, last, terms.take(sequences))]
    if pattern.has_punctuation:
        parts = [parts[0].select(_match_marks(token_stream, pattern, first, sequences))]
    for phrase, term in zip(pattern.phrases, terms, strict=False):
        if phrase.is_unspaced:
            parts.append(_find_characters(token_stream, pattern.corpus_index, phrase, term))
    if pattern.has_ngram_columns:
        parts.append(_find_ngram_columns(token_stream, pattern))
    occurrences = _merge_occurrences([part for part in parts if len(part.first)] or parts[:1])
    is_one_term = len(pattern.phrases) > 1 and pattern.phrase_terms is None
    return _remove_overlaps(occurrences) if is_one_term else occurrences


def map_occurrences[T](
    function: Callable[[Occurrences], T], pattern: Pattern, rows: Ints, context: int | None
) -> list[T]:
    """Apply `function` to the matches of `pattern` in `rows`, one block of rows at a time.

    All matches of a row are in one block, with `context` tokens on each side; `context=None`
    requests no spans. The blocks are in no particular order.
    """
    store, results = pattern.corpus_index.token_store, []
    for stream, complete_rows in read_excerpts(pattern, rows, context or 0):
        occurrences = find_occurrences(stream, pattern)
        results.append(function(occurrences.select(np.isin(occurrences.rows, complete_rows))))
        rows = rows[~np.isin(rows, complete_rows)]
    with_spans = context is not None or pattern.has_punctuation

    def process_block(block: slice) -> T:
        stream = store.read_rows(rows[block], with_spans=with_spans)
        return function(find_occurrences(stream, pattern))

    store.load_rows(rows)
    return results + map_parallel("Finding occurrences", process_block, store.split_rows(rows))


def _merge_occurrences(parts: list[Occurrences]) -> Occurrences:
    if len(parts) == 1:
        return parts[0]
    first, last, terms = np.hstack([part[1:4] for part in parts])
    no_ranges = np.zeros((len(first), 3), np.int8)
    ranges = [
        no_ranges[: len(p.first)] if p.character_ranges is None else p.character_ranges
        for p in parts
    ]
    merged = Occurrences(parts[0].stream, first, last, terms, np.concatenate(ranges))
    return merged.select(sort_with_order(first)[1])


def _find_ngram_columns(stream: CorpusStream, pattern: Pattern) -> Occurrences:
    # The analyzer processes every token of the vocabulary that it is given.
    is_present = np.bincount(stream.ids, minlength=len(stream.vocabulary)) > 0
    ids = (is_present.cumsum(dtype=np.int32) - 1).take(stream.ids)
    tokens = TokenStream(
        stream.vocabulary.filter(is_present), stream.offsets, ids, stream.separators
    )
    analyzer, vocabulary = pattern.corpus_index.analyzer, pattern.corpus_index.vocabulary
    term_index = vocabulary.term_index.select_terms(pattern.column_mask)
    return Occurrences(stream, *analyzer.find_term_occurrences(tokens, term_index))


def read_gaps(corpus_index: CorpusIndex, stream: CorpusStream, tokens: Ints) -> Strings:
    """Return the text between each of `tokens` and the previous token, without markup."""
    segments = stream.find_segments(tokens)
    starts, ends = stream.spans[tokens - 1, 1], stream.spans[tokens, 0]
    gaps = stream.extract_text(segments, starts, ends)
    indices = np.flatnonzero(strings.match_regex(gaps, r"[<&_\x1b]"))
    get_text = lru_cache(1)(partial(DisplayText, corpus_index, stream))
    cleaned = [get_text(segments[i]).split([starts[i], ends[i]])[0] for i in indices]
    return strings.replace_strings(gaps, indices, strings.to_arrow_strings(cleaned))


def _match_marks(stream: CorpusStream, pattern: Pattern, first: Ints, sequences: Ints) -> Mask:
    """Mark the matches of `sequences`, which start at `first`, that have their phrase's marks."""
    is_match, corpus_index = np.ones(len(first), np.bool_), pattern.corpus_index
    # User-defined tokens have no punctuation between them.
    for index, phrase in enumerate(
        pattern.phrases if corpus_index.token_store.has_word_analyzer else ()
    ):
        for step, mark in enumerate(phrase.marks or ()):
            if not mark:
                continue
            matches = (sequences == index).nonzero()[0]
            tokens = first[matches] + step
            gaps, gap_ids = strings.factorize_strings(read_gaps(corpus_index, stream, tokens))
            has_mark = np.array([normalize_mark(gap) == mark for gap in gaps.to_pylist()], bool)
            # The period of an abbreviation is optional, whatever case the query is in.
            is_optional = mark == "." and is_abbreviation(*phrase.tokens[step - 1 : step + 1])
            is_space = stream.separators[tokens] == Separator.SPACE.value
            is_match[matches] &= has_mark[gap_ids] | is_space & is_optional
    return is_match


def _find_characters(
    stream: CorpusStream, corpus_index: CorpusIndex, phrase: Phrase, term: int
) -> Occurrences:
    """Match a phrase without spaces, which may start or end within a token."""
    text, offsets = get_buffers(corpus_index.token_stems.normalized_forms.take(stream.ids))
    encoded = phrase.characters.encode()
    starts = np.array([m.start() for m in re.finditer(re.escape(encoded), text.data)], np.int64)
    first, last = offsets.searchsorted([starts, starts + len(encoded) - 1], "right") - 1
    break_counts = compute_row_offsets(stream.separators != Separator.SPACE.value)
    is_unbroken = break_counts.take(last + 1) == break_counts.take(first + 1)
    bounds = [offsets[first], starts, starts + len(encoded), offsets[last + 1]]
    characters = find_character_offsets(text).searchsorted(np.column_stack(bounds)[is_unbroken])
    first, last = first[is_unbroken], last[is_unbroken]
    ranges = characters[:, 1:] - characters[:, :1]
    return Occurrences(stream, first, last, np.full(len(first), term), ranges)


def _remove_overlaps(occurrences: Occurrences) -> Occurrences:
    occurrences = occurrences.select(np.lexsort((-occurrences.last, occurrences.first)))
    _, first, last, phrases, _ = occurrences
    is_kept, previous = np.ones(len(first), np.bool_), 0
    for index in (1 + np.flatnonzero(first[1:] <= np.maximum.accumulate(last)[:-1])).tolist():
        previous = index - 1 if is_kept[index - 1] else previous
        is_kept[index] = first[index] > last[previous] or phrases[index] == phrases[previous]
    return occurrences.select(is_kept)
