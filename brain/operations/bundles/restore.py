"""Restore a bundle into an empty brain, in one transaction.

The bundle's policy takes the place of the brain's own. Three things outlast that: the importer stays an admin, their
tokens and the owner's keep working, and the brain's own ledger entries are chained on after the bundle's.

A bundle cannot know which of its tokens have been revoked since, so its other tokens are revoked unless asked for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

from pydantic import Field
from sqlalchemy import ColumnElement, delete, func, select, text, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from brain.access import ledger
from brain.access.caller import OWNER, Caller
from brain.access.rights import current_rights
from brain.access.storage import save_policy
from brain.access.transactions import Command, command
from brain.addresses import find_source
from brain.errors import Conflict
from brain.messages import Reply, Request
from brain.operations.bundles import tables
from brain.operations.bundles.archive import Bundle
from brain.operations.bundles.export import require_unrestricted_admin
from brain.operations.upgrade import upgrade_contents
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Unreadable
from policies import names
from policies.facts import Action, Effect, Fact, Rule, User


class Import(Request):
    keep_tokens: bool = Field(False, description="Let the bundle's tokens work, even those revoked since the export.")


class Imported(Reply):
    rows: dict[str, int]
    warnings: list[str]


def require_importable(caller: Caller) -> None:
    """To refuse before a large bundle has been sent."""
    with command(caller) as change:
        _require_empty(change)


def import_bundle(caller: Caller, request: Import, file: IO[bytes]) -> Imported:
    bundle = Bundle(file)
    manifest = bundle.manifest
    tables.require_known(manifest.revision)
    with command(caller) as change:
        _lock_everything(change)
        _require_empty(change)
        importer = change.rights.policy.users[caller.user]
        own = _own_rows(change)
        _replace_everything(change, bundle)
        warnings = [*manifest.warnings, *_ledger_warnings(change.db), *_ensure_admin(change, importer)]
        warnings += _revoke_bundle_tokens(change, own[t.Token], keep=request.keep_tokens)
        _restore_own_rows(change, own)
        fingerprint = ledger.fingerprint(manifest.model_dump_json())
        change.record("import", manifest=fingerprint, keep_tokens=request.keep_tokens)
        upgrade_contents(change.db)
        warnings += _missing_folder_warnings(change.db)
        if change.db.query(t.Connection).first():
            warnings.append("A bundle holds no service's token. `brain connections` says how to connect each again.")
    return Imported(rows={table.name: table.rows for table in manifest.tables}, warnings=warnings)


def _require_empty(change: Command) -> None:
    require_unrestricted_admin(change)
    policy = change.rights.policy
    kinds = (t.Artifact, t.Folder, t.Link, t.Root, t.Connection)
    held = [kind.__tablename__ for kind in kinds if change.db.query(kind).first()]
    if policy.users.keys() - {OWNER, change.caller.user}:
        held.append("users")
    if held:
        remedy = "import into a new one, such as a new BRAIN_HOME"
        raise Conflict(f"this brain has {' and '.join(held)} of its own; {remedy}")


def _lock_everything(change: Command) -> None:
    """Every request begins by reading the policy's version, so the first lock waits them out and holds off others."""
    change.db.execute(text("SET LOCAL lock_timeout = '20s'"))
    change.db.execute(text("LOCK TABLE policy_version"))
    change.db.execute(select(func.pg_advisory_xact_lock(func.hashtext("ledger"))))
    change.reload_rights()


def _own_rows(change: Command) -> dict[type[t.Base], Sequence[dict[str, Any]]]:
    def rows(kind: type[t.Base], *conditions: Any) -> list[dict[str, Any]]:
        return [dict(row) for row in change.db.execute(select(kind.__table__).where(*conditions)).mappings()]

    people = (change.caller.user, OWNER)
    return {
        t.Token: rows(t.Token, t.Token.user.in_(people)),
        t.Identity: rows(t.Identity, t.Identity.user.in_(people)),
        t.LedgerEntry: [row | {"position": None, "link": None} for row in rows(t.LedgerEntry)],
    }


def _replace_everything(change: Command, bundle: Bundle) -> None:
    for table in reversed(t.Base.metadata.sorted_tables):
        change.db.execute(delete(table))
    tables.load(change.db, bundle)
    change.db.execute(update(t.PolicyVersion).values(stamp=func.gen_random_uuid()))
    change.rights = current_rights(change.db)  # the importer may not be a user in the bundle's policy


def _ensure_admin(change: Command, importer: User) -> Iterator[str]:
    policy, name = change.rights.policy, importer.name
    if policy.is_active(name) and change.is_root_admin:
        return
    known = policy.users.get(name, importer)
    rule = Rule(Effect.ALLOW, f"user:{name}", Action.ADMIN, names.ROOT)
    barring: list[Fact] = [known, replace(rule, effect=Effect.DENY)]
    save_policy(change, policy.amend(add=[replace(known, disabled=False), rule], remove=barring))
    yield f"{name} was not an admin of / in the bundle, and has been made one."


def _revoke_bundle_tokens(change: Command, own: Sequence[dict[str, Any]], *, keep: bool) -> list[str]:
    """A token that both this brain and the bundle hold stays revoked if this brain has revoked it."""
    foreign = ~among(t.Token.id, (row["id"] for row in own))
    _revoke(change, among(t.Token.id, (row["id"] for row in own if row["revoked_at"])))
    if keep or not (count := _revoke(change, foreign)):
        return []
    return [
        f"Tokens revoked: {count}, since the bundle cannot tell which were revoked after its export. "
        "Issue new ones with `brain token create`, or import into a new brain with --keep-tokens."
    ]


def _revoke(change: Command, condition: ColumnElement[bool]) -> int:
    working = t.Token.revoked_at.is_(None) & (t.Token.expires_at.is_(None) | (t.Token.expires_at > func.now()))
    revoking = update(t.Token).where(working, condition).values(revoked_at=func.now())
    revoked = change.db.execute(revoking.returning(t.Token.id, t.Token.user)).all()
    for id, holder in revoked:
        change.record("token.revoke", token=id, holder=holder)
    return len(revoked)


def _restore_own_rows(change: Command, own: dict[type[t.Base], Sequence[dict[str, Any]]]) -> None:
    for kind, rows in own.items():
        if kept := [row for row in rows if kind is t.LedgerEntry or row["user"] in change.rights.policy.users]:
            change.db.execute(insert(kind).on_conflict_do_nothing(), kept)


def _ledger_warnings(db: Session) -> Iterator[str]:
    """No reason to refuse: that would make the data of a brain with a broken ledger impossible to restore."""
    if problem := ledger.verify(db).problem:
        yield f"The bundle's ledger does not verify: {problem}."


def _missing_folder_warnings(db: Session) -> list[str]:
    roots = select(t.Artifact.root).where(t.Artifact.root.startswith("file:"), t.Artifact.snapshot.is_(None))
    absent = [root for root in db.scalars(roots.distinct().order_by(t.Artifact.root)) if not _is_reachable(root)]
    return [f"{root} is not on this server. If it has moved, run `brain relink {root} NEW`." for root in absent]


def _is_reachable(folder: str) -> bool:
    try:
        find_source(folder).probe()
    except Unreadable:
        return False
    return True
