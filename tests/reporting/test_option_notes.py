import re

import tfidf_nb as tn
from tests.reporting.helpers import REVIEWS, SIDES, extract_text


def test_filters_and_options_are_described_in_prose():
    corpus = tn.Corpus(REVIEWS, ngrams=(1, 2), min_df=2, max_df=0.9, stem="english", numbers=False)
    text = extract_text(tn.report(corpus.query("stars < 3").query("stars > 0"), over="day"))
    assert "Only rows where stars < 3 and stars > 0" in text
    assert "A term is a run of 1 to 2 words. Terms in fewer than 2 documents are left out." in text
    assert not re.search(r"\w=|tn\.|\d\.\d\d", text)


def test_character_ngrams_are_not_called_words():
    text = extract_text(tn.report(SIDES, groups="side", characters=3))
    assert re.search(r"3 documents, 24 (character )?runs", text)
    assert not re.search(r"\d words", text)
