"""Select the stems that become terms, and their labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tfidf_nb.backend.arrays import Ints, Mask, mark_run_starts, rank_keys, sort_with_order
from tfidf_nb.backend.csr import CSRMatrix, remap_columns_if_needed
from tfidf_nb.backend.sorting import sort_unique
from tfidf_nb.backend.strings import Strings, find_indices, find_sorted_indices
from tfidf_nb.text.options import Options
from tfidf_nb.text.stemming import FormStems
from tfidf_nb.text.surface_forms import FormCounts


def _sum_by_id(ids: Ints, values: Ints, size: int) -> Ints:
    return np.bincount(ids + 1, values, size + 1)[1:].astype(np.int64)


class TermStats(NamedTuple):
    """Each stem's df and each normalized form's total count: the input of pruning and labelling."""

    stems: Strings
    df: Ints
    normalized_forms: Strings
    stem_ids: Ints
    form_totals: Ints

    @classmethod
    def from_form_counts(
        cls, form_counts: FormCounts, form_stems: FormStems
    ) -> tuple[TermStats, CSRMatrix, Ints]:
        """Compute the statistics from the counts of surface forms.

        Also returns the count matrix, in which forms with the same stem are summed, and each
        column's stem id, or -1.
        """
        forms, stems, normalized_ids, column_stems, _ = form_stems
        included = normalized_ids >= 0
        counts, (totals, df) = form_counts.counts, form_counts.column_sums
        if form_stems.is_identity:
            if not included.all():
                totals, df = totals[included], df[included]
            return cls(stems, df, forms, np.arange(len(stems)), totals), counts, column_stems
        form_totals = _sum_by_id(normalized_ids, totals, len(forms))
        counts = remap_columns_if_needed(counts, column_stems, len(stems))
        df, column_stems = counts.sum_columns()[1], np.arange(len(stems))
        stem_ids = np.empty(len(forms), np.int64)
        stem_ids[normalized_ids[included]] = form_stems.stem_ids[included]
        return cls(stems, df, forms, stem_ids, form_totals), counts, column_stems

    @classmethod
    def merge_parts(cls, parts: Sequence[TermStats]) -> TermStats:
        """Combine the statistics of disjoint sets of documents."""
        stems, merged_ids = sort_unique(pa.concat_arrays([part.stems for part in parts]))
        forms, ids = sort_unique(pa.concat_arrays([part.normalized_forms for part in parts]))
        id_maps = np.split(merged_ids, np.cumsum([len(part.stems) for part in parts]))
        stem_ids = np.empty(len(forms), np.int64)
        renumbered = [id_map[part.stem_ids] for id_map, part in zip(id_maps, parts, strict=False)]
        stem_ids[ids] = np.concatenate(renumbered)
        df = _sum_by_id(merged_ids, np.concatenate([part.df for part in parts]), len(stems))
        totals = np.concatenate([part.form_totals for part in parts])
        return cls(stems, df, forms, stem_ids, _sum_by_id(ids, totals, len(forms)))


def compute_df_limits(options: Options, document_count: int) -> tuple[int, int]:
    """Return `min_df` and `max_df` as document counts."""
    min_count, max_count = options.min_df, options.max_df
    if isinstance(min_count, float):
        min_count = math.ceil(Fraction(str(min_count)) * document_count)
    if isinstance(max_count, float):
        max_count = math.floor(Fraction(str(max_count)) * document_count)
    return min_count, max_count


@dataclass(frozen=True, eq=False)
class TermIndex:
    """The mapping from stems to a corpus's terms, for finding them in other text."""

    terms: Strings
    #: The sorted stems, and the term id of each, followed by -1.
    stems: Strings
    term_ids: Ints

    def select_terms(self, term_mask: Mask) -> TermIndex:
        """Keep the stems of the terms in `term_mask`, which ends with an additional False."""
        kept = term_mask[self.term_ids].nonzero()[0]
        term_ids = np.append(self.term_ids.take(kept), self.term_ids[-1:])
        return TermIndex(self.terms, self.stems.take(kept), term_ids)

    def lookup_stems(self, stems: Strings) -> Ints:
        """Return the term id of each of `stems`, which need not be sorted, or -1."""
        if 10 * len(stems) > len(self.stems):
            return self.term_ids.take(find_indices(stems, self.stems))
        return self.term_ids.take(find_sorted_indices(self.stems, stems))

    def lookup_forms(self, form_stems: FormStems) -> Ints:
        """Return the term id of each surface form, or -1."""
        term_ids = self.term_ids.take(find_sorted_indices(self.stems, form_stems.stems))
        return np.concatenate([term_ids, self.term_ids[-1:]]).take(form_stems.stem_ids)

    @cached_property
    def hashed(self) -> TermIndex:
        """A copy that takes longer to build, and less time for each small lookup."""
        return _HashedTermIndex(self.terms, self.stems, self.term_ids)


class _HashedTermIndex(TermIndex):
    @cached_property
    def _ids_by_stem(self) -> dict[str, int]:
        return dict(zip(self.stems.to_pylist(), self.term_ids.tolist(), strict=False))

    def lookup_stems(self, stems: Strings) -> Ints:
        return np.array([self._ids_by_stem.get(stem, -1) for stem in stems.to_pylist()], np.int32)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms, in the code-point order of their labels, and the statistics of all stems."""

    stats: TermStats
    terms: Strings
    df: Ints
    totals: Ints
    #: For each stem in `stats`, its term id or -1; a final -1 is the entry of stem id -1.
    term_ids: Ints
    #: The number of documents that are not blank.
    document_count: int

    @classmethod
    def prune_stems(cls, stats: TermStats, options: Options, document_count: int) -> Vocabulary:
        """Prune the stems. `document_count` excludes blank documents."""
        stems, df, forms, stem_ids, totals = stats
        is_stemmed = options.stem is not None
        stem_totals = _sum_by_id(stem_ids, totals, len(stems)) if is_stemmed else totals
        min_count, max_count = compute_df_limits(options, document_count)
        is_frequent = df >= max(min_count, 1)
        kept = is_frequent & (df <= max_count)
        if not kept.any():
            name, advice = ("max_df", "Raise") if is_frequent.any() else ("min_df", "Lower")
            raise ValueError(
                f"{options.format_option(name)} leaves no terms: each is in {df[df > 0].min()} to "
                f"{df.max()} of the {document_count} documents, and min_df and max_df together "
                f"require {min_count} to {max_count}. {advice} {name}."
            )
        kept_ids = labels = kept.nonzero()[0]
        if is_stemmed:
            labels = np.sort(_select_labels(stem_ids, totals).take(kept_ids))
            kept_ids = stem_ids.take(labels)
        if options.max_terms is not None and options.max_terms < len(kept_ids):
            deficits = stem_totals.max() - stem_totals.take(kept_ids)
            top_indices = np.sort(sort_with_order(deficits)[1][: options.max_terms])
            kept_ids, labels = kept_ids.take(top_indices), labels.take(top_indices)
        term_ids = np.full(len(stems) + 1, -1, np.int32)
        term_ids[kept_ids] = np.arange(len(kept_ids))
        terms = forms if len(labels) == len(forms) else forms.take(labels)
        return cls(stats, terms, df[kept_ids], stem_totals[kept_ids], term_ids, document_count)

    @cached_property
    def term_index(self) -> TermIndex:
        """The terms and their stems, excluding the pruned ones."""
        kept = self.term_ids[:-1] >= 0
        stems = self.stats.stems if kept.all() else self.stats.stems.filter(kept)
        return TermIndex(self.terms, stems, self.term_ids.compress(np.append(kept, True)))

    def list_normalized_forms(self, term: int) -> list[tuple[str, int]]:
        """Return the normalized forms of `term` with their counts, most frequent first."""
        _, _, forms, stem_ids, totals = self.stats
        indices = ((self.term_ids.take(stem_ids) == term) & (totals > 0)).nonzero()[0]
        indices = indices[np.argsort(-totals[indices], kind="stable")]
        return list(zip(forms.take(indices).to_pylist(), totals[indices].tolist(), strict=True))


def _select_labels(stem_ids: Ints, totals: Ints) -> Ints:
    """Return each stem's most frequent normalized form; ties go to the first."""
    frequency_ranks = rank_keys(totals.max() - totals)[1]
    order = sort_with_order(stem_ids * (int(frequency_ranks.max()) + 1) + frequency_ranks)[1]
    return order.compress(mark_run_starts(stem_ids.take(order)))
