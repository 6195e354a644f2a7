"""Pure functions from one `ExplorerState` to the next. A transition that raises changes nothing."""

from bisect import bisect_right
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from tfidf_nb.analysis.topic_model import TopicModel
from tfidf_nb.backend.arrays import Ints
from tfidf_nb.corpus.lookup import look_up_term
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN, ensure_list
from tfidf_nb.explorer.corpus_config import CorpusConfig, CorpusSource, DerivedCorpus
from tfidf_nb.explorer.occurrences import TextPosition, get_page_start
from tfidf_nb.explorer.overview import can_compare, has_short_documents
from tfidf_nb.explorer.state import GROUPS_PER_PAGE, ExplorerState, Tab, TopicRevision
from tfidf_nb.text.ngrams import join_forms
from tfidf_nb.validation import format_value
from tfidf_nb.weighting.scheme import Weighting, resolve_weighting

#: A corpus of at least this many short documents opens on the overview.
_MIN_OVERVIEW_DOCUMENTS = 100


def create_state(
    source: CorpusSource, term: Any, document: Any, weighting: str | Weighting, groups: Any
) -> ExplorerState:
    """Return the initial state, choosing a default for `term` or `document` if it is None."""
    derived = DerivedCorpus(CorpusConfig(source), source.corpus, source.corpus)
    corpus_index = source.corpus_index
    state = set_weighting(ExplorerState(derived), weighting)
    state = _set_columns(state, corpus_index.documents.by)
    if isinstance(groups, TopicModel):
        state = state.update_overview(columns=(), revision=TopicRevision("load", None, groups))
    elif groups is not None:
        state = compare_columns(state, _validate_columns(state, groups))
    if document is not None:
        position = corpus_index.documents.get_position(document)
        return select_term(state.update_reader(position=position), term)
    if term is not None:
        return replace(select_key_term(state, term), in_overview=False)
    is_large = corpus_index.nonempty_document_count >= _MIN_OVERVIEW_DOCUMENTS
    has_groups = groups is not None or bool(state.overview.columns)
    in_overview = has_groups or (is_large and has_short_documents(corpus_index))
    return replace(select_term(state, None), in_overview=in_overview)


def _validate_columns(state: ExplorerState, groups: Any) -> list[Any]:
    """Return `groups` as a list of column names, or raise ValueError."""
    names, columns = ensure_list(groups), state.corpus_index.documents.rows.table.columns
    if not names or not all(isinstance(name, str | int) and name in columns for name in names):
        raise ValueError(
            f"groups={format_value(groups)} must be a model from tn.fit_topics, or the name of one "
            "or more columns of docs. To compare other values, add them to docs as a column."
        )
    return names


# The Documents screen


def select_term(state: ExplorerState, term: Any) -> ExplorerState:
    """Select `term` and mark its first occurrence; None selects the document's top term."""
    if term is None:
        first_term = state.corpus_index.vocabulary.terms[0].as_py()
        term = next(iter(state.build_table("terms")["term"]), first_term)
    state = replace(state, term=look_up_term(state.corpus_index, term).label)
    return open_position(state.update_overview(is_key_term=False), state.reader.position)


def open_position(state: ExplorerState, position: int) -> ExplorerState:
    """Open the document at `position`, at the term's first occurrence."""
    state = state.update_reader(position=position, concordance_position=position)
    return mark_occurrence(replace(state, in_overview=False), 0)


def open_document(state: ExplorerState, label: Any) -> ExplorerState:
    """Open the document with `label`."""
    return open_position(state, state.corpus_index.documents.get_position(label))


def open_location(state: ExplorerState, term: str, row: int, offset: int) -> ExplorerState:
    """Open the page that contains byte `offset` of `row`, and mark the next `term` on it."""
    state = replace(state, in_overview=False) if term == state.term else select_term(state, term)
    page = _find_page(state, TextPosition(row, offset))
    marked = mark_occurrence(state, state.occurrences.count_lines_before(TextPosition(row, offset)))
    return marked if marked.reader.page == page else open_page(state, page)


def mark_occurrence(state: ExplorerState, index: int) -> ExplorerState:
    """Mark the term's occurrence at `index` in the open document, and open its page."""
    if not (occurrences := state.occurrences.get_first_lines(index + 1)):
        return open_page(state, 0)
    page = _find_page(state, occurrences[-1].position)
    return state.update_reader(page=page, occurrence_index=len(occurrences) - 1)


def open_page(state: ExplorerState, page: int) -> ExplorerState:
    """Open the page at index `page`, clamped to the valid range."""
    return state.update_reader(page=min(max(page, 0), len(state.pages) - 1), occurrence_index=None)


def _find_page(state: ExplorerState, location: TextPosition) -> int:
    return max(bisect_right(state.pages, location, key=get_page_start) - 1, 0)


def select_tab(state: ExplorerState, tab: Tab) -> ExplorerState:
    """Open `tab` beside the text, or the top terms if `tab` is unavailable."""
    is_available = {"hits": state.query, "phrases": state.has_words}.get(tab, True)
    return state.update_reader(tab=tab if is_available else "terms")


def set_query(state: ExplorerState, query: Any) -> ExplorerState:
    """List the hits for `query`; None or a blank string ends the search."""
    if not isinstance(query, str | None):
        raise TypeError(f"query={format_value(query)} must be a string, such as 'red fox'.")
    if query and query.strip():
        return replace(state, query=query, in_overview=False).update_reader(tab="hits")
    return select_tab(replace(state, query=""), state.reader.tab)


def set_weighting(state: ExplorerState, weighting: str | Weighting) -> ExplorerState:
    """Validate `weighting` and score by it."""
    resolve_weighting(weighting)
    return replace(state, weighting=weighting)


# The Overview screen


def compare_columns(state: ExplorerState, columns: Any) -> ExplorerState:
    """Compare the groups of one column or a list of columns; None compares topics."""
    names = () if columns is None else tuple(ensure_list(columns))
    if names == (GROUP_KEY_COLUMN,):  # Groups that were passed as values exist only with `by`.
        state = set_option(state, "by", GROUP_KEY_COLUMN)
    state = _set_columns(state, names)
    if state.overview.columns != names:
        raise ValueError(f"The current documents all have the same {format_value(columns)}.")
    return replace(clear_selection(state), in_overview=True).update_overview(page=0)


def compare_topics(state: ExplorerState, topic_count: int | None) -> ExplorerState:
    """Compare `topic_count` new topics; None returns to the last edited or loaded model."""
    current = state.overview.revision
    retained = current if current.model else current.previous
    revision = TopicRevision("fit", topic_count, previous=retained) if topic_count else retained
    return compare_columns(state.update_overview(revision=revision or current), None)


def edit_topic(state: ExplorerState, new_name: str | None = None) -> ExplorerState:
    """Give the selected topic `new_name`, which merges it with a topic so named; None splits it."""
    if state.overview.columns or state.overview.group is None:
        raise ValueError("That topic is no longer listed.")
    name, model = state.groups.labels[state.overview.group], state.topic_model
    if new_name in {name, ""}:
        return state
    if new_name is None:
        revision = TopicRevision("split", name, model.split_topic(name, docs=state.derived.corpus))
    else:
        is_merge = new_name in state.topic_table["topic"].cat.categories
        model = model.rename_topics({name: new_name})
        revision = TopicRevision("merge" if is_merge else "rename", {name: new_name}, model)
    revision = replace(revision, config=state.config, previous=state.overview.revision)
    return set_revision(state, revision)


def set_revision(state: ExplorerState, revision: TopicRevision | None) -> ExplorerState:
    """Show `revision`, if any, and select the topic with most of the selected topic's documents."""
    revision = revision or state.overview.revision
    members, state = state.overview.members, state.update_overview(revision=revision)
    if state.overview.group is None or members is None or state.overview.columns:
        return state
    group = int(np.bincount(state.groups.codes[members]).argmax())
    return select_group(state.update_overview(page=group // GROUPS_PER_PAGE), group)


def _set_columns(state: ExplorerState, columns: tuple[Hashable, ...]) -> ExplorerState:
    """Group by `columns`, or by topic if fewer than two of their groups have text."""
    state = state.update_overview(columns=columns)
    is_valid = not columns or can_compare(state, state.groups.codes)
    return state if is_valid else state.update_overview(columns=())


def clear_selection(state: ExplorerState) -> ExplorerState:
    """Deselect all documents in the overview."""
    return state.update_overview(members=None, group=None, is_key_term=False)


def select_group(state: ExplorerState, group: int) -> ExplorerState:
    """Select the documents whose code is `group`."""
    members = np.flatnonzero(state.groups.codes == group)
    return state.update_overview(members=members, group=group, is_key_term=False)


def select_region(state: ExplorerState, members: Ints) -> ExplorerState:
    """Select the documents at the positions `members`, to compare them with all others."""
    if not len(members):
        return clear_selection(state)
    state = clear_selection(state).update_overview(members=np.sort(members))
    if not can_compare(state, state.selection_mask.astype(int)):
        raise ValueError(
            "The selection must include some documents with text and leave out others, so that "
            "there is something to compare. Select another set."
        )
    return replace(state, in_overview=True)


def select_labels(state: ExplorerState, labels: Any) -> ExplorerState:
    """Select the documents with `labels`; None or an empty list clears the selection."""
    labels = [] if labels is None else labels
    return select_region(state, state.corpus_index.documents.get_positions(labels, "selection"))


def select_key_term(state: ExplorerState, term: str) -> ExplorerState:
    """Select `term`, and open its top document among those selected, on the current screen."""
    updated = replace(state, term=look_up_term(state.corpus_index, term).label)
    updated = updated.update_overview(is_key_term=state.overview.members is not None)
    position = next(iter(updated.find_top_documents(1).tolist()), state.reader.position)
    return replace(open_position(updated, position), in_overview=state.in_overview)


# The corpus


def _apply_config(old: ExplorerState, config: CorpusConfig) -> ExplorerState:
    """Derive the corpus for `config`, preserving the location, term and selection if valid."""
    new = replace(clear_selection(old), derived=old.derived.apply_config(config))
    old_documents, documents = old.corpus_index.documents, new.corpus_index.documents
    new = select_term(select_tab(new, old.reader.tab).update_reader(position=0), old.term)
    if old_documents.by != documents.by:
        # TF-IDF is uninformative for a few large documents, so compare them by keyness.
        new = _set_columns(new, documents.by).update_overview(page=0)
        return replace(new, in_overview=bool(new.overview.columns))
    new = _set_columns(new, old.overview.columns)
    with suppress(KeyError):  # The filter may have removed the open document.
        new = _restore_location(old, open_document(new, old.document))
    if old_documents.labels.equals(documents.labels):
        new = new.update_reader(concordance_position=old.reader.concordance_position)
        members, group = old.overview.members, old.overview.group
        # Topics are recomputed, which invalidates a selected topic.
        if new.overview.columns or group is None:
            is_key_term = old.overview.is_key_term and new.term_scores.term.df > 0
            new = new.update_overview(members=members, group=group, is_key_term=is_key_term)
    return replace(new, in_overview=old.in_overview)


def _restore_location(old: ExplorerState, new: ExplorerState) -> ExplorerState:
    """Open in `new` the text that `old` displayed, unless the document's row count changed."""
    if len(old.rows) != len(new.rows):
        return new
    row, offset = old.marked_position or get_page_start(old.pages[old.reader.page])
    # A filter renumbers the rows.
    location = TextPosition(int(new.rows[old.rows.searchsorted(row)]), offset)
    if old.marked_position:
        return open_location(new, new.term, *location)
    return open_page(new, _find_page(new, location))


def set_option(state: ExplorerState, name: str, value: Any) -> ExplorerState:
    """Set the corpus option `name` to `value`."""
    return _apply_config(state, state.config.replace_option(name, value))


def filter_rows(state: ExplorerState, condition: str) -> ExplorerState:
    """Keep the rows that satisfy `condition`; an empty string keeps all rows."""
    if condition.strip() == state.config.condition:
        return state
    return _apply_config(state, replace(state.config, condition=condition.strip()))


def edit_document(state: ExplorerState, label: Any, text: str) -> ExplorerState:
    """Replace the text of document `label`, or record `text` and the error if that fails."""
    rejected = dict(state.reader.rejected_edits)
    rejected.pop(repr(label), None)
    try:
        state = _apply_config(state, state.config.replace_text(label, text))
    except ValueError as error:
        rejected[repr(label)] = text, str(error)
    return state.update_reader(rejected_edits=frozendict(rejected))


def undo_edits(state: ExplorerState) -> ExplorerState:
    """Restore the original text of every document."""
    state = state.update_reader(rejected_edits=frozendict())
    return _apply_config(state, replace(state.config, edits=()))


def exclude_term(state: ExplorerState, term: str) -> ExplorerState:
    """Add the forms of `term` to the stop words; if it was selected, select the top term."""
    corpus_index = state.corpus_index
    column = look_up_term(corpus_index, term).column
    if column < 0 or not state.has_words:
        return state
    form_ids, counts = corpus_index.find_surface_forms(column), corpus_index.row_form_counts
    forms = frozenset(join_forms(counts.tokens, counts.forms[form_ids]).to_pylist())
    excluded = {**state.config.excluded_terms, term: forms}
    try:
        updated = _apply_config(state, replace(state.config, excluded_terms=excluded))
    except ValueError as error:
        raise ValueError(f"Hiding {format_value(term)} would leave no words to score.") from error
    if term == state.term:
        updated = open_page(select_term(updated, None), updated.reader.page)
    return replace(updated, in_overview=state.in_overview)


def restore_term(state: ExplorerState, term: str) -> ExplorerState:
    """Revert `exclude_term` for `term`."""
    excluded = dict(state.config.excluded_terms)
    excluded.pop(term, None)
    return _apply_config(state, replace(state.config, excluded_terms=excluded))
