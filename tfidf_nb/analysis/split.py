"""`split`: cut long documents into chapters, or into chunks of a fixed word count."""

import re
from bisect import bisect_right
from collections.abc import Hashable
from itertools import accumulate, count, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tfidf_nb import validation
from tfidf_nb.backend import progress, strings
from tfidf_nb.backend.arrays import Ints, compute_row_ids, compute_row_offsets
from tfidf_nb.backend.strings import STRING_TYPE, Strings, to_arrow_strings, to_pandas_strings
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.docstrings import document_parameters
from tfidf_nb.documents.documents import Documents
from tfidf_nb.io.read_texts import looks_like_path
from tfidf_nb.scoring.tables import build_label_column, build_table, compute_ranks
from tfidf_nb.text.options import Options
from tfidf_nb.text.token_stream import read_token_stream
from tfidf_nb.validation import format_count, format_value, format_values

# The quotation marks and brackets between a space and the next word.
_OPENING_PUNCTUATION = re.compile(rb"(?<=\s)[^\s<>]{1,12}\Z")
#: The characters other than \n that end a line, and their escapes in a pattern.
_LINE_SEPARATOR = "[\r\f\v\x85\u2028\u2029]"
_EXPLICIT_SEPARATOR = re.compile(
    rf"(?i){_LINE_SEPARATOR}|\\([rfv]|(x|u00)(0[bcd]|85)|u202[89]|01[345])"
)


class _Parts(NamedTuple):
    """The parts of all documents, in order."""

    #: Each document's first index in the other fields, followed by the part count.
    offsets: Ints
    numbers: Ints
    headings: Strings
    texts: Strings


@document_parameters
@progress.show_progress()
def split(
    docs: Any,
    pattern: str | re.Pattern[str] | None = None,
    *,
    words: int | None = None,
    text: Hashable | None = None,
    id: Hashable | None = None,
) -> pd.DataFrame:
    r"""Cut each document into parts, so that a long book can be compared with itself.

    No text is lost: a document's parts, joined, are that document.

    Parameters
    ----------
    docs : str, Corpus, list, dict, Series or DataFrame
        One text, or several. They must be strings, not lists of tokens.
    pattern : str or compiled regular expression, optional
        A part starts at each match, as in r"^Chapter \d+". In a string, ^ and $ match at
        every line.
    words : int, optional
        Instead of a pattern, the number of words in each part. The last has the remainder.

    Returns
    -------
    DataFrame
        source, part, heading, text, and the metadata: a row for each part, ready for `Corpus`.
        `source` is the document's label and `heading` is what the pattern matched. Parts count
        from 1; text before the first heading is part 0. Metadata that is named like one of these
        four columns gets "source_" before its name.

    Examples
    --------
    >>> tn.split({"tale": "A tale. Day 1 Rain. Day 2 Sun."}, r"Day \d")
      source  part heading           text
    0   tale     0     NaN       A tale.
    1   tale     1   Day 1   Day 1 Rain.
    2   tale     2   Day 2     Day 2 Sun.
    """
    if (pattern is None) == (words is None):
        raise TypeError(
            r"split needs either a pattern, such as r'^Chapter \d+', or a number of words, such "
            f"as words=1000. It was given {'neither' if words is None else 'both'}."
        )
    if isinstance(docs, str) and looks_like_path(docs):
        raise ValueError(
            f"docs={format_value(docs)} looks like a path, and split cuts text. Pass "
            "tn.read_texts(docs); or, if it is the text itself, [docs]."
        )
    layout = {"text": text} | ({} if id is None else {"id": id})
    corpus_index = build_corpus_index([docs] if isinstance(docs, str) else docs, layout)
    documents = corpus_index.documents
    texts = _get_texts(documents)
    if words is None:
        parts = _split_by_pattern(texts, _compile_pattern(pattern), documents.labels)
    else:
        word_count = validation.validate_integer("words", words)
        parts = _split_by_word_count(texts, word_count, corpus_index.options)
    return _build_table(documents, parts)


def _get_texts(documents: Documents) -> Strings:
    """Return each document's text. A group's rows are its lines."""
    if documents.rows.texts.type != STRING_TYPE:
        raise TypeError("docs contains lists of tokens, and split cuts text. Pass the strings.")
    if not len(documents.labels):
        raise ValueError("docs has no documents. Check the column that you passed, and any filter.")
    return documents.join_texts(separator="\n")


def _compile_pattern(pattern: Any) -> re.Pattern[str]:
    if not isinstance(pattern.pattern if isinstance(pattern, re.Pattern) else pattern, str):
        raise TypeError(
            f"pattern={format_value(pattern)} must be a regular expression, such as "
            r"r'^Chapter \d+'. For a number of words, pass words=."
        )
    try:
        compiled = re.compile(pattern, re.MULTILINE if isinstance(pattern, str) else 0)
    except re.error as error:
        raise ValueError(
            f"pattern={format_value(pattern)} is not a regular expression: {error}. To match it "
            "literally, pass re.escape(pattern)."
        ) from None
    if compiled.match(""):
        raise ValueError(
            f"pattern={format_value(compiled.pattern)} matches even an empty text. Make it match a "
            r"heading or a separator, such as r'^Chapter \d+' or r'\n\n'."
        )
    return compiled


def _split_at_headings(text: str, regex: re.Pattern[str]) -> list[tuple[int, str | None, str]]:
    """Return the number, the heading and the text of each part of `text`."""
    starts: list[int] = []
    headings: list[str | None] = []
    # To `re`, only \n ends a line. So match without the \r before it, unless the pattern has one.
    lines = [text] if re.search(r"\r|\\r", regex.pattern) else text.split("\r\n")
    ends = list(accumulate(len(line) + 1 for line in lines[:-1]))
    normalized = "\n".join(lines)
    if not _EXPLICIT_SEPARATOR.search(regex.pattern):
        normalized = re.sub(_LINE_SEPARATOR, "\n", normalized)
    for match in regex.finditer(normalized):
        starts.append(match.start() + bisect_right(ends, match.start()))
        headings.append(" ".join(match[0].split()) or None)
    first_number = 1
    if starts and not text[: starts[0]].strip():
        starts[0] = 0
    else:
        first_number, starts, headings = 0, [0, *starts], [None, *headings]
    chunks = (text[start:end] for start, end in pairwise([*starts, len(text)]))
    return list(zip(count(first_number), headings, chunks))


def _split_by_pattern(texts: Strings, regex: re.Pattern[str], labels: pd.Index[Any]) -> _Parts:
    parts = [_split_at_headings(text, regex) for text in texts.to_pylist()]
    offsets = compute_row_offsets(np.array(list(map(len, parts))))
    numbers, headings, chunks = zip(*[*document_parts for document_parts in parts], strict=True)
    unmatched = np.take(numbers, offsets[1:] - 1) == 0
    subject = f"pattern={format_value(regex.pattern)} is not found in"
    if unmatched.all():
        raise ValueError(
            f"{subject} docs. Check how the headings are written; (?i) at its start ignores case."
        )
    has_text = [bool(chunks[offset].strip()) for offset in offsets[:-1]]
    if len(unsplit := labels[unmatched & has_text]):
        validation.warn_user(
            f"{subject} {len(unsplit):,} of {format_count(len(labels), 'document')}, so each of "
            f"those is one part: {format_values(unsplit, 5)}."
        )
    return _Parts(offsets, np.array(numbers), to_arrow_strings(headings), to_arrow_strings(chunks))


def _split_by_word_count(texts: Strings, word_count: int, options: Options) -> _Parts:
    token_options = Options(clean=options.clean, symbols=options.symbols)
    stream = read_token_stream(pa.chunked_array([texts]), token_options, with_spans=True)
    word_count = min(word_count, len(stream.ids) + 1)
    offsets = compute_row_offsets(np.maximum(-(-np.diff(stream.offsets) // word_count), 1))
    text, text_offsets = strings.get_buffers(texts)
    documents, numbers = compute_row_ids(offsets), compute_ranks(offsets)
    boundaries, later_parts = text_offsets.take(documents), np.flatnonzero(numbers > 1)
    tokens = (stream.offsets.take(documents) + (numbers - 1) * word_count)[later_parts]
    gap_starts = boundaries[later_parts] + stream.spans[tokens - 1, 1]
    starts = boundaries[later_parts] + stream.spans[tokens, 0]
    for index in np.flatnonzero(starts - gap_starts > 1):
        if opening := _OPENING_PUNCTUATION.search(text.data, gap_starts[index], starts[index]):
            starts[index] = opening.start()
    boundaries[later_parts] = starts
    chunks = strings.wrap_buffers(text, np.append(boundaries, len(text)))
    return _Parts(offsets, numbers, pa.nulls(len(numbers), STRING_TYPE), chunks)


def _build_table(documents: Documents, parts: _Parts) -> pd.DataFrame:
    sources = compute_row_ids(parts.offsets)
    columns = {
        "source": build_label_column(documents.labels, sources),
        "part": parts.numbers,
        "heading": to_pandas_strings(parts.headings),
        "text": to_pandas_strings(parts.texts),
    }
    metadata = documents.table
    for name in metadata.columns:
        new_name = name
        while new_name in columns or (new_name != name and new_name in metadata):
            new_name = f"source_{new_name}"
        columns[new_name] = metadata[name].array.take(sources)
    return build_table(columns)
