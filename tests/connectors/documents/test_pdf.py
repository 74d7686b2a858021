from datetime import UTC, datetime

import pytest
from pypdf.generic import ByteStringObject, NameObject, NumberObject

from connectors.base import Place, Unreadable
from tests.connectors.fake_secrets import PRIVATE_KEY, leaks_key
from tests.connectors.pdf_files import pdf_writer, saved
from tests.connectors.reading import read

PROSE = "Revenue rose in every region, and costs fell.\n" * 20


def pdf(writer):
    return read("Report (final) #2 100%.PDF", saved(writer))


def test_only_a_long_page_is_split():
    locators = [each.locator for each in pdf(pdf_writer("Cover", PROSE * 2)).passages]
    assert locators == [
        {"pages": [1, 1]},
        {"pages": [2, 2], "chars": [0, 919]},
        {"pages": [2, 2], "chars": [920, 1839]},
    ]


def test_a_page_is_cited_by_position_and_keeps_its_label():
    writer = pdf_writer("Preface", "Contents", "Chapter", "Annex")
    writer.set_page_label(0, 1, style="/r")
    writer.set_page_label(2, 2, style="/D", start=1)
    writer.set_page_label(3, 3, style="/D", start=4)
    cited = [(each.locator["pages"][0], each.label) for each in pdf(writer).passages]
    assert cited == [(1, "i"), (2, "ii"), (3, "1"), (4, None)]


def test_headings_follow_the_outline_down_to_the_line():
    writer = pdf_writer("Cover", "Opening words", f"{PROSE}2.1 Risks\n{PROSE}", "More risks")
    results = writer.add_outline_item(title="Results", page_number=1)
    writer.add_outline_item(title="Risks", page_number=2, parent=results)
    headings = [each.heading for each in pdf(writer).passages]
    assert headings == ["Cover", "Results", "Results", "Results > Risks", "Results > Risks"]


def test_reread_opens_only_the_wanted_pages():
    reading = pdf(pdf_writer("One", "Two", "Three"))
    assert [each.text for each in reading.reread(Place({"pages": [3, 2**30]}), Place({"pages": [1, 1]}))] == [
        "One",
        "Three",
    ]


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        ("Annual Report 2024", "Annual Report 2024"),
        ("Hand\x00book", "Handbook"),
        *(
            (junk, None)
            for junk in ["untitled", "Microsoft Word - x.doc", "plan v2.docx", "0001558370-19", "CORP Q1 21"]
        ),
    ],
)
def test_only_a_real_title_is_kept(stated, title):
    writer = pdf_writer("Text")
    writer.add_metadata({"/Title": stated, "/CreationDate": "D:20240314100000+01'00'"})
    about = pdf(writer).about
    assert (about.title, about.time) == (title, datetime(2024, 3, 14, 9, tzinfo=UTC))


def test_dirt_in_a_page_bookmark_or_date_costs_nothing():
    writer = pdf_writer("Clean\x00 text")
    bookmark = writer.add_outline_item(title="Intro", page_number=0).get_object()
    bookmark[NameObject("/Title")] = ByteStringObject("\ufeffIn\ud83dtro".encode("utf-16-be", "surrogatepass"))
    writer.add_metadata({"/CreationDate": "last week", "/Title": "Plan"})
    reading = pdf(writer)
    assert (reading.texts[0].split(), reading.passages[0].heading) == (["Clean", "text"], "Intro")
    assert (reading.about.title, reading.about.time) == ("Plan", None)


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_an_empty_password_is_no_lock_and_a_real_one_is_named(algorithm):
    open_to_all, locked = pdf_writer("Text"), pdf_writer("Text")
    open_to_all.encrypt("", "owner", algorithm=algorithm)
    locked.encrypt("user", algorithm=algorithm)
    assert pdf(open_to_all).texts == ["Text"]
    with pytest.raises(Unreadable, match="needs a password"):
        pdf(locked)


def test_pages_without_text_are_reported():
    assert pdf(pdf_writer("", "Text", "")).notes == ["no text layer on pages 1, 3"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(pdf_writer("", "")), "no text layer"),
        (saved(pdf_writer("Text"))[:150], "damaged or incomplete"),
        (b"<html>Sign in</html>", "not a PDF"),
    ],
    ids=["scan", "cut short", "web page"],
)
def test_a_pdf_that_cannot_be_read_says_why(content, cause, caplog):
    with pytest.raises(Unreadable, match=cause):
        read("a.pdf", content)
    assert caplog.records == []


def test_a_key_that_runs_over_three_pages_is_masked():
    lines = f"Key:\n{PRIVATE_KEY}\nKeep it safe.".split("\n")
    reading = pdf(pdf_writer(*map("\n".join, (lines[:8], lines[8:-3], lines[-3:]))))
    assert not leaks_key("".join(reading.texts))
    assert reading.texts[-1].endswith("Keep it safe.")


def test_a_bookmark_may_give_its_page_as_a_number():
    writer = pdf_writer("First words.", "Last words.")
    bookmark = writer.add_outline_item(title="End", page_number=1).get_object()
    bookmark["/A"]["/D"][0] = NumberObject(1)
    assert [passage.heading for passage in pdf(writer).passages] == ["", "End"]
