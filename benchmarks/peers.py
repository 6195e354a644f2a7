"""What a user would write today with other libraries."""

import numpy as np
import pandas as pd
from scipy.special import rel_entr
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from tfidf_nb.backend.threads import get_thread_count


def compute_polars_tfidf(texts):
    import polars as pl

    words = pl.col("text").str.to_lowercase().str.extract_all(r"\w+").alias("term")
    return (
        pl.from_pandas(texts.rename("text"))
        .to_frame()
        .lazy()
        .with_row_index("document")
        .select("document", words)
        .explode("term")
        .drop_nulls()
        .group_by("document", "term")
        .agg(count=pl.len())
        .with_columns(
            tf=pl.col("count") / pl.col("count").sum().over("document"),
            idf=(len(texts) / pl.len().over("term")).log(),
        )
        .with_columns(tfidf=pl.col("tf") * pl.col("idf"))
        .collect()
    )


def build_bm25s_index(texts):
    import bm25s

    model = bm25s.BM25(k1=1.2, b=0.75, backend="numba")
    model.index(
        bm25s.tokenize(list(texts), stopwords="en", show_progress=False), show_progress=False
    )
    return model


def tokenize_bm25s_queries(queries):
    import bm25s

    return bm25s.tokenize(queries, stopwords="en", return_ids=False, show_progress=False)


def search_bm25s(model, tokens):
    return model.retrieve(tokens, k=10, n_threads=get_thread_count(), show_progress=False)


def find_top_n_neighbors(texts):
    from sparse_dot_topn import sp_matmul_topn

    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    return sp_matmul_topn(
        vectors, vectors.T.tocsr(), top_n=11, sort=True, n_threads=get_thread_count()
    )


def compute_numpy_keyness(texts, groups, **options):
    vectorizer = CountVectorizer(**options)
    counts = vectorizer.fit_transform(texts)
    codes, names = pd.factorize(np.asarray(groups))
    target_counts = np.vstack(
        [np.asarray(counts[codes == code].sum(axis=0)) for code in range(len(names))]
    )
    reference_counts = target_counts.sum(axis=0) - target_counts
    target_size, reference_size = (
        target_counts.sum(axis=1, keepdims=True),
        reference_counts.sum(axis=1, keepdims=True),
    )
    share = (target_counts + reference_counts) / (target_size + reference_size)
    cells = (
        (target_counts, target_size * share),
        (reference_counts, reference_size * share),
        (target_size - target_counts, target_size * (1 - share)),
        (reference_size - reference_counts, reference_size * (1 - share)),
    )
    g2 = 2 * sum(rel_entr(*cell) for cell in cells) * np.sign(target_counts - target_size * share)
    return g2, np.argsort(-g2, axis=1), vectorizer.get_feature_names_out()
