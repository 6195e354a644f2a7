import pytest

from tests.stats.test_comparison import FILLER
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.stats.copies import find_copies


@pytest.mark.parametrize("tokenize", [str, str.split])
def test_find_copies_requires_identical_long_text(tokenize):
    reordered = " ".join(reversed(FILLER.split()))
    texts = ["ok", FILLER, reordered, "ok", FILLER, reordered]
    corpus_index = build_corpus_index(list(map(tokenize, texts)), {})
    assert find_copies(corpus_index).tolist() == [0, 1, 2, 3, 1, 2]
    assert find_copies(corpus_index, 0).tolist() == [0, 1, 2, 0, 1, 2]
