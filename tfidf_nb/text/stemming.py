"""Map surface forms to stems: exclude forms, strip accents, and apply the stemmer.

A stem identifies a term. Surface forms with the same stem are counted as one term.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import Stemmer

from tfidf_nb.backend import progress
from tfidf_nb.backend.arrays import Ints, Mask
from tfidf_nb.backend.sorting import sort_unique
from tfidf_nb.backend.strings import Strings, get_buffers, to_arrow_strings
from tfidf_nb.text.ngrams import join_forms
from tfidf_nb.text.normalization import strip_accents
from tfidf_nb.text.options import Options
from tfidf_nb.validation import format_value

_STEM_BATCH = 50_000


class TokenStems(NamedTuple):
    """Each token's normalized form, after any accent stripping, and its stem."""

    normalized_forms: Strings
    #: The same object as the normalized forms if there is no stemmer.
    stems: Strings


class FormStems(NamedTuple):
    """The sorted normalized forms and stems of the surface forms that are not excluded."""

    normalized_forms: Strings
    stems: Strings
    #: For each surface form, the index of its normalized form and of its stem, or -1.
    normalized_ids: Ints
    stem_ids: Ints
    #: Whether the stems equal the included surface forms, in the same order.
    is_identity: bool


def _call_stemmer(stem: Callable[[str], str], token: str) -> str:
    if not isinstance(result := stem(token), str):
        raise TypeError(
            f"stem must return a string, but for {format_value(token)} it returned "
            f"{format_value(result)}."
        )
    return result


def compute_token_stems(tokens: Strings, options: Options) -> TokenStems:
    """Strip accents, then stem, so that a token has the same stem with or without accents."""
    normalized = strip_accents(tokens, options.clean) if options.strip_accents else tokens
    if options.stem is None:
        return TokenStems(normalized, normalized)
    stems = []
    for start in progress.track_progress("Stemming", range(0, len(tokens) + 1, _STEM_BATCH)):
        batch = normalized[start : start + _STEM_BATCH].to_pylist()
        if isinstance(options.stem, str):
            stems.append(to_arrow_strings(Stemmer.Stemmer(options.stem, 0).stemWords(batch)))
        else:
            stems.append(to_arrow_strings([_call_stemmer(options.stem, token) for token in batch]))
    return TokenStems(normalized, pa.concat_arrays(stems))


def find_form_stems(
    tokens: Strings, token_stems: TokenStems, forms: Ints, exclusion_masks: list[Mask]
) -> FormStems:
    """Return the normalized form and stem of each form that no exclusion mask selects."""
    form_count = len(forms)
    included = np.arange(form_count, dtype=np.int32)
    if exclusion_masks:
        included = included.compress(~np.logical_or.reduce(exclusion_masks))
        forms = forms.take(included, axis=0)

    def expand_ids(ids: Ints) -> Ints:
        if len(included) == form_count:
            return ids
        all_ids = np.full(form_count, -1, np.int32)
        all_ids[included] = ids
        return all_ids

    normalized = join_forms(token_stems.normalized_forms, forms)
    ids = np.arange(len(forms), dtype=np.int32)
    # Forms are in the order of their strings unless a token contains a byte up to 0x20.
    has_separator = forms.shape[1] > 1 and get_buffers(tokens)[0].min(initial=255) <= ord(" ")
    is_identity = token_stems.normalized_forms is tokens and not has_separator
    if not is_identity:
        normalized, ids = sort_unique(normalized)
    normalized_ids = expand_ids(ids)
    if token_stems.stems is token_stems.normalized_forms:
        return FormStems(normalized, normalized, normalized_ids, normalized_ids, is_identity)
    stems, ids = sort_unique(join_forms(token_stems.stems, forms))
    return FormStems(normalized, stems, normalized_ids, expand_ids(ids), False)
