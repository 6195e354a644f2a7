"""Read a PDF with PDFium, and rejoin the words that its layout separates."""

import io
import re
import threading
import unicodedata
from contextlib import closing
from typing import Any

lazy import pypdfium2 as pdfium

from tfidf_nb.io.content import MAX_PART_BYTES, Content, UnreadableError, validate_sizes
from tfidf_nb.io.pdf_streams import measure_streams
from tfidf_nb.validation import format_count

_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe.
#: A page that is mostly an image is a scan if it has no more text than a scanner's stamp.
_MAX_STAMP_LENGTH = 200
#: PDFium's replacement for a hyphen and the line break after it.
_HYPHEN_BREAK = "\ufffe"
_LINE_END_HYPHEN = re.compile(
    rf"[-\xad{_HYPHEN_BREAK}]\n(?:(?<=[^\W\d].\n)(?=\w)|(?<=\d.\n)(?=[^\W\d]))"
)
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w*+){_HYPHEN_BREAK}(?=(\w*))")
_CJK = "[\u2e80-\u2fdf\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
_CJK_GAP = re.compile(rf"(?<={_CJK})(?: *\n *| +)(?={_CJK})")
#: Each spacing accent, and the combining mark that it stands for when it overprints a letter.
_ACCENTS = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛"
_TO_COMBINING = str.maketrans(
    _ACCENTS,
    "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
)


def read_pdf(data: bytes, encoding: str) -> Content:
    """Read the pages of a PDF as consecutive lines."""
    validate_sizes(measure_streams(data, MAX_PART_BYTES))
    page_texts, scan_count = [], 0
    try:
        with _PDFIUM_LOCK, closing(_open_document(data)) as document:
            for page in document:
                with closing(page):
                    page_texts.append(_extract_page_text(page.get_textpage()).strip())
                    scan_count += _is_scan(page, page_texts[-1])
    except pdfium.PdfiumError as error:
        raise UnreadableError("is damaged, or is not a PDF. Get another copy.") from error
    if not (text := "\n".join(filter(None, page_texts)).replace("\r\n", "\n")):
        raise UnreadableError("has no text, and may be a scan. Run OCR on it first.")
    text = _join_broken_words(_LINE_END_HYPHEN.sub(_HYPHEN_BREAK, _CJK_GAP.sub("", text)))
    warning = f"{format_count(scan_count, 'page')} with a picture and little or no text."
    advice = "If those are scans of text, run OCR on them first."
    return Content(text, f"{warning} {advice}" if scan_count else "")


def _open_document(data: bytes) -> Any:
    # PDFium keeps its last error after a success, which PdfDocument(data) reports for 0 pages.
    if not (handle := pdfium.raw.FPDF_LoadMemDocument64(data, len(data), None)):
        password_errors = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        if pdfium.raw.FPDF_GetLastError() in password_errors:
            raise UnreadableError("is locked with a password. Save a copy without one.")
        raise pdfium.PdfiumError("Failed to load document.")
    document = pdfium.PdfDocument(handle)
    if not len(document):
        raise UnreadableError("has no pages.")
    if b"/Encrypt" in data:  # A PDF that only forbids copying opens with no password.
        document.save(decrypted := io.BytesIO(), flags=pdfium.raw.FPDF_REMOVE_SECURITY)
        validate_sizes(measure_streams(decrypted.getvalue(), MAX_PART_BYTES))
    return document


def _is_scan(page: Any, text: str) -> bool:
    if len(text) > _MAX_STAMP_LENGTH:
        return False
    boxes = [image.get_bounds() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    image_area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(image_area > (page.get_width() * page.get_height() / 2 if text else 0))


def _extract_page_text(text_page: Any) -> str:
    """Return a page's text, with each accent that TeX prints over a letter composed with it."""
    text: str = text_page.get_text_range()
    characters = list(text)

    def get_box(index: int) -> Any:
        utf16_offset = len(text[:index].encode("utf-16-le")) // 2
        char_index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text_page, utf16_offset)
        return text_page.get_charbox(char_index) if char_index >= 0 else (0, 0, 0, 0)

    for accent in (match.start() for match in re.finditer(f"[{_ACCENTS}]", text)):
        left, bottom, right, _ = get_box(accent)
        for index in (accent + 1, accent - 1, accent + 2, accent - 2, accent + 3, accent - 3):
            if not (0 <= index < len(text) and text[index].isalpha()) or text[index] in _ACCENTS:
                continue
            x0, y0, x1, y1 = get_box(index)
            if x0 < (left + right) / 2 < x1 and abs(bottom - (y0 + y1) / 2) < 1.2 * (y1 - y0):
                letter = characters[index].replace("ı", "i") + text[accent].translate(_TO_COMBINING)
                characters[index], characters[accent] = unicodedata.normalize("NFC", letter), ""
                for between in range(min(accent, index) + 1, max(accent, index)):
                    characters[between] = characters[between].strip()
                break
    return "".join(characters)


def _join_broken_words(text: str) -> str:
    """Join each word that a line break divides, with a hyphen if it has one elsewhere in `text`.

    A word that occurs once keeps its hyphen beside a digit or before a capital. Otherwise it
    follows the majority of broken words, and in a tie keeps it if both halves occur as words.
    """
    if _HYPHEN_BREAK not in text:
        return text
    lowercase_text = text.lower()
    words = set(re.findall(rf"[\w{_HYPHEN_BREAK}]+", lowercase_text))
    compounds = set(re.findall(r"(?<!\w)(\w++)-(?=(\w+))", lowercase_text))

    def score_hyphen(left: str, right: str) -> int:
        return ((left, right) in compounds) - (left + right in words)

    majority = sum(score_hyphen(*halves) for halves in _BROKEN_WORD.findall(lowercase_text))

    def join_halves(match: re.Match[str]) -> str:
        left, right, junction = match[1].lower(), match[2].lower(), match[1][-1:] + match[2][:1]
        is_compound = not junction.isalpha() or junction.swapcase().istitle()
        score = score_hyphen(left, right) or is_compound or majority or {left, right} <= words
        return match[1] + "-" * (score > 0)

    return _BROKEN_WORD.sub(join_halves, text)
