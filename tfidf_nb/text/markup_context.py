"""The markup rules that depend on other tags in the row. Python and Numba run the same code."""

from typing import Any

from tfidf_nb.text import markup_rules as rules
from tfidf_nb.text.markup_rules import CONFIRMED, ELEMENT_MASK, END, FLAGS, REPLACEMENT, START

LINK, NAV, _RUBY_BASE = (rules.ELEMENTS[name] & ELEMENT_MASK for name in (b"a", b"nav", b"rb"))


def close_element(matches: Any, index: int, end: int) -> None:
    """Confirm the opening tag at `index`. If its element is hidden, extend the match to `end`."""
    matches[index, FLAGS] |= CONFIRMED
    if matches[index, FLAGS] & rules.HIDDEN:
        matches[index, END] = end


def resolve_tags(matches: Any, row_offsets: Any) -> None:
    """Confirm each opening tag that is closed in its row, and extend hidden ones to their end.

    An element whose end tag is optional, such as <li>, is also closed by its next sibling or by
    the end of its parent. Adjacent links, and adjacent elements within <nav>, are separated.
    """
    # Two kinds of stack, as linked lists of indices: the open tags of each element, and the open
    # tags whose end tag is optional. An index below `row_start` is in an earlier row.
    innermost, enclosing = [-1] * (ELEMENT_MASK + 1), [-1] * len(matches)
    optional, previous_optional = -1, [-1] * len(matches)
    row = row_start = 0
    sibling_end = link_end = -1
    for index in range(len(matches)):
        flags = matches[index, FLAGS]
        element = flags & ELEMENT_MASK
        if element == 0:
            continue
        start, end = matches[index, START], matches[index, END]
        while start > row_offsets[row + 1]:
            row, row_start = row + 1, index
        opening, is_closing = innermost[element], flags & rules.CLOSING != 0
        if not is_closing:
            in_nav = innermost[NAV] >= row_start
            if (start == link_end and element == LINK) or (start == sibling_end and in_nav):
                matches[index, REPLACEMENT] = rules.BLANK_LINE
            innermost[element], enclosing[index] = index, opening
            if flags & rules.OPTIONAL_END:
                if optional >= row_start and (optional == opening or element == _RUBY_BASE):
                    close_element(matches, optional, start)
                    matches[index, FLAGS] |= CONFIRMED
                    optional = previous_optional[optional]
                optional, previous_optional[index] = index, optional
        elif opening >= row_start:
            while optional >= opening:
                close_element(matches, optional, start)
                optional = previous_optional[optional]
            close_element(matches, opening, end)
            matches[index, FLAGS] |= CONFIRMED
            innermost[element], sibling_end = enclosing[opening], end
        if start == link_end or (is_closing and element == LINK):
            link_end = end
