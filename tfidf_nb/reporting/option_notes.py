"""Describe the corpus options in prose, for a report's method section."""

from collections.abc import Iterator

from tfidf_nb.text.options import Options
from tfidf_nb.text.stopwords import list_languages, stop_words
from tfidf_nb.validation import format_count


class StopWordSummary:
    """The `stop_words` option as a difference from a built-in list, if that is shorter."""

    def __init__(self, option: str | frozenset[str] | None) -> None:
        words = stop_words(option) if isinstance(option, str) else option or frozenset()
        nearest = min(list_languages(), key=lambda name: len(stop_words(name) ^ words))
        self.language = nearest if len(stop_words(nearest) ^ words) < len(words) else None
        builtin = stop_words(nearest) if self.language else frozenset()
        self.added, self.removed = sorted(words - builtin), sorted(builtin - words)
        #: The words of the built-in list that remain stop words.
        self.builtin = sorted(builtin & words)


def describe_options(options: Options) -> Iterator[str]:
    """Yield a sentence for each option that changes what a term is, except `stop_words`."""
    if options.tokenizer is not None:
        yield "The text was cut into words by a rule made for this analysis."
    elif not options.clean:
        yield "Web addresses and HTML tags were counted as words."
    if options.symbols:
        yield "Hashtags, mentions and emoji count as words."
    if not options.lowercase:
        yield "A word with a capital letter is counted apart from the same word without one."
    if options.strip_accents:
        yield "Accents are ignored."
    if options.language:
        yield f"Words follow the spelling rules of {options.language.title()}."
    if not options.numbers:
        yield "Numbers are left out."
    if options.stem is not None:
        yield "Forms of a word, such as its singular and plural, count as one term."
    if options.characters:
        yield f"A term is a run of {_format_range(options.characters)} characters within a word."
    elif options.ngrams != 1:
        yield f"A term is a run of {_format_range(options.ngrams)} words."
    for name, comparison in (("min_df", "fewer"), ("max_df", "more")):
        limit = options.get_nondefault_values().get(name)
        if isinstance(limit, int):
            yield f"Terms in {comparison} than {format_count(limit, 'document')} are left out."
        elif limit is not None:
            yield f"Terms in {comparison} than {100 * limit:g}% of the documents are left out."
    if options.max_terms is not None:
        yield f"Only the {options.max_terms:,} commonest terms are kept."


def _format_range(sizes: int | tuple[int, int]) -> str:
    return " to ".join(map(str, dict.fromkeys(sizes))) if isinstance(sizes, tuple) else str(sizes)
