"""The token store, the byte prefilter and `find_occurrences`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import tfidf_nb as tn
from tfidf_nb.corpus import prefilter, token_store
from tfidf_nb.corpus.lookup import compile_term, look_up_term
from tfidf_nb.corpus.occurrences import find_occurrences
from tfidf_nb.text import token_stream
from tfidf_nb.text.tokenizer import Separator


def build_index(texts, **options):
    return tn.Corpus(texts, **options)._corpus_index


def read_tokens(stream):
    """Return each token's row, its normalized form, and the text at its span."""
    tokens = np.arange(len(stream.ids))
    segments = stream.find_segments(tokens)
    texts = stream.extract_text(segments, *stream.spans.T).to_pylist()
    forms = stream.vocabulary.take(stream.ids).to_pylist()
    return list(zip(stream.rows[segments].tolist(), forms, texts, strict=True))


def split_tokens(texts, rows):
    return [(row, token.lower(), token) for row in rows for token in texts[row].split()]


@pytest.fixture
def scanned_sizes(monkeypatch):
    """The byte size of each input to the pretokenizer."""
    sizes, scan = [], token_stream.pretokenize_rows

    def record_scan(rows, **options):
        sizes.append(rows.nbytes)
        return scan(rows, **options)

    monkeypatch.setattr(token_stream, "pretokenize_rows", record_scan)
    return sizes


def test_separators_distinguish_space_punctuation_paragraph_and_row(each_backend, tiny_batches):
    store = build_index(["a b\nc-d, e.\n \nf<br>g\n\n", "", "\n\nb “a”\r\n\r\nc"]).token_store
    space, punctuation, paragraph, row = Separator
    expected = [row, space, space, space, punctuation, paragraph, paragraph]
    for _ in ("tokenized", "cached"):
        stream = store.read_rows(np.arange(3))
        assert stream.separators.tolist() == [*expected, row, punctuation, paragraph]
        assert stream.ids.tolist() == [0, 1, 2, 3, 4, 5, 6, 1, 0, 2]


def test_find_occurrences_returns_rows_and_byte_spans():
    corpus_index = build_index(["owl", "é Red fox, red fox", "red, fox"])
    pattern = compile_term(corpus_index, look_up_term(corpus_index, "red fox"))
    occurrences = find_occurrences(corpus_index.token_store.read_rows(np.arange(3)), pattern)
    assert occurrences.rows.tolist() == [1, 1]
    assert np.column_stack(occurrences.get_spans()).tolist() == [[3, 10], [12, 19]]


def test_counting_does_not_create_store():
    corpus = tn.Corpus(["red fox", "red owl"])
    tn.tfidf(corpus, ["red", "f*"])
    assert "token_store" not in vars(corpus._corpus_index)


TEXTS = ["Red fox", "", "é Owl red", "elk " * 500, "Jay " * 450 + "red", "fox"]
REQUESTS = st.lists(st.lists(st.sampled_from(range(len(TEXTS))), unique=True), max_size=5)


@given(REQUESTS, st.sampled_from([0, 5, 600, 10**6]))
def test_read_rows_is_independent_of_order_and_byte_limit(monkeypatch, requests, max_tokens):
    monkeypatch.setattr(token_store, "MAX_STORE_BYTES", 13 * max_tokens)
    store = build_index(TEXTS).token_store
    for rows in requests:
        assert read_tokens(store.read_rows(np.array(rows, int))) == split_tokens(TEXTS, rows)
    assert store.token_counts[store.is_stored(np.arange(len(TEXTS)))].sum() <= max_tokens


def test_stored_rows_are_not_tokenized_again(scanned_sizes):
    store = build_index(TEXTS).token_store
    store.read_rows(np.array([3, 4]))
    scanned_sizes.clear()
    store.read_rows(np.arange(6))
    store.read_rows(np.array([4, 0]))
    assert len(scanned_sizes) == 1
    assert scanned_sizes[0] < 100


def test_concurrent_reads_return_correct_tokens():
    texts = [f"Row{row} w{row % 7} " * (row % 5) for row in range(200)]
    store, random = build_index(texts).token_store, np.random.default_rng(0)
    requests = [random.choice(200, 12, replace=False) for _ in range(80)]
    with ThreadPoolExecutor(8) as pool:
        streams = list(pool.map(store.read_rows, requests))
    for rows, stream in zip(requests, streams, strict=True):
        assert read_tokens(stream) == split_tokens(texts, rows.tolist())


FRAGMENTS = [
    *["red", "RED", "fox", "foxes", "red fox", "_red", "fox_", "_so", "r&#101;d", "fo\xad\n x"],
    *["http://x.org/red", "&mdash;", "—", "é", "w" * 80, "w" * 1100],
    *["and so on " * 12, "lorem ipsum " * 20],
]
GAPS = st.sampled_from([" ", " ", " ", ", ", "\n\n", " " * 60])
LONG_TEXT = st.lists(st.tuples(st.sampled_from(FRAGMENTS), GAPS).map("".join), max_size=30)
FILLER = "z " * 3000


@example([["_so " + "and so on " * 30 + "red fox_ "]], "red fox", {})
@example([['<a title="' + "and so on " * 30 + 'red fox">red</a> fox ']], "red fox", {})
@given(
    st.lists(LONG_TEXT, min_size=1, max_size=3),
    st.sampled_from(["red", "red fox", "red fox*", "red, fox", {"a": ["so on red", "fox*"]}]),
    st.sampled_from([{}, {"stem": "english", "ngrams": (1, 2)}, {"clean": False}]),
)
def test_prefilter_does_not_change_results(monkeypatch, fragments, term, options):
    texts, tables = ["".join(parts) + FILLER for parts in fragments], []
    for min_row_tokens in (1, 10**9):
        monkeypatch.setattr(prefilter, "MIN_ROW_TOKENS", min_row_tokens)
        corpus = tn.Corpus([*texts, FILLER + "red fox", "owl"], **options)
        tables.append((tn.concordance(corpus, term, 2), tn.tfidf(corpus, term)))
    for actual, expected in zip(*tables, strict=True):
        pd.testing.assert_frame_equal(actual, expected)


def test_rare_phrase_in_long_row_tokenizes_only_excerpts(scanned_sizes):
    corpus = tn.Corpus(["a b " * 9000 + "red fox " + "c d " * 9000])
    scanned_sizes.clear()
    assert tn.concordance(corpus, "red fox", 2).iloc[0].tolist() == [0, "a b", "red fox", "c d"]
    assert max(scanned_sizes) < 300


def test_derived_corpora_find_occurrences_in_their_own_rows():
    corpus = tn.Corpus(pd.DataFrame({"text": ["a red fox", "", "red owl"], "year": [1, 2, 3]}))
    assert tn.concordance(corpus, "red fox").left.tolist() == ["a"]
    extended = corpus.add(pd.DataFrame({"text": ["big red fox"], "year": [4]}, index=[3]))
    assert tn.concordance(extended, "red fox").left.tolist() == ["a", "big"]
    assert tn.concordance(extended.query("year > 1"), "red fox").left.tolist() == ["big"]


def test_read_rows_spans_several_chunks():
    texts = pa.chunked_array([TEXTS[:2], TEXTS[2:4], TEXTS[4:]], pa.large_string())
    corpus_index = build_index(TEXTS)
    store = token_store.TokenStore(
        corpus_index.analyzer, texts, texts, corpus_index.row_form_counts
    )
    for rows in ([1, 2], [5, 0, 3], [], list(range(6))):
        assert read_tokens(store.read_rows(np.array(rows, int))) == split_tokens(TEXTS, rows)


def test_large_batch_of_queries_tokenizes_documents_once(scanned_sizes):
    hits = tn.search(TEXTS, ['"owl red"', "jay"])
    assert hits.document.tolist() == [2, 4]
    assert len(scanned_sizes) == 1
