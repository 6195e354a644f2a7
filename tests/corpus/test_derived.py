"""A corpus that is derived from another equals one that is built from scratch."""

import pickle

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfidf_nb as tn

TEXTS = ["red red fox", "red owl", "red owl elk elk"]
WORDS = ["the", "Fox", "foxes", "fox", "run", "running", "l'été", "ete", "7", "owl.", "猫"]
TEXT = st.one_of(st.none(), st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join))
ROWS = st.lists(st.tuples(st.sampled_from("abc"), TEXT), min_size=1, max_size=4)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "by": st.sampled_from([None, "g"]),
        "tokenizer": st.sampled_from([None, r"\w+"]),
        "lowercase": st.booleans(),
        "strip_accents": st.booleans(),
        "stop_words": st.sampled_from([None, "english", "french"]),
        "numbers": st.booleans(),
        "stem": st.sampled_from([None, "english"]),
        "ngrams": st.sampled_from([1, 2, (1, 3)]),
        "min_df": st.sampled_from([1, 2, 0.4]),
        "max_df": st.sampled_from([1.0, 1, 3]),
        "max_terms": st.sampled_from([None, 3]),
    },
)
OPERATIONS = st.lists(
    st.one_of(
        st.tuples(st.just("replace"), OPTIONS),
        st.tuples(st.just("add"), ROWS),
        st.tuples(st.just("drop"), st.integers(0, 9)),
        st.tuples(st.just("query"), st.sampled_from(["g != 'a'", "n % 2 == 0"])),
    ),
    min_size=1,
    max_size=5,
)


def make_frame(rows, start):
    numbers = range(start, start + len(rows))
    return pd.DataFrame(rows, numbers, ["g", "text"], dtype=object).assign(n=numbers)


def try_call(function, *args, **keywords):
    try:
        return function(*args, **keywords)
    except ValueError as error:
        assert "no " in str(error)  # noqa: PT017
        return None


@given(ROWS, OPTIONS, OPERATIONS)
def test_derived_corpus_equals_rebuilt_corpus(
    each_backend, tiny_batches, rows, options, operations
):
    frame = make_frame([("a", "the fox run"), ("b", "foxes running owl"), *rows], 0)
    corpus = try_call(tn.Corpus, frame, **options)
    for number, (operation, argument) in enumerate(operations if corpus else [], 1):
        new_frame, new_options = frame, options
        if operation == "replace":
            new_options, derived = options | argument, try_call(corpus.replace, **argument)
        elif operation == "add":
            new_rows = make_frame(argument, 10 * number)
            new_frame, derived = pd.concat([frame, new_rows]), try_call(corpus.add, new_rows)
        elif operation == "drop":
            label = corpus.metadata.index[argument % len(corpus)]
            new_frame = frame[(frame.g if options.get("by") else frame.index) != label]
            derived = try_call(corpus.drop, label)
        else:
            new_frame, derived = frame.query(argument), try_call(corpus.query, argument)
        rebuilt = try_call(tn.Corpus, new_frame, **new_options)
        assert derived == rebuilt
        if rebuilt is not None:
            assert repr(derived) == repr(rebuilt)
            assert tn.tfidf(derived, weighting="bm25").equals(tn.tfidf(rebuilt, weighting="bm25"))
            corpus, frame, options = derived, new_frame, new_options


def test_different_corpora_are_not_equal():
    corpus = tn.Corpus(TEXTS)
    assert corpus != tn.Corpus(TEXTS[::-1])
    assert corpus != tn.Corpus(pd.Series(TEXTS, list("abc")))
    assert corpus != tn.Corpus(pd.DataFrame({"text": TEXTS, "n": 1}))
    assert corpus != corpus.replace(min_df=2)


def test_add_continues_positional_labels(each_backend):
    assert tn.Corpus(TEXTS[:2]).add(TEXTS[2:]) == tn.Corpus(TEXTS)
    assert list(tn.Corpus(TEXTS).drop(1).add(["x"]).metadata.index) == [0, 2, 3]
    mixed = tn.Corpus({"a": "x", "b": "y"}).add(["z"]).drop("a").add(["w"])
    assert list(mixed.metadata.index) == ["b", 2, 3]


def test_add_extends_groups_given_as_values():
    corpus = tn.Corpus(TEXTS, by=pd.Series(list("aab"))).add(["elk", "fox"], by=["b", "c"])
    assert tn.matrix(corpus, "elk", values="count").elk.to_dict() == {"a": 0, "b": 3, "c": 0}


def test_failed_add_or_drop_leaves_corpus_unchanged():
    corpus = tn.Corpus(tn.datasets.fox())
    with pytest.raises(ValueError, match="label 'Doc2'"):
        corpus.add({"Doc2": "owl"})
    with pytest.raises(KeyError, match="Did you mean 'Doc2'"):
        corpus.drop(["Doc1", "doc2"])
    with pytest.raises(TypeError, match="must be strings"):
        corpus.add([["owl"]])
    assert corpus == tn.Corpus(tn.datasets.fox())


def test_derived_corpus_does_not_retokenize():
    tokenized = []

    def tokenize_text(text):
        tokenized.append(text)
        return text.split()

    corpus = tn.Corpus(pd.DataFrame({"text": TEXTS, "g": list("aab")}), tokenizer=tokenize_text)
    corpus.replace(ngrams=(1, 2), stem="english").query("g == 'a'").drop(0).add(["new"]).replace(
        ngrams=1
    )
    assert tokenized == [*TEXTS, "new"]


def test_replace_selects_another_text_column():
    frame = pd.DataFrame({"title": list("abc"), "text": TEXTS})
    assert tn.Corpus(frame).replace(text="title") == tn.Corpus(frame, text="title")


def test_query_resolves_caller_variables():
    corpus = tn.Corpus(pd.DataFrame({"text": TEXTS, "year": [1, 2, 3]}))
    since = 3
    assert list(corpus.query("year >= @since").metadata.year) == [since]
    for expr in ("yaer > 1", "year", "year > 9"):
        with pytest.raises(ValueError, match="expr="):
            corpus.query(expr)


def test_pickle_round_trips_without_dropped_text():
    frame = pd.DataFrame({"text": [*TEXTS, "secret"], "g": list("aabc")})
    corpus = tn.Corpus(frame, by="g", stem="english", max_df=1).drop("c")
    stored = pickle.dumps(corpus)
    assert pickle.loads(stored) == corpus
    assert b"secret" not in stored


def test_state_from_version_0_1_loads():
    corpus = tn.Corpus.__new__(tn.Corpus)
    corpus.__setstate__(
        {
            "texts": pa.array(TEXTS, pa.large_string()),
            "table": pd.DataFrame({"g": list("aab")}),
            "text": "text",
            "numbered": False,
            "options": {"id": None, "by": ("g",), "stop_words": frozenset({"red"})},
        }
    )
    assert tn.matrix(corpus, values="count").to_numpy().tolist() == [[0, 1, 1], [2, 0, 1]]
    assert b"tfidf_nb.corpus.public" in pickle.dumps(corpus)
