"""Fit clusters and subclusters to documents, and assign other documents to them."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
lazy from scipy.sparse import csr_matrix
lazy from threadpoolctl import threadpool_limits

from tfidf_nb.backend.arrays import Floats, Ints, Mask, compute_row_offsets, reduce_rows
from tfidf_nb.backend.csr import CSRMatrix, remap_columns_if_needed, select_rows
from tfidf_nb.backend.strings import find_indices, to_arrow_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.clustering import clusters, neighbor_graph
from tfidf_nb.clustering.classifier import Classifier, Samples, fit_classifier
from tfidf_nb.clustering.neighbor_graph import NeighborGraph, score_sublinear, select_content
from tfidf_nb.clustering.topic_names import PhraseSample, select_name_terms
from tfidf_nb.corpus.function_words import mark_function_words
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.stats.copies import MIN_COPY_LENGTH
from tfidf_nb.text.stopwords import stop_words
from tfidf_nb.text.vocabulary import TermIndex

# The number of k-means runs is the budget divided by nodes × clusters, within these limits.
_RUN_BUDGET, _MIN_RUN_COUNT, _MAX_RUN_COUNT = 8_000_000, 16, 48
# The consensus compares every pair of the runs' clusters, so their total is limited.
_MAX_RUN_CLUSTERS = 3000
_SUBCLUSTER_RUN_COUNT = 3
# Subclusters have on average at least this number, and this share, of the graph's nodes.
_NODES_PER_SUBCLUSTER, _SUBCLUSTER_SHARE = 15, 0.005
_MAX_SUBCLUSTERS = 10
# A cluster is a mixture unless one subcluster has this share of its nodes.
_MIN_DOMINANT_SHARE = 0.7
# A short text with this many copies is a theme of its own if it fills half an average cluster.
_MIN_THEME_COPIES = 10
# A short document of only these and English stop words, such as "no comment", has no subject.
_NON_ANSWER_WORDS = (
    "n na n.a nil null none nope nothing comment comments applicable answer idea idk dont know "
    "sure unsure say add else really thank thanks"
)


#: The terms that name a cluster and, if it is a mixture, those that name each subcluster.
type ClusterName = tuple[tuple[str, ...], list[tuple[str, ...]]]


class Partition(NamedTuple):
    """A fitted clustering. Its leaves are each cluster or its subclusters, then the outliers."""

    term_index: TermIndex
    is_function_word: Mask
    idf: Floats
    classifier: Classifier
    #: For each cluster, the classifier of its subclusters if it is a mixture.
    subclassifiers: tuple[Classifier | None, ...]
    #: For each cluster, followed by the outliers, the sum of its documents' vectors.
    totals: "csr_matrix[Any]"

    def assign_rows(
        self, corpus_index: CorpusIndex, rows: Ints, subclusters: bool
    ) -> tuple[Ints, Floats]:
        """Return the leaf of each document in `rows`, or -1, and its cosine with the centroid.

        Unless `subclusters`, the first leaf of a mixture stands for all of them.
        """
        counts, samples = _build_samples(corpus_index, self.term_index, self.is_function_word, rows)
        codes = _predict_clusters(self.classifier, corpus_index, rows, samples)
        leaf_counts = [1 if sub is None else len(sub.codes) for sub in self.subclassifiers]
        leaves = np.append(compute_row_offsets(np.array(leaf_counts)), -1).take(codes)
        for code, subclassifier in enumerate(self.subclassifiers if subclusters else ()):
            if subclassifier is not None and len(members := np.flatnonzero(codes == code)):
                leaves[members] += subclassifier.predict(samples.take_rows(members))
        vectors = score_sublinear(counts, self.idf)
        similarity = clusters.compute_centroid_similarity(vectors, codes, self.totals)
        return leaves, np.where(codes < 0, np.nan, np.nan_to_num(similarity))

    def serialize(self) -> dict[str, Any]:
        """Return the fields as values whose pickle references no class of this package."""
        index, totals = self.term_index, self.totals
        return self._asdict() | {
            "term_index": (index.terms.to_pylist(), index.stems.to_pylist(), index.term_ids),
            "classifier": tuple(self.classifier),
            "subclassifiers": [sub and tuple(sub) for sub in self.subclassifiers],
            "totals": ((totals.data, totals.indices, totals.indptr), totals.shape),
        }

    @classmethod
    def deserialize(cls, state: dict[str, Any]) -> Partition:
        """Return the partition that `serialize` converted to `state`."""
        terms, stems, term_ids = state["term_index"]
        return cls(
            TermIndex(to_arrow_strings(terms), to_arrow_strings(stems), term_ids),
            state["is_function_word"],
            state["idf"],
            Classifier(*state["classifier"]),
            tuple(sub and Classifier(*sub) for sub in state["subclassifiers"]),
            csr_matrix(*state["totals"]),
        )


def fit_partition(
    corpus_index: CorpusIndex, rows: Ints, n: int, seed: int, *, outliers: bool
) -> tuple[Partition, list[ClusterName]]:
    """Divide the documents at `rows` into at most `n` clusters; also return their names."""
    vocabulary, is_function_word = corpus_index.vocabulary, mark_function_words(corpus_index)
    counts, samples = _build_samples(corpus_index, vocabulary.term_index, is_function_word, rows)
    if len(rows) == len(corpus_index.lengths):
        graph = neighbor_graph.get_neighbor_graph(corpus_index)
    else:
        graph = neighbor_graph.build_graph(select_content(counts, is_function_word))
    is_answer = ~_mark_non_answers(corpus_index, rows) if outliers else True
    is_training = (graph.nodes >= 0) & is_answer
    training_rows = np.flatnonzero(is_training if is_training.any() else graph.nodes >= 0)
    # Each node is represented by its document with the most terms outside the vocabulary.
    training_rows = training_rows[np.argsort(-samples.sizes[training_rows], kind="stable")]
    nodes, first, copies = np.unique(
        graph.nodes[training_rows], return_index=True, return_counts=True
    )
    node_samples = samples.take_rows(training_rows[first])
    is_frequent = copies >= max(_MIN_THEME_COPIES, copies.sum() / (2 * n))
    weights = np.where(is_frequent & (node_samples.sizes < MIN_COPY_LENGTH), copies, 1.0)
    run_count = max(_RUN_BUDGET // (len(nodes) * n), _MIN_RUN_COUNT)
    run_count = min(run_count, _MAX_RUN_COUNT, _MAX_RUN_CLUSTERS // n)
    with threadpool_limits(1):
        adjacency = graph.adjacency[nodes][:, nodes]
        votes = clusters.find_consensus(adjacency, weights, n, seed, run_count)
        classifier = fit_classifier(node_samples, votes, weights, outliers=outliers)

        def fit_cluster(code: int) -> Classifier | None:
            members = np.flatnonzero(classifier.training_codes == code)
            return _fit_subclusters(graph, nodes[members], node_samples.take_rows(members), seed)

        subclassifiers = map_parallel("Dividing", fit_cluster, range(classifier.codes.max() + 1))
    codes, subcodes = np.full((2, graph.counts.row_count), -1)
    codes[nodes] = classifier.training_codes
    for code, subclassifier in enumerate(subclassifiers):
        if subclassifier is not None:
            subcodes[codes == code] = subcodes.max() + 1 + subclassifier.training_codes

    document_nodes = np.full(len(corpus_index.lengths), -1)
    document_nodes[rows] = graph.nodes
    phrases = PhraseSample(corpus_index, document_nodes)
    names = select_name_terms(corpus_index, graph, codes, phrases)
    subnames = iter(select_name_terms(corpus_index, graph, subcodes, phrases))
    mixture_names = [[next(subnames) for _ in sub.codes] if sub else [] for sub in subclassifiers]
    idf = neighbor_graph.compute_smooth_idf(vocabulary.df, corpus_index.nonempty_document_count)
    document_codes = _predict_clusters(classifier, corpus_index, rows, samples)
    totals = clusters.build_membership(document_codes) @ score_sublinear(counts, idf).to_scipy()
    totals.resize(len(names) + 1, len(idf))
    fields = classifier, tuple(subclassifiers), totals.sorted_indices()
    partition = Partition(vocabulary.term_index, is_function_word, idf, *fields)
    return partition, list(zip(names, mixture_names, strict=True))


def _fit_subclusters(
    graph: NeighborGraph, nodes: Ints, samples: Samples, seed: int
) -> Classifier | None:
    """Return a classifier of the subjects of `nodes`, or None if most are on one subject."""
    subcluster_size = max(_NODES_PER_SUBCLUSTER, int(_SUBCLUSTER_SHARE * graph.counts.row_count))
    n, weights = min(len(nodes) // subcluster_size, _MAX_SUBCLUSTERS), np.ones(len(nodes))
    if n < 2:
        return None
    adjacency = graph.adjacency[nodes][:, nodes]
    codes = clusters.find_consensus(adjacency, weights, n, seed, _SUBCLUSTER_RUN_COUNT).argmax(1)
    codes = clusters.merge_similar_clusters(graph.features.take_rows(nodes), codes)
    if np.bincount(codes).max() >= _MIN_DOMINANT_SHARE * len(nodes):
        return None
    return fit_classifier(samples, np.eye(codes.max() + 1)[codes], weights)


def _build_samples(
    corpus_index: CorpusIndex, term_index: TermIndex, is_function_word: Mask, rows: Ints
) -> tuple[CSRMatrix, Samples]:
    """Return the counts of the terms of `term_index` in the documents `rows`, and their samples."""
    form_counts = select_rows(corpus_index.document_form_counts.counts, rows)
    form_terms = term_index.lookup_forms(corpus_index.form_stems)
    is_unknown = (form_terms < 0) & (corpus_index.form_stems.stem_ids >= 0)
    unknown_entries = np.flatnonzero(is_unknown[form_counts.indices])
    counts = remap_columns_if_needed(form_counts, form_terms, len(term_index.terms))
    content = select_content(counts, is_function_word)
    presence = content._replace(data=np.ones(len(content.data), np.float32)).to_scipy()
    sizes = np.diff(content.indptr) + np.diff(unknown_entries.searchsorted(form_counts.indptr))
    hashes = neighbor_graph.hash_rows(content) + sizes.astype(np.uint64)
    return counts, Samples(presence, sizes, hashes)


def _predict_clusters(
    classifier: Classifier, corpus_index: CorpusIndex, rows: Ints, samples: Samples
) -> Ints:
    """Return each document's cluster: one past the last for an outlier, and -1 if it is empty."""
    codes = classifier.predict(samples)
    if classifier.threshold >= 0:
        codes[(codes < 0) | _mark_non_answers(corpus_index, rows)] = classifier.codes.max() + 1
    return np.where(samples.sizes > 0, codes, -1)


def _mark_non_answers(corpus_index: CorpusIndex, rows: Ints) -> Mask:
    """Return a mask of the documents at `rows` that are stock non-answers, such as "N/A"."""
    forms = corpus_index.word_index.document_form_counts
    words = to_arrow_strings([*stop_words("english"), *_NON_ANSWER_WORDS.split()])
    is_answer_word = np.append(find_indices(pc.utf8_lower(forms.tokens), words) < 0, False)
    is_answer_form = is_answer_word[forms.forms].any(axis=1)
    is_non_answer: Mask = forms.lengths[rows] < MIN_COPY_LENGTH
    short = select_rows(forms.counts, rows[is_non_answer])
    has_answer_form = reduce_rows(np.logical_or, is_answer_form[short.indices], short.indptr)
    is_non_answer[is_non_answer] = ~has_answer_form
    return is_non_answer
