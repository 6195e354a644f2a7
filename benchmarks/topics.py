"""Topics: `python benchmarks/topics.py DIRECTORY [quality|outliers|speed|million|map]...`.

DIRECTORY holds the Parquet corpora that docs/topics.md names. The peer is scikit-learn's TF-IDF, a
100-dimensional SVD and k-means. It runs on Linux and macOS.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_comparison, print_header, print_row

import tfidf_nb as tn

ENGLISH = {"stop_words": "english", "stem": "english"}
LABELLED = ("topics_banking", "topics_stackoverflow", "medium_linux_docs", "austen", "match_tasks")
SEEDS = range(3)


def load_labeled_texts(name):
    """Return a corpus's texts and their true groups."""
    table = pd.read_parquet(Path(sys.argv[1]) / f"{name}.parquet")
    if name == "medium_linux_docs":
        table = table[table.section.isin(table.section.value_counts().index[:20])]
        return table.text, table.section
    if name == "austen":
        passages = table.groupby(["book", np.arange(len(table)) // 20], observed=True).text
        texts = passages.agg(" ".join).reset_index()
        return texts.text, texts.book
    if name == "match_tasks":
        table = table.groupby("task").sample(300, replace=True, random_state=0)
        table = table.drop_duplicates("text").reset_index()
        return table.text, table.task
    return table.text, table.group


def cluster_svd_k_means(texts, n, seed=0, n_init=1):
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
    reduced = normalize(TruncatedSVD(100, random_state=seed).fit_transform(vectors))
    return KMeans(n, n_init=n_init, random_state=seed).fit_predict(reduced)


def format_mean_nmi(groups, *assignments):
    from sklearn.metrics import normalized_mutual_info_score

    return f"{np.mean([normalized_mutual_info_score(groups, codes) for codes in assignments]):.3f}"


def benchmark_quality():
    print_header("Text", "Groups", "NMI, stop words and stems", "NMI, defaults", "SVD and k-means")
    for name in LABELLED:
        texts, groups = load_labeled_texts(name)
        n = groups.nunique()
        runs = [
            [tn.topics(corpus, n, seed=seed, outliers=False).topic.cat.codes for seed in SEEDS]
            for corpus in (tn.Corpus(texts, **ENGLISH), tn.Corpus(texts))
        ]
        runs.append([cluster_svd_k_means(texts, n, seed) for seed in SEEDS])
        print_row(name, n, *(format_mean_nmi(groups, *assignments) for assignments in runs))


def measure_moved_share(first, second):
    """Return the share of the documents with a topic in both runs whose topics do not match."""
    from scipy.optimize import linear_sum_assignment

    pairs = pd.crosstab(first, second).to_numpy()
    return 1 - pairs[linear_sum_assignment(-pairs)].sum() / pairs.sum()


def benchmark_outliers():
    print_header("Text", "Topics", "(other)", "Purity of the rest", "Moved between seeds")
    for name in LABELLED[:4]:
        texts, groups = load_labeled_texts(name)
        corpus, n = tn.Corpus(texts, **ENGLISH), groups.nunique()
        runs = [tn.topics(corpus, n, seed=seed).topic.astype("str") for seed in SEEDS]
        other = np.mean([run == "(other)" for run in runs])
        runs = [run.mask(run == "(other)") for run in runs]
        tables = [pd.crosstab(run, groups).to_numpy() for run in runs]
        purity = np.mean([table.max(axis=1).sum() / table.sum() for table in tables])
        moved = np.mean([measure_moved_share(*pair) for pair in combinations(runs, 2)])
        print_row(name, n, f"{other:.1%}", f"{purity:.3f}", f"{moved:.1%}")


def benchmark_speed():
    print_header("Work", "Text", "Ours", "SVD and k-means, five starts", "Ratio")
    for name, n in [
        ("topics_banking", 77),
        ("topics_stackoverflow", 20),
        ("medium_linux_docs", 20),
    ]:
        texts = pd.read_parquet(Path(sys.argv[1]) / f"{name}.parquet").text
        print_comparison(
            f"{n} topics",
            name,
            lambda texts=texts, n=n: tn.topics(texts, n, **ENGLISH),
            lambda texts=texts, n=n: cluster_svd_k_means(texts, n, n_init=5),
            min_rounds=2,
        )
        model = tn.fit_topics(texts, n, **ENGLISH)
        print_comparison(
            "assign_topics, against counting",
            name,
            lambda texts=texts, model=model: model.assign_topics(texts),
            lambda texts=texts: tn.Corpus(texts, **ENGLISH),
        )


def time_a_million():
    """Time documents that are each two questions from one group, so that few are alike."""
    texts, groups = load_labeled_texts("topics_stackoverflow")
    rng = np.random.default_rng(0)
    members = np.stack(list(groups.groupby(groups).indices.values()))
    truth = rng.integers(len(members), size=1_000_000)
    first, second = members[truth, rng.integers(members.shape[1], size=(2, len(truth)))]
    texts = pd.Series(texts.array.take(first)) + " " + pd.Series(texts.array.take(second))
    started = time.perf_counter()
    assignments = tn.topics(texts, len(members), **ENGLISH)
    seconds = time.perf_counter() - started
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    is_assigned = assignments.topic != "(other)"
    score = format_mean_nmi(truth[is_assigned], assignments.topic.cat.codes[is_assigned])
    print_row(f"{len(texts):,}", f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB", score)


def time_a_first_map(groups=None):
    """Time the call, and the whole process, until the picture has been drawn."""
    table = pd.read_parquet(Path(sys.argv[1]) / "topics_banking.parquet")
    called = time.time()
    axes = tn.plot.map(table, groups)
    axes.figure.canvas.draw()
    ended = time.time()
    from scipy.spatial import KDTree

    points, codes = axes.collections[0].get_offsets(), pd.factorize(table.group)[0]
    nearest = KDTree(points).query(points, 11)[1][:, 1:]
    times = (f"{ended - start:.1f} s" for start in (called, float(os.environ["STARTED"])))
    print_row(f"groups={groups!r}", *times, f"{np.mean(codes[nearest] == codes[:, None]):.3f}")


def run_in_subprocess(call, **environment):
    environment = os.environ | environment | {"STARTED": str(time.time()), "MPLBACKEND": "agg"}
    script = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); import topics; "
    command = [sys.executable, "-c", f"{script}topics.{call}", sys.argv[1]]
    subprocess.run(command, env=environment, check=True)


def benchmark_million():
    print_header("Documents", "Time", "Peak memory of the process", "NMI without (other)")
    run_in_subprocess("time_a_million()")


def benchmark_first_map():
    print_header(
        "Map of topics_banking", "First call", "With start-up", "Ten nearest that share a label"
    )
    for groups in ("group", None):
        with tempfile.TemporaryDirectory() as empty:
            run_in_subprocess(f"time_a_first_map({groups!r})", NUMBA_CACHE_DIR=empty)


if __name__ == "__main__":
    parts = {
        "quality": benchmark_quality,
        "outliers": benchmark_outliers,
        "speed": benchmark_speed,
        "million": benchmark_million,
        "map": benchmark_first_map,
    }
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    for part in sys.argv[2:] or parts:
        parts[part]()
