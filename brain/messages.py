"""What the requests and replies of every use case share."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from connectors.cleaning import clean
from policies import names

LONGEST_TEXT = 20_000


def _cleaned(value: object) -> object:
    return clean(value) if isinstance(value, str) and len(value) <= LONGEST_TEXT else value


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT), BeforeValidator(_cleaned)
]
Label = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300), BeforeValidator(_cleaned)
]
Name = Annotated[str, AfterValidator(names.name)]
Subject = Annotated[str, AfterValidator(names.subject)]
SpacePath = Annotated[str, AfterValidator(names.space)]
SpaceFilter = Annotated[
    SpacePath | None,
    BeforeValidator(lambda value: value or None),
    Field(description="Only this space and those below it, such as /acme/finance."),
]
Time = Annotated[datetime, AfterValidator(_in_utc)]


class Request(BaseModel):
    """A misspelt filter would otherwise be ignored, and the answer would be wider than was asked for."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Listing(Request):
    space: SpaceFilter = None
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = None


class Page(Reply):
    cursor: str | None = Field(None, description="Pass this back for the next page. Null on the last.")


def describe_problems(problems: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's complaints on one line, without the input that they are about."""

    def field(problem: Mapping[str, Any]) -> str:
        named = [step for step in problem["loc"] if isinstance(step, str)]
        return named[-1] if named else "request"

    return "; ".join(f"{field(each)}: {each['msg'].removeprefix('Value error, ')}" for each in islice(problems, 5))
