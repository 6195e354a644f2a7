"""`review_matches`: a widget for choosing a threshold of confidence by answering a few pairs."""

import pandas as pd

lazy from tfidf_nb.review.widget import Review


def review_matches(matches: pd.DataFrame, labels: pd.DataFrame | None = None) -> "Review":
    """Open a widget that asks about the most informative pairs, and accepts or rejects the rest.

    Click it, then press Y (yes), N (no), S (skip) or U (undo). About 30 answers settle the
    threshold. An answer outranks the threshold, and also applies to exact copies of its pair.

    Parameters
    ----------
    matches : DataFrame
        A result of `match`, without `min_confidence`, so that the threshold can move both ways.
    labels : DataFrame, optional
        Answers to resume from: an earlier `.labels`, or the columns document, match and is_match.

    Returns
    -------
    Review
        An ipywidget with the traits `labels` (the answers), `threshold` (assign a number to fix
        it, or None to release it) and `table` (the accepted rows of `matches`).

    Examples
    --------
    >>> tn.review_matches(tn.match(["ACME Tools", "Zyx"], ["Acme Tools", "Birch Foods"]))
    Review(0 answers, threshold=0.500, 1 accepted)
    """
    return Review(matches, labels)
