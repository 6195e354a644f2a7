"""Select the words and phrases that name each cluster of a graph's nodes."""

from dataclasses import replace
from itertools import pairwise, takewhile
from operator import eq

import numpy as np

from tfidf_nb.backend.arrays import Floats, Ints, Mask, compute_row_ids
from tfidf_nb.backend.strings import match_regex, take_strings
from tfidf_nb.backend.top_k import select_top_k
from tfidf_nb.clustering.clusters import build_membership
from tfidf_nb.clustering.neighbor_graph import NeighborGraph, compute_smooth_idf, score_sublinear
from tfidf_nb.corpus.function_words import mark_function_words
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.documents.documents import Documents
from tfidf_nb.stats.contingency import Contingency, compute_g2

# A name has more than the minimum only while it covers too few nodes.
_MIN_TERMS_IN_NAME, _MAX_TERMS_IN_NAME, _MIN_NAME_COVERAGE = 3, 5, 0.6
# The number of key terms from which a cluster's name is chosen.
_CANDIDATE_COUNT = 20
# A term in a smaller share of the cluster's nodes is penalized.
_MIN_COVERAGE = 0.1
# A term's score grows by this factor times the share of its nodes that the name does not yet cover.
_NOVELTY_BONUS = 3
# A phrase replaces a word if it is in this share, and this number, of the nodes with the word.
_MIN_PHRASE_SHARE, _MIN_PHRASE_COUNT = 0.6, 4
# Phrases are counted in a sample of the nodes that has about this many tokens.
_PHRASE_SAMPLE_TOKENS = 200_000
# The function words that may end a phrase, as in "top up".
_PARTICLES = frozenset({"up", "out", "off", "down"})


class PhraseSample:
    """The phrases of two or three words in a sample of a graph's nodes."""

    def __init__(self, corpus_index: CorpusIndex, nodes: Ints) -> None:
        """Count the phrases of `corpus_index`, in which `nodes` has each document's node."""
        lengths = np.zeros(nodes.max() + 2, np.int64)
        np.maximum.at(lengths, nodes, corpus_index.lengths)
        self._node_count = int(lengths[:-1].cumsum().searchsorted(_PHRASE_SAMPLE_TOKENS, "right"))
        self._presence, options = None, corpus_index.options
        has_word_terms = options.ngram_sizes[-1] == 1 and not options.characters
        if self._node_count < _MIN_PHRASE_COUNT or not has_word_terms:
            return
        sample = np.flatnonzero((nodes >= 0) & (nodes < self._node_count))
        rows, documents = corpus_index.documents.get_document_rows(sample)
        index = CorpusIndex(
            Documents.from_input(corpus_index.documents.rows.take(rows), unique=False),
            replace(options, ngrams=(2, 3), stop_words=None, min_df=1, max_df=1.0, max_terms=None),
        )
        if corpus_index.token_store.has_word_analyzer and index.term_stats.df.any():
            self._terms = index.vocabulary.terms
            self._presence = (build_membership(nodes.take(documents)) @ index.counts.to_scipy()) > 0

    def find_phrases(self, members: Ints) -> list[tuple[str, float]]:
        """Return the most frequent phrases of the nodes `members`, each with its share of them."""
        if self._presence is None:
            return []
        members = members[members < self._node_count]
        columns, counts = np.unique(self._presence[members].indices, return_counts=True)
        top = np.argsort(-counts, kind="stable")[: min(100, (counts >= _MIN_PHRASE_COUNT).sum())]
        shares = (counts[top] / len(members)).tolist()
        return list(zip(take_strings(self._terms, columns[top]).to_pylist(), shares, strict=True))


def select_name_terms(
    corpus_index: CorpusIndex, graph: NeighborGraph, codes: Ints, phrases: PhraseSample
) -> list[tuple[str, ...]]:
    """Return the terms that name each cluster in `codes`, which has a code for each node."""
    terms, is_function_word = corpus_index.vocabulary.terms, mark_function_words(corpus_index)
    function_words = {word.lower() for word in terms.filter(is_function_word).to_pylist()}
    function_words |= corpus_index.options.stop_list
    presence = graph.counts.to_scipy().astype(np.bool_)
    offsets, columns, scores = _rank_terms(corpus_index, graph, codes)
    labels = take_strings(terms, columns).to_pylist()

    def is_complete(phrase: str) -> bool:
        words = phrase.lower().split()
        has_valid_end = words[-1] not in function_words or words[-1] in _PARTICLES
        return words[0] not in function_words and has_valid_end

    names: list[tuple[str, ...]] = []
    for code, (start, end) in enumerate(pairwise(offsets)):
        members = np.flatnonzero(codes == code)
        contains = presence[members][:, columns[start:end]].toarray()
        member_phrases = [pair for pair in phrases.find_phrases(members) if is_complete(pair[0])]
        candidates = labels[start:end], scores[start:end], contains
        names.append(_select_terms(*candidates, member_phrases, set(map(frozenset, names))))
    return names


def _rank_terms(
    corpus_index: CorpusIndex, graph: NeighborGraph, codes: Ints
) -> tuple[Ints, Ints, Floats]:
    """Return offsets by cluster, and the columns and scores of its key terms, ranked by G²."""
    terms, counts = corpus_index.vocabulary.terms, graph.counts
    idf = compute_smooth_idf(np.bincount(counts.indices), counts.row_count)
    features = score_sublinear(counts, idf)
    # Nodes with code -1 form a last group, which is only a reference.
    groups = np.where(codes < 0, codes.max() + 1, codes)
    membership, vectors = build_membership(groups), features.to_scipy()
    totals = (membership @ vectors).sorted_indices()
    df = (membership @ (vectors > 0)).sorted_indices()
    target_totals, group_ids = totals.data, compute_row_ids(totals.indptr)
    group_totals = np.bincount(group_ids, target_totals).take(group_ids)
    reference_totals = np.bincount(totals.indices, target_totals)[totals.indices] - target_totals
    remainders = np.maximum(target_totals.sum() - group_totals, 0)
    # Break ties by total score, as G² is 0 for every term if there is only one cluster.
    scores = compute_g2(Contingency(target_totals, group_totals, reference_totals, remainders))
    scores += target_totals / 1000
    coverage = df.data / np.bincount(groups).take(group_ids)
    scores *= np.where(scores > 0, np.minimum(coverage / _MIN_COVERAGE, 1) ** 4, 1)
    # Function words and numbers are candidates only in a cluster with no other terms.
    is_word = match_regex(terms, r"[\pL\p{So}]") & ~match_regex(terms, r"^\d+(st|nd|rd|th|d|'?s)$")
    is_informative = (is_word & ~mark_function_words(corpus_index)).take(totals.indices)
    has_informative = np.bincount(group_ids, is_informative).take(group_ids) > 0
    entries = np.flatnonzero(is_informative | ~has_informative)
    scores = scores.take(entries).round(9)
    offsets, top = select_top_k(entries.searchsorted(totals.indptr), scores, _CANDIDATE_COUNT)
    return offsets[: codes.max() + 2], totals.indices.take(entries.take(top)), scores.take(top)


def _select_terms(
    terms: list[str],
    scores: Floats,
    contains: Mask,
    phrases: list[tuple[str, float]],
    used_names: set[frozenset[str]],
) -> tuple[str, ...]:
    """Select greedily from `terms`, preferring those in nodes that no selected term covers.

    `contains` is a nodes × terms mask. A term is replaced by the longest of `phrases` that
    accounts for most of its nodes.
    """
    selected: list[str] = []
    remaining, is_covered = list(range(len(terms))), np.zeros(len(contains), np.bool_)
    while remaining and len(selected) < _MAX_TERMS_IN_NAME:
        if len(selected) >= _MIN_TERMS_IN_NAME and is_covered.mean() >= _MIN_NAME_COVERAGE:
            break
        unused = [index for index in remaining if {*selected, terms[index]} not in used_names]
        candidates = unused or remaining
        novelty = contains[~is_covered].sum(axis=0) / contains.sum(axis=0)
        best = candidates[(scores + abs(scores) * _NOVELTY_BONUS * novelty)[candidates].argmax()]
        is_covered |= contains[:, best]
        min_share = _MIN_PHRASE_SHARE * contains[:, best].mean()
        extensions = [
            phrase
            for phrase, share in phrases
            if share >= min_share
            and _shares_word(phrase, terms[best])
            and not _shares_word(phrase, " ".join(selected))
        ]
        selected.append(max(extensions, key=lambda phrase: phrase.count(" "), default=terms[best]))
        remaining.remove(best)
        remaining = [index for index in remaining if not _shares_word(terms[index], selected[-1])]
    return tuple(selected)


def _shares_word(left: str, right: str) -> bool:
    """Return whether two terms have a word in common, or variants such as "dog" and "dogs"."""

    def is_variant(a: str, b: str) -> bool:
        prefix_length = sum(1 for _ in takewhile(bool, map(eq, a, b, strict=False)))
        suffix_length = max(len(a), len(b)) - prefix_length
        has_common_stem = prefix_length >= 5 or prefix_length == min(len(a), len(b)) >= 3
        return a == b or (has_common_stem and suffix_length <= 3)

    left_words = [word.removesuffix("'s") for word in left.lower().split()]
    right_words = [word.removesuffix("'s") for word in right.lower().split()]
    return any(a[:3] == b[:3] and is_variant(a, b) for a in left_words for b in right_words)
