"""Open a source at a locator."""

from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.errors import Conflict, NotFound, TooLarge, Unavailable
from brain.evidence.citations import cite
from brain.evidence.listing import find_artifact
from brain.evidence.origins import availability_now
from brain.evidence.quotes import Quoter, passages_of
from brain.evidence.views import Citation
from brain.ledger.served import record_served
from brain.memory.cautions import mark_cautions
from brain.messages import Request
from brain.store import tables as t
from brain.store.postgres import among
from connectors.cleaning import printable
from connectors.locators import Locator, Span, describe

MOST_PASSAGES = 500


def _valid(locator: Locator) -> Locator:
    span = Span.parse(locator)
    if any(printable(name) != name for name in (span.unit, span.sheet or "")):
        raise ValueError("it holds a control character")
    return locator


ValidLocator = Annotated[Locator, AfterValidator(_valid), Field(examples=[{"lines": [10, 14]}, {"pages": [3, 3]}])]


class Inspection(Request):
    artifact_id: UUID
    locator: ValidLocator


def inspect(caller: Caller, request: Inspection) -> Citation:
    """The indexed passages that the locator touches, as one citation. Only they have digests to check."""
    with reading(caller) as view:
        artifact = find_artifact(view, request.artifact_id)
        rows = passages_at(view, artifact, request.locator)
        quotes = (quoter := Quoter(view)).quote(rows)
        if quoter.delayed:
            raise Unavailable(f"{artifact.name} is slow to read, and is still being read; ask again in a minute")
        if len(quotes) < len(rows):
            _, reason = availability_now(artifact, view.rights.policy)
            raise Conflict(
                f"{artifact.name} cannot be quoted there: {reason or 'it has changed'}; run `brain understand`"
            )
        [citation] = mark_cautions(view, [cite(quotes)])
        record_served(view, "inspect", [citation])
        return citation


def passages_at(view: View, artifact: t.Artifact, locator: Locator) -> list[t.Passage]:
    span = Span.parse(locator)
    parts = view.db.scalars(
        view.select(t.Part).where(t.Part.artifact_id == artifact.id, t.Part.name == (span.sheet or ""))
    )
    query = passages_of(view).where(
        among(t.Passage.part_id, (part.id for part in parts)),
        t.Passage.first <= span.last,
        t.Passage.last >= span.first,
    )
    near = view.db.scalars(query.order_by(t.Passage.ordinal).limit(20 * MOST_PASSAGES))
    rows = [row for row in near if span.overlaps(Span.parse(row.locator))]
    if len(rows) > MOST_PASSAGES:
        raise TooLarge(f"the locator covers more than {MOST_PASSAGES} passages; ask for less")
    if not rows:
        hint = "; run `brain understand`" if artifact.status == t.Status.PENDING else ""
        raise NotFound(f"{artifact.name} has nothing indexed at {describe(locator)}{hint}")
    return rows
