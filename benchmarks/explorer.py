"""Kernel time and bytes sent for each selection: `python benchmarks/explorer.py [FILE...]`.

Each file is a Parquet table with a text column; by default the addresses are used.
"""

import json
import statistics
import sys
import time
from pathlib import Path
from unittest.mock import patch

import ipywidgets
import pandas as pd
from bs4 import BeautifulSoup
from common import format_milliseconds, load_addresses, print_header, print_row

import tfidf_nb as tn

ROUND_COUNT = 7
SIDEBAR_TABS = "terms", "phrases", "similar", "hits"
#: Each selection: the tab or screen that it is made in, and the elements that are clicked in turn.
SELECTIONS = {
    "a top term": ("terms", ".tn-terms [role=option]"),
    "a word of the text": ("terms", ".tn-page [data-term]"),
    "a line of context": ("terms", ".tn-concordance [role=option]"),
    "a document": ("terms", ".tn-top-documents [role=option]"),
    "the next document": ("terms", '[aria-label="Next document"]'),
    "a key phrase": ("phrases", ".tn-phrases [role=option]"),
    "the next document, with key phrases": ("phrases", '[aria-label="Next document"]'),
    "a collocate": ("collocates", ".tn-collocates [role=option]"),
    "a word of the text, with collocates": ("collocates", ".tn-page [data-term]"),
    "a similar document": ("similar", ".tn-similar [role=option]"),
    "a search hit": ("hits", ".tn-hits [role=option]"),
    "a topic": ("overview", ".tn-group-list [role=option]"),
    "a key term": ("overview", ".tn-key-terms [role=option]"),
    "a region of the map": ("overview", "canvas"),
}


def build_message(html, selector, round_index):
    """Return what the browser would send for one of the elements that match."""
    page = BeautifulSoup(html, "html.parser")
    elements = page.select(selector)
    element = elements[(round_index + 1) * 3 % len(elements)]
    if element.name == "canvas":
        return ["select_region", element["data-map"], [0, 0, 0.5 + round_index / 50, 0.6]]
    if word := element.get("data-term"):
        location = (
            int(element.find_parent(class_="tn-text")["data-row"]),
            int(element["data-start"]),
        )
        return [*json.loads(page.select_one(".tn-page")["data-send"]), word, *location]
    return json.loads(element["data-send"])


def measure_message(screen, action, *values):
    """Deliver a message as the browser would; return the seconds taken and the bytes sent back."""
    sizes = []

    def record_size(_, message, buffers=None):
        sizes.append(len(json.dumps(message)) + sum(map(len, buffers or [])))

    # ipywidgets has no public way to receive a message, or to see those that it sends.
    with patch.object(ipywidgets.Widget, "_send", record_size):
        start_time = time.perf_counter()
        screen._handle_custom_msg({"id": "", "action": action, "values": values}, [])
        return time.perf_counter() - start_time, sum(sizes)


def measure_selections(texts):
    """Return each selection's median time and its maximum payload size."""
    corpus = tn.Corpus(texts)
    frequencies = tn.document_frequency(corpus).nlargest(200, "df")
    explorer, cells = tn.explore(corpus, document=corpus.labels[0]), {}
    explorer.query = " ".join(frequencies["term"].iloc[-3:])
    *_, alerts, screen = explorer.children
    for name, (tab, selector) in SELECTIONS.items():
        explorer.term = frequencies["term"].iloc[-1]
        measure_message(screen, "toggle_collocates", tab == "collocates")
        measure_message(screen, "select_tab", tab if tab in SIDEBAR_TABS else "terms")
        measure_message(screen, "toggle_overview", tab == "overview")
        costs = []
        for round_index in range(ROUND_COUNT):
            if tab == "collocates":  # A collocate may have none of its own to click next.
                explorer.term = frequencies["term"].iloc[-1]
            costs.append(
                measure_message(screen, *build_message(screen.html, selector, round_index))
            )
            if alerts.value:
                raise RuntimeError(f"Selecting {name} failed: {alerts.value}")
        seconds, sizes = zip(*costs, strict=True)
        cells[name] = (
            f"{format_milliseconds(statistics.median(seconds))}, {max(sizes) / 1000:.0f} kB"
        )
    explorer.close()
    return cells


def print_table(corpora):
    """Print a column for each of some named lists of texts."""
    columns = [measure_selections(texts) for texts in corpora.values()]
    print_header("Selecting", *corpora)
    for name in SELECTIONS:
        print_row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    corpora = {Path(path).stem: pd.read_parquet(path)["text"] for path in sys.argv[1:]}
    print_table(corpora or {"sotu": load_addresses()["text"]})
