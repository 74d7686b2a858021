"""The workbook formats that openpyxl does not read. The file's first bytes choose among them, since names mislead."""

import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from zipfile import ZipFile

from connectors.base import Source, Unreadable
from connectors.office import COMPOUND_FILE, DAMAGE, check_contents, is_locked
from connectors.tables.ods import open_ods
from connectors.tables.sheets import Book, SheetsConnector
from connectors.tables.xls import open_xls
from connectors.tables.xlsb import open_xlsb
from connectors.tables.xlsx import WorkbookConnector

MAX_UNPACKED = 128 * 2**20


class LegacyWorkbookConnector(SheetsConnector):
    @contextmanager
    def open(self, source: Source) -> Iterator[Book]:
        try:
            with ExitStack() as stack:
                yield _book(source, stack)
        except (*DAMAGE, struct.error) as error:
            raise Unreadable("the workbook is damaged") from error


def _book(source: Source, stack: ExitStack) -> Book:
    data = source.stream.read(MAX_UNPACKED + 1)
    if len(data) > MAX_UNPACKED:
        raise Unreadable(f"the file is larger than {MAX_UNPACKED >> 20} MB")
    if data.startswith(COMPOUND_FILE) and not is_locked(data):
        return open_xls(data)
    if data.startswith(b"PK"):
        archive = stack.enter_context(ZipFile(BytesIO(data)))
        check_contents(archive, MAX_UNPACKED)
        if "META-INF/manifest.xml" in archive.namelist():
            return open_ods(archive)
        if "xl/workbook.bin" in archive.namelist():
            return open_xlsb(data, archive)
    return stack.enter_context(WorkbookConnector().open(source))
