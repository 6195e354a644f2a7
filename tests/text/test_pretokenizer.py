"""Both pretokenizer back ends against ICU on whole texts, and the Numba one at its limits."""

import re
import sys
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

import tfidf_nb as tn
from tfidf_nb.backend.arrays import compute_row_ids, sort_with_order
from tfidf_nb.backend.sorting import sort_unique
from tfidf_nb.backend.strings import find_sorted_indices, to_arrow_strings
from tfidf_nb.text.normalization import normalize_tokens
from tfidf_nb.text.options import Options
from tfidf_nb.text.token_stream import read_token_stream
from tfidf_nb.text.tokenizer import SIMPLE_LETTERS

ALPHABET = [
    *"abZ019_.':,;\"-@ \n\r\t\0",
    *"éÉßΣςяאבあー漢字カｶกิน한٣’“—·\xa0\xad\u0301\u200d\u200e\u202f\u2060\u037e😀ﬁＡ",
    "eleven_byte",
    "\n\n",
]
TEXTS = st.lists(
    st.lists(st.sampled_from(ALPHABET), max_size=30).map("".join), min_size=1, max_size=6
)


def segment_with_icu(text):
    segments = list(WordBreaker("日本語\n" + unicodedata.normalize("NFC", text), ""))
    tokens = [s for s in segments[segments.index("\n") :] if any(map(str.isalnum, s))]
    return normalize_tokens(to_arrow_strings(tokens), False, None).to_pylist()


def tokenize_rows(texts, **options):
    options = Options(lowercase=False, clean=False, **options)
    stream = read_token_stream(pa.chunked_array([to_arrow_strings(texts)]), options)
    tokens = stream.vocabulary.take(stream.ids).to_pylist()
    return [tokens[a:b] for a, b in zip(stream.offsets, stream.offsets[1:], strict=False)]


@settings(max_examples=250)
@given(TEXTS, st.sampled_from([1, 2]))
def test_tokens_match_icu(each_backend, tiny_batches, texts, ngrams):
    assert tokenize_rows(texts, ngrams=ngrams) == list(map(segment_with_icu, texts))


def test_short_ascii_patterns_match_icu(each_backend):
    marks = "a1_.':,;\"- "
    texts = [a + b + c + d for a in marks for b in marks for c in marks for d in marks]
    assert tokenize_rows(texts) == list(map(segment_with_icu, texts))


def test_ascii_byte_between_alphanumerics_matches_icu(each_backend):
    texts = [f"{side}{chr(byte)}{side}" for byte in range(128) for side in "a1א"]
    assert tokenize_rows(texts) == list(map(segment_with_icu, texts))


def test_simple_letters_form_one_icu_segment():
    letters = "".join(re.findall(f"[{SIMPLE_LETTERS}]", "".join(map(chr, range(0x2000)))))
    assert letters.isalpha()
    assert unicodedata.is_normalized("NFC", letters)
    assert list(WordBreaker(letters, "")) == [letters]


@given(TEXTS)
def test_spans_cover_their_tokens(each_backend, tiny_batches, texts):
    options = Options(lowercase=False, clean=False)
    stream = read_token_stream(
        pa.chunked_array([to_arrow_strings(texts)]), options, with_spans=True
    )
    rows = [texts[row].encode() for row in compute_row_ids(stream.offsets)]
    spans = zip(rows, stream.spans, strict=True)
    actual = [unicodedata.normalize("NFC", row[a:b].decode()) for row, (a, b) in spans]
    assert normalize_tokens(to_arrow_strings(actual), False, None).equals(
        stream.vocabulary.take(stream.ids)
    )


def test_udhr_tokens_match_icu(each_backend, load):
    texts = load("udhr").text.tolist()
    assert tokenize_rows(texts) == list(map(segment_with_icu, texts))


def test_unicode_word_break_cases_match_icu(each_backend, corpora):
    lines = (corpora / "WordBreakTest.txt").read_text("utf-8").splitlines()
    points = (re.findall("[0-9A-F]{4,}", line.split("#")[0]) for line in lines)
    texts = ["".join(chr(int(point, 16)) for point in case) for case in points if case]
    assert len(texts) > 1000
    assert tokenize_rows(texts) == list(map(segment_with_icu, texts))


def test_kana_tokens_are_independent_of_other_rows(each_backend):
    assert tokenize_rows(["ーあ"])[0] == tokenize_rows(["日本語", "ーあ"])[1]


@pytest.mark.parametrize("mark", ["\uff9e", "\u200d\u2139"])
def test_extending_letter_excludes_preceding_ascii(each_backend, mark):
    """ICU alone would make the space or the semicolon part of the word."""
    assert tokenize_rows([f" {mark}", f";{mark}"]) == [segment_with_icu(mark)] * 2


def test_interner_distinguishes_hash_collisions():
    """A long key leaves 31 bits of hash in its slot, so some of these 300,000 must collide."""
    pytest.importorskip("numba")
    from tfidf_nb.backend.kernels import intern

    n = 300_000
    text = np.full(24 * n + 16, ord("x"), np.uint8)
    keys = text[:-16].reshape(n, 24)
    keys[:, 8:] = np.random.default_rng(0).integers(97, 123, (n, 16))
    starts = np.arange(n, dtype=np.uint32) * 24
    interner = intern.Interner(0)
    assert interner.intern_spans(text, np.column_stack([starts, starts + 24])).tolist() == list(
        range(n)
    )
    tags = interner._slots[1::2][interner._slots[1::2] > 0] & 0xFFFFFFFF
    assert len(np.unique(tags)) < n


def test_long_tokens_differing_in_one_byte_are_distinct(each_backend, tiny_batches):
    tokens = [
        "x" * index + "y" + "x" * (size - index - 1)
        for size in range(1, 42)
        for index in range(size)
    ]
    table = tn.term_frequency([" ".join(tokens * 2)])
    assert dict(zip(table.term, table["count"], strict=True)) == Counter(tokens * 2)


def test_pretoken_with_many_tokens_is_split_completely(each_backend):
    tokens = [f"w{i}" for i in range(300)]
    assert list(tn.term_frequency(["—".join(tokens)]).term) == sorted(tokens)


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "\0", "é", "😀", "long prefix "]), max_size=9).map("".join)
    )
)
def test_strings_sort_by_code_point(tiny_batches, values):
    ordered, indices = sort_unique(to_arrow_strings(values))
    assert ordered.to_pylist() == sorted(set(values))
    assert ordered.take(indices).to_pylist() == values


@given(
    st.lists(st.builds(lambda high, low: high << 60 | low, st.integers(0, 7), st.integers(0, 3)))
)
def test_full_width_keys_sort_stably(values):
    ordered, order = sort_with_order(np.array(values, np.int64))
    assert ordered.tolist() == sorted(values)
    assert order.tolist() == sorted(range(len(values)), key=values.__getitem__)


@given(
    st.sets(st.text("abé", max_size=4), min_size=9), st.sets(st.text("abé", max_size=4), max_size=3)
)
def test_sorted_lists_merge(monkeypatch, old, new):
    monkeypatch.setattr("tfidf_nb.backend.strings.SEARCH_BATCH_SIZE", 2)
    actual = find_sorted_indices(to_arrow_strings(sorted(old)), to_arrow_strings(sorted(new)))
    assert list(actual) == [sorted(old).index(s) if s in old else -1 for s in sorted(new)]
    merged, indices = sort_unique(to_arrow_strings(sorted(old) + sorted(new)))
    assert merged.to_pylist() == sorted(old | new)
    assert merged.take(indices).to_pylist() == sorted(old) + sorted(new)


@pytest.mark.parametrize("threads", ["2", "7"])
def test_results_do_not_depend_on_threads(use_backend, monkeypatch, paragraphs, threads):
    def compute_results():
        corpus = tn.Corpus(paragraphs, ngrams=(1, 2), stem="english")
        return tn.tfidf(corpus, weighting="sklearn"), tn.top_terms(corpus), tn.similar(corpus)

    use_backend("numpy")
    monkeypatch.setenv("TFIDF_NB_THREADS", "1")
    expected = compute_results()
    use_backend("compiled")
    monkeypatch.setenv("TFIDF_NB_THREADS", threads)
    monkeypatch.setattr(sys.modules["tfidf_nb.text.pretokenizer"], "BLOCK_BYTES", 3000)
    monkeypatch.setattr(sys.modules["tfidf_nb.backend.csr"], "BATCH_SIZE", 900)
    assert all(
        actual.equals(table) for actual, table in zip(compute_results(), expected, strict=True)
    )


def test_direct_icu_matches_icu4py():
    pytest.importorskip("numba")
    from tfidf_nb.text import direct_icu

    if not direct_icu.AVAILABLE:
        pytest.skip("ICU's C API cannot be reached on this platform")
    for text in ["", "a", "日本\n𠮷野家で😀 é\0กินข้าว 👍🏽"]:
        assert direct_icu.segment_text(text).to_pylist() == list(WordBreaker(text, ""))


def test_strings_with_long_common_prefixes_sort_by_code_point(each_backend):
    random, parts = np.random.default_rng(0), ["a", "b", "\0", "é", "seven b", "a long prefix "]
    values = ["".join(parts[i] for i in random.integers(0, 6, n % 9)) for n in range(30_000)]
    ordered, indices = sort_unique(to_arrow_strings(values))
    assert ordered.to_pylist() == sorted(set(values))
    assert ordered.take(indices).to_pylist() == values


@given(st.lists(st.lists(st.sampled_from([*ALPHABET, "Mr.", "Mr. A"])).map("".join), min_size=1))
def test_back_ends_give_the_same_spans_and_separators(use_backend, texts):
    rows, results = pa.chunked_array([to_arrow_strings(texts)]), []
    for backend in ("numpy", "compiled"):
        use_backend(backend)
        vocabulary, offsets, ids, *arrays = read_token_stream(rows, Options(), with_spans=True)
        results.append(
            [vocabulary.take(ids).to_pylist(), *(a.tolist() for a in [offsets, *arrays])]
        )
    assert results[0] == results[1]
