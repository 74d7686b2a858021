import tracemalloc

import pytest

from connectors.base import Unreadable
from tests.connectors.fake_secrets import TOKEN
from tests.connectors.reading import Reading, read

PAGE = """<title>Café rules</title><style>.draft { display: none } @media print { p { display: none } }</style>
<nav>Home</nav><h1>Rules</h1><script>unseen()</script><!-- unseen -->
<p>Open <b>da</b>ily &amp;
   late.<br>Closed in May.<span hidden>unseen</span><p class=draft>unseen<p style="DISPLAY: none">unseen
<ul><li>Tea</ul><pre>a\n  b</pre><h2>Prices</h2>
<table><tr><th>Drink<th>Size<th>Price<tr><td rowspan=2>Tea<td>small<td>3<tr><td>large<td>4<tr hidden><td>unseen</table>
"""
PYTHON = '''import os


class Till:
    """Counts.

def not_code(): pass
    """

    @property
    def total(
        self,
    ):
        return sum(self.coins)


LIMIT = 3
'''


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_page_reads_as_a_browser_shows_it(encoding):
    reading = read("a.html", PAGE.encode(encoding))
    assert [(each.locator, each.heading) for each in reading.passages] == [
        ({"paragraphs": [2, 4]}, "Rules"),
        ({"paragraphs": [6, 8]}, "Rules > Prices"),
    ]
    assert reading.texts[0] == "Open daily & late.\nClosed in May.\n- Tea\na\n  b"
    assert reading.texts[1].endswith("Drink: Tea | Size: large | Price: 4")
    assert (reading.about.title, reading.notes[encoding == "cp1252" :]) == ("Café rules", ["left out: hidden text"])


def test_a_table_that_lays_out_a_page_keeps_its_headings():
    [passage] = read("a.htm", "<table><tr><td><h1>News</h1><p>We moved.</table>").passages
    assert (passage.heading, passage.text) == ("News", "We moved.")


@pytest.mark.parametrize(("page", "cause"), [("<script>a", "no text"), ("<p hidden>a", "hidden text")])
def test_a_page_that_cannot_be_read_says_why(page, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.html", page)


def test_code_stands_under_its_enclosing_definition():
    assert [(each.locator["lines"], each.heading) for each in read("a.py", PYTHON).passages] == [
        ([1, 1], ""),
        ([4, 8], "Till"),
        ([10, 14], "Till > total"),
        ([17, 17], ""),
    ]


@pytest.mark.parametrize(
    ("name", "code", "heading"),
    [
        ("a.go", "// Adds.\nfunc (t *Till) Total() int {\n\treturn 1\n}\n", "Total"),
        ("a.ts", "export function total(): number {\n  return sum(1);\n}\n", "total"),
        ("a.c", "int total(void)\n{\n  return sum(1);\n}\n", "total"),
        ("a.rs", "pub fn total() -> u8 {\n    sum(1)\n}\n", "total"),
        ("a.json", '[{"type": "till",\n "ts": 1}]\n', ""),
        ("a.sql", "select 1\nfrom till;\n", ""),
    ],
)
def test_other_languages_and_data(name, code, heading):
    assert [(each.heading, each.text) for each in read(name, code).passages] == [(heading, code.strip())]


def test_configuration_is_masked():
    assert read("a.yaml", f"ci:\n  token: {TOKEN}\n").texts == ["ci:\n  token: [secret]"]


@pytest.mark.parametrize("tag", ["<font size=2>", "<div>", "<ul><li>", "<pre><b>", "<table><tr><td>"])
def test_tags_that_are_never_closed_lose_no_text(tag):
    page = "".join(f"{tag}word{number} " for number in range(1100))
    text = " ".join(Reading("old.html", page).texts)
    assert [word for word in text.split() if word.startswith("word")] == [f"word{number}" for number in range(1100)]


def test_deeply_nested_json_takes_little_memory():
    Reading("warm.json", "[1]")
    tracemalloc.start()
    reading = Reading("deep.json", "[" * 5000 + '"core"' + "]" * 5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "core" in "".join(reading.texts)
    assert peak < 40 * 2**20
