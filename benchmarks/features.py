"""The time of every public function: `python benchmarks/features.py [FILE.parquet] [NAME...]`.

Each runs on five sentences; on a text (by default the paragraphs of the State of the Union
addresses) as a Series, a list, a DataFrame and a built corpus; and on ten times that text, where
its memory is measured too. The last needs Linux. `wide.py` has the ratios to baselines.
"""

import sys
import time
from functools import cache, partial

import dask.dataframe as dd
import matplotlib
import numpy as np
import pandas as pd
from baselines import render_axes
from common import (
    count_megabytes,
    format_milliseconds,
    load_addresses,
    measure_best_times,
    print_header,
    print_row,
)
from growth import read_memory, reset_peak_memory
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from wide import build_calls as build_baseline_calls

import tfidf_nb as tn
import tfidf_nb.dask
from tfidf_nb.sklearn import Vectorizer, explain_prediction, get_top_features

matplotlib.use("agg")

WORD = "fox"
TERMS = ["of the", "govern*", {"conflict": ["war*", "armed forces"]}]


def build_calls(texts):
    """Return each feature as a function of the documents.

    Those from `explain_prediction` on take only one kind of input, and ignore their argument.
    """
    bins, halves = np.arange(len(texts)) * 40 // len(texts), np.arange(len(texts)) % 2
    partitions = dd.from_pandas(texts, npartitions=4)
    get_model = cache(lambda: tn.fit_topics(texts.iloc[:5000], min(10, len(texts) // 2)))
    get_pipeline = cache(lambda: make_pipeline(Vectorizer(), MultinomialNB()).fit(texts, halves))
    return build_baseline_calls(WORD, len(texts)) | {
        "Corpus": tn.Corpus,
        "Corpus(symbols=True)": partial(tn.Corpus, symbols=True),
        "Corpus(characters=3)": partial(tn.Corpus, characters=3),
        "tfidf(phrases)": partial(tn.tfidf, terms=TERMS),
        "concordance(phrase)": partial(tn.concordance, term="united states"),
        "search(operators)": partial(tn.search, query='"united states" govern*'),
        "trend": partial(tn.trend, terms=TERMS, over=bins),
        "split": partial(tn.split, words=50),
        "find_phrases": tn.find_phrases,
        "find_collocates": partial(tn.find_collocates, term="over"),
        "extract_keyphrases": tn.extract_keyphrases,
        "duplicates": tn.duplicates,
        "match": lambda docs: tn.match(["the brown fox", "a more perfect union"], docs),
        "fit_topics": tn.fit_topics,
        "assign_topics": lambda docs: get_model().assign_topics(docs),
        "plot_map": lambda docs: render_axes(tn.plot.map(docs)),
        "plot_contrast": lambda docs: render_axes(tn.plot.contrast(docs, halves)),
        "report(groups, over)": lambda docs: tn.report(docs, groups=halves, over=bins, quotes=2),
        "explore": lambda docs: tn.explore(docs).close(),
        "explain_prediction": lambda _: explain_prediction(get_pipeline(), texts.iloc[0]).table,
        "get_top_features": lambda _: get_top_features(get_pipeline()),
        "Vectorizer": lambda _: Vectorizer().fit_transform(texts),
        "dask.tfidf(phrases)": lambda _: tfidf_nb.dask.tfidf(partitions, TERMS).compute(),
        "dask.top_terms": lambda _: tfidf_nb.dask.top_terms(partitions).compute(),
    }


def measure_call(function, docs):
    """Time one call, and return the memory that it added too."""
    baseline_bytes, start_time = reset_peak_memory(), time.perf_counter()
    function(docs)
    return time.perf_counter() - start_time, read_memory("VmHWM") - baseline_bytes


def load_texts(arguments):
    """Return the texts of the file that starts `arguments`, if one does, and remove it."""
    if arguments and arguments[0].endswith(".parquet"):
        return pd.read_parquet(arguments.pop(0)).text
    return load_addresses().text.str.split("\n\n").explode(ignore_index=True)


if __name__ == "__main__":
    names = sys.argv[1:]
    fox = tn.datasets.fox().reset_index(drop=True)
    texts = pd.concat([fox, load_texts(names)], ignore_index=True)
    tenfold = pd.concat([texts + f" copy{n}" for n in range(10)], ignore_index=True)
    small, usual, large = map(build_calls, (fox, texts, tenfold))
    tn.top_terms(tenfold)  # Load the kernels.
    interfaces = f"{count_megabytes(texts):.0f} MB, Series", "list", "DataFrame", "built corpus"
    print_header("Feature", "five sentences", *interfaces, "ten times", "memory")
    for name in names or usual:
        calls = partial(small[name], fox), partial(usual[name], texts)
        cells = measure_best_times(*calls, seconds=0, min_rounds=1)
        # A corpus caches some results, so each call gets a new one.
        inputs = list(texts), texts.to_frame("text"), tn.Corpus(texts)
        cells += [measure_call(usual[name], docs)[0] for docs in inputs]
        seconds, added_bytes = measure_call(large[name], tenfold)
        times = map(format_milliseconds, [*cells, seconds])
        print_row(f"`{name}`", *times, f"{added_bytes / 1e6:,.0f} MB")
