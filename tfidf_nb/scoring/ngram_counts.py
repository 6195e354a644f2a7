"""Count and label the n-grams of a token stream that start with a content word."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tfidf_nb.backend.arrays import Ints, Mask, concatenate_ranges, invert_mapping, rank_keys
from tfidf_nb.backend.sorting import sort_unique
from tfidf_nb.backend.strings import Strings, factorize_strings, join_rows, match_regex
from tfidf_nb.corpus.function_words import mark_function_words
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.text.tokenizer import Separator


class Lexicon(NamedTuple):
    """Arrays that are indexed by token id. Tokens with one stem have equal values."""

    stem_ids: Ints
    #: The stem's vocabulary column if it is a content word, and otherwise -1.
    columns: Ints
    has_letter: Mask


class NgramLevel(NamedTuple):
    """Each occurrence's start and n-gram id; the start of one occurrence, and the count, by id."""

    size: int
    starts: Ints
    ids: Ints
    example_starts: Ints
    counts: Ints

    def count_occurrences(self, token_mask: Mask) -> Ints:
        """Count each n-gram's occurrences that start at a token in `token_mask`."""
        ids = self.ids.compress(token_mask.take(self.starts))
        return np.bincount(ids, minlength=len(self.example_starts))


def get_unigram_index(corpus_index: CorpusIndex) -> CorpusIndex:
    """Return the index of the same documents whose terms are single tokens."""
    if (index := corpus_index.word_index).options.ngrams == 1:
        return index
    word_count = index.options.max_terms and int((~match_regex(index.vocabulary.terms, " ")).sum())
    options = replace(index.options, ngrams=1, max_terms=word_count or None)
    return index.get_or_compute("unigrams", lambda: index.replace_config(index.documents, options))


def get_lexicon(index: CorpusIndex) -> Lexicon:
    """Return the cached lexicon of a unigram `index`."""

    def build_lexicon() -> Lexicon:
        stems, stem_ids = factorize_strings(index.token_stems.stems)
        is_content = np.append(~mark_function_words(index), False).take(index.form_columns)
        # A stop word can share its stem with a content word ("being", "beings"): the majority wins.
        votes = np.where(is_content, 1, -1) * index.row_form_counts.column_sums[0]
        is_content &= np.bincount(stem_ids, votes).take(stem_ids) > 0
        columns = np.full(len(stems), -1)
        columns[stem_ids[is_content]] = index.form_columns[is_content]
        return Lexicon(stem_ids, columns[stem_ids], match_regex(stems, r"\pL")[stem_ids])

    return index.get_or_compute("lexicon", build_lexicon, "lexicon")


class NgramCounter:
    """Counts the n-grams of stems in `rows`. Only the rows that are `is_distinct` add to counts."""

    def __init__(self, index: CorpusIndex, rows: Ints, is_distinct: Mask) -> None:
        self.index, self.lexicon = index, get_lexicon(index)
        self.stream = stream = index.token_store.read_rows(rows, with_spans=False)
        self.is_content = (self.lexicon.columns >= 0).take(stream.ids)
        self.is_counted = is_distinct.repeat(np.diff(stream.offsets))
        #: Whether each token, and the position after the last, may continue an n-gram.
        self.is_joined = np.append(stream.separators == Separator.SPACE.value, False)

    def count_levels(
        self, max_size: int, min_count: int, groups: Ints | None = None, links: Mask | None = None
    ) -> None:
        """Fill `levels`, counting each of the tokens' `groups` separately.

        An n-gram is extended only if it has `min_count`, or if `links` marks the next token.
        """
        self.levels: list[NgramLevel] = []
        stem_ids = self.lexicon.stem_ids.take(self.stream.ids)
        stem_count = np.int64(len(self.lexicon.stem_ids))
        starts = self.is_content.nonzero()[0]
        ids = groups if groups is None else groups.take(starts)
        for size in range(1, max_size + 1):
            last_stems = stem_ids[size - 1 :].take(starts)
            ids = last_stems if ids is None else rank_keys(ids * stem_count + last_stems)[1]
            ids = ids.astype(np.intp)  # NumPy would convert other indices on every use.
            example_starts = np.zeros(ids.max(initial=-1) + 1, np.int64)
            example_starts[ids] = starts
            counted_ids = ids.compress(self.is_counted.take(starts))
            counts = np.bincount(counted_ids, minlength=len(example_starts))
            self.levels.append(NgramLevel(size, starts, ids, example_starts, counts))
            is_extended = self.is_joined[size:].take(starts) & (counts >= min_count).take(ids)
            if links is not None:
                is_extended |= links[size:].take(starts)
            starts, ids = starts.compress(is_extended), ids.compress(is_extended)

    def locate_ngrams(self, ngrams: Ints) -> tuple[Strings, Ints, Ints]:
        """Return each n-gram's most frequent form, and each occurrence's start and n-gram."""
        index, token_ids, spans = self.index, self.stream.ids, []
        indices = np.full(sum(len(level.counts) for level in self.levels), -1)
        indices[ngrams] = np.arange(len(ngrams))  # `ngrams` indexes the concatenated levels.
        for size, starts, ids, _, counts in self.levels:
            matches = (indices[: len(counts)] >= 0).take(ids).nonzero()[0]
            if size == 1:  # A stop word is no occurrence of a word that has the same stem.
                matches = matches[index.form_columns[token_ids[starts[matches]]] >= 0]
            spans.append([starts[matches], np.full(len(matches), size), indices[ids[matches]]])
            indices = indices[len(counts) :]
        starts, sizes, ids = np.concatenate(spans, axis=1)
        # Without a stemmer, all occurrences of an n-gram have one form.
        sample = slice(None) if index.options.stem else invert_mapping(ids, len(ngrams))
        offsets, tokens = concatenate_ranges(starts[sample], sizes[sample])
        forms = join_rows(index.token_stems.normalized_forms.take(token_ids[tokens]), offsets, " ")
        if index.options.stem:
            first, pair_ids = rank_keys(ids * len(forms) + sort_unique(forms)[1])
            first = first[np.lexsort((-np.bincount(pair_ids), ids[first]))]
            forms = forms.take(first[ids[first].searchsorted(np.arange(len(ngrams)))])
        return forms, starts, ids
