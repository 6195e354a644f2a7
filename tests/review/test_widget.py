"""`review_matches`, driven by the messages of its front end."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import traitlets
from pandas.testing import assert_frame_equal

import tfidf_nb as tn
from tests.review.helpers import build_matches, get_pair_ids, send_answer, send_undo


@pytest.fixture
def matches():
    return build_matches(np.linspace(0, 1, 101))


def build_labels(matches, answers):
    return matches.loc[list(answers), ["document", "match"]].assign(is_match=[*answers.values()])


def round_trip_csv(table):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)))


def test_review_without_labels_accepts_from_one_half(matches):
    review = tn.review_matches(matches)
    assert review.threshold == 0.5
    assert_frame_equal(review.table, matches[50:])
    assert list(review.labels) == ["document", "match", "text", "match_text", "is_match", "pair_id"]
    assert tn.review_matches(matches, round_trip_csv(review.labels)).labels.empty


@pytest.mark.parametrize("threshold", [None, 0, 0.5, 1])
def test_answer_outranks_threshold(matches, threshold):
    review = tn.review_matches(matches, build_labels(matches, {0: True, 100: False}))
    review.threshold = threshold
    expected = [0, *(i for i in range(1, 100) if matches.confidence[i] >= review.threshold)]
    assert review.table.document.tolist() == expected


def test_answers_move_threshold_unless_it_is_fixed(matches):
    review = tn.review_matches(matches)
    review.threshold = 0.9
    for _ in range(8):
        send_answer(review, True)
    assert review.threshold == 0.9
    review.threshold = None
    assert review.threshold < 0.2


def test_undo_restores_previous_state(matches):
    review = tn.review_matches(matches)
    send_answer(review, True)
    labels, threshold, pair_id = review.labels, review.threshold, get_pair_ids(review)[0]
    send_answer(review, False)
    assert review.labels.is_match.tolist() == [True, False]
    send_undo(review)
    assert_frame_equal(review.labels, labels)
    assert (review.threshold, get_pair_ids(review)[0]) == (threshold, pair_id)


def test_skipped_pair_is_left_to_threshold_and_not_asked_again(matches):
    review = tn.review_matches(matches)
    pair_id = get_pair_ids(review)[0]
    send_answer(review, None)
    review = tn.review_matches(matches, round_trip_csv(review.labels))
    assert review.labels.is_match.isna().tolist() == [True]
    assert pair_id not in get_pair_ids(review)
    assert_frame_equal(review.table, matches[50:])


def test_observers_receive_only_changed_traits(matches):
    review, names = tn.review_matches(matches), []
    review.observe(lambda change: names.append(change.name), ["labels", "threshold", "table"])
    review.threshold = 0.7
    assert names == ["threshold", "table"]
    review.labels = build_labels(matches, {100: True})
    assert names[2:] == ["labels"]


def test_mutating_a_result_or_the_input_changes_nothing(matches):
    review = tn.review_matches(matches, build_labels(matches, {0: True}))
    labels = review.labels
    labels.loc[0, "is_match"] = False
    matches["text"] = "changed"
    review.threshold = None
    assert review.labels.is_match.tolist() == [True]
    assert review.table.text[0] == "query 0"


@pytest.mark.parametrize(
    "documents",
    [
        ["007", "7", "NA", "", "1e3", "True"],
        [0, 0, 0, 1, 1, 1],
        [2**62 + i for i in range(6)],
        [("a", i) for i in range(6)],
        pd.date_range("2020-01-01", periods=6, freq="12h"),
        [None, 1.5, 2, 3, 4, 5],
    ],
    ids=["numeric_strings", "repeated", "large", "tuples", "dates", "missing"],
)
def test_labels_resume_after_csv_and_reordering(documents):
    matches = build_matches(np.linspace(0.1, 0.9, 6)).assign(document=documents, match="01")
    review = tn.review_matches(matches)
    for is_match in (True, False, False, True):
        send_answer(review, is_match)
    resumed = tn.review_matches(matches[::-1], round_trip_csv(review.labels[::-1]))
    assert resumed.threshold == review.threshold
    assert_frame_equal(resumed.table[::-1], review.table)
    assert_frame_equal(resumed.labels[::-1].reset_index(drop=True), review.labels)
    assert set(get_pair_ids(resumed)) == set(get_pair_ids(review))


def test_answer_follows_its_text_when_documents_are_renumbered(matches):
    labels = tn.review_matches(matches, build_labels(matches, {100: False})).labels
    review = tn.review_matches(matches.assign(document=100 - matches.document), labels)
    assert review.labels[["document", "text"]].to_numpy().tolist() == [[0, "query 100"]]
    assert "query 100" not in set(review.table.text)


def test_labels_of_other_pairs_are_kept_but_unused(matches):
    labels = tn.review_matches(matches, build_labels(matches, {0: True})).labels.assign(note="sure")
    matches.loc[0, "text"] = "another record"
    with pytest.warns(UserWarning, match="1 row for pairs that are not in matches"):
        review = tn.review_matches(matches, labels)
    assert_frame_equal(review.table, matches[50:])
    send_answer(review, False)
    assert review.labels.loc[0, ["text", "is_match", "note"]].tolist() == ["query 0", True, "sure"]
    assert 0 in tn.review_matches(matches, labels.drop(columns="pair_id")).table.index


def test_copies_share_one_answer_unless_they_have_their_own():
    matches = build_matches([0.9] * 3).assign(text="a", match=1, match_text="b")
    review = tn.review_matches(matches)
    assert len(get_pair_ids(review)) == 1
    send_answer(review, False)
    assert review.table.empty
    assert get_pair_ids(review) == []
    review.labels = build_labels(matches, {0: False, 1: True})
    assert review.table.document.tolist() == [1]


def test_review_shades_differences_by_field():
    docs = pd.DataFrame({"name": ["ACME Tols, Inc", "zzz"], "city": [None, None], "n": [5, None]})
    known = pd.DataFrame({"name": ["Acme Tools Inc", "Birch"], "city": ["Ely", "Rye"], "n": [6, 9]})
    matches = tn.match(docs, known, on=["name", "city", "n"])
    html = tn.review_matches(matches)._repr_html_()
    assert re.findall(r'"rowheader"><bdi>(.*?)<', html) == ["name", "city", "n"]
    assert re.findall("<mark>(.*?)</mark>", html) == ["Tols", ",", "Tools", "5", "6"]
    assert html.count(">missing<") == 1


def test_markup_is_escaped():
    markup = "<script>"
    columns = dict.fromkeys(["document", "match", f"text_{markup}", f"match_text_{markup}"], markup)
    review = tn.review_matches(build_matches([0.5]).assign(**columns))
    for html in (review._html, review._repr_html_()):
        assert markup not in html
        assert html.count("&lt;script&gt;") == 5


@pytest.mark.parametrize(
    ("modify", "error", "message"),
    [
        (lambda table: [1], TypeError, r"matches=\[1\] must be a DataFrame"),
        (lambda table: table.drop(columns="confidence"), ValueError, "columns 'confidence'"),
        (lambda table: table.assign(confidence=np.nan), ValueError, "no pair to review"),
        (lambda table: table.assign(confidence=50), ValueError, "from 0 to 1"),
        (lambda table: table.assign(confidence="high"), ValueError, "from 0 to 1"),
    ],
)
def test_invalid_matches_raise(matches, modify, error, message):
    with pytest.raises(error, match=message):
        tn.review_matches(modify(matches))


def test_invalid_assignment_raises_and_changes_nothing(matches):
    labels = build_labels(matches, {3: True})
    review = tn.review_matches(matches, labels)
    for name, value, error, message in [
        ("labels", "labels.csv", TypeError, "must be a DataFrame"),
        ("labels", matches, ValueError, "lacks the columns 'is_match'"),
        ("labels", labels.assign(is_match="no"), ValueError, "has 'no'. Use True or False"),
        ("labels", pd.concat([labels, labels.assign(is_match=False)]), ValueError, "documents 3"),
        ("threshold", 50, ValueError, "threshold=50 must be a number from 0 to 1"),
        ("table", matches, traitlets.TraitError, "read-only"),
    ]:
        with pytest.raises(error, match=message):
            setattr(review, name, value)
    send_answer(review, False)
    assert review.labels.is_match.tolist() == [True, False]
