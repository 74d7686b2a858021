"""Conversations for tests, written as log records and read by the real connector."""

import json
from functools import cache
from io import BytesIO
from itertools import count

from brain.inference import embedder
from brain.inference.head import ENCODER
from connectors.base import Passage, Source
from connectors.registry import read

HERON = "The heron stood by the quiet lake at dawn."

_ids = count()


def embed(passage):
    speaker = passage.turn.speaker
    return _vector(f"{speaker}: {passage.text}" if speaker else passage.text)


@cache
def _vector(text):
    return embedder(ENCODER).embed_passage(text)


def passages_of(name, text):
    return [item for item in read(Source(name, BytesIO(text.encode()))) if isinstance(item, Passage)]


def meeting(*lines):
    """Each line is "Speaker: words"."""
    records = [
        {"role": "user", "name": name, "content": text} for name, text in (line.split(": ", 1) for line in lines)
    ]
    return passages_of("meeting.jsonl", "".join(json.dumps(record) + "\n" for record in records))


def session(*turns):
    """A Claude Code log, of what `user`, `assistant`, `run` and `edit` return."""
    return passages_of("session.jsonl", "".join(json.dumps(record) + "\n" for turn in turns for record in turn))


def user(text, **fields):
    return [_record("user", text, **fields)]


def assistant(text, **fields):
    return [_record("assistant", [{"type": "text", "text": text}], **fields)]


def run(command, output="ok", *, failed=False):
    return _tool("Bash", {"command": command}, output, failed)


def edit(path):
    return _tool("Edit", {"file_path": path}, "updated", False)


def _tool(name, arguments, output, failed):
    call = f"call{next(_ids)}"
    return [
        _record("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}]),
        _record("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}]),
    ]


def _record(kind, content, *, at="09:00", cwd="/src/shop"):
    return {
        "type": kind,
        "uuid": f"event{next(_ids)}",
        "sessionId": "one",
        "timestamp": f"2026-03-02T{at}:00Z",
        "cwd": cwd,
        "message": {"role": kind, "content": content},
    }
