"""Write plain data as a workbook, a PDF or a log."""

import json
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DecodedStreamObject, DictionaryObject, NameObject

A4 = (595, 842)
MINUTES_PER_TURN = 2


def write_workbook(
    path: Path, sheets: Mapping[str, Iterable[Sequence[object]]], *, number_format: str = "General"
) -> None:
    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
        for cell in (cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, int | float)):
            cell.number_format = number_format
    book.save(path)


def write_pdf(path: Path, title: str, day: datetime, pages: Mapping[str, Sequence[str]]) -> None:
    """One page for each heading, which is also its entry in the outline."""
    writer = PdfWriter()
    writer.add_metadata({"/Title": title, "/CreationDate": f"D:{day:%Y%m%d%H%M%S}Z"})
    font = _names({"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"})
    for number, (heading, paragraphs) in enumerate(pages.items()):
        page = writer.add_blank_page(*A4)
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        lines = [line for paragraph in paragraphs for line in ("", *textwrap.wrap(paragraph, 88))]
        content = DecodedStreamObject()
        content.set_data(f"BT 60 780 Td 16 TL /F1 16 Tf {_shown([heading])} /F1 11 Tf {_shown(lines)} ET".encode())
        page.replace_contents(ContentStream(content, writer))
        writer.add_outline_item(title=heading, page_number=number)
    writer.write(path)


def write_log(path: Path, start: datetime, turns: Iterable[tuple[str, str]]) -> None:
    """A speaker named `assistant` has that role. Any other is a person."""
    with path.open("w") as file:
        for number, (speaker, content) in enumerate(turns):
            voice = {"role": "assistant"} if speaker == "assistant" else {"role": "user", "name": speaker}
            time = start + timedelta(minutes=MINUTES_PER_TURN * number)
            print(json.dumps({"timestamp": time.isoformat(), **voice, "content": content}), file=file)


def _names(entries: Mapping[str, str]) -> DictionaryObject:
    return DictionaryObject({NameObject(key): NameObject(value) for key, value in entries.items()})


def _shown(lines: Iterable[str]) -> str:
    return " ".join(f"<{line.encode('latin-1').hex()}> Tj T*" for line in lines)
