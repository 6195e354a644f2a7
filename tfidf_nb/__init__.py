"""TF-IDF as DataFrames that match the hand calculation, with the working behind every score."""

from tfidf_nb import datasets
from tfidf_nb.corpus.public import Corpus
from tfidf_nb.text.stopwords import stop_words
from tfidf_nb.weighting.scheme import Weighting
lazy from tfidf_nb import plot
lazy from tfidf_nb.analysis.collocates import find_collocates
lazy from tfidf_nb.analysis.concordance import concordance
lazy from tfidf_nb.analysis.duplicates import duplicates
lazy from tfidf_nb.analysis.frequency import document_frequency, inverse_document_frequency
lazy from tfidf_nb.analysis.keyness import keyness
lazy from tfidf_nb.analysis.keyphrases import extract_keyphrases
lazy from tfidf_nb.analysis.match import match
lazy from tfidf_nb.analysis.matrix import matrix, sparse_matrix
lazy from tfidf_nb.analysis.phrases import find_phrases
lazy from tfidf_nb.analysis.search import search
lazy from tfidf_nb.analysis.similar import similar
lazy from tfidf_nb.analysis.split import split
lazy from tfidf_nb.analysis.tfidf import term_frequency, tfidf
lazy from tfidf_nb.analysis.top_terms import top_terms
lazy from tfidf_nb.analysis.topic_model import TopicModel
lazy from tfidf_nb.analysis.topics import fit_topics, topics
lazy from tfidf_nb.analysis.trend import trend
lazy from tfidf_nb.display.explain import explain
lazy from tfidf_nb.display.highlight import highlight
lazy from tfidf_nb.display.style import style
lazy from tfidf_nb.explorer import explore
lazy from tfidf_nb.io.read_texts import read_texts
lazy from tfidf_nb.magic import load_ipython_extension as load_ipython_extension
lazy from tfidf_nb.reporting.report import report
lazy from tfidf_nb.review import review_matches

__version__ = "0.3.0"

__all__ = [
    "Corpus",
    "TopicModel",
    "Weighting",
    "concordance",
    "datasets",
    "document_frequency",
    "duplicates",
    "explain",
    "explore",
    "extract_keyphrases",
    "find_collocates",
    "find_phrases",
    "fit_topics",
    "highlight",
    "inverse_document_frequency",
    "keyness",
    "match",
    "matrix",
    "plot",
    "read_texts",
    "report",
    "review_matches",
    "search",
    "similar",
    "sparse_matrix",
    "split",
    "stop_words",
    "style",
    "term_frequency",
    "tfidf",
    "top_terms",
    "topics",
    "trend",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
