"""The explorer in a real notebook, driven by Chromium. All the tests share one server."""

import math
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.explorer import jupyter

pytestmark = pytest.mark.slow

MARKUP, MONEY = "<img src=x onerror=alert(1)>", "$5 or 10% off $6"
# A button keeps the kernel busy. A cell would not: ipykernel 7 serves widgets on another thread.
SETUP = """
import os, random, time, ipywidgets, tfidf_nb as tn

def wait_for_release(_):
    open("kernel.lock", "w").close()
    while os.path.exists("kernel.lock"):
        time.sleep(0.02)

def add_block_button(explorer):
    button = ipywidgets.Button(description="Block")
    button.on_click(wait_for_release)
    explorer.children = [button, *explorer.children]
    return explorer

long = " ".join(f"Word{n} stands here.\\n" + "An owl." * (n % 200 == 50) for n in range(600))
themes = ["tea cup brew leaf pot", "dog bone bark walk lead", "ship sail port deck mast"]
random.seed(0)
short = [" ".join(random.choices(theme.split(), k=4)) for theme in themes for _ in range(50)]
"""


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with jupyter.open_notebook(tmp_path_factory.mktemp("notebook")) as notebook:
        notebook.run_cell(1, SETUP)
        assert notebook.evaluate_expression("len(short)") == 150
        yield notebook


@pytest.fixture
def page(notebook):
    errors = []

    def record_error(error):
        if "blob:" in (error.stack or ""):  # anywidget loads the script from a blob.
            errors.append(error)

    notebook.page.on("pageerror", record_error)
    yield notebook.page
    notebook.page.remove_listener("pageerror", record_error)
    notebook.page.set_viewport_size(jupyter.VIEWPORT)
    assert not errors


def wait_until(condition, page):
    deadline = time.monotonic() + jupyter.TIMEOUT_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)


@contextmanager
def block_kernel(notebook, explorer):
    """Block the kernel's message handling; on exit, wait until it has replied to every message."""
    lock_file = notebook.directory / "kernel.lock"
    get_button(explorer, "Block").click()
    wait_until(lock_file.exists, notebook.page)
    try:
        yield
        explorer.locator('.tn-screen[aria-busy="true"]').wait_for()
    finally:
        lock_file.unlink()
    wait_for_idle(explorer)


def wait_for_idle(explorer):
    explorer.locator('.tn-screen[aria-busy="false"]').wait_for()


def get_button(explorer, name):
    return explorer.get_by_role("button", name=name, exact=True)


def get_rows(explorer, name, **state):
    return explorer.get_by_role("listbox", name=name).get_by_role("option", **state)


def get_titles(explorer):
    """Return the elements that name the selected document and the selected term."""
    return explorer.locator(".tn-reader .tn-title b")


def is_in_view(element):
    return element.evaluate(
        """element => {
            const a = element.getBoundingClientRect();
            const b = element.closest(".tn-scroll").getBoundingClientRect();
            return b.top - 1 <= a.top && a.bottom <= b.bottom + 1;
        }"""
    )


def test_clicks_menus_and_edits_update_scores(notebook):
    explorer = notebook.display_widget("explorer = tn.explore()")
    derivation = explorer.locator(".tn-derivation")
    expect(derivation).to_contain_text(f"2/8 × 0.2231 = {2 / 8 * math.log(5 / 4):.4f}")
    expect(notebook.cells.first.locator(".tn-snapshot")).to_have_css("display", "none")

    explorer.locator(".tn-page").get_by_text("jumps").click()
    expect(get_rows(explorer, "Top terms", selected=True)).to_contain_text("jumps")
    get_rows(explorer, "In context").last.click()
    expect(get_titles(explorer)).to_have_text(["Doc1", "jumps"])
    explorer.get_by_label("Weighting").select_option("sklearn")
    expect(derivation).to_contain_text(f"= {math.log(6 / 3) + 1:.4f}")

    explorer.locator("textarea").press("End")
    explorer.locator("textarea").press_sequentially(" that jumps")
    expect(explorer.locator(".tn-outlined")).to_have_count(2)
    wait_for_idle(explorer)
    expect(explorer.locator("textarea")).to_have_value(re.compile("lazy dog that jumps$"))
    get_button(explorer, "Undo edits").click()
    expect(explorer.locator("textarea")).to_have_value(re.compile("lazy dog$"))


def test_keystrokes_do_not_reach_notebook(notebook, page):
    explorer = notebook.display_widget("explorer = tn.explore()")
    explorer.get_by_placeholder("Search").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(explorer.get_by_label("Weighting")).to_have_value("sklearn")
    expect(explorer.get_by_label("Weighting")).to_be_focused()
    page.keyboard.type("dd")
    get_button(explorer, "Options").click()
    expect(explorer.get_by_label("Stop words")).to_be_visible()
    explorer.get_by_label("Stop words").focus()
    page.keyboard.type("german")
    expect(explorer.locator(".tn-summary")).to_contain_text("stop_words='german'")

    # Choosing a similar document replaces the row that has the focus.
    get_button(explorer, "Similar").press("Enter")
    get_rows(explorer, "Similar documents").first.press("Enter")
    expect(get_titles(explorer).first).to_have_text("Doc1")
    page.keyboard.type("ddm")
    expect(get_rows(explorer, "Similar documents").first).to_be_focused()
    assert notebook.get_cell_types() == ["code", "code"]


@pytest.mark.parametrize("control", ["select", ".tn-search input", "textarea"])
def test_save_shortcut_reaches_notebook(notebook, page, control):
    explorer = notebook.display_widget(f"explorer = tn.explore()  # saved from {control}")
    explorer.locator(control).locator("visible=true").first.press("ControlOrMeta+s")
    saved = notebook.directory / "test.ipynb"
    wait_until(lambda: f"saved from {control}".encode() in saved.read_bytes(), page)


@pytest.mark.parametrize("label", ["Edit it", "Find a term"])
def test_undo_and_redo_do_not_edit_cell(notebook, page, label):
    explorer = notebook.display_widget("explorer = tn.explore()")
    notebook.cells.first.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type("  # my note")
    code, box = notebook.get_cell_source(0), explorer.get_by_label(label)
    before = box.input_value()
    box.click()
    page.keyboard.press("End")
    page.keyboard.type(" owl")
    expect(explorer.locator(".tn-page, .tn-menu").filter(has_text="owl")).to_have_count(1)
    # More often than there is typing to undo.
    for _ in range(7):
        page.keyboard.press("ControlOrMeta+z")
    expect(box).to_have_value(before)
    for _ in range(4):
        page.keyboard.press("ControlOrMeta+Shift+z")
    expect(box).to_have_value(f"{before} owl")
    assert notebook.get_cell_source(0) == code
    assert code.endswith("# my note")


def test_cell_shortcuts_do_not_reach_notebook(notebook):
    explorer = notebook.display_widget("explorer = tn.explore()")
    code = notebook.get_cell_source(0)
    get_button(explorer, "Next document").click()
    for keys in ("Control+Shift+m", "Control+Shift+ArrowDown", "ControlOrMeta+z"):
        explorer.locator(".tn-page").press(keys)
    explorer.locator("textarea").press("ControlOrMeta+Enter")
    assert notebook.get_cell_source(0) == code
    assert notebook.evaluate_expression("explorer.document") == "Doc5"


def test_enter_on_unchanged_query_shows_hits(notebook):
    explorer = notebook.display_widget("explorer = tn.explore()")
    search, results = explorer.get_by_placeholder("Search"), get_rows(explorer, "Search results")
    search.fill("lazy")
    for tab in ("Top terms", "Overview"):
        search.press("Enter")
        expect(results).to_have_count(2)
        get_button(explorer, tab).click()
        expect(results).to_have_count(0)
    search.press("Enter")
    expect(results).to_have_count(2)


@pytest.mark.parametrize("term", [" re", "ed ", "red"])
def test_concordance_line_preserves_spaces(notebook, term):
    explorer = notebook.display_widget(
        f"explorer = tn.explore(['a red fox', 'hen'], {term!r}, characters=3)"
    )
    widths = """element => {
        const range = document.createRange();
        range.setStart(element.querySelector(".tn-concordance-left span").firstChild, 0);
        const last = element.querySelector(".tn-concordance-right").firstChild;
        range.setEnd(last, last.length);
        const parts = [...range.getClientRects()].filter(part => part.width);
        const context = document.createElement("canvas").getContext("2d");
        const measure = (selector, text) => {
            context.font = getComputedStyle(element.querySelector(selector)).font;
            return context.measureText(text).width;
        };
        const match = element.querySelector("b").textContent;
        const around = measure(".tn-concordance-right", "a red fox".replace(match, ""));
        return [parts.at(-1).right - parts[0].left, around + measure("b", match)];
    }"""
    actual, expected = get_rows(explorer, "In context").evaluate(widths)
    assert actual == pytest.approx(expected, abs=1.5)


def test_overview_concordance_displays_spaces_around_match(notebook):
    code = "explorer = tn.explore(['my Nespresso makes coffee', 'hen']); explorer.selection = [0]"
    explorer = notebook.display_widget(code)
    get_rows(explorer, "Key terms").filter(has_text="nespresso").click()
    measure_spaces = """element => [
        ".tn-concordance-left span", ".tn-concordance-right"
    ].map(selector => {
        const [text, range] = [element.querySelector(selector).firstChild, document.createRange()];
        range.setStart(text, text.data.indexOf(" "));
        range.setEnd(text, text.data.indexOf(" ") + 1);
        return range.getBoundingClientRect().width;
    })"""
    assert min(get_rows(explorer, "In context").evaluate(measure_spaces)) > 2


def test_map_labels_do_not_cover_points(notebook):
    explorer = notebook.display_widget("explorer = tn.explore()")
    get_button(explorer, "Overview").click()
    names = explorer.locator(".tn-map-label:visible")
    expect(names).to_have_count(5)
    covers_point = """element => {
        const context = element.parentElement.querySelector("canvas").getContext("2d");
        const box = ["Left", "Top", "Width", "Height"].map(name => element[`offset${name}`]);
        return context.getImageData(...box).data.some(Boolean);
    }"""
    assert [name.evaluate(covers_point) for name in names.all()] == [False] * 5


def test_arrow_keys_select_and_scroll_list(notebook, page):
    explorer = notebook.display_widget("explorer = tn.explore([long, 'hen'])")
    terms = get_rows(explorer, "Top terms")
    assert not is_in_view(terms.nth(20))
    terms.first.focus()
    for _ in range(20):
        page.keyboard.press("ArrowDown")
    wait_for_idle(explorer)
    expect(terms.nth(20)).to_have_attribute("aria-selected", "true")
    expect(terms.nth(20)).to_be_focused()
    assert is_in_view(terms.nth(20))


def test_edit_during_blocked_kernel_targets_rendered_document(notebook):
    explorer = notebook.display_widget("explorer = add_block_button(tn.explore(document='Doc2'))")
    with block_kernel(notebook, explorer):
        explorer.locator("textarea").fill("An owl")
        get_button(explorer, "Next document").click()
        explorer.locator("textarea").fill("An owl sleeps")
    expect(explorer.locator("textarea")).to_have_value("The brown fox prefers to eat cheese")
    assert notebook.evaluate_expression(
        "[repr(tn.highlight(explorer.corpus, f'Doc{n}')) for n in (2, 3)]"
    ) == [
        "An owl sleeps",
        "The brown fox prefers to eat cheese",
    ]


def test_clicks_apply_once_to_rendered_state(notebook, page):
    explorer = notebook.display_widget("explorer = add_block_button(tn.explore())")
    hidden = explorer.locator(".tn-excluded button")
    # The second click of this double one comes after the kernel has answered the first.
    get_button(explorer, "Hide this word").click()
    expect(get_titles(explorer).last).to_have_text("red")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    with block_kernel(notebook, explorer):
        get_button(explorer, "Next document").click()
        get_rows(explorer, "Top terms").filter(has_text="over").click()
    expect(get_titles(explorer)).to_have_text(["Doc5", "over"])
    with block_kernel(notebook, explorer):
        get_button(explorer, "Hide this word").click()
        get_button(explorer, "Hide this word").click()
    expect(hidden).to_have_text(["fox", "over"])


def test_finder_submits_full_text_on_enter(notebook, page):
    explorer = notebook.display_widget("explorer = add_block_button(tn.explore())")
    with block_kernel(notebook, explorer):
        explorer.get_by_placeholder("Find a term").press_sequentially("lik\n")
    expect(get_titles(explorer)).to_have_text(["Doc4", "likes"])
    expect(explorer.get_by_placeholder("Find a term")).to_have_value("")

    explorer.get_by_placeholder("Find a document").fill("doc")
    expect(get_rows(explorer, "Matches")).to_have_count(5)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(get_titles(explorer)).to_have_text(["Doc2", "likes"])
    page.keyboard.type("5")
    get_rows(explorer, "Matches").filter(has_text="Doc5").click()
    expect(get_titles(explorer)).to_have_text(["Doc5", "likes"])
    expect(explorer.locator(".tn-menu:visible")).to_have_count(0)


def test_rejected_input_persists_with_error(notebook):
    explorer = notebook.display_widget("explorer = tn.explore(['red fox', 'red hen'], min_df=2)")
    get_button(explorer, "Options").click()
    explorer.get_by_label("Keep rows where").fill("yaer > 1")
    explorer.get_by_label("Keep rows where").press("Enter")
    explorer.locator("textarea").fill("owl")
    explorer.locator(".tn-page").get_by_text("fox").click()
    expect(get_titles(explorer).last).to_have_text("fox")
    expect(explorer.get_by_role("alert")).to_contain_text(["'yaer' is not", "edit was not applied"])
    expect(explorer.get_by_label("Keep rows where")).to_have_value("yaer > 1")
    expect(explorer.locator("textarea")).to_have_value("owl")
    explorer.get_by_label("In at least").select_option("5 documents")
    expect(explorer.get_by_role("alert").first).to_contain_text("“In at least” was not applied")
    expect(explorer.get_by_label("In at least")).to_have_value("2 documents")


def test_page_change_scrolls_to_top_or_occurrence(notebook):
    explorer = notebook.display_widget("explorer = tn.explore([long, 'hen'], 'owl')")
    text, current, number = (
        explorer.locator(f".tn-{name}") for name in ("page", "current", "page-input")
    )
    assert is_in_view(current)
    assert text.evaluate("element => element.scrollTop") > 0
    next_page = int(number.input_value()) + 1
    get_button(explorer, "Next page").click()
    expect(number).to_have_value(str(next_page))
    assert text.evaluate("element => element.scrollTop") == 0
    get_button(explorer, "Next use").click()
    expect(text).to_contain_text("Word250")
    assert is_in_view(current)
    number.fill("99")
    number.press("Enter")
    expect(text).to_contain_text("Word599")
    wait_for_idle(explorer)
    expect(number.locator("..")).to_contain_text(f"of {number.input_value()}")

    explorer.get_by_placeholder("Search").fill("word440")
    explorer.get_by_placeholder("Search").press("Enter")
    get_rows(explorer, "Search results").click()
    expect(current).to_have_text("Word440")
    assert is_in_view(current)


def test_map_supports_hover_drag_and_click(notebook, page):
    explorer = notebook.display_widget("explorer = tn.explore(short)")
    canvas = explorer.locator("canvas")
    x, y = notebook.evaluate_expression(
        "tn.explorer.overview.compute_layout(explorer._state)[0].points[120].tolist()"
    )
    box = canvas.bounding_box()
    position = {"x": 14 + x * (box["width"] - 28), "y": 14 + (1 - y) * (box["height"] - 28)}
    alpha = """(element, {x, y}) => element.getContext("2d").getImageData(x, y, 1, 1).data[3]"""
    assert canvas.evaluate(alpha, position) > 0

    canvas.hover(position={"x": position["x"] - 6, "y": position["y"] - 6})
    page.mouse.down()
    canvas.hover(position={"x": position["x"] + 6, "y": position["y"] + 6})
    page.mouse.up()
    expect(get_rows(explorer, "Key terms").first).to_contain_text(
        re.compile("ship|sail|port|deck|mast")
    )
    selection = notebook.evaluate_expression("explorer.selection")
    assert 120 in selection
    assert min(selection) >= 100

    canvas.hover(position=position)
    tooltip = explorer.get_by_role("tooltip")
    expect(tooltip).to_be_visible()
    label = tooltip.locator("b").inner_text()
    assert int(label) in selection
    canvas.click(position=position)
    expect(get_titles(explorer).first).to_have_text(f"Document {label}")


def test_labels_are_escaped_and_layout_fits_viewport(notebook, page):
    docs = {MARKUP: f"{MARKUP} red fox", MONEY: f"{MONEY} red owl", "plain": "a hen"}
    explorer = notebook.display_widget(f"explorer = tn.explore({docs!r}, 'red')")
    for index, label in [(1, MONEY), (0, MARKUP)]:
        explorer.locator(".tn-top-documents").get_by_title(label).click()
        expect(get_titles(explorer).first).to_have_text(label)
        expect(explorer.locator("textarea")).to_have_value([*docs.values()][index])
    expect(explorer.locator("img, mjx-container, .MathJax")).to_have_count(0)
    assert explorer.bounding_box()["height"] < 600
    page.set_viewport_size({"width": 700, "height": 1100})
    page.wait_for_function(
        "element => element.clientWidth < 700 && element.scrollWidth <= element.clientWidth",
        arg=explorer.element_handle(),
    )


def test_offline_export_shows_snapshot(notebook, page, tmp_path):
    jupyter.write_notebook(tmp_path / "export.ipynb", ["import tfidf_nb as tn\ntn.explore()"])
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to", "html", "export.ipynb"]
    subprocess.run(command, cwd=tmp_path, env=jupyter.build_environment(tmp_path), check=True)
    with page.context.browser.new_context(offline=True) as context:
        export = context.new_page()
        export.route(re.compile("^http"), lambda request: request.abort())
        export.goto((tmp_path / "export.html").as_uri())
        expect(export.locator(".tn-snapshot").get_by_text("2/8 × 0.2231 = 0.0558")).to_be_visible()


def click_center(page, locator):
    """Click at an element's position, even if it ignores pointer events."""
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def assert_shortcuts_are_ignored(notebook, explorer):
    """Type the shortcuts that delete a cell, convert it to Markdown and insert another."""
    assert explorer.evaluate("element => element.contains(document.activeElement)")
    notebook.page.keyboard.type("oddmb")
    assert notebook.get_cell_types() == ["code", "code"]
    assert "tn.explore" in notebook.get_cell_source(0)


def test_click_on_unfocusable_element_keeps_keys_in_explorer(notebook, page):
    explorer = notebook.display_widget("explorer = tn.explore()")
    get_button(explorer, "Options").click()
    expect(explorer.locator(".tn-options")).to_be_visible()
    search = explorer.locator(".tn-search").bounding_box()
    gap = {"x": search["width"] + 7, "y": 10}
    for selector, position in [
        (".tn-toolbar", gap),
        (".tn-options", {"x": 5, "y": 15}),
        (".tn-summary", None),
        (".tn-derivation", None),
    ]:
        notebook.cells.nth(1).locator(".jp-InputPrompt").click()
        explorer.locator(selector).click(position=position)
        assert_shortcuts_are_ignored(notebook, explorer)


def test_arrow_down_before_matches_arrive_focuses_first_match(notebook, page):
    explorer = notebook.display_widget("explorer = add_block_button(tn.explore())")
    finder = explorer.get_by_placeholder("Find a term")
    finder.fill("l")
    expect(get_rows(explorer, "Matches")).to_have_count(2)
    with block_kernel(notebook, explorer):
        get_button(explorer, "Next document").click()
        finder.fill("li")
        page.keyboard.press("ArrowDown")
    expect(get_rows(explorer, "Matches")).to_have_count(1)
    expect(get_rows(explorer, "Matches")).to_be_focused()


def test_right_to_left_name_is_truncated_at_its_end(notebook):
    name = "الإعلان العالمي لحقوق الإنسان " * 4
    explorer = notebook.display_widget(
        f"explorer = tn.explore({{{name!r}: 'fox', 'b': 'owl'}}, 'fox')"
    )
    find_visible_ends = """element => {
        const [text, box] = [element.firstChild, element.parentElement.getBoundingClientRect()];
        return [0, text.length - 2].map(offset => {
            const range = document.createRange();
            range.setStart(text, offset);
            range.setEnd(text, offset + 1);
            const { left, right } = range.getBoundingClientRect();
            return box.left <= left && right <= box.right + 1;
        });
    }"""
    for selector in (".tn-top-documents bdi", ".tn-concordance-name bdi"):
        assert explorer.locator(selector).evaluate(find_visible_ends) == [True, False]


def test_topic_editor_works_by_keyboard_and_keeps_keys(notebook, page):
    explorer = notebook.display_widget(
        "explorer = tn.explore(short, groups=tn.fit_topics(short, 3, outliers=False))"
    )
    topics, keyboard = get_rows(explorer, "Groups"), page.keyboard
    topics.first.press("Enter")
    name = explorer.get_by_label("Topic name")
    name.press_sequentially(f"odd {MARKUP}")
    keyboard.press("Enter")
    expect(get_rows(explorer, "Groups", selected=True)).to_contain_text(f"odd {MARKUP}")
    expect(name).to_be_focused()
    expect(name).to_have_value("")

    get_rows(explorer, "Groups", selected=False).first.press("Enter")
    expect(explorer.locator("option", has_text="odd")).to_have_count(1)
    name.press("Tab")
    keyboard.press("Tab")
    keyboard.type("odd")
    expect(topics).to_have_count(3)
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(topics).to_have_count(2)
    expect(topics.first).to_contain_text(re.compile(r"odd <img.*100", re.S))

    get_button(explorer, "Split the topic").press("Space")
    expect(topics).to_have_count(3)
    undo = get_button(explorer, "Undo the last change to the topics")
    undo.focus()
    for operation in ("split", "merge", "rename"):
        expect(undo).to_have_text(f"Undo {operation}")
        keyboard.press("Enter")
    expect(undo).to_have_count(0)
    keyboard.type("odd")
    assert notebook.get_cell_types() == ["code", "code"]
    assert not explorer.locator("img").count()
    assert notebook.evaluate_expression("explorer.topic_model.summary['size'].tolist()") == [50] * 3


def test_key_phrases_collocates_and_query_errors_work_by_keyboard(notebook, page):
    texts = "[f'Strong tea is on sale{n}.' for n in range(20)] + short"
    explorer = notebook.display_widget(f"explorer = tn.explore({texts}, document=0)")
    get_button(explorer, "Phrases").press("Enter")
    get_rows(explorer, "Key phrases").filter(has_text="strong tea").press("Enter")
    expect(get_titles(explorer).last).to_have_text("strong tea")
    notebook.evaluate_expression("setattr(explorer, 'term', 'strong')")
    get_button(explorer, "Used near").press("Enter")
    get_rows(explorer, "Collocates").first.press("Enter")
    expect(get_titles(explorer).last).to_have_text("tea")
    expect(get_rows(explorer, "Collocates").first).to_be_focused()

    search = explorer.get_by_label("Search", exact=True)
    search.fill("<img src=x> OR tea)")
    search.press("Enter")
    expect(explorer.locator(".tn-query")).to_have_text("<img src=x> OR tea)")
    expect(explorer.locator(".tn-query mark")).to_have_text(")")
    assert not explorer.locator("img").count()


def test_kernel_restart_shows_notice_and_keeps_keys_in_explorer(notebook, page):
    explorer = notebook.display_widget("explorer = tn.explore()")
    notice = explorer.get_by_text("Run the cell again")
    expect(notice).to_be_hidden()
    notebook.restart_kernel()
    expect(notice).to_be_visible()
    notebook.wait_for_kernel()
    for selector in (".tn-search input", "textarea"):
        notebook.cells.nth(1).locator(".jp-InputPrompt").click()
        click_center(page, explorer.locator(selector))
        assert_shortcuts_are_ignored(notebook, explorer)
    notebook.run_cell(1, SETUP)
