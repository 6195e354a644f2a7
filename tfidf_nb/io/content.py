"""The result type, the errors and the size limits that all readers share."""

from collections.abc import Iterable
from typing import NamedTuple

#: The maximum decompressed size of one part of a Word file or a PDF, and of all its parts.
MAX_PART_BYTES = 50_000_000
MAX_TOTAL_BYTES = 500_000_000


class UnreadableError(ValueError):
    """A file cannot be read. The message is a predicate that follows the file's name."""


class Content(NamedTuple):
    """The text of a file."""

    text: str
    #: What `text` may lack, as a message that follows the file's name.
    warning: str = ""


def validate_sizes(part_sizes: Iterable[int]) -> None:
    """Raise UnreadableError as soon as a size or the running total exceeds its limit."""
    total_size = 0
    for size in part_sizes:
        total_size += size
        if size > MAX_PART_BYTES or total_size > MAX_TOTAL_BYTES:
            raise UnreadableError(
                f"would decompress to more than the limit, which is {MAX_PART_BYTES / 1e6:.0f} MB "
                f"for one part and {MAX_TOTAL_BYTES / 1e6:.0f} MB in all. Save it as plain text."
            )
