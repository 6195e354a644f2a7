"""Every public function beside its baseline: `python benchmarks/wide.py [FILE.parquet] [NAME...]`.

Each runs on five sentences, on 1 MB and on all of a text (by default the paragraphs of the
State of the Union addresses); from a list and a Series, with stems, n-grams and groups; and
on a built corpus, beside a fitted baseline. Ratios are the baseline's time over ours.
"""

import sys
from functools import partial

import matplotlib
import numpy as np
import pandas as pd
from baselines import Baseline, render_axes, render_styled_table
from common import (
    count_megabytes,
    format_milliseconds,
    load_addresses,
    measure_best_times,
    print_header,
    print_row,
)

import tfidf_nb as tn

matplotlib.use("agg")


def build_calls(word, n_documents):
    """Return each function as one of documents and options, with its result rendered."""
    halves = np.arange(n_documents) % 2
    tables = [
        "term_frequency",
        "document_frequency",
        "inverse_document_frequency",
        "tfidf",
        "top_terms",
        "sparse_matrix",
    ]
    return {name: getattr(tn, name) for name in tables} | {
        "matrix": partial(tn.matrix, terms=word),
        "explain": lambda docs, **o: tn.explain(docs, word, **o)._repr_html_(),
        "search": partial(tn.search, query=word),
        "similar": partial(tn.similar, document=0),
        "keyness": partial(tn.keyness, groups=halves, n=10),
        "concordance": partial(tn.concordance, term=word),
        "highlight": lambda docs, **o: tn.highlight(docs, 0, **o)._repr_html_(),
        "report": lambda docs, **o: tn.report(docs, **o)._repr_html_(),
        "plot_top_terms": lambda docs, **o: render_axes(tn.plot.top_terms(docs, **o)),
        "plot_term": lambda docs, **o: render_axes(tn.plot.term(docs, word, **o)),
        "plot_trend": lambda docs, **o: render_axes(
            tn.plot.trend(docs, word, np.arange(n_documents) // 200, **o)
        ),
        "plot_heatmap": lambda docs, **o: render_axes(tn.plot.heatmap(docs, **o)),
        "plot_tf_vs_idf": lambda docs, **o: render_axes(tn.plot.tf_vs_idf(docs, 0, **o)),
        "plot_keyness": lambda docs, **o: render_axes(tn.plot.keyness(docs, halves, **o)),
        "plot_similarity": lambda docs, **o: render_axes(tn.plot.similarity(docs, **o)),
    }


def measure_functions(texts, word, names):
    """Return, for each function and way of calling it, our time and the baseline's."""
    groups = np.arange(len(texts)) % min(20, len(texts) - 1)
    interfaces = {
        "list": (list(texts), {}),
        "Series": (texts, {}),
        "stems": (texts, {"stem": "english"}),
        "n-grams": (texts, {"ngrams": (1, 2)}),
        "groups": (texts, {"by": groups}),
        "built": (tn.Corpus(texts), {}),
    }
    times, brief = {}, {"seconds": 0.1, "min_rounds": 2}
    for interface, (docs, options) in interfaces.items():
        fit = partial(
            Baseline,
            texts if interface == "built" else docs,
            word,
            np.arange(len(texts)) // 200,
            **options,
        )
        # Fitting is the same for every function, so it is timed once.
        baseline, fitting = (
            fit(),
            0 if interface == "built" else measure_best_times(fit, **brief)[0],
        )
        for name, call in build_calls(word, len(baseline.texts)).items():
            if not names or name in names:
                seconds, baseline_seconds = measure_best_times(
                    partial(call, docs, **options), getattr(baseline, name), **brief
                )
                times.setdefault(name, {})[interface] = seconds, fitting + baseline_seconds
    return times


def format_ratios(times):
    ratios = [
        baseline_seconds / seconds
        for interface, (seconds, baseline_seconds) in times.items()
        if interface != "built"
    ]
    seconds, baseline_seconds = times["built"]
    built = f"{baseline_seconds / seconds:.1f} ({format_milliseconds(seconds)})"
    return f"{min(ratios):.1f} to {max(ratios):.1f}; {built}"


def benchmark_style(texts):
    """`style` takes a table and not text, so both sides are given the same one."""
    table = tn.top_terms(texts).head(100)
    seconds, baseline_seconds = measure_best_times(
        lambda: tn.style(table).to_html(), partial(render_styled_table, table)
    )
    return f"{baseline_seconds / seconds:.1f} ({format_milliseconds(seconds)})"


if __name__ == "__main__":
    names = sys.argv[1:]
    if names and names[0].endswith(".parquet"):
        large = pd.read_parquet(names.pop(0)).text
    else:
        large = load_addresses().text.str.split("\n\n").explode(ignore_index=True)
    sizes = {
        "five sentences": (tn.datasets.fox().reset_index(drop=True), "fox"),
        "1 MB": (large[large.str.len().cumsum() <= 1e6], "war"),
        f"{count_megabytes(large):.0f} MB": (large, "war"),
    }
    results = [measure_functions(texts, word, names) for texts, word in sizes.values()]
    print(
        "Each cell: the worst and best ratio from text; then the ratio, and our time, when built."
    )
    print_header("Function", *sizes)
    for name in results[0]:
        print_row(
            f"`{name.replace('plot_', 'plot.')}`",
            *(format_ratios(times[name]) for times in results),
        )
    if not names or "style" in names:
        print_row("`style`", *(benchmark_style(texts) for texts, _ in sizes.values()))
