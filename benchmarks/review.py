"""The F1 of `review_matches` after answers from the truth, and the coverage of its intervals.

    python benchmarks/review.py DIRECTORY [RUN_COUNT]

DIRECTORY holds match_tasks and the linkage_* tables as Parquet. Each run relabels the known rows,
which changes the pairs that are drawn. As in the browser, a pair is chosen before the previous one
is answered. F1 counts every true link, and the intervals' recall only those that `match` proposed.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_header, print_row

import tfidf_nb as tn
from tfidf_nb.review.pairs import Pairs, ReviewState

LINKAGE_TASKS = ["abt_buy", "amazon_google", "dblp_acm", "imdb_tmdb"]
ANSWER_COUNTS = [10, 30]


def match_task(table):
    """Return the first matches with `is_correct`, and the number of true links."""
    table = table.drop(columns="task", errors="ignore").set_index("id")
    queries, known = (table[table.side == side].drop(columns="side") for side in ("query", "known"))
    matches = tn.match(queries, known, on=list(known.columns.drop("truth")))
    matches["is_correct"] = matches.match.eq(queries.truth).fillna(False).astype(bool)
    return matches, queries.truth.isin(known.index).sum()


def measure_state(state, matches, link_count):
    """Return F1, then whether each interval covers its true value, then each interval's width."""
    true_positives, accepted_count = state.table.is_correct.sum(), len(state.table)
    quality = state.posterior.estimate_quality(state.threshold)
    true_values = true_positives / np.array([accepted_count, matches.is_correct.sum()])
    low, _, high = np.column_stack([quality["precision"], quality["recall"]])
    is_covered = (low <= true_values) & (true_values <= high)
    return 2 * true_positives / (accepted_count + link_count), *is_covered, *(high - low)


def simulate_review(matches, link_count, run):
    """Yield `measure_state` after each of `ANSWER_COUNTS` answers."""
    pairs = Pairs(matches.assign(match=matches.match.astype(str) + f" {run}"))
    labels = pairs.table[["document", "match", "pair_id"]].assign(is_match=pairs.table.is_correct)
    state = ReviewState(pairs, None, None)
    rows = [state.queue[0]]
    for count in range(1, max(ANSWER_COUNTS) + 1):
        rows.append(next(row for row in state.queue if row not in rows))
        state = ReviewState(pairs, labels.take(rows[:count]), None)
        if count in ANSWER_COUNTS:
            yield measure_state(state, matches, link_count)


def main():
    directory, run_count = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 20
    tasks = {
        name: [match_task(pd.read_parquet(directory / f"linkage_{name}.parquet"))] * run_count
        for name in LINKAGE_TASKS
    }
    name_tasks = pd.read_parquet(directory / "match_tasks.parquet").groupby("task")
    tasks["match_tasks"] = [
        match_task(table) for _, table in name_tasks if table.side.eq("query").sum() >= 100
    ]
    columns = ["F1", "Precision: coverage", "Recall: coverage", "Precision: width", "Recall: width"]
    print_header("Task", "Runs", "Answers", *columns, "Lowest F1")
    final_f1 = {}
    for name, runs in tasks.items():
        results = np.array([[*simulate_review(*task, run)] for run, task in enumerate(runs)])
        for count, values in zip(ANSWER_COUNTS, results.swapaxes(0, 1), strict=True):
            figures = *values.mean(axis=0), values[:, 0].min()
            print_row(name, len(runs), count, *(f"{figure:.3f}" for figure in figures))
        final_f1[name] = results[:, -1, 0].mean()
    print(f"\nMean F1 of the first four: {np.mean([final_f1[name] for name in LINKAGE_TASKS]):.3f}")


if __name__ == "__main__":
    main()
