"""`sparse_matrix` beside scikit-learn on web text: `python benchmarks/web_text.py DIRECTORY`.

DIRECTORY contains `long_novels.parquet`, `food_reviews.parquet` and `multilingual.parquet`. The
markup is generated with a fixed seed, and each link and message id is distinct. Another table
times `Vectorizer.transform` of one sentence. The first job runs in a new process, with an empty
kernel cache; its time excludes imports.
"""

import os
import random
import subprocess
import sys
import tempfile
import textwrap
from functools import partial
from pathlib import Path
from string import ascii_letters, digits

import pandas as pd
from common import (
    count_megabytes,
    format_milliseconds,
    measure_best_times,
    print_comparison,
    print_header,
    print_row,
)
from sklearn.feature_extraction.text import TfidfVectorizer

import tfidf_nb as tn
from tfidf_nb.sklearn import Vectorizer

TARGET_BYTES = 20_000_000
SENTENCES = [
    "The coffee arrived on time and it tastes better than the one from the shop.",
    "It\u2019s a great café, and the coffee tastes good.",
    "The coffee is <b>great</b> &amp; it arrived on time.",
]
FIRST_JOB_SCRIPT = """
import sys, time, pandas as pd, scipy.sparse, tfidf_nb as tn
texts, sparse_matrix = pd.read_parquet(sys.argv[1]).text, tn.sparse_matrix
start_time = time.perf_counter()
sparse_matrix(texts)
print(time.perf_counter() - start_time)
"""
generator = random.Random(0)


def make_id():
    return "".join(generator.choices(ascii_letters + digits, k=10))


def make_address():
    user = generator.randrange(5000)
    return f"user{user}@cs.college{user % 300}.edu"


def make_paragraph(words):
    """Return a paragraph of 30 words with five tags."""
    start, link, middle, end = (" ".join(part) for part in split_words(words, 10, 2, 9, 9))
    return f'<p>{start} <a href="/page/{make_id()}">{link}</a> {middle}<br>{end}</p>'


def make_post(words):
    """Return a post of 20 words with a link and an entity."""
    start, end = (" ".join(part) for part in split_words(words, 10, 10))
    return f"{start} &amp; {end} https://t.co/{make_id()}"


def make_newsgroup_post(words):
    """Return a message of 250 words with headers, quoted lines and a signature."""
    subject, quotation, body = (" ".join(part) for part in split_words(words, 5, 85, 160))
    sender = make_address()
    return (
        f"From: {sender}\nSubject: Re: {subject}\nLines: 25\n\n"
        f"In article <{make_id()}@news.example.com> {make_address()} writes:\n"
        f"{textwrap.indent(textwrap.fill(quotation), '> ')}\n\n{textwrap.fill(body)}\n--\n{sender}"
    )


def split_words(words, *sizes):
    return [[next(words) for _ in range(size)] for size in sizes]


def build_texts(make_text, source):
    """Return `TARGET_BYTES` of texts that `make_text` builds from consecutive words."""
    words, texts, byte_count = iter(source), [], 0
    while byte_count < TARGET_BYTES:
        texts.append(make_text(words))
        byte_count += len(texts[-1])
    return texts


def build_workloads(directory):
    novels = pd.read_parquet(directory / "long_novels.parquet").text
    words = " ".join(novels)[: 2 * TARGET_BYTES].split()
    reviews = pd.read_parquet(directory / "food_reviews.parquet").text.tolist()
    yield "short HTML paragraphs", build_texts(make_paragraph, words)
    yield "short posts", build_texts(make_post, words)
    yield "reviews with HTML", reviews * round(TARGET_BYTES / 1e6 / count_megabytes(reviews))
    yield "newsgroup posts", build_texts(make_newsgroup_post, words)
    yield "13 languages", pd.read_parquet(directory / "multilingual.parquet").text.tolist()


def measure_first_job(column):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "texts.parquet")
        column.to_frame("text").to_parquet(path)
        variables = os.environ | {"NUMBA_CACHE_DIR": directory, "TFIDF_NB_BACKGROUND_COMPILE": "1"}
        command = [sys.executable, "-c", FIRST_JOB_SCRIPT, path]
        return float(subprocess.check_output(command, env=variables))


def benchmark_transform(directory):
    print_header("Options", "Sentence", "Ours", "scikit-learn", "Ratio")
    reviews = pd.read_parquet(directory / "food_reviews.parquet").text.tolist()
    for options, peer_options in [
        ({}, {}),
        ({"stop_words": "english"}, {"stop_words": "english"}),
        ({"ngrams": (1, 2)}, {"ngram_range": (1, 2)}),
    ]:
        models = [Vectorizer(**options).fit(reviews), TfidfVectorizer(**peer_options).fit(reviews)]
        for sentence in SENTENCES:
            calls = [partial(model.transform, [sentence]) for model in models]
            print_comparison(options, sentence, *calls)


if __name__ == "__main__":
    benchmark_transform(Path(sys.argv[1]))
    print_header("Text", "`clean=False`", "Default", "scikit-learn", "Ratio", "First job")
    for name, texts in build_workloads(Path(sys.argv[1])):
        column = pd.Series(texts)
        times = measure_best_times(
            partial(tn.sparse_matrix, column, clean=False),
            partial(tn.sparse_matrix, column),
            partial(TfidfVectorizer().fit_transform, texts),
        )
        ratios = [f"{times[2] / seconds:.1f}×" for seconds in (times[1], measure_first_job(column))]
        print_row(name, *map(format_milliseconds, times), *ratios)
