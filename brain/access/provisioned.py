"""What sign-ins, policy files and mirrored permissions must respect of the users and groups that came by SCIM."""

from dataclasses import replace

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from brain.errors import Unauthenticated
from brain.store import tables as t
from brain.store.postgres import among
from policies.facts import Group
from policies.policy import Policy


def find_provisioned_user(db: Session, policy: Policy, name: str) -> str | None:
    """The user who has this login or work address now, whatever they were first named."""
    people = select(t.Provisioned).filter_by(kind="User")
    found = db.scalars(people.where(or_(t.Provisioned.name == name.lower(), t.Provisioned.email == name.lower()))).all()
    by_login = [record for record in found if record.name == name.lower()]
    match by_login or [record for record in found if policy.is_active(str(record.user))] or found:
        case [record]:
            return record.user
    if found or db.scalar(people.where(among(t.Provisioned.user, policy.namesakes(name))).limit(1)):
        raise Unauthenticated(f"the name {name} belongs to another identity")
    return None


def list_provisioned_groups(db: Session, user: str) -> set[str]:
    """The groups of which SCIM alone says whether the user is a member."""
    is_provisioned = db.scalar(select(t.Provisioned.id).filter_by(user=user))
    return _list_groups(db) if is_provisioned else set()


def list_changed_addresses(db: Session) -> dict[str, str | None]:
    """The address now of each user whose name is not theirs, or no longer is. It may be someone else's."""
    record, name = t.Provisioned, func.lower(t.Provisioned.user)
    changed = name.is_distinct_from(record.name) & name.is_distinct_from(record.email)
    people = select(record.user, func.coalesce(record.email, record.name)).where(record.user.is_not(None), changed)
    return {str(user): address for user, address in db.execute(people)}


def keep_provisioned(db: Session, before: Policy, after: Policy) -> Policy:
    """A policy file may be older than a person's leaving, or than a group. It undoes neither."""
    groups = _list_groups(db)
    memberships = [membership for membership in before.provided_memberships if membership.group in groups]
    left = db.scalars(select(t.Provisioned.user).where(t.Provisioned.left_at.is_not(None)))
    leavers = [after.users[name] for name in filter(None, left) if not before.is_active(name)]
    disabled = [replace(user, disabled=True) for user in leavers]
    return after.amend(remove=leavers, add=[*disabled, *map(Group, groups), *memberships])


def _list_groups(db: Session) -> set[str]:
    return set(filter(None, db.scalars(select(t.Provisioned.group).filter_by(kind="Group"))))
