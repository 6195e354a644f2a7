"""A disk cache of compiled kernels, in which any failure costs only a compilation.

Numba's cache detects changes only in the kernel's own file, and raises on a file that it cannot
read or write. Neither is configurable, so this module replaces its private storage object. If a
Numba release changes that private API, kernels run uncached.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

_BACKEND = Path(__file__).parents[1]
#: A kernel may import helpers and constants only from these files and from its own directory.
SHARED_SOURCES = (_BACKEND / "arrays.py", _BACKEND / "csr.py", _BACKEND / "kernels" / "jit.py")
_DIGEST_SIZE = 32


def enable_disk_cache(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Attach a disk cache to `dispatcher`, the compiled form of `function`, if possible."""
    with suppress(Exception):
        cache = numba.core.caching.FunctionCache(function)
        source = Path(function.__code__.co_filename)
        paths = [*SHARED_SOURCES, *sorted(source.parent.glob("*.py"))]
        sources = b"".join(path.read_bytes() for path in paths)
        prefix = Path(cache.cache_path, f"{source.stem}.{function.__name__}")
        del cache._cache_file  # Raises AttributeError if Numba has renamed the attribute.
        cache._cache_file = _CacheFiles(prefix, hashlib.sha256(sources).digest())
        dispatcher._cache = _FailSafeCache(cache)


class _FailSafeCache:
    """A proxy whose methods return None, which is a cache miss, instead of raising."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._cache, name)

        def call_method(*arguments: Any, **keywords: Any) -> Any:
            with suppress(Exception):
                return value(*arguments, **keywords)

        return call_method if callable(value) else value


class _CacheFiles:
    """One file per signature, which starts with a digest of its machine code and its sources."""

    def __init__(self, prefix: Path, source_digest: bytes) -> None:
        self._prefix, self._source_digest = prefix, source_digest

    def load(self, key: tuple[Any, ...]) -> Any:
        content = self._get_path(key).read_bytes()
        digest, code = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
        return pickle.loads(code) if digest == self._compute_digest(key, code) else None

    def save(self, key: tuple[Any, ...], data: Any) -> None:
        code = numba.core.serialize.dumps(data)
        self._get_path(key).write_bytes(self._compute_digest(key, code) + code)

    def _get_path(self, key: tuple[Any, ...]) -> Path:
        signature, processor = key[:2]
        variant = repr((signature, processor, numba.__version__, sys.version_info[:2]))
        return Path(f"{self._prefix}.{hashlib.sha256(variant.encode()).hexdigest()[:16]}.nbc")

    def _compute_digest(self, key: tuple[Any, ...], code: bytes) -> bytes:
        return hashlib.sha256(self._source_digest + repr(key).encode() + code).digest()
