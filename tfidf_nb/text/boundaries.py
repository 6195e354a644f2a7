"""The two rules that read every byte: pretoken boundaries and markup candidates.

Each rule accepts scalars or arrays. NumPy applies them here, and Numba in `boundaries_numba`.
A text starts with one zero byte and ends with `PADDING`.
"""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import Array, Bytes, Ints, Mask
from tfidf_nb.backend.strings import Strings, get_buffers, to_arrow_scalar

PADDING = np.zeros(80, np.uint8)
#: The bytes at which `is_markup_candidate` can be true.
MARKUP_BYTES = b"<&@:./_\xc2\x1b"


def is_letter(byte: Any) -> Any:
    """Return whether `byte` is an ASCII letter."""
    lowercase = byte | 32
    return (lowercase >= 97) & (lowercase <= 122)


def is_digit(byte: Any) -> Any:
    """Return whether `byte` is an ASCII digit."""
    return (byte >= 48) & (byte <= 57)


def is_in_pretoken(before: Any, byte: Any, after: Any, symbols: bool) -> Any:
    """Return whether `byte` belongs to a pretoken, by the word rules of UAX #29 for ASCII.

    A non-ASCII byte counts as both a letter and a digit. With `symbols`, # and @ belong to the
    following pretoken.
    """
    letter_after, digit_after = is_letter(after) | (after >= 128), is_digit(after) | (after >= 128)
    between_letters = (is_letter(before) | (before >= 128)) & letter_after
    between_digits = (is_digit(before) | (before >= 128)) & digit_after
    period_or_apostrophe = (byte == 46) | (byte == 39)
    inside = (
        (is_letter(byte) | is_digit(byte) | (byte >= 128) | (byte == 95))  # _
        | (period_or_apostrophe | (byte == 58)) & between_letters  # . ' :
        | (period_or_apostrophe | (byte == 44) | (byte == 59)) & between_digits  # . ' , ;
        | (before >= 128) & ((byte == 39) | (byte == 34) & (after >= 128))  # Hebrew's ' and "
    )
    if symbols:
        inside |= ((byte == 35) | (byte == 64)) & (letter_after | digit_after | (after == 95))
    return inside


def is_markup_candidate(
    back4: Any, back3: Any, back2: Any, back1: Any, byte: Any, after: Any, after2: Any
) -> Any:
    """Return whether a rule of `markup_rules` can match at `byte`, given its neighbours."""
    within_name = (is_letter(back1) | is_digit(back1)) & (is_letter(after) | is_digit(after))
    return (
        (byte == 60) & (is_letter(after) | (after == 47) | (after == 33) | (after == 63))  # </!?
        | (byte == 38) & (is_letter(after) | (after == 35))  # &a &#
        | (byte == 64) & (back1 > 42)  # a@
        | (byte == 58) & (after == 47) & (after2 == 47)  # ://
        | (byte == 46) & ((back1 | 32) == 119) & ((back2 | 32) == 119)  # www.
        | (byte == 47) & (back1 > 96) & ((back3 == 46) | (back4 == 46))  # .ly/ .com/
        | (byte == 95) & (after == 120) & (after2 == 48)  # _x0
        | (byte == 95) & (within_name == 0) & (back1 != 95) & (after != 95)  # _emphasis_
        | (byte == 0xC2) & (after == 0xAD) & (after2 < 32)  # a soft hyphen that ends a line
        | (byte == 27)  # escape
    )


_BYTES = np.arange(256)
_ALWAYS_INSIDE = is_in_pretoken(0, _BYTES, 0, True)
_CONTEXTUAL = is_in_pretoken(128, _BYTES, 128, True) & ~_ALWAYS_INSIDE
_IS_MARKUP_BYTE = np.isin(_BYTES, list(MARKUP_BYTES))


def pad_rows(rows: Strings) -> tuple[Bytes, Ints]:
    """Concatenate `rows`, each after a zero byte; return the text and those bytes' offsets."""
    terminated = pc.binary_join_element_wise(rows, to_arrow_scalar(""), to_arrow_scalar("\0"))
    body, row_offsets = get_buffers(terminated)
    return np.concatenate([PADDING[:1], body, PADDING]), row_offsets


def _mark_bytes(text: Bytes, byte_mask: Mask) -> Mask:
    """Return `byte_mask[text]`, several times as fast."""
    return np.frombuffer(bytearray(text.data).translate(byte_mask.tobytes()), np.bool_)


def find_boundaries(text: Bytes, symbols: bool) -> Array:
    """Return the start and end offsets of the pretokens, interleaved."""
    inside, offsets = _mark_bytes(text, _ALWAYS_INSIDE), _mark_bytes(text, _CONTEXTUAL).nonzero()[0]
    inside[offsets] = is_in_pretoken(text[offsets - 1], text[offsets], text[offsets + 1], symbols)
    return np.flatnonzero(inside[1:] != inside[:-1]) + 1


def find_markup_candidates(text: Bytes) -> Ints:
    """Return the offsets at which `is_markup_candidate` is true."""
    offsets = _mark_bytes(text, _IS_MARKUP_BYTE).nonzero()[0]
    # An index before the start of `text` wraps around to its padding.
    return offsets.compress(is_markup_candidate(*text[offsets + np.arange(-4, 3)[:, None]]))
