"""Corpora for reports, and functions that extract a report's visible text."""

import html
import re

import numpy as np
import pandas as pd

import tfidf_nb as tn


def strip_markup(markup):
    inline = re.sub(r"<style>.*?</style>|</?(?:bdi|b|mark|code)>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())


def extract_text(report):
    return strip_markup(report._repr_html_())


def extract_findings(report):
    """Return the text of the findings, keyed by kind."""
    findings = {}
    for kind, markup in re.findall(
        r'(?s)<li data-finding="(\w+)">(.*?)</li>', report._repr_html_()
    ):
        findings[kind] = f"{findings.get(kind, '')} {strip_markup(markup)}".strip()
    return findings


FOX = tn.datasets.fox()


SIDES = pd.DataFrame(
    {"side": ["left", "left", "right"], "text": ["tax tax", "tax war", "tax war war war"]}
)


def build_reviews(month, stars, n, text):
    day = f"{month + 12}/{month:02}/2021"
    return [
        (day, stars, f"{text} Order n{month}x{stars}x{index}, as of our own and by me.")
        for index in range(n)
    ]


# 100 reviews a month. Those with one star rise from 10 to 30 to 50, and half say "broken".
REVIEWS = pd.DataFrame(
    [
        row
        for month, bad in ((3, 50), (1, 10), (2, 30))
        for row in build_reviews(month, 5, 100 - bad, "The tea is lovely.")
        + build_reviews(
            month, 1, bad // 2, "The tea came. It was <b>broken</b> &amp; wet!<br />Sad."
        )
        + build_reviews(month, 1, bad // 2, "The tea is stale.")
    ],
    columns=["day", "stars", "text"],
)


def extract_quotations(report):
    result = re.findall(r"<blockquote[^>]*>(.*?)(?: <cite>|</blockquote>)", report._repr_html_())
    return [html.unescape(re.sub(r"</?mark>", "*", quotation)) for quotation in result]


SPAM = "This awful product ruined my whole week and I want every penny of my money back"


DESCRIPTIVE_KINDS = {
    "group_sizes",
    "no_key_terms",
    "no_change",
    "no_latest_change",
    "common_terms",
    "row_quality",
}


def build_table(percentages, sizes=100):
    """Return monthly documents from January 2022. The given percentages contain "mould"."""
    months = pd.date_range("2022-01-01", periods=len(percentages), freq="MS")
    sizes = np.broadcast_to(sizes, len(months))
    mask = np.concatenate(
        [100 * np.arange(n) < p * n for p, n in zip(percentages, sizes, strict=True)]
    )
    return pd.DataFrame(
        {
            "date": months.repeat(sizes) + pd.to_timedelta(np.arange(len(mask)) % 28, "D"),
            "group": np.where(mask, "bad", "good"),
            "text": [f"tea n{i}x {'mould' if flag else f'm{i}x'}" for i, flag in enumerate(mask)],
        }
    )


def find_changes(table):
    findings = extract_findings(tn.report(table, groups="group", over="date"))
    return {k: text for k, text in findings.items() if k not in {*DESCRIPTIVE_KINDS, "key_terms"}}


SUBJECTS = {
    "parcel": "parcel courier delivery late tracking doorstep",
    "battery": "battery charger power drains cable plug",
    "refund": "refund money bank payment invoice receipt",
}


def build_month(month, sizes=(60, 40, 20), ratings=(4, 4, 4)):
    """Return one month's reviews on `SUBJECTS`. Their ratings alternate around the given means."""
    rng = np.random.default_rng(month)
    rows = [
        (
            f"2024-{month:02}-{1 + i % 28:02}",
            name,
            mean + (-1) ** i,
            " ".join(rng.choice(words.split(), 4, False)),
        )
        for (name, words), size, mean in zip(SUBJECTS.items(), sizes, ratings, strict=True)
        for i in range(size)
    ]
    return pd.DataFrame(rows, columns=["date", "subject", "rating", "text"])


def build_history(*latest, **keywords):
    months = [build_month(month, **keywords) for month in (1, 2, 3)]
    return pd.concat([*months, *latest], ignore_index=True)


def render_report(table, groups="subject"):
    return tn.report(table, groups=groups, over="date", measure="rating")
