"""Charts of the library's tables. Each returns matplotlib Axes, and takes `ax=`."""

from tfidf_nb.plot.bars import keyness, term, top_terms
from tfidf_nb.plot.grids import heatmap, similarity
from tfidf_nb.plot.lines import trend
from tfidf_nb.plot.map import map
from tfidf_nb.plot.scatter import contrast, tf_vs_idf

__all__ = [
    "contrast",
    "heatmap",
    "keyness",
    "map",
    "similarity",
    "term",
    "tf_vs_idf",
    "top_terms",
    "trend",
]


def __dir__() -> list[str]:
    return __all__
