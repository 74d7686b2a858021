"""Tool output that was too long for a session's log, which Claude Code saves in a folder beside it.

It is what a tool printed, as it would be in the log, and not a document that somebody wrote.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar, cast

from connectors.base import Item, Passage, Role, ToolUse, Turn

_SPILL = re.compile(r"/tool-results/[^/]+\.(?:txt|json)\Z")

T = TypeVar("T", bound=Item)


def attribute_spill(uri: str, items: Iterable[T]) -> Iterator[T]:
    """The items, with the tool as the author of each passage if the file at `uri` is such output."""
    if not _SPILL.search(uri):
        yield from items
        return
    # A whole file is one result, so there is no other event or call to tell it from.
    turn = Turn(Role.TOOL, "spill", tool=ToolUse("", is_result=True))
    for item in items:
        yield cast(T, replace(item, turn=turn)) if isinstance(item, Passage) else item
