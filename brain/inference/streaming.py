"""Read a chat completion as it arrives: its text a piece at a time, and then the tools that it calls."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pydantic import AliasChoices, BaseModel, Field

_THINKING, _THOUGHT = "<think>", "</think>"


@dataclass(slots=True)
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""

    def as_sent(self) -> dict[str, object]:
        return {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": self.arguments}}


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _Call(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function = _Function()


class _Delta(BaseModel):
    content: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    delta: _Delta = Field(_Delta(), validation_alias=AliasChoices("delta", "message"))


class _Chunk(BaseModel):
    choices: list[_Choice]


def read_chunks(chunks: Iterable[str | bytes]) -> Iterator[str | ToolCall]:
    """Each chunk is JSON. An endpoint that does not stream sends its whole reply as one."""
    calls = defaultdict[int, ToolCall](ToolCall)

    def read_texts() -> Iterator[str]:
        for choice in (choice for chunk in chunks for choice in _Chunk.model_validate_json(chunk).choices[:1]):
            for position, piece in enumerate(choice.delta.tool_calls or []):
                call = calls[position if piece.index is None else piece.index]
                call.id, call.name = piece.id or call.id, piece.function.name or call.name
                call.arguments += piece.function.arguments or ""
            yield choice.delta.content or ""

    yield from _skip_thinking(read_texts())
    yield from calls.values()


def _skip_thinking(texts: Iterator[str]) -> Iterator[str]:
    """A reasoning model may open its reply with its thoughts."""
    opening = ""
    for text in texts:
        opening = (opening + text).lstrip()
        if _THOUGHT in opening or not (opening.startswith(_THINKING) or _THINKING.startswith(opening)):
            yield opening.rpartition(_THOUGHT)[2]
            yield from texts


def split_events(body: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event. Chat endpoints put it on one line."""
    pending = b""
    for chunk in body:
        *lines, pending = (pending + chunk).split(b"\n")
        for line in lines:
            field, _, data = line.partition(b":")
            if field == b"data" and data.strip() != b"[DONE]":
                yield data
