"""ICU's word boundaries through its C API, for large inputs. Importing this imports Numba.

icu4py does not release the GIL, and ICU's dictionaries take most of the time on Chinese and
Japanese. These calls reach the same ICU library without the GIL. icu4py does not guarantee that
the symbols are exported, and on Windows they are not.
"""

import ctypes
from ctypes import POINTER, c_char_p, c_int, c_int32, c_size_t
from typing import Any

import icu4py
import numpy as np
from icu4py import breakers

from tfidf_nb.backend.arrays import Bytes, Ints
from tfidf_nb.backend.kernels.jit import compile_kernel
from tfidf_nb.backend.strings import Strings, wrap_buffers

_UBRK_WORD = 1


def _load_function(name: str, result_type: Any, *argument_types: Any) -> Any:
    """Return a function of the ICU that icu4py is linked to, or None."""
    library = ctypes.CDLL(breakers.__file__)
    if function := getattr(library, f"{name}_{icu4py.icu_version_info[0]}", None):
        function.restype, function.argtypes = result_type, argument_types
    return function


_Status = POINTER(c_int)
_ubrk_open = _load_function("ubrk_open", c_size_t, c_int, c_char_p, c_char_p, c_int32, _Status)
_ubrk_next = _load_function("ubrk_next", c_int32, c_size_t)
_ubrk_close = _load_function("ubrk_close", None, c_size_t)
AVAILABLE = all([_ubrk_open, _ubrk_next, _ubrk_close])


@compile_kernel
def _list_boundaries(next_boundary: Any, breaker: Any, text: Bytes, offsets: Ints) -> int:
    """List ICU's boundaries, which count UTF-16 units, as offsets in the same text in UTF-8."""
    count = byte_offset = utf16_offset = offsets[0] = 0
    while byte_offset < len(text):
        boundary = next_boundary(breaker)
        while byte_offset < len(text) and (utf16_offset < boundary or boundary < 0):
            lead_byte = text[byte_offset]
            utf16_offset += 1 + (lead_byte >= 0xF0)
            byte_offset += 1 + (lead_byte >= 0xC0) + (lead_byte >= 0xE0) + (lead_byte >= 0xF0)
        count += 1
        offsets[count] = byte_offset
    return count


def segment_text(text: str) -> Strings:
    """Segment `text` as `icu4py.breakers.WordBreaker` does in the root locale."""
    utf16, utf8 = text.encode("utf-16")[2:], np.frombuffer(text.encode(), np.uint8)
    offsets, status = np.empty(len(text) + 1, np.int64), c_int(0)
    breaker = _ubrk_open(_UBRK_WORD, b"", utf16, len(utf16) // 2, ctypes.byref(status))
    if status.value > 0:
        raise RuntimeError(f"ICU's ubrk_open failed with error code {status.value}.")
    try:
        segment_count = _list_boundaries(_ubrk_next, np.uintp(breaker), utf8, offsets)
    finally:
        _ubrk_close(breaker)
    return wrap_buffers(utf8, offsets[: segment_count + 1])
