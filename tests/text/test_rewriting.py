"""Rewriting of texts for `match` and `duplicates`."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_nb.text import rewriting
from tfidf_nb.text.options import Options


@pytest.mark.parametrize("batch_bytes", [4, 1000])
def test_markup_does_not_span_rows(each_backend, monkeypatch, batch_bytes):
    monkeypatch.setattr(rewriting, "_BATCH_BYTES", batch_bytes)
    texts = ["$ <!-- one", "plain", "two --> &amp; $", "", "<b>C++</b>"]
    rows = pa.chunked_array([texts[:2], texts[2:]], pa.large_string())
    rewritten = rewriting.rewrite_texts(rows, Options(symbols=True)).to_pylist()
    assert "two" in rewritten[2]
    assert "amp" not in rewritten[2]
    assert [rewritten[index] for index in (1, 3, 4)] == ["plain", "", "Cplusplus"]


@given(st.lists(st.text("abC_1 .-+#$<>'é€→\n\0", max_size=10), min_size=1, max_size=4))
def test_rewriting_segments_equals_rewriting_whole_texts(texts):
    options = Options(symbols=True, characters=3)
    actual = rewriting._rewrite_segments(pa.array(texts, pa.large_string()), options)
    assert actual.to_pylist() == [rewriting._rewrite_text(text, options) for text in texts]


def test_rules_apply_across_spaces_but_not_across_rows():
    rows = pa.chunked_array([["J. P. Morgan a", "b c-d x > y", "xy -5"]], pa.large_string())
    assert rewriting.rewrite_texts(rows, Options(symbols=True, characters=3)).to_pylist() == [
        "JP. Morgan a",
        "bcdx  greaterthan  y",
        "xy  minus 5",
    ]
