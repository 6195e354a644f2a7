"""The Dask functions return the same tables as the in-memory functions."""

import inspect
import math
import os
from pathlib import Path

import dask
import dask.dataframe as dd
import distributed
import pandas as pd
import pytest
from dask.callbacks import Callback

import tfidf_nb as tn
import tfidf_nb.dask as td

TEXTS = [
    "The red fox runs, and the red foxes run.",
    "A running owl saw 2 foxes",
    None,
    "",
    "Café owls drink at the cafe in 1999",
    "the and of",
    "Foxes, foxes, foxes! The Fox ran.",
    "東京の狐 red owl",
    "red fox red owl red jay",
    "L'école of the running fox",
    "jay",
]
FRAME = pd.DataFrame(
    {
        "name": [f"doc{n}" for n in range(len(TEXTS))],
        "year": [1990 + n % 3 for n in range(len(TEXTS))],
        "text": TEXTS,
    }
)
# An empty partition, one of blank documents, and two with text.
BOUNDARIES = [0, 2, 4, 4, 11]
# Empty partitions first, in the middle and last, and enough for a merge tree of two levels.
MANY_BOUNDARIES = [0, 0, 1, 2, 4, 4, 5, 6, 8, 10, 11, 11]


@pytest.fixture(autouse=True)
def _synchronous_scheduler():
    with dask.config.set(scheduler="synchronous"):
        yield


def partition_frame(frame=FRAME, boundaries=BOUNDARIES, prepare=lambda partition: partition):
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(
            lambda start, end: prepare(frame.iloc[start:end]),
            boundaries[:-1],
            boundaries[1:],
            meta=frame.iloc[:0],
            enforce_metadata=False,
        )


def assert_same_table(lazy, expected, exact=True, **compute_options):
    actual = lazy.compute(**compute_options).reset_index(drop=True)
    tolerance = {} if exact else {"rtol": 1e-14, "atol": 0}
    pd.testing.assert_frame_equal(actual, expected, check_exact=exact, **tolerance)
    assert lazy.dtypes.to_dict() == expected.dtypes.to_dict()


def sort_rows(table):
    return table.sort_values(list(table.columns[:3]), ignore_index=True)


def assert_same_rows(actual, expected):
    actual, expected = (sort_rows(table).astype(object) for table in (actual, expected))
    pd.testing.assert_frame_equal(actual, expected, check_column_type=False)


def assert_same_error(name, frame, lazy, **keywords):
    with pytest.raises((TypeError, ValueError)) as expected:
        getattr(tn, name)(frame, **keywords)
    with pytest.raises(expected.type) as actual:
        getattr(td, name)(lazy, **keywords).compute()
    assert str(actual.value) == str(expected.value)


def test_tfidf_matches_hand_calculation():
    docs = dd.from_pandas(tn.datasets.fox(), npartitions=3)
    actual = td.tfidf(docs, "fox").compute()
    assert actual["document"].tolist() == ["Doc1", "Doc2", "Doc3", "Doc4", "Doc5"]
    shares = [1 / 9, 0, 1 / 7, 2 / 8, 1 / 6]
    assert actual["tfidf"].tolist() == pytest.approx([tf * math.log(5 / 4) for tf in shares])


@pytest.mark.parametrize("name", ["tfidf", "top_terms", "document_frequency"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"id": "name"},
        {"stop_words": "english", "numbers": False},
        {"stem": "english", "max_terms": 4},
        {"stem": lambda word: word[:3], "strip_accents": True},
        {"ngrams": (1, 2), "min_df": 2, "max_df": 0.4},
        {"lowercase": False, "language": "french"},
        {"tokenizer": str.split},
    ],
    ids=lambda options: "-".join(options),
)
def test_options_match_in_memory(name, options):
    assert_same_table(
        getattr(td, name)(partition_frame(), **options), getattr(tn, name)(FRAME, **options)
    )


@pytest.mark.parametrize(
    "weighting",
    [
        *["sklearn", "gensim", "bm25", "c-tfidf"],
        tn.Weighting(norm="pivoted"),
        tn.Weighting(norm="pivoted", pivot=2),
        tn.Weighting.smart("Lnu"),
        tn.Weighting.smart("apb"),
    ],
    ids=str,
)
def test_weightings_match_in_memory(weighting):
    keywords = {"weighting": weighting, "stop_words": "english", "keep": ["year", "name"]}
    assert_same_table(
        td.tfidf(partition_frame(), **keywords), tn.tfidf(FRAME, **keywords), exact=False
    )
    assert_same_table(
        td.top_terms(partition_frame(), 2, **keywords), tn.top_terms(FRAME, 2, **keywords), False
    )


@pytest.mark.parametrize("name", ["tfidf", "document_frequency"])
def test_query_terms_match_in_memory(name):
    terms = ["RUNS", "fox", "unicorn"]
    expected = getattr(tn, name)(FRAME, terms, stem="english")
    assert_same_table(getattr(td, name)(partition_frame(), iter(terms), stem="english"), expected)


@pytest.mark.parametrize("terms", [None, ["fox", "unicorn"]])
def test_reference_matches_in_memory(terms):
    keywords = {
        "reference": tn.Corpus(tn.datasets.fox(), stem="english"),
        "weighting": tn.Weighting(norm="pivoted"),
    }
    assert_same_table(
        td.tfidf(partition_frame(), terms, **keywords), tn.tfidf(FRAME, terms, **keywords)
    )


@pytest.mark.parametrize("by", ["year", ["year", "kind"]])
def test_groups_match_in_memory(tmp_path, by):
    frame = FRAME.assign(kind=["even", "odd"] * 5 + ["even"])
    lazy, expected = (
        td.tfidf(partition_frame(frame), by=by, keep=by),
        tn.tfidf(frame, by=by, keep=by),
    )
    if by != "year":
        labels = [f"({year}, '{kind}')" for year, kind in expected["document"]]
        expected["document"] = pd.array(labels, expected["term"].dtype)
    pd.testing.assert_frame_equal(sort_rows(lazy.compute()), sort_rows(expected))
    lazy.to_parquet(tmp_path)
    assert_same_rows(pd.read_parquet(tmp_path), expected)


def test_by_series_raises():
    docs = partition_frame()
    with pytest.raises(TypeError, match=r"by=.*docs\.assign"):
        td.tfidf(docs, by=docs["year"])


@pytest.mark.parametrize(
    "keywords",
    [
        {"terms": "the", "stop_words": "english"},
        {"terms": "drink", "min_df": 2},
        {"terms": "C++"},
        {"terms": "owl", "reference": ["red fox", "red jay"]},
        {"min_df": 2, "reference": ["red fox", "red jay"]},
        {"min_df": 50},
        {"ngrams": 10},
        {"tokenizer": "@"},
        {"id": "year"},
        {"id": "nam"},
        {"text": "txt"},
        {"keep": "yaer"},
        {"weighting": "bm52"},
        {"ngram_range": (1, 2)},
    ],
    ids=str,
)
def test_errors_match_in_memory(keywords):
    assert_same_error("tfidf", FRAME, partition_frame(boundaries=[0, 3, 6, 9, 11]), **keywords)


@pytest.mark.parametrize("texts", [["the", "of", ""], ["the", "12", ""], ["", "?", None], []])
def test_empty_vocabulary_errors_match_in_memory(texts):
    frame = pd.DataFrame({"text": pd.Series(texts, dtype=object)})
    lazy = partition_frame(frame, [0, 1, 2, 3])
    assert_same_error("document_frequency", frame, lazy, stop_words="english", numbers=False)


def test_pandas_input_raises():
    with pytest.raises(TypeError, match="not a Dask DataFrame"):
        td.tfidf(FRAME)


@pytest.mark.parametrize("columns", [None, ["text"]])
def test_row_numbers_continue_across_files(tmp_path, columns):
    frame = FRAME.fillna("")
    for number, start in enumerate(range(0, len(frame), 2)):
        frame.iloc[start : start + 2].to_parquet(tmp_path / f"{number}.parquet", index=False)
    lazy, expected = td.tfidf(dd.read_parquet(tmp_path, columns=columns)), tn.tfidf(frame)
    assert_same_table(lazy, expected)
    last = lazy.partitions[lazy.npartitions - 1].compute()
    assert last["document"].iloc[-1] == 10
    assert lazy.tail(1)["document"].item() == 10


def test_row_numbers_continue_across_empty_partitions():
    assert_same_table(
        td.tfidf(partition_frame(boundaries=MANY_BOUNDARIES).reset_index(drop=True)),
        tn.tfidf(FRAME),
    )


@pytest.mark.parametrize("columns", [None, ["text", "year"]])
def test_filtered_row_numbers_become_positions(tmp_path, columns):
    for number in range(3):
        FRAME.to_parquet(tmp_path / f"{number}.parquet", index=False)
    docs = dd.read_parquet(tmp_path, columns=columns)
    kept = pd.concat([FRAME[FRAME["year"] > 1990]] * 3, ignore_index=True)
    assert_same_table(td.tfidf(docs[docs["year"] > 1990]), tn.tfidf(kept))


def test_unique_integer_labels_are_kept():
    frame = FRAME.set_axis(FRAME.index[::-1] * 10)
    assert_same_table(td.tfidf(partition_frame(frame)), tn.tfidf(frame))


@pytest.mark.parametrize(
    "index", [list("abca"), list("abac"), pd.Index([0, 1, 1, 2], name="case"), [0.5, 1, 5, 5]]
)
def test_duplicate_labels_raise(index):
    frame = pd.DataFrame({"text": ["a", "b", "c", "d"]}, index=index)
    assert_same_error("top_terms", frame, partition_frame(frame, [0, 2, 4]))


def test_duplicate_integers_with_known_divisions_raise():
    frame = pd.DataFrame({"text": ["a", "b", "c", "d"]}, index=[0, 1, 1, 2])
    assert_same_error("top_terms", frame, dd.from_pandas(frame, npartitions=2))


@pytest.mark.parametrize("terms", [None, ["fox", "owl"]])
def test_result_index_matches_in_memory(terms):
    pd.testing.assert_frame_equal(
        td.tfidf(partition_frame(boundaries=MANY_BOUNDARIES), terms).compute(),
        tn.tfidf(FRAME, terms),
    )


def test_result_index_is_unique_and_increasing():
    for lazy in (
        td.tfidf(partition_frame(), min_df=2),
        td.tfidf(partition_frame(), by="year"),
        td.tfidf(partition_frame(), reference=["red fox", "red owl"]),
        td.top_terms(partition_frame(), 2, stem="english"),
    ):
        index = lazy.compute().index
        assert index.is_unique
        assert index.is_monotonic_increasing


def test_partition_changed_between_passes_raises():
    row_counts = iter([2, 1])
    lazy = partition_frame(FRAME, [0, 2], lambda partition: partition.iloc[: next(row_counts)])
    with pytest.raises(ValueError, match="had 2 rows, and 1 when it was read again"):
        td.tfidf(lazy).compute()


@pytest.mark.parametrize("terms", [None, ["NEW YORK", "fox"]])
def test_token_lists_match_in_memory(terms):
    frame = pd.DataFrame({"words": [["New York", "fox"], None, [], ["fox", "fox", "!"]]})
    assert_same_table(td.tfidf(partition_frame(frame, [0, 1, 2, 4]), terms), tn.tfidf(frame, terms))


def test_stringified_token_lists_raise():
    docs = dd.from_pandas(pd.Series([["New York", "fox"], [], ["owl's"]]), npartitions=2)
    with pytest.raises(TypeError, match="convert-string"):
        td.tfidf(docs).compute()


def test_single_list_like_text_is_accepted():
    docs = pd.Series(["['Laughter']", "red fox"])
    assert_same_table(td.tfidf(dd.from_pandas(docs, npartitions=2)), tn.tfidf(docs))


@pytest.mark.parametrize(
    ("weighting", "passes"), [("textbook", 2), (tn.Weighting(norm="pivoted"), 3)]
)
def test_partitions_are_read_lazily_once_per_pass(tmp_path, weighting, passes):
    log = tmp_path / "reads"

    def log_read(partition):
        with log.open("a") as file:
            file.write(".")
        return partition

    docs = partition_frame(prepare=log_read)
    lazy = td.tfidf(docs, weighting=weighting)
    td.top_terms(docs), td.document_frequency(docs)
    assert not log.exists()
    lazy.compute()
    assert len(log.read_text()) == passes * docs.npartitions


@pytest.mark.parametrize("name", ["tfidf", "top_terms", "document_frequency"])
def test_signatures_match_in_memory(name):
    actual, expected = (inspect.signature(getattr(module, name)).parameters for module in (td, tn))
    assert list(actual) == list(expected)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.slow
def test_cluster_results_match_in_memory(client):
    keywords = {"weighting": tn.Weighting(norm="pivoted"), "stem": "english", "id": "name"}
    expected = tn.top_terms(FRAME, **keywords)
    assert_same_table(
        td.top_terms(partition_frame(), **keywords), expected, False, scheduler=client
    )
    assert_same_table(
        td.document_frequency(partition_frame()), tn.document_frequency(FRAME), scheduler=client
    )
    assert_same_table(
        td.tfidf(client.persist(partition_frame())), tn.tfidf(FRAME), scheduler=client
    )
    grouped = td.document_frequency(partition_frame(), by="year")
    assert_same_table(grouped, tn.document_frequency(FRAME, by="year"), scheduler=client)


def build_source(kind, directory):
    """Return FRAME in four partitions."""
    partitions = [FRAME.iloc[start : start + 3] for start in range(0, len(FRAME), 3)]
    if kind in ("parquet", "csv"):
        for number, partition in enumerate(partitions):
            getattr(partition, f"to_{kind}")(directory / f"{number}.{kind}", index=False)
        return getattr(dd, f"read_{kind}")(str(directory / f"*.{kind}"))
    docs = dd.from_pandas(FRAME, npartitions=4)
    return {
        "pandas": lambda: docs,
        "persisted": docs.persist,
        "repartitioned": lambda: dd.from_pandas(FRAME, npartitions=2).repartition(npartitions=4),
        "delayed": lambda: dd.from_delayed([dask.delayed(partition) for partition in partitions]),
        "joined": lambda: dd.concat(
            [dd.from_pandas(partition, npartitions=1) for partition in partitions]
        ),
        "shuffled": lambda: docs.shuffle("year"),
    }[kind]()


def run_downstream_steps(top, years):
    """Yield typical downstream operations that pandas and Dask share."""
    best = top[top["rank"] == 1]
    yield best
    yield top.assign(twice=top["count"] * 2)[top["idf"] > 1]
    yield best.merge(years, on="document")
    yield top.merge(best[["term", "document"]], on="term")[["document_x", "document_y", "term"]]
    yield top.groupby("term")["tfidf"].sum().reset_index()


@pytest.mark.parametrize("scheduler", ["threads", pytest.param("cluster", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "kind",
    [
        "parquet",
        *(
            pytest.param(kind, marks=pytest.mark.slow)
            for kind in (
                "pandas",
                "persisted",
                "repartitioned",
                "csv",
                "delayed",
                "joined",
                "shuffled",
            )
        ),
    ],
)
def test_downstream_operations_match_pandas(request, tmp_path, kind, scheduler):
    years = FRAME[["year"]].rename_axis("document").reset_index()
    expected = tn.top_terms(FRAME, 3)
    with dask.config.set(
        scheduler=request.getfixturevalue("client") if scheduler == "cluster" else scheduler
    ):
        lazy = td.top_terms(build_source(kind, tmp_path), 3)
        actual = dask.compute(*run_downstream_steps(lazy, dd.from_pandas(years, npartitions=2)))
        lazy[lazy["rank"] > 1].to_parquet(tmp_path / "out")
    for actual_table, expected_table in zip(
        actual, run_downstream_steps(expected, years), strict=True
    ):
        assert_same_rows(actual_table, expected_table)
    assert_same_rows(pd.read_parquet(tmp_path / "out"), expected[expected["rank"] > 1])


@pytest.mark.parametrize("step", ["optimize", "persist", "repartition"])
def test_filter_preserves_row_order(step):
    lazy, expected = td.tfidf(partition_frame(), "fox"), tn.tfidf(FRAME, "fox")
    lazy = getattr(lazy, step)(**({"npartitions": 3} if step == "repartition" else {}))
    actual = lazy[lazy["count"] > 0].compute(scheduler="threads")
    pd.testing.assert_frame_equal(actual, expected[expected["count"] > 0])


def test_shuffled_column_aligns_with_rows():
    lazy, expected = td.tfidf(partition_frame()), tn.tfidf(FRAME)
    totals = lazy.groupby("term")["count"].transform("sum", meta=("count", "int64"))
    expected["total"] = expected.groupby("term")["count"].transform("sum")
    assert_same_rows(lazy.assign(total=totals).compute(), expected)


@pytest.mark.filterwarnings("ignore:Merging dataframes")  # pandas' "str" against Dask's "string".
def test_merge_on_term_matches_pandas():
    moods = pd.DataFrame({"term": ["fox", "owl", "jay", "red"], "mood": [1, 2, 3, 4]})
    lazy = td.tfidf(partition_frame()).merge(
        dd.from_pandas(moods, npartitions=3), on="term", broadcast=False
    )
    assert_same_rows(lazy.compute(), tn.tfidf(FRAME).merge(moods, on="term"))


@pytest.mark.parametrize("write", [False, True])
def test_no_task_retains_text(tmp_path, write):
    for number in range(3):
        FRAME.to_parquet(tmp_path / f"{number}.parquet")
    lazy, finished = td.top_terms(dd.read_parquet(tmp_path)), []
    with Callback(posttask=lambda key, result, *_: finished.append(result)):
        lazy.to_parquet(tmp_path / "out", write_index=False) if write else lazy.compute()
    assert len(finished) > 6
    assert not any(isinstance(result, pd.DataFrame) and "text" in result for result in finished)


@pytest.mark.slow
@pytest.mark.parametrize("fatal_read", [1, 2])
def test_worker_failure_is_recovered(client, tmp_path, fatal_read):
    log, client_pid = str(tmp_path / "reads"), os.getpid()

    def kill_worker_once(partition):
        if 6 in partition.index and os.getpid() != client_pid:
            with open(log, "a") as file:
                print(os.getpid(), file=file)
            if len(Path(log).read_text().split()) == fatal_read:
                os._exit(1)
        return partition

    client.wait_for_workers(2)
    assert_same_table(
        td.tfidf(partition_frame(prepare=kill_worker_once)), tn.tfidf(FRAME), scheduler=client
    )
    reader_pids = Path(log).read_text().split()
    assert reader_pids[fatal_read] != reader_pids[fatal_read - 1]


@pytest.mark.parametrize(
    "keywords",
    [
        {"terms": ["red fox", "fox*", "zebra crossing", {"birds": ["owl*", "jay", "red jay"]}]},
        {"terms": ["the red foxes", "run*"], "stem": "english", "stop_words": "english"},
        {"terms": ["red fox", "fox*"], "reference": ["red fox", "foxes", "jay"]},
        {"characters": (2, 3), "weighting": "sublinear", "min_df": 2},
        {"symbols": True, "clean": False},
    ],
    ids=str,
)
def test_phrases_patterns_and_char_ngrams_match_in_memory(keywords):
    assert_same_table(td.tfidf(partition_frame(), **keywords), tn.tfidf(FRAME, **keywords))


def test_reference_keeps_text_column():
    reference = pd.DataFrame({"name": ["doc1", "doc2"]})
    assert list(td.tfidf(partition_frame(), reference=reference).compute().term) == ["doc1", "doc2"]


def test_reference_column_is_not_required_of_series():
    reference, docs = pd.DataFrame({"body": ["red fox", "red owl"]}), FRAME["text"].fillna("")
    lazy = td.tfidf(dd.from_pandas(docs, npartitions=2), reference=reference)
    assert_same_table(lazy, tn.tfidf(docs, reference=reference))


def test_optimize_freezes_partitions(tmp_path):
    """Dask documents `optimize` for analysis only, but all passes need the same partitions."""
    for index in range(8):
        FRAME.assign(padding="x" * 5000).to_parquet(tmp_path / f"{index}.parquet", compression=None)
    docs = dd.read_parquet(tmp_path, columns=["text"])
    frozen = docs.map_partitions(lambda partition: partition).optimize(fuse=False)
    assert frozen.npartitions < docs.npartitions  # The optimizer has merged files.
    lengths = frozen.map_partitions(len).compute().tolist()
    assert len(lengths) == frozen.npartitions
    partitions = frozen.map_partitions(lambda partition: partition.copy()).to_delayed()
    assert [len(partition) for partition in dask.compute(*partitions)] == lengths
