"""Every public argument, given a wrong type, a wrong value and a typo."""

import inspect

import pandas as pd
import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell

import tfidf_nb as tn

FRAME = pd.DataFrame({"text": ["red red fox", "red owl", "owl elk"], "year": [1, 2, 2]})
FUNCTIONS = {
    name: function
    for name in tn.__all__
    if callable(function := getattr(tn, name))
    and "min_df" in inspect.signature(function).parameters
} | {f"plot.{name}": getattr(tn.plot, name) for name in tn.plot.__all__}
REQUIRED_ARGUMENTS = {"term": "fox", "terms": "fox", "query": "fox", "document": 0, "over": "year"}
REQUIRED_ARGUMENTS |= {"known": ["red fox"], "groups": "year"}
INVALID_VALUES = {
    "text": ["txet", 3.5, ["text"]],
    "id": ["yaer", ["year"]],
    "by": ["yaer", 3.5, ["year", "x"], len],
    "tokenizer": [5, "char", "word", "(", "(a)(b)", str.lower, lambda text: [1]],
    "clean": ["yes", None],
    "symbols": ["#", 1],
    "characters": [0, "3", (4, 2), True, 2.5, 11],
    "seed": [-1, "0", 1.5],
    "quotes": [-1, "3"],
    "lowercase": ["yes", None],
    "strip_accents": ["unicode"],
    "language": ["en", 5],
    "stop_words": ["englsh", "the", True, [1]],
    "numbers": [0],
    "stem": [True, "englsh", len],
    "ngrams": [0, "2", (2, 1), (1, 2, 3), 1.5, 11],
    "min_df": [-1, 1.5, "2", None, float("nan")],
    "max_df": [-0.1, 2.0, True],
    "max_terms": [0, 2.5, "10"],
    "weighting": ["sklern", "ltc", 5, None, tn.Weighting],
    "keep": ["yaer", True],
    "reference": ["fox", 5],
    "values": ["counts", None],
    "n": [0, -1, 2.5, "10"],
    "window": [-1, "5"],
    "page": [0, "1"],
    "term": [{"a": "fox", "b": "owl"}, ["fox"], 2.5],
    "terms": [{"a": []}, {"a": [None]}, {None: "fox"}, [None], 2.5, b"fox"],
    "query": [5, None, b"fox"],
    "document": ["0", 9, [0]],
    "min_similarity": [2, "high"],
    "groups": ["yaer", 5, pd.Series(["a"])],
    "method": ["logodds", None],
    "count": ["word", 1],
}


def iter_cases():
    for name, function in FUNCTIONS.items():
        shared = (
            set() if name in ("Corpus", "tfidf") else set(inspect.signature(tn.Corpus).parameters)
        )
        for argument in (
            inspect.signature(function).parameters.keys() & INVALID_VALUES.keys() - shared
        ):
            yield name, argument


@pytest.mark.parametrize(("name", "argument"), sorted(iter_cases()))
def test_invalid_argument_error_names_it(name, argument):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    required = {
        key: REQUIRED_ARGUMENTS[key]
        for key, parameter in parameters.items()
        if key != "docs" and parameter.default is parameter.empty
    }
    if name.endswith("trend") and argument != "groups":
        required["terms"] = "fox"
    for value in INVALID_VALUES[argument]:
        with pytest.raises(
            (TypeError, ValueError, KeyError), match=rf"\b{argument}(=| must| is a)"
        ):
            FUNCTIONS[name](FRAME, **required | {argument: value})


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize(
    ("typo", "expected"), [("stopwords", "stop_words"), ("ngram_range", "ngrams")]
)
def test_misspelled_keyword_error_suggests_name(name, typo, expected):
    with pytest.raises(TypeError, match=f"'{typo}'. Did you mean '{expected}'"):
        FUNCTIONS[name](FRAME, **{typo: None})


def test_misplaced_argument_error_names_correct_parameter():
    with pytest.raises(TypeError, match=r"'base'.*weighting=tn.Weighting\(base=10\)"):
        tn.explain(FRAME, "fox", base=10)
    with pytest.raises(TypeError, match=r"n=0.8.*min_similarity=0.8"):
        tn.match(["fox"], ["fox"], 0.8)
    orders = pd.DataFrame({"name": ["Acme"], "city": ["Leeds"]})
    with pytest.raises(ValueError, match="'company', or pass that column by itself"):
        tn.match(orders, pd.DataFrame({"company": ["Acme Ltd"], "town": ["York"]}), text="name")


@pytest.mark.parametrize(
    "settings",
    [
        {"tf": "lgo"}, {"idf": True}, {"norm": "L2"}, {"base": 1}, {"base": "e"},
        {"count_blanks": 1}, {"k1": -1}, {"b": 2}, {"slope": None}, {"pivot": -1},
        {"length": "chars"},
    ],
    ids=str,
)  # fmt: skip
def test_invalid_weighting_parameter_error_names_it(settings):
    with pytest.raises((TypeError, ValueError), match=f"^{next(iter(settings))}="):
        tn.Weighting(**settings)


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda: tn.Weighting.smart("lnc.ltc"), "letters"),
        (lambda: tn.stop_words("en"), "language"),
        (lambda: tn.read_texts(["a.txt"]), "folder_or_glob"),
        (lambda: tn.read_texts(".", "utf-9"), "encoding"),
        (lambda: tn.Corpus(FRAME).query(FRAME.year > 1), "expr"),
        (lambda: tn.Corpus(FRAME).add("fox"), "docs"),
        (lambda: tn.Corpus(FRAME).drop(None), "labels"),
    ],
)
def test_invalid_method_argument_error_names_it(call, argument):
    with pytest.raises((TypeError, ValueError, KeyError), match=f"^{argument}="):
        call()


@pytest.mark.parametrize("name", ["Corpus", "tfidf", "Corpus(['a']).replace"])
def test_tab_completion_lists_options(name):
    shell = InteractiveShell.instance()
    shell.user_ns.update(tn=tn, function=eval(f"tn.{name}"))
    line = "function(stop_w" if "replace" in name else f"tn.{name}(docs, stop_w"
    with provisionalcompleter():
        assert "stop_words=" in [c.text for c in shell.Completer.completions(line, len(line))]
