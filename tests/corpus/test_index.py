import pandas as pd
import pytest

from tfidf_nb.corpus.public import Corpus, build_corpus_index

STAGES = [
    "source",
    "row_form_counts",
    "document_form_counts",
    "token_stems",
    "form_stems",
    "stem_counts",
    "vocabulary",
    "counts",
]
TABLE = pd.DataFrame({"text": ["The red fox", "Red foxes", "An owl"], "author": list("aab")})


def list_cached_stages(corpus_index):
    return [name for name in STAGES if name in vars(corpus_index)]


@pytest.mark.parametrize(
    "stage", ["source", "document_form_counts", "form_stems", "stem_counts", "vocabulary", "counts"]
)
def test_pipeline_stops_after_the_requested_stage(stage):
    corpus_index = build_corpus_index(TABLE, {"text": "text"})
    getattr(corpus_index, stage)
    assert list_cached_stages(corpus_index) == STAGES[: STAGES.index(stage) + 1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"lowercase": False}, []),
        ({"ngrams": 2}, STAGES[:1]),
        ({"stem": "english"}, STAGES[:3]),
        ({"numbers": False}, STAGES[:4]),
        ({"min_df": 2}, STAGES[:6]),
        ({"by": "author"}, ["source", "row_form_counts", "token_stems", "form_stems"]),
    ],
    ids=str,
)
def test_other_options_recompute_only_the_later_stages(options, expected):
    corpus = Corpus(TABLE)
    original, derived = build_corpus_index(corpus, {}), build_corpus_index(corpus, options)
    assert list_cached_stages(derived) == expected
    assert list_cached_stages(original) == STAGES
    _ = derived.counts
    assert all(getattr(derived, name) is getattr(original, name) for name in expected)
