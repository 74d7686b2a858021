"""Google's own documents, as files in formats that connectors read."""

import csv
import io
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from connectors.base import Unreadable
from connectors.sources.client import MAX_BYTES
from connectors.sources.drive.client import TooLarge

WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ONLY_SHEET = "First sheet"

_PICTURE = re.compile(rb"^\[[^\]\n]+\]: <data:[^>\n]*>", re.MULTILINE)
_SAVE_TIME = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")

Download = Callable[[str], bytes]
"""Gives the document as this media type."""


class Export(NamedTuple):
    suffix: str
    read: Callable[[Download], bytes]


def _read_document(download: Download) -> bytes:
    return _PICTURE.sub(b"", download("text/markdown"))


def _read_slides(download: Download) -> bytes:
    """As text, since the pictures of an ordinary deck take any other format past the limit on exports."""
    return download("text/plain")


def _read_spreadsheet(download: Download) -> bytes:
    """Where no workbook is to be had, CSV still gives the first sheet."""
    with suppress(TooLarge, BadZipFile):
        return _drop_save_times(download(WORKBOOK))
    return _drop_save_times(_write_workbook(download("text/csv")))


def _write_workbook(table: bytes) -> bytes:
    from openpyxl import Workbook  # slow to import, and seldom needed
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook, saved = Workbook(), io.BytesIO()
    sheet = workbook.worksheets[0]
    sheet.title = ONLY_SHEET
    text = ILLEGAL_CHARACTERS_RE.sub("", table.decode("utf-8-sig", errors="replace"))
    try:
        for row, values in enumerate(csv.reader(io.StringIO(text, newline="")), start=1):
            for column, value in enumerate(values, start=1):
                sheet.cell(row, column, value or None).data_type = "s"  # so that `=1+1` stays text
    except csv.Error:
        raise Unreadable("its export is not valid CSV") from None
    workbook.save(saved)
    return saved.getvalue()


def _drop_save_times(workbook: bytes) -> bytes:
    """Every export has the time at which it was made, so no two would have the same bytes."""
    steady = io.BytesIO()
    with ZipFile(io.BytesIO(workbook)) as old, ZipFile(steady, "w") as new:
        if sum(member.file_size for member in old.infolist()) > 2 * MAX_BYTES:
            raise TooLarge("the workbook is too large")
        for name in sorted(old.namelist()):
            data = _SAVE_TIME.sub(b"", old.read(name)) if name == "docProps/core.xml" else old.read(name)
            new.writestr(ZipInfo(name), data, ZIP_DEFLATED, compresslevel=1)
    return steady.getvalue()


EXPORTS = {
    "application/vnd.google-apps.document": Export(".md", _read_document),
    "application/vnd.google-apps.spreadsheet": Export(".xlsx", _read_spreadsheet),
    "application/vnd.google-apps.presentation": Export(".txt", _read_slides),
}
