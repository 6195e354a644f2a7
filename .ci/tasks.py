"""Set up a virtual environment and run one task in it: `python .ci/tasks.py TASK`."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
]
KERNEL_TESTS = ["tests/backend", "tests/text", "tests/corpus", "tests/analysis"]
PYTEST = ["-m", "pytest", "--quiet"]
# loadscope sends all the cells of a notebook to one worker, in order.
XDIST = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadscope"]


def run_command(*command, directory=ROOT, **variables):
    """Run `command` with extra environment `variables`, and exit with its status if it fails."""
    # uv compiles no bytecode, so each module must be free to cache its own on first import.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    if status := subprocess.run(command, cwd=directory, env=environment).returncode:
        print("Failed:", *command, file=sys.stderr)
        sys.exit(status)


def get_python(prefix):
    """Return the path of the interpreter in the environment at `prefix`."""
    return ROOT / prefix / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run_uv(*arguments):
    """Run uv, which is installed into `.venv-uv` on first use."""
    python = get_python(".venv-uv")
    if not shutil.which("uv", path=python.parent):
        venv.create(python.parents[1], clear=True, with_pip=True, symlinks=os.name != "nt")
        run_command(python, "-m", "pip", "install", "-qq", "--disable-pip-version-check", "uv")
    run_command(python, "-m", "uv", "--quiet", "--system-certs", *arguments)


def create_environment(prefix, *requirements):
    """Install `requirements` into a virtual environment, put it on PATH, and return its Python."""
    python = get_python(prefix)
    if not python.exists():
        print(f"Installing into {Path(prefix).name}", flush=True)
    run_uv("venv", "--allow-existing", "--python", sys.executable, ROOT / prefix)
    run_uv("pip", "install", "--python", python, *requirements)
    os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    return python


def open_lab(*arguments):
    """Open the first tutorial in JupyterLab."""
    python = create_environment(".venv-lab", "-e", ".[lab,tutorials]", "pip")
    run_command(python, "-m", "jupyterlab", "notebooks/01_tfidf_by_hand.ipynb", *arguments)


def run_tests(*arguments):
    """Run the quick tests, the examples in the docs, and every tutorial under nbval."""
    python = create_environment(".venv-test", "-e", ".[test]")
    nbval = ["--nbval", "--nbval-current-env"]
    run_command(python, *PYTEST, *XDIST, *nbval, "-m", "not slow", *arguments)


def run_slow_tests():
    """Run the browser, Dask cluster and large corpus tests; then the kernels with bounds checks."""
    python = create_environment(".venv-test", "-e", ".[test]")
    run_command(python, *PYTEST, "-m", "slow", "tests")
    # Numba's cache does not distinguish checked code from unchecked code.
    with tempfile.TemporaryDirectory() as cache_directory:
        variables = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": cache_directory}
        run_command(python, *PYTEST, "-m", "not slow", *KERNEL_TESTS, **variables)


def run_tests_without_numba():
    """Run the quick tests without Numba, on the newest NumPy, with warnings as errors."""
    with tempfile.TemporaryDirectory() as directory:
        excludes = Path(directory, "excludes.txt")
        excludes.write_text("numba\nllvmlite\n")
        options = ["--excludes", excludes, "--upgrade-package", "numpy"]
        python = create_environment(".venv-no-numba", "-e", ".[test]", *options)
    run_command(python, *PYTEST, "-W", "error", "-m", "not slow", "tests")


def run_linters():
    """Run ruff on everything, mypy on the source, and oxlint (with Node.js) on the JavaScript."""
    python = create_environment(".venv-test", "-e", ".[test,lint]")
    run_command(python, "-m", "ruff", "check", ".")
    run_command(python, "-m", "ruff", "format", "--check", ".")
    run_command(python, "-m", "mypy")
    rules = ["--deny-warnings", "-D", "correctness", "-D", "suspicious"]
    run_command(shutil.which("npx") or "npx", "--yes", "oxlint@1", *rules, "tfidf_nb")


def check_wheels():
    """Check that an install needs no compiler, except for the `files` extra on Intel Macs."""
    resolve = ["pip", "compile", "pyproject.toml", "--only-binary", ":all:"]
    extras = ["--extra", "files", "--extra", "dask", "--extra", "lab"]
    with tempfile.TemporaryDirectory() as directory:
        for platform in PLATFORMS:
            target = ["--python-platform", platform, "--python-version", PYTHON_VERSION]
            if platform == "x86_64-apple-darwin":  # turbohtml has no wheel for Intel Macs.
                target += ["--no-binary", "turbohtml"]
            run_uv(*resolve, *extras, *target, "--output-file", Path(directory, f"{platform}.txt"))
            print(f"Wheels resolve for {platform}")


def check_binder():
    """Build binder/ as repo2docker does; run the tutorials within 1 GB, and click the explorer."""
    micromamba = shutil.which("micromamba") or sys.exit("This task needs micromamba on PATH.")
    server_python = (ROOT / "binder/runtime.txt").read_text().strip().replace("-", "=")
    with tempfile.TemporaryDirectory() as conda_directory:
        prefix = Path(conda_directory, "envs/notebook")
        create = [micromamba, "create", "--yes", "--quiet", "--prefix", prefix]
        channel = ["--override-channels", "--channel", "conda-forge"]
        run_command(*create, *channel, server_python, "jupyterlab=4", "ipywidgets=8")
        python = get_python(prefix)
        requirements = ["-r", "binder/requirements.txt", "nbval", "playwright", "psutil"]
        run_uv("pip", "install", "--python", python, *requirements)
        run_command(
            ROOT / "binder/postBuild",
            CONDA_DIR=conda_directory,
            NB_PYTHON_PREFIX=str(prefix),
            MAMBA_EXE=micromamba,
        )
        os.environ["TFIDF_NB_THREADS"] = "1"
        nbval = [python, *PYTEST, "--nbval", "notebooks"]
        run_command(python, ".ci/peak_memory.py", "1e9", *nbval)
        run_command(python, ".ci/check_explorer.py", PYTHON_VERSION)


def check_install():
    """Run the README's examples outside the checkout: from a wheel, then from a git URL."""
    with tempfile.TemporaryDirectory() as directory:
        run_uv("build", "--python", sys.executable, "--out-dir", directory, ROOT)
        (wheel,) = Path(directory).glob("*.whl")
        for index, source in enumerate([wheel, f"git+{ROOT.as_uri()}"]):
            python = create_environment(Path(directory, f"environment-{index}"), source)
            run_command(python, ROOT / ".ci/check_install.py", ROOT, directory=directory)


TASKS = {
    "lab": open_lab,
    "test": run_tests,
    "slow": run_slow_tests,
    "no-numba": run_tests_without_numba,
    "lint": run_linters,
    "wheels": check_wheels,
    "binder": check_binder,
    "install": check_install,
}

if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit(f"tfidf_nb needs Python 3.15 or later, and this is {sys.version.split()[0]}.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        usage = [f"{name:9} {task.__doc__}" for name, task in TASKS.items()]
        sys.exit("\n".join([__doc__, *usage]))
    TASKS[sys.argv[1]](*sys.argv[2:])
