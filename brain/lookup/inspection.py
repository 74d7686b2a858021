"""Open a source at a locator, or at the handle that a pack gave."""

from typing import Self
from uuid import UUID

from pydantic import model_validator

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.errors import Conflict, Unavailable
from brain.evidence.citations import cite, record_served
from brain.evidence.excerpts import narrow_to_locator
from brain.evidence.handles import Handle, find_passages_by_handle
from brain.evidence.listing import find_artifact
from brain.evidence.origins import availability_now
from brain.evidence.places import ValidLocator, passages_at
from brain.evidence.quotes import Quoter
from brain.evidence.views import Citation
from brain.memory.cautions import mark_cautions
from brain.messages import Request
from brain.store import tables as t


class InspectRequest(Request):
    handle: Handle | None = None
    artifact_id: UUID | None = None
    locator: ValidLocator | None = None

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if not (self.handle is None) == (self.artifact_id is not None) == (self.locator is not None):
            raise ValueError("give either a handle, or an artifact_id and a locator")
        return self


def inspect(caller: Caller, request: InspectRequest) -> Citation:
    """The indexed passages at a place, as one citation. A locator with `chars` gives only the sentences there."""
    with reading(caller) as view:
        rows = _find_passages(view, request)
        artifact = rows[0].part.artifact
        quoter = Quoter(view)
        quotes = quoter.quote(rows)
        if quoter.delayed:
            raise Unavailable(f"{artifact.name} is slow to read, and is still being read; ask again in a minute")
        if len(quotes) < len(rows):
            _, reason = availability_now(artifact, view.rights.policy)
            cause = reason or "it has changed"
            raise Conflict(f"{artifact.name} cannot be quoted there: {cause}; run `brain understand`")
        [citation] = mark_cautions(view, [cite(narrow_to_locator(quotes, request.locator or {}))])
        record_served(view, "inspect", [citation])
        return citation


def _find_passages(view: View, request: InspectRequest) -> list[t.Passage]:
    if request.artifact_id and request.locator:
        return passages_at(view, find_artifact(view, request.artifact_id), request.locator)
    return find_passages_by_handle(view, request.handle or "")
