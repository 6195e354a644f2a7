"""The explorer's immutable state, with one part for each screen, and the values derived from it."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import wraps
from operator import attrgetter
from typing import Any, Literal, NamedTuple, cast

import numpy as np
import pandas as pd

from tfidf_nb.analysis.collocates import rank_collocates
from tfidf_nb.analysis.keyphrases import rank_keyphrases
from tfidf_nb.analysis.search import SearchResult, search_scored_corpus
from tfidf_nb.analysis.similar import build_neighbors_table
from tfidf_nb.analysis.top_terms import build_top_terms_table
from tfidf_nb.analysis.topic_model import TopicModel, fit_model
from tfidf_nb.backend.arrays import Ints, Mask
from tfidf_nb.backend.top_k import select_top_k
from tfidf_nb.corpus.index import CorpusIndex, get_or_compute_lru
from tfidf_nb.corpus.lookup import Term, look_up_term
from tfidf_nb.corpus.pages import Page, paginate_rows
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.display.groups import Groups, build_ordered_groups
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN
from tfidf_nb.explorer.corpus_config import CorpusConfig, DerivedCorpus, unpack_columns
from tfidf_nb.explorer.occurrences import ContextLine, ContextLines, TextPosition
from tfidf_nb.scoring.queries import parse_queries
from tfidf_nb.scoring.scored import ScoredCorpus, score_documents
from tfidf_nb.scoring.term_scores import TermScores
from tfidf_nb.weighting.scheme import Weighting

#: The maximum lengths of the lists of terms, key phrases, documents and concordance lines.
MAX_TERMS, MAX_PHRASES, MAX_DOCUMENTS, MAX_LINES = 30, 20, 20, 20
GROUPS_PER_PAGE = 40
#: The approximate size of a page of text.
PAGE_BYTES = 1200
#: These must equal the default weightings of `search` and `similar`.
_SEARCH_WEIGHTING, _SIMILAR_WEIGHTING = "bm25", "sublinear"
#: The attributes of the state that determine the overview's groups.
GROUPING = "overview.columns", "overview.revision"
_CACHE_CAPACITY = 4
#: Marks a word boundary in a character n-gram, so that " re" looks different from "re ".
SPACE_SYMBOL = "␣"

type Tab = Literal["terms", "phrases", "similar", "hits"]


def cache_by_attributes[F: Callable[..., Any]](*attributes: str) -> Callable[[F], F]:
    """Cache the recent results of a function whose first argument is an `ExplorerState`.

    The result may depend only on the corpus, the state's `attributes` and the other arguments.
    """

    def decorate_function(function: F) -> F:
        @wraps(function)
        def get_or_compute(state: ExplorerState, *args: Hashable) -> Any:
            key = *(attrgetter(attribute)(state) for attribute in attributes), *args
            cache = state.derived.cache.setdefault(function, {})
            return get_or_compute_lru(cache, key, lambda: function(state, *args), _CACHE_CAPACITY)

        return cast(F, get_or_compute)

    return decorate_function


@dataclass(frozen=True, eq=False)
class TopicRevision:
    """A node of the topic model's history: a fit, a model passed to `explore`, or an edit."""

    operation: Literal["fit", "load", "rename", "merge", "split"] = "fit"
    #: The number of topics of a fit, the mapping of a rename or merge, or the name to split.
    argument: Any = 10
    #: The result. None for a fit, which is repeated whenever the corpus changes.
    model: TopicModel | None = None
    #: The configuration of the corpus at the time of an edit.
    config: CorpusConfig | None = None
    #: The revision that undo restores.
    previous: TopicRevision | None = None

    def list_revisions(self) -> list[TopicRevision]:
        """Return the latest fit or load, followed by the edits up to this revision."""
        revisions = [self]
        while revisions[-1].config and (previous := revisions[-1].previous):
            revisions.append(previous)
        return revisions[::-1]


class ReaderState(NamedTuple):
    """The state of the Documents screen."""

    #: The position of the open document, and the index of its open page.
    position: int = 0
    page: int = 0
    #: The index of the marked occurrence of the term in that document.
    occurrence_index: int | None = None
    #: The document that leads the concordance. It stays fixed while the user opens its lines.
    concordance_position: int = 0
    tab: Tab = "terms"
    #: Whether the term pane lists collocates instead of the top documents.
    lists_collocates: bool = False
    #: The text and error of each unapplied edit, by the label's repr, as NaN != NaN.
    rejected_edits: frozendict[str, tuple[str, str]] = frozendict()


class OverviewState(NamedTuple):
    """The state of the Overview screen."""

    #: The columns that define the groups; if empty, the groups are topics.
    columns: tuple[Hashable, ...] = ()
    revision: TopicRevision = TopicRevision()
    page: int = 0
    #: The positions of the selected documents, and their group's code unless they are a region.
    members: Ints | None = None
    group: int | None = None
    #: Whether the term was selected as a key term, which restricts its lists to `members`.
    is_key_term: bool = False

    @property
    def groups_argument(self) -> Any:
        """`columns` as a `groups` argument; None if the documents are groups passed as values."""
        return None if self.columns == (GROUP_KEY_COLUMN,) else unpack_columns(self.columns)


@dataclass(frozen=True, eq=False)
class ExplorerState:
    """The state that both screens share, and the state of each."""

    derived: DerivedCorpus
    weighting: str | Weighting = "textbook"
    #: The selected term, which need not be in the vocabulary.
    term: str = ""
    query: str = ""
    in_overview: bool = False
    reader: ReaderState = field(default_factory=ReaderState)
    overview: OverviewState = field(default_factory=OverviewState)

    def update_reader(self, **changes: Any) -> ExplorerState:
        """Return a copy with the given fields of `reader` replaced."""
        return replace(self, reader=self.reader._replace(**changes))

    def update_overview(self, **changes: Any) -> ExplorerState:
        """Return a copy with the given fields of `overview` replaced."""
        return replace(self, overview=self.overview._replace(**changes))

    @property
    def config(self) -> CorpusConfig:
        """The changes applied to the source corpus."""
        return self.derived.config

    @property
    def corpus_index(self) -> CorpusIndex:
        """The index of the derived corpus."""
        return build_corpus_index(self.derived.corpus, {})

    @property
    def has_words(self) -> bool:
        """Whether the terms consist of whole tokens, as key phrases and collocates do."""
        return self.corpus_index.options.characters is None

    @property
    def document(self) -> Any:
        """The label of the open document."""
        return self.get_labels([self.reader.position])[0]

    @property
    def selection(self) -> list[Any]:
        """The labels of the documents selected in the overview."""
        return [] if self.overview.members is None else self.get_labels(self.overview.members)

    @property
    @cache_by_attributes("overview.revision")
    def topic_model(self) -> TopicModel:
        """The model of the current revision, or else a fit to the current corpus."""
        revision = self.overview.revision
        return revision.model or fit_model(self.corpus_index, revision.argument)

    @property
    @cache_by_attributes("overview.revision")
    def topic_table(self) -> pd.DataFrame:
        """The topic and the subtopic of each document."""
        return self.topic_model.assign_documents(self.corpus_index.documents)

    @property
    @cache_by_attributes(*GROUPING)
    def groups(self) -> Groups:
        """The overview's groups or topics. Documents without a topic get the next unused code."""
        if self.overview.columns:
            return build_ordered_groups(self.corpus_index, self.overview.groups_argument)
        topics = self.topic_table["topic"].cat.remove_unused_categories().cat
        names, codes = topics.categories.tolist(), topics.codes.to_numpy(np.int64)
        titles = [self.format_terms(name) for name in names]
        sizes = np.bincount(codes + 1)[1:]
        return Groups(np.where(codes < 0, len(names), codes), names, titles, sizes)

    @property
    @cache_by_attributes("term")
    def resolved_term(self) -> Term:
        """The result of looking up `term` in the corpus."""
        return look_up_term(self.corpus_index, self.term)

    @property
    @cache_by_attributes("weighting", "term")
    def term_scores(self) -> TermScores:
        """The selected term's statistics in each document that contains it."""
        return TermScores(self.score_corpus(self.weighting), self.resolved_term)

    @property
    @cache_by_attributes("reader.position")
    def pages(self) -> list[Page]:
        """The open document's pages."""
        return paginate_rows(self.corpus_index, self.rows, PAGE_BYTES)

    @property
    @cache_by_attributes("reader.position")
    def rows(self) -> Ints:
        """The indices of the open document's rows, in ascending order."""
        return self.corpus_index.documents.get_document_rows(np.array([self.reader.position]))[0]

    @property
    def occurrences(self) -> ContextLines:
        """The selected term's occurrences in the open document."""
        return self._find_occurrences(*([self.reader.position] if self.occurrence_count else []))

    @property
    def occurrence_count(self) -> int:
        """The selected term's count in the open document."""
        scores = self.term_scores
        return int(scores.gather_values(scores.counts, np.array([self.reader.position]))[0])

    @property
    def marked_position(self) -> TextPosition | None:
        """The start of the marked occurrence, if there is one."""
        if (index := self.reader.occurrence_index) is None:
            return None
        return self.occurrences.get_first_lines(index + 1)[index].position

    @property
    def listed_entries(self) -> Ints:
        """The indices into `term_scores` of the documents that the term's lists may include."""
        rows, members = self.term_scores.rows, self.overview.members
        if self.overview.is_key_term and members is not None:
            return np.flatnonzero(np.isin(rows, members))
        return np.arange(len(rows))

    @property
    def ranks_by_count(self) -> bool:
        """Whether the term scores 0 in every listed document, so that counts rank them instead."""
        return not self.term_scores.factors.tfidf[self.listed_entries].any()

    @property
    def selection_mask(self) -> Mask:
        """True for each document that is selected in the overview."""
        mask = np.zeros(len(self.corpus_index.documents.labels), np.bool_)
        mask[[] if self.overview.members is None else self.overview.members] = True
        return mask

    def score_corpus(self, weighting: str | Weighting) -> ScoredCorpus:
        """Score the corpus, without the warning for a single document."""
        return score_documents(self.derived.corpus, weighting, {}, needs_idf=False)

    def format_terms(self, terms: str) -> str:
        """Format for display one term, or several terms joined by ", "."""
        return terms if self.has_words else re.sub("(?<!,) ", SPACE_SYMBOL, terms)

    def get_labels(self, positions: Any) -> list[Any]:
        """Return the labels of the documents at `positions`."""
        return self.corpus_index.documents.labels.take(positions).tolist()

    def find_top_documents(self, n: int = MAX_DOCUMENTS) -> Ints:
        """Return the positions of the `n` listed documents where the term scores highest."""
        scores, entries = self.term_scores, self.listed_entries
        values = scores.counts.astype(float) if self.ranks_by_count else scores.factors.tfidf
        top = select_top_k(np.array([0, len(entries)]), values[entries], n)[1]
        return scores.rows.take(entries[top])

    def list_occurrences(self) -> list[ContextLine]:
        """Return occurrences from `reader.concordance_position`, then from the top documents."""
        positions, leading = self.find_top_documents().tolist(), self.reader.concordance_position
        if leading in self.term_scores.rows[self.listed_entries]:
            positions.insert(0, leading)
        return self._find_occurrences(*dict.fromkeys(positions)).get_first_lines(MAX_LINES)

    @cache_by_attributes("weighting", "reader.position")
    def build_table(self, tab: Tab) -> pd.DataFrame:
        """Return the open document's `extract_keyphrases`, `similar` or `top_terms` table."""
        position = self.reader.position
        if tab == "phrases":
            return rank_keyphrases(self.corpus_index, MAX_PHRASES, position)
        if tab == "similar":
            scored = self.score_corpus(_SIMILAR_WEIGHTING)
            return build_neighbors_table(scored, position, MAX_DOCUMENTS)
        scored = self.score_corpus(self.weighting)
        return build_top_terms_table(scored, MAX_TERMS, batches=[slice(position, position + 1)])

    @property
    @cache_by_attributes("term")
    def collocates(self) -> tuple[pd.DataFrame | None, str]:
        """The term's `find_collocates` table, and the reason not to list it, if any."""
        try:
            table, is_significant = rank_collocates(self.corpus_index, self.term, MAX_TERMS)
        except ValueError as error:  # An n-gram can be counted where its tokens are pruned.
            return None, str(error)
        return table, "" if is_significant else "No word is near it more often than by chance."

    @property
    @cache_by_attributes("query")
    def hits(self) -> SearchResult:
        """The result of searching for `query`."""
        queries = parse_queries(self.query, self.corpus_index)
        return search_scored_corpus(self.score_corpus(_SEARCH_WEIGHTING), queries, MAX_DOCUMENTS)

    @cache_by_attributes("term")
    def _find_occurrences(self, *positions: int) -> ContextLines:
        return ContextLines(self.corpus_index, self.resolved_term, np.array(positions, np.int64))
