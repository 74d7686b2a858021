"""Write changes to the policy, and create the spaces and scopes that writes name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

from sqlalchemy import delete, func, tuple_, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from brain.access.rights import FACT_TABLES, Scope
from brain.access.transactions import Command
from brain.errors import Invalid
from brain.store import tables as t
from brain.store.postgres import among
from policies.facts import Space, User
from policies.names import PolicyError
from policies.policy import Policy
from policies.validation import validate


@contextmanager
def policy_errors() -> Iterator[None]:
    try:
        yield
    except PolicyError as error:
        raise Invalid(str(error)) from None


def save_policy(change: Command, policy: Policy) -> None:
    """Make `policy` the current one. The caller holds the policy lock, and has checked who may."""
    before = change.rights.policy
    if policy == before:
        return
    with policy_errors():
        validate(policy)
    write_difference(change.db, before, policy)
    change.reload_rights()
    added, removed = policy.facts - before.facts, before.facts - policy.facts
    # Enabling a user again must not revive a token that was thought to be ended.
    if disabled := [fact.name for fact in added | removed if isinstance(fact, User) and fact.disabled]:
        working = update(t.Token).where(among(t.Token.user, disabled), t.Token.revoked_at.is_(None))
        change.db.execute(working.values(revoked_at=func.now()))
    change.record("policy", added=sorted(map(str, added)), removed=sorted(map(str, removed)))


def write_difference(db: Session, before: Policy, after: Policy) -> None:
    for kind, table in FACT_TABLES.items():
        key = list(table.__table__.primary_key)
        added = [asdict(fact) for fact in after.facts - before.facts if isinstance(fact, kind)]
        removed = [asdict(fact) for fact in before.facts - after.facts if isinstance(fact, kind)]
        # Users and spaces are changed in place, since other rows refer to them.
        gone = {tuple(row[c.name] for c in key) for row in removed} - {tuple(row[c.name] for c in key) for row in added}
        if gone:
            db.execute(delete(table).where(tuple_(*key).in_(gone)))
        if added:
            statement = insert(table)
            db.execute(statement.on_conflict_do_update(index_elements=key, set_=dict(statement.excluded)), added)


def scope_id(change: Command, scope: Scope) -> int:
    """The scope's id, creating it and its space if need be. The caller has checked who may."""
    create_scopes(change, [scope])
    return change.rights.scope_ids[scope]


def create_scopes(change: Command, scopes: Iterable[Scope]) -> None:
    """Create those that are new all at once, since the rights are compiled again after each change."""
    if new := [scope for scope in dict.fromkeys(scopes) if scope not in change.rights.scope_ids]:
        change.lock_policy()
        if spaces := {scope.space for scope in new} - change.rights.policy.spaces.keys():
            save_policy(change, change.rights.policy.amend(add=list(map(Space, spaces))))
        change.db.execute(insert(t.Scope).on_conflict_do_nothing(), list(map(asdict, new)))
        change.reload_rights()
