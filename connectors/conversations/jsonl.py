"""JSON Lines: a conversation if its first records are in a known dialect, and plain records otherwise."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from connectors.base import About, CannotResume, Connector, Item, Place, Section, Source, Unreadable
from connectors.blocks import Block, Kind
from connectors.cleaning import clean
from connectors.conversations.json_values import render
from connectors.conversations.logs.claude_code import ClaudeCode
from connectors.conversations.logs.codex import Codex
from connectors.conversations.logs.copilot import Copilot
from connectors.conversations.logs.cursor import Cursor
from connectors.conversations.logs.dialect import Dialect
from connectors.conversations.logs.gemini import Gemini
from connectors.conversations.logs.plain import Plain
from connectors.conversations.logs.transcript import Transcript
from connectors.conversations.records import JsonLines, Line
from connectors.text.echoes import LEFT_OUT, is_saved_reply

HEAD_RECORDS = 40


class JsonlConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        lines = JsonLines(source.stream)
        dialect = self.dialect_of(lines)
        yield from Transcript(dialect).read(lines) if dialect else _read_records(lines)

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Section]:
        lines = JsonLines(source.stream)
        dialect = self.dialect_of(lines)
        sections_of = Transcript(dialect).sections if dialect else _record_sections
        for line in lines.at(places):
            yield from sections_of(line)

    def read_from(self, source: Source, place: Place) -> Iterator[Item]:
        lines = JsonLines(source.stream)
        number, offset = lines.position(place)
        head = list(islice(lines, HEAD_RECORDS))
        dialect = self.dialect_of(head)
        if type(dialect) is not type(self.dialect_of(line for line in head if line.number <= number)):
            raise CannotResume("the new lines change what kind of log it is")
        if dialect:
            yield from Transcript(dialect).read_from(lines, head, number, offset)
        else:
            for line in lines.starting(number, offset):
                yield from _record_sections(line)
            yield from lines.notes()
            yield About(kind="structured_data")

    def dialect_of(self, lines: Iterable[Line]) -> Dialect | None:
        return detect(lines)


class LogConnector(JsonlConnector):
    """For a file that the user says is a conversation, however few of its records are messages."""

    def dialect_of(self, lines: Iterable[Line]) -> Dialect:
        return detect(lines) or Plain()


class RecordsConnector(JsonlConnector):
    """For a file that the user says is data, however much it looks like a conversation."""

    def dialect_of(self, lines: Iterable[Line]) -> None:
        return None


def detect(lines: Iterable[Line]) -> Dialect | None:
    """One record is enough to know an agent's log."""
    records = []
    for line in islice(lines, HEAD_RECORDS):
        records.append(record := line.record)
        if Codex.recognises(record):
            return Codex(record)
        if Gemini.recognises(record):
            return Gemini(records[0])
        for dialect in (ClaudeCode, Copilot, Cursor):
            if dialect.recognises(record):
                return dialect()
    return Plain() if Plain.recognises(records) else None


def _read_records(lines: JsonLines) -> Iterator[Item]:
    line = None
    for line in lines:
        yield from _record_sections(line)
    if line is None:
        cause = "it is not JSON Lines, which has one whole object on each line, ended by LF or CRLF"
        raise Unreadable("; ".join([cause, *(note.text for note in lines.notes())]))
    yield from lines.notes()
    yield About(kind="structured_data")


def _record_sections(line: Line) -> list[Section]:
    rendered = render(line.record)
    is_ours = "artifact_id" in rendered and is_saved_reply(json.dumps(line.record))
    record = Block(Kind.PARAGRAPH, {"lines": [line.number, line.number]}, LEFT_OUT if is_ours else clean(rendered))
    return [Section([record], offset=line.offset)]
