from math import log as ln

import numpy as np
import pytest

import tfidf_nb as tn
from tests.analysis.test_tfidf import DOCS


def test_single_document_warns_at_call_site():
    with pytest.warns(
        UserWarning, match="nothing to be compared with.*reference="
    ) as exception_info:
        assert list(tn.tfidf(["red fox"]).tfidf) == [0, 0]
    assert exception_info[0].filename == __file__


@pytest.mark.parametrize("batch", [["fox"], ["fox", "fox owl", None, "zebra"]])
def test_reference_score_is_independent_of_batch(batch):
    assert tn.tfidf(batch, reference=tn.Corpus(DOCS)).tfidf[0] == pytest.approx(1.098612, abs=1e-6)


@pytest.mark.usefixtures("each_backend")
def test_reference_applies_its_options_and_vocabulary():
    reference = tn.Corpus(DOCS, stem="english", stop_words=["red"])
    wide = tn.matrix(["Foxes and zebras red", ""], reference=reference)
    assert list(wide.columns) == ["elk", "fox", "owl"]
    assert wide.to_numpy() == pytest.approx(np.array([[0, ln(3) / 4, 0], [0, 0, 0]]))
    with pytest.raises(ValueError, match="min_df= cannot go with reference="):
        tn.tfidf(["fox"], reference=reference, min_df=2)
    with pytest.raises(ValueError, match="not in the reference="):
        tn.tfidf(["zebra"], "zebra", reference=reference)
