"""A progress bar that appears only after a call has run for two seconds."""

import io
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

lazy from IPython.display import display
lazy from tqdm import tqdm

DELAY_SECONDS = 2.0
# An output cannot be removed, and nbconvert warns about one without a MIME type.
_BLANK_BUNDLE = frozendict({"text/plain": "", "text/html": ""})


class _CellOutput:
    """A file for tqdm that displays its last line as one updatable cell output.

    Output written to stderr cannot be erased from a notebook, and leaves an empty red band.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self.handle: Any = None

    def write(self, text: str) -> None:
        if not text:
            return
        bundle = {"text/plain": text.strip()} if text.strip() else _BLANK_BUNDLE
        if self.handle is None:
            self.handle = display(dict(bundle), raw=True, display_id=True)  # type: ignore[no-untyped-call]
        else:
            self.handle.update(dict(bundle), raw=True)

    def flush(self) -> None:
        pass


def _open_output() -> Any:
    """Return the file to draw on: stderr, a cell's output, or a sink if no user is watching."""
    ipython = sys.modules.get("IPython")
    if (kernel := getattr(ipython and ipython.get_ipython(), "kernel", None)) is None:
        return sys.stderr
    # Batch runners, such as nbconvert and papermill, send requests with allow_stdin=False.
    is_interactive = kernel.get_parent().get("content", {}).get("allow_stdin", True)
    return _CellOutput() if is_interactive else io.StringIO()


class _ProgressBar:
    def __init__(self) -> None:
        self.start_time = time.monotonic()
        self.bar: Any = None

    def update(self, description: str, completed: int, total: int) -> None:
        if time.monotonic() - self.start_time < DELAY_SECONDS:
            return
        if self.bar is None:
            style: Any = {"leave": False, "bar_format": "{desc}: {percentage:3.0f}%|{bar:30}|"}
            file = _open_output()
            self.bar = tqdm(desc=description, total=total, initial=completed, file=file, **style)
        if (getattr(self.bar, "desc", description), self.bar.n) != (description, completed):
            self.bar.desc, self.bar.total, self.bar.n = description, total, completed
            self.bar.refresh()


_current_bar: ContextVar[_ProgressBar | None] = ContextVar("bar", default=None)


@contextmanager
def show_progress() -> Iterator[None]:
    """Start the progress timer for one call. Nested calls share the outermost call's bar."""
    if _current_bar.get() is not None:
        yield
        return
    progress_bar = _ProgressBar()
    token = _current_bar.set(progress_bar)
    try:
        yield
    finally:
        _current_bar.reset(token)
        if progress_bar.bar is not None:
            progress_bar.bar.close()


def report_progress(description: str, completed: int, total: int) -> None:
    """Report that `completed` of `total` items are done."""
    if (bar := _current_bar.get()) is not None:
        bar.update(description, completed, total)


def track_progress[T](description: str, items: Sequence[T]) -> Iterator[T]:
    """Yield `items`, reporting progress under `description`."""
    for completed, item in enumerate(items):
        report_progress(description, completed, len(items))
        yield item
