"""Synthetic texts with known themes, for the tests of topics and the map."""

import numpy as np


def generate_themed_texts(theme_count, size, seed=0, filler=()):
    """Return texts and their themes. Each has its theme's main word and three of seven others."""
    rng = np.random.default_rng(seed)
    themes = rng.permutation(np.arange(theme_count).repeat(size))
    texts = []
    for theme in themes:
        theme_words = [
            f"{letter}{theme}x" for letter in ["h", *rng.choice(list("abcdefg"), 3, False)]
        ]
        texts.append(" ".join([*theme_words, *rng.permutation(filler)[:3]]))
    return texts, themes
