"""What a connector is, and what it yields."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import BinaryIO, ClassVar

from connectors.blocks import Block, Kind, Records
from connectors.locators import Locator


class Unreadable(Exception):
    """The file cannot be read. The message names the cause, and holds none of the file's text."""


class CannotResume(Exception):
    """The file has to be read from its start."""


@dataclass(frozen=True, slots=True)
class Source:
    """An open file. Connectors never see a path, so they cannot write to it or read beside it.

    `encoding` is what the user says that its text is in. Without one, it is detected. `exclude` holds the ignore
    patterns that reach the files inside it. `load_people` gives names by their ids, if its export lists them apart.
    """

    name: str
    stream: BinaryIO
    include_hidden: bool = False
    encoding: str | None = None
    exclude: tuple[str, ...] = ()
    load_people: Callable[[], Mapping[str, str]] = dict
    in_bulk: bool = field(default=False, kw_only=True)
    """Whether only the cells of its tables are wanted, so that a section may have `records`."""


class Role(StrEnum):
    HUMAN = "human"
    ASSISTANT = "assistant"
    TOOL = "tool"
    HARNESS = "harness"


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A tool call, or its result. The two share `call_id`."""

    call_id: str
    is_result: bool = False
    name: str = ""
    command: str | None = None
    files: tuple[str, ...] = ()
    edits: bool = False
    failed: bool = False


@dataclass(frozen=True, slots=True)
class Turn:
    """Who produced a passage of a conversation, and when.

    `event` names the message. Its passages share it, and so does its repeat in a resumed or forked log.
    """

    role: Role
    event: str
    speaker: str | None = None
    time: datetime | None = None
    project: str | None = None
    branch: str | None = None
    tool: ToolUse | None = None


@dataclass(frozen=True, slots=True)
class Section:
    """Blocks that may share a passage, with their text already cleaned. The chunker makes passages of them.

    A section is one unit of its format, such as a page, a row or a message, unless it `flows` over many lines or
    paragraphs. `heading` is the block that opens it, which its passages leave out. `caption` is shown above them in
    place of their path. The other fields are a passage's.
    """

    blocks: Sequence[Block]
    flows: bool = False
    heading: Block | None = None
    caption: str | None = None
    part: str = ""
    label: str | None = None
    offset: int | None = None
    turn: Turn | None = None
    records: Records | None = None
    """The rows that follow its last block in the same table, already clean."""


@dataclass(frozen=True, slots=True)
class Passage:
    """The unit of retrieval.

    `part` names the sheet, where a file has parts that can be permitted apart. `label` is the page number as printed.
    `offset` is the connector's own shortcut back to the passage, such as the byte at which its line starts.

    `path` and `blocks` are the structure of `heading` and `text`, and never say more than those do. A passage that is
    made without them, or whose text is changed, is one block under one heading.
    """

    locator: Locator
    text: str
    heading: str = ""
    part: str = ""
    label: str | None = None
    offset: int | None = None
    turn: Turn | None = None
    path: tuple[str, ...] = ()
    blocks: tuple[Block, ...] = ()

    def __post_init__(self) -> None:
        if not self.blocks or not all(name in self.heading for name in self.path):
            object.__setattr__(self, "path", (self.heading,) if self.heading else ())
        if not self.blocks or not all(block.text in self.text for block in self.blocks):
            kind = Kind.MESSAGE if self.turn else Kind.PARAGRAPH
            object.__setattr__(self, "blocks", (Block(kind, self.locator, self.text),))

    @property
    def rows(self) -> list[Block]:
        """The rows of data in it, whether it is a row of a sheet or a stretch of a document."""
        return [block for block in self.blocks if block.kind is Kind.DATA_ROW]

    @property
    def digest(self) -> bytes:
        """Covers all that a citation shows and not where it stands, so a passage that moves keeps its digest."""
        shown: list[object] = [self.heading, self.text]
        if self.turn:
            shown += [self.turn.role, self.turn.speaker, self.turn.time]
        first = self.blocks[0]
        if first.kind is Kind.DATA_ROW and first.table and first.table.is_verbatim:
            shown.append(first.table.columns)  # its cells have headers from the passage before
        return hashlib.sha256(json.dumps(shown, default=str).encode()).digest()[:16]


@dataclass(frozen=True, slots=True)
class Conversation:
    """Where a log came from. `parent_id` is the session that it resumes, forks or works for as a subagent."""

    tool: str
    session_id: str | None = None
    parent_id: str | None = None
    is_subagent: bool = False


@dataclass(frozen=True, slots=True)
class About:
    """What is known of the whole file. Everyone who may read any part sees it, so it holds nothing from one part."""

    title: str | None = None
    time: datetime | None = None
    kind: str | None = None
    conversation: Conversation | None = None
    author: str | None = None
    time_is_property: bool = False
    """Whether `time` is only when a program saved the file. A date in its title or name is then preferred."""


@dataclass(frozen=True, slots=True)
class Note:
    """Something that was left out or passed over, for the readers of `part`, or of any part if that is None."""

    text: str
    part: str | None = None


@dataclass(frozen=True, slots=True)
class Place:
    """Where a passage was when it was indexed."""

    locator: Locator
    offset: int | None = None


Item = Section | Passage | About | Note


def cite_by_name(source: Source) -> Section:
    """All that is indexed of a file that shows no text."""
    return Section([Block(Kind.PARAGRAPH, {"files": [1, 1]}, source.name)])


class Connector(ABC):
    """Reads one format. Register a subclass under the `company_brain.connectors` entry point."""

    suffixes: ClassVar[tuple[str, ...]]
    kinds: ClassVar[tuple[str, ...]]
    """The artifact types that it can read a file as. The first is the default."""
    version: ClassVar[int] = 1
    """Raise it when a file would give other passages than before. Every file that it has read is then read again."""

    @abstractmethod
    def read(self, source: Source) -> Iterator[Item]:
        """Yield sections or passages in reading order, and at most one `About`. Raise `Unreadable` on bad input."""

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        """Yield at least what is now at `places`, as `read` would. Override this where a format can seek."""
        return self.read(source)

    def read_from(self, source: Source, place: Place) -> Iterator[Item]:
        """Yield what `read` would from `place` on. Override this where a format grows by appending."""
        raise CannotResume("this format is read whole")
