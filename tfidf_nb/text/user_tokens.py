"""Terms from the user's tokens: token lists, a regular expression or a function."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend import progress, strings
from tfidf_nb.backend.arrays import Ints, compute_row_offsets, compute_row_sizes, split_batches
from tfidf_nb.backend.sorting import sort_unique
from tfidf_nb.backend.strings import TOKEN_LIST_TYPE, Strings, get_buffers, to_arrow_strings
from tfidf_nb.text.analyzer import Analyzer, list_row_tokens
from tfidf_nb.text.options import Options, Tokenizer
from tfidf_nb.text.parsing import Phrase
from tfidf_nb.text.stemming import TokenStems, compute_token_stems
from tfidf_nb.text.token_stream import TokenStream
from tfidf_nb.text.tokenizer import Separator
from tfidf_nb.validation import format_value

_BATCH_BYTES = 1 << 18


class TokenAnalyzer(Analyzer):
    """Terms are the unmodified tokens, or n-grams of them. Only rows break n-grams."""

    def prepare_rows(self, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        """Return token lists: `texts` itself, or the result of `tokenizer`."""
        tokenizer, lowercase = self.options.tokenizer, self.options.lowercase
        if tokenizer is None:
            return texts
        if not self.has_text:
            raise ValueError(
                f"{self.options.format_option('tokenizer')} has nothing to split: the documents "
                "are already lists of tokens. Leave tokenizer out, or pass the documents as "
                "strings."
            )
        tokenize = _wrap_tokenizer(tokenizer)
        jobs = [
            chunk[batch]
            for chunk in texts.chunks
            for batch in split_batches(get_buffers(chunk)[1], _BATCH_BYTES)
        ]
        chunks = []
        for job in progress.track_progress("Tokenizing", jobs):
            rows = map(str.lower, job.to_pylist()) if lowercase else job.to_pylist()
            chunks.append(pa.array(list(map(tokenize, rows)), TOKEN_LIST_TYPE))
        return pa.chunked_array(chunks, TOKEN_LIST_TYPE)

    def prepare_queries(self, queries: Sequence[str]) -> pa.ChunkedArray:
        """Tokenize `queries`. Without a tokenizer, split them at white space."""
        if self.has_text:
            return super().prepare_queries(queries)
        token_lists = [strings.replace_surrogates(text).split() for text in queries]
        return pa.chunked_array([token_lists], TOKEN_LIST_TYPE)

    def read_tokens(self, rows: pa.ChunkedArray) -> TokenStream:
        """Return the tokens in order, without the empty ones."""
        token_lists = strings.combine_chunks(rows)
        tokens, ids = strings.factorize_strings(token_lists.flatten().fill_null(""))
        offsets = compute_row_offsets(pc.list_value_length(token_lists).to_numpy())
        if not (is_nonempty := compute_row_sizes(get_buffers(tokens)[1]) > 0).all():
            kept = is_nonempty.take(ids).nonzero()[0]
            offsets, tokens = kept.searchsorted(offsets), tokens.filter(is_nonempty)
            ids = (is_nonempty.cumsum() - 1).take(ids.take(kept))
        if self.options.lowercase and not self.has_text:
            tokens = _lowercase_tokens(tokens)
        tokens, sorted_ids = sort_unique(tokens)
        separators = np.zeros(len(ids), np.uint8)
        separators[offsets[offsets < len(ids)]] = Separator.ROW
        return TokenStream(tokens, offsets, sorted_ids.take(ids), separators)

    def locate_tokens(
        self, texts: pa.ChunkedArray, rows: pa.ChunkedArray
    ) -> tuple[Strings, TokenStream]:
        """Return each row's display text, and its tokens with their byte spans."""
        stream = self.read_tokens(rows)
        originals = [None] * len(texts) if texts.type == TOKEN_LIST_TYPE else texts.to_pylist()
        located = [
            _locate_tokens(text, [token for token in tokens if token], self.options)
            for text, tokens in zip(originals, rows.to_pylist(), strict=True)
        ]
        spans = np.concatenate([stream.spans, *(spans for _, spans in located)])
        return to_arrow_strings([text for text, _ in located]), stream._replace(spans=spans)

    def parse_query_term(self, query_term: str) -> list[Phrase]:
        """Return the interpretations of `query_term`. In token lists, one may contain spaces."""
        phrases = super().parse_query_term(query_term)
        if self.has_text or len(phrases[0].tokens) == 1:
            return phrases
        return [*phrases, Phrase(phrases[0].label, (" ".join(phrases[0].tokens),), None)]

    def stem_tokens(self, tokens: Strings) -> TokenStems:
        """Return each token's normalized form and stem, ignoring `clean`."""
        return compute_token_stems(tokens, replace(self.options, clean=False))

    def lowercase_tokens(self, tokens: Strings) -> Strings:
        """Return `tokens` in the form that is compared with the stop words."""
        is_lowercase = self.options.lowercase and not callable(self.options.tokenizer)
        return tokens if is_lowercase else _lowercase_tokens(tokens)

    @cached_property
    def stop_words(self) -> Strings:
        """The stop words in lower case, unsplit: a pattern could reduce "won't" to "won"."""
        entries = sorted(self.options.stop_list)
        if callable(self.options.tokenizer):
            # A function may rewrite tokens, as a lemmatizer does.
            analyzer = TokenAnalyzer(Options(tokenizer=self.options.tokenizer))
            stream = analyzer.read_tokens(analyzer.prepare_queries(entries))
            entries += [tokens[0] for tokens in list_row_tokens(stream) if len(tokens) == 1]
        return _lowercase_tokens(to_arrow_strings(entries))


def _lowercase_tokens(tokens: Strings) -> Strings:
    return to_arrow_strings([token.lower() for token in tokens.to_pylist()])


def _wrap_tokenizer(tokenizer: Tokenizer) -> Callable[[str], list[str]]:
    if not callable(tokenizer):
        return re.compile(tokenizer).findall

    def tokenize_text(text: str) -> list[str]:
        result = tokenizer(text) if text else []
        is_sequence = isinstance(result, Iterable) and not isinstance(result, str | bytes)
        tokens = list(result) if is_sequence else []
        token_types = set(map(type, tokens))
        if not is_sequence or not all(issubclass(token_type, str) for token_type in token_types):
            raise TypeError(
                f"tokenizer must return a list of strings, but for {format_value(text)} it "
                f"returned {format_value(tokens or result)}."
            )
        return tokens

    return tokenize_text


def _locate_tokens(text: str | None, tokens: list[str], options: Options) -> tuple[str, Ints]:
    """Return a row's display text, and each token's byte span in it.

    If a token is not a substring of `text`, as with a lemmatizer, the tokens are displayed instead.
    """
    if text is not None:
        searched = text.lower() if options.lowercase else text
        if isinstance(options.tokenizer, str | re.Pattern):
            matches = re.finditer(options.tokenizer, searched)
            ranges = [match.span(match.re.groups) for match in matches if match[match.re.groups]]
        else:
            ranges = _find_token_spans(searched, tokens)
        if len(ranges) == len(tokens):
            spans = np.array(ranges, np.int64).reshape(-1, 2)
            if len(searched) != len(text):
                lengths = np.array([len(character.lower()) for character in text])
                spans = compute_row_offsets(lengths).searchsorted(spans)
            encoded = np.frombuffer(text.encode(), np.uint8)
            return text, strings.find_character_offsets(encoded)[spans]
    sizes = np.array([len(token.encode()) for token in tokens], np.int64)
    starts = compute_row_offsets(sizes + 1)[:-1]
    return " ".join(tokens), np.column_stack([starts, starts + sizes])


def _find_token_spans(text: str, tokens: list[str]) -> list[tuple[int, int]]:
    spans, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            break
        end = start + len(token)
        spans.append((start, end))
    return spans
