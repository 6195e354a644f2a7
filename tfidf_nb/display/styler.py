"""The Styler that `style` returns, and its exports. Importing this loads Jinja2 and matplotlib."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from pandas.io.formats.style import Styler

from tfidf_nb.display import formatting
from tfidf_nb.display.formatting import format_cell_value, format_number, replace_unprintable

#: The number of rows that safely fit on a page of LaTeX's article class.
_LATEX_ROWS_PER_PAGE = 40
_LATEX_ESCAPES = frozendict(
    {
        **{ord(character): f"\\{character}" for character in "&%$#_{}"},
        # At the start of a row, these would be read as options of the line break before it.
        **{ord(character): f"{{{character}}}" for character in "[*"},
        ord("\\"): r"\textbackslash{}",
        ord("~"): r"\textasciitilde{}",
        ord("^"): r"\textasciicircum{}",
        ord("<"): r"\textless{}",
        ord(">"): r"\textgreater{}",
        ord("|"): r"\textbar{}",
        ord("`"): r"\textasciigrave{}",
        ord("\ufffd"): "?",
    }
)


class ExportSource(NamedTuple):
    """The table that a StyledTable exports, before truncation for display."""

    table: pd.DataFrame
    #: The names of the columns that contain measurements, rather than labels.
    numeric_columns: set[Any]
    #: Whether the index only numbers the rows, and so is not shown.
    hide_index: bool
    #: The displayed size, such as "200 of 8,393 rows"; empty if the table is not truncated.
    truncation: str


def _format_line(text: str) -> str:
    return replace_unprintable(" ".join(text.split()))


def _escape_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", _format_line(text).translate(_LATEX_ESCAPES))


def _escape_typst(text: str) -> str:
    return re.sub(r"""[\\#\[\]$*_@<>~`/=+'"-]|(?<=\d)\.(?= |$)""", r"\\\g<0>", _format_line(text))


def _escape_excel(text: str) -> str:
    return replace_unprintable(re.sub("[\v\f]", "\n", text))


def _escape_table(table: pd.DataFrame, escape: Callable[[str], str]) -> pd.DataFrame:
    """Return `table` with `escape` applied to its string cells and axis names."""
    table = formatting.format_axis_names(table, escape)
    for index, dtype in enumerate(table.dtypes):
        if dtype.kind in "OU":
            column = table.iloc[:, index]
            cells = [escape(cell) if isinstance(cell, str) else cell for cell in column]
            table.isetitem(index, pd.Series(cells, table.index, object))  # type: ignore[arg-type]
    return table


@contextmanager
def _disable_formulas(
    writer: pd.ExcelWriter[Any], name: str, table: pd.DataFrame
) -> Iterator[None]:
    """Stop `writer` from interpreting the strings of `table` as formulas, errors or links."""
    if writer.engine == "xlsxwriter":
        sheet, is_active = writer.sheets.get(name) or writer.book.add_worksheet(name), True

        # A handler cannot be removed, but one that returns None leaves the choice to the writer.
        def write_string(sheet: Any, row: int, column: int, text: str, *args: Any) -> Any:
            return sheet.write_string(row, column, text, *args) if is_active and text else None

        sheet.add_write_handler(str, write_string)
        try:
            yield
        finally:
            is_active = False
        return
    existing_sheets = set(writer.sheets)
    yield
    if writer.engine == "openpyxl":
        # Under if_sheet_exists="new", the sheet's name differs from `name`.
        sheet = writer.sheets[next(iter(set(writer.sheets) - existing_sheets), name)]
        axes = table.index, table.columns
        parts: list[Any] = [column for _, column in table.items() if column.dtype.kind in "OU"]
        parts += [axis.get_level_values(level) for axis in axes for level in range(axis.nlevels)]
        texts = {str(cell) for part in [*parts, *(axis.names for axis in axes)] for cell in part}
        for row in sheet.iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e") and cell.value in texts:
                    cell.data_type, cell.quotePrefix = "s", True


def _record_calls(method: Callable[..., Any], **defaults: Any) -> Any:
    """Wrap a Styler method to record its calls, which exports replay on the full table."""

    @wraps(method)
    def record_call(self: StyledTable, *args: Any, **keywords: Any) -> Any:
        method(self, *args, **defaults | keywords)
        self._calls += ((method, args, keywords),)
        return self

    return record_call


class StyledTable(Styler):
    """A Styler that shows the start of a table as HTML, and exports all of it as plain values."""

    _calls: tuple[tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]], ...] = ()

    def set_source(self, source: ExportSource) -> StyledTable:
        """Set the table to export, and discard the recorded calls."""
        self._source, self._calls = source, ()
        if source.truncation:
            super().set_caption(f"The first {source.truncation}")
        return self

    # The built-in styles, such as `highlight_max`, all go through these.
    apply = _record_calls(Styler.apply)
    apply_index = _record_calls(Styler.apply_index)
    map = _record_calls(Styler.map)
    map_index = _record_calls(Styler.map_index)
    concat = _record_calls(Styler.concat)
    format = _record_calls(Styler.format, escape="html")
    format_index = _record_calls(Styler.format_index, escape="html")
    format_index_names = _record_calls(Styler.format_index_names)
    hide = _record_calls(Styler.hide)
    relabel_index = _record_calls(Styler.relabel_index)

    def set_caption(self, caption: Any) -> StyledTable:
        """Set the caption. In HTML, the size of a truncated table is appended."""
        self._calls += ((Styler.set_caption, (caption,), {}),)
        if self._source.truncation and isinstance(caption, str):
            caption = f"{caption} (the first {self._source.truncation})"
        super().set_caption(caption)
        return self

    def clear(self) -> None:
        """Remove all styling."""
        source = self._source
        super().clear()
        self.set_source(source)

    def _copy(self, deepcopy: bool = False) -> StyledTable:
        # pandas calls this for `copy`, `deepcopy` and `to_html`, and omits a subclass's attributes.
        other: StyledTable = super()._copy(deepcopy)  # type: ignore[misc]
        other._source, other._calls = self._source, self._calls
        return other

    def _replay_calls(self, styler: Styler) -> Any:
        for method, args, keywords in self._calls:
            # Text is already escaped for the format that is being written.
            method(styler, *args, **{key: keywords[key] for key in keywords.keys() - {"escape"}})
        return styler

    def _build_text_styler(self, escape: Callable[[str], str]) -> Any:
        table, numeric, hide_index, _ = self._source

        def format_label(value: Any) -> str:
            return escape(format_cell_value(value))

        def format_cell(value: Any) -> str:
            return value if isinstance(value, str) else format_label(value)

        styler: Any = Styler(_escape_table(table, escape))
        styler.format({name: format_number if name in numeric else format_cell for name in table})
        styler.format_index(format_label, axis="index").format_index(format_label, axis="columns")
        return self._replay_calls(styler.hide(axis="index") if hide_index else styler)

    def to_string(self, *args: Any, **keywords: Any) -> Any:
        """Write every row as plain text. The arguments are pandas' for `Styler.to_string`."""
        return self._build_text_styler(_format_line).to_string(*args, **keywords)

    def to_latex(self, buf: Any = None, **keywords: Any) -> Any:
        """Write every row as LaTeX. The arguments are pandas' for `Styler.to_latex`.

        A table of more than a page becomes several, unless it has a caption or a layout argument.
        """
        styler = self._build_text_styler(_escape_latex)
        encoding = keywords.pop("encoding", None) or "utf-8"
        has_layout = styler.caption or any(keywords.values())
        # pandas' own way to write a MultiIndex needs a package.
        keywords.setdefault("multirow_align", "naive")
        latex = styler.to_latex(**keywords)
        if len(self._source.table) > _LATEX_ROWS_PER_PAGE and not has_layout:
            # A tabular cannot break across pages. Hiding every row leaves its header and end.
            styler.concatenated = []
            empty_latex = styler.hide(subset=styler.index).to_latex(**keywords)
            *head, end = empty_latex.splitlines(keepends=True)
            rows = latex.splitlines(keepends=True)[len(head) : -1]
            pages = batched(rows, _LATEX_ROWS_PER_PAGE, strict=False)
            latex = "\n".join("".join([*head, *page, end]) for page in pages) or latex
        if buf is None:
            return latex
        if isinstance(buf, str | os.PathLike):
            Path(buf).expanduser().write_text(latex, encoding)
        else:
            buf.write(latex)
        return None

    def to_typst(self, *args: Any, **keywords: Any) -> Any:
        """Write every row as Typst. The arguments are pandas' for `Styler.to_typst`."""
        return self._build_text_styler(_escape_typst).to_typst(*args, **keywords)

    def to_excel(  # type: ignore[override]
        self, excel_writer: Any, sheet_name: str = "Sheet1", **keywords: Any
    ) -> None:
        """Write every row to Excel, text as text. The arguments are pandas' for `to_excel`."""

        def escape_label(value: Any) -> Any:
            return _escape_excel(value) if isinstance(value, str) else value

        table = _escape_table(self._source.table, _escape_excel)
        table = table.rename(index=escape_label, columns=escape_label)
        keywords.setdefault("index", not self._source.hide_index or table.columns.nlevels > 1)
        with ExitStack() as stack:
            if not isinstance(excel_writer, pd.ExcelWriter):
                options = {key: keywords.pop(key, None) for key in ("engine", "storage_options")}
                excel_writer = stack.enter_context(pd.ExcelWriter(excel_writer, **options))
            styler = self._replay_calls(Styler(table))
            with _disable_formulas(excel_writer, sheet_name, table):
                styler.to_excel(excel_writer, sheet_name=sheet_name, **keywords)

    def __repr__(self) -> str:
        # pandas-stubs lacks the public attributes `data` and `caption`.
        rows, columns = vars(self)["data"].shape
        part = self._source.table.iloc[:rows, :columns]
        text = part.to_string(float_format=format_number, max_colwidth=60)
        return f"{caption}\n{text}" if (caption := vars(self)["caption"]) else text
