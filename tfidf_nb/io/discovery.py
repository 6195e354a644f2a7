"""List the files that a directory or a glob pattern selects, each once, in natural order."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

lazy from natsort import natsorted, ns

#: Word's lock files, and the directories that an operating system creates on a volume.
_SYSTEM_PREFIXES = ("~$", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def find_files(path: Path) -> dict[str, Path]:
    """Return the files by label: the path relative to the last existing directory in `path`."""
    if os.path.isfile(path):
        return {_format_label(path.name): path}
    # The name of an existing directory is literal, even if it contains brackets.
    root = next(filter(os.path.isdir, [path, *path.parents]), None)
    if root is None:
        return {}
    # Of several names for one file, the last wins, and the one without a symlink sorts last.
    real_root = root.resolve()
    names = sorted(_walk_matches(root, path.relative_to(root).parts or ("**",)), reverse=True)
    names.sort(key=lambda name: (root / name).resolve() == real_root / name)
    names = list({(root / name).resolve(): name for name in names}.values())
    files = {_format_label(name): root / name for name in names}
    if len(files) < len(names):  # Two names differ only in Unicode normalization form.
        files = {_format_label(name, compose=False): root / name for name in names}
    return {label: files[label] for label in natsorted(files, alg=ns.PATH | ns.IGNORECASE)}


def _format_label(name: str, compose: bool = True) -> str:
    name = os.fsencode(name).decode("utf-8", "backslashreplace")
    # macOS stores file names in NFD; keyboards produce NFC.
    return unicodedata.normalize("NFC", name) if compose else name


def _compile_glob(segments: tuple[str, ...]) -> re.Pattern[str]:
    regex = glob.translate(_format_label("/".join(segments)), recursive=True, seps="/")
    return re.compile(regex, re.IGNORECASE if os.name == "nt" else 0)


def _raise_error(error: OSError) -> None:
    raise error


def _walk_matches(root: Path, segments: tuple[str, ...]) -> Iterator[str]:
    """Yield the relative paths that match. `Path.glob` would hide errors and follow cycles."""
    prefixes = [_compile_glob(segments[:end]) for end in range(1, len(segments) + 1)]
    pattern = prefixes[-1] if segments[-1] == "**" else prefixes.pop()
    visited_targets = {root.resolve(), *root.resolve().parents}

    def should_descend(path: Path) -> bool:
        label, page = _format_label(path.relative_to(root).as_posix()), str(path)[: -len("_files")]
        # A browser saves a page's frames and advertisements in page_files, beside page.html.
        is_page_assets = path.name.endswith("_files") and glob.glob(f"{glob.escape(page)}.htm*")
        if path.name.startswith(_SYSTEM_PREFIXES) or (is_page_assets and "**" in segments):
            return False
        if not any(prefix.match(label) for prefix in prefixes):
            return False
        if path.is_symlink():
            if path.resolve() in visited_targets:
                return False
            visited_targets.add(path.resolve())
        return True

    for directory, children, names in root.walk(on_error=_raise_error, follow_symlinks=True):
        children[:] = [name for name in sorted(children) if should_descend(directory / name)]
        for path in (directory / name for name in names if not name.startswith(_SYSTEM_PREFIXES)):
            name = path.relative_to(root).as_posix()
            # A broken symlink is listed, so that reading it raises an error.
            if pattern.match(_format_label(name)) and (path.is_file() or not path.exists()):
                yield name
