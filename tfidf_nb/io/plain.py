"""Read plain text and subtitles."""

import codecs
import html
import re
from itertools import groupby

lazy import webencodings

from tfidf_nb.io.content import Content, UnreadableError

_SIGNATURES = frozendict(
    {b"{\\rtf": "rich text", b"%PDF-": "a PDF", b"PK\x03\x04": "a Word or zip file"}
)
#: A cue's timing line, then its payload up to an empty line or the next cue.
_CUE = re.compile(r"(?m)^[\d:., ]+-->.*((?:\n(?!(?:\d+\n)?[\d:., ]+-->).+)*)")
_CUE_MARKUP = re.compile(r"(?s)<rt>.*?</rt>|</?[A-Za-z][^<>\n]*>|<[\d:.]+>|\{\\[^{}]*\}")


def decode_text(data: bytes, encoding: str) -> str:
    """Decode `data` by its byte-order mark, or else by `encoding`; or raise UnicodeError."""
    codec = codecs.lookup(encoding)
    if codec.name.startswith("utf-32"):  # webencodings reads its mark as that of UTF-16.
        return data.decode(encoding)
    text: str = webencodings.decode(data, webencodings.Encoding(encoding, codec), "strict")[0]
    # UTF-16 decodes without error in other encodings, with a NUL beside every letter.
    if text.count("\0") > max(1, len(text) // 4):
        raise UnicodeError(f"data has too many NUL characters to be {encoding}.")
    return text


def read_plain(data: bytes, encoding: str) -> Content:
    """Read a text file, with universal newlines."""
    for signature, file_type in _SIGNATURES.items():
        if data.startswith(signature):
            raise UnreadableError(f"is {file_type}, despite its suffix. Rename or convert it.")
    return Content(decode_text(data, encoding).replace("\r\n", "\n").replace("\r", "\n"))


def read_subtitles(data: bytes, encoding: str) -> Content:
    """Read the cues of a WebVTT or SubRip file, without identifiers, timestamps or markup."""
    cues = "".join(_CUE.findall(read_plain(data, encoding).text))
    lines = list(filter(None, map(str.strip, _CUE_MARKUP.sub("", cues).split("\n"))))
    if re.search(r"<[\d:.]+><c", cues):  # Roll-up captions repeat each line in the next cues.
        lines = [line for line, _ in groupby(lines)]
    return Content(html.unescape("\n".join(lines)))
