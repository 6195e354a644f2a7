"""The pipeline from text to scores, and the index that caches its stages."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import Ints, compute_row_offsets, reduce_rows
from tfidf_nb.backend.csr import CSRMatrix, remap_columns_if_needed
from tfidf_nb.backend.strings import STRING_TYPE
from tfidf_nb.corpus.token_store import MAX_STORE_BYTES, TokenStore
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.table import Rows, take_texts
from tfidf_nb.text.analyzer import Analyzer, WordAnalyzer
from tfidf_nb.text.char_ngrams import CharacterAnalyzer
from tfidf_nb.text.options import Options, Stage
from tfidf_nb.text.stemming import FormStems, TokenStems
from tfidf_nb.text.surface_forms import FormCounts
from tfidf_nb.text.token_stream import read_token_stream
from tfidf_nb.text.user_tokens import TokenAnalyzer
from tfidf_nb.text.vocabulary import TermIndex, TermStats, Vocabulary
from tfidf_nb.weighting.scheme import Weighting
from tfidf_nb.weighting.scores import CorpusSize, FittedWeighting, Scores

_MAX_CACHE_ENTRIES = 16


def run_pipeline(index: CorpusIndex, target: str | Weighting) -> Any:
    """Compute the stages of `index` up to `target`: a stage's name, or a weighting for scores.

    A stage that `index` has cached, or has inherited from another corpus, is not computed again.
    """
    analyzer, documents, stages = index.analyzer, index.documents, vars(index)

    def run_stage[*Ts, T](name: str, compute: Callable[[*Ts], T], *inputs: *Ts) -> T:
        if name not in stages:
            stages[name] = compute(*inputs)
        return cast(T, stages[name])

    # 1. Apply the user's tokenizer, if there is one.
    source = run_stage("source", analyzer.prepare_rows, documents.rows.texts)
    if target in stages:
        return stages[target]

    # 2. Remove markup, tokenize, and count the surface forms of each row, then of each document.
    row_counts = run_stage("row_form_counts", analyzer.count_forms, source)
    form_counts = run_stage("document_form_counts", _sum_document_rows, row_counts, documents)
    if target in stages:
        return stages[target]

    # 3. Strip accents from each distinct token and stem it. Exclude stop words and numbers.
    tokens, forms = form_counts.tokens, form_counts.forms
    token_stems = run_stage("token_stems", analyzer.stem_tokens, tokens)
    form_stems = run_stage("form_stems", analyzer.stem_forms, tokens, forms, token_stems)
    if target in stages:
        return stages[target]

    # 4. Sum the surface forms that share a stem, and count each stem's documents.
    stem_counts = run_stage("stem_counts", TermStats.from_form_counts, form_counts, form_stems)
    if target in stages:
        return stages[target]

    # 5. Prune the stems by min_df, max_df and max_terms. Those that remain are the terms.
    stats, unpruned_counts, column_stems = stem_counts
    vocabulary = run_stage("vocabulary", _prune_stems, index, stats)
    if target in stages:
        return stages[target]
    counts = run_stage("counts", _select_term_counts, unpruned_counts, column_stems, vocabulary)
    if isinstance(target, str):
        return stages[target]

    # 6. Fit the idf and the norm's pivot. Each count then scores tf × idf / norm.
    fitted = FittedWeighting.fit(target, index.size, vocabulary.df, vocabulary.totals)
    if fitted.needs_pivot:
        fitted = replace(fitted, pivot=index.sum_norms(counts, fitted) / fitted.n)
    return index.apply_weighting(counts, fitted)


def _sum_document_rows(row_counts: FormCounts, documents: Documents) -> FormCounts:
    groups = documents.group_codes
    return row_counts if groups is None else row_counts.sum_groups(groups, len(documents.labels))


def _prune_stems(index: CorpusIndex, stats: TermStats) -> Vocabulary:
    options, nonempty_count = index.options, index.nonempty_document_count
    if not stats.df.any():
        raise build_empty_vocabulary_error(
            options, nonempty_count, index.find_empty_vocabulary_cause()
        )
    return Vocabulary.prune_stems(stats, options, nonempty_count)


def _select_term_counts(counts: CSRMatrix, column_stems: Ints, vocabulary: Vocabulary) -> CSRMatrix:
    term_ids = vocabulary.term_ids.take(column_stems)
    return remap_columns_if_needed(counts, term_ids, len(vocabulary.terms))


class _StageResult[T]:
    """An attribute that `run_pipeline` computes on first access."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, index: CorpusIndex, owner: type) -> T:
        return cast(T, self if index is None else run_pipeline(index, self.name))


# The last options that each reusable result depends on, and whether it depends on the groups too.
_REUSABLE_RESULTS = frozendict(
    source=(Stage.TOKENS, False),
    row_form_counts=(Stage.FORMS, False),
    token_store=(Stage.FORMS, False),
    document_form_counts=(Stage.FORMS, True),
    token_stems=(Stage.STEMS, False),
    form_stems=(Stage.EXCLUSION, False),
    stem_counts=(Stage.EXCLUSION, True),
)


@dataclass(frozen=True, eq=False)
class CorpusIndex:
    """The state of a `Corpus`. Each stage is computed on first access."""

    documents: Documents
    options: Options
    #: The conditions that `Corpus.query` has applied to the rows.
    filters: tuple[str, ...] = ()
    _caches: dict[str, dict[Hashable, Any]] = field(default_factory=dict, repr=False)

    #: The rows that the analyzer reads: the texts, or their tokens.
    source = _StageResult[pa.ChunkedArray]()
    #: Counts by row and surface form, and by document and surface form.
    row_form_counts = _StageResult[FormCounts]()
    document_form_counts = _StageResult[FormCounts]()
    #: The normalized form and stem of each token, and of each surface form.
    token_stems = _StageResult[TokenStems]()
    form_stems = _StageResult[FormStems]()
    #: The stems' statistics, the counts before pruning, and the stem of each count column.
    stem_counts = _StageResult[tuple[TermStats, CSRMatrix, Ints]]()
    vocabulary = _StageResult[Vocabulary]()
    #: Counts by document and term.
    counts = _StageResult[CSRMatrix]()

    @cached_property
    def analyzer(self) -> Analyzer:
        """The analyzer for these options and this kind of document."""
        return create_analyzer(self.options, self.documents.rows.texts.type == STRING_TYPE)

    @property
    def removes_markup(self) -> bool:
        """Whether `clean` is on and applies: it does not to a tokenizer or to lists of tokens."""
        return self.options.clean and self.options.tokenizer is None and self.analyzer.has_text

    @property
    def lengths(self) -> Ints:
        """The token count of each document, including excluded tokens."""
        return self.document_form_counts.lengths

    @property
    def word_index(self) -> CorpusIndex:
        """The index of whole tokens: this one, unless the terms are character n-grams."""
        if self.options.characters is None:
            return self
        options = replace(self.options, characters=None, min_df=1, max_df=1.0, max_terms=None)
        return self.get_or_compute("words", lambda: self.replace_config(self.documents, options))

    @cached_property
    def token_store(self) -> TokenStore:
        """The cache of the rows' tokens in text order. Ordinary counting does not create it."""
        if (word_index := self.word_index) is not self:
            return word_index.token_store
        texts = self.documents.rows.texts
        return TokenStore(self.analyzer, texts, self.source, self.row_form_counts)

    def count_and_store_tokens(self) -> None:
        """Count the rows from a token stream, and store that stream.

        This costs less than counting and then tokenizing most rows again. It does nothing if the
        rows are counted already, may not fit in the store, or have another analyzer.
        """
        texts = self.documents.rows.texts
        can_store = isinstance(self.analyzer, WordAnalyzer) and 4 * texts.nbytes <= MAX_STORE_BYTES
        if can_store and "row_form_counts" not in vars(self):
            stream = read_token_stream(texts, self.options, with_spans=True)
            vars(self)["row_form_counts"] = FormCounts.from_stream(stream, self.options.ngram_sizes)
            self.token_store.append_tokens(np.arange(len(texts)), stream)

    @cached_property
    def unigram_forms(self) -> Ints:
        """The surface form of each token on its own. Empty if `ngrams` excludes unigrams."""
        forms = self.row_form_counts
        return forms.find_unigram_forms(np.ones(len(forms.tokens), np.bool_))

    @cached_property
    def form_postings(self) -> CSRMatrix:
        """Counts by surface form and row."""
        return self.row_form_counts.counts.transpose()

    @property
    def term_stats(self) -> TermStats:
        """The statistics of every stem, before pruning."""
        return self.stem_counts[0]

    @cached_property
    def nonempty_document_count(self) -> int:
        """The number of documents that are not blank."""
        return int(np.count_nonzero(self.document_form_counts.lengths))

    @property
    def size(self) -> CorpusSize:
        """The numbers of documents, nonempty documents and tokens."""
        return CorpusSize(len(self.lengths), self.nonempty_document_count, int(self.lengths.sum()))

    @cached_property
    def form_columns(self) -> Ints:
        """The vocabulary column of each surface form, or -1."""
        return self.vocabulary.term_ids.take(self.form_stems.stem_ids)

    def map_counts(self, term_index: TermIndex) -> CSRMatrix:
        """Return counts by document and the terms of another corpus."""
        counts, columns = self.document_form_counts.counts, term_index.lookup_forms(self.form_stems)
        return remap_columns_if_needed(counts, columns, len(term_index.terms))

    def apply_weighting(self, counts: CSRMatrix, fitted: FittedWeighting) -> Scores:
        """Score `counts`, which have a row for each document."""
        return Scores(counts, self.lengths, self.count_characters, fitted)

    def sum_norms(self, counts: CSRMatrix, fitted: FittedWeighting) -> float:
        """Sum the documents' norms before pivoting. Their mean is the default pivot."""
        norms = self.apply_weighting(counts, fitted.disable_pivot()).raw_norms
        return math.fsum(() if norms is None else norms)

    def find_surface_forms(self, column: int) -> Ints:
        """Return the surface forms that are counted as the term in `column`."""
        return np.flatnonzero(self.form_columns == column)

    def count_characters(self) -> Ints:
        """Return the number of characters in each document."""
        texts = self.documents.rows.texts
        if not self.analyzer.has_text:
            offsets = compute_row_offsets(pc.list_value_length(texts).to_numpy())
            sizes = pc.utf8_length(pc.list_flatten(texts)).fill_null(0).to_numpy()
            row_sizes = reduce_rows(np.add, sizes, offsets)
        else:
            row_sizes = pc.utf8_length(texts).to_numpy()
        groups = self.documents.group_codes
        return row_sizes if groups is None else np.bincount(groups, row_sizes).astype(np.int64)

    def find_empty_vocabulary_cause(self) -> str:
        """Return the name of the option that leaves the vocabulary empty."""
        form_counts = self.document_form_counts
        if not len(forms := form_counts.forms[form_counts.column_sums[0] > 0]):
            option = "stop_words" if self.options.stop_list else "numbers"
            return option if self.options.characters else "ngrams"
        excluded = self.analyzer.mark_excluded_forms(form_counts.tokens, forms)
        return "stop_words" if np.all(excluded.get("stop_words", False)) else "numbers"

    def get_or_compute[T](
        self, key: Hashable, compute: Callable[[], T], cache_name: str = "scores"
    ) -> T:
        """Return the cached result of `compute` for `key`. Each `cache_name` is an LRU cache."""
        cache = self._caches.setdefault(cache_name, {})
        return get_or_compute_lru(cache, key, compute, _MAX_CACHE_ENTRIES)

    def replace_config(self, documents: Documents, options: Options) -> CorpusIndex:
        """Return an index of the same rows with other `documents` or `options`, reusing stages."""
        changed = self.options.find_first_changed_stage(options)
        regrouped = documents.group_codes is not self.documents.group_codes
        stages = {
            name: vars(self)[name]
            for name, (stage, grouped) in _REUSABLE_RESULTS.items()
            if name in vars(self) and stage < changed and not (grouped and regrouped)
        }
        return _build_index(documents, options, self.filters, **stages)

    def select_rows(self, rows: Ints, filters: tuple[str, ...] = ()) -> CorpusIndex:
        """Return the index of `rows`, and record the `filters` that selected them."""
        documents = self._build_documents(self.documents.rows.take(rows))
        stages: dict[str, Any] = {"token_stems": self.token_stems, "form_stems": self.form_stems}
        stages["row_form_counts"] = self.row_form_counts.take_rows(rows)
        if self.options.tokenizer is not None:
            stages["source"] = take_texts(self.source, rows)
        return _build_index(documents, self.options, self.filters + filters, **stages)

    def append_rows(self, rows: Rows) -> CorpusIndex:
        """Return the index with `rows` appended. Only those rows are tokenized."""
        documents = self._build_documents(self.documents.rows.concat_rows(rows))
        source = self.analyzer.prepare_rows(documents.rows.texts[len(self.source) :])
        new_forms = self.analyzer.count_forms(source)
        row_forms, token_indices = self.row_form_counts.append_rows(new_forms)
        stages: dict[str, Any] = {"row_form_counts": row_forms}
        if self.options.tokenizer is not None:
            stages["source"] = pa.chunked_array(self.source.chunks + source.chunks)
        if self.options.stem is not None:
            pairs = zip(self.token_stems, self.analyzer.stem_tokens(new_forms.tokens), strict=True)
            stages["token_stems"] = TokenStems(
                *(pa.concat_arrays(p).take(token_indices) for p in pairs)
            )
        return _build_index(documents, self.options, self.filters, **stages)

    def _build_documents(self, rows: Rows) -> Documents:
        return Documents.from_input(rows, id=self.documents.id, by=self.documents.by)


def get_or_compute_lru[T](
    cache: dict[Any, Any], key: Hashable, compute: Callable[[], T], max_size: int
) -> T:
    """Return `cache[key]`, computing it if absent, and evict the least recently used entries."""
    entry: tuple[T] = cache.pop(key, None) or (compute(),)  # A tuple, as the result may be None.
    cache[key] = entry
    for evicted_key in list(cache)[:-max_size]:
        cache.pop(evicted_key, None)
    return entry[0]


def create_analyzer(options: Options, has_text: bool) -> Analyzer:
    """Choose the analyzer for documents that are strings, or else lists of tokens."""
    cls = WordAnalyzer if has_text and options.tokenizer is None else TokenAnalyzer
    if options.characters is None:
        return cls(options, has_text)
    return CharacterAnalyzer(options, has_text, word_analyzer=cls(options, has_text))


def _build_index(
    documents: Documents, options: Options, filters: tuple[str, ...], **stages: Any
) -> CorpusIndex:
    corpus_index = CorpusIndex(documents, options, filters)
    vars(corpus_index).update(stages)
    return corpus_index


def build_empty_vocabulary_error(options: Options, nonempty_count: int, option: str) -> ValueError:
    """Return the error for an empty vocabulary, naming the `option` that caused it."""
    if nonempty_count:
        return ValueError(
            f"{options.format_option(option)} leaves no terms in these documents. "
            "Change it, or leave it out."
        )
    if options.tokenizer is not None:
        return ValueError(
            f"There is no text to count: {options.format_option('tokenizer')} found no tokens. "
            "It is given lower-case text unless lowercase=False."
        )
    return ValueError(
        "There is no text to count: docs has no document with a word in it. "
        "Check the column that you passed, and any filter on it."
    )
