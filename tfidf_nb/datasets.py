"""Example documents."""

import pandas as pd

__all__ = ["fox"]


def fox() -> "pd.Series[str]":
    """Return five sentences about a fox and a dog, labelled Doc1 to Doc5, to check by hand.

    Examples
    --------
    >>> tn.datasets.fox()["Doc5"]
    'The brown dog chases the fox'
    """
    sentences = {
        "Doc1": "The quick brown fox jumps over the lazy dog",
        "Doc2": "The lazy dog likes to sleep all day",
        "Doc3": "The brown fox prefers to eat cheese",
        "Doc4": "The red fox jumps over the brown fox",
        "Doc5": "The brown dog chases the fox",
    }
    return pd.Series(sentences, name="text")
