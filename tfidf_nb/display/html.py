"""Render the package's Jinja2 templates, with autoescaping."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from markupsafe import Markup
lazy from jinja2 import Environment, PackageLoader, StrictUndefined

from tfidf_nb.display import formatting
from tfidf_nb.display.formatting import replace_unprintable
from tfidf_nb.validation import format_count

# Text that follows a word without a space.
_TRAILING_PUNCTUATION = re.compile(r"[.,;:!?)\]”]|-\w")


@cache
def _load_stylesheet(path: str) -> Markup:
    """Return the CSS file at the package-relative `path` as a minified <style> element."""
    css = files("tfidf_nb").joinpath(path).read_text("utf-8")
    return Markup(f"<style>{' '.join(re.sub(r'(?s)/[*].*?[*]/', '', css).split())}</style>")


@cache
def _build_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tfidf_nb", ""),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        finalize=lambda value: replace_unprintable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        direction=formatting.detect_direction,
        number=formatting.format_number,
        label=formatting.format_short_label,
        percent=formatting.format_percent,
        plural=format_count,
        rounded=formatting.format_rounded,
    )
    environment.tests.update(joined=_TRAILING_PUNCTUATION.match)
    environment.globals.update(stylesheet=_load_stylesheet, zip=zip)
    return environment


def render_template(template: str, /, **values: Any) -> Markup:
    """Render the file at the package-relative path `template`."""
    return Markup(_build_environment().get_template(template).render(values))


def load_macros(template: str = "display/templates/views.html") -> Any:
    """Return an object whose attributes are a template's macros, to call from Python."""
    return _build_environment().get_template(template).module
