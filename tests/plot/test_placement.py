import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest

import tfidf_nb as tn
from tests.plot.reading import find_layout_defects, get_texts, render_texts
from tfidf_nb.plot.placement import label_points


def plot_dense_labels(n, centered=False):
    ax = plt.subplots(figsize=(4, 3))[1]
    points = np.random.default_rng(0).normal(0.5, 0.05, (n, 2))
    names = [f"name {index}" for index in range(n)]
    return ax, label_points(ax, names, points, avoid=None if centered else np.empty((0, 2)))


@pytest.mark.parametrize("centered", [False, True])
def test_labels_do_not_overlap_after_resize(centered):
    ax, labels = plot_dense_labels(15, centered=centered)
    for size in [(4, 3), (3, 6)]:
        ax.figure.set_size_inches(size)
        assert find_layout_defects(ax) == []
        assert all(label.get_visible() for label in labels)
    assert (tuple(labels[0].get_position()) == (0, 0)) == centered


def test_later_labels_are_hidden_when_space_runs_out():
    ax, labels = plot_dense_labels(150)
    assert find_layout_defects(ax) == []
    assert all(label.get_visible() for label in labels[:10])
    assert not labels[-1].get_visible()


def test_distant_label_has_leader_line():
    ax, labels = plot_dense_labels(15)
    ax.figure.canvas.draw()
    ends = {tuple(start.round(6)): end for start, end in ax.collections[0].get_segments()}
    for label in labels:
        end = ends.get(tuple(np.round(label.xy, 6)), label.xy)
        assert label.get_window_extent().padded(10).contains(*ax.transData.transform(end))


def test_layout_survives_zoom_pickle_and_label_removal():
    ax = pickle.loads(pickle.dumps(tn.plot.tf_vs_idf(["a a a b c", "c"], 0, 3)))
    ax.texts[2].remove()
    ax.set_ylim(0.4, 0.8)
    assert {"a", "b"} & set(get_texts(render_texts(ax))) == {"a"}
    ax.set_ylim(0, 0.8)
    assert {"a", "b"} <= set(get_texts(render_texts(ax)))
