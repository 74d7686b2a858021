"""The first user of a new brain."""

from contextlib import suppress

from sqlalchemy import select

from brain.access import tokens
from brain.access.authentication import authenticate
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


def admit_owner(home: Home) -> None:
    """Create the owner if there is none, and leave a working token where their CLI will look."""
    with suppress(FileNotFoundError, Unauthenticated):
        authenticate(home.token_file.read_text().strip())
        return
    with transaction() as db:
        db.execute(select(t.PolicyVersion.number).with_for_update())
        change = Command(db, Caller(OWNER), current_rights(db), frozenset())
        if OWNER not in change.rights.policy.users:
            rules = [Rule(Effect.ALLOW, f"user:{OWNER}", action, names.ROOT) for action in Action]
            save_policy(change, change.rights.policy.amend(add=[User(OWNER, Classification.RESTRICTED), *rules]))
        if not change.rights.policy.is_active(OWNER):
            return
        issued = tokens.issue(change, OWNER, tokens.NewToken(label="local owner"), expires_at=None)
    home.write_private(home.token_file, f"{issued.token}\n")
