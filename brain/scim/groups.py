"""Tie the provider's groups to the brain's, and keep their members.

Rules go by a group's name, so it never changes. A new group never takes over the rules of one that is there already,
unless `BRAIN_OIDC_GROUPS` says so: whoever may name a group at the provider could otherwise join any group here.
"""

from contextlib import suppress
from uuid import UUID

from sqlalchemy import select

from brain.access.storage import save_policy
from brain.access.transactions import Command
from brain.errors import Conflict
from brain.scim import resources
from brain.scim.names import choose_name
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import among
from policies import names
from policies.facts import Group, Membership


def save_group(change: Command, record: t.Provisioned, group: resources.Group) -> None:
    name = record.group or _choose_group(change, group)
    wanted = {Membership(f"user:{user}", name, provided=True) for user in _find_users(change, group)}
    # A group that is taken over keeps its members, and the denies on them, until the provider removes them.
    present = _list_memberships(change, name) if record.group else set()
    save_policy(change, change.rights.policy.amend(remove=present, add=[Group(name), *wanted]))
    record.group = name


def delete_group(change: Command, record: t.Provisioned) -> None:
    """The group stays for as long as an admin's rules or memberships name it."""
    name = str(record.group)
    policy = change.rights.policy.amend(remove=_list_memberships(change, name))
    has_members = any(membership.group == name for membership in policy.every(Membership))
    is_named = has_members or f"group:{name}" in policy.rules_of or f"group:{name}" in policy.groups_of
    record.group = None
    change.db.flush()
    save_policy(change, policy if is_named else policy.amend(remove=[Group(name)]))


def list_members(change: Command, name: str) -> list[tuple[UUID, str]]:
    """The id and the user of each member that the provider knows of."""
    joined = t.Membership.member == "user:" + t.Provisioned.user
    members = select(t.Provisioned.id, t.Provisioned.user).join(t.Membership, joined).order_by(t.Provisioned.id)
    rows = change.db.execute(members.where(t.Membership.group == name, t.Membership.provided))
    return [(id, str(user)) for id, user in rows]


def _list_memberships(change: Command, name: str) -> set[Membership]:
    return {Membership(f"user:{user}", name, provided=True) for _, user in list_members(change, name)}


def _find_users(change: Command, group: resources.Group) -> list[str | None]:
    """A member who is unknown is passed over, since to refuse the list would also keep those who have left it."""
    ids = []
    for member in group.members or []:
        with suppress(ValueError):
            ids.append(UUID(member.value or ""))
    is_person = (t.Provisioned.kind == "User") & t.Provisioned.name.is_not(None)
    return list(change.db.scalars(select(t.Provisioned.user).where(is_person, among(t.Provisioned.id, ids))))


def _choose_group(change: Command, group: resources.Group) -> str:
    stated, title = settings().oidc_groups, str(group.display_name)
    provisioned = set(filter(None, change.db.scalars(select(t.Provisioned.group).filter_by(kind="Group"))))
    existing = {fact.name for fact in change.rights.policy.every(Group)}
    mapped = stated.get(group.external_id or title) or stated.get(title)
    name = choose_name(mapped or title, [*provisioned, names.EVERYONE.removeprefix("group:")])
    if name in existing and name != mapped:
        remedy = "remove it with `brain group remove`, or map this group to it in BRAIN_OIDC_GROUPS"
        raise Conflict(f"the brain has a group {name} of its own; {remedy}")
    return name
