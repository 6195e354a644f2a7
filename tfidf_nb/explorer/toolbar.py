"""The ipywidgets above the panes: the search box, two menus and the collapsible options."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import starmap
from operator import attrgetter
from typing import Any

import ipywidgets
import Stemmer

from tfidf_nb.display.formatting import format_short_label
from tfidf_nb.display.html import load_macros
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN
from tfidf_nb.explorer import transitions
from tfidf_nb.explorer.corpus_config import is_same_option, unpack_columns
from tfidf_nb.explorer.messages import CONTROL_LABELS, format_error
from tfidf_nb.explorer.overview import find_grouping_columns
from tfidf_nb.explorer.state import ExplorerState
from tfidf_nb.text.stopwords import list_languages
from tfidf_nb.validation import format_count, format_values
from tfidf_nb.weighting.scheme import NAMED_WEIGHTINGS

type Getter = Callable[[ExplorerState], Any]
type Setter = Callable[[ExplorerState, Any], ExplorerState]
type Transition = Callable[[ExplorerState], ExplorerState]
#: Applies a transition to the current state; returns the error, or None on success.
type Dispatcher = Callable[[Transition], Exception | None]


class Control:
    """A widget that is bound to one value of the state: a menu of `options`, or else a text box."""

    def __init__(
        self, label: str, getter: Getter, setter: Setter, options: Mapping[str, Any] = frozendict()
    ) -> None:
        self.getter, self.setter = getter, setter
        #: The value of each option of a menu; empty for a text box.
        self.values = [*options.values()]
        #: Why the text in a text box is not applied. The text stays, for the user to correct.
        self.error = ""
        if options:
            self.widget = ipywidgets.Dropdown(description=label, options=[*options])
        else:
            self.widget = ipywidgets.Text(description=label, continuous_update=False)

    def sync_widget(self, old: ExplorerState, new: ExplorerState) -> None:
        """Display the value of `new`. A menu gains an option for a value that it lacks."""
        value = self.getter(new)
        if self.values:
            matches = [is_same_option(option, value) for option in self.values]
            if not any(matches):
                self.values.append(value)
                self.widget.options = [*self.widget.options, _format_option(value)]
            self.widget.index = [*matches, True].index(True)
        elif value != self.getter(old):
            self.widget.value, self.error = value, ""


def _format_option(value: Any) -> str:
    if isinstance(value, frozenset):
        return f"your {format_count(len(value), 'word')}"
    if isinstance(value, str) and value == GROUP_KEY_COLUMN:
        return "your groups"
    if callable(value):
        return f"your {getattr(value, '__name__', 'function')}"
    return format_short_label(tuple(value)) if isinstance(value, list) else str(value)


def _label_options(values: Iterable[Any], none_label: str | None = None) -> dict[str, Any]:
    options = {_format_option(value): value for value in values}
    return {none_label: None} | options if none_label else options


def _create_option_menu(name: str, options: Mapping[str, Any]) -> Control:
    return Control(
        CONTROL_LABELS[name],
        lambda state: state.config.get_option(name),
        lambda state, value: transitions.set_option(state, name, value),
        options,
    )


def _create_controls(state: ExplorerState) -> tuple[list[Control], list[Control]]:
    """Return the controls that are always visible, and those under Options."""
    source = state.config.source
    table = source.corpus_index.documents.rows.table
    table = table.drop(columns=[GROUP_KEY_COLUMN], errors="ignore")
    search = Control("Search", attrgetter("query"), transitions.set_query)
    search.widget.add_class("tn-search")
    search.widget.placeholder = 'Search: words, a "phrase", a prefix*, this OR that, -unwanted'
    condition = Control("Keep rows where", attrgetter("config.condition"), transitions.filter_rows)
    condition.widget.add_class("tn-filter")
    names = format_values([*table, "index"], 6)
    condition.widget.placeholder = f"A condition on {names}, as for DataFrame.query"
    weightings = _label_options(NAMED_WEIGHTINGS)
    weighting = Control("Weighting", attrgetter("weighting"), transitions.set_weighting, weightings)
    primary, columns = [search, weighting], find_grouping_columns(table)
    menus: dict[str, Mapping[str, Any]] = {
        "stop_words": _label_options(list_languages(), "(none)"),
        "stem": _label_options(Stemmer.algorithms(), "(none)"),
        "numbers": {"counted": True, "hidden": False},
        "clean": {"skipped": True, "counted": False},
        "symbols": {"skipped": False, "counted": True},
        "ngrams": {"1": 1, "1 or 2": (1, 2), "2": 2, "1 to 3": (1, 3), "3": 3},
        "characters": {"(whole words)": None, "3": 3, "4": 4, "2 to 4": (2, 4)},
        "min_df": {format_count(n, "document"): n for n in (1, 2, 3, 5, 10, 20, 50)},
    }
    if columns or source.get_option("by") is not None:
        menus["by"] = _label_options(columns, "(none)")
        groupings = _label_options(columns, "(topics)")
        primary.insert(1, Control("Compare", _get_columns, transitions.compare_columns, groupings))
    counts = _label_options([3, 5, 8, 10, 15, 20, 30, 50], "(your topics)")
    topics = Control("Topics", _get_topic_count, transitions.compare_topics, counts)
    return primary, [*starmap(_create_option_menu, menus.items()), topics, condition]


def _get_columns(state: ExplorerState) -> Any:
    return unpack_columns(state.overview.columns)


def _get_topic_count(state: ExplorerState) -> int | None:
    revision = state.overview.revision
    return None if revision.model else revision.argument


class Toolbar:
    """The controls that apply to both screens, and the error messages."""

    def __init__(self, state: ExplorerState, dispatch: Dispatcher) -> None:
        self._state, self._dispatch, self._is_syncing = state, dispatch, False
        primary, secondary = _create_controls(state)
        self._controls = {control.widget.description: control for control in primary + secondary}
        for control in self._controls.values():
            control.widget.observe(partial(self._apply_input, control), "value")
        toggle = ipywidgets.ToggleButton(description="Options")
        bar = ipywidgets.Box([*(control.widget for control in primary), toggle])
        panel = ipywidgets.Box([control.widget for control in secondary])
        display_by_value = {False: "none", True: None}
        ipywidgets.dlink((toggle, "value"), (panel.layout, "display"), display_by_value.get)
        self._alerts = ipywidgets.HTML().add_class("tn-alerts")
        #: The widgets to display, from top to bottom.
        self.rows = [bar.add_class("tn-toolbar"), panel.add_class("tn-options"), self._alerts]

    def sync_controls(self, state: ExplorerState) -> None:
        """Display the values of `state`, without dispatching any transition."""
        self._is_syncing = True
        try:
            for control in self._controls.values():
                control.sync_widget(self._state, state)
        finally:
            self._state, self._is_syncing = state, False
        self.show_errors()

    def show_errors(self, message: str = "") -> None:
        """Display `message` until the next transition, and the errors of the text boxes."""
        errors = filter(None, [message, *(control.error for control in self._controls.values())])
        html = load_macros("explorer/templates/popups.html").render_alerts(errors)
        self._alerts.value = str(html).strip()

    def submit_text(self, label: str, text: str) -> None:
        """Handle Enter on unchanged `text` in the text box `label`, which ipywidgets ignores."""
        if self._controls[label].widget.value == text:
            self._apply_input(self._controls[label])

    def _apply_input(self, control: Control, _change: Any = None) -> None:
        if self._is_syncing:
            return
        widget, control.error = control.widget, ""
        value = control.values[widget.index] if control.values else widget.value
        if error := self._dispatch(lambda state: control.setter(state, value)):
            # Unlike an f-string, `+` preserves a message that is already HTML.
            message = f"“{widget.description}” was not applied. " + format_error(error, value)
            if not control.values:
                control.error, message = message + " Press Enter there to try again.", ""
            self.sync_controls(self._state)
            self.show_errors(message)
