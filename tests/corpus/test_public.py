"""The attributes of a `Corpus`, its queries and its pickles."""

import pickle

import pandas as pd
import pyarrow as pa
import pytest

import tfidf_nb as tn
from tfidf_nb import validation
from tfidf_nb.sklearn import Vectorizer

TEXTS = ["red fox", "blue owl", "red owl jay", "green frog"]
BODIES = pd.DataFrame({"body": TEXTS})
BOTH = pd.DataFrame({"text": ["green frog"], "body": ["red fox"]})
AUTHORS = pd.DataFrame({"author": ["red owl"]})


def test_labels_terms_and_options_are_copies():
    corpus = tn.Corpus({"a": "Red foxes", "b": "the owl"}, stop_words="english")
    assert list(corpus.labels) == ["a", "b"]
    assert list(corpus.terms) == ["foxes", "owl", "red"]
    assert list(tn.Corpus(["the jay"], **corpus.options).terms) == ["jay"]
    corpus.options["stop_words"], corpus.labels.name = None, "changed"
    assert (corpus.options["stop_words"], corpus.labels.name) == ("english", None)


def test_query_mask_aligns_by_label():
    table = pd.DataFrame({"y": [1, 2, 3, 4], "text": TEXTS})
    mask = table.y > 2  # noqa: F841
    corpus = tn.Corpus(table.sort_values("y", ascending=False))
    assert list(corpus.query("@mask").labels) == [3, 2]
    assert list(corpus.query("@mask & (y < 4)").labels) == [2]


@pytest.mark.parametrize("container", [pd.DataFrame, pa.table])
def test_reference_requires_its_text_column(container):
    assert list(tn.tfidf(container(BOTH), reference=BODIES).term) == ["fox", "red"]
    assert list(tn.tfidf(container(BOTH), reference=BODIES, text="text").term) == ["frog", "green"]
    with pytest.raises(ValueError, match=r"column 'body'.*'author'"):
        tn.tfidf(container(AUTHORS), reference=BODIES)


def test_vectorizer_requires_its_text_column():
    vectorizer = pickle.loads(pickle.dumps(Vectorizer().fit(BODIES)))
    assert (vectorizer.transform(BOTH) != vectorizer.transform(["red fox"])).nnz == 0
    with pytest.raises(ValueError, match=r"column 'body'.*'author'"):
        vectorizer.transform(AUTHORS)


@pytest.mark.parametrize(
    "make_object", [lambda: tn.Corpus(TEXTS), tn.Weighting, lambda: Vectorizer().fit(TEXTS)]
)
def test_pickle_from_later_release_raises(monkeypatch, make_object):
    with monkeypatch.context() as later:
        later.setattr(validation, "PICKLE_FORMAT_VERSION", validation.PICKLE_FORMAT_VERSION + 1)
        stored = pickle.dumps(make_object())
    with pytest.raises(ValueError, match="by a later release"):
        pickle.loads(stored)


@pytest.mark.parametrize("keys", [[3, 2, 1, 0], list("abcd")])
@pytest.mark.parametrize("layout", ["id", "by"])
@pytest.mark.parametrize("expr", ["@mask", "@mask & (y > 0)", "@mask.to_numpy()"])
def test_query_mask_accepts_document_labels(keys, layout, expr):
    corpus = tn.Corpus(pd.DataFrame({"text": TEXTS, "y": [1, 2, 3, 4], "k": keys}), **{layout: "k"})
    mask = corpus.metadata.y > 2  # noqa: F841
    assert list(corpus.query(expr).metadata.y) == [3, 4]
