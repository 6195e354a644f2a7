"""Shared plotting helpers: figure creation, colors, ticks and footnotes."""

import textwrap
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis
lazy from matplotlib.ticker import MaxNLocator

from tfidf_nb.validation import format_count, format_value
from tfidf_nb.weighting.scheme import Weighting, get_weighting_name, resolve_weighting

#: A flat array of Axes.
type Panels = NDArray[Any]

#: The Okabe-Ito palette, which is safe for color-blind readers.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777")
BLUE, ORANGE, GREY = COLORS[0], COLORS[1], COLORS[-1]

_DEFAULT_PANEL_COUNT, _MAX_PANEL_COUNT = 12, 60
_TICK_STEPS = (1, 2, 2.5, 5, 10)


def _validate_axes(ax: Any) -> Panels:
    axes = np.asarray(ax, dtype=object).ravel()
    if not len(axes) or not all(isinstance(item, Axes) for item in axes):
        raise TypeError(
            f"ax={format_value(ax)} must be matplotlib Axes, such as the second value of "
            "plt.subplots()."
        )
    return axes


def get_default_panel_count(ax: Any) -> int:
    """Return the number of panels to draw when the caller selects no documents or groups."""
    return _DEFAULT_PANEL_COUNT if ax is None else len(_validate_axes(ax))


def get_panels(ax: Any, width: float, height: float, panel_count: int, column_count: int) -> Panels:
    """Return the first `panel_count` Axes of `ax` or, if it is None, those of a new figure.

    `width` and `height` are one panel's size with its labels, in inches at a font size of 10.
    """
    if ax is not None:
        if len(axes := _validate_axes(ax)) < panel_count:
            raise ValueError(
                f"ax= has {len(axes)} Axes for {format_count(panel_count, 'panel')}. "
                f"Pass those of plt.subplots(1, {panel_count}), or leave ax= out."
            )
        return axes[:panel_count]
    if panel_count > _MAX_PANEL_COUNT:
        raise ValueError(
            f"{panel_count:,} panels are too many to read. Choose at most {_MAX_PANEL_COUNT}, "
            "or use tn.plot.heatmap."
        )
    row_count, scale = -(-panel_count // column_count), plt.rcParams["font.size"] / 10
    # Round to quarter inches, so that small font differences seldom change the figure's size.
    size = np.ceil(4 * scale * np.array([width * column_count, height * row_count + 0.2])) / 4
    figure = plt.figure(figsize=tuple(size), layout="constrained")
    grid = figure.add_gridspec(row_count, column_count, hspace=0.02 * row_count)
    return np.array([figure.add_subplot(grid[index]) for index in range(panel_count)], object)


def get_axes(ax: Any, width: float, height: float) -> Axes:
    """Return the one Axes that `get_panels` gives for a single panel."""
    return cast(Axes, get_panels(ax, width, height, 1, 1)[0])


def add_note(ax: Axes, note: str, advice: str = "", *, is_new_figure: bool, **font: Any) -> None:
    """Write `note` and `advice` below the figure if `is_new_figure`, else `note` in the x label."""
    if not (note := note.strip()):
        return
    if is_new_figure:
        line_width = int(150 * ax.figure.bbox.width / ax.figure.dpi / plt.rcParams["font.size"])
        lines = textwrap.fill(f"{note} {advice}", line_width)
        ax.figure.supxlabel(lines, x=0.99, ha="right", fontsize="small", alpha=0.7, **font)
    else:
        ax.set_xlabel(f"{ax.get_xlabel()}\n{textwrap.fill(note, 60)}".strip(), **font)


def style_axes(ax: Axes, grid: Literal["x", "y", "both"]) -> None:
    """Hide the top and right spines, and draw a faint grid for the axes in `grid`."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, grid_color=GREY, grid_alpha=0.2, grid_linewidth=0.6)
    ax.set_axisbelow(True)
    ax.xaxis.grid(grid != "y")
    ax.yaxis.grid(grid != "x")


def set_round_ticks(axis: Axis, max_intervals: int = 4, *, integer: bool = False) -> None:
    """Put ticks at round numbers, if `axis` has a linear scale."""
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator(max_intervals, steps=_TICK_STEPS, integer=integer))


def format_score_label(weighting: str | Weighting) -> str:
    """Return the axis label for scores under `weighting`."""
    name = get_weighting_name(resolve_weighting(weighting))
    if name == "textbook":
        return "TF-IDF"
    return f"TF-IDF ({'custom weighting' if name.startswith('Weighting') else name})"
