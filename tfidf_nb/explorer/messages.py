"""Adapt error messages to the explorer, where controls replace the arguments."""

import re

from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import look_up_term, suggest_spellings
from tfidf_nb.corpus.near_matches import find_near_matches
from tfidf_nb.display.html import load_macros
from tfidf_nb.scoring.queries import parse_queries
from tfidf_nb.scoring.query_language import Query, QuerySyntaxError
from tfidf_nb.validation import format_value

#: The label of the control, under Options, for each corpus option.
CONTROL_LABELS = frozendict(
    stop_words="Stop words",
    stem="Stems",
    numbers="Numbers",
    ngrams="Words per term",
    characters="Runs of letters",
    clean="Tags and links",
    symbols="Hashtags and emoji",
    min_df="In at least",
    by="Join rows by",
)
_OPTION_PATTERN = re.compile(rf"(?<![\w'\"])({'|'.join(CONTROL_LABELS)})=")
_MAX_REASONS = 3


def adapt_message(message: str) -> str:
    """Append the labels of the controls for the options that `message` mentions."""
    if message.startswith("There is no text to count: docs"):
        return "It would leave no words to score."
    message = message.removeprefix("expr=")
    names = dict.fromkeys(_OPTION_PATTERN.findall(message))
    controls = " and ".join(f"“{CONTROL_LABELS[name]}”" for name in names)
    return f"{message} See {controls} under Options." if names else message


def format_error(error: Exception, text: str = "") -> str:
    """Return the message for `error`. A syntax error's is HTML that quotes the query `text`."""
    if isinstance(error, QuerySyntaxError):
        html: str = load_macros("explorer/templates/popups.html").render_syntax_error(error, text)
        return html
    return adapt_message(str(error) or type(error).__name__)


def explain_no_hits(corpus_index: CorpusIndex, query: str) -> str:
    """Return the reasons why `query` matches no document."""
    queries, reasons = parse_queries(query, corpus_index), []
    parsed = queries.with_operands.get(0, Query(query))
    remainder = queries.words[0]
    tokens = remainder.split() if isinstance(remainder, str) else remainder
    for query_term in dict.fromkeys([*parsed.positive, *tokens]):
        term = look_up_term(corpus_index, query_term)
        if term.exclusion_reason:
            reasons.append(term.exclusion_reason)
        elif not (term.df or find_near_matches(corpus_index, term).form_counts):
            suggestion = "" if " " in term.label else suggest_spellings(corpus_index, term.label)
            reasons.append(f"{format_value(term.label)} is in no document.{suggestion}")
        if len(reasons) == _MAX_REASONS:
            break
    suffix = " without what you exclude" if parsed.negative else ""
    return adapt_message(" ".join(reasons)) or f"No one document holds all of this{suffix}."
