"""A document's own word that it no longer holds, such as a decision record whose status is "Superseded"."""

import re
from collections.abc import Sequence

from brain.memory.drafts import MemoryDraft
from brain.memory.extraction.records import status_in
from connectors.base import Passage

SUPERSEDED = "superseded, says its source"
PARTLY_SUPERSEDED = "partly superseded, says its source"
OPENING_PASSAGES = 8

_STATUS = re.compile(
    r"(?:^|[>/\u203a] )[#*_|\- ]*status[*_:|\s\"'-]+(?:[#*_ ]*status\W+)?(?P<partly>(?:partly|partially|in part) )?"
    r"(?:super[sc]eded|replaced|deprecated|obsoleted?|retired)\b(?P<in_part> in part)?",
    re.IGNORECASE | re.MULTILINE,
)


def find_withdrawals(drafts: Sequence[MemoryDraft], passages: Sequence[Passage]) -> list[str | None]:
    """A remark, or none, for each draft. In a log of several decision records, each status speaks only for its own."""
    statuses = [status_in(draft.statement) for draft in drafts]
    whole = None if sum(map(bool, statuses)) > 1 else _read_document_status(passages)
    return [_read_status(f"status: {status}") or whole for status in statuses]


def _read_document_status(passages: Sequence[Passage]) -> str | None:
    """Only a status near the top speaks for the whole document. A table's status column does not."""
    written = [passage for passage in passages[:OPENING_PASSAGES] if passage.turn is None]
    prose = [passage for passage in written if not passage.locator.keys() & {"range", "rows"}]
    return _read_status("\n".join(f"{passage.heading}\n{passage.text}" for passage in prose))


def _read_status(text: str) -> str | None:
    found = _STATUS.search(text)
    if found is None:
        return None
    return PARTLY_SUPERSEDED if found["partly"] or found["in_part"] else SUPERSEDED
