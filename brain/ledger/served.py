"""Record which citations a caller was given."""

from collections.abc import Iterable

from brain.access.transactions import View
from brain.evidence.views import Citation
from brain.ledger.chain import fingerprint


def record_served(view: View, event: str, citations: Iterable[Citation], **detail: object) -> None:
    cited = list(citations)
    # A sheet's name is the source's text, and the ledger outlives `brain forget`.
    places = [
        {"artifact": each.artifact_id, "quote": fingerprint(each.quote)[:32]}
        | {key: fingerprint(value)[:16] if key == "sheet" else value for key, value in each.locator.items()}
        for each in cited
    ]
    view.record(event, artifacts=(each.artifact_id for each in cited), citations=places, **detail)
