from struct import pack

import pytest
import xlwt

from connectors.base import Unreadable
from connectors.tables import sheets
from tests.connectors.sheets import items, notes, saved, texts, workbook, zipped

ROWS = [["Name", "Bonus", "Share"], ["Ana", "large", "half"], ["Bo", "small", "none"]]
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Pay")
    sheet.write_merge(0, 0, 0, 2, "Staff")
    for r, row in enumerate(ROWS, 1):
        for c, value in enumerate(row):
            sheet.write(r, c, value)
    sheet.col(1).hidden = sheet.row(3).hidden = True
    book.add_sheet("Old").visibility = 1
    return saved(book)


def ods():
    def row(values, attributes=""):
        cells = "".join(f"<t:table-cell><x:p>{value}</x:p></t:table-cell>" for value in values)
        return f'<t:table-row {attributes}>{cells}<t:table-cell t:number-columns-repeated="16381"/></t:table-row>'

    names = {"o": "office", "s": "style", "t": "table", "x": "text"}
    spaces = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in names.items())
    content = f"""<o:document-content {spaces}>
        <s:style s:name="off"><s:table-properties t:display="false"/></s:style>
        <o:body><o:spreadsheet><t:table t:name="Pay">
        <t:table-column/><t:table-column t:visibility="collapse"/>
        <t:table-row>
        <t:table-cell t:number-columns-spanned="3"><x:p>St<x:span>aff</x:span></x:p></t:table-cell></t:table-row>
        {row(ROWS[0])}{row(ROWS[1])}{row(ROWS[2], 't:visibility="filter"')}{row([], 't:number-rows-repeated="1048572"')}
        </t:table><t:table t:name="Old" t:style-name="off"/></o:spreadsheet></o:body></o:document-content>"""
    return zipped({"META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def xlsb():
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(value):
        return pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(129) + record(148, pack("<4I", 0, 3, 0, 2)) + record(60, pack("<4IH", 1, 1, 0, 0, 1)) + record(145)
    for r, row in enumerate([["Staff"], *ROWS]):
        sheet += record(0, pack("<IIH3BI", r, 0, 300, 0, 0x10 * (r == 3), 0, 0))
        sheet += b"".join(record(6, pack("<II", c, 0) + text(value)) for c, value in enumerate(row))
    sheet += record(146) + record(176, pack("<4I", 0, 0, 0, 2)) + record(130)
    listed = (record(156, pack("<II", n, n + 1) + text("r1") + text(name)) for n, name in enumerate(["Pay", "Old"]))
    links = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="{{}}" Type="{RELATIONSHIPS}/{{}}" Target="{{}}"/></Relationships>'
    )
    return zipped(
        {
            "_rels/.rels": links.format("r1", "officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": record(131) + record(143) + b"".join(listed) + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": links.format("r1", "worksheet", "worksheets/sheet1.bin"),
            "xl/worksheets/sheet1.bin": sheet,
        }
    )


@pytest.mark.parametrize("make", [xls, ods, xlsb])
def test_each_format_knows_what_is_merged_and_hidden(make):
    name = f"book.{make.__name__}"
    assert texts(make(), name) == {"A1:C1": "Staff", "A2:C2": "Name | Share", "A3:C3": "Name: Ana | Share: half"}
    assert [part for part, _ in notes(make(), name)] == ["Pay", "Pay", "Old"]
    assert texts(make(), name, include_hidden=True)["A4:C4"] == "Name: Bo | Bonus: small | Share: none"


def test_xls_values_read_as_excel_shows_them():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Rates")
    sheet.write(0, 0, 0.125, xlwt.easyxf(num_format_str="0.0%"))
    sheet.write(0, 1, 42)
    sheet.row(0).set_cell_error(2, "#DIV/0!")
    assert texts(saved(book), "book.xls") == {"A1:C1": "12.5% | 42 | #DIV/0!"}


def test_an_xlsx_named_xls_is_read():
    assert texts(workbook(ROWS), "book.xls") == texts(workbook(ROWS))


@pytest.mark.parametrize("make", [xls, ods, xlsb])
def test_a_file_cut_short_is_damaged(make):
    with pytest.raises(Unreadable, match="workbook is damaged"):
        items(make()[:600], f"book.{make.__name__}")


@pytest.mark.parametrize("make", [xls, ods, xlsb])
def test_a_sheet_past_the_limit_is_refused(make, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELLS", 5)
    with pytest.raises(Unreadable, match="more than 5 cells"):
        items(make(), f"book.{make.__name__}")


def test_a_locked_ods_needs_a_password():
    with pytest.raises(Unreadable, match="needs a password"):
        items(zipped({"META-INF/manifest.xml": "<encryption-data/>", "content.xml": "?"}), "book.ods")
