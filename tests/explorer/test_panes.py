"""Clicks and text input in the document pane and the term pane."""

import math

import pandas as pd
import pytest

import tfidf_nb as tn

TITLE, DERIVATION = ".tn-document .tn-title", ".tn-derivation"
LONG_TEXT = " ".join(
    f"Word{n} stands hère{', says the owl' * (n % 150 == 149)}." for n in range(450)
)


def test_initial_document_has_highest_term_score(explore, docs):
    _, user = explore(docs, "fox")
    assert user.get_text(TITLE) == "Doc4 8 words · side: d · year: 2004"
    assert user.get_rows("Best documents") == [
        "Doc4 0.0558",
        "Doc5 0.0372",
        "Doc3 0.0279",
        "Doc1 0.0248",
    ]
    assert user.get_rows("Top terms", selected=True) == ["fox 0.0558"]
    assert user.get_text('.tn-term [aria-pressed="true"]') == "Scores highest in"
    assert user.get_text(".tn-context .tn-heading") == "fox in context 5 of 5 uses in 4 documents"
    assert explore(docs, document="Doc5")[0].term == "chases"


def test_select_term_shows_derivation_and_concordance(explore):
    explorer, user = explore()
    user.select_row("Top terms", "jumps")
    assert explorer.term == "jumps"
    assert f"1/8 × 0.9163 = {math.log(5 / 2) / 8:.4f}" in user.get_text(DERIVATION)
    assert user.get_rows("In context") == [
        "Doc4 The red fox jumps over the brown fox",
        "Doc1 The quick brown fox jumps over the lazy dog",
    ]


def test_click_token_selects_term_and_marks_occurrence(explore):
    explorer, user = explore([LONG_TEXT, "hen"], "word300")
    page = user.get_text(".tn-page")
    user.send_message(
        *user.get_message(".tn-page [data-term]", "stands")[:-1],
        LONG_TEXT.encode().index(b"Word300"),
    )
    assert (explorer.term, user.get_text(".tn-page")) == ("stands", page)
    assert "use 301 of 450" in user.get_text(".tn-main")


def test_click_stop_word_names_control(explore):
    _, user = explore(stop_words="english")
    user.click_element(".tn-page [data-term]", "The")
    assert "'the' is a stop word" in user.get_text(DERIVATION)
    assert user.get_text(DERIVATION).endswith("See “Stop words” under Options.")


def test_occurrence_pager_opens_pages(explore):
    _, user = explore([LONG_TEXT, "hen"], "owl")
    for button, number in [("Next", 2), ("Next", 3), ("Previous", 2)]:
        user.press_button(f"{button} use")
        assert f"use {number} of 3" in user.get_text(".tn-main")
        assert f"Word{150 * number - 1} stands hère, says the owl" in user.get_text(".tn-page")
        assert user.get_texts(".tn-current") == ["owl"]
    user.type_text(".tn-page-input", "1")
    assert user.find_elements('[aria-label="Previous use"][aria-disabled]')
    user.press_button("Next use")
    assert "use 1 of 3" in user.get_text(".tn-main")


def test_concordance_line_opens_location_and_preserves_lines(explore):
    explorer, user = explore({"short": "an owl", "long": LONG_TEXT, "other": "hen"}, "owl")
    lines = user.get_rows("In context")
    user.send_message(*user.get_message(".tn-concordance [role=option]:last-child"))
    assert explorer.document == "long"
    assert "Word449" in user.get_text(".tn-page")
    assert (user.get_rows("In context"), user.get_rows("In context", selected=True)) == (
        lines,
        lines[-1:],
    )


def test_pages_cover_text_and_accept_page_number(explore):
    _, user = explore([LONG_TEXT, "hen"], "word0")
    pages = []
    while user.get_text(".tn-page") not in pages:
        pages.append(user.get_text(".tn-page"))
        user.press_button("Next page")
    assert len(pages) > 3
    assert " ".join(pages) == LONG_TEXT
    for query, page in [(" 3", 2), ("1,000", -1), ("0", 0), ("two", 0)]:
        user.type_text(".tn-page-input", query)
        assert user.get_text(".tn-page") == pages[page]
    assert user.alerts == f"'two' is not a page. Type a number from 1 to {len(pages)}."


def test_document_pager_wraps_around(explore):
    explorer, user = explore()
    for direction, label in [("Next", "Doc5"), ("Next", "Doc1"), ("Previous", "Doc5")]:
        user.press_button(f"{direction} document")
        assert explorer.document == label


def test_delayed_message_refers_to_rendered_state(explore, docs):
    explorer, user = explore(docs, "dog", "Doc2")
    edit, hide = user.get_message("textarea"), user.get_message("button", "Hide")
    first = user.get_message(".tn-top-documents [role=option]", "Doc1")
    fifth = user.get_message(".tn-top-documents [role=option]", "Doc5")
    user.set_control("Keep rows where", "year > 2001")
    user.send_message(*fifth)
    user.send_message(*edit, "an owl and a dog")
    assert explorer.document == "Doc5"
    assert tn.concordance(explorer.corpus, "owl").document.tolist() == ["Doc2"]
    user.send_message(*hide)
    user.send_message(*hide)
    assert explorer.corpus.options["stop_words"] == {"dog"}
    user.send_message(*first)
    assert (explorer.document, user.alerts) == ("Doc5", "The document 'Doc1' is no longer listed.")


def test_large_corpus_has_sparkline(explore):
    _, user = explore(["owl hen"] * 479 + ["fox hen"], "fox")
    assert user.find_elements(".tn-sparkline path")[0]["d"] == "M239 40v-40.0h.9V40z"
    assert f"scores {math.log(480) / 2:.4f} in document 479" in user.get_text(DERIVATION)


def test_term_finder_ranks_by_frequency_and_explains_absence(explore):
    explorer, user = explore(stop_words=["do"])
    assert user.get_suggestions("term", "L") == ["lazy 2 documents", "likes 1 document"]
    assert user.get_suggestions("term", "do") == ["dog 3 documents", "do why not?"]
    user.send_message("submit_term", "li")
    assert explorer.term == "likes"
    user.send_message("submit_term", "chese")
    assert "Did you mean 'cheese'" in user.get_text(DERIVATION)
    assert user.find_elements('[aria-label="Hide this word"][aria-disabled]')


@pytest.mark.parametrize(
    ("query", "df", "matches"),
    [("Brown fox", 3, ["brown fox"]), ("*r*", 4, ["red", "over", "brown"])],
)
def test_term_finder_accepts_phrases_and_patterns(explore, query, df, matches):
    _, user = explore()
    assert user.get_suggestions("term", query) == [f"{query.lower()} {df} documents"]
    user.send_message("submit_term", query)
    assert f"ln(5/{df}) = {math.log(5 / df):.4f}" in user.get_text(DERIVATION)
    assert user.get_texts(".tn-outlined") == matches


def test_document_finder_ranks_exact_then_prefix_then_substring(explore):
    explorer, user = explore({"a Fox": "one", "foxes": "two", "FOX": "three", "owl": "four"})
    assert user.get_suggestions("document", "fox") == ["FOX", "foxes", "a Fox"]
    assert user.get_suggestions("document", "hen") == ["No match."]
    user.send_message("submit_document", "fox")
    user.send_message("submit_document", "hen")
    assert explorer.document == "FOX"
    assert "“Find a document” has no match for 'hen'" in user.alerts


@pytest.mark.parametrize(
    ("docs", "name"),
    [
        (
            pd.DataFrame({"title": ["Orca", "Humpback whale"], "text": ["a", "b"]}),
            "1 · Humpback whale",
        ),
        (["Orcas hunt", "Humpback whales sing"], "1 · Humpback whales sing"),
        ({"Orca": "a", "Humpback_whale.txt": "b"}, "Humpback_whale.txt"),
        ({("Orca", 1): "a", ("Humpback whale", 2): "b"}, "Humpback whale, 2"),
    ],
)
def test_document_finder_matches_name_words_in_any_order(explore, docs, name):
    _, user = explore(docs)
    for query in ("Humpback whale", "WHALE humpback", name):
        assert user.get_suggestions("document", query) == [name]
    assert user.get_suggestions("document", "Humpback orca") == ["No match."]


def test_document_finder_reports_omitted_count(explore):
    table = pd.DataFrame({"year": range(1901, 1951), "president": "Roosevelt", "text": "a " * 400})
    _, user = explore(table)
    assert user.get_suggestions("document", "Roosevelt 1934") == ["33 · 1934, Roosevelt"]
    assert user.get_suggestions("document", "Roosevelt")[30:] == ["and 20 more: keep typing"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (
            ["devicetree/bindings/clock/qcom.txt", "devicetree/bindings/usb/qcom.txt"],
            ["…/clock/qcom.txt", "…/usb/qcom.txt"],
        ),
        (["devicetree/bindings/usb/dwc3.txt", "short/x.txt"], ["…/dwc3.txt", "short/x.txt"]),
        (
            ["Annual report of the board 1990", "Annual report of the board 1991"],
            ["…1990", "…1991"],
        ),
    ],
)
def test_long_labels_are_abbreviated_with_full_tooltip(explore, labels, expected):
    _, user = explore({**dict.fromkeys(labels, "fox"), "other": "owl"}, "fox")
    assert user.get_texts(".tn-top-documents .tn-bars-name") == expected
    assert [row["title"] for row in user.find_elements(".tn-top-documents [role=option]")] == labels


def test_similar_tab_matches_similar(explore, docs):
    explorer, user = explore(docs, "fox", weighting="bm25")
    user.press_button("Similar")
    expected = tn.similar(docs, "Doc4")
    pd.testing.assert_frame_equal(explorer.table, expected)
    first = f"Doc1 {expected.similarity[0]:.4f} {expected.shared[0]}"
    assert user.get_rows("Similar documents")[0] == first
    user.select_row("Similar documents", "Doc1")
    pd.testing.assert_frame_equal(explorer.table, tn.similar(docs, "Doc1"))
    user.press_button("Top terms")
    assert explorer.table.term[0] == "quick"


@pytest.mark.parametrize("query", ["red fox", '"brown fox" lazy', "ch*", "the"])
def test_hits_match_search_after_filter(explore, docs, query):
    explorer, user = explore(docs)
    user.set_control("Keep rows where", "year != 2002")
    user.set_control("Search", query)
    expected = tn.search(docs.query("year != 2002"), query)
    pd.testing.assert_frame_equal(explorer.table, expected)
    assert user.get_texts(".tn-hits .tn-flex-fill") == expected.document.tolist() != []
    user.select_row("Search results")
    assert (user.alerts, len(user.find_elements(".tn-current"))) == ("", 1)
    user.check_code(docs=docs)


def test_hit_shows_term_shares(explore):
    explorer, user = explore(["red fox", "fox hen", "owl hen"])
    explorer.query = "red fox"
    red, fox = math.log(1 + 2.5 / 1.5), math.log(1 + 1.5 / 2.5)
    assert (
        user.get_texts(".tn-shares")[0]
        == f"red {red / (red + fox):.0%} fox {fox / (red + fox):.0%}"
    )


def test_hit_snippet_omits_markup(explore):
    explorer, user = explore(['a <a href="http://example.com/x">red</a> fox &amp; hen', "owl"])
    explorer.query = "fox"
    assert user.get_texts(".tn-excerpt") == ["a red fox & hen"]


def test_snippet_and_context_omit_tag_that_exceeds_length_limit(explore):
    explorer, user = explore([f'a fox <a href="/{"x/" * 300}">link</a> ran', "owl"], "fox")
    explorer.query = "fox"
    assert user.get_texts(".tn-excerpt") == ["a fox …"]
    assert (
        user.get_texts(".tn-concordance-text") == ["a fox link ran"] == user.get_texts(".tn-page")
    )


def test_hit_opens_snippet_and_selects_top_term(explore):
    explorer, user = explore(
        {"other": "hen", "long": f"An owl. {LONG_TEXT}{' So.' * 20} The owl stands alone."}
    )
    explorer.query = "owl alone"
    user.select_row("Search results")
    assert (explorer.document, explorer.term) == ("long", "owl")
    assert user.get_text(".tn-page").endswith("The owl stands alone.")
    assert "use 5 of 5" in user.get_text(".tn-main")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("chese", "'chese' is in no document. Did you mean 'cheese'"),
        ("the", "See “Stop words” under Options."),
        ('"fox brown" dog', "'fox brown' is in no document."),
        ("„fox red“", "'fox red' is in no document."),
        ("zeb*", "'zeb*' is in no document."),
        ('"red fox" "lazy dog"', "No one document holds all of this."),
        ("cheese -eat", "No one document holds all of this without what you exclude."),
        ("zebra OR yak", "'yak' is in no document."),
    ],
)
def test_empty_search_explains_cause_and_can_be_cleared(explore, query, reason):
    explorer, user = explore(stop_words="english")
    explorer.query = query
    assert reason in user.get_text(".tn-hits")
    user.press_button("End the search")
    assert (explorer.query, user.find_control("Search").value, user.find_elements(".tn-hits")) == (
        "",
        "",
        [],
    )


def test_excluded_terms_are_listed_and_restorable(explore):
    explorer, user = explore()
    before = explorer.table.set_index("term").tfidf
    user.press_button("Hide this word")
    user.press_button("Hide this word")
    assert (user.get_texts(".tn-excluded button"), explorer.term) == (["fox", "red"], "jumps")
    assert explorer.table.set_index("term").tfidf.equals(before.drop(["fox", "red"]))
    user.click_element(".tn-page [data-term]", "fox")
    assert "You hid 'fox'" in user.get_text(DERIVATION)
    user.press_button("Bring back fox")
    assert explorer.table.set_index("term").tfidf.equals(before.drop("red"))


def test_exclude_term_preserves_language_tokenization(explore):
    texts = ["l'homme et le chat", "un homme", "un chien"]
    explorer, user = explore(texts, "chat", stop_words="french")
    user.press_button("Hide this word")
    assert list(explorer.corpus.terms) == ["chien", "homme"]
    user.check_code(docs=texts)


def test_edit_updates_scores_without_mutating_input(explore):
    docs = tn.datasets.fox()
    explorer, user = explore(docs, "fox")
    user.type_text("textarea", 'fox fox "fox" owl\'s')
    assert f"3/4 × 0.2231 = {3 / 4 * math.log(5 / 4):.4f}" in user.get_text(DERIVATION)
    assert docs.equals(tn.datasets.fox())
    user.check_code(docs=docs)
    user.press_button("Undo edits")
    assert (user.get_text("textarea"), explorer.corpus) == (docs["Doc4"], tn.Corpus(docs))


@pytest.mark.parametrize(
    ("text", "reason"),
    [("owl", "“In at least”"), ("x " * 20_000, "20 kB")],
    ids=["no terms", "too long"],
)
def test_rejected_edit_persists_with_error(explore, text, reason):
    explorer, user = explore(["red fox", "red hen"], min_df=2)
    user.type_text("textarea", text)
    explorer.document = 1
    assert (user.get_text("textarea"), user.alerts) == ("red hen", "")
    explorer.document = 0
    assert (user.get_text("textarea"), user.get_text(".tn-page")) == (text.strip(), "red fox")
    assert user.alerts.startswith("This edit was not applied.")
    assert reason in user.alerts
    user.type_text("textarea", "red owl")
    assert (user.get_text(".tn-page"), user.alerts) == ("red owl", "")


def test_rejected_edits_apply_on_resubmit(explore):
    docs = ["red fox", "red hen"]
    explorer, user = explore(docs, min_df=2)
    user.type_text("textarea", "my first rewrite")
    user.press_button("Next document")
    user.type_text("textarea", "another one")
    for text in ("my first rewrite", "another one"):
        user.press_button("Next document")
        assert user.get_text("textarea") == text
        assert "min_df=2" in user.alerts
    user.set_control("In at least", "1 document")
    assert user.get_text(".tn-page") == "red hen"
    for _ in range(2):
        user.press_button("Next document")
        user.press_button("Try again")
    assert (user.alerts, user.get_text(".tn-page")) == ("", "another one")
    assert list(explorer.corpus.terms) == ["another", "first", "my", "one", "rewrite"]
    user.check_code(docs=docs)


def test_rejected_edit_does_not_block_other_edits(explore):
    explorer, user = explore(["red fox", "red hen"])
    user.type_text("textarea", "x " * 20_000)
    user.press_button("Next document")
    user.type_text("textarea", "owl")
    user.press_button("Next document")
    assert list(explorer.corpus.terms) == ["fox", "owl", "red"]
    assert "20 kB" in user.alerts
    user.press_button("Undo edits")
    assert (user.alerts, user.get_text("textarea")) == ("", "red fox")


@pytest.mark.parametrize("by", [None, "side"])
@pytest.mark.parametrize(
    "action",
    [
        lambda user: user.set_control("Numbers", "hidden"),
        lambda user: user.set_control("Runs of letters", "3"),
        lambda user: user.set_control("Keep rows where", "side == 'b'"),
        lambda user: user.press_button("Hide this word"),
        lambda user: (
            user.click_element(".tn-page [data-term]", "stands"),
            user.press_button("Hide this word"),
        ),
    ],
    ids=["numbers", "runs", "filter", "hide", "click and hide"],
)
def test_corpus_change_preserves_page(explore, action, by):
    docs = pd.DataFrame({"text": ["hen", "An owl.", LONG_TEXT], "side": list("abb")})
    _, user = explore(docs, "owl", "b" if by else 2, by=by)
    user.type_text(".tn-page-input", "5")
    page, summary = user.get_text(".tn-page"), user.get_text(".tn-status")
    action(user)
    assert user.get_text(".tn-status") != summary
    assert (user.alerts, user.get_text(".tn-page")) == ("", page)


def test_corpus_change_preserves_marked_occurrence(explore):
    _, user = explore([LONG_TEXT, "hen"], "owl")
    user.press_button("Next use")
    user.set_control("Stems", "english")
    assert "use 2 of 3" in user.get_text(".tn-main")
    user.type_text("textarea", f"{LONG_TEXT} One more owl.")
    assert "use 2 of 4" in user.get_text(".tn-main")


@pytest.mark.parametrize(
    "docs", [["red fox"] * 51, ["red fox " * 3000, "owl"], [["red", "fox"], ["owl"]]]
)
def test_large_or_tokenized_corpus_has_no_editor(explore, docs):
    assert not explore(docs)[1].find_elements("textarea")


@pytest.mark.parametrize("column", ["headword", "note"])
def test_document_finder_ranks_exact_column_value_before_prefix(explore, column):
    values = [*(f"Abdicate {n}" for n in range(40)), "Catalog", "Cat"]
    table = pd.DataFrame({"headword": "scat", "note": "scat", "text": ["a " * 400] * 42})
    explorer, user = explore(table.assign(**{column: values}))
    assert [row.split()[0] for row in user.get_suggestions("document", "cat")[:3]] == [
        "41",
        "40",
        "0",
    ]
    user.send_message("submit_document", "Cat")
    assert explorer.document == 41


def test_document_finder_prefers_exact_case(explore):
    _, user = explore({"cat": "one", "Cat": "two"})
    assert user.get_suggestions("document", "Cat") == ["Cat", "cat"]


def test_concordance_heading_shows_line_count_and_total(explore):
    assert (
        explore(["owl " * 25, "owl owl owl", "hen"], "owl")[1].get_text(".tn-count") == "20 of 28"
    )
    assert explore()[1].get_text(".tn-count") == "5 of 5"


@pytest.mark.parametrize("options", [{}, {"ngrams": (1, 2)}, {"min_df": 2}])
def test_hide_last_word_reports_cause(explore, options):
    _, user = explore(["fox fox", "fox"], "fox", **options)
    user.press_button("Hide this word")
    assert user.alerts == "Hiding 'fox' would leave no words to score."


@pytest.mark.parametrize("text", ["", " ?! "])
def test_edit_that_empties_corpus_reports_cause(explore, text):
    _, user = explore(["red fox"])
    user.type_text("textarea", text)
    assert user.get_text(".tn-main .tn-alert").startswith(
        "This edit was not applied. It would leave no words to score."
    )
