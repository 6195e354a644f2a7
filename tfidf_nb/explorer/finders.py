"""Format document names, and find terms and documents at interactive speed."""

import re
from collections.abc import Hashable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend import strings
from tfidf_nb.backend.strings import Strings, replace_surrogates, to_numpy_mask
from tfidf_nb.backend.top_k import select_top_k
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import get_vocabulary_term, look_up_term
from tfidf_nb.display.formatting import format_cell_value, format_short_label
from tfidf_nb.explorer.overview import has_short_documents
from tfidf_nb.explorer.state import SPACE_SYMBOL, ExplorerState, cache_by_attributes
from tfidf_nb.text.markup import clean_text

_MAX_MATCHES = 30
#: The name of a numbered document has this many metadata columns, or characters of its text.
_MAX_NAME_COLUMNS, _PREVIEW_LENGTH = 5, 80
#: Longer names are abbreviated in lists.
_MAX_NAME_LENGTH = 22
_CUT_TAG = re.compile(r"<\w+\s+[\w-]+=[^<>]*$")


class FinderResult(NamedTuple):
    """The best matches, and the total number of matches."""

    matches: list[Any]
    total: int


def find_terms(corpus_index: CorpusIndex, text: str) -> FinderResult:
    """Return the `Term` for `text`, then the terms with that prefix by document frequency.

    If the exact term is excluded or absent it comes last, so that selecting it shows the reason.
    """
    # Surrounding spaces are significant only in character n-grams.
    text = text.replace(SPACE_SYMBOL, " ") if corpus_index.options.characters else text.strip()
    vocabulary, exact = corpus_index.vocabulary, look_up_term(corpus_index, text)
    prefix = replace_surrogates(text.lower() if corpus_index.options.lowercase else text)
    start, stop = strings.find_prefix_range(vocabulary.terms, prefix)
    frequencies = vocabulary.df[start:stop].astype(np.float64)
    columns = start + select_top_k(np.array([0, len(frequencies)]), frequencies, _MAX_MATCHES)[1]
    other_columns = columns[columns != exact.column].tolist()
    terms = [get_vocabulary_term(vocabulary, column) for column in other_columns]
    if exact.df:
        terms.insert(0, exact)
    elif exact.exclusion_reason or not terms:
        terms.append(exact)
    return FinderResult(terms, len(terms) + len(frequencies) - len(columns))


def find_documents(state: ExplorerState, text: str) -> FinderResult:
    """Return the positions of the documents whose names contain all words of `text`, in any case.

    A field that equals `text` ranks first, then one that differs only in case, then a prefix match.
    """
    fields, names = _build_name_index(state)
    text = replace_surrogates(text.strip())
    query, positions = pc.utf8_lower(text).as_py(), np.arange(len(names))
    for word in query.replace("·", " ").replace("…", " ").split():
        mask = to_numpy_mask(pc.match_substring(names, word.strip(",") or word))
        positions, names = positions[mask], names.filter(mask)
    fields = [field.take(positions) for field in fields]
    lowered = list(map(pc.utf8_lower, fields))
    masks = [pc.equal(field, text) for field in fields]
    masks += [test(field, query) for test in (pc.equal, pc.starts_with) for field in lowered]
    order = np.lexsort([~to_numpy_mask(mask) for mask in reversed(masks)])
    return FinderResult(positions[order[:_MAX_MATCHES]].tolist(), len(positions))


@cache_by_attributes()
def _build_name_index(state: ExplorerState) -> tuple[list[Strings], Strings]:
    """Return the fields of document names, label first, and their lower-case concatenation."""
    documents = state.corpus_index.documents
    columns = (documents.table[name] for name in get_name_columns(state.corpus_index))
    fields = [_format_values(documents.labels.to_flat_index()), *map(_format_values, columns)]
    if is_named_by_preview(state):
        previews = pc.utf8_slice_codeunits(documents.rows.texts, 0, 2 * _PREVIEW_LENGTH)
        fields.append(previews.combine_chunks())
    names = pc.binary_join_element_wise(*fields, strings.to_arrow_scalar(" "))
    return fields, pc.utf8_lower(names)


def _format_values(values: pd.Index[Any] | pd.Series[Any]) -> Strings:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iu":
        return pa.array(values).cast(strings.STRING_TYPE)
    texts = [replace_surrogates(format_cell_value(value)) for value in values.tolist()]
    return strings.to_arrow_strings(texts)


def get_name_columns(corpus_index: CorpusIndex) -> list[Hashable]:
    """Return the metadata columns that are displayed with a document's label."""
    documents = corpus_index.documents
    names = [name for name in documents.table if name not in (documents.id, *documents.by)]
    return names[:_MAX_NAME_COLUMNS]


def _is_numbered(corpus_index: CorpusIndex) -> bool:
    documents = corpus_index.documents
    return pd.api.types.is_integer_dtype(documents.labels) and not documents.by


@cache_by_attributes()
def is_named_by_preview(state: ExplorerState) -> bool:
    """Return whether the start of their text identifies documents better than their metadata."""
    corpus_index = state.corpus_index
    if not _is_numbered(corpus_index) or not corpus_index.analyzer.has_text:
        return False
    sample = corpus_index.documents.table[get_name_columns(corpus_index)].head(1000)
    has_title = any(
        pd.api.types.infer_dtype(values) == "string" and values.nunique() > 0.9 * len(values)
        for _, values in sample.items()
    )
    return not len(sample.columns) or (has_short_documents(corpus_index) and not has_title)


def strip_markup(corpus_index: CorpusIndex, excerpt: str) -> str:
    """Remove the markup that `corpus_index` skips, including a tag cut by the end of `excerpt`."""
    return clean_text(_CUT_TAG.sub("…", excerpt)) if corpus_index.removes_markup else excerpt


def format_preview(corpus_index: CorpusIndex, position: int, length: int) -> str:
    """Return the first `length` characters of the document at `position`, on one line."""
    row = int(corpus_index.documents.get_document_rows(np.array([position]))[0][0])
    cell = corpus_index.documents.rows.texts[row]
    if corpus_index.analyzer.has_text:
        # Read extra bytes, because much of the text can be markup.
        prefix = bytes(cell.as_buffer()[: 12 * length]).decode(errors="ignore")
        text = " ".join(strip_markup(corpus_index, prefix).split())
    else:
        text = " ".join(filter(None, cell.values[:length].to_pylist()))
    return text[:length] + ("…" if len(text) > length else "")


def format_names(state: ExplorerState, positions: Sequence[int]) -> list[str]:
    """Return full document names. A numeric label is followed by metadata or a preview."""
    corpus_index, indices = state.corpus_index, np.array(positions, np.int64)
    labels = list(map(format_cell_value, state.get_labels(indices)))
    if is_named_by_preview(state):
        details = [format_preview(corpus_index, index, _PREVIEW_LENGTH) for index in positions]
    elif _is_numbered(corpus_index) and (columns := get_name_columns(corpus_index)):
        values = (corpus_index.documents.table[name].array.take(indices) for name in columns)
        details = [", ".join(map(format_short_label, row)) for row in zip(*values, strict=True)]
    else:
        return labels
    return [f"{label} · {detail}" for label, detail in zip(labels, details, strict=True)]


def abbreviate_names(names: list[str]) -> list[str]:
    """Shorten each long path to its shortest unique suffix; strip other names' common prefix."""
    distinct = set(names)
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    prefix = re.sub(r"[^\W_]*$", "", "".join(letters[0] for letters in shared))

    def abbreviate_name(name: str) -> str:
        if len(name) <= _MAX_NAME_LENGTH:
            return name
        for slash in reversed([] if " · " in name else [*re.finditer(r"[/\\](?=\S)", name)]):
            suffix = name[slash.start() :]
            if not any(other.endswith(suffix) for other in distinct - {name}):
                return f"…{suffix}"
        has_prefix = len(distinct) > 1 and 8 <= len(prefix) < len(name)
        return f"…{name.removeprefix(prefix)}" if has_prefix else name

    return list(map(abbreviate_name, names))
