"""Write the pickles of one release, and the results that it gives with them.

Run it with that release installed: `python tests/stored/write.py OUTPUT_DIRECTORY`.
"""

import json
import pickle
import sys
from pathlib import Path

import pandas as pd

import tfidf_nb as tn
from tfidf_nb.sklearn import Vectorizer

WEB = [
    "Tasty.<br /><br />Salt &amp; vinegar, it&#39;s &quot;fine&quot;",
    "The lid broke.Battery is _very_ fine https://example.com/aB3xQ9 cook@example.com",
    "",
    "govern\u00ad\nment salt_x000D_\n #rain @ann 😀 Pros:cheap",
]
WORLD = [
    "Łódź đường café الكِتَاب סֵפֶר Øre",
    "جميل جمـــيل کتاب\u200c كتاب Waſſer Wasser",
    "Она ещё читает её книгу и еще ее",
    "l'homme et l'école d'été, l'escola escola",
]
NEW = ["salt <b>fine</b> &amp; broke.Battery _very_", "Łódź lodz ещё l'homme جمـــيل Waſſer", ""]
TABLE = pd.DataFrame(
    {
        "name": list("abcd"),
        "stars": [5, 1, 3, 5],
        "shop": pd.Categorical(["north", "south", "south", "north"]),
        "day": pd.date_range("2020-01-01", periods=4),
        "body": WEB,
    }
)


def build_objects():
    """Return each kind of object that can be stored, by name."""
    pivoted = tn.Weighting(tf="log", idf="smooth", norm="pivoted", slope=0.3)
    return {
        "corpus_list": tn.Corpus(WEB + WORLD),
        "corpus_table": tn.Corpus(TABLE, text="body", id="name", stop_words="english").drop("c"),
        "corpus_grouped": tn.Corpus(TABLE, text="body", by="shop", stem="english", ngrams=(1, 2)),
        "corpus_given_groups": tn.Corpus(WEB, by=list("xyxy"), lowercase=False, numbers=False),
        "corpus_accents": tn.Corpus(WORLD, strip_accents=True),
        "corpus_russian": tn.Corpus(WORLD, stop_words="russian"),
        "corpus_french": tn.Corpus(WORLD, stop_words="french"),
        "corpus_own_stop_words": tn.Corpus(WORLD, stop_words=["et", "le", "la", "ее", "جميل"]),
        "corpus_tokens": tn.Corpus({"a": ["New York", "<br>"], "b": ["Waſſer", "New York"]}),
        "corpus_pattern": tn.Corpus(WEB, tokenizer=r"\S+"),
        "weighting_pivoted": pivoted,
        "weighting_smart": tn.Weighting.smart("Lnu"),
        "vectorizer_default": Vectorizer().fit(WEB + WORLD),
        "vectorizer_options": Vectorizer(
            weighting=pivoted, strip_accents=True, stop_words="russian", ngrams=(1, 2)
        ).fit(WEB + WORLD),
        "vectorizer_table": Vectorizer(text="body", stem="english").fit(TABLE),
    }


def compute_results(stored):
    """Return what an object gives, as rows of a label and then a number."""
    if isinstance(stored, Vectorizer):
        docs = pd.DataFrame({"body": NEW}) if stored.text else NEW
        terms, matrix = stored.get_feature_names_out(), stored.transform(docs).tocoo()
        entries = zip(matrix.row, terms[matrix.col], matrix.data, strict=True)
        return [
            *([f"idf {term}", idf] for term, idf in zip(terms, stored.idf_, strict=True)),
            *sorted([f"{row} {term}", score] for row, term, score in entries),
        ]
    if isinstance(stored, tn.Weighting):
        tables = [tn.tfidf(["red red fox", "red owl", "jay"], weighting=stored)]
    else:
        tables = [tn.tfidf(stored), tn.tfidf(NEW, reference=stored)]
    rows = [row for table in tables for row in table.itertuples()]
    return [[f"{row.document} {row.term} ×{row[3]}", row.tfidf] for row in rows]


if __name__ == "__main__":
    output_directory = Path(sys.argv[1])
    output_directory.mkdir(exist_ok=True)
    lines = []
    for name, stored in build_objects().items():
        (output_directory / f"{name}.pickle").write_bytes(pickle.dumps(stored))
        lines.append(f'"{name}": {json.dumps(compute_results(stored), ensure_ascii=False)}')
    (output_directory / "results.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
