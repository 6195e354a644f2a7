"""The main jobs beside their best peers: `python benchmarks/headline.py [DIRECTORY [JOB...]]`.

DIRECTORY holds Parquet files with a `text` column; those over 10 MB are used. Without it, the
text is the State of the Union addresses.
"""

import re
import sys
from functools import partial
from pathlib import Path
from string import ascii_lowercase, digits

import numpy as np
import pandas as pd
import peers
from common import count_megabytes, load_corpora, print_comparison, print_header
from sklearn.feature_extraction.text import TfidfVectorizer

import tfidf_nb as tn
from tfidf_nb.backend.top_k import find_top_products
from tfidf_nb.scoring.queries import parse_queries
from tfidf_nb.scoring.ranking import compute_query_vectors
from tfidf_nb.scoring.scored import score_documents
from tfidf_nb.scoring.vectors import get_vector_index
from tfidf_nb.sklearn import Vectorizer


def benchmark_matrix(name, texts):
    print_comparison(
        "`sparse_matrix` / scikit-learn",
        name,
        lambda: tn.sparse_matrix(texts),
        lambda: TfidfVectorizer().fit_transform(texts),
    )


def benchmark_characters(name, texts):
    if count_megabytes(texts) > 30:  # scikit-learn would take minutes.
        return
    print_comparison(
        "`characters=3` / scikit-learn's `char_wb`",
        name,
        lambda: tn.sparse_matrix(texts, characters=3, weighting="sklearn"),
        lambda: TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(texts),
        min_rounds=2,
    )


def benchmark_core(name, texts):
    print_comparison(
        "`tfidf` / Polars", name, lambda: tn.tfidf(texts), lambda: peers.compute_polars_tfidf(texts)
    )
    print_comparison(
        "`ngrams=(1, 2)` / scikit-learn",
        name,
        lambda: tn.sparse_matrix(texts, ngrams=(1, 2)),
        lambda: TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts),
        min_rounds=2,
    )
    groups = np.arange(len(texts)) * 5 // len(texts)
    print_comparison(
        "`keyness` / CountVectorizer, NumPy",
        name,
        lambda: tn.keyness(texts, groups),
        lambda: peers.compute_numpy_keyness(texts, groups),
    )


def benchmark_derived(name, texts):
    corpus, split_index = tn.Corpus(texts), len(texts) - max(1, len(texts) // 100)
    for options in ({"stop_words": "english"}, {"min_df": 5}):
        print_comparison(
            f"`replace({next(iter(options))}=)` / full read",
            name,
            lambda o=options: corpus.replace(**o),
            lambda o=options: tn.Corpus(texts, **o),
        )
    base_corpus = tn.Corpus(texts.iloc[:split_index])
    print_comparison(
        "`add` 1% / full read",
        name,
        lambda: base_corpus.add(texts.iloc[split_index:]),
        lambda: tn.Corpus(texts),
    )


def benchmark_phrases(name, texts):
    corpus = tn.Corpus(texts)

    def count_term(term):
        # Clear the cached counts and tokens, to time the first call.
        corpus._corpus_index._caches.clear()
        vars(corpus._corpus_index).pop("token_store", None)
        return tn.tfidf(corpus, term)

    for term in ("united states", "marr*", "of the"):
        print_comparison(
            f"`{term}` / full read", name, partial(count_term, term), lambda: tn.Corpus(texts)
        )


def benchmark_vectorizer(name, texts):
    vectorizer, peer = Vectorizer(), TfidfVectorizer()
    print_comparison(
        "`fit_transform` / scikit-learn",
        name,
        lambda: vectorizer.fit_transform(texts),
        lambda: peer.fit_transform(texts),
    )
    # Fitted on half the text, so that some of the words are new.
    vectorizer.fit(texts.iloc[::2]), peer.fit(texts.iloc[::2])
    print_comparison(
        "`transform` / scikit-learn",
        name,
        lambda: vectorizer.transform(texts),
        lambda: peer.transform(texts),
    )
    for kind, text in (
        ("ASCII", "The quick fox won't jump"),
        ("curly", "The “quick” fox won’t jump"),
    ):
        one = [f"{text} over the lazy dog"]
        print_comparison(
            f"`transform` one {kind} sentence / scikit-learn",
            name,
            partial(vectorizer.transform, one),
            partial(peer.transform, one),
        )


def benchmark_search(name, texts):
    """Each query is five words in a row from a random document. Both use bm25s' stop words."""
    from bm25s.stopwords import STOPWORDS_EN

    random, queries = np.random.default_rng(0), []
    for text in texts.sample(1000, replace=True, random_state=0):
        start = random.integers(max(1, len(text) - 200))
        words = " ".join(text[start : start + 200].split()[1:6])
        queries.append(re.sub('[*"“”]', " ", words) or "word")  # bm25s has no phrases or patterns.
    print_comparison(
        "`search`, 1,000 queries / bm25s",
        name,
        lambda: tn.search(texts, queries, stop_words=STOPWORDS_EN),
        lambda: peers.search_bm25s(
            peers.build_bm25s_index(texts), peers.tokenize_bm25s_queries(queries)
        ),
    )
    # bm25s also drops words of one character. With them, the two would rank different queries.
    scored = score_documents(
        texts, "bm25", {"stop_words": [*STOPWORDS_EN, *ascii_lowercase, *digits]}
    )
    vectors = compute_query_vectors(scored, parse_queries(queries, scored.corpus_index))
    postings = get_vector_index(scored, cosine=False).postings
    model, tokens = peers.build_bm25s_index(texts), peers.tokenize_bm25s_queries(queries)
    print_comparison(
        "ranking alone / bm25s",
        name,
        lambda: find_top_products(vectors, postings, 10),
        lambda: peers.search_bm25s(model, tokens),
    )


def benchmark_similar(name, texts):
    if len(texts) >= 20_000:
        return
    print_comparison(
        "`similar` / scikit-learn, sparse_dot_topn",
        name,
        lambda: tn.similar(texts),
        lambda: peers.find_top_n_neighbors(texts),
    )


if __name__ == "__main__":
    tn.top_terms(["a word " * 100] * 60_000)  # Load the kernels.
    print_header("Work / peer", "Text", "Ours", "Peer", "Ratio")
    requested_jobs = sys.argv[2:]
    names = Path(*sys.argv[1:2], "names_finance.parquet")
    if names.exists() and (not requested_jobs or "characters" in requested_jobs):
        benchmark_characters(names.stem, pd.read_parquet(names).text)
    for name, table in load_corpora().items():
        texts, jobs = (
            table.text,
            [
                benchmark_matrix,
                benchmark_core,
                benchmark_derived,
                benchmark_phrases,
                benchmark_vectorizer,
                benchmark_search,
                benchmark_characters,
                benchmark_similar,
            ],
        )
        if "lang" in table:
            benchmark_matrix(f"{name}: el, ru", texts[table.lang.isin(["el", "ru"])])
            jobs = [benchmark_matrix]
        for job in jobs:
            if not requested_jobs or job.__name__.removeprefix("benchmark_") in requested_jobs:
                job(name, texts)
