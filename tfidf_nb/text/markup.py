"""Remove HTML, links, e-mail addresses and control codes, and map offsets across the edits.

`boundaries` lists the candidate offsets, `markup_rules` matches each of them, and
`markup_context` decides which tags are markup.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Array, Bytes, Ints, compute_row_offsets
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.text import markup_arrow, markup_rules
from tfidf_nb.text.boundaries import MARKUP_BYTES
from tfidf_nb.text.markup_context import resolve_tags
from tfidf_nb.text.markup_rules import CONFIRMED, END, FLAGS, REPLACEMENT, START
lazy from tfidf_nb.text import markup_numba

_POSSIBLE_MARKUP = re.compile("[<&@/_\x1b\xad]|[wW]\\.")
_MARKUP_BYTE = re.compile(b"[%b]" % MARKUP_BYTES)
#: For fewer candidates, the fixed cost of `markup_arrow` exceeds its saving.
MIN_ARROW_CANDIDATES = 200


class Edits(NamedTuple):
    """The byte ranges of the original text that cleaning replaced."""

    starts: Ints
    ends: Ints
    #: The decrease in the text's length after no edit, after one edit, and so on.
    removed_bytes: Ints

    def map_to_cleaned(self, offsets: Ints) -> Ints:
        """Map offsets outside markup from the original text to the cleaned text."""
        return offsets - self.removed_bytes.take(self.ends.searchsorted(offsets, "right"))

    def compute_shifts(self, spans: Ints) -> list[tuple[Ints, Ints]]:
        """Return what maps ascending cleaned `spans` to the original, excluding adjacent markup.

        For the starts, then the ends: the offsets of batches of spans, and each batch's shift.
        """
        removed = self.removed_bytes
        starts = spans[:, 0].searchsorted(self.ends - removed[1:], "left")
        ends = spans[:, 1].searchsorted(self.starts - removed[:-1], "right")
        return [(np.concatenate([[0], side, [len(spans)]]), removed) for side in (starts, ends)]


def _match_each(text: bytes, candidates: Ints) -> Ints:
    """Return each candidate's match; zeros if it has none or lies within an earlier match."""
    fields: list[int] = []
    end = 0
    for offset in candidates.tolist():
        match = markup_rules.match_markup(text, offset) if offset >= end else None
        fields += match or (0, 0, 0, 0)
        end = match[END] if match else end
    return np.array(fields, np.int64).reshape(-1, 4)


def _match_with_fast_path(fast_path: Callable[..., None], text: Bytes, candidates: Ints) -> Ints:
    """Return the result of `_match_each`, which it calls only for the undecided candidates."""
    matches = np.empty((len(candidates), 4), np.int64)
    fast_path(text, candidates, matches)
    if len(undecided := np.flatnonzero(matches[:, FLAGS] == markup_rules.UNDECIDED)):
        matches[undecided] = _match_each(text.tobytes(), candidates[undecided])
        previous_ends = np.zeros(len(candidates) + 1, np.int64)
        previous_ends[undecided + 1] = matches[undecided, END]
        previous_ends = np.maximum.accumulate(previous_ends[:-1])
        nested = np.flatnonzero(candidates < previous_ends)
        if (matches[nested, END] > previous_ends[nested]).any():
            # A nested match that ends later made the fast path skip candidates that can match.
            return _match_each(text.tobytes(), candidates)
        matches[nested] = 0
    return matches


def _select_confirmed(matches: Ints) -> Ints:
    """Return the confirmed matches, trimmed so that they do not overlap."""
    starts, ends = matches[:, START], matches[:, END] * (matches[:, FLAGS] & CONFIRMED != 0)
    np.maximum(starts[1:], np.maximum.accumulate(ends[:-1]), out=starts[1:])
    return matches.compress(ends > starts, axis=0)


def _replace_matches(text: Bytes, matches: Ints) -> tuple[Bytes, Ints]:
    """Return `text` with `matches` replaced, and the cumulative count of removed bytes."""
    starts, ends = matches[:, START], matches[:, END]
    kept = strings.extract_substrings(text, np.append(0, ends), np.append(starts, len(text)))
    packed = np.append(matches[:, REPLACEMENT], 0).astype("<i8").view(np.uint8)
    offsets = compute_row_offsets(np.bitwise_count((packed != 0).view(np.uint64)))
    parts = kept, strings.wrap_buffers(packed.compress(packed != 0), offsets)
    joined = pc.binary_join_element_wise(*parts, strings.to_arrow_scalar(""))
    return strings.get_buffers(joined)[0].copy(), compute_row_offsets(ends - starts) - offsets[:-1]


def remove_markup(text: Bytes, candidates: Array, row_offsets: Ints) -> tuple[Bytes, Edits]:
    """Return the padded rows in `text` without the markup at `candidates`, and the edits."""
    # Read-only or narrower arrays would each compile another signature.
    candidates, row_offsets = candidates.astype(np.int64), row_offsets.copy()
    use_numba = should_use_numba(markup_candidates=len(candidates))
    if use_numba or len(candidates) >= MIN_ARROW_CANDIDATES:
        backend = markup_numba if use_numba else markup_arrow
        matches = _match_with_fast_path(backend.match_candidates, text, candidates)
        backend.resolve_tags(matches, row_offsets)
    else:
        matches = _match_each(text.tobytes(), candidates)
        resolve_tags(matches.data, row_offsets.data)
    matches = _select_confirmed(matches)
    replace_matches = markup_numba.replace_matches if use_numba else _replace_matches
    cleaned, removed_bytes = replace_matches(text, matches)
    return cleaned, Edits(matches[:, START].copy(), matches[:, END].copy(), removed_bytes)


def find_markup(row: bytes | memoryview) -> list[tuple[int, int, bytes]]:
    """Return the start, the end and the replacement of each range of markup in a whole row."""
    text = b"\0" + row + b"\0"
    matches = _match_each(text, np.array([match.start() for match in _MARKUP_BYTE.finditer(text)]))
    resolve_tags(matches.data, [0, len(text)])
    return [
        (start - 1, end - 1, replacement.to_bytes(8, "little").rstrip(b"\0"))
        for start, end, _, replacement in _select_confirmed(matches).tolist()
    ]


def clean_text(text: str) -> str:
    """Return a whole row without its markup. A link or a block tag becomes a blank line."""
    if not _POSSIBLE_MARKUP.search(text):
        return text
    source, parts, previous_end = text.encode(), [], 0
    for start, end, replacement in find_markup(source):
        parts += [source[previous_end:start], replacement]
        previous_end = end
    return b"".join([*parts, source[previous_end:]]).decode()
