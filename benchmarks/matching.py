"""`match`, `duplicates` and `similar(min_similarity=)`, from a Series to the table.

    python benchmarks/matching.py DIRECTORY [ROW ...] [--peer PYTHON] [--release CHECKOUT]

DIRECTORY holds names_finance, names_places, short_gcide and match_tasks as Parquet. PYTHON is that
of an environment with string_grouper 0.8 and PyArrow; string_grouper needs pandas 2. CHECKOUT is
a copy of tfidf_nb 0.1. A row whose peer is not given shows our side alone.

Each side runs in a process of its own, on two threads. Its time is the best of up to three runs,
and one run if that takes over ten seconds. "First" is our first run, which loads Numba.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_header, print_row

THREADS = 2
COMPARISONS = {
    "finance": ("`duplicates`, distinct `names_finance`", "`group_similar_strings`"),
    "places": ("`duplicates`, all of `names_places`", "`group_similar_strings`"),
    "match": ("`match` at 0.8, 100,000 places in the rest", "`match_most_similar`"),
    "best": ("the same with no threshold", "scikit-learn and `sp_matmul_rs`"),
    "similar": ("`similar` at 0.9, `short_gcide`", "tfidf_nb 0.1"),
}


def load_texts(directory, name):
    return pd.read_parquet(directory / f"{name}.parquet").text


def load_place_names(directory):
    return load_texts(directory, "names_places").sample(frac=1, random_state=0, ignore_index=True)


def load_inputs(directory, benchmark_name):
    if benchmark_name == "finance":
        return [load_texts(directory, "names_finance").drop_duplicates(ignore_index=True)]
    if benchmark_name == "similar":
        return [load_texts(directory, "short_gcide")]
    names = load_place_names(directory)
    return [names] if benchmark_name == "places" else [names[:100_000], names[100_000:]]


def build_tfidf_nb_call(benchmark_name):
    import tfidf_nb as tn

    if benchmark_name == "similar":
        return lambda docs: tn.similar(docs, min_similarity=0.9, weighting="sklearn")
    if benchmark_name in ("finance", "places"):
        return lambda names: tn.duplicates(names, characters=3)
    return lambda docs, known: tn.match(
        docs, known, min_similarity=0.8 if benchmark_name == "match" else 0
    )


def build_peer_call(benchmark_name):
    import string_grouper
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sp_matmul_rs import sp_matmul_topn

    def find_best_matches(docs, known):
        model = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True)
        by_term = model.fit_transform(known).T.tocsr()
        hits = sp_matmul_topn(model.transform(docs), by_term, 1, n_threads=THREADS).tocoo()
        matches = {"text": docs.array[hits.row], "match_text": known.array[hits.col]}
        return pd.DataFrame({**matches, "similarity": hits.data})

    threads = {"number_of_processes": THREADS}
    if benchmark_name == "match":
        return lambda docs, known: string_grouper.match_most_similar(known, docs, **threads)
    if benchmark_name == "best":
        return find_best_matches
    return lambda names: string_grouper.group_similar_strings(names, **threads)


def measure_times(work, *arguments, **keywords):
    """Return the seconds that each run took."""
    times = []
    while len(times) < 3 and min(times, default=0) < 10:
        start_time = time.perf_counter()
        work(*arguments, **keywords)
        times.append(time.perf_counter() - start_time)
    return times


def measure_accuracy(directory, side):
    """Return the mean share of right first matches, among the queries that have a right one."""
    shares = []
    for _, task in pd.read_parquet(directory / "match_tasks.parquet").groupby("task"):
        known, queries = task[task.side == "known"].set_index("id").text, task[task.truth.notna()]
        if side == "peer":
            from sklearn.feature_extraction.text import TfidfVectorizer
            from string_grouper import StringGrouper

            model = TfidfVectorizer(analyzer=StringGrouper(known).n_grams).fit(task.text)
            cosines = model.transform(queries.text) @ model.transform(known).T
            matches = known.index[cosines.toarray().argmax(axis=1)]
        else:
            import tfidf_nb as tn

            matches = tn.match(queries.text, known).match
        shares.append(np.mean(matches.fillna(-1).to_numpy() == queries.truth.to_numpy()))
    return np.mean(shares)


def run_side(directory, name, side):
    """Do one side of a row in this process, and print the figures for `run_in_subprocess`."""
    if name == "accuracy":
        print(json.dumps(measure_accuracy(directory, side)))
        return
    times = measure_times(
        (build_peer_call if side == "peer" else build_tfidf_nb_call)(name),
        *load_inputs(directory, name),
    )
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    print(json.dumps({"first": times[0], "best": min(times), "GB": peak / 1e9}))


def run_in_subprocess(directory, name, side="tfidf_nb", python=sys.executable, checkout=None):
    command = [python, __file__, str(directory), name, "--side", side]
    environment = os.environ | ({"PYTHONPATH": checkout} if checkout else {})
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    if process.returncode:
        sys.exit(process.stderr)
    return json.loads(process.stdout.splitlines()[-1])


def print_comparison(arguments, name):
    result, peer_result = run_in_subprocess(arguments.directory, name), None
    if name == "similar" and arguments.release:
        peer_result = run_in_subprocess(arguments.directory, name, checkout=arguments.release)
    elif name != "similar" and arguments.peer:
        peer_result = run_in_subprocess(arguments.directory, name, "peer", arguments.peer)
    work, peer_name = COMPARISONS[name]
    cells = [
        work,
        f"{result['best']:.2f} s",
        f"{result['first']:.2f} s",
        f"{result['GB']:.2f} GB",
        peer_name,
    ]
    if peer_result is None:
        print_row(*cells, "", "")
    else:
        print_row(
            *cells, f"{peer_result['best']:.1f} s", f"{peer_result['best'] / result['best']:.1f}×"
        )


def benchmark_growth(directory):
    import tfidf_nb as tn

    names, thresholds = load_place_names(directory), (0.6, 0.8, 0.9)
    print_header("`duplicates` of place names", *(f"at {threshold}" for threshold in thresholds))
    for size in (70_000, 220_000, 700_000):
        times = [
            min(measure_times(tn.duplicates, names[:size], t, characters=3)) for t in thresholds
        ]
        print_row(f"{size:,}", *(f"{seconds:.2f} s" for seconds in times))


def benchmark_copies():
    import tfidf_nb as tn

    # With a million different numbers at the end, any two of these are about 0.18 alike.
    text = "Your parcel has left our depot and will reach you within three working days. " * 2
    settings = {"min_similarity": 0.15, "characters": None}
    print_header("Texts, at 0.15", "`duplicates`", "`similar(n=3)`", "`match(n=3)` in themselves")
    for kind, numbers in (("copies", 1), ("near-copies, each twice", 10**9)):
        for size in (100_000, 1_000_000):
            docs = pd.Series([f"{text}{i // 2 % numbers}" for i in range(size)])
            times = [
                measure_times(tn.duplicates, docs, **settings),
                measure_times(tn.similar, docs, n=3, **settings),
                measure_times(tn.match, docs, docs, 3, **settings),
            ]
            print_row(f"{size:,} {kind}", *(f"{min(runs):.2f} s" for runs in times))


def main():
    rows = [*COMPARISONS, "accuracy", "growth", "copies"]
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(rows)}; by default all")
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--release", metavar="CHECKOUT")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(rows):
        parser.error(f"There is no row {unknown.pop()!r}. Choose from {', '.join(rows)}.")
    os.environ["TFIDF_NB_THREADS"] = str(THREADS)
    requested_rows = arguments.rows or rows
    if arguments.side:
        run_side(arguments.directory, requested_rows[0], arguments.side)
        return
    if comparisons := [name for name in requested_rows if name in COMPARISONS]:
        print_header("Work", "Ours", "First", "Peak memory", "Peer", "Its time", "Ratio")
        for name in comparisons:
            print_comparison(arguments, name)
    if "accuracy" in requested_rows:
        print_header("Right first matches on `match_tasks`", "Mean share")
        print_row("`match`", f"{run_in_subprocess(arguments.directory, 'accuracy'):.3f}")
        if arguments.peer:
            share = run_in_subprocess(arguments.directory, "accuracy", "peer", arguments.peer)
            print_row("string_grouper's terms", f"{share:.3f}")
    if "growth" in requested_rows:
        benchmark_growth(arguments.directory)
    if "copies" in requested_rows:
        benchmark_copies()


if __name__ == "__main__":
    main()
