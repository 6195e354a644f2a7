"""Character n-grams within word boundaries, as in scikit-learn's `char_wb` analyzer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, override

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend import arrays, strings
from tfidf_nb.backend.arrays import Ints, Mask, compute_row_ids, compute_row_sizes
from tfidf_nb.backend.csr import ColumnMap, remap_and_stack
from tfidf_nb.backend.sorting import sort_unique
from tfidf_nb.backend.strings import Strings, take_strings, to_arrow_scalar, to_arrow_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.text.analyzer import Analyzer, TermOccurrences, WordAnalyzer
from tfidf_nb.text.ngrams import make_unigram_table
from tfidf_nb.text.parsing import Phrase, UncountableTermError
from tfidf_nb.text.stemming import TokenStems
from tfidf_nb.text.surface_forms import FormCounts
from tfidf_nb.text.token_stream import TokenStream
from tfidf_nb.text.vocabulary import TermIndex
from tfidf_nb.validation import format_count, format_value

_BATCH_SIZE = 10_000
_MAX_COMPOUND_WORDS = 3
_INITIALS = re.compile(r"[^\W\d](\.[^\W\d])+('s)?")


class WordNgrams(NamedTuple):
    """Counts of words, and the character n-grams that each word expands to."""

    by_word: FormCounts
    #: The normalized form of each word.
    words: Strings
    #: The distinct n-grams, sorted.
    ngrams: Strings
    #: From words to indices into `ngrams`. Excluded words have a row too, but a code of -1.
    mapping: ColumnMap


class _NgramCounts(FormCounts):
    """Counts of character n-grams. Counts that are derived from them are plain `FormCounts`."""

    #: The normalized words that the n-grams were extracted from.
    words: Strings


def _extract_ngrams(words: Strings, sizes: range) -> tuple[Strings, Ints, Ints, Ints]:
    """Pad each word with spaces and extract its n-grams; a word shorter than all `sizes` is one.

    Returns the n-grams, each word's offset in them, and each n-gram's start and length in
    characters within its padded word.
    """
    space = to_arrow_scalar(" ")
    padded = pc.binary_join_element_wise(space, words, space, to_arrow_scalar(""))
    text, bounds = strings.get_buffers(padded)
    characters = strings.find_character_offsets(text)
    bounds = characters.searchsorted(bounds)
    lengths = compute_row_sizes(bounds)[:, None]
    counts = np.maximum(lengths + 1 - np.array(sizes), 0)
    counts[:, 0] = np.maximum(counts[:, 0], 1)
    offsets, starts = arrays.concatenate_ranges(np.zeros(counts.size, np.int64), counts.ravel())
    widths = np.minimum(sizes, lengths).repeat(counts.ravel())
    offsets = offsets[:: len(sizes)]
    first = starts + bounds[:-1].repeat(compute_row_sizes(offsets))
    ngrams = strings.extract_substrings(text, characters[first], characters[first + widths])
    return ngrams, offsets, starts, widths


def _encode_ngrams(words: Strings, sizes: range) -> tuple[Strings, Ints, Ints]:
    """Return the sorted distinct n-grams of `words`, and a ragged array of each word's ids."""

    def encode_batch(start: int) -> tuple[Strings, Ints, Ints]:
        ngrams, offsets, _, _ = _extract_ngrams(words[start : start + _BATCH_SIZE], sizes)
        return *strings.factorize_strings(ngrams), compute_row_sizes(offsets)

    parts = map_parallel("Splitting words", encode_batch, range(0, len(words) + 1, _BATCH_SIZE))
    vocabularies, ids, counts = zip(*parts, strict=True)
    ngrams, inverse = sort_unique(pa.concat_arrays(vocabularies))
    batch_inverses = np.split(inverse, np.cumsum([len(vocabulary) for vocabulary in vocabularies]))
    flat = np.concatenate(list(map(np.take, batch_inverses, ids, strict=False)))
    return ngrams, arrays.compute_row_offsets(np.concatenate(counts)), flat


@dataclass(frozen=True, eq=False)
class CharacterAnalyzer(Analyzer):
    """An analyzer whose terms are character n-grams of the words of another analyzer.

    Stop words are excluded and accents are stripped before n-grams are extracted, so no later
    stage changes the n-grams.
    """

    word_analyzer: Analyzer = field(kw_only=True)

    @override
    def prepare_rows(self, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        return self.word_analyzer.prepare_rows(texts)

    @override
    def prepare_queries(self, query: Sequence[str]) -> pa.ChunkedArray:
        return self.word_analyzer.prepare_queries(query)

    @override
    def read_tokens(self, rows: pa.ChunkedArray) -> TokenStream:
        return self.word_analyzer.read_tokens(rows)

    @override
    def locate_tokens(
        self, texts: pa.ChunkedArray, rows: pa.ChunkedArray
    ) -> tuple[Strings, TokenStream]:
        return self.word_analyzer.locate_tokens(texts, rows)

    @override
    def lowercase_tokens(self, words: Strings) -> Strings:
        return self.word_analyzer.lowercase_tokens(words)

    @property
    @override
    def stop_words(self) -> Strings:
        return self.word_analyzer.stop_words

    def expand_words(self, rows: pa.ChunkedArray) -> WordNgrams:
        """Count each row's words, and extract the n-grams of each distinct word."""
        by_word = self.word_analyzer.count_forms(rows)
        words = self._normalize_words(by_word.tokens)
        ngrams, offsets, ids = _encode_ngrams(words, self.options.char_ngram_sizes)
        is_included = self._mark_included(by_word.tokens)
        codes = np.where(is_included, -2 - np.arange(len(words), dtype=np.int32), -1)
        return WordNgrams(by_word, words, ngrams, ColumnMap(codes, offsets, ids))

    def count_forms(self, rows: pa.ChunkedArray) -> FormCounts:
        """Count each row's n-grams. A row's length includes the n-grams of excluded words."""
        by_word, normalized, ngrams, mapping = self.expand_words(rows)
        words = by_word.counts
        parts = [(words.slice_rows(batch), mapping) for batch in words.split_batches(8)]
        counts = remap_and_stack(parts, len(ngrams))
        lengths = words.to_scipy() @ compute_row_sizes(mapping.offsets)
        forms = make_unigram_table(len(ngrams))
        ngram_counts = _NgramCounts(ngrams, forms, counts, lengths, counts.sum_columns())
        ngram_counts.words = normalized
        return ngram_counts

    def parse_query_term(self, query: str) -> list[Phrase]:
        """Parse `query` as an n-gram or a pattern. A leading or trailing space is part of it."""
        [phrase, *_] = self.word_analyzer.parse_query_term(query)
        ngram = " " * query.startswith(" ") + phrase.label + " " * query.endswith(" ")
        sizes = self.options.char_ngram_sizes
        is_short_word = ngram[0] == ngram[-1] == " " and len(ngram) < sizes[0]
        is_pattern = "*" in ngram and len(ngram.replace("*", "")) <= sizes[-1]
        if len(phrase.tokens) > 1 or not (len(ngram) in sizes or is_short_word or is_pattern):
            raise UncountableTermError(
                f"{format_value(query)} is not a run that "
                f"{self.options.format_option('characters')} counts. Type "
                f"{format_count(sizes[0], 'character')} of one word, or leave characters out to "
                "count whole words."
            )
        return [Phrase(ngram, (ngram,), None)]

    def mark_excluded_forms(self, words: Strings, forms: Ints) -> dict[str, Mask]:
        """Exclude no n-gram, as excluded words were dropped before extraction."""
        return {}

    def stem_tokens(self, words: Strings) -> TokenStems:
        """Return the n-grams unchanged."""
        return TokenStems(words, words)

    def find_term_occurrences(self, stream: TokenStream, index: TermIndex) -> TermOccurrences:
        """Find the occurrences in `stream` of the n-grams in `index`."""
        words = self._normalize_words(stream.vocabulary)
        ngrams, offsets, starts, widths = _extract_ngrams(words, self.options.char_ngram_sizes)
        terms = index.lookup_stems(ngrams)
        is_included = self._mark_included(stream.vocabulary).take(compute_row_ids(offsets))
        kept = np.flatnonzero((terms >= 0) & is_included)
        bounds, entries = arrays.take_rows(kept.searchsorted(offsets), stream.ids)
        first, entries = compute_row_ids(bounds), kept.take(entries)
        lengths = pc.utf8_length(words).to_numpy().take(stream.ids.take(first))
        start = starts[entries] - 1  # In the word without its padding.
        spans = [np.clip(offset, 0, lengths) for offset in (start, start + widths[entries])]
        character_spans = np.column_stack([*spans, lengths])
        return TermOccurrences(first, first, terms.take(entries), character_spans)

    def list_words(self, rows: pa.ChunkedArray, form_counts: FormCounts) -> Strings:
        """Return the normalized words of `rows`, whose n-gram counts are `form_counts`."""
        if isinstance(form_counts, _NgramCounts):
            return form_counts.words
        return self._normalize_words(self.word_analyzer.count_forms(rows).tokens)

    def join_compounds(self, texts: pa.ChunkedArray, vocabulary: Strings) -> tuple[Ints, Strings]:
        """Join the adjacent words of `texts` that are one word in `vocabulary`.

        Returns the indices of the rows that change, and their new texts.
        """
        stream = self.read_tokens(texts)
        words = take_strings(self._normalize_words(stream.vocabulary), stream.ids)
        rows = compute_row_ids(stream.offsets)
        text, offsets = strings.get_buffers(words)
        joins_next = np.zeros(len(words), np.bool_)

        def mark_compounds(gap_count: int) -> None:
            starts = np.flatnonzero(rows[:-gap_count] == rows[gap_count:])
            ends = starts + gap_count + 1
            candidates = strings.extract_substrings(text, offsets[starts], offsets[ends])
            # Filtering first avoids a hash table of the whole vocabulary.
            known_compounds = vocabulary.filter(pc.is_in(vocabulary, candidates))
            starts = starts[strings.find_indices(candidates, known_compounds) >= 0]
            joins_next[starts[:, None] + np.arange(gap_count)] = True

        map_parallel("Finding words", mark_compounds, range(1, _MAX_COMPOUND_WORDS))
        separators = take_strings(to_arrow_strings([" ", ""]), joins_next.view(np.int8))
        words = pc.binary_join_element_wise(words, separators, to_arrow_scalar(""))
        changed_rows = np.unique(rows[joins_next])
        return changed_rows, strings.join_rows(words, stream.offsets, "").take(changed_rows)

    def _normalize_words(self, words: Strings) -> Strings:
        """Return the forms of `words` to extract n-grams from. With `clean`, I.B.M. becomes IBM."""
        normalized = self.word_analyzer.stem_tokens(words).normalized_forms
        if not (self.options.clean and isinstance(self.word_analyzer, WordAnalyzer)):
            return normalized
        dotted = strings.to_numpy_mask(pc.match_substring(normalized, ".")).nonzero()[0]
        undotted = [
            word.replace(".", "") if _INITIALS.fullmatch(word) else word
            for word in take_strings(normalized, dotted).to_pylist()
        ]
        return strings.replace_strings(normalized, dotted, to_arrow_strings(undotted))

    def _mark_included(self, words: Strings) -> Mask:
        excluded = self.word_analyzer.mark_excluded_forms(words, make_unigram_table(len(words)))
        return np.asarray(~np.any([np.zeros(len(words), np.bool_), *excluded.values()], axis=0))
