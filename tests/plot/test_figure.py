"""Properties that all plots share."""

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest

import tfidf_nb as tn
from tests.plot.reading import (
    FOX,
    LONG_LABEL_DOCS,
    find_layout_defects,
    get_bars,
    get_texts,
    render_texts,
)

PLOTS = {
    "top_terms": lambda docs, _, **options: tn.plot.top_terms(docs, 3, **options),
    "keyness": lambda docs, _, **options: tn.plot.keyness(docs, n=3, **options),
    "contrast": lambda docs, _, **options: tn.plot.contrast(
        docs, np.arange(len(docs)) > 0, **options
    ),
    "term": tn.plot.term,
    "trend": tn.plot.trend,
    "heatmap": lambda docs, _, **options: tn.plot.heatmap(docs, **options),
    "tf_vs_idf": lambda docs, _, **options: tn.plot.tf_vs_idf(docs, **options),
    "similarity": lambda docs, _, **options: tn.plot.similarity(docs, **options),
}
every_plot = pytest.mark.parametrize("name", PLOTS)


@every_plot
def test_dollars_and_underscores_are_not_parsed_as_math(name):
    docs = {"$5 or 10% off $6": ["_$a^$", "b"], "other": ["b", "c"]}
    texts = render_texts(PLOTS[name](docs, "_$a^$"))
    dollar_texts = [text for text in texts if "$" in text.get_text()]
    assert not any(text.get_parse_math() for text in dollar_texts)
    rendered_text = " ".join(get_texts(dollar_texts))
    assert name == "similarity" or "_$a^$" in rendered_text
    assert name in ("tf_vs_idf", "contrast") or "$5 or 10% off $6" in rendered_text


@every_plot
def test_plot_uses_given_axes_and_preserves_rcparams(name):
    figure, axes = plt.subplots(1, 2)
    before = dict(mpl.rcParams)
    result = np.ravel(PLOTS[name](["a b", "", "b c"], "a", ax=axes))
    assert result[0] is axes[0]
    assert axes[0].has_data()
    assert plt.get_fignums() == [figure.number]
    assert dict(mpl.rcParams) == before


@pytest.mark.parametrize("name", [name for name in PLOTS if name != "contrast"])
def test_large_corpus_is_truncated_with_note(name):
    ax = plt.subplots()[1]
    PLOTS[name]([f"all w{n % 97} x{n % 13}" for n in range(10_000)], "w1", ax=ax)
    assert "10,000" in ax.get_xlabel()
    assert max(len(ax.get_yticks()), len(ax.get_xticks())) <= 40


def test_no_data_gives_empty_plot():
    docs = {"a": "x y", "b": "y", "blank": ""}
    assert get_bars(tn.plot.top_terms(docs, documents="blank")[0]) == []
    assert not tn.plot.tf_vs_idf(docs, "blank").texts
    assert get_bars(tn.plot.term(["a", "b"] * 20, "unicorn")) == []


@every_plot
@pytest.mark.parametrize("size", [10, 16])
@pytest.mark.parametrize(
    "docs",
    [LONG_LABEL_DOCS, [f"a{' a' * (n % 3)} w{n % 97} x{n % 13}" for n in range(400)]],
    ids=["long", "many"],
)
def test_no_text_is_clipped_or_overlaps(name, docs, size):
    with mpl.rc_context({"font.size": size}):
        assert find_layout_defects(PLOTS[name](docs, "a")) == []


@every_plot
def test_layout_fits_added_titles_and_labels(name):
    ax = np.ravel(PLOTS[name](FOX, "fox"))[0]
    ax.set(title="A title", xlabel="across", ylabel="down")
    ax.tick_params(axis="x", labelrotation=90)
    ax.figure.suptitle("Above it all")
    ax.figure.set_size_inches(11, 6)
    assert find_layout_defects(ax) == []


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tn.plot.top_terms(FOX, documents="Dok1"), KeyError, "Did you mean 'Doc1'"),
        (lambda: tn.plot.top_terms(FOX, documents=[]), ValueError, "documents=.. is empty"),
        (lambda: tn.plot.top_terms(FOX, ax="left"), TypeError, "ax='left'"),
        (lambda: tn.plot.term(FOX, ["fox", "dog"]), TypeError, "one term"),
        (lambda: tn.plot.term(FOX, "the", stop_words="english"), ValueError, "stop_words"),
        (
            lambda: tn.plot.trend(FOX.to_frame("text").assign(year=1), "a", "yaer"),
            ValueError,
            "'year'",
        ),
        (lambda: tn.plot.trend(FOX, "fox", freq="M"), TypeError, "freq='M'"),
        (lambda: tn.plot.keyness(FOX, method="g"), ValueError, "method='g'"),
        (lambda: tn.plot.keyness(FOX, only=[]), ValueError, "only=.. is empty"),
        (lambda: tn.plot.contrast(FOX, FOX.index, "Dok1"), ValueError, "group='Dok1'.*mean 'Doc1'"),
        (lambda: tn.plot.contrast(FOX, FOX.index, [["Doc1"]]), ValueError, "is not a group"),
        (lambda: tn.plot.contrast(FOX, FOX.index, FOX.index), ValueError, "no other group"),
        (lambda: tn.plot.contrast(["a", "b", ""], [0, 1, 2], 2), ValueError, "group=2 has no text"),
        (lambda: tn.plot.contrast(FOX, [1] * 5), ValueError, "groups=.*only one group"),
        (lambda: tn.plot.contrast(FOX, FOX.index, n="5"), TypeError, "n='5'"),
        (lambda: tn.plot.contrast(FOX, FOX.index, count="word"), ValueError, "mean 'words'"),
        (lambda: tn.plot.trend(FOX, "fox", values="rates"), ValueError, "values='rates'"),
        (lambda: tn.plot.heatmap(FOX, []), ValueError, "terms=.. is empty"),
        (lambda: tn.plot.keyness(FOX, only="Doc9"), ValueError, "only='Doc9'"),
    ],
)
def test_invalid_argument_raises_without_creating_figure(call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert not plt.get_fignums()


def test_too_few_axes_raises():
    with pytest.raises(ValueError, match="1 Axes for 2 panels"):
        tn.plot.top_terms(FOX, documents=["Doc1", "Doc2"], ax=plt.subplots()[1])


def test_dir_lists_only_plot_functions():
    assert set(PLOTS) <= set(dir(tn.plot)) == set(tn.plot.__all__)


@pytest.mark.parametrize(
    ("query_term", "label", "counts"),
    [
        ("red fox", "red fox", [1, 0]),
        ("fox*", "fox*", [2, 1]),
        ({"beasts": ["fox*", "fox", "owl"]}, "beasts", [2, 2]),
    ],
)
def test_terms_accept_phrases_patterns_and_dicts(query_term, label, counts):
    docs, raw = ["red fox, red foxes", "owl and fox"], tn.Weighting(tf="raw", idf=None)
    term, grid, line = (
        plot(docs, query_term, weighting=raw, **options)
        for plot, options in [
            (tn.plot.term, {}),
            (tn.plot.heatmap, {}),
            (tn.plot.trend, {"values": "count"}),
        ]
    )
    assert [width for _, width in get_bars(term)] == counts
    assert grid.images[0].get_array().ravel().tolist() == counts
    assert line.lines[0].get_ydata().tolist() == counts
    assert label in term.get_title()
    assert get_texts(grid.get_xticklabels()) == get_texts(line.get_legend().get_texts()) == [label]
