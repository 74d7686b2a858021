import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Alignment, Font

from connectors.base import Place
from connectors.chunking import chunk
from connectors.tables.grid import Line, cell, visible_rows
from connectors.tables.layout import LOOK_AHEAD
from connectors.tables.rows import row_sections
from tests.connectors.sheets import headings, passages, texts, workbook

SALES = [["Region", "Units"], ["North", 5], ["South", 7]]


def test_a_value_carries_its_title_and_every_header_above_it():
    rows = [
        ["Budget"],
        ["In euros"],
        [],
        ["Item", 2025],
        [None, "Plan", "Actual"],
        ["Rent", 12, 14],
        [],
        ["Source: ledger"],
    ]
    book = workbook(rows, merged=["A4:A5", "B4:C4"])
    assert texts(book) == {
        "A1:A1": "Budget",
        "A2:A2": "In euros",
        "A4:C4": "Item | 2025",
        "A5:C5": "Plan | Actual",
        "A6:C6": "Item: Rent | 2025 Plan: 12 | 2025 Actual: 14",
        "A8:A8": "Source: ledger",
    }
    assert headings(book)["A6:C6"] == "Budget · In euros · Item | 2025 | Plan | Actual"
    assert headings(book)["A8:A8"] == "Budget · In euros"


@pytest.mark.parametrize("merged", [["B1:C1"], []])
def test_a_lone_label_over_some_columns_is_a_header(merged):
    book = workbook([[None, 2025], ["Item", "Plan", "Actual"], ["Rent", 12, 14]], merged=merged)
    assert texts(book)["A3:C3"] == "Item: Rent | 2025 Plan: 12 | 2025 Actual: 14"


def test_groups_may_differ_in_width():
    book = workbook([["Who", None, "Pay"], ["Name", "Team", "Base"], ["Ana", "Ops", 9]], merged=["A1:B1"])
    assert texts(book)["A3:C3"] == "Who Name: Ana | Who Team: Ops | Pay Base: 9"


def test_group_labels_need_no_merging():
    book = workbook([["Item", 2024, None, 2025], [None, "Plan", "Actual", "Plan", "Actual"], ["Rent", 5, 6, 8, 9]])
    assert texts(book)["A3:E3"] == "Item: Rent | 2024 Plan: 5 | 2024 Actual: 6 | 2025 Plan: 8 | 2025 Actual: 9"


@pytest.mark.parametrize("between", [[[]], [[], []], [["Net of returns"], []], [[], ["Note: net of returns"], []]])
@pytest.mark.parametrize("after_title", [[], [[]]])
def test_stacked_tables_keep_their_own_titles(between, after_title):
    last = passages(workbook([["Sales"], *SALES, *between, ["Staff"], *after_title, ["Team", "People"], ["Ops", 3]]))[
        -1
    ]
    assert (last.heading, last.text) == ("Staff · Team | People", "Team: Ops | People: 3")


@pytest.mark.parametrize("after_titles", [[], [[]]])
def test_tables_side_by_side_are_read_apart(after_titles):
    right = [["Team", "People"], ["Ops", 3], []]
    rows = [["Sales", None, None, "Staff"], *after_titles, *([*a, None, *b] for a, b in zip(SALES, right, strict=True))]
    assert [(p.heading, p.text) for p in passages(workbook(rows))[-3:]] == [
        ("Sales · Region | Units", "Region: North | Units: 5"),
        ("Staff · Team | People", "Team: Ops | People: 3"),
        ("Sales · Region | Units", "Region: South | Units: 7"),
    ]


def test_a_spacer_column_parts_nothing():
    book = workbook([["Item", "Q1", None, "Q2", "Q3"], ["Rent", 4, None, 6, 9], ["Tax", 2, None, 2, 3]])
    assert texts(book)["A2:E2"] == "Item: Rent | Q1: 4 | Q2: 6 | Q3: 9"


@pytest.mark.parametrize("row", [["Ana", "Lead"], ["Ana", "NA"], ["Ana", 4]])
def test_a_blank_row_does_not_end_a_table(row):
    book = workbook([["Name", "Role"], ["Bo", "Cook"], [], row, ["Cy", "Clerk"]])
    assert texts(book)["A5:B5"] == "Name: Cy | Role: Clerk"


def test_a_word_among_numbers_after_a_gap_is_no_header():
    book = workbook([["Item", "Cost", "Tax"], ["Rent", 5, 1], [], ["Fuel", "pending", "-"], ["Food", 7, 2]])
    assert texts(book)["A5:C5"] == "Item: Food | Cost: 7 | Tax: 2"


def test_rows_name_the_sections_that_they_fall_under():
    rows = [
        ["Cause", "Cases"],
        ["Women"],
        ["Young"],
        ["Falls", 4],
        ["Old"],
        ["Falls", 9],
        ["Men"],
        ["Old"],
        ["Falls", 7],
    ]
    assert [p.text for p in passages(workbook([["Injuries"], *rows])) if ":" in p.text] == [
        "Women > Young > Cause: Falls | Cases: 4",
        "Women > Old > Cause: Falls | Cases: 9",
        "Men > Old > Cause: Falls | Cases: 7",
    ]


def test_rows_name_the_rows_that_they_are_indented_under():
    book = workbook([["Item", "Cost"], ["Travel", 9], ["Air", 6], ["    Long haul", 4], ["Rail", 3], ["Rent", 5]])
    book.active["A3"].alignment = book.active["A5"].alignment = Alignment(indent=1)
    assert [p.text.split(" | ")[0] for p in passages(book)[2:]] == [
        "Travel > Item: Air",
        "Travel > Air > Item: Long haul",
        "Travel > Item: Rail",
        "Item: Rent",
    ]


@pytest.mark.parametrize("first", [0, 1])
def test_a_record_with_one_field_is_no_section(first):
    records = [["Bo", "Cook"], ["Ana"]] if first else [["Ana"], ["Bo", "Cook"]]
    found = [p.text for p in passages(workbook([["Name", "Role"], *records, ["Cy", "Clerk"]]))]
    assert {"Name: Ana", "Name: Bo | Role: Cook", "Name: Cy | Role: Clerk"} < set(found)


def test_a_label_merged_down_holds_for_each_row():
    book = workbook([["Team", "Name"], ["Ops", "Ana"], [None, "Bo"]], merged=["A2:A3"])
    assert texts(book)["A3:B3"] == "Team: Ops | Name: Bo"


def test_a_grid_without_a_header_gets_none():
    assert texts(workbook([["Rent", 12, 40], ["Tax", 3, 9]])) == {"A1:C1": "Rent | 12 | 40", "A2:C2": "Tax | 3 | 9"}


def test_a_form_reads_as_names_and_values():
    book = workbook([["Owner", "Ana"], ["Stage", "Pilot"]])
    book.active["A1"].font = book.active["A2"].font = Font(bold=True)
    assert list(texts(book).values()) == ["Owner: Ana", "Stage: Pilot"]


@pytest.mark.parametrize(
    ("rows", "text"), [([["Region", "Units"]], "Region | Units"), ([["Ask finance."]], "Ask finance.")]
)
def test_a_sheet_without_data_is_still_found(rows, text):
    assert [p.text for p in passages(workbook(rows))] == [text]


def test_a_long_row_is_split():
    found = passages(workbook([["Id", "Story"], [1, "It rained all day. " * 200]]))[1:]
    whole = "Id: 1 | Story: " + "It rained all day. " * 200
    assert len(found) > 2
    assert [whole[slice(*p.locator["chars"])] for p in found] == [p.text for p in found]


@pytest.mark.parametrize("secret", ["swordfish", "correct horse battery", "a|b;c9", 48151623])
@pytest.mark.parametrize("label", ["Password", "API key", "db_password (prod)"])
@pytest.mark.parametrize(
    "layout",
    [
        lambda label, secret: [["User", label, "Site"], ["ana", secret, "wiki"]],
        lambda label, secret: [[label, "Site"], [secret, "wiki"]],
        lambda label, secret: [[label, secret], ["Site", "wiki"]],
        lambda label, secret: [["Setting", "Value"], [label, secret], ["Site", "wiki"]],
        lambda label, secret: [[label], [secret], [], ["Site", "Kind"], ["wiki", "docs"]],
        lambda label, secret: [["Name", "Role"], ["Bo", "Cook"], [], ["Site", label], ["wiki", secret]],
        lambda label, secret: [["Site", label], ["wiki", "-"], [], [None, secret]],
    ],
    ids=["column", "first column", "form", "settings", "list", "second table", "stray"],
)
def test_a_value_under_or_beside_a_secret_label_is_masked(layout, label, secret):
    shown = " ".join(f"{p.heading} {p.text}" for p in passages(workbook(layout(label, secret))))
    assert not any(word in shown for word in str(secret).split())
    assert "[secret]" in shown
    assert "wiki" in shown


def test_labels_that_only_mention_secrets_mask_nothing():
    book = workbook([["Token", "Password resets", "Has API key"], ["USDC", 1200, "yes"]])
    assert texts(book)["A2:C2"] == "Token: USDC | Password resets: 1200 | Has API key: yes"


def read_grid(grid, places=None):
    lines = (
        Line(number, [cell(column, text) for column, text in enumerate(row, 1) if text])
        for number, row in enumerate(grid, 1)
    )
    sections = row_sections(visible_rows(lines), lambda row: {"rows": [row.number, row.number]}, places=places)
    return (passage for section in sections for passage in chunk(section))


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(["", "", "word{}z", "  word{}z", "9.{}9", "20{}"]), max_size=6), max_size=16))
def test_no_cell_is_lost_whatever_the_layout(shapes):
    grid = [
        [shape.format(f"{r:x}{c}" if "w" in shape else f"{r * 6 + c:02}") for c, shape in enumerate(row)]
        for r, row in enumerate(shapes)
    ]
    shown = " ".join(passage.text for passage in read_grid(grid))
    assert [text for row in grid for text in row if text.strip() not in shown] == []


def test_reading_one_row_stops_soon_after_it():
    grid = iter([["Id", "Cost"]] + [[f"item {n}", "5"] for n in range(1000)])
    [found] = read_grid(grid, places=[Place({"rows": [3, 3]})])
    assert found.text == "Id: item 1 | Cost: 5"
    assert len(list(grid)) > 990 - LOOK_AHEAD
