"""`find_sequences`, against a scan of each sequence at each index."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tfidf_nb.backend import sequences
from tfidf_nb.backend.sequences import SequenceTable, find_sequences

# 1, 4097 and 8193 share a bucket.
IDS, SEPARATORS = st.sampled_from([0, 1, 2, 4097, 8193]), st.integers(0, 2)
STEPS = st.tuples(st.sets(IDS, max_size=4).map(sorted), SEPARATORS)


@given(
    st.lists(st.tuples(IDS, SEPARATORS), max_size=40),
    st.lists(st.lists(STEPS, min_size=1, max_size=3), max_size=40),
)
def test_find_sequences_equals_brute_force(each_backend, monkeypatch, tokens, step_lists):
    monkeypatch.setattr(sequences, "_BATCH_CANDIDATES", 50)
    steps = [step for step_list in step_lists for step in step_list]
    table = SequenceTable.from_steps(
        np.array(list(map(len, step_lists)), np.int64),
        np.array([len(ids) for ids, _ in steps], np.int64),
        np.array([token_id for ids, _ in steps for token_id in ids], np.int64),
        np.array([max_separator for _, max_separator in steps], np.uint8),
    )
    ids, separators = np.array(tokens, np.int32).reshape(-1, 2).T.copy()
    expected = [
        (start, sequence)
        for start in range(len(ids))
        for sequence, step_list in enumerate(step_lists)
        if start + len(step_list) <= len(ids)
        and all(
            ids[start + i] in step_ids and (i == 0 or separators[start + i] <= max_separator)
            for i, (step_ids, max_separator) in enumerate(step_list)
        )
    ]
    starts, matched = find_sequences(ids, separators.astype(np.uint8), table)
    assert list(zip(starts.tolist(), matched.tolist(), strict=True)) == expected
