"""`match`: look up each messy name in a list of known ones."""

import re
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from tfidf_nb import validation
from tfidf_nb.backend import arrays
from tfidf_nb.backend.csr import filter_entries
from tfidf_nb.backend.strings import take_strings_parallel, to_pandas_strings
from tfidf_nb.corpus.arguments import LAYOUT_OPTIONS, CorpusOptions, add_corpus_options
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.public import Corpus, build_corpus_index
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.fields import read_blocks, validate_weights
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN
from tfidf_nb.documents.table import get_column_names
from tfidf_nb.scoring import matching
from tfidf_nb.scoring.candidates import find_matches
from tfidf_nb.scoring.confidence import compute_confidence, compute_margins, select_unique
from tfidf_nb.scoring.linkage import CANDIDATE_COUNT, Linker, attach_weights, needs_linker
from tfidf_nb.scoring.tables import compute_ranks
from tfidf_nb.text.options import Options
from tfidf_nb.weighting.scheme import Weighting, resolve_weighting

_DEFAULTS: frozendict[str, Any] = frozendict(characters=3, strip_accents=True, symbols=True)


def match(
    docs: Any,
    known: Any,
    n: int = 1,
    *,
    on: Any = None,
    weights: Any = None,
    block: Any = None,
    unique: bool = False,
    min_similarity: float = 0,
    min_confidence: float = 0,
    weighting: str | Weighting = "sublinear",
    **options: Unpack[CorpusOptions],
) -> pd.DataFrame:
    """Find each of `docs` in a list of known names, despite typos and other spellings.

    Text is compared by the cosine of its character trigrams, under the idf of `known`. On one
    column the search is exact. On several, only each row's 20 best candidates are compared.

    Parameters
    ----------
    docs : str, list, dict, Series, DataFrame or Corpus
        The names to look up.
    known : list, dict, Series, DataFrame or Corpus
        The names to find them in. Several may have one label, such as the aliases of a company.
        Options that a `Corpus` was given take the place of the defaults here.
    n : int
        The maximum number of matches per name. Among ties, the identical text comes
        first, then one that differs only in case and spaces, then the first in `known`.
    on : column name, list, or dict from the columns of `docs` to those of `known`, optional
        The columns to compare: text, numbers or dates. A missing value is left out of the mean.
    weights : dict or list, optional
        A weight for each column of `on`. By default they are learned from the two tables.
    block : column name, list or dict, optional
        Columns that must be equal in a match. A row with one of them missing has no match.
    unique : bool
        Use each label of `known` at most once, taking the most similar pairs first.
    min_confidence : float from 0 to 1
        Keep only matches with at least this confidence. 0.5 is a good first choice.
    min_similarity : float from 0 to 1
        Keep only matches that are at least this similar. The higher it is, the quicker the search.
    text : column name, optional
        The column that holds the names, in whichever of `docs` and `known` has it. By default
        the one called "text", or else the only column of strings.
    id : column name, optional
        The column whose values label the names, in whichever of `docs` and `known` has it. By
        default the index, the keys or the positions.
    clean : bool
        Read the text as its reader sees it, without HTML tags and entities. Here links and e-mail
        addresses always count, since they may be all that tells two names apart. Initials are
        joined, and so are adjacent words that `known` writes as one.
    symbols : bool
        Count emoji and, with `clean`, currency signs, operators and arrows, so that C# differs
        from C++.

    Returns
    -------
    DataFrame
        document, text, rank, match, match_text, similarity, confidence, in the order and with the
        index of `docs`. `document` and `match` are labels, and texts are cut at 200 characters. A
        name with no match keeps one row. `confidence` says how clearly a match leads the runner-up
        and rival rows of `docs`: it is a ranking, not a probability, and depends on the batch. `on`
        adds text_<column>, match_text_<column> and similarity_<column>, and `.attrs["weights"]`.

    Examples
    --------
    >>> matches = tn.match(["ACME Tols", "Zyx"], ["Acme Tools", "Birch Foods"])
    >>> matches[["text", "match", "match_text"]]
            text  match  match_text
    0  ACME Tols      0  Acme Tools
    1        Zyx   <NA>         NaN
    """
    if isinstance(n, float) and 0 < n < 1:
        raise TypeError(f"n={n} must be a whole number. For a threshold, use min_similarity={n}.")
    n = validation.validate_integer("n", n)
    min_similarity = validation.validate_number("min_similarity", min_similarity, 0, 1)
    min_confidence = validation.validate_number("min_confidence", min_confidence, 0, 1)
    if validation.validate_bool("unique", unique) and n > 1:
        raise ValueError(f"unique=True gives each row one match, so n={n} must be 1.")
    weighting = resolve_weighting(weighting)
    term_options = matching.resolve_options(known, options, _DEFAULTS)
    inputs = [[docs] if isinstance(docs, str) else docs, known]
    fields = matching.select_fields(inputs, on, options, term_options)
    weights = validate_weights(weights, list(fields))
    queries, known_index = _read_inputs(inputs[0], inputs[1], options, term_options)
    blocks = read_blocks(block, [queries.documents, known_index.documents])
    labels = known_index.documents.labels.to_flat_index()
    query_count, linker = len(queries.documents.labels), None
    entity_ids = labels.factorize(use_na_sentinel=False)[0]
    if query_count and needs_linker(fields):
        linker = Linker([*fields.values()], query_count, blocks, weights, term_options, weighting)
        hits = linker.search(np.arange(query_count), max(n + 1, CANDIDATE_COUNT))
    else:
        # Confidence needs the runner-up, which may follow aliases of the best match.
        count = max(n + 1, CANDIDATE_COUNT if unique or labels.has_duplicates else 0)
        hits = find_matches(queries, known_index, weighting, count, min_similarity, blocks)
    confidences = compute_confidence(hits.data, *compute_margins(hits, entity_ids))
    is_kept = (hits.data >= arrays.round_for_ties(min_similarity)) & (confidences >= min_confidence)
    is_kept &= compute_ranks(hits.indptr) <= (hits.column_count if unique else n)
    if unique:
        is_kept[is_kept] = select_unique(filter_entries(hits, is_kept), entity_ids)
    hits = filter_entries(hits, is_kept)

    sizes = arrays.compute_row_sizes(hits.indptr)
    indptr = arrays.compute_row_offsets(np.maximum(sizes, 1))
    rows = arrays.compute_row_ids(indptr)
    is_missing = sizes.take(rows) == 0
    matches = np.full(len(rows), -1)
    matches[~is_missing] = hits.indices
    scores = np.full((2 + len(fields), len(rows)), np.nan)
    scores[:, ~is_missing] = hits.data.clip(min_similarity, 1)
    scores[1, ~is_missing] = confidences[is_kept]
    if linker:
        scores[2:, ~is_missing] = linker.compare_pairs(rows[~is_missing], hits.indices).T
    # A nullable dtype keeps integer labels from becoming floats beside a missing value.
    values: Any = pd.array(labels.to_numpy()) if labels.dtype.kind in "iub" else labels.array
    matched_ids, positions = np.unique(matches.clip(min=0), return_inverse=True)
    known_texts = matching.truncate_texts(known_index.documents, matched_ids)
    texts = matching.truncate_texts(queries.documents)
    columns = {
        "text": to_pandas_strings(take_strings_parallel(texts, rows)),
        "rank": pd.arrays.IntegerArray(compute_ranks(indptr), is_missing.copy()),
        "match": values.take(matches, allow_fill=True),
        "match_text": to_pandas_strings(known_texts.take(pa.array(positions, mask=is_missing))),
        "similarity": scores[0],
        "confidence": scores[1],
    }
    known_rows = np.where(is_missing, -1, matches + query_count)
    for (name, field), similarities in zip(fields.items(), scores[2:], strict=True):
        for prefix, ids in (("text", rows), ("match_text", known_rows)):
            cells = pd.Series(field.texts.array.take(ids, allow_fill=True))
            columns[f"{prefix}_{name}"] = cells.str[: matching.MAX_TEXT_LENGTH].array
        columns[f"similarity_{name}"] = similarities
    table = matching.build_aligned_table(queries.documents, rows, columns)
    attach_weights(table, fields, linker)
    return table


match = add_corpus_options(match, **_DEFAULTS)


def _read_inputs(
    docs: Any, known: Any, keywords: Mapping[str, Any], options: Options
) -> tuple[CorpusIndex, CorpusIndex]:
    """Read `docs` and `known`. A named column applies to each that has it, or else to `docs`."""
    docs_layout = {
        name: keywords[name] for name in LAYOUT_OPTIONS if keywords.get(name) is not None
    }
    if _list_columns(known):
        is_named_series = isinstance(docs, pd.Series) and docs.name
        docs_columns = [docs.name] if is_named_series else _list_columns(docs)
        choices = dict.fromkeys([*docs_columns, *_list_columns(known)])
        for name, value in docs_layout.items():
            if isinstance(value, str):
                validation.validate_column(name, value, choices)
    known_layout = {key: value for key, value in docs_layout.items() if _has_column(known, value)}
    try:
        known_index = _read_index(known, known_layout, options)
    except (TypeError, ValueError) as error:
        message = re.sub(r"(?<![\w'\"])docs\b", "known", str(error))
        raise type(error)(message if "known" in message else f"In known: {message}") from None
    if not len(known_index.documents.labels):
        raise ValueError("known is empty, so there is nothing to match. Check any filter on it.")
    for name, value in known_layout.items():
        if not _has_column(docs, value):
            del docs_layout[name]
    return _read_index(docs, docs_layout, options), known_index


def _list_columns(docs: Any) -> list[Any]:
    if not isinstance(docs, Corpus):
        return get_column_names(docs)
    rows = build_corpus_index(docs, {}).documents.rows
    names = rows.text_column, *rows.table
    return [name for name in names if name not in (None, GROUP_KEY_COLUMN)]


def _has_column(docs: Any, name: Any) -> bool:
    return isinstance(name, str | int) and name in _list_columns(docs)


def _read_index(docs: Any, layout: Mapping[str, Any], options: Options) -> CorpusIndex:
    if isinstance(docs, Corpus):
        return build_corpus_index(docs, layout, options)
    return CorpusIndex(Documents.from_input(docs, **layout, unique=False), options)
