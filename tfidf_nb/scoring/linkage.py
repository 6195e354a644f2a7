"""Record linkage on several fields: retrieve candidates, learn weights and combine similarities."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy.optimize import nnls
lazy from scipy.sparse import csr_array, hstack

from tfidf_nb.backend import arrays, progress
from tfidf_nb.backend.arrays import Floats, Ints, Mask, compute_row_sizes, round_for_ties
from tfidf_nb.backend.csr import CSRMatrix, filter_entries, stack_rows
from tfidf_nb.backend.representatives import assign_remaining
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.backend.top_k import find_top_products, select_top_k
from tfidf_nb.documents.fields import Field, combine_codes
from tfidf_nb.scoring.comparators import KEY_WEIGHT, Feature, build_comparator, encode_one_hot
from tfidf_nb.scoring.match_vectors import separate_blocks
from tfidf_nb.text.options import Options
from tfidf_nb.weighting.scheme import Weighting

#: The number of known rows that each query is compared with in full.
CANDIDATE_COUNT = 20
#: Retrieval reads this many postings, divided among the queries, but at least the minimum for each.
TOTAL_POSTINGS, MIN_QUERY_POSTINGS = 500_000_000, 2000
#: The limit on the pairs that are compared again to complete large groups of duplicates.
_MAX_PAIRS = 20_000_000
#: The share of the most varied field's values that a pair's fields need, to identify a row.
_MIN_VARIETY = 0.8
#: How many of the most varied fields are also indexed in pairs.
_PAIRED_FIELD_COUNT = 4
#: Ridge penalties on the learned weights: towards 0 per example, and towards the prior in all.
_ZERO_PENALTY, _PRIOR_PENALTY = 0.02, 10


class Linker:
    """An index of the rows from `known_start` on. Earlier rows, or else all rows, are queries."""

    def __init__(
        self,
        fields: Sequence[Field],
        known_start: int,
        blocks: Ints | None,
        weights: Floats | None,
        options: Options,
        weighting: Weighting,
    ) -> None:
        known = slice(known_start, len(fields[0].codes))
        queries = slice(0, known_start or known.stop)
        build = partial(build_comparator, queries, known, options, weighting)
        comparators = [*map(build, progress.track_progress("Reading columns", fields))]
        self._scorers = [compare_pairs for compare_pairs, _ in comparators]
        is_present = np.column_stack([field.codes >= 0 for field in fields])
        self._query_mask, self._known_mask = is_present[queries], is_present[known]
        self._entropies = np.array([_estimate_entropy(field.codes[known]) for field in fields])
        # A few rows say little about entropy, so there the field with longer values counts more.
        lengths = np.nan_to_num([field.texts.iloc[known].str.len().mean() for field in fields])
        prior = self._entropies + 1 + np.log1p(lengths.clip(max=20)) * 20 / len(self._known_mask)
        self.weights = prior / prior.sum() if weights is None else weights
        self._should_learn = weights is None
        self._entropies[self.weights == 0] = 0
        self._main_field = (prior * (self.weights > 0)).argmax()
        scales = self._compute_scales(self._known_mask)
        self._originals = None  # In a self-join, the first row that equals each row.
        if queries == known:
            keys = [field.codes for field in fields] + ([] if blocks is None else [blocks])
            _, first_rows, inverse, _ = np.unique_all(combine_codes([key + 1 for key in keys]))
            self._originals = first_rows.take(inverse)
            scales[self._originals != np.arange(known.stop)] = 0  # Copies are not indexed.

        features = [
            (left, right, weight * share)
            for (_, field_features), weight in zip(comparators, self.weights, strict=True)
            for left, right, share in field_features
            if weight
        ]
        # A pair of values is selective even if each is common, as in "Smith" and "London".
        varied = np.argsort(-self._entropies, kind="stable")[:_PAIRED_FIELD_COUNT]
        for pair in combinations(varied[self.weights[varied] > 0], 2):
            codes = combine_codes([fields[index].codes for index in pair])
            left, right = encode_one_hot(codes, queries, known)
            features.append((left, right, KEY_WEIGHT * self.weights.take(pair).sum()))

        def index_feature(feature: Feature) -> tuple[Any, CSRMatrix]:
            left, right, weight = feature
            if blocks is not None:
                left, right = separate_blocks([left, right], blocks)[0]
            postings = right.transpose()
            postings.data[:] *= scales.take(postings.indices) * weight**0.5
            return left.to_scipy() * weight**0.5, filter_entries(postings, postings.data > 0)

        parts = map_parallel("Indexing", index_feature, features)
        self._queries = hstack([part[0] for part in parts], "csr")
        self._postings = stack_rows([part[1] for part in parts])

    def _compute_scales(self, is_present: Mask) -> Floats:
        """Return the factor that turns a weighted sum over the present fields into a mean.

        It is reduced if those fields cannot identify a row: if they have clearly fewer
        combinations than the most varied field has values. A shared city alone is then no match.
        """
        required = self._entropies.max() + np.log(_MIN_VARIETY)
        # Entropies of a few rows are unreliable, so there the main field alone is enough.
        required -= is_present[:, self._main_field] * 3 / len(self._known_mask)
        deficits = 2 * (required - is_present @ self._entropies).clip(min=0)
        totals = is_present @ self.weights
        return np.asarray(np.exp(-deficits) / np.where(totals > 0, totals, np.inf))

    def compare_pairs(self, query_ids: Ints, known_ids: Ints) -> Floats:
        """Return the similarities of pairs of rows, with a column for each field."""
        columns = map_parallel("Comparing", lambda call: call(query_ids, known_ids), self._scorers)
        is_present = self._query_mask[query_ids] & self._known_mask[known_ids]
        return np.where(is_present, np.column_stack(columns).clip(0, 1), np.nan)

    def _combine_similarities(self, similarities: Floats) -> Floats:
        sums = np.nan_to_num(similarities) @ self.weights
        return np.asarray(round_for_ties(sums * self._compute_scales(~np.isnan(similarities))))

    def _retrieve_candidates(self, query_ids: Ints, count: int) -> CSRMatrix:
        """Rank known rows by a partial dot product, over each query's most selective terms."""
        queries = CSRMatrix.from_scipy(self._queries[query_ids])
        df = compute_row_sizes(self._postings.indptr)
        budget = max(MIN_QUERY_POSTINGS, TOTAL_POSTINGS // self._queries.shape[0])

        def prune_batch(rows: slice) -> CSRMatrix:
            part = queries.slice_rows(rows)
            costs = df.take(part.indices)
            order = select_top_k(part.indptr, part.data**2 / (costs + 1), len(costs))[1]
            totals = arrays.compute_row_offsets(costs.take(order))
            # The term that crosses the budget is kept only if it is the first with postings.
            starts = totals.take(part.indptr[:-1]).repeat(compute_row_sizes(part.indptr))
            is_kept = np.empty(len(order), np.bool_)
            is_kept[order] = (totals[1:] - starts <= budget) | (totals[:-1] == starts)
            return filter_entries(part, is_kept)

        pruned = stack_rows(map_parallel("Indexing", prune_batch, queries.split_batches()))
        hits = find_top_products(pruned, self._postings, count)
        return hits._replace(indices=hits.to_scipy().sorted_indices().indices)

    def search(self, query_ids: Ints, count: int) -> CSRMatrix:
        """Return up to `count` known rows for each query, in descending order of similarity.

        The first call learns the weights, unless they were given.
        """
        hits = self._retrieve_candidates(query_ids, count)
        rows = arrays.compute_row_ids(hits.indptr)
        similarities = self.compare_pairs(query_ids.take(rows), hits.indices)
        if self._should_learn:
            is_other = (query_ids.take(rows) != hits.indices) | (self._originals is None)
            self._learn_weights(filter_entries(hits, is_other).indptr, similarities[is_other])
            self._should_learn = False
        scores = self._combine_similarities(similarities)
        # A value that agrees breaks a tie with one that is missing.
        penalties = 1e-14 * np.isnan(similarities).sum(axis=1)
        order = select_top_k(hits.indptr, scores - penalties, count)[1]
        hits = hits._replace(indices=hits.indices.take(order), data=scores.take(order))
        return filter_entries(hits, hits.data > 0)

    def group_rows(self, min_similarity: float) -> tuple[Ints, Floats]:
        """Return each row's representative in a self-join, and their similarity."""
        originals, size = np.asarray(self._originals), len(self._known_mask)
        rows, count, edges = np.unique(originals), CANDIDATE_COUNT, csr_array((size, size))
        while len(rows) and (count == CANDIDATE_COUNT or len(rows) * count < _MAX_PAIRS):
            hits = self.search(rows, count)
            hits = filter_entries(hits, hits.data >= round_for_ties(min_similarity))
            pairs = rows.take(arrays.compute_row_ids(hits.indptr)), hits.indices
            edges = edges.maximum(csr_array((hits.data, pairs), edges.shape))
            # If most of a row's candidates are neighbors, it may have more.
            rows, count = rows[compute_row_sizes(hits.indptr) > 0.8 * count], 4 * count
        graph = CSRMatrix.from_scipy(edges.maximum(edges.T).tocsr())
        assignments, similarities = np.full(size, -1), np.zeros(size)
        # A row without the main field must not represent, and so join, rows that differ.
        priorities = self._known_mask[:, self._main_field].astype(np.float64)
        copy_counts = np.bincount(originals, minlength=size)
        assign_remaining(graph, copy_counts, assignments, similarities, priorities)
        # A row with too few values to match itself is not a duplicate of its copies either.
        originals = np.where(compute_row_sizes(graph.indptr)[originals], originals, np.arange(size))
        return assignments.take(originals), similarities.take(originals)

    def _learn_weights(self, offsets: Ints, similarities: Floats) -> None:
        """Fit weights that separate each query's likely matches from its next three candidates.

        The widest gap among a query's scores is taken as the boundary between the two, and the
        half of the queries with the widest gaps train a nonnegative ridge regression.
        """
        prior = self.weights
        # A likely match must agree on enough to identify a row, unlike two rows of one city.
        min_evidence = 0.95 * np.log(len(self._known_mask))
        is_plausible = np.nan_to_num(similarities) @ self._entropies >= min_evidence
        for _ in range(2):
            scores = self._combine_similarities(similarities)
            order = select_top_k(offsets, scores, len(scores))[1]
            gaps = -np.diff(scores.take(order), append=0)
            ends = offsets[1:].repeat(compute_row_sizes(offsets))
            gaps[(np.arange(len(gaps)) + 3 >= ends) | ~is_plausible.take(order)] = 0
            boundaries = select_top_k(offsets, gaps, 1)[1]
            if not len(boundaries := boundaries[gaps[boundaries] > 0]):
                return
            boundaries = boundaries[gaps[boundaries] >= np.median(gaps[boundaries])]
            examples = similarities[order[boundaries[:, None] + np.arange(4)]]
            margins = np.nan_to_num(examples[:, :1] - examples[:, 1:]).reshape(-1, len(prior))
            ridge = np.sqrt(_ZERO_PENALTY * len(margins) + _PRIOR_PENALTY)
            design = np.vstack([margins, ridge * np.eye(len(prior))])
            target = np.append(np.ones(len(margins)), _PRIOR_PENALTY / ridge * prior)
            weights = nnls(design, target)[0]
            self.weights = weights / weights.sum()


def needs_linker(fields: Mapping[Any, Field]) -> bool:
    """Return False for at most one field of text, which has an exact search."""
    return len(fields) > 1 or any(field.numbers is not None for field in fields.values())


def attach_weights(table: pd.DataFrame, fields: Mapping[Any, Field], linker: Linker | None) -> None:
    """Record the weights of `fields`, if there are any, in `table.attrs`."""
    if fields:
        weights = linker.weights.tolist() if linker else [1 / len(fields)] * len(fields)
        table.attrs["weights"] = dict(zip(fields, weights, strict=True))


def _estimate_entropy(codes: Ints) -> float:
    """Return the entropy of `codes` in nats, extrapolated to the rows where they are missing."""
    counts = np.unique_counts(codes[codes >= 0]).counts
    if (total := int(counts.sum())) < 2:
        return total * float(np.log(len(codes)))
    entropy = counts @ np.log(total / counts) / total
    return float(entropy * np.log(len(codes)) / np.log(total))
