"""Resolve vocabulary terms, phrases and wildcards to the token ids that they match."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import Ints, Mask, sort_with_order
from tfidf_nb.backend.sequences import SequenceTable
from tfidf_nb.backend.strings import (
    Strings,
    find_indices,
    find_prefix_range,
    to_arrow_strings,
    to_numpy_mask,
)
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.text.ngrams import make_unigram_table
from tfidf_nb.text.parsing import Phrase
from tfidf_nb.text.tokenizer import Separator

NO_IDS = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Pattern:
    """What `find_occurrences` matches: vocabulary terms, phrases, or both."""

    corpus_index: CorpusIndex
    #: Indices of terms in the corpus's vocabulary. The index -1 matches nothing.
    columns: Ints
    phrases: tuple[Phrase, ...] = ()
    #: For each phrase and each position in it, the corpus's token ids that match, ascending.
    token_ids: Sequence[list[Ints]] = ()
    #: The term that each phrase counts towards. If None, a match reports its phrase's index, and
    #: overlapping matches count once.
    phrase_terms: Ints | None = None

    @property
    def has_punctuation(self) -> bool:
        """Whether a match depends on the punctuation in the text."""
        return any(any(phrase.marks or ()) for phrase in self.phrases)

    @property
    def has_ngram_columns(self) -> bool:
        """Whether it has `columns` that may be n-grams, of tokens or of characters."""
        options = self.corpus_index.options
        return len(self.columns) > 0 and bool(options.ngrams != 1 or options.characters)

    @cached_property
    def column_mask(self) -> Mask:
        """The mask of `columns` in the vocabulary, followed by False."""
        mask = np.zeros(len(self.corpus_index.vocabulary.terms) + 1, np.bool_)
        mask[self.columns[self.columns >= 0]] = True
        return mask

    @cached_property
    def sequences(self) -> tuple[SequenceTable, Ints]:
        """A sequence for each phrase and then for each token of `columns`, and its term."""
        tokens = terms = NO_IDS
        if len(self.columns) and not self.has_ngram_columns:
            tokens = self.column_mask.take(self.corpus_index.form_columns).nonzero()[0]
            terms = self.corpus_index.form_columns.take(tokens)
        steps, max_separators, ones = list[Ints](), [], np.ones(len(tokens), np.int64)
        for phrase, token_ids in zip(self.phrases, self.token_ids, strict=True):
            steps += [NO_IDS] * len(token_ids) if phrase.is_unspaced else token_ids
            marks = (
                phrase.marks if phrase.marks and not phrase.is_unspaced else [None] * len(token_ids)
            )
            max_separators += [Separator.SPACE if m == "" else Separator.PUNCTUATION for m in marks]
        table = SequenceTable.from_steps(
            np.append(np.fromiter(map(len, self.token_ids), np.int64), ones),
            np.append(np.fromiter(map(len, steps), np.int64), ones),
            np.concatenate([*steps, tokens]),
            np.append(max_separators, ones).astype(np.uint8),
        )
        if (phrase_terms := self.phrase_terms) is None:
            phrase_terms = np.arange(len(self.phrases))
        return table, np.append(phrase_terms, terms)

    def select_phrases(self, mask: Mask) -> Pattern:
        """Return the pattern with only the phrases in `mask`."""
        return replace(
            self,
            phrases=tuple(compress(self.phrases, mask)),
            token_ids=list(compress(self.token_ids, mask)),
            phrase_terms=None if self.phrase_terms is None else self.phrase_terms[mask],
        )

    def build_token_mask(self, *token_ids: Ints) -> Mask:
        """Return the mask over the corpus's tokens that is true at all `token_ids`."""
        mask = np.zeros(len(self.corpus_index.row_form_counts.tokens), np.bool_)
        mask[np.concatenate(token_ids)] = True
        return mask

    def find_rarest_step(self, token_ids: list[Ints]) -> Ints:
        """Return the one of a phrase's `token_ids` that has the fewest occurrences."""
        totals = self.corpus_index.row_form_counts.column_sums[0]
        return min(token_ids, key=lambda ids: totals[self.corpus_index.unigram_forms[ids]].sum())


def compile_phrases(
    corpus_index: CorpusIndex, phrases: tuple[Phrase, ...], *, include_excluded: bool = False
) -> Pattern:
    """Return the pattern that matches any of `phrases`.

    A wildcard is compared with normalized forms, and any other token by its stem. A lone wildcard
    does not match stop words or excluded numbers, unless `include_excluded` is true.
    """
    analyzer, tokens = corpus_index.analyzer, corpus_index.row_form_counts.tokens
    steps = [
        [f"*{p.characters[0]}*", f"*{p.characters[-1]}*"] if p.is_unspaced else p.tokens
        for p in phrases
    ]
    query = analyzer.stem_tokens(to_arrow_strings([token for step in steps for token in step]))
    forms, stems = corpus_index.token_stems
    matches = _match_literals(stems, query.stems, stems is tokens)
    for index, form in enumerate(query.normalized_forms.to_pylist()):
        if "*" in form:
            matches[index] = _match_wildcard(forms, form, forms is tokens)
    remaining = iter(matches)
    token_ids = [list(islice(remaining, len(step))) for step in steps]
    wildcards = [
        ids for ids, p in zip(token_ids, phrases, strict=True) if len(ids) == 1 and not p.is_literal
    ]
    if wildcards and not include_excluded:
        matched = np.concatenate([ids for [ids] in wildcards])
        is_excluded = np.zeros(len(tokens), np.bool_)
        for mask in analyzer.mark_excluded_forms(
            tokens.take(matched), make_unigram_table(len(matched))
        ).values():
            is_excluded[matched[mask]] = True
        for ids in wildcards:
            ids[0] = ids[0][~is_excluded[ids[0]]]
    return Pattern(corpus_index, NO_IDS, phrases, token_ids)


def _match_literals(values: Strings, literals: Strings, is_sorted: bool) -> list[Ints]:
    """Return, for each of `literals`, the indices of the `values` that equal it."""
    if is_sorted:
        bounds = (pc.search_sorted(values, literals, side=side) for side in ("left", "right"))
        return list(map(np.arange, *(bound.to_pylist() for bound in bounds), strict=True))
    literal_ids = find_indices(values, literals)
    matched = (literal_ids >= 0).nonzero()[0]
    sorted_ids, order = sort_with_order(literal_ids[matched])
    groups = np.split(matched[order], sorted_ids.searchsorted(np.arange(1, len(literals))))
    return [groups[index] for index in find_indices(literals, literals).tolist()]


def _match_wildcard(values: Strings, wildcard: str, is_sorted: bool) -> Ints:
    """Return the indices of the `values` that match `wildcard`."""
    low, high, (prefix, _, suffix) = 0, len(values), wildcard.partition("*")
    if is_sorted:
        low, high = find_prefix_range(values, prefix)
        if not suffix:
            return np.arange(low, high)
    like_pattern = re.sub(r"[%_\\]", r"\\\g<0>", wildcard).replace("*", "%")
    return to_numpy_mask(pc.match_like(values[low:high], like_pattern)).nonzero()[0] + low
