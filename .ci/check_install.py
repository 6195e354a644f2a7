"""Check an installed copy against the checkout that is named in the first argument."""

import doctest
import pickle
import sys
from pathlib import Path

import tfidf_nb

root, installed = Path(sys.argv[1]), Path(tfidf_nb.__file__).parent
assert root not in installed.parents, "this is the checkout, not an installed copy"

source = root / "tfidf_nb"
# The modules, and with them the stop lists, templates, styles and scripts.
files = [path for path in source.rglob("*.*") if "__pycache__" not in path.parts]
assert {".txt", ".html", ".css", ".js", ".typed"} <= {path.suffix for path in files}
missing = [path for path in files if not (installed / path.relative_to(source)).is_file()]
assert not missing, missing

readme = (root / "README.md").read_text("utf-8").replace("```", "")
examples = doctest.DocTestParser().get_doctest(readme, {}, "README.md", None, 0)
failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
assert attempted
assert not failed
print(f"{attempted} examples from the README ran on the installed copy")

pickle_paths = sorted(root.glob("tests/stored/*/*.pickle"))
assert pickle_paths
for path in pickle_paths:
    assert type(pickle.loads(path.read_bytes())).__module__.startswith("tfidf_nb.")
print(f"{len(pickle_paths)} stored pickles opened")
