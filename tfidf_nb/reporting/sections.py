"""The contents of a report's sections, as values for its templates."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tfidf_nb.analysis.similar import build_neighbors_table
from tfidf_nb.analysis.topic_model import OTHER
from tfidf_nb.backend.arrays import Floats, Ints
from tfidf_nb.corpus.lookup import get_vocabulary_term
from tfidf_nb.display.derivation import Derivation, build_derivation
from tfidf_nb.display.formatting import format_short_label, mark_ties
from tfidf_nb.display.groups import build_ordered_groups
from tfidf_nb.display.selection import select_documents
from tfidf_nb.documents.grouping import TopicAssigner, is_topic_table
from tfidf_nb.documents.texts import is_missing
from tfidf_nb.reporting.document_names import DocumentNames
from tfidf_nb.reporting.key_terms import LIST_LENGTH, TermList, TermLister
from tfidf_nb.reporting.measure import Measure
from tfidf_nb.reporting.quotations import Quotation, select_quotations
from tfidf_nb.reporting.timeline import Timeline
from tfidf_nb.reporting.trends import compute_group_trends, find_term_trends
from tfidf_nb.scoring.scored import ScoredCorpus, get_scores
from tfidf_nb.scoring.term_scores import TermScores
from tfidf_nb.weighting.scheme import NAMED_WEIGHTINGS

_MAX_GROUPS, _MAX_GROUP_TRENDS, _MAX_SHARED_TERMS = 100, 24, 4
#: With `documents=None`, a corpus of up to this many documents gets a card for each.
_MAX_DEFAULT_DOCUMENTS = 30
_MIXED = " (mixed)"


class Card(NamedTuple):
    """A titled list of terms, with each term's quotations keyed by its column."""

    title: str
    #: A group's row count, a document's token count, or 0 for the frequent terms.
    size: int
    term_list: TermList
    quotations: dict[int, list[Quotation]]
    metadata: str = ""
    #: The names and row counts of a mixed topic's subtopics, from the largest.
    subtopics: tuple[tuple[Any, int], ...] = ()


class Neighbor(NamedTuple):
    """The positions of a document and of its nearest neighbor, and the terms that they share."""

    document: int
    nearest: int
    similarity: float
    is_tied: bool
    shared_terms: list[str]


class GroupsSection:
    """A card for each displayed group, in order, and the trends of the largest groups.

    If `groups` is None, they are the documents made by `by=`, and have no trends.
    """

    def __init__(
        self, lister: TermLister, groups: Any, quotes: int, timelines: Sequence[Timeline | None]
    ) -> None:
        corpus_index, documents = lister.corpus_index, lister.corpus_index.documents
        codes, labels, titles, sizes = build_ordered_groups(corpus_index, groups)
        by_size = np.argsort(-sizes, kind="stable")
        displayed = np.sort(by_size[:_MAX_GROUPS]).tolist()
        row_counts = np.bincount(documents.broadcast_to_rows(np.arange(len(codes))))
        subtopics = pd.Series(index=range(len(codes)), dtype="str")
        if isinstance(groups, TopicAssigner):
            subtopics = groups.assign_documents(documents)["subtopic"]
        self.cards: list[Card] = []
        for i, terms in zip(displayed, lister.list_key_terms(codes, displayed), strict=True):
            counts = subtopics[codes == i].repeat(row_counts[codes == i]).value_counts()
            if parts := tuple(counts[counts > 0].items()):
                titles[i] = format_short_label(labels[i].removesuffix(_MIXED)) + _MIXED
            quotations = select_quotations(corpus_index, np.flatnonzero(codes == i), terms, quotes)
            self.cards.append(Card(titles[i], int(sizes[i]), terms, quotations, subtopics=parts))

        card_ids = pd.Index(displayed).get_indexer(codes)
        #: The index into `cards` of each observation, or -1.
        self.codes = documents.broadcast_to_rows(card_ids) if groups is None else card_ids
        self.label_by_title = dict(zip(titles, labels, strict=True))
        self.group_count = len(sizes)
        #: The number of omitted groups that are as large as the smallest displayed one.
        self.tied_count = int(np.sum(sizes[by_size[_MAX_GROUPS:]] == sizes[displayed].min()))
        #: The title for documents with a missing label, if there are any.
        self.ungrouped_title = titles[-1] if is_missing(labels[-1]) else None
        are_topics = isinstance(groups, TopicAssigner) or is_topic_table(groups)
        #: The title of the documents that fit no topic, if the groups are topics.
        self.outlier_title = OTHER if are_topics else None

        has_text = np.bincount(codes, corpus_index.lengths) > 0
        self.is_comparable = has_text.sum() > 1
        has_trends, members = groups is not None and self.is_comparable, []
        for i in displayed:
            is_charted = i in by_size[:_MAX_GROUP_TRENDS] or titles[i] == OTHER
            if has_trends and is_charted and has_text[i] and not is_missing(labels[i]):
                members.append((titles[i], codes == i))
        self.trends, self.latest_trends = (
            compute_group_trends(timeline, members) if timeline else [] for timeline in timelines
        )


class ReportContents:
    """All that a report shows except its findings. The attributes are the templates' variables."""

    def __init__(
        self,
        scored: ScoredCorpus,
        groups: Any,
        over: Any,
        measure: Any,
        keep: Any,
        quotes: int,
        documents: Any,
    ) -> None:
        self.corpus_index = corpus_index = scored.corpus_index
        self.quotes, self.row_count = quotes, len(corpus_index.row_form_counts.lengths)
        self.lister = lister = TermLister(corpus_index, has_groups=groups is not None)
        self.names = DocumentNames(corpus_index, keep, labels_requested=documents is not None)
        self.measure = None if measure is None else Measure(lister, measure)

        self.timeline = timeline = None if over is None else Timeline(lister, over)
        #: The timeline, if it has enough bins to show a change.
        self.charted = timeline if timeline and len(timeline.reliable_bins) > 1 else None
        self.latest = self.charted and self.charted.select_latest()
        self.term_trends = list(find_term_trends(self.charted)) if self.charted else []

        self.groups = None
        if groups is not None or lister.documents_are_groups:
            self.groups = GroupsSection(lister, groups, quotes, (self.charted, self.latest))
        self.group_noun = "topic" if self.groups and self.groups.outlier_title else "group"
        self.rate_denominator = None if lister.by_documents else self._choose_rate_denominator()

        positions = []
        if documents is not None or corpus_index.nonempty_document_count <= _MAX_DEFAULT_DOCUMENTS:
            positions = select_documents(
                corpus_index, documents, _MAX_DEFAULT_DOCUMENTS
            ).rows.tolist()
        self.neighbors = list(
            filter(None, (_find_neighbor(scored, lister, position) for position in positions))
        )
        if documents is None and lister.documents_are_groups:
            positions = []
        self.document_cards = [
            self._build_document_card(scored, position) for position in positions
        ]
        self.example = self._derive_first_score(scored, positions)

        terms = lister.list_frequent_terms(10 if self.groups or positions else 25)
        all_rows = np.arange(len(corpus_index.lengths))
        self.common = Card("", 0, terms, select_quotations(corpus_index, all_rows, terms, quotes))

    def _choose_rate_denominator(self) -> int:
        """Return the power of ten by which the median rate has two digits, and at least 100."""
        cards = self.groups.cards if self.groups else []
        rates = [term.value for card in cards for term in card.term_list.terms]
        rates = rates or [trend.values.mean() for trend in self.term_trends]
        median_rate = np.median([rate for rate in rates if rate] or [1])
        return int(10 ** max(2, math.ceil(math.log10(10 / median_rate))))

    def _build_document_card(self, scored: ScoredCorpus, position: int) -> Card:
        """Build a card of the highest-scoring terms of the document at `position`."""
        columns, scores, counts = _score_document(scored, position)
        mask = scores > 0
        terms = self.lister.list_top_terms(columns[mask], scores[mask], counts[mask], LIST_LENGTH)
        quotations = select_quotations(self.corpus_index, np.array([position]), terms, self.quotes)
        title, metadata = self.names.format_label(position), self.names.format_metadata(position)
        return Card(title, int(self.corpus_index.lengths[position]), terms, quotations, metadata)

    def _derive_first_score(self, scored: ScoredCorpus, positions: list[int]) -> Derivation | None:
        """Return the derivation of the first score in the cards of `positions`."""
        for position, card in zip(positions, self.document_cards, strict=True):
            for listed in card.term_list.terms:
                term = get_vocabulary_term(self.corpus_index.vocabulary, listed.column)
                example = build_derivation(
                    TermScores(scored, term), position, self.names.format_label
                )
                is_named = example.weighting in NAMED_WEIGHTINGS
                return example if is_named else replace(example, weighting="custom")
        return None


def _score_document(scored: ScoredCorpus, position: int) -> tuple[Ints, Floats, Ints]:
    """Return the columns, scores and counts of the terms of the document at `position`."""
    rows = slice(position, position + 1)
    counts = scored.scores.counts.slice_rows(rows)
    return counts.indices, scored.scores.score_rows(rows).tfidf, counts.data


def _find_neighbor(scored: ScoredCorpus, lister: TermLister, position: int) -> Neighbor | None:
    """Return the nearest neighbor of `position`, under the default weighting of `similar`."""
    scored = replace(scored, scores=get_scores(scored.corpus_index, NAMED_WEIGHTINGS["sublinear"]))
    if not len(table := build_neighbors_table(scored, position, 2)):
        return None
    nearest = scored.corpus_index.documents.get_position(table["neighbor"].iloc[0])
    columns, scores, _ = _score_document(scored, position)
    nearest_columns, nearest_scores, _ = _score_document(scored, nearest)
    shared, left, right = np.intersect1d(columns, nearest_columns, return_indices=True)
    products = scores[left] * nearest_scores[right]
    terms = lister.list_top_terms(shared, products, products, _MAX_SHARED_TERMS).terms
    cosines = table["similarity"].to_numpy()
    is_tied = bool(mark_ties(cosines[1:], cosines[0]).any())
    return Neighbor(position, nearest, cosines[0], is_tied, [term.label for term in terms])
