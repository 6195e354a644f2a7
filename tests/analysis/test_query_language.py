"""The query language of `search`."""

import pickle
import re
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfidf_nb as tn

BIRDS = ["a red kite", "a blue kite", "Red, kite!", "red owl", "red\n\nkite", "blue owl"]


def find_documents(docs, query, **options):
    return sorted(tn.search(docs, query, 100, **options).document)


@pytest.mark.parametrize(
    "options", [{}, {"ngrams": (1, 2)}, {"stem": "english", "stop_words": "english"}]
)
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"red kite"', [0, 2]),
        ('"red kite" OR "blue kite"', [0, 1, 2]),
        ('kite -"red kite"', [1, 4]),
        ("red NOT kite", [3]),
        ("red AND NOT kite", [3]),
        ("NOT kite red", [3]),
        ("red blue NOT owl", [0, 1, 2, 4]),
        ("kite owl NOT blue", [0, 2, 3, 4]),
        ("red AND owl OR blue AND kite", [1, 3]),
        ("(red OR blue) AND owl", [3, 5]),
        ("kite (blue OR owl)", [1, 3, 5]),
        ("(blue owl) AND red", [3]),
        ('("red kite" owl) OR (blue -kite)', [0, 2, 5]),
        ("blue OR owl -red", [1, 5]),
        ("kite -(red AND a) -bl*", [2, 4]),
        ("red-kite AND a", [0]),
        ('"r* kite" AND NOT(a)', [2]),
        ("red AND zebra", []),
        ("owl -zebra", [3, 5]),
    ],
)
def test_operators_filter_hits(query, expected, options):
    assert find_documents(BIRDS, query, **options) == expected


@pytest.mark.parametrize("marks", ['""', "“”", "„“", "””", "«»", "»«", "‹›", "「」", "‘’", "‚‘"])
def test_any_quotation_marks_make_phrase(marks):
    assert find_documents(BIRDS, f"{marks[0]}red kite{marks[1]}") == [0, 2]


@pytest.mark.parametrize(
    ("docs", "query", "options"),
    [
        (["在内核模块中", "模块和内核"], "中「内核模块」", {}),
        (["内核模块", "内核文档"], "内核 NOT 文档", {}),
        (["the red kite", "the kite red"], '"red kite"', {"ngrams": 2}),
        (["red kite", "red owl"], "red -owl", {"characters": 3}),
        (["c++ f(x)", "c f(x)"], "c++ AND f(x)", {"tokenizer": r"\S+"}),
        ([["New York", "a"], ["york", "new"]], '"new york" OR b', {}),
        (["Reader, I married him.", "reader"], '"Reader I married him"', {}),
        (["the war", "a war"], "war AND the", {"stop_words": "english"}),
        (["red kite", "red", "red"], "red AND kite", {"min_df": 2}),
        (["red", "kite", "red", "owl"], "red AND kite", {"by": [0, 0, 1, 1]}),
    ],
)
def test_operators_work_under_corpus_options(docs, query, options):
    hits = tn.search(docs, query, **options)
    assert hits.document.tolist() == [0]
    assert hits.snippet[0]


@pytest.mark.parametrize("weighting", ["bm25", "sklearn", "textbook"])
def test_filter_does_not_change_scores(each_backend, weighting):
    queries = ["red owl", "red AND owl", "red owl -kite -blue", "blue", '"red" "owl"']
    hits = tn.search(BIRDS, queries, 1, weighting=weighting).drop(3)
    assert (set(hits.document), set(hits.matches)) == ({3}, {"owl, red"})
    assert hits.score.tolist() == pytest.approx([hits.score[0]] * 4)


@pytest.mark.parametrize(
    "query",
    [
        "red (the ?kite? effect",
        "a) red kite, b) - owl",
        "red and not kite or owl",
        'a 5" by 3" red-kite --owl at -40',
        "the '90s red kites' owl",
        "NOTES ON THE RED AND BLUE KITE",
        "red AND/OR ORANGE",
    ],
)
def test_prose_has_no_operators(query):
    assert tn.search(BIRDS, query).equals(tn.search(BIRDS, query, operators=False))


@pytest.mark.parametrize(
    ("query", "position", "problem"),
    [
        ("red AND", 7, "a word or a phrase is missing"),
        ("OR red", 0, "a word or a phrase is missing"),
        ("red OR AND kite", 7, "a word or a phrase is missing"),
        ("red AND ()", 9, "a word or a phrase is missing"),
        ("(red OR kite", 12, "a closing parenthesis is missing"),
        ("red OR kite) owl", 11, "this parenthesis closes nothing"),
        ('owl "red kite', 4, "this quotation mark is not closed"),
        ("-red NOT owl", 0, "it only excludes"),
    ],
)
def test_malformed_query_points_at_position(query, position, problem):
    with pytest.raises(ValueError, match=f"{problem}.*operators=False") as raised:
        tn.search(BIRDS, query)
    message = str(pickle.loads(pickle.dumps(raised.value)))
    assert message.splitlines()[1:] == [f"    {query}", "    " + " " * position + "^"]
    assert (
        tn.search(BIRDS, query, operators=False)
        .drop(columns="query")
        .equals(tn.search(BIRDS, query.lower().replace('"', "").lstrip("-")).drop(columns="query"))
    )


def test_unclosed_quote_in_one_of_several_queries_warns():
    with pytest.warns(UserWarning, match="as plain text: query='\"blue'"):
        assert find_documents(BIRDS, ['"blue', "red AND owl"]) == [1, 3, 5]


def test_operators_false_takes_whole_document():
    hits = tn.search(BIRDS, '"owl blue" NOT k* -red', operators=False)
    assert (hits.document[0], hits.matches[0], len(hits)) == (5, "blue, owl", 6)


@given(
    st.lists(st.sampled_from([*'"«‘’()-* *', " AND ", " OR ", " NOT ", "red", "猫"])).map("".join)
)
def test_arbitrary_query_returns_hits_or_raises_value_error(query):
    try:
        hits = tn.search(BIRDS, [query])
    except ValueError as error:
        assert "malformed" in str(error) or "no letter" in str(error)  # noqa: PT017
    else:
        assert (hits.score > 0).all()


def test_repeated_search_returns_same_hits():
    corpus, queries = tn.Corpus([*BIRDS, "", *BIRDS]), ['"blue owl"', '"red kite"', '"a blue" -owl']
    for query in [*queries, *queries[::-1]]:  # Each adds rows to the token store in a new order.
        assert tn.search(corpus, query).equals(tn.search([*BIRDS, "", *BIRDS], query))


WORDS = st.sampled_from(["a", "ab", "b", "ba", "c"])
TEXTS = st.lists(st.tuples(WORDS, st.sampled_from([" ", ", ", ".\n"])).map("".join), max_size=6)
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(lambda words: f'"{" ".join(words)}"')
EXPRESSIONS = st.recursive(
    WORDS | PHRASES | st.sampled_from(["a*", "b*"]),
    lambda children: (
        st.tuples(children, st.sampled_from(["AND", "OR", "NOT"]), children).map(" ".join)
        | children.map("({})".format)
    ),
    max_leaves=6,
)


@given(st.lists(TEXTS.map("".join), max_size=12), st.lists(EXPRESSIONS, min_size=1, max_size=8))
def test_hits_equal_sqlite_fts5(each_backend, tiny_batches, docs, queries):
    docs = [*docs, "z"]
    hits = tn.search(docs, pd.Series(queries).rename_axis("id"), 100)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE docs USING fts5(text)")
        database.executemany("INSERT INTO docs(rowid, text) VALUES (?, ?)", enumerate(docs))
        for index, query in enumerate(queries):
            expected = [row for (row,) in database.execute("SELECT rowid FROM docs(?)", [query])]
            assert sorted(hits.document[hits["query"] == index]) == expected, query


@pytest.mark.parametrize("query", ["kite OR NOT red", "war OR (kite OR (NOT red))"])
def test_a_branch_that_only_excludes_is_an_error(query):
    documents = ["red kite", "blue kite", "civil war"]
    with pytest.raises(ValueError, match="a branch of OR only excludes"):
        tn.search(documents, query)
    assert sorted(tn.search(documents, "war (kite OR NOT red)").document) == [0, 1, 2]


@pytest.mark.parametrize("template", ["red AND ({})", "red NOT ({})", "NOT {}"])
def test_deeply_nested_query_raises_value_error(template):
    query = "owl"
    for _ in range(2000):
        query = template.format(query)
    with pytest.raises(ValueError, match="operators nest over 100 deep"):
        tn.search(BIRDS, f"kite {query}")


@pytest.mark.parametrize(
    "options", [{}, {"stem": "english", "stop_words": "english"}, {"ngrams": (1, 2)}]
)
def test_batch_from_texts_equals_single_queries_on_corpus(each_backend, paragraphs, options):
    templates = ['"{0} {1}" {2}', "{1}* {2}", '"{1} {2}" OR {0}']
    starts = [re.findall(r"[a-z]+", text.lower())[1:4] for text in paragraphs[:90]]
    queries = [templates[i % 3].format(*words) for i, words in enumerate(starts) if words[2:]]
    corpus = tn.Corpus(paragraphs, **options)
    expected = pd.concat([tn.search(corpus, query) for query in queries], ignore_index=True)
    pd.testing.assert_frame_equal(tn.search(paragraphs, queries, **options), expected)
