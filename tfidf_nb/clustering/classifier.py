"""A naive Bayes classifier that refines clusters, and assigns any document to one of them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy from scipy.sparse import csr_matrix
lazy from scipy.special import softmax

from tfidf_nb.backend.arrays import Array, Floats, Ints, reduce_rows, split_batches
from tfidf_nb.backend.threads import map_parallel

_SCORES_PER_BATCH = 1 << 21
_EM_ITERATIONS = 10
_INVERSE_TEMPERATURE = 2
# The additive smoothing of a term's count in a cluster.
_SMOOTHING = 0.2
# The pseudocount of the prior on a term's distribution over clusters.
_PRIOR_COUNT = 0.5
# With fewer rows, terms with df 1 are features too, only a training row with confidence 0 is an
# outlier, and the threshold shrinks, as most words of a new row are outside the vocabulary.
_MIN_ROW_COUNT = 100
_FOLD_COUNT = 10
# A row is an outlier if its confidence is below this quantile and this fraction of the median.
_MAX_OUTLIER_SHARE, _MIN_RELATIVE_CONFIDENCE = 0.24, 0.45
# The clusters were chosen to suit the training rows, so even their cross-validated confidence is
# a little high. New rows get this fraction of the threshold, for about the same share of outliers.
_NEW_ROW_THRESHOLD = 0.85


class Samples(NamedTuple):
    """The classifier's input, with a row for each document."""

    #: 1 for each content term of the vocabulary that the document contains.
    presence: "csr_matrix[Any]"
    #: The number of distinct content terms, including those that are not in the vocabulary.
    sizes: Ints
    hashes: Array

    def take_rows(self, rows: Ints | slice) -> Samples:
        """Return the samples at `rows`."""
        return Samples(self.presence[rows], self.sizes[rows], self.hashes[rows])


class Classifier(NamedTuple):
    """The parameters that map each of `Samples` to a cluster's code, or to -1 for an outlier."""

    #: The vocabulary columns that are features, and the results of `_fit_parameters`.
    columns: Ints
    weights: Array
    profiles: Array
    #: The code of each column of `weights`. Codes are in descending order of size.
    codes: Ints
    threshold: float
    #: The hashes of the training rows, and their codes. A row's own terms inflate its confidence,
    #: so these outliers are cross-validated; otherwise new rows would seem to have more of them.
    training_hashes: Array
    training_codes: Ints

    def predict(self, samples: Samples) -> Ints:
        """Return the code of each of `samples`, which does not depend on the others."""

        def predict_batch(rows: slice) -> Ints:
            presence, sizes = samples.presence[rows][:, self.columns], samples.sizes[rows]
            best, confidence = _score_rows(presence, sizes, self.weights, self.profiles)
            return np.where(confidence > self.threshold, self.codes.take(best), -1)

        costs = np.arange(len(samples.sizes) + 1) * len(self.codes) + samples.presence.indptr
        batches = split_batches(costs, _SCORES_PER_BATCH)
        codes = np.concatenate(map_parallel("Assigning", predict_batch, batches))
        training_rows = pd.Index(self.training_hashes).get_indexer(pd.Index(samples.hashes))
        return np.where(training_rows >= 0, self.training_codes.take(training_rows), codes)


def fit_classifier(
    samples: Samples, votes: Floats, row_weights: Floats, *, outliers: bool = False
) -> Classifier:
    """Fit by expectation-maximization, from `votes`: each row's probability of each cluster."""
    is_small = len(votes) < _MIN_ROW_COUNT
    columns = np.flatnonzero(np.bincount(samples.presence.indices) >= (1 if is_small else 2))
    presence, posteriors = samples.presence[:, columns], votes
    scale = _INVERSE_TEMPERATURE / np.sqrt(samples.sizes)[:, None]
    # The votes hold a small corpus's clusters together; in a large one they only break ties.
    priors = votes * min(1, (_MIN_ROW_COUNT * 2 / len(votes)) ** 2)
    for _ in range(_EM_ITERATIONS):
        weights, _ = _fit_parameters(presence.T @ (posteriors * row_weights[:, None]))
        posteriors = softmax((presence @ weights) * scale + priors, axis=1)
    best, initial = posteriors.argmax(axis=1), votes.argmax(axis=1)
    # Undo the moves that would empty a cluster.
    while (is_emptied := ~np.isin(initial, best)).any():
        best[is_emptied] = initial[is_emptied]
    memberships = posteriors * row_weights[:, None]
    counts, threshold = presence.T @ memberships, -1.0
    if outliers:
        confidence = _cross_validate(presence, samples.sizes, memberships)
        quantile = np.quantile(confidence, _MAX_OUTLIER_SHARE, method="lower")
        threshold = float(min(quantile, _MIN_RELATIVE_CONFIDENCE * np.median(confidence)))
        is_outlier = (confidence < threshold) & ((confidence == 0) | (not is_small))
        best[is_outlier & (row_weights == 1) & (len(votes) > votes.shape[1])] = -1
        threshold *= min(len(votes) / _MIN_ROW_COUNT, _NEW_ROW_THRESHOLD)
    sizes = np.bincount(best + 1, row_weights, votes.shape[1] + 1)[1:]
    order = np.argsort(-sizes, kind="stable")
    order = order if outliers else order[sizes[order] > 0]
    ranks = np.full(len(sizes) + 1, -1)
    ranks[order[sizes[order] > 0]] = np.arange(np.count_nonzero(sizes))
    parameters = _fit_parameters(counts[:, order])
    return Classifier(columns, *parameters, ranks[order], threshold, samples.hashes, ranks[best])


def _fit_parameters(counts: Floats) -> tuple[Array, Array]:
    """Return the weights and the unit-length profiles of the terms × clusters `counts`.

    A weight is the term's centered log-probability in the cluster, scaled by the Kullback-Leibler
    divergence of its distribution over clusters, so an evenly distributed term has weight 0.
    """
    sizes = counts.sum(axis=0) + 1
    priors = sizes / sizes.sum()
    shares = (counts + _PRIOR_COUNT * priors) / (counts.sum(axis=1, keepdims=True) + _PRIOR_COUNT)
    relevance = np.sqrt((shares * np.log(shares / priors)).sum(axis=1, keepdims=True).clip(1e-12))
    weights = np.log((counts + _SMOOTHING) / (sizes + _SMOOTHING * len(counts)))
    weights -= weights.mean(axis=1, keepdims=True)
    profiles = counts * relevance
    profiles /= np.linalg.norm(profiles, axis=0).clip(1e-12)
    return (weights * relevance).astype(np.float32, "C"), profiles.astype(np.float32, "C")


def _score_rows(
    presence: csr_matrix[Any], sizes: Ints, weights: Array, profiles: Array
) -> tuple[Ints, Floats]:
    """Return each row's best cluster and its confidence.

    The confidence is the margin over the runner-up times the cosine with the cluster's profile.
    The first is low for a row between two subjects, the second for a row on a new subject.
    """
    scores, rows = presence @ weights, np.arange(len(sizes))
    best = scores.argmax(axis=1)
    margins = scores[rows, best]
    scores[rows, best] = -np.inf
    margins = margins - scores.max(axis=1) if weights.shape[1] > 1 else np.sqrt(sizes)
    values = profiles[presence.indices, best.repeat(np.diff(presence.indptr))]
    return best, margins * reduce_rows(np.add, values, presence.indptr) / sizes.clip(1)


def _cross_validate(presence: csr_matrix[Any], sizes: Ints, memberships: Floats) -> Floats:
    """Return each row's confidence under parameters that were fitted without its fold."""
    counts = presence.T @ memberships
    confidence = np.empty(len(sizes))
    for fold in range(min(_FOLD_COUNT, len(sizes))):
        rows = slice(fold, None, _FOLD_COUNT)
        held_out = presence[rows]
        parameters = _fit_parameters((counts - held_out.T @ memberships[rows]).clip(0))
        confidence[rows] = _score_rows(held_out, sizes[rows], *parameters)[1]
    return confidence
