"""`match` on three columns beside Splink: time, peak memory and F1.

    python benchmarks/linkage_speed.py DIRECTORY [--peer PYTHON] [--size KNOWN_ROWS]

DIRECTORY holds names_finance and names_places as Parquet. PYTHON is that of an environment with
Splink 5, pandas and PyArrow. Each side runs once, in a process of its own, on two threads.

The tables are synthetic: companies with a name, a street and a city, made of real words with
Zipf-like frequencies. There are a tenth as many queries as known rows, and 80% have a match.
Each field of a query has a typo with probability 0.3, and is missing with probability 0.05.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_header, print_row

COLUMNS = ["name", "street", "city"]
THREADS = 2


def generate_tables(directory, known_count):
    rng = np.random.default_rng(0)
    query_count = known_count // 10
    row_count = known_count + query_count // 5

    def sample_values(values, offset):
        frequencies = 1 / (np.arange(len(values)) + offset)
        ids = rng.choice(len(values), row_count, p=frequencies / frequencies.sum())
        return pd.Series(values.take(ids), dtype="str")

    words = pd.read_parquet(directory / "names_finance.parquet").text.str.findall("[A-Z][a-z]{2,}")
    words = words.explode().value_counts().index
    places = pd.read_parquet(directory / "names_places.parquet").text.drop_duplicates()
    places = pd.Index(places[places.str.fullmatch("[A-Z][a-z]{3,}")].sample(60_000, random_state=0))
    numbers = sample_values(pd.RangeIndex(1, 1000).astype("str"), 10)
    table = pd.DataFrame(
        {
            "name": sample_values(words, 100)
            + " "
            + sample_values(words, 5)
            + sample_values(pd.Index(["", " Ltd", " Inc", " Group", " GmbH"]), 1),
            "street": numbers
            + " "
            + sample_values(places[10_000:], 20)
            + sample_values(pd.Index([" Street", " Road", " Avenue", " Lane"]), 1),
            "city": sample_values(places[:10_000], 3),
        }
    )

    def add_typo(text):
        index, letter = rng.integers(len(text)), chr(rng.integers(97, 123))
        return (
            text[:index] + ["", letter, letter + text[index]][rng.integers(3)] + text[index + 1 :]
        )

    queries = table.tail(query_count).copy()
    for column in COLUMNS:
        draws = rng.random(query_count)
        queries.loc[draws < 0.3, column] = queries[column][draws < 0.3].map(add_typo)
        queries.loc[draws > 0.95, column] = None
    # A query's unique_id is that of its match, if it has one.
    return [part.reset_index(names="unique_id") for part in (queries, table.head(known_count))]


def link_with_tfidf_nb(queries, known):
    import tfidf_nb as tn

    matches = tn.match(queries, known, on=COLUMNS, id="unique_id").dropna(subset="match")
    return matches.document == matches.match, matches.confidence


def link_with_splink(queries, known):
    """Follow Splink's tutorial: estimate the prior, u by sampling and m by EM, then predict."""
    import splink.comparison_library as comparisons
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    database = DuckDBAPI()
    database._con.execute(f"SET threads = {THREADS}")
    settings = SettingsCreator(
        link_type="link_only",
        comparisons=[
            comparisons.JaroWinklerAtThresholds("name").configure(term_frequency_adjustments=True),
            comparisons.LevenshteinAtThresholds("street"),
            comparisons.LevenshteinAtThresholds("city").configure(term_frequency_adjustments=True),
        ],
        blocking_rules_to_generate_predictions=[
            block_on("name"),
            block_on("street"),
            block_on("city", "substr(name, 1, 3)"),
            block_on("city", "substr(street, 1, 5)"),
        ],
    )
    tables = [
        database.register(queries, dataset_display_name="a"),
        database.register(known, dataset_display_name="b"),
    ]
    linker = Linker(tables, settings)
    linker.training.estimate_probability_two_random_records_match(
        [block_on("name", "street")], recall=0.4
    )
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6)
    for column in ("name", "street"):
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(column))
    pairs = linker.inference.predict(threshold_match_probability=0.01).as_pandas_dataframe()
    pairs = pairs.sort_values("match_weight", ascending=False).drop_duplicates("unique_id_l")
    return pairs.unique_id_l == pairs.unique_id_r, pairs.match_probability


def run_side(directory, side):
    """Link the tables in `directory`, and print the figures as JSON."""
    queries, known = (pd.read_parquet(directory / name) for name in ("queries", "known"))
    start_time = time.perf_counter()
    is_correct, scores = (link_with_splink if side == "Splink" else link_with_tfidf_nb)(
        queries, known
    )
    seconds = time.perf_counter() - start_time
    is_correct = is_correct.to_numpy(bool)[np.argsort(-scores.to_numpy())]
    link_count = queries.unique_id.isin(known.unique_id).sum()
    f1 = 2 * is_correct.cumsum() / (np.arange(1, len(scores) + 1) + link_count)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([seconds, peak_bytes / 1e9, f1[(scores >= 0.5).sum() - 1], f1.max()]))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--side", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    os.environ["TFIDF_NB_THREADS"] = str(THREADS)
    if arguments.side:
        run_side(arguments.directory, arguments.side)
        return
    print_header("Library", "Time", "Peak memory", "F1 at 0.5", "F1 at the best threshold")
    with tempfile.TemporaryDirectory() as directory:
        tables = generate_tables(arguments.directory, arguments.size)
        for name, table in zip(("queries", "known"), tables, strict=True):
            table.to_parquet(Path(directory, name))
        for side, python in (("tfidf_nb", sys.executable), ("Splink", arguments.peer)):
            if python:
                output = subprocess.check_output([python, __file__, directory, "--side", side])
                seconds, gigabytes, *f1 = json.loads(output.splitlines()[-1])
                print_row(
                    side, f"{seconds:.1f} s", f"{gigabytes:.1f} GB", *(f"{x:.3f}" for x in f1)
                )


if __name__ == "__main__":
    main()
