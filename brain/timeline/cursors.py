"""A place in the history of the memories that one caller may read in one space.

A cursor holds the time of the last event that its caller could see, and a checksum of the events up to then. Nothing
hidden goes into either. If the checksum later differs, the past itself has changed for this caller: a source was
edited, moved or forgotten, a rule changed, or a slow write committed late. The events since are not the whole story.
"""

import base64
from datetime import UTC, datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError
from sqlalchemy import Text, func

from brain.access.transactions import View
from brain.errors import Invalid
from brain.memory.history import select_events
from brain.messages import SpacePath, Time
from brain.store import tables as t

BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)

# A proposal's early history comes into sight when it is approved, which is news and no change to the past.
_WHILE_HELD = t.Assertion.author.is_not(None) & t.MemoryEvent.lifecycle.in_(
    [t.Lifecycle.CANDIDATE, t.Lifecycle.QUARANTINED]
)


class Cursor(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    space: SpacePath | None
    seen: Time = BEGINNING
    checksum: int = 0

    @classmethod
    def at(cls, view: View, space: str | None, time: datetime | None = None) -> Self:
        """By default, after the latest event."""
        events = select_events(view).order_by(None).where(*([t.MemoryEvent.learned_at <= time] if time else []))
        digest = func.bit_xor(func.hashtextextended(t.MemoryEvent.id.cast(Text), 0)).filter(~_WHILE_HELD)
        latest, checksum = view.db.execute(events.with_only_columns(func.max(t.MemoryEvent.learned_at), digest)).one()
        return cls(space=space, seen=latest or BEGINNING, checksum=checksum or 0)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            fields = base64.urlsafe_b64decode(text + "==").decode().rsplit(" ", 2)
            return cls.model_validate(dict(zip(cls.model_fields, [fields[0] or None, *fields[1:]], strict=True)))
        except (ValueError, OverflowError, ValidationError):
            raise Invalid("that is not a cursor; `brain resume` gives one") from None

    def fits(self, view: View) -> bool:
        return self.at(view, self.space, self.seen).checksum == self.checksum

    def __str__(self) -> str:
        fields = f"{self.space or ''} {self.seen.isoformat()} {self.checksum}"
        return base64.urlsafe_b64encode(fields.encode()).decode().rstrip("=")
