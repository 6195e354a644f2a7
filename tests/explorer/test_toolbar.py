"""The toolbar's controls."""

import math

import pandas as pd
import pytest

import tfidf_nb as tn


@pytest.mark.parametrize("name", ["sklearn", "gensim", "bm25", "c-tfidf"])
def test_weighting_menu_matches_top_terms(explore, docs, name):
    explorer, user = explore(docs, "fox")
    user.set_control("Weighting", name)
    expected = tn.top_terms(docs, weighting=name).query("document == 'Doc4'")
    assert explorer.weighting == name
    pd.testing.assert_frame_equal(explorer.table, expected.reset_index(drop=True))
    assert f"= {expected.set_index('term').tfidf['fox']:.4f}" in user.get_text(".tn-steps")


@pytest.mark.parametrize(
    ("menu", "choice", "options"),
    [
        ("Stop words", "english", {"stop_words": "english"}),
        ("Stems", "english", {"stem": "english"}),
        ("Numbers", "hidden", {"numbers": False}),
        ("Tags and links", "counted", {"clean": False}),
        ("Hashtags and emoji", "counted", {"symbols": True}),
        ("Words per term", "1 or 2", {"ngrams": (1, 2)}),
        ("Runs of letters", "3", {"characters": 3}),
        ("In at least", "2 documents", {"min_df": 2}),
        ("Join rows by", "side", {"by": "side"}),
    ],
)
def test_option_menu_applies_and_reverts(explore, docs, menu, choice, options):
    explorer, user = explore(docs, "fox")
    before, original, code = user.find_control(menu).value, explorer.corpus, explorer.code
    user.set_control(menu, choice)
    assert explorer.corpus == tn.Corpus(docs, **options) != original
    user.check_code(docs=docs)
    user.set_control(menu, before)
    explorer.document = "Doc4"
    assert explorer.code == code
    assert explorer.corpus._corpus_index is original._corpus_index, "it was counted again"


def test_reverting_one_option_preserves_others(explore, docs):
    explorer, user = explore(docs, min_df=2, by="side")
    user.set_control("In at least", "1 document")
    user.set_control("Join rows by", "(none)")
    user.set_control("In at least", "2 documents")
    assert explorer.corpus == tn.Corpus(docs, min_df=2)


def test_rejected_menu_value_reverts_and_error_names_controls(explore):
    explorer, user = explore(stem="english")
    before = explorer.table
    user.set_control("Runs of letters", "3")
    assert user.alerts.startswith("“Runs of letters” was not applied.")
    assert user.alerts.endswith("and “Stems” under Options.")
    assert user.find_control("Runs of letters").value == "(whole words)"
    assert explorer.table.equals(before)
    user.press_button("Next document")
    assert user.alerts == ""


def test_filter_updates_idf_and_preserves_open_document(explore, docs):
    explorer, user = explore(docs, "fox")
    user.set_control("Keep rows where", "year > 2001")
    assert explorer.document == "Doc4"
    assert f"ln(4/3) = {math.log(4 / 3):.4f}" in user.get_text(".tn-derivation")
    assert user.get_text(".tn-summary").count("year > 2001") == 1
    user.set_control("Keep rows where", "year < 2003")
    assert (explorer.document, len(explorer.corpus)) == ("Doc1", 2)


@pytest.mark.parametrize(("corrected", "n"), [("year < 2003", 2), ("", 5)])
def test_rejected_filter_error_persists_until_corrected(explore, docs, corrected, n):
    explorer, user = explore(docs)
    user.set_control("Keep rows where", "yaer < 2003")
    user.press_button("Next document")
    explorer.weighting = "bm25"
    assert user.alerts.startswith("“Keep rows where” was not applied.")
    assert "'yaer' is not defined" in user.alerts
    assert (user.find_control("Keep rows where").value, len(explorer.corpus)) == ("yaer < 2003", 5)
    user.set_control("Keep rows where", corrected)
    assert (user.alerts, len(explorer.corpus)) == ("", n)


def test_compare_menu_lists_only_grouping_columns(explore, docs):
    assert explore(docs)[1].find_control("Compare").options == ("(topics)", "side")
    assert explore()[1].find_control("Compare") is None


def test_rejected_filter_applies_on_resubmit(explore, docs):
    explorer, user = explore(docs, min_df=3, document="Doc1")
    user.set_control("Keep rows where", "year == 2004")
    assert "min_df=3" in user.alerts
    user.set_control("In at least", "2 documents")
    user.send_message("submit_text", "Keep rows where", "year == 2004")
    assert "min_df=2" in user.alerts
    assert "min_df=3" not in user.alerts
    user.set_control("In at least", "1 document")
    assert len(explorer.corpus) == 5
    user.send_message("submit_text", "Keep rows where", "year == 2004")
    assert (user.alerts, explorer.corpus) == ("", tn.Corpus(docs).query("year == 2004"))


def test_rejected_query_persists_until_corrected(explore, docs):
    explorer, user = explore(docs, "fox")
    user.press_button("Hide this word")
    user.set_control("Search", '"fox')
    user.press_button("Bring back fox")
    user.send_message("submit_text", "Search", '"fox')
    assert user.alerts.startswith("“Search” was not applied.")
    user.set_control("Search", '"fox"')
    assert user.alerts == ""
    pd.testing.assert_frame_equal(explorer.table, tn.search(docs, '"fox"'))
