"""Drive an explorer without a browser, by sending the messages that explorer.js would send."""

import json
from unittest.mock import patch

import pandas as pd
from bs4 import BeautifulSoup


def iter_widgets(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from iter_widgets(child)


def normalize_text(element):
    return " ".join(element.get_text().split())


class User:
    def __init__(self, explorer):
        self.explorer, self.screen = explorer, explorer.children[-1]

    def find_control(self, label):
        """Return the ipywidget whose description is `label`, or None."""
        widgets = iter_widgets(self.explorer)
        return next((w for w in widgets if getattr(w, "description", "") == label), None)

    def set_control(self, label, value):
        self.find_control(label).value = value

    def find_elements(self, selector):
        alerts = self.explorer.children[-2].value
        return BeautifulSoup(alerts + self.screen.html, "html.parser").select(selector)

    def get_texts(self, selector):
        return list(map(normalize_text, self.find_elements(selector)))

    def get_text(self, selector):
        return " ".join(self.get_texts(selector))

    @property
    def alerts(self):
        return self.get_text(".tn-alert:not(.tn-disconnected)")

    def get_message(self, selector, prefix=""):
        """Return the click message of the first match whose text starts with `prefix`."""
        elements = self.find_elements(selector)
        element = next(match for match in elements if normalize_text(match).startswith(prefix))
        assert not element.get("aria-disabled")
        if "data-term" not in element.attrs:
            return json.loads(element["data-send"])
        row, offset = element.find_parent(class_="tn-text")["data-row"], element["data-start"]
        return [*self.get_message(".tn-page"), element["data-term"], int(row), int(offset)]

    def send_message(self, action, *values):
        """Deliver a message, and return the parsed HTML of the reply."""
        with patch.object(self.screen, "send") as reply:
            self.screen._handle_custom_msg({"id": "1", "action": action, "values": values}, [])
        assert reply.call_args.args[0]["id"] == "1"
        return BeautifulSoup(reply.call_args.args[0]["html"], "html.parser")

    def click_element(self, selector, prefix=""):
        self.send_message(*self.get_message(selector, prefix))

    def select_row(self, listbox, prefix=""):
        self.click_element(f'[aria-label="{listbox}"] [role=option]', prefix)

    def get_rows(self, listbox, selected=False):
        suffix = '[aria-selected="true"]' if selected else ""
        return self.get_texts(f'[role=listbox][aria-label="{listbox}"] [role=option]{suffix}')

    def press_button(self, label):
        """Click the button whose accessible name, or else whose text, is `label`."""
        selector = f'button[aria-label="{label}"]'
        self.click_element(*([selector] if self.find_elements(selector) else ["button", label]))

    def type_text(self, selector, text):
        self.send_message(*self.get_message(selector), text)

    def get_suggestions(self, noun, text):
        reply = self.send_message(f"suggest_{noun}s", text)
        return list(map(normalize_text, reply.select("[role=option], p")))

    def check_code(self, **namespace):
        """Assert that `.code`, run in `namespace`, rebuilds the explorer's corpus and table."""
        exec(eval("explorer.code", {**namespace, "explorer": self.explorer}), namespace)
        pd.testing.assert_frame_equal(namespace["table"], self.explorer.table)
        assert namespace["corpus"] == self.explorer.corpus
        return namespace
