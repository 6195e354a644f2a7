"""The definition of each kind of markup: a regular expression, and a function of its match.

A pattern is applied at one candidate offset. None reads past a zero byte, which ends a row, or
far past the next candidate of its own kind, so the total time is linear.
"""

import html
import re
from functools import lru_cache
from html.entities import html5

#: A match is a row of four integers. `REPLACEMENT` is UTF-8, packed in little-endian order.
type Match = tuple[int, int, int, int]
START, END, FLAGS, REPLACEMENT = range(4)
#: The replacement that separates tokens, and that no n-gram or phrase crosses.
BLANK_LINE = int.from_bytes(b"\n\n", "little")

#: The low byte of `FLAGS` is an element id, or 0. A match without `CONFIRMED` remains text.
ELEMENT_MASK = 0xFF
CONFIRMED, CLOSING, HIDDEN, OPTIONAL_END = (1 << bit for bit in range(8, 12))
#: A pair of underscores is resolved like an element with this id.
EMPHASIS = 1
#: The `FLAGS` of a candidate that a fast path leaves to `match_markup`.
UNDECIDED = -1

_INLINE = """a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr rb rp
    rt rtc ruby s samp small span strike strong sub sup time tt u var wbr"""
_BLOCK = """address area article aside audio base blockquote body br button canvas caption center
    col colgroup datalist dd details dialog div dl dt embed fieldset figcaption figure footer form
    frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html iframe img input label legend li
    link main map marquee menu meta meter nav noscript o:p object ol optgroup option output p param
    picture pre progress q script section select slot source style summary svg table tbody td
    template textarea tfoot th thead title tr track ul video"""
_ELEMENT_FLAGS = (
    (CONFIRMED, "br hr p wbr"),
    (HIDDEN, "rp rt rtc template"),
    (OPTIONAL_END, "dd dt li p rb rp rt rtc tbody td tfoot th thead tr"),
)
_LOWERCASE_ELEMENTS = frozendict(
    (name.encode(), element_id | sum(flag for flag, tags in _ELEMENT_FLAGS if name in tags.split()))
    for element_id, name in enumerate(f"{_INLINE} {_BLOCK}".split(), EMPHASIS + 1)
)
#: The id and the flags of each HTML element. Mixed case, as in List<Object>, is not a tag.
ELEMENTS = _LOWERCASE_ELEMENTS | {name.upper(): bits for name, bits in _LOWERCASE_ELEMENTS.items()}
FIRST_BLOCK_ELEMENT = EMPHASIS + 1 + len(_INLINE.split())
#: The elements for which `_parse_tag` reads the text after the tag.
SPECIAL_ELEMENTS = (b"rp", b"rt", b"rtc", b"script", b"style", b"sup", b"template")

# Any other attribute requires a value, so that "a<b and c>d" is not a tag.
_BOOLEAN_ATTRIBUTES = """allowfullscreen alt async autofocus autoplay checked controls crossorigin
    defer disabled download hidden itemscope loop multiple muted noshade novalidate nowrap open
    playsinline readonly required reversed selected"""
_ATTRIBUTE = (
    r"""[a-z][\w:.-]*+\s*+=\s*+(?:"[^"\0]*+"|'[^'\0]*+'|[^\s"'<>\0]++)"""
    rf"|data-[\w-]++|{'|'.join(_BOOLEAN_ATTRIBUTES.split())}"
)
URL_BYTE = r"[!#-%'*+\--;=?-Z\\^-~]"
# A URL may contain two-byte letters. Chinese, with three bytes, follows a URL without a space.
_URL_PART = rf"(?-i:{URL_BYTE}++)|[\xc3-\xdf][\x80-\xbf]|,(?![a-z])|&(?!(?:[lg]t|quot|nbsp);)"
_URL_SUFFIX = rf"(?:{_URL_PART}|\((?:{_URL_PART})*\)|\[\w*\])*"
#: The first byte of a letter or a digit. 0xC2 and 0xE2 start Unicode's common punctuation.
WORD_BYTE = r"[\w\xc3-\xe1\xe3-\xff]"
#: The top-level domains that identify a URL without a scheme, if a path follows.
DOMAINS = ("com", "org", "edu", "gov", "be", "co", "gl", "ly")
HOST_BYTE, MAILBOX_BYTE = r"[a-z\d.-]", r"[\w.+%-]"
MAX_NAME_LENGTH = 64


def _compile_pattern(source: str) -> re.Pattern[bytes]:
    return re.compile(source.encode(), re.IGNORECASE | re.DOTALL)


_ATTRIBUTES = _compile_pattern(rf"\s++({_ATTRIBUTE})")
_HIDING_ATTRIBUTE = _compile_pattern(
    r"hidden(?:\Z|\s*=(?!\W*until-found))"
    r"|style\s*=.*(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)"
)
_HOST, _MAILBOX = (_compile_pattern(f"{byte}++") for byte in (HOST_BYTE, MAILBOX_BYTE))
_FOOTNOTE = _compile_pattern(r"\d|<a\s")
_SENTENCE_CONTINUATION = _compile_pattern(r"""[,.`'"]|\s++[a-z]""")
_SCHEME = _compile_pattern(r"(?:https?|s?ftps?|file|git|ssh)\Z")
_CODE_ENDS = frozendict(
    {name.encode(): _compile_pattern(rf"(</{name}\s*>)|<{name}|\0") for name in ("script", "style")}
)
# Code is blank, is on lines of its own, or ends as a statement, a comment or an assignment does.
_CODE = _compile_pattern(
    r"\s*+|[ \t\r]*+\n.*\n[ \t]*+|.*(?:\w|(?:[;})\]]|-->|\]>|\*/|=\s*+[^\s=]++)\s*+)"
)


def _parse_tag(match: re.Match[bytes]) -> Match | None:
    closing, name, attributes, self_closing = match.groups()
    start, end = match.span()
    if name is None:
        return start, end, CONFIRMED, 0  # A comment or a declaration.
    if (flags := ELEMENTS.get(name)) is None:
        return None
    replacement = BLANK_LINE if flags & ELEMENT_MASK >= FIRST_BLOCK_ELEMENT else 0
    if self_closing:
        return start, end, CONFIRMED, replacement
    if code_end := _CODE_ENDS.get(name.lower()):
        last = None if closing else code_end.search(match.string, end)
        if last and last[1] and _CODE.fullmatch(match.string, end, last.start()):
            return start, last.end(), CONFIRMED, replacement
        # Otherwise the text is prose that mentions the tag.
        return (start, end, CONFIRMED, replacement) if attributes else None
    if closing:
        return start, end, flags | CLOSING | CONFIRMED, replacement
    if attributes:
        is_hidden = any(map(_HIDING_ATTRIBUTE.match, _ATTRIBUTES.findall(attributes)))
        flags |= CONFIRMED | HIDDEN * is_hidden
    elif flags & HIDDEN and _SENTENCE_CONTINUATION.match(match.string, end):
        flags &= ~HIDDEN  # The text is prose that mentions the tag.
    # A footnote number is not part of the preceding token, unlike the suffix of 4<sup>th</sup>.
    is_footnote = name.lower() == b"sup" and _FOOTNOTE.match(match.string, end)
    return start, end, flags, ord(" ") if is_footnote else replacement


@lru_cache(1024)
def decode_entity(name: str) -> int | None:
    """Return the packed UTF-8 of the entity `&name;`, or None if HTML does not define it."""
    if name[0] != "#" and f"{name};" not in html5:
        return None
    return int.from_bytes(html.unescape(f"&{name};").encode(), "little")


def _parse_entity(match: re.Match[bytes]) -> Match | None:
    if (replacement := decode_entity(match[2].decode())) is not None:
        return *match.span(), CONFIRMED, replacement
    return (match.start(), match.end(1), CONFIRMED, ord("&")) if match[1] else None


def _find_name_start(text: bytes, end: int, name: re.Pattern[bytes]) -> int:
    """Return the start of the `name` that ends at `end`, after any ellipsis within it."""
    match = name.match(text[max(end - MAX_NAME_LENGTH, 0) : end][::-1])
    return end - len(match[0].partition(b"..")[0]) if match else end


def _parse_url(match: re.Match[bytes]) -> Match:
    text, (start, end) = match.string, match.span()
    if text[start] == ord("/"):
        start = _find_name_start(text, start, _HOST)
    elif text[start] == ord("."):
        start -= len("www")
    elif scheme := _SCHEME.search(text, start - len("https"), start):
        start = scheme.start()
    return start, end, CONFIRMED, BLANK_LINE


def _parse_email(match: re.Match[bytes]) -> Match | None:
    if (start := _find_name_start(match.string, match.start(), _MAILBOX)) == match.start():
        return None
    has_scheme = match.string[start - len("mailto:") : start].lower() == b"mailto:"
    return start - len("mailto:") * has_scheme, match.end(), CONFIRMED, BLANK_LINE


def _parse_underscore(match: re.Match[bytes]) -> Match:
    if match["control"]:
        return *match.span(), CONFIRMED, int(match["control"], 16) or BLANK_LINE
    return *match.span(), EMPHASIS | (CLOSING if match["closing"] else 0), 0


def _parse_invisible(match: re.Match[bytes]) -> Match:
    return *match.span(), CONFIRMED, 0


_TAG = (
    rf"<(/?)([a-z][a-z1-6:]*+)((?:\s++(?:{_ATTRIBUTE}))*)\s*+(/?)>"
    r"|<!--(?:(?!<!--)[^\0])*?-->|<(?:!doctype|\?xml)\s[^<>\0]*+>"
)
# Scraped text is often escaped twice.
_ENTITY = r"&(amp;)?(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]*+);"
# Excludes "awww.", but may follow a terminal colour code.
_WWW = r"(?:(?<=(?<![a-z\d])www)|(?<=[\d\[]mwww))\.[a-z\d][\w-]*+\.(?=\w)"
_AFTER_DOMAIN = "|".join(rf"(?<=\w\.{domain})" for domain in DOMAINS)
_CLOSING_UNDERSCORE = rf"(?<![\s_\0])_(?!{WORD_BYTE})"
# Excel's escape for a control character, or either delimiter of _emphasis_ within a paragraph.
_UNDERSCORE = (
    rf"(?-i:_x)(?P<control>00[01][\da-f])_|(?P<closing>{_CLOSING_UNDERSCORE})"
    r"|(?:(?<![\w#@$\x80-\xff])|(?<=\xc2.)|(?<=\xe2..))"
    rf"_(?!_)(?={WORD_BYTE}(?:[^_\0\n]|\n(?![\r\n]))*+{_CLOSING_UNDERSCORE})"
)
#: The pattern and the parser for each byte that `boundaries.is_markup_candidate` accepts.
_RULES = frozendict(
    (ord(character), (_compile_pattern(source), parse))
    for character, source, parse in [
        ("<", _TAG, _parse_tag),
        ("&", _ENTITY, _parse_entity),
        (":", rf"://(?=[\w/\xc3-\xdf]){_URL_SUFFIX}", _parse_url),
        (".", _WWW + _URL_SUFFIX, _parse_url),
        ("/", rf"(?-i:{_AFTER_DOMAIN})/(?=\w){_URL_SUFFIX}", _parse_url),
        ("@", r"@(?:[a-z\d][a-z\d-]*+\.)+[a-z]{2,}(?![a-z\d])", _parse_email),
        ("_", _UNDERSCORE, _parse_underscore),
        ("\x1b", r"\x1b\[[\d;?]*+[a-z]", _parse_invisible),  # A terminal colour code.
        ("\xc2", r"\xc2\xad\r?\n[ \t]*", _parse_invisible),  # A soft hyphen that ends a line.
    ]
)


def match_markup(text: bytes, offset: int) -> Match | None:
    """Apply the rule for the byte at `offset`. The match may start before `offset`."""
    pattern, parse = _RULES[text[offset]]
    return parse(match) if (match := pattern.match(text, offset)) else None
