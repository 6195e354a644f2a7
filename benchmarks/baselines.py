"""Each public function as a user would write it with scikit-learn, pandas and matplotlib."""

import html
import io
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import Stemmer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors


def render_axes(axes):
    """Render a plot as a notebook would."""
    figure = np.ravel(axes)[0].figure
    figure.savefig(io.BytesIO(), format="png", dpi=100, bbox_inches="tight")
    plt.close(figure)


def render_styled_table(table):
    return table.style.bar("tfidf").format(precision=4, escape="html").to_html()


class Baseline:
    """Fitting stands for `Corpus`; each method, for the function of the same name."""

    def __init__(self, texts, word, years, stem=None, ngrams=1, by=None):
        self.texts, self.word, self.years = pd.Series(texts), word, years
        if by is not None:
            self.texts = self.texts.groupby(by).agg(" ".join)
        options = {} if ngrams == 1 else {"ngram_range": ngrams}
        if stem:
            words, stemmer = CountVectorizer().build_analyzer(), Stemmer.Stemmer(stem)
            options = {"analyzer": lambda text: stemmer.stemWords(words(text))}
        self.counter, self.weigher = CountVectorizer(**options), TfidfTransformer()
        self.counts = self.counter.fit_transform(self.texts)
        self.scores = self.weigher.fit_transform(self.counts)
        self.terms = self.counter.get_feature_names_out()

    def _build_long_table(self, matrix):
        cells = matrix.tocoo()
        return pd.DataFrame(
            {"document": cells.row, "term": self.terms[cells.col], "value": cells.data}
        )

    def _get_term_scores(self):
        return pd.Series(self.scores[:, self.counter.vocabulary_[self.word]].toarray().ravel())

    def term_frequency(self):
        table = self._build_long_table(self.counts)
        return table.assign(tf=table.value / table.groupby("document").value.transform("sum"))

    def document_frequency(self):
        return pd.DataFrame({"term": self.terms, "df": np.bincount(self.counts.indices)})

    def inverse_document_frequency(self):
        return pd.DataFrame({"term": self.terms, "idf": self.weigher.idf_})

    def tfidf(self):
        return self._build_long_table(self.scores)

    def top_terms(self, rows=slice(None)):
        table = self._build_long_table(self.scores[rows]).sort_values(
            ["document", "value"], ascending=[True, False]
        )
        return table.groupby("document").head(10)

    def matrix(self):
        return self._get_term_scores().to_frame(self.word)

    def sparse_matrix(self):
        return self.weigher.transform(self.counts)

    def explain(self):
        column = self.counter.vocabulary_[self.word]
        counts = self.counts[:, column].toarray().ravel()
        table = pd.DataFrame(
            {"count": counts, "idf": self.weigher.idf_[column], "tfidf": self._get_term_scores()}
        )
        return table.nlargest(8, "tfidf").to_html()

    def search(self):
        query = self.weigher.transform(self.counter.transform([self.word]))
        best = pd.Series(cosine_similarity(query, self.scores)[0]).nlargest(10)
        return pd.DataFrame(
            {"score": best, "snippet": self.texts.iloc[best.index].str[:100].to_numpy()}
        )

    def similar(self):
        model = NearestNeighbors(n_neighbors=min(11, len(self.texts)), metric="cosine").fit(
            self.scores
        )
        distances, neighbors = model.kneighbors(self.scores[0])
        return pd.DataFrame({"neighbor": neighbors[0], "similarity": 1 - distances[0]})

    def keyness(self):
        groups = np.arange(len(self.texts)) % 2
        target_counts = np.vstack(
            [np.asarray(self.counts[groups == g].sum(axis=0)) for g in (0, 1)]
        )
        a = target_counts + 1000 * target_counts.sum(axis=0) / target_counts.sum()
        odds = np.log(a / (a.sum(axis=1, keepdims=True) - a))
        z = pd.Series((odds[0] - odds[1]) / np.sqrt((1 / a).sum(axis=0)), self.terms)
        return pd.concat({0: z.nlargest(10), 1: (-z).nlargest(10)})

    def concordance(self):
        lines = [
            (label, text[max(0, m.start() - 30) : m.start()], m[0], text[m.end() : m.end() + 30])
            for label, text in self.texts.items()
            for m in re.finditer(rf"(?i)\b{self.word}\b", text)
        ]
        return pd.DataFrame(lines)

    def highlight(self):
        row = self.scores[0]
        scores = dict(zip(self.terms[row.indices], row.data, strict=True))
        span = '<span title="{0:.4f}" style="background:rgba(230,159,0,{0:.2f})">{1}</span>'
        return re.sub(
            r"\w+",
            lambda m: span.format(scores.get(m[0].lower(), 0), m[0]),
            html.escape(self.texts.iloc[0][:60_000]),
        )

    def report(self):
        self.plot_top_terms()
        return self.top_terms(slice(12)).to_html()

    def plot_top_terms(self):
        groups = self.top_terms(slice(12)).groupby("document")
        _, axes = plt.subplots(-(-len(groups) // 3), 3, layout="constrained")
        for ax, (label, table) in zip(axes.flat, groups, strict=False):
            table.plot.barh(x="term", y="value", ax=ax, title=str(label), legend=False)
        render_axes(axes)

    def plot_term(self):
        render_axes(self._get_term_scores().nlargest(30).plot.barh(title=self.word))

    def plot_trend(self):
        render_axes(
            self._get_term_scores()
            .groupby(self.years[: len(self.texts)])
            .mean()
            .plot(title=self.word)
        )

    def _draw_image(self, values, columns):
        _, ax = plt.subplots(layout="constrained")
        ax.figure.colorbar(ax.imshow(values))
        ax.set_xticks(range(len(columns)), columns, rotation=90)
        ax.set_yticks(range(len(values)))
        render_axes(ax)

    def plot_heatmap(self):
        best = np.asarray(self.scores[:30].sum(axis=0)).ravel().argsort()[-30:]
        self._draw_image(self.scores[:30][:, best].toarray(), self.terms[best])

    def plot_similarity(self):
        values = cosine_similarity(self.scores[:30])
        self._draw_image(values, range(len(values)))

    def plot_tf_vs_idf(self):
        row = self.counts[0]
        table = pd.DataFrame(
            {"tf": row.data, "idf": self.weigher.idf_[row.indices]}, self.terms[row.indices]
        )
        ax = table.plot.scatter("tf", "idf")
        for term in (table.tf * table.idf).nlargest(10).index:
            ax.annotate(term, table.loc[term])
        render_axes(ax)

    def plot_keyness(self):
        table = self.keyness()
        _, axes = plt.subplots(1, 2, layout="constrained")
        for group, ax in enumerate(axes):
            table[group].plot.barh(ax=ax, title=str(group))
        render_axes(axes)
