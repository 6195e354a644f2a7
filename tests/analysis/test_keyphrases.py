from itertools import permutations
from math import exp, log

import pandas as pd
import pytest

import tfidf_nb as tn
from tfidf_nb.analysis.keyphrases import rank_keyphrases
from tfidf_nb.corpus.public import build_corpus_index


def test_scores_follow_the_formula():
    table = tn.extract_keyphrases(["The sea salt, and the sea salt of Malta.", "Pepper"])
    assert list(table) == ["document", "rank", "term", "count", "score"]
    assert table.iloc[:, :4].to_numpy().tolist() == [
        [0, 1, "sea salt", 2],
        [0, 2, "malta", 1],
        [1, 1, "pepper", 1],
    ]

    def compute_specificity(total):
        return (log(3) * 2 / 3) ** 0.5 * ((1 + 2 * (1 - exp(-total / 2))) / 2) ** 1.5

    sea_salt = 30 * 3**2.5 * compute_specificity(2) * 3**2 * (1.2 / 3) ** 0.5 / 11**1.25
    malta = 1.5**1.5 * compute_specificity(1) * 5**2 * (1.2 / 2) ** 0.5 / 18**1.25
    assert table.score[:2].tolist() == pytest.approx([sea_salt, malta])


def test_inflections_and_parts_are_near_repeats():
    text = "Walt Disney drew. Disney's mice made Walt rich, and Walt Disney built parks. A park."
    terms = tn.extract_keyphrases([text, "Something else"], 20).term
    assert terms[0] == "walt disney"
    assert not {"walt", "disney", "disney's", "walt disney drew"} & set(terms)
    assert terms.isin(["park", "parks", "built parks"]).sum() == 1


def test_real_text_has_no_nested_terms_or_ties(paragraphs, each_backend):
    table = tn.extract_keyphrases(paragraphs)
    assert set(table.term.str.count(" ") + 1) == {1, 2, 3, 4}
    for _, document in table.groupby("document"):
        assert document["rank"].tolist() == list(range(1, len(document) + 1))
        assert (document.score.diff().dropna() < 0).all()
        assert not any(f" {a} " in f" {b} " for a, b in permutations(document.term, 2))


def test_position_and_not_the_alphabet_orders_equal_words():
    assert tn.extract_keyphrases(["zebra, apple, mango"]).term.tolist() == [
        "zebra",
        "apple",
        "mango",
    ]


def test_repeated_phrase_may_contain_function_words():
    text = "The Bill of Rights is old. We read the Bill of Rights, and love the Bill of Rights."
    assert tn.extract_keyphrases([text], 1).term.tolist() == ["bill of rights"]


def test_copies_within_a_group_count_once():
    spam = "Now and then you should all go and buy some of our cheap pills"
    texts = ["We like the sea salt", "It is a sea salt", *[spam] * 9]
    table = tn.extract_keyphrases(pd.DataFrame({"text": texts, "shop": "a"}), 2, by="shop")
    assert table[["term", "count"]].to_numpy().tolist() == [["sea salt", 2], ["cheap pills", 9]]


def test_stop_word_with_the_same_stem_is_not_counted():
    table = tn.extract_keyphrases(["Beings, beings, being"], stop_words="english", stem="english")
    assert table[["term", "count"]].to_numpy().tolist() == [["beings", 2]]


def test_document_with_only_such_a_stop_word_has_no_keyphrases():
    texts = ["Beings, beings, beings", "Being", "Red kite"]
    table = tn.extract_keyphrases(texts, stop_words="english", stem="english")
    assert table[["document", "term"]].to_numpy().tolist() == [[0, "beings"], [2, "red kite"]]


@pytest.mark.parametrize("options", [{}, {"stem": "english"}, {"lowercase": False}], ids=str)
def test_filler_word_ends_a_run(options):
    text = "Really nice flavor although dogs can get sore gums. Also fig jam, also."
    terms = tn.extract_keyphrases([text], **options).term
    assert set(terms) == {"nice flavor", "dogs", "sore gums", "fig jam"}


@pytest.mark.parametrize("phrase", ["trash can", "still life"])
def test_repeated_phrase_may_start_or_end_with_a_filler_word(phrase):
    text = f"On {phrase}. We had {phrase}, and they had {phrase}."
    assert tn.extract_keyphrases([text]).term.tolist() == [phrase]


def test_empty_stop_list_keeps_filler_words():
    assert tn.extract_keyphrases(["Tin can"], stop_words=[]).term.tolist() == ["tin can"]


def test_keep_adds_metadata():
    docs = pd.DataFrame({"text": ["red kite", "", "barn owl"], "year": [1, 2, 3]}, list("abc"))
    table = tn.extract_keyphrases(docs, keep="year")
    assert table.iloc[:, :4].to_numpy().tolist() == [
        ["a", 1, 1, "red kite"],
        ["c", 3, 1, "barn owl"],
    ]


@pytest.mark.parametrize("document", [3, 50])
def test_one_document_equals_its_rows_of_the_table(paragraphs, document):
    index = build_corpus_index(paragraphs, {})
    expected = rank_keyphrases(index, 10).query("document == @document and rank <= 4")
    actual = rank_keyphrases(index, 4, document)
    pd.testing.assert_frame_equal(actual, expected.reset_index(drop=True))


def test_word_with_the_stem_of_a_filler_word_stays_in_its_phrase():
    docs = ["Canned tuna.", "Oil wells.", "we can swim well", "they can run well"]
    table = tn.extract_keyphrases(docs, n=1, stem="english")
    assert table.term[:2].tolist() == ["canned tuna", "oil wells"]
