"""The values that the overview's template displays: the groups, the map and the selection."""

from typing import Any

import numpy as np
import pandas as pd

from tfidf_nb.analysis.topic_model import OTHER
from tfidf_nb.display.formatting import format_short_label
from tfidf_nb.display.palette import PALETTE
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN
from tfidf_nb.explorer import overview
from tfidf_nb.explorer.panes import DocumentItem, Pane
from tfidf_nb.explorer.state import GROUPS_PER_PAGE, MAX_DOCUMENTS, ExplorerState
from tfidf_nb.validation import format_count

#: The last colour is that of the topic "(other)".
MAP_PALETTE = (*PALETTE, "#9a9a9a")
_MAX_SNAPSHOT_POINTS = 2000
#: How many key terms are listed under a group's title.
_MAX_SUMMARY_TERMS = 12


class GroupItem:
    """The group or topic `code`, in the overview's list. `color` indexes `MAP_PALETTE`."""

    def __init__(self, state: ExplorerState, code: int, color: int) -> None:
        label, is_topic = state.groups.labels[code], not state.overview.columns
        self.code, self.color, self.is_other = code, MAP_PALETTE[color], is_topic and label == OTHER
        self.title, self.size = state.groups.titles[code], int(state.groups.sizes[code])
        #: Identifies the group in the browser's messages.
        self.key = repr(label)
        #: The size of each subtopic, if the group is a mixed topic.
        self.subtopics = overview.count_subtopics(state).get(label, {}) if is_topic else {}
        self.key_terms = overview.compute_group_key_terms(state).loc[code:code]
        # A topic's title already contains some of its key terms.
        title_terms = label.split(", ") if is_topic else []
        pairs = zip(self.key_terms["term"].tolist(), self.key_terms["significant"], strict=True)
        listed = [pair for pair in pairs if pair[0] not in title_terms][:_MAX_SUMMARY_TERMS]
        #: Maps each key term under the title to whether its overuse is significant.
        self.terms = {} if self.subtopics or self.is_other else dict(listed)


class OverviewPane(Pane):
    """The groups or topics, the map, and the key terms of the selected documents."""

    def __init__(self, state: ExplorerState, labels: dict[str, Any]) -> None:
        super().__init__(state, labels)
        columns, group_count = state.overview.columns, len(state.groups.labels)
        self.map, self.map_id = overview.compute_layout(state)
        #: In pixels; it decreases as the number of points grows.
        self.radius = float(np.clip(90 / np.sqrt(len(self.map.rows) or 1), 1.2, 4.5).round(1))
        self.page_count = -(-group_count // GROUPS_PER_PAGE)
        self.page = min(state.overview.page, self.page_count - 1)
        codes = range(group_count)[self.page * GROUPS_PER_PAGE :][:GROUPS_PER_PAGE]
        has_other = not columns and OTHER in state.groups.labels
        #: Each code's index into `MAP_PALETTE`. The last is for the documents without a topic.
        self._colors = np.arange(group_count + 1) % len(PALETTE)
        if has_other:
            self._colors[group_count - 1] = len(PALETTE)
        self.groups = [GroupItem(state, code, self._colors[code]) for code in codes]
        group = state.overview.group
        self.selected = None if group is None else GroupItem(state, group, self._colors[group])
        self.label_anchors = overview.compute_label_anchors(state, codes)
        #: With `by=`, a group's size is its number of rows.
        self.unit = "row" if columns and self.corpus_index.documents.by else "document"
        self.title = format_count(group_count - has_other, "group" if columns else "topic")
        if columns not in {(), (GROUP_KEY_COLUMN,)}:
            self.title += f" by {format_short_label(columns)}"

    @property
    def copy_count(self) -> int:
        """How many selected documents, or else documents, repeat the text of another."""
        members = self.state.overview.members
        positions = np.arange(self.document_count) if members is None else members
        return int(overview.mark_copies(self.state, positions).sum())

    def get_key_terms(self) -> pd.DataFrame:
        """Return the key terms of the selected group or region."""
        if self.selected:
            return self.selected.key_terms
        return overview.compute_region_key_terms(self.state, self.state.selection_mask.tobytes())

    def list_typical_documents(self) -> list[tuple[DocumentItem, GroupItem | None]]:
        """Return the most typical selected documents or, with no selection, one for each group."""
        if (members := self.state.overview.members) is not None:
            positions = overview.find_typical_documents(self.state, members, MAX_DOCUMENTS)
            return [(document, None) for document in self.list_documents(positions)]
        representatives = overview.find_group_representatives(self.state)
        groups = [group for group in self.groups if not group.is_other] or self.groups
        documents = self.list_documents([representatives[group.code] for group in groups])
        return list(zip(documents, groups, strict=True))

    def encode_points(self) -> tuple[bytes, bytes, bytes]:
        """Return the values of `Screen.points`, `Screen.colors` and `Screen.highlights`."""
        state, rows = self.state, self.map.rows
        highlights = state.selection_mask[[] if state.overview.members is None else rows]
        if state.overview.is_key_term:
            highlights &= np.isin(rows, state.term_scores.rows)
        points = (self.map.points * 65535).round().astype("<u2")
        colors = self._colors[state.groups.codes[rows]].astype(np.uint8)
        return points.tobytes(), colors.tobytes(), highlights.tobytes()

    def sample_points(self) -> dict[str, list[list[int]]]:
        """Return the points of the snapshot's map by colour, with coordinates from 0 to 1,000."""
        step = len(self.map.rows) // _MAX_SNAPSHOT_POINTS + 1
        points = (self.map.points[::step] * 1000).round().astype(int)
        colors = self._colors[self.state.groups.codes[self.map.rows[::step]]]
        return {MAP_PALETTE[color]: points[colors == color].tolist() for color in np.unique(colors)}
