"""The F1 of `match` and `duplicates` on several columns, and the fit of the confidence.

    python benchmarks/linkage_quality.py DIRECTORY

DIRECTORY holds match_tasks and the five linkage_* tables as Parquet. The last line printed is
`COEFFICIENTS` of tfidf_nb/scoring/confidence.py. They maximize the likelihood of the first matches
of five tasks, weighted equally. Each task is also run with half of its known rows, and with a few
dozen, since the public tasks have few queries without a match. The airports are never fitted.
"""

import sys
from pathlib import Path

import airportsdata
import numpy as np
import pandas as pd
from common import print_header, print_row
from scipy.optimize import minimize
from vega_datasets import local_data

import tfidf_nb as tn
from tfidf_nb.backend.csr import CSRMatrix
from tfidf_nb.scoring.confidence import COEFFICIENTS, compute_confidence, compute_margins

LINKAGE_TASKS = ["abt_buy", "amazon_google", "dblp_acm", "imdb_tmdb"]
INPUTS = ["similarity", "runner_up_margin", "rival_margin"]


def split_sides(table):
    """Return the queries with their `truth`, and the known rows indexed by their id."""
    table = table.drop(columns="task", errors="ignore").set_index("id")
    queries, known = (table[table.side == side].drop(columns="side") for side in ("query", "known"))
    return queries, known.drop(columns="truth")


def load_airports():
    known = pd.DataFrame(airportsdata.load("LID").values()).set_index("lid")[["name", "city"]]
    return local_data.airports().rename(columns={"iata": "truth"}), known


def match_first(queries, known):
    """Return each query's first match: the inputs of its confidence, and whether it is correct."""
    table = tn.match(queries.reset_index(drop=True), known, 2, on=list(known)).dropna(
        subset="match"
    )
    offsets = table.document.searchsorted(np.arange(len(queries) + 1))
    hits = CSRMatrix(offsets, known.index.get_indexer(table.match), table.similarity.to_numpy(), 0)
    table["runner_up_margin"], table["rival_margin"] = compute_margins(hits, np.arange(len(known)))
    table = table[table["rank"] == 1].reindex(range(len(queries)))
    truth = queries.truth.reset_index(drop=True)
    table["is_correct"] = (table.match == truth).fillna(False).astype(bool)
    table["has_match"] = truth.isin(known.index)
    return table[[*INPUTS, "confidence", "is_correct", "has_match"]].fillna(0)


def build_examples(pairs, first_matches):
    """Return weighted first matches: of the whole task, of half of it, and of small samples."""
    halves = [
        match_first(queries, known.sample(frac=0.5, random_state=0)) for queries, known in pairs
    ]
    samples = []
    for seed in range(25):
        queries, known = pairs[seed % len(pairs)]
        queries = queries.sample(20, random_state=seed, replace=len(queries) < 20)
        labels = known.index.intersection(queries.truth[:10].dropna())
        labels = labels.union(known.sample(30, random_state=seed).index)
        samples.append(match_first(queries, known.loc[labels]))
    parts = [(first_matches, 2), (pd.concat(halves), 1), (pd.concat(samples), 1)]
    return pd.concat(part.assign(weight=share / len(part)) for part, share in parts)


def fit_coefficients(examples):
    inputs, is_correct = examples[INPUTS].to_numpy().T, examples.is_correct.to_numpy()

    def compute_loss(coefficients):
        confidences = compute_confidence(*inputs, coefficients)
        likelihoods = np.where(is_correct, confidences, 1 - confidences)
        return -examples.weight.to_numpy() @ np.log(likelihoods + 1e-9)

    return tuple(minimize(compute_loss, [5, -2, 30, 30, 0]).x.round(1).tolist())


def compute_f1(first_matches, confidences):
    """Return the F1 at a confidence of 0.5, and at the best threshold."""
    counts = (
        first_matches.groupby(-np.asarray(confidences)).is_correct.agg(["sum", "size"]).cumsum()
    )
    f1 = 2 * counts["sum"] / (counts["size"] + first_matches.has_match.sum())
    return f1.loc[:-0.5].iloc[-1], f1.max()


def compute_pair_f1(groups, truth):
    sizes = [truth.groupby(keys).size() for keys in ([groups, truth], groups, truth)]
    correct_count, predicted_count, true_count = (size @ (size - 1) for size in sizes)
    return 2 * correct_count / (predicted_count + true_count)


def main():
    directory = Path(sys.argv[1])
    tasks = {
        name: [split_sides(pd.read_parquet(directory / f"linkage_{name}.parquet"))]
        for name in LINKAGE_TASKS
    }
    name_tasks = pd.read_parquet(directory / "match_tasks.parquet").groupby("task")
    tasks["match_tasks"] = [split_sides(table) for _, table in name_tasks]
    results = {name: pd.concat(match_first(*pair) for pair in tasks[name]) for name in tasks}
    examples = {name: build_examples(tasks[name], results[name]) for name in tasks}
    results["airports"] = match_first(*load_airports())

    print_header("Task", "F1 at 0.5", "Best F1", "Left out: at 0.5", "Left out: best")
    figures = {}
    for name, result in results.items():
        coefficients = fit_coefficients(pd.concat(examples[key] for key in tasks if key != name))
        left_out = compute_confidence(*result[INPUTS].to_numpy().T, coefficients)
        figures[name] = [*compute_f1(result, result.confidence), *compute_f1(result, left_out)]
        print_row(name, *(f"{f1:.3f}" for f1 in figures[name]))
    means = np.mean([figures[name] for name in LINKAGE_TASKS], axis=0)
    print_row("mean of the first four", *(f"{f1:.3f}" for f1 in means))

    sites = pd.read_parquet(directory / "linkage_childcare.parquet")
    groups = tn.duplicates(sites, on=["name", "address", "zip", "phone"]).representative
    print(f"\nPair F1 of duplicates on childcare: {compute_pair_f1(groups, sites.truth):.3f}")
    print(f"In use: {COEFFICIENTS}\nFitted: {fit_coefficients(pd.concat(examples.values()))}")


if __name__ == "__main__":
    main()
