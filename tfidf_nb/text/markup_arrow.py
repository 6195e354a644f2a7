"""The fast paths of `markup_rules` and `markup_context` while Numba is not loaded.

Each distinct tag or entity is matched once, and simple pairs of tags are confirmed in bulk.
"""

import re

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Bytes, Ints, sort_with_order
from tfidf_nb.text import markup_context
from tfidf_nb.text import markup_rules as rules
from tfidf_nb.text.markup_rules import CONFIRMED, ELEMENT_MASK, END, FLAGS, START

#: For each first byte, the RE2 pattern of the text that determines a match, or else of nothing.
_KEY_PATTERNS = frozendict({"<": "^(?P<key><[^>]*>|)", "&": r"^(?P<key>&(?i:amp;)?#?\w+;|)"})
_SPECIAL_TAG = re.compile(rb"(?i)</?(?:%b)\b" % b"|".join(rules.SPECIAL_ELEMENTS))
_FALLBACK = (0, 0, rules.UNDECIDED, 0)


def _match_key(key: bytes) -> tuple[int, ...]:
    """Return the match of the whole of `key`, unless it depends on the text after `key`."""
    match = rules.match_markup(key, 0) if key and not _SPECIAL_TAG.match(key) else None
    return match if match and match[END] == len(key) else _FALLBACK


def match_candidates(text: Bytes, candidates: Ints, matches: Ints) -> None:
    """Fill a row of `matches` for each candidate: its match, zeros, or the flag `UNDECIDED`."""
    matches[:] = _FALLBACK
    for character, pattern in _KEY_PATTERNS.items():
        indices = np.flatnonzero(text.take(candidates) == ord(character))
        starts = candidates.take(indices)
        windows = strings.wrap_buffers(text, np.append(starts, len(text)))
        keys, key_ids = strings.factorize_strings(pc.extract_regex(windows, pattern).field(0))
        # Attribute values make tags distinct, and affect a match only if they hide the element.
        blanked = pc.replace_substring_regex(keys, r"""="[^"'<\x00]*["]""", '=""')
        may_hide = strings.match_regex(keys, "(?i)none|hidden")
        shapes, shape_ids = strings.factorize_strings(pc.if_else(may_hide, keys, blanked))
        shape_matches = [_match_key(shape.encode()) for shape in shapes.to_pylist()]
        rows = np.array(shape_matches, np.int64).reshape(-1, 4).take(shape_ids[key_ids], axis=0)
        rows[:, START] = starts
        rows[:, END] = (starts + pc.binary_length(keys).to_numpy()[key_ids]) * (rows[:, FLAGS] > 0)
        matches[indices] = rows
    is_nested = candidates[1:] < np.maximum.accumulate(matches[:-1, END])
    matches[1:][is_nested] = 0


def resolve_tags(matches: Ints, row_offsets: Ints) -> None:
    """Confirm each tag that pairs with the next of its element; resolve other rows in Python."""
    tags = np.flatnonzero(matches[:, FLAGS] & ELEMENT_MASK)
    starts, ends, flags, _ = matches[tags].T
    rows = row_offsets.searchsorted(starts)
    # A chain is a sequence of tags with no text between them.
    chains = np.cumsum(starts != np.roll(ends, 1))
    keys, order = sort_with_order(rows * (ELEMENT_MASK + 1) + (flags & ELEMENT_MASK))
    same_element = np.flatnonzero(keys[:-1] == keys[1:])
    first, second = order[same_element], order[same_element + 1]
    is_closing, elements = flags & rules.CLOSING != 0, flags & ELEMENT_MASK
    is_pair = ~is_closing[first] & is_closing[second]
    flags[np.append(first[is_pair], second[is_pair])] |= CONFIRMED
    matches[tags, FLAGS] = flags

    is_complex = flags & (CONFIRMED | rules.HIDDEN) != CONFIRMED
    is_complex |= elements == markup_context.NAV
    is_link = elements[first] == markup_context.LINK
    is_complex[first] |= is_link & is_closing[first] & (chains[first] == chains[second])
    tags = tags[np.isin(rows, rows[is_complex])]
    complex_matches = matches[tags]
    markup_context.resolve_tags(complex_matches.data, row_offsets.data)
    matches[tags] = complex_matches
