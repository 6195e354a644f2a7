"""The statements that lead a report, as data. `templates/findings.html` has their wording."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tfidf_nb.display.formatting import mark_ties
from tfidf_nb.reporting.measure import MIN_TESTED_COUNT, Measure
from tfidf_nb.reporting.sections import GroupsSection, ReportContents
from tfidf_nb.reporting.self_reference import is_self_reference
from tfidf_nb.reporting.timeline import Timeline
from tfidf_nb.reporting.trends import Trend, find_term_trends, list_new_phrases
from tfidf_nb.stats.copies import find_copies, weight_copies

#: Groups are about equal if the smaller has at least this fraction of the larger's size.
_EQUAL_SIZE_RATIO = 0.95
#: Up to this many groups each get a key-term finding. Otherwise only the three largest do.
_MAX_DESCRIBED_GROUPS = 6
_MAX_SUBJECTS, _MIN_NAMED_COPIES = 3, 5
#: In the ranking, the latest period multiplies an effect size by this, and a term divides it.
_RANK_WEIGHT = 4.0
#: A group's mean that is closer than this to the others' is not called high or low.
_MIN_GROUP_EFFECT_SIZE = 0.1


class Finding(NamedTuple):
    """One statement about the corpus. The template words it according to `kind`."""

    kind: str
    #: The titles of groups, terms, or positions of documents.
    subjects: list[Any]
    #: A share, or a difference between two shares or rates. The sign gives the direction.
    effect_size: float
    #: The further values that the wording of this kind needs.
    details: Any = None
    #: Whether it compares the latest period with those before it.
    is_latest: bool = False
    #: What is new in the documents of a group that grew.
    phrases: Sequence[str] = ()


def _rank_findings(findings: list[Finding]) -> list[Finding]:
    """Sort by importance: what changed in the latest period, the groups' sizes, then the others.

    Within these tiers the order is by weighted effect size. A finding on terms is never in the
    first tier. A change is dropped if a finding on the latest period states it too.
    """

    def compute_rank(finding: Finding) -> tuple[bool, bool, float]:
        is_term = "term" in finding.kind
        weight = _RANK_WEIGHT ** (finding.is_latest - is_term)
        is_headline = finding.is_latest and not is_term
        is_overview = finding.kind in ("group_sizes", "no_latest_change")
        return not is_headline, not is_overview, -round(abs(finding.effect_size) * weight, 9)

    def is_restated(finding: Finding) -> bool:
        kind = finding.kind
        # A lone peak or dip in the last bin is also a rise or a fall.
        if kind.endswith(("peak", "dip")) and all(c.source.target[-1] for c in finding.details):
            kind = kind.replace("peak", "rise").replace("dip", "fall")
        return not finding.is_latest and (kind, [*finding.subjects, None][0]) in latest

    latest = {(f.kind, name) for f in findings if f.is_latest for name in f.subjects or [None]}
    return sorted(filterfalse(is_restated, findings), key=compute_rank)


def _describe_groups(section: GroupsSection, row_count: int) -> Iterator[Finding]:
    """Yield the largest groups and, unless they are topics, each one's significant key terms."""
    excluded = (section.ungrouped_title, section.outlier_title)
    cards = [card for card in section.cards if card.title not in excluded] or section.cards
    ranked = sorted(cards, key=lambda card: -card.size)
    largest = [card for card in ranked if card.size >= _EQUAL_SIZE_RATIO * ranked[0].size]
    runners_up = [card for card in ranked[1:3] if not ranked[3:] or card.size > ranked[3].size]
    group_count = section.group_count - len(section.cards) + len(cards)
    details = {"largest": largest, "runners_up": runners_up, "count": group_count}
    titles = [card.title for card in largest]
    yield Finding("group_sizes", titles, ranked[0].size / row_count, details)
    if section.outlier_title or not section.is_comparable:
        return
    for card in cards if len(cards) <= _MAX_DESCRIBED_GROUPS else ranked[:_MAX_SUBJECTS]:
        label = pd.Index([section.label_by_title[card.title]], tupleize_cols=False)
        significant = (term for term in card.term_list.terms if term.significant)
        if terms := [term for term in significant if not is_self_reference(term.label, label)]:
            difference = terms[0].value - terms[0].reference_value
            yield Finding("key_terms", [card.title], difference, terms[:_MAX_SUBJECTS])
    if not any(term.significant for card in section.cards for term in card.term_list.terms):
        yield Finding("no_key_terms", [], 0)


def _split_by_kind(trends: Iterable[Trend], subject_type: str) -> Iterator[Finding]:
    """Yield a finding for each trend and kind of change. `details` lists those changes."""
    for trend in trends:
        independent = [change for change in trend.changes if change.is_independent]
        for kind in dict.fromkeys(change.kind for change in independent):
            changes = [change for change in independent if change.kind == kind]
            difference = changes[0].value - changes[0].reference_value
            yield Finding(f"{subject_type}_{kind}", [trend.name], difference, changes)


def _describe_trends(contents: ReportContents, timeline: Timeline) -> Iterator[Finding]:
    """Yield the groups' changes, then the terms' changes, merged if their periods match."""
    if section := contents.groups:
        titles = [card.title for card in section.cards]
        trends = section.latest_trends if timeline.is_latest else section.trends
        for finding in _split_by_kind(trends, "group"):
            is_outlier = finding.subjects == [section.outlier_title]
            if finding.effect_size > 0 and (timeline.is_latest or is_outlier):
                members = section.codes == titles.index(finding.subjects[0])
                phrases = list_new_phrases(timeline, members, finding.details[0].source, is_outlier)
                finding = finding._replace(phrases=phrases)
            yield finding
    term_trends = find_term_trends(timeline) if timeline.is_latest else contents.term_trends
    merged: dict[tuple[Any, ...], Finding] = {}
    for finding in _split_by_kind(term_trends, "term"):
        if finding.kind == "term_peak":
            key = [(change.max_period, change.is_chart_max) for change in finding.details]
        else:
            key = [(change.period, change.reference_period) for change in finding.details]
        first = merged.setdefault((finding.kind, *key), finding._replace(subjects=[]))
        first.subjects.extend(finding.subjects)
    yield from merged.values()


def _describe_measure(contents: ReportContents, measure: Measure) -> Iterator[Finding]:
    """Yield the group and the terms whose means are most clearly low, and most clearly high."""
    corpus_index, lister, section = contents.corpus_index, contents.lister, contents.groups
    weights = np.ones(len(measure.values))
    if len(weights) == len(text_ids := find_copies(corpus_index)):
        weights = weight_copies(text_ids, measure.has_value)
    # A measure that is constant within each group only restates the groups.
    if section and pd.Series(measure.values).groupby(section.codes).nunique().max() > 1:
        members = section.codes == np.arange(len(section.cards))[:, None]
        table = measure.compare_means(members, weights, len(members))
        table = table[table["effect_size"].abs() >= _MIN_GROUP_EFFECT_SIZE]
        for _, rows in list(table.groupby(table["effect_size"] > 0))[: len(members) - 1]:
            title = section.cards[rows.index[0]].title
            yield Finding("measure_group", [title], rows["impact"].iloc[0], rows.iloc[0])
    if lister.by_documents and not lister.documents_are_groups:
        is_tested = ~lister.skipped.mask & (corpus_index.vocabulary.df >= MIN_TESTED_COUNT)
        contains = corpus_index.counts.to_scipy()[:, is_tested].sign().T
        table = measure.compare_means(contains, weights, contains.shape[0])
        for _, rows in table.groupby(table["effect_size"] > 0):
            columns = np.flatnonzero(is_tested)[rows.index[:_MAX_SUBJECTS]]
            terms = corpus_index.vocabulary.terms.take(columns).to_pylist()
            yield Finding("measure_terms", terms, rows["impact"].iloc[0], rows.iloc[0])


def _describe_measure_changes(
    timeline: Timeline, measure: Measure, section: GroupsSection | None
) -> Iterator[Finding]:
    """Yield the changes in the mean between the compared periods, overall and in each group."""
    periods = timeline.compared_periods
    earlier, later = map(timeline.mark_observations, periods)
    previous = timeline.mark_observations([-2])
    subsets: list[tuple[list[str], Any]] = [([], np.True_)]
    if section and section.is_comparable:
        subsets += [([card.title], section.codes == i) for i, card in enumerate(section.cards)]
    for subjects, members in subsets:
        weights = timeline.weights * members
        table = measure.compare_means(later[None], weights * (earlier | later), len(subsets))
        for _, row in table.iterrows():
            means = measure.compute_means(np.where(previous, 0, -1), 1, members)
            # The change happened earlier if the previous period is already most of the way there.
            step_fraction = (row["value"] - means[0]) / (row["value"] - row["reference_value"])
            if timeline.is_latest and step_fraction < 0.5:
                continue
            details = {**row, "periods": list(map(timeline.format_period, periods))}
            kind = "measure_rise" if row["effect_size"] > 0 else "measure_fall"
            share = weights.sum() / timeline.weights.sum()
            yield Finding(kind, subjects, row["effect_size"] * np.sqrt(share), details)


def _describe_changes(contents: ReportContents) -> list[Finding]:
    """Return the changes over the whole timeline and in the latest period, or their absence."""
    changes = []
    for timeline in filter(None, (contents.charted, contents.latest)):
        findings = list(_describe_trends(contents, timeline))
        if contents.measure:
            findings += _describe_measure_changes(timeline, contents.measure, contents.groups)
        changes += [finding._replace(is_latest=timeline.is_latest) for finding in findings]
    if contents.charted and not changes:
        changes.append(Finding("no_change", [], 0))
    elif contents.latest and not changes[-1].is_latest:
        changes.append(Finding("no_latest_change", [], 0))
    return changes


def list_findings(contents: ReportContents) -> list[Finding]:
    """Return the findings on the groups, the measure, the terms and the changes, in rank order."""
    findings: list[Finding] = []
    document_count, neighbors = contents.corpus_index.nonempty_document_count, contents.neighbors
    if contents.groups:
        findings += _describe_groups(contents.groups, contents.row_count)
    if contents.measure:
        findings += _describe_measure(contents, contents.measure)
    if not contents.groups and (terms := contents.common.term_list.terms[:_MAX_SUBJECTS]):
        labels, df = [term.label for term in terms], terms[0].reference_value
        findings.append(Finding("common_terms", labels, df / document_count, df))
    # The most similar pair is known only if every document has a neighbor.
    if len(neighbors) == document_count > 2:
        pair = max(neighbors, key=lambda neighbor: neighbor.similarity)
        tie_count = mark_ties([other.similarity for other in neighbors], pair.similarity).sum()
        pair = pair._replace(is_tied=pair.is_tied or tie_count > 2)
        positions = [pair.document, pair.nearest]
        findings.append(Finding("similar_pair", positions, pair.similarity, pair))
    return _rank_findings(findings + _describe_changes(contents))


def describe_rows(contents: ReportContents) -> Finding:
    """Return the numbers of blank and copied rows, with the most frequently copied texts."""
    corpus_index, timeline = contents.corpus_index, contents.timeline
    is_blank, first_rows = corpus_index.row_form_counts.lengths == 0, find_copies(corpus_index, 0)
    occurrences = np.bincount(first_rows[~is_blank])
    blank_count, copy_count = int(is_blank.sum()), int((occurrences - 1).clip(0).sum())
    rows = np.argsort(-occurrences, kind="stable")[:_MAX_SUBJECTS]
    repeated = []
    for row in rows[occurrences[rows] >= _MIN_NAMED_COPIES]:
        period = ""
        if timeline is not None and len(timeline.weights) == len(first_rows):
            period = timeline.format_range(first_rows == row, timeline.values)
        position = int(corpus_index.documents.map_rows_to_documents(row))
        repeated.append((position, int(occurrences[row]), period))
    details = {"blank_count": blank_count, "copy_count": copy_count, "repeated": repeated}
    positions = [position for position, _, _ in repeated]
    return Finding("row_quality", positions, (blank_count + copy_count) / len(is_blank), details)
