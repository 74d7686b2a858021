"""Move along a timeline: at, around, before or after a time or an item."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator, model_validator
from sqlalchemy import ColumnElement, literal, select, tuple_

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.errors import NotFound
from brain.evidence.citations import record_served
from brain.evidence.quotes import Quoter
from brain.memory.views import collect_citations
from brain.messages import Label, Reply, Request, SpaceFilter, Text, Time
from brain.timeline.moments import Kind, Moment, Subject, build_subject, describe_moments, select_moments

ANCHOR = "a time such as 2026-03-04, or the id of an episode or a memory"


def _validate_anchor(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError(f"give {ANCHOR}") from None


Anchor = Annotated[UUID | Time | None, WrapValidator(_validate_anchor), Field(description=f"Give {ANCHOR}.")]


class TimelineRequest(Request):
    space: SpaceFilter = None
    topic: Text | None = Field(None, description="Only what bears on this.")
    entity: Label | None = Field(None, description="Only what names this file, ticket, commit, service or person.")
    at: Anchor = Field(None, description="What held or was under way then.")
    around: Anchor = None
    before: Anchor = None
    after: Anchor = None
    limit: int = Field(20, ge=1, le=1000)

    @model_validator(mode="after")
    def _has_one_focus(self) -> Self:
        if sum(map(bool, (self.at, self.around, self.before or self.after))) > 1:
            raise ValueError("give one of at, around, or before and after")
        return self


class Timeline(Reply):
    moments: list[Moment] = Field(description="Oldest first.")
    earlier: bool = Field(description="There is more before the first.")
    later: bool = Field(description="There is more after the last.")


def timeline(caller: Caller, request: TimelineRequest) -> Timeline:
    """Episodes and memories in order of time. By default, the latest."""
    with reading(caller, request.space) as view:
        quoter = Quoter(view)
        subject = build_subject(view, quoter, request.topic, request.entity)
        reader = _MomentReader(view, quoter, subject)
        found = _read_window(reader, request)
        cited = collect_citations([moment.memory for moment in found.moments if moment.memory])
        record_served(view, "timeline", cited + [moment.citation for moment in found.moments if moment.citation])
        return found


class _MomentReader:
    def __init__(self, view: View, quoter: Quoter, subject: Subject) -> None:
        self.view, self.quoter, self.subject = view, quoter, subject
        self.columns = select_moments(view, subject).c
        self._order = (self.columns.time, self.columns.kind, self.columns.label, self.columns.id)

    def before(self, anchor: UUID | datetime) -> ColumnElement[bool]:
        return tuple_(*self._order) < self._key(anchor) if isinstance(anchor, UUID) else self.columns.time < anchor

    def after(self, anchor: UUID | datetime) -> ColumnElement[bool]:
        return tuple_(*self._order) > self._key(anchor) if isinstance(anchor, UUID) else self.columns.time >= anchor

    def holding_at(self, anchor: UUID | datetime) -> ColumnElement[bool]:
        time = self._find(anchor)[0] if isinstance(anchor, UUID) else anchor
        under_way = (self.columns.kind == Kind.EPISODE.value) & (self.columns.until >= time)
        held = (self.columns.kind == Kind.MEMORY.value) & (self.columns.until.is_(None) | (self.columns.until > time))
        return (self.columns.time <= time) & (under_way | held)

    def take(self, count: int, *conditions: ColumnElement[bool], latest: bool) -> list[Moment]:
        """Only reading the sources tells which moments are stale, so it reads on until it has enough."""
        query = select(self.columns.time, self.columns.kind, self.columns.id).where(*conditions)
        query = query.order_by(*(column.desc() if latest else column for column in self._order))
        found, offset = list[Moment](), 0
        while len(found) < count:
            rows = self.view.db.execute(query.offset(offset).limit(count)).all()
            if not rows:
                break
            found += describe_moments(self.view, self.quoter, self.subject, list(rows))
            offset += count
        found = found[:count]
        return found[::-1] if latest else found

    def _key(self, id: UUID) -> ColumnElement[object]:
        return tuple_(*map(literal, self._find(id)))  # type: ignore[return-value]

    def _find(self, id: UUID) -> Sequence[object]:
        columns = select_moments(self.view, Subject(entries=self.subject.entries)).c
        query = select(columns.time, columns.kind, columns.label, columns.id).where(columns.id == id)
        if row := self.view.db.execute(query.order_by(columns.kind).limit(1)).first():
            return row
        raise NotFound(f"there is no episode or memory {id} on the timeline")


def _read_window(reader: _MomentReader, request: TimelineRequest) -> Timeline:
    limit = request.limit
    if request.around:
        past = reader.take(limit + 1, reader.before(request.around), latest=True)
        rest = reader.take(limit + 1, ~reader.before(request.around), latest=False)
        ahead = min(len(rest), max((limit + 1) // 2, limit - len(past)))
        behind = min(len(past), limit - ahead)
        moments = past[len(past) - behind :] + rest[:ahead]
        return Timeline(moments=moments, earlier=behind < len(past), later=ahead < len(rest))
    bounds = ((reader.holding_at, request.at), (reader.before, request.before), (reader.after, request.after))
    found = reader.take(limit + 1, *(bound(anchor) for bound, anchor in bounds if anchor), latest=not request.after)
    if request.after:
        return Timeline(moments=found[:limit], earlier=False, later=len(found) > limit)
    return Timeline(moments=found[-limit:], earlier=len(found) > limit, later=False)
