"""Scatter plots of terms: tf against idf, and the rates in two groups."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
lazy from matplotlib import patheffects, rcParams, ticker
lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis
lazy from matplotlib.colors import LinearSegmentedColormap

from tfidf_nb.analysis.keyness import find_nonempty_groups
from tfidf_nb.backend.arrays import Ints, Mask
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.display.formatting import format_inline_label
from tfidf_nb.display.groups import build_ordered_groups
from tfidf_nb.display.selection import build_top_term_tables, count_ties_after, select_documents
from tfidf_nb.plot import figure
from tfidf_nb.plot.figure import BLUE, GREY, ORANGE
from tfidf_nb.plot.fonts import LabelFormatter
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.stats.comparison import choose_count_unit, compare_groups
from tfidf_nb.stats.sample import resolve_observations
from tfidf_nb.validation import format_count, format_value, validate_integer
from tfidf_nb.weighting.scheme import Weighting
lazy from tfidf_nb.plot.placement import label_points

_DEFAULT_DOCUMENT_COUNT = 25
#: The colors of the target and the reference. The orange is dark enough for text.
_SIDE_COLORS = (BLUE, "#c25400")


def _compute_figure_scale(label_count: int, default_count: int) -> float:
    """Return the factor by which to scale the figure's sides so that `label_count` labels fit."""
    return float(np.clip(np.sqrt(label_count / default_count), 1, 3))


@add_corpus_options
def tf_vs_idf(
    docs: Any,
    document: Any = None,
    n: int = 10,
    *,
    weighting: str | Weighting = "textbook",
    ax: "Axes | None" = None,
    **options: Unpack[CorpusOptions],
) -> "Axes":
    """Draw each term's tf against its idf: a high score takes a term both frequent and rare.

    Parameters
    ----------
    document : label, optional
        The document whose terms to draw. By default those of up to 25, evenly spaced.
    n : int
        The number of highest-scoring terms to mark and label.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> [label.get_text() for label in tn.plot.tf_vs_idf(tn.datasets.fox(), "Doc4", 1).texts]
    ['red']
    """
    n = validate_integer("n", n)
    scored = score_documents(docs, weighting, options)
    requested = None if document is None else [document]
    rows, labels, note = select_documents(
        scored.corpus_index, requested, _DEFAULT_DOCUMENT_COUNT, "document"
    )
    advice = "Choose one with document=." if note else ""
    entries = pd.concat(build_top_term_tables(scored, rows))
    ranked = entries.sort_values("tfidf", ascending=False, kind="stable").drop_duplicates("term")
    if tie_count := count_ties_after(ranked["tfidf"].to_numpy(), n):
        note = f"The lowest named term is tied with {tie_count:,} more. {note}"
    points = entries[["idf", "tf"]].drop_duplicates().to_numpy()
    terms, top_points = ranked["term"].head(n).tolist(), ranked[["idf", "tf"]].head(n).to_numpy()
    subject = format_inline_label(labels[0]) if requested else format_count(len(rows), "document")
    formatter = LabelFormatter([*terms, subject])
    scale = _compute_figure_scale(len(terms), 15)
    axes = figure.get_axes(ax, 5.2 * scale + formatter.measure_max_width(terms), 3.9 * scale)
    figure.style_axes(axes, "both")
    size, alpha = (5.5, 0.7) if len(points) < 200 else (3.2, 0.35)
    axes.plot(*points.T, "o", ms=size, color=BLUE, alpha=alpha, mew=0)
    axes.plot(*top_points.T, "o", ms=6, color=ORANGE, mec="black", mew=0.5, zorder=4)
    figure.set_round_ticks(axes.xaxis)
    tf = points[:, 1]
    if len(tf) and tf.max() > 20 * tf.min():
        axes.set_yscale("log")
        axes.yaxis.set(major_locator=ticker.LogLocator(subs=(1, 3)), major_formatter="{x:g}")
        axes.yaxis.minorticks_off()
    else:
        axes.update_datalim([(0, 0)])
        figure.set_round_ticks(axes.yaxis)
    if terms:
        # The top terms tend to have the highest idf, so their labels need a margin on the right.
        max_x = top_points[:, 0].max() + 0.2 * np.ptp(points[:, 0])
        axes.update_datalim([(max_x, top_points[0, 1])])
    axes.margins(y=0.08)
    label_points(axes, list(map(formatter, terms)), top_points, points, **formatter.text_properties)
    axes.set_title(f"Top terms in {formatter(subject)}", **formatter.text_properties)
    axes.set(xlabel="idf (rarer →)", ylabel="tf (more frequent →)")
    figure.add_note(axes, note, advice, is_new_figure=ax is None)
    return axes


def _scale_rates(axis: Axis, min_rate: float, max_rate: float) -> None:
    """Make `axis` logarithmic down to `min_rate`, the rate of one occurrence, and linear to 0."""
    name = "x" if axis is axis.axes.xaxis else "y"
    decades = max(np.log10(max_rate / min_rate), 1)
    set_scale = axis.axes.set_xscale if name == "x" else axis.axes.set_yscale
    set_scale("symlog", linthresh=min_rate, linscale=0.11 * decades)
    upper_limit = min_rate * 10 ** (1.1 * decades)
    locator = ticker.LogLocator(subs=(1, 3) if decades < 3 else (1,))
    ticks = np.asarray(locator.tick_values(min_rate, upper_limit))
    axis.set_ticks([0, *ticks[(ticks >= 0.8 * min_rate) & (ticks <= upper_limit)]])
    axis.minorticks_off()
    axis.set_major_formatter("{x:,g}")
    axis.axes.set(**{f"{name}lim": (-0.8 * min_rate, upper_limit)})


def _compare_sides(
    corpus_index: CorpusIndex, group_ids: Ints, is_target: Mask, method: str, count: str
) -> pd.DataFrame:
    """Return the comparison of the target (`side` 0) and that of the reference (`side` 1).

    The other groups stay separate while the target is scored, so its terms are those of `keyness`.
    `x` and `y` are the reference's and the target's counts.
    """
    sides = []
    for side, is_member in enumerate((is_target, ~is_target)):
        merged_id = int(group_ids[is_member].min())
        merged_ids = np.where(is_member, merged_id, group_ids)
        table = compare_groups(
            corpus_index, merged_ids, method=method, count=count, selected_groups=[merged_id]
        )
        x, y = ("count", "count_elsewhere") if side else ("count_elsewhere", "count")
        sides.append(table.assign(side=side, x=table[x], y=table[y]))
    return pd.concat(sides)


def _draw_terms(
    ax: Axes, terms: pd.DataFrame, key_terms: pd.DataFrame, formatter: LabelFormatter
) -> None:
    """Draw `terms` as points colored by side and score, and label `key_terms`."""
    terms = terms.sort_values("score").drop_duplicates(["x", "y"], keep="last")
    # The color scale saturates at the lowest score of a labelled term.
    saturation = (terms["score"] / (key_terms["score"].min() if len(key_terms) else 1)).clip(0, 1)
    colormap = LinearSegmentedColormap.from_list("", [_SIDE_COLORS[1], "#cccccc", _SIDE_COLORS[0]])
    colors = colormap((0.5 + saturation * (0.5 - terms["side"])).to_numpy())
    ax.scatter(terms["x"], terms["y"], s=11, color=colors, alpha=0.6, linewidths=0)
    label_colors = np.take(_SIDE_COLORS, key_terms["side"])
    ax.scatter(key_terms["x"], key_terms["y"], s=20, color=label_colors, linewidths=0, zorder=3)
    outline = [patheffects.withStroke(linewidth=2, foreground=ax.get_facecolor())]
    style = formatter.text_properties | {"size": 0.9 * rcParams["font.size"]}
    points, key_points = terms[["x", "y"]].to_numpy(), key_terms[["x", "y"]].to_numpy()
    labels = label_points(ax, list(map(formatter, key_terms["term"])), key_points, points, **style)
    for label, color in zip(labels, label_colors, strict=True):
        label.set(color=color, path_effects=outline)


@add_corpus_options
def contrast(
    docs: Any,
    groups: Any,
    group: Any = None,
    n: int = 15,
    *,
    method: str = "dispersion",
    count: str | None = None,
    ax: "Axes | None" = None,
    **options: Unpack[CorpusOptions],
) -> "Axes":
    """Draw every term's rate in one group against its rate in the others, and label key terms.

    Terms above the diagonal are more frequent in the group. Terms that one side never uses lie
    along that side's 0. The labelled terms are the top terms of `tn.keyness`, and a point's color
    deepens with its score.

    Parameters
    ----------
    group : group or list of groups, optional
        The group to compare with the others; the groups in a list are merged. By default the
        first.
    n : int
        The number of key terms to label on each side.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> table = pd.DataFrame({"side": ["A", "B"], "text": ["tax tax tax war", "tax war war war"]})
    >>> [label.get_text() for label in tn.plot.contrast(table, "side", "B").texts]
    ['war', 'tax']
    """
    n = validate_integer("n", n)
    corpus_index = build_corpus_index(docs, options)
    if groups is None and not corpus_index.documents.by:
        raise ValueError(
            "groups=None gives no sides to compare. Name a column, as in groups='rating', or pass "
            "a value for each document."
        )
    grouping = build_ordered_groups(corpus_index, groups)
    nonempty_ids = find_nonempty_groups(corpus_index, grouping.codes, groups)
    target_ids = [nonempty_ids[0]] if group is None else grouping.find_indices(group, "group")
    reference_ids = np.setdiff1d(nonempty_ids, target_ids).tolist()
    if len(reference_ids) in (0, len(nonempty_ids)):
        problem = "has no text" if reference_ids else "leaves no other group to compare it with"
        raise ValueError(f"group={format_value(group)} {problem}. Choose another.")
    if count is None:
        count = (
            choose_count_unit(corpus_index, grouping.codes) if method == "dispersion" else "words"
        )
    group_ids, lengths = resolve_observations(corpus_index, grouping.codes)
    is_target = np.isin(group_ids, target_ids)
    terms = _compare_sides(corpus_index, group_ids, is_target, method, count)

    if count == "words":
        rate_scale, unit = 1000, f"uses per 1,000 {corpus_index.options.length_unit}s"
    else:
        uses_rows = len(lengths) > len(corpus_index.lengths)
        rate_scale, unit = 100, "% of rows" if uses_rows else "% of documents"
    min_rates = rate_scale / np.bincount(is_target, lengths if count == "words" else lengths > 0)
    terms[["x", "y"]] *= min_rates
    overused = terms[terms["score"] > 0].groupby("side")
    key_terms = overused.head(n).sort_values("rank", kind="stable")

    target_title = " + ".join(grouping.titles[group_id] for group_id in target_ids)
    titles = target_title, "the rest" if reference_ids[1:] else grouping.titles[reference_ids[0]]
    formatter = LabelFormatter([*key_terms["term"], *titles])
    scale = _compute_figure_scale(len(key_terms), 40)
    axes = figure.get_axes(ax, 7.4 * scale, 6.6 * scale)
    figure.style_axes(axes, "both")
    target_size = int(grouping.sizes[target_ids].sum())
    sizes = target_size, int(grouping.sizes.sum()) - target_size
    noun = "row" if corpus_index.documents.by else "document"
    for side, (axis, column) in enumerate([(axes.yaxis, "y"), (axes.xaxis, "x")]):
        label = f"{formatter(titles[side], 40)} ({format_count(sizes[side], noun)})\n{unit}"
        axis.set_label_text(label, color=_SIDE_COLORS[side], **formatter.text_properties)
        _scale_rates(axis, min_rates[1 - side], max(terms[column].max(), min_rates[1 - side]))
    diagonal = np.geomspace(min_rates.max(), 2 * rate_scale, 50)
    axes.plot(diagonal, diagonal, color=GREY, linewidth=0.8, linestyle="--", zorder=0.9)
    _draw_terms(axes, terms, key_terms, formatter)
    tie_count = sum(count_ties_after(scores.to_numpy(), n) for _, scores in overused["score"])
    note = f"The lowest named terms are tied with {tie_count:,} more." if tie_count else ""
    advice = ""
    if group is None and len(reference_ids) > 1:
        note += f" Showing the first of {len(nonempty_ids):,} groups."
        advice = "Choose with group=."
    figure.add_note(axes, note, advice, is_new_figure=ax is None)
    return axes
