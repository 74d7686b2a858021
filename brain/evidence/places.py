"""The indexed passages at a place in a source."""

from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field

from brain.access.transactions import View
from brain.errors import NotFound, TooLarge
from brain.evidence.quotes import passages_of
from brain.messages import Request
from brain.store import tables as t
from brain.store.postgres import among
from connectors.cleaning import printable
from connectors.locators import Locator, Span, describe

MOST_PASSAGES = 500


def _validate_locator(locator: Locator) -> Locator:
    span = Span.parse(locator)
    if any(printable(name) != name for name in (span.unit, span.sheet or "", span.file or "")):
        raise ValueError("it holds a control character")
    return locator


ValidLocator = Annotated[
    Locator, AfterValidator(_validate_locator), Field(examples=[{"lines": [10, 14]}, {"pages": [3, 3]}])
]


class Inspection(Request):
    artifact_id: UUID
    locator: ValidLocator


def passages_at(view: View, artifact: t.Artifact, locator: Locator, *, may_cut: bool = False) -> list[t.Passage]:
    """With `may_cut`, a locator that covers too much gives its first passages, one more than the most."""
    span = Span.parse(locator)
    parts = view.select(t.Part).where(t.Part.artifact_id == artifact.id, t.Part.name == span.part)
    query = passages_of(view).where(
        among(t.Passage.part_id, (part.id for part in view.db.scalars(parts))),
        t.Passage.first <= span.last,
        t.Passage.last >= span.first,
    )
    if span.file:
        query = query.where(t.Passage.locator["file"].as_string() == span.file)
    near = view.db.scalars(query.order_by(t.Passage.ordinal).limit(20 * MOST_PASSAGES))
    rows = [row for row in near if span.overlaps(Span.parse(row.locator))]
    if len(rows) > MOST_PASSAGES and not may_cut:
        raise TooLarge(f"the locator covers more than {MOST_PASSAGES} passages; ask for less, or give a budget")
    if not rows:
        hint = "; run `brain understand`" if artifact.status == t.Status.PENDING else ""
        raise NotFound(f"{artifact.name} has nothing indexed at {describe(locator)}{hint}")
    return rows[: MOST_PASSAGES + 1]
