"""Every example in the README, the docs and the docstrings runs; the notebooks are complete."""

import doctest
import importlib
import json
import pkgutil
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tfidf_nb as tn

ROOT = Path(__file__).parent.parent
NAMES = {"tn": tn, "pd": pd, "np": np}


def collect_examples():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        text = page.read_text("utf-8").replace("```", "")
        yield doctest.DocTestParser().get_doctest(text, dict(NAMES), page.name, str(page), 0)
    for module in pkgutil.walk_packages(tn.__path__, "tfidf_nb."):
        # These modules import Numba, which may be absent, and have no examples.
        if not re.search("kernels|_numba|direct_icu", module.name):
            yield from doctest.DocTestFinder().find(
                importlib.import_module(module.name), extraglobs=NAMES
            )


@pytest.mark.parametrize(
    "example", [e for e in collect_examples() if e.examples], ids=lambda e: e.name
)
def test_example(example, tmp_path, monkeypatch):
    import matplotlib.pyplot as plt

    monkeypatch.chdir(tmp_path)
    with pd.option_context("display.width", 120, "display.max_columns", 20):
        result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    plt.close("all")
    assert not result.failed


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_nbval_compares_every_cell(path):
    """It would pass a cell that has no execution count without comparing it."""
    notebook = json.loads(path.read_text("utf-8"))
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert "NBVAL" not in json.dumps(cells).upper()
    assert "widgets" not in notebook["metadata"]
