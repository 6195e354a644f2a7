import pickle
import re

import pandas as pd
import pytest

import tfidf_nb as tn
from tests.reporting.helpers import REVIEWS, extract_text


def test_quotation_cites_only_label_and_keep_columns():
    table = REVIEWS.assign(customer=[f"Person{index // 10}" for index in range(300)])
    text = extract_text(tn.report(table, quotes=1))
    assert not re.search("Person|2021|stars", text)
    text = extract_text(tn.report(table, quotes=1, keep=["day", "stars"]))
    assert re.search(r"document \d+ · 1\d/0\d/2021 · stars \d", text)
    assert "Person" not in text


SENTENCES = ["my card was eaten", "I never got my refund.", "Where is it?", "我的卡被吞了。"]


@pytest.mark.parametrize(
    "docs",
    [
        SENTENCES,
        pd.Series(SENTENCES, SENTENCES),
        pd.Series([SENTENCES[0], "card owl"], [SENTENCES[0], "b"]),
        pd.Series(SENTENCES, pd.MultiIndex.from_arrays([range(4), SENTENCES])),
        pd.Series(["card a1", "card b1", "c1", "d1"], pd.Index(SENTENCES, name="summary")),
        pd.DataFrame({"summary": SENTENCES, "text": ["card a1", "card b1", "c1", "d1"]}),
        pd.DataFrame({"copy": [SENTENCES[0], "b"], "text": [SENTENCES[0], "card owl"]}),
    ],
)
def test_default_report_and_pickle_contain_no_sentence(docs):
    report = tn.report(docs)
    stored = pickle.dumps(report)
    assert not any(sentence.encode() in stored for sentence in SENTENCES)
    assert pickle.loads(stored)._repr_html_() == report._repr_html_()


def test_selected_document_shows_keep_columns():
    report = tn.report(REVIEWS, documents=7, keep=["day", "stars"])
    assert "document 7 15/03/2021 · stars 5 · 13 words" in extract_text(report)


def test_blank_documents_and_multiindex_labels():
    table = pd.DataFrame({"a": [1, 1, 2], "b": ["x", "y", "x"], "text": ["p q", "p r", ""]})
    text = extract_text(tn.report(table, by=["a", "b"], documents=[(2, "x"), (1, "y")]))
    assert "2, x 0 words It is blank. 1, y 2 words score uses r 1" in text


PEOPLE = pd.DataFrame(
    {
        "name": ["Ann Smith", "Ann Smith", "Cy Orr"],
        "email": ["ann@a.example", "ann@b.example", "cy@a.example"],
        "salary": [84123, 84124, 91777],
        "born": pd.to_datetime(["1980-03-04", "1980-03-04", "1975-06-07"]),
        "text": ["The food was cold", "Lovely place", "Cold place"],
    }
)


@pytest.mark.parametrize("quotes", [0, 1])
@pytest.mark.parametrize("index", [None, "email", "salary", ["name", "email"]])
def test_unnamed_columns_appear_nowhere_in_file(index, quotes, tmp_path):
    tn.report(PEOPLE.set_index(index) if index else PEOPLE, tmp_path / "a.html", quotes=quotes)
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "document 2" in page
    assert not re.search("Smith|Orr|example|84,?12|91,?777|1980|1975|salary|born", page)


def test_columns_named_by_keep_or_id_are_shown():
    text = extract_text(tn.report(PEOPLE, keep=["name", "salary"]))
    assert "document 2 Cy Orr · salary 91777 · 2 words" in text
    assert "cy@a.example" in extract_text(tn.report(PEOPLE, id="email"))
    assert "cy@a.example" in extract_text(tn.report(PEOPLE.set_index("email"), keep="email"))


def test_excerpt_labels_are_withheld_and_titles_are_shown():
    texts = ["Cold soup, rude waiter", "Lovely place for lunch"]
    labels = [text[:9] for text in texts]
    text = extract_text(tn.report(pd.Series(texts, labels)))
    assert not any(label in text for label in labels)
    titles = ["Pride and Prejudice", "Moby Dick", "annual report 2020"]
    texts = [f"{titles[0]}. {'It is ' * 200}", f"{titles[1]}. {'Call me ' * 200}", "x"]
    text = extract_text(tn.report(pd.Series(texts, titles)))
    assert all(title in text for title in titles)
