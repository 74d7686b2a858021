from datetime import UTC, datetime

import pytest

from connectors import decoding
from connectors.base import Unreadable
from connectors.chunking import PASSAGE_CHARS
from tests.connectors.fake_secrets import PRIVATE_KEY, leaks_key
from tests.connectors.reading import Reading, read

DAY = datetime(2024, 3, 14, tzinfo=UTC)
HANDBOOK = """\
---
title: "Café: rules"
date: 2024-03-14
layout: page
---
Welcome.

# Leave
## [Sick](sick.md) *days* {#sick}

Call in — early.

```sh
# not a heading
```

Holidays
--------
25 days.
# To do
"""


def outline(reading):
    return [(each.heading, each.locator["lines"]) for each in reading.passages]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_markdown_reads_the_same_however_it_was_saved(encoding, newline):
    reading = read("a.md", HANDBOOK.replace("\n", newline).encode(encoding))
    assert outline(reading) == [
        ("", [6, 6]),
        ("Leave > Sick days", [11, 15]),
        ("Leave > Holidays", [19, 19]),
        ("To do", [20, 20]),
    ]
    assert reading.texts[1] == "\n".join(HANDBOOK.split("\n")[10:15])
    assert (reading.about.title, reading.about.time) == ("Café: rules", DAY)


@pytest.mark.parametrize("fields", ["status: accepted", "title: not: yaml"])
def test_front_matter_that_says_something_is_searchable(fields):
    assert read("a.md", f"---\n{fields}\n---\nBody").texts == [fields, "Body"]


def test_an_opening_rule_is_not_front_matter():
    assert outline(read("a.md", "---\n# Title\nText\n\n---\nMore")) == [("Title", [3, 6])]


@pytest.mark.parametrize(
    ("line", "time"),
    [
        ("Date: 2024-03-14", DAY),
        ("* **Date:** March 14th, 2024", DAY),
        ("Last updated: 14 Mar 2024", DAY),
        ("| Date | 2024/3/14 |", DAY),
        ("Date: 03/04/2024", None),
        ("Due date: 2024-03-14", None),
    ],
)
def test_the_first_heading_and_a_stated_date_describe_the_file(line, time):
    about = read("a.md", f"# 4. Use DNS\n\n{line}\n").about
    assert (about.title, about.time) == ("4. Use DNS", time)


def test_text_has_underlined_and_marked_headings():
    reading = read(
        "a.rst", "=====\nGuide\n=====\nIntro\n\nSetup\n-----\nRun it.\n# a comment\n\n## Usage\n\nCall it.\n"
    )
    assert outline(reading) == [("Guide", [4, 4]), ("Guide > Setup", [8, 9]), ("Guide > Usage", [13, 13])]
    assert reading.about.title == "Guide"


def test_only_a_newline_ends_a_line_and_a_masked_key_keeps_its_lines():
    reading = read("a.md", f"one\x0ctwo\u2028three\rfour\x00\n{PRIVATE_KEY}\n# End\nLast")
    assert reading.passages[-1].locator == {"lines": [PRIVATE_KEY.count("\n") + 4] * 2}
    assert not leaks_key("".join(reading.texts))


def test_a_long_line_is_split_by_chars():
    line = "A sentence. " * 200
    passages = read("a.txt", f"Short\n{line}").passages[1:]
    assert [line[slice(*each.locator["chars"])] for each in passages] == [each.text for each in passages]
    assert [each.locator["lines"] for each in passages] == [[2, 2]] * 3


def test_an_edit_leaves_the_passages_away_from_it_alone():
    paragraphs = [f"Rule {number} says this. " + "And it goes on. " * (5 + number % 9) for number in range(60)]
    before = Reading("a.md", "\n\n".join(paragraphs))
    assert "\n\n".join(before.texts) == "\n\n".join(paragraphs)
    assert all(len(text) <= PASSAGE_CHARS for text in before.texts)
    for index in range(60):
        edited = [*paragraphs[:index], paragraphs[index] + "An added sentence. " * 8, *paragraphs[index + 1 :]]
        kept = {each.digest for each in Reading("a.md", "\n\n".join(edited)).passages}
        assert sum(each.digest not in kept for each in before.passages) <= 3


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(Unreadable, match="limit of 20 MB"):
        read("a.txt", b"x" * (decoding.MAX_TEXT_BYTES + 1))
