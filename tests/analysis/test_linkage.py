"""`match` and `duplicates` with `on=`, `weights=`, `block=` and `unique=`, and the confidence."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import tfidf_nb as tn
from tfidf_nb.scoring import linkage

REGISTRY = pd.DataFrame(
    {
        "name": ["Acme Tools", "Acme Tools", "Birch Foods", "Cole Motors"],
        "city": ["Leeds", "York", "Hull", "Leeds"],
    },
    index=["R1", "R2", "R3", "R4"],
)
COLUMNS = ["name", "city"]


def generate_words(rng, count, length):
    return ["".join(letters) for letters in rng.choice(list("abcdefghij"), (count, length))]


def generate_tables(row_count=200):
    """Return two tables whose rows correspond: by a name with a typo and a city, not by a note."""
    rng = np.random.default_rng(0)
    cities = rng.choice(generate_words(rng, 8, 6), row_count)
    known = pd.DataFrame({"name": generate_words(rng, row_count, 10), "city": cities})
    docs = known.assign(name=known.name.str.slice_replace(4, 5, "z"))
    return [table.assign(note=generate_words(rng, row_count, 30)) for table in (docs, known)]


def compute_cosines(queries, known):
    settings = {"analyzer": "char_wb", "ngram_range": (3, 3), "sublinear_tf": True}
    terms = TfidfVectorizer(**settings).fit([*queries, *known]).vocabulary_
    model = TfidfVectorizer(**settings, vocabulary=terms).fit(known)
    return (model.transform(queries) @ model.transform(known).T).toarray()


def get_matches(result):
    return [None if pd.isna(label) else label for label in result.match]


def test_match_on_returns_fields_and_weights():
    orders = pd.DataFrame({"supplier": ["ACME Tools", "zzz"], "town": ["York", None]}, index=[7, 7])
    on = {"supplier": "name", "town": "city"}
    result = tn.match(orders, REGISTRY, on=on, weights={"town": 1, "supplier": 3})
    assert result.drop(columns="confidence").iloc[0].to_dict() == {
        "document": 7,
        "text": "ACME Tools | York",
        "rank": 1,
        "match": "R2",
        "match_text": "Acme Tools | York",
        "similarity": 1,
        "text_supplier": "ACME Tools",
        "match_text_supplier": "Acme Tools",
        "similarity_supplier": 1,
        "text_town": "York",
        "match_text_town": "York",
        "similarity_town": 1,
    }
    assert list(result.index) == [7, 7]
    assert list(result.iloc[1].dropna().index) == ["document", "text", "text_supplier"]
    weights = result.dropna().sort_values("confidence").attrs["weights"]
    assert weights == {"supplier": 0.75, "town": 0.25}


def test_match_on_equals_brute_force(each_backend):
    docs, known = generate_tables()
    name, city = (compute_cosines(docs[column], known[column]) for column in COLUMNS)
    expected = 0.75 * name + 0.25 * city
    result = tn.match(docs, known, 3, on=COLUMNS, weights=[3, 1])
    pairs = result.document.to_numpy(), result.match.to_numpy(int)
    assert list(result.similarity) == pytest.approx(-np.sort(-expected)[:, :3].ravel())
    assert list(result.similarity) == pytest.approx(expected[pairs])
    assert list(result.similarity_name) == pytest.approx(name[pairs])
    assert list(result.similarity_city) == pytest.approx(city[pairs])


def test_match_on_one_column_equals_text():
    docs, known = generate_tables()
    expected = tn.match(docs, known, 30, text="name")
    result = tn.match(docs, known, 30, on="name")
    pd.testing.assert_frame_equal(result[list(expected)], expected)
    assert list(result.similarity_name) == list(expected.similarity)


def test_match_on_joins_compounds():
    docs = pd.DataFrame({"name": ["Burger Barn"], "city": ["Ely"]})
    known = pd.DataFrame({"name": ["Burger Hut Barn", "BurgerBarn"], "city": "Ely"})
    assert tn.match(docs, known, on=COLUMNS).loc[0, ["match", "similarity"]].tolist() == [1, 1]


def test_learned_weights_ignore_noise_and_row_order():
    docs, known = generate_tables()
    result = tn.match(docs, known, on=list(docs))
    weights = result.attrs["weights"]
    assert weights["note"] < 0.15 < 0.5 < weights["name"]
    assert sum(weights.values()) == pytest.approx(1)
    assert list(result.match) == list(docs.index)
    reordered = tn.match(docs[::-1], known[::-1], on=list(docs)[::-1])[::-1]
    assert reordered.attrs["weights"] == pytest.approx(weights)
    assert list(reordered.confidence) == pytest.approx(list(result.confidence))
    repeated = tn.match(docs, known, on=list(docs), weights=weights)
    assert list(repeated.similarity) == pytest.approx(list(result.similarity))


def test_learned_weights_favor_longer_field_in_small_table():
    docs = pd.DataFrame({"name": ["Acme Tools"], "city": ["Hull"]})
    assert list(tn.match(docs, REGISTRY[:3], on=COLUMNS).match_text_name) == ["Acme Tools"]


def test_match_on_unrelated_tables_has_no_confident_match():
    docs, known = generate_tables()
    assert tn.match(docs[:100], known[100:], on=list(docs)).confidence.max() < 0.5


def test_match_on_finds_rows_whose_values_are_all_common(monkeypatch):
    monkeypatch.setattr(linkage, "TOTAL_POSTINGS", 0)
    monkeypatch.setattr(linkage, "MIN_QUERY_POSTINGS", 5)
    words = generate_words(np.random.default_rng(0), 30, 8)
    known = pd.MultiIndex.from_product([words, words], names=COLUMNS).to_frame(index=False)
    docs = known.apply(lambda column: column.str.upper())
    assert list(tn.match(docs, known, on=COLUMNS).match) == list(known.index)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, "", "  "])
def test_missing_value_ranks_between_agreement_and_disagreement(missing):
    known = pd.DataFrame({"name": "Acme Tools", "city": ["York", missing, "Leeds"]})
    for name in ("Acme Tools", "Acme Tool"):
        result = tn.match(pd.DataFrame({"name": [name], "city": "Leeds"}), known, 3, on=COLUMNS)
        assert list(result.match) == [2, 1, 0]
        assert list(result.similarity_city.isna()) == [False, True, False]
        assert result.similarity.iloc[1] == pytest.approx(result.similarity_name.iloc[1])


def test_common_value_alone_is_no_match():
    docs, known = generate_tables()
    known.loc[:29, "name"] = None
    result = tn.match(docs[30:], known, on=COLUMNS)
    assert list(result.match) == list(docs.index[30:])
    assert set(tn.duplicates(known, on=COLUMNS)["size"]) == {1}


def test_number_similarity_follows_formula():
    # The median gap is 10 and the range is 70, so the scale is log(1 + 7).
    docs, known = pd.DataFrame({"price": [110, 240]}), pd.DataFrame({"price": [100, 110, 120, 170]})
    result = tn.match(docs, known, 2, on="price")
    assert list(result.match) == [1, 0, 3, 2]
    assert list(result.similarity) == pytest.approx(np.exp(-2 * np.log([1, 2, 8, 13]) / np.log(8)))


DATES = pd.to_datetime(["2019-01-20", "2020-01-01", "2019-12-25"])


@pytest.mark.parametrize(
    ("query", "values"),
    [
        (999, [199, 1000, 990]),
        ("1998", ["998.0", "1998.0", "1999.0"]),
        (2134, ["92134", "02134", "02135"]),
        (Decimal("9.99"), [99.9, 10.0, 9.0]),
        (-1e-7, [5e-7, -1.1e-7, 1e-7]),
        (pd.Timestamp("2019-12-31"), DATES),
        (datetime.date(2019, 12, 31), DATES),
        ("31/12/2019", DATES),
        ("31 December 2019", DATES.strftime("%Y-%m-%d")),
        (pd.Timestamp("2020-01-01 09:00", tz="Asia/Tokyo"), DATES.tz_localize("UTC")),
    ],
)
def test_match_on_ranks_numbers_and_dates_by_difference(query, values):
    docs = pd.DataFrame({"name": "Acme", "value": [query, None]})
    known = pd.DataFrame({"name": "Acme", "value": values})
    result = tn.match(docs, known, 3, on=["name", "value"])
    assert list(result.match[0]) == [1, 2, 0]
    assert result.similarity_value[1].isna().all()


@pytest.mark.parametrize(
    "values",
    [
        [True, False],
        pd.Categorical(["x1", "y2"]),
        pd.array([2**60, 2**60 + 1]),
        ["1965-13-45", "1971-02-03"],
        pd.to_timedelta([1, 2], "D"),
        pd.period_range("2020-01", periods=2, freq="M"),
        pd.array([1.5, 2.5], "float64[pyarrow]"),
        pd.array(DATES[:2].date, "date32[pyarrow]"),
    ],
)
def test_match_on_distinguishes_values_of_any_dtype(values):
    table = pd.DataFrame({"name": "Acme", 0: values})
    result = tn.match(table, table, on=["name", 0])
    assert (list(result.match), list(result.similarity_0)) == ([0, 1], [1, 1])


@pytest.mark.parametrize(
    ("values", "other_values"),
    [(None, None), (np.nan, 5), (5, None), (5, 6), ("?", 5), (pd.NaT, DATES[0]), (DATES[0], None)],
)
def test_constant_or_empty_column_changes_no_match(values, other_values):
    docs, known = REGISTRY.assign(extra=values), REGISTRY.assign(extra=other_values)
    assert list(tn.match(docs, known, on=list(docs)).match) == list(REGISTRY.index)


@pytest.mark.parametrize("convert", [pa.table, lambda table: tn.Corpus(table, text="name")])
def test_on_accepts_other_tables(convert):
    table = convert(REGISTRY.reset_index(names="code"))
    assert list(tn.match(table, table, on=COLUMNS, id="code").match) == list(REGISTRY.index)
    assert list(tn.duplicates(table, on=COLUMNS).representative) == [0, 1, 2, 3]


def test_on_accepts_empty_and_blank_tables():
    assert list(tn.match(REGISTRY[:0], REGISTRY, on=COLUMNS))[-1] == "similarity_city"
    assert len(tn.duplicates(REGISTRY[:0], on=COLUMNS)) == 0
    blank = REGISTRY.assign(name=None, city="")
    assert get_matches(tn.match(blank, REGISTRY, on=COLUMNS)) == [None] * 4
    assert get_matches(tn.match(REGISTRY, blank, on=COLUMNS)) == [None] * 4
    assert list(tn.duplicates(blank, on=COLUMNS)["size"]) == [1] * 4


@pytest.mark.parametrize("selection", [{"text": "name"}, {"on": "name"}, {"on": ["name", "name2"]}])
def test_block_restricts_matches_and_groups(selection):
    docs = pd.DataFrame(
        {"name": "Acme Tools", "town": ["York", "Ely", None, "Leeds", None, "York"]}
    )
    docs, known = (table.assign(name2=table.name) for table in (docs, REGISTRY))
    result = tn.match(docs, known, block={"town": "city"}, **selection)
    assert get_matches(result) == ["R2", None, None, "R1", None, "R2"]
    assert list(tn.duplicates(docs, block="town", **selection).representative) == [0, 1, 2, 3, 4, 0]
    assert (
        get_matches(tn.match(docs[1:3], known, block={"town": "city"}, **selection)) == [None] * 2
    )


def test_block_on_one_column_equals_brute_force(each_search_strategy):
    docs, known = generate_tables()
    docs["city"] = docs.city[::-1].to_numpy()
    is_equal = docs.city.to_numpy()[:, None] == known.city.to_numpy()
    expected = (compute_cosines(docs.name, known.name) * is_equal).max(axis=1)
    result = tn.match(docs, known, text="name", block="city")
    assert list(result.similarity.fillna(0)) == pytest.approx(expected)


def test_block_compares_numbers_across_dtypes():
    known = pd.DataFrame({"name": "Acme", "zip": [*(f"0{i}" for i in range(20)), "12a"]})
    docs = pd.DataFrame({"name": "Acme", "zip": [7.0, np.nan, 30.0]})
    assert get_matches(tn.match(docs, known, on="name", block=["zip", "name"])) == [7, None, None]
    known["zip"] = [*np.arange(20) / 2, "12a"]
    assert list(tn.match(known, known, on="name", block="zip").match) == list(known.index)


def test_unique_gives_each_label_to_its_most_similar_row():
    docs = ["Acme Tool", "Acme Tools", "Acme Tools Co"]
    known = pd.Series(["Acme Tools", "ACME TOOLS", "Acme Tools Company"], ["a", "a", "b"])
    assert get_matches(tn.match(docs, known, unique=True)) == [None, "a", "b"]
    result = tn.match(REGISTRY.iloc[[0, 0]], REGISTRY, on=COLUMNS, weights=[2, 1], unique=True)
    assert get_matches(result) == ["R1", "R2"]


def test_confidence_is_low_for_ties_and_weak_matches():
    result = tn.match(["Birch Foods", "Acme Tools", "Colander"], REGISTRY.name)
    assert list(result.confidence > 0.5) == [True, False, False]
    result = tn.match(["Birch Foods", "Acme Tools"], REGISTRY.name, min_confidence=0.5)
    assert get_matches(result) == ["R3", None]


def test_confidence_ignores_aliases_copies_and_n():
    known = pd.Series(["Acme Tools", "ACME TOOLS", "Acme Tools.", "Birch Foods"], [*"aaab"])
    result = tn.match(["Acme Tools", "Acme Tools", "Birch Foods"], known)
    assert result.confidence.nunique() == 1
    docs, known = generate_tables()
    first, several = (tn.match(docs.name, known.name, n) for n in (1, 5))
    assert list(first.confidence) == list(several.confidence[several["rank"] == 1])


def test_confidence_penalizes_rivals_unless_batch_is_many_to_one():
    names = generate_tables()[1].name
    variants = pd.Series([f"{name} co" for name in names])
    assert tn.match(variants[:1], names).confidence.iloc[0] > 0.8
    assert tn.match([variants[0], *names], names).confidence[0] < 0.2
    assert tn.match([*variants, *names], names).confidence.min() > 0.5


def test_duplicates_on_satisfies_documented_invariants(each_backend):
    table = pd.concat(generate_tables(100), ignore_index=True)
    table = pd.concat([table, table[:50]], ignore_index=True)
    name, city = (compute_cosines(table[column], table[column]) for column in COLUMNS)
    expected = (name + city) / 2
    result = tn.duplicates(table, 0.6, on=COLUMNS, weights=[1, 1])
    centers = result.representative.unique()
    assert list(result.similarity) == pytest.approx(
        expected[result.document, result.representative]
    )
    assert list(result.similarity) == pytest.approx(expected[:, centers].max(axis=1))
    assert result.similarity.min() >= 0.6
    assert (expected[np.ix_(centers, centers)] >= 0.6).sum() == len(centers)


def test_duplicates_on_keeps_large_group_together():
    names = [f"Chicago Youth Centers Centro Nuestro {i}" for i in range(300)]
    result = tn.duplicates(pd.DataFrame({"name": names, "city": "Chicago"}), 0.3, on=COLUMNS)
    assert set(result["size"]) == {300}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"on": ["nmae"]}, ValueError, "In docs, on='nmae' is not a column. Did you mean 'name'"),
        ({"on": {"name": "town"}}, ValueError, "In known, on='town' is not a column"),
        ({"on": []}, ValueError, r"on=\[\] names no column"),
        ({"docs": ["Acme"]}, ValueError, "In docs, on='name' is not a column"),
        ({"docs": REGISTRY[["name", "name"]]}, ValueError, "more than one column called 'name'"),
        ({"known": "Acme"}, ValueError, "In known, on='name' is not a column"),
        ({"known": REGISTRY[:0]}, ValueError, "known is empty"),
        ({"text": "name"}, TypeError, "omit text="),
        ({"by": "city"}, TypeError, "omit by="),
        ({"block": "zip"}, ValueError, "In docs, block='zip' is not a column"),
        ({"weights": {"name": 1}}, ValueError, "one number for each column"),
        ({"weights": [1, 2, 3]}, ValueError, "one number for each column"),
        ({"weights": [1, -1]}, ValueError, r"weights\['city'\]=-1 must be a number"),
        ({"weights": [0, 0]}, ValueError, "must have a number above 0"),
        ({"weights": [1], "on": None}, ValueError, "needs on="),
        ({"unique": "yes"}, TypeError, "unique='yes' must be True or False"),
        ({"unique": True, "n": 2}, ValueError, "n=2 must be 1"),
        ({"min_confidence": 50}, ValueError, "min_confidence=50 must be a number from 0 to 1"),
        ({"docs": REGISTRY.assign(city=DATES[0])}, ValueError, "'city' has dates in one table"),
    ],
)
def test_match_on_rejects_invalid_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        tn.match(**{"docs": REGISTRY, "known": REGISTRY, "on": COLUMNS, **arguments})


def test_match_on_reaches_f1_on_public_tasks(load):
    scores = []
    for name in ("abt_buy", "amazon_google", "dblp_acm", "imdb_tmdb"):
        table = load(f"linkage_{name}")
        docs, known = table[table.side == "query"], table[table.side == "known"]
        on = table.columns.drop(["side", "id", "truth"])
        result = tn.match(docs, known, on=on, id="id", min_confidence=0.5)
        scores.append(
            2 * (result.match == docs.truth).sum() / (result.match.count() + docs.truth.count())
        )
    assert np.mean(scores) >= 0.84


def test_duplicates_on_reaches_f1_on_childcare(load):
    sites = load("linkage_childcare")
    sites["group"] = tn.duplicates(sites, on=["name", "address", "zip", "phone"]).representative
    sizes = [sites.value_counts(keys) for keys in (["group", "truth"], ["group"], ["truth"])]
    correct_count, predicted_count, true_count = (size @ (size - 1) for size in sizes)
    assert 2 * correct_count / (predicted_count + true_count) >= 0.88


def generate_people(row_count, city_count):
    """Return distinct people, of whom the last tenth have no name."""
    rng = np.random.default_rng(0)
    words = ["".join(row) for row in rng.choice(list("abcdefghilmnoprstu"), (3 * row_count, 6))]
    names = [f"{first} {last}" for first, last in zip(words[::3], words[1::3], strict=True)]
    cities = rng.choice(words[2::3][:city_count], row_count)
    table = pd.DataFrame({"name": names, "city": cities})
    table.loc[row_count * 9 // 10 :, "name"] = None
    return table


@pytest.mark.parametrize("city_count", [20, 100, 200])
def test_duplicates_nameless_row_does_not_replace_named_rows(city_count):
    groups = tn.duplicates(generate_people(200, city_count), on=["name", "city"])
    assert groups.representative[:180].tolist() == list(range(180))


@pytest.mark.parametrize("city_count", [20, 100, 200])
def test_match_misspelled_name_outranks_nameless_row(city_count):
    known = generate_people(200, city_count)
    queries = known[:100].assign(name=known.name[:100].str[:-1] + "x")
    assert tn.match(queries, known, on=["name", "city"]).match.tolist() == list(range(100))


def test_match_nameless_row_loses_in_two_row_table():
    known = pd.DataFrame({"name": [None, "Ann Smith"], "city": ["Paris", "Paris"]})
    query = pd.DataFrame({"name": ["Ann Smyth"], "city": ["Paris"]})
    assert tn.match(query, known, on=["name", "city"]).match.tolist() == [1]
