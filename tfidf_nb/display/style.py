"""`style`: any of the library's tables, with bars and rounded numbers."""

import hashlib
import math
import re
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import escape
lazy from pandas.io.formats.style import Styler

from tfidf_nb.display import formatting
from tfidf_nb.display.formatting import format_cell_value, format_number, replace_unprintable
from tfidf_nb.validation import format_value, validate_integer
lazy from tfidf_nb.display.styler import ExportSource, StyledTable

_MAX_COLUMNS = 40
#: The columns that can be a table's result. The first that is present gets the bars.
_RESULT_COLUMNS = ["contribution", "tfidf", "score", "similarity", "idf", "tf", "df", "count"]
_RESULT_COLUMNS += ["share", "weight"]
#: The columns that contain measurements, rather than labels.
_STATISTICS = "norm|length|documents|rate|size|log_ratio|confidence|coverage|(count|similarity)_.+"
_MEASUREMENT_COLUMN = re.compile("|".join([*_RESULT_COLUMNS, _STATISTICS]))
#: How the columns of a concordance are aligned, so that they meet at the match.
_CONCORDANCE_ALIGNMENTS = frozendict(left="end", match="center", right="start")


def _escape_html(text: str) -> str:
    return str(escape(replace_unprintable(text)))


def _format_html(value: Any) -> str:
    text = format_cell_value(value)
    return f'<bdi dir="{formatting.detect_direction(text)}">{_escape_html(text)}</bdi>'


def _make_labels_unique(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with the unique index and columns that a Styler requires."""
    table = table.copy(deep=False)
    # Labels in the index of a table such as that of topics would repeat its first column.
    is_labelled = not any(table.index.names) and table.index.dtype.kind != "i"
    has_column = is_labelled and table.columns[:1].tolist() == ["document"]
    if has_column and table.index.to_flat_index().equals(pd.Index(table.iloc[:, 0].array)):
        table = table.reset_index(drop=True)
    if table.index.nlevels == 1 and table.index.hasnans:
        table.index = table.index.astype(object).fillna("–")
    if not table.index.is_unique:
        table = table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
    if not table.columns.is_unique:
        name = format_value(table.columns[table.columns.duplicated()][0])
        raise ValueError(f"table has more than one column called {name}. Rename or drop one.")
    return table


def _format_cell_css(fraction: float, is_matrix: bool) -> str:
    """Return the CSS for a cell's fill or bar. `fraction` is in [-1, 1]; negatives are orange."""
    if not (fraction and math.isfinite(fraction)):
        return ""
    # Translucent colors suit both light and dark themes.
    rgb, end = "30,135,200" if fraction > 0 else "230,159,0", f"{abs(fraction):.1%}"
    if is_matrix:
        return f"background-color:rgba({rgb},{0.6 * abs(fraction):.2f})"
    return f"background-image:linear-gradient(90deg,rgba({rgb},0.42) {end},transparent {end})"


def _build_table_styles(
    visible: pd.DataFrame, alignments: dict[str, str], bar_columns: list[Any]
) -> list[Any]:
    """Return the table's style sheet."""
    rules = {
        "": "border-collapse:collapse",
        "td, th": "padding:0.3em 0.6em;font-variant-numeric:tabular-nums;max-width:36em",
        "caption": "caption-side:top;text-align:start;color:inherit",
    }
    for index, (name, dtype) in enumerate(visible.dtypes.items()):
        alignment = "end" if dtype.kind in "iuf" else alignments.get(str(name), "start")
        min_width = ";min-width:8em" if name in bar_columns else ""
        rules[f".col{index}"] = f"text-align:{alignment}{min_width}"
    return [{"selector": selector, "props": props} for selector, props in rules.items()]


def style(table: pd.DataFrame, *, max_rows: int = 200) -> "Styler":
    """Return a table as a pandas `Styler`, with bars behind its scores and rounded numbers.

    Cells and labels are shown as text, whatever HTML or `$` they contain. A `matrix` is shaded.
    `to_excel`, `to_latex` and `to_string` write every row, with text as text.

    Parameters
    ----------
    table : DataFrame
        Any table from this library, or one made from it. It is not changed.
    max_rows : int
        Show only this many rows, and 40 columns. A caption says if any are omitted.

    Examples
    --------
    >>> tn.style(tn.inverse_document_frequency(tn.datasets.fox(), "fox"))
      term  df    idf
    0  fox   4 0.2231
    """
    if not isinstance(table, pd.DataFrame):
        problem = f"table={format_value(table)} must be a DataFrame"
        raise TypeError(f"{problem}, such as tn.top_terms(docs).")
    max_rows = validate_integer("max_rows", max_rows)
    is_matrix = table.columns.name == "term"
    table = _make_labels_unique(table)
    visible = table.iloc[:max_rows, :_MAX_COLUMNS]
    visible = formatting.format_axis_names(visible, _escape_html)
    numeric = {name for name, dtype in table.dtypes.items() if dtype.kind in "iuf"}
    if not is_matrix:
        numeric = {name for name in numeric if _MEASUREMENT_COLUMN.fullmatch(str(name))}
    visible_numeric = [name for name in visible if name in numeric]
    candidates = ["rate"] if {"documents", "rate"} <= set(visible_numeric) else _RESULT_COLUMNS
    bar_columns = [] if is_matrix else [name for name in candidates if name in visible_numeric][:1]
    colored = visible.columns.isin(visible_numeric if is_matrix else bar_columns)
    values = visible.loc[:, colored].to_numpy(np.float64, na_value=np.nan)
    scale = np.abs(values[np.isfinite(values)]).max(initial=bar_columns == ["similarity"]) or 1
    fractions = (values / scale).tolist()
    cell_css = [[_format_cell_css(cell, is_matrix) for cell in row] for row in fractions]

    attributes, alignments = 'class="tex2jax_ignore mathjax_ignore"', {}
    if not is_matrix and _CONCORDANCE_ALIGNMENTS.keys() <= set(visible.columns):
        alignments = dict(_CONCORDANCE_ALIGNMENTS)
        text = "".join(map(format_cell_value, visible[list(alignments)].to_numpy().ravel()))
        attributes += f' dir="{formatting.detect_direction(text)}"'
    rules = _build_table_styles(visible, alignments, bar_columns)
    # The same table always gets the same id, and tables that look different never share one.
    uuid = hashlib.sha256(ascii([cell_css, colored.tolist(), rules]).encode()).hexdigest()[:10]

    styler: Any = StyledTable(visible, uuid=uuid, cell_ids=False)
    formatters = {name: format_number if name in numeric else _format_html for name in visible}
    styler.format(formatters, escape=None)
    for axis in ("index", "columns"):
        styler.format_index(_format_html, axis=axis, escape=None)
    styler.set_table_attributes(attributes).set_table_styles(rules)
    if values.size:
        styler.apply(lambda _: np.array(cell_css, object), axis=None, subset=colored)
    hide_index = table.index.names == [None] and table.index.dtype.kind == "i" and not is_matrix
    if hide_index:
        styler.hide(axis="index")
    dimensions = zip(visible.shape, table.shape, ("rows", "columns"), strict=True)
    sizes = [f"{kept:,} of {total:,} {noun}" for kept, total, noun in dimensions if kept < total]
    return styler.set_source(ExportSource(table, numeric, hide_index, " and ".join(sizes)))  # type: ignore[no-any-return]
