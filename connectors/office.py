"""The zip file around an Office file: its limits, its dialects, and why it will not open."""

import posixpath
import re
import zlib
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any, BinaryIO
from xml.etree.ElementTree import fromstring
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from connectors.base import Unreadable
from connectors.cleaning import one_line
from connectors.inline import Run
from connectors.text.dates import parse_time

MAX_UNPACKED = 2 * 2**30
MAX_IN_MEMORY = 256 * 2**20
DAMAGE = (BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError, TypeError)
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"

_CHUNK = 2**20
_NAMES = {
    "workbook": ("an Excel workbook", "if it is a workbook, rename it to .xls"),
    "document": ("a Word document", "save it again as .docx"),
    "presentation": ("a PowerPoint presentation", "save it again as .pptx"),
}
_ENCRYPTED = "EncryptionInfo".encode("utf-16-le")
_MEDIA_TARGET = re.compile(rb'Target="([\w./]*media/[\w.-]+)"')
_STRICT = b"http://purl.oclc.org/ooxml/"
_STRICT_NAMESPACE = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+ml|officeDocument)/""")


def checked(stream: BinaryIO) -> BinaryIO:
    """The package in the form that openpyxl reads, or `Unreadable` with the cause."""
    if not is_zipfile(stream):
        raise Unreadable(_why_no_zip(stream, "workbook"))
    with ZipFile(stream) as archive:
        check_contents(archive, MAX_UNPACKED)
        is_strict = "_rels/.rels" in archive.namelist() and _STRICT in archive.read("_rels/.rels")
        return _transitional(archive) if is_strict else stream


def without_media(stream: BinaryIO, noun: str) -> BinaryIO:
    """A document or presentation for a library that loads every member, films included, into memory."""
    if not is_zipfile(stream):
        raise Unreadable(_why_no_zip(stream, noun))
    with ZipFile(stream) as archive:
        check_contents(archive, MAX_UNPACKED, noun)
        return _transitional(archive)


def saved_at(package: BinaryIO) -> datetime | None:
    return parse_time(_read_property(package, "modified"))


def author_of(package: BinaryIO) -> str | None:
    return one_line(_read_property(package, "creator") or "") or None


def _read_property(package: BinaryIO, name: str) -> str | None:
    with ZipFile(package) as archive:
        if "docProps/core.xml" not in archive.namelist():
            return None
        return fromstring(archive.read("docProps/core.xml")).findtext(f"{{*}}{name}")


def xml_chunks(archive: ZipFile, member: str) -> Iterator[bytes]:
    """A member's bytes, cut only where a tag starts."""
    rest = b""
    with archive.open(member) as stream:
        while chunk := stream.read(_CHUNK):
            whole, bracket, tail = (rest + chunk).rpartition(b"<")
            rest = bracket + tail
            if len(rest) > 8 * _CHUNK:
                raise Unreadable("the file is damaged: one value in it is far longer than Excel allows in a cell")
            yield whole
    yield rest


def read_drawn_run(run: Any) -> Run:
    """A child of a paragraph in a slide or a shape."""
    text = "\n" if run.tag.endswith("}br") else run.findtext("{*}t") or ""
    if (style := run.find("{*}rPr")) is None:
        return Run(text)
    baseline = float(style.get("baseline", "0").rstrip("%"))
    return Run(text, style.get("strike", "noStrike") != "noStrike", (baseline > 0) - (baseline < 0))


def is_locked(data: bytes) -> bool:
    return data.startswith(COMPOUND_FILE) and _ENCRYPTED in data


def _why_no_zip(stream: BinaryIO, noun: str) -> str:
    full_name, remedy = _NAMES[noun]
    stream.seek(0)
    data = stream.read(MAX_IN_MEMORY)
    if not data:
        return "the file is empty"
    if is_locked(data):
        return f"the {noun} needs a password"
    if data.startswith(COMPOUND_FILE):
        return f"it is in an older Office format than its name says; {remedy}"
    return f"the {noun} is damaged or cut short" if data.startswith(b"PK") else f"it is not {full_name}"


def check_contents(archive: ZipFile, limit: int, noun: str = "workbook") -> None:
    members = [member for member in archive.infolist() if member.filename.endswith((".xml", ".rels", ".bin"))]
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable(f"the {noun} needs a password")
    if sum(member.file_size for member in members) > limit:
        raise Unreadable(f"the {noun} unpacks to more than {limit >> 20:,} MB")
    loaded = (
        member for member in members if not re.search(r"/(worksheets|pivotCache|externalLinks)/", member.filename)
    )
    if sum(member.file_size for member in loaded) > MAX_IN_MEMORY:
        raise Unreadable(f"the {noun}'s text or styles unpack to more than {MAX_IN_MEMORY >> 20:,} MB")


def _transitional(strict: ZipFile) -> BinaryIO:
    """Strict OOXML differs in its namespaces. The copy has only XML, and stays in memory: no text reaches the disk."""
    copy = BytesIO()
    with ZipFile(copy, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for member in dict.fromkeys(strict.namelist()):
            if member.endswith((".xml", ".rels")):
                with archive.open(member, "w", force_zip64=True) as target:
                    for chunk in xml_chunks(strict, member):
                        target.write(_STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", chunk))
            else:
                archive.writestr(member, b"")
        for member in _list_linked_media(strict) - set(strict.namelist()):  # a lost picture is no reason to refuse
            archive.writestr(member, b"")
    return copy


def _list_linked_media(archive: ZipFile) -> set[str]:
    media = set()
    for member in archive.namelist():
        if member.endswith(".rels"):
            folder = PurePosixPath(member).parent.parent
            targets = (target.decode() for target in _MEDIA_TARGET.findall(archive.read(member)))
            media |= {posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets}
    return media
