"""Handle the browser's messages. Their arguments refer to what was displayed at the time."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tfidf_nb.explorer import finders, transitions
from tfidf_nb.explorer.overview import find_point_document, require_layout
from tfidf_nb.explorer.state import ExplorerState


def handle_action(
    labels: Mapping[str, Any], action: str, arguments: Sequence[Any], state: ExplorerState
) -> ExplorerState:
    """Return the state after `action`. `labels` maps the browser's document keys to labels."""
    if action in _ACTIONS:
        return _ACTIONS[action](state, *arguments)
    if action in _GROUP_ACTIONS:
        return _GROUP_ACTIONS[action](_select_group(state, arguments[0]), *arguments[1:])
    label = labels[arguments[0]]
    if action == "edit_document":  # An edit also applies to a document that is filtered out.
        return transitions.edit_document(state, label, *arguments[1:])
    try:
        position = state.corpus_index.documents.get_position(label)
    except KeyError:
        raise ValueError(f"The document {label!r} is no longer listed.") from None
    return _DOCUMENT_ACTIONS[action](state.update_reader(position=position), *arguments[1:])


def _open_page(state: ExplorerState, number: int | str) -> ExplorerState:
    digits = str(number).replace(",", "").strip()
    if not digits.isdecimal():
        raise ValueError(f"{number!r} is not a page. Type a number from 1 to {len(state.pages)}.")
    return transitions.open_page(state, int(digits) - 1)


def _submit_term(state: ExplorerState, text: str) -> ExplorerState:
    term = finders.find_terms(state.corpus_index, text).matches[0]
    return transitions.select_term(state, term.label)


def _submit_document(state: ExplorerState, text: str) -> ExplorerState:
    if not (matches := finders.find_documents(state, text).matches):
        raise ValueError(f"“Find a document” has no match for {text!r}. Try fewer words.")
    return transitions.open_position(state, matches[0])


def _select_group(state: ExplorerState, key: str | None) -> ExplorerState:
    if key is None:  # A key term of a region has no group.
        return state
    keys = [repr(label) for label in state.groups.labels]
    if key not in keys:
        raise ValueError(f"The group {key} is no longer listed.")
    return transitions.select_group(state, keys.index(key))


def _open_point(state: ExplorerState, map_id: str, point: int) -> ExplorerState:
    return transitions.open_position(state, find_point_document(state, map_id, point))


def _select_region(state: ExplorerState, map_id: str, corners: list[float]) -> ExplorerState:
    (rows, points, _), box = require_layout(state, map_id), np.reshape(corners, (2, 2))
    is_inside = ((points >= box.min(axis=0)) & (points <= box.max(axis=0))).all(axis=1)
    return transitions.select_region(state, rows[is_inside])


#: The actions whose first argument is a document's key. Their handlers start at that document.
_DOCUMENT_ACTIONS: frozendict[str, Callable[..., ExplorerState]] = frozendict(
    open_document=lambda state: transitions.open_position(state, state.reader.position),
    open_location=transitions.open_location,
    mark_occurrence=lambda state, term, index: transitions.mark_occurrence(
        replace(state, term=term), index
    ),
    open_page=_open_page,
)
#: The actions whose first argument is a group's key. Their handlers start with that group selected.
_GROUP_ACTIONS: frozendict[str, Callable[..., ExplorerState]] = frozendict(
    select_group=lambda state: state,
    select_key_term=transitions.select_key_term,
    rename_topic=lambda state, name: transitions.edit_topic(state, name.strip()),
    # A menu's value is JSON, because HTML attributes do not preserve control characters.
    merge_topic=lambda state, name: transitions.edit_topic(state, json.loads(name)),
    split_topic=transitions.edit_topic,
)
_ACTIONS: frozendict[str, Callable[..., ExplorerState]] = frozendict(
    toggle_overview=lambda state, in_overview: replace(state, in_overview=in_overview),
    select_tab=transitions.select_tab,
    toggle_collocates=lambda state, is_listed: state.update_reader(lists_collocates=is_listed),
    select_term=transitions.select_term,
    submit_term=_submit_term,
    submit_document=_submit_document,
    undo_edits=transitions.undo_edits,
    exclude_term=transitions.exclude_term,
    restore_term=transitions.restore_term,
    set_query=transitions.set_query,
    undo_topic_edit=lambda state: transitions.set_revision(state, state.overview.revision.previous),
    open_groups_page=lambda state, page: state.update_overview(page=page),
    list_all_documents=lambda state: state.update_overview(is_key_term=False),
    open_point=_open_point,
    select_region=_select_region,
    clear_selection=transitions.clear_selection,
)
