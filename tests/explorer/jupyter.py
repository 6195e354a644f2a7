"""A driver for one JupyterLab notebook in Chromium, for the browser tests of any widget."""

import ast
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager

import nbformat
import pytest
from playwright import sync_api

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
CHROMIUM_ARGUMENTS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
)
SERVER_ARGUMENTS = (
    *("--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root", "--LabApp.news_url=None"),
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
)
LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
    "docmanager-extension/plugin": {"autosave": False},
}
TIMEOUT_MS = 90_000
VIEWPORT = {"width": 1366, "height": 1100}
PANEL = "window.jupyterapp?.shell.currentWidget"


class Notebook:
    """A notebook of two cells: cell 0 displays a widget, and cell 1 evaluates expressions."""

    def __init__(self, page, directory):
        self.page, self.directory, self._run_count = page, directory, 0
        self.cells = page.locator(".jp-Notebook .jp-Cell")

    def run_cell(self, index, code):
        """Replace the source of a cell and start it, without waiting for it to finish."""
        self.page.evaluate(
            """([index, code]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.widgets[index].model.sharedModel.setSource(code);
                notebook.activeCellIndex = index;
                jupyterapp.commands.execute("notebook:run-cell");
            }""",
            [index, code],
        )

    def display_widget(self, code, variable="explorer", ready_selector=".tn-panes"):
        """Run `code`, which assigns a widget to `variable`, and return the widget's locator."""
        self._run_count += 1
        self.run_cell(0, f"{code}\n{variable}.add_class('run-{self._run_count}')\n{variable}")
        widget = self.page.locator(f".run-{self._run_count}")
        error = self.cells.first.locator(".jp-OutputArea-output:has-text('Traceback')")
        widget.locator(ready_selector).or_(error).first.wait_for()
        assert not error.count(), error.all_inner_texts()
        return widget

    def evaluate_expression(self, expression):
        """Return the value of `expression` in the kernel. Its repr must be a literal."""
        self._run_count += 1
        prefix = f"result {self._run_count}:"
        self.run_cell(1, f"print({prefix!r}, repr({expression}))")
        output = self.cells.nth(1).locator(".jp-OutputArea-output").filter(has_text=prefix)
        return ast.literal_eval(output.inner_text().removeprefix(prefix).strip())

    def get_cell_types(self):
        return self.page.evaluate(f"{PANEL}.content.widgets.map(cell => cell.model.type)")

    def get_cell_source(self, index):
        return self.page.evaluate(f"{PANEL}.content.widgets[{index}].model.sharedModel.source")

    def restart_kernel(self):
        self.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")

    def wait_for_kernel(self):
        self.page.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")


def write_notebook(path, sources):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)


def build_environment(directory):
    """Return environment variables that isolate Jupyter from the user's configuration."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    names += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    return os.environ | {name: str(directory / name) for name in names} | {"TQDM_DISABLE": "1"}


@contextmanager
def start_server(directory):
    """Serve `directory` on the loopback interface, and yield the URL of an empty notebook."""
    write_notebook(directory / "test.ipynb", ["", ""])
    for name, values in LAB_SETTINGS.items():
        path = directory / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", *SERVER_ARGUMENTS]
    env = build_environment(directory) | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(
        command, cwd=directory, env=env, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            lines = []
            for line in server.stderr:
                lines.append(line)
                if address := re.search(r"http://127\.0\.0\.1:[1-9]\d*", line):
                    break
            else:
                raise RuntimeError(f"JupyterLab did not start:\n{''.join(lines)}")
            # Drain stderr, because a full pipe would block the server.
            threading.Thread(target=server.stderr.read, daemon=True).start()
            yield f"{address[0]}/lab/tree/test.ipynb?token={token}"
        finally:
            server.terminate()
            try:
                server.wait(60)
            finally:
                server.kill()


@contextmanager
def open_notebook(directory, **page_options):
    """Start a server and a browser, and yield a `Notebook` whose kernel is idle."""
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    sync_api.expect.set_options(timeout=TIMEOUT_MS)
    with start_server(directory) as url, sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_ARGUMENTS)
        page = browser.new_page(**{"viewport": VIEWPORT} | page_options)
        page.set_default_timeout(TIMEOUT_MS)
        page.goto(url)
        notebook = Notebook(page, directory)
        notebook.wait_for_kernel()
        yield notebook
        browser.close()
