import pickle
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

import tfidf_nb as tn
from tests.analysis.themes import generate_themed_texts
from tests.stored import write_topic_model

FILLER = ("good", "thing", "item", "nice", "got", "week")
OTHER = "(other)"
ENGLISH = {"stop_words": "english", "stem": "english"}


@pytest.fixture(scope="module")
def table():
    texts, themes = generate_themed_texts(4, 60, filler=FILLER)
    return pd.DataFrame({"body": texts, "theme": themes}, index=np.arange(240)[::-1] * 2)


@pytest.fixture(scope="module")
def model(table):
    return tn.fit_topics(table, 4, text="body")


@pytest.fixture(scope="module")
def speech_model(paragraphs):
    return tn.fit_topics(paragraphs, 6)


def get_topic(model, theme):
    return model.assign_topics([f"h{theme}x a{theme}x b{theme}x c{theme}x"]).topic[0]


def copy_by_pickle(model):
    return pickle.loads(pickle.dumps(model))


def test_topics_returns_assignments(table, model):
    pd.testing.assert_frame_equal(tn.topics(table, 4, text="body"), model.assignments)


def test_model_is_immutable(model):
    with pytest.raises(AttributeError):
        model.summary = None
    summary, assignments = model.summary, model.assignments
    model.rename_topics({get_topic(model, 0): "first"})
    model.split_topic(get_topic(model, 0))
    assert model.summary.equals(summary)
    assert model.assignments.equals(assignments)


def test_row_order_copies_and_blanks_change_no_topic(paragraphs, speech_model):
    texts = pd.Series(list(paragraphs))
    extra = pd.Series([*texts[:40], *texts[:10], "", None], index=range(-52, 0))
    shuffled = pd.concat([texts, extra]).sample(frac=1, random_state=0)
    actual = tn.topics(shuffled, 6).topic[texts.index]
    assert actual.tolist() == speech_model.assignments.topic.tolist()


def test_training_documents_keep_their_assignments(paragraphs, speech_model):
    assert speech_model.assignments.topic.cat.categories[-1] == OTHER
    pd.testing.assert_frame_equal(speech_model.assign_topics(paragraphs), speech_model.assignments)


def test_each_row_is_assigned_independently(paragraphs, speech_model):
    texts = pd.Series([*(f"{text} tariff zeppelin" for text in list(paragraphs)[:15]), "", "the"])
    singles = pd.concat([speech_model.assign_topics(texts[[index]]) for index in texts.index])
    pd.testing.assert_frame_equal(singles, speech_model.assign_topics(texts))


@pytest.mark.parametrize("docs", [[], [""], [None, "?!"]])
def test_assign_topics_accepts_documents_without_text(model, docs):
    result = model.assign_topics(pd.Series(docs, dtype="str"))
    assert result.topic.isna().tolist() == [True] * len(docs)


@pytest.mark.parametrize(
    "options", [{}, {"stem": "english"}, {"lowercase": False, "ngrams": (1, 2)}]
)
def test_stock_non_answers_are_other(table, options):
    stock = ["N/A", "n/a", "No comment.", "None", "Nothing to add", "I don't know"] * 40
    answers = [*table.body, "h0x a0x b0x comment"]
    model = tn.fit_topics([*answers, *stock], 4, **options)
    assert set(model.assignments.topic[len(answers) :]) == {OTHER}
    assert (
        pd.crosstab(table.theme.array, model.assignments.topic[:240].array).max(axis=1) > 45
    ).all()
    assert model.assign_topics(["Not applicable", "no comments"]).topic.tolist() == [OTHER] * 2


def test_new_subject_is_other_unless_outliers_is_false(table, model):
    texts = [text for text in generate_themed_texts(5, 30, 1, FILLER)[0] if "h4x" in text]
    assert set(model.assign_topics(texts).topic) == {OTHER}
    topics = tn.fit_topics(table.body, 4, outliers=False).assign_topics([*texts, "N/A"]).topic
    assert topics.notna().all()
    assert OTHER not in topics.cat.categories


def test_summary_matches_brute_force(paragraphs, speech_model):
    summary, topics = speech_model.summary, speech_model.assignments.topic
    assert summary.columns.tolist() == ["topic", "size", "share", "terms", "coverage", "subtopics"]
    assert summary.topic.tolist() == topics.cat.categories.tolist()
    texts = pd.Series(list(paragraphs), topics.index).str.lower()
    for row in summary[:-1].itertuples():
        members = texts[topics == row.topic]
        pattern = rf"(?<![\w'])(?:{row.terms.replace(', ', '|').replace(' ', r'[-\s]+')})(?!'?\w)"
        assert (row.size, row.share) == (len(members), len(members) / topics.count())
        assert row.coverage == pytest.approx(members.str.contains(pattern).mean())


def test_name_contains_phrases():
    rng = np.random.default_rng(0)
    templates = ["{} is the exchange rate for {}", "{}, I cannot top up my {}"]
    texts = [text.format(*(f"w{i}x" for i in rng.integers(999, size=2))) for text in templates * 30]
    names = tn.fit_topics(texts, 2, stop_words=["is", "the", "for", "i", "cannot", "my", "up"])
    assert {terms.split(", ")[0] for terms in names.summary.terms} == {"exchange rate", "top up"}


def test_mixture_lists_its_subtopics(table, model):
    assert not any(model.summary.subtopics)
    mixture = tn.fit_topics(table.body, 1, outliers=False)
    [row] = mixture.summary.itertuples()
    assert row.topic.endswith(" (mixed)")
    assert list(row.subtopics.values()) == [60] * 4
    assert all(name in repr(mixture) and name in mixture._repr_html_() for name in row.subtopics)
    texts, themes = generate_themed_texts(4, 10, seed=1)
    subtopics = mixture.assign_topics(texts, subtopics=True).subtopic
    assert all(f"h{theme}x" in name for theme, name in zip(themes, subtopics, strict=True))


def test_html_escapes_names(model):
    html = model.rename_topics({get_topic(model, 0): "<img src=x>"})._repr_html_()
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html


@pytest.mark.parametrize("copy", [lambda model: model, copy_by_pickle])
def test_rename_topics_merges_equal_names(table, model, copy):
    mapping = {get_topic(model, 0): "both", get_topic(model, 1): "both", get_topic(model, 2): OTHER}
    merged = copy(model).rename_topics(mapping)
    expected = model.assignments.topic.astype(str).replace(mapping)
    assert merged.assignments.topic.tolist() == expected.tolist()
    assert merged.assign_topics(table).topic.tolist() == expected.tolist()
    assert merged.summary.topic.tolist() == ["both", get_topic(model, 3), OTHER]
    assert merged.summary["size"][0] == (expected == "both").sum()
    assert merged.summary.coverage[0] == 1


def test_split_topic_undoes_merge_and_keeps_other_topics(table, model):
    merged = model.rename_topics({get_topic(model, 0): "both", get_topic(model, 1): "both"})
    before, split = merged.assignments, merged.split_topic("both")
    is_member = before.topic == "both"
    columns = ["similarity", "size"]
    assert split.assignments[~is_member][columns].equals(before[~is_member][columns])
    assert split.assignments.topic[~is_member].tolist() == before.topic[~is_member].tolist()
    expected = [get_topic(split, theme) for theme in table.theme[is_member]]
    assert split.assignments.topic[is_member].tolist() == expected
    assert len(set(expected)) == 2
    restored = copy_by_pickle(merged)
    with pytest.raises(ValueError, match="docs= is required"):
        restored.split_topic("both")
    assert restored.split_topic("both", docs=table).assignments.equals(split.assignments)


def test_split_other_finds_new_subjects(model):
    texts, themes = generate_themed_texts(6, 30, seed=1)
    split = model.split_topic(OTHER, docs=texts)
    assert split.assignments.topic.tolist() == [get_topic(split, theme) for theme in themes]
    assert split.assignments.topic.nunique() == 6
    assert split.assign_topics(["zeppelin"]).topic[0] == OTHER


@pytest.mark.parametrize(
    ("method", "arguments", "error", "message"),
    [
        ("rename_topics", [["red"]], TypeError, "must be a dict"),
        ("rename_topics", [{"fox, rad": "a"}], ValueError, "Did you mean 'fox, red'"),
        ("rename_topics", [{"fox, red": " "}], ValueError, "Give a nonblank str"),
        ("rename_topics", [{"fox, red": 1}], TypeError, "Give a nonblank str"),
        ("split_topic", [0], ValueError, "name= names 0, which is not a topic"),
        ("split_topic", ["fox, red", 1], ValueError, "n=1 must be a whole number, 2 or more"),
        ("split_topic", ["fox, red"], ValueError, "fewer than two of its documents differ"),
        ("split_topic", [OTHER], ValueError, "fewer than two of its documents differ"),
        ("assign_topics", [pd.DataFrame({"x": ["a"]})], ValueError, "from the column 'body'"),
    ],
)
def test_invalid_argument_raises(method, arguments, error, message):
    model = tn.fit_topics(pd.DataFrame({"body": ["red fox", "red fox", "owl"]}))
    with pytest.raises(error, match=message):
        getattr(model, method)(*arguments)


def test_pickle_keeps_results_and_contains_no_text(paragraphs, speech_model):
    restored, stored = copy_by_pickle(speech_model), pickle.dumps(speech_model)
    assert restored.summary.equals(speech_model.summary)
    assert restored.assign_topics(paragraphs).equals(speech_model.assignments)
    assert not any(text[:40].encode() in stored for text in paragraphs if len(text) > 40)


def test_pickle_omits_filtered_rows_and_metadata(table):
    rows = pd.concat([table, pd.DataFrame({"body": ["confidential"], "theme": [9]}, [999])])
    corpus = tn.Corpus(rows.assign(owner="Ann Smith"), text="body").query("theme < 9")
    stored = pickle.dumps(tn.fit_topics(corpus, 4))
    assert b"confidential" not in stored
    assert b"Ann Smith" not in stored


def test_stored_pickle_assigns_expected_topics():
    stored = pickle.loads(
        Path(write_topic_model.__file__).with_name("topic_model_1.pickle").read_bytes()
    )
    texts, themes = generate_themed_texts(4, 5, seed=7)
    result = stored.assign_topics([*texts, "N/A"], subtopics=True)
    expected = ["merged", "merged", "theme 2", "theme 3"]
    assert result.topic.tolist() == [*(expected[theme] for theme in themes), OTHER]
    assert stored.summary["size"].tolist() == [60, 30, 30]
    assert stored.summary.coverage.tolist() == [1, 1, 1]


def test_newer_pickle_format_raises(model):
    with pytest.raises(ValueError, match="TopicModel was stored in format 99"):
        object.__new__(tn.TopicModel).__setstate__(model.__getstate__() | {"format": 99})


def test_dask_partitions_match_pandas(table, model):
    frame = dd.from_pandas(table.sort_index(), npartitions=5)
    frame = frame.query("index > 100")  # The first partition is empty.
    actual = frame.map_partitions(copy_by_pickle(model).assign_topics).compute()
    expected = model.assign_topics(table.sort_index().loc[101:])
    pd.testing.assert_frame_equal(actual, expected)


def test_model_as_groups_assigns_given_documents(model):
    texts, themes = generate_themed_texts(4, 20, seed=2)
    expected = [get_topic(model, theme) for theme in themes]
    for docs in (texts, tn.Corpus(texts, ngrams=(1, 2))):
        assert (
            tn.keyness(docs, model, 2).astype(str).equals(tn.keyness(docs, expected, 2).astype(str))
        )
    assert tn.Corpus(texts, by=model).labels.tolist() == list(dict.fromkeys(expected))
    assert set(tn.keyness(texts, model, by=themes).group) == set(expected)


@pytest.mark.parametrize(
    ("name", "min_nmi", "min_purity"), [("banking", 0.75, 0.72), ("stackoverflow", 0.77, 0.90)]
)
def test_quality_on_published_labels(load, name, min_nmi, min_purity):
    table = load(f"topics_{name}")
    corpus, n = tn.Corpus(table, **ENGLISH), table.group.nunique()
    codes = tn.topics(corpus, n, outliers=False).topic.cat.codes
    assert normalized_mutual_info_score(table.group, codes) >= min_nmi
    first, second = (tn.topics(corpus, n, seed=seed).topic for seed in range(2))
    assert (first == OTHER).mean() <= 0.25
    labels = pd.crosstab(first, table.group).drop(index=OTHER).to_numpy()
    assert labels.max(axis=1).sum() / labels.sum() >= min_purity
    pairs = pd.crosstab(first.array, second.array).to_numpy()[:-1, :-1]
    assert pairs[linear_sum_assignment(-pairs)].sum() / pairs.sum() >= 0.92


def test_held_out_documents_have_similar_outlier_share(load):
    texts = load("topics_banking").text.sample(frac=1, random_state=1)
    model = tn.fit_topics(texts[:3000], 10)
    share = (model.assign_topics(texts[3000:]).topic == OTHER).mean()
    assert share == pytest.approx(model.summary.share.iloc[-1], abs=0.03)
    assert (model.assign_topics(load("topics_stackoverflow").text).topic == OTHER).mean() > 0.9
