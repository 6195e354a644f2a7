import pandas as pd

import tfidf_nb as tn
from tests.reporting.helpers import (
    FOX,
    REVIEWS,
    build_history,
    build_month,
    extract_findings,
    extract_text,
    render_report,
)


def test_topics_have_sizes_and_share_trends():
    texts = pd.Series([*REVIEWS.text, ""])
    names = pd.Categorical(["sad"] * 90 + ["glad"] * 210 + [None], ["glad", "sad"], ordered=True)
    result = pd.DataFrame({"document": [*REVIEWS.sort_values("stars").index, 300], "topic": names})
    text = extract_text(tn.report(texts, groups=result, over=[*REVIEWS.day, None]))
    assert "The larger of 2 topics is glad" in text
    assert "glad 210 (70%) 80% → 50% sad 90 (30%) 20% → 50% ▲ no topic 1 (0.3%)" in text
    assert "Each topic’s share of the documents glad 90% → 50%" in text
    assert "14 Feb 2021: 30%, in 100 documents" in text
    assert "The topics" in extract_text(tn.report(REVIEWS, groups=tn.topics(REVIEWS, 3)))


def test_small_corpus_has_top_terms_neighbors_and_derivation():
    text = extract_text(tn.report(FOX))
    assert "Doc5 6 words score uses chases 1 dog 1" in text
    assert "The most alike are Doc1 and Doc4" in text
    assert "Doc1 1/9 × 1.6094 = 0.1788" in text
    assert "fox 5 4" in text
    assert "tfidf = tf × idf / norm" in extract_text(tn.report(FOX, weighting="sklearn"))


def test_neighbors_use_sublinear_weighting():
    # The cosine is 3 / (3 + (ln 1.5 + 1)²), and would be 0 under the report's own weighting.
    text = extract_text(tn.report({"A": "red fox runs home", "B": "red fox runs away"}))
    assert "A B 60% fox, red, runs" in text


def test_large_corpus_gives_bounded_page_and_states_omissions():
    docs = pd.Series([f"w{n % 97} x{n % 13} {'z' * 500}" for n in range(10_000)])
    report = tn.report(docs, groups=docs.index % 500)
    assert len(report._repr_html_()) < 300_000
    assert "the 100 largest of 500 groups; 400 more are as large" in extract_text(report)


def test_renamed_mixture_shows_subtopics_with_current_sizes():
    model = tn.fit_topics(build_history(sizes=(60, 60, 60)), n=1, text="text", outliers=False)
    model = model.rename_topics({model.summary.topic[0]: "everything"})
    table = build_month(4)
    text = extract_text(tn.report(table, groups=model))
    sizes = model.assign_topics(table, subtopics=True).subtopic.value_counts()
    assert "everything (mixed) 120 (100%)" in text
    assert len(sizes) > 1
    assert all(f"{name} {size} (" in text for name, size in sizes.items() if size)


def test_groups_with_long_common_prefix_are_distinguished():
    prefix = "Which of these best describes the reason that you contacted us today: "
    table = build_history(build_month(4, (60, 40, 100)))
    findings = extract_findings(render_report(table.assign(subject=prefix + table["subject"])))
    assert f"{prefix}refund rose from 17%" in findings["latest_group_rise"]
