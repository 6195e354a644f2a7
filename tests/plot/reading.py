"""Helpers that read the contents of a figure."""

import io
from itertools import combinations
from unittest.mock import patch

import numpy as np
from matplotlib.text import Text

import tfidf_nb as tn

FOX = tn.datasets.fox()
LONG_LABEL_DOCS = {
    "WWWW MMMM A VERY LONG LABEL THAT GOES ON AND ON": "pneumonoultramicroscopicsilicosis a a",
    "の" * 40: "b c a",
    "short": "c d " + " ".join(f"w{n}" for n in range(30)),
    "last but not the least of them": "d e",
}


def get_texts(labels):
    return [label.get_text() for label in labels]


def get_bars(ax):
    """Return the label and width of each bar, from top to bottom."""
    assert ax.yaxis_inverted()
    widths = [bar.get_width() for bar in ax.patches]
    return list(zip(get_texts(ax.get_yticklabels()), widths, strict=True))


def render_texts(axes):
    figure = np.ravel(axes)[0].figure
    figure.savefig(io.BytesIO(), dpi=40)
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def get_text_boxes(figure):
    """Return each text that `savefig` draws, with its bounding box."""
    with patch.object(Text, "draw", autospec=True, side_effect=Text.draw) as draw:
        figure.canvas.draw()
    texts = {call.args[0] for call in draw.call_args_list}
    text_boxes = [
        (text, text.get_window_extent()) for text in texts if text.get_visible() and text.get_text()
    ]
    assert text_boxes
    return text_boxes


def find_layout_defects(axes):
    figure = np.ravel(axes)[0].figure
    text_boxes = get_text_boxes(figure)
    clipped = [text for text, box in text_boxes if figure.bbox.count_contains(box.corners()) < 4]
    # Rotated labels are parallel, so their bounding boxes overlap although their glyphs do not.
    return clipped + [
        (text, other)
        for (text, box), (other, other_box) in combinations(text_boxes, 2)
        if box.padded(-1).overlaps(other_box.padded(-1))
        and (text.get_rotation(), other.get_rotation()) != (50, 50)
    ]
