"""`Explorer`: the toolbar and the panes in one widget, with the state as traits."""

import sys
import threading
import zlib
from contextlib import suppress
from functools import partial
from typing import Any

import anywidget
import ipywidgets
import pandas as pd
import traitlets

from tfidf_nb.analysis.topic_model import TopicModel
from tfidf_nb.corpus.public import Corpus
from tfidf_nb.display.html import load_macros, render_template
from tfidf_nb.display.widgets import frontend
from tfidf_nb.display.widgets.traits import StateTrait, notify_observers
from tfidf_nb.explorer import transitions
from tfidf_nb.explorer.export import export_code, export_table
from tfidf_nb.explorer.handlers import handle_action
from tfidf_nb.explorer.messages import format_error
from tfidf_nb.explorer.overview_pane import MAP_PALETTE, OverviewPane
from tfidf_nb.explorer.panes import DocumentPane, Pane, TermPane
from tfidf_nb.explorer.state import ExplorerState
from tfidf_nb.explorer.toolbar import Toolbar, Transition

_SCRIPTS = "explorer/finder.js", "explorer/map.js", "explorer/explorer.js"
#: The requests that leave the state unchanged. Each is answered by a macro of popups.html.
_POPUP_REQUESTS = "suggest_terms", "suggest_documents", "describe_point"


def _close_descendants(widget: Any) -> None:
    """Recursively close the children, layout and style of `widget`, which are all widgets."""
    parts = (getattr(widget, name, None) for name in ("layout", "style"))
    for child in filter(None, [*getattr(widget, "children", ()), *parts]):
        child.close()
        _close_descendants(child)


class Screen(anywidget.AnyWidget):
    """Displays HTML from the kernel and draws the map; explorer.js is its front end."""

    _esm = frontend.bundle_assets(*frontend.SHARED_SCRIPTS, *_SCRIPTS)
    _css = frontend.bundle_assets(*frontend.SHARED_STYLES, "explorer/explorer.css")

    html = traitlets.Unicode().tag(sync=True)
    #: For each point of the map: x and y as uint16, and an index into `MAP_PALETTE` as uint8.
    points = traitlets.Bytes().tag(sync=True)
    colors = traitlets.Bytes().tag(sync=True)
    #: One Boolean byte for each point; empty if all points are highlighted.
    highlights = traitlets.Bytes().tag(sync=True)
    #: Identifies the static snapshot that this widget hides.
    snapshot_id = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        #: Maps each document key that was sent to the browser to the document's label.
        self.labels: dict[str, Any] = {}

    def draw_state(self, state: ExplorerState) -> None:
        """Display `state`. If rendering raises, no trait changes."""
        html, pane = self.render_panes(state, is_live=True)
        with self.hold_sync():
            if isinstance(pane, OverviewPane):
                self.points, self.colors, self.highlights = pane.encode_points()
            self.html = html

    def render_panes(self, state: ExplorerState, *, is_live: bool) -> tuple[str, Pane]:
        """Return the HTML, which is a static snapshot unless `is_live`, and the main pane."""
        pane = (OverviewPane if state.in_overview else DocumentPane)(state, self.labels)
        template = f"explorer/templates/{'panes' if is_live else 'snapshot'}.html"
        panes = {"pane": pane, "term": TermPane(state, self.labels)}
        context = {"live": is_live, "snapshot_id": self.snapshot_id, "palette": MAP_PALETTE}
        return str(render_template(template, state=state, **panes, **context)), pane


class Explorer(ipywidgets.Box):  # type: ignore[misc]
    """A widget for browsing a corpus; `explore` makes one.

    Its traits can be read, set, observed and linked. Setting a bad value raises an error
    and changes nothing.

    Attributes
    ----------
    term : str
        The selected word, phrase or pattern.
    document : label
        The selected document.
    query : str
        The text in the search box.
    weighting : str or Weighting
        How terms are scored. Search and similar documents keep their own defaults.
    selection : list of labels
        The documents of the group, topic or region that is selected in the overview.
    """

    term = StateTrait(transitions.select_term)
    document = StateTrait(transitions.open_document)
    query = StateTrait(transitions.set_query)
    weighting = StateTrait(transitions.set_weighting)
    selection = StateTrait(transitions.select_labels)

    def __init__(self, state: ExplorerState) -> None:
        # A browser message and a cell can run on different threads.
        self._state, self._lock = state, threading.RLock()
        self._screen, self._toolbar = Screen(), Toolbar(state, self._dispatch_transition)
        classes = (*frontend.ROOT_CLASSES, "tn-explorer")
        super().__init__([*self._toolbar.rows, self._screen], _dom_classes=classes)
        self._screen.on_msg(self._handle_message)
        try:
            self._apply_transition(lambda state: state)
        except BaseException:
            self.close()
            raise
        # Deterministic, so that rerunning a notebook does not change its outputs.
        self._screen.snapshot_id = f"{zlib.crc32(self._screen.html.encode()):x}"

    @property
    def corpus(self) -> Corpus:
        """The current corpus, with the explorer's options, filter and edits applied."""
        return self._state.derived.corpus

    @property
    def table(self) -> pd.DataFrame:
        """The current list: top terms, similar documents, search hits or key terms."""
        with self._lock:
            return export_table(self._state).copy()

    @property
    def topic_model(self) -> TopicModel:
        """The overview's topics, with your renames, merges and splits."""
        with self._lock:
            return self._state.topic_model

    @property
    def code(self) -> str:
        """Python that builds `corpus`, `topic_model` and `table`, under names that are unused."""
        caller = sys._getframe(1)
        with self._lock:
            return export_code(self._state, {**caller.f_globals, **caller.f_locals})

    def close(self) -> None:
        """Remove the explorer from the page, and free all of its widgets."""
        super().close()
        _close_descendants(self)

    def _apply_transition(self, transition: Transition) -> None:
        """Apply `transition` and notify the observers. If it raises, nothing changes."""
        if self.comm is None:
            raise RuntimeError("This explorer is closed. Open another with tn.explore.")
        with self._lock:
            old, new = self._state, transition(self._state)
            self._screen.draw_state(new)
            self._state = new
            self._toolbar.sync_controls(new)
        for name in ("term", "document", "query", "weighting"):
            notify_observers(self, name, old)
        if old.overview.members is not new.overview.members:  # Listing every label is slow.
            notify_observers(self, "selection", old)

    def _dispatch_transition(self, transition: Transition) -> Exception | None:
        """Apply `transition`; return any error, which ipywidgets would only log."""
        self.add_class("tn-busy")
        try:
            self._apply_transition(transition)
        except Exception as error:
            return error
        finally:
            self.remove_class("tn-busy")
        return None

    def _handle_message(self, _widget: Any, message: dict[str, Any], _buffers: Any) -> None:
        """Handle a message from explorer.js, which waits for the reply."""
        action, values, labels, html = message["action"], message["values"], self._screen.labels, ""
        try:
            if action == "submit_text":
                self._toolbar.submit_text(*values)
            elif action in _POPUP_REQUESTS:
                # An incomplete pattern or an outdated map gets an empty reply.
                with self._lock, suppress(ValueError):
                    macro = getattr(load_macros("explorer/templates/popups.html"), action)
                    html = str(macro(Pane(self._state, labels), *values))
            elif error := self._dispatch_transition(partial(handle_action, labels, action, values)):
                self._toolbar.show_errors(format_error(error))
        finally:
            self._screen.send({"id": message["id"], "html": html})

    def __repr__(self) -> str:
        names = ["term", "document", *(["query"] if self.query else []), "weighting"]
        return f"Explorer({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def _repr_html_(self) -> str:
        """Return a static snapshot of the panes, which needs no kernel and no JavaScript."""
        with self._lock:
            return self._screen.render_panes(self._state, is_live=False)[0]

    _ipython_display_ = frontend.display_with_snapshot
