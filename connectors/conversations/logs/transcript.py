"""Turn the lines of a log into sections, one for each message.

A line's text is that of its messages with a blank line between them, and `chars` counts in that text.

An event is named by the log's own id, or else by what was said and when. Where the time is missing or only a date, two
"yes" are two messages, so the previous event stands in for it: a log that repeats another's opening repeats its events.
"""

import hashlib
import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time

from connectors.base import About, CannotResume, Item, Note, Section, ToolUse, Turn, Unreadable
from connectors.blocks import Block, Kind
from connectors.cleaning import clean, one_line
from connectors.conversations.logs.dialect import Dialect, Message, UnknownRecord
from connectors.conversations.records import JsonLines, Line, Record
from connectors.text.echoes import without_packs

_TYPE_NAME = re.compile(r"[A-Za-z][\w.-]{0,39}", re.ASCII)
_TYPES_NAMED = 5


class Transcript:
    def __init__(self, dialect: Dialect, unit: str = "lines") -> None:
        self._dialect, self._unit = dialect, unit
        self._previous_event = ""
        self._seen: set[str] = set()
        self._started: datetime | None = None
        self._tool_names: dict[str, str] = {}
        self._unknown: Counter[str] = Counter()

    def read(self, lines: JsonLines | Sequence[Line]) -> Iterator[Item]:
        self._dialect.survey(lines)
        yield from self._fresh(lines)
        notes = [*(lines.notes() if isinstance(lines, JsonLines) else ()), *self._notes()]
        if not self._seen:
            raise Unreadable("; ".join(["the log holds no readable message", *(note.text for note in notes)]))
        yield from notes
        yield self._about()

    def read_from(self, lines: JsonLines, head: Iterable[Line], number: int, offset: int) -> Iterator[Item]:
        """The head tells of the session. The lines just before `offset` tell of open tool calls and of repeats."""
        if self._dialect.may_undo(lines.starting(number, offset)):
            raise CannotResume("the new lines may take back earlier ones")
        recent = lines.before(number, offset)
        gap_end, first_recent = (recent[0].offset, recent[0].number) if recent else (offset, number)
        self._recall(line for line in head if line.number < first_recent)
        if gap_end:
            self._previous_event = str(gap_end)  # the chain is broken, and must not repeat an earlier link
        self._recall(recent)
        yield from self._fresh(lines.starting(number, offset))
        yield from [*lines.notes(), *self._notes()]
        yield self._about()

    def _recall(self, lines: Iterable[Line]) -> None:
        deque(self._fresh(lines), maxlen=0)
        self._unknown.clear()

    def _fresh(self, lines: Iterable[Line]) -> Iterator[Section]:
        for line in lines:
            self._dialect.observe(line.record)
            for message, section in self._read_line(line):
                if self._dialect.stands(line, message) and section.turn and section.turn.event not in self._seen:
                    self._seen.add(section.turn.event)
                    yield section

    def _about(self) -> About:
        title = self._dialect.title
        return About(title and one_line(title), self._started, "conversation", self._dialect.conversation)

    def sections(self, line: Line) -> list[Section]:
        return [section for _, section in self._read_line(line)]

    def _read_line(self, line: Line) -> Iterator[tuple[Message, Section]]:
        position = 0
        messages = self._messages(line.record)
        for index, message in enumerate(messages):
            locator = {self._unit: [line.number, line.number]}
            if len(messages) > 1:
                locator["chars"] = [position, position + len(message.text)]
            turn = self._turn(line.record, message, index)
            yield message, Section([Block(Kind.MESSAGE, locator, message.text)], offset=line.offset, turn=turn)
            position += len(message.text) + len("\n\n")

    def _messages(self, record: Record) -> list[Message]:
        try:
            messages = self._dialect.messages(record)
        except UnknownRecord as unknown:
            self._count_unknown(unknown.args[0])
            return []
        cleaned = (said if said.tool else replace(said, text=clean(without_packs(said.text))) for said in messages)
        return [message for message in cleaned if message.text.strip()]

    def _turn(self, record: Record, message: Message, index: int) -> Turn:
        dialect, when = self._dialect, message.time or self._dialect.time(record)
        self._started = self._started or when
        self._previous_event = self._event(record, message, when, index)
        speaker = message.speaker and one_line(message.speaker, limit=100)
        tool = message.tool and self._named(message.tool)
        return Turn(message.role, self._previous_event, speaker, when, dialect.project, dialect.branch, tool)

    def _event(self, record: Record, message: Message, when: datetime | None, index: int) -> str:
        # An id is taken with the text, because tools that scrub logs give many records the same one.
        identity = message.id or self._dialect.identity(record)
        anchor = identity or (when.timestamp() if when and when.time() != time.min else None)
        call_id = message.tool and message.tool.call_id
        said = [anchor or [self._previous_event, str(when)], index, message.speaker, message.text, call_id]
        return hashlib.sha256(json.dumps([message.role, *said]).encode()).hexdigest()[:32]

    def _named(self, tool: ToolUse) -> ToolUse:
        if tool.is_result:
            return replace(tool, name=self._tool_names.pop(tool.call_id, ""))
        self._tool_names[tool.call_id] = tool.name
        return tool

    def _count_unknown(self, kind: object) -> None:
        name = kind if isinstance(kind, str) and _TYPE_NAME.fullmatch(kind) else "other"
        self._unknown[name if name in self._unknown or len(self._unknown) < _TYPES_NAMED else "other"] += 1

    def _notes(self) -> Iterator[Note]:
        if self._dialect.undone:
            yield Note("left out: turns that were rolled back")
        if total := self._unknown.total():
            names = ", ".join(f"{name} ({count})" for name, count in self._unknown.most_common())
            yield Note(f"skipped {total} record{'s' * (total > 1)} of unknown type: {names}")
