"""`read_texts`: a directory of files as a Series of texts."""

import codecs
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from tfidf_nb.backend import progress
from tfidf_nb.io.content import Content, UnreadableError
from tfidf_nb.io.discovery import find_files
from tfidf_nb.io.html import read_html
from tfidf_nb.io.pdf import read_pdf
from tfidf_nb.io.plain import read_plain, read_subtitles
from tfidf_nb.io.word import read_word
from tfidf_nb.validation import format_count, format_suggestion, format_value, warn_user

#: The reader for each suffix. Of near-duplicates, the file with the earliest suffix is kept.
_READERS = frozendict(
    {
        **dict.fromkeys([".txt", ".md"], read_plain),
        ".docx": read_word,
        **dict.fromkeys([".html", ".htm", ".xhtml"], read_html),
        ".pdf": read_pdf,
        **dict.fromkeys([".vtt", ".srt"], read_subtitles),
    }
)
#: Document formats with no reader.
_UNSUPPORTED_SUFFIXES = {
    *(".doc", ".docm", ".odt", ".pages", ".rtf", ".wpd", ".wps"),
    *(".djvu", ".epub", ".mht", ".mhtml", ".mobi", ".xps"),
    *(".eml", ".msg", ".odp", ".ppt", ".pptx", ".ass", ".sbv", ".ssa", ".ttml"),
}
#: Possible plain text, which is read only if a pattern selects it.
_TEXT_SUFFIXES = {"", ".adoc", ".markdown", ".rst", ".sgml", ".tei", ".tex", ".text", ".xml"}
_DOCUMENT_SUFFIXES = {*_READERS, *_UNSUPPORTED_SUFFIXES, *_TEXT_SUFFIXES}
_MAX_LISTED_FILES = 10
_MIN_DUPLICATE_OVERLAP = 0.9
_WRONG_ENCODING = "is not text in encoding={!r}."
_MISSING_EXTRA = (
    "Reading PDF, Word and HTML files needs the files extra, tfidf_nb[files]. Install it with: pip "
    "install mammoth pypdfium2 turbohtml. To read only plain text, pass a pattern such as "
    "'notes/**/*.txt'."
)
type _LabelsByMessage = dict[str, list[str]]


def read_texts(folder_or_glob: str | os.PathLike[str], encoding: str = "utf-8") -> "pd.Series[str]":
    """Read text, PDF, Word, HTML and subtitle files into a Series, a row for each file.

    Files that differ only in suffix, such as paper.txt and paper.pdf, give one row if their texts
    are near-duplicates. Files that cannot be read are named in one error, and documents in
    other formats in one warning. PDF, Word and HTML need the `files` extra.

    Parameters
    ----------
    folder_or_glob : str or path
        A directory, whose .txt, .md, .pdf, .docx, .html, .vtt and .srt files are read recursively;
        a pattern such as "letters/**/*.rst"; or one file. Hidden files are skipped.
    encoding : str
        The encoding of text files, such as "cp1252". A file's byte-order mark overrides it, and
        so does the encoding that a web page declares.

    Returns
    -------
    Series
        The texts, labelled by relative path, in natural order: "chapter 2" before "chapter 10".
    """
    if not isinstance(folder_or_glob, str | os.PathLike):
        advice = "must be one path, such as 'speeches' or 'speeches/*.txt'."
        raise TypeError(f"folder_or_glob={format_value(folder_or_glob)} {advice}")
    try:
        "".encode(encoding)
    except LookupError, TypeError, ValueError:
        advice = "Try 'utf-8', 'cp1252' or 'utf-16'."
        raise ValueError(f"encoding={format_value(encoding)} is not known. {advice}") from None
    path = Path(os.path.expanduser(folder_or_glob))
    files, skipped, is_directory = {}, [], os.path.isdir(path)
    for label, file in find_files(path).items():
        suffix = _split_suffix(label)[1]
        if suffix in _READERS or not (is_directory or suffix in _UNSUPPORTED_SUFFIXES):
            files[label] = file
        elif suffix in _DOCUMENT_SUFFIXES:
            skipped.append(label)
    unsupported = f"read_texts cannot read the format of {_format_labels(skipped)}. "
    unsupported += "Save each as .docx, .pdf or .txt."
    if any(_split_suffix(label)[1] in _TEXT_SUFFIXES for label in skipped):
        unsupported += " Or, to read files as plain text, pass a pattern such as 'notes/**/*.rst'."
    if skipped and not files:
        raise ValueError(unsupported)
    if not files:
        raise FileNotFoundError(
            f"folder_or_glob={os.fspath(folder_or_glob)!r} has no files to read"
            f"{_describe_missing_path(path)} Pass a directory with .txt, .pdf, .docx or .html "
            f"files, or a pattern such as 'notes/*.rst'. The working directory is {os.getcwd()!r}."
        )
    texts, warnings = _read_files(files, encoding)
    if skipped:
        warn_user(f"Skipped {format_count(len(skipped), 'document')}: {unsupported}")
    if warnings:
        warn_user("\n".join(f"{_format_labels(warnings[text])}: {text}" for text in warnings))
    return pd.Series(texts, name="text")


def _describe_missing_path(path: Path) -> str:
    """Return the end of a sentence, naming the first literal part of `path` that is missing."""
    part = next((part for part in [*path.parents[::-1], path] if not os.path.exists(part)), None)
    if part is None or re.search(r"[*?\[]", part.name):
        return "."
    siblings = (sibling.name for sibling in part.parent.glob("*"))
    return f": {part.name or str(part)!r} does not exist.{format_suggestion(part.name, siblings)}"


def looks_like_path(text: str) -> bool:
    """Return whether `text` is an existing path or ends in the suffix of a document."""
    if len(text) > 1000 or "\n" in text:
        return False
    has_suffix = _split_suffix(text)[1] in _DOCUMENT_SUFFIXES - {""}
    return has_suffix or os.path.exists(os.path.expanduser(text))


def _split_suffix(label: str) -> tuple[str, str]:
    """Return the stem and the lowercase suffix. "T. Roosevelt" and "letter.1865" have no suffix."""
    stem, suffix = os.path.splitext(label)
    return (stem, suffix.lower()) if re.fullmatch(r"\.\d*[^\W\d]\S*", suffix) else (label, "")


def _read_file(path: Path, encoding: str) -> Content:
    reader = _READERS.get(path.suffix.lower(), read_plain)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"cannot be opened: {error.strerror}.") from error
    try:
        content = reader(data, encoding)
    except ModuleNotFoundError as error:
        raise UnreadableError(_MISSING_EXTRA) from error
    except UnicodeError as error:
        raise UnreadableError(_WRONG_ENCODING.format(encoding)) from error
    if reader is not read_plain and data.strip() and not content.text:
        return Content("", content.warning or "no text was found, although the file is not empty.")
    return content


def _read_files(files: dict[str, Path], encoding: str) -> tuple[dict[str, str], _LabelsByMessage]:
    """Return the texts without duplicates, and the warnings."""
    texts, failures, warnings = {}, {}, defaultdict[str, list[str]](list)
    with progress.show_progress():
        for label in progress.track_progress("Opening files", list(files)):
            try:
                texts[label], warning = _read_file(files[label], encoding)
                if warning:
                    warnings[warning].append(label)
            except UnreadableError as error:
                failures[label] = str(error)
    # A scan beside its transcript, such as scan.pdf and scan.txt, is no reason to fail.
    stems = {_split_suffix(label)[0] for label, text in texts.items() if text.strip()}
    errors = defaultdict[str, list[str]](list)
    for label, cause in failures.items():
        if _split_suffix(label)[0] in stems and not _is_plain(label):
            warnings[f"skipped, and another format was read ({cause})"].append(label)
        elif cause == _MISSING_EXTRA:
            raise ModuleNotFoundError(cause)
        else:
            errors[cause].append(label)
    if errors:
        raise ValueError(_format_errors(errors, texts, encoding))
    for label, original in list(_find_duplicates(texts)):
        if texts.pop(label).strip() and not _is_plain(original):
            warnings["skipped as a near-duplicate of a file with the same stem."].append(label)
    return texts, warnings


def _is_plain(label: str) -> bool:
    return _READERS.get(_split_suffix(label)[1], read_plain) is read_plain


def _find_duplicates(texts: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Pair each blank or near-duplicate text with the file of the same stem that replaces it."""
    originals = defaultdict[str, list[str]](list)
    labels = [label for suffix in _READERS for label in texts if _split_suffix(label)[1] == suffix]
    for label in sorted(labels, key=lambda label: not texts[label].strip()):
        text, candidates = texts[label], originals[_split_suffix(label)[0]]
        for other in candidates:
            if not text.strip() or (not _is_plain(label) and _is_duplicate(text, texts[other])):
                yield label, other
                break
        else:
            candidates.append(label)


def _is_duplicate(text: str, other: str) -> bool:
    """Compare character 8-grams, ignoring case, punctuation and whitespace."""
    first, second = (
        Counter(letters[start : start + 8] for start in range(max(1, len(letters) - 7)))
        for letters in (re.sub(r"\W+", "", value).casefold() for value in (text, other))
    )
    return (first & second).total() >= _MIN_DUPLICATE_OVERLAP * max(first.total(), second.total())


def _format_errors(errors: _LabelsByMessage, texts: dict[str, str], encoding: str) -> str:
    """Return one message that lists the unreadable files by cause. `texts` are the other files."""
    others = [name for name in ("cp1252", "utf-16-le") if name != codecs.lookup(encoding).name]
    advice = "name its encoding: Windows programs often write encoding="
    advice += " or ".join(map(repr, others))
    decoded_labels = (label for label in texts if _split_suffix(label)[1] not in (".pdf", ".docx"))
    if not all(texts[label].isascii() for label in decoded_labels):
        advice = "read it separately from the other files, which another encoding would corrupt"
    count = sum(map(len, errors.values()))
    lines = [f"{count:,} of {format_count(count + len(texts), 'file')} could not be read."]
    for cause, labels in errors.items():
        if cause == _WRONG_ENCODING.format(encoding):
            cause += f" Save it as UTF-8, or {advice}."
        lines.append(f"{'Each of ' if len(labels) > 1 else ''}{_format_labels(labels)} {cause}")
    return "\n".join(lines)


def _format_labels(labels: list[str]) -> str:
    """List the first labels unabridged, because long paths often differ only at the end."""
    excess = len(labels) - _MAX_LISTED_FILES
    listed = ", ".join(map(repr, labels[:_MAX_LISTED_FILES]))
    return f"{listed} and {excess:,} more" if excess > 0 else listed
