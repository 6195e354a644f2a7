"""Values that are passed beside the documents are never paired with the wrong rows."""

from collections import UserDict
from types import MappingProxyType

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tfidf_nb as tn

REVIEWS = pd.DataFrame({"text": ["great tea", "awful tea"] * 4, "stars": [5, 1] * 4})
SORTED = REVIEWS.sort_values("stars")
BOTH_FIXES = "to match by label, or .* to match by position"
CALLS = {
    "keyness": tn.keyness,
    "trend": lambda docs, stars: tn.trend(docs, "awful", stars),
    "by": lambda docs, stars: tn.tfidf(docs, by=stars),
    "replace": lambda docs, stars: tn.Corpus(docs).replace(by=stars),
    "drop": lambda docs, stars: tn.keyness(tn.Corpus(docs).drop(0), stars),
    "add": lambda docs, stars: tn.Corpus(["a", "b"], by=[1, 5]).add(docs, by=stars),
    "plot.keyness": tn.plot.keyness,
    "plot.contrast": tn.plot.contrast,
    "plot.map": tn.plot.map,
    "plot.trend": lambda docs, stars: tn.plot.trend(docs, "awful", stars),
    "report groups": lambda docs, stars: tn.report(docs, groups=stars),
    "report over": lambda docs, stars: tn.report(docs, over=stars),
    "explore": lambda docs, stars: tn.explore(docs, by=stars),
}


def count_awful(docs, by):
    return tn.matrix(docs, "awful", values="count", by=by)["awful"].to_dict()


@pytest.mark.parametrize("name", CALLS)
def test_list_with_sorted_series_raises(name):
    with pytest.raises(ValueError, match=BOTH_FIXES):
        CALLS[name](SORTED.text.tolist(), SORTED.stars)


@pytest.mark.parametrize(
    "convert",
    [tuple, iter, pd.Series.to_numpy, pa.array, pl.Series, lambda t: pl.DataFrame({"text": t})],
)
@pytest.mark.parametrize(
    ("texts", "stars"),
    [
        (SORTED.text, SORTED.stars),
        (SORTED.text, SORTED.stars.to_dict()),
        (REVIEWS.text[::-1], REVIEWS.stars[::-1]),
        (REVIEWS.text[1:], REVIEWS.stars[1:]),
        (REVIEWS.text[1:], REVIEWS.stars),
    ],
    ids=["sorted", "dict", "reversed", "filtered", "only text filtered"],
)
def test_unlabelled_docs_with_reordered_or_filtered_index_raise(convert, texts, stars):
    with pytest.raises(ValueError, match=BOTH_FIXES):
        tn.keyness(convert(texts), stars)


def test_both_fixes_pair_the_right_rows():
    assert count_awful(SORTED.text, SORTED.stars) == {1: 4, 5: 0}
    assert count_awful(SORTED.text.tolist(), list(SORTED.stars)) == {1: 4, 5: 0}
    assert count_awful(REVIEWS.text.tolist(), REVIEWS.stars) == {1: 4, 5: 0}
    assert count_awful(tn.Corpus(REVIEWS.text.tolist()).drop(1), REVIEWS.stars) == {1: 3, 5: 0}


def test_polars_table_is_aligned_only_by_its_id_column():
    table = pl.DataFrame({"text": SORTED.text, "title": SORTED.text, "key": list("abcdefgh")})
    corpus = tn.Corpus(table, id="key")
    assert count_awful(corpus, SORTED.stars.set_axis(list("abcdefgh"))[::-1]) == {1: 4, 5: 0}
    for docs in (corpus, corpus.replace(text="title"), corpus.replace(by="title")):
        with pytest.raises(ValueError, match=BOTH_FIXES):
            tn.keyness(docs, SORTED.stars)


@pytest.mark.parametrize("expr", ["@mask", "@stars == 1", "(@stars == 1) & (size > 0)"])
def test_query_unlabelled_docs_with_sorted_series_raises(expr):
    stars, mask = SORTED.stars, SORTED.stars == 1  # noqa: F841
    with pytest.raises(ValueError, match=BOTH_FIXES):
        tn.Corpus(pl.DataFrame({"text": SORTED.text, "size": [1] * 8})).query(expr)


@pytest.mark.parametrize(
    "expr", ["stars in @allowed", "stars.isin(@allowed)", "stars >= @allowed.max()"]
)
def test_query_membership_series_is_not_aligned(expr):
    allowed = pd.Series([5])  # noqa: F841
    assert list(tn.Corpus(REVIEWS).query(expr).labels) == [0, 2, 4, 6]


def test_query_accepts_column_expression():
    corpus = tn.Corpus(SORTED)
    assert corpus.query(pd.col("stars") > 1) == tn.Corpus(SORTED[SORTED.stars > 1])
    for expr in (pd.col("strs") > 1, pd.col("stars") + 1):
        with pytest.raises(ValueError, match=r"(?s)^expr=.*on: 'stars'"):
            corpus.query(expr)


@pytest.mark.parametrize("mapping_type", [frozendict, MappingProxyType, UserDict])
def test_any_mapping_is_accepted(mapping_type):
    docs = mapping_type({"a": "awful tea", "b": "great tea", "c": "awful"})
    stars = mapping_type({"c": 1, "a": 1, "b": 5})
    assert count_awful(docs, stars) == {1: 2, 5: 0}
    assert tn.trend(docs, mapping_type({"bad": ["awful"]}), stars)["count"].tolist() == [2, 0]
    sides = mapping_type({5: "high", 1: "low"})
    assert tn.trend(docs, "awful", sides, by=stars)["count"].tolist() == [2, 0]


def test_topics_of_list_with_sorted_table_raises():
    topics = tn.topics(SORTED.text.tolist(), 2)
    for groups in (topics, topics.topic):
        with pytest.raises(ValueError, match=BOTH_FIXES):
            tn.keyness(SORTED, groups)
    assert sorted(count_awful(SORTED, topics.topic.array).values()) == [0, 4]
    assert sorted(count_awful(SORTED.text.tolist(), topics[::-1]).values()) == [0, 4]


def test_topics_of_sorted_table_with_list_raises():
    topics = tn.topics(SORTED, 2)
    for groups in (topics, topics.topic):
        with pytest.raises(ValueError, match=BOTH_FIXES):
            tn.keyness(SORTED.text.tolist(), groups)
    assert sorted(count_awful(REVIEWS, topics).values()) == [0, 4]
