"""A stale, corrupt or unwritable kernel cache costs only a compilation."""

import runpy
import sys
from pathlib import Path

import pytest

import tfidf_nb
from tests.test_runtime import PACKAGE, list_imports

numba = pytest.importorskip("numba")
cache = pytest.importorskip("tfidf_nb.backend.kernels.cache")

SOURCES = {
    "helper": "def increment(x):\n    return x + 1\n",
    "job": (
        "from tfidf_nb.backend.kernels.jit import compile_inline, compile_kernel\n"
        "from tfidf_nb import helper\n"
        "increment = compile_inline(helper.increment)\n"
        "@compile_kernel\ndef job(x):\n    return increment(x)\n"
    ),
    "shared/unrelated": "",
    "shared/source": "",
}


@pytest.fixture
def package(monkeypatch, tmp_path):
    """A directory of additional package modules: a kernel and its helper."""
    (tmp_path / "shared").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.setattr(tfidf_nb, "__path__", [*tfidf_nb.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(cache, "SHARED_SOURCES", [tmp_path / "shared/source.py"])
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    return tmp_path


def run_kernel(package):
    """Import the kernel as a new process would; return its result and whether the cache hit."""
    job = runpy.run_path(str(package / "job.py"), run_name=__name__)["job"]
    result = job(10)
    del sys.modules["tfidf_nb.helper"], tfidf_nb.helper
    return result, bool(job.stats.cache_hits)


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("job", "increment(x)", "increment(-x)", (-9, False)),
        ("helper", "x + 1", "x - 1", (9, False)),
        ("shared/source", "", "STEP = 5", (11, False)),
        ("shared/unrelated", "", "STEP = 5", (11, True)),
    ],
)
def test_source_change_invalidates_cache(package, name, old, new, expected):
    assert [run_kernel(package), run_kernel(package)] == [(11, False), (11, True)]
    (package / f"{name}.py").write_text(SOURCES[name].replace(old, new))
    assert [run_kernel(package), run_kernel(package)] == [expected, (expected[0], True)]


@pytest.mark.parametrize(
    "corrupt",
    [lambda code: b"", lambda code: code[:-100], lambda code: code[:500] + b"?" * 9 + code[509:]],
    ids=["empty", "truncated", "overwritten"],
)
def test_corrupt_cache_file_is_replaced(package, corrupt):
    run_kernel(package)
    (file,) = package.rglob("*.nbc")
    file.write_bytes(corrupt(file.read_bytes()))
    assert [run_kernel(package), run_kernel(package)] == [(11, False), (11, True)]


def test_kernel_runs_if_cache_file_is_inaccessible(package):
    run_kernel(package)
    (file,) = package.rglob("*.nbc")
    file.unlink()
    file.mkdir()
    assert run_kernel(package) == (11, False)


def test_stale_unwritable_cache_file_is_not_loaded(monkeypatch, package):
    def raise_disk_full(*_):
        raise OSError(28, "No space left on device")

    run_kernel(package)
    (package / "helper.py").write_text(SOURCES["helper"].replace("1", "5"))
    monkeypatch.setattr(Path, "write_bytes", raise_disk_full)
    assert [run_kernel(package), run_kernel(package)] == [(15, False), (15, False)]


@pytest.mark.parametrize(
    ("name", "replacement"),
    [
        ("FunctionCache", None),
        ("FunctionCache.__init__", lambda self, function, new_argument: None),
        ("FunctionCache.__init__", lambda self, function: None),
        ("FunctionCache._index_key", lambda self: None),
        ("FunctionCache._load_overload", lambda self, *_: self._cache_file.new_method()),
        ("FunctionCache._save_overload", lambda self, *_: self._cache_file.new_method()),
    ],
)
def test_kernel_runs_uncached_if_numba_changes_its_cache(monkeypatch, package, name, replacement):
    monkeypatch.setattr(f"numba.core.caching.{name}", replacement)
    assert [run_kernel(package), run_kernel(package)] == [(11, False), (11, False)]


def test_kernel_can_be_recompiled(package):
    job = runpy.run_path(str(package / "job.py"), run_name=__name__)["job"]
    del sys.modules["tfidf_nb.helper"], tfidf_nb.helper
    job(1)
    job.recompile()
    assert job(10) == 11


def test_kernel_modules_import_only_hashed_sources():
    # `strings` is used only by the Python wrappers around kernels.
    allowed = {*cache.SHARED_SOURCES, PACKAGE / "backend/strings.py"}
    kernel_module_count = 0
    for path in PACKAGE.rglob("*.py"):
        imports = [parts[1:] for parts in list_imports(path) if parts[0] == "tfidf_nb"]
        # The last part of an import is either a module or a name within one.
        paths = [PACKAGE.joinpath(*parts).with_suffix(".py") for parts in imports]
        modules = [file if file.exists() else file.parent.with_suffix(".py") for file in paths]
        if PACKAGE / "backend/kernels/jit.py" in modules:
            kernel_module_count += 1
            for dependency in modules:
                is_sibling = dependency.parent == path.parent
                assert is_sibling or dependency in allowed, f"{path} imports {dependency}"
    assert kernel_module_count > 5


def test_kernel_runs_without_writable_directory(monkeypatch, package):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    assert [run_kernel(package), run_kernel(package)] == [(11, False), (11, False)]
