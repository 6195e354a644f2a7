"""Read the visible text of an HTML or XHTML page."""

import re

lazy import turbohtml
lazy from turbohtml.cssom import computed_style

from tfidf_nb.io.content import Content
from tfidf_nb.io.plain import decode_text

_INVISIBLE = (
    "script, style, title, noscript, noembed, noframes, iframe, select, datalist, rp, rt, "
    "annotation, annotation-xml, template:not([shadowrootmode]), dialog:not([open]), "
    "[hidden]:not([hidden=until-found])"
)
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, center, dd, details, dialog, div, dl, "
    "dt, fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, "
    "li, main, nav, ol, p, pre, section, summary, table, td, text, textarea, th, ul"
)
#: An HTML parser reads XHTML's `<title/>` as a start tag, whose element contains the whole page.
_SELF_CLOSING_TAG = re.compile(rb"(?i)<(?!br\b)([a-z][\w:-]*+)(?:\s[^<>]*)?/>")
_NOTE_NUMBERS = re.compile(r"\d[\d\s,–-]*")
#: Noncharacters that temporarily delimit note numbers, and links and menu items.
_NOTE_BOUNDARY, _ITEM_BOUNDARY = "\uffff", "\ufffe"


def read_html(data: bytes, encoding: str) -> Content:
    """Read a page in the encoding that it declares, and otherwise in `encoding`."""
    page = turbohtml.parse(data)
    label = str(page.encoding)
    is_declared = page.encoding_confidence == "certain" or re.match(rb"<\?xml[^>]*encoding", data)
    if not is_declared or label.startswith("UTF-16"):
        data, label = decode_text(data, encoding).encode(), "UTF-8"
    page = turbohtml.parse(_SELF_CLOSING_TAG.sub(rb"\g<0></\1>", data), encoding=label)
    text = extract_text(page, _INVISIBLE)
    if "\ufffd" in text and "\ufffd".encode() not in data:
        return Content(text, f"some bytes are not valid {label}. Correct its <meta charset>.")
    return Content(text)


def extract_text(page: turbohtml.Document, excluded_selector: str) -> str:
    """Return the text of the body, with an empty line between blocks and no indentation."""
    if (body := page.select_one("body")) is None:
        return ""
    styles = [(element, computed_style(element)) for element in body.select("*")]
    # A page that hides its whole body reveals it with a script.
    is_body_visible = computed_style(body)["visibility"] == "visible"
    for element, style in reversed(styles):
        display = style["display"].lower()
        if display == "none" or (is_body_visible and style["visibility"].lower() == "hidden"):
            element.extract()
        elif display in ("block", "flex", "grid", "list-item", "table-cell"):
            _delimit_element(element, "\n")
    body.remove(excluded_selector)
    for element in body.select(_BLOCKS):
        _delimit_element(element, "\n\n")
    for element in body.select("br"):
        element.insert_after(turbohtml.Text("\n"))
    for element in body.select("a, label, nav span"):
        _delimit_element(element, _ITEM_BOUNDARY if element.text else "")
    for element in body.select("sup"):
        if _NOTE_NUMBERS.fullmatch(element.text.replace(_ITEM_BOUNDARY, "").strip()):
            _delimit_element(element, _NOTE_BOUNDARY)
    text = re.sub(f"{_ITEM_BOUNDARY}{{2,}}", " ", body.text).replace(_ITEM_BOUNDARY, "")
    text = re.sub(rf"{_NOTE_BOUNDARY}(?<=\S.)(?=\w)", " ", text).replace(_NOTE_BOUNDARY, "")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.strip, text.split("\n")))).strip()


def _delimit_element(element: turbohtml.Element, delimiter: str) -> None:
    element.insert_before(turbohtml.Text(delimiter))
    element.insert_after(turbohtml.Text(delimiter))
