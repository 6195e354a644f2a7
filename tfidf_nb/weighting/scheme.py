"""`Weighting`: a choice of formulas."""

import math
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Any

from tfidf_nb import validation
from tfidf_nb.validation import format_value
from tfidf_nb.weighting.formulas import IDF, NORM, TF

_SMART_TF = frozendict(n="raw", l="log", a="augmented", b="binary", L="log_average")
_SMART_IDF = frozendict(n=None, t="plain", p="probabilistic")
_SMART_NORM = frozendict(n=None, c="l2", u="pivoted_unique", b="characters")
_SMART_CODES = frozenset(map("".join, product(_SMART_TF, _SMART_IDF, _SMART_NORM)))


@dataclass(frozen=True, kw_only=True)
class Weighting:
    """How counts become scores: tfidf = tf × idf / norm. The defaults are the textbook's.

    Parameters
    ----------
    tf : str
        How a count becomes a term frequency: "relative", "raw", "binary", "log", "log_average",
        "augmented", "sqrt" or "bm25".
    idf : str or None
        How rarity is measured: "plain", "smooth", "probabilistic", "bm25", "c-tfidf", or None
        for 1.
    norm : str or None
        What a document's scores are divided by: "l1", "l2", "pivoted", "pivoted_unique",
        "characters", or None for 1.
    base : float
        The base of every logarithm.
    length : "words" or "terms"
        What a document's length counts: all its words, or only the terms that are kept.
    count_blanks : bool
        Whether blank documents count in N and in the mean length.
    k1 : float
        For tf="bm25": the higher it is, the more slowly the tf saturates as the count grows.
    b : float
        For tf="bm25": how far to correct for a document's length, from 0 to 1.
    slope : float
        For the pivoted norms: the weight of the document's own norm, from 0 to 1.
    pivot : float, optional
        For the pivoted norms: the norm that pivoting leaves unchanged. By default the mean.

    Examples
    --------
    >>> tn.inverse_document_frequency(tn.datasets.fox(), "fox", weighting=tn.Weighting(base=10))
      term  df      idf
    0  fox   4  0.09691
    """

    tf: str = "relative"
    idf: str | None = "plain"
    norm: str | None = None
    base: float = math.e
    length: str = "words"
    count_blanks: bool = False
    k1: float = 1.2
    b: float = 0.75
    slope: float = 0.25
    pivot: float | None = None

    def __post_init__(self) -> None:
        validation.validate_choice("tf", self.tf, TF)
        validation.validate_choice("idf", self.idf, IDF)
        validation.validate_choice("norm", self.norm, [*NORM, None])
        validation.validate_choice("length", self.length, ["words", "terms"])
        validation.validate_bool("count_blanks", self.count_blanks)
        if validation.validate_number("base", self.base, 1) == 1:
            raise ValueError("base=1 has no logarithm. Use a base above 1, such as 2 or 10.")
        validation.validate_number("k1", self.k1, 0)
        validation.validate_number("b", self.b, 0, 1)
        validation.validate_number("slope", self.slope, 0, 1)
        if self.pivot is not None:
            validation.validate_number("pivot", self.pivot, 0)

    @classmethod
    def smart(cls, letters: str, **settings: Any) -> Weighting:
        """Make a weighting from the SMART letters of Manning, Raghavan and Schütze.

        Logarithms are to base 10, as in their book, unless `base` is among the settings.

        Parameters
        ----------
        letters : str
            Three letters, such as "ltc": one each for the tf, the idf and the norm.
        **settings : keywords
            Any other arguments of `Weighting`, such as `base=2`.

        Examples
        --------
        >>> tn.Weighting.smart("ltc")
        Weighting(tf='log', norm='l2', base=10)
        """
        if not isinstance(letters, str) or letters not in _SMART_CODES:
            raise (ValueError if isinstance(letters, str) else TypeError)(
                f"letters={format_value(letters)} must be three letters, such as 'ltc': one for tf "
                f"({' '.join(_SMART_TF)}), one for idf ({' '.join(_SMART_IDF)}) and one for the "
                f"norm ({' '.join(_SMART_NORM)})."
            )
        tf, idf, norm = _SMART_TF[letters[0]], _SMART_IDF[letters[1]], _SMART_NORM[letters[2]]
        return replace(cls(tf=tf, idf=idf, norm=norm, base=10), **settings)

    def __getstate__(self) -> dict[str, Any]:
        return {"format": validation.PICKLE_FORMAT_VERSION, **vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        validation.pop_format_version(state, "Weighting")
        vars(self).update(state)

    def __repr__(self) -> str:
        defaults = {field.name: field.default for field in fields(self)}
        changed = [name for name in defaults if getattr(self, name) != defaults[name]]
        arguments = (f"{name}={format_value(getattr(self, name))}" for name in changed)
        return f"Weighting({', '.join(arguments)})"


#: Other libraries count only the terms that they keep, and count blank documents.
_LIBRARY_DEFAULTS = Weighting(length="terms", count_blanks=True)
NAMED_WEIGHTINGS = frozendict(
    {
        "textbook": Weighting(),
        "sklearn": replace(_LIBRARY_DEFAULTS, tf="raw", idf="smooth", norm="l2"),
        "sublinear": replace(_LIBRARY_DEFAULTS, tf="log", idf="smooth", norm="l2"),
        "gensim": replace(_LIBRARY_DEFAULTS, tf="raw", norm="l2", base=2),
        "bm25": replace(_LIBRARY_DEFAULTS, tf="bm25", idf="bm25"),
        "c-tfidf": replace(_LIBRARY_DEFAULTS, idf="c-tfidf"),
    }
)


def resolve_weighting(weighting: str | Weighting) -> Weighting:
    """Return `weighting` itself, or the predefined weighting that it names."""
    if isinstance(weighting, Weighting):
        return weighting
    suffix = ", or a tn.Weighting, such as tn.Weighting(base=10)"
    validation.validate_choice("weighting", weighting, NAMED_WEIGHTINGS, suffix)
    return NAMED_WEIGHTINGS[weighting]


def get_weighting_name(weighting: Weighting) -> str:
    """Return the key of `weighting` in `NAMED_WEIGHTINGS`, or else its repr."""
    names = (name for name, named in NAMED_WEIGHTINGS.items() if named == weighting)
    return next(names, repr(weighting))
