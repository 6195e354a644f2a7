"""Pickles of earlier releases open, and give the results that those releases gave."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone

import tfidf_nb as tn
from tests.stored.write import NEW, TABLE, WEB, WORLD, compute_results

STORED = Path(__file__).parent / "stored"
# scikit-learn warns of every estimator that another version of it pickled.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load_pickle(name, release="0.1.0"):
    return pickle.loads((STORED / release / f"{name}.pickle").read_bytes())


def assert_release_results(stored, name, release="0.1.0"):
    expected = json.loads((STORED / release / "results.json").read_text("utf-8"))[name]
    actual = compute_results(stored)
    assert [label for label, _ in actual] == [label for label, _ in expected]
    assert [value for _, value in actual] == pytest.approx([value for _, value in expected], 1e-12)


@pytest.mark.usefixtures("each_backend")
@pytest.mark.parametrize(
    ("release", "name"),
    [(path.parent.name, path.stem) for path in sorted(STORED.glob("*/*.pickle"))],
)
def test_pickle_gives_results_of_its_release(release, name):
    stored = load_pickle(name, release)
    assert_release_results(stored, name, release)
    assert_release_results(pickle.loads(pickle.dumps(stored)), name, release)


@pytest.mark.parametrize("release", [path.parent.name for path in sorted(STORED.glob("*/*.json"))])
def test_pickle_keeps_all_metadata(release):
    expected = TABLE.drop(columns="body").set_index("name").drop("c")
    actual = load_pickle("corpus_table", release).metadata
    pd.testing.assert_frame_equal(
        actual.astype(object),
        expected.astype(object),
        check_index_type=False,
        check_column_type=False,
    )


def test_added_text_uses_stored_options():
    corpus = load_pickle("corpus_list").drop([7]).add(WORLD[3:])
    assert_release_results(corpus, "corpus_list")
    counts = tn.matrix(corpus.add(NEW), values="count")
    assert counts.loc[8, ["b", "amp", "broke.battery", "_very_"]].tolist() == [2, 1, 1, 1]


def test_cloned_vectorizer_fits_same_model():
    assert_release_results(
        clone(load_pickle("vectorizer_default")).fit(WEB + WORLD), "vectorizer_default"
    )
