"""N-grams, as arithmetic on token ids.

A surface form is a token or an n-gram. A table of forms has one row of token ids for each,
padded with -1, in lexicographic order.
"""

from functools import partial

import numpy as np

from tfidf_nb.backend.arrays import Ints, compute_row_offsets, rank_keys
from tfidf_nb.backend.strings import Strings, join_rows, take_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.text.token_stream import TokenStream
from tfidf_nb.text.tokenizer import Separator

#: The token count of a batch. Only the distinct n-grams of each batch are merged.
BATCH_TOKENS = 1 << 20


def make_unigram_table(token_count: int) -> Ints:
    """Return the table in which each token is a surface form."""
    return np.arange(token_count, dtype=np.int32)[:, None]


def sort_forms(forms: Ints, token_count: int) -> tuple[Ints, Ints]:
    """Return the sorted distinct rows of `forms`, and the index of each row among them."""
    form_ids = forms[:, 0]
    for column in forms.T[1:]:
        representatives, form_ids = _rank_pairs(form_ids, column + 1, token_count + 1)
    return forms.take(representatives, axis=0), form_ids


def find_ngrams(stream: TokenStream, sizes: range) -> tuple[Ints, Ints, Ints]:
    """Return the table of forms, a start id for each token and size, and each start id's form.

    The form of a start id is -1 if no n-gram of that size starts at the token.
    """
    ids, token_count = stream.ids, len(stream.vocabulary)
    if sizes[-1] == 1:
        return make_unigram_table(token_count), ids[:, None], np.arange(token_count)
    start_ids = np.zeros((len(ids), len(sizes)), np.int32)
    batches = [slice(start, start + BATCH_TOKENS) for start in range(0, len(ids) + 1, BATCH_TOKENS)]
    find_batch = partial(_find_batch_ngrams, stream, sizes, start_ids)
    batch_tables = map_parallel("Finding n-grams", find_batch, batches)
    tables = [_pad_columns(make_unigram_table(token_count * (1 in sizes)), sizes[-1])]
    for batch, table in zip(batches, batch_tables, strict=True):
        batch_ids = start_ids[batch, int(1 in sizes) :]
        batch_ids += (batch_ids > 0) * np.int32(sum(map(len, tables)))
        tables.append(table)
    if 1 in sizes:
        np.add(ids, 1, out=start_ids[:, 0])
    forms, form_ids = sort_forms(np.concatenate(tables), token_count)
    return forms, start_ids, np.append(np.int32(-1), form_ids)


def _find_batch_ngrams(stream: TokenStream, sizes: range, start_ids: Ints, batch: slice) -> Ints:
    """Return the multi-token forms that start in `batch`, and fill `start_ids`, counting from 1."""
    ids, start_ids = stream.ids[batch.start :], start_ids[batch]
    tables: list[Ints] = []
    # Each n-gram is a prefix and one more token, so two ids identify it.
    positions, ngram_ids = np.arange(len(start_ids)), ids[: len(start_ids)]
    for size in range(2, sizes[-1] + 1):
        # The first token is not joined, so an index past the end can wrap around to it.
        last_positions = positions + (batch.start + size - 1)
        separators = stream.separators.take(last_positions, mode="wrap")
        extensible = np.flatnonzero(separators == Separator.SPACE.value)
        positions, prefix_ids = positions.take(extensible), ngram_ids.take(extensible)
        last_ids = ids[size - 1 :].take(positions)
        representatives, ngram_ids = _rank_pairs(prefix_ids, last_ids, len(stream.vocabulary))
        if size in sizes:
            starts = positions.take(representatives)
            table = np.column_stack([ids[shift:].take(starts) for shift in range(size)])
            start_ids[positions, size - sizes[0]] = ngram_ids + (1 + sum(map(len, tables)))
            tables.append(_pad_columns(table, sizes[-1]))
    return np.concatenate(tables)


def _pad_columns(table: Ints, column_count: int) -> Ints:
    padded = np.full((len(table), column_count), -1, np.int32)
    padded[:, : table.shape[1]] = table
    return padded


def _rank_pairs(first: Ints, second: Ints, limit: int) -> tuple[Ints, Ints]:
    keys = np.multiply(first, limit, dtype=np.int64)
    keys += second
    return rank_keys(keys)


def get_last_tokens(forms: Ints) -> Ints:
    """Return the id of each form's last token."""
    last_ids = forms[:, 0]
    for column in forms.T[1:]:
        last_ids = np.where(column >= 0, column, last_ids)
    return last_ids


def join_forms(tokens: Strings, forms: Ints) -> Strings:
    """Return each form as a string, with a space between its tokens."""
    if forms.shape[1] == 1:
        return tokens if len(forms) == len(tokens) else take_strings(tokens, forms[:, 0])
    is_token = forms >= 0
    offsets = compute_row_offsets(sum(is_token.T.view(np.int8), np.zeros(len(forms), np.int8)))
    return join_rows(take_strings(tokens, forms.ravel().compress(is_token.ravel())), offsets, " ")
