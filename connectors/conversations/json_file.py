"""JSON: an export or an agent's session if its first record has their keys, and text by lines otherwise."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO, ClassVar

import ijson

from connectors.base import About, Connector, Conversation, Item, Note, Place, Source, Unreadable
from connectors.conversations import chatgpt, slack
from connectors.conversations.json_values import mapping, sequence
from connectors.conversations.jsonl import LogConnector
from connectors.conversations.logs.dialect import Dialect
from connectors.conversations.logs.gemini import Gemini
from connectors.conversations.logs.opencode import OpenCode
from connectors.conversations.logs.transcript import Transcript
from connectors.conversations.messages import Said, join_sections
from connectors.conversations.records import Line, Record
from connectors.decoding import MAX_TEXT_BYTES, read_text
from connectors.documents.source_code import SourceCodeConnector
from connectors.locators import Span

_NOT_ASCII = bytes([0, *range(128, 256)])
_HEAD_BYTES = 32 * 2**20
_MOST_KEYS = 200
_DEEPEST_KEY = 4


@dataclass(frozen=True, slots=True)
class _Export:
    """A list of records."""

    tool: str
    messages: Callable[[Iterable[Record], Source], Iterator[tuple[int, list[Said]]]]

    def read(self, source: Source, spans: Sequence[Span] | None = None) -> Iterator[Item]:
        started, files = None, 0
        wanted = {number for span in spans or () for number in range(span.first, span.last + 1)}
        for number, speeches in self.messages(_records(source.stream), source):
            started = started or next((said.time for said in speeches), None)
            files += sum(said.text.count("[file: ") for said in speeches)
            if spans is None or number in wanted:
                yield from join_sections(speeches, "messages", number)
            wanted.discard(number)
            if spans is not None and not wanted:
                return
        if files:
            yield Note(f"the export names {files} shared file{'s' * (files > 1)}, whose content is not in it")
        yield About(time=started, kind="conversation", conversation=Conversation(self.tool))


@dataclass(frozen=True, slots=True)
class _Session:
    """One object, which lists its `messages`."""

    dialect: Callable[[Record], Dialect]

    def read(self, source: Source, spans: Sequence[Span] | None = None) -> Iterator[Item]:
        [session] = _records(source.stream, is_list=False)
        dialect = self.dialect(session)
        dialect.observe(session)
        records = enumerate(sequence(session.get("messages")), start=1)
        lines = [Line(number, None, mapping(record)) for number, record in records]
        return Transcript(dialect, "messages").read(lines)


_SLACK = _Export("slack", slack.messages)
_CHATGPT = _Export("chatgpt", lambda records, _: chatgpt.messages(records))
# The paths of keys that each has. `[` stands for a list.
_SIGNATURES: dict[tuple[str, ...], _Export | _Session] = {
    ("[.type", "[.ts", "[.text"): _SLACK,
    ("[.type", "[.ts", "[.blocks"): _SLACK,
    ("[.title", "[.create_time", "[.mapping"): _CHATGPT,
    ("[.current_node", "[.mapping"): _CHATGPT,
    ("sessionId", "projectHash", "messages"): _Session(Gemini),
    ("sessionId", "startTime", "messages.[.type", "messages.[.thoughts"): _Session(Gemini),
    ("info.id", "messages.[.info", "messages.[.parts"): _Session(OpenCode),
    ("info.id", "info.projectID", "messages"): _Session(OpenCode),
}


class JsonConnector(Connector):
    otherwise: ClassVar[Connector] = SourceCodeConnector()

    def read(self, source: Source) -> Iterator[Item]:
        known = _recognise(source.stream)
        return known.read(source) if known else self.otherwise.read(source)

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        if known := _recognise(source.stream):
            return known.read(source, [Span.parse(place.locator) for place in places])
        return self.otherwise.reread(source, places)


class JsonChatConnector(JsonConnector):
    """For a `.json` file that the user says is a conversation: an export, or a log with one record on each line."""

    otherwise = LogConnector()


class _AsciiReader:
    """Keys are ASCII, so they are found whatever the encoding."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        data = self._stream.read(size) if self._stream.tell() < _HEAD_BYTES else b""
        return data and (data.translate(None, _NOT_ASCII) or b" ")


def _recognise(stream: BinaryIO) -> _Export | _Session | None:
    telling = {path for signature in _SIGNATURES for path in signature}
    found = set()
    for path in _list_keys(stream):
        if path in telling and path not in found:
            found.add(path)
            for signature, known in _SIGNATURES.items():
                if found.issuperset(signature):
                    return known
    return None


def _list_keys(stream: BinaryIO) -> Iterator[str]:
    """The paths of the shallow keys of the first record, in whatever order they come."""
    path: list[str] = []
    own_keys = 0
    with suppress(ijson.JSONError, UnicodeError):
        # `ijson.parse` would spell out the path of every level, which takes memory by the square of the depth.
        for event, value in ijson.basic_parse(_AsciiReader(stream)):
            if event in ("start_map", "start_array"):
                path.append("[")
            elif event == "map_key":
                path[-1] = value
                own_keys += len(path) == 1 + (path[0] == "[")
                if len(path) < _DEEPEST_KEY:
                    yield ".".join(path)
            elif event in ("end_map", "end_array"):
                path.pop()
            if own_keys > _MOST_KEYS or (path == ["["] and not event.startswith("start_")):
                return


def _records(stream: BinaryIO, *, is_list: bool = True) -> Iterator[Record]:
    """An export too large to decode as a whole is streamed."""
    is_large = stream.seek(0, os.SEEK_END) > MAX_TEXT_BYTES
    stream.seek(0)
    try:
        if is_large:
            yield from map(mapping, ijson.items(stream, "item" if is_list else "", use_float=True))
        else:
            loaded = json.loads(read_text(stream))
            yield from map(mapping, loaded if is_list else [loaded])
    except (ValueError, RecursionError, ijson.JSONError) as error:
        raise Unreadable("the export is cut short, or is not valid JSON") from error
