"""The review in a real notebook, driven by Chromium. All the tests share one server."""

import pytest
from playwright.sync_api import expect

from tests.explorer import jupyter

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)> $5 or $6"
SETUP = f"""
import os, time, numpy as np, pandas as pd
import tfidf_nb as tn

ids = np.arange(200)
matches = pd.DataFrame({{"document": ids, "match": ids, "confidence": ids / 200}})
matches = matches.assign(text={MARKUP!r}, match_text="Acme")

def wait_for_release(change):
    while os.path.exists("kernel.lock"):
        time.sleep(0.02)
"""


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with jupyter.open_notebook(tmp_path_factory.mktemp("notebook")) as notebook:
        notebook.run_cell(1, SETUP)
        assert notebook.evaluate_expression("len(matches)") == 200
        yield notebook


@pytest.fixture
def widget(notebook):
    code = "review = tn.review_matches(matches)\nreview.observe(wait_for_release, 'labels')"
    widget = notebook.display_widget(code, "review", ".tn-fields")
    widget.locator("[role=cell]").first.click()
    return widget


def get_displayed_document(widget):
    return int(widget.locator("[role=columnheader] bdi").first.inner_text())


def get_labels(notebook, widget):
    expect(widget).to_have_attribute("aria-busy", "false")
    columns = "review.labels[['document', 'is_match']]"
    return dict(notebook.evaluate_expression(f"{columns}.to_dict('split')['data']"))


def test_keys_apply_to_displayed_pair_while_kernel_is_blocked(notebook, widget):
    lock, expected = notebook.directory / "kernel.lock", {}
    lock.touch()
    try:
        for key in "ynyuunsy" + "yn" * 10:
            document = get_displayed_document(widget)
            notebook.page.keyboard.press(key)
            if key == "u":
                assert get_displayed_document(widget) == expected.popitem()[0]
            else:
                expected[document] = {"y": True, "n": False, "s": None}[key]
        displayed = get_displayed_document(widget)
        expect(widget).to_have_attribute("aria-busy", "true")
    finally:
        lock.unlink()
    assert len(expected) == 24
    assert get_labels(notebook, widget) == expected
    assert get_displayed_document(widget) == displayed
    expect(widget.locator(".tn-progress")).to_contain_text("23 answers: 12 yes, 11 no")


def test_keys_do_not_reach_notebook(notebook, widget):
    source = notebook.get_cell_source(0)
    notebook.page.keyboard.type("ymddxab", delay=30)
    widget.get_by_role("button", name="No").click()
    notebook.page.keyboard.type("uumddxabn", delay=30)
    assert notebook.get_cell_types() == ["code", "code"]
    assert notebook.get_cell_source(0) == source
    assert list(get_labels(notebook, widget).values()) == [False]


def test_held_key_answers_once_and_shortcut_does_not_answer(notebook, widget):
    for _ in range(5):
        notebook.page.keyboard.down("y")
    notebook.page.keyboard.up("y")
    notebook.page.keyboard.press("Control+s")
    assert list(get_labels(notebook, widget).values()) == [True]


def test_text_is_literal_and_snapshot_is_hidden(notebook, widget):
    expect(widget.locator("[role=cell]").first).to_have_text(MARKUP)
    expect(widget.locator("img, mjx-container")).to_have_count(0)
    expect(notebook.page.locator(".tn-snapshot")).to_have_count(1)
    expect(notebook.page.locator(".tn-snapshot")).to_be_hidden()


def test_lost_kernel_is_reported_and_takes_no_answers(notebook, widget):
    notebook.restart_kernel()
    expect(widget.get_by_role("alert")).to_be_visible()
    displayed = get_displayed_document(widget)
    widget.focus()
    notebook.page.keyboard.type("ymdd")
    assert get_displayed_document(widget) == displayed
    assert notebook.get_cell_types() == ["code", "code"]
    notebook.wait_for_kernel()
    notebook.run_cell(1, SETUP)
