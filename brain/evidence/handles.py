"""A handle is a short name for a citation, such as `@3f9a2c1b`, that a prompt can afford and `inspect` accepts.

It is the start of a passage's id, and `+2` adds the two passages after it. An id lasts as long as its passage's text,
so a handle follows a passage that moves, and never opens another text in its place.
"""

import re
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator

from brain.access.transactions import View
from brain.errors import Conflict, NotFound
from brain.evidence.places import MOST_PASSAGES
from brain.evidence.quotes import passages_of
from brain.store import tables as t

DIGITS = 8

_HANDLE = re.compile(rf"@?[0-9a-f]{{{DIGITS}}}(\+[0-9]{{1,3}})?")


def _validate_handle(handle: str) -> str:
    if not _HANDLE.fullmatch(handle):
        raise ValueError("give one as a pack does, such as @3f9a2c1b; an artifact's id needs a locator")
    return handle


Handle = Annotated[str, AfterValidator(_validate_handle)]


def write_handle(first: UUID, following: int = 0) -> str:
    return f"@{first.hex[:DIGITS]}" + (f"+{following}" if following else "")


def find_passages_by_handle(view: View, handle: str) -> list[t.Passage]:
    prefix, _, following = handle.removeprefix("@").partition("+")
    lowest, highest = (UUID(prefix.ljust(32, digit)) for digit in "0f")
    matches = view.db.scalars(passages_of(view).where(t.Passage.id.between(lowest, highest)).limit(2)).all()
    if not matches:
        raise NotFound(f"there is no passage {handle}; if its source has been edited, ask for a new pack")
    if len(matches) > 1:
        raise Conflict(f"{handle} fits more than one passage; give the citation's artifact_id and locator")
    [first] = matches
    last = first.ordinal + min(int(following or 0), MOST_PASSAGES)
    run = passages_of(view).where(t.Passage.part_id == first.part_id, t.Passage.ordinal.between(first.ordinal, last))
    return list(view.db.scalars(run.order_by(t.Passage.ordinal)))
