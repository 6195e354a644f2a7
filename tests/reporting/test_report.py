import os
import re

import pandas as pd
import pytest

import tfidf_nb as tn
from tests.reporting.helpers import FOX, REVIEWS, extract_text


@pytest.mark.parametrize("text", ["<img src=x onerror=alert(1)>", "$5 or 10% off $6"])
def test_user_text_is_escaped(text, tmp_path):
    table = pd.DataFrame({"g": [text, "b", "b"], "text": [[text], [text, "b"], ["c", "c"]]})
    table.index = [text, "two", "three"]
    path = tmp_path / "report.html"
    order = pd.Categorical(table.g, [text, "b"], ordered=True)
    kwargs = {"groups": "g", "over": order, "title": text, "stop_words": [text + "!"], "quotes": 1}
    assert f"{text} 1 document here elsewhere {text}†" in extract_text(
        tn.report(table, path, **kwargs)
    )
    page = path.read_text("utf-8")
    assert "<img" not in page
    assert "tex2jax_ignore mathjax_ignore" in page


def test_file_is_self_contained_and_deterministic(tmp_path):
    first, second, plain = (tmp_path / name for name in ("a.html", "b.html", "plain"))
    for path in (first, str(second)):
        report = tn.report(REVIEWS, path, groups="stars", over="day", quotes=1, title="東京")
    page = first.read_text("utf-8")
    assert report._repr_html_() in page
    assert not re.search(r'<script|src=|url\(|@import|https?:|href="(?!data:)', page)
    assert first.read_bytes() == second.read_bytes()
    plain.touch()
    assert first.stat().st_mode == plain.stat().st_mode


def test_css_selectors_are_scoped():
    css = " ".join(re.findall(r"<style>(.*?)</style>", tn.report(FOX)._repr_html_()))
    selectors = re.findall(r"([^{}]+)\{", css.replace("@media print {", ""))
    assert selectors
    assert all(selector.strip().startswith((".tn-", ".tfidf-nb")) for selector in selectors)


def test_failed_write_preserves_existing_file(tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    path.write_text("old")

    def raise_disk_full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        tn.report(FOX, path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="needs links and file modes")
def test_overwrite_preserves_mode_and_symlink(tmp_path):
    path, link = tmp_path / "report.html", tmp_path / "link.html"
    path.touch(0o600)
    link.symlink_to(path)
    tn.report(FOX, link)
    assert link.is_symlink()
    assert "Doc1" in path.read_text("utf-8")
    assert path.stat().st_mode & 0o777 == 0o600


def test_invalid_path_raises(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"path=.*directory that does not exist"):
        tn.report(FOX, tmp_path / "absent" / "report.html")
    with pytest.raises(ValueError, match="is a directory"):
        tn.report(FOX, tmp_path)
    with pytest.raises(TypeError, match="path=3"):
        tn.report(FOX, 3)


@pytest.mark.parametrize(
    ("kwargs", "error", "message"),
    [
        (
            {"path": "reviews.xlsx", "groups": "stars"},
            ValueError,
            "an HTML page. Use 'reviews.html'",
        ),
        ({"path": "stars"}, ValueError, "groups='stars'"),
        ({"quotes": True}, TypeError, "quotes=True must be a whole number"),
        ({"quotes": -1}, ValueError, "quotes=-1"),
        ({"quotes": 500}, ValueError, "20 or fewer"),
        ({"over": "dya"}, ValueError, "over='dya' is not a column. Did you mean 'day'"),
        ({"over": ["day", "stars"]}, ValueError, "several columns"),
        ({"over": ["Ely", "York"] * 150}, ValueError, "no order, such as 'Ely'.*groups="),
        ({"keep": "dya"}, ValueError, "keep='dya' is not a column. Did you mean 'day'"),
        ({"title": None}, TypeError, "title=None"),
    ],
)
def test_invalid_argument_raises(kwargs, error, message):
    with pytest.raises(error, match=message):
        tn.report(REVIEWS, **kwargs)
