"""Check that the brain keeps its promises, for all that the caller may read. Sources are read again, past any cache."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Self
from uuid import UUID

from pydantic import Field
from sqlalchemy import select, union

from brain.access import audit
from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.evidence.listing import artifacts_of
from brain.evidence.origins import managed_passage, origin_of, signature_of
from brain.messages import Reply, Request, SpaceFilter
from brain.parsers import sandbox, tasks
from brain.store import tables as t
from brain.store.postgres import among, transaction
from connectors.base import Passage, Place, Unreadable

MOST_FAILURES = 20
BATCH = 2000


class Evaluation(Request):
    space: SpaceFilter = None


class Failure(Reply):
    id: UUID | None = None
    uri: str | None = None
    reason: str


class Check(Reply):
    name: str
    claim: str
    checked: int
    failed: int
    remedy: str
    failures: list[Failure] = Field(description="The first few.")

    @classmethod
    def of(cls, name: str, claim: str, checked: int, failures: Sequence[Failure], remedy: str) -> Self:
        some = [*failures[:MOST_FAILURES]]
        return cls(name=name, claim=claim, checked=checked, failed=len(failures), remedy=remedy, failures=some)


class Evaluated(Reply):
    passed: bool
    checks: list[Check] = Field(description="The ledger is checked only for the admins of `/`.")


def evaluate(caller: Caller, request: Evaluation) -> Evaluated:
    """Every locator resolves, every memory has evidence, no copy exists unasked, and the ledger verifies."""
    with reading(caller, request.space) as view:
        artifacts = view.db.scalars(artifacts_of(view).order_by(t.Artifact.uri)).all()
        locators, lost = _check_locators(view, artifacts)
        checks = [locators, _check_memories(view, lost)]
        is_admin = view.is_root_admin
    checks += [_check_copies(artifacts), *([_check_ledger(caller)] if is_admin else [])]
    return Evaluated(passed=not any(check.failed for check in checks), checks=checks)


def _check_locators(view: View, artifacts: Sequence[t.Artifact]) -> tuple[Check, set[UUID]]:
    """With the passages that did not resolve."""
    lost = set[UUID]()
    failures = []
    for artifact in artifacts:
        ids, reason = _unresolved(view, artifact)
        if ids:
            lost |= ids
            failures.append(Failure(id=artifact.id, uri=artifact.uri, reason=reason))
    claim, remedy = "Every locator of every source resolves", "brain sync; then brain health"
    return Check.of("locators", claim, len(artifacts), failures, remedy), lost


def _unresolved(view: View, artifact: t.Artifact) -> tuple[set[UUID], str]:
    row = t.Passage
    query = select(row.id, row.digest, row.locator, row.offset).join(t.Part).where(view.permits(row))
    rows = view.db.execute(query.where(t.Part.artifact_id == artifact.id).order_by(row.part_id, row.ordinal)).all()
    expected = {(stored.digest, json.dumps(stored.locator, sort_keys=True)): stored.id for stored in rows}
    places = [Place(stored.locator, stored.offset) for stored in rows]
    try:
        for passage in _reread(view, artifact, places) if places else []:
            expected.pop((passage.digest, json.dumps(passage.locator, sort_keys=True)), None)
    except Unreadable as error:
        return {stored.id for stored in rows}, str(error)
    return set(expected.values()), f"{len(expected)} of its {len(rows)} passages are not as they were indexed"


def _reread(view: View, artifact: t.Artifact, places: Sequence[Place]) -> Iterator[Passage]:
    """By locator, as a quote is read. A large file that cannot seek is streamed once instead."""
    signature_of(artifact, view.rights.policy)
    if artifact.is_managed:
        yield managed_passage(view.db, artifact)
    elif len(places) > BATCH and places[0].offset is None:
        yield from (item for item in sandbox.run(tasks.read, origin_of(artifact)) if isinstance(item, Passage))
    else:
        for start in range(0, len(places), BATCH):
            yield from sandbox.run(tasks.reread, origin_of(artifact), places[start : start + BATCH])


def _check_memories(view: View, lost: set[UUID]) -> Check:
    """A candidate whose passage was edited away is known to be stale, and nobody has come to rely on it."""
    said = t.Assertion
    edited_away = t.Memory.assertions.any() & ~t.Memory.assertions.any(said.passage_id.is_not(None))
    live = select(t.Memory.id).where(view.permits(t.Memory), t.Memory.lifecycle.in_(t.LIVE))
    live = live.where(~(edited_away & (t.Memory.lifecycle == t.Lifecycle.CANDIDATE)))
    cited = select(t.Passage.id).join(said, t.Passage.id == said.cites.any_()).where(view.permits(t.Passage))
    standing = set(view.db.scalars(cited)) - lost
    backed = defaultdict[UUID, bool](bool)
    query = live.add_columns(said.cites).outerjoin(said, (said.memory_id == t.Memory.id) & view.permits(said))
    for id, cites in view.db.execute(query.order_by(said.statement, said.time)):
        backed[id] |= bool(cites) and standing.issuperset(cites)
    failures = [Failure(id=id, reason="no source bears it out") for id, stands in backed.items() if not stands]
    remedy = "brain sync; or brain memory retract ID"
    return Check.of("memories", "Every memory has evidence", len(backed), failures, remedy)


def _check_copies(artifacts: Sequence[t.Artifact]) -> Check:
    """Whoever asks for a copy leaves an entry in the ledger. An upload is a request in itself, even unfinished."""
    ids = [artifact.id for artifact in artifacts if not artifact.root.startswith(t.UPLOADED)]
    entry = t.LedgerEntry
    stored = union(*(select(kind.artifact_id).where(among(kind.artifact_id, ids)) for kind in (t.Chunk, t.Snapshot)))
    with transaction(snapshot=True) as db:
        requests = db.scalars(select(entry.artifacts).where(entry.event.in_(["snapshot", "keep"])))
        unasked = set(db.scalars(stored)) - {id for named in requests for id in named}
    reason = "its bytes are stored, and nobody asked for that"
    copied = [artifact for artifact in artifacts if artifact.id in unasked]
    failures = [Failure(id=artifact.id, uri=artifact.uri, reason=reason) for artifact in copied]
    return Check.of("copies", "No source is copied unasked", len(artifacts), failures, "brain forget ID")


def _check_ledger(caller: Caller) -> Check:
    verdict = audit.verify_ledger(caller, audit.Check())
    failures = [Failure(reason=verdict.problem)] if verdict.problem else []
    remedy = "brain import, of a bundle from before, into a new brain"
    return Check.of("ledger", "The ledger verifies", verdict.entries, failures, remedy)
