"""Tokenize queries and other short strings, without the vectorized pipeline's fixed cost."""

import re
from typing import Any

import numpy as np
from icu4py.breakers import WordBreaker

from tfidf_nb.backend.arrays import Ints, compute_row_sizes
from tfidf_nb.backend.csr import IMPLICIT_ONES, CSRMatrix, build_count_matrix
from tfidf_nb.backend.strings import replace_surrogates, to_arrow_strings
from tfidf_nb.text.analyzer import Analyzer, WordAnalyzer
from tfidf_nb.text.markup import clean_text
from tfidf_nb.text.normalization import lowercase_text, normalize_token, normalize_tokens
from tfidf_nb.text.options import Options
from tfidf_nb.text.token_stream import TokenStream
from tfidf_nb.text.tokenizer import JOINING_GAP, SIMPLE_LETTERS, Separator
from tfidf_nb.text.vocabulary import TermIndex
from tfidf_nb.text.word_breaks import has_alphanumeric, insert_separators

#: The pipeline is faster for more texts or more characters than this.
MAX_TEXTS, MAX_CHARACTERS = 50, 2000
# These characters need neither NFC nor the rules for non-ASCII hyphens and spaces.
_SIMPLE_TEXT = re.compile(f"[\0-\x7f{SIMPLE_LETTERS}¡-§«»¿\u2013-\u2026€]*")


def read_queries(analyzer: Analyzer, queries: list[str]) -> TokenStream:
    """Return the tokens of `queries`.

    The vocabulary may be unsorted and have duplicates, and any break may be `PUNCTUATION`.
    """
    stream = _read_short_texts(queries, analyzer.options) if analyzer.has_text else None
    return stream or analyzer.read_tokens(analyzer.prepare_queries(queries))


def _read_short_texts(texts: list[str], options: Options) -> TokenStream | None:
    """Return a stream with one vocabulary entry per token, or None if it needs the pipeline."""
    if options.symbols or options.tokenizer is not None or options.characters is not None:
        return None
    if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_CHARACTERS:
        return None
    tokens, separators, offsets, clean = [], [], [0], options.clean
    for original in texts:
        text = clean_text(replace_surrogates(original)) if clean else original
        may_cross_period = options.ngram_sizes[-1] > 1 and "." in text.rstrip(". \n")
        if may_cross_period or not _SIMPLE_TEXT.fullmatch(text):
            return None
        gap = "."  # No n-gram continues from the previous text.
        for segment in WordBreaker(text, ""):
            if not has_alphanumeric(segment):
                gap += segment
            elif clean and insert_separators(segment) != segment:
                return None
            else:
                tokens.append(segment)
                is_joined = gap == " " or re.fullmatch(JOINING_GAP[clean], gap)
                separators.append(Separator.SPACE if is_joined else Separator.PUNCTUATION)
                gap = ""
        offsets.append(len(tokens))
    language, lowercase = options.normalization_language, options.lowercase
    if lowercase and not language:
        lines = lowercase_text(normalize_token("\n".join(tokens), None, clean), None)
        vocabulary = to_arrow_strings(lines.splitlines())
    else:
        vocabulary = normalize_tokens(to_arrow_strings(tokens), lowercase, language, clean=clean)
    ids = np.arange(len(tokens), dtype=np.int32)
    return TokenStream(vocabulary, np.array(offsets), ids, np.array(separators, np.uint8))


def count_short_texts(
    texts: list[Any], options: Options, index: TermIndex
) -> tuple[CSRMatrix, Ints] | None:
    """Return the counts of the terms in `index`, and each text's token count.

    Returns None if `texts` or `options` need the pipeline, which gives the same result.
    """
    if set(map(type, texts)) != {str} or not (stream := _read_short_texts(texts, options)):
        return None
    occurrences = WordAnalyzer(options).find_term_occurrences(stream, index.hashed)
    rows = stream.offsets[1:].searchsorted(occurrences.first_tokens, "right")
    shape = len(texts), len(index.terms)
    matrix = build_count_matrix(rows, occurrences.term_ids, IMPLICIT_ONES, shape)
    return matrix, compute_row_sizes(stream.offsets)
