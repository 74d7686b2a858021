"""A document's own word that it no longer holds, such as a decision record whose status is "Superseded"."""

from collections.abc import Sequence

from brain.evidence.statuses import OPENING_PASSAGES, is_prose, parse_status, read_status
from brain.memory.drafts import MemoryDraft
from brain.memory.extraction.records import status_in
from brain.store.tables import RecordStatus
from connectors.base import Passage

SUPERSEDED = "superseded, says its source"
PARTLY_SUPERSEDED = "partly superseded, says its source"

_REMARKS: dict[RecordStatus | None, str] = {
    RecordStatus.SUPERSEDED: SUPERSEDED,
    RecordStatus.PARTLY_SUPERSEDED: PARTLY_SUPERSEDED,
}


def find_withdrawals(drafts: Sequence[MemoryDraft], passages: Sequence[Passage]) -> list[str | None]:
    """A remark, or none, for each draft. In a log of several decision records, each status speaks only for its own."""
    statuses = [status_in(draft.statement) for draft in drafts]
    opening = list(filter(is_prose, passages[:OPENING_PASSAGES]))
    whole = None if sum(map(bool, statuses)) > 1 else _REMARKS.get(read_status(opening).status)
    return [_REMARKS.get(parse_status(status)) or whole for status in statuses]
