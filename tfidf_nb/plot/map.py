"""`map`: the documents as points on a plane, with similar ones close together."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import to_rgba, to_rgba_array
lazy from matplotlib.lines import Line2D
lazy from scipy.spatial import KDTree

from tfidf_nb.analysis.topic_model import fit_model
from tfidf_nb.backend.arrays import Floats, Ints
from tfidf_nb.clustering.document_map import find_group_centers, get_document_map
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.display.groups import build_ordered_groups
from tfidf_nb.display.palette import PALETTE
from tfidf_nb.plot.figure import add_note, get_axes
from tfidf_nb.plot.fonts import LabelFormatter
from tfidf_nb.validation import format_count
lazy from tfidf_nb.plot.placement import label_points

# Up to this many documents get individual labels; larger corpora are grouped by topic.
_MAX_LABELED_DOCUMENTS = 50
_MAX_LABELS, _SCALE_LABEL_COUNT = 100, 20
_MAX_LABEL_LENGTH = 48
_ORDERED_DTYPES = ("integer", "floating", "mixed-integer-float", "datetime", "date", "period")
_MAX_LEGEND_ENTRIES = 12
_MISSING_COLOR = "#bbbbbb"


@add_corpus_options
def map(
    docs: Any, groups: Any = None, *, ax: "Axes | None" = None, **options: Unpack[CorpusOptions]
) -> "Axes":
    """Draw each document as a point, with similar ones close together, and name the groups.

    Only nearness means anything: the axes have no units, and a wide gap says no more than a narrow
    one. The groups have no part in placing the points. Of more than 20,000 documents, a random
    sample is drawn.

    Parameters
    ----------
    groups : column name, list of them, Series, TopicModel, or the table from `topics`, optional
        What to colour and name the points by. By default the ten topics that `tn.topics` finds
        or, for 50 documents or fewer, the documents' own labels.

    Returns
    -------
    matplotlib Axes
        Its first collection contains the points, in document order.

    Examples
    --------
    >>> sorted(name.get_text() for name in tn.plot.map(tn.datasets.fox()).texts)
    ['Doc1', 'Doc2', 'Doc3', 'Doc4', 'Doc5']
    """
    corpus_index = build_corpus_index(docs, options)
    rows, points, nonempty_count = get_document_map(corpus_index)
    document_count = len(corpus_index.documents.labels)
    if groups is None and document_count > _MAX_LABELED_DOCUMENTS:
        groups = fit_model(corpus_index)
    grouping = build_ordered_groups(corpus_index, groups)
    codes = grouping.codes.take(rows)
    sizes = np.bincount(codes, minlength=len(grouping.labels))
    nonempty = np.flatnonzero(sizes)
    nonmissing = nonempty[pd.notna(pd.Series(grouping.labels, dtype=object)).to_numpy()[nonempty]]
    # More than _MAX_LABELS numbers or dates are drawn on a sequential colour scale.
    label_type = pd.api.types.infer_dtype([grouping.labels[index] for index in nonmissing])
    is_scale = len(nonmissing) > _MAX_LABELS and label_type in _ORDERED_DTYPES
    if is_scale:
        labeled = nonmissing[np.linspace(0, len(nonmissing) - 1, _SCALE_LABEL_COUNT).astype(int)]
    else:
        labeled = nonempty[np.argsort(-sizes[nonempty], kind="stable")[:_MAX_LABELS]]
    centers = find_group_centers(points, codes, labeled)

    colors = np.tile(to_rgba(_MISSING_COLOR), (len(sizes), 1))
    if is_scale:
        colors[nonmissing] = colormaps["viridis"](np.linspace(0, 0.92, len(nonmissing)))
    elif groups is None and len(nonempty) == len(rows):
        colors[:] = to_rgba(PALETTE[0])
    else:
        has_color = np.isin(labeled, nonmissing)
        colors[labeled[has_color]] = _assign_colors(centers[has_color])

    height = 4.5 if len(rows) <= 12 else 6.5 if len(labeled) <= 50 else 9.5
    axes = get_axes(ax, 1.15 * height, height)
    square_inches = axes.bbox.height * axes.bbox.width / axes.figure.dpi**2
    area = np.clip(200 * square_inches / len(rows) ** 0.8, 1.5, 36)
    axes.scatter(points[:, 0], points[:, 1], s=area, color=colors[codes], alpha=0.75, linewidths=0)
    axes.set(xticks=[], yticks=[], aspect="equal", adjustable="datalim")
    axes.spines[:].set_visible(False)
    axes.margins(0.12 if len(rows) <= _MAX_LABELED_DOCUMENTS else 0.04)

    notes = []
    is_mixed = 1 < len(nonempty) <= _MAX_LEGEND_ENTRIES and _has_mixed_groups(points, codes)
    titles = [grouping.titles[index] for index in (nonempty if is_mixed else labeled)]
    formatter = LabelFormatter(titles)
    texts = [formatter(title, _MAX_LABEL_LENGTH) for title in titles]
    if is_mixed:
        handles = [Line2D([], [], color=color, marker="o", ls="") for color in colors[nonempty]]
        formatter.add_legend(axes, handles, texts, handletextpad=0.2)
        notes.append("The groups are too mixed to be named on the map.")
    else:
        _add_labels(axes, texts, colors[labeled], centers, points, **formatter.text_properties)
    if len(labeled) < len(nonempty):
        count_text = f"{len(labeled)}" if is_scale else f"The largest {len(labeled)}"
        notes.append(f"{count_text} of {len(nonempty):,} groups are named.")
    if len(rows) < nonempty_count:
        notes.append(f"Showing a random {len(rows):,} of {nonempty_count:,} documents.")
    if empty_count := document_count - nonempty_count:
        notes.append(f"Left out: {format_count(empty_count, 'document')} with no terms.")
    add_note(axes, " ".join(notes), is_new_figure=ax is None)
    return axes


def _assign_colors(centers: Floats) -> Floats:
    """Return a colour for each of `centers`, reusing a colour as far away as possible."""
    color_ids = np.zeros(len(centers), np.int64)
    for index, center in enumerate(centers):
        min_distances = np.full(len(PALETTE), np.inf)
        np.minimum.at(min_distances, color_ids[:index], np.hypot(*(centers[:index] - center).T))
        color_ids[index] = min_distances.argmax()
    return to_rgba_array(PALETTE)[color_ids]


def _has_mixed_groups(points: Floats, codes: Ints) -> bool:
    """Return whether nearest neighbours share a code only slightly more often than by chance."""
    if len(points) <= _MAX_LABELED_DOCUMENTS:
        return False
    neighbors = np.asarray(KDTree(points).query(points[:: len(points) // 2000 + 1], 11)[1])
    observed = np.mean(codes[neighbors[:, 1:]] == codes[neighbors[:, :1]])
    expected = np.square(np.bincount(codes) / len(codes)).sum()
    return bool(observed - expected < 0.2 * (1 - expected))


def _add_labels(
    axes: Axes, texts: list[str], colors: Floats, centers: Floats, points: Floats, **style: Any
) -> None:
    """Draw each text near its centre: over the points if they are dense, else between them."""
    style["fontsize"] = "medium" if len(texts) <= 15 else "small" if len(texts) <= 50 else "x-small"
    if len(points) > 500:
        box = {"boxstyle": "round,pad=0.15", "color": axes.get_facecolor(), "alpha": 0.7, "lw": 0}
        labels = label_points(axes, texts, centers, avoid=None, bbox=box, **style)
    else:
        labels = label_points(axes, texts, centers, avoid=points, **style)
    # Darken the labels on a light background, and lighten them on a dark one.
    foreground = 0.0 if np.mean(to_rgba(axes.get_facecolor())[:3]) > 0.5 else 1.0
    for label, color in zip(labels, colors, strict=True):
        label.set_color(tuple(0.65 * color[:3] + 0.35 * foreground))
