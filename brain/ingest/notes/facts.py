"""Notes in JSON Lines: a fact on each line, or the entities and relations of MCP's memory server."""

import json
from collections.abc import Iterator
from typing import Any

from brain.ingest.notes.note import Labels, Note
from connectors.base import Source
from connectors.cleaning import clean
from connectors.decoding import read_text

TEXT_FIELDS = ("statement", "fact", "memory", "text", "content")
SPEAKER_FIELDS = {"role", "speaker"}


def read(source: Source) -> Iterator[Note]:
    for number, line in enumerate(read_text(source.stream).split("\n"), start=1):
        if line.strip():
            yield from _parse_line(line, (number, number))


def _parse_line(line: str, place: tuple[int, int]) -> list[Note]:
    try:
        record = {name.lower(): value for name, value in json.loads(line.rstrip(", \r"), strict=False).items()}
    except (ValueError, AttributeError, RecursionError):
        return [Note(place, skipped="it is not one whole JSON object, ended by LF or CRLF")]
    if record.keys() & SPEAKER_FIELDS:
        return [Note(place, skipped="it is a message; `brain register` reads conversations")]
    notes = [Note(place, clean(text), clean(context), Labels.of(record)) for context, text in _find_texts(record)]
    return notes or [Note(place, skipped=f"it has no text in any of {', '.join(TEXT_FIELDS)}")]


def _find_texts(record: dict[str, Any]) -> list[tuple[str, str]]:
    match record:
        case {"name": str(name), "observations": list(observations)}:
            return [(f"{name}:", text) for text in observations if isinstance(text, str)]
        case {"from": str(source), "relationtype": str(relation), "to": str(target)}:
            return [("", f"{source} {relation.replace('_', ' ')} {target}")]
    return [("", text) for name in TEXT_FIELDS if isinstance(text := record.get(name), str) and text.strip()][:1]
