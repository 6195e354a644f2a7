"""`Explorer.code` and the namespace in which it runs."""

import pandas as pd
import pytest

import tfidf_nb as tn

SETUP = """
import pandas as pd, tfidf_nb
mine = pd.DataFrame({"text": ["red fox", "red hen", "owl"], "year": [1, 2, 3]})
docs = ["unrelated text", "other words"]
"""


def generate_code(script):
    """Run `script`, which sets `explorer`; return its code, the namespace and its table."""
    namespace = {}
    exec(f"{SETUP}{script}\ncode = explorer.code", namespace)
    expected = namespace["explorer"].table
    namespace["explorer"].close()
    return namespace["code"], namespace, expected


@pytest.mark.parametrize(
    "script",
    [
        "explorer = tfidf_nb.explore(mine)",
        "explorer = tfidf_nb.explore()",
        "table = mine; explorer = tfidf_nb.explore(table); tn, table_2 = 1, 2",
        "corpus = tfidf_nb.Corpus(mine); explorer = tfidf_nb.explore(corpus)",
        "explorer = tfidf_nb.explore(mine); explorer.selection = [0]; groups = selection = 1",
        "explorer = tfidf_nb.explore(mine); mine['added'] = 1",
        "stem = str.upper; cut = lambda s: s[:1]; explorer = tfidf_nb.explore(mine, stem=cut)",
    ],
)
def test_code_rebuilds_table_and_rebinds_no_variable(script):
    code, namespace, expected = generate_code(script)
    before = dict(namespace)
    exec(code, namespace)
    pd.testing.assert_frame_equal(namespace[code.splitlines()[-1]], expected)
    assert all(namespace[name] is value for name, value in before.items())


@pytest.mark.parametrize(
    "script",
    [
        "explorer = tfidf_nb.explore(mine[:2])",
        "explorer = tfidf_nb.explore(mine); mine = mine[1:]",
        "explorer = tfidf_nb.explore(mine); mine['text'] += ' fox'",
        "explorer = tfidf_nb.explore(mine); mine['year'] = 0",
        "explorer = tfidf_nb.explore(mine); del mine['text']",
        "explorer = tfidf_nb.explore(docs); docs.append('more text')",
        "texts = iter(docs); explorer = tfidf_nb.explore(texts)",
    ],
)
def test_code_raises_if_no_variable_has_explored_documents(script):
    code, namespace, _ = generate_code(script)
    assert "# First set docs_passed_to_explore" in code
    with pytest.raises(NameError, match="docs_passed_to_explore"):
        exec(code, namespace)


def test_code_finds_local_variable(explore):
    reviews = ["red fox", "owl"]
    explorer, _ = explore(reviews)
    code = explorer.code
    assert f"import {tn.__name__} as tn\n\ncorpus = tn.Corpus(reviews)\n" in code
