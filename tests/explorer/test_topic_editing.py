"""Renaming, merging and splitting topics in the overview."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import tfidf_nb as tn

THEMES = ["tea cup brew leaf pot", "dog bone bark walk lead", "ship sail port deck mast"]
HOSTILE = "<img src=x onerror=alert(1)> \"a\" 'b' \\ {c} \x00"


@pytest.fixture(scope="module")
def reviews():
    """Sixty, forty and twenty texts on three themes."""
    rng, themes = np.random.default_rng(0), np.repeat([0, 1, 2], [60, 40, 20])
    texts = [" ".join(rng.choice(THEMES[index].split(), 4)) for index in themes]
    return pd.DataFrame({"text": texts, "theme": themes})


@pytest.fixture(scope="module")
def model(reviews):
    fitted = tn.fit_topics(reviews, 3)
    return fitted.rename_topics(
        dict(zip(fitted.summary.topic, ["tea", "dog", "ship"], strict=True))
    )


def get_topics(user):
    names, sizes = (user.get_texts(f".tn-group-list {part}") for part in ("b", ".tn-value"))
    return [f"{name} {size}" for name, size in zip(names, sizes, strict=True)]


def rename_topic(user, name):
    user.type_text(".tn-topic-editor form:has(input)", name)


def merge_topic(user, title):
    (option,) = (o for o in user.find_elements("option") if o.get_text() == title)
    user.type_text(".tn-topic-editor form:has(select)", option["value"])


def undo_edit(user):
    user.press_button("Undo the last change to the topics")


def check_model_code(user, **namespace):
    actual = user.check_code(**namespace)["topic_model"]
    pd.testing.assert_frame_equal(actual.assignments, user.explorer.topic_model.assignments)


def test_rename_merge_and_split_are_exported_and_undone(explore, reviews):
    explorer, user = explore(reviews)
    user.set_control("Topics", "3")
    history = [get_topics(user)]
    user.select_row("Groups", history[0][1])
    rename_topic(user, " pets ")
    history.append(get_topics(user))
    assert history[1] == [history[0][0], "pets 40", history[0][2]]
    user.select_row("Groups", history[0][2])
    merge_topic(user, "pets")
    history.append(get_topics(user))
    assert set(history[2]) == {history[0][0], "pets 60"}
    assert explorer.selection == list(range(60, 120))
    assert explorer.topic_model.assign_topics(["sail the ship"]).topic.tolist() == ["pets"]
    user.press_button("Split the topic")
    assert explorer.topic_model.summary["size"].tolist() == [60, 40, 20]
    assert explorer.selection == list(range(60, 100))
    check_model_code(user, docs=reviews)
    for operation in ["split", "merge", "rename"]:
        assert user.get_text(".tn-groups header button") == f"Undo {operation}"
        undo_edit(user)
        assert get_topics(user) == history.pop()
    assert not user.find_elements(".tn-groups header button")
    user.send_message("undo_topic_edit")
    assert user.alerts == ""


def test_edits_survive_corpus_changes_and_are_replayed_on_their_corpus(explore, reviews):
    explorer, user = explore(reviews)
    user.set_control("Topics", "3")
    user.set_control("Keep rows where", "index >= 10")
    user.select_row("Groups")
    rename_topic(user, "drinks")
    user.set_control("Keep rows where", "index >= 5")
    user.select_row("Groups", "drinks")
    user.press_button("Split the topic")
    user.select_row("Groups", get_topics(user)[0])
    assert explorer.selection == list(range(60, 100))
    rename_topic(user, "pets")
    user.send_message("exclude_term", "dog")
    user.set_control("Keep rows where", "theme == 1 and index < 90")
    assert get_topics(user) == ["pets 30"]
    check_model_code(user, docs=reviews)
    user.press_button("Documents")
    check_model_code(user, docs=reviews)


def test_new_topic_count_can_be_undone(explore, reviews, model):
    explorer, user = explore(reviews, groups=model)
    assert user.find_control("Topics").value == "(your topics)"
    for restore in (undo_edit, lambda user: user.set_control("Topics", "(your topics)")):
        user.set_control("Topics", "5")
        user.set_control("Topics", "3")
        assert "tea 60" not in get_topics(user)
        check_model_code(user, docs=reviews)
        restore(user)
        assert explorer.topic_model is model


def test_loaded_model_assigns_new_documents_and_can_be_edited(explore, reviews, model):
    stored = pickle.loads(pickle.dumps(model))
    march = [*reviews.text[57:64], "zebra stripes", "N/A", ""]
    explorer, user = explore(march, groups=stored)
    assert get_topics(user) == ["tea 3", "dog 4", "(other) 2"]
    assert explorer.topic_model is stored
    assert user.get_text(".tn-groups .tn-title") == "2 topics"
    user.select_row("Groups", "dog")
    user.press_button("Split the topic")
    assert (user.alerts, len(get_topics(user))) == ("", 4)
    check_model_code(user, march=march, stored=stored)


def test_other_is_gray_and_has_no_typical_document_or_name_editor(explore, reviews, model):
    _, user = explore([*reviews.text, "zebra stripes", "zebra foal"], groups=model)
    assert user.get_rows("Groups")[-1] == "(other) 2 Documents that fit no topic"
    assert len(user.get_rows("Typical documents")) == 3
    assert "(other)" not in user.get_text(".tn-map-label")
    palette = json.loads(user.find_elements("canvas")[0]["data-palette"])
    assert palette[user.screen.colors[-1]] == "#9a9a9a" != palette[user.screen.colors[0]]
    user.select_row("Groups", "(other)")
    assert not user.find_elements("form")
    assert set(user.get_rows("Typical documents")) == {"zebra stripes", "zebra foal"}


def test_mixed_topic_lists_subtopic_sizes_of_current_documents(explore, reviews):
    mixture = tn.fit_topics(reviews, 1)
    _, user = explore(reviews, groups=mixture)
    user.set_control("Keep rows where", "index >= 10")
    user.select_row("Groups")
    sizes = mixture.assign_topics(reviews[10:], subtopics=True).subtopic.value_counts()
    assert user.get_texts(".tn-badge") == ["mixed"]
    assert set(user.get_texts(".tn-subtopics .tn-bars-row")) == {
        f"{k} {n}" for k, n in sizes.items()
    }
    assert f"{sizes.index[0]} ({sizes.iloc[0]});" in user.get_text(".tn-group-terms")
    assert sum(map(int, user.get_texts(".tn-subtopics .tn-bars-figure"))) == 110


def test_topic_name_stays_text_in_page_and_code(explore, reviews, model):
    explorer, user = explore(reviews, groups=model)
    user.select_row("Groups", "tea")
    rename_topic(user, HOSTILE)
    user.select_row("Groups", "dog")
    assert not user.find_elements("img")
    user.type_text("form:has(select)", user.find_elements("option")[1]["value"])
    assert explorer.topic_model.summary.topic.tolist() == [HOSTILE, "ship"]
    check_model_code(user, docs=reviews, model=model)


def test_invalid_or_outdated_edit_changes_nothing(explore, reviews, model):
    explorer, user = explore([*reviews.text[:60], "dog bone"], groups=model)
    user.select_row("Groups", "dog")
    for name in (" ", "dog"):
        rename_topic(user, name)
    user.press_button("Split the topic")
    assert "cannot be split" in user.alerts
    assert explorer.topic_model is model
    late_click = user.get_message('[aria-label="Split the topic"]')
    rename_topic(user, "pets")
    user.send_message(*late_click)
    assert "no longer listed" in user.alerts


def test_groups_argument_takes_columns_and_rejects_values(explore, reviews):
    _, user = explore(reviews[50:70], groups="theme")
    assert get_topics(user) == ["theme 0 10", "theme 1 10"]
    user.select_row("Groups")
    assert not user.find_elements("form")
    for groups in ("them", [], reviews.theme, tn.topics(reviews)):
        with pytest.raises(ValueError, match=r"(?s)groups=.*must be a model"):
            tn.explore(reviews, groups=groups)
