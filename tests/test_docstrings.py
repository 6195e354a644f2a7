"""What Shift-Tab, ?? and Tab show."""

import inspect
import re

import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell

import tfidf_nb as tn
import tfidf_nb.dask
from tfidf_nb.sklearn import Vectorizer


def iter_public_callables():
    for module in (tn, tn.plot, tn.datasets, tfidf_nb.dask):
        for name in module.__all__:
            if callable(value := getattr(module, name)):
                yield f"{module.__name__}.{name}", value
    yield "Vectorizer", Vectorizer
    for cls in (tn.Corpus, tn.Weighting, Vectorizer):
        for name in vars(cls):
            added_by_sklearn = name.endswith("_request")
            if name[0] != "_" and not added_by_sklearn and callable(value := getattr(cls, name)):
                yield f"{cls.__name__}.{name}", value


PUBLIC = dict(iter_public_callables())


@pytest.mark.parametrize("name", PUBLIC)
def test_every_parameter_is_documented_with_its_type(name):
    text = inspect.getdoc(PUBLIC[name])
    section = re.search(r"(?ms)^Parameters\n-+\n(.*?)(?=^\w+\n-+$|\Z)", text)
    described = re.findall(r"(?m)^\**(\w+) : \S.*\n    \S", section[1]) if section else []
    assert described == [p for p in inspect.signature(PUBLIC[name]).parameters if p != "self"]
    assert "primer" not in text
    assert "arguments are those" not in text


def test_getsource_returns_undecorated_function():
    assert "def top_terms(" in inspect.getsource(tn.top_terms)
    assert "def query(" in inspect.getsource(tn.Corpus.query)


@pytest.mark.parametrize("jedi", [False, True])
@pytest.mark.parametrize(("line", "module"), [("tn.", tn), ("tn.plot.", tn.plot)])
def test_tab_completion_lists_only_public_names(monkeypatch, line, module, jedi):
    shell = InteractiveShell.instance()
    shell.user_ns.update(tn=tn)
    monkeypatch.setattr(shell.Completer, "use_jedi", jedi)
    with provisionalcompleter():
        completions = {
            c.text.rpartition(".")[2] for c in shell.Completer.completions(line, len(line))
        }
    assert {name for name in completions if name[0] != "_"} == set(module.__all__)
