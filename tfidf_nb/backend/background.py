"""Fill the kernel cache in a child process, so that no job waits for the compiler.

Processes share their state through one directory. It has a marker file for each kind of work
whose kernels are cached, a lock file that allows one compiler, and a count of NumPy time.
"""

import atexit
import hashlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

#: A compiler that has held the lock for longer is presumed to have failed.
LOCK_TIMEOUT_SECONDS = 60
_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "IDLE_PRIORITY_CLASS")


@cache
def get_state_directory() -> Path | None:
    """Return this installation's state directory, or None without Numba or write access."""
    if not (spec := find_spec("numba")) or not spec.origin:
        return None
    # Numba's cache has the same order of preference.
    parents = [str(Path(__file__).with_name("__pycache__")), os.path.expanduser("~/.cache")]
    for parent in filter(None, [os.environ.get("NUMBA_CACHE_DIR"), *parents]):
        with suppress(OSError):
            # Importing Numba to read its version would delay the job.
            versions = [(path, int(os.stat(path).st_mtime)) for path in (__file__, spec.origin)]
            digest = hashlib.sha256(repr((versions, sys.version)).encode()).hexdigest()
            directory = Path(parent, f"tfidf_nb-{digest[:16]}").absolute()
            directory.mkdir(parents=True, exist_ok=True)
            if os.access(directory, os.W_OK):
                return directory
    return None


def should_load_kernels(
    units: Iterable[str], job_seconds: float, process_seconds: float, compile_seconds: float
) -> bool:
    """Return whether to use the kernels for `units` now; otherwise start to compile them.

    Uncached kernels are used only if no compiler is running and NumPy has taken
    `compile_seconds`. That total spans processes, because a compiler stops with its parent.
    """
    if directory := get_state_directory():
        with suppress(OSError):
            if all((directory / unit).exists() for unit in units):
                return True
            lock = directory / "compiler.lock"
            if lock.exists() and abs(time.time() - lock.stat().st_mtime) < LOCK_TIMEOUT_SECONDS:
                return False
            # The total is the file's size, so concurrent appends need no lock.
            with (directory / "numpy_milliseconds").open("ab") as counter:
                if counter.tell() >= 1000 * compile_seconds:
                    return True
                counter.write(bytes(round(1000 * job_seconds)))
            _start_compiler(lock)
    return process_seconds >= compile_seconds


def _start_compiler(lock: Path) -> None:
    """Start `tfidf_nb.precompile`, or raise FileExistsError if any process holds `lock`."""
    # In a frozen or embedding application, the executable would not run a module.
    if not Path(sys.executable or "").name.lower().startswith("python"):
        return
    lock.touch(exist_ok=False)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "tfidf_nb.precompile", str(lock)],
        stdin=subprocess.PIPE,  # The child exits at end of file, even if this process is killed.
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        process_group=0,  # Interrupting a cell does not interrupt the compiler.
        creationflags=sum(getattr(subprocess, name, 0) for name in _WINDOWS_FLAGS),
    )
    atexit.register(_stop_compiler, process, lock, os.getpid())
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie process.
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, process.pid, 10)


def _stop_compiler(process: subprocess.Popen[bytes], lock: Path, parent_id: int) -> None:
    if os.getpid() == parent_id:  # A forked process inherits the exit handlers.
        process.kill()
        process.communicate()
        with suppress(OSError):
            lock.unlink()
