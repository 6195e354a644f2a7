"""From a new process to the first result: `python benchmarks/startup.py`.

The sizes lie on both sides of the switch to the compiled path. Imports are timed too.
With an empty cache, NumPy does the work while a child process compiles.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import load_addresses, print_comparison, print_header

import tfidf_nb as tn

LOAD = "import sys, pandas as pd; texts = pd.read_parquet(sys.argv[1]).text\n"
MATRIX_SCRIPT = LOAD + "import tfidf_nb as tn; tn.sparse_matrix(texts)"
PEER_MATRIX_SCRIPT = (
    LOAD
    + "from sklearn.feature_extraction.text import TfidfVectorizer as V; V().fit_transform(texts)"
)
PRECOMPILE_SCRIPT = "from tfidf_nb.precompile import compile_kernels; compile_kernels()"
FOX_SCRIPT = "import tfidf_nb as tn; tn.tfidf(tn.datasets.fox(), 'fox')"
PEER_FOX_SCRIPT = f"""
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
v = TfidfVectorizer()
scores = v.fit_transform({list(tn.datasets.fox())}).toarray()
pd.DataFrame(scores, columns=v.get_feature_names_out())["fox"]
"""


def build_process_call(code, *arguments, cache=None):
    def run_process():
        with tempfile.TemporaryDirectory() as empty:
            variables = os.environ | {"NUMBA_CACHE_DIR": cache or empty}
            variables.pop("TFIDF_NB_BACKGROUND_COMPILE", None)
            subprocess.run([sys.executable, "-c", code, *arguments], env=variables, check=True)

    return run_process


if __name__ == "__main__":
    print_header("Numba's cache", "Text", "Ours", "scikit-learn", "Ratio")
    print_comparison(
        "empty",
        "five sentences",
        build_process_call(FOX_SCRIPT),
        build_process_call(PEER_FOX_SCRIPT),
        min_rounds=5,
    )
    paragraphs = load_addresses().text.str.split("\n\n").explode(ignore_index=True)
    with tempfile.TemporaryDirectory() as directory:
        build_process_call(PRECOMPILE_SCRIPT, cache=directory)()
        path = Path(directory, "texts.parquet")
        for size in (1, 10, 25, 32, 37, 80):
            share = size * 1e6 / paragraphs.str.len().sum()
            paragraphs.sample(
                frac=share, replace=True, random_state=0, ignore_index=True
            ).to_frame().to_parquet(path)
            for name, cache in [("filled", directory)] + [("empty", None)] * (size >= 32):
                print_comparison(
                    name,
                    f"{size} MB",
                    build_process_call(MATRIX_SCRIPT, path, cache=cache),
                    build_process_call(PEER_MATRIX_SCRIPT, path),
                    min_rounds=2,
                )
