"""The document model: the same structure from every format, and never more than the text shows."""

import pickle
from dataclasses import replace
from datetime import date, datetime
from io import BytesIO

import docx
import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from connectors import registry
from connectors.base import Passage
from connectors.blocks import Kind
from connectors.locators import Span
from connectors.text.values import parse_value
from tests.connectors.fake_secrets import TOKEN
from tests.connectors.reading import Reading, read
from tests.connectors.sheets import saved, source, workbook


def markdown(rows):
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows]
    return "\n".join(f"| {line} |" for line in [lines[0], " | ".join("-" * len(rows[0])), *lines[1:]])


def html(rows):
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table>{body}</table>"


def csv(rows):
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def filled(file, table, rows):
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text
    file.save(stream := BytesIO())
    return stream.getvalue()


def word(rows):
    document = docx.Document()
    return filled(document, document.add_table(len(rows), len(rows[0])), rows)


def slides(rows):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    return filled(deck, shapes.add_table(len(rows), len(rows[0]), 0, 0, 900, 900).table, rows)


WRITERS = {
    "a.md": markdown,
    "a.html": html,
    "a.csv": csv,
    "a.docx": word,
    "a.pptx": slides,
    "a.xlsx": lambda rows: saved(workbook(rows)),
}
every_format = pytest.mark.parametrize("name", WRITERS)


def rows_in(name, rows):
    return [row for passage in read(name, WRITERS[name](rows)).passages for row in passage.rows]


@every_format
def test_a_table_is_the_same_in_every_format(name):
    rows = [
        ["Site", "Rent", "Let", "Opened"],
        ["Oslo: east | west", "$1,200", "", "2024-03-01"],
        ["Bern", "", "5%", ""],
    ]
    cells = [[(cell.left, cell.header, *cell.value) for cell in row.cells] for row in rows_in(name, rows)]
    assert cells == [
        [
            (1, ("Site",), "text", "Oslo: east | west", None),
            (2, ("Rent",), "money", 1200, "$"),
            (4, ("Opened",), "date", date(2024, 3, 1), None),
        ],
        [(1, ("Site",), "text", "Bern", None), (3, ("Let",), "percent", 0.05, None)],
    ]


@every_format
def test_cells_are_masked_as_the_text_is(name):
    rows = [["Site", "Password", "Note"], ["Oslo", "open sesame", f"use {TOKEN} here"], ["Bern", "73914628", "none"]]
    reading = Reading(name, WRITERS[name](rows))
    everything = repr([reading.passages, list(registry.read_blocks(reading.source))])
    assert not any(secret in everything for secret in ("sesame", "73914628", TOKEN))
    assert [cell.text for cell in rows_in(name, rows)[0].cells] == ["Oslo", "[secret]", "use [secret] here"]


def test_a_secret_that_only_its_header_gives_away_is_masked_in_its_cell():
    [row] = rows_in("a.csv", [["Service", "Authorization", "Port"], ["billing", "Bearer k3J9x7Qm2Lp8", "80"]])
    assert "k3J9" not in row.text
    assert [cell.text for cell in row.cells] == ["billing", "[secret]", "80"]


def test_the_pieces_of_a_long_row_share_out_its_cells():
    story = "It rained all day. " * 100
    pieces = rows_in("a.csv", [["Site", "Story", "Desks"], ["Oslo", story, "12"]])
    assert len(pieces) == 2
    assert all(cell.labelled in piece.text for piece in pieces for cell in piece.cells)
    assert " ".join(cell.text for piece in pieces for cell in piece.cells) == f"Oslo {story}12"


def test_the_digest_covers_headers_that_stand_in_an_earlier_passage():
    def last_passage(header):
        return read("a.md", markdown([["Site", header], *([f"Site {n}", str(n)] for n in range(200))])).passages[-1]

    desks, rooms = last_passage("Desks"), last_passage("Rooms")
    assert (desks.text, desks.rows[-1].cells[1].labelled) == (rooms.text, "Desks: 199")
    assert desks.digest != rooms.digest


def test_a_passage_has_its_path_and_blocks_also_after_a_journey():
    text = "# Leave\n## Sick > ill\nTell us.\n\n- By nine\n- In writing\n\n```\nsick --today\n```\n\n"
    [passage] = read("a.md", text + markdown([["Days", "Pay"], ["**3**", "100%"]])).passages
    assert passage.path == ("Leave", "Sick > ill")
    assert [(block.kind, *block.locator["lines"]) for block in passage.blocks] == [
        ("paragraph", 3, 3),
        ("list_item", 5, 5),
        ("list_item", 6, 6),
        ("code", 8, 10),
        ("header_row", 12, 13),
        ("data_row", 14, 14),
    ]
    assert passage.rows[0].cells[0].value.value == 3
    adapter = TypeAdapter(Passage)
    assert adapter.validate_json(adapter.dump_json(passage)) == pickle.loads(pickle.dumps(passage)) == passage
    assert [block.text for block in replace(passage, text="Withheld").blocks] == ["Withheld"]


LINES = st.lists(st.sampled_from(["", " ", "# Title", "- item", "  more", "Word. " * 30, "Long one. " * 150, "```"]))


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(LINES, st.sampled_from(["a.md", "a.txt", "a.py"]))
def test_any_words_of_a_block_have_an_exact_locator(lines, name):
    lines = [*lines, "The end"]
    for passage in Reading(name, "\n".join(lines)).passages:
        assert "".join(passage.text.split()) == "".join("".join(block.text for block in passage.blocks).split())
        for block in passage.blocks:
            start, end = len(block.text) // 3, len(block.text) - 1
            span = Span.parse(block.locate(start, end))
            covered = lines[span.first - 1 : span.last]
            covered[-1] = covered[-1][: span.end[1]]
            assert "\n".join(covered)[span.start[1] :].strip() == block.text[start:end].strip()


def test_a_row_on_a_slide_is_located_in_the_slides_text():
    [passage] = read("a.pptx", slides([["Site", "Desks"], ["Oslo", "12"]])).passages
    [row] = passage.rows
    start, end = row.locate(6, 10)["chars"]
    assert (passage.locator, passage.text[start:end]) == ({"slides": [1, 1]}, "Oslo")


def test_blocks_give_the_outline_and_tell_tables_apart():
    table = html([["Site", "Desks"], ["Oslo", "12"]])
    blocks = list(registry.read_blocks(Reading("a.html", f"<h1>A</h1><h2>B</h2>{table}{table}<h1>C</h1>").source))
    outline = [(block.path, block.locator["paragraphs"][0]) for block in blocks if block.kind is Kind.HEADING]
    assert outline == [(("A",), 1), (("A", "B"), 2), (("C",), 7)]
    columns = ((1, ("Site",)), (2, ("Desks",)))
    tables = [block.table[:2] for block in blocks if block.kind is Kind.DATA_ROW]
    assert tables == [({"paragraphs": [3, 3]}, columns), ({"paragraphs": [5, 5]}, columns)]


def test_blocks_have_a_workbooks_exact_values_and_passages_only_what_is_shown():
    book = workbook([["Site", "Let", "Opened", "Password"], ["Oslo", 0.12345, date(2024, 3, 9), 73914628]])
    book.active["B2"].number_format, book.active["C2"].number_format = "0%", "mmm-yy"
    *_, row = registry.read_blocks(source(book))
    assert [cell.value.value for cell in row.cells] == ["Oslo", 0.12345, date(2024, 3, 9), "[secret]"]
    [quoted] = read("a.xlsx", saved(book)).passages[-1].rows
    assert [cell.value.value for cell in quoted.cells] == ["Oslo", 0.12, "Mar-24", "[secret]"]


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("1,234.5", "number", 1234.5),
        ("1.234,5", "number", 1234.5),
        ("1 234 567", "number", 1234567),
        ("0,125", "number", 0.125),
        (".5", "number", 0.5),
        ("1.5E+20", "number", 1.5e20),
        ("(12)", "number", -12),
        ("$ (1,200)", "money", -1200),
        ("-£3.50", "money", -3.5),
        ("9,50 EUR", "money", 9.5),
        ("(12.5)%", "percent", -0.125),
        ("4 March 2025", "date", date(2025, 3, 4)),
        ("2025-03-04 09:30", "date", datetime.fromisoformat("2025-03-04T09:30Z")),
        ("TRUE", "boolean", True),
        *((text, "text", text) for text in ("007", "03/04/2025", "1.2.3", "(12", "4111111111111111", "9E+999", "5 kg")),
    ],
)
def test_a_cell_is_typed_by_what_it_shows(text, kind, value):
    assert parse_value(text)[:2] == (kind, value)


@every_format
def test_a_label_written_once_belongs_to_each_row_of_its_group(name):
    rows = [["Team", "Name", "Desks"], ["Ops", "Ana", "1"], ["", "Bo", "2"], ["", "Total", "3"], ["Law", "Cy", "4"]]
    assert [row.cells[0].text for row in rows_in(name, [*rows, ["", "", "7"]])] == ["Ops", "Ops", "Total", "Law", "7"]


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "a.md"])
@pytest.mark.parametrize(
    ("rows", "second"),
    [
        ([["Project", "Heron"], ["Owner", "Ana"], ["Status", "On hold"]], "Status: On hold"),
        ([["Projekt", "Reiher"], ["Leitung", "Ana"], ["Etat", "64000"]], "Etat: 64000"),
        ([["Status", "On hold"], ["Budget", "64000"]], "Budget: 64000"),
        ([["Person", "Desk"], ["Ana", "North"], ["Bo", "South"]], "Person: Bo | Desk: South"),
        ([["Field", "Value"], ["Owner", "Ana"], ["Budget", "9"]], "Field: Budget | Value: 9"),
    ],
)
def test_a_form_of_two_columns_is_told_from_a_list(name, rows, second):
    assert rows_in(name, rows)[-1].text == second


def test_a_table_that_lays_out_a_form_has_no_header():
    form = "".join(f"<tr><td colspan={n}>Field {n}</td><td colspan={9 - n}>Entry {n}</td></tr>" for n in range(1, 8))
    assert read("a.html", f"<table>{form}</table>").texts[0].endswith("\nField 7: Entry 7")


def test_a_form_may_have_several_fields_in_a_row():
    rows = [["Name:", "Ana", "Team:", "Ops"], ["Site:", "Oslo", "Desk:", "North"]]
    assert [row.text for row in rows_in("a.csv", rows)] == ["Name: Ana | Team: Ops", "Site: Oslo | Desk: North"]


def test_every_piece_of_a_long_markdown_table_has_its_header_and_its_group():
    rows = [["Team", "Name"], ["Ops", "Ana"], *(["", f"Person {n}"] for n in range(200))]
    first, *later = read("a.md", "# Staff\n" + markdown(rows)).passages
    assert (first.heading, {passage.heading for passage in later}) == ("Staff", {"Staff · Team | Name · Team: Ops"})
