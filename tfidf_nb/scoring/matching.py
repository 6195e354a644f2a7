"""The options, inputs and result tables that `match` and `duplicates` share."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from tfidf_nb import validation
from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Ints
from tfidf_nb.corpus.arguments import select_term_options
from tfidf_nb.corpus.public import Corpus, build_corpus_index
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.fields import Field, read_fields
from tfidf_nb.documents.table import get_column_names, unwrap_container
from tfidf_nb.scoring.tables import build_document_table
from tfidf_nb.text.options import Options

#: The number of characters of each text in a result table.
MAX_TEXT_LENGTH = 200


def resolve_options(docs: Any, keywords: Mapping[str, Any], defaults: Mapping[str, Any]) -> Options:
    """Return `defaults`, overridden by the options of a `Corpus` and then by `keywords`."""
    text: Any = keywords.get("text")
    is_multiindex_column = type(text) is tuple and text in get_column_names(docs)
    if pd.api.types.is_list_like(text) and not is_multiindex_column:
        columns = validation.format_value(list(text))
        raise TypeError(
            f"text={columns} must name one column. To compare several columns, pass on={columns}."
        )
    values = select_term_options(keywords)
    if isinstance(docs, Corpus):
        values = build_corpus_index(docs, {}).options.get_nondefault_values() | values
    if values.get("stem") is not None or values.get("ngrams", 1) != 1:
        values.setdefault("characters", None)  # These options apply to whole words.
    return Options(**{**defaults, **values})


def truncate_texts(documents: Documents, document_ids: Ints | None = None) -> strings.Strings:
    """Return the first `MAX_TEXT_LENGTH` characters of each result of `Documents.join_texts`."""
    texts = documents.join_texts(document_ids)
    if (pc.max(pc.binary_length(texts)).as_py() or 0) <= MAX_TEXT_LENGTH:
        return texts
    return pc.utf8_slice_codeunits(texts, 0, MAX_TEXT_LENGTH)


def build_aligned_table(
    documents: Documents, rows: Ints, columns: Mapping[str, Any]
) -> pd.DataFrame:
    """Build a result table with the index of the input rows, or of the groups under `by=`.

    pandas aligns by index, so its columns can be assigned to the input table.
    """
    table = build_document_table(documents, rows, None, columns)
    index = documents.labels if documents.by else documents.rows.table.index
    index = index.copy(deep=True) if len(rows) == len(index) else index.take(rows)
    table.index = index.set_names([None] * index.nlevels)
    return table


def select_fields(inputs: list[Any], on: Any, keywords: Any, options: Options) -> dict[Any, Field]:
    """Return the fields that `on` names, and make their concatenation the text of `inputs`.

    Both `inputs` and `keywords` are modified in place, unless `on` is None.
    """
    if on is None:
        return {}
    for name in ("text", "by"):
        if keywords.get(name) is not None:
            raise TypeError(f"on= selects columns and compares single rows, so omit {name}=.")
    tables = [*map(_read_table, inputs)]
    fields = read_fields("on", on, tables, options.lowercase)
    first, *others = (field.texts.fillna("") for field in fields.values())
    joined = reduce(lambda left, right: left + " | " + right, others, first).array
    keywords["text"] = "(joined fields)"
    for index, table in enumerate(tables):
        inputs[index] = table.assign(**{keywords["text"]: joined[: len(table)]})
        joined = joined[len(table) :]
    return fields


def _read_table(docs: Any) -> pd.DataFrame:
    if not isinstance(docs, Corpus):
        is_table = get_column_names(docs) or isinstance(docs, pd.Series)
        return pd.DataFrame(unwrap_container(docs)[0] if is_table else None)
    documents = build_corpus_index(docs, {}).documents
    table = documents.table.copy()
    table[documents.rows.text_column or "text"] = strings.to_pandas_strings(documents.join_texts())
    return table
