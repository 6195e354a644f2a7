"""`report`: a one-page HTML summary of a corpus, for a notebook cell or a file."""

import os
import secrets
import shutil
from pathlib import Path
from typing import Any, Unpack

from tfidf_nb.corpus.arguments import CorpusOptions, add_corpus_options
from tfidf_nb.corpus.public import format_corpus_size
from tfidf_nb.display.html import render_template
from tfidf_nb.reporting.findings import describe_rows, list_findings
from tfidf_nb.reporting.option_notes import StopWordSummary, describe_options
from tfidf_nb.reporting.sections import ReportContents
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.validation import format_value, validate_integer
from tfidf_nb.weighting.scheme import Weighting

_MAX_QUOTES, _MAX_FINDINGS = 20, 6


class Report:
    """A rendered report: HTML in a notebook, and a one-line summary when printed."""

    def __init__(self, summary: str, html: str) -> None:
        self._summary, self._html = summary, html

    def __repr__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        return self._html


@add_corpus_options
def report(
    docs: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    groups: Any = None,
    over: Any = None,
    measure: Any = None,
    keep: Any = None,
    quotes: int = 0,
    documents: Any = None,
    title: str = "What is in the text",
    weighting: str | Weighting = "textbook",
    **options: Unpack[CorpusOptions],
) -> Report:
    """Summarize a corpus on one page, for a reader who knows neither statistics nor Python.

    It leads with ranked findings, then shows the groups with their key terms, what changed, the
    commonest terms, and how it was made. Its lists exclude function words, such as "the", and it
    says so; ``stop_words=[]`` keeps them.

    Parameters
    ----------
    path : str or Path, optional
        Also write the report here, as one .html file that needs no network.
    groups : column name, list of them, Series, TopicModel or its table, optional
        The groups to compare. Those of a corpus made with `by` are compared without it.
    over : column name or Series, optional
        Dates, numbers or ordered categories, along which to chart the groups' shares and the
        terms that rise, fall, peak or dip. Along dates, the latest period is also compared with
        those before it.
    measure : column name, optional
        A numeric column, such as a rating, to average for each group and period.
    keep : column name or list of them, optional
        The metadata to show beside each document and quotation. By default none.
    quotes : int
        The number of sentences to quote under each term, up to 20. With 0, no text is quoted.
    documents : label or list of them, optional
        Show these documents' top terms and nearest neighbours. By default all, if there are no
        more than 30, and otherwise none.
    title : str
        The heading.

    Examples
    --------
    >>> tn.report(tn.datasets.fox(), title="Foxes and dogs")
    Foxes and dogs: 5 documents, 38 words, 18 terms
    """
    target = None if path is None else _resolve_output_path(path)
    quotes = validate_integer("quotes", quotes, 0)
    if quotes > _MAX_QUOTES:
        raise ValueError(
            f"quotes={quotes} exceeds the limit. Use {_MAX_QUOTES} or fewer, or "
            "list every occurrence with tn.concordance."
        )
    if not isinstance(title, str):
        raise TypeError(f"title={format_value(title)} must be a string, such as 'Reviews in 2024'.")
    scored = score_documents(docs, weighting, options)
    contents = ReportContents(scored, groups, over, measure, keep, quotes, documents)
    findings, quality = list_findings(contents), describe_rows(contents)
    view = render_template(
        "reporting/templates/report.html",
        title=title,
        quality=quality.details,
        findings=[*findings[:_MAX_FINDINGS], quality],
        further_findings=findings[_MAX_FINDINGS:],
        stop_words=StopWordSummary(scored.corpus_index.options.stop_words),
        option_notes=list(describe_options(scored.corpus_index.options)),
        **vars(contents),
    )
    if target is not None:
        page = render_template("reporting/templates/page.html", title=title, view=view)
        _write_atomically(target, page)
    return Report(f"{title}: {format_corpus_size(scored.corpus_index)}", str(view))


def _resolve_output_path(path: object) -> Path:
    """Resolve symlinks in `path`, and validate that it is an HTML file in an existing directory."""
    advice = "Name a file, such as 'report.html'."
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path={format_value(path)} is not a path. {advice}")
    target, shown_path = Path(path).expanduser().resolve(), format_value(os.fspath(path))
    subject = f"path={shown_path}"
    if target.exists() and not target.is_file():
        raise ValueError(f"{subject} is a directory or a device. {advice}")
    if Path(path).suffix.lower() not in (".html", ".htm"):
        if Path(path).suffix:
            fix = f"Use {format_value(os.fspath(Path(path).with_suffix('.html')))}."
        else:
            fix = f"To compare groups, write groups={shown_path}."
        raise ValueError(f"{subject} must end in .html, because a report is an HTML page. {fix}")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{subject} is in a directory that does not exist. Create it.")
    return target


def _write_atomically(target: Path, text: str) -> None:
    """Write a temporary file and rename it to `target`, which a failure leaves unchanged."""
    # tempfile would create the file with mode 0600 instead of applying the umask.
    temporary_path = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary_path.open("xb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary_path)
        os.replace(temporary_path, target)
    finally:
        temporary_path.unlink(missing_ok=True)
