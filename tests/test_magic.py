import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import tfidf_nb as tn

PRIMER = "\n\n".join(tn.datasets.fox()) + "\n"


@pytest.fixture(scope="module")
def magic(tmp_path_factory):
    directory = str(tmp_path_factory.mktemp("ipython"))
    with pytest.MonkeyPatch.context() as patch:
        # A shell takes over __main__, which other tests' worker processes need.
        patch.setattr(InteractiveShell, "init_sys_modules", lambda self: None)
        shell = InteractiveShell(
            ipython_dir=directory, config=Config(HistoryManager={"enabled": False})
        )
    shell.run_line_magic("load_ext", "tfidf_nb")
    shell.user_ns["fox"] = "dog"
    return lambda line, cell: shell.run_cell_magic("tfidf", line, cell)


def test_term_returns_derivation(magic):
    assert "Doc4  2/8 × 0.2231 = 0.0558" in repr(magic("fox", PRIMER))


def test_term_is_not_expanded_as_variable(magic):
    with pytest.raises(ValueError, match=r"'\$fox' \w+ '\$'.*call tn.explain"):
        magic("$fox", PRIMER)


def test_hyphenated_term_dictionary_and_pattern_are_counted(magic):
    cell = "A well-known fox\nA well, known to owls"
    assert magic("well-known", cell).table["count"].tolist() == [1, 0]
    assert magic('{"pets": ["fox", "owl*"]}', cell).df == 2
    assert magic("*o*", cell).table["count"].tolist() == [2, 3]


def test_two_words_form_one_phrase(magic):
    assert magic("brown fox", PRIMER).table["count"].tolist() == [1, 0, 1, 1, 0]


def test_empty_line_returns_top_terms(magic):
    table = magic(" ", PRIMER).data
    assert table.query("rank == 1").term.tolist() == ["quick", "all", "cheese", "red", "chases"]


def test_blank_cell_raises(magic):
    with pytest.raises(ValueError, match="one on each line"):
        magic("fox", " \n")


@pytest.mark.parametrize("line", ["tea --weighting sklearn", "-n 5", "tea stem=english"])
def test_option_like_argument_raises(magic, line):
    with pytest.raises(ValueError, match="takes a term and no options"):
        magic(line, PRIMER)
