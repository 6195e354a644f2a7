"""`Review`: the widget. review.js is its front end, and describes the messages."""

import re
import threading
from collections.abc import Callable
from typing import Any

import anywidget
import pandas as pd
import traitlets

from tfidf_nb.display.html import render_template
from tfidf_nb.display.widgets import frontend
from tfidf_nb.display.widgets.traits import StateTrait, notify_observers
from tfidf_nb.review.pairs import Pairs, ReviewState
from tfidf_nb.validation import format_count, warn_user

# Tokens end at white space, ASCII punctuation, and characters of scripts that have no spaces.
_SEPARATOR = re.compile(r"([\s!-/:-@\[-`{-~\u3001-\u9fff])")


class Review(anywidget.AnyWidget):
    """A widget for reviewing matches; see `review_matches`, which makes one."""

    _esm = frontend.bundle_assets(*frontend.SHARED_SCRIPTS, "review/review.js")
    _css = frontend.bundle_assets(*frontend.SHARED_STYLES, "review/review.css")
    _html = traitlets.Unicode().tag(sync=True)
    labels = StateTrait(ReviewState.replace_labels)
    threshold = StateTrait(ReviewState.replace_threshold)
    table = StateTrait()

    def __init__(self, matches: pd.DataFrame, labels: pd.DataFrame | None) -> None:
        # A browser message and a cell can run on different threads.
        self._state, self._lock = ReviewState(Pairs(matches), labels, None), threading.RLock()
        self._html_by_row: dict[int, str] = {}
        self._message: dict[str, Any] = {}
        if count := len(self._state.labels) - len(self._state.history):
            warn_user(
                f"labels has {format_count(count, 'row')} for pairs that are not in matches; they "
                "are kept, but unused. If only on= changed, pass labels.drop(columns='pair_id')."
            )
        classes = (*frontend.ROOT_CLASSES, "tn-review")
        super().__init__(_html=self._render_html(is_live=True), _dom_classes=classes)
        self.on_msg(self._handle_message)

    def _apply_transition(self, transition: Callable[[ReviewState], ReviewState]) -> None:
        """Apply `transition` and notify the observers. If it raises, nothing changes."""
        with self._lock:
            old, self._state = self._state, transition(self._state)
            self._html = self._render_html(is_live=True)
        for name in ("labels", "threshold", "table"):
            notify_observers(self, name, old)

    def _handle_message(self, _widget: Any, message: dict[str, Any], _buffers: Any) -> None:
        with self._lock:
            self._message, labels = message, self.labels[self.labels.pair_id != message["pair_id"]]
            if "is_match" in message:
                label = pd.DataFrame([message], columns=["pair_id", "is_match"], dtype=object)
                labels = pd.concat([labels.astype(object), label])
            self.labels = labels

    def _render_html(self, *, is_live: bool) -> str:
        values = {"pairs": self._state.pairs, "state": self._state, "message": self._message}
        values |= {"html_by_row": self._html_by_row, "split": _SEPARATOR.split}
        return render_template("review/review.html", live=is_live, **values)

    def __repr__(self) -> str:
        answers = format_count(self._state.answer_count, "answer")
        return f"Review({answers}, threshold={self.threshold:.3f}, {len(self.table):,} accepted)"

    def _repr_html_(self) -> str:
        return str(self._render_html(is_live=False))

    _ipython_display_ = frontend.display_with_snapshot
