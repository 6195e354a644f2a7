"""Time quoted and Boolean queries against SQLite's FTS5 and bm25s, and their growth with size.

Run `python benchmarks/queries.py [CORPORA_DIRECTORY [CORPUS_NAME ...]]`.
"""

import re
import sqlite3
import sys
import tracemalloc
from contextlib import closing
from functools import partial

import numpy as np
import peers
from bm25s.stopwords import STOPWORDS_EN
from common import load_corpora, measure_best_times, print_comparison, print_header, print_row

import tfidf_nb as tn

QUOTED = ['"{0} {1}"', '"{0} {1} {2}"']
BOOLEAN = ['"{0} {1}" OR "{3} {4}"', "{0} AND {4}", "({0} OR {1}) AND {3} NOT {4}"]
MIXED = ['"{0} {1}" {2} {3} {4}', *["{0} {1} {2} {3} {4}"] * 5]
MIXED += ["{0}* {1} {2} {3} {4}", *["{0} {1} {2} {3} {4}"] * 5]
FTS5_QUERY = "SELECT rowid, snippet(docs, 0, '', '', '…', 17) FROM docs(?) ORDER BY rank LIMIT 10"


def generate_queries(texts, templates, count, min_length=1):
    """Fill `templates` in turn, each with five consecutive words of a random document."""
    random, queries = np.random.default_rng(0), []
    while len(queries) < count:
        text = texts.iloc[random.integers(len(texts))]
        start = random.integers(max(1, len(text) - 200))
        words = re.findall(rf"[^\W_]{{{min_length},}}", text[start : start + 200].lower())[1:6]
        if len(words) == 5:
            queries.append(templates[len(queries) % len(templates)].format(*words))
    return queries


def benchmark_built_corpus(name, texts):
    corpus = tn.Corpus(texts)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE docs USING fts5(text)")
        database.executemany("INSERT INTO docs VALUES (?)", zip(texts))

        def search_fts5(queries):
            return [database.execute(FTS5_QUERY, [query]).fetchall() for query in queries]

        def search_each(queries):
            return [tn.search(corpus, query) for query in queries]

        # FTS5 takes seconds for the snippets of a frequent word in a long document.
        mean_length = texts.str.len().mean()
        count = 200 if mean_length < 10_000 else 60 if mean_length < 100_000 else 6
        for kind, templates in {"quoted": QUOTED, "Boolean": BOOLEAN}.items():
            min_length = 5 if count == 6 and kind == "Boolean" else 1
            queries = generate_queries(texts, templates, count, min_length)
            for calls, run in {
                "one call": partial(tn.search, corpus),
                "a call each": search_each,
            }.items():
                print_comparison(
                    f"{count} {kind} queries, {calls} / FTS5",
                    name,
                    partial(run, queries),
                    partial(search_fts5, queries),
                    min_rounds=1,
                )


def benchmark_index_and_queries(name, texts):
    queries = generate_queries(texts, MIXED, 1000)
    for operators, label in {
        True: "a sixth with quotes or `*`",
        False: "`operators=False`",
    }.items():
        print_comparison(
            f"index and 1,000 queries, {label} / bm25s",
            name,
            partial(tn.search, texts, queries, operators=operators, stop_words=STOPWORDS_EN),
            lambda: peers.search_bm25s(
                peers.build_bm25s_index(texts), peers.tokenize_bm25s_queries(queries)
            ),
        )


def measure_growth(name, texts):
    tenth = texts.iloc[::10]
    queries = generate_queries(tenth, QUOTED + BOOLEAN, 200)
    runs, peaks = [partial(tn.search, part, queries) for part in (tenth, texts)], []
    seconds = measure_best_times(*runs)
    for run in runs:
        tracemalloc.start()
        run()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    sizes = [part.str.len().sum() for part in (tenth, texts)]
    print_row(name, *(f"{large / small:.1f}×" for small, large in (sizes, seconds, peaks)))


if __name__ == "__main__":
    corpora = {
        name: table.text
        for name, table in load_corpora().items()
        if name in (sys.argv[2:] or [name])
    }
    print_header("Work / peer", "Text", "tfidf_nb", "Peer", "Ratio")
    for name, texts in corpora.items():
        benchmark_built_corpus(name, texts)
        benchmark_index_and_queries(name, texts)
    print_header("Text", "Size", "Time of index and 200 queries", "Peak memory of NumPy and Python")
    for name, texts in corpora.items():
        measure_growth(name, texts)
