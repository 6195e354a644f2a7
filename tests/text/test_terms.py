"""The terms of a text under each option."""

import pytest
import Stemmer

import tfidf_nb as tn

pytestmark = pytest.mark.usefixtures("each_backend")

ENGLISH = {"stop_words": "english"}
BIGRAMS = {"ngrams": 2}


def list_terms(text, **options):
    table = tn.term_frequency([text], **options)
    return sorted(table.term.repeat(table["count"]))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("vitamin C, vitamin D", {}, "vitamin|c|vitamin|d"),
        ("we won't go won’t", {}, "we|won't|go|won't"),
        ("3.14 and 1,000", {}, "3.14|and|1,000"),
        ("fox's _very_ ___ e-mail", {"clean": False}, "fox's|_very_|e|mail"),
        ("résumé re\u0301sume\u0301", {}, "résumé|résumé"),
        ("co\xadoperate ﬁne ＦＯＸ", {}, "cooperate|fine|fox"),
        ("किताब पानी", {}, "किताब|पानी"),
        ("كَتَبَ", {}, "كَتَبَ"),
        ("我喜欢猫", {}, "我|喜欢|猫"),
        ("กินข้าว", {}, "กิน|ข้าว"),
        ("น้ำ ½ ΟΔΟΣ Straße", {}, "น้ำ|½|οδος|straße"),
        ("İzmir izmir", {}, "izmir|izmir"),
        ("ILIK ılık", {"language": "turkish"}, "ılık|ılık"),
        ("ILIK ılık", {}, "ilik|ılık"),
        ("fox\u200e mot\u202f! 葛\U000e0100", {}, "fox|mot|葛"),
        ("Fox fox ＦOX", {"lowercase": False}, "Fox|fox|FOX"),
        ("The THE Fox", {"lowercase": False, **ENGLISH}, "Fox"),
        ("l'élève", {"stop_words": "french"}, "élève"),
        ("L’élève", {"stop_words": tn.stop_words("french") | {"x"}}, "élève"),
        ("l'élève", {}, "l'élève"),
        ("l'élève", {"stop_words": tn.stop_words("french") - {"pas"}}, "élève"),
        ("l'élève", {"stem": "french", **ENGLISH}, "élève"),
        ("și şi casa", {"stop_words": "romanian"}, "casa"),
        ("New York. new", {"stop_words": ["new  York"], "ngrams": (1, 2)}, "new|new|york"),
        ("we won the war", {"tokenizer": r"\w\w+", **ENGLISH}, "won|war"),
        ("aujourd'hui qu'il", {"language": "french"}, "aujourd'hui|il"),
        ("dell'arte", {"language": "italian"}, "arte"),
        ("élève ガラス йод किताब ά", {"strip_accents": True}, "eleve|ガラス|йод|किताब|α"),
        ("thé the", {"strip_accents": True, **ENGLISH}, "the"),
        ("because foxes run", {"stop_words": ["Because"], "stem": "english"}, "foxes|run"),
        ("I don't know", {"stop_words": ["Don’t"]}, "i|know"),
        ("studies studies studying", {"stem": "english"}, "studies|studies|studies"),
        ("cats cat", {"stem": "english"}, "cat|cat"),
        ("abc abd abd x", {"stem": lambda word: word[:2]}, "abd|abd|abd|x"),
        ("fire system bill interest", ENGLISH, "fire|system|bill|interest"),
        ("42 3.14 b12 ½", {"numbers": False}, "b12"),
        ("Dogs bark. Cats nap.", BIGRAMS, "dogs bark|cats nap"),
        ("well-known a - b c--d", BIGRAMS, "well known|known a|b c"),
        ("a\nb\r\nc\n \nd\xa0e", BIGRAMS, "a b|b c|d e"),
        ("a “b” c—d é\u2010f", BIGRAMS, "d é|é f"),
        ("tea is not coffee, bill of rights", {"ngrams": (2, 3), **ENGLISH}, "bill of rights"),
        ("a b c", {"ngrams": (1, 3)}, "a|b|c|a b|b c|a b c"),
        (
            "red foxes. red foxes. red fox",
            {"stem": "english", **BIGRAMS},
            "red foxes|red foxes|red foxes",
        ),
        ("C++ ﬁne. C#", {"tokenizer": str.split}, "c++|ﬁne.|c#"),
        ("#Tag one", {"tokenizer": r"#(\w+)"}, "tag"),
        ("Dogs bark. Cats", {"tokenizer": r"\w+", **BIGRAMS}, "dogs bark|bark cats"),
        (["a b", "a", "b"], {"ngrams": (1, 2)}, "a|b|a b|a b|a b a"),
    ],
)
def test_options_determine_terms(text, options, expected):
    assert list_terms(text, **options) == sorted(expected.split("|"))


@pytest.mark.parametrize(
    ("text", "query_term", "options"),
    [
        ("won't", "WON’T", {}),
        ("résumé", "re\u0301sume\u0301", {}),
        ("élève", "l'Élève", {"language": "french"}),
        ("eleve", "élève", {"strip_accents": True}),
        ("studies", "studying", {"stem": "english"}),
        ("red foxes", "Red  Fox", {"stem": "english", "ngrams": 2}),
        ("c++", "C++", {"tokenizer": str.split}),
        ("1984", 1984, {}),
    ],
)
def test_query_term_is_normalized_like_text(text, query_term, options):
    assert tn.document_frequency([text], query_term, **options).to_numpy().tolist() == [[text, 1]]


PARTIAL_FRENCH_LIST = sorted(tn.stop_words("french"))[20:]


@pytest.mark.parametrize(
    ("text", "options", "cleaned", "uncleaned"),
    [
        ("الكِتَاب סֵפֶר أحمد", {"strip_accents": True}, "الكتاب|ספר|أحمد", "الكِتَاب|סֵפֶר|أحمد"),
        ("đường Łódź Søren", {"strip_accents": True}, "duong|lodz|soren", "đuong|łodz|søren"),
        ("كتاب کتاب", {"language": "persian"}, "کتاب|کتاب", "كتاب|کتاب"),
        ("l'escola escola", {"language": "catalan"}, "escola|escola", "l'escola|escola"),
        (
            "Она ещё читает её книгу",
            {"stop_words": "russian"},
            "читает|книгу",
            "ещё|читает|её|книгу",
        ),
        ("Всё ёж", {"stop_words": tn.stop_words("russian") | {"x"}}, "ёж", "всё|ёж"),
        ("l'homme", {"stop_words": PARTIAL_FRENCH_LIST}, "homme", "l'homme"),
        ("l'homme le", {"stop_words": ["le", "la", "les"]}, "l'homme", "l'homme"),
        ("_The_ fox", {"lowercase": False, **ENGLISH}, "fox", "_The_|fox"),
        ("#a #b 😀 7", {"symbols": True, "numbers": False, "stop_words": ["#a"]}, "#b|😀", "#b|😀"),
        ("<b>a</b>", {"tokenizer": r"\w+"}, "b|a|b", "b|a|b"),
    ],
)
def test_normalization_with_and_without_clean(text, options, cleaned, uncleaned):
    if options.get("language", "english") not in Stemmer.algorithms():
        pytest.skip("this PyStemmer does not know the language")
    assert list_terms(text, **options) == sorted(cleaned.split("|"))
    assert list_terms(text, clean=False, **options) == sorted(uncleaned.split("|"))


@pytest.mark.parametrize("name", ["polish", "irish", "czech"])
def test_language_without_stop_list_gets_no_suggestion(name):
    with pytest.raises(ValueError, match=r"not a stop list.*pass your own words") as error:
        tn.Corpus(["a"], stop_words=name)
    assert "Did you mean" not in str(error.value)


def test_invalid_stop_list_name_raises():
    with pytest.raises(ValueError, match=r"language='Englsh'.*Did you mean 'english'\?"):
        tn.stop_words("Englsh")
    with pytest.raises(TypeError, match="language=3 must name a language"):
        tn.stop_words(3)


def test_list_of_language_names_warns():
    with pytest.warns(UserWarning, match=r"tn.stop_words\('english'\) \| tn"):
        tn.Corpus(["the fox"], stop_words=["english", "french"])


def test_query_matches_token_containing_space():
    assert list(tn.search([["new york", "x"], ["york"]], "New York").document) == [0]
