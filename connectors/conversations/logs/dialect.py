"""What a log format has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from connectors.base import Conversation, Role, ToolUse
from connectors.conversations.records import Line, Record
from connectors.text.dates import parse_time


class UnknownRecord(Exception):
    """The record is of a type that the dialect has never seen. The argument names the type."""


@dataclass(frozen=True, slots=True)
class Message:
    """It has its own `id` and `time` only where one record may list messages that others hold too."""

    role: Role
    text: str
    speaker: str | None = None
    tool: ToolUse | None = None
    id: str | None = None
    time: datetime | None = None


class Dialect(ABC):
    """Reads one file. A quote is read from its line alone, so `messages` and `time` must not rest on `observe`."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.title: str | None = None
        self.project: str | None = None
        self.branch: str | None = None
        self.undone = 0

    @abstractmethod
    def messages(self, record: Record) -> list[Message]:
        """What the record says; nothing, for bookkeeping. Raises `UnknownRecord`."""

    @abstractmethod
    def observe(self, record: Record) -> None:
        """Keep what the record tells about the session."""

    def time(self, record: Record) -> datetime | None:
        return parse_time(record.get("timestamp"))

    def identity(self, record: Record) -> str | None:
        """An id that is unique among all logs, if the format has one."""
        return None

    def may_undo(self, lines: Iterable[Line]) -> bool:
        """Whether these lines may take back earlier ones, so that appending them changes more than the end."""
        return False

    def survey(self, lines: Iterable[Line]) -> None:
        """Before the log is read, find what is later taken back, and count it as `undone`."""
        return

    def stands(self, line: Line, message: Message) -> bool:
        """Whether the message was neither taken back nor replaced."""
        return True
