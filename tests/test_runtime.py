"""Imports, threads, progress and interrupts."""

import _thread
import ast
import os
import re
import signal
import subprocess
import sys
import threading
import tomllib
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tfidf_nb as tn
from tfidf_nb.backend import progress, threads
from tfidf_nb.text import boundaries

ROOT = Path(__file__).parents[1]
PACKAGE = Path(tn.__file__).parent
# From the highest layer to the lowest. Packages in one layer do not import each other.
LAYERS = [
    {"explorer", "magic", "sklearn", "dask", "plot", "reporting", "review", "precompile"},
    {"display"},
    {"analysis"},
    {"clustering"},
    {"stats"},
    {"scoring"},
    {"corpus"},
    {"weighting"},
    {"text"},
    {"documents", "datasets"},
    {"io"},
    {"backend"},
    {"validation", "docstrings"},
]
# The lowest layer that may import each library.
LIBRARIES = {"ipywidgets": 0, "dask": 0, "traitlets": 1, "matplotlib": 1, "jinja2": 1}


def list_imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_follow_layer_order():
    layer_of = {name: level for level, names in enumerate(LAYERS) for name in names}
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        package_name = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top_level, *parts in list_imports(path):
            if top_level == "tfidf_nb":
                assert parts[0] == package_name or layer_of[parts[0]] > layer_of[package_name], (
                    f"{path} imports {parts}"
                )
            assert layer_of[package_name] <= LIBRARIES.get(top_level, len(LAYERS)), (
                f"{path} imports {top_level}"
            )


def run_python(code, directory=None, **environment):
    command, variables = [sys.executable, "-c", code], os.environ | environment
    process = subprocess.run(command, cwd=directory, env=variables, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


def test_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    requirements = project["dependencies"] + extras["dask"] + extras["files"]
    declared = {re.match(r"[\w-]+", requirement)[0].lower() for requirement in requirements}
    imported = {top_level for path in PACKAGE.rglob("*.py") for top_level, *_ in list_imports(path)}
    libraries = imported - sys.stdlib_module_names - {"tfidf_nb"}
    distributions = {"sklearn": "scikit-learn", "Stemmer": "pystemmer"}
    assert {distributions.get(name, name.lower()) for name in libraries} <= declared


def test_small_job_imports_no_heavy_library():
    code = """
import sys, tfidf_nb as tn
docs = tn.datasets.fox()
tn.tfidf(docs), tn.top_terms(docs), tn.explain(docs, "fox")
tn.search(docs, "fox"), tn.similar(docs)
print(sorted({"numba", "matplotlib", "ipywidgets", "sklearn", "dask"} & set(sys.modules)))
"""
    assert run_python(code) == "[]"


@pytest.mark.parametrize(
    "setup_code",
    [
        "sys.modules['numba'] = sys.modules['llvmlite'] = None",
        "sys.modules['llvmlite'] = None",
        "os.environ['NUMBA_DISABLE_JIT'] = '1'",
    ],
    ids=["absent", "broken", "disabled"],
)
def test_large_job_runs_without_numba(setup_code):
    code = f"""
import os, sys
{setup_code}
import tfidf_nb as tn
from tfidf_nb.backend import dispatch
dispatch.NUMBA_LOAD_SECONDS = dispatch.MIN_JOB_SECONDS = 0
docs = tn.Corpus(["red fox", "red fox", "blue owl", "red owl jay"], ngrams=(1, 2))
tn.tfidf(docs), tn.top_terms(docs), tn.keyness(docs, list("aabb")), tn.similar(docs)
print(tn.search(docs, "jay").document[0], tn.document_frequency(docs, "red").df[0])
print([name for name in sys.modules if name.startswith("tfidf_nb.backend.kernels.")])
"""
    assert run_python(code).split() == ["3", "3", "[]"]


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "100000 100000"},
        {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"},
    ],
)
def test_thread_count_respects_cgroup_quota(monkeypatch, tmp_path, files):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr(threads, "CGROUP_DIRECTORY", tmp_path)
    monkeypatch.setattr(threads, "_read_cpu_quota", threads._read_cpu_quota.__wrapped__)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("TFIDF_NB_THREADS", raising=False)
    assert threads.get_thread_count() == 6
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert threads.get_thread_count() == 1
    monkeypatch.setenv("TFIDF_NB_THREADS", "3")
    assert threads.get_thread_count() == 3
    monkeypatch.setenv("TFIDF_NB_THREADS", "many")
    with pytest.raises(ValueError, match="TFIDF_NB_THREADS='many'"):
        threads.get_thread_count()


@pytest.mark.parametrize(("delay", "is_drawn"), [(1e9, False), (0, True)])
def test_progress_bar_appears_only_after_delay(monkeypatch, capsys, tiny_batches, delay, is_drawn):
    import tqdm

    original = tqdm.tqdm
    monkeypatch.setattr(progress, "tqdm", lambda **keywords: original(**keywords, disable=False))
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    tn.tfidf(tn.datasets.fox())
    printed = capsys.readouterr()
    assert ("Reading:" in printed.err, bool(printed.err), printed.out) == (is_drawn, is_drawn, "")


@pytest.mark.slow
@pytest.mark.parametrize("is_interactive", [True, False])
def test_progress_bar_leaves_no_visible_notebook_output(is_interactive):
    nbclient, nbconvert, nbformat = map(pytest.importorskip, ["nbclient", "nbconvert", "nbformat"])
    cell = """
import os
os.environ.pop("TQDM_DISABLE", None)
from tfidf_nb.backend import progress
progress.DELAY_SECONDS = 0
print("before", flush=True)
with progress.show_progress():
    list(progress.track_progress("Reading", range(4)))
"""
    notebook, lines = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)]), []

    class Client(nbclient.NotebookClient):
        async def async_execute_cell(self, *arguments, **keywords):
            self.kc.allow_stdin |= is_interactive
            return await super().async_execute_cell(*arguments, **keywords)

        def process_message(self, message, *arguments):
            lines.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *arguments)

    Client(notebook).execute()
    assert any(line.startswith("Reading:  75%") for line in lines) == is_interactive
    outputs = [output.get("text", output.get("data")) for output in notebook.cells[0].outputs]
    assert outputs == ["before\n"] + [{"text/plain": "", "text/html": ""}] * is_interactive
    with warnings.catch_warnings(action="error", category=UserWarning):
        html, _ = nbconvert.HTMLExporter().from_notebook_node(notebook)
    assert "Reading:" not in html


@pytest.fixture
def interruptible():
    """A process that was started in the background ignores interrupts."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.usefixtures("interruptible")
def test_interrupt_stops_threads_and_leaves_corpus_usable(
    monkeypatch, use_backend, tiny_batches, paragraphs
):
    use_backend("numpy")
    corpus = tn.Corpus(paragraphs[:60])
    before, calls, original = tn.top_terms(corpus), [], boundaries.is_in_pretoken
    first = threading.Lock()

    def send_interrupt(*arguments):
        calls.append(1)
        if first.acquire(blocking=False):
            _thread.interrupt_main()
        threading.Event().wait(0.05)
        return original(*arguments)

    with monkeypatch.context() as patch:
        patch.setenv("TFIDF_NB_THREADS", "2")
        patch.setattr(boundaries, "is_in_pretoken", send_interrupt)
        with pytest.raises(KeyboardInterrupt):
            corpus.replace(ngrams=2)
    assert len(calls) < 50
    assert tn.top_terms(corpus).equals(before)
    assert corpus.replace(ngrams=2) == tn.Corpus(paragraphs[:60], ngrams=2)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_process_starts_new_threads():
    code = """
import multiprocessing
from tfidf_nb.backend.threads import map_parallel
print(map_parallel("Parent", abs, [-1, -2, -3]), flush=True)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(map_parallel, ("Child", abs, [-4, -5])).get(30))
"""
    assert run_python(code, TFIDF_NB_THREADS="2").splitlines() == ["[1, 2, 3]", "[4, 5]"]


def test_corpus_is_thread_safe(each_backend, paragraphs):
    def run_search(corpus, k):
        weighting = tn.Weighting(tf="bm25", k1=k / 10, norm="l2")
        return tn.search(corpus, "war and peace", weighting=weighting)

    shared = tn.Corpus(paragraphs, stem="english")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda k: run_search(shared, k % 12), range(36)))
    unshared = tn.Corpus(paragraphs, stem="english")
    assert all(table.equals(run_search(unshared, k % 12)) for k, table in enumerate(results))
