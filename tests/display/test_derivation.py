"""Every number and claim in an explanation's prose is checked against the tables."""

import math
import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tfidf_nb as tn
from tfidf_nb.weighting.formulas import IDF, NORM, TF
from tfidf_nb.weighting.scheme import NAMED_WEIGHTINGS

WEIGHTINGS = st.sampled_from(list(NAMED_WEIGHTINGS)) | st.builds(
    tn.Weighting,
    tf=st.sampled_from(list(TF)),
    idf=st.sampled_from(list(IDF)),
    norm=st.sampled_from([*NORM, None]),
    base=st.sampled_from([math.e, 2, 10]),
    length=st.sampled_from(["words", "terms"]),
    count_blanks=st.booleans(),
)
TEXTS = st.lists(st.sampled_from(["fox", "fox", "owl", "elk", "jay", "the"]), max_size=5).map(
    " ".join
)
FUNCTIONS = {
    "ln": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "sqrt": math.sqrt,
    "floor": math.floor,
}
RANKS = {"first": 1, "second": 2, "third": 3, "4th": 4}


def evaluate_expression(arithmetic):
    python = arithmetic.replace("×", "*").replace("−", "-").replace("√", "sqrt")
    return eval(python, dict(FUNCTIONS))


def approx_printed(value):
    return pytest.approx(value, abs=5.1e-5)


class ExplanationChecker:
    """Each method checks one kind of sentence, whose pattern is its docstring."""

    def __init__(self, docs, term, weighting):
        corpus = tn.Corpus(docs, stop_words=["the"])
        self.corpus, self.term, self.weighting = corpus, term, weighting
        self.table = tn.explain(corpus, term, weighting=weighting).table
        self.occurring = self.table[self.table["count"] > 0]
        self.matrix = tn.matrix(corpus, weighting=weighting)
        self.docs, self.blank_count = docs, docs.count("")
        self.counts_blanks = NAMED_WEIGHTINGS.get(weighting, weighting).count_blanks
        self.n = len(docs) - (0 if self.counts_blanks else self.blank_count)
        self.shown = []

    def check_step(self, title, lines):
        if title == "Document frequency":
            df, names, more = re.fullmatch(
                r"DF = (\d+) \((.*?)(?: and (\d+) more)?\)", *lines
            ).groups()
            named = [int(name.removeprefix("document ")) for name in names.split(", ")]
            assert named == list(self.occurring.index[: len(named)])
            assert int(df) == len(self.occurring) == len(named) + int(more or 0)
            return
        column = {"Term": "tf", "Inve": "idf", "Norm": "norm", "TF-I": "tfidf"}[title[:4]]
        self.shown = []
        for line in lines:
            row, equation = re.fullmatch(r"(?:document (\d+) +)?(.*)", line).groups()
            self.shown.append(row := int(row or 0))
            value = self.table[column][row]
            if equation == "0 (not there)":
                assert self.table["count"][row] == value == 0
                continue
            if equation.endswith(", taken as 1"):
                assert value == 1
                equation, value = equation.removesuffix(", taken as 1"), 0
            left, _, result = equation.partition(" = ")
            assert float(result or left) == approx_printed(value)
            # The sum is written with rounded figures.
            assert evaluate_expression(left) == pytest.approx(value, rel=0.03, abs=2e-4)

    def check_rank(self, row, words):
        row_terms = set(self.docs[row].split()) - {"the"}
        scores, score = self.matrix.loc[row, sorted(row_terms)], self.table["tfidf"][row]
        ties = np.isclose(scores, score, rtol=1e-9, atol=0)
        if words == "it is the only term":
            assert row_terms == {self.term}
        elif match := re.fullmatch(r"it outscores (\d+) of (\d+) terms?", words):
            assert self.term not in row_terms
            assert tuple(map(int, match.groups())) == (
                ((scores < score) & ~ties).sum(),
                len(row_terms),
            )
        else:
            pattern = r"it ranks (joint )?(\w+) of (\d+) terms(?:, with (\d+) others?)?"
            joint, rank, n_terms, others = re.fullmatch(pattern, words).groups()
            assert RANKS[rank] == 1 + ((scores > score) & ~ties).sum()
            assert (int(n_terms), int(others or 0)) == (len(row_terms), ties.sum() - 1)
            assert bool(joint) == bool(others)

    def count_ties(self, rows, score):
        return np.isclose(rows["tfidf"], score, rtol=1e-9, atol=0).sum()

    def verify_highest(self, row, score, others, rank_text):
        r"""'.*' scores highest in document (\d+) \(([\d.]+)(?:, level with (\d+) other documents?)?\), where (.*)"""  # noqa: E501
        highest = self.table["tfidf"].max()
        assert self.table["tfidf"][int(row)] == highest > 0
        assert float(score) == approx_printed(highest)
        assert int(others or 0) == self.count_ties(self.table, highest) - 1
        self.check_rank(int(row), rank_text)

    def verify_score(self, score, row, rank_text):
        r"""'.*' scores ([\d.]+) in document (\d+), where (.*)"""
        assert float(score) == approx_printed(self.table["tfidf"][int(row)])
        self.check_rank(int(row), rank_text)

    def verify_absent(self, n, blank):
        r"""It is absent from (\d+) documents?(?: \((\d+) blank\))?, where it scores 0"""
        absent = self.table.drop(self.occurring.index)
        assert (int(n), int(blank or 0)) == (len(absent), self.blank_count)
        assert not absent["tfidf"].any()

    def verify_not_in(self, row):
        r"""'.*' is not in document (\d+), so its tf and its score there are 0"""
        assert not self.table.loc[int(row), ["count", "tf", "tfidf"]].any()

    def verify_unknown_term(self):
        r"""'.*' is in no document, so it has no idf and scores 0"""
        assert self.occurring.empty
        assert self.table["idf"].isna().all()
        assert not self.table["tfidf"].any()

    def verify_suggestion(self, term):
        r"""Did you mean '(\w+)'.*\?"""
        assert term in self.matrix

    def verify_too_common(self, df, n, with_text, half):
        r"""'.*' is in (?:every document|(\d+) of the (\d+) documents)( with text)?(, half or more)?, so its idf is 0 and it scores 0 everywhere"""  # noqa: E501
        population = len(self.docs) - (self.blank_count if with_text else 0)
        assert (int(df or population), int(n or population)) == (len(self.occurring), population)
        assert 2 * len(self.occurring) >= population == self.n
        assert NAMED_WEIGHTINGS.get(self.weighting, self.weighting).idf in (
            ["probabilistic"] if half else ["plain", "probabilistic"]
        )
        assert not self.table[["idf", "tfidf"]].any(axis=None)

    def verify_too_short(self, mean):
        r"""The documents' mean length is ([\d.]+), which rounds down to 0, so every idf is 0 and '.*' scores 0 everywhere"""  # noqa: E501
        assert float(mean) == approx_printed(self.table["length"].sum() / self.n)
        assert float(mean) < 1
        assert not self.matrix.any(axis=None)

    def verify_blanks(self, n, how):
        r"""(\d+) blank documents?: (counted in|left out of) N"""
        assert (int(n), how == "counted in") == (self.blank_count, self.counts_blanks)

    def verify_merged_forms(self, parts):
        r"""Counted(?: together)?, in all documents: (.*)"""
        counts = {word: int(n) for word, n in re.findall(r"(\w[\w ]*) \((\d+)\)", parts)}
        assert counts == {word: " ".join(self.docs).split().count(word) for word in counts}
        assert sum(counts.values()) == self.table["count"].sum()

    def verify_occurrences_shown(self, n, total):
        r"""Showing the (\d+) of (\d+) documents that holds? it; .table has all"""
        assert (int(n), int(total)) == (len(self.occurring), len(self.table))
        assert sorted(self.shown) == list(self.occurring.index)

    def verify_highest_shown(self, n, total, more):
        r"""Showing the (\d+) highest of (\d+) documents(?: \(the last is level with (\d+) more\))?; .table has all"""  # noqa: E501
        assert (int(n), int(total)) == (len(self.shown), len(self.table))
        omitted, last = self.occurring.drop(self.shown), self.table["tfidf"][self.shown[-1]]
        assert omitted["tfidf"].max() <= last == self.table["tfidf"][self.shown].min()
        assert int(more or 0) == self.count_ties(omitted, last)

    def check_sentence(self, sentence):
        for name, check in vars(ExplanationChecker).items():
            if name.startswith("verify_") and (match := re.fullmatch(check.__doc__, sentence)):
                return check(self, *match.groups())
        raise AssertionError(f"Nothing checks {sentence!r}")


@pytest.mark.filterwarnings("ignore:One document")
@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.lists(TEXTS, max_size=7),
    st.integers(1, 3),
    st.sampled_from(["fox", "fox", "owl", "elk", "foxx", "fox owl", "the the", "*o*"]),
    WEIGHTINGS,
    st.none() | st.integers(0, 30),
)
def test_every_sentence_agrees_with_table(texts, copies, term, weighting, document):
    docs = [*texts * copies, "fox"]
    checker = ExplanationChecker(docs, term, weighting)
    document = None if document is None else document % len(docs)
    explanation = tn.explain(checker.corpus, term, document, weighting=weighting)
    heading, *steps, prose = repr(explanation).split("\n\n")
    assert f"(N = {checker.n} document" in heading
    assert (explanation.n_documents, explanation.df) == (checker.n, len(checker.occurring))
    for step in steps:
        title, *lines = step.splitlines()
        checker.check_step(title[3:].split(":")[0], [line.strip() for line in lines])
    for sentence in filter(None, re.split(r"\.(?:\s|$)", prose)):
        checker.check_sentence(sentence)


def test_absent_count_includes_blank_documents():
    explanation = tn.explain(["a cat", "a dog", ""], "cat", weighting="sklearn")
    assert "absent from 2 documents (1 blank)" in repr(explanation)


def test_tied_rank_is_stated():
    # "likes", "sleep", "all" and "day" are each used once, and in Doc2 only.
    assert "joint first of 8 terms, with 3 others" in repr(tn.explain(tn.datasets.fox(), "sleep"))


def test_class_based_idf_of_zero_names_mean_length():
    docs = ["ok", "the", "it is", "of the", "owl"]
    reason = tn.explain(docs, "owl", weighting="c-tfidf", stop_words="english").reason
    assert "mean length is 0.4000, which rounds down to 0" in reason


def test_truncated_tie_is_stated():
    assert "the last is level with 4 more" in repr(tn.explain(["fox"] * 12 + ["owl"], "fox"))


def test_explanation_pickle_excludes_text():
    explanation = tn.explain(["red fox", "a secret"], "fox", tokenizer=lambda text: text.split())
    stored = pickle.dumps(explanation)
    assert repr(pickle.loads(stored)) == repr(explanation)
    assert pickle.loads(stored).table.equals(explanation.table)
    assert b"secret" not in stored
