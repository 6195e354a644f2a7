"""Count the occurrences that a phrase misses because of punctuation or a row boundary."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tfidf_nb.backend.strings import combine_chunks, join_rows
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.corpus.lookup import Term
from tfidf_nb.corpus.occurrences import Occurrences, find_occurrences, map_occurrences, read_gaps
from tfidf_nb.corpus.patterns import compile_phrases
from tfidf_nb.corpus.phrase_counts import count_phrases, find_candidate_rows
from tfidf_nb.documents.documents import Documents
from tfidf_nb.documents.table import Rows, take_texts
from tfidf_nb.text.analyzer import WordAnalyzer
from tfidf_nb.text.parsing import Phrase


class NearMatches(NamedTuple):
    """The occurrences of a term's tokens that are not counted as the term."""

    #: The count of each form with other punctuation.
    form_counts: Counter[str]
    #: The number that span consecutive rows of one document.
    cross_row_count: int


def find_near_matches(corpus_index: CorpusIndex, term: Term) -> NearMatches:
    """Return the near matches of `term`. Only multi-token terms in text have any."""
    phrases = term.phrases
    if not isinstance(corpus_index.analyzer, WordAnalyzer):
        phrases = ()
    elif term.column >= 0:
        tokens = tuple(term.label.split(" "))
        phrases = (Phrase(term.label, tokens, ("",) * len(tokens)),)
    if not any(len(phrase.tokens) > 1 and not phrase.is_unspaced for phrase in phrases):
        return NearMatches(Counter(), 0)

    def count_matches() -> NearMatches:
        form_counts = _count_other_forms(corpus_index, phrases)
        return NearMatches(form_counts, _count_across_rows(corpus_index, phrases))

    return corpus_index.get_or_compute(phrases, count_matches, "near_matches")


def _count_other_forms(corpus_index: CorpusIndex, phrases: tuple[Phrase, ...]) -> Counter[str]:
    pattern = compile_phrases(corpus_index, phrases)
    relaxed = replace(pattern, phrases=tuple(p._replace(marks=None) for p in phrases))

    def count_block(occurrences: Occurrences) -> Counter[str]:
        stream, forms = occurrences.stream, Counter[str]()
        is_missed = ~np.isin(occurrences.first, find_occurrences(stream, pattern).first)
        for index, (_, tokens, *_) in enumerate(phrases):
            first = occurrences.first[is_missed & (occurrences.terms == index)]
            gaps = [read_gaps(corpus_index, stream, first + i) for i in range(1, len(tokens))]
            for row in zip(*(column.to_pylist() for column in gaps), strict=True):
                form = "".join(map(str.__add__, tokens, [*row, ""], strict=True))
                forms[" ".join(form.split())] += 1
        return forms

    return sum(map_occurrences(count_block, relaxed, find_candidate_rows(pattern), 0), Counter())


def _count_across_rows(corpus_index: CorpusIndex, phrases: tuple[Phrase, ...]) -> int:
    """Return the count that `phrases` gain if each document's rows are joined by line breaks."""
    if (groups := corpus_index.documents.group_codes) is None:
        return 0
    pattern = compile_phrases(corpus_index, phrases)
    token_ids = np.concatenate([ids for phrase_ids in pattern.token_ids for ids in phrase_ids])
    has_token = np.zeros(len(groups), np.bool_)
    has_token[find_candidate_rows(replace(pattern, token_ids=[[token_ids]]))] = True
    # Only runs of consecutive rows that each contain one of the tokens need to be joined.
    order = groups.argsort(kind="stable")
    is_linked = has_token[order[:-1]] & has_token[order[1:]] & (np.diff(groups[order]) == 0)
    continues_run = np.append(False, is_linked)
    is_in_run = continues_run | np.append(is_linked, False)
    if not len(rows := order[is_in_run]):
        return 0
    offsets = np.append(np.flatnonzero(~continues_run[is_in_run]), len(rows))
    texts = join_rows(combine_chunks(take_texts(corpus_index.source, rows)), offsets, "\n")
    joined_rows = Rows(pa.chunked_array([texts]), pd.DataFrame(index=pd.RangeIndex(len(texts))))
    joined = CorpusIndex(Documents.from_input(joined_rows), replace(corpus_index.options, ngrams=1))
    match_rows, counts, _ = count_phrases(corpus_index, phrases)
    gain = count_phrases(joined, phrases).counts.sum() - counts[np.isin(match_rows, rows)].sum()
    return max(int(gain), 0)
