"""The confidence of a match, and one-to-one assignment."""

import numpy as np

from tfidf_nb.backend.arrays import Floats, Ints, Mask, compute_row_ids
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.scoring.tables import compute_ranks

#: A competitor whose similarity is lower by this much no longer reduces the confidence.
MAX_MARGIN = 0.1
_CLEAR_SIMILARITY = 0.6
#: Fitted by benchmarks/linkage_quality.py. `compute_confidence` names them.
COEFFICIENTS = (15.2, -6.4, 34.5, 32.6, -0.5)


def compute_margins(hits: CSRMatrix, entity_ids: Ints) -> tuple[Floats, Floats]:
    """Return each hit's lead over the runner-up, and over rival queries for the same entity.

    `entity_ids` has a code for each known row, which aliases share. Each row of `hits` descends.
    """
    rows, entities, scores = compute_row_ids(hits.indptr), entity_ids.take(hits.indices), hits.data
    runner_up_margins = scores - _find_best_competitors(rows, entities, scores)
    # A query claims its best two hits. Queries with equal scores are copies, not rivals.
    is_claim = (compute_ranks(hits.indptr) <= 2) & (runner_up_margins > -MAX_MARGIN)
    rival_margins = scores - _find_best_competitors(entities, scores, scores * is_claim)
    rival_margins = rival_margins.clip(-MAX_MARGIN, MAX_MARGIN)
    # If clear matches often share an entity, the batch is many-to-one and rivals matter less.
    if (is_clear := (runner_up_margins >= MAX_MARGIN) & (scores >= _CLEAR_SIMILARITY)).any():
        relevance = np.mean(rival_margins[is_clear] > 0) ** 2
        rival_margins = relevance * rival_margins + (1 - relevance) * MAX_MARGIN
    return runner_up_margins.clip(max=MAX_MARGIN), rival_margins


def _find_best_competitors(groups: Ints, members: Ints | Floats, scores: Floats) -> Floats:
    """Return for each entry the highest score of another member in its group, or 0."""
    best, second_best, best_members = np.zeros((3, groups.max(initial=0) + 1))
    np.maximum.at(best, groups, scores)
    is_best = scores == best.take(groups)
    best_members[groups[is_best]] = members[is_best]
    is_other = members != best_members.take(groups)
    np.maximum.at(second_best, groups[is_other], scores[is_other])
    return np.asarray(np.where(is_other, best.take(groups), second_best.take(groups)))


def compute_confidence(
    similarities: Floats,
    runner_up_margins: Floats,
    rival_margins: Floats,
    coefficients: tuple[float, ...] = COEFFICIENTS,
) -> Floats:
    """Multiply a logistic function of each input. A tie with the runner-up gives under 0.5."""
    slope, intercept, runner_up_slope, rival_slope, rival_intercept = coefficients
    logits = [
        slope * similarities + intercept,
        runner_up_slope * runner_up_margins,
        rival_slope * rival_margins + rival_intercept,
    ]
    return np.asarray(np.prod(1 / (1 + np.exp(-np.array(logits))), axis=0))


def select_unique(hits: CSRMatrix, entity_ids: Ints) -> Mask:
    """Select hits in descending order of score, using each query and each entity at most once."""
    order = np.argsort(-hits.data, kind="stable")
    rows = compute_row_ids(hits.indptr).take(order)
    entities = entity_ids.take(hits.indices.take(order))
    is_selected, used_rows, used_entities = np.zeros(len(order), np.bool_), set(), set()
    for entry, row, entity in zip(order.tolist(), rows.tolist(), entities.tolist(), strict=True):
        if row not in used_rows and entity not in used_entities:
            is_selected[entry] = True
            used_rows.add(row)
            used_entities.add(entity)
    return is_selected
