"""A CSR matrix type, and the column remapping behind counting, merging and filtering."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_matrix

from tfidf_nb.backend import arrays
from tfidf_nb.backend.arrays import (
    ARENA_SIZE,
    Array,
    Ints,
    Mask,
    compute_row_ids,
    compute_row_offsets,
)
from tfidf_nb.backend.dispatch import should_use_numba
from tfidf_nb.backend.threads import map_parallel
lazy from tfidf_nb.backend.kernels import sums as sum_kernels

BATCH_SIZE = 1 << 17
#: A placeholder for `data` that means that every count is 1.
IMPLICIT_ONES = np.zeros(0, np.int32)


class CSRMatrix(NamedTuple):
    """A CSR matrix, without SciPy's import time and validation."""

    indptr: Ints
    indices: Ints
    data: Array
    column_count: int

    @classmethod
    def from_scipy(cls, matrix: Any) -> CSRMatrix:
        """Return a matrix that shares the entries of a SciPy CSR matrix."""
        return cls(matrix.indptr.astype(np.int64), matrix.indices, matrix.data, matrix.shape[1])

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.indptr) - 1

    def get_entry_slice(self, rows: slice) -> slice:
        """Return the slice of entries that belongs to a slice of `rows`."""
        return slice(self.indptr[rows.start], self.indptr[rows.stop])

    def slice_rows(self, rows: slice) -> CSRMatrix:
        """Return a view of a slice of `rows`."""
        span = self.get_entry_slice(rows)
        offsets = self.indptr[rows.start : rows.stop + 1] - span.start
        return CSRMatrix(offsets, self.indices[span], self.data[span], self.column_count)

    def split_batches(self, expansion: int = 1) -> list[slice]:
        """Split the rows into batches that fit in a CPU cache after growing `expansion` times."""
        return arrays.split_batches(self.indptr, max(BATCH_SIZE // expansion, 1))

    def take_rows(self, rows: Ints) -> CSRMatrix:
        """Return a copy of the selected `rows`."""
        return self.take_entries(*arrays.take_rows(self.indptr, rows))

    def take_entries(self, indptr: Ints, entries: Ints) -> CSRMatrix:
        """Return a matrix of the selected `entries`, divided into rows by `indptr`."""
        columns, data = self.indices.take(entries), self.data.take(entries)
        return CSRMatrix(indptr, columns, data, self.column_count)

    def find_entry_rows(self, entries: Ints) -> Ints:
        """Return the row index of each of `entries`."""
        return self.indptr[1:].searchsorted(entries, "right")

    def find_column_entries(self, columns: Ints) -> Ints:
        """Return the indices of the entries in `columns`; column -1 has none."""
        if len(columns) == 1:
            return np.flatnonzero(self.indices == int(columns[0]))
        is_selected = np.zeros(self.column_count + 1, np.bool_)
        is_selected[columns] = True
        return is_selected[self.indices].nonzero()[0]

    def sum_rows(self) -> Ints:
        """Return the sum of each row of counts."""

        def sum_batch(rows: slice) -> Ints:
            part = self.slice_rows(rows)
            return arrays.reduce_rows(np.add, part.data, part.indptr)

        sums = map_parallel("Counting", sum_batch, self.split_batches())
        return np.concatenate(sums, dtype=np.int64)

    def sum_columns(self) -> tuple[Ints, Ints]:
        """Return each column's total count, and its number of entries."""
        single_row = self._replace(indptr=self.indptr[[0, -1]])
        totals, entries = single_row.sum_groups(np.zeros(1, np.int64), 1)
        return totals[0], entries[0]

    def sum_groups(self, groups: Ints, group_count: int) -> tuple[Ints, Ints]:
        """Return the total counts and the entry counts, as dense group-by-column arrays."""
        if should_use_numba(summed_entries=len(self.indices)):
            sums = np.zeros((group_count, self.column_count, 2), np.int64)
            sum_kernels.sum_by_group(self[:3], groups, sums)
            return sums[:, :, 0], sums[:, :, 1]
        sizes, cell_count = arrays.compute_row_sizes(self.indptr), group_count * self.column_count
        cells = (groups * self.column_count).repeat(sizes) + self.indices
        totals = np.bincount(cells, self.data, cell_count).astype(np.int64)
        shape = group_count, self.column_count
        return totals.reshape(shape), np.bincount(cells, minlength=cell_count).reshape(shape)

    def to_scipy(self) -> csr_matrix[Any]:
        """Return a SciPy matrix that shares these arrays."""
        shape = self.row_count, self.column_count
        return csr_matrix((self.data, self.indices, self.indptr), shape)

    def transpose(self) -> CSRMatrix:
        """Return the transpose, in CSR form."""
        csc = self.to_scipy().tocsc()
        columns = csc.indices.astype(np.int32, copy=False)
        return CSRMatrix(csc.indptr.astype(np.int64), columns, csc.data, self.row_count)


class ColumnMap(NamedTuple):
    """A one-to-many map from source columns to target columns.

    A code is the single target column; or -1, for none; or `-2 - i`, for the columns in row `i`
    of the ragged array `targets`.
    """

    codes: Ints
    offsets: Ints = np.zeros(1, np.int64)
    targets: Ints = np.zeros(0, np.int32)

    def expand_columns(self, ids: Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """Replace each source column in `ids` by its target columns.

        Returns their offsets, the target columns, the positions of those that came from
        `targets`, and their indices in `targets`.
        """
        codes = self.codes.take(ids)
        sizes = (codes >= 0).astype(np.int64)
        multi_target = target_indices = (codes < -1).nonzero()[0]
        if len(multi_target):
            bounds, target_indices = arrays.take_rows(self.offsets, -2 - codes.take(multi_target))
            sizes[multi_target] = arrays.compute_row_sizes(bounds)
        columns = codes.repeat(sizes)
        positions = (columns < -1).nonzero()[0]
        columns[positions] = self.targets.take(target_indices)
        return compute_row_offsets(sizes), columns, positions, target_indices


def filter_entries(matrix: CSRMatrix, mask: Mask) -> CSRMatrix:
    """Keep the entries where `mask` is true."""
    if mask.all():
        return matrix
    entries = mask.nonzero()[0]
    return matrix.take_entries(entries.searchsorted(matrix.indptr), entries)


def select_rows(matrix: CSRMatrix, rows: Ints) -> CSRMatrix:
    """Return the ascending `rows` of `matrix`, without a copy if they are all of its rows."""
    if len(rows) == matrix.row_count:
        return matrix
    return CSRMatrix.from_scipy(matrix.to_scipy()[rows])


def stack_rows(parts: Sequence[CSRMatrix]) -> CSRMatrix:
    """Concatenate the rows of matrices that have the same columns."""
    if len(parts) == 1:
        return parts[0]
    base_offsets = compute_row_offsets(np.array([len(part.indices) for part in parts]))
    offsets = [part.indptr[:-1] + base for part, base in zip(parts, base_offsets, strict=False)]
    indptr = np.concatenate([*offsets, base_offsets[-1:]])
    fields = [[part.indices for part in parts], [part.data for part in parts]]
    columns, values = map_parallel("Counting", np.concatenate, fields)
    return CSRMatrix(indptr, columns, values, parts[0].column_count)


def remap_and_stack(parts: Sequence[tuple[CSRMatrix, ColumnMap]], column_count: int) -> CSRMatrix:
    """Map each part's entries to new columns, sum the duplicates, and stack the parts.

    A part's rows may have unsorted and repeated columns, and its `data` may be `IMPLICIT_ONES`, so
    a stream of token ids is such a matrix too. The result is in canonical CSR form.
    """
    entry_count = sum(len(matrix.indices) for matrix, _ in parts)
    local = threading.local()

    def regroup_numba(matrix: CSRMatrix, mapping: ColumnMap, column_count: int) -> CSRMatrix:
        if not hasattr(local, "scratch"):
            local.scratch = sum_kernels.allocate_scratch(column_count)
            local.arena = np.empty((2, min(entry_count, ARENA_SIZE)), np.int32)
        indptr = np.zeros(len(matrix.indptr), np.int64)
        inputs = matrix[:3], mapping[:], local.scratch
        while not sum_kernels.regroup_rows(*inputs, (indptr, local.arena[0], local.arena[1])):
            local.arena = np.empty((2, max(2 * local.arena.shape[1], ARENA_SIZE)), np.int32)
        (columns, counts), local.arena = np.hsplit(local.arena, indptr[-1:])
        return CSRMatrix(indptr, columns, counts, column_count)

    regroup = regroup_numba if should_use_numba(regrouped_entries=entry_count) else _regroup_numpy
    return stack_rows(map_parallel("Counting", lambda part: regroup(*part, column_count), parts))


def _regroup_numpy(matrix: CSRMatrix, mapping: ColumnMap, column_count: int) -> CSRMatrix:
    expanded_offsets, columns, _, _ = mapping.expand_columns(matrix.indices)
    rows = compute_row_ids(expanded_offsets.take(matrix.indptr))
    counts = matrix.data
    if len(counts):
        counts = counts.repeat(arrays.compute_row_sizes(expanded_offsets))
    return build_count_matrix(rows, columns, counts, (matrix.row_count, column_count))


def build_count_matrix(
    rows: Ints, columns: Ints, counts: Ints, shape: tuple[int, int]
) -> CSRMatrix:
    """Build a matrix from coordinates in any order, summing their `counts` or `IMPLICIT_ONES`."""
    shift = shape[1].bit_length()
    keys = np.left_shift(rows, shift, dtype=np.int64) | columns
    if len(counts):
        keys, order = arrays.sort_with_order(keys)
        cumulative = compute_row_offsets(counts.take(order))
    else:
        keys.sort()
        cumulative = np.arange(len(keys) + 1)
    bounds = np.append(arrays.mark_run_starts(keys).nonzero()[0], len(keys))
    keys, data = keys.take(bounds[:-1]), arrays.compute_row_sizes(cumulative.take(bounds))
    indptr = keys.searchsorted(np.arange(shape[0] + 1) << shift)
    columns = (keys & ((1 << shift) - 1)).astype(np.int32)
    return CSRMatrix(indptr, columns, data.astype(np.int32), shape[1])


def remap_columns(matrix: CSRMatrix, targets: Ints, column_count: int) -> CSRMatrix:
    """Regroup `matrix`, given one target column, or -1, for each of its columns."""
    mapping = ColumnMap(targets.astype(np.int32, copy=False))
    parts = [(matrix.slice_rows(rows), mapping) for rows in matrix.split_batches()]
    return remap_and_stack(parts, column_count)


def remap_columns_if_needed(matrix: CSRMatrix, targets: Ints, column_count: int) -> CSRMatrix:
    """Regroup a canonical `matrix`, or return it if `targets` is the identity."""
    if column_count == matrix.column_count and np.array_equal(targets, np.arange(column_count)):
        return matrix
    return remap_columns(matrix, targets, column_count)


def merge_rows(
    matrix: CSRMatrix, groups: Ints, group_count: int
) -> tuple[CSRMatrix, Callable[[], Ints]]:
    """Sum the rows of each group.

    Also returns a function that computes how many rows contributed to each entry, which may
    take another pass.
    """
    column_count = matrix.column_count
    if group_count * column_count <= max(len(matrix.indices), BATCH_SIZE):
        totals, entries = matrix.sum_groups(groups, group_count)
        cells = entries.ravel().nonzero()[0]
        offsets = cells.searchsorted(np.arange(group_count + 1) * column_count)
        columns = (cells - compute_row_ids(offsets) * column_count).astype(np.int32)
        summed = CSRMatrix(offsets, columns, totals.take(cells).astype(np.int32), column_count)
        return summed, lambda: entries.take(cells)
    if (groups[1:] < groups[:-1]).any():
        matrix = matrix.take_rows(arrays.sort_with_order(groups)[1])
    bounds = compute_row_offsets(np.bincount(groups, minlength=group_count))
    joined, identity = matrix._replace(indptr=matrix.indptr[bounds]), np.arange(column_count)
    summed = remap_columns(joined, identity, column_count)
    ones = joined._replace(data=IMPLICIT_ONES)
    return summed, lambda: remap_columns(ones, identity, column_count).data
