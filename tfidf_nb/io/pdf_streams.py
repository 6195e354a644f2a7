"""Measure the decompressed size of a PDF's streams, because PDFium has no configurable limit."""

import base64
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

_STREAM_START = re.compile(rb">>\s*stream[ \t]*(?:\r\n?|\n)")
_NOT_TEXT = re.compile(rb"/Subtype\s*/Image\b|/Type\s*/EmbeddedFile\b")
_FILTER = re.compile(rb"/(Fl|LZW|RunLength|RL|A(?:SCII)?85|ASCIIHex|AHx)(?:ate)?(?:Decode)?\b")
_LZW_CLEAR, _LZW_END = 256, 257


def measure_streams(data: bytes, max_bytes: int) -> Iterator[int]:
    """Yield the decoded size of each filtered stream. Decoding stops soon after `max_bytes`."""
    offsets = [0, *(match.end() for match in _STREAM_START.finditer(data)), len(data)]
    for (previous, start), end in zip(pairwise(offsets), offsets[2:], strict=False):
        header = data[max(previous, data.rfind(b"obj", previous, start)) : start]
        stream = data[start:end]
        # Filters can be chained: ReportLab writes deflated streams in ASCII85.
        for name in [] if _NOT_TEXT.search(header) else _FILTER.findall(header):
            decoded = bytearray()
            # A corrupt stream counts up to its first error.
            with suppress(ValueError, IndexError, zlib.error):
                for chunk in _decode_stream(stream, name, header):
                    decoded += chunk
                    if len(decoded) > max_bytes:
                        break
            stream = bytes(decoded)
            yield len(stream)


def _decode_stream(stream: bytes, filter_name: bytes, header: bytes) -> Iterator[bytes]:
    match filter_name:
        case b"Fl":
            decompressor = zlib.decompressobj()
            for offset in range(0, len(stream), 4096):
                if not decompressor.eof:
                    yield decompressor.decompress(stream[offset : offset + 4096])
        case b"LZW":
            yield from _decode_lzw(stream, early_change=not re.search(rb"EarlyChange\s+0", header))
        case b"RunLength" | b"RL":
            offset = 0
            while (length := stream[offset]) != 128:
                run = stream[offset + 1 : offset + 2 + (length if length < 128 else 0)]
                yield run if length < 128 else run * (257 - length)
                offset += 1 + len(run)
        case b"A85" | b"ASCII85":
            yield base64.a85decode(stream.partition(b"~")[0])
        case _:
            yield bytes.fromhex(b"".join(stream.partition(b">")[0].split()))


def _decode_lzw(stream: bytes, early_change: bool) -> Iterator[bytes]:
    table, previous, bit_offset = [bytes([code % 256]) for code in range(_LZW_END + 1)], b"", 0
    while True:
        width = min(12, (len(table) + early_change).bit_length())
        window = stream[bit_offset // 8 : bit_offset // 8 + 3]
        code = int.from_bytes(window.ljust(3, b"\0")) >> (24 - width - bit_offset % 8)
        code, bit_offset = code % (1 << width), bit_offset + width
        if code == _LZW_END or not window:
            return
        if code == _LZW_CLEAR:
            table, previous = table[: _LZW_END + 1], b""
            continue
        entry = table[code] if code < len(table) else previous + previous[:1]
        if previous and len(table) < 4096:
            table.append(previous + entry[:1])
        yield entry
        previous = entry
