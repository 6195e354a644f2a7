"""Heatmaps of documents × terms and of documents × documents."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes

from tfidf_nb.analysis.similar import compute_pairwise_cosines
from tfidf_nb.backend.arrays import Floats, Ints, round_for_ties
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.lookup import look_up_required_terms
from tfidf_nb.display.selection import Selection, build_top_term_tables, select_documents
from tfidf_nb.plot import figure
from tfidf_nb.plot.fonts import LabelFormatter
from tfidf_nb.scoring.scored import ScoredCorpus, score_documents
from tfidf_nb.scoring.term_scores import build_dense_array, select_term_scores
from tfidf_nb.weighting.scheme import Weighting

_DEFAULT_ROW_COUNT, _DEFAULT_TERM_COUNT, _DEFAULT_SQUARE_SIZE, _MAX_SQUARE_SIZE = 25, 30, 300, 3000
#: The maximum number of labels on an axis, and of rows or columns for annotated cells.
_MAX_LABEL_COUNT, _MAX_ANNOTATED_SIZE = 40, 10
_LIGHT_GREY = "#d0d0d0"


def _select_top_terms(scored: ScoredCorpus, rows: Ints) -> tuple[list[str], bool]:
    """Select terms round-robin from the rankings of `rows`, up to `_DEFAULT_TERM_COUNT`.

    Returns the terms in document order, and whether an omitted term ties with a selected one.
    """
    tables = build_top_term_tables(scored, rows, 2 * _DEFAULT_TERM_COUNT)
    entries = pd.concat(tables, keys=range(len(rows)))
    if entries["tfidf"].any():
        entries = entries[entries["tfidf"] > 0]
    ranked = entries.sort_values(["rank", "tfidf"], ascending=[True, False], kind="stable")
    selected = ranked.drop_duplicates("term").head(_DEFAULT_TERM_COUNT).sort_index()
    omitted = entries[~entries["term"].isin(selected["term"])]
    selected_scores, omitted_scores = (
        set(zip(part.index.get_level_values(0), round_for_ties(part["tfidf"]), strict=True))
        for part in (selected, omitted)
    )
    return selected["term"].tolist(), not selected_scores.isdisjoint(omitted_scores)


def _annotate_cells(ax: Axes, values: Floats, max_value: float) -> None:
    decimals = 2 if max_value > 0.3 else 3 if max_value > 0.03 else 4
    style: dict[str, Any] = {"ha": "center", "va": "center", "size": "small", "in_layout": False}
    for row, column in np.argwhere(values > 0).tolist():
        value = values[row, column]
        color = "white" if value > 0.6 * max_value else "black"
        ax.text(column, row, f"{value:.{decimals}f}", color=color, **style)


def _draw_grid(
    ax: Any, values: Floats, selection: Selection, terms: list[str] | None, colorbar_label: str
) -> Axes:
    """Draw a heatmap of the documents by `terms` or, if it is None, by themselves. NaN is grey."""
    square, column_labels = terms is None, terms or selection.labels
    formatter = LabelFormatter([*selection.labels, *column_labels])
    is_annotated = max(values.shape) <= _MAX_ANNOTATED_SIZE
    cell_size, label_count = 0.55 if is_annotated else 0.21, _MAX_LABEL_COUNT
    if square and len(values) > _MAX_LABEL_COUNT:
        # Not every row can be labelled, so label a few for orientation.
        cell_size, label_count = 0.3, 16
    height, width = (max(cell_size * min(side, label_count), 1.6) for side in values.shape)
    left_margin = formatter.measure_max_width(selection.labels)
    label_width = formatter.measure_max_width(column_labels)
    slanted = label_width * min(len(column_labels), label_count) > width
    if slanted:
        left_margin = max(left_margin, 0.6 * formatter.measure_max_width(column_labels[:3]))
        height += 0.7 * label_width
    axes = figure.get_axes(ax, left_margin + width + 1.1, height + 0.3)
    max_value = float(np.nanmax(values, initial=0)) or 1.0
    colors = colormaps["Blues"].with_extremes(bad=_LIGHT_GREY)
    image = axes.imshow(values, colors, vmin=0, vmax=max_value, interpolation="none")
    axes.set_aspect("equal" if square else "auto")
    # The caller's figure may have no layout engine, so there the colorbar takes space from `ax`.
    colorbar_axes = axes.inset_axes((1 + 0.12 / width, 0, 0.14 / width, 1)) if ax is None else None
    colorbar = axes.figure.colorbar(image, colorbar_axes, axes, pad=0.02)
    colorbar.set_label(colorbar_label)
    colorbar.ax.spines[:].set_visible(False)
    figure.set_round_ticks(colorbar.ax.yaxis)
    has_ticks = max(values.shape) > label_count
    axes.tick_params(left=has_ticks, bottom=has_ticks, length=2 * has_ticks, labelsize="small")
    axes.spines[:].set_color(_LIGHT_GREY)
    axes.grid(False)
    formatter.set_tick_labels(axes.yaxis, selection.labels, label_count, slanted=False)
    formatter.set_tick_labels(axes.xaxis, column_labels, label_count, slanted)
    if is_annotated:
        _annotate_cells(axes, values, max_value)
    advice = "Choose with documents=." if square else "Choose with documents= and terms=."
    figure.add_note(axes, selection.note, advice, is_new_figure=ax is None)
    return axes


@add_corpus_options
def heatmap(
    docs: Any,
    terms: Any = None,
    *,
    documents: Any = None,
    weighting: str | Weighting = "textbook",
    ax: "Axes | None" = None,
    **options: Unpack[CorpusOptions],
) -> "Axes":
    """Draw scores as a heatmap of documents by terms, as in `tn.matrix`.

    Parameters
    ----------
    terms : str, list or dict, optional
        The words, phrases or patterns such as "farm*" to draw, in order. {"name": [...], ...}
        adds each list up as one term. By default up to 30 of the drawn documents' top terms.
    documents : label or list of labels, optional
        The documents to draw; by default up to 25, evenly spaced.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> tn.plot.heatmap(tn.datasets.fox(), ["fox", "dog"]).images[0].get_size()
    (5, 2)
    """
    scored = score_documents(docs, weighting, options)
    selection = select_documents(scored.corpus_index, documents, _DEFAULT_ROW_COUNT)
    if terms is None:
        terms, has_tie = _select_top_terms(scored, selection.rows)
        if not terms:
            raise ValueError("The documents to draw have no terms. Choose others with documents=.")
        if has_tie:
            note = f"{selection.note} Other terms are tied with these."
            selection = selection._replace(note=note)
    resolved_terms = look_up_required_terms(scored.corpus_index, terms)
    values = build_dense_array(select_term_scores(scored, resolved_terms), rows=selection.rows)
    labels = [term.label for term in resolved_terms]
    return _draw_grid(ax, values, selection, labels, figure.format_score_label(weighting))


@add_corpus_options
def similarity(
    docs: Any,
    *,
    documents: Any = None,
    weighting: str | Weighting = "sublinear",
    ax: "Axes | None" = None,
    **options: Unpack[CorpusOptions],
) -> "Axes":
    """Draw the cosine similarity of every pair of documents, as in `tn.similar`.

    The diagonal is grey, so that the color scale covers only pairs of different documents.

    Parameters
    ----------
    documents : label or list of labels, optional
        The documents to draw; by default up to 300, evenly spaced.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> tn.plot.similarity(tn.datasets.fox()).images[0].get_size()
    (5, 5)
    """
    scored = score_documents(docs, weighting, options)
    selection = select_documents(scored.corpus_index, documents, _DEFAULT_SQUARE_SIZE)
    if len(selection.rows) > _MAX_SQUARE_SIZE:
        raise ValueError(
            f"documents= names {len(selection.rows):,}, and the maximum for a plot is "
            f"{_MAX_SQUARE_SIZE:,}. Choose fewer, or use tn.similar."
        )
    values = compute_pairwise_cosines(scored, selection.rows)
    np.fill_diagonal(values, np.nan)
    return _draw_grid(ax, values, selection, None, "cosine similarity")
