"""Every supported container of documents, and the errors for invalid ones."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tfidf_nb as tn

TEXTS = ["red red fox", "red owl", "red owl elk elk"]
VIEWS = pd.arrays.ArrowExtensionArray(pa.array(TEXTS, pa.string_view()))
COUNTS = [[0, 1, 0, 2], [0, 0, 1, 1], [2, 0, 1, 1]]


def count_terms(docs, **options):
    return tn.matrix(docs, values="count", **options)


CONTAINERS = {
    "tuple": lambda: tuple(TEXTS),
    "generator": lambda: (text for text in TEXTS),
    "array": lambda: np.array(TEXTS),
    "one-column array": lambda: np.array(TEXTS, object)[:, None],
    "dict": lambda: dict(enumerate(TEXTS)),
    "index": lambda: pd.Index(TEXTS),
    "object": lambda: pd.Series(TEXTS, dtype=object),
    "python strings": lambda: pd.Series(TEXTS, dtype="string[python]"),
    "arrow strings": lambda: pd.Series(TEXTS, dtype=pd.ArrowDtype(pa.string())),
    "categorical": lambda: pd.Series(pd.Categorical(TEXTS, [*TEXTS, "unused"])),
    "Text column": lambda: pd.DataFrame({"Text": TEXTS, "title": list("abc")}),
    "only string column": lambda: pd.DataFrame({"n": [1, 2, 3], "body": TEXTS}),
    "sliced": lambda: pa.array(["x y", *TEXTS, "z"])[1:4],
    "sliced large": lambda: pa.array(["x y", *TEXTS, "z"], pa.large_string())[1:4],
    "chunked": lambda: pa.chunked_array([TEXTS[:1], [], TEXTS[1:]]),
    "dictionary": lambda: pa.array(TEXTS).dictionary_encode(),
    "string view": lambda: pa.array(TEXTS, pa.string_view()),
    "series of views": lambda: pd.Series(VIEWS),
    "column of views": lambda: pd.DataFrame({"body": VIEWS}),
    "arrow table": lambda: pa.table({"body": TEXTS, "n": [1, 2, 3]}),
    "polars column": lambda: pl.Series(TEXTS),
    "polars categorical": lambda: pl.Series(TEXTS, dtype=pl.Categorical),
    "polars table": lambda: pl.DataFrame({"body": TEXTS, "n": [1, 2, 3]}),
    "tokens": lambda: [text.upper().split() for text in TEXTS],
    "series of tokens": lambda: pd.Series(TEXTS).str.split(),
    "arrow tokens": lambda: pa.array([["x"]] + [text.split() for text in TEXTS])[1:],
    "polars tokens": lambda: pl.DataFrame({"words": [text.split() for text in TEXTS]}),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_all_containers_give_equal_counts(each_backend, container):
    count_matrix = count_terms(CONTAINERS[container]())
    assert (list(count_matrix.index), list(count_matrix.columns)) == (
        [0, 1, 2],
        ["elk", "fox", "owl", "red"],
    )
    assert count_matrix.to_numpy().tolist() == COUNTS


@pytest.mark.parametrize("wrap", [list, pd.Series, lambda d: pd.Series(d, dtype="string")])
def test_blank_rows_are_kept_but_excluded_from_document_count(wrap):
    docs = wrap(["red fox", None, np.nan, pd.NA, "", "  ", "owl"])
    assert tn.explain(docs, "fox").n_documents == 2
    assert count_terms(docs).shape == (7, 3)
    assert "7 documents (5 blank)" in repr(tn.Corpus(docs))


def test_number_among_strings_is_a_token():
    assert list(count_terms(pd.DataFrame({"body": ["fox", 42]})).columns) == ["42", "fox"]


@pytest.mark.parametrize("separator", ["\0", "\ud800"])
def test_nul_or_surrogate_separates_tokens(each_backend, separator):
    assert list(count_terms([f"red{separator}fox"]).columns) == ["fox", "red"]


def test_token_lists_are_not_retokenized(each_backend):
    count_matrix = count_terms([["New York", "c++", "c++", ""], None, ["owl"]])
    assert count_matrix.to_dict("list") == {
        "c++": [2, 0, 0],
        "new york": [1, 0, 0],
        "owl": [0, 0, 1],
    }
    assert tn.document_frequency([["New York"], ["x"]], "New York").df[0] == 1


@pytest.mark.parametrize(
    ("docs", "options", "message"),
    [
        ("red fox", {}, r"one string.*\['red fox'"),
        ([b"red"], {}, "Decode"),
        (pd.Series(["a", b"red"]), {}, "Decode"),
        (pa.array([b"red"]), {}, "Decode"),
        ([], {}, "no text"),
        (pd.DataFrame({"text": [], "g": []}, dtype=str), {"by": "g"}, "no text"),
        (pa.chunked_array([], pa.string()), {}, "no text"),
        ([None, " ", "!"], {}, "no text"),
        (None, {}, "not a collection"),
        ({"a", "b"}, {}, "sorted"),
        ([1, 2], {}, "no text"),
        ([{"text": "a"}], {}, "DataFrame"),
        ([["a"], "b"], {}, "mixes"),
        ([[["a"]]], {}, "Flatten"),
        (pd.concat([pd.Series(TEXTS)] * 2), {}, "label 0.*by=.*reset_index"),
        (pd.DataFrame({"k": [7, 7], "text": TEXTS[:2]}), {"id": "k"}, "label 7.*by='k'"),
        (pd.DataFrame({"body": TEXTS}), {"text": "Body"}, "Did you mean 'body'"),
        (pd.DataFrame({"title": TEXTS, "body": TEXTS}), {}, "'title', 'body'.*text="),
        (pd.DataFrame({"n": [1]}), {}, "no text"),
        (TEXTS, {"by": "year"}, "by='year'.*DataFrame"),
        (pd.DataFrame({"text": TEXTS}).rename_axis("k"), {"by": "k"}, "reset_index"),
        (pd.Series(TEXTS), {"by": pd.Series(["a"])}, "no value for 1"),
        (
            ["the a", "of"],
            {"stop_words": "english", "numbers": False},
            "stop_words='english' leaves no",
        ),
        (["the 1", "2"], {"stop_words": "english", "numbers": False}, "numbers=False leaves no"),
        (["a", "b"], {"ngrams": 2}, "ngrams=2 leaves no"),
        (TEXTS, {"min_df": 4}, "min_df=4 leaves no"),
        (TEXTS, {"min_df": 3, "max_df": 2}, "max_df=2 leaves no"),
        (TEXTS, {"tokenizer": "[A-Z]+"}, "tokenizer=.*found no tokens"),
    ],
)
def test_invalid_docs_error_states_the_fix(docs, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tn.Corpus(docs, **options)


@pytest.mark.parametrize(
    ("index", "labels"),
    [
        (pd.RangeIndex(2000, 2002, name="year"), [2000, 2001]),
        (pd.RangeIndex(2000, 2002), [2000, 2001]),
        (pd.Index([9, 7]), [9, 7]),
        (pd.RangeIndex(2), [3, 4]),
    ],
)
def test_arrow_table_preserves_pandas_index(index, labels):
    table = pa.Table.from_pandas(pd.DataFrame({"text": ["jay", "elk"]}, index))
    assert list(count_terms(tn.Corpus(TEXTS).add(table)).index) == [0, 1, 2, *labels]


@pytest.mark.parametrize(
    "pairs",
    [
        {"a": "fox", "b": "owl"}.items(),
        list(zip("abc", TEXTS, strict=True)),
        list(enumerate(["fox", "owl"])),
        [("a", ["red", "fox"])],
        [("Doc1", "fox"), ("Doc2", "owl")],
    ],
    ids=["items", "list", "numbered", "tokens", "single words"],
)
def test_label_text_pairs_raise(pairs):
    for docs in (pairs, pd.Series(dict(pairs)).str.join(" ").items()):
        with pytest.raises(TypeError, match=r"dict\(docs\)"):
            tn.Corpus(docs)


def test_token_pairs_are_accepted_unless_ambiguous():
    pairs = [("new york", "city"), ("blue", "big owl")]
    with pytest.raises(TypeError, match=r"list\(pair\) for pair in docs"):
        tn.Corpus(pairs)
    for docs in ([list(pair) for pair in pairs], pairs * 2):
        assert list(count_terms(docs).columns) == ["big owl", "blue", "city", "new york"]
    assert list(count_terms([("red", "fox"), ("red", "owl")]).columns) == ["fox", "owl", "red"]


def test_sentences_as_tokens_raise_or_warn():
    with pytest.raises(TypeError, match=r"pd.DataFrame\(docs\)"):
        tn.Corpus({"text": TEXTS, "year": [1, 2, 3]})
    with pytest.warns(UserWarning, match="counted as one term"):
        tn.Corpus([[label, text] for label, text in zip("abc", TEXTS, strict=True)])
