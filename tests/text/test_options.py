"""Each option is declared once; the listings that must repeat it agree."""

import inspect

import pytest

import tfidf_nb as tn
from tfidf_nb.corpus.arguments import LAYOUT_OPTIONS, CorpusOptions
from tfidf_nb.sklearn import Vectorizer
from tfidf_nb.text import analyzer
from tfidf_nb.text.options import DEFAULTS

DOCS = ["The café's <b>foxes</b> ran 2 #miles", "L'élève and the Fox", "the fox runs, runs", "Owl"]
NONDEFAULT_VALUES = {
    "tokenizer": r"\S+",
    "clean": False,
    "symbols": True,
    "lowercase": False,
    "strip_accents": True,
    "language": "french",
    "stop_words": "english",
    "numbers": False,
    "stem": "english",
    "ngrams": (1, 2),
    "characters": 3,
    "min_df": 2,
    "max_df": 1,
    "max_terms": 3,
}


def test_corpus_options_and_vectorizer_list_every_option():
    assert list(CorpusOptions.__annotations__) == [*LAYOUT_OPTIONS, *DEFAULTS]
    parameters = inspect.signature(Vectorizer).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    assert defaults == {"weighting": "sklearn", "text": None, **DEFAULTS}
    assert Vectorizer(**NONDEFAULT_VALUES).get_params() == defaults | NONDEFAULT_VALUES


@pytest.mark.parametrize("name", DEFAULTS)
@pytest.mark.parametrize("base_options", [{}, {"characters": 2}])
def test_replace_option_equals_rebuilt_corpus(name, base_options):
    if base_options and name in ("stem", "ngrams"):
        with pytest.raises(ValueError, match=f"characters=2 cannot go with {name}="):
            tn.Corpus(DOCS, **base_options, **{name: NONDEFAULT_VALUES[name]})
        return
    original, change = tn.Corpus(DOCS, **base_options), {name: NONDEFAULT_VALUES[name]}
    rebuilt = tn.Corpus(DOCS, **base_options | change)
    assert not tn.tfidf(rebuilt).equals(tn.tfidf(original))
    assert tn.tfidf(original.replace(**change)).equals(tn.tfidf(rebuilt))
    assert tn.tfidf(rebuilt.replace(**{name: original.options[name]})).equals(tn.tfidf(original))


@pytest.mark.parametrize(
    ("name", "advice"), [("char", "characters=3"), ("word", "leave tokenizer")]
)
def test_sklearn_analyzer_name_as_tokenizer_raises(name, advice):
    with pytest.raises(ValueError, match=advice):
        tn.Corpus(DOCS, tokenizer=name)


def test_batched_ngrams_equal_unbatched(monkeypatch):
    expected = tn.tfidf(DOCS, ngrams=(1, 3))
    monkeypatch.setattr(analyzer, "NGRAM_BYTES", 20)
    assert tn.tfidf(DOCS, ngrams=(1, 3)).equals(expected)
