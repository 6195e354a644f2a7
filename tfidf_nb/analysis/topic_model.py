"""`TopicModel`: fitted topics that can be edited, stored, and applied to other documents."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import Signature
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from tfidf_nb import validation
from tfidf_nb.backend import progress
from tfidf_nb.backend.arrays import Floats, Ints
from tfidf_nb.backend.strings import STRING_DTYPE, find_sorted_index
from tfidf_nb.clustering.partition import Partition, fit_partition
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import Term, find_term_rows, look_up_term
from tfidf_nb.corpus.public import build_corpus_index
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.grouping import TopicAssigner
from tfidf_nb.scoring.matching import build_aligned_table
from tfidf_nb.text.options import Options
from tfidf_nb.validation import format_suggestion, format_value, format_values

#: The topic of the documents that fit no other.
OTHER = "(other)"
_MAX_TOPIC_COUNT = 500


class _Leaf(NamedTuple):
    """A leaf of a `Partition`, with its current topic; that is None once it has been split."""

    topic: str | None
    terms: tuple[str, ...]
    subtopic: str | None

    @property
    def label(self) -> str:
        return self.subtopic or ", ".join(self.terms) or OTHER


class _Split(NamedTuple):
    """A partition of the documents in the leaves `sources`. Its leaves start at `first_leaf`."""

    sources: tuple[int, ...]
    first_leaf: int
    partition: Partition


@dataclass(frozen=True, eq=False, repr=False)
class TopicModel(TopicAssigner):
    """Fitted topics, as `fit_topics` returns them. Pass the model wherever `groups` is taken.

    A model is immutable: `rename_topics` and `split_topic` return a new one. Its pickle has the
    vocabulary and the documents' labels, but no text and no metadata.

    Examples
    --------
    >>> notes = ["Late parcel", "My parcel is lost", "A wet parcel", "Weak battery", "Dead battery"]
    >>> tn.fit_topics(notes, n=2).summary[["topic", "size", "coverage"]]
                     topic  size  coverage
    0   parcel, late, lost     3       1.0
    1  battery, dead, weak     2       1.0
    """

    _options: Options
    _text_column: Hashable | None
    _seed: int
    _splits: tuple[_Split, ...]
    _leaves: tuple[_Leaf, ...]
    #: The columns document, leaf and similarity, for the documents of the fit or the last split.
    _training: pd.DataFrame
    #: Those documents, which a pickle omits. It stores `_term_documents` instead.
    _corpus_index: CorpusIndex | None
    _term_documents: dict[str, Ints] = field(default_factory=dict)
    __signature__ = Signature()  # The constructor is private.

    @property
    def assignments(self) -> pd.DataFrame:
        """The table that `topics` returns: document, topic, similarity, size."""
        table = self._label_leaves(self._training)
        if OTHER in self._sizes and not self._sizes[OTHER]:
            table["topic"] = table["topic"].cat.remove_categories(OTHER)
        return table

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each topic: topic, size, share, terms, coverage, subtopics.

        `coverage` is the share of the topic's documents that contain one of `terms`. For a topic
        that joins several subjects, `subtopics` maps their names to their sizes; else it is empty.
        """
        table, records = self._label_leaves(self._training, subtopics=True), []
        for topic, members in table.reset_index(drop=True).groupby("topic", observed=True):
            leaves = [leaf for leaf in self._leaves if leaf.topic == topic]
            terms = list(dict.fromkeys(term for leaf in leaves for term in leaf.terms))
            documents = [self._find_term_documents(term) for term in terms]
            coverage = members.index.isin(np.concatenate(documents)).mean() if terms else np.nan
            share, subtopics = len(members) / self._sizes.sum(), members["subtopic"].value_counts()
            subtopic_sizes = {name: size for name, size in subtopics.items() if size}
            records.append((topic, len(members), share, ", ".join(terms), coverage, subtopic_sizes))
        columns = ["topic", "size", "share", "terms", "coverage", "subtopics"]
        return pd.DataFrame(records, columns=columns)

    @progress.show_progress()
    def assign_topics(
        self,
        docs: Any,
        *,
        subtopics: bool = False,
        text: Any = None,
        id: Any = None,
        by: Any = None,
    ) -> pd.DataFrame:
        """Assign any documents to these topics, each independently of the others.

        Parameters
        ----------
        docs : Corpus, list, dict, Series or DataFrame
            The documents. They are counted with the model's options.
        subtopics : bool
            Whether to add the column `subtopic`, which is missing unless the topic is mixed.
        text, id, by : column name, optional
            As for `Corpus`. `text` defaults to the column that the model was fitted on.

        Returns
        -------
        DataFrame
            The columns of `assignments`. `size` is the topic's size in `summary`.

        Examples
        --------
        >>> model = tn.fit_topics(["Late parcel", "Lost parcel", "Weak battery", "Battery"], n=2)
        >>> model.assign_topics(["Where is my parcel?", "N/A"]).topic.tolist()
        ['parcel, late, lost', '(other)']
        """
        subtopics = validation.validate_bool("subtopics", subtopics)
        corpus_index = self._read_documents(docs, text=text, id=id, by=by)
        return self._label_leaves(self._assign_leaves(corpus_index, subtopics), subtopics)

    def assign_documents(self, documents: Documents) -> pd.DataFrame:
        """Return `assign_topics(subtopics=True)` for `documents`; this resolves `groups=model`."""
        if self._corpus_index is not None and documents is self._corpus_index.documents:
            leaves = self._training
        elif documents in self._leaf_cache:
            leaves = self._leaf_cache[documents]
        else:
            corpus_index = CorpusIndex(documents, self._options)
            leaves = self._leaf_cache[documents] = self._assign_leaves(corpus_index, True)
        return self._label_leaves(leaves, subtopics=True)

    def rename_topics(self, mapping: Mapping[str, str]) -> TopicModel:
        """Return a model with some topics renamed. Topics that get the same name are merged.

        Parameters
        ----------
        mapping : dict
            The new name for each current name. "(other)" as a new name discards the topic.

        Examples
        --------
        >>> model = tn.fit_topics(["Late parcel", "Lost parcel", "Weak battery", "Battery"], n=2)
        >>> model.rename_topics({"parcel, late, lost": "delivery"}).assignments.topic.tolist()
        ['delivery', 'delivery', 'battery, weak', 'battery, weak']
        """
        if not isinstance(mapping, Mapping):
            value = format_value(mapping)
            raise TypeError(f"mapping={value} must be a dict of current names to new ones.")
        for name, new_name in mapping.items():
            self._validate_topic("mapping", name)
            if not isinstance(new_name, str) or not new_name.strip():
                error = ValueError if isinstance(new_name, str) else TypeError
                value = format_value(new_name)
                raise error(f"mapping= renames {name!r} to {value}. Give a nonblank str.")
        names: dict[str | None, str] = dict(mapping.items())
        leaves = (leaf._replace(topic=names.get(leaf.topic, leaf.topic)) for leaf in self._leaves)
        return replace(self, _leaves=tuple(leaves))

    @progress.show_progress()
    def split_topic(self, name: str, n: int = 2, *, docs: Any = None) -> TopicModel:
        """Return a model with one topic divided into `n`. The other topics keep their documents.

        Parameters
        ----------
        name : str
            The topic to divide. Dividing "(other)" finds new topics among its documents.
        n : int
            The number of parts. There are fewer if too few of its documents differ.
        docs : Corpus, list, dict, Series or DataFrame, optional
            The documents to divide, which the new model's `assignments` and `summary` describe.
            By default, those of this model. Required for a model that was loaded from a pickle.

        Examples
        --------
        >>> model = tn.fit_topics(["Late parcel", "Lost parcel", "Weak battery", "Battery"], n=1)
        >>> sorted(model.split_topic(model.summary.topic[0]).summary.topic)
        ['battery, weak', 'parcel, late, lost']
        """
        self._validate_topic("name", name)
        n = validation.validate_integer("n", n, 2)
        corpus_index = self._corpus_index if docs is None else self._read_documents(docs)
        if corpus_index is None:
            raise ValueError(
                "docs= is required, because a pickled model has no text. Pass the documents to "
                f"divide: split_topic({name!r}, docs=...)."
            )
        sources = tuple(index for index, leaf in enumerate(self._leaves) if leaf.topic == name)
        is_member = self.assign_documents(corpus_index.documents)["topic"].eq(name).to_numpy()
        rows = np.flatnonzero(is_member & (np.diff(corpus_index.counts.indptr) > 0))
        if len(rows) > 1:
            model = self._add_split(corpus_index, sources, rows, n, outliers=name == OTHER)
            if len(model._splits[-1].partition.subclassifiers) > 1:
                return model
        raise ValueError(f"name={name!r} cannot be split: fewer than two of its documents differ.")

    def _add_split(
        self, index: CorpusIndex, sources: tuple[int, ...], rows: Ints, n: int, outliers: bool
    ) -> TopicModel:
        """Replace the leaves `sources`, whose documents are `rows`, by up to `n` new topics."""
        if n > _MAX_TOPIC_COUNT:
            raise ValueError(
                f"n={n} exceeds the maximum of {_MAX_TOPIC_COUNT} topics. To group near-duplicate "
                "documents, use tn.duplicates."
            )
        partition, clusters = fit_partition(index, rows, n, self._seed, outliers=outliers)
        leaves = [
            leaf._replace(topic=None) if leaf_id in sources else leaf
            for leaf_id, leaf in enumerate(self._leaves)
        ]
        for terms, subcluster_terms in clusters:
            name = ", ".join(terms) + (" (mixed)" if subcluster_terms else "")
            topic = _make_unique(name, {OTHER, *(leaf.topic for leaf in leaves)})
            for subtopic_terms in subcluster_terms or [()]:
                used_names = {leaf.subtopic for leaf in leaves}
                subtopic = _make_unique(", ".join(subtopic_terms), used_names)
                leaves.append(_Leaf(topic, terms, subtopic or None))
        leaves.append(_Leaf(OTHER if outliers else None, (), None))
        splits = (*self._splits, _Split(sources, len(self._leaves), partition))
        model = replace(self, _splits=splits, _leaves=tuple(leaves), _corpus_index=index)
        return replace(model, _training=model._assign_leaves(index, True), _term_documents={})

    def _read_documents(self, docs: Any, **layout: Any) -> CorpusIndex:
        layout = {name: value for name, value in layout.items() if value is not None}
        owner = "This topic model"
        return build_corpus_index(docs, layout, self._options, self._text_column, owner)

    def _assign_leaves(self, corpus_index: CorpusIndex, subtopics: bool) -> pd.DataFrame:
        """Return the columns of `_training` for `corpus_index`, by applying the splits in order."""
        documents = corpus_index.documents
        leaves: Ints = np.full(len(documents.labels), -1)
        similarity: Floats = np.full(len(leaves), np.nan)
        for sources, first_leaf, partition in self._splits:
            if len(rows := np.flatnonzero(np.isin(leaves, sources))):
                new_leaves, similarity[rows] = partition.assign_rows(corpus_index, rows, subtopics)
                leaves[rows] = np.where(new_leaves < 0, -1, new_leaves + first_leaf)
        columns = {"leaf": leaves, "similarity": similarity}
        table = build_aligned_table(documents, np.arange(len(leaves)), columns)
        table.attrs["positional"] = documents.is_positional
        return table

    def _label_leaves(self, leaf_table: pd.DataFrame, subtopics: bool = False) -> pd.DataFrame:
        """Return `leaf_table` with the public columns instead of `leaf`."""
        table = leaf_table.copy()
        leaves, names = table.pop("leaf").to_numpy(), self._sizes.index
        leaf_topics = pd.Index([*(leaf.topic for leaf in self._leaves), None], dtype="str")
        codes = names.get_indexer(leaf_topics).take(leaves)
        topics = pd.Categorical.from_codes(codes, names, ordered=True)
        table.insert(1, "topic", pd.Series(topics, table.index))
        table["size"] = np.append(self._sizes, 0).take(codes)
        if subtopics:
            # A mixture that is merged with other topics lists those as subtopics too.
            mixtures = {leaf.topic for leaf in self._leaves if leaf.subtopic} - {None, OTHER}
            labels = [leaf.label if leaf.topic in mixtures else None for leaf in self._leaves]
            table["subtopic"] = pd.Categorical([*labels, None]).take(leaves)
        return table

    @cached_property
    def _sizes(self) -> pd.Series[int]:
        """The size of each topic, descending, with "(other)" last."""
        leaf_sizes = np.bincount(self._training["leaf"] + 1, minlength=len(self._leaves) + 1)[1:]
        topics = pd.Index([leaf.topic for leaf in self._leaves], dtype=STRING_DTYPE)
        sizes = pd.Series(leaf_sizes).groupby(topics, sort=False).sum()
        return sizes.iloc[np.lexsort((-sizes, sizes.index == OTHER))]

    @cached_property
    def _leaf_cache(self) -> WeakKeyDictionary[Documents, pd.DataFrame]:
        return WeakKeyDictionary()

    def _find_term_documents(self, term: str) -> Ints:
        """Return the indices in `_training` of the documents that contain `term`."""
        if term not in self._term_documents and (corpus_index := self._corpus_index) is not None:
            column = find_sorted_index(corpus_index.vocabulary.terms, term)
            resolved = Term(term, column) if column >= 0 else look_up_term(corpus_index, term)
            rows = find_term_rows(corpus_index, resolved)
            documents = corpus_index.documents.map_rows_to_documents(rows)
            self._term_documents[term] = documents.astype(np.int32)
        return self._term_documents[term]

    def _validate_topic(self, argument: str, name: Any) -> None:
        names = self._sizes.index
        if not (isinstance(name, str) and name in names):
            raise ValueError(
                f"{argument}= names {format_value(name)}, which is not a topic."
                f"{format_suggestion(name, names)} The topics are {format_values(names)}."
            )

    def __repr__(self) -> str:
        return f"TopicModel\n{self._format_summary().to_string(index=False)}"

    def _repr_html_(self) -> str:
        return self._format_summary().to_html(index=False)

    def _format_summary(self) -> pd.DataFrame:
        """Return `summary` for display, with a row for each subtopic below its topic."""
        records, total = [], self._sizes.sum()
        for topic, size, share, _, coverage, subtopics in self.summary.itertuples(index=False):
            coverage_text = "" if pd.isna(coverage) else f"{coverage:.0%}"
            records.append((topic, "", f"{size:,}", f"{share:.1%}", coverage_text))
            for name, subtopic_size in subtopics.items():
                records.append(("", name, f"{subtopic_size:,}", f"{subtopic_size / total:.1%}", ""))
        table = pd.DataFrame(records, columns=["topic", "subtopic", "size", "share", "coverage"])
        return table if table["subtopic"].ne("").any() else table.drop(columns="subtopic")

    def __getstate__(self) -> dict[str, Any]:
        terms = {term for leaf in self._leaves if leaf.topic is not None for term in leaf.terms}
        return {
            "format": validation.PICKLE_FORMAT_VERSION,
            "options": self._options.to_dict(),
            "text": self._text_column,
            "seed": self._seed,
            "splits": [(*split[:2], split.partition.serialize()) for split in self._splits],
            "leaves": [tuple(leaf) for leaf in self._leaves],
            "training": self._training,
            "term_documents": {term: self._find_term_documents(term) for term in sorted(terms)},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        format_version = validation.pop_format_version(state, "TopicModel")
        options = Options.from_pickle(state["options"], format_version)
        splits = []
        for sources, first_leaf, partition in state["splits"]:
            splits.append(_Split(sources, first_leaf, Partition.deserialize(partition)))
        leaves = tuple(map(_Leaf._make, state["leaves"]))
        fields = options, state["text"], state["seed"], tuple(splits), leaves, state["training"]
        TopicModel.__init__(self, *fields, None, state["term_documents"])


def fit_model(
    corpus_index: CorpusIndex, n: int = 10, seed: int = 0, outliers: bool = True
) -> TopicModel:
    """Return the result of `fit_topics` for an indexed corpus, which caches the fit."""

    def compute_model() -> TopicModel:
        rows, text = np.arange(len(corpus_index.lengths)), corpus_index.documents.rows.text_column
        empty = TopicModel(corpus_index.options, text, seed, (), (), pd.DataFrame(), None)
        # The cached model omits the corpus, which would make a reference cycle.
        return replace(empty._add_split(corpus_index, (-1,), rows, n, outliers), _corpus_index=None)

    model = corpus_index.get_or_compute((n, seed, outliers), compute_model, cache_name="topics")
    return replace(model, _corpus_index=corpus_index)


def _make_unique(name: str, used_names: set[str | None]) -> str:
    """Return `name`, with a number appended if one of `used_names` has the same terms."""
    used_terms = {frozenset(used.split(", ")) for used in used_names if used}
    unique_name, number = name, 1
    while frozenset(unique_name.split(", ")) in used_terms:
        number += 1
        unique_name = f"{name} ({number})"
    return unique_name
