"""What an Excel sheet has besides its cells: links, comments, checkboxes, text boxes and pictures."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import unescape
from itertools import islice, product
from typing import Any
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped]
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import coordinate_to_tuple
from selectolax.lexbor import LexborHTMLParser

from connectors.inline import RunWriter, write_checkbox, write_comment
from connectors.office import read_drawn_run
from connectors.tables.sheets import Address

_MAX_LINKED_CELLS = 1000
_LINK = re.compile(rb"<(?:\w+:)?hyperlink\s([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(\w+)=(["'])(.*?)\2""")
_UNREAD = {"chart": "charts", "pic": "pictures", "relIds": "SmartArt"}
_UNREAD |= {"control": "ActiveX controls", "oleObject": "embedded objects", "package": "embedded objects"}


def find_related(archive: ZipFile, member: str) -> list[Any]:
    path = get_rels_path(member)  # type: ignore[no-untyped-call]
    return list(get_dependents(archive, path)) if path in archive.namelist() else []


def _read_shape(shape: Any, writer: RunWriter) -> str:
    paragraphs = (writer.write(map(read_drawn_run, paragraph)) for paragraph in shape.iterfind("{*}txBody/{*}p"))
    return " ".join(" ".join(paragraphs).split())


class Extras:
    def __init__(self, archive: ZipFile, sheet: str, writer: RunWriter) -> None:
        self.links: dict[Address, str] = {}
        self._archive, self._writer = archive, writer
        self._members = set(archive.namelist())
        self._related = find_related(archive, sheet)
        self._targets = {link.Id: link.Target for link in self._related}

    def find_links(self, chunk: bytes) -> None:
        """Take in those that a stretch of the sheet's XML declares."""
        for written in _LINK.findall(chunk) if b"hyperlink" in chunk else ():
            attributes = {name: unescape(value) for name, _, value in _ATTRIBUTE.findall(written.decode())}
            if target := self._targets.get(attributes.get("id")):
                corners = [coordinate_to_tuple(corner) for corner in attributes["ref"].split(":")]
                (top, left), (bottom, right) = corners[0], corners[-1]
                for address in islice(product(range(top, bottom + 1), range(left, right + 1)), _MAX_LINKED_CELLS):
                    self.links[address] = "#".join(filter(None, [target, attributes.get("location")]))

    def read_remarks(self) -> dict[Address, list[str]]:
        """A thread of comments is also saved as a note, for older programs."""
        remarks = defaultdict(list)
        for address, text in self._read_threads():
            remarks[address].append(text)
        for address, text in self._read_notes():
            remarks.setdefault(address, [text])
        for address, text in (*self._read_checkboxes(), *self._read_text_boxes()):
            remarks[address].append(text)
        return remarks

    def list_unread(self) -> list[str]:
        tags = {element.tag.rpartition("}")[2] for root in self._parse("drawing") for element in root.iter()}
        kinds = {link.Type.rpartition("/")[2] for link in self._related}
        return [name for kind, name in _UNREAD.items() if kind in tags | kinds]

    def _read_text_boxes(self) -> Iterator[tuple[Address, str]]:
        """Each belongs to the cell under its top left corner. A form's controls are repeated here, as hidden shapes."""
        for anchor in (found for drawing in self._parse("drawing") for found in drawing.iterfind(".//{*}from/..")):
            row, column = (int(anchor.findtext(f"{{*}}from/{{*}}{name}")) + 1 for name in ("row", "col"))
            for shape in anchor.iterfind(".//{*}sp"):
                if shape.find("*/{*}cNvPr[@hidden='1']") is None and (text := _read_shape(shape, self._writer)):
                    yield (row, column), text

    def _read_threads(self) -> Iterator[tuple[Address, str]]:
        for thread in self._parse("threadedComment"):
            lists = (fromstring(self._archive.read(name)) for name in self._members if name.startswith("xl/persons/p"))
            names = {person.get("id"): person.get("displayName") for people in lists for person in people}
            for comment in thread.iterfind("{*}threadedComment[@ref]"):
                text = write_comment(names.get(comment.get("personId")), comment.findtext("{*}text", ""))
                yield coordinate_to_tuple(comment.get("ref")), text

    def _read_notes(self) -> Iterator[tuple[Address, str]]:
        for notes in self._parse("comments"):
            names = {str(number): author.text for number, author in enumerate(notes.iterfind("{*}authors/{*}author"))}
            for note in notes.iterfind("{*}commentList/{*}comment"):
                if text := "".join(piece.text or "" for piece in note.iterfind(".//{*}t")).strip():
                    address = coordinate_to_tuple(note.get("ref").partition(":")[0])
                    yield address, write_comment(names.get(note.get("authorId")), text)

    def _read_checkboxes(self) -> Iterator[tuple[Address, str]]:
        """They are in VML, which Excel does not write as well-formed XML. An anchor counts from 0."""
        for drawing in self._load("vmlDrawing"):
            for box in LexborHTMLParser(drawing).css("[objecttype=Checkbox], [objecttype=Radio]"):
                anchor, state = box.css_first(r"x\:anchor"), box.css_first(r"x\:checked")
                if anchor is None or box.parent is None:
                    continue
                left, _, top, _, _, _, bottom, _ = map(int, anchor.text().split(","))
                label = " ".join(word for div in box.parent.css("div") for word in div.text().split())
                mark = write_checkbox(state is not None and state.text().strip() == "1")
                yield ((top + bottom) // 2 + 1, left + 1), f"{mark} {label}".strip()

    def _load(self, kind: str) -> Iterator[bytes]:
        for link in self._related:
            if link.Type.endswith(f"/{kind}") and link.Target in self._members:
                yield self._archive.read(link.Target)

    def _parse(self, kind: str) -> Iterator[Any]:
        return map(fromstring, self._load(kind))
