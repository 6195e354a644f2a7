"""Parse the query language of `search`, and evaluate a query's condition on documents."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
lazy import lark

from tfidf_nb.backend.arrays import Mask
from tfidf_nb.validation import format_value

type Node = lark.Tree[lark.Token] | lark.Token

UNCLOSED_QUOTE_PROBLEM = "this quotation mark is not closed."
#: The limit on nested groups and negations, which are evaluated by recursion.
MAX_DEPTH = 100
_QUOTES = '"“”„‟＂«»‹›「」『』《》'
# A mark after a letter or digit, as in 5", opens no phrase, except in scripts without spaces.
_PHRASE = (
    rf"(?<![^\W\u0e00-\u0eff\u3000-\u9fff])(?:[{_QUOTES}](?=[^{_QUOTES}\w]*\w)[^{_QUOTES}]*[{_QUOTES}]"
    r"|[‘‚](?=\w)(?:[^‘‚’]|’(?=\w))*[’‘](?!\w))"
)
_UNCLOSED_QUOTE = r'(?<![^\s(-])["“„«「『](?=\w)'
_KEYWORD_END = rf"(?![^\s(){_QUOTES}])"
_MINUS = rf"(?<![^\s(])-(?=[^\W\d_]|[(*‘{_QUOTES}])"
_KEYWORD = re.compile(rf"(?<![^\s(){_QUOTES}])(?:AND|OR|NOT){_KEYWORD_END}")
_SYNTAX = re.compile(f"{_PHRASE}|{_UNCLOSED_QUOTE}|{_MINUS}|{_KEYWORD.pattern}")
# Capitals do not mark the operators of a sentence that is all in capitals.
_SENTENCE = re.compile(r"(?:\b(?!(?:AND|OR|NOT)\b)\w+\s+){3}")
_WILDCARD = re.compile(r"(?<![\w*'’])(?=[*'’]*+\w)([\w'’]*+\*[\w*'’]*)")
_NO_MATCH = np.zeros(1, np.bool_)
_GRAMMAR = rf"""
    ?sequence: any+
    ?any: all (_OR all)*
    ?all: difference (_AND difference)*
    ?difference: unary (_NOT unary)*
    ?unary: (_NOT | _MINUS) unary -> negation | PHRASE | WORD | "(" sequence ")"
    _OR.2: /OR{_KEYWORD_END}/
    _AND.2: /AND{_KEYWORD_END}/
    _NOT.2: /NOT{_KEYWORD_END}/
    _MINUS.2: /{_MINUS}/
    PHRASE.2: /{_PHRASE}/
    WORD: /(?!{_UNCLOSED_QUOTE})(?:\w\([^\s()]*\)|(?!{_PHRASE})[^\s()])+/
    %ignore /\s+/
"""


class QuerySyntaxError(ValueError):
    """A query is malformed. The message ends with two lines that point at the position."""

    def __init__(self, query: str, position: int, problem: str) -> None:
        super().__init__(query, position, problem)
        #: What is wrong and how to fix it, and the index in the query at which it is.
        self.problem, self.position = problem, position

    def __str__(self) -> str:
        query, position, problem = self.args
        start = max(position - 40, 0)
        excerpt = re.sub(r"\s", " ", query[start : position + 40])
        return (
            f"query={format_value(query)} is malformed at character {position + 1}: {problem} "
            f"To search for it as plain text, pass operators=False.\n"
            f"    {excerpt}\n    {' ' * (position - start)}^"
        )


class Query(NamedTuple):
    """A parsed query. An operand is a phrase, a wildcard, or a word next to an operator."""

    #: The optional words. A blank line, which no n-gram crosses, replaces everything else.
    text: str
    #: The operands that rank the hits, and those that only exclude documents.
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    #: The conditions that every hit must satisfy.
    conditions: tuple[Node, ...] = ()


def parse_query(text: str, *, wildcards: bool = True) -> Query:
    """Parse `text`. Raise `QuerySyntaxError` if it is malformed."""
    if text.islower() and text.replace(" ", "").isalnum():
        return Query(text)
    plain_text, clauses = text, []
    is_sentence = text.isupper() and _SENTENCE.search(text)
    if _SYNTAX.search(_KEYWORD.sub("", text) if is_sentence else text):
        clauses = list(_flatten_clauses(_validate_depth(text, _parse_tree(text))))
        plain_text = " ".join(str(clause) if _is_word(clause) else "\n\n" for clause in clauses)
    conditions = tuple(clause for clause in clauses if not _is_word(clause))
    operands = [operand for node in conditions for operand in _list_operands(node, True)]
    parts = _WILDCARD.split(plain_text) if wildcards and "*" in plain_text else [plain_text]
    positive = (*(operand for operand, is_positive in operands if is_positive), *parts[1::2])
    negative = tuple(operand for operand, is_positive in operands if not is_positive)
    if negative and not (positive or plain_text.strip()):
        raise QuerySyntaxError(text, 0, "it only excludes. Add a word or a phrase to look for.")
    is_filter_only = bool(negative) and not plain_text.strip()
    if is_filter_only and all(evaluate_condition(c, lambda _: _NO_MATCH) for c in conditions):
        problem = "a branch of OR only excludes. Give it a word or a phrase to look for."
        raise QuerySyntaxError(text, 0, problem)
    return Query("\n\n".join(parts[::2]), positive, negative, conditions)


@cache
def _build_parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="sequence", parser="lalr", lexer="basic")


def _parse_tree(text: str) -> Node:
    try:
        return _build_parser().parse(text)
    except lark.UnexpectedCharacters as error:
        position, problem = error.pos_in_stream or 0, UNCLOSED_QUOTE_PROBLEM
    except lark.UnexpectedToken as error:
        if not _KEYWORD.search(text) and (stripped := re.sub("[()]", " ", text)) != text:
            return _parse_tree(stripped)  # Without operators, a stray parenthesis is punctuation.
        position = len(text.rstrip()) if error.token.type == "$END" else error.token.start_pos or 0
        if error.token.type == "$END" and "RPAR" in error.expected:
            problem = "a closing parenthesis is missing."
        elif error.token == ")" and text.count("(", 0, position) <= text.count(")", 0, position):
            problem = "this parenthesis closes nothing."
        else:
            problem = "a word or a phrase is missing."
    raise QuerySyntaxError(text, position, problem)


def _validate_depth(text: str, root: Node) -> Node:
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (
            level := [c for node in level if isinstance(node, lark.Tree) for c in node.children]
        ):
            return root
    raise QuerySyntaxError(text, 0, f"its operators nest over {MAX_DEPTH} deep. Simplify it.")


def _is_word(node: Node) -> bool:
    return isinstance(node, lark.Token) and node.type == "WORD"


def _get_operand(token: lark.Token) -> str:
    return str(token) if _is_word(token) else token[1:-1]


def _flatten_clauses(node: Node) -> Iterator[Node]:
    """Yield the clauses of a sequence. `a NOT b` is `a -b`, so a bare `a` stays optional."""
    if isinstance(node, lark.Token) or node.data not in ("sequence", "difference"):
        yield node
        return
    for index, child in enumerate(node.children):
        is_negated = index and node.data == "difference"
        yield from [lark.Tree("negation", [child])] if is_negated else _flatten_clauses(child)


def _list_operands(node: Node, is_positive: bool) -> Iterator[tuple[str, bool]]:
    if isinstance(node, lark.Token):
        yield _get_operand(node), is_positive
        return
    for index, child in enumerate(node.children):
        is_negated = node.data == "negation" or (node.data == "difference" and index > 0)
        yield from _list_operands(child, is_positive != is_negated)


def evaluate_condition(node: Node, mark_documents: Callable[[str], Mask]) -> Mask:
    """Return the mask of documents that satisfy `node`, given the mask of each operand."""
    if isinstance(node, lark.Token):
        return mark_documents(_get_operand(node))
    children = node.children if node.data in ("any", "all", "negation") else []
    if not children:  # A sequence needs one of its words, unless it requires something else.
        clauses = list(_flatten_clauses(node))
        children = [clause for clause in clauses if not _is_word(clause)]
        only_excludes = all(getattr(child, "data", None) == "negation" for child in children)
        if only_excludes and (words := list(filter(_is_word, clauses))):
            children.append(lark.Tree("any", words))
    masks = [evaluate_condition(child, mark_documents) for child in children]
    mask: Mask = np.any(masks, axis=0) if node.data == "any" else np.all(masks, axis=0)
    return ~mask if node.data == "negation" else mask
