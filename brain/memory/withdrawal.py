"""A document's own word that it no longer holds, such as a decision record whose status is "Superseded"."""

import re
from collections.abc import Sequence

from connectors.base import Passage

SUPERSEDED = "superseded, says its source"
PARTLY_SUPERSEDED = "partly superseded, says its source"
OPENING = 8

_STATUS = re.compile(
    r"(?:^|[>/\u203a] )[#*_|\- ]*status[*_:|\s\"'-]+(?:[#*_ ]*status\W+)?(?P<partly>(?:partly|partially|in part) )?"
    r"(?:super[sc]eded|replaced|deprecated|obsoleted?|withdrawn|retired|rejected)\b(?P<in_part> in part)?",
    re.IGNORECASE | re.MULTILINE,
)


def withdrawal_in(passages: Sequence[Passage]) -> str | None:
    """Only a status near the top speaks for the whole document. A table's status column does not."""
    for passage in passages[:OPENING]:
        is_prose = passage.turn is None and not passage.locator.keys() & {"range", "rows"}
        if is_prose and (found := _STATUS.search(f"{passage.heading}\n{passage.text}")):
            return PARTLY_SUPERSEDED if found["partly"] or found["in_part"] else SUPERSEDED
    return None
