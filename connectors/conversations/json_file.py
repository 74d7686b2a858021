"""JSON: a Slack or ChatGPT export if its first record has their keys, and text by lines otherwise."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, ClassVar

import ijson

from connectors.base import About, Connector, Conversation, Item, Place, Source, Unreadable
from connectors.conversations import chatgpt, slack
from connectors.conversations.json_values import mapping
from connectors.conversations.jsonl import LogConnector
from connectors.conversations.messages import Said
from connectors.conversations.records import Record
from connectors.decoding import MAX_TEXT_BYTES, read_text
from connectors.documents.source_code import SourceCodeConnector
from connectors.locators import Span

_HEAD_BYTES = 2**16
_NOT_ASCII = bytes([0, *range(128, 256)])


@dataclass(frozen=True, slots=True)
class _Export:
    tool: str
    keys: frozenset[str]
    messages: Callable[[Iterable[Record]], Iterator[Said]]


_EXPORTS = (
    _Export("slack", frozenset({"type", "ts", "text"}), slack.messages),
    _Export("chatgpt", frozenset({"title", "create_time", "mapping"}), chatgpt.messages),
)


class JsonConnector(Connector):
    otherwise: ClassVar[Connector] = SourceCodeConnector()

    def read(self, source: Source) -> Iterator[Item]:
        if not (export := _recognised(source.stream)):
            yield from self.otherwise.read(source)
            return
        started = None
        for number, said in enumerate(export.messages(_records(source.stream)), start=1):
            started = started or said.time
            yield said.section("messages", number)
        yield About(time=started, kind="conversation", conversation=Conversation(export.tool))

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        if not (export := _recognised(source.stream)):
            yield from self.otherwise.reread(source, places)
            return
        spans = [Span.parse(place.locator) for place in places]
        last = max((span.last for span in spans), default=0)
        for number, said in enumerate(islice(export.messages(_records(source.stream)), last), start=1):
            if any(span.first <= number <= span.last for span in spans):
                yield said.section("messages", number)


class JsonChatConnector(JsonConnector):
    """For a `.json` file that the user says is a conversation: an export, or a log with one record on each line."""

    otherwise = LogConnector()


def _recognised(stream: BinaryIO) -> _Export | None:
    """Keys are ASCII, so they are found in the first bytes whatever the encoding."""
    keys, depth = set(), 0
    with suppress(ijson.JSONError):
        # `ijson.parse` would spell out the path of every level, which takes memory by the square of the depth.
        for event, value in ijson.basic_parse(stream.read(_HEAD_BYTES).translate(None, _NOT_ASCII)):
            if (depth, event) in ((0, "start_map"), (2, "end_map")):
                break
            if (depth, event) == (2, "map_key"):
                keys.add(value)
            depth += event.startswith("start_") - event.startswith("end_")
    return next((export for export in _EXPORTS if export.keys <= keys), None)


def _records(stream: BinaryIO) -> Iterator[Record]:
    """An export too large to decode as a whole is streamed."""
    is_large = stream.seek(0, os.SEEK_END) > MAX_TEXT_BYTES
    stream.seek(0)
    try:
        yield from map(
            mapping, ijson.items(stream, "item", use_float=True) if is_large else json.loads(read_text(stream))
        )
    except (ValueError, RecursionError, ijson.JSONError) as error:
        raise Unreadable("the export is cut short, or is not valid JSON") from error
