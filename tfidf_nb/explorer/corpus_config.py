"""Derive the explorer's current corpus from the corpus that was passed to `explore`."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tfidf_nb import datasets
from tfidf_nb.corpus.public import Corpus, build_corpus_index
from tfidf_nb.documents.grouping import GROUP_KEY_COLUMN
from tfidf_nb.documents.table import Rows
from tfidf_nb.text.stopwords import stop_words

#: The size limits of an editable corpus, which is tokenized again on each keystroke.
_MAX_EDITABLE_ROWS, _MAX_EDITABLE_BYTES = 50, 20_000


def is_same_option(left: Any, right: Any) -> bool:
    """Compare two option values by type and value; `min_df=1` differs from `min_df=1.0`."""
    return type(left) is type(right) and bool(left == right)


def unpack_columns(columns: tuple[Hashable, ...]) -> Any:
    """Convert `columns` to the form that `by` takes: None, one name, or a list of names."""
    if len(columns) == 1 and not isinstance(columns[0], tuple):
        return columns[0]
    return list(columns) or None


class CorpusSource:
    """The arguments of `explore`, and their corpus. `docs=None` selects the default dataset."""

    def __init__(self, docs: Any, keywords: Mapping[str, Any]) -> None:
        self.docs, self.keywords = docs, keywords
        self.corpus = Corpus(datasets.fox() if docs is None else docs, **keywords)
        self.corpus_index = build_corpus_index(self.corpus, {})
        documents = self.corpus_index.documents
        texts, text_column = documents.rows.texts, documents.rows.text_column
        is_small = len(texts) <= _MAX_EDITABLE_ROWS and texts.nbytes <= _MAX_EDITABLE_BYTES
        is_editable = is_small and self.corpus_index.analyzer.has_text and not documents.by
        self.editable_texts = tuple(texts.to_pylist()) if is_editable else ()
        self.text_column = "text" if text_column is None else text_column

    def is_docs_unchanged(self) -> bool:
        """Return False if `docs` was consumed or mutated, other than by adding a column."""
        if isinstance(self.docs, Corpus):
            return True
        original = self.corpus_index.documents.rows
        try:
            current = Rows.from_input(self.docs, original.text_column)
        except KeyError, TypeError, ValueError:
            return False
        table = original.table.drop(columns=[GROUP_KEY_COLUMN], errors="ignore")
        is_same_table = current.table.reindex(columns=table.columns).equals(table)
        return is_same_table and current.texts.equals(original.texts)

    def get_option(self, name: str) -> Any:
        """Return the value of the option `name` in the source corpus."""
        if name == "by":
            return unpack_columns(self.corpus_index.documents.by)
        return getattr(self.corpus_index.options, name)


@dataclass(frozen=True, eq=False)
class CorpusConfig:
    """The changes made in the explorer. `options` has only values that differ from `source`."""

    source: CorpusSource
    options: Mapping[str, Any] = frozendict()
    #: Maps each term that the user hid to its normalized forms.
    excluded_terms: Mapping[str, frozenset[str]] = frozendict()
    condition: str = ""
    #: The text of every document, if any was edited.
    edits: tuple[str, ...] = ()

    def get_option(self, name: str) -> Any:
        """Return the value of the option `name`, disregarding `excluded_terms`."""
        return self.options[name] if name in self.options else self.source.get_option(name)

    def replace_option(self, name: str, value: Any) -> CorpusConfig:
        """Return a copy with the option `name` set to `value`."""
        options = {**self.options, name: value}
        if is_same_option(value, self.source.get_option(name)):
            del options[name]
        return replace(self, options=options)

    def replace_text(self, label: Any, text: str) -> CorpusConfig:
        """Return a copy in which the document `label` has `text`."""
        if len(text.encode(errors="replace")) > _MAX_EDITABLE_BYTES:
            raise ValueError(f"The editor takes up to {_MAX_EDITABLE_BYTES // 1000} kB of text.")
        texts = list(self.edits or self.source.editable_texts)
        texts[self.source.corpus_index.documents.get_position(label)] = text
        is_original = tuple(texts) == self.source.editable_texts
        return replace(self, edits=() if is_original else tuple(texts))

    @property
    def excluded_forms(self) -> frozenset[str]:
        """The normalized forms of all `excluded_terms`."""
        return frozenset[str]().union(*self.excluded_terms.values())

    @property
    def overrides(self) -> dict[str, Any]:
        """`options`, with `excluded_forms` added to `stop_words`."""
        if not self.excluded_terms:
            return dict(self.options)
        words = self.get_option("stop_words")
        words = stop_words(words) if isinstance(words, str) else words or frozenset()
        return {**self.options, "stop_words": words | self.excluded_forms}

    def build_corpus(self) -> Corpus:
        """Apply `edits` and `overrides` to the source corpus."""
        source = self.source
        if not self.edits:
            return source.corpus.replace(**self.overrides)
        table = source.corpus.metadata
        table[source.text_column] = list(self.edits)
        # In one call, because the source's options alone may leave the edited texts no terms.
        options = source.corpus_index.options.get_nondefault_values() | self.overrides
        return Corpus(table, text=source.text_column, **options)


@dataclass(frozen=True, eq=False)
class DerivedCorpus:
    """The corpus that `config` describes, before and after its filter."""

    config: CorpusConfig
    unfiltered: Corpus
    corpus: Corpus
    #: The results of `cache_by_attributes` functions, by function and then by key.
    cache: dict[Hashable, dict[Hashable, Any]] = field(default_factory=dict)

    def apply_config(self, config: CorpusConfig) -> DerivedCorpus:
        """Derive the corpus for `config`, reusing this corpus's counts where possible."""
        old_by, by = self.config.get_option("by"), config.get_option("by")
        # Only the source has the groups that were passed as values.
        restores_groups = by == GROUP_KEY_COLUMN != old_by
        if restores_groups or not config.overrides or config.edits != self.config.edits:
            unfiltered = config.build_corpus()
        else:
            options = {name: config.source.get_option(name) for name in self.config.overrides}
            options |= config.overrides
            if by == old_by:
                options.pop("by", None)
            unfiltered = self.unfiltered.replace(**options)
        corpus = unfiltered.query(config.condition) if config.condition else unfiltered
        return DerivedCorpus(config, unfiltered, corpus)
