"""Open a source at a locator."""

from brain.access.caller import Caller
from brain.access.transactions import reading
from brain.errors import Conflict, Unavailable
from brain.evidence.citations import cite, record_served
from brain.evidence.listing import find_artifact
from brain.evidence.origins import availability_now
from brain.evidence.places import Inspection, passages_at
from brain.evidence.quotes import Quoter
from brain.evidence.views import Citation
from brain.memory.cautions import mark_cautions


def inspect(caller: Caller, request: Inspection) -> Citation:
    """The indexed passages that the locator touches, as one citation. Only they have digests to check."""
    with reading(caller) as view:
        artifact = find_artifact(view, request.artifact_id)
        rows = passages_at(view, artifact, request.locator)
        quoter = Quoter(view)
        quotes = quoter.quote(rows)
        if quoter.delayed:
            raise Unavailable(f"{artifact.name} is slow to read, and is still being read; ask again in a minute")
        if len(quotes) < len(rows):
            _, reason = availability_now(artifact, view.rights.policy)
            cause = reason or "it has changed"
            raise Conflict(f"{artifact.name} cannot be quoted there: {cause}; run `brain understand`")
        [citation] = mark_cautions(view, [cite(quotes)])
        record_served(view, "inspect", [citation])
        return citation
