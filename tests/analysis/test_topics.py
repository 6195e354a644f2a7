import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

import tfidf_nb as tn
from tests.analysis.themes import generate_themed_texts
from tfidf_nb.backend import csr
from tfidf_nb.clustering import clusters, neighbor_graph

NOTES = [
    "The parcel came late",
    "The battery died",
    "A late parcel",
    "Its battery is weak",
    "My parcel is lost",
]


def is_same_partition(result, expected):
    return pd.factorize(result.topic)[0].tolist() == pd.factorize(np.asarray(expected))[0].tolist()


def get_topic_names(result):
    return result.topic.cat.categories.tolist()


def test_table_has_row_per_document_and_topics_by_size():
    result = tn.topics(dict(zip("vwxyz", NOTES, strict=True)), 2)
    assert result.columns.tolist() == ["document", "topic", "similarity", "size"]
    assert result.document.tolist() == list("vwxyz")
    assert result.topic.cat.ordered
    assert result.topic.cat.codes.tolist() == [0, 1, 0, 1, 0]
    assert result["size"].tolist() == [3, 2, 3, 2, 3]
    assert get_topic_names(result)[0].startswith("parcel, late, ")
    assert set(get_topic_names(result)[1].split(", ")) == {"battery", "died", "weak"}


@pytest.mark.parametrize("dense", [0, 10**6])
def test_similarity_matches_sklearn_centroid_cosine(each_backend, monkeypatch, dense):
    monkeypatch.setattr(clusters, "_MAX_DENSE_SIZE", dense)
    monkeypatch.setattr(csr, "BATCH_SIZE", 50)
    texts = [
        f"{text} {text[:7]}"
        for text in generate_themed_texts(3, 20, filler=["the", "of", "ox", "my"])[0]
    ]
    result = tn.topics(texts, 3)
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()
    centroids = pd.DataFrame(vectors).groupby(result.topic.cat.codes).transform("mean").to_numpy()
    expected = (vectors * centroids).sum(axis=1) / np.linalg.norm(centroids, axis=1)
    assert result.similarity.to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("filler", [(), ("good", "thing", "item", "really", "nice", "got")])
@pytest.mark.parametrize(("n", "size"), [(2, 3), (3, 2), (3, 4), (5, 10), (12, 5), (30, 25)])
def test_planted_themes_are_recovered_for_any_seed(n, size, filler):
    for seed in range(4):
        texts, themes = generate_themed_texts(n, size, seed, filler if size > 4 else ())
        assert is_same_partition(tn.topics(texts, n, seed=seed), themes), seed


def test_unsampled_documents_join_their_theme(monkeypatch):
    monkeypatch.setattr(neighbor_graph, "MAX_GRAPH_NODES", 60)
    texts, themes = generate_themed_texts(4, 100)
    result = tn.topics([*texts, "unheard"], 4)
    assert is_same_partition(result[:-1], themes)
    assert result.topic.notna().all()


def test_document_without_terms_has_missing_topic():
    result = tn.topics(["", *NOTES, None, "of the", "?!"], 2, stop_words="english")
    assert result["size"].tolist() == [0, 3, 2, 3, 2, 3, 0, 0, 0]
    assert result.topic.isna().tolist() == (result["size"] == 0).tolist()
    assert result.similarity.isna().tolist() == (result["size"] == 0).tolist()


def test_topic_count_is_limited_by_distinct_documents():
    result = tn.topics(["red fox"] * 500 + ["blue owl"] * 700 + ["The red fox!"])
    assert result.topic.value_counts().to_dict() == {"blue, owl": 700, "fox, red": 501}
    assert tn.topics(tn.datasets.fox(), 500).topic.nunique() == 5
    assert tn.topics(["alone"]).to_numpy().tolist() == [[0, "alone", 1.0, 1]]


def test_many_copies_form_separate_topic():
    texts, themes = generate_themed_texts(3, 30)
    assert is_same_partition(tn.topics(texts + ["too expensive"] * 5000, 4), [*themes, *[9] * 5000])


def test_few_copies_do_not_name_topic():
    texts = generate_themed_texts(2, 200)[0] + ["h0x a0x faucet drip leak"] * 90
    assert not any("faucet" in name for name in get_topic_names(tn.topics(texts, 2)))


@pytest.mark.parametrize("size", [4, 300])
def test_disjoint_documents_are_partitioned(size):
    result = tn.topics([f"a{i}x b{i}x" for i in range(size)], 3)
    assert result.topic.notna().all()
    assert result.topic.nunique() == 3


def test_connected_components_are_not_split():
    texts, themes = generate_themed_texts(9, 12)
    for seed in range(8):
        result = tn.topics(texts, 3, seed=seed)
        assert result.topic.nunique() == 3
        assert (result.topic.groupby(themes).nunique() == 1).all()


def test_single_topic_is_named_by_top_terms():
    assert get_topic_names(tn.topics(NOTES, 1))[0].split(", ")[0] in ("parcel", "battery")


@pytest.mark.parametrize("options", [{}, {"lowercase": False}, {"ngrams": (1, 2)}])
@pytest.mark.parametrize(
    ("texts", "subjects"),
    [
        (["She has her dog", "She and her dog", "It is my tea", "It was my tea"], ["dog", "tea"]),
        (["Er hat den Hund", "Er und der Hund", "Es ist ein Tee", "Es war Tee"], ["hund", "tee"]),
        (["She has her dog", "She and the dog", "Es ist ein Tee", "Es war Tee"], ["dog", "tee"]),
    ],
)
def test_names_exclude_function_words(texts, subjects, options):
    result = tn.topics(texts, 2, **options)
    for name, subject in zip(result.topic[::2], subjects, strict=True):
        assert all(subject in term for term in name.lower().split(", "))


def test_empty_stop_list_keeps_function_words():
    assert get_topic_names(tn.topics(["the the fox"])) == ["fox"]
    assert get_topic_names(tn.topics(["the the fox"], stop_words=[])) == ["the, fox"]


def test_foreign_stop_word_can_name_topic():
    texts = ["the war of the north and the south, as it was and as it is to all"] * 3
    assert "war" in get_topic_names(tn.topics(texts))[0]
    assert get_topic_names(tn.topics(["dog food", "dog bowl", "dog lead"], 1))[0].startswith(
        "dog, "
    )


def test_names_fall_back_to_function_words_and_numbers():
    result = tn.topics(["it is", "12 34", "fox 56"], outliers=False)
    assert result.topic.tolist() == ["is, it", "12, 34", "fox"]


def test_name_excludes_inflected_variants():
    [name] = get_topic_names(tn.topics(["dog dog dog dog dogs dogs dogs card card cart"]))
    assert name == "dog, card, cart"


def test_name_excludes_ordinals_decades_and_possessives():
    text = "92d 1970s 11th " * 5 + "iraq's " * 4 + "iraqi " * 3 + "war war oil"
    assert get_topic_names(tn.topics([text])) == ["iraq's, war, oil"]


def test_names_are_unique():
    result = tn.topics(["ox ox elk emu gnu", "ox elk elk emu gnu", "ox elk emu emu gnu"])
    assert len({frozenset(name.split(", ")) for name in get_topic_names(result)}) == 3
    first, second = get_topic_names(tn.topics(["ox ox ox elk", "ox ox elk"]))
    assert {first, second.removesuffix(" (2)")} == {"ox, elk", "elk, ox"}
    assert second.endswith(" (2)")


def test_result_is_independent_of_backend_and_threads(paragraphs, use_backend, monkeypatch):
    tables = []
    for backend, threads in [("numpy", 1), ("numpy", 2), ("compiled", 2)]:
        use_backend(backend)
        monkeypatch.setenv("TFIDF_NB_THREADS", str(threads))
        with threadpool_limits(threads):
            tables.append(tn.topics(paragraphs, 8, seed=3))
    assert tables[0].equals(tables[1])
    assert tables[0].equals(tables[2])
    assert not tables[0].equals(tn.topics(paragraphs, 8, seed=4))


def test_mutating_result_does_not_change_cache():
    corpus = tn.Corpus(NOTES)
    result = tn.topics(corpus, 2)
    before = result.copy()
    result.iloc[0, 1:] = result.iloc[1, 1:]
    assert tn.topics(corpus, 2).equals(before)


@pytest.mark.parametrize(
    "options", [{"characters": 3}, {"tokenizer": str.split}, {"stem": "english"}]
)
def test_topics_supports_analyzer_options(options):
    assert is_same_partition(tn.topics(NOTES, 2, **options), [0, 1, 0, 1, 0])


def test_result_is_accepted_as_groups():
    result = tn.topics(NOTES, 2)
    assert set(tn.keyness(NOTES, result, 1).term) == {"parcel", "battery"}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"n": 0}, ValueError, "n=0 must be a whole number, 1 or more"),
        ({"n": "auto"}, TypeError, "n='auto' must be a whole number"),
        ({"n": 501}, ValueError, "n=501 exceeds the maximum of 500 topics"),
        ({"seed": -1}, ValueError, "seed=-1 must be a whole number, 0 or more"),
        ({"seed": None}, TypeError, "seed=None must be a whole number"),
        ({"sead": 1}, TypeError, "Did you mean 'seed'"),
    ],
)
def test_invalid_argument_raises(arguments, error, message):
    with pytest.raises(error, match=message):
        tn.topics(NOTES, **arguments)


def test_blank_corpus_raises():
    with pytest.raises(ValueError, match="no text to count"):
        tn.topics(["", " "])


def test_function_words_include_spelling_variants():
    assert get_topic_names(tn.topics(["Она ещё не её, и он всё ещё не был с книгой"])) == ["книгой"]


@pytest.mark.parametrize("id", [None, "code"])
@pytest.mark.parametrize("index", [[4, 2, 0, 1, 3], pd.Index(list("vwxyz"), name="document")])
def test_result_aligns_with_input_index(index, id):
    table = pd.DataFrame({"text": NOTES, "code": [1, 0, 3, 4, 2]}, index)
    result = tn.topics(table, 2, id=id)
    assert result.index.names == [None]
    assert table.assign(topic=result.topic).topic.cat.codes.tolist() == [0, 1, 0, 1, 0]
    assert tn.keyness(table, result.topic, 1, id=id).term.tolist() == ["parcel", "battery"]
    for other in (tn.duplicates(table, id=id), tn.match(table, NOTES, id=id)):
        assert table.assign(copy=other.text)["copy"].tolist() == NOTES


def test_result_is_rejected_for_renumbered_subset():
    table = pd.DataFrame({"text": NOTES, "n": range(5)})
    result, corpus = tn.topics(table, 2), tn.Corpus(table)
    for docs in (NOTES[1:], table[1:].reset_index(drop=True)):
        with pytest.raises(ValueError, match="groups= has topics for 5 documents, but these 4"):
            tn.keyness(docs, result)
    for docs, groups in [
        (table[1:], result),
        (corpus.query("n < 4"), result),
        (corpus.drop(4), result),
        (NOTES[:4], result.head(4)),
        (NOTES[1:], result.topic[table.n > 0].array),
    ]:
        terms = tn.keyness(docs, groups).query("term == 'battery'")
        assert [name.split(",")[0] for name in terms.group] == ["battery"]


def test_name_terms_have_minimum_coverage(load):
    corpus = tn.Corpus(load("food_reviews").drop_duplicates("text"), stop_words="english")
    model = tn.fit_topics(corpus, 8)
    topics = model.assignments.topic.to_numpy()
    summary = model.summary.query("topic != '(other)'")
    assert len(summary) == 8
    for name, size, terms in summary[["topic", "size", "terms"]].to_numpy():
        counts = tn.matrix(corpus, terms.split(", "), values="count")[topics == name]
        assert (counts > 0).sum().min() >= 0.07 * size, name
