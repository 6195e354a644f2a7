"""Descriptions of the parameters that several functions share, spliced into their docstrings."""

import inspect
import re
import textwrap
from annotationlib import Format
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

_PARAMETER = re.compile(r"(?m)^(\w+) : (.+)((?:\n    .+)+)")
_SECTION_START = re.compile(r"(?m)^(?=\w[\w ]*\n-{3,}$)")
_HEADING = "Parameters\n----------\n"


class ParameterHelp(NamedTuple):
    """A parameter's type and description, for a docstring."""

    type: str
    description: str


def parse_parameters(section: str) -> frozendict[str, ParameterHelp]:
    """Return the entries of a Parameters section in numpydoc format, by name."""
    return frozendict(
        (name, ParameterHelp(type_name, " ".join(description.split())))
        for name, type_name, description in _PARAMETER.findall(section)
    )


SHARED_HELP = parse_parameters("""
docs : Corpus, list, dict, Series or DataFrame
    The documents. Each is a string or a list of tokens. Arrays, generators, and Arrow or Polars
    columns and tables work too.
text : column name, optional
    The column of a table that contains the text. By default the one called "text", or else the
    only column of strings.
id : column name, optional
    The column whose values label the documents. By default the index, the keys or the positions.
by : column name, list of them, or Series, optional
    Join the rows that share a value into one document.
term : str or dict
    A word, a phrase such as "united states", or a pattern such as "farm*", where * stands for any
    letters. {"name": [...]} adds several up as one term.
terms : str, list or dict
    Words, phrases such as "united states", or patterns such as "farm*", where * stands for any
    letters. {"name": [...], ...} adds each list up as one term.
weighting : str or Weighting
    How counts become scores: "textbook", "sklearn", "sublinear", "gensim", "bm25", "c-tfidf", or a
    `Weighting`.
keep : column name or list of them, optional
    Metadata columns to add to the table.
reference : Corpus or documents, optional
    Score by the options, terms and idf of this other corpus, in place of those of `docs`.
groups : column name, list of them, Series, TopicModel, or the table from `topics`
    The group that each document is in.
method : "dispersion", "g2" or "log_odds"
    The keyness score. "g2" is the log-likelihood ratio. "dispersion" is G² with exact copies
    counted once, and with significant terms that the group's documents share ranked first.
    "log_odds" is a z-score with the whole corpus as its prior.
count : "words" or "documents"
    "words" counts every occurrence of a term. "documents" counts it once in each document, so that
    one repetitive document cannot dominate its group.
over : column name or Series, optional
    The dates, numbers or categories to follow. By default the documents' labels.
freq : str or number, optional
    Bin the documents by a pandas period, such as "M" for months or "Y" for years; or, along
    numbers, by a width, such as 10 for decades.
values : "tfidf", "tf" or "count"
    What the cells hold.
ax : matplotlib Axes, optional
    Where to draw. By default a new figure.
""")
#: The meaning of None, appended to the shared help in the functions where it is the default.
_NONE_HELP = frozendict(
    terms="By default all the terms.",
    count='By default "dispersion" counts documents if there are many short texts; otherwise '
    "words are counted.",
)


def get_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature of `function`, with its annotations as strings.

    Every format evaluates the annotations once, which resolves lazy imports. A public function
    therefore quotes an annotation that names one, or that exists only in stubs: "pd.Series[str]".
    """
    return inspect.signature(function, annotation_format=Format.STRING)


def document_parameters[T](target: T, shared: Mapping[str, ParameterHelp] = SHARED_HELP) -> T:
    """Give `target`, a function or a class, a Parameters section in the order of its signature.

    A parameter that the docstring describes keeps that description. The others come from `shared`.
    """
    function: Any = target
    if function.__doc__ is None:  # python -OO
        return target
    summary, *sections = _SECTION_START.split(inspect.cleandoc(function.__doc__) + "\n\n")
    section = sections.pop(0) if sections and sections[0].startswith(_HEADING) else ""
    entries = {match[1]: match[0] for match in _PARAMETER.finditer(section)}
    parameters = get_signature(function).parameters
    for name in parameters.keys() & shared.keys() - entries.keys():
        type_name, description = shared[name]
        if name in _NONE_HELP and parameters[name].default is None:
            type_name, description = f"{type_name}, optional", f"{description} {_NONE_HELP[name]}"
        lines = textwrap.indent(textwrap.fill(description, 84), " " * 4)
        entries[name] = f"{name} : {type_name}\n{lines}"
    section = _HEADING + "\n".join(entries[name] for name in parameters if name in entries)
    function.__doc__ = f"{summary}{section}\n\n{''.join(sections)}".rstrip()
    return target
