"""Tie the provider's people to the brain's users, and disable those who leave.

A user's name never changes, because rules, the ledger and their private space go by it. Nor does it pass to another
person. So a new record is tied to the first of these:

1. the user of a deleted record with the same `externalId`, who has come back;
2. a user with its login or work address as their name, unless the provider has ever had a record of them;
3. a new user, with a number after the name if that is taken.
"""

from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import select

from brain.access.caller import OWNER
from brain.access.storage import save_policy
from brain.access.transactions import Command
from brain.errors import Conflict
from brain.scim import resources
from brain.scim.names import choose_name
from brain.store import tables as t
from policies import names
from policies.facts import User
from policies.policy import Policy


def save_user(change: Command, record: t.Provisioned, person: resources.User) -> None:
    if OWNER in (record.name, (person.work_email or "").lower()):
        raise Conflict("the owner is not the identity provider's to manage; give this person another userName")
    policy = change.rights.policy
    if record.user and _is_successor(record, person):
        policy = _release_user(change, record)
    name = record.user or _reclaim_user(change, record, person) or _choose_user(change, person)
    save_policy(change, _set_active(policy, record, policy.users.get(name, User(name)), person.active))
    record.user, record.email = name, person.work_email and person.work_email.lower()


def delete_user(change: Command, record: t.Provisioned) -> None:
    save_policy(change, _release_user(change, record))


def _is_successor(record: t.Provisioned, person: resources.User) -> bool:
    """Okta deletes no one. It gives a leaver's record to the next person with that login, who has another id."""
    has_other_id = record.external_id and person.external_id and record.external_id != person.external_id
    return bool(record.left_at and has_other_id and record.attributes["userName"].lower() == record.name)


def _release_user(change: Command, record: t.Provisioned) -> Policy:
    """Disable the record's user, and pass them to a deleted record."""
    policy, member = change.rights.policy, f"user:{record.user}"
    policy = _set_active(policy, record, policy.users[str(record.user)], is_active=False)
    kept = {name: getattr(record, name) for name in ("kind", "user", "external_id", "has_disabled", "left_at")}
    record.user, record.has_disabled, record.left_at = None, False, None
    change.db.flush()
    change.db.add(t.Provisioned(**kept))
    return policy.amend(remove=[fact for fact in policy.provided_memberships if fact.member == member])


def _reclaim_user(change: Command, record: t.Provisioned, person: resources.User) -> str | None:
    deleted = select(t.Provisioned).filter_by(name=None, external_id=person.external_id)
    if not (former := person.external_id and change.db.scalar(deleted.limit(1))):
        return None
    change.db.delete(former)
    change.db.flush()
    record.has_disabled, record.left_at = former.has_disabled, former.left_at
    if person.active is None:
        person.active = True
    return former.user


def _choose_user(change: Command, person: resources.User) -> str:
    policy, login = change.rights.policy, str(person.user_name)
    for name in [*policy.namesakes(login), *policy.namesakes(person.work_email or login)]:
        if not change.db.scalar(select(t.Provisioned.id).filter_by(user=name)):
            return name
    return choose_name(names.fold_address(login), policy.users)


def _set_active(policy: Policy, record: t.Provisioned, user: User, is_active: bool | None) -> Policy:
    """The provider can undo only its own disabling, and not an admin's."""
    is_disabled = user.disabled
    if is_active is False:
        record.has_disabled |= not user.disabled
        record.left_at, is_disabled = datetime.now(UTC), True
    elif is_active and record.has_disabled:
        record.has_disabled = is_disabled = False
    changed = replace(user, disabled=is_disabled)
    return policy if changed in policy.facts else policy.amend(remove=[user], add=[changed])
