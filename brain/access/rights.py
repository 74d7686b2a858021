"""One version of the policy, compiled into the scopes that each caller may use."""

from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, lru_cache
from uuid import UUID

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from brain.access.caller import Caller
from brain.access.mirror import Mirror, load_mirror, select_lapsed
from brain.settings import settings
from brain.store import tables as t
from policies import facts, names
from policies.decisions import Enforcer
from policies.facts import Action, Classification
from policies.policy import Policy

FACT_TABLES: dict[type[facts.Fact], type[t.Base]] = {
    facts.User: t.User,
    facts.Group: t.Group,
    facts.Membership: t.Membership,
    facts.Space: t.Space,
    facts.Rule: t.Rule,
    facts.Root: t.Root,
}
NOBODY = ""


@dataclass(frozen=True, slots=True)
class Scope:
    """With a `holder`, only that person reads it, and reviewers while they review.

    With an `audience_id`, it holds items of a connected service, and only that audience of the service reads it.
    """

    space: str
    classification: Classification
    holder: str | None = None
    audience_id: int | None = None

    @property
    def shared(self) -> "Scope":
        return replace(self, holder=None)


class Rights:
    def __init__(self, version: int, policy: Policy, scopes: dict[int, Scope], mirror: Mirror | None = None) -> None:
        self.version = version
        self.policy = policy
        self.scopes = scopes
        self.mirror = mirror or Mirror()
        # There may be thousands of scopes, so no request walks them once these have been worked out.
        self.permitted = lru_cache(maxsize=1024)(self._permitted)
        self.reviewable = lru_cache(maxsize=1024)(self._reviewable)
        self.readable_above = lru_cache(maxsize=1024)(self._readable_above)

    @cached_property
    def enforcer(self) -> Enforcer:
        return Enforcer(self.policy)

    @cached_property
    def scope_ids(self) -> dict[Scope, int]:
        return {scope: id for id, scope in self.scopes.items()}

    @cached_property
    def sendable(self) -> frozenset[int]:
        """The scopes whose text may be sent to a model's server."""
        levels = settings().sendable
        return frozenset(id for id, scope in self.scopes.items() if scope.classification in levels)

    def clearance(self, caller: Caller) -> Classification:
        return min(caller.ceiling, self.policy.users[caller.user].clearance, key=lambda each: each.level)

    def spaces(self, caller: Caller, action: Action) -> set[str]:
        return {space for space in self.policy.allowed_spaces(caller.user, action) if caller.covers(action, space)}

    def allows(self, caller: Caller, action: Action, space: str) -> bool:
        return caller.covers(action, space) and self.enforcer.decide(caller.user, action, space).allowed

    def readers(self, scope: Scope) -> frozenset[str]:
        """Those whom the policy allows. A service's audience changes by itself, so nothing may count on it."""
        readers = self.policy.readers(self.policy.nearest(scope.space), scope.classification)
        return readers if scope.holder is None else readers & {scope.holder}

    def widens(self, before: Scope, after: Scope) -> bool:
        lowered = after.classification.level < before.classification.level
        released = before.holder not in (None, after.holder) or before.audience_id not in (None, after.audience_id)
        return lowered or released or not self.readers(after) <= self.readers(before)

    def _reviewable(self, caller: Caller, top: str = names.ROOT) -> frozenset[int]:
        """The scopes that the caller may both read and review, with all that is held for review in them."""
        covered = self._covered(caller, Action.READ, top) & self._covered(caller, Action.REVIEW, top)
        return frozenset(id for id in covered if self.scopes[id].holder != NOBODY)

    def _readable_above(self, caller: Caller, space: str) -> frozenset[int]:
        """The scopes that the caller may read in the spaces that hold this one."""
        above = names.lineage(space)[1:]
        readable = self.permitted(caller, Action.READ) if above else ()
        return frozenset(id for id in readable if self.scopes[id].space in above)

    def _permitted(self, caller: Caller, action: Action, top: str = names.ROOT) -> frozenset[int]:
        """The ids of the scopes, in `top` and below, in which the caller may take the action."""
        covered = self._covered(caller, action, top)
        return frozenset(id for id in covered if self.scopes[id].holder in (None, caller.user))

    def _covered(self, caller: Caller, action: Action, top: str) -> frozenset[int]:
        spaces = {space for space in self.spaces(caller, action) if names.within(space, top)}
        if not spaces:
            return frozenset()
        level = (Classification.RESTRICTED if action == Action.ADMIN else self.clearance(caller)).level
        levels = list(Classification)[: level + 1]
        inside = {id: scope for id, scope in self.scopes.items() if scope.space in spaces}
        if action != Action.ADMIN:  # as through a seal, the right to administer passes, and gives no right to read
            audiences = {None, *self.mirror.find_audiences(caller.user)}
            inside = {id: scope for id, scope in inside.items() if scope.audience_id in audiences}
        return frozenset(id for id, scope in inside.items() if scope.classification in levels)


_latest: dict[tuple[UUID, frozenset[UUID]], Rights] = {}


def current_rights(db: Session) -> Rights:
    """The rights that this transaction sees. One query per call keeps every process current."""
    while True:
        number, stamp, connection_ids = db.execute(_select_version(settings().withhold_seconds)).one()
        lapsed = frozenset(connection_ids)
        if rights := _latest.get((stamp, lapsed)):
            return rights
        rights = _load(db, number, lapsed)
        # Outside a snapshot, a change may have been committed between two of the tables.
        if db.scalar(select(t.PolicyVersion.stamp)) == stamp:
            _latest.clear()
            _latest[stamp, lapsed] = rights
            return rights


@cache
def _select_version(withhold_seconds: float) -> Select[int, UUID, list[UUID]]:
    lapsed = func.array(select_lapsed(withhold_seconds).scalar_subquery())
    return select(t.PolicyVersion.number, t.PolicyVersion.stamp, lapsed)


def _load(db: Session, version: int, lapsed: frozenset[UUID]) -> Rights:
    stored = frozenset(
        kind(*row)
        for kind, table in FACT_TABLES.items()
        for row in db.execute(select(*(table.__table__.c[field.name] for field in fields(kind))))
    )
    rows = db.execute(select(t.Scope.id, t.Scope.space, t.Scope.classification, t.Scope.holder, t.Scope.audience_id))
    scopes = {id: Scope(space, level, holder, audience) for id, space, level, holder, audience in rows}
    return Rights(version, Policy(stored), scopes, load_mirror(db, lapsed))
