from math import log, nan

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import tfidf_nb as tn
from tests.plot.reading import FOX, find_layout_defects, get_bars, get_texts


def test_top_terms_sorts_each_panel_independently():
    first, second, _ = tn.plot.top_terms(["a a a b", "a b b b", "c"])
    high, low = approx(3 / 4 * log(3 / 2)), approx(1 / 4 * log(3 / 2))
    assert get_bars(first) == [("a", high), ("b", low)]
    assert get_bars(second) == [("b", high), ("a", low)]


def test_top_terms_keeps_document_order_and_corpus_idf():
    last, first = tn.plot.top_terms(FOX, 1, documents=["Doc5", "Doc1"])
    assert (last.get_title(), get_bars(last)) == ("Doc5", [("chases", approx(log(5) / 6))])
    assert (first.get_title(), get_bars(first)) == ("Doc1", [("quick", approx(log(5) / 9))])


def test_term_matches_hand_calculation():
    labels, widths = zip(*get_bars(tn.plot.term(FOX, "Fox")), strict=True)
    assert labels == tuple(FOX.index)
    assert widths == approx([tf * log(5 / 4) for tf in (1 / 9, 0, 1 / 7, 2 / 8, 1 / 6)])


def test_term_shows_highest_scoring_documents():
    ax = tn.plot.term(["fox " * n + "dog" for n in range(40)], "fox")
    assert get_texts(ax.get_yticklabels()) == [str(n) for n in range(39, 14, -1)]
    assert ax.figure.get_supxlabel() == "In 39 of 40 documents; showing the 25 highest."


def test_top_terms_applies_weighting_and_options():
    raw = tn.Weighting(tf="raw", idf=None)
    [ax] = tn.plot.top_terms(FOX, 1, documents="Doc4", weighting=raw, stop_words=["fox"])
    assert get_bars(ax) == [("the", 2)]


def test_keyness_draws_signed_scores():
    table = pd.DataFrame({"side": ["x", None], "text": ["tax tax tax war", "tax war war war"]})
    g2 = 2 * (6 * log(3 / 2) + 2 * log(1 / 2))
    labelled, missing = tn.plot.keyness(table, "side")
    assert get_bars(labelled) == [("tax", approx(g2)), ("war", approx(-g2))]
    assert get_bars(missing) == [("war", approx(g2)), ("tax", approx(-g2))]
    assert [ax.get_title() for ax in tn.plot.keyness(table, "side", only="x")] == ["x\n1 document"]


def test_keyness_orders_and_titles_groups():
    table = pd.DataFrame({"rating": [5, 4, 1, 3, 2, 5], "text": list("edacbe")})
    panels = tn.plot.keyness(table, "rating")
    assert [ax.get_title() for ax in panels[::4]] == [
        "rating 1\n1 document",
        "rating 5\n2 documents",
    ]
    assert [get_bars(ax)[0][0] for ax in panels] == list("abcde")
    assert tn.plot.keyness(table, by="rating", only=5)[0].get_title() == "rating 5\n2 rows"


@pytest.mark.parametrize("options", [{}, {"method": "log_odds"}, {"count": "documents"}])
def test_keyness_only_compares_with_all_other_groups(options):
    sides = ["a", "b", "c", "a", "d"]
    [ax] = tn.plot.keyness(FOX, sides, 4, only="a", **options)
    table = tn.keyness(FOX, sides, 4, **options).query("group == 'a'")
    assert get_bars(ax) == list(zip(table.term, map(approx, table.score), strict=True))


def test_keyness_only_accepts_tuple_or_missing_label():
    table = pd.DataFrame({"a": [1, 1, None], "b": list("xyx"), "text": ["p", "q", "r"]})
    assert get_bars(tn.plot.keyness(table, ["a", "b"], only=(1, "y"))[0])[0][0] == "q"
    assert get_bars(tn.plot.keyness(table, "a", only=nan)[0])[0][0] == "r"


@pytest.mark.parametrize("plot", [tn.plot.top_terms, tn.plot.keyness])
def test_panel_notes_truncated_tie(plot):
    tied, untied = plot(["a a b c d e", "x x x y y z"], n=2)
    assert (get_texts(tied.texts), get_texts(untied.texts)) == (["tied with 3 more"], [])


def test_term_notes_truncated_tie():
    note = tn.plot.term(["fox"] * 30 + ["owl"], "fox").figure.get_supxlabel()
    assert "tied with 5 more" in note.replace("\n", " ")


def test_keyness_omits_group_without_terms():
    docs = [f"word{n}" for n in range(12)] + ["the"]
    topics = tn.topics(docs, 12, stop_words="english")
    panels = tn.plot.keyness(docs, topics, stop_words="english")
    assert sorted(get_bars(ax)[0][0] for ax in panels) == sorted(docs[:12])
    assert "Showing" not in panels[0].figure.get_supxlabel()


def test_keyness_wraps_long_title():
    groups = ["expenditures, receipts, fiscal", "war", "x" * 40]
    panels = tn.plot.keyness(["tax", "army", "owl"], groups)
    assert [ax.get_title() for ax in panels] == [
        "expenditures, receipts,\nfiscal\n1 document",
        "war\n1 document",
        f"{'x' * 19}…{'x' * 8}\n1 document",
    ]
    assert not find_layout_defects(panels)


def test_keyness_fades_bars_that_are_not_significant():
    docs = ["stale tea"] * 40 + ["odd tea"] + ["fresh tea"] * 40
    [ax] = tn.plot.keyness(docs, ["bad"] * 41 + ["good"] * 40, 2, only="bad")
    assert get_texts(ax.get_yticklabels())[0] == "stale"
    assert [bar.get_alpha() for bar in ax.patches] == [1, 0.4]
    assert ax.figure.get_supxlabel().strip() == "Pale bars could be chance."
