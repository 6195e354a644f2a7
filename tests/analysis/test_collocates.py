import math
import random
from collections import Counter

import pytest
from scipy.stats import chi2_contingency

import tfidf_nb as tn


def generate_paragraphs(count):
    """Return lists of random words in which "strong" tends to precede "tea"."""
    generator = random.Random(0)
    vocabulary = [f"w{index}" for index in range(60)] + [
        "the",
        "the",
        "tea",
        "strong tea",
        "tea w1",
    ]
    return [" ".join(generator.choices(vocabulary, k=25)).split() for _ in range(count)]


def count_by_side(paragraphs, node, window):
    counts = {side: Counter() for side in ("left", "right", "elsewhere")}
    for words in paragraphs:
        starts = [i for i in range(len(words)) if words[i : i + len(node)] == node]
        covered = [start + offset for start in starts for offset in range(len(node))]
        for index, word in enumerate(words):
            distance, nearest = min(((abs(index - i), i) for i in covered), default=(math.inf, 0))
            if distance:
                side = "left" if index < nearest else "right"
                counts[side if distance <= window else "elsewhere"][word] += 1
    return counts.values()


@pytest.mark.filterwarnings("ignore:No collocate")
@pytest.mark.parametrize("term", ["tea", "strong tea", "tea tea"])
@pytest.mark.parametrize("window", [1, 4, 10**12])
def test_counts_match_brute_force_and_scores_match_scipy(term, window):
    paragraphs = generate_paragraphs(400)
    texts = ["\n\n".join(map(" ".join, paragraphs[i : i + 2])) for i in range(0, 400, 2)]
    left, right, elsewhere = count_by_side(paragraphs, term.split(), window)
    near = left + right
    table = tn.find_collocates(texts, term, window=window)
    assert " ".join(table) == "rank term count count_left count_right log_ratio score"
    assert len(table)
    assert table.score.is_monotonic_decreasing
    for row in table.itertuples():
        word = row.term
        assert (row.count, row.count_left, row.count_right) == (near[word], left[word], right[word])
        cells = [[side[word], side.total() - side[word]] for side in (near, elsewhere)]
        expected = chi2_contingency(cells, correction=False, lambda_="log-likelihood").statistic
        assert row.score == pytest.approx(expected)
        ratio = near[word] / near.total() / ((elsewhere[word] or 0.5) / elsewhere.total())
        assert row.log_ratio == pytest.approx(math.log2(ratio))


@pytest.mark.parametrize("term", ["tea", "te*", {"drink": ["tea", "coffee"]}])
def test_only_the_planted_collocates_are_found(term):
    texts = list(map(" ".join, generate_paragraphs(400)))
    assert tn.find_collocates(texts, term, window=2).term.tolist() == ["strong", "w1"]


def test_chance_collocates_come_with_a_warning():
    with pytest.warns(UserWarning, match="No collocate of term='w7' is significant"):
        tn.find_collocates(list(map(" ".join, generate_paragraphs(400))), "w7")


def test_function_word_is_no_collocate():
    texts = [" ".join(words).replace("strong", "the") for words in generate_paragraphs(400)]
    assert tn.find_collocates(texts, "tea", window=1).term.tolist() == ["w1"]
    assert "the" in tn.find_collocates(texts, "tea", window=1, stop_words=[]).term.tolist()


def test_copies_add_to_counts_but_not_to_scores():
    texts = [*map(" ".join, generate_paragraphs(400)), "w2 " * 10 + "strong tea spam"]
    expected = tn.find_collocates(texts, "tea", window=1)
    actual = tn.find_collocates(texts + texts[-1:] * 50, "tea", window=1)
    assert actual[["term", "score"]].equals(expected[["term", "score"]])
    assert (actual.count_left - expected.count_left).tolist() == [50, 0]


def test_term_may_contain_punctuation():
    texts = ["dear Mr. Darcy, sir", "old Mr Darcy", "plain text"] * 9
    assert set(tn.find_collocates(texts, "darcy, sir", window=1).term) == {"mr"}


def test_absent_term_has_no_collocates():
    assert tn.find_collocates(tn.datasets.fox(), "unicorn").empty


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"window": 0}, "window=0"), ({"stop_words": ["fox"]}, "'fox' is a stop word")],
)
def test_invalid_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        tn.find_collocates(tn.datasets.fox(), "fox", **arguments)
