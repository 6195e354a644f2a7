"""The thread count, and an interruptible parallel map."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from tfidf_nb.backend import progress

CGROUP_DIRECTORY = Path("/sys/fs/cgroup")
# Each thread keeps its own vocabulary, and merging them is serial.
MAX_DEFAULT_THREADS = 8
_THREAD_NAME_PREFIX = "tfidf_nb"


@cache
def _read_cpu_quota() -> float:
    """Return the CPUs that a container may use, under either version of cgroups."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError):
            settings = [(CGROUP_DIRECTORY / name).read_text() for name in files]
            quota, period = " ".join(settings).split()
            if quota.isdigit():
                return int(quota) / int(period)
    return math.inf


def get_thread_count() -> int:
    """Return TFIDF_NB_THREADS, or else the number of CPUs that this process may use."""
    if setting := os.environ.get("TFIDF_NB_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise ValueError(f"TFIDF_NB_THREADS={setting!r} must be an integer of at least 1.")
        return int(setting)
    cpu_count = os.process_cpu_count()
    # Dask and joblib set this in their workers, which together use every CPU.
    omp_setting = os.environ.get("OMP_NUM_THREADS", "")
    omp_limit = int(omp_setting) if omp_setting.isdecimal() else math.inf
    return max(1, math.ceil(min(cpu_count or 1, _read_cpu_quota(), omp_limit, MAX_DEFAULT_THREADS)))


@lru_cache(1)
def _get_pool(process_id: int) -> ThreadPoolExecutor:
    """Return the process's thread pool, which starts a thread only when none is idle.

    It is cached by `process_id`, because a forked process inherits no threads.
    """
    return ThreadPoolExecutor(1024, _THREAD_NAME_PREFIX)


def map_parallel[T, R](description: str, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply a `function` that releases the GIL to each of `items`, preserving their order.

    The calling thread only waits, so it can draw progress and handle KeyboardInterrupt. A nested
    map runs serially on its worker thread.
    """
    if len(items) <= 1 or threading.current_thread().name.startswith(_THREAD_NAME_PREFIX):
        return [function(item) for item in items]
    results: dict[int, R] = {}
    queue = iter(range(len(items)))
    stop = threading.Event()

    def run_worker() -> None:
        try:
            while not stop.is_set() and (index := next(queue, None)) is not None:
                results[index] = function(items[index])
        finally:
            stop.set()

    workers: list[Future[None]] = []
    try:
        for _ in range(min(get_thread_count(), len(items))):
            workers.append(_get_pool(os.getpid()).submit(run_worker))
        progress.report_progress(description, 0, len(items))
        while wait(workers, timeout=0.1).not_done:
            progress.report_progress(description, len(results), len(items))
    finally:
        stop.set()
        wait(workers)
    for worker in workers:
        worker.result()
    return [results[index] for index in range(len(items))]
