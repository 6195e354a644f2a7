import pytest
from fontTools.subset import Subsetter
from fontTools.ttLib import TTCollection, TTFont
from matplotlib.font_manager import findfont, fontManager

import tfidf_nb as tn
from tests.plot.reading import get_texts, render_texts
from tfidf_nb.plot import fonts


def test_long_label_keeps_start_and_end():
    ax = tn.plot.term({f"{'a' * 70}_{n}.txt": word for n, word in enumerate("ab")}, "a")
    assert get_texts(ax.get_yticklabels()) == [f"{'a' * 23}…aa_{n}.txt" for n in (0, 1)]


def test_missing_glyph_uses_fallback_font():
    # Of matplotlib's own fonts, STIX has this hiragana and DejaVu does not. A missing glyph warns.
    ax = tn.plot.term({"の": "a", "b": "b"}, "a")
    assert "の" in get_texts(render_texts(ax))


def test_unsupported_glyphs_warn_once(monkeypatch):
    dejavu = [font for font in fontManager.ttflist if "DejaVu" in font.name]
    monkeypatch.setattr(fontManager, "ttflist", dejavu)
    monkeypatch.setattr(fonts, "_FALLBACK_FAMILIES", {})
    with pytest.warns(UserWarning, match="No installed font") as caught:
        render_texts(tn.plot.top_terms(["東京 大学", "भारत"]))
    assert len(caught) == 1


def test_labels_differing_in_middle_stay_distinct():
    docs = {f"State of the Union {year} (as it was spoken)": f"a b{year}" for year in (1990, 2000)}
    docs["Inaugural address of the year 1961"] = "c"
    titles = [ax.get_title() for ax in tn.plot.top_terms(docs)]
    assert titles == [
        "…ion 1990 (as it was spoken)",
        "…ion 2000 (as it was spoken)",
        "Inaugural address o…ear 1961",
    ]


def test_glyph_in_second_face_of_collection_is_drawn(monkeypatch, tmp_path):
    collection = TTCollection()
    for family, character in (("First", "a"), ("Second", "の")):
        face, subsetter = TTFont(findfont("STIXGeneral")), Subsetter()
        subsetter.populate(text=character)
        subsetter.subset(face)
        for record in face["name"].names:
            if record.nameID == 1:
                record.string = family
        collection.fonts.append(face)
    collection.save(tmp_path / "faces.ttc")
    dejavu = [font for font in fontManager.ttflist if "DejaVu" in font.name]
    monkeypatch.setattr(fontManager, "ttflist", dejavu)
    monkeypatch.setattr(fonts, "_FALLBACK_FAMILIES", {})
    fontManager.addfont(tmp_path / "faces.ttc")
    ax = tn.plot.term({"の": "a", "b": "b"}, "a")
    assert "の" in get_texts(render_texts(ax))
    assert ax.get_yticklabels()[0].get_fontfamily()[-1] == "Second"
