"""`duplicates`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfidf_nb as tn
from tests.analysis.brute_force import BINARY_OPTIONS, DOCS, THRESHOLDS, normalize_dense_rows
from tfidf_nb.backend import representatives

BINARY_WEIGHTING = tn.Weighting(**BINARY_OPTIONS)


def compute_cosines(docs, weighting):
    vectors = normalize_dense_rows(tn.matrix(docs, weighting=weighting))
    cosines = vectors @ vectors.T
    cosines[np.equal.outer(docs, docs) & (np.array(docs) != "")] = 1
    np.fill_diagonal(cosines, 1)
    return cosines


def test_duplicates_returns_documented_columns():
    result = tn.duplicates({"a": "red fox runs", "b": "blue owl", "c": "Red fox runs!"})
    assert result.to_dict("list") == {
        "document": ["a", "b", "c"],
        "text": ["red fox runs", "blue owl", "Red fox runs!"],
        "representative": ["a", "b", "a"],
        "representative_text": ["red fox runs", "blue owl", "red fox runs"],
        "similarity": [1, 1, 1],
        "size": [2, 1, 2],
    }


@given(
    DOCS,
    THRESHOLDS,
    st.sampled_from(["sublinear", "textbook", BINARY_WEIGHTING]),
    st.sampled_from([3, 64]),
)
def test_duplicates_satisfies_documented_invariants(
    each_search_strategy, monkeypatch, docs, min_similarity, weighting, max_neighbors
):
    monkeypatch.setattr(representatives, "MAX_NEIGHBORS", max_neighbors)
    docs = ["a b", "c", *docs, "a b"]
    cosines = compute_cosines(docs, weighting)
    result = tn.duplicates(docs, min_similarity, weighting=weighting)
    assignments, centers = result.representative.to_numpy(), result.representative.unique()
    assert list(result.similarity) == pytest.approx(cosines[result.document, assignments])
    assert (result.similarity >= min_similarity).all()
    assert list(result.similarity) == pytest.approx(cosines[:, centers].max(axis=1))
    assert list(assignments[centers]) == list(centers)
    is_dissimilar = cosines[np.ix_(centers, centers)].round(10) < np.round(min_similarity, 10)
    assert (is_dissimilar | np.eye(len(centers), dtype=bool)).all()
    assert (result[result.text != ""].groupby("text").representative.nunique() == 1).all()
    assert list(result["size"]) == [list(assignments).count(center) for center in assignments]


@given(DOCS, THRESHOLDS, st.sampled_from(["sublinear", BINARY_WEIGHTING]))
def test_duplicates_equals_brute_force(each_search_strategy, docs, min_similarity, weighting):
    docs = ["a b", "c", *docs]
    cosines = compute_cosines(docs, weighting)
    is_similar = cosines.round(10) >= np.round(min_similarity, 10)
    centers = []
    for row in np.argsort(-(cosines * is_similar).sum(axis=1).round(9), kind="stable"):
        if not is_similar[row, centers].any():
            centers.append(row)
    expected = [centers[row.round(10).argmax()] for row in cosines[:, centers]]
    assert list(tn.duplicates(docs, min_similarity, weighting=weighting).representative) == expected


def test_duplicates_does_not_chain_groups():
    docs = [" ".join("abcdefghi"[start : start + 5]) for start in range(5)]
    assert list(tn.duplicates(docs[:3], weighting=BINARY_WEIGHTING).representative) == [1, 1, 1]
    assert list(tn.duplicates(docs, weighting=BINARY_WEIGHTING).representative) == [1, 1, 1, 3, 3]


def test_duplicates_selects_most_frequent_variant():
    names = ["Birch Foods Limted", "Birch Foods Limited", "Birch Foods Limited", "Acme"]
    assert list(tn.duplicates(names, 0.7, characters=3).representative) == [1, 1, 1, 3]


def test_duplicates_selects_medoid_of_dense_cluster(each_search_strategy):
    templates = [" ".join(f"{letter}{i}" for i in range(40)) for letter in "ab"]
    docs = [f"{template} x{n}{template[0]}" for n in range(100) for template in templates]
    result = tn.duplicates(docs + templates)
    assert list(result.representative) == [200, 201] * 101


@pytest.mark.parametrize("weighting", ["sublinear", "textbook"])
@pytest.mark.parametrize(
    ("docs", "expected"),
    [
        (["", "?!", "fox", "?!", None, "...", "the", "the", "of"], [0, 1, 2, 1, 4, 5, 6, 6, 8]),
        (["?", "!", "?"], [0, 1, 0]),
        (["", None, " ", "  ", "\n", "?"], [0, 1, 2, 3, 4, 5]),
        (["red fox"] * 3, [0, 0, 0]),
        ([["red", "fox"], [], ["red", "fox"], []], [0, 1, 0, 3]),
        (["fox"], [0]),
        ([], []),
    ],
)
def test_duplicates_groups_equal_texts_without_terms(docs, expected, weighting):
    result = tn.duplicates(docs, weighting=weighting, stop_words="english")
    assert list(result.representative) == expected
    assert (result.similarity == 1).all()


@pytest.mark.parametrize("options", [{}, {"characters": 3}])
@pytest.mark.parametrize("blank", [None, np.nan, "", " \t", "\xa0", "\u200b", "&nbsp;", "<p></p>"])
def test_duplicates_keeps_each_blank_row_alone(each_search_strategy, blank, options):
    result = tn.duplicates(pd.Series([blank, "Acme", blank, "acme", blank]), **options)
    assert list(result.representative) == [0, 1, 2, 1, 4]
    assert list(result["size"]) == [1, 2, 1, 2, 1]
    assert list(tn.duplicates(["", "", ""], **options).representative) == [0, 1, 2]


@pytest.mark.parametrize("options", [{}, {"characters": 3}])
@pytest.mark.parametrize(
    "docs",
    [
        ["Senior C++ developer", "Senior C# developer"],
        ["Senior C developer", "Senior C# developer"],
        ["great 👍", "great 👎"],
        ["🇫🇷 team", "🇩🇪 team"],
        ["$100", "€100"],
        ["&pound;100", "100"],
        ["5% off", "$5 off"],
        ["type A+", "type A-"],
        ["-5 C", "5 C"],
        ["age <18", "age >18"],
        ["x ≤ y", "x ≥ y"],
        ["sales ↑", "sales ↓"],
    ],
)
def test_duplicates_separates_texts_that_differ_in_a_symbol(docs, options):
    assert list(tn.duplicates(docs, **options).representative) == [0, 1]


@pytest.mark.parametrize("container", [list, tn.Corpus])
@pytest.mark.parametrize(
    "docs",
    [
        ["Café Müller", "Cafe Muller"],
        ["Acme® Tools™", "Acme | Tools"],
        ["&pound;100", "£ 100"],
        ["＄100", "100$"],
        ["<b>5%</b> off", "5 % off"],
        ["great👍", "Great 👍"],
        ["COVID-19", "covid 19"],
    ],
)
def test_duplicates_ignores_accents_decoration_and_spacing(container, docs):
    assert list(tn.duplicates(container(docs), 1).representative) == [0, 0]


def test_duplicates_options_override_defaults():
    assert list(tn.duplicates(["café", "cafe"], strip_accents=False).representative) == [0, 1]
    assert list(tn.duplicates(["$100 👍", "€100"], symbols=False).representative) == [0, 0]


def test_duplicates_handles_single_letter_names():
    assert list(tn.duplicates(["A", "b", "a", "ab"], characters=3).representative) == [0, 1, 0, 3]


@pytest.mark.parametrize("container", [list, tn.Corpus])
@pytest.mark.parametrize(
    "address",
    ["{}@a.example", "mailto:a+@{}.example", "https://a.example/{}", "WWW.{}.example", "t.co/{}"],
)
def test_duplicates_separates_texts_that_differ_in_an_address(container, address):
    docs = [f"see {address.format(name)}" for name in ("ann", "bob", "ANN")]
    result = tn.duplicates(container(docs), 0.95)
    assert (list(result.representative), list(result.text)) == ([0, 1, 0], docs)


def test_duplicates_ignores_markup():
    docs = ['Salt &amp; <a href="https://www.example.com/x">vinegar</a><br />', "salt & vinegar"]
    assert list(tn.duplicates(docs, 1).representative) == [0, 0]


def test_duplicates_joins_rows_with_by():
    table = pd.DataFrame({"g": list("abcab"), "text": ["red", "fox", "owl", "fox", "red"]})
    result = tn.duplicates(table, by="g")
    assert list(result.text) == ["red fox", "fox red", "owl"]
    assert list(result.representative) == ["a", "a", "c"]


def test_duplicates_truncates_texts_only_in_output():
    result = tn.duplicates(["?" * 300, "?" * 301, "?" * 300 + " owl"])
    assert (list(result.representative), set(result.text)) == ([0, 1, 2], {"?" * 200})


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"min_similarity": 0}, ValueError, "Use a number above 0"),
        ({"min_similarity": 80}, ValueError, "min_similarity=80 must be a number from 0 to 1"),
        ({"min_similarity": ["a"]}, TypeError, r"min_similarity=\['a'\]"),
        ({"text": ["name", "city"]}, TypeError, r"on=\['name', 'city'\]"),
        ({"charcters": 3}, TypeError, "Did you mean 'characters'"),
        # Labels identify groups, so a repeated label would merge two groups.
        ({"docs": pd.Series(["fox", "owl"], [1, 1])}, ValueError, r"reset_index\(drop=True\)"),
    ],
)
def test_duplicates_rejects_invalid_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        tn.duplicates(**{"docs": ["fox", "owl"], **arguments})
