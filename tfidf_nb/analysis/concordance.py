"""`concordance`: each occurrence of a term, with its context."""

from functools import partial
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb import validation
from tfidf_nb.backend.arrays import Ints
from tfidf_nb.backend.strings import STRING_TYPE, Strings, to_pandas_strings
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import locate_term
from tfidf_nb.corpus.occurrences import Occurrences, map_occurrences
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.scoring.tables import build_document_table


def _extract_lines(window: int, occurrences: Occurrences) -> tuple[Ints, list[Strings]]:
    """Return the row of each occurrence, and its left context, match and right context."""
    stream, segments = occurrences.stream, occurrences.segments
    starts, ends = occurrences.get_spans()
    left, right = occurrences.get_context_spans(window) if window else (starts, ends)
    texts = [stream.extract_text(segments, *span) for span in pairwise([left, starts, ends, right])]
    return stream.rows.take(segments), list(map(pc.utf8_trim_whitespace, texts))


@add_corpus_options
def concordance(
    docs: Any, term: Any, window: int = 5, *, keep: Any = None, **options: Unpack[CorpusOptions]
) -> pd.DataFrame:
    """List each occurrence of a term with `window` words of original text on either side.

    Parameters
    ----------
    window : int
        The number of words to show before each occurrence, and after it.

    Returns
    -------
    DataFrame
        document, left, match, right. `left` is the text before the match in any script.

    Examples
    --------
    >>> tn.concordance(tn.datasets.fox(), "jumps", window=2)
      document       left  match     right
    0     Doc1  brown fox  jumps  over the
    1     Doc4    red fox  jumps  over the
    """
    window = min(validation.validate_integer("window", window, 0), 2**31)
    corpus_index = build_corpus_index(docs, options)
    pattern, rows = locate_term(corpus_index, term)
    blocks = map_occurrences(partial(_extract_lines, window), pattern, rows, window)
    rows = np.concatenate([rows[:0], *(block_rows for block_rows, _ in blocks)])
    documents = corpus_index.documents.map_rows_to_documents(rows)
    order = np.lexsort((rows, documents))
    columns = {}
    for index, name in enumerate(("left", "match", "right")):
        chunks = pa.chunked_array([texts[index] for _, texts in blocks], STRING_TYPE)
        columns[name] = to_pandas_strings(chunks.take(order))
    return build_document_table(corpus_index.documents, documents[order], keep, columns)
