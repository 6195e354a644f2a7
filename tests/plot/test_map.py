import io
import os
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

import tfidf_nb as tn
from tests.analysis.themes import generate_themed_texts
from tfidf_nb.clustering import neighbor_graph


def get_points(ax):
    return np.asarray(ax.collections[0].get_offsets())


def get_colors(ax):
    return [tuple(color) for color in ax.collections[0].get_facecolors()]


def get_labels(ax):
    return [label.get_text() for label in ax.texts]


def get_note(ax):
    return " ".join(ax.figure.get_supxlabel().split())


def compute_neighbor_agreement(ax, groups):
    groups = pd.factorize(np.asarray(groups))[0]
    nearest = KDTree(get_points(ax)).query(get_points(ax), 11)[1][:, 1:]
    return np.mean(groups[nearest] == groups[:, None])


def test_map_themes_have_distinct_regions_colors_and_labels():
    texts, themes = generate_themed_texts(
        5, 40, filler=("good", "thing", "item", "really", "nice", "got")
    )
    ax = tn.plot.map(pd.DataFrame({"text": texts, "theme": themes}), "theme")
    assert compute_neighbor_agreement(ax, themes) > 0.99
    assert len(set(get_colors(ax))) == len(set(zip(themes, get_colors(ax), strict=True))) == 5
    assert sorted(get_labels(ax)) == [f"theme {theme}" for theme in range(5)]
    for label in ax.texts:
        assert label.get_text() == f"theme {themes[KDTree(get_points(ax)).query(label.xy)[1]]}"
    assert get_note(ax) == ""


def test_map_large_corpus_defaults_to_topics(paragraphs):
    ax = tn.plot.map(paragraphs)
    assert sorted(get_labels(ax)) == sorted(tn.topics(paragraphs).topic.cat.categories)
    assert len(get_points(ax)) == len(paragraphs) - 1
    assert get_note(ax) == "Left out: 1 document with no terms."


def test_map_small_corpus_labels_documents():
    ax = tn.plot.map(
        {"$a_{": "red fox", "<b>": "red fox den", "c": "blue owl", "d": "blue owl egg"}
    )
    ax.figure.savefig(io.BytesIO())
    assert get_labels(ax) == ["$a_{", "<b>", "c", "d"]
    assert KDTree(get_points(ax)).query(get_points(ax), 2)[1][:, 1].tolist() == [1, 0, 3, 2]


def test_map_layout_is_independent_of_groups_and_threads(paragraphs, monkeypatch):
    drawn = []
    for threads in (1, 2):
        monkeypatch.setenv("TFIDF_NB_THREADS", str(threads))
        with threadpool_limits(threads):
            groups = pd.Series(np.arange(len(paragraphs)) % (threads + 1))
            drawn.append(get_points(tn.plot.map(paragraphs, groups)))
    assert np.array_equal(*drawn)


@pytest.mark.parametrize(
    "texts",
    [["one"], ["one", "two"], ["same"] * 200, ["a b", "b c"] * 60, [f"w{i}x" for i in range(80)]],
    ids=["one", "two", "copies", "two kinds", "unrelated"],
)
def test_map_points_are_distinct(texts):
    ax = tn.plot.map(texts)
    ax.figure.savefig(io.BytesIO())
    assert np.isfinite(get_points(ax)).all()
    assert len(np.unique(get_points(ax), axis=0)) == len(texts)


def test_map_large_corpus_is_sampled_with_note(monkeypatch):
    monkeypatch.setattr(neighbor_graph, "MAX_GRAPH_NODES", 100)
    texts, themes = generate_themed_texts(4, 300)
    order = np.argsort(themes)
    texts, groups = [texts[index] for index in order], pd.Series(themes[order])
    ax = tn.plot.map(texts, groups)
    assert len(get_points(ax)) == 100
    assert compute_neighbor_agreement(ax, pd.factorize(pd.Series(get_colors(ax)))[0]) > 0.95
    assert len(get_labels(ax)) == 4
    assert get_note(ax) == "Showing a random 100 of 1,200 documents."
    custom = plt.subplots()[1]
    assert tn.plot.map(texts, groups, ax=custom) is custom
    assert custom.get_xlabel() == get_note(ax)


def test_map_mixed_groups_have_legend():
    ax = tn.plot.map(generate_themed_texts(3, 60)[0], pd.Series(["_odd", "$even"] * 90))
    ax.figure.savefig(io.BytesIO())
    assert [label.get_text() for label in ax.get_legend().get_texts()] == ["_odd", "$even"]
    assert get_labels(ax) == []
    assert "mixed" in get_note(ax)


def test_map_many_groups_use_scale_or_limit_labels():
    table = pd.DataFrame({"text": generate_themed_texts(3, 50)[0], "year": range(1800, 1950)})
    ax = tn.plot.map(table, "year")
    assert (get_labels(ax)[0], get_labels(ax)[-1]) == ("year 1800", "year 1949")
    assert (np.diff([color[1] for color in get_colors(ax)]) > 0).all()
    assert get_note(ax) == "20 of 150 groups are named."
    ax = tn.plot.map(table, table.year.map("n{}".format))
    assert get_note(ax) == "The largest 100 of 150 groups are named."


def test_map_missing_group_is_grey():
    ax = tn.plot.map(["red fox", "red hen", "owl"], pd.Series(["a", "a", None], name="kind"))
    assert get_labels(ax) == ["a", "no kind"]
    assert [len(set(color[:3])) == 1 for color in get_colors(ax)] == [False, False, True]


def test_map_invalid_argument_creates_no_figure():
    table = pd.DataFrame({"text": ["a", "b"], "kind": ["x", "y"]})
    with pytest.raises(ValueError, match="Did you mean 'kind'"):
        tn.plot.map(table, "knd")
    with pytest.raises(TypeError, match="ax=3 must be matplotlib Axes"):
        tn.plot.map(table, ax=3)
    assert not plt.get_fignums()


def test_map_neighbors_share_published_label(load):
    table = load("topics_banking")
    assert compute_neighbor_agreement(tn.plot.map(table, "group"), table.group) >= 0.55


def test_map_does_not_import_sklearn():
    script = """
import sys, numpy as np, tfidf_nb as tn
words = np.random.default_rng(0).integers(300, size=(10_000, 4))
tn.plot.map([" ".join(f"w{word}" for word in text) for text in words], list(words[:, 0] % 20))
print(sorted({"sklearn"} & set(sys.modules)))
"""
    environment = os.environ | {"MPLBACKEND": "agg"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == "[]"


def test_map_thirty_groups_have_distinct_colors():
    texts = [f"word{index % 30} shared" for index in range(60)]
    assert len(set(get_colors(tn.plot.map(texts, [index % 30 for index in range(60)])))) == 30
