"""What a pack's reader should know about the sources that it could not draw on in full."""

from collections.abc import Iterator

from sqlalchemy import Select, func

from brain.access.transactions import View
from brain.evidence.listing import artifacts_of
from brain.evidence.origins import availability_now
from brain.evidence.quotes import Quoter
from brain.inference.endpoints import current_outages
from brain.retrieval.languages import warn_of_download
from brain.store import embedding_models
from brain.store import tables as t
from brain.store.statements import built_once

MOST_NAMED = 3
UNFINISHED = {
    t.Status.PENDING: "not searchable yet; run `brain understand`",
    t.Status.INDEXED: "searchable only by words until `brain understand` has finished",
}


def collect_warnings(view: View, quoter: Quoter, query: str = "") -> list[str]:
    about_sources = [*_warn_of_changes(view, quoter), *_warn_of_delays(quoter), *_warn_of_unfinished(view)]
    outages = [f"{outage} The search went on without it." for outage in current_outages()]
    return [*about_sources, *warn_of_download(view, query), *outages, *embedding_models.warnings(view.db)]


def _warn_of_changes(view: View, quoter: Quoter) -> Iterator[str]:
    changed = [quoter.drifted[id] for id in quoter.changed - quoter.delayed]
    artifacts = sorted(changed, key=lambda artifact: artifact.uri)
    for artifact in artifacts[:MOST_NAMED]:
        _, reason = availability_now(artifact, view.rights.policy)
        yield f"{artifact.name}: {reason or 'it could not be read just now'}. Only what still matches is quoted."
    if more := len(artifacts[MOST_NAMED:]):
        yield f"{_count_sources(more)} also changed or unreadable."


def _warn_of_delays(quoter: Quoter) -> Iterator[str]:
    for name in sorted(quoter.drifted[id].name for id in quoter.delayed)[:MOST_NAMED]:
        yield f"{name} is too large to quote at once. It is being read; ask again in a minute."


def _warn_of_unfinished(view: View) -> Iterator[str]:
    counts = dict(view.db.execute(_count_unfinished(view)).all())
    return (f"{_count_sources(counts[status])} {state}." for status, state in UNFINISHED.items() if status in counts)


@built_once
def _count_unfinished(view: View) -> Select[t.Status, int]:
    unfinished = artifacts_of(view).where(t.Artifact.status.in_(UNFINISHED))
    return unfinished.with_only_columns(t.Artifact.status, func.count()).group_by(t.Artifact.status)


def _count_sources(count: int) -> str:
    return "1 source is" if count == 1 else f"{count} sources are"
