"""The fast paths for markup against the regular expressions that define it."""

import math
import random

import numpy as np
import pytest

from tfidf_nb.backend.strings import to_arrow_strings
from tfidf_nb.text import boundaries, markup, markup_rules

FRAGMENTS = {
    "tags": """< </ > /> / = " ' <a <A <b> </b> <a> </a> <p <br <li> <rt> <nav> <o:p> <Div <h7 <sup>
        <script> </script> <!-- --> <?xml x=y href="a>b" x='' hidden style= STYLE="display:none"
        visibility:hidden data-x checked 1 word &amp; http://a <blockquote>""",
    "entities": """& &amp; &AMP; &Amp; amp; ; # #39; #039; #x27; #X2f; #128512; #0; #1; lt; nGt;
        nbsp; eacute; nosuch; a 1 é""",
    "urls": """http HTTPS ftp s :// : / www. WWW. ww. a. .com .co .ly .COM .. . - _ , & &lt; &quot;
        &nbsp; ( ) [ ] é 猫 m 1 word \x1b[4m example.com/ example.org""",
    "emails": "@ @ . .. - _ + % a ab a1 1 é mailto: MAILTO: a@b.co .org <b> " + "x" * 61,
    "emphasis": "_ _ __ _a b_ a 1 # $ @ , é « — 猫 \0 _x000D_ _x0000_ _x0 \xad <b>",
}
FRAGMENTS[
    "attributes"
] = """<b~x="a"> <b~x=" <i~style="top:0"> <i~style="display:none"> </b> </i> "> "
    <b~style=' '> =" ~y=" ~hidden=" until-found display:none <!-- --> <!doctype~ < &amp; word"""
FRAGMENTS["nesting"] = "<a> </a> <a> </a> <b> </b> <li> </li> <ul> </ul> <nav> <rt> </rt> <p> word"
FRAGMENTS["mixed"] = " ".join(FRAGMENTS.values())


def clean_rows(rows):
    text, row_offsets = boundaries.pad_rows(to_arrow_strings(rows))
    candidates = boundaries.find_markup_candidates(text)
    cleaned, edits = markup.remove_markup(text, candidates, row_offsets)
    return cleaned.tobytes(), np.concatenate(edits).tolist()


@pytest.mark.parametrize("kind", FRAGMENTS)
@pytest.mark.parametrize("backend", ["numpy", "compiled"])
def test_fast_path_matches_regular_expressions(use_backend, monkeypatch, backend, kind):
    generator = random.Random(0)
    parts = [part.replace("~", " ") for part in FRAGMENTS[kind].split()] + [*"   \n", "\r\n"]
    edit_count = 0
    for _ in range(100):
        rows = ["".join(generator.choices(parts, k=generator.randrange(16))) for _ in range(12)]
        use_backend("numpy")
        monkeypatch.setattr(markup, "MIN_ARROW_CANDIDATES", math.inf)
        expected = clean_rows(rows)
        use_backend(backend)
        monkeypatch.setattr(markup, "MIN_ARROW_CANDIDATES", 0)
        assert clean_rows(rows) == expected, rows
        edit_count += len(expected[1]) // 3
    assert edit_count > 60


def test_common_markup_uses_no_regular_expression(use_backend, monkeypatch):
    use_backend("compiled")
    monkeypatch.setattr(markup_rules, "_RULES", {})
    text = (
        "<p class=x><a href='/' style=\"top:0\">Q&amp;A</a><br />it&#39;s _so_ <input> a@b.org "
        "https://t.co/a?b=1&c=2 www.example.com bit.ly/x</p>"
    )
    assert clean_rows([text])[0].strip(b"\0").split() == [b"Q&A", b"it's", b"so", b"<input>"]


@pytest.mark.usefixtures("each_backend")
def test_tag_that_starts_inside_a_comment_does_not_hide_later_markup(monkeypatch):
    monkeypatch.setattr(markup, "MIN_ARROW_CANDIDATES", 0)
    assert clean_rows(['<!-- <a x="--> &eacute; ">'])[0].strip(b"\0").decode() == ' é ">'
