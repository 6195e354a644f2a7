"""The scan that compares a few queries with many known rows."""

import pytest

import tfidf_nb as tn
from tfidf_nb.scoring import candidates

SPECIAL_NAMES = ["???", "", None, "EUR/USD", "USD/EUR", "BurgerBarn", "the", "the"]
QUERIES = ["???", "", "USD/EUR", "Burger Barn", "the", "zzqx", "young ladys", "of the hous"]


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"n": 3, "min_similarity": 0.3},
        {"n": 10**6},
        {"unique": True},
        {"weighting": "sklearn", "characters": (2, 4)},
        {"stop_words": "english"},
        {"min_df": 3, "max_df": 0.2},
    ],
)
def test_scan_equals_search_of_all_vectors(use_backend, monkeypatch, paragraphs, keywords):
    use_backend("compiled")
    words = " ".join(paragraphs).split()
    known = [" ".join(words[start : start + 1 + start % 4]) for start in range(600)] + SPECIAL_NAMES
    shortlists, shortlist_rows = [], candidates._prefilter_known_rows

    def record_shortlist(*arguments):
        shortlists.append(shortlist_rows(*arguments))
        return shortlists[-1]

    monkeypatch.setattr(candidates, "_prefilter_known_rows", record_shortlist)
    monkeypatch.setattr(candidates, "_SCAN_BATCH_SIZE", 1000)
    actual = tn.match(QUERIES, known, **keywords)
    monkeypatch.setattr(candidates, "MAX_SCANNED_QUERY_BYTES", 0)
    assert actual.equals(tn.match(QUERIES, known, **keywords))
    assert len(shortlists[0][0]) < len(known)
    assert shortlists[1] is None


@pytest.mark.parametrize("known", [["abc", "def"], ["", "???"]])
def test_scan_without_a_shared_term_finds_no_match(use_backend, known):
    use_backend("compiled")
    assert tn.match(["xyz"], known).match.isna().all()
