"""The textbook's numbers, and the shape of each table. Expected values are hand arithmetic."""

from math import isnan
from math import log as ln

import pandas as pd
import pytest

import tfidf_nb as tn

DOCS = ["red red fox", "red owl", "red owl elk elk"]


def get_document_scores(table, document):
    return dict(table[table.document == document][["term", "tfidf"]].to_numpy())


@pytest.mark.usefixtures("each_backend")
def test_tfidf_matches_primer():
    table = tn.tfidf(tn.datasets.fox(), terms="fox")
    assert list(table.document) == ["Doc1", "Doc2", "Doc3", "Doc4", "Doc5"]
    assert list(table.tf) == [1 / 9, 0, 1 / 7, 2 / 8, 1 / 6]
    assert list(table.tfidf.round(4)) == [0.0248, 0, 0.0319, 0.0558, 0.0372]


def test_tfidf_keeps_zero_scores():
    assert get_document_scores(tn.tfidf(DOCS), 0) == pytest.approx({"fox": ln(3) / 3, "red": 0})


@pytest.mark.parametrize(
    ("function", "columns"),
    [
        (tn.term_frequency, "document term count length tf"),
        (tn.document_frequency, "term df"),
        (tn.inverse_document_frequency, "term df idf"),
        (tn.tfidf, "document term count tf idf tfidf"),
        (tn.top_terms, "document rank term count tf idf tfidf"),
        (tn.similar, "document rank neighbor similarity shared"),
        (tn.keyness, "group rank term count count_elsewhere documents score log_ratio significant"),
        (lambda docs: tn.search(docs, "owl"), "query rank document score matches snippet"),
        (lambda docs: tn.concordance(docs, "owl"), "document left match right"),
    ],
)
@pytest.mark.usefixtures("each_backend")
def test_tables_are_plain_and_safe_to_modify(function, columns):
    corpus = tn.Corpus(pd.Series(DOCS, [10, 20, 30]))
    table = function(corpus)
    assert list(table.columns) == columns.split()
    assert table.index.equals(pd.RangeIndex(len(table)))
    assert not any(isinstance(dtype, pd.CategoricalDtype) for dtype in table.dtypes)
    before = table.copy()
    table.iloc[0] = table.iloc[-1]
    pd.testing.assert_frame_equal(function(corpus), before)


@pytest.mark.usefixtures("each_backend")
def test_tfidf_sorts_by_document_then_code_point():
    table = tn.tfidf({"z": "éclair zoo Ant 10", "a": "b"})
    assert list(zip(table.document, table.term, strict=True)) == [
        ("z", "10"), ("z", "ant"), ("z", "zoo"), ("z", "éclair"), ("a", "b"),
    ]  # fmt: skip


@pytest.mark.usefixtures("each_backend")
def test_terms_gives_a_row_for_every_document():
    table = tn.tfidf(["red fox", None, "owl"], ["Zebra", "FOX", "fox"])
    assert list(table.term) == ["fox", "zebra"] * 3
    assert list(table.tfidf) == pytest.approx([ln(2) / 2, 0, 0, 0, 0, 0])
    assert isnan(table.idf[1])
    row = tn.inverse_document_frequency(DOCS, "zebra").iloc[0]
    assert row.df == 0
    assert isnan(row.idf)


@pytest.mark.parametrize(
    ("term", "options", "option_name"),
    [
        ("the", {"stop_words": "english"}, "stop_words"),
        ("42", {"numbers": False}, "numbers"),
        ("fox", {"min_df": 2}, "min_df"),
        ("red", {"max_df": 2}, "max_df"),
        ("fox", {"max_terms": 1}, "max_terms"),
        ("a", {"tokenizer": r"\w\w+"}, "tokenizer"),
    ],
)
def test_excluded_term_raises_same_message_as_explain(term, options, option_name):
    docs = [*DOCS, "the red 42"]
    with pytest.raises(ValueError, match=option_name) as exception_info:
        tn.tfidf(docs, term, **options)
    assert tn.explain(docs, term, **options).reason == str(exception_info.value)


@pytest.mark.parametrize(
    "options", [{"stop_words": ["red"]}, {"max_df": 2}, {"numbers": False}, {"ngrams": (1, 2)}]
)
def test_excluding_term_preserves_other_scores(options):
    assert tn.tfidf(["red fox 42", *DOCS[1:]], "fox", **options).tfidf[0] == pytest.approx(
        ln(3) / 3
    )


def test_shares_are_compared_exactly():
    docs = ["rare common"] * 7 + ["common"] * 93
    assert list(tn.document_frequency(docs, min_df=0.07).term) == ["common", "rare"]
    assert list(tn.document_frequency(docs, min_df=0.071).term) == ["common"]
    assert list(tn.document_frequency([*docs, *[None] * 50], max_df=0.07).term) == ["rare"]


def test_max_df_of_one_is_a_count():
    assert list(tn.document_frequency(tn.Corpus(DOCS), max_df=1).term) == ["elk", "fox"]


def test_max_terms_breaks_ties_by_term():
    text = " ".join(f"w{i:02} " * (2 - i % 2) for i in range(40))
    assert list(tn.document_frequency([text], max_terms=3).term) == ["w00", "w02", "w04"]


def test_keep_carries_metadata():
    frame = pd.DataFrame({"text": DOCS, "year": [1, 2, 3], "count": 0})
    table = tn.top_terms(frame, 1, keep="year")
    assert table[["document", "year", "term"]].to_numpy().tolist() == [
        [0, 1, "fox"],
        [1, 2, "owl"],
        [2, 3, "elk"],
    ]
    with pytest.raises(ValueError, match="Did you mean 'year'"):
        tn.tfidf(frame, keep="yaer")
    with pytest.raises(ValueError, match="keep='count'"):
        tn.tfidf(frame, keep="count")
