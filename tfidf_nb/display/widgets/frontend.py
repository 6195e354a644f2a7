"""Bundle a widget's scripts and styles, and display it above its static snapshot."""

import re
from importlib.resources import files
from typing import Any

lazy from IPython.display import display

#: The classes of a widget's root. The last two stop Jupyter from typesetting text between `$`.
ROOT_CLASSES = "tfidf-nb", "tn-widget", "tex2jax_ignore", "mathjax_ignore"
SHARED_SCRIPTS = "display/widgets/dom.js", "display/widgets/keyboard.js"
SHARED_STYLES = "display/templates/views.css", "display/widgets/theme.css"


def bundle_assets(*paths: str) -> str:
    """Concatenate files of this package. anywidget loads one module, so imports are removed."""
    sources = (files("tfidf_nb").joinpath(path).read_text("utf-8") for path in paths)
    return re.sub(r"(?m)^import .*;$", "", "\n".join(sources))


def display_with_snapshot(widget: Any) -> None:
    """Display `widget`, unless it is closed, and then its `_repr_html_()`.

    These are two outputs, because a front end that prefers the widget displays nothing if it fails
    to load. A widget that loads hides the snapshot with `hideSnapshot` of dom.js.
    """
    if widget.comm is not None:
        model = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        bundle = {"text/plain": repr(widget), "application/vnd.jupyter.widget-view+json": model}
        display(bundle, raw=True)  # type: ignore[no-untyped-call]
    display({"text/html": widget._repr_html_()}, raw=True)  # type: ignore[no-untyped-call]
