import pandas as pd
import pytest

import tfidf_nb as tn
from tests.reporting.helpers import REVIEWS, extract_quotations


def test_quotations_are_cleaned_sentences_from_own_group():
    texts = ["Hi. Mr. Li in the U.S. says <i>tax</i> &amp; spend!<br />Bye", "tax tax"]
    table = pd.DataFrame({"side": ["a", "a", "b"], "text": [*texts, "war " * 9 + "tax"]})
    stop_words = ["hi", "bye", "mr", "li", "in", "the", "u.s", "says", "spend"]
    for kwargs in ({"groups": "side"}, {"by": "side"}):
        report = tn.report(table, **kwargs, stop_words=stop_words, quotes=5)
        first = report._repr_html_().split("</details>")[0]
        assert "war" not in first[first.index("<details") :]
        assert extract_quotations(report)[0] == "Mr. Li in the U.S. says *tax* & spend!"


def test_quotations_are_distinct_and_truncated():
    result = extract_quotations(
        tn.report(["a " * 50 + "fox " + "a " * 50, "fox", "fox"], quotes=3)
    )[-2:]
    assert result == ["… " + "a " * 24 + "*fox*" + " a" * 24 + " …", "*fox*"]


@pytest.mark.parametrize("options", [{"characters": 3}, {"tokenizer": r"\S+"}, {"ngrams": 2}])
def test_quotations_support_every_analyzer(options):
    report = tn.report(REVIEWS, groups="stars", over="day", quotes=1, **options)
    assert "The tea came." in [
        quotation.replace("*", "") for quotation in extract_quotations(report)
    ]
