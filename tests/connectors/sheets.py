"""Make table files in memory, and read them."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

from connectors import registry
from connectors.base import Note, Passage, Source

SHEET = "xl/worksheets/sheet1.xml"


def workbook(rows, *, merged=()):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    return book


def saved(book):
    stream = BytesIO()
    book.save(stream)
    return stream.getvalue()


def zipped(members):
    stream = BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def unzipped(data):
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def with_sheet_xml(book, pattern, replacement):
    members = unzipped(saved(book))
    members[SHEET], count = re.subn(pattern, replacement, members[SHEET])
    assert count
    return zipped(members)


def source(file, name="book.xlsx", **options):
    return Source(name, BytesIO(file if isinstance(file, bytes) else saved(file)), **options)


def items(file, name="book.xlsx", **options):
    return list(registry.read(source(file, name, **options)))


def passages(file, name="book.xlsx", **options):
    return [item for item in items(file, name, **options) if isinstance(item, Passage)]


def notes(file, name="book.xlsx", **options):
    return [(item.part, item.text) for item in items(file, name, **options) if isinstance(item, Note)]


def texts(file, name="book.xlsx", **options):
    return {passage.locator["range"]: passage.text for passage in passages(file, name, **options)}


def headings(file):
    return {passage.locator["range"]: passage.heading for passage in passages(file)}
