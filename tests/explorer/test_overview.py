"""The overview: groups or topics, the map and the selection."""

import numpy as np
import pandas as pd
import pytest

import tfidf_nb as tn

THEMES = ["tea cup brew leaf pot", "dog bone bark walk lead", "ship sail port deck mast"]


@pytest.fixture(scope="module")
def reviews():
    """Sixty, forty and twenty texts on three themes, and a blank one."""
    rng, themes = np.random.default_rng(0), np.repeat([0, 1, 2], [60, 40, 20])
    texts = [" ".join(["the", *rng.choice(THEMES[index].split(), 4)]) for index in themes]
    table = pd.DataFrame({"text": [*texts, ""], "rating": [*np.take([5, 1, 3], themes), 5]})
    return table.set_axis(range(1000, 1121))


def get_map(user):
    points = np.frombuffer(user.screen.points, "<u2").reshape(-1, 2) / 65535
    return user.find_elements("canvas")[0]["data-map"], points


def test_large_short_corpus_opens_on_topics(explore, reviews):
    _, user = explore(reviews)
    topics = tn.topics(reviews)
    sizes = topics.topic.value_counts(sort=False)
    assert user.get_texts(".tn-group-list .tn-line") == [f"{name} {n}" for name, n in sizes.items()]
    assert len(user.get_rows("Typical documents")) == len(sizes)
    assert len(get_map(user)[1]) == len(user.screen.colors) == 120
    user.check_code(docs=reviews)


def test_other_corpora_open_on_document(explore, reviews):
    for arguments in [(reviews[:50],), (reviews.text + " and" * 400,), (reviews, "tea")]:
        assert explore(*arguments)[1].find_elements(".tn-document")


def test_select_topic_lists_documents_nearest_centroid(explore, reviews):
    explorer, user = explore(reviews)
    user.set_control("Topics", "3")
    user.select_row("Groups")
    assert explorer.selection == list(range(1000, 1060))
    assert {row.split()[0] for row in user.get_rows("Key terms")} == set(THEMES[0].split())
    assert user.screen.highlights == bytes([1] * 60 + [0] * 60)
    user.check_code(docs=reviews)
    user.select_row("Typical documents")
    similarity = tn.topics(reviews, 3).set_index("document").similarity
    assert similarity[explorer.document] == pytest.approx(similarity[explorer.selection].max())


def test_compare_lists_ordered_groups_and_matches_keyness(explore, reviews):
    explorer, user = explore(reviews)
    user.set_control("Compare", "rating")
    assert user.get_texts(".tn-group-list .tn-line") == [
        "rating 1 40",
        "rating 3 20",
        "rating 5 61",
    ]
    user.select_row("Groups", "rating 3")
    expected = tn.keyness(reviews, "rating").query("group == 3 and score > 0")
    rows = [
        f"{term} {score:.1f}" for term, score in zip(expected.term, expected.score, strict=True)
    ]
    assert user.get_rows("Key terms") == rows
    assert (explorer.table.score > 0).all()
    user.check_code(docs=reviews)


def test_key_term_lists_are_restricted_to_group(explore):
    texts = ["tax war war war war war war", "tax tax cut", "tax war war", "tax tax tax cut cut"]
    docs = pd.DataFrame({"text": texts, "party": list("DRDR")}, list("abcd"))
    explorer, user = explore(docs)
    user.set_control("Compare", "party")
    user.select_row("Groups", "R")
    late_click = user.get_message(".tn-key-terms [role=option]", "tax")
    user.select_row("Groups", "D")
    user.send_message(*late_click)
    assert user.get_texts(".tn-concordance-name") == ["R · d"] * 3 + ["R · b"] * 2
    user.select_row("In context", "R · b")
    assert (explorer.document, user.get_rows("Best documents")) == ("b", ["d 3 uses", "b 2 uses"])
    user.set_control("Numbers", "hidden")
    assert user.get_rows("Best documents") == ["d 3 uses", "b 2 uses"]
    user.click_element(".tn-ranking .tn-chip")
    assert len(user.get_rows("Best documents")) == 4


def test_typical_documents_omit_duplicates(explore):
    explorer, user = explore(["red fox", "Red fox!", "red fox", "red hen", "owl"])
    explorer.selection = [0, 1, 2, 3]
    assert user.get_rows("Typical documents") == ["red fox", "red hen"]


def test_map_point_describes_and_opens_document(explore, reviews):
    explorer, user = explore(reviews)
    map_id, _ = get_map(user)
    assert reviews.text[1070] in user.send_message("describe_point", map_id, 70).get_text()
    user.send_message("open_point", map_id, 70)
    assert (explorer.document, user.get_text(".tn-page")) == (1070, reviews.text[1070])


def test_select_region_lists_key_terms_and_sets_selection(explore, reviews):
    explorer, user = explore(reviews)
    changes = []
    explorer.observe(lambda change: changes.append(change.new), "selection")
    map_id, points = get_map(user)
    low, high = points[100:].min(axis=0) - 1e-4, points[100:].max(axis=0) + 1e-4
    user.send_message("select_region", map_id, [high[0], low[1], low[0], high[1]])
    inside = ((points > low) & (points < high)).all(axis=1)
    assert changes == [explorer.selection] == [(1000 + np.flatnonzero(inside)).tolist()]
    assert set(explorer.table.term[:5]) == set(THEMES[2].split())
    assert [row.split()[0] for row in user.get_rows("Key terms")] == explorer.table.term.tolist()
    assert user.check_code(docs=reviews)["selection"] == explorer.selection
    user.send_message("select_region", map_id, [-1, -1, 2, 2])
    assert "leave out others" in user.alerts
    user.press_button("Clear the selection")
    assert (explorer.selection, user.screen.highlights) == ([], b"")


def test_selection_trait_accepts_labels(explore):
    docs = pd.Series(["red fox", "red owl", "hen"], pd.to_datetime(["2020", "2021", "2022"]))
    explorer, user = explore(docs)
    explorer.selection = docs.index[:2]
    assert user.get_rows("Key terms")[0].startswith("red")
    user.check_code(docs=docs)
    explorer.selection = None
    assert explorer.selection == []


def test_click_on_outdated_map_reports_error(explore, reviews):
    _, user = explore(reviews)
    map_id, _ = get_map(user)
    user.set_control("Keep rows where", "rating < 5")
    user.send_message("open_point", map_id, 3)
    assert user.find_elements(".tn-overview")
    assert "drawn anew" in user.alerts


def test_group_list_is_paginated(explore, reviews):
    _, user = explore(reviews.assign(shop=np.arange(121) // 2))
    user.set_control("Compare", "shop")
    user.press_button("Next groups")
    assert [row.split()[1] for row in user.get_rows("Groups")] == [str(n) for n in range(40, 61)]
    user.select_row("Groups", "shop 60")
    assert user.get_text(".tn-key-terms") == "No term is used more here."


@pytest.mark.parametrize("menu", ["Compare", "Join rows by"])
def test_filter_leaving_one_group_falls_back_to_topics(explore, docs, menu):
    explorer, user = explore(docs)
    user.set_control(menu, "side")
    user.set_control("Keep rows where", "side < 'c'")
    assert set(explorer.table.group) == {"a", "b"}
    user.set_control("Keep rows where", "side == 'a'")
    assert (user.alerts, user.find_control("Compare").value) == ("", "(topics)")
    user.check_code(docs=docs)
    user.set_control("Compare", "side")
    assert "all have the same 'side'" in user.alerts


def test_groups_passed_as_values_can_be_reselected(explore):
    docs, by = tn.datasets.fox().to_frame().assign(side=list("ababa")), list("xxyyz")
    explorer, user = explore(docs, by=by)
    for choice, groups in [("your groups", "xyz"), ("side", "ab"), ("your groups", "xyz")]:
        user.set_control("Join rows by", choice)
        assert set(explorer.table["group"]) == set(groups)
        assert "(by)" not in user.screen.html + user.find_control("Keep rows where").placeholder
        user.check_code(docs=docs)
    user.set_control("Join rows by", "(none)")
    user.set_control("Compare", "your groups")
    assert set(explorer.table["group"]) == set("xyz")


@pytest.mark.parametrize("docs", [["fox"], ["fox", "", "fox"], ["fox", "owl"], [["a", "b"], ["b"]]])
def test_overview_supports_minimal_corpora(explore, docs):
    _, user = explore(docs)
    user.press_button("Overview")
    user.select_row("Groups")
    assert user.alerts == ""
    assert user.get_rows("Typical documents")
    user.check_code(docs=docs)


def test_fifty_groups_have_distinct_colors(explore, reviews):
    _, user = explore(reviews.assign(shop=np.arange(121) % 50))
    user.set_control("Compare", "shop")
    swatches = user.find_elements(".tn-group-list .tn-swatch")
    user.press_button("Next groups")
    swatches += user.find_elements(".tn-group-list .tn-swatch")
    assert len({swatch["style"] for swatch in swatches}) == len(set(user.screen.colors)) == 50


def test_group_summary_separates_terms_in_key_term_order(explore, reviews):
    _, user = explore(reviews, ngrams=(1, 2))
    user.set_control("Compare", "rating")
    user.select_row("Groups", "rating 3")
    summary = user.get_text('[aria-selected="true"] .tn-group-terms')
    assert summary == ", ".join(user.get_texts(".tn-key-terms .tn-bars-name")[:12])
    assert any(" " in term for term in summary.split(", "))


@pytest.mark.parametrize("step", [1, -1])
def test_copies_count_once_in_typical_documents_and_are_reported(explore, step):
    cat_food = ["cat food", "cat food tuna", "cat food salmon"]
    texts = [*cat_food, *["kitchen tap leaks"] * 40, "dog bone", "", ""]
    docs = pd.DataFrame({"text": texts, "shop": ["a"] * 43 + ["b"] * 3})[::step]
    explorer, user = explore(docs)
    user.set_control("Compare", "shop")
    assert set(user.get_rows("Typical documents")) == {"cat food", "dog bone"}
    assert user.get_text(".tn-copies") == "39 exact copies are left out."
    explorer.selection = range(5)
    typical = user.get_rows("Typical documents")
    assert (typical[0], typical[3:]) == ("cat food", ["kitchen tap leaks"])
    assert user.get_text(".tn-copies") == "1 exact copy is left out."
    user.select_row("Groups", "b")
    assert not user.find_elements(".tn-copies")


def test_compare_ignores_copies_and_ranks_function_words_last(explore):
    filler = "and it was of the kind that is on sale in a shop to this day"
    texts = [f"she my her {'stale' * (n % 2)} {filler} a{n}" for n in range(40)]
    texts += [f"recall {filler}"] * 30 + [f"fresh {filler} b{n}" for n in range(70)]
    docs = pd.DataFrame({"text": texts, "rating": [1] * 70 + [5] * 70})
    explorer, user = explore(docs)
    user.set_control("Compare", "rating")
    user.select_row("Groups", "rating 1")
    terms = user.get_texts(".tn-key-terms .tn-bars-name")
    assert terms[0] == "stale"
    assert terms == tn.keyness(docs, "rating", 20).query("group == 1 and score > 0").term.tolist()
    explorer.selection = range(70)
    assert user.get_texts(".tn-key-terms .tn-bars-name") == terms


def test_compare_marks_terms_of_random_groups_as_insignificant(explore, reviews):
    _, user = explore(reviews.assign(coin=np.random.default_rng(0).integers(0, 2, 121)))
    for column, is_random in [("coin", True), ("rating", False)]:
        user.set_control("Compare", column)
        user.select_row("Groups")
        for selector in (".tn-key-terms [role=option]", ".tn-group-terms bdi"):
            marks = {term.has_attr("data-insignificant") for term in user.find_elements(selector)}
            assert marks == {is_random}
        assert ("could be chance" in user.get_text(".tn-note")) == is_random
