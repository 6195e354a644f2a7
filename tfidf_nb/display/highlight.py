"""`highlight`: a document's text, with each word shaded by its score."""

from typing import Any, Unpack

from tfidf_nb import validation
from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.display.html import render_template
from tfidf_nb.display.shading import Shading, shade_page
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.weighting.scheme import Weighting

#: The approximate page size. A browser renders much larger pages slowly.
PAGE_BYTES = 60_000


class Highlight:
    """Shaded text. It displays itself in a notebook, and prints as the plain text."""

    def __init__(self, shading: Shading) -> None:
        self._shading, self._paging = shading, ""
        if (count := shading.page_count) > 1:
            self._paging = f"Page {shading.page + 1:,} of {count:,}; choose another with page=."

    def __repr__(self) -> str:
        text = "\n".join(row.text for row in self._shading.rows)
        return f"{text}\n\n{self._paging}" if self._paging else text

    def _repr_html_(self) -> str:
        template = "display/templates/highlight.html"
        return str(render_template(template, shading=self._shading, paging=self._paging))


@add_corpus_options
def highlight(
    docs: Any,
    document: Any,
    *,
    page: int = 1,
    weighting: str | Weighting = "textbook",
    **options: Unpack[CorpusOptions],
) -> Highlight:
    """Show a document with each word shaded by its score, and its statistics on hover.

    Parameters
    ----------
    document : label
        The document to show.
    page : int
        A document of more than about 15,000 words is shown one page at a time, from 1.

    Examples
    --------
    >>> tn.highlight(tn.datasets.fox(), "Doc5")
    The brown dog chases the fox
    """
    page = validation.validate_integer("page", page)
    scored = score_documents(docs, weighting, options)
    position = scored.corpus_index.documents.get_position(document)
    shading = shade_page(scored, position, page - 1, PAGE_BYTES)
    if page > shading.page_count:
        raise ValueError(f"page={page} is past the end. Choose from 1 to {shading.page_count}.")
    return Highlight(shading)
