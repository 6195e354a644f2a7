"""Metadata columns preserve their values, and retain nothing of a dropped row."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tfidf_nb as tn

TEXTS = ["red fox", "blue owl", "red owl jay", "green frog"]
IDS = [2**60 + 1, 2**60 + 2, None, 2**60 + 3]


def list_unique_values(column):
    return [None if pd.isna(value) else value for value in dict.fromkeys(column.astype(object))]


def wrap_arrow_array(array):
    return pd.arrays.ArrowExtensionArray(array)


@pytest.mark.parametrize(
    "keys",
    [
        IDS,
        dict(enumerate(IDS)),
        pl.Series(IDS),
        pa.array(IDS),
        pa.chunked_array([IDS[:2], IDS[2:]], pa.uint64()),
        pa.array(IDS).dictionary_encode(),
        pd.array(IDS, "Int64"),
        pd.Series(IDS, dtype=object),
        pd.Series(IDS, dtype="Int64").astype("category"),
    ],
    ids=lambda keys: type(keys).__name__,
)
def test_large_integer_keys_stay_distinct(keys):
    assert list_unique_values(tn.tfidf(TEXTS, by=keys)["document"]) == IDS
    assert list_unique_values(tn.keyness(TEXTS, keys)["group"]) == IDS


@pytest.mark.parametrize(
    "make_table", [pl.DataFrame, pa.table, pa.record_batch, lambda d: pd.DataFrame(d, dtype=object)]
)
def test_large_integer_columns_stay_distinct(make_table):
    table = make_table({"text": TEXTS, "k": IDS, "j": [1, 1, 1, 1]})
    for options in ({"by": "k"}, {"id": "k"}):
        assert list_unique_values(tn.tfidf(table, **options)["document"]) == IDS
    assert list_unique_values(tn.tfidf(table, keep="k")["k"]) == IDS
    assert list_unique_values(tn.keyness(table, "k")["group"]) == IDS
    assert list_unique_values(tn.tfidf(table, by=["k", "j"])["document"].map(lambda k: str(k[0])))[
        :2
    ] == [str(k) for k in IDS[:2]]


@pytest.mark.parametrize("dtype", ["int64", "uint64", "category"])
@pytest.mark.parametrize(
    ("new_rows", "added"),
    [
        (["jay"], None),
        (pd.DataFrame({"text": ["jay"], "k": [np.nan]}, [2]), None),
        (pd.DataFrame({"text": ["jay"], "k": [0.5]}, [2]), 0.5),
        (pd.DataFrame({"text": ["jay"], "k": [-1]}, [2]), -1),
    ],
    ids=["absent", "missing", "fraction", "negative"],
)
def test_add_preserves_large_integer_values(dtype, new_rows, added):
    corpus = tn.Corpus(pd.DataFrame({"text": TEXTS[:2], "k": pd.Series(IDS[:2], dtype=dtype)}))
    assert list_unique_values(corpus.add(new_rows).metadata["k"]) == [*IDS[:2], added]


def test_add_preserves_large_integer_labels():
    corpus = tn.Corpus(pd.Series(TEXTS[:2], IDS[:2])).add({0.5: "jay"})
    assert corpus.metadata.index.tolist() == [*IDS[:2], 0.5]


def test_add_upcasts_small_integers_to_float():
    corpus = tn.Corpus(pd.DataFrame({"text": TEXTS[:2], "k": [1, 2]}))
    new_rows = corpus.add(pd.DataFrame({"text": ["jay"], "k": [0.5]}, [2]))
    assert new_rows.metadata["k"].equals(pd.Series([1, 2, 0.5]))


def test_string_view_metadata_is_supported():
    names = pa.array(list("abab"), pa.string_view())
    labels = pd.Index(wrap_arrow_array(pa.array(list("wxyz"), pa.string_view())))
    frame = pd.DataFrame({"text": TEXTS, "k": wrap_arrow_array(names)}, labels)
    expected = tn.tfidf(TEXTS, by=list("abab"))["tfidf"]
    for docs, by in [
        (frame, "k"),
        (frame, frame["k"]),
        (frame["text"], frame["k"]),
        (TEXTS, names),
        (pa.table({"text": TEXTS, "k": names}), "k"),
        (pa.table({"text": TEXTS, "k": names.dictionary_encode()}), "k"),
    ]:
        assert tn.tfidf(docs, by=by)["tfidf"].equals(expected)
    assert tn.Corpus(frame).drop("x").metadata["k"].to_dict() == {"w": "a", "y": "a", "z": "b"}


NAMES = ["ALICE", "CAROL", "BOB", "CAROL"]
ORDERED = pd.Categorical(NAMES, ["CAROL", "ALICE", "BOB"], ordered=True)
ARRAYS = {
    "categorical": ORDERED,
    "string": pd.array(NAMES, "string[pyarrow]"),
    "arrow": wrap_arrow_array(pa.array(NAMES)),
    "view": wrap_arrow_array(pa.array([name * 9 for name in NAMES], pa.string_view())),
    "dictionary": wrap_arrow_array(pa.array(ORDERED)),
    "list": wrap_arrow_array(pa.array([[name] for name in NAMES])),
    "list of dictionary": wrap_arrow_array(
        pa.ListArray.from_arrays(range(5), pa.array(NAMES).dictionary_encode())
    ),
}


def assert_dropped_row_not_pickled(corpus):
    stored = pickle.dumps(corpus)
    assert b"BOB" in stored
    assert b"ALICE" not in stored
    assert b"fox" not in stored
    assert (
        pickle.loads(stored)
        .metadata.astype(object)
        .map(str)
        .equals(corpus.metadata.astype(object).map(str))
    )
    assert pickle.loads(stored).metadata.index.tolist() == corpus.metadata.index.tolist()


@pytest.mark.parametrize("array_name", ARRAYS)
def test_pickle_omits_dropped_column_values(array_name):
    frame = pd.DataFrame({"text": TEXTS, "who": ARRAYS[array_name]})
    assert_dropped_row_not_pickled(tn.Corpus(frame).drop(0))
    assert_dropped_row_not_pickled(tn.Corpus(frame.iloc[1:]))


@pytest.mark.parametrize(
    "index",
    [
        pd.CategoricalIndex(["ALICE", "BOB", "C", "D"]),
        pd.Index(["ALICE", "BOB", "C", "D"], "string[pyarrow]"),
        pd.MultiIndex.from_arrays([NAMES, range(4)]),
        pd.MultiIndex.from_arrays([ORDERED, range(4)]),
    ],
    ids=["categorical", "string", "levels", "categorical levels"],
)
def test_pickle_omits_dropped_index_values(index):
    texts = pd.Series(TEXTS, index)
    assert_dropped_row_not_pickled(tn.Corpus(texts).drop(index[0]))
    assert_dropped_row_not_pickled(tn.Corpus(texts.iloc[1:]))


def test_pickle_omits_dropped_group_and_keeps_category_order():
    assert_dropped_row_not_pickled(tn.Corpus(TEXTS, by=ORDERED).drop("ALICE"))
    corpus = tn.Corpus(pd.DataFrame({"text": TEXTS, "who": ORDERED})).drop(0)
    who = pickle.loads(pickle.dumps(corpus)).metadata["who"]
    assert who.sort_values().tolist() == ["CAROL", "CAROL", "BOB"]
