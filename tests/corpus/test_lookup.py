"""Phrases, patterns and dictionaries, as query terms."""

import re
from math import log

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfidf_nb as tn


def count_term(docs, terms, **options):
    return tn.term_frequency(docs, terms, **options)["count"].tolist()


@pytest.mark.parametrize("ngrams", [1, 2, (1, 2), (2, 3)])
@pytest.mark.parametrize(
    ("text", "query_term", "matches"),
    [
        ("Mr. Darcy met Mr Darcy and Mrs. Darcy", "Mr. Darcy", ["Mr. Darcy", "Mr Darcy"]),
        ("the U.S. Army, not us army", "U.S. Army", ["U.S. Army"]),
        ("COVID-19 or covid 19, not covid, 19", "COVID-19", ["COVID-19", "covid 19"]),
        ("United\nStates united. States united\n\nstates", "united states", ["United\nStates"]),
        ("Linux内核的文档，在内核中。内。核", "内核", ["内核", "内核"]),
        ("内核模块 内核", "内核*", ["内核", "内核"]),
        ("3.14 and 3.15, not 3 or 31.4", "3.*", ["3.14", "3.15"]),
        ("well-\nknown well -\nknown", "well-known", ["well-\nknown"]),
        ("farm farms, Farmer farming alarm", "farm*", ["farm", "farms", "Farmer", "farming"]),
        ("it stopped working; stopped, works", "stopped work*", ["stopped working"]),
        ("walking unkind king ink", "*k*ng", ["walking", "king"]),
        ("a_b axb then", "a_*", ["a_b"]),
        ("one of our own, one of them", "of * own", ["of our own"]),
        ("AT&T and at the", "AT&T", ["AT&T"]),
        ("Mr. Rochester, “Mr.\nRochester", "Mr Rochester", ["Mr. Rochester", "Mr.\nRochester"]),
        ("so—Mr. Lee Mr.\n\nLee Mr, Lee Mr. “Lee”", "mr lee", ["Mr. Lee"]),
        ("Mr.Lee Mr.\xa0Lee", "mr lee", ["Mr.Lee", "Mr.\xa0Lee"]),
        ("J. A. Smith, j. a. smith", "J A Smith", ["J. A. Smith"]),
        ("the U.S. and, the U.S. And", "U.S and", ["U.S. and"]),
        ("No. 10, no 10", "no. 10", ["No. 10", "no 10"]),
        ("said I. Holmes, said I Holmes", "I Holmes", ["I Holmes"]),
        ("no.\n\nThank no,\n\nthank no. Thank no thank no,\nthank", "no, thank", ["no,\nthank"]),
        ("pages 9, 11 or 9 11 on 9/11", "9/11", ["9/11"]),
        ("the end. Start, end start", "end. start", ["end. Start"]),
        ("AT&amp;T at, t", "AT&T", ["AT&amp;T"]),
        ("<b>no,</b> sir _no_, sir", "no, sir", ["no,</b> sir", "no_, sir"]),
        ("no,” he no, he", 'no," he', ["no,” he"]),
        ("yes—no yes -- no yes, no", "yes - no", ["yes—no", "yes -- no"]),
        ("no no no", "no no", ["no no", "no no"]),
        ("the red <b>fox</b> red<br>fox", "red fox", ["red <b>fox"]),
        ("fox. The red fox", "fox", ["fox", "fox"]),
    ],
)
def test_phrase_matches_do_not_depend_on_ngrams(text, query_term, matches, ngrams):
    docs = [text, "some other words"]
    assert list(tn.concordance(docs, query_term, ngrams=ngrams).match) == matches
    assert count_term(docs, query_term, ngrams=ngrams) == [len(matches), 0]


WORDS = st.sampled_from(["a", "ab", "B", "ba"])
GAPS = st.sampled_from([" ", " ", " ", ", ", "\n", "\n\n", "-"])
TEXT = st.lists(st.tuples(WORDS, GAPS).map("".join), max_size=25).map("".join)


@pytest.mark.usefixtures("each_backend")
@given(
    st.lists(TEXT, max_size=5),
    st.lists(WORDS | st.sampled_from(["a*", "*a"]), min_size=1, max_size=3),
)
def test_phrase_counts_equal_regex_counts(tiny_batches, docs, words):
    docs = [*docs, "z"]
    pattern = r"(?i)\b(?=" + r"[ \n-]".join(w.replace("*", r"\w*") for w in words) + r"\b)(?=\w)"
    expected = [len(re.findall(pattern, text)) for text in docs]
    assert count_term(docs, " ".join(words)) == expected
    assert len(tn.concordance(docs, " ".join(words))) == sum(expected)


def test_phrase_with_punctuation_does_not_cross_rows():
    table = pd.DataFrame({"g": ["a", "a", "b"], "text": ["Darcy, Mr.", "Darcy Mr. Darcy", "x"]})
    assert count_term(table, "Mr. Darcy", by="g") == [1, 0]
    assert tn.document_frequency(table, "dar*", by="g").df.tolist() == [1]


@pytest.mark.parametrize("clean", [True, False])
def test_ngrams_cross_only_abbreviation_periods(each_backend, clean):
    text = "Mr. Jones. Plan B. Then 5 ms. Roe v. Wade"
    terms = tn.document_frequency([text], ngrams=2, clean=clean).term
    assert sorted(terms) == ["5 ms", "mr jones", "plan b", "roe v", "then 5", "v wade"]


@pytest.mark.parametrize("ngrams", [1, 2, (1, 2)])
def test_explain_lists_forms_with_other_punctuation(ngrams):
    docs = ["No, thanks. No,\nthanks; no. Thanks no\n\nthanks", "x y"]
    expected = "the text has 'no, thanks' (2), 'no. thanks' (1)."
    assert tn.explain(docs, "no thanks", ngrams=ngrams).reason.endswith(expected)
    assert expected in repr(tn.explain([*docs, "no thanks"], "no thanks", ngrams=ngrams))
    assert count_term(docs, "no, thanks", ngrams=ngrams) == [2, 0]


@pytest.mark.parametrize("ngrams", [1, 2, (1, 2)])
def test_explain_counts_occurrences_across_rows(ngrams):
    lines = ["Mr. Darcy and Mr.", "Darcy", "Darcy or Mr.", "", "Darcy, Mr.", "Mr.", "Darcy Mr."]
    docs = pd.DataFrame({"book": list("abaaaba"), "text": lines})
    note = repr(tn.explain(docs, "Mr Darcy", by="book", ngrams=ngrams)).splitlines()[-1]
    assert note.startswith("Not counted: 2 occurrences split between rows.")
    joined = eval(note.partition("first: ")[2].rstrip("."))
    assert count_term(joined, "Mr Darcy") == [3, 0]
    assert "Not counted" not in repr(tn.explain(docs, "Mr Darcy", ngrams=ngrams))


def test_phrase_matches_stop_words_and_stems():
    docs = ["Not at all. The sleeping dogs", "a dog sleeps; sleep dog"]
    options = {"stop_words": "english", "stem": "english"}
    assert count_term(docs, "not at all", **options) == [1, 0]
    assert count_term(docs, "sleeps dog", **options) == [1, 1]


def test_wildcard_excludes_stop_words_but_not_pruned_terms():
    assert count_term(["the theory then", "x", "x"], "the*", stop_words="english", min_df=2)[0] == 1


def test_dictionary_has_own_df_and_idf():
    docs = ["God and faith, faithful", "religion", "faith in the god of war", "x"]
    table = tn.tfidf(docs, {"religion": ["god", "faith*", "faithful"]}, weighting="sklearn")
    assert table.term.unique().tolist() == ["religion"]
    assert table["count"].tolist() == [3, 0, 2, 0]
    assert table.idf[0] == pytest.approx(log(5 / 3) + 1)
    assert table.norm.tolist() == tn.tfidf(docs, "god", weighting="sklearn").norm.tolist()


def test_dictionary_counts_overlapping_entries_once():
    terms = {"war": ["war", "civil war", "war time"]}
    docs = ["civil war time, war, war time", "x"]
    assert count_term(docs, terms) == [3, 0]
    assert list(tn.concordance(docs, terms).match) == ["civil war", "war", "war time"]


def test_dictionary_with_duplicate_label_raises():
    assert tn.matrix(["red fox owl"], ["red", {"pets": ["fox", "owl"]}], values="count").loc[
        0
    ].to_dict() == {"pets": 2, "red": 1}
    with pytest.raises(ValueError, match="two different terms called 'red'"):
        tn.tfidf(["red fox owl", "x"], ["red", {"red": ["fox", "owl"]}])


def test_phrase_idf_comes_from_reference():
    reference = ["red fox", "red owl", "fox red", "jay"]
    table = tn.tfidf(["a red fox here"], "red fox", reference=reference)
    assert table.tfidf.tolist() == pytest.approx([log(4) / 4])
    with pytest.raises(ValueError, match="'red jay' is not in the reference="):
        tn.tfidf(["red jay"], "red jay", reference=reference)


@pytest.mark.parametrize(
    ("query_term", "options", "advice"),
    [
        ("C++", {}, "tokenizer="),
        ("C# code", {}, "tokenizer="),
        (".NET", {}, "tokenizer="),
        ("$5", {}, "tokenizer="),
        ("pre-", {}, r"'pre\*'"),
        ("ra?n", {}, "one wildcard"),
        ("r[ae]in", {}, "one wildcard"),
        ("an*", {"stop_words": "english"}, "fits only 'and'.*Change stop_words"),
        ("rain*", {"characters": 3}, "not a run"),
        ("#rain", {}, "symbols=True"),
        ("rain 😀", {}, "symbols=True"),
        ("www.example.com/rain", {}, "clean=False"),
        ("vitamin c", {"tokenizer": r"\w\w+"}, "Change tokenizer"),
        ({"weather": ["rain", "and"]}, {"stop_words": "english"}, "Change stop_words"),
        ("vitamin c", {"stop_words": ["vitamin c"]}, "Change stop_words"),
        ("a " * 201, {}, "a phrase may have 200"),
    ],
)
def test_uncountable_term_raises_with_advice(query_term, options, advice):
    with pytest.raises(ValueError, match=advice):
        tn.tfidf(["vitamin c", "#rain and rain"], query_term, **options)


def test_advised_option_counts_term():
    assert count_term(["#rain and rain"], "#rain", symbols=True) == [1]
    assert count_term(["vitamin c, C++ code"], "C++", tokenizer=r"\S+") == [1]


def test_phrase_matches_user_tokens():
    docs = [["New York", "fox"], ["new", "york", "foxes"]]
    assert count_term(docs, "york fox*") == [0, 1]
    assert count_term(docs, {"city": ["new york"]}) == [1, 1]
    assert count_term(["a.b c", "c a.b"], "a.b c", tokenizer=str.split) == [1, 0]


@given(st.text("ab*#. ,-'’\"<>&_%\\猫😀\n\0\ud800", max_size=8), st.booleans())
def test_arbitrary_term_is_counted_consistently_or_raises(query_term, symbols):
    corpus = tn.Corpus(["a b, ab. #a a_b 猫猫 😀 a'b", "b a-b"], symbols=symbols)
    try:
        table = tn.tfidf(corpus, query_term)
    except ValueError as error:
        assert tn.explain(corpus, query_term).reason == str(error)  # noqa: PT017
        return
    assert len(tn.concordance(corpus, query_term)) == table["count"].sum()
    assert tn.tfidf(corpus, table.term[0]).equals(table)


def test_phrase_count_on_austen_equals_regex_count(load):
    austen = load("austen")
    expected = austen.text.str.count(r"(?i)\bmr\.? darcy(?!\w|['’]\w)").sum()
    assert len(tn.concordance(austen.text, "Mr. Darcy", clean=False)) == expected > 200


def test_explain_lists_excluded_wildcard_matches():
    explanation = tn.explain(["her hero, hers", "x"], "her*", stop_words="english")
    assert "Hidden, and so left out: her, hers." in repr(explanation)


@pytest.mark.parametrize("terms", [{"fox": 0}, {"a": {"b": ["fox"]}}])
def test_dictionary_with_non_text_entries_raises(terms):
    with pytest.raises(TypeError, match=r"pass list\(terms\)"):
        tn.tfidf(["fox 0", "b"], terms)


REGEXES = [
    *["farm.*", "farm.+", ".*ing", "f.*m", r"farm\w*", r"\bfarm\b", "^farm", "farm$", "farms?"],
    *["[Ff]arm", "farm|ranch", "(farm)+", "(?i)farm", "fo{2}d", "farm[a-z]*", r"mr\.", "wom?n"],
]


@pytest.mark.parametrize(
    "query_term", [*REGEXES, "farm.* land", "wom?n farm", "the (farm|ranch)", {"a": ["farm.*"]}]
)
@pytest.mark.parametrize("options", [{}, {"tokenizer": r"\w+"}])
def test_regex_syntax_raises(query_term, options):
    corpus = tn.Corpus(["The farm.the farms, farming", "food"], **options)
    for function in (tn.concordance, tn.tfidf):
        with pytest.raises(ValueError, match=r"not a regular expression\. The one wildcard is"):
            function(corpus, query_term)


@pytest.mark.parametrize(
    ("query_term", "options"),
    [
        ("why? because", {}),
        ("401(k)", {}),
        ("os.p*", {}),
        (r"c:\dir", {}),
        ("os.*", {"tokenizer": r"\S+"}),
        ("a|b", {"tokenizer": r"\S+"}),
    ],
)
def test_punctuation_is_not_regex_syntax(query_term, options):
    assert count_term([r"Why? Because 401(k) os.path c:\dir a|b"], query_term, **options) == [1]
