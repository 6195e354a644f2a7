import pytest

import tfidf_nb as tn
from tests.explorer.user import User


@pytest.fixture
def explore():
    """Open explorers, each with a `User`, and close them after the test."""
    explorers = []

    def open_explorer(*args, **options):
        explorers.append(tn.explore(*args, **options))
        return explorers[-1], User(explorers[-1])

    yield open_explorer
    for explorer in explorers:
        explorer.close()


@pytest.fixture
def docs():
    table = tn.datasets.fox().to_frame().assign(side=list("abcda"), year=range(2001, 2006))
    table.loc["Doc3", "text"] += " 42"
    return table
