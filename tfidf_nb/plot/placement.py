"""Non-overlapping labels for points. Importing this module loads matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation

from tfidf_nb.backend.arrays import Array, Floats
from tfidf_nb.plot.figure import GREY

#: The candidate distances from a point to its label. All lengths are in points (1/72 inch).
_DISTANCES = np.array([3.5, 10, 14, 19, 26, 36, 48, 62, 80, 100, 125, 155, 190])
_DIRECTIONS = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(24) * np.pi / 12])
#: The padding of a label, and the distance beyond which it gets a leader line.
_PADDING, _MIN_LEADER_LENGTH = np.array([1.5, 0.5]), 5
#: The costs, as distances, of covering a point, of being next to another label's point, and of a
#: leader line that crosses a label or its point.
_OCCLUSION_COST, _AMBIGUITY_COST, _CROSSING_COST = 2, 20, 40
_MAX_OBSTACLE_COUNT = 2000


def label_points(
    ax: Axes, names: Sequence[str], points: Floats, avoid: Floats | None, **style: Any
) -> list[Annotation]:
    """Annotate `points` with `names`, each as close as the earlier labels allow.

    The layout is recomputed when the size or view changes, and a label that does not fit is hidden.
    Labels cover the points in `avoid` only if necessary. If it is None, a label may cover any
    point, even its own, such as a cluster's center. `style` is passed to `annotate`.
    """
    style = {"ha": "center", "va": "center", "in_layout": False, "zorder": 5, **style}
    labels = [
        ax.annotate(name, tuple(point), (0, 0), textcoords="offset points", **style)
        for name, point in zip(names, points, strict=True)
    ]
    if labels:
        ax.add_artist(_LabelLayout(ax, labels, avoid))
    return labels


class _LabelLayout(Artist):
    """An artist that positions the labels at draw time, when the figure's layout is known."""

    zorder = 2.9

    def __init__(self, ax: Axes, labels: list[Annotation], avoid: Floats | None) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._ax, self._labels = ax, labels
        self._avoid = None if avoid is None else avoid[:: len(avoid) // _MAX_OBSTACLE_COUNT + 1]
        self._leaders = LineCollection([], colors=GREY, linewidths=0.5, zorder=self.zorder + 0.01)
        ax.add_collection(self._leaders, autolim=False)
        self._layout_key = np.empty(0)

    def draw(self, renderer: RendererBase) -> None:
        """Position the labels, unless the size, view and fonts are unchanged."""
        ax, pixels_per_point = self._ax, self._ax.figure.dpi / 72
        labels = [label for label in self._labels if label.axes]
        if not labels:
            self._leaders.set_segments([])
            return

        def to_axes_points(points: Any) -> Floats:
            return np.asarray((ax.transData.transform(points) - ax.bbox.p0) / pixels_per_point)

        axes_size = np.divide(ax.bbox.size, pixels_per_point)
        points = to_axes_points([label.xy for label in labels])
        key = np.r_[axes_size, points.ravel(), [label.get_fontsize() for label in labels]]
        if key.shape == self._layout_key.shape and np.allclose(key, self._layout_key, atol=0.2):
            return
        self._layout_key = key
        for label in labels:
            label.set_visible(True)
        sizes = np.array([label.get_window_extent(renderer).size for label in labels])
        avoid = None if self._avoid is None else to_axes_points(self._avoid)
        centers, leader_ends = _compute_layout(points, sizes / pixels_per_point, axes_size, avoid)
        for label, offset in zip(labels, centers - points, strict=True):
            label.set(visible=not np.isnan(offset[0]), position=np.nan_to_num(offset))
        has_leader = np.hypot(*(leader_ends - points).T) > _MIN_LEADER_LENGTH
        leaders = np.stack([points, leader_ends], axis=1) * pixels_per_point + ax.bbox.p0
        to_data = ax.transData.inverted().transform
        self._leaders.set_segments([to_data(line) for line in leaders[has_leader]])


def _mark_contained(candidates: Floats, centers: Floats, half_sizes: Floats) -> Array:
    """Return a candidates × boxes mask of which candidate lies in which box."""
    x = abs(candidates[..., 0, None] - centers[:, 0]) < half_sizes[..., 0]
    y = abs(candidates[..., 1, None] - centers[:, 1]) < half_sizes[..., 1]
    return np.asarray(x & y)


def _compute_layout(
    points: Floats, sizes: Floats, axes_size: Floats, avoid: Floats | None
) -> tuple[Floats, Floats]:
    """Greedily position each label at minimum cost; return their centers and leader ends.

    Both are NaN for a label that does not fit, or whose point is outside the view.
    """
    distances = _DISTANCES.repeat(len(_DIRECTIONS))
    directions = np.tile(_DIRECTIONS, (len(_DISTANCES), 1))
    if avoid is None:
        distances, directions = np.append(0, distances), np.vstack([(0, 0), directions])
    # A label to the side is aligned with its point by its edge, and one above by its center.
    alignments = np.clip(1.5 * directions, -1, 1)
    fractions = np.linspace(0.1, 0.95, 16)[:, None, None]
    half_sizes = sizes / 2 + _PADDING
    centers, leader_ends = np.full((2, *points.shape), np.nan)
    leader_points = np.empty((0, 2))
    for index in np.flatnonzero(((points >= 0) & (points <= axes_size)).all(axis=1)):
        point, half_size = points[index], half_sizes[index]
        anchors = point + distances[:, None] * directions
        candidates = anchors + alignments * half_size
        is_free = ((candidates >= half_size) & (candidates <= axes_size - half_size)).all(axis=1)
        is_free &= ~_mark_contained(candidates, centers, half_sizes + half_size).any(axis=1)
        if avoid is not None:
            is_free &= ~_mark_contained(candidates, points, half_size + 1.5).any(axis=1)
        if not is_free.any():
            continue
        anchors, candidates = anchors[is_free], candidates[is_free]
        other_points = points[np.hypot(*(points - point).T) > 3]
        leaders = point + fractions * (anchors - point)
        crossing_counts = _mark_contained(leaders, centers, half_sizes).any(axis=0).sum(axis=1)
        crossing_counts += _mark_contained(leaders, other_points, np.full(2, 3)).any(axis=(0, 2))
        crossing_counts += _mark_contained(candidates, leader_points, half_size).any(axis=1)
        costs = _CROSSING_COST * crossing_counts
        if avoid is not None:
            is_ambiguous = _mark_contained(candidates, other_points, half_size + 6).any(axis=1)
            occlusion_counts = _mark_contained(candidates, avoid, half_size + 1).sum(axis=1)
            costs += _AMBIGUITY_COST * is_ambiguous + _OCCLUSION_COST * occlusion_counts.clip(max=8)
        best = np.argmin(distances[is_free] + costs)
        centers[index], leader_ends[index] = candidates[best], anchors[best]
        leader_points = np.vstack([leader_points, leaders[:, best]])
    return centers, leader_ends
