"""Fill the kernel cache: `python -m tfidf_nb.precompile`.

The first large job starts this in the background. Run it yourself when you build an image.
"""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from tfidf_nb.analysis.concordance import concordance
from tfidf_nb.analysis.duplicates import duplicates
from tfidf_nb.analysis.keyness import keyness
from tfidf_nb.analysis.match import match
from tfidf_nb.analysis.search import search
from tfidf_nb.analysis.similar import similar
from tfidf_nb.analysis.tfidf import tfidf
from tfidf_nb.analysis.top_terms import top_terms
from tfidf_nb.backend import dispatch
from tfidf_nb.backend.background import get_state_directory
from tfidf_nb.corpus.public import Corpus


def _run_workloads() -> Iterator[Iterable[str]]:
    """Call the kernels, most used first, and yield the units of work that are then cached."""
    rng, units = np.random.default_rng(0), dispatch.compiled_units
    texts = pd.Series([" ".join(f"w{n}" for n in rng.zipf(1.2, 20)) for _ in range(5000)])
    corpus = Corpus(texts)
    Corpus([" ".join(map(str, range(50_000)))])  # Enough distinct words to grow the hash table.
    yield units
    Corpus(texts + " <b>é</b> &amp; 日本語 https://example.com")
    yield units
    tfidf(corpus), top_terms(corpus), keyness(corpus, texts.index % 2)
    top_terms(corpus, ngrams=(1, 2), stem="english")
    yield units
    search(corpus, ['"w1 w2" w3*', "w4 w5"]), concordance(corpus, "w1 w2")
    yield units
    similar(corpus, min_similarity=0.8), duplicates(texts.str[:40])
    match(texts[:50] + "!", texts), match(texts[:1], texts)
    yield dispatch.NUMPY_NANOSECONDS


def compile_kernels() -> None:
    """Compile the kernels, and mark each kind of work as soon as its kernels are cached."""
    dispatch.NUMBA_LOAD_SECONDS = dispatch.MIN_JOB_SECONDS = 0
    if dispatch.is_numba_available() and (directory := get_state_directory()):
        for units in _run_workloads():
            for unit in units:
                (directory / unit).touch()


def _exit_with_parent(lock: Path) -> None:
    try:
        os.read(0, 1)  # Returns when the parent's end of the pipe closes.
        lock.unlink()
    finally:
        os._exit(1)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        threading.Thread(target=_exit_with_parent, args=[Path(sys.argv[1])], daemon=True).start()
    compile_kernels()
