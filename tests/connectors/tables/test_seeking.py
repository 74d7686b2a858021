"""A row far down a long table is quoted without laying out the rows above it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment

from connectors.base import Place, Unreadable
from connectors.tables import layout, seeking, xml_batches
from tests.connectors.reading import Reading, read
from tests.connectors.sheets import SHEET, saved, unzipped, workbook, zipped

ORDERS = [["Order", "Password", "Units"], *([f"A-{number}", "hunter", number] for number in range(600))]
STRINGS = (
    '<Override PartName="/xl/sharedStrings.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"/></Types>'
)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(xml_batches, "BATCH_BYTES", 500)


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def as_excel_saves_it(rows):
    """With its strings in a list of their own."""
    members, strings = unzipped(saved(workbook(rows))), []

    def share(found):
        strings.append(f"<si>{found[1]}</si>")
        return f't="s"><v>{len(strings) - 1}</v>'

    members[SHEET] = re.sub('t="inlineStr"><is>(.*?)</is>', share, members[SHEET])
    assert strings
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    members["xl/sharedStrings.xml"] = f'<sst xmlns="{namespace}">{"".join(strings)}</sst>'
    members["[Content_Types].xml"] = members["[Content_Types].xml"].replace("</Types>", STRINGS)
    return zipped(members)


def without_row_numbers(rows):
    members = unzipped(saved(workbook(rows)))
    return zipped(members | {SHEET: re.sub(r' r="\w+"', "", members[SHEET])})


def with_remark_and_merge(rows):
    book = workbook(rows, merged=["A3:A4"])
    book.active["A601"].comment = Comment("Late", "Ana")
    book.active.row_dimensions[2].hidden = True
    return saved(book)


@pytest.mark.parametrize("write", [as_csv, as_excel_saves_it, without_row_numbers, with_remark_and_merge])
def test_late_rows_are_quoted_from_the_header_and_themselves(write, monkeypatch):
    reading = Reading("a.csv" if write is as_csv else "a.xlsx", write(ORDERS))
    wanted = [reading.passages[index] for index in (1, 300, -1)]
    laid_out, place = [], layout._Lane.read
    monkeypatch.setattr(layout._Lane, "read", lambda *arguments: laid_out.append(1) or place(*arguments))
    assert reading.reread(*(Place(passage.locator, passage.offset) for passage in wanted)) == wanted
    assert re.fullmatch(r"Order: A-599.* \| Password: \[secret\] \| Units: 599", wanted[-1].text)
    assert len(laid_out) < 10


SHAPES = [
    ["Id", "Name", "Cost"],
    ["a", "b", "5"],
    ["  c", "d", "6"],
    ["", "e", "7"],
    ["Title"],
    [],
    ["f", "8", "", "g", "9"],
]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(SHAPES), st.integers(1, 4)), min_size=1, max_size=7))
def test_a_picked_row_is_the_same_whatever_the_layout(runs):
    rows = [SHAPES[0], *(shape for shape, times in runs for _ in range(times))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(seeking, "MIN_ROWS_SKIPPED", 1)
        reading = read("a.csv", "sep=,\n" + as_csv(rows))
        late = [passage for passage in reading.passages if passage.offset]
        assert reading.reread(*(Place(passage.locator, passage.offset) for passage in late)) == late


def test_a_sheet_that_is_cut_short_is_damaged():
    members = unzipped(saved(workbook(ORDERS)))
    members[SHEET] = members[SHEET][: members[SHEET].index('<row r="400"')]
    with pytest.raises(Unreadable, match="damaged"):
        Reading("a.xlsx", zipped(members))
