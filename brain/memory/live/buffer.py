"""A working buffer for each caller and conversation. It lives in Redis, expires, and is no evidence for anything."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints
from redis import RedisError

from brain.access.caller import Caller
from brain.errors import Unavailable
from brain.memory.review.writes import Write
from brain.messages import Label, Reply, Text
from brain.settings import settings
from brain.store.volatile import redis
from connectors.secrets import mask
from policies.facts import Action

MOST_ENTRIES = 100
KEY_PREFIX = "buffer:"

SessionId = Annotated[str, StringConstraints(pattern=r"^[\w.:@-]{1,200}$")]
Voice = Literal["user", "assistant"]
Masked = Annotated[str, AfterValidator(mask)]  # it may have been stored under an older masking


class Entry(Reply):
    text: Masked
    role: Voice
    speaker: Masked | None
    time: datetime
    sieved: bool = Field(description="What lasts of it has been proposed already.")


class Buffer(Reply):
    entries: list[Entry] = Field(description=f"Oldest first. Past {MOST_ENTRIES}, the oldest make way.")


class Note(Write):
    text: Text
    role: Voice = "assistant"
    speaker: Label | None = None

    def entry(self, *, sieved: bool = False) -> Entry:
        return Entry(text=self.text, role=self.role, speaker=self.speaker, time=datetime.now(UTC), sieved=sieved)


def get_buffer(caller: Caller, id: SessionId) -> Buffer:
    """Your own buffer for a session."""
    with _reporting_outage():
        return Buffer(entries=[Entry.model_validate_json(raw) for raw in redis().lrange(_build_key(caller, id), 0, -1)])


def add_to_buffer(caller: Caller, id: SessionId, request: Note) -> Buffer:
    """Keep a note for the rest of a session."""
    caller.require(Action.WRITE)
    if request.dry_run:
        return Buffer(entries=[*get_buffer(caller, id).entries, request.entry()][-MOST_ENTRIES:])
    append_entry(caller, id, request.entry(), request.idempotency_key)
    return get_buffer(caller, id)


def clear_buffer(caller: Caller, id: SessionId) -> Buffer:
    """Empty the buffer, and keep nothing of it."""
    caller.require(Action.WRITE)
    with _reporting_outage():
        redis().delete(_build_key(caller, id))
    return Buffer(entries=[])


def append_entry(caller: Caller, session: str, entry: Entry, idempotency_key: str | None) -> None:
    key = _build_key(caller, session)
    seconds = settings().buffer_seconds
    with _reporting_outage():
        if idempotency_key and not redis().set(_build_key(caller, session, idempotency_key), 1, nx=True, ex=seconds):
            return
        with redis().pipeline() as pipeline:
            pipeline.rpush(key, entry.model_dump_json())
            pipeline.ltrim(key, -MOST_ENTRIES, -1)
            pipeline.expire(key, seconds)
            pipeline.execute()


def remove_entries(caller: Caller, session: str, entries: list[Entry]) -> None:
    """Remove only these entries, so that whatever was added in the meantime stays."""
    with _reporting_outage(), redis().pipeline() as pipeline:
        for entry in entries:
            pipeline.lrem(_build_key(caller, session), 1, entry.model_dump_json())
        pipeline.execute()


def _build_key(caller: Caller, *names: str) -> str:
    """A token that may read less than another must not find the other's notes."""
    who = caller.user, str(caller.token_id), caller.agent, str(caller.ceiling)
    return KEY_PREFIX + hashlib.sha256(repr((who, names)).encode()).hexdigest()


@contextmanager
def _reporting_outage() -> Iterator[None]:
    try:
        yield
    except RedisError:
        raise Unavailable("Redis does not answer, and working buffers are kept there") from None
