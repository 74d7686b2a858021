"""A use case's reply as a tool's result. Some clients show the model its text and others its structured content, so
each is within the budget.

A pack has been fitted already. Its structured content is its text and a field or two. Any other reply is the same JSON
in both parts. If that is too long, its lists lose their last items. If one item of each is still too long, its long
strings lose their ends.
"""

import json
from typing import Any

from mcp import types
from pydantic import BaseModel, Field

from brain.messages import Request
from brain.packs.budget import Fitter

MOST_ITEMS = 1000
SHORTEST_STRING = 200
UNCUT = ("locator", "columns", "warnings")
CUT = "The call succeeded, but its reply is cut to fit the budget. To read more, raise tokens or lower limit."

Json = dict[str, Any]


class Budget(Request):
    tokens: int = Field(10_000, ge=100, le=50_000, description="The most that the reply may take.")


def as_json(fields: Json) -> str:
    return json.dumps(fields, ensure_ascii=False)


def text_result(text: str, **fields: object) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content={"text": text, **fields})


def json_result(reply: BaseModel, budget: int, *, is_terse: bool = False) -> types.CallToolResult:
    """A terse reply leaves out the fields that have nothing to say."""
    whole = reply.model_dump(mode="json", exclude_defaults=is_terse)
    fitter: Fitter[Json] = Fitter({"cut": CUT}, as_json, budget)
    if not fitter.offer(whole):
        _offer_cuts(fitter, whole)
    text = types.TextContent(text=fitter.render(fitter.chosen))
    return types.CallToolResult(content=[text], structured_content=fitter.chosen)


def _offer_cuts(fitter: Fitter[Json], whole: Json) -> None:
    size = len(fitter.render(whole))
    if fitter.offer_largest(range(1, MOST_ITEMS), lambda items: _cut(whole, items, size)):
        return
    if not fitter.offer_largest(range(SHORTEST_STRING, size), lambda length: _cut(whole, 1, length)):
        fitter.offer(_cut(whole, 0, SHORTEST_STRING))


def _cut(whole: Json, items: int, length: int) -> Json:
    """The cursor is left out, since to follow it would skip what was cut."""
    shorter: Json = _shorten(whole, items, length)
    shorter.pop("cursor", None)
    return {"cut": CUT} | shorter


def _shorten(value: object, items: int, length: int) -> Any:
    match value:
        case dict():
            return {name: part if name in UNCUT else _shorten(part, items, length) for name, part in value.items()}
        case list():
            return [_shorten(item, len(item) if isinstance(item, list) else items, length) for item in value[:items]]
        case str() if len(value) > length:
            return f"{value[:length]}…"
    return value
