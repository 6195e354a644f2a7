"""`explore`: a widget for browsing a corpus.

An `ExplorerState` (state.py) is the entire state. A control (toolbar.py) or a click (handlers.py)
applies a transition (transitions.py) to it. panes.py, overview_pane.py and the templates render
the new state as HTML, which explorer.js displays.
"""

from typing import Any, Unpack

from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.weighting.scheme import Weighting
lazy from tfidf_nb.explorer.corpus_config import CorpusSource
lazy from tfidf_nb.explorer.transitions import create_state
lazy from tfidf_nb.explorer.widget import Explorer


@add_corpus_options
def explore(
    docs: Any = None,
    term: str | None = None,
    document: Any = None,
    *,
    groups: Any = None,
    weighting: str | Weighting = "textbook",
    **options: Unpack[CorpusOptions],
) -> "Explorer":
    """Open a widget for browsing a corpus: click a word or a document to see its scores.

    Many short documents open on an overview of their topics, beside a map, and rows that are
    joined with `by` open on their groups' key terms. Your data is never changed.

    Parameters
    ----------
    docs : documents or Corpus, optional
        What to explore, in any form that `Corpus` takes. By default five sentences about a fox.
    term : str, optional
        The word, phrase or pattern to start on; by default the document's top term.
    document : label, optional
        The document to start on; by default the one where `term` scores highest, or the first.
    groups : TopicModel, column name or list of names, optional
        What the overview compares; the explorer then opens on it. By default, ten new topics.

    Returns
    -------
    Explorer
        An ipywidget with the traits `term`, `document`, `query`, `weighting` and `selection`,
        and with `.table`, `.corpus`, `.topic_model` and `.code` for use in the next cell.

    Examples
    --------
    >>> tn.explore()
    Explorer(term='fox', document='Doc4', weighting='textbook')
    """
    if docs is None and term is None and document is None and groups is None:
        term = "fox"
    return Explorer(create_state(CorpusSource(docs, options), term, document, weighting, groups))
