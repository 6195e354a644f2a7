"""The explorer's Python API: its traits, exported code and snapshot."""

import math
from unittest.mock import patch

import ipywidgets
import pandas as pd
import pytest
import traitlets
from bs4 import BeautifulSoup

import tfidf_nb as tn


def test_traits_link_bidirectionally(explore):
    (explorer, user), changes, text_box = explore(), [], ipywidgets.Text()
    explorer.observe(lambda change: changes.append(change.new), ["term", "document"])
    traitlets.link((explorer, "term"), (text_box, "value"))
    user.select_row("Top terms", "jumps")
    assert text_box.value == "jumps"
    explorer.document, text_box.value = "Doc1", "dog"
    assert changes == ["jumps", "Doc1", "dog"]
    assert explorer.table.set_index("term").tfidf["jumps"] == pytest.approx(math.log(5 / 2) / 9)


@pytest.mark.parametrize("name", ["term", "document", "query", "weighting", "selection"])
def test_invalid_trait_value_raises_and_preserves_state(explore, name):
    explorer, user = explore()
    before = user.screen.html, explorer.code
    with pytest.raises((TypeError, KeyError), match=f"{name}=1.5"):
        setattr(explorer, name, 1.5)
    assert (user.screen.html, explorer.code) == before


@pytest.mark.parametrize("name", ["term", "document", "weighting"])
def test_invalid_argument_error_names_parameter(name):
    with pytest.raises((TypeError, KeyError), match=f"{name}="):
        tn.explore(["red fox", "owl"], **{name: [1.5]})


def test_table_returns_copy(explore):
    explorer, _ = explore()
    table = explorer.table
    table["tfidf"] = 0.0
    assert explorer.table.tfidf[0] == pytest.approx(math.log(5) / 8)


def test_code_reflects_controls_and_original_options(explore):
    docs = tn.datasets.fox().to_frame().assign(side=list("ababa"), n=range(5))

    def stem(word):
        return word.rstrip("s")

    explorer, user = explore(docs, "jumps", stem=stem, weighting=tn.Weighting(base=2))
    for action in [
        lambda: user.press_button("Hide this word"),
        lambda: user.set_control("Keep rows where", "n > 0"),
        lambda: user.press_button("Similar"),
        lambda: user.press_button("Overview"),
        lambda: user.set_control("Join rows by", "side"),
        lambda: user.set_control("Search", "red"),
    ]:
        before = explorer.code
        action()
        assert explorer.code != before
        user.check_code(docs=docs, stem=stem)
    assert "stop word" in tn.explain(explorer.corpus, "jumps").reason
    assert explorer.table.document.tolist() == ["b"]


@pytest.mark.parametrize(
    "labels",
    [
        [7, 3],
        [("a", 1), ("b", 2)],
        pd.to_datetime(["2020", "2021"]),
        [1, math.nan],
        [("a", 1), (math.nan, 2)],
        ["a", "'\"><img>"],
    ],
)
def test_explore_supports_label_types(explore, labels):
    docs = pd.Series(["red fox", "red owl"], pd.Index(labels))
    explorer, user = explore(docs)
    user.press_button("Next document")
    assert explorer.table.term.tolist() == ["owl", "red"]
    user.type_text("textarea", "red hen")
    assert explorer.table.term.tolist() == ["hen", "red"]
    assert not user.find_elements("img")
    user.check_code(docs=docs)


@pytest.mark.parametrize(
    ("docs", "options", "term"),
    [
        ([["New York", "c++"], ["c++", "x"], ["y"]], {}, "new york"),
        (["C++ and C#", "C# only", "none"], {"tokenizer": str.split}, "c++"),
        (["a '\"><img> b", "a b", "none"], {"tokenizer": str.split}, "'\"><img>"),
        (["אני אוהב חתולים", "אני ישן", "שלום"], {"stop_words": {"אני"}}, "אוהב"),
        (["red foxes run", "red fox", "owl"], {"ngrams": (1, 2), "stem": "english"}, "red fox"),
        (["so #happy", "so happy", "sad"], {"symbols": True}, "#happy"),
    ],
)
def test_term_types_support_click_search_and_exclusion(explore, docs, options, term):
    explorer, user = explore(docs, document=0, **options)
    before = set(explorer.corpus.terms)
    user.click_element(
        f".tn-terms [role=option]:nth-child({explorer.table.term.tolist().index(term) + 1})"
    )
    assert (explorer.term, len(user.find_elements(".tn-current")), user.find_elements("img")) == (
        term,
        1,
        [],
    )
    user.select_row("In context")
    explorer.query = term
    assert 0 in set(explorer.table.document)
    user.press_button("Hide this word")
    assert before - set(explorer.corpus.terms) == {term}
    user.check_code(docs=docs, **options)


def test_character_ngram_is_marked_within_token(explore):
    explorer, user = explore(["the foxes", "a box", "hen"], "oxe", characters=3)
    assert (user.get_texts(".tn-current"), user.get_texts(".tn-concordance b")) == (
        ["foxes"],
        ["oxe"],
    )
    user.select_row("Top terms", "␣fo")
    assert (explorer.term, user.get_text(".tn-term .tn-title")) == (" fo", "␣fo")
    assert user.get_text(".tn-document .tn-title") == "Document 0 8 character runs"
    assert user.get_suggestions("term", " b")[0] == "␣bo 1 document"
    user.send_message("submit_term", "es␣")
    assert explorer.term == "es "
    assert user.find_elements('[aria-label="Hide this word"][aria-disabled]')
    user.press_button("Overview")
    user.select_row("Groups")
    assert all(
        len(term) == 3
        for term in user.get_texts(".tn-key-terms .tn-bars-name, .tn-group-terms bdi")
    )


def test_snapshot_is_separate_deterministic_output(explore):
    explorer, _ = explore()
    with patch("tfidf_nb.display.widgets.frontend.display") as display:
        explorer._ipython_display_()
    widget, snapshot = (call.args[0] for call in display.call_args_list)
    assert widget["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.model_id
    assert snapshot == {"text/html": explore()[0]._repr_html_()}
    page = BeautifulSoup(snapshot["text/html"], "html.parser")
    assert "2/8 × 0.2231 = 0.0558" in page.get_text()
    assert not page.select("input, textarea, script")


def test_close_frees_all_widgets(docs):
    # ipywidgets has no public registry of open widgets.
    registry = ipywidgets.widgets.widget._instances
    before = set(registry)
    explorer = tn.explore(docs)
    assert set(registry) > before
    explorer.close()
    assert set(registry) == before
    with pytest.raises(RuntimeError, match="closed"):
        explorer.term = "dog"
