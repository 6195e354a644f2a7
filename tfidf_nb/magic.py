"""`%load_ext tfidf_nb` and the `%%tfidf` cell magic."""

import ast
import re
from contextlib import suppress
from typing import Any

lazy from IPython.core.magic import no_var_expand
lazy from pandas.io.formats.style import Styler

from tfidf_nb.analysis.top_terms import top_terms
from tfidf_nb.corpus.index import create_analyzer
from tfidf_nb.corpus.lookup import parse_query_term, validate_terms
from tfidf_nb.display.explain import Explanation, explain
from tfidf_nb.display.style import style
from tfidf_nb.text.options import Options
from tfidf_nb.text.parsing import UncountableTermError


def run_tfidf_magic(line: str, cell: str) -> Explanation | Styler:
    """Score the cell's lines as documents, labelled Doc1, Doc2 and so on.

    `%%tfidf fox` shows the derivation for a word, a phrase or a pattern such as `fo*`. `%%tfidf`
    alone shows each line's top three terms. Blank lines are skipped.

    Examples
    --------
    ::

        %%tfidf fox
        The quick brown fox
        The lazy dog
    """
    texts = filter(str.strip, cell.split("\n"))
    docs = {f"Doc{number}": text for number, text in enumerate(texts, 1)}
    if not docs:
        raise ValueError("%%tfidf has no documents. Write one on each line below it.")
    if not (argument := line.strip()):
        return style(top_terms(docs, 3))
    term = _parse_dictionary(argument) if argument.startswith("{") else argument
    if isinstance(term, str) and re.search(r"(^|\s)(--?[^\W\d]|\w+\s*=)", term):
        message = f"%%tfidf takes a term and no options, got {term!r}."
        raise ValueError(f"{message} For options, call tn.explain.")
    try:
        query_term = validate_terms([term], "term")[0]
        parse_query_term(query_term, create_analyzer(Options(), has_text=True))
    except UncountableTermError as error:
        raise ValueError(f"{error} %%tfidf takes no options, so call tn.explain.") from None
    return explain(docs, term)


def _parse_dictionary(argument: str) -> Any:
    with suppress(SyntaxError, ValueError):
        if isinstance(value := ast.literal_eval(argument), dict) and value:
            return value
    raise ValueError(f'{argument} is not a dictionary. Write one as {{"pets": ["dog*", "cat*"]}}.')


def load_ipython_extension(ipython: Any) -> None:
    """Register `%%tfidf`. IPython calls this on `%load_ext tfidf_nb`."""
    ipython.register_magic_function(no_var_expand(run_tfidf_magic), "cell", "tfidf")
