"""Resolve a query term against a corpus, or explain why it cannot be counted."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tfidf_nb import validation
from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Ints, mark_run_starts
from tfidf_nb.backend.strings import find_sorted_index, to_arrow_strings
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.patterns import Pattern, compile_phrases
from tfidf_nb.corpus.phrase_counts import count_phrases, find_candidate_rows
from tfidf_nb.documents.grouping import ensure_list
from tfidf_nb.text.analyzer import Analyzer, WordAnalyzer
from tfidf_nb.text.options import Options
from tfidf_nb.text.parsing import Phrase, UncountableTermError
from tfidf_nb.text.short_texts import read_queries
from tfidf_nb.text.token_stream import count_tokens
from tfidf_nb.text.vocabulary import Vocabulary, compute_df_limits
from tfidf_nb.validation import format_count, format_value

_MAX_SUGGESTION_CANDIDATES = 3000


class Term(NamedTuple):
    """A resolved query term: a vocabulary term, or phrases that are counted as one term."""

    label: str
    #: Its index in the vocabulary, or -1.
    column: int = -1
    #: Why it cannot be counted, if an option is the cause.
    exclusion_reason: str | None = None
    #: Its document frequency and its total count.
    df: int = 0
    total_count: int = 0
    #: What to count, if it has no column.
    phrases: tuple[Phrase, ...] = ()
    #: The normalized forms that a wildcard or a dictionary matched, by descending count.
    form_counts: tuple[tuple[str, int], ...] = ()
    #: The stop words and excluded numbers that match one of its wildcards.
    excluded_tokens: tuple[str, ...] = ()


class Frequencies(NamedTuple):
    """The frequencies of phrases that are counted as one term."""

    df: int
    form_counts: Counter[str]
    #: The stop words and excluded numbers that match one of their wildcards.
    excluded_tokens: frozenset[str]

    def add_frequencies(self, other: Frequencies) -> Frequencies:
        """Return the sum with the frequencies in `other` documents."""
        df, counts, excluded = other
        return Frequencies(self.df + df, self.form_counts + counts, self.excluded_tokens | excluded)


#: A query term: a string, or a dictionary's name and its entries.
type QueryTerm = str | tuple[str, tuple[str, ...]]


def validate_terms(terms: Any, argument: str = "terms") -> list[QueryTerm]:
    """Validate `terms`, which is a term, a list of terms or a mapping, and return a list."""

    def validate_text(value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | np.integer):
            raise TypeError(
                f"{argument}={format_value(value)} must be a word or a phrase, such as 'fox'."
            )
        return strings.replace_surrogates(str(value))

    query_terms: list[QueryTerm] = []
    for item in [terms] if isinstance(terms, Mapping) else ensure_list(terms):
        if not isinstance(item, Mapping):
            query_terms.append(validate_text(item))
            continue
        for name, entries in item.items():
            if isinstance(entries, Mapping | Number):
                raise TypeError(
                    f"{argument}= maps {format_value(name)} to {format_value(entries)}, not to a "
                    f"list of words. Give a list or, to count the keys, pass list({argument})."
                )
            if not (texts := tuple(map(validate_text, ensure_list(entries)))):
                raise ValueError(
                    f"{argument}= has no words for {format_value(name)}. List at least one."
                )
            query_terms.append((validate_text(name), texts))
    return query_terms


def parse_query_term(query: QueryTerm, analyzer: Analyzer) -> tuple[Phrase, ...]:
    """Parse `query`. Raise `UncountableTermError` if an option drops or excludes any part of it."""
    texts = [query] if isinstance(query, str) else query[1]
    phrases = dict.fromkeys(phrase for text in texts for phrase in analyzer.parse_query_term(text))
    for phrase in phrases:
        tokens, option, options = to_arrow_strings(phrase.tokens), None, analyzer.options
        if len(tokens) == 1 and phrase.is_literal:
            masks = analyzer.mark_excluded_forms(tokens, np.zeros((1, 1), np.int32))
            option = next((option for option, mask in masks.items() if mask[0]), None)
        elif options.stop_list:
            text = " ".join(analyzer.lowercase_tokens(tokens).to_pylist())
            option = "stop_words" if text in analyzer.stop_words.to_pylist() else None
        if option:
            kind = "a stop word" if option == "stop_words" else "a number"
            raise UncountableTermError(
                f"{format_value(phrase.label)} is {kind}, which {options.format_option(option)} "
                f"hides. Change {option} to count it.",
                phrase.label,
            )
    return tuple(phrases)


def count_phrase_frequencies(corpus_index: CorpusIndex, phrases: tuple[Phrase, ...]) -> Frequencies:
    """Count `phrases` as one term in the whole corpus."""
    rows, _, form_counts = count_phrases(corpus_index, phrases)
    df = len(pd.unique(corpus_index.documents.map_rows_to_documents(rows)))
    return Frequencies(df, form_counts, _find_excluded_matches(corpus_index, phrases))


def _find_excluded_matches(
    corpus_index: CorpusIndex, phrases: tuple[Phrase, ...]
) -> frozenset[str]:
    """Return the stop words and excluded numbers that match a lone wildcard in `phrases`."""
    wildcards = tuple(p for p in phrases if len(p.tokens) == 1 and "*" in p.tokens[0])
    if not wildcards or (corpus_index.options.numbers and not corpus_index.options.stop_list):
        return frozenset()
    all_ids, included_ids = (
        np.hstack(compile_phrases(corpus_index, wildcards, include_excluded=flag).token_ids)
        for flag in (True, False)
    )
    excluded = corpus_index.row_form_counts.tokens.take(np.setdiff1d(all_ids, included_ids))
    return frozenset(excluded.to_pylist())


def compile_term(corpus_index: CorpusIndex, term: Term) -> Pattern:
    """Return the pattern that matches the occurrences of `term`."""
    if not term.phrases:
        return Pattern(corpus_index, np.array([term.column]))
    pattern = compile_phrases(corpus_index, term.phrases)
    if not corpus_index.options.characters:
        return pattern
    # These phrases match character n-grams, which are vocabulary terms and not tokens.
    is_match = pattern.build_token_mask(*(token_ids[0] for token_ids in pattern.token_ids))
    return Pattern(corpus_index, corpus_index.form_columns[is_match])


def get_vocabulary_term(vocabulary: Vocabulary, column: int) -> Term:
    """Return the vocabulary term at index `column`."""
    df, total = int(vocabulary.df[column]), int(vocabulary.totals[column])
    return Term(vocabulary.terms[column].as_py(), column, df=df, total_count=total)


def resolve_term(
    query: QueryTerm,
    vocabulary: Vocabulary,
    analyzer: Analyzer,
    count_frequencies: Callable[[tuple[Phrase, ...]], Frequencies],
) -> Term:
    """Look up `query` in `vocabulary` or, if it is absent, count it by `count_frequencies`."""
    # A label from a result table always resolves to its term, however it would be parsed.
    if isinstance(query, str) and (column := find_sorted_index(vocabulary.terms, query)) >= 0:
        return get_vocabulary_term(vocabulary, column)
    try:
        phrases = parse_query_term(query, analyzer)
    except UncountableTermError as error:
        label = query[0] if isinstance(query, tuple) else error.label or query
        return Term(label, exclusion_reason=str(error))
    label = phrases[0].label if isinstance(query, str) else query[0]
    for phrase in phrases if isinstance(query, str) else ():
        stem = " ".join(analyzer.stem_tokens(to_arrow_strings(phrase.tokens)).stems.to_pylist())
        if not phrase.is_literal or (index := find_sorted_index(vocabulary.stats.stems, stem)) < 0:
            continue
        if (column := int(vocabulary.term_ids[index])) >= 0:
            return get_vocabulary_term(vocabulary, column)
        if len(phrase.tokens) == 1 and (df := int(vocabulary.stats.df[index])):
            reason = _explain_pruning(vocabulary, analyzer.options, label, df)
            return Term(label, exclusion_reason=reason)
    df, counts, excluded = count_frequencies(phrases)
    if excluded and not df:
        option = "stop_words" if any(map(str.isalpha, min(excluded))) else "numbers"
        reason = (
            f"{format_value(label)} fits only {validation.format_values(sorted(excluded), 4)}, "
            f"which {analyzer.options.format_option(option)} hides. Change {option} to count it."
        )
        return Term(label, exclusion_reason=reason)
    forms = tuple(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
    if isinstance(query, str) and "*" not in label and (len(forms) == 1 or phrases[0].is_unspaced):
        forms = ()
    return Term(label, -1, None, df, counts.total(), phrases, forms, tuple(sorted(excluded)))


def _explain_pruning(vocabulary: Vocabulary, options: Options, label: str, df: int) -> str:
    min_df, max_df = compute_df_limits(options, vocabulary.document_count)
    option, cause = "min_df" if df < min_df else "max_df", f"is in {format_count(df, 'document')}"
    if min_df <= df <= max_df:
        option, cause = "max_terms", "is not among the commonest terms"
    verb = "Lower" if option == "min_df" else "Raise"
    return (
        f"{format_value(label)} {cause}, so {options.format_option(option)} hides it. {verb} "
        f"{option} to count it."
    )


def _resolve_in_corpus(corpus_index: CorpusIndex, query: QueryTerm) -> Term:
    count_frequencies = partial(count_phrase_frequencies, corpus_index)
    return resolve_term(query, corpus_index.vocabulary, corpus_index.analyzer, count_frequencies)


def look_up_term(corpus_index: CorpusIndex, term: Any, argument: str = "term") -> Term:
    """Resolve `term`: a word, a phrase, a wildcard, or a mapping with one key."""
    return _resolve_in_corpus(corpus_index, _validate_single_term(term, argument))


def locate_term(corpus_index: CorpusIndex, term: Any) -> tuple[Pattern, Ints]:
    """Return the pattern of `term` and the rows that may contain it, without reading any text."""

    def count_words(phrases: tuple[Phrase, ...]) -> Frequencies:
        if any(len(phrase.tokens) > 1 for phrase in phrases):
            return Frequencies(0, Counter(), frozenset())
        return count_phrase_frequencies(corpus_index, phrases)

    query = _validate_single_term(term, "term")
    resolved = resolve_term(query, corpus_index.vocabulary, corpus_index.analyzer, count_words)
    pattern = compile_term(corpus_index, *deduplicate_terms([resolved]))
    if pattern.phrases:
        return pattern, find_candidate_rows(pattern)
    return pattern, find_term_rows(corpus_index, resolved)


def _validate_single_term(term: Any, argument: str) -> QueryTerm:
    queries = validate_terms(term if isinstance(term, Mapping) else [term], argument)
    if len(queries) != 1:
        raise ValueError(
            f"{argument}={format_value(term)} names {format_count(len(queries), 'term')}. Give "
            f"one, as in {{'religion': ['god', 'faith*']}}."
        )
    return queries[0]


def look_up_terms(corpus_index: CorpusIndex, terms: Any) -> list[Term]:
    """Resolve `terms` in order. Raise ValueError if an option excludes one."""
    return deduplicate_terms([_resolve_in_corpus(corpus_index, t) for t in validate_terms(terms)])


def look_up_required_terms(corpus_index: CorpusIndex, terms: Any) -> list[Term]:
    """Resolve `terms` like `look_up_terms`, and raise ValueError if it is empty."""
    if not (resolved := look_up_terms(corpus_index, terms)):
        raise ValueError(f"terms={format_value(terms)} is empty. Name at least one term.")
    return resolved


def deduplicate_terms(terms: list[Term]) -> list[Term]:
    """Deduplicate `terms`. Raise ValueError for an excluded term or an ambiguous label."""
    by_label: dict[str, Term] = {}
    for term in terms:
        if term.exclusion_reason:
            raise ValueError(term.exclusion_reason)
        other = by_label.setdefault(term.label, term)
        if (other.df, other.total_count) != (term.df, term.total_count):
            raise ValueError(
                f"terms= has two different terms called {format_value(term.label)}. Rename the "
                "one that is a dictionary's key."
            )
    return list(by_label.values())


def find_term_rows(corpus_index: CorpusIndex, term: Term) -> Ints:
    """Return the rows that contain `term`, ascending."""
    if term.phrases:
        return count_phrases(corpus_index, term.phrases).rows
    if term.column < 0:
        return np.zeros(0, np.int64)
    counts = corpus_index.row_form_counts.counts
    entries = counts.find_column_entries(corpus_index.find_surface_forms(term.column))
    rows = counts.find_entry_rows(entries)
    return rows.compress(mark_run_starts(rows))


def explain_cleaned_term(corpus_index: CorpusIndex, label: str) -> str | None:
    """Return an explanation if `clean=True` is why the term `label` is in no document."""
    options, texts = corpus_index.options, corpus_index.documents.rows.texts
    if not corpus_index.removes_markup or options.characters:
        return None
    raw_options = replace(options, clean=False)
    tokens = read_queries(WordAnalyzer(raw_options), [label])
    if len(tokens.ids) != 1:
        return None
    token = tokens.vocabulary[0].as_py()
    texts = texts.filter(pc.match_substring(texts, token, ignore_case=True))

    def contains_token(options: Options) -> bool:
        return find_sorted_index(count_tokens(texts, options)[0], token) >= 0

    if not len(texts) or contains_token(options) or not contains_token(raw_options):
        return None
    return (
        f"{format_value(label)} is found only in markup, such as HTML or a link, or in words that "
        "run together. clean=True reads those as a person would. Use clean=False to count it."
    )


def suggest_spellings(corpus_index: CorpusIndex, label: str) -> str:
    """Return " Did you mean …?" with the terms whose spelling is close to `label`."""
    terms, totals = corpus_index.vocabulary.terms, corpus_index.vocabulary.totals
    sizes = pc.binary_length(terms).to_numpy()
    is_candidate = abs(sizes - len(label.encode())) <= 3
    if np.count_nonzero(is_candidate) > _MAX_SUGGESTION_CANDIDATES:
        # A typing error rarely affects both ends of a word.
        has_prefix, has_suffix = pc.starts_with(terms, label[:2]), pc.ends_with(terms, label[-3:])
        is_candidate &= strings.to_numpy_mask(pc.or_(has_prefix, has_suffix))
    columns = is_candidate.nonzero()[0]
    columns = columns[np.argsort(-totals[columns], kind="stable")[:_MAX_SUGGESTION_CANDIDATES]]
    return validation.format_suggestion(label, terms.take(columns).to_pylist())
