"""Arrow's case mapping against Python's."""

import sys
import unicodedata

from tfidf_nb.backend.strings import to_arrow_strings
from tfidf_nb.text.normalization import lowercase_text, normalize_token, normalize_tokens


def test_bulk_lowercase_equals_python_for_every_cased_letter():
    letters = [c for c in map(chr, range(sys.maxunicode + 1)) if c.lower() != c]
    tokens = [token for letter in letters for token in (letter, f"α{letter}", f"{letter}\u0307")]
    tokens = [unicodedata.normalize("NFC", token) for token in tokens]
    for language in (None, "turkish"):
        expected = [lowercase_text(normalize_token(t, language, False), language) for t in tokens]
        assert normalize_tokens(to_arrow_strings(tokens), True, language).to_pylist() == expected
