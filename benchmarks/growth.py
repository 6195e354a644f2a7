"""Time and memory on large and awkward text: `python benchmarks/growth.py [SHAPE...]`.

Each shape runs `Corpus` and `top_terms` in a process of its own, capped at 20 GB of address
space and five minutes. It needs Linux.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from common import load_addresses, print_header, print_row

import tfidf_nb as tn


def repeat_addresses(separator, size):
    """Return the addresses cut at a separator, and repeated to about `size` bytes."""
    parts = pa.array(
        load_addresses().text.str.split(separator).explode().tolist(), pa.large_string()
    )
    return parts.take(np.arange(round(size / parts.nbytes * len(parts))) % len(parts))


def join_rows(parts, n_rows):
    offsets = np.linspace(0, len(parts), n_rows + 1).astype(np.int64)
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, parts), pa.scalar(" ", parts.type))


def generate_words(n):
    letters = np.random.default_rng(0).integers(97, 123, (n, 9), np.uint8)
    return pa.LargeStringArray.from_buffers(
        n, pa.py_buffer(np.arange(n + 1) * 9), pa.py_buffer(letters)
    )


SHAPES = {
    "100 MB of paragraphs": lambda: repeat_addresses("\n\n", 1e8),
    "1 GB of paragraphs": lambda: repeat_addresses("\n\n", 1e9),
    "100 MB of speeches": lambda: repeat_addresses("\0", 1e8),
    "1 GB of speeches": lambda: repeat_addresses("\0", 1e9),
    "100 MB of speeches, with pairs": lambda: repeat_addresses("\0", 1e8),
    "1 GB of speeches, with pairs": lambda: repeat_addresses("\0", 1e9),
    "2.5 GB in one column": lambda: repeat_addresses("\0", 2.5e9),
    "one 500 MB document": lambda: pa.concat_arrays(
        [join_rows(repeat_addresses("\0", 5e8), 1), generate_words(1)]
    ),
    "five million lines": lambda: join_rows(repeat_addresses(" ", 5e8), 5_000_000),
    "ten million terms": lambda: join_rows(generate_words(10_000_000), 100_000),
    "a 10 MB word": lambda: pa.array(
        ["x" * 10**7, "é" * 5 * 10**6 + "1", "fox"], pa.large_string()
    ),
    "a 2.2 GB document": lambda: pc.binary_repeat(
        pa.array(["a word "], pa.large_string()), 315_000_000
    ),
}


def read_memory(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def reset_peak_memory():
    """Start measuring peak memory afresh, and return what is in use now."""
    pa.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")
    return read_memory("VmRSS")


def measure_shape(shape):
    resource.setrlimit(resource.RLIMIT_AS, (20 * 10**9, 20 * 10**9))
    tn.top_terms(repeat_addresses("\n\n", 5e7))  # Load the kernels.
    texts = SHAPES[shape]()
    baseline_bytes, start_time = reset_peak_memory(), time.perf_counter()
    try:
        corpus = tn.Corpus(texts, ngrams=(1, 2) if "pairs" in shape else 1)
        outcome = f"{len(tn.top_terms(corpus)):,} rows"
    except ValueError:
        outcome = "refused"
    seconds, added = time.perf_counter() - start_time, read_memory("VmHWM") - baseline_bytes
    print_row(
        shape, f"{seconds:.2f} s", f"{added / 1e6:,.0f} MB", f"{added / texts.nbytes:.1f}×", outcome
    )


if __name__ == "__main__":
    if len(sys.argv) == 2:
        measure_shape(sys.argv[1])
    else:
        print_header("Shape", "Time", "Peak memory added", "Of the text", "Result")
        sys.stdout.flush()
        for shape in sys.argv[1:] or SHAPES:
            subprocess.run([sys.executable, __file__, shape], check=True, timeout=300)
