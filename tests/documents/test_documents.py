"""Labels, groups and metadata of documents."""

import numpy as np
import pandas as pd
import pytest

import tfidf_nb as tn
from tests.documents.test_table import count_terms


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "name": list("abcd"),
            "party": ["R", None, "D", "R"],
            "colour": ["red", "grey", "blue", "red"],
            "year": [1980, 1990, 2000, 2010],
            "text": ["tax cut", "war", "tax", "cut war"],
        }
    )


def test_id_sets_document_labels(frame):
    corpus = tn.Corpus(frame, id="name")
    assert list(corpus.metadata.index) == list("abcd")
    assert list(corpus.metadata.columns) == ["party", "colour", "year"]


def test_by_preserves_order_missing_key_and_constant_metadata(each_backend, frame):
    corpus = tn.Corpus(frame, by="party")
    assert list(corpus.metadata.index.fillna("?")) == ["R", "?", "D"]
    assert list(corpus.metadata.colour) == ["red", "grey", "blue"]
    assert "year" not in corpus.metadata
    assert count_terms(corpus).to_numpy().tolist() == [[2, 1, 1], [0, 0, 1], [0, 1, 0]]
    with pytest.raises(ValueError, match="varies within"):
        tn.tfidf(corpus, keep="year")


@pytest.mark.parametrize("by", ["k", ["k", "j"], [True, None, np.nan, pd.NA]])
def test_by_merges_all_missing_keys_into_one_group(by):
    keys = [True, None, np.nan, pd.NA]
    frame = pd.DataFrame({"text": ["a", "a b", "b", "b"], "k": keys, "j": 1})
    assert count_terms(frame, by=by).to_numpy().tolist() == [[1, 0], [1, 3]]


def test_pruning_follows_grouping(frame):
    assert list(count_terms(frame, by="party", min_df=2).columns) == ["tax", "war"]


def test_ngrams_do_not_cross_rows_of_a_group(each_backend, frame):
    assert count_terms(frame, by="party", ngrams=2).iloc[0].to_dict() == {
        "cut war": 1,
        "tax cut": 1,
    }


def test_by_accepts_several_columns_or_a_series(frame):
    assert tn.tfidf(frame, by=["colour", "party"]).document[0] == ("red", "R")
    decades = (frame.year // 20 * 20).iloc[::-1]
    corpus = tn.Corpus(frame, by=decades)
    assert count_terms(corpus).T.to_dict("list") == {1980: [1, 1, 1], 2000: [1, 1, 1]}
    assert len(corpus.query("year == 1990")) == 1


def test_corpus_is_isolated_from_input_mutation(frame):
    corpus = tn.Corpus(frame)
    frame.loc[0, ["year", "text"]] = [0, "changed"]
    metadata = corpus.metadata
    metadata.loc[0, "year"] = 1
    assert corpus.metadata.year[0] == 1980
    assert tn.concordance(corpus, "tax").right[0] == "cut"


def test_by_values_are_not_stored_as_metadata(frame):
    for keys in (
        ["x", "y", "x", "x"],
        dict(enumerate("xyxx")),
        pd.Series(list("xyxx"), name="party"),
    ):
        corpus = tn.Corpus(frame, by=keys)
        assert count_terms(corpus).sum(axis=1).to_dict() == {"x": 5, "y": 1}
        assert corpus.replace(by=None) == tn.Corpus(frame)
        with pytest.raises(ValueError, match="as by="):
            corpus.add(frame)


def test_series_keys_align_by_row_unless_indexed_by_id(frame):
    frame["k"] = [3, 2, 1, 0]
    corpus = tn.Corpus(frame, id="k")
    expected = tn.keyness(corpus, "colour")
    assert tn.keyness(corpus, frame.colour).equals(expected)
    assert tn.keyness(corpus, corpus.metadata.colour.sort_index()).equals(expected)
    assert count_terms(corpus, by=corpus.metadata.colour).equals(count_terms(corpus, by="colour"))
    assert tn.keyness(frame, frame.colour, by="party").equals(
        tn.keyness(frame, "colour", by="party")
    )
    with pytest.raises(ValueError, match="could be the rows' or the documents'"):
        tn.keyness(corpus, frame.colour.iloc[[1, 0, 2, 3]])


def test_drop_accepts_boolean_and_tuple_labels(frame):
    assert len(tn.Corpus(frame, by=frame.year > 1995).drop(True)) == 1
    corpus = tn.Corpus(frame, by=["colour", "year"])
    assert len(corpus.drop(("red", 1980))) == 3
    with pytest.raises(KeyError, match=r"labels=\('red', 1\)"):
        corpus.drop(("red", 1))


def test_add_never_infers_text_from_metadata(frame):
    corpus = tn.Corpus(frame.rename(columns={"text": "body"}), text="body")
    for name in ("name", "author", "text"):
        with pytest.raises(ValueError, match=f"no column 'body'.*are '{name}'"):
            corpus.add(pd.DataFrame({name: ["zed"]}, index=[9]))
    extended = corpus.add(pd.DataFrame({"text": ["zed"], "body": ["owl"]}, index=[9]))
    assert list(count_terms(extended).columns) == ["cut", "owl", "tax", "war"]


def make_topic_table(documents, topics):
    topics = pd.Categorical(topics, ["war", "money"], ordered=True)
    table = pd.DataFrame({"document": documents, "topic": topics, "similarity": 1.0, "size": 2})
    return table.iloc[::-1].reset_index(drop=True)


@pytest.mark.parametrize("id", [None, "name", "k"])
def test_topic_table_aligns_by_document_label(frame, id):
    frame = frame.assign(k=[3, 2, 1, 0], about=["money", "war", "money", None])
    topics_table = make_topic_table(frame.index if id is None else frame[id], frame["about"])
    corpus = tn.Corpus(frame, id=id)
    for docs in (corpus, corpus.query("year > 1980")):
        assert count_terms(docs, by=topics_table).equals(count_terms(docs, by="about"))
        actual, expected = (
            tn.keyness(docs, groups).fillna("none") for groups in (topics_table, "about")
        )
        assert actual.to_dict() == expected.to_dict()
    with pytest.raises(ValueError, match="groups= has no row for the document"):
        tn.keyness(corpus, topics_table.iloc[1:])
    with pytest.raises(ValueError, match=r"by= lists the document .* twice"):
        count_terms(corpus, by=pd.concat([topics_table, topics_table]))
    with pytest.raises(TypeError, match=r"not one from tn\.topics"):
        count_terms(corpus, by=frame)


@pytest.mark.parametrize("by", ["k", ["colour", "k"]])
def test_topic_table_aligns_by_group_or_row(frame, by):
    frame = frame.assign(k=[2, 0, 1, 2], about=["money", "war", "war", "money"])
    corpus = tn.Corpus(frame, by=by)
    group_topics = make_topic_table(list(count_terms(corpus).index), ["money", "war", "war"])
    for topics_table in (group_topics, make_topic_table(frame.index, frame["about"])):
        assert (
            tn.keyness(corpus, topics_table)
            .astype(str)
            .equals(tn.keyness(corpus, "about").astype(str))
        )
        assert count_terms(corpus, by=topics_table).equals(count_terms(corpus, by="about"))
