"""`match`."""

import inspect
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import tfidf_nb as tn
from tests.analysis.brute_force import (
    BINARY_OPTIONS,
    DOCS,
    THRESHOLDS,
    normalize_dense_rows,
    select_top_pairs,
)

KNOWN = ["Acme Tools Ltd", "Birch Foods", "Apple Inc", "Café Müller"]
NAMES = st.lists(st.text("abc ", max_size=7), max_size=12)


def get_pairs(result):
    result = result.dropna(subset="match")
    return list(zip(result.document, result.match, strict=True))


def rank_equal_texts_first(cosines, docs, known, n, min_similarity):
    """Return the top pairs, breaking ties by equal text and then by equal words."""
    tie_breakers = [[(a == b) + (a.split() == b.split()) for b in known] for a in docs]
    return select_top_pairs(
        cosines + 1e-4 * np.array(tie_breakers) * (cosines > 0), n, min_similarity
    )


def test_match_returns_documented_columns():
    result = tn.match({"x": "ACME tools", "y": "zzz", "z": "cafe muller"}, KNOWN)
    assert " ".join(result) == "document text rank match match_text similarity confidence"
    assert list(result.document) == ["x", "y", "z"]
    assert list(result.match_text.dropna()) == ["Acme Tools Ltd", "Café Müller"]
    assert list(result.iloc[1].isna()) == [False] * 2 + [True] * 5
    assert result.similarity["z"] == 1


@given(NAMES, NAMES, st.integers(1, 4), st.just(0) | THRESHOLDS)
def test_match_equals_scikit_learn(each_search_strategy, docs, known, n, min_similarity):
    docs, known = [*docs, "ab"], ["abc", *known, "abc"]
    settings = {"analyzer": "char_wb", "ngram_range": (3, 3), "sublinear_tf": True}
    # Given every n-gram as its vocabulary, it uses a df of 0 for those that `known` lacks.
    ngrams = TfidfVectorizer(**settings).fit(docs + known).vocabulary_
    model = TfidfVectorizer(**settings, vocabulary=ngrams).fit(known)
    cosines = (model.transform(docs) @ model.transform(known).T).toarray()
    expected = rank_equal_texts_first(cosines, docs, known, n, min_similarity)
    result = tn.match(docs, known, n, min_similarity=min_similarity, clean=False)
    assert get_pairs(result) == expected
    assert list(result.similarity.dropna()) == pytest.approx([cosines[pair] for pair in expected])
    sizes = Counter(i for i, _ in expected)
    assert list(result.document) == [i for i in range(len(docs)) for _ in range(sizes[i] or 1)]
    assert list(result["rank"].dropna()) == [r + 1 for size in sizes.values() for r in range(size)]


@given(DOCS, DOCS, st.integers(1, 4), THRESHOLDS)
def test_match_handles_ties_and_threshold_values(
    each_search_strategy, docs, known, n, min_similarity
):
    docs, known = [*docs, "a b c d"], [*known, "a b c e"]
    query_vectors, known_vectors = (
        normalize_dense_rows([[w in text for w in "abcdef"] for text in side])
        for side in (docs, known)
    )
    result = tn.match(
        docs,
        known,
        n,
        min_similarity=min_similarity,
        weighting=tn.Weighting(**BINARY_OPTIONS),
        characters=None,
    )
    assert get_pairs(result) == rank_equal_texts_first(
        query_vectors @ known_vectors.T, docs, known, n, min_similarity
    )
    assert (result.similarity.dropna() >= min_similarity).all()


@pytest.mark.parametrize("suffix", ["", " Ltd"])
@pytest.mark.parametrize(
    ("query", "expected", "distractor"),
    [
        ("J. P. Morgan", "JP Morgan", "J. Morgan"),
        ("JP Morgan", "J P Morgan", "J. Morgan"),
        ("K-L-M", "KLM", "L & M"),
        ("klm", "K-L-M", "KLMN"),
        ("É. D. F.", "EDF", "D & F"),
        ("Burger Barn", "BurgerBarn", "Burger Hut Barn"),
        ("wal-mart", "WALMART", "Wal Street Mart"),
        ("Price Waterhouse Coopers", "PricewaterhouseCoopers", "Coopers Price Waterhouse Co"),
        ("Burger Barn", "Burger Barn", "BurgerBarn"),
        ("C#", "C#", "C++"),
        ("C Sharp", "C#", "C"),
    ],
)
def test_match_ignores_spacing_of_initials_and_compounds(query, expected, distractor, suffix):
    result = tn.match(query + suffix, [distractor + suffix, expected + suffix])
    assert (result.match[0], result.similarity[0]) == (1, 1)


def test_match_lists_each_candidate_once_with_its_higher_cosine():
    known = ["Burger Hut Barn", "BurgerBarn", "Barn Burger", "Zenith"]
    result = tn.match(["Burger", "Barn", "Burger Barn"], known, 4)
    assert get_pairs(result)[-3:] == [(2, 1), (2, 2), (2, 0)]
    assert list(result.similarity[2] == 1) == [True, True, False]
    assert (result.similarity.drop(2) < 1).all()  # Words of different rows are not joined.


@pytest.mark.parametrize(("query", "name"), [("C#", "C++"), ("$100", "€100"), ("ok 👍", "ok 👎")])
def test_match_counts_symbols(query, name):
    assert tn.match(query, [name]).similarity.fillna(0)[0] < 0.6
    assert tn.match(query, [name], symbols=False).similarity[0] == 1


@pytest.mark.filterwarnings("error::FutureWarning")
def test_match_emits_no_future_warning():
    assert get_pairs(tn.match(["ACME Tools", "?"], [*KNOWN, "?"])) == [(0, 0), (1, 4)]


def test_match_is_independent_of_batch():
    docs = ["Apple Hospitality REIT Inc", "Birch Fods", "Hospitality Tools", "Apple Inc"]
    batch_similarities = tn.match(docs, KNOWN).similarity
    assert list(batch_similarities) == [tn.match(name, KNOWN).similarity[0] for name in docs]
    assert batch_similarities[0] < 0.6 < batch_similarities[3] == 1


@pytest.mark.parametrize(
    ("weighting", "seen", "unseen"),
    [
        ("sublinear", np.log(4 / 2) + 1, np.log(4) + 1),
        ("bm25", np.log(1 + 2.5 / 1.5), np.log(1 + 3.5 / 0.5)),
        # These would divide by 0, so an unseen term counts as one that was seen once.
        ("textbook", 1, 1),
        ("c-tfidf", 1, 1),
        (tn.Weighting(idf="probabilistic"), 1, 1),
        (tn.Weighting(idf=None, norm="pivoted"), 1, 1),
    ],
)
def test_match_counts_unseen_terms_in_norm(weighting, seen, unseen):
    result = tn.match(["fox jay"], ["fox", "owl", "elk"], characters=None, weighting=weighting)
    assert result.similarity[0] == pytest.approx(seen / np.hypot(seen, unseen))


@pytest.mark.parametrize("pruning", [{"max_df": 2}, {"min_df": 2}, {"max_terms": 2}])
def test_match_drops_pruned_terms_from_both_sides(pruning):
    known = ["red fox ltd", "red owl ltd", "elk ltd"]
    assert tn.match("red fox ltd", known, characters=None, **pruning).similarity[0] == 1


def test_match_aligns_stems_with_different_labels():
    result = tn.match(["farming tool"], ["farms tools", "bank"], stem="english")
    assert (result.match[0], result.similarity[0]) == (0, 1)


def test_match_handles_blank_short_and_termless_names(each_search_strategy):
    result = tn.match(["", None, " ", "X", "y", "???", "!"], ["", " ", "x", None, "???", "Xy"])
    assert get_pairs(result) == [(3, 2), (5, 4)]
    assert len(result) == 7


@pytest.mark.parametrize(("docs", "known"), [([], KNOWN), ([""], KNOWN), (["fox"], ["", "?"])])
def test_match_empty_input_returns_missing_match(docs, known):
    result = tn.match(docs, known)
    assert (len(result), get_pairs(result), result.shape[1]) == (len(docs), [], 7)


def test_match_allows_repeated_texts_and_labels():
    docs = pd.Series(["acme", "birch", "acme"], [7, 7, 8])
    known = pd.Series(["Acme", "Birch", "Acme", "Birch Co"], ["a", "b", "c", "b"])
    result = tn.match(docs, known, 2)
    assert get_pairs(result) == [(7, "a"), (7, "c"), (7, "b"), (7, "b"), (8, "a"), (8, "c")]


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index([2**60 + 1, 2**60 + 2]),
        pd.Index([2**60 + 1, 2**60 + 2], dtype="Int64"),
        pd.to_datetime(["2020-01-01", "2020-01-02"]),
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]),
        pd.CategoricalIndex(["a", "b"]),
    ],
)
def test_match_preserves_label_dtype_with_missing_match(labels):
    result = tn.match(["owl", "zzz"], pd.Series(["fox", "owl"], labels))
    assert result.match[0] == labels[1]
    assert pd.isna(result.match[1])


@pytest.mark.parametrize(
    ("query", "known"),
    [
        ("ann.lee@exmple.com", ["bob.ray@example.com", "ann.lee@example.com"]),
        ("www.birchfoods.example", ["https://acme.example/", "https://www.birchfoods.example/"]),
    ],
)
def test_match_compares_addresses(query, known):
    result = tn.match(query, known)
    assert result.match[0] == 1
    assert 0.6 < result.similarity[0] < 1
    assert (result.text[0], result.match_text[0]) == (query, known[1])


@pytest.mark.parametrize(("query", "name"), [("Lodz", "Łódź"), ("AT&amp;T <b>Inc</b>", "AT&T Inc")])
def test_match_ignores_accents_and_markup(query, name):
    assert tn.match(query, [*KNOWN, name]).similarity[0] == 1


@pytest.mark.parametrize("container", [pd.DataFrame, pa.table])
def test_match_applies_column_to_each_table_that_has_it(container):
    registry = container({"code": ["A", "B"], "name": ["Acme", "Birch"], "town": ["Ely", "Rye"]})
    orders = container({"order": [10], "name": ["birch"], "note": ["acme"]})
    assert get_pairs(tn.match(orders, registry, text="name", id="code")) == [(0, "B")]
    assert get_pairs(tn.match(orders, registry, text="name", id="order")) == [(10, 1)]
    assert get_pairs(tn.match(["rye"], registry, text="town")) == [(0, 1)]


@pytest.mark.parametrize("options", [{}, {"characters": 2}, {"stem": "english"}])
def test_match_uses_corpus_options(options):
    docs = ["acme tool", "cafe muler"]
    expected = tn.match(docs, KNOWN, **options)
    assert tn.match(tn.Corpus(docs), tn.Corpus(KNOWN, **options)).equals(expected)


def test_match_truncates_texts_only_in_output():
    start = "é" * 250
    result = tn.match([f"{start} owl"], [f"{start} fox", f"{start} owl"])
    assert (result.match[0], result.text[0], result.match_text[0]) == (1, "é" * 200, "é" * 200)


def test_match_signature_shows_its_defaults():
    parameters = inspect.signature(tn.match).parameters
    assert [parameters[name].default for name in ("characters", "strip_accents")] == [3, True]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"n": 0}, ValueError, "n=0 must be a whole number"),
        ({"n": 0.8}, TypeError, "n=0.8 must be a whole number"),
        ({"min_similarity": 80}, ValueError, "min_similarity=80 must be a number from 0 to 1"),
        ({"min_similarity": "high"}, TypeError, "min_similarity='high'"),
        ({"min_similarty": 0.8}, TypeError, "Did you mean 'min_similarity'"),
        ({"weighting": "sublinar"}, ValueError, "Did you mean 'sublinear'"),
        ({"known": "Acme"}, TypeError, "^known='Acme' is one string"),
        ({"known": None}, TypeError, "^known=None is not a collection"),
        ({"known": [1, 2]}, TypeError, "^known .* no text"),
        ({"known": {"a", "b"}}, TypeError, r"Pass sorted\(known\)"),
        ({"known": []}, ValueError, "known is empty"),
        ({"known": pd.DataFrame({"a": ["x"], "b": ["y"]})}, ValueError, "^In known: Several"),
        ({"docs": [1, 2]}, TypeError, "^docs .* no text"),
        (
            {"known": pd.DataFrame({"name": ["x"], "text": ["y"]}), "text": "nmae"},
            ValueError,
            "Did you mean 'name'",
        ),
        (
            {
                "docs": pd.DataFrame({"text": ["x"]}),
                "known": pd.DataFrame({"id": ["y"]}),
                "id": "idd",
            },
            ValueError,
            "The columns are 'text', 'id'",
        ),
        ({"text": ["name", "city"]}, TypeError, r"on=\['name', 'city'\]"),
        ({"text": ("name", "city")}, TypeError, r"on=\['name', 'city'\]"),
        ({"text": "name"}, ValueError, "text='name' is not a column"),
    ],
)
def test_match_rejects_invalid_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        tn.match(**{"docs": ["acme"], "known": KNOWN, **arguments})


def test_match_accuracy_on_fuzzy_join_benchmark(load):
    accuracies = []
    for _, task in load("match_tasks").groupby("task"):
        known, queries = task[task.side == "known"], task[task.truth.notna()]
        result = tn.match(queries.text, known.set_index("id").text)
        accuracies.append(np.mean(result.match.fillna(-1).to_numpy() == queries.truth.to_numpy()))
    assert np.mean(accuracies) >= 0.695


def test_match_prefers_equal_text_among_ties():
    known = ["USD/EUR", "eur/usd ", "EUR/USD", "A Tutors", "A+ Tutors", "EUR/USD"]
    assert list(tn.match(known, known).match) == [0, 1, 2, 3, 4, 2]
    assert list(tn.match("EUR/USD", known, 4).match) == [2, 5, 1, 0]
    assert list(tn.match(["a+  tutors", "EUR USD"], known).match) == [4, 0]
    assert list(tn.match("ax bx", ["bx ax", "AX BX"], lowercase=False).match) == [0]
