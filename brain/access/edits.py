"""The changes that an admin can ask for. Each turns one policy into the next."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from brain.addresses import folder_uri
from brain.errors import Conflict, NotFound
from brain.messages import Name, Request, SpacePath, Subject
from policies import document, names
from policies.facts import Action, Classification, Effect, Group, Membership, Root, Rule, Space, User
from policies.policy import Policy


class BaseEdit(Request):
    @property
    def governed_by(self) -> str:
        """The space whose admins may make this edit."""
        return names.ROOT


class SpaceEdit(BaseEdit):
    space: SpacePath

    @property
    def governed_by(self) -> str:
        return self.space


class AddUser(BaseEdit):
    op: Literal["add_user"]
    name: Name
    clearance: Classification = Classification.INTERNAL

    def apply(self, policy: Policy) -> Policy:
        if self.name in policy.users:
            raise Conflict(f"there is already a user {self.name}")
        return policy.amend(add=[User(self.name, self.clearance)])


class SetUser(BaseEdit):
    op: Literal["set_user"]
    name: Name
    clearance: Classification | None = None
    disabled: bool | None = None

    def apply(self, policy: Policy) -> Policy:
        if not (user := policy.users.get(self.name)):
            raise NotFound(f"there is no user {self.name}")
        changes = self.model_dump(include={"clearance", "disabled"}, exclude_none=True)
        return policy.amend(remove=[user], add=[replace(user, **changes)])


class AddGroup(BaseEdit):
    op: Literal["add_group"]
    name: Name

    def apply(self, policy: Policy) -> Policy:
        if f"group:{self.name}" in policy.subjects:
            raise Conflict(f"there is already a group {self.name}")
        return policy.amend(add=[Group(self.name)])


class RemoveGroup(BaseEdit):
    op: Literal["remove_group"]
    name: Name

    def apply(self, policy: Policy) -> Policy:
        if Group(self.name) not in policy.facts:
            raise NotFound(f"there is no group {self.name} that can be removed")
        subject = f"group:{self.name}"
        memberships = [fact for fact in policy.every(Membership) if fact.group == self.name or fact.member == subject]
        return policy.amend(remove=[Group(self.name), *memberships, *policy.rules_of.get(subject, ())])


class SetMember(BaseEdit):
    op: Literal["add_member", "remove_member"]
    group: Name
    member: Subject

    def apply(self, policy: Policy) -> Policy:
        membership = Membership(self.member, self.group)
        if self.op == "add_member":
            return policy.amend(add=[membership])
        # A provider may send no claim for someone who has left their last group, so only an admin can end that one.
        memberships = policy.facts & {membership, replace(membership, provided=True)}
        if not memberships:
            raise NotFound(f"{self.member} is not directly in group:{self.group}")
        return policy.amend(remove=memberships)


class SetSpace(SpaceEdit):
    op: Literal["set_space"]
    sealed: bool | None = None

    def apply(self, policy: Policy) -> Policy:
        space = policy.spaces.get(self.space, Space(self.space))
        return policy.amend(remove=[space], add=[space if self.sealed is None else Space(self.space, self.sealed)])


class SetRule(SpaceEdit):
    """A subject has at most one rule for an action on a space, so `allow` replaces a `deny` there."""

    op: Literal["allow", "deny", "revoke"]
    subject: Subject
    action: Action

    def apply(self, policy: Policy) -> Policy:
        rules = {effect.value: Rule(effect, self.subject, self.action, self.space) for effect in Effect}
        if self.op == "revoke" and policy.facts.isdisjoint(rules.values()):
            raise NotFound(
                f"{self.subject} has no {self.action} rule on {self.space} itself; see `brain policy explain`"
            )
        return policy.amend(remove=rules.values(), add=[rules[self.op]] if self.op in rules else [])


class BindRoot(BaseEdit):
    """With no space, unbind the root."""

    op: Literal["bind_root"]
    uri: str
    space: SpacePath | None = None

    def apply(self, policy: Policy) -> Policy:
        uri = folder_uri(self.uri)
        bound = [policy.roots[uri]] if uri in policy.roots else []
        if not bound and not self.space:
            raise NotFound(f"{uri} is not a source root")
        return policy.amend(remove=bound, add=[Root(uri, self.space)] if self.space else [])


class ApplyFile(BaseEdit):
    op: Literal["apply"]
    text: str

    def apply(self, policy: Policy) -> Policy:
        return document.apply(self.text, policy)


Edit = Annotated[
    AddUser | SetUser | AddGroup | RemoveGroup | SetMember | SetSpace | SetRule | BindRoot | ApplyFile,
    Field(discriminator="op"),
]
