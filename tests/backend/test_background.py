"""NumPy does the work while one child process fills an empty kernel cache."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.test_runtime import run_python
from tfidf_nb.backend import background, dispatch

pytest.importorskip("numba")

ONE_SECOND_BYTES = 1e9 / dispatch.NUMPY_NANOSECONDS["pretokenized_bytes"]
FIRST_JOB = """
import os, sys, time
import tfidf_nb as tn
from tfidf_nb.backend import background, dispatch
dispatch.NUMBA_LOAD_SECONDS, dispatch.COMPILE_FACTOR = 1e-3, 1e4
texts = [f"red fox {i % 7} and owl {i}" for i in range(20_000)]
first = tn.sparse_matrix(texts).matrix
directory = background.get_state_directory()
assert "numba" not in sys.modules and (directory / "compiler.lock").exists()
"""


@pytest.fixture
def start_compiler(monkeypatch, tmp_path):
    """Simulate a new installation, and return a mock of the compiler's `Popen`."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("TFIDF_NB_BACKGROUND_COMPILE", raising=False)
    monkeypatch.setattr(
        background, "get_state_directory", background.get_state_directory.__wrapped__
    )
    monkeypatch.setattr(background, "atexit", Mock())
    monkeypatch.setattr(os, "setpriority", Mock(), raising=False)
    monkeypatch.setattr(subprocess, "Popen", popen := Mock())
    monkeypatch.setattr(dispatch, "_numpy_seconds_total", 0.0)
    monkeypatch.setattr(dispatch, "compiled_units", set())
    return popen


def should_compile(seconds=1.1):
    return dispatch.should_use_numba(pretokenized_bytes=seconds * ONE_SECOND_BYTES)


def test_concurrent_jobs_start_one_compiler_and_none_waits(start_compiler):
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(should_compile, [1.1] * 4))
    assert not any(should_compile() for _ in range(10))
    assert start_compiler.call_count == 1


def test_each_kind_of_work_switches_when_its_kernels_are_cached(start_compiler):
    assert not should_compile()
    (background.get_state_directory() / "pretokenized_bytes").touch()
    assert should_compile()
    assert not dispatch.should_use_numba(markup_candidates=1000)


def test_small_job_writes_no_file(start_compiler, tmp_path):
    assert not should_compile(0.4)
    assert not list(tmp_path.iterdir())


def test_job_longer_than_compilation_compiles_in_process(start_compiler):
    assert should_compile(6)
    assert not start_compiler.called


def test_environment_variable_compiles_in_process(start_compiler, monkeypatch):
    monkeypatch.setenv("TFIDF_NB_BACKGROUND_COMPILE", "0")
    assert should_compile()
    assert not start_compiler.called


def test_numpy_time_accumulates_across_short_processes(start_compiler):
    decisions = []
    for _ in range(4):
        dispatch._numpy_seconds_total = 0.0
        decisions.append(should_compile(2))
        (background.get_state_directory() / "compiler.lock").unlink(missing_ok=True)
    assert decisions == [False, False, False, True]


@pytest.mark.parametrize("failure", ["read-only", "stale lock", "no process", "embedded"])
def test_failure_falls_back_to_compiling_in_process(start_compiler, monkeypatch, failure):
    if failure == "read-only":
        monkeypatch.setattr(Path, "mkdir", Mock(side_effect=PermissionError))
    elif failure == "stale lock":
        (lock := background.get_state_directory() / "compiler.lock").touch()
        os.utime(lock, (0, 0))
    elif failure == "no process":
        start_compiler.side_effect = BlockingIOError
        monkeypatch.setattr(background, "LOCK_TIMEOUT_SECONDS", 0)
    else:
        monkeypatch.setattr(sys, "executable", "/opt/application")
    assert [should_compile(2) for _ in range(3)] == [False, False, True]
    assert start_compiler.call_count == (failure == "no process")


def run_first_job(code, directory):
    variables = {"NUMBA_CACHE_DIR": str(directory), "TFIDF_NB_BACKGROUND_COMPILE": "1"}
    return run_python(FIRST_JOB + code, TFIDF_NB_THREADS="1", **variables)


def is_running(status_path):
    try:
        return status_path.read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("exit_code", ["", "os._exit(0)"], ids=["normal", "no exit handlers"])
def test_compiler_stops_with_its_parent(tmp_path, exit_code):
    code = "print(open(f'/proc/self/task/{os.getpid()}/children').read(), flush=True)\n"
    (process_id,) = run_first_job(code + exit_code, tmp_path).split()
    status, deadline = Path("/proc", process_id, "stat"), time.monotonic() + 60 * bool(exit_code)
    while is_running(status):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert not list(tmp_path.glob("*/compiler.lock")) + list(tmp_path.glob("*/icu_bytes"))


@pytest.mark.slow
def test_later_job_loads_the_compiled_kernels_and_gives_the_same_result(tmp_path):
    code = """
deadline = time.monotonic() + 300
while not (directory / "pretokenized_bytes").exists():
    assert time.monotonic() < deadline
    time.sleep(0.1)
second = tn.sparse_matrix(texts).matrix
from tfidf_nb.backend.kernels.intern import _intern_ranges as kernel
print((first != second).nnz, len(kernel.stats.cache_hits), len(kernel.stats.cache_misses))
"""
    assert run_first_job(code, tmp_path) == "0 1 0"
