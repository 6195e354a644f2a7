"""Line plots of terms or groups along a metadata column, above bars of token counts."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
lazy from matplotlib.lines import Line2D

from tfidf_nb.analysis.trend import compute_bin_measures, count_group_documents, validate_series
from tfidf_nb.backend.arrays import Array, Floats, Ints
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import look_up_required_terms
from tfidf_nb.display.groups import build_ordered_groups
from tfidf_nb.documents.binning import Bins, bin_documents, coarsen_bins
from tfidf_nb.documents.ordering import is_numeric, is_temporal, to_coordinates, to_local_timestamps
from tfidf_nb.plot import figure
from tfidf_nb.plot.figure import COLORS, GREY
from tfidf_nb.plot.fonts import LabelFormatter
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.validation import format_count, format_values, validate_choice
from tfidf_nb.weighting.scheme import Weighting

#: With more distinct values than this, they are merged into at most `_MAX_MERGED_BINS`.
_MAX_UNMERGED_VALUES, _MAX_MERGED_BINS = 300, 100
_MAX_MARKERS, _MAX_TICK_LABELS, _LEGEND_ROWS, _MAX_GROUPS = 40, 20, 12, 12
_LINE_STYLES = ("-", "--", ":", "-.")
_MARKERS = "osD^v"
_WIDTH_INCHES = 5.8
_INSET_LABEL = "_words"


def _set_x_axis(ax: Axes, bins: Bins, formatter: LabelFormatter, is_rotated: bool) -> Array:
    """Configure the x axis for numbers, dates or strings, and return the positions of `bins`."""
    if bins.labels.name is not None:
        ax.set_xlabel(formatter(bins.labels.name), **formatter.text_properties)
    positions = to_coordinates(bins.labels)
    if is_temporal(bins.labels):
        dates = to_local_timestamps(bins.labels).to_numpy()
        if len(dates) < 6 and (np.diff(positions) > np.ptp(positions) / 4.5).all():
            # By default, matplotlib would put ticks at the hours between two days.
            labels = bins.labels
            if isinstance(labels, pd.PeriodIndex) and labels.freqstr.startswith("W"):
                labels = to_local_timestamps(labels)  # Label a week by its first day.
            ax.set_xticks(dates, [name.replace(" ", "\n") for name in labels.astype(str)])
            return dates
        locator = AutoDateLocator(minticks=3, maxticks=9)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        return dates
    if is_numeric(bins.labels):
        figure.set_round_ticks(ax.xaxis, 6, integer=not (positions % 1).any())
        ax.ticklabel_format(axis="x", useOffset=False)
    else:
        formatter.set_tick_labels(ax.xaxis, bins.labels.tolist(), _MAX_TICK_LABELS, is_rotated)
    return positions


def _find_gaps(bins: Bins) -> Ints:
    """Return the indices of the bins that are unusually far from their predecessors."""
    distances = np.diff(to_coordinates(bins.labels))
    typical = np.quantile(distances, 0.75, method="lower") if len(distances) else 0
    return np.flatnonzero(distances > 1.75 * typical) + 1


def _draw_line(ax: Axes, x: Array, y: Floats, gaps: Ints, line_index: int, label: str) -> Line2D:
    """Draw a line in the style for `line_index`, broken before each of `gaps` and at each NaN."""
    has_markers = len(x) <= _MAX_MARKERS
    x, y = np.insert(x, gaps, x[gaps]), np.insert(y, gaps, np.nan)
    is_nan = np.isnan(np.r_[np.nan, y, np.nan])
    return ax.plot(
        x,
        y,
        label=label,
        color=COLORS[line_index % len(COLORS)],
        linestyle=_LINE_STYLES[line_index // len(COLORS) % len(_LINE_STYLES)],
        linewidth=1.6 if has_markers else 1.2,
        marker=_MARKERS[line_index % len(_MARKERS)],
        markersize=4.5 if has_markers else 2.5,
        # An isolated point is invisible without a marker.
        markevery=None if has_markers else (is_nan[:-2] & ~is_nan[1:-1] & is_nan[2:]).tolist(),
    )[0]


def _draw_volumes(ax: Axes, x: Array, volumes: Array, unit: str) -> None:
    """Draw `volumes` as bars in an inset below the lines.

    Trends on the same Axes share one inset, and so its scale.
    """
    inset: Any = {child.get_label(): child for child in ax.child_axes}.get(_INSET_LABEL)
    if inset is None:
        low, high = min(ax.dataLim.y0, 0), max(ax.dataLim.y1, 0)
        high = high if high > low else 1
        ax.update_datalim([(ax.dataLim.x0, y) for y in (low - 0.18 * (high - low), high)])
        inset = ax.inset_axes((0, 0, 1, 0.13), sharex=ax, fc="none", zorder=1, label=_INSET_LABEL)
    ax.autoscale_view()
    line_width = float(np.clip(250 / len(x), 1, 9))
    inset.vlines(x[volumes > 0], 0, volumes[volumes > 0], GREY, alpha=0.5, linewidth=line_width)
    max_count = round(inset.dataLim.y1)
    inset.set_ylim(0, max_count)
    inset.yaxis.tick_right()
    inset.set_yticks([max_count], [format_count(max_count, unit)], size="small")
    inset.tick_params(color=GREY, bottom=False, labelbottom=False)
    inset.grid(False)
    inset.spines[["top", "left", "bottom"]].set_visible(False)
    inset.spines["right"].set_color(GREY)


@add_corpus_options
def trend(
    docs: Any,
    terms: Any = None,
    over: Any = None,
    *,
    groups: Any = None,
    freq: str | float | None = None,
    values: str = "rate",
    weighting: str | Weighting = "textbook",
    ax: "Axes | None" = None,
    **options: Unpack[CorpusOptions],
) -> "Axes":
    """Draw a line for each term or group along a column, such as the date: the plot of `tn.trend`.

    Documents with the same value, or in the same interval of `freq`, form one point. Grey bars
    show each point's word count, and a line breaks where there is no text. Without `freq`, more
    than 300 values are merged into intervals whose width the figure states.

    Parameters
    ----------
    terms : str, list or dict, optional
        Words, phrases or patterns, as for `tn.trend`. Omit it with `groups`.
    values : "rate", "count" or "tfidf"
        The y value: occurrences per 1,000 words, occurrences, or the mean score. With `groups`,
        the percentage or the number of documents, and the grey bars count documents.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> table = pd.DataFrame({"year": [1990, 1990, 2000], "text": ["tax cut", "no tax", "war"]})
    >>> tn.plot.trend(table, "tax", "year").lines[0].get_ydata().tolist()
    [500.0, 0.0]
    """
    validate_series(terms, groups)
    choices = ("rate", "count", "tfidf") if groups is None else ("rate", "count")
    validate_choice("values", values, choices)
    scored = score_documents(docs, weighting, options, needs_idf=values == "tfidf")
    lengths = scored.corpus_index.lengths
    bins = bin_documents(scored.corpus_index.documents, lengths, over, freq)
    notes, advice = [], ""
    if freq is None and len(bins.labels) > _MAX_UNMERGED_VALUES:
        value_count, bins = len(bins.labels), coarsen_bins(bins, _MAX_MERGED_BINS)
        notes.append(f"{value_count:,} values, pooled by {bins.width_label}.")
        if is_temporal(bins.labels) or is_numeric(bins.labels):
            advice = f"Choose the span with freq= (now {bins.freq!r})."
    if groups is not None:
        group_ids, _, titles, _ = build_ordered_groups(scored.corpus_index, groups)
        indices, counts = count_group_documents(group_ids, bins)
        if len(indices) > _MAX_GROUPS:
            notes.append(f"The {_MAX_GROUPS} largest of {len(indices):,} groups.")
        largest = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:_MAX_GROUPS])
        labels, absent_terms = [titles[index] for index in indices[largest]], []
        volumes, unit, counts = bins.sizes, "document", counts[:, largest]
        y_values = counts if values == "count" else 100 * counts / volumes[:, None].clip(1)
        y_label = "documents" if values == "count" else "% of documents"
    else:
        series = look_up_required_terms(scored.corpus_index, terms)
        labels, absent_terms = [t.label for t in series], [t.label for t in series if not t.df]
        volumes, unit = bins.sum_by_bin(lengths), scored.corpus_index.options.length_unit
        y_values = compute_bin_measures(scored, series, bins)[values]
        y_labels = {"rate": f"uses per 1,000 {unit}s", "count": "uses"}
        y_label = y_labels.get(values, figure.format_score_label(weighting))
    has_text = volumes > 0
    y_values = np.where(has_text[:, None], y_values, np.nan)
    is_partial = bins.is_partial & (values == "count" and freq is not None)
    if values == "count" and freq is None and bins.freq is not None:
        # Totals would vary with the number of distinct values in each bin.
        y_values /= bins.value_counts[:, None]
        y_label = f"mean {y_label} per {bins.labels.name or 'value'}"
    elif values == "count" and freq is not None:
        y_label = f"{y_label} per {bins.width_label}"
    if is_partial.any():
        notes.append("A hollow point is a span that the data covers only in part.")
    is_sparse = has_text & (volumes < volumes[has_text].mean() / 5) & (values != "count")
    if is_sparse.any():
        max_count = int(volumes[is_sparse].max())
        notes.append(f"A hollow point has at most {format_count(max_count, unit)}.")
    if bins.missing_count:
        notes.append(f"Left out: {format_count(bins.missing_count, 'document')} with no value.")

    ticks = [] if is_temporal(bins.labels) or is_numeric(bins.labels) else bins.labels.tolist()
    formatter = LabelFormatter([bins.labels.name, y_label, *ticks, *labels])
    if absent_terms := list(map(formatter, absent_terms)):
        notes.append(f"In no document: {format_values(absent_terms, 4)}.")
    tick_width = formatter.measure_max_width(ticks)
    is_rotated = (tick_width + 0.1) * min(len(ticks), _MAX_TICK_LABELS) > 0.8 * _WIDTH_INCHES
    column_count = -(-len(labels) // _LEGEND_ROWS)
    legend_width = column_count * (formatter.measure_max_width(labels) + 0.7)
    height = 3.8 + (0.77 * tick_width if is_rotated else 0)
    axes = figure.get_axes(ax, 0.7 + _WIDTH_INCHES + legend_width, height)
    figure.style_axes(axes, "y")
    axes.set_ylabel(formatter(y_label, 40), **formatter.text_properties)
    figure.set_round_ticks(axes.yaxis, integer=values == "count" and not advice)
    x = _set_x_axis(axes, bins, formatter, is_rotated)
    gaps, is_hollow, lines = _find_gaps(bins), is_sparse | is_partial, []
    texts, background = list(map(formatter, labels)), axes.get_facecolor()
    for line_index, (text, y) in enumerate(zip(texts, y_values.T, strict=True)):
        line = _draw_line(axes, x, np.where(is_partial, np.nan, y), gaps, line_index, text)
        lines.append(line)
        if is_hollow.any():
            style: dict[str, Any] = {"marker": line.get_marker(), "edgecolor": line.get_color()}
            size = (line.get_markersize() + 1) ** 2
            axes.scatter(x[is_hollow], y[is_hollow], size, [background], zorder=3, **style)
    placement = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": column_count}
    formatter.add_legend(axes, lines, texts, **placement)
    _draw_volumes(axes, x, volumes, unit)
    note = " ".join(notes)
    figure.add_note(axes, note, advice, is_new_figure=ax is None, **formatter.text_properties)
    return axes
