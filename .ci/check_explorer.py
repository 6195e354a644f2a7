"""Click the explorer in Chromium, served by this interpreter's JupyterLab and default kernel.

The argument is the version of Python that the kernel must have.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.explorer import jupyter

with tempfile.TemporaryDirectory() as directory, jupyter.open_notebook(Path(directory)) as notebook:
    explorer = notebook.display_widget("import sys, tfidf_nb as tn\nexplorer = tn.explore()")
    assert notebook.evaluate_expression("sys.version").startswith(f"{sys.argv[1]}.")
    explorer.locator(".tn-page").get_by_text("red", exact=True).click()
    explorer.locator(".tn-title").get_by_text("red", exact=True).wait_for()
    assert notebook.evaluate_expression("explorer.term") == "red"
print("The explorer responded to a click")
