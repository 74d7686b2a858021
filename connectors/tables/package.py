"""The zip file around a workbook: its limits, its dialects, and why it will not open."""

import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO
from xml.etree.ElementTree import ParseError
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from connectors.base import Unreadable

MAX_UNPACKED = 2 * 2**30
MAX_IN_MEMORY = 256 * 2**20
DAMAGE = (BadZipFile, zlib.error, EOFError, ParseError, LookupError, ValueError, TypeError)
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")

_CHUNK = 2**20
_ENCRYPTED = "EncryptionInfo".encode("utf-16-le")
_STRICT = b"http://purl.oclc.org/ooxml/"
_STRICT_NAMESPACE = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/""")


def checked(stream: BinaryIO) -> BinaryIO:
    """The package in the form that openpyxl reads, or `Unreadable` with the cause."""
    if not is_zipfile(stream):
        raise Unreadable(_why_no_zip(stream))
    with ZipFile(stream) as archive:
        check_contents(archive, MAX_UNPACKED)
        is_strict = "_rels/.rels" in archive.namelist() and _STRICT in archive.read("_rels/.rels")
        return _transitional(archive) if is_strict else stream


def xml_chunks(archive: ZipFile, member: str) -> Iterator[bytes]:
    """A member's bytes, cut only where a tag starts."""
    rest = b""
    with archive.open(member) as stream:
        while chunk := stream.read(_CHUNK):
            whole, bracket, tail = (rest + chunk).rpartition(b"<")
            rest = bracket + tail
            if len(rest) > 8 * _CHUNK:
                raise Unreadable("the workbook is damaged: a cell is far longer than Excel allows")
            yield whole
    yield rest


def is_locked(data: bytes) -> bool:
    return data.startswith(COMPOUND_FILE) and _ENCRYPTED in data


def _why_no_zip(stream: BinaryIO) -> str:
    stream.seek(0)
    data = stream.read(MAX_IN_MEMORY)
    if not data:
        return "the file is empty"
    if is_locked(data):
        return "the workbook needs a password"
    if data.startswith(COMPOUND_FILE):
        return "it is in an older Office format than its name says; if it is a workbook, rename it to .xls"
    return "the workbook is damaged or cut short" if data.startswith(b"PK") else "it is not an Excel workbook"


def check_contents(archive: ZipFile, limit: int) -> None:
    members = [member for member in archive.infolist() if member.filename.endswith((".xml", ".rels", ".bin"))]
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable("the workbook needs a password")
    if sum(member.file_size for member in members) > limit:
        raise Unreadable(f"the workbook unpacks to more than {limit >> 20:,} MB")
    loaded = (
        member for member in members if not re.search(r"/(worksheets|pivotCache|externalLinks)/", member.filename)
    )
    if any(member.file_size > MAX_IN_MEMORY for member in loaded):
        raise Unreadable(f"the workbook's text or styles unpack to more than {MAX_IN_MEMORY >> 20:,} MB")


def _transitional(strict: ZipFile) -> BinaryIO:
    """Strict OOXML differs in its namespaces. The copy stays in memory, so that no text reaches the disk."""
    copy = BytesIO()
    with ZipFile(copy, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for member in strict.namelist():
            if member.endswith((".xml", ".rels")):
                with archive.open(member, "w", force_zip64=True) as target:
                    for chunk in xml_chunks(strict, member):
                        target.write(_STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", chunk))
    return copy
