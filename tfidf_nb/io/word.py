"""Read a Word file with mammoth, after rewriting the elements that mammoth would misread."""

import io
import posixpath
import re
from zipfile import ZipFile
lazy from email import message_from_bytes, policy
lazy from xml.etree import ElementTree
lazy from xml.etree.ElementTree import Element, SubElement

lazy import mammoth
lazy import turbohtml

from tfidf_nb.io.content import Content, UnreadableError, validate_sizes
from tfidf_nb.io.html import extract_text, read_html
from tfidf_nb.io.plain import read_plain

#: Elements that mammoth ignores, and an equivalent that it reads. It unwraps a smartTag.
_EQUIVALENT_TAGS = frozendict(cr="br", ptab="tab", rt="del") | dict.fromkeys(
    ["fldSimple", "dir", "bdo", "ruby", "rubyBase"], "smartTag"
)
_STYLE_MAP = "br[type='page'] => br\nbr[type='column'] => br"
_MAMMOTH_OPTIONS = frozendict(style_map=_STYLE_MAP, include_embedded_style_map=False)
_NOTE_LINKS = 'a[href^="#footnote-"], a[href^="#endnote-"]'
_TEXT_PART = re.compile(r"word/(document|footnotes|endnotes)\d*\.xml")


def read_word(data: bytes, encoding: str) -> Content:
    """Read the body, tables, text boxes and notes, with tracked changes accepted."""
    convert_to_html = mammoth.convert_to_html  # An ImportError does not mean a damaged file.
    try:
        package, text_tags = _rewrite_package(data)
        result = convert_to_html(package, convert_image=lambda _: [], **_MAMMOTH_OPTIONS)
    except UnreadableError, MemoryError, ImportError:
        raise
    except Exception as error:  # zipfile, the XML parsers and mammoth share no exception class.
        problem = "is damaged, or is not a Word file"
        if data.startswith(b"\xd0\xcf\x11\xe0"):  # An OLE container: encrypted, or a .doc file.
            problem = "is locked with a password, or is in Word's older format"
        raise UnreadableError(f"{problem}. Open it in Word and save a plain .docx.") from error
    text = extract_text(turbohtml.parse(result.value), _NOTE_LINKS)
    messages = "\n".join(message.message for message in result.messages)
    ignored_tags = text_tags.intersection(re.findall(r"(?m)was ignored: .*?(\w+)$", messages))
    warning = f"the text in {', '.join(sorted(ignored_tags))} is skipped. Save it again in Word."
    return Content(text, warning if ignored_tags else "")


def _rewrite_package(data: bytes) -> tuple[io.BytesIO, set[str]]:
    """Return the package without its media, and the local names of the tags that contain text."""
    text_tags = {"altChunk"}
    with ZipFile(io.BytesIO(data)) as source, ZipFile(package := io.BytesIO(), "w") as target:
        names = [name for name in source.namelist() if not re.search("/(media|embeddings)/", name)]
        validate_sizes(source.getinfo(name).file_size for name in names)
        styles = source.read("word/styles.xml") if "word/styles.xml" in names else "<styles/>"
        hidden_styles = set[str | None]()
        for style in ElementTree.fromstring(styles).iterfind("{*}style"):
            if _is_hidden(style, hidden_styles, False):
                hidden_styles.add(_get_attribute(style, "styleId"))
        for name in names:
            part = source.read(name)
            if _TEXT_PART.fullmatch(name):
                root = ElementTree.fromstring(part)
                for chunk in root.findall(".//{*}altChunk"):
                    if (text := _read_chunk(source, name, chunk)) is not None:
                        _replace_with_text(chunk, root.tag.rpartition("}")[0] + "}", "p", text)
                _rewrite_element(root, hidden_styles, False, text_tags)
                part = ElementTree.tostring(root, "utf-8")
            target.writestr(name, part)
    return package, text_tags


def _get_attribute(element: Element, local_name: str) -> str | None:
    return next((value for key, value in element.items() if key.endswith(f"}}{local_name}")), None)


def _is_hidden(element: Element, hidden_styles: set[str | None], inherited: bool) -> bool:
    """Return whether `element` is hidden, directly, by its style or else by its parent."""
    if (vanish := element.find("{*}rPr/{*}vanish")) is not None:
        return _get_attribute(vanish, "val") not in ("0", "false", "off")
    paths = ("{*}rPr/{*}rStyle", "{*}pPr/{*}pStyle", "{*}basedOn") if hidden_styles else ()
    styles = (style for path in paths for style in element.iterfind(path))
    return inherited or any(_get_attribute(style, "val") in hidden_styles for style in styles)


def _rewrite_element(
    parent: Element, hidden_styles: set[str | None], is_hidden: bool, text_tags: set[str]
) -> None:
    """Rewrite the descendants of `parent` in place, and add to `text_tags`."""
    for element in parent:
        namespace, tag = re.split(r"(?=\w+$)", element.tag, maxsplit=1)
        is_child_hidden = is_hidden
        if tag in ("p", "r"):
            is_child_hidden = _is_hidden(element, hidden_styles, is_hidden)
        if tag == "r" and is_child_hidden:
            element.tag = f"{namespace}del"
        elif tag in ("oMath", "oMathPara"):
            text = " ".join(node.text or "" for node in element.iterfind(".//{*}t"))
            _replace_with_text(element, parent.tag.rpartition("}")[0] + "}", "smartTag", text)
        else:
            element.tag = namespace + _EQUIVALENT_TAGS.get(tag, tag)
            if len(element) and element.find(".//{*}t") is not None:
                text_tags.add(tag)
            _rewrite_element(element, hidden_styles, is_child_hidden, text_tags)


def _replace_with_text(element: Element, namespace: str, tag: str, text: str) -> None:
    element.clear()
    element.tag = namespace + tag
    run = SubElement(element, f"{namespace}r")
    SubElement(run, f"{namespace}t").text = re.sub("[\0-\x08\x0b-\x1f]", " ", text)


def _read_chunk(package: ZipFile, part_name: str, chunk: Element) -> str | None:
    """Return the text of the file that an altChunk embeds, or None if its format is unsupported."""
    relationships = ElementTree.fromstring(package.read(f"word/_rels/{part_name[5:]}.rels"))
    targets = {entry.get("Id"): entry.get("Target", "") for entry in relationships}
    name = posixpath.normpath(posixpath.join("/word", targets[_get_attribute(chunk, "id")]))[1:]
    validate_sizes([package.getinfo(name).file_size])
    data, encoding = package.read(name), "utf-8"
    if name.endswith((".mht", ".mhtml")):
        body = message_from_bytes(data, policy=policy.default).get_body(["html"])
        if body is None:
            return None
        data, encoding = body.get_payload(decode=True), body.get_content_charset(encoding)  # type: ignore[assignment]
    if data.startswith(b"{\\rtf"):
        return None
    if data.startswith(b"PK\x03\x04"):
        return read_word(data, encoding).text
    return (read_plain if name.endswith(".txt") else read_html)(data, encoding).text
