import random
import re
from collections import Counter
from itertools import pairwise

import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import tfidf_nb as tn
from tfidf_nb.analysis import phrases as phrases_module

STOP_WORDS = tn.stop_words("english")


def generate_texts(phrases, count=12, seed=0):
    """Return texts of random words, with each of `phrases` inside `count` of them."""
    generator = random.Random(seed)
    vocabulary = [f"w{index}" for index in range(300)] + ["the", "of", "and"] * 10
    return [
        " ".join([*generator.choices(vocabulary, k=9), phrase, *generator.choices(vocabulary, k=9)])
        for phrase in phrases
        for _ in range(count)
    ]


def compute_split_scores(words, counts, token_count):
    content = [index for index, word in enumerate(words) if word not in STOP_WORDS]
    for left_end, right_start in pairwise(content):
        both, left, right = (
            counts[words],
            counts[words[: left_end + 1]],
            counts[words[right_start:]],
        )
        table = [[both, left - both], [right - both, token_count - left - right + both]]
        yield chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


def test_counts_match_brute_force_and_scores_match_scipy(paragraphs):
    clauses = [
        [re.findall("[a-z]+", clause) for clause in re.split("[.,;]", text.lower())]
        for text in dict.fromkeys(paragraphs)
    ]
    texts = [", ".join(map(" ".join, document)) for document in clauses]
    counts, frequencies = Counter(), Counter()
    for document in clauses:
        ngrams = [
            tuple(words[start : start + size])
            for words in document
            for size in range(1, 6)
            for start in range(len(words) - size + 1)
        ]
        counts.update(ngrams)
        frequencies.update(set(ngrams))
    token_count = sum(count for words, count in counts.items() if len(words) == 1)
    table = tn.find_phrases(texts, 40)
    assert list(table) == ["rank", "term", "count", "documents", "score"]
    assert table["rank"].tolist() == list(range(1, 41))
    assert table.score.is_monotonic_decreasing
    assert set(table.term.str.count(" ") + 1) >= {2, 3, 4}
    assert table.term[0] == "united states"
    for row in table.itertuples():
        words = tuple(row.term.split())
        assert not {words[0], words[-1]} & STOP_WORDS
        assert (row.count, row.documents) == (counts[words], frequencies[words])
        assert row.score == pytest.approx(min(compute_split_scores(words, counts, token_count)))


def test_planted_phrases_are_found_without_their_fragments():
    expected = ["house of representatives", "new york city", "new york times", "bank of the west"]
    terms = tn.find_phrases(generate_texts(expected)).term
    assert set(terms) == {*expected, "new york"}


@pytest.mark.parametrize("divisor", [1, 4, 8])
@pytest.mark.parametrize("n", [3, 10, 40])
def test_skipping_rare_ngrams_does_not_change_the_result(paragraphs, monkeypatch, divisor, n):
    corpus = tn.Corpus(paragraphs)
    expected = tn.find_phrases(corpus, 10**9).head(n)
    monkeypatch.setattr(phrases_module, "_RARITY_DIVISOR", divisor)
    pd.testing.assert_frame_equal(tn.find_phrases(corpus, n), expected)


def test_shuffled_words_have_no_phrases(paragraphs):
    words = re.findall("[a-z]+", " ".join(paragraphs).lower())
    random.Random(0).shuffle(words)
    assert tn.find_phrases([" ".join(words)]).empty


@pytest.mark.parametrize(
    ("gap", "is_phrase"), [("\n", True), ("-", True), (", ", False), ("\n\n", False)]
)
def test_phrase_crosses_only_a_weak_separator(gap, is_phrase):
    terms = tn.find_phrases(generate_texts([f"red{gap}kite"])).term.tolist()
    assert terms == ["red kite"] * is_phrase


def test_phrase_crosses_an_abbreviation():
    assert tn.find_phrases(generate_texts(["Mr. Darcy"])).term.tolist() == ["mr darcy"]


def test_copies_add_to_counts_but_not_to_scores():
    texts = generate_texts(["red kite"]) + generate_texts(["blue, whale song"], count=1, seed=1)
    expected, actual = tn.find_phrases(texts), tn.find_phrases(texts + [texts[0], texts[-1]] * 30)
    assert actual.term.tolist() == ["red kite"]
    assert actual[["count", "documents"]].to_numpy().tolist() == [[42, 42]]
    assert actual.score[0] == expected.score[0]


def test_repeated_passage_has_no_phrases():
    passage = "opinions expressed here belong to the author alone and never bind any employer"
    assert tn.find_phrases(generate_texts([passage])).empty


def test_stems_merge_forms_under_the_most_frequent_one():
    texts = generate_texts(["public land"], 5) + generate_texts(["public lands"], 8, seed=1)
    table = tn.find_phrases(texts, stem="english")
    assert table[["term", "count"]].to_numpy().tolist() == [["public lands", 13]]


def test_number_may_end_a_phrase_but_not_start_it():
    texts = generate_texts(["covid 19", "1914-1918"])
    assert tn.find_phrases(texts).term.tolist() == ["covid 19"]
    assert tn.find_phrases(texts, numbers=False).empty


def test_empty_stop_list_restores_function_words():
    texts = generate_texts(["as if"])
    assert tn.find_phrases(texts).empty
    assert tn.find_phrases(texts, stop_words=[]).term.tolist() == ["as if"]


def test_documents_counts_groups_of_rows():
    table = pd.DataFrame({"text": generate_texts(["red kite"]), "author": list("abc") * 4})
    assert tn.find_phrases(table, text="text", by="author").documents.tolist() == [3]
