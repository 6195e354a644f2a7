from math import log as ln
from math import sqrt

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import tfidf_nb as tn

pytestmark = pytest.mark.usefixtures("each_backend")

AB = {"A": "tax " * 9 + "war", "B": "tax " + "war " * 9}
POSTS = pd.DataFrame(
    {
        "group": list("aaabbb"),
        "text": ["junk " * 50 + "the cat", "the cat", "the cat dog", "the dog", "the dog", None],
    }
)


def test_log_odds_is_nonzero_where_tfidf_is_zero():
    assert not tn.tfidf(AB).tfidf.any()
    # Each word is half the corpus, so its prior is 500 of 1,000.
    z = (ln(509 / 501) - ln(501 / 509)) / sqrt(1 / 509 + 1 / 501)
    table = tn.keyness(AB, method="log_odds")
    assert table.iloc[:, :6].to_numpy().tolist() == [
        ["A", 1, "tax", 9, 1, 1],
        ["A", 2, "war", 1, 9, 1],
        ["B", 1, "war", 9, 1, 1],
        ["B", 2, "tax", 1, 9, 1],
    ]
    assert list(table.score) == pytest.approx([z, -z, z, -z])


def test_g2_matches_hand_calculation():
    g2 = 2 * (2 * 9 * ln(9 / 5) + 2 * ln(1 / 5))
    assert list(tn.keyness(AB, method="g2").score) == pytest.approx([g2, -g2, g2, -g2])


@pytest.mark.parametrize("count", ["words", "documents"])
def test_g2_matches_scipy(paragraphs, count):
    groups = pd.Series(np.arange(len(paragraphs)) // 80)
    matrix = tn.matrix(paragraphs, values="count")
    sizes = (matrix.sum(axis=1) if count == "words" else matrix.any(axis=1)).groupby(groups).sum()
    counts = (matrix if count == "words" else matrix > 0).groupby(groups).sum()
    for _, row in tn.keyness(paragraphs, groups, method="g2", count=count).iloc[::150].iterrows():
        target_count, reference_count = (
            counts.loc[row.group, row.term],
            counts[row.term].drop(row.group).sum(),
        )
        size, reference_size = sizes[row.group], sizes.drop(row.group).sum()
        cells = [
            [target_count, size - target_count],
            [reference_count, reference_size - reference_count],
        ]
        g2 = chi2_contingency(cells, correction=False, lambda_="log-likelihood").statistic
        assert (row["count"], row.count_elsewhere) == (target_count, reference_count)
        assert row.score == pytest.approx(
            g2 * np.sign(target_count / size - reference_count / reference_size)
        )


def test_count_documents_discounts_repetitive_document():
    top = tn.keyness(POSTS, "group", 1, method="log_odds").iloc[0]
    assert (top.term, top["count"], top.documents) == ("junk", 50, 1)
    table = (
        tn.keyness(POSTS, "group", count="documents", method="log_odds")
        .query("group == 'a'")
        .set_index("term")
    )
    assert table.index[0] == "cat"
    # Cat is in 3 of 3 and 0 of 2. The df add up to 12, so the prior is 3 to 2 times 1,000/12.
    a, b, c, d = 3 + 250, 500 / 3, 250, 2 + 500 / 3
    assert table.score["cat"] == pytest.approx(
        ln(a * d / (b * c)) / sqrt(1 / a + 1 / b + 1 / c + 1 / d)
    )
    assert table.score["the"] == 0


def test_sparse_and_dense_group_sums_agree(request):
    expected = tn.keyness(POSTS.text, list("aabcde"))
    request.getfixturevalue("tiny_batches")
    assert tn.keyness(POSTS.text, list("aabcde")).equals(expected)
    assert expected.set_index(["group", "term"]).documents["a", "cat"] == 2


def test_groups_accepts_column_series_or_list():
    expected = tn.keyness(POSTS, "group")
    assert tn.keyness(POSTS.text, POSTS.group.iloc[::-1]).equals(expected)
    assert tn.keyness(POSTS.text, list(POSTS.group)).equals(expected)


def test_single_group_raises():
    with pytest.raises(ValueError, match="only one group"):
        tn.keyness(POSTS.head(3), "group")


def test_score_decreases_with_reference_count():
    tables = [
        tn.keyness({"a": "broken " * 12 + "x " * 2000, "b": "broken " * k + "x " * 30_000})
        for k in (0, 1, 3, 6)
    ]
    assert [t.score[0] for t in tables] == pytest.approx([66.47, 59.55, 51.85, 44.34], abs=0.005)


@pytest.mark.parametrize("function", [tn.keyness, tn.plot.keyness])
def test_blank_corpus_raises_no_text_error_before_group_error(function):
    with pytest.raises(ValueError, match="There is no text to count"):
        function(["", " "])
