"""The values that the templates of the document pane, the term pane and the popups display."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import reduce_rows
from tfidf_nb.backend.strings import take_strings
from tfidf_nb.corpus.public import format_corpus_options, format_corpus_size
from tfidf_nb.display.derivation import Derivation, build_derivation
from tfidf_nb.display.formatting import format_number, format_short_label
from tfidf_nb.display.shading import shade_page
from tfidf_nb.explorer import finders
from tfidf_nb.explorer.messages import adapt_message, explain_no_hits
from tfidf_nb.explorer.occurrences import ContextLine, get_page_start
from tfidf_nb.explorer.overview import find_point_document
from tfidf_nb.explorer.state import PAGE_BYTES, ExplorerState
from tfidf_nb.validation import format_count, format_value

_MAX_SPARKLINE_BARS, _MIN_SPARKLINE_DOCUMENTS = 240, 9


class DocumentItem(NamedTuple):
    """A document in a list."""

    position: int
    #: Identifies the document in the browser's messages, even after its position changes.
    key: str
    name: str
    short_name: str


class Pane:
    """The base of all panes. It records in `labels` the label of each document key it issues."""

    def __init__(self, state: ExplorerState, labels: dict[str, Any]) -> None:
        self.state, self._labels, self.corpus_index = state, labels, state.corpus_index
        self.document_count = len(self.corpus_index.documents.labels)
        self.is_named_by_preview = finders.is_named_by_preview(state)
        self.find_terms = partial(finders.find_terms, self.corpus_index)
        self.format_preview = partial(finders.format_preview, self.corpus_index)
        self.find_documents = partial(finders.find_documents, state)
        self.find_point_document = partial(find_point_document, state)
        self.explain_no_hits = partial(explain_no_hits, self.corpus_index, state.query)

    def list_documents(self, positions: Iterable[int]) -> list[DocumentItem]:
        """Return an item for each of `positions`, with names abbreviated relative to each other."""
        positions = list(map(int, positions))
        labels = self.state.get_labels(positions)
        keys = list(map(repr, labels))  # Not every label is serializable as JSON.
        self._labels.update(zip(keys, labels, strict=True))
        names = finders.format_names(self.state, positions)
        short_names = finders.abbreviate_names(names)
        return list(map(DocumentItem, positions, keys, names, short_names, strict=True))

    @property
    def summary(self) -> str:
        """The corpus's size and options, without the separately listed excluded terms."""
        config, corpus_index = self.state.config, self.corpus_index
        options = replace(corpus_index.options, stop_words=config.get_option("stop_words"))
        description = format_corpus_options(replace(corpus_index, options=options))
        condition = config.condition and f"where {config.condition}"
        return " · ".join(filter(None, [format_corpus_size(corpus_index), condition, description]))


class DocumentPane(Pane):
    """The open document: a list beside one page of its text."""

    def __init__(self, state: ExplorerState, labels: dict[str, Any]) -> None:
        super().__init__(state, labels)
        reader, documents = state.reader, self.corpus_index.documents
        scored, term = state.score_corpus(state.weighting), state.resolved_term
        self.shading = shade_page(scored, reader.position, reader.page, PAGE_BYTES, term)
        #: The editor's text, None if there is no editor, and why that text is not applied.
        self.editor_text, self.editor_error = None, ""
        if state.config.source.editable_texts and not documents.by:
            applied = documents.rows.texts[reader.position].as_py(), ""
            self.editor_text, error = reader.rejected_edits.get(repr(state.document), applied)
            self.editor_error = adapt_message(error)

    @property
    def description(self) -> str:
        """The document's length and metadata."""
        corpus_index, position = self.corpus_index, self.state.reader.position
        length = format_count(int(corpus_index.lengths[position]), corpus_index.options.length_unit)
        table, names = corpus_index.documents.table, finders.get_name_columns(corpus_index)
        fields = (f"{name}: {format_short_label(table[name].iloc[position])}" for name in names)
        return " · ".join([length, *fields])

    @property
    def adjacent_occurrences(self) -> tuple[int, int]:
        """The indices of the occurrences around the marked one, or around the page's start."""
        state = self.state
        if (index := state.reader.occurrence_index) is not None:
            return index - 1, index + 1
        index = state.occurrences.count_lines_before(get_page_start(state.pages[state.reader.page]))
        return index - 1, index

    def list_neighbors(self) -> list[tuple[DocumentItem, float, str]]:
        """Return the most similar documents, with their cosines and shared terms."""
        table, documents = self.state.build_table("similar"), self.corpus_index.documents
        items = self.list_documents(map(documents.get_position, table["neighbor"]))
        return list(zip(items, table["similarity"], table["shared"], strict=True))

    def list_hits(self) -> list[tuple[DocumentItem, float, str, dict[str, float], list[int]]]:
        """Return each hit's document, score, snippet, top terms' shares, and row and offset."""
        result, documents = self.state.hits, self.corpus_index.documents
        table, parts = result.table, result.contributions
        items = self.list_documents(map(documents.get_position, table["document"]))
        snippets = [finders.strip_markup(self.corpus_index, text) for text in table["snippet"]]
        terms = take_strings(result.terms, parts.indices).to_pylist()
        shares = [
            dict(zip(terms[start:stop], parts.data[start:stop] / score, strict=True))
            for (start, stop), score in zip(pairwise(parts.indptr), table["score"], strict=True)
        ]
        locations = np.column_stack([result.rows, result.starts]).tolist()
        return list(zip(items, table["score"], snippets, shares, locations, strict=True))


class TermPane(Pane):
    """The selected term: the derivation of its score, its top documents and its concordance."""

    def __init__(self, state: ExplorerState, labels: dict[str, Any]) -> None:
        super().__init__(state, labels)
        self.term, self.name = state.resolved_term, state.format_terms(state.term)
        self.can_exclude = self.term.column >= 0 and state.has_words
        self.listed_count = int(state.term_scores.counts[state.listed_entries].sum())

    @property
    def derivation(self) -> Derivation:
        """The derivation of the term's score in the open document, or why it has no score."""
        derivation = build_derivation(self.state.term_scores, self.state.reader.position)
        if not self.term.exclusion_reason:
            return derivation
        for label, forms in self.state.config.excluded_terms.items():
            if self.term.label in {label, *forms}:
                advice = f"To bring it back, click {format_value(label)} after “Hidden”, above."
                conclusion = f"You hid {format_value(self.term.label)}. {advice}"
                return replace(derivation, conclusion=conclusion)
        return replace(derivation, conclusion=adapt_message(derivation.conclusion))

    def list_top_documents(self) -> list[tuple[DocumentItem, float, str]]:
        """Return the term's top documents, each with its relative bar length and its value."""
        scores, positions = self.state.term_scores, self.state.find_top_documents()
        if self.state.ranks_by_count:
            values = scores.gather_values(scores.counts, positions)
            texts = [format_count(count, "use") for count in values.tolist()]
        else:
            values = scores.gather_values(scores.factors.tfidf, positions)
            texts = list(map(format_number, values))
        shares = values / (values.max(initial=0) or 1)
        return list(zip(self.list_documents(positions), shares, texts, strict=True))

    def list_lines(self) -> list[tuple[DocumentItem, str, ContextLine]]:
        """Return the concordance lines, each with its document and its group's title, if any."""
        state, documents = self.state, self.corpus_index.documents
        lines = [
            ContextLine(start, end, *(re.sub(r"\s+", " ", text) for text in texts))
            for start, end, *texts in state.list_occurrences()
        ]
        rows = np.array([line.position.row for line in lines], np.int64)
        positions = documents.map_rows_to_documents(rows)
        titles, columns = [""] * len(lines), state.overview.columns
        # With `by=`, the document's name is already its group's title.
        if (columns != documents.by) if columns else state.overview.is_key_term:
            group_titles = [*state.groups.titles, ""]
            titles = [group_titles[code] for code in state.groups.codes[positions]]
        return list(zip(self.list_documents(positions), titles, lines, strict=True))

    @property
    def sparkline(self) -> list[float]:
        """The term's maximum score in each bin of consecutive documents, scaled from 0 to 1."""
        scores, count = self.state.term_scores, self.document_count
        if count < _MIN_SPARKLINE_DOCUMENTS or not scores.factors.tfidf.any():
            return []
        starts = np.ceil(np.linspace(0, count, min(count, _MAX_SPARKLINE_BARS) + 1)).astype(int)
        maxima = reduce_rows(np.maximum, scores.factors.tfidf, scores.rows.searchsorted(starts))
        return list(maxima / (maxima.max() or 1))
