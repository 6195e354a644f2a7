import tfidf_nb as tn
from tests.reporting.helpers import REVIEWS, SIDES, extract_text


def test_groups_are_ordered_and_list_only_overused_terms():
    text = extract_text(tn.report(REVIEWS, groups="stars"))
    assert "stars 1 90 (30%) stars 5 210 (70%)" in text
    assert "stars 1 90 documents here elsewhere broken 50% 0% came 50% 0%" in text
    assert "stars 5 210 documents here elsewhere lovely 100% 0% The commonest" in text
    assert "top terms" not in text
    assert "Similar" not in text


def test_small_corpus_uses_token_rates_and_marks_nonsignificant_terms():
    text = extract_text(tn.report(SIDES, groups="side"))
    assert "uses in 100 words" in text
    assert "left 2 documents here elsewhere tax† 75 25 right" in text
    assert "clearly enough to rule out chance" in text
    assert "right 1 row here elsewhere war† 75 25" in extract_text(tn.report(SIDES, by="side"))


def test_single_repetitive_long_document_gives_no_finding():
    texts = [f"w{index} " + "tax war peace " * 150 for index in range(40)]
    texts[0] += "tariff " * 200
    texts[2:6:2] = [text + "tariff" for text in texts[2:6:2]]
    texts[1::2] = [text + "jobs " * 3 for text in texts[1::2]]
    text = extract_text(tn.report(texts, groups=["a", "b"] * 20))
    assert "tariff†" in text
    assert "b stands out for “jobs”" in text
    assert "a stands out" not in text


def test_consistent_long_documents_give_finding():
    # For "jobs", t is 15 on 8 degrees of freedom, where 1 in 10,000 is 7.1. For "tariff" it is 1.6.
    jobs, tariff = [18, 20, 22, 24, 26] + [0] * 5, [0] * 5 + [1, 1, 1, 40, 60]
    texts = [
        "jobs " * a + "tariff " * b + "war " * (500 - a - b)
        for a, b in zip(jobs, tariff, strict=True)
    ]
    text = extract_text(tn.report(texts, groups=["new"] * 5 + ["old"] * 5))
    assert "new stands out for “jobs”" in text
    assert "tariff†" in text


def test_long_copies_count_once_and_short_answers_count_each():
    spam = "buy cheap pills now " * 4
    texts = (
        [spam] * 30 + ["price"] * 30 + [f"fine n{index}" for index in range(60)] + ["", None, "?"]
    )
    text = extract_text(tn.report(texts, groups=["a"] * 60 + ["b"] * 63))
    assert "a stands out for “price”. 50% of its documents" in text
    assert "3 (2%) are blank and 58 (47%) are exact copies of an earlier one." in text


def test_function_words_are_excluded_unless_stop_words_is_empty():
    text = extract_text(tn.report(REVIEWS, stop_words=["tea"]))
    assert "Hidden words: “tea”. The lists pass over common words" in text
    assert "and, as, by, is, it, me, of, our, own, the, was" in text
    assert "share documents order 100% 300 lovely 70% 210" in text
    assert "documents and 100% 300 as 100% 300" in extract_text(tn.report(REVIEWS, stop_words=[]))
    customized = extract_text(
        tn.report(REVIEWS, stop_words=tn.stop_words("english") - {"the", "is"})
    )
    assert "except “is” and “the”" in customized
    assert "the 100% 300" in customized


def test_stop_word_of_other_language_is_listed():
    assert "uses documents war 3 2" in extract_text(tn.report(["war war", "war man die"]))


def test_truncated_tie_is_stated():
    docs = [" ".join(f"w{index}" for index in range(13)), "owl"]
    assert "3 more terms are level with the last." in extract_text(tn.report(docs))
