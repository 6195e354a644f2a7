import pandas as pd
import pytest

import tfidf_nb as tn
from tests.analysis.test_tfidf import DOCS


@pytest.mark.usefixtures("each_backend")
def test_top_terms_does_not_pad():
    table = tn.top_terms(DOCS, 3).query("document == 1")
    assert list(table.term) == ["owl", "red"]
    assert list(table["rank"]) == [1, 2]
    assert list(table.tfidf) == pytest.approx([0.202733, 0], abs=1e-6)


@pytest.mark.usefixtures("each_backend")
def test_top_terms_breaks_ties_by_term():
    many = " ".join(f"w{i:03}" for i in reversed(range(200)))
    assert list(tn.top_terms([many + " w150", "x"], 3).term) == ["w150", "w000", "w001", "x"]


def test_top_terms_shared_vocabulary_suggests_keyness():
    table = pd.DataFrame({"g": ["A", "B"], "text": ["tax " * 9 + "war", "tax " + "war " * 9]})
    with pytest.warns(UserWarning, match="100%.*keyness"):
        assert not tn.top_terms(table, by="g").tfidf.any()
