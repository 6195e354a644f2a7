"""The analyzer: the operations that depend on the kind of term.

`WordAnalyzer` uses Unicode's word rules. `user_tokens` and `char_ngrams` have the other kinds.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Ints, Mask, compute_row_offsets, split_batches
from tfidf_nb.backend.strings import Strings, match_regex, to_arrow_strings, to_numpy_mask
from tfidf_nb.text.ngrams import find_ngrams, get_last_tokens, join_forms, make_unigram_table
from tfidf_nb.text.normalization import normalize_tokens
from tfidf_nb.text.options import Options
from tfidf_nb.text.parsing import Phrase, parse_phrase
from tfidf_nb.text.stemming import FormStems, TokenStems, compute_token_stems, find_form_stems
from tfidf_nb.text.surface_forms import FormCounts
from tfidf_nb.text.token_stream import TokenStream, count_tokens, read_token_stream
from tfidf_nb.text.vocabulary import TermIndex

#: The batch size for n-grams, whose working memory is several times the size of the text.
NGRAM_BYTES = 1 << 28


class TermOccurrences(NamedTuple):
    """The occurrences of terms in a token stream, in text order. They may overlap."""

    first_tokens: Ints
    last_tokens: Ints
    term_ids: Ints
    #: For character n-grams: the start, the end and the token's length, in characters.
    character_spans: Ints | None = None


@dataclass(frozen=True, eq=False)
class Analyzer(ABC):
    """Counts and locates the terms of rows, and parses query terms."""

    options: Options
    #: Whether the documents are strings, as opposed to lists of tokens.
    has_text: bool = True

    def prepare_rows(self, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        """Return the input of the other methods: `texts`, or their token lists."""
        return texts

    def prepare_queries(self, queries: Sequence[str]) -> pa.ChunkedArray:
        """Return the result of `prepare_rows` for query strings."""
        texts = to_arrow_strings([*map(strings.replace_surrogates, queries)])
        return self.prepare_rows(pa.chunked_array([texts]))

    @abstractmethod
    def read_tokens(self, rows: pa.ChunkedArray) -> TokenStream:
        """Return the tokens in order."""

    @abstractmethod
    def locate_tokens(
        self, texts: pa.ChunkedArray, rows: pa.ChunkedArray
    ) -> tuple[Strings, TokenStream]:
        """Return each row's display text, and its tokens with their byte spans."""

    @abstractmethod
    def lowercase_tokens(self, tokens: Strings) -> Strings:
        """Return `tokens` in the form that is compared with the stop words."""

    @property
    @abstractmethod
    def stop_words(self) -> Strings:
        """The stop words in lower case, tokenized like the text."""

    def count_forms(self, rows: pa.ChunkedArray) -> FormCounts:
        """Count every surface form in each row."""
        return FormCounts.from_stream(self.read_tokens(rows), self.options.ngram_sizes)

    def parse_query_term(self, query_term: str) -> list[Phrase]:
        """Return the interpretations of `query_term`, or raise `UncountableTermError`."""

        def read_query(text: str, options: Options) -> tuple[list[str], list[str]]:
            analyzer = replace(self, options=options)
            texts = pa.chunked_array([to_arrow_strings([text])])
            texts, stream = analyzer.locate_tokens(texts, analyzer.prepare_queries([text]))
            encoded = texts[0].as_py().encode()
            gap_spans = np.r_[0, stream.spans.ravel(), len(encoded)].reshape(-1, 2)
            gaps = [encoded[start:end].decode() for start, end in gap_spans.tolist()]
            return list_row_tokens(stream)[0], gaps

        return [parse_phrase(query_term, self.options, read_query)]

    def mark_excluded_forms(self, tokens: Strings, forms: Ints) -> dict[str, Mask]:
        """Return the mask of the forms that each of `stop_words` and `numbers` excludes."""

        def mark_ends(token_mask: Mask) -> Mask:
            mask = token_mask.take(forms[:, 0])
            return mask if forms.shape[1] == 1 else mask | token_mask.take(get_last_tokens(forms))

        excluded = {}
        if self.options.stop_list:
            lower, stop_list = self.lowercase_tokens(tokens), self.stop_words
            excluded["stop_words"] = mark_ends(to_numpy_mask(pc.is_in(lower, value_set=stop_list)))
            if forms.shape[1] > 1 and np.any(match_regex(stop_list, " ")):
                ngrams = join_forms(lower, forms)
                excluded["stop_words"] |= to_numpy_mask(pc.is_in(ngrams, value_set=stop_list))
        if not self.options.numbers:
            is_number = ~match_regex(tokens, r"\pL")
            if self.options.symbols:  # An emoji has no letter either.
                is_number &= match_regex(tokens, r"\pN")
            excluded["numbers"] = mark_ends(is_number)
        return excluded

    def stem_tokens(self, tokens: Strings) -> TokenStems:
        """Return each token's normalized form and stem."""
        return compute_token_stems(tokens, self.options)

    def stem_forms(self, tokens: Strings, forms: Ints, stems: TokenStems) -> FormStems:
        """Return each surface form's stem, given the tokens' `stems`."""
        excluded = list(self.mark_excluded_forms(tokens, forms).values())
        return find_form_stems(tokens, stems, forms, excluded)

    def find_term_occurrences(self, stream: TokenStream, index: TermIndex) -> TermOccurrences:
        """Find the occurrences in `stream` of the terms in `index`."""
        sizes = self.options.ngram_sizes
        forms, start_ids, form_ids = find_ngrams(stream, sizes)
        term_ids = index.lookup_stems(join_forms(self.stem_tokens(stream.vocabulary).stems, forms))
        for mask in self.mark_excluded_forms(stream.vocabulary, forms).values():
            term_ids[mask] = -1
        term_ids = np.append(term_ids, np.int32(-1))[form_ids]
        cells = (term_ids >= 0).take(start_ids.ravel()).nonzero()[0]
        first = last = cells
        if sizes[-1] > 1:
            first, size_index = np.divmod(cells, len(sizes))
            last = first + (size_index + sizes[0] - 1)
        return TermOccurrences(first, last, term_ids.take(start_ids.take(cells)))


class WordAnalyzer(Analyzer):
    """Terms are words by Unicode's rules, or n-grams of them."""

    def read_tokens(self, rows: pa.ChunkedArray) -> TokenStream:
        """Return the tokens in order."""
        return read_token_stream(rows, self.options)

    def locate_tokens(
        self, texts: pa.ChunkedArray, rows: pa.ChunkedArray
    ) -> tuple[Strings, TokenStream]:
        """Return `texts`, and their tokens with their byte spans."""
        stream = read_token_stream(texts, self.options, with_spans=True)
        return strings.combine_chunks(texts), stream

    def lowercase_tokens(self, tokens: Strings) -> Strings:
        """Return `tokens` in the form that is compared with the stop words."""
        language = self.options.normalization_language
        return tokens if self.options.lowercase else normalize_tokens(tokens, True, language)

    @cached_property
    def stop_words(self) -> Strings:
        """The stop words in lower case, tokenized like the text."""
        options, language = self.options, self.options.normalization_language
        stop_options = Options(language=language, clean=options.clean, symbols=options.symbols)
        return _read_stop_words(options.stop_list, stop_options)

    def count_forms(self, rows: pa.ChunkedArray) -> FormCounts:
        """Count every surface form in each row. Unigrams need no token stream."""
        if self.options.ngrams == 1:
            tokens, counts = count_tokens(rows, self.options)
            forms = make_unigram_table(len(tokens))
            return FormCounts.from_counts(tokens, forms, counts, counts.sum_rows())
        offsets = compute_row_offsets(pc.binary_length(rows).to_numpy())
        first, *remaining = split_batches(offsets, NGRAM_BYTES)
        form_counts = super().count_forms(rows[first] if remaining else rows)
        for batch in remaining:
            form_counts = form_counts.append_rows(super().count_forms(rows[batch]))[0]
        return form_counts


def list_row_tokens(stream: TokenStream) -> list[list[str]]:
    """Return each row's tokens as Python strings."""
    tokens = stream.vocabulary.take(stream.ids).to_pylist()
    return [tokens[start:end] for start, end in pairwise(stream.offsets.tolist())]


@lru_cache(16)
def _read_stop_words(stop_list: frozenset[str], options: Options) -> Strings:
    """Tokenize `stop_list` like the text. An entry with a space remains one n-gram."""
    entries, stop_tokens, analyzer = list(stop_list), [], WordAnalyzer(options)
    stream = analyzer.read_tokens(analyzer.prepare_queries(entries))
    for entry, tokens in zip(entries, list_row_tokens(stream), strict=True):
        stop_tokens += [" ".join(tokens)] if len(entry.split()) > 1 else tokens
    return to_arrow_strings(stop_tokens)
