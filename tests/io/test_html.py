import docx
import pytest

from tests.io.files import serialize_document


def test_note_number_is_separated_from_word(read_file):
    page = b"""<p>slavery<sup>12</sup> and war<sup><a href="#n">3</a></sup>, in 1865.<sup>4,5</sup>
        <p><sup>6</sup>On the 4<sup>th</sup>, H<sub>2</sub>O"""
    assert read_file("a.html", page) == "slavery 12 and war 3, in 1865. 4,5\n\n6 On the 4th, H2O"
    document = docx.Document()
    document.add_paragraph("slavery").add_run("12").font.superscript = True
    assert read_file("a.docx", serialize_document(document)) == "slavery 12"


def test_html_visible_text_is_read(read_file):
    page = b"""<title>Tab</title><style>p {color: red}</style><script>var x</script>
        <h1>One</h1><p>t<b>w</b>o<br><a href="https://example.com">three</a><!-- no -->
        <ol><li>four<li>five</ol><table><tr><td>six<p>seven<td>eight</table>
        <p hidden>no</p><noscript>no</noscript><button>nine</button><button>ten</button>"""
    assert (
        " ".join(read_file("a.html", page).split())
        == "One two three four five six seven eight nine ten"
    )


def test_html_declared_encoding_is_used(read_file):
    assert read_file("a.html", "<meta charset=koi8-r>лиса".encode("koi8-r")) == "лиса"
    old_style = '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=ISO-8859-1">it’s'
    assert read_file("a.html", old_style.encode("cp1252")) == "it’s"
    assert read_file("a.html", "<meta charset=utf-16>лиса".encode()) == "лиса"
    assert read_file("a.html", "<p>лиса".encode("utf-16")) == "лиса"
    assert read_file("a.html", "<p>лиса".encode("cp1251"), encoding="cp1251") == "лиса"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<head><title/><script src="a"/></head><body>red<br/>fox<textarea/>', "red\nfox"),
        ('<div style="color: red; DISPLAY : None">cookie wall</div>fox', "fox"),
        ("<style>.a {display: none}</style><p class=a>red</p>fox", "fox"),
        ("<style>body {display: none; visibility: hidden}</style><p>fox", "fox"),
        ('<b style="visibility:hidden">red</b><template>a</template><dialog>b</dialog>fox', "fox"),
        ("<math><mi>x</mi><annotation>\\displaystyle x</annotation></math>", "x"),
        ("<ruby>図<rt>と</rt>書<rp>(<rt>しょ<rp>)</rp>館<rt>かん</ruby>", "図書館"),
        ("<nav><a>Home</a><a>Prices</a></nav>", "Home Prices"),
        ("<b><a>Home</a></b><b><a>Prices</a></b>", "Home Prices"),
        ('<a href="/fox">fox</a>es ru<a id="a"></a>n', "foxes run"),
        ('<b style="display:block">red</b>fox', "red\nfox"),
    ],
)
def test_html_text_matches_rendering(read_file, page, expected):
    assert read_file("a.html", page.encode()) == expected


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"<meta charset=gb2312>\x80\xcd\xbc", "€图"),
        (b"<meta http-equiv=content-type content=\"text/html;charset='koi8-r'\">\xcc\xc9", "ли"),
        (b'<meta http-equiv=content-type content="text/html;charset=koi8-r;">\xcc\xc9', "ли"),
        (b'<?xml version="1.0" encoding="koi8-r"?><p>\xcc\xc9', "ли"),
        (b"<!--" + b" " * 2000 + b"--><meta charset=koi8-r>\xcc\xc9", "ли"),
        ("<title/><p>ли".encode("utf-16"), "ли"),
    ],
    ids=range(6),
)
def test_html_encoding_label_is_resolved_as_in_browsers(read_file, data, expected):
    assert read_file("a.xhtml", data) == expected


def test_html_invalid_bytes_warn(read_file):
    with pytest.warns(UserWarning, match="not valid UTF-8"):
        assert read_file("a.html", b"<meta charset=utf-8>caf\xe9") == "caf\ufffd"
