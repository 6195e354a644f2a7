"""`search`: the highest-scoring documents for a query."""

import re
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Ints, compute_row_ids
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.backend.strings import Strings, join_rows, to_pandas_strings
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.scoring.queries import Queries, parse_queries
from tfidf_nb.scoring.ranking import rank_documents
from tfidf_nb.scoring.scored import ScoredCorpus, warn_if_single_document
from tfidf_nb.scoring.snippets import extract_snippets
from tfidf_nb.scoring.tables import build_document_table, build_label_column, compute_ranks
from tfidf_nb.text.parsing import UncountableTermError
from tfidf_nb.weighting.scheme import Weighting, resolve_weighting

# A word with a symbol that changes its meaning (C++, #rain), or with an unsupported wildcard.
_LOSSY_WORD = re.compile(r"\b\w++[+#]+(?!\w)|(?<!\w)[#@]\w+|\b\w++(?:\.\*|\?\w|\\w|\[\w+\]\w)\w*")
# With this many queries that filter their hits, every token is stored during counting.
_MANY_QUERIES = 16


class SearchResult(NamedTuple):
    """The table of `search`, with the contributions and the snippet position of each hit."""

    table: pd.DataFrame
    #: The largest contributions to each hit's score. The columns index `terms`.
    contributions: CSRMatrix
    #: The label of each contribution: a vocabulary term, a phrase or a wildcard.
    terms: Strings
    #: Each snippet's row, and the byte offset of its match in that row.
    rows: Ints
    starts: Ints


def search_scored_corpus(
    scored: ScoredCorpus, queries: Queries, n: int, keep: Any = None
) -> SearchResult:
    """Return the `n` highest-scoring documents of `scored` for each of `queries`."""
    corpus_index = scored.corpus_index
    hits, contributions, terms, operands = rank_documents(scored, queries, n)
    snippets, rows, starts = extract_snippets(corpus_index, hits.indices, contributions, operands)
    contributions = contributions._replace(indices=np.arange(len(terms)), column_count=len(terms))
    leading_columns = {
        "query": build_label_column(queries.names, compute_row_ids(hits.indptr)),
        "rank": compute_ranks(hits.indptr),
    }
    columns = {
        "score": hits.data,
        "matches": to_pandas_strings(join_rows(terms, contributions.indptr, ", ")),
        "snippet": to_pandas_strings(snippets),
    }
    table = build_document_table(
        corpus_index.documents, hits.indices, keep, columns, leading_columns
    )
    return SearchResult(table, contributions, terms, rows, starts)


@add_corpus_options
def search(
    docs: Any,
    query: Any,
    n: int = 10,
    *,
    weighting: str | Weighting = "bm25",
    operators: bool = True,
    keep: Any = None,
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Find the `n` documents that best match each query.

    A `Corpus` keeps its index, so only its first search under each weighting builds one.

    Parameters
    ----------
    query : str, or a list, dict or Series of them
        The words to look for. Bare words are optional, and `*` stands for any letters. A hit must
        contain each quoted phrase, with any punctuation. `AND`, `OR`, `NOT`, `-` before a word or
        a phrase, and parentheses filter the hits. The `query` column contains a dict's keys or a
        Series' labels (unless they are unnamed row numbers), and otherwise the text.
    n : int
        The maximum number of documents for each query.
    weighting : str or Weighting
        How counts become scores. "bm25" adds up the scores of the query's terms; "sublinear",
        "textbook", "sklearn", "gensim" and "c-tfidf" rank by cosine.
    operators : bool
        False takes every character of `query` as text, as when searching by a whole document.

    Returns
    -------
    DataFrame
        query, rank, document, score, matches, snippet. `matches` names the terms that add
        most. Documents that score 0 are left out.

    Examples
    --------
    >>> tn.search(tn.datasets.fox(), "red fox", 2)[["document", "score", "matches"]]
      document     score   matches
    0     Doc4  0.794031  red, fox
    1     Doc5  0.143088       fox
    >>> tn.search(tn.datasets.fox(), '"red fox" OR (fox NOT jumps)').document.tolist()
    ['Doc4', 'Doc5', 'Doc3']
    """
    n = validation.validate_integer("n", n)
    operators = validation.validate_bool("operators", operators)
    weighting, corpus_index = resolve_weighting(weighting), build_corpus_index(docs, options)
    queries = parse_queries(query, corpus_index, operators=operators)
    # Snippets and phrases need the order of the tokens. A large batch needs it for most rows.
    has_many_hits = 4 * n * len(queries.names) >= len(corpus_index.documents.labels)
    if (
        has_many_hits
        or sum(bool(q.conditions) for q in queries.with_operands.values()) >= _MANY_QUERIES
    ):
        corpus_index.count_and_store_tokens()
    scored = ScoredCorpus.from_corpus(corpus_index, weighting)
    warn_if_single_document(scored.scores.fitted)
    is_word_query = operators and isinstance(query, str) and not corpus_index.options.characters
    for word in _LOSSY_WORD.findall(query) if is_word_query else ():
        try:
            corpus_index.analyzer.parse_query_term(word)
        except UncountableTermError as error:
            validation.warn_user(f"search ignores a symbol in query=: {error}")
    return search_scored_corpus(scored, queries, n, keep).table
