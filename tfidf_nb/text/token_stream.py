"""Tokenize rows of text into token counts, or into a stream of token ids."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tfidf_nb.backend.arrays import Bytes, Ints, compute_row_offsets, reduce_rows
from tfidf_nb.backend.csr import IMPLICIT_ONES, ColumnMap, CSRMatrix, remap_and_stack
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.sorting import sort_unique
from tfidf_nb.backend.strings import Strings, combine_chunks
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.text.abbreviations import join_abbreviations
from tfidf_nb.text.normalization import normalize_tokens
from tfidf_nb.text.options import Options
from tfidf_nb.text.pretokenizer import NO_SPANS, PretokenBlock, pretokenize_rows
from tfidf_nb.text.tokenizer import PretokenMap, Separator, split_pretokens
lazy from tfidf_nb.backend.kernels.positions import expand_pretokens


class TokenStream(NamedTuple):
    """The tokens of a sequence of rows, as indices into a vocabulary."""

    #: The tokens. They are distinct and sorted, except in a stream from `read_queries`.
    vocabulary: Strings
    #: Each row's first index in `ids`, followed by the token count.
    offsets: Ints
    ids: Ints
    #: The `Separator` before each token.
    separators: Bytes
    #: If requested, each token's byte range in its row.
    spans: Ints = NO_SPANS


def _tokenize_rows(
    rows: pa.ChunkedArray, options: Options, *, breaks: bool = False, positions: bool = False
) -> tuple[Strings, dict[int, PretokenMap], list[PretokenBlock]]:
    """Return the vocabulary, the tokens of each thread's pretokens, and the pretoken blocks."""
    flags = {"clean": options.clean, "symbols": options.symbols, "positions": positions}
    pretokens, blocks = pretokenize_rows(rows, gaps=breaks, **flags)

    def split_and_normalize(thread_id: int) -> tuple[Strings, PretokenMap]:
        tokens, pretoken_map = split_pretokens(pretokens[thread_id], breaks=breaks, **flags)
        if breaks:
            block_ids = [block.ids for block in blocks if block.thread_id == thread_id]
            token_map = join_abbreviations(pretokens[thread_id], pretoken_map.token_map, block_ids)
            pretoken_map = pretoken_map._replace(token_map=token_map)
        language = options.normalization_language
        return normalize_tokens(
            tokens, options.lowercase, language, clean=options.clean
        ), pretoken_map

    by_thread = map_parallel("Finding words", split_and_normalize, list(pretokens))
    vocabulary, ids = sort_unique(combine_chunks(pa.chunked_array([t for t, _ in by_thread])))
    pretoken_maps = {}
    for thread_id, (tokens, pretoken_map) in zip(pretokens, by_thread, strict=True):
        pretoken_maps[thread_id], ids = (
            pretoken_map.remap_ids(ids[: len(tokens)]),
            ids[len(tokens) :],
        )
    return vocabulary, pretoken_maps, blocks


def count_tokens(rows: pa.ChunkedArray, options: Options) -> tuple[Strings, CSRMatrix]:
    """Return the sorted vocabulary of `rows`, and the counts by row and token."""
    vocabulary, pretoken_maps, blocks = _tokenize_rows(rows, options)
    column_maps = [pretoken_maps[block.thread_id].token_map for block in blocks]
    parts = [
        (CSRMatrix(block.offsets, block.ids, IMPLICIT_ONES, len(column_map.codes)), column_map)
        for block, column_map in zip(blocks, column_maps, strict=True)
    ]
    return vocabulary, remap_and_stack(parts, len(vocabulary))


def read_token_stream(
    rows: pa.ChunkedArray, options: Options, *, with_spans: bool = False
) -> TokenStream:
    """Return the tokens of `rows` in order."""
    vocabulary, pretoken_maps, blocks = _tokenize_rows(
        rows, options, breaks=True, positions=with_spans
    )
    pretoken_sizes = {
        thread_id: _count_pretoken_tokens(pretoken_map)
        for thread_id, pretoken_map in pretoken_maps.items()
    }

    def count_row_tokens(block: PretokenBlock) -> Ints:
        return reduce_rows(np.add, pretoken_sizes[block.thread_id].take(block.ids), block.offsets)

    row_sizes = map_parallel("Reading", count_row_tokens, blocks)
    offsets = compute_row_offsets(np.concatenate(row_sizes))
    block_offsets = offsets[np.cumsum([0, *map(len, row_sizes)])]
    ids, separators = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.uint8)
    spans = np.empty((len(ids) * with_spans, 2), np.int32 if rows.nbytes < 1 << 30 else np.int64)
    use_numba = should_use_numba(expanded_pretokens=len(ids))
    expand = expand_pretokens if use_numba else _expand_pretokens_numpy

    def expand_block(index: int) -> None:
        block, tokens = blocks[index], slice(*block_offsets[index : index + 2])
        token_map, target_spans = pretoken_maps[block.thread_id]
        outputs = ids[tokens], separators[tokens], spans[tokens]
        expand(block.ids, block.spans, (*token_map, target_spans), *outputs)
        if with_spans:
            block.map_spans_to_rows(spans[tokens], row_sizes[index])

    map_parallel("Reading", expand_block, range(len(blocks)))
    separators[offsets[offsets < len(ids)]] = Separator.ROW
    return TokenStream(vocabulary, offsets, ids, separators, spans)


def _count_pretoken_tokens(pretoken_map: PretokenMap) -> Ints:
    """Return the number of tokens in each pretoken."""
    codes, offsets, targets = pretoken_map.token_map
    target_counts = reduce_rows(np.add, (targets >= 0).astype(np.int32), offsets)
    return np.append(np.array([1, 0], np.int32), target_counts).take(-codes, mode="clip")


def _expand_pretokens_numpy(
    pretoken_ids: Ints,
    pretoken_spans: Ints,
    token_map: tuple[Ints, Ints, Ints, Ints],
    ids: Ints,
    separators: Bytes,
    spans: Ints,
) -> None:
    """Fill the same outputs as the kernel `expand_pretokens`."""
    offsets, parts, split_parts, targets = ColumnMap(*token_map[:3]).expand_columns(pretoken_ids)
    is_token = parts >= 0
    ids[:] = parts.compress(is_token)
    breaks, max_separators = (~is_token).nonzero()[0], np.zeros(len(ids) + 1, np.int32)
    np.maximum.at(max_separators, breaks - np.arange(len(breaks)), -1 - parts.take(breaks))
    separators[:] = max_separators[:-1]
    if len(spans):
        part_spans = pretoken_spans.repeat(np.diff(offsets), axis=0)
        part_spans[split_parts] = part_spans[split_parts, :1] + token_map[3][targets]
        spans[:] = part_spans.compress(is_token, axis=0)
