"""`concordance` preserves the original text."""

import pandas as pd
import pytest

import tfidf_nb as tn


@pytest.mark.parametrize(
    ("text", "term", "options", "line"),
    [
        ("One, two: FOX! Three four.", "fox", {}, ["two:", "FOX", "! Three"]),
        ("“Fox”", "fox", {}, ["“", "Fox", "”"]),
        (
            "😀 e\u0301—re\u0301sume\u0301—x y",
            "résumé",
            {},
            ["😀 e\u0301—", "re\u0301sume\u0301", "—x"],
        ),
        ("我喜欢猫", "喜欢", {}, ["我", "喜欢", "猫"]),
        ("אני אוהב חתולים מאוד", "אוהב", {}, ["אני", "אוהב", "חתולים"]),
        ("a b studying c d", "studies", {"stem": "english"}, ["b", "studying", "c"]),
        ("a b Red\nFox c d", "red fox", {"ngrams": (1, 2)}, ["b", "Red\nFox", "c"]),
        ("İİ İx C++ é z", "c++", {"tokenizer": str.split}, ["İx", "C++", "é"]),
        ("tag #Tag end", "tag", {"tokenizer": r"#(\w+)"}, ["tag #", "Tag", "end"]),
        (
            "went home",
            "go",
            {"tokenizer": lambda text: ["go", "home"][: len(text.split())]},
            ["", "go", "home"],
        ),
        (["a", "b", "Fox", "c"], "fox", {}, ["b", "Fox", "c"]),
    ],
)
def test_concordance_returns_original_text(each_backend, text, term, options, line):
    assert tn.concordance([text], term, 1, **options).to_numpy().tolist() == [[0, *line]]


def test_concordance_is_ordered_by_group_and_stays_within_rows():
    frame = pd.DataFrame({"g": list("aba"), "text": ["x fox", "fox y", "fox z fox"]})
    lines = tn.concordance(frame, "fox", by="g").to_numpy().tolist()
    assert lines == [
        ["a", "x", "fox", ""],
        ["a", "", "fox", "z fox"],
        ["a", "fox z", "fox", ""],
        ["b", "", "fox", "y"],
    ]


def test_concordance_absent_term_is_empty_and_excluded_term_raises():
    assert tn.concordance(["the fox"], "owl").shape == (0, 4)
    with pytest.raises(ValueError, match="stop_words"):
        tn.concordance(["the fox"], "the", stop_words="english")
