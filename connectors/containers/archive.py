"""Zip archives, such as the exports of Notion, Confluence and Slack. What a folder would pass over is passed over."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from connectors.base import Connector, Item, Place, Section, Source, Unreadable
from connectors.blocks import Block, Kind
from connectors.containers.members import MAX_UNPACKED_BYTES, Member, Members
from connectors.decoding import decode
from connectors.folders import is_litter

MAX_MEMBERS = 50_000
MAX_RATIO = 200

_SMALL_BYTES = 2**20
_IS_ENCRYPTED = 0x1
_IS_UTF8 = 0x800
_BUNDLE = {"manifest.json", "tables/artifacts.tsv"}


class ArchiveConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        members, is_empty = Members(source), True
        with _open(source) as archive:
            for member in _list_members(archive, members):
                for item in members.read(member):
                    is_empty = False
                    yield item
        yield from members.notes()
        if is_empty:
            yield _cite_by_name(source)

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        members = Members(source)
        with _open(source) as archive:
            for member in _list_members(archive, members):
                yield from members.read(member, places)
        if any("file" not in place.locator for place in places):
            yield _cite_by_name(source)


def _open(source: Source) -> ZipFile:
    try:
        archive = ZipFile(source.stream)
    except (BadZipFile, ValueError, NotImplementedError):
        raise Unreadable("it is not a zip archive, or is damaged or cut short") from None
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if len(entries) > MAX_MEMBERS:
        raise Unreadable(f"the archive holds more than {MAX_MEMBERS:,} files; unpack it and register the folder")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"the archive unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MB; register it unpacked")
    if entries and all(entry.flag_bits & _IS_ENCRYPTED for entry in entries):
        raise Unreadable("the archive needs a password")
    if _BUNDLE.issubset(archive.namelist()):
        raise Unreadable("it is a bundle from `brain export`, which holds what only admins may read")
    return archive


def _list_members(archive: ZipFile, members: Members) -> Iterator[Member]:
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        steps = [step for step in _path_of(entry).replace("\\", "/").split("/") if step not in ("", ".")]
        if steps and not entry.is_dir() and not any(map(is_litter, steps)):
            title = "/".join(steps[-2:])
            yield Member(members.name("/".join(steps)), title, entry.file_size, partial(_unpack, archive, entry))


def _path_of(entry: ZipInfo) -> str:
    """Many programs write UTF-8 names without saying so, and `zipfile` then takes them for code page 437."""
    if entry.flag_bits & _IS_UTF8:
        return entry.filename
    try:
        return decode(entry.filename.encode("cp437"), "utf-8")
    except (Unreadable, UnicodeError):
        return entry.filename


def _unpack(archive: ZipFile, entry: ZipInfo) -> bytes:
    if entry.flag_bits & _IS_ENCRYPTED:
        raise Unreadable("it needs a password")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # `zipfile` cannot stop the others at the stated size
        raise Unreadable("it is compressed by another method than deflate")
    if entry.file_size > max(_SMALL_BYTES, MAX_RATIO * entry.compress_size):
        raise Unreadable(f"it unpacks to more than {MAX_RATIO} times its size")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except (BadZipFile, zlib.error, EOFError):
        raise Unreadable("it is damaged") from None


def _cite_by_name(source: Source) -> Section:
    return Section([Block(Kind.PARAGRAPH, {"files": [1, 1]}, source.name)])
