"""Format plot labels literally, without mathtext, in fonts that have their glyphs."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis
lazy from matplotlib.font_manager import FontPath, FontProperties, findfont, fontManager
lazy from matplotlib.ft2font import FT2Font
lazy from matplotlib.textpath import text_to_path

from tfidf_nb import validation
from tfidf_nb.display.formatting import format_cell_value

#: The default maximum length of a label, and the minimum width for abbreviating its start.
_MAX_LENGTH, _MIN_LENGTH = 32, 16
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SLANTED = frozendict[str, Any](rotation=50, ha="right", rotation_mode="anchor")
#: The family for each character that the default font lacks; None if no font has it.
_FALLBACK_FAMILIES: dict[str, str | None] = {}


def _find_missing_glyphs(path: FontPath, characters: set[str]) -> set[str]:
    try:
        font = FT2Font(path.path, face_index=path.face_index)
    except OSError, RuntimeError:  # matplotlib's list of fonts outlives their files.
        return characters
    return {character for character in characters if not font.get_char_index(ord(character))}


def _find_fallback_fonts(characters: set[str]) -> None:
    """Cache a family for each of `characters`, trying fonts named after their script first."""
    scripts = {unicodedata.name(character, "?").split()[0] for character in characters}
    if scripts & {"HIRAGANA", "KATAKANA", "HANGUL"}:
        scripts.add("CJK")
    regular_fonts = {
        font.name: FontPath(font.fname, font.index)
        for font in fontManager.ttflist
        # Last Resort has a placeholder for every character.
        if font.style == "normal" and font.weight in (400, "normal") and "Resort" not in font.name
    }

    def rank_family(name: str) -> tuple[bool, bool, int, str]:
        return scripts.isdisjoint(name.upper().split()), "Sans" not in name, len(name), name

    for name in sorted(regular_fonts, key=rank_family):
        missing = _find_missing_glyphs(regular_fonts[name], characters)
        _FALLBACK_FAMILIES.update(dict.fromkeys(characters - missing, name))
        if not (characters := missing):
            return
    _FALLBACK_FAMILIES.update(dict.fromkeys(characters))


def _format_line(value: Any) -> str:
    return _UNPRINTABLE.sub(" ", format_cell_value(value))


def _abbreviate_label(text: str, width: int, others: set[str]) -> str:
    """Elide the middle of `text`, or its start if the result collides with one of `others`."""

    def elide_middle(label: str) -> str:
        # File names and dated labels often differ only at the end.
        return f"{label[: width - 9]}…{label[-8:]}" if len(label) > width else label

    if len(text) <= width:
        return text
    abbreviation = elide_middle(text)
    collisions = [other for other in others - {text} if elide_middle(other) == abbreviation]
    if not collisions or width < _MIN_LENGTH:
        return abbreviation
    columns = enumerate(zip_longest(text, *collisions))
    start = max(next(index for index, letters in columns if len(set(letters)) > 1) - 4, 1)
    return "…" + _abbreviate_label(text[start:], width - 1, {other[start:] for other in collisions})


class LabelFormatter:
    """Finds fonts for all of a figure's labels. Call it on a label to get the text to draw."""

    def __init__(self, labels: Iterable[Any]) -> None:
        default_font = FontProperties()
        self._labels = set(map(_format_line, labels))
        characters = set("".join(self._labels))
        for family in default_font.get_family():
            characters = _find_missing_glyphs(findfont(FontProperties(family=[family])), characters)
        if uncached := characters - _FALLBACK_FAMILIES.keys():
            _find_fallback_fonts(uncached)
        unsupported = sorted(char for char in characters if _FALLBACK_FAMILIES[char] is None)
        if unsupported:
            validation.warn_user(
                f"No installed font has {validation.format_values(unsupported, 5)}, so the plot "
                "shows '?' there. Install one that does, such as a Noto font, delete the font "
                "list in matplotlib.get_cachedir() and restart Python."
            )
        self._replacements = dict.fromkeys(map(ord, unsupported), "?")
        fallback_families = sorted(set(filter(None, map(_FALLBACK_FAMILIES.get, characters))))
        #: The keywords for any matplotlib text that contains one of the labels.
        self.text_properties: dict[str, Any] = {
            "parse_math": False,
            "usetex": False,
            "fontfamily": [*default_font.get_family(), *fallback_families],
        }

    def __call__(self, label: Any, width: int = _MAX_LENGTH) -> str:
        """Return a label on one line of at most `width` characters."""
        text = _abbreviate_label(_format_line(label), width, self._labels)
        return text.translate(self._replacements)

    def wrap_label(self, label: Any, width: int, max_lines: int) -> list[str]:
        """Wrap `label` at spaces into at most `max_lines` of `width`, or else abbreviate it."""
        text = _format_line(label)
        lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        if 1 < len(lines) <= max_lines and max(map(len, lines)) <= width:
            return [line.translate(self._replacements) for line in lines]
        return [self(label, width)]

    def set_tick_labels(self, axis: Axis, labels: Sequence[Any], limit: int, slanted: bool) -> None:
        """Label positions 0, 1, 2 and so on, with a stride that keeps at most `limit` labels."""
        positions = range(0, len(labels), -(-len(labels) // limit) or 1)
        style = self.text_properties | (_SLANTED if slanted else {})
        axis.set_ticks(positions, [self(labels[index]) for index in positions], **style)

    def add_legend(self, ax: Axes, handles: list[Any], texts: list[str], **style: Any) -> None:
        """Add a frameless legend of formatted `texts`. `style` is passed to `Axes.legend`."""
        for entry in ax.legend(handles, texts, frameon=False, **style).get_texts():
            entry.set(**self.text_properties)

    def measure_max_width(self, labels: Iterable[Any]) -> float:
        """Return the width of the longest label, in inches of 10-point type."""
        longest = self(max(labels, key=lambda label: len(self(label).encode()), default=""))
        font = FontProperties(family=self.text_properties["fontfamily"], size=10)
        return text_to_path.get_text_width_height_descent(longest, font, ismath=False)[0] / 72
