"""Select and extract the snippet of each search hit."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend import arrays, strings
from tfidf_nb.backend.arrays import Floats, Ints, compute_row_ids, sort_with_order
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.strings import Strings, to_arrow_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import select_top_k
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.occurrences import Occurrences, find_occurrences
from tfidf_nb.corpus.patterns import Pattern
lazy from tfidf_nb.backend.kernels.positions import select_occurrences

#: The number of tokens on each side of the match.
_WINDOW = 8
#: The number of occurrences that are scored for each hit, and the length limit of a snippet.
_MAX_CANDIDATES, _MAX_CHARACTERS = 64, 400
_ELLIPSES = to_arrow_strings(["", "…"])


def extract_snippets(
    corpus_index: CorpusIndex, documents: Ints, weights: CSRMatrix, operands: Pattern
) -> tuple[Strings, Ints, Ints]:
    """Quote each hit at the occurrence of its top term that has the most term weight near it.

    `weights` has a row for each hit in `documents`: its terms' contributions, in descending order.
    Its columns are the vocabulary and the terms of `operands`. Returns the snippets, their rows,
    and the byte offset of each match in its row.
    """
    rows, row_documents = corpus_index.documents.get_document_rows(np.unique(documents))
    sorted_documents, hit_order = sort_with_order(documents)
    store = corpus_index.token_store
    store.load_rows(rows)
    is_word = weights.indices < len(corpus_index.vocabulary.terms)
    if operands.phrase_terms is not None:
        operands = operands.select_phrases(np.isin(operands.phrase_terms, weights.indices))
    pattern = replace(operands, columns=weights.indices[is_word])

    def process_block(block: slice) -> tuple[Ints, Floats, Strings, Ints, Ints]:
        stream, segment_documents = store.read_rows(rows[block]), row_documents[block]
        bounds = sorted_documents.searchsorted([segment_documents[0], segment_documents[-1] + 1])
        hits = hit_order[slice(*bounds)]
        segment_ranges = segment_documents.searchsorted([documents[hits], documents[hits] + 1])
        hit_weights = weights.take_rows(hits)
        occurrences = find_occurrences(stream, pattern)
        count = len(occurrences.first)
        use_numba = count and should_use_numba(snippet_occurrences=count)
        select = _select_occurrences_numba if use_numba else _select_occurrences_numpy
        matched, best, scores = select(occurrences, stream.offsets[segment_ranges], hit_weights)
        selected = occurrences.select(best)
        starts = stream.spans[selected.first, 0]
        return hits[matched], scores, _format_snippets(selected, starts), selected.rows, starts

    if not (blocks := map_parallel("Quoting", process_block, store.split_rows(rows))):
        return to_arrow_strings([]), rows, rows
    block_hits, scores, snippets, snippet_rows, starts = zip(*blocks, strict=True)
    # A document with several rows can be in several blocks. Index 0 is the empty snippet.
    hits = np.concatenate(block_hits)
    order = np.lexsort((-np.concatenate(scores), hits))
    order = order[arrays.mark_run_starts(hits[order])]
    indices = np.zeros(len(documents), np.int64)
    indices[hits[order]] = order + 1
    rows, offsets = (np.concatenate([[0], *field])[indices] for field in (snippet_rows, starts))
    return pa.concat_arrays([to_arrow_strings([""]), *snippets]).take(indices), rows, offsets


def _select_occurrences_numba(
    occurrences: Occurrences, token_ranges: Ints, weights: CSRMatrix
) -> tuple[Ints, Ints, Floats]:
    stream, first, last, terms, _ = occurrences
    low, high = first.searchsorted(token_ranges)
    best, scores = select_occurrences(
        first, last, terms, stream.offsets, low, high, *weights[:3], _WINDOW, _MAX_CANDIDATES
    )
    matched = (best >= 0).nonzero()[0]
    return matched, best[matched], scores[matched]


def _select_occurrences_numpy(
    occurrences: Occurrences, token_ranges: Ints, weights: CSRMatrix
) -> tuple[Ints, Ints, Floats]:
    """Select an occurrence for each hit, between `token_ranges[0]` and `token_ranges[1]`.

    Returns the hits that have one, its index, and the total weight of the terms in its window.
    """
    stream, first, last, terms, _ = occurrences
    # With keys sorted by term and then by token, one search finds a term in any token range.
    stride = len(stream.ids) + 1
    keys, order = sort_with_order(terms.astype(np.int64) * stride + first)
    term_keys = weights.indices.astype(np.int64) * stride
    low, high = keys.searchsorted(term_keys[weights.indptr[:-1]] + token_ranges)
    offsets, candidates = arrays.concatenate_ranges(low, np.minimum(high - low, _MAX_CANDIDATES))
    hits, candidates = compute_row_ids(offsets), order.take(candidates)

    segments = stream.find_segments(first[candidates])
    starts = np.maximum(first[candidates] - _WINDOW, stream.offsets[segments])
    ends = np.minimum(last[candidates] + _WINDOW + 1, stream.offsets[segments + 1])
    entry_offsets, entries = arrays.take_rows(weights.indptr, hits)
    windows = compute_row_ids(entry_offsets)
    next_indices = keys.searchsorted(term_keys[entries] + starts[windows])
    next_keys = np.append(keys, np.iinfo(np.int64).max).take(next_indices)
    is_near = next_keys < term_keys[entries] + ends[windows]
    scores = np.bincount(windows, weights.data[entries] * is_near, len(hits)).astype(np.float64)
    best = select_top_k(offsets, scores, 1)[1]
    return hits[best], candidates[best], scores[best]


def _format_snippets(occurrences: Occurrences, match_starts: Ints) -> Strings:
    stream, segments = occurrences.stream, occurrences.segments
    starts, ends = occurrences.get_context_spans(_WINDOW)
    # A long link in the left context would push the match beyond `_MAX_CHARACTERS`.
    starts = np.where(match_starts - starts > _MAX_CHARACTERS * 3 // 4, match_starts, starts)
    contexts = strings.collapse_whitespace(stream.extract_text(segments, starts, ends))
    snippets = pc.utf8_slice_codeunits(contexts, 0, _MAX_CHARACTERS)
    is_cut = strings.to_numpy_mask(pc.not_equal(snippets, contexts))
    prefixes = _ELLIPSES.take((starts > 0).view(np.int8))
    suffixes = _ELLIPSES.take((is_cut | (ends < stream.limits[segments])).view(np.int8))
    return pc.binary_join_element_wise(prefixes, snippets, suffixes, _ELLIPSES[0])
