"""Choose between the NumPy and Numba back ends, which give identical results.

Importing Numba has a fixed cost, so a process pays it only once its estimated NumPy time is as
large: immediately for a large job, after several medium ones, and never for small ones.
Compiling costs more, so NumPy continues while a child process fills an empty kernel cache,
unless the job is so large that compiling in this process is faster.
If Numba is missing or fails to import, NumPy runs every job.
"""

import os
from functools import cache
from typing import SupportsFloat

lazy from tfidf_nb.backend.background import should_load_kernels

#: The time that the NumPy back end takes for one unit of each kind of work.
NUMPY_NANOSECONDS = frozendict(
    pretokenized_bytes=14,
    icu_bytes=50,
    markup_candidates=4000,
    gap_bounds=10,
    expanded_pretokens=50,
    shifted_offsets=10,
    scanned_tokens=10,
    summed_entries=5,
    regrouped_entries=12,
    gathered_bytes=3,
    ranked_entries=30,
    intersected_entries=25,
    neighbor_postings=2,
    ngram_bytes=30,
    scored_postings=6,
    score_cells=2,
    queries=30_000,
    snippet_occurrences=50,
)
#: The time to import Numba and load cached kernels.
NUMBA_LOAD_SECONDS = 0.5
#: Jobs shorter than this always run on NumPy.
MIN_JOB_SECONDS = 0.0005
#: The time to compile a job's kernels, as a multiple of `NUMBA_LOAD_SECONDS`.
COMPILE_FACTOR = 10

#: The units of work that this process has run by Numba.
compiled_units: set[str] = set()
_numpy_seconds_total = 0.0


def should_use_numba(**work: SupportsFloat) -> bool:
    """Return whether to run a job by Numba, given its size in units of `NUMPY_NANOSECONDS`."""
    global _numpy_seconds_total
    numpy_seconds = 1e-9 * sum(NUMPY_NANOSECONDS[unit] * float(size) for unit, size in work.items())
    if numpy_seconds < MIN_JOB_SECONDS:
        return False
    _numpy_seconds_total += numpy_seconds
    compile_seconds = COMPILE_FACTOR * NUMBA_LOAD_SECONDS
    use_numba = _numpy_seconds_total >= NUMBA_LOAD_SECONDS and (
        numpy_seconds >= compile_seconds
        or compiled_units.issuperset(work)
        or os.environ.get("TFIDF_NB_BACKGROUND_COMPILE") == "0"
        or should_load_kernels(work, numpy_seconds, _numpy_seconds_total, compile_seconds)
    )
    if use_numba := use_numba and is_numba_available():
        compiled_units.update(work)
    return use_numba


@cache
def is_numba_available() -> bool:
    """Return whether Numba imports and has JIT enabled."""
    try:
        import numba
    except ImportError, OSError:
        return False
    return not numba.config.DISABLE_JIT
