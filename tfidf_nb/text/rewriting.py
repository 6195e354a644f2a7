"""Rewrite texts so that tokenization keeps what distinguishes two names or near-duplicates."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tfidf_nb.backend import strings
from tfidf_nb.backend.arrays import Bytes, Ints, Mask, compute_row_offsets, split_batches
from tfidf_nb.backend.strings import Strings, match_regex, replace_strings
from tfidf_nb.backend.threads import map_parallel
from tfidf_nb.text.boundaries import find_markup_candidates, pad_rows
from tfidf_nb.text.markup import remove_markup
from tfidf_nb.text.options import Options

#: Each batch compiles the RE2 patterns again, which takes several milliseconds.
_BATCH_BYTES = 1 << 21
#: The delimiters by which `clean` detects a URL or an e-mail address. The groups are kept.
_ADDRESS = r"://|([\w.%+-])@|\b((?i:www))\.|(\.[a-zA-Z]{2,3})/"
#: RE2 prefilters, which select the rows that `_SYMBOL` and `_INITIALS` can change.
_MAY_HAVE_SYMBOL = r"[$%+\p{Sc}←-⇿▲▼⬅-⬇]|[^\0-\x7f\P{Sm}]|\pL#|(^|\s)-\d|[<>] ?\d| [<>] |&#?\w+;"
_MAY_HAVE_INITIALS = r"(^|[^\pL\pN])\pL(\. |[- ])\pL($|[^\pL\pN])"
_SYMBOL = re.compile(
    r"(?=[-#$%+<>\x80-\U0010ffff])"  # This lookahead rejects most positions quickly.
    r"(?:(?P<suffix>(?<=[^\W\d])[+#]+(?!\w))"  # C++ and C# are single words.
    r"|[$%+]|(?<!\S)-(?=\d)|[<>](?= ?\d)|(?<=\w )[<>](?= \w)|[^\0-\x7f\w])"
)
_ARROW = re.compile("[←-⇿▲▼⬅-⬇]")
_SYMBOL_NAMES = frozendict({"#": "SHARP", "-": "MINUS"})
#: The separator between two single letters.
_INITIALS = re.compile(r"[-. ](?<=(?<![\w'’])[^\W\d].)(?:(?<=\.) )?(?=[^\W\d]\b)")


def rewrite_texts(texts: pa.ChunkedArray, options: Options) -> pa.ChunkedArray:
    """Split addresses into words, spell out symbols and join initials, as `options` allow.

    Returns `texts` itself if no row needs a change.
    """
    prefilters = [_ADDRESS]
    prefilters += [_MAY_HAVE_SYMBOL] if options.symbols else []
    prefilters += [_MAY_HAVE_INITIALS] if options.characters else []
    batches = split_batches(compute_row_offsets(pc.binary_length(texts).to_numpy()), _BATCH_BYTES)

    def rewrite_batch(batch: slice) -> Strings | None:
        part = strings.combine_chunks(texts[batch])
        if not len(rows := match_regex(part, "|".join(prefilters)).nonzero()[0]):
            return None
        selected = pc.replace_substring_regex(part.take(rows), _ADDRESS, r"\1\2\3 ")
        return replace_strings(part, rows, _rewrite_segments(_remove_html(selected), options))

    parts = map_parallel("Reading", rewrite_batch, batches)
    if all(part is None for part in parts):
        return texts
    pairs = zip(batches, parts, strict=True)
    return pa.chunked_array(part or strings.combine_chunks(texts[batch]) for batch, part in pairs)


def _remove_html(texts: Strings) -> Strings:
    """Apply `clean_text`, in one pass, to each of `texts` that may have a tag or an entity."""
    text, offsets = strings.get_buffers(texts)
    delimiters = np.flatnonzero((text == ord("<")) | (text == ord("&")))
    if not len(rows := np.unique(offsets.searchsorted(delimiters, "right") - 1)):
        return texts
    text, row_offsets = pad_rows(texts.take(rows))
    text, edits = remove_markup(text, find_markup_candidates(text), row_offsets)
    bounds = edits.map_to_cleaned(row_offsets)
    cleaned = strings.extract_substrings(text, bounds[:-1] + 1, bounds[1:])
    return replace_strings(texts, rows, cleaned)


def _rewrite_segments(texts: Strings, options: Options) -> Strings:
    """Apply `_rewrite_text` to `texts`, by calling it once per distinct segment that may change.

    Segments end at whitespace that no match, with its lookarounds, can span.
    """
    text, offsets = strings.get_buffers(texts)
    is_candidate = _mark_candidates(text, offsets)
    is_boundary = np.append((text <= ord(" ")) & ~is_candidate, True)
    is_boundary[offsets] = True
    boundaries = np.flatnonzero(is_boundary)
    is_selected = np.zeros(len(boundaries), np.bool_)
    is_selected[boundaries.searchsorted(np.flatnonzero(is_candidate), "right") - 1] = True
    # The other segments of a row are merged where they are adjacent.
    is_kept = is_selected | np.roll(is_selected, 1)
    is_kept[boundaries.searchsorted(offsets)] = True
    bounds, selected = boundaries[is_kept], np.flatnonzero(is_selected[is_kept])
    segments = strings.wrap_buffers(text, bounds)
    distinct, ids = strings.factorize_strings(segments.take(selected))
    rewritten = [_rewrite_text(segment, options) for segment in distinct.to_pylist()]
    segments = replace_strings(segments, selected, strings.to_arrow_strings(rewritten).take(ids))
    return strings.join_rows(segments, bounds.searchsorted(offsets), "")


def _mark_candidates(text: Bytes, offsets: Ints) -> Mask:
    """Mark a byte of each match of `_SYMBOL` or `_INITIALS`, and each space that one depends on."""
    is_letter = (text | 0x20) - ord("a") < 26
    is_within_word = np.append(is_letter & np.roll(is_letter, 1), False)
    is_within_word[offsets] = False
    is_initial = (is_letter | (text >= ord("_"))) & ~(is_within_word[:-1] | is_within_word[1:])
    is_candidate = np.roll(is_initial, -1) & (np.roll(is_initial, 1) | np.roll(is_initial, 2))
    is_comparison = (text == ord("<")) | (text == ord(">"))
    is_candidate |= is_comparison | np.roll(is_comparison, 1) | np.roll(is_comparison, -1)
    is_candidate |= (text == ord("-")) & (np.roll(text, -1) - ord("0") < 10)
    for symbol in b"#$%+":
        is_candidate |= text == symbol
    return np.asarray(is_candidate | (text >= 0x80))


def _rewrite_text(text: str, options: Options) -> str:
    if options.symbols:
        text = _SYMBOL.sub(_spell_symbol, text)
    return _INITIALS.sub("", text) if options.characters else text


def _spell_symbol(match: re.Match[str]) -> str:
    """Replace a currency sign, an operator or an arrow by its Unicode name, as one word."""
    first = match[0][0]
    if not (first.isascii() or unicodedata.category(first) in ("Sc", "Sm") or _ARROW.match(first)):
        return match[0]
    symbols = unicodedata.normalize("NFKC", match[0])
    names = "".join(_SYMBOL_NAMES.get(symbol) or unicodedata.name(symbol) for symbol in symbols)
    word = re.sub(r" SIGN|\W", "", names).lower()
    return word if match["suffix"] else f" {word} "
