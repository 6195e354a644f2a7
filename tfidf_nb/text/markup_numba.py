"""The Numba fast path of `markup_rules`, for the common forms of each kind of markup.

It marks any other form as undecided, and the regular expressions then match it.
"""

import re
from html.entities import html5

import numpy as np
from numpy import uint64 as u64

from tfidf_nb.backend.arrays import Array, Bytes, Ints, view_as_uint64
from tfidf_nb.backend.kernels.jit import compile_inline, compile_kernel
from tfidf_nb.text import markup_context
from tfidf_nb.text import markup_rules as rules
from tfidf_nb.text.markup_rules import BLANK_LINE, CONFIRMED, END, FLAGS, UNDECIDED, Match

compile_inline(markup_context.close_element)
resolve_tags = compile_kernel(markup_context.resolve_tags)

_NO_MATCH, _FALLBACK = (0, 0, 0, 0), (0, 0, UNDECIDED, 0)
_SLOT_COUNT, _HASH_BASE = 8191, 131
_URL_MARKERS = tuple(b":./")


def _make_class(pattern: str) -> Array:
    """Return the mask of the bytes that `pattern` matches, ignoring ASCII case."""
    return np.array([bool(re.match(pattern.encode(), bytes([i]), re.I)) for i in range(256)])


_LETTER, _ALPHANUMERIC, _WORD, _SPACE = map(_make_class, ["[a-z]", r"[a-z\d]", r"\w", r"\s"])
_TAG_NAME, _ENTITY_NAME, _ATTRIBUTE = map(_make_class, [r"[a-z\d:]", r"[a-z\d#]", r"[\w:.-]"])
_LABEL, _WWW_LABEL, _UNQUOTED = map(_make_class, [r"[a-z\d-]", r"[\w-]", r"""[^\s"'<>\0]"""])
_URL, _UNICODE_WORD = map(_make_class, [rules.URL_BYTE, rules.WORD_BYTE])
_HOST, _MAILBOX = map(_make_class, [rules.HOST_BYTE, rules.MAILBOX_BYTE])
_AFTER_SCHEME, _URL_EXTENSION = map(_make_class, [r"[\w/\xc3-\xdf]", r"[(\[\xc3-\xdf]"])
_BEFORE_OPENING, _BEFORE_CLOSING = map(_make_class, [r"[^\w#@$\x80-\xff]", r"[^\s_\0]"])
_LOWERCASE = np.frombuffer(bytes(range(256)).lower(), np.uint8)


def _build_table() -> Array:
    """Return a hash table, with linear probing, of elements, entities and top-level domains."""
    code_points = [*range(0x100), *range(0x2010, 0x2030)]
    entities = [name[:-1] for name in html5 if name.endswith(";")]
    entities += [f"#{i:{spec}}" for i in code_points for spec in ("d", "03d")]
    entities += [f"#x{i:{spec}}" for i in code_points for spec in ("x", "X")]
    values = {f"&{name}".encode(): rules.decode_entity(name) or 0 for name in entities}
    values |= {f".{domain}".encode(): CONFIRMED for domain in rules.DOMAINS}
    for name, flags in rules.ELEMENTS.items():
        values[b"<" + name] = UNDECIDED if name.lower() in rules.SPECIAL_ELEMENTS else flags
    table = np.zeros((_SLOT_COUNT, 2), np.int64)
    for name, value in values.items():
        key = sum(byte * _HASH_BASE**i for i, byte in enumerate(reversed(name))) % (1 << 63)
        slot = key % _SLOT_COUNT
        while table[slot, 0]:
            slot = (slot + 1) % _SLOT_COUNT
        table[slot, 0], table[slot, 1] = key, value
    return table


_TABLE = _build_table()


@compile_inline
def _lookup_name(text: Bytes, marker: int, start: int, end: int, default: int) -> int:
    key = marker
    for i in range(start, end):
        key = (key * _HASH_BASE + text[u64(i)]) & ((1 << 63) - 1)
    slot = key % _SLOT_COUNT
    while _TABLE[slot, 0] and _TABLE[slot, 0] != key:
        slot = (slot + 1) % _SLOT_COUNT
    return _TABLE[slot, 1] if _TABLE[slot, 0] else default


@compile_inline
def _skip_class(text: Bytes, offset: int, byte_class: Array) -> int:
    while byte_class[text[u64(offset)]]:
        offset += 1
    return offset


@compile_inline
def _has_prefix(text: Bytes, offset: int, prefix: bytes) -> bool:
    length = 0
    while length < len(prefix) and _LOWERCASE[text[offset + length]] == prefix[length]:
        length += 1
    return length == len(prefix)


@compile_inline
def _find_name_start(text: Bytes, end: int, byte_class: Array) -> int:
    start, limit = end, end - rules.MAX_NAME_LENGTH
    while start > limit and byte_class[text[start - 1]]:
        if start - 1 > limit and text[start - 1] == text[start - 2] == ord("."):
            break
        start -= 1
    return start


@compile_inline
def _skip_attribute(text: Bytes, start: int) -> int:
    """Return the end of `name=value` at `start`, or 0 if it has another form or may hide text."""
    value = _skip_class(text, start, _ATTRIBUTE) + 1
    if not _LETTER[text[start]] or text[value - 1] != ord("="):
        return 0
    quote, end = text[value], _skip_class(text, value, _UNQUOTED)
    if quote == ord('"') or quote == ord("'"):
        end += 1
        while text[u64(end)] != quote and text[u64(end)]:
            end += 1
        end = end + 1 if text[end] else value
    if _has_prefix(text, start, b"style"):
        for i in range(value, end):
            if _has_prefix(text, i, b"none") or _has_prefix(text, i, b"hidden"):
                return 0
    return 0 if end == value or _has_prefix(text, start, b"hidden") else end


@compile_inline
def _match_tag(text: Bytes, start: int) -> Match:
    is_closing = text[start + 1] == ord("/")
    end = _skip_class(text, start + 1 + is_closing, _TAG_NAME)
    flags = _lookup_name(text, ord("<"), start + 1 + is_closing, end, 0)
    if flags <= 0:
        return _FALLBACK if flags or end == start + 1 else _NO_MATCH
    is_block = flags & rules.ELEMENT_MASK >= rules.FIRST_BLOCK_ELEMENT
    while _SPACE[text[end]]:
        end = _skip_class(text, end, _SPACE)
        if text[end] != ord("/") and text[end] != ord(">"):
            end, flags = _skip_attribute(text, end), flags | CONFIRMED
            if not end:
                return _FALLBACK
    flags |= (rules.CLOSING | CONFIRMED) * is_closing
    if text[end] == ord("/"):
        end, flags = end + 1, CONFIRMED
    return (start, end + 1, flags, BLANK_LINE * is_block) if text[end] == ord(">") else _NO_MATCH


@compile_inline
def _match_entity(text: Bytes, start: int) -> Match:
    name, end = start + 1, _skip_class(text, start + 1, _ENTITY_NAME)
    if text[end] != ord(";"):
        return _NO_MATCH
    if _has_prefix(text, name, b"amp;"):
        inner_end = _skip_class(text, end + 1, _ENTITY_NAME)
        if text[inner_end] == ord(";"):
            name, end = end + 1, inner_end
    replacement = _lookup_name(text, ord("&"), name, end, UNDECIDED)
    return _FALLBACK if replacement < 0 else (start, end + 1, CONFIRMED, replacement)


@compile_inline
def _match_url(text: Bytes, offset: int) -> Match:
    end = offset + 1
    if text[offset] == ord(":"):
        start = offset - 4 - (_LOWERCASE[text[offset - 1]] == ord("s"))
        if not (_has_prefix(text, start, b"http") and _AFTER_SCHEME[text[offset + 3]]):
            return _FALLBACK
    elif text[offset] == ord("."):
        start, end = offset - 3, _skip_class(text, end, _WWW_LABEL) + 1
        has_host = _ALPHANUMERIC[text[offset + 1]] and text[end - 1] == ord(".")
        is_www = _has_prefix(text, start, b"www") and not _ALPHANUMERIC[text[start - 1]]
        if not (is_www and has_host and _WORD[text[end]]):
            return _FALLBACK
    else:
        period = offset - 3 - (text[offset - 3] != ord("."))
        is_domain = _lookup_name(text, ord("."), period + 1, offset, 0)
        if not (is_domain and _WORD[text[period - 1]] and _WORD[text[end]]):
            return _NO_MATCH
        start = _find_name_start(text, offset, _HOST)
    while True:
        end = _skip_class(text, end, _URL)
        if text[end] == ord("&"):
            is_bracket = _has_prefix(text, end, b"&lt;") or _has_prefix(text, end, b"&gt;")
            if is_bracket or _has_prefix(text, end, b"&quot;") or _has_prefix(text, end, b"&nbsp;"):
                break
        elif text[end] != ord(",") or _LETTER[text[end + 1]]:
            break
        end += 1
    return start, end, UNDECIDED if _URL_EXTENSION[text[end]] else CONFIRMED, BLANK_LINE


@compile_inline
def _match_email(text: Bytes, offset: int) -> Match:
    label, end = offset + 1, 0
    while _ALPHANUMERIC[text[label]]:
        label = _skip_class(text, label, _LABEL) + 1
        if text[label - 1] != ord("."):
            break
        letters_end = _skip_class(text, label, _LETTER)
        if letters_end - label >= 2 and not _ALPHANUMERIC[text[letters_end]]:
            end = letters_end
    start = _find_name_start(text, offset, _MAILBOX)
    if not end or start == offset:
        return _NO_MATCH
    has_scheme = _has_prefix(text, start - len(b"mailto:"), b"mailto:")
    return start - len(b"mailto:") * has_scheme, end, CONFIRMED, BLANK_LINE


@compile_inline
def _match_underscore(text: Bytes, start: int) -> Match:
    if _has_prefix(text, start, b"_x0"):
        return _FALLBACK
    if not _UNICODE_WORD[text[start + 1]]:
        is_closing = _BEFORE_CLOSING[text[start - 1]]
        return start, start + 1, (rules.EMPHASIS | rules.CLOSING) * is_closing, 0
    if not (_BEFORE_OPENING[text[start - 1]] or text[start - 2] == 0xC2 or text[start - 3] == 0xE2):
        return _NO_MATCH
    end = start + 1
    while text[end] and text[end] != ord("_"):
        if text[end] == ord("\n") and (text[end + 1] == ord("\n") or text[end + 1] == ord("\r")):
            break
        end += 1
    is_closed = text[end] == ord("_") and not _UNICODE_WORD[text[end + 1]]
    return start, start + 1, rules.EMPHASIS * (is_closed and _BEFORE_CLOSING[text[end - 1]]), 0


@compile_kernel
def match_candidates(text: Bytes, candidates: Ints, matches: Ints) -> None:
    """Fill a row of `matches` for each candidate: its match, zeros, or the flag `UNDECIDED`."""
    scanned_end = scanned_flags = 0
    for index in range(len(candidates)):
        offset = candidates[index]
        byte = text[offset]
        if offset < scanned_end:  # No byte is scanned twice, so the time is linear.
            match = _FALLBACK if scanned_flags == UNDECIDED else _NO_MATCH
        elif byte == ord("<"):
            match = _match_tag(text, offset)
        elif byte == ord("&"):
            match = _match_entity(text, offset)
        elif byte == ord("@"):
            match = _match_email(text, offset)
        elif byte == ord("_"):
            match = _match_underscore(text, offset)
        else:
            match = _match_url(text, offset) if byte in _URL_MARKERS else _FALLBACK
        if match[END]:
            _, scanned_end, scanned_flags, _ = match
        for column in range(4):
            matches[index, column] = match[column] * (match[FLAGS] > 0)
        matches[index, FLAGS] = match[FLAGS]


@compile_kernel
def _copy_with_replacements(source: Array, matches: Ints, target: Array, removed: Ints) -> None:
    """Copy up to the last match through `view_as_uint64` views. Surplus bytes are overwritten."""
    previous_end = size = removed[0] = 0
    for index in range(len(matches)):
        length = matches[index, rules.START] - previous_end
        for i in range(0, length, 8):
            target[u64(size + i)] = source[u64(previous_end + i)]
        size, previous_end = size + length, matches[index, END]
        target[u64(size)] = replacement = matches[index, rules.REPLACEMENT]
        while replacement:
            size, replacement = size + 1, replacement >> 8
        removed[index + 1] = previous_end - size


def replace_matches(text: Bytes, matches: Ints) -> tuple[Bytes, Ints]:
    """Return `text` with `matches` replaced, and the cumulative count of removed bytes."""
    # A replacement is at most one byte longer than its match.
    cleaned = np.empty(len(text) + len(matches), np.uint8)
    removed = np.empty(len(matches) + 1, np.int64)
    _copy_with_replacements(view_as_uint64(text), matches, view_as_uint64(cleaned), removed)
    last_end = matches[-1, END] if len(matches) else 0
    cleaned = cleaned[: len(text) - removed[-1]]
    cleaned[last_end - removed[-1] :] = text[last_end:]
    return cleaned, removed
