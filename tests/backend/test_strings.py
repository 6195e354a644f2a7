"""Operations on Arrow strings, against plain Python."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_nb.backend.arrays import compute_row_offsets, split_batches
from tfidf_nb.backend.strings import (
    collapse_whitespace,
    extract_substrings,
    take_strings_parallel,
    to_arrow_strings,
)


@given(st.lists(st.text("aé \t\n\r\v\f\xa0\x01")))
def test_whitespace_collapse_equals_regex(texts):
    expected = [re.sub(r"[ \t\n\r\v\f]+", " ", text.strip()) for text in texts]
    assert collapse_whitespace(to_arrow_strings(texts)).to_pylist() == expected


@pytest.mark.usefixtures("each_backend")
@given(st.text("abcdef", max_size=60), st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60))))
def test_substrings_may_overlap_and_reach_the_end(text, pairs):
    starts, ends = np.sort(np.array(pairs, np.int32).reshape(-1, 2).clip(0, len(text))).T
    actual = extract_substrings(np.frombuffer(text.encode(), np.uint8), starts, ends)
    assert actual.to_pylist() == [text[a:b] for a, b in zip(starts, ends, strict=True)]


@given(st.lists(st.text(max_size=20), min_size=1), st.lists(st.integers(0, 99)))
def test_parallel_take_equals_list_indexing(texts, numbers):
    indices = np.array(numbers, np.int64) % len(texts)
    assert take_strings_parallel(to_arrow_strings(texts), indices).to_pylist() == [
        texts[index] for index in indices
    ]


@pytest.mark.parametrize(
    ("row_count", "size", "expected"),
    [(0, 4, [0]), (4, 4, [4]), (6, 4, [3, 3]), (12, 5, [3, 3, 3, 3]), (3, 1, [1, 1, 1])],
)
def test_batches_have_similar_sizes(row_count, size, expected):
    slices = split_batches(compute_row_offsets(np.ones(row_count, np.int64)), size)
    assert [batch.stop - batch.start for batch in slices] == expected
