"""Read the files inside a file, each with its own connector. They are unpacked in memory, never to the disk.

A member's locators gain its name as `file`, and its headings start with that name. One that cannot be read is named in
the notes, and costs the others nothing. The limits hold for the outermost file, however its members are nested.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO

from connectors import registry
from connectors.base import Item, Note, Passage, Place, Section, Source, Unreadable
from connectors.blocks import Block
from connectors.catalogue import PICTURE, format_for, is_bare_mailbox
from connectors.cleaning import one_line
from connectors.locators import Locator

MAX_DEPTH = 3
MAX_MEMBER_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_PICTURES = 10

_NOTES_SHOWN = 20
_NAMES_SHOWN = 5
_NOTION_ID = re.compile(r" [0-9a-f]{32}(?:_all)?\b|^Export-[0-9a-f-]{36}(?:/|-Part-\d+\.zip$)")


@dataclass(slots=True)
class _Allowance:
    size: int = field(default_factory=lambda: MAX_UNPACKED_BYTES)
    pictures: int = MAX_PICTURES


@dataclass(frozen=True, slots=True)
class _Unpacked(Source):
    depth: int = 0
    allowance: _Allowance = field(default_factory=_Allowance)


@dataclass(frozen=True, slots=True)
class Member:
    """`title` stands above its headings. `unpack` may raise `Unreadable`. The rest is as in a `Source`."""

    name: str
    title: str
    size: int
    unpack: Callable[[], bytes]
    exclude: tuple[str, ...] = ()
    load_people: Callable[[], Mapping[str, str]] = dict


class Members:
    """One reading of the members of `source`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._depth = source.depth if isinstance(source, _Unpacked) else 0
        self._allowance = source.allowance if isinstance(source, _Unpacked) else _Allowance()
        self._namesakes: Counter[str] = Counter()
        self._remarks: defaultdict[str, list[str]] = defaultdict(list)

    def name(self, path: str) -> str:
        """The name that locators give to the next member at this path. Call it for every member, in order."""
        name = one_line(path, limit=1000)
        self._namesakes[name] += 1
        folder, slash, last = name.rpartition("/")
        return name if self._namesakes[name] == 1 else f"{folder}{slash}({self._namesakes[name]}) {last}"

    def read(self, member: Member, places: Sequence[Place] | None = None) -> Iterator[Section | Passage]:
        """All of a member, or whichever of `places` are in it."""
        inner_places = None if places is None else _places_in(member.name, places)
        if inner_places == []:
            return
        try:
            items = list(registry.read_uncut(self._unpack(member, is_whole=places is None), places=inner_places))
        except Unreadable as error:
            self._remarks[f"not read, since {error}"].append(member.name)
            return
        for item in items:
            if isinstance(item, Note):
                self._remarks[item.text].append(member.name)
            elif isinstance(item, Section):
                yield _nest_section(item, member)
            elif isinstance(item, Passage):
                yield _nest_passage(item, member)

    def notes(self) -> Iterator[Item]:
        for remark, names in list(self._remarks.items())[:_NOTES_SHOWN]:
            more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
            yield Note(f"{', '.join(names[:_NAMES_SHOWN])}{more}: {remark}")
        if (rest := len(self._remarks) - _NOTES_SHOWN) > 0:
            yield Note(f"and {rest} more notes on the files in it")

    def _unpack(self, member: Member, *, is_whole: bool) -> Source:
        file_name = member.name.rpartition("/")[2] + (".mbox" if is_bare_mailbox(member.name) else "")
        chosen = format_for(file_name, None)
        if chosen is None:
            raise Unreadable("no connector reads this kind of file")
        if self._depth >= MAX_DEPTH:
            raise Unreadable(f"it is nested more than {MAX_DEPTH} files deep")
        if member.size > MAX_MEMBER_BYTES:
            raise Unreadable(f"it unpacks to more than {MAX_MEMBER_BYTES >> 20} MB")
        if self._depth and member.size > self._allowance.size:
            raise Unreadable(f"the nested files unpack to more than {MAX_UNPACKED_BYTES >> 20:,} MB")
        if chosen is PICTURE and is_whole:
            self._allowance.pictures -= 1
            if self._allowance.pictures < 0:
                raise Unreadable(f"only the first {MAX_PICTURES} pictures are recognised")
        if self._depth:
            self._allowance.size -= member.size
        options = (self._source.include_hidden, self._source.encoding, member.exclude, member.load_people)
        return _Unpacked(file_name, BytesIO(member.unpack()), *options, self._depth + 1, self._allowance)


def _places_in(name: str, places: Sequence[Place]) -> list[Place]:
    """Those that lie in the member, as it would give them itself."""
    found = []
    for place in places:
        locator = dict(place.locator)
        file = locator.pop("file", "")
        if file == name:
            found.append(Place(locator))
        elif file.startswith(f"{name}/"):
            found.append(Place(locator | {"file": file.removeprefix(f"{name}/")}))
    return found


def _nest_locator(locator: Locator, member: Member) -> Locator:
    name = f"{member.name}/{locator['file']}" if "file" in locator else member.name
    return {"file": name, **locator} | {"file": name}


def _nest_block(block: Block, member: Member, title: str) -> Block:
    table = block.table and block.table._replace(locator=_nest_locator(block.table.locator, member))
    return block._replace(locator=_nest_locator(block.locator, member), path=_lead(title, block.path), table=table)


def _nest_section(section: Section, member: Member) -> Section:
    title = _title_of(member)
    blocks = [_nest_block(block, member, title) for block in section.blocks]
    heading = section.heading and _nest_block(section.heading, member, title)
    caption = None if section.caption is None else _under(title, section.caption)
    return replace(section, blocks=blocks, heading=heading, caption=caption, part="", offset=None)


def _nest_passage(passage: Passage, member: Member) -> Passage:
    title = _title_of(member)
    return replace(
        passage,
        locator=_nest_locator(passage.locator, member),
        heading=_under(title, passage.heading),
        path=_lead(title, passage.path),
        blocks=tuple(_nest_block(block, member, title) for block in passage.blocks),
        part="",
        offset=None,
    )


def _title_of(member: Member) -> str:
    return one_line(_NOTION_ID.sub("", member.title))


def _under(title: str, heading: str) -> str:
    return " > ".join(filter(None, [title, heading]))


def _lead(title: str, path: tuple[str, ...]) -> tuple[str, ...]:
    return (title, *path) if title else path
