"""Detect a corpus's function words, such as "the", without being given its language."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from tfidf_nb.backend.arrays import Ints, Mask, compute_row_offsets, reduce_rows
from tfidf_nb.backend.strings import find_indices, to_arrow_strings
from tfidf_nb.corpus.index import CorpusIndex
from tfidf_nb.text.stopwords import list_languages, resolve_stop_words

#: A language's stop list applies if it covers this share of the corpus's tokens.
_MIN_COVERAGE = 0.05
#: A corpus with fewer distinct function words is not prose, so none is skipped.
_MIN_SKIPPED_WORDS = 8
#: English words that the Snowball list omits, though they name no subject: modal and light verbs,
#: conjunctions, prepositions, quantifiers, pronouns, and adverbs of degree, time and stance.
_FILLER_WORDS = """
    can may might must shall cant dont doesnt didnt isnt wont im ive get gets got gotten getting go
    goes going went gone make makes made come comes came say says said seem seems seemed although
    though however since whether unless whereas whilst therefore thus hence otherwise yet either
    neither besides moreover furthermore nevertheless meanwhile instead anyway whatever whenever
    wherever across along among amongst around behind beside beyond despite except inside outside
    like unlike onto per throughout toward towards upon versus via within without etc another every
    many much several less least enough lot lots one ones others whose none anybody anyone anything
    anywhere everybody everyone everything everywhere nobody nothing somebody someone something
    somewhere also just even still already almost always never ever often sometimes usually now ago
    soon away else far well really quite rather pretty somewhat fairly hardly extremely totally
    absolutely actually certainly definitely especially indeed maybe perhaps probably simply highly
    overall please
"""


class SkippedTerms(NamedTuple):
    """The function words that lists of key terms skip."""

    words: list[str]
    #: A mask of the terms that start or end with one of `words`.
    mask: Mask


class _StopWordMatches(NamedTuple):
    """The tokens of every term, as indices into the words of `_load_stop_lists`."""

    is_function_word: Mask
    word_ids: Ints
    term_offsets: Ints


@cache
def _load_stop_lists() -> tuple[list[str], Mask]:
    """Return all built-in stop words, then "" for any other word, and a languages × words mask."""
    stop_lists = [resolve_stop_words(language, clean=True) for language in list_languages()]
    words = [*sorted(frozenset().union(*stop_lists)), ""]
    return words, np.array([[word in stop_list for word in words] for stop_list in stop_lists])


def _match_stop_words(corpus_index: CorpusIndex) -> _StopWordMatches:
    """Select the stop lists of English and of each language that reaches `_MIN_COVERAGE`.

    Coverage excludes a list's two most frequent words; otherwise reviews of dog food would be
    classified as Danish, whose list contains "dog". No list is selected for character n-grams or
    with ``stop_words=[]``.
    """
    vocabulary, options = corpus_index.vocabulary, corpus_index.options
    words, membership = _load_stop_lists()
    if options.characters or options.stop_words == frozenset():
        offsets = np.arange(len(vocabulary.terms) + 1)
        return _StopWordMatches(np.zeros(len(words), np.bool_), np.zeros_like(offsets[1:]), offsets)

    def match_terms() -> _StopWordMatches:
        tokens = pc.split_pattern(pc.utf8_lower(vocabulary.terms), " ")
        sizes = pc.list_value_length(tokens).to_numpy()
        word_ids = find_indices(tokens.flatten(), to_arrow_strings(words)) % len(words)
        counts = np.bincount(word_ids, vocabulary.totals.repeat(sizes), len(words))
        is_selected = membership[list_languages().index("english")]
        while True:
            coverage = np.sort((membership & ~is_selected) * counts)[:, :-2].sum(axis=1)
            if coverage.max() < _MIN_COVERAGE * counts.sum():
                break
            is_selected = is_selected | membership[coverage.argmax()]
        return _StopWordMatches(is_selected & (counts > 0), word_ids, compute_row_offsets(sizes))

    return corpus_index.get_or_compute("function words", match_terms, cache_name="graph")


def mark_function_words(corpus_index: CorpusIndex) -> Mask:
    """Return a mask of the terms that consist only of function words."""
    is_function_word, word_ids, offsets = _match_stop_words(corpus_index)
    return reduce_rows(np.logical_and, is_function_word.take(word_ids), offsets)


def mark_filler_words(corpus_index: CorpusIndex) -> Mask:
    """Return a mask of the tokens in `_FILLER_WORDS`. With ``stop_words=[]`` there are none."""
    words = [] if corpus_index.options.stop_words == frozenset() else _FILLER_WORDS.split()
    forms = pc.utf8_lower(corpus_index.token_stems.normalized_forms)
    return find_indices(forms, to_arrow_strings(words)) >= 0


def find_skipped_terms(corpus_index: CorpusIndex) -> SkippedTerms:
    """Return the function words that `stop_words` leaves in, and the terms that they delimit.

    If `stop_words` contains most of a built-in list, the list's other words were kept on purpose
    and are not skipped.
    """
    is_function_word, word_ids, offsets = _match_stop_words(corpus_index)
    words, membership = _load_stop_lists()
    is_listed = np.array([word in corpus_index.options.stop_list for word in words])
    is_chosen = 2 * (membership & is_listed).sum(axis=1) > membership.sum(axis=1)
    is_skipped = is_function_word & ~is_listed & ~membership[is_chosen].any(axis=0)
    is_skipped &= is_skipped.sum() >= _MIN_SKIPPED_WORDS
    mask = is_skipped[word_ids[offsets[:-1]]] | is_skipped[word_ids[offsets[1:] - 1]]
    return SkippedTerms([words[index] for index in is_skipped.nonzero()[0]], mask)
