"""Zip archives, such as the exports of Notion, Confluence and Slack.

What a folder would pass over is passed over: litter, what its ignore files name, and what only its owner may read.
"""

import re
import stat
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from connectors.base import Connector, Item, Note, Place, Source, Unreadable, cite_by_name
from connectors.containers.members import MAX_MEMBER_BYTES, MAX_UNPACKED_BYTES, Member, Members
from connectors.conversations.slack import read_people
from connectors.decoding import decode
from connectors.folders import is_litter
from connectors.ignores import IGNORE_FILES, Pattern, is_ignored, reach_inside

MAX_MEMBERS = 50_000
MAX_RATIO = 200

_SMALL_BYTES = 2**20
_IS_ENCRYPTED = 0x1
_IS_UTF8 = 0x800
_TOP = Path()
_NOTION_VIEW = re.compile(r" [0-9a-f]{32}\.csv$")
_BUNDLE = {"manifest.json", "tables/artifacts.tsv"}


class ArchiveConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        members, is_empty = Members(source), True
        with _open(source) as archive:
            contents = _Contents(archive, source)
            for member in contents.list_members(members):
                for item in members.read(member):
                    is_empty = False
                    yield item
        yield from (*contents.notes(), *members.notes())
        if is_empty:
            yield cite_by_name(source)

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        members = Members(source)
        with _open(source) as archive:
            for member in _Contents(archive, source).list_members(members, places):
                yield from members.read(member, places)
        if any("file" not in place.locator for place in places):
            yield cite_by_name(source)


class _Contents:
    def __init__(self, archive: ZipFile, source: Source) -> None:
        self._archive = archive
        ordered = sorted(archive.infolist(), key=lambda entry: entry.filename)
        self._entries = [(_find_path(entry, source.encoding), entry) for entry in ordered]
        self._files = {path: entry for path, entry in self._entries if not entry.is_dir()}
        self._excluded = Pattern.parse(_TOP, source.exclude)
        # If no one else may read any of it, the modes say nothing about one file.
        is_shared = not all(map(_is_private, self._files.values()))
        self._private = {path for path, entry in self._entries if is_shared and _is_private(entry)}
        self._patterns = cache(self._read_patterns)
        self._people = cache(self._read_people)
        self._left_out: Counter[str] = Counter()

    def list_members(self, members: Members, places: Sequence[Place] | None = None) -> Iterator[Member]:
        """With `places`, the rules are tried only on the members that hold one."""
        wanted = {str(step) for place in places or () for step in _list_steps(Path(place.locator.get("file", "")))}
        for path, entry in self._entries:
            if entry.is_dir() or not path.parts or any(map(is_litter, path.parts)) or self._is_copy(path):
                continue
            name, title = members.name(str(path)), "/".join(path.parts[-2:])
            if places is not None and name not in wanted:
                continue
            if reason := self._find_omission(path):
                self._left_out[reason] += 1
                continue
            unpack, people = partial(_unpack, self._archive, entry), partial(self._people, path.parent.parent)
            exclude = reach_inside(path, [*self._excluded, *self._list_rules(path)])
            yield Member(name, title, entry.file_size, unpack, exclude, people)

    def notes(self) -> Iterator[Note]:
        """They give no names, which may be what was to be kept out."""
        for reason, count in self._left_out.items():
            yield Note(f"left out: {count:,} file{'s' * (count > 1)} that {reason}")

    def _is_copy(self, path: Path) -> bool:
        """Notion exports a database twice: as it is viewed, and with all its rows."""
        return bool(_NOTION_VIEW.search(path.name)) and path.with_stem(f"{path.stem}_all") in self._files

    def _find_omission(self, path: Path) -> str | None:
        for step in _list_steps(path):
            if step in self._private:
                return "only the owner may read"
            is_named = partial(is_ignored, step, is_folder=step != path)
            if is_named(self._excluded) or is_named(self._list_rules(step)):
                return "an ignore rule names"
        return None

    def _list_rules(self, path: Path) -> list[Pattern]:
        return [pattern for folder in path.parents for pattern in self._patterns(folder)]

    def _read_patterns(self, folder: Path) -> list[Pattern]:
        entries = filter(None, (self._files.get(folder / name) for name in IGNORE_FILES))
        try:
            lines = [line for entry in entries for line in decode(_unpack(self._archive, entry)).splitlines()]
        except Unreadable:
            raise Unreadable("an ignore file in it cannot be read, so the archive is left out") from None
        return Pattern.parse(folder, lines)

    def _read_people(self, folder: Path) -> Mapping[str, str]:
        """A Slack export lists them beside the folders of its channels."""
        path = folder / "users.json"
        if path in self._files and not self._find_omission(path):
            with suppress(Unreadable):
                return read_people(_unpack(self._archive, self._files[path]))
        return {}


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


def _find_path(entry: ZipInfo, encoding: str | None) -> Path:
    """Many programs do not say what a name is written in, and `zipfile` then takes it for code page 437."""
    name = entry.filename
    if not entry.flag_bits & _IS_UTF8 and not name.isascii():
        written = name.encode("cp437", "replace")
        for candidate in filter(None, ["utf-8", encoding]):
            with suppress(Unreadable):
                name = decode(written, candidate)
                break
    return Path(name.replace("\\", "/").lstrip("/"))


def _list_steps(path: Path) -> list[Path]:
    """The folders above it, and itself."""
    return [*path.parents[:-1], path]


def _is_private(entry: ZipInfo) -> bool:
    """A mode without a type of file is a program's default, and was never on a disk."""
    mode = entry.external_attr >> 16
    return bool(stat.S_IFMT(mode)) and not mode & (stat.S_IRGRP | stat.S_IROTH)


def _unpack(archive: ZipFile, entry: ZipInfo) -> bytes:
    if entry.flag_bits & _IS_ENCRYPTED:
        raise Unreadable("it needs a password")
    if entry.file_size > MAX_MEMBER_BYTES:
        raise Unreadable(f"it unpacks to more than {MAX_MEMBER_BYTES >> 20} MB")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # `zipfile` cannot stop the others at the stated size
        raise Unreadable("it is compressed by another method than deflate")
    if entry.file_size > max(_SMALL_BYTES, MAX_RATIO * entry.compress_size):
        raise Unreadable(f"it unpacks to more than {MAX_RATIO} times its size")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except (BadZipFile, zlib.error, EOFError):
        raise Unreadable("it is damaged") from None
