import numpy as np
import pytest

import tfidf_nb as tn
from tests.analysis.test_tfidf import DOCS


@pytest.mark.usefixtures("each_backend")
def test_matrices_are_safe_to_modify():
    corpus = tn.Corpus(DOCS)
    actual = tn.sparse_matrix(corpus, values="count").matrix
    actual.data[:], actual.indices[:], actual.indptr[:] = 0, 0, 0
    assert tn.matrix(corpus, values="count").to_numpy().tolist() == [
        [0, 1, 0, 2],
        [0, 0, 1, 1],
        [2, 0, 1, 1],
    ]


@pytest.mark.parametrize("values", ["tfidf", "tf", "count"])
@pytest.mark.usefixtures("each_backend")
def test_matrices_equal_long_table(values):
    long = tn.tfidf(DOCS).pivot(index="document", columns="term", values=values).fillna(0)
    sparse, documents, terms = tn.sparse_matrix(DOCS, values=values)
    assert (list(documents), list(terms)) == ([0, 1, 2], ["elk", "fox", "owl", "red"])
    assert sparse.format == "csr"
    assert sparse.data.all()
    for actual in (
        sparse.toarray(),
        tn.matrix(DOCS, values=values),
        tn.matrix(DOCS, terms, values=values),
    ):
        np.testing.assert_array_equal(actual, long)


def test_matrix_over_cell_limit_raises():
    docs = [f"a{i} b{i}" for i in range(100_000)]
    with pytest.raises(ValueError, match=r"160.0 GB.*terms=.*max_terms=.*sparse_matrix"):
        tn.matrix(docs)
