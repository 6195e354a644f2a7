"""Parse and tokenize a batch of search queries."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from tfidf_nb.backend.strings import STRING_TYPE, TOKEN_LIST_TYPE, find_sorted_index
from tfidf_nb.corpus.index import CorpusIndex, create_analyzer
from tfidf_nb.documents.table import unwrap_container
from tfidf_nb.documents.texts import to_arrow
from tfidf_nb.scoring.query_language import (
    UNCLOSED_QUOTE_PROBLEM,
    Query,
    QuerySyntaxError,
    parse_query,
)
from tfidf_nb.text.analyzer import Analyzer
from tfidf_nb.text.short_texts import read_queries
from tfidf_nb.text.token_stream import TokenStream
from tfidf_nb.validation import format_value, warn_user


class Queries(NamedTuple):
    """Queries, tokenized with the options of a corpus."""

    #: The values of the `query` column.
    names: pd.Index[Any]
    #: Each query's optional words, as a string or a list of tokens, and their token stream.
    words: list[Any]
    stream: TokenStream
    analyzer: Analyzer
    #: The queries that have operands, by index.
    with_operands: dict[int, Query]


def parse_queries(query: Any, corpus_index: CorpusIndex, *, operators: bool = True) -> Queries:
    """Parse `query`: a string, or a list, dict or Series of strings."""
    query = [query] if isinstance(query, str) else query
    if isinstance(query, bytes | pd.DataFrame) or not isinstance(query, Iterable):
        raise TypeError(
            f"query={format_value(query)} must be a string, or a list, dict or Series of strings."
        )
    cells, index = unwrap_container(query)
    column, with_operands = to_arrow(cells, "query"), dict[int, Query]()
    texts = words = column.to_pylist()
    if column.type == STRING_TYPE:
        words, with_operands = _parse_texts(texts, corpus_index, operators)
    else:
        texts = [" ".join(filter(None, tokens)) for tokens in words]
    if column.type == STRING_TYPE and corpus_index.analyzer.has_text:
        analyzer = corpus_index.analyzer
        stream = read_queries(analyzer, words)
    else:
        analyzer = create_analyzer(corpus_index.options, has_text=False)
        stream = analyzer.read_tokens(
            analyzer.prepare_rows(pa.chunked_array([words], TOKEN_LIST_TYPE))
        )
    # A default integer index is less informative than the text.
    is_unnamed = index is not None and index.name is None and not isinstance(query, Mapping)
    if index is None or (is_unnamed and pd.api.types.is_integer_dtype(index)):
        index = pd.Index(texts, dtype=str)
    return Queries(index, words, stream, analyzer, with_operands)


def _parse_texts(
    texts: list[str], corpus_index: CorpusIndex, operators: bool
) -> tuple[list[Any], dict[int, Query]]:
    """Return the optional words of each of `texts`, and the queries that have operands."""
    has_text, options = corpus_index.analyzer.has_text, corpus_index.options
    words, with_operands = list[Any](), {}
    for row, text in enumerate(texts):
        token = text.lower() if options.lowercase else text
        if not has_text and find_sorted_index(corpus_index.row_form_counts.tokens, token) >= 0:
            words.append([text])  # A pretokenized document's token may contain spaces.
            continue
        try:
            parsed = (
                parse_query(text, wildcards=not options.characters) if operators else Query(text)
            )
        except QuerySyntaxError as error:
            if len(texts) == 1 or error.problem != UNCLOSED_QUOTE_PROBLEM:
                raise
            warn_user(f"search took one of its queries as plain text: {error}")
            parsed = Query(text)
        if parsed.positive or parsed.negative:
            with_operands[row] = parsed
        # Character n-grams come from the operands too, which then only filter.
        optional = " ".join([parsed.text, *parsed.positive]) if options.characters else parsed.text
        words.append(optional if has_text else optional.split())
    return words, with_operands
