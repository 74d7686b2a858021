"""The first user of a new brain, and the token that a home keeps for them.

That token never expires, so a home has only one: its label names the home, and a new one revokes the last. APIs that
have their own homes on one database leave each other's alone.
"""

import socket
from contextlib import suppress
from uuid import UUID

from sqlalchemy import select

from brain.access import tokens
from brain.access.authentication import authenticate_own
from brain.access.caller import OWNER, Caller
from brain.access.rights import current_rights
from brain.access.storage import save_policy
from brain.access.transactions import Command
from brain.errors import Unauthenticated
from brain.home import Home
from brain.store import tables as t
from brain.store.postgres import transaction
from policies import names
from policies.facts import Action, Classification, Effect, Rule, User

LABEL = "local owner"


def ensure_owner(home: Home) -> None:
    """Create the owner if there is none, and leave a working token where their CLI will look."""
    with transaction() as db:
        db.execute(select(t.PolicyVersion.number).with_for_update())
        change = Command(db, Caller(OWNER), current_rights(db), frozenset())
        if OWNER not in change.rights.policy.users:
            rules = [Rule(Effect.ALLOW, f"user:{OWNER}", action, names.ROOT) for action in Action]
            save_policy(change, change.rights.policy.amend(add=[User(OWNER, Classification.RESTRICTED), *rules]))
        if change.rights.policy.is_active(OWNER):
            _keep_one_token(change, home)


def _keep_one_token(change: Command, home: Home) -> None:
    """A token whose label names no home is revoked too. If another home holds it, that one's next start replaces it."""
    label = f"{LABEL} {_home_id(home)}"
    kept = _saved_token_id(home) or _save_new_token(change, home, label)
    lasting = select(t.Token).filter_by(user=OWNER, expires_at=None, revoked_at=None)
    for row in change.db.scalars(lasting.where(t.Token.label.in_([LABEL, label]))).all():
        if row.id == kept:
            row.label = label
        else:
            tokens.revoke(change, row)


def _home_id(home: Home) -> str:
    """Saved, to outlast a move or a new host name. Not random, to outlast the loss of the whole folder."""
    file = home.path / "id"
    if not file.exists():
        home.write_private(file, tokens.digest(f"{socket.gethostname()}:{home.path}").hex()[:12])
    return file.read_text().strip()


def _saved_token_id(home: Home) -> UUID | None:
    with suppress(FileNotFoundError, Unauthenticated):
        return authenticate_own(home.token_file.read_text().strip()).token_id
    return None


def _save_new_token(change: Command, home: Home, label: str) -> UUID:
    issued = tokens.issue(change, OWNER, tokens.NewToken(label=label), expires_at=None)
    home.write_private(home.token_file, f"{issued.token}\n")
    return issued.id
