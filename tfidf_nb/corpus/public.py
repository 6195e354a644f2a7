"""The public `Corpus` class."""

import dataclasses
import re
import sys
from collections.abc import Hashable, Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_bool_dtype
from pandas.api.typing import Expression

from tfidf_nb import validation
from tfidf_nb.backend import progress
from tfidf_nb.backend.arrays import Mask
from tfidf_nb.backend.strings import to_pandas_strings
from tfidf_nb.corpus import arguments
from tfidf_nb.corpus.arguments import LAYOUT_OPTIONS, CorpusOptions, add_corpus_options
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.documents.adding import prepare_new_rows
from tfidf_nb.documents.columns import drop_unused_values
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN, align_values
from tfidf_nb.documents.table import Rows, find_fitted_column
from tfidf_nb.text.options import Options
from tfidf_nb.validation import format_count, format_value


@arguments.document_corpus_options
class Corpus:
    """Documents, read once and counted.

    A corpus never changes: `replace`, `query`, `add` and `drop` return a new one. Every
    function takes a corpus in place of documents, and the same options as keywords.

    Examples
    --------
    >>> tn.Corpus(tn.datasets.fox(), stop_words="english")
    Corpus: 5 documents, 38 words, 14 terms
      options: stop_words='english'
    """

    __slots__ = ("_corpus_index",)
    _corpus_index: CorpusIndex

    @add_corpus_options
    def __init__(self, docs: Any, **options: Unpack[CorpusOptions]) -> None:
        """Read and count some documents."""
        self._set_corpus_index(build_corpus_index(docs, options))

    def _set_corpus_index(self, corpus_index: CorpusIndex) -> Corpus:
        _ = corpus_index.counts  # Count now, so that any error is raised here.
        self._corpus_index = corpus_index
        return self

    @property
    def labels(self) -> pd.Index[Any]:
        """The documents' labels, in order."""
        return self._corpus_index.documents.labels.copy(deep=True)

    @property
    def terms(self) -> pd.Index[str]:
        """The terms that are counted, in the order of the columns of `matrix`."""
        terms = to_pandas_strings(self._corpus_index.vocabulary.terms)
        return pd.Index(terms, name="term")  # type: ignore[no-any-return]

    @property
    def options(self) -> dict[str, Any]:
        """The value of every term option, as keywords that count other documents the same way."""
        return self._corpus_index.options.to_dict()

    @property
    def metadata(self) -> pd.DataFrame:
        """A copy of the documents' other columns, indexed by label."""
        documents = self._corpus_index.documents
        labels = [] if documents.id is None or documents.by else [documents.id]
        table = documents.table.drop(columns=labels).copy()
        return table.set_axis(table.index.copy(deep=True))

    @add_corpus_options
    def replace(self, **options: Unpack[CorpusOptions]) -> Corpus:
        """Return this corpus with some options changed.

        Examples
        --------
        >>> tn.Corpus(tn.datasets.fox()).replace(min_df=2)
        Corpus: 5 documents, 38 words, 8 terms
          options: min_df=2
        """
        return _wrap_corpus_index(build_corpus_index(self, options))

    @progress.show_progress()
    def query(self, expr: str | Expression) -> Corpus:
        """Keep the rows whose metadata meets a condition, written as for `DataFrame.query`.

        Parameters
        ----------
        expr : str or pandas expression
            The condition, such as "year >= 1990" or `pd.col("year") >= 1990`. In a string, `@name`
            is one of your variables.

        Examples
        --------
        >>> table = pd.DataFrame({"year": [1980, 1990, 2000], "text": ["a b", "b c", "c d"]})
        >>> tn.Corpus(table).query("year >= 1990")
        Corpus: 2 documents, 4 words, 3 terms
          metadata: 'year'
        """
        # As pandas does, resolve variables in the caller's frame, skipping the decorator's.
        caller, documents = sys._getframe(2), self._corpus_index.documents
        table = documents.rows.table
        names = validation.format_values([*table, "index"])
        advice = f'Write a condition, such as "year >= 1981", on: {names}.'
        if not isinstance(expr, str | Expression):
            raise TypeError(
                f"expr={format_value(expr)} must be a string or a pd.col expression. {advice}"
            )
        variables = {**caller.f_globals, **caller.f_locals}
        labels = documents.labels[documents.map_rows_to_documents(np.arange(len(table)))]
        # A Series may be indexed by row or by document label, but pandas aligns only by row.
        # The operand of `in` or `isin` is a set of values, and is not aligned.
        for name in re.findall(r"(?<!\bin )(?<!isin\()@(\w+)\b(?![.\[])", str(expr)):
            if isinstance(expr, str) and _is_row_series(series := variables.get(name), documents):
                variables[name] = align_values(f"@{name} in expr", series, documents.rows, labels)
        try:
            if isinstance(expr, str):
                result = table.eval(expr, local_dict=variables, global_dict={})
            else:
                result = table.assign(_mask=expr)["_mask"]
        except Exception as error:
            raise ValueError(f"expr={expr!r} failed: {error}. {advice}") from error
        if not (isinstance(result, pd.Series | np.ndarray) and is_bool_dtype(result)):
            raise ValueError(f"expr={expr!r} is not true or false for each row. {advice}")
        mask = align_values("expr", result, documents.rows, labels).to_numpy(bool, na_value=False)
        return self._select_rows(mask, f"expr={expr!r}", (str(expr),))

    @progress.show_progress()
    def add(self, docs: Any, *, by: Any = None) -> Corpus:
        """Return this corpus with more documents, reading only those.

        Parameters
        ----------
        docs : Corpus, list, dict, Series or DataFrame
            Documents in any form, with the corpus's `id` and `by` columns if it has them.
            Without labels, they continue the numbering. A row of an existing group joins it.
        by : Series or list, optional
            The new rows' groups, if the corpus's groups were given as a Series.

        Examples
        --------
        >>> tn.Corpus(tn.datasets.fox()).add({"Doc6": "A red owl"})
        Corpus: 6 documents, 41 words, 20 terms
        """
        docs = docs._corpus_index.documents.rows if isinstance(docs, Corpus) else docs
        rows = prepare_new_rows(self._corpus_index.documents, docs, by)
        return _wrap_corpus_index(self._corpus_index.append_rows(rows)) if len(rows.texts) else self

    @progress.show_progress()
    def drop(self, labels: Any) -> Corpus:
        """Return this corpus without one document, or a list of them.

        Parameters
        ----------
        labels : label or list of labels
            The documents to remove.

        Examples
        --------
        >>> tn.Corpus(tn.datasets.fox()).drop(["Doc1", "Doc2"])
        Corpus: 3 documents, 21 words, 12 terms
        """
        documents = self._corpus_index.documents
        is_kept = np.ones(len(documents.labels), np.bool_)
        is_kept[documents.get_positions(labels, "labels")] = False
        mask = documents.broadcast_to_rows(is_kept)
        return self._select_rows(mask, f"Dropping labels={format_value(labels)}")

    def _select_rows(self, mask: Mask, cause: str, filters: tuple[str, ...] = ()) -> Corpus:
        if not mask.any():
            raise ValueError(
                f"{cause} leaves no documents, so there is no text. Keep at least one."
            )
        return _wrap_corpus_index(self._corpus_index.select_rows(mask.nonzero()[0], filters))

    def __len__(self) -> int:
        return len(self._corpus_index.documents.labels)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Corpus):
            return NotImplemented
        left, right = self._corpus_index, other._corpus_index
        return bool(
            left.options == right.options
            and left.vocabulary.terms.equals(right.vocabulary.terms)
            and all(map(np.array_equal, left.counts[:3], right.counts[:3], strict=False))
            and left.documents.rows.texts.equals(right.documents.rows.texts)
            and left.documents.labels.equals(right.documents.labels)
            and self.metadata.astype(object).equals(other.metadata.astype(object))
        )

    def __repr__(self) -> str:
        lines = [f"Corpus: {format_corpus_size(self._corpus_index)}"]
        if options := format_corpus_options(self._corpus_index):
            lines.append(f"  options: {options}")
        if columns := validation.format_values(self.metadata.columns):
            lines.append(f"  metadata: {columns}")
        return "\n".join(lines)

    # A pickle stores the inputs, not the counts, so that any later version can load it.
    def __getstate__(self) -> dict[str, Any]:
        documents = self._corpus_index.documents
        rows = documents.rows
        return {
            # A copy, because Arrow pickles a slice with its entire buffer.
            "texts": pa.concat_arrays(rows.texts.chunks),
            "table": drop_unused_values(rows.table),
            "text": rows.text_column,
            "numbered": rows.is_positional,
            "options": {"id": documents.id, "by": documents.by, **self.options},
            "filters": self._corpus_index.filters,
            "format": validation.PICKLE_FORMAT_VERSION,
        }

    @progress.show_progress()
    def __setstate__(self, state: dict[str, Any]) -> None:
        format_version = validation.pop_format_version(dict(state), "Corpus")
        keywords = dict(state["options"])
        texts = pa.chunked_array([state["texts"]])
        rows = Rows(texts, state["table"], state["text"], state["numbered"])
        documents = Documents.from_input(rows, id=keywords.pop("id"), by=keywords.pop("by"))
        options = Options.from_pickle(keywords, format_version)
        self._set_corpus_index(CorpusIndex(documents, options, state.get("filters", ())))


def _is_row_series(value: Any, documents: Documents) -> bool:
    """Return whether `value` is a mask, or a Series as long as `documents`' unlabelled rows."""
    rows = documents.rows
    return isinstance(value, pd.Series) and (
        is_bool_dtype(value) or (rows.is_positional and len(value) == len(rows.table))
    )


def _wrap_corpus_index(corpus_index: CorpusIndex) -> Corpus:
    return Corpus.__new__(Corpus)._set_corpus_index(corpus_index)


def build_corpus_index(
    docs: Any,
    keywords: Mapping[str, Any],
    options: Options | None = None,
    text: Hashable | None = None,
    owner: str = "reference=",
) -> CorpusIndex:
    """Return the `CorpusIndex` of a corpus or of any documents, with `keywords` applied.

    To process `docs` like another corpus, pass its `options` and its `text` column. If that
    column is missing, the error names `owner`.
    """
    layout = {name: keywords[name] for name in LAYOUT_OPTIONS if name in keywords}
    term_options = arguments.select_term_options(keywords)
    if not isinstance(docs, Corpus):
        options = options or Options(**term_options)
        if text is not None and layout.get("text") is None:
            layout["text"] = find_fitted_column(docs, text, owner)
        return CorpusIndex(Documents.from_input(docs, **layout), options)
    corpus_index = docs._corpus_index
    documents = corpus_index.documents
    if options is None and term_options:
        options = dataclasses.replace(corpus_index.options, **term_options)
    options = options or corpus_index.options
    if layout:
        text = layout.pop("text", None)
        layout = {"id": documents.id, "by": documents.by} | layout
        if text is not None and text != documents.rows.text_column:
            rows = Rows.from_input(documents.rows.to_frame(), text)
            rows = dataclasses.replace(rows, is_positional=documents.rows.is_positional)
            return CorpusIndex(Documents.from_input(rows, **layout), options, corpus_index.filters)
        documents = Documents.from_input(documents, **layout)
    elif options == corpus_index.options:
        return corpus_index
    return corpus_index.replace_config(documents, options)


def format_corpus_size(corpus_index: CorpusIndex) -> str:
    """Format the numbers of documents, tokens and terms."""
    document_count, nonempty_count, token_count = corpus_index.size
    documents = format_count(document_count, "document")
    if blank_count := document_count - nonempty_count:
        documents += f" ({blank_count:,} blank)"
    tokens = format_count(token_count, corpus_index.options.length_unit)
    return f"{documents}, {tokens}, {format_count(len(corpus_index.vocabulary.terms), 'term')}"


def format_corpus_options(corpus_index: CorpusIndex) -> str:
    """Format the options that differ from their defaults."""
    by, options = corpus_index.documents.by, corpus_index.options
    keys = format_value(by[0] if len(by) == 1 else list(by))
    grouping = ["by=<values>" if by == (GROUP_KEY_COLUMN,) else f"by={keys}"] if by else []
    return ", ".join([*grouping, *map(options.format_option, options.get_nondefault_values())])
