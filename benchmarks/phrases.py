"""Speed and quality of phrase extraction: `python benchmarks/phrases.py PART [DIRECTORY]`.

PART is `nltk`, `yake` (each needs that library), `growth` or `quality`. The last two read
`long_novels.parquet` and `keyphrases.parquet` in DIRECTORY. Every time includes tokenization.
"""

import re
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import Stemmer
from common import (
    count_megabytes,
    format_milliseconds,
    load_addresses,
    measure_best_times,
    print_comparison,
    print_header,
    print_row,
)
lazy import yake
lazy from nltk import collocations

import tfidf_nb as tn
from tfidf_nb.backend import dispatch

STOP_WORDS = tn.stop_words("english")


def find_nltk_collocations(texts, names):
    tokens = [re.findall(r"\w+", text.lower()) for text in texts]
    for name in names:
        finder = getattr(collocations, f"{name}CollocationFinder").from_documents(tokens)
        finder.apply_freq_filter(2)
        finder.apply_ngram_filter(lambda *words: words[0] in STOP_WORDS or words[-1] in STOP_WORDS)
        finder.nbest(getattr(collocations, f"{name}AssocMeasures").likelihood_ratio, 50)


def compare_nltk():
    texts = load_addresses().text.tolist()[::3]
    print_header("Finders", "Text", "find_phrases", "NLTK", "Ratio")
    for names in (["Bigram"], ["Bigram", "Trigram"], ["Bigram", "Trigram", "Quadgram"]):
        runs = partial(tn.find_phrases, texts), partial(find_nltk_collocations, texts, names)
        print_comparison(", ".join(names), f"{count_megabytes(texts):.0f} MB of addresses", *runs)


def compare_yake():
    addresses, extractor = load_addresses().text[::6], yake.KeywordExtractor(n=3, top=10)
    paragraphs = addresses.str.split("\n\n").explode()
    print_header("Documents", "Text", "extract_keyphrases", "YAKE", "Ratio")
    for name, texts in {"addresses": addresses.tolist(), "paragraphs": paragraphs.tolist()}.items():
        print_comparison(
            f"{len(texts):,} {name}",
            f"{count_megabytes(texts):.1f} MB",
            partial(tn.extract_keyphrases, texts),
            lambda texts=texts: [extractor.extract_keywords(text) for text in texts],
        )


def measure_growth(directory):
    novels = pd.read_parquet(Path(directory) / "long_novels.parquet").text
    print_header("Function", "Text", "Time", "Peak NumPy and Python memory")
    find_collocates = partial(tn.find_collocates, term="heart")
    for function in (tn.find_phrases, find_collocates, tn.extract_keyphrases):
        for texts in (novels[::10], novels):
            [seconds] = measure_best_times(partial(function, texts), min_rounds=2)
            tracemalloc.start()
            function(texts)
            peak_bytes = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            name, size = getattr(function, "func", function).__name__, count_megabytes(texts)
            cells = f"{size:.1f} MB", format_milliseconds(seconds), f"{peak_bytes / 1e6:,.0f} MB"
            print_row(name, *cells)


def measure_quality(directory):
    """Print the mean F1 of each document's top ten. Only the even rows were used for tuning."""
    stemmer = Stemmer.Stemmer("english")

    def stem_phrases(phrases):
        return {tuple(stemmer.stemWords(re.findall(r"\w+", phrase.lower()))) for phrase in phrases}

    results = {}
    for task, table in pd.read_parquet(Path(directory) / "keyphrases.parquet").groupby("task"):
        extracted = tn.extract_keyphrases(table.text.tolist()).groupby("document").term.apply(list)
        scores = []
        for document, expected in enumerate(map(stem_phrases, table.keyphrases)):
            actual = stem_phrases(extracted.get(document, []))
            scores.append(2 * len(actual & expected) / (len(actual) + len(expected)))
        results[task] = np.mean(scores), np.mean(scores[1::2])
    results["mean"] = np.mean(list(results.values()), axis=0)
    print_header("Task", "F1", "F1 on the odd rows")
    for task, scores in results.items():
        print_row(task, *(f"{score:.3f}" for score in scores))


PARTS = frozendict(
    nltk=compare_nltk, yake=compare_yake, growth=measure_growth, quality=measure_quality
)

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PARTS:
        sys.exit(__doc__)
    dispatch.NUMBA_LOAD_SECONDS = 0  # Each warm-up run then loads the kernels that it needs.
    PARTS[sys.argv[1]](*sys.argv[2:])
