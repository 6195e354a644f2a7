"""A document's key phrases and a term's collocates."""

import pandas as pd
import pytest

import tfidf_nb as tn

DOCS = [
    "The civil rights act passed. Civil rights matter, and voting rights follow.",
    *(f"We drink strong tea at number{n}." for n in range(20)),
    *(f"They drive a fast car on road{n}." for n in range(30)),
    "",
]


@pytest.mark.parametrize("options", [{}, {"stop_words": "english", "stem": "english"}])
def test_key_phrases_match_public_table_and_click_selects_phrase(explore, options):
    explorer, user = explore(DOCS, document=0, **options)
    user.press_button("Phrases")
    expected = tn.extract_keyphrases(DOCS, 20, **options).query("document == 0").term.tolist()
    assert user.get_texts(".tn-phrases bdi") == expected
    user.check_code(docs=DOCS)
    user.select_row("Key phrases", "civil rights")
    assert user.get_rows("Key phrases", selected=True) == ["civil rights 2 uses"]
    assert (explorer.term, len(user.get_rows("In context"))) == ("civil rights", 2)
    explorer.document = 51
    assert user.get_text(".tn-phrases") == "This document has no key phrases."


def test_collocates_match_public_table_and_click_selects_collocate(explore):
    explorer, user = explore(DOCS, "tea")
    user.press_button("Used near")
    assert user.get_texts(".tn-collocates bdi") == tn.find_collocates(DOCS, "tea").term.tolist()
    (row,) = user.find_elements('.tn-collocates [title^="strong"]')
    assert row["title"] == "strong: 20 before the term, 0 after it"
    user.select_row("Collocates", "strong")
    assert explorer.term == "strong"
    assert "tea 20 uses" in user.get_rows("Collocates")
    user.press_button("Scores highest in")
    assert len(user.get_rows("Best documents")) == 20


def test_insignificant_collocates_are_not_listed(explore):
    _, user = explore()
    user.press_button("Used near")
    assert user.get_rows("Collocates") == []
    assert "chance" in user.get_text(".tn-collocates")


def test_character_ngrams_close_both_lists(explore):
    _, user = explore(DOCS, "tea")
    user.press_button("Used near")
    user.press_button("Phrases")
    user.set_control("Runs of letters", "3")
    assert user.get_texts('.tn-tabs [aria-pressed="true"]') == ["Top terms", "Scores highest in"]
    assert not {"Phrases", "Used near"} & set(user.get_texts("button"))
    user.check_code(docs=DOCS)


@pytest.mark.parametrize(
    ("docs", "options"),
    [
        ([text.split() for text in DOCS], {}),
        (DOCS, {"ngrams": 2}),
        (DOCS, {"ngrams": (1, 2), "max_df": 0.3}),
        (DOCS, {"by": [n % 3 for n in range(len(DOCS))]}),
    ],
)
def test_both_lists_support_any_terms(explore, docs, options):
    explorer, user = explore(docs, document=0, **options)
    user.press_button("Used near")
    user.press_button("Phrases")
    user.select_row("Key phrases")
    assert user.get_rows("In context")
    for term in ("strong tea", "passed. civil", "dri*", "unknown"):
        explorer.term = term
    assert user.alerts == ""


def test_term_pane_counts_occurrences_across_rows(explore):
    lines = ["Mr. Darcy came, and Mr.", "Darcy left.", "Nobody spoke."]
    _, user = explore(pd.DataFrame({"text": lines, "book": list("aab")}), "Mr. Darcy", by="book")
    assert "1 occurrence split between rows" in user.get_text(".tn-derivation")
    assert "groupby('book')" in user.get_text(".tn-derivation")


def test_search_box_takes_operators(explore):
    explorer, user = explore(DOCS)
    user.set_control("Search", '("civil rights" OR number3 OR road4) -tea')
    assert set(explorer.table.document) == {0, 25}
    user.check_code(docs=DOCS)
    user.select_row("Search results", "0")
    assert explorer.term == "civil rights"


def test_no_hits_does_not_blame_phrase_that_has_other_punctuation(explore):
    explorer, user = explore(DOCS)
    explorer.query = '"matter and voting" "strong tea"'
    assert user.get_text(".tn-hits") == "No results. No one document holds all of this."


@pytest.mark.parametrize(
    ("query", "prefix", "marked"),
    [
        ("(tea OR car", "(tea OR car", " "),
        ("<b>tea</b> OR car) fast", "<b>tea</b> OR car", ")"),
        ('café "strong tea', "café ", '"'),
    ],
)
def test_malformed_query_marks_position_until_corrected(explore, query, prefix, marked):
    explorer, user = explore(DOCS)
    user.set_control("Search", query)
    (mark,) = user.find_elements(".tn-query mark")
    assert (mark.previous_sibling, mark.get_text(), explorer.query) == (prefix, marked, "")
    assert f"At character {len(prefix) + 1}, " in user.alerts
    assert "operators=" not in user.alerts
    user.set_control("Search", "tea")
    assert user.alerts == ""
