"""A stretch of time in a request. A year, a month or a day stands for the whole of it."""

import re
from datetime import date, datetime, timedelta
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from brain.messages import Request, Time
from connectors.text.dates import find_period

_PERIOD = re.compile(r"\d{4}(?:-\d\d){0,2}")


def _parse_period(value: object) -> tuple[datetime, datetime] | None:
    if not _PERIOD.fullmatch(text := str(value)):
        return None
    date.fromisoformat(f"{text}-01-01"[:10])  # raises if there is no such month or day
    return find_period(text)


def _start_of(value: object) -> object:
    return period[0] if (period := _parse_period(value)) else value


def _end_of(value: object) -> object:
    return period[1] - timedelta(microseconds=1) if (period := _parse_period(value)) else value


Since = Annotated[Time | None, BeforeValidator(_start_of), Field(description="Written from then, such as 2025-06.")]
Until = Annotated[Time | None, BeforeValidator(_end_of)]


class Period(Request):
    since: Since = None
    until: Until = None

    @model_validator(mode="after")
    def _require_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until")
        return self

    def includes(self, time: datetime) -> bool:
        return (self.since or time) <= time <= (self.until or time)
