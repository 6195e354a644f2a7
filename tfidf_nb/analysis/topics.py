"""`fit_topics` and `topics`: clusters of documents on one subject, named by their key terms."""

from typing import Any, Unpack

import pandas as pd

from tfidf_nb import validation
from tfidf_nb.analysis.topic_model import TopicModel, fit_model
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.public import build_corpus_index


@add_corpus_options
def fit_topics(
    docs: Any,
    n: int = 10,
    *,
    seed: int = 0,
    outliers: bool = True,
    **options: Unpack[CorpusOptions],
) -> TopicModel:
    """Fit `n` topics, as a model that can be edited, pickled and applied to other documents.

    Documents that share terms, directly or through others, get the same topic, whatever the order
    of the rows. The stop words of the text's language are skipped; ``stop_words=[]`` keeps them.

    Parameters
    ----------
    n : int
        The number of topics, up to 500. There are fewer if too few documents differ.
    seed : int
        The same seed gives the same topics. Compare two seeds to see which topics are stable.
    outliers : bool
        Whether a document that fits no topic, or is a stock non-answer such as "N/A", gets the
        topic "(other)". If False, it gets the nearest topic.

    Returns
    -------
    TopicModel

    Examples
    --------
    >>> notes = ["Late parcel", "My parcel is lost", "Weak battery", "The battery died"]
    >>> model = tn.fit_topics(notes, n=2).rename_topics({"parcel, late, lost": "delivery"})
    >>> model.assign_topics(["Where is my parcel?", "No comment"]).topic.tolist()
    ['delivery', '(other)']
    """
    n, seed = validation.validate_integer("n", n), validation.validate_integer("seed", seed, 0)
    outliers = validation.validate_bool("outliers", outliers)
    return fit_model(build_corpus_index(docs, options), n, seed, outliers)


@add_corpus_options
def topics(
    docs: Any,
    n: int = 10,
    *,
    seed: int = 0,
    outliers: bool = True,
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Sort the documents into `n` topics: the `assignments` of `fit_topics`.

    The table can be passed as `groups` to `keyness`, `report` and the plots.

    Parameters
    ----------
    n : int
        The number of topics, up to 500. There are fewer if too few documents differ.
    seed : int
        The same seed gives the same topics.
    outliers : bool
        Whether documents that fit no topic get the topic "(other)" instead of the nearest one.

    Returns
    -------
    DataFrame
        document, topic, similarity, size: a row for each document, in order and with the index of
        `docs`. `topic` is an ordered categorical with the largest first and "(other)" last, and is
        missing for a document with no terms. `similarity` is the cosine with the topic's centroid,
        so the highest are its typical documents. `size` is the number of documents in the topic.

    Examples
    --------
    >>> notes = ["The parcel came late", "A late parcel", "My parcel is lost",
    ...          "The battery died", "Its battery is weak"]
    >>> tn.topics(notes, n=2).round(2)
       document                topic  similarity  size
    0         0   parcel, late, lost        0.75     3
    1         1   parcel, late, lost        0.76     3
    2         2   parcel, late, lost        0.62     3
    3         3  battery, died, weak        0.79     2
    4         4  battery, died, weak        0.79     2
    """
    return fit_topics(docs, n, seed=seed, outliers=outliers, **options).assignments
