"""Read and change the policy."""

import hashlib

from pydantic import Field

from brain.access.caller import Caller
from brain.access.edits import ApplyFile, Edit
from brain.access.previews import Preview, may_ask_about_others, refuse_lockout
from brain.access.provisioned import keep_provisioned
from brain.access.rights import Rights
from brain.access.storage import policy_errors, save_policy
from brain.access.transactions import command, reading
from brain.errors import Conflict, Forbidden
from brain.messages import Reply, Request, SpaceFilter
from policies import document, names
from policies.facts import Action, Classification, Fact, Group, Membership, Root, Rule, Space, User
from policies.validation import validate, validate_new_users


class Amendment(Request):
    edits: list[Edit] = Field(min_length=1, max_length=1000)
    dry_run: bool = False
    etag: str | None = Field(None, description="Refuse if the policy has changed since it had this etag.")


class Amended(Preview):
    saved: bool
    etag: str


class Overview(Reply):
    """The part of the policy that the caller administers."""

    etag: str
    users: list[User]
    groups: list[Group]
    memberships: list[Membership]
    spaces: list[Space]
    rules: list[Rule]
    roots: list[Root]


class PolicyFile(Reply):
    text: str


class SpaceQuery(Request):
    space: SpaceFilter = None


class OwnSpace(Reply):
    path: str
    sealed: bool
    actions: list[Action]


class OwnSpaces(Reply):
    spaces: list[OwnSpace]


class Me(Reply):
    user: str
    agent: str | None
    clearance: Classification
    groups: list[str]
    actions: list[Action]
    may_issue_tokens: bool
    may_ask_about_others: bool = Field(description="Whether `/policy/explain` and previews tell of other people.")
    may_register: bool = Field(description="Whether any files on the server are yours to register.")


def amend_policy(caller: Caller, request: Amendment) -> Amended:
    with command(caller) as change:
        change.lock_policy()
        before = after = change.rights.policy
        for edit in request.edits:
            change.require(Action.ADMIN, edit.governed_by)
        if request.etag not in (None, _etag(change.rights, caller)):
            raise Conflict("someone else has changed the policy since you loaded it; look again, then retry")
        with policy_errors():
            for edit in request.edits:
                edited = edit.apply(after)
                after = keep_provisioned(change.db, after, edited) if isinstance(edit, ApplyFile) else edited
            validate(after)
            validate_new_users(before, after)
        refuse_lockout(caller.user, after, (edit.governed_by for edit in request.edits))
        preview = Preview.of(change, after)
        if not request.dry_run:
            save_policy(change, after)
        return Amended(**dict(preview), saved=not request.dry_run, etag=_etag(change.rights, caller))


def show_policy(caller: Caller) -> Overview:
    with reading(caller) as view:
        facts = sorted(_administered(view.rights, caller), key=str)
        if not facts:
            raise Forbidden("this token administers no space")
        kinds = {
            "users": User,
            "groups": Group,
            "memberships": Membership,
            "spaces": Space,
            "rules": Rule,
            "roots": Root,
        }
        sections = {name: [fact for fact in facts if isinstance(fact, kind)] for name, kind in kinds.items()}
        return Overview.model_validate(sections | {"etag": _etag(view.rights, caller)})


def export_policy(caller: Caller) -> PolicyFile:
    with command(caller) as change:
        change.require_root_admin()
        return PolicyFile(text=document.export(change.rights.policy))


def list_spaces(caller: Caller, request: SpaceQuery) -> OwnSpaces:
    with reading(caller) as view:
        allowed = {action: view.rights.spaces(caller, action) for action in Action}
        spaces = []
        for path, space in view.rights.policy.spaces.items():
            actions = [action for action in Action if path in allowed[action]]
            if actions and names.within(path, request.space or names.ROOT):
                spaces.append(OwnSpace(path=path, sealed=space.sealed, actions=actions))
        return OwnSpaces(spaces=spaces)


def whoami(caller: Caller) -> Me:
    with reading(caller) as view:
        _, *groups = view.rights.policy.chains(f"user:{caller.user}")
        writable = view.rights.spaces(caller, Action.WRITE)
        return Me(
            user=caller.user,
            agent=caller.agent,
            clearance=view.rights.clearance(caller),
            groups=sorted(group.removeprefix("group:") for group in groups),
            actions=[action for action in Action if action in caller.actions],
            may_issue_tokens=not caller.is_narrowed,
            may_ask_about_others=may_ask_about_others(view),
            may_register=caller.is_owner or any(root.space in writable for root in view.rights.policy.roots.values()),
        )


def _administered(rights: Rights, caller: Caller) -> list[Fact]:
    spaces = rights.spaces(caller, Action.ADMIN)

    def governor(fact: Fact) -> str:
        return fact.path if isinstance(fact, Space) else fact.space if isinstance(fact, Rule | Root) else names.ROOT

    return [fact for fact in rights.policy.facts if governor(fact) in spaces]


def _etag(rights: Rights, caller: Caller) -> str:
    """Not the version number, which would tell the admin of one space about changes in another."""
    return hashlib.sha256("\n".join(sorted(map(repr, _administered(rights, caller)))).encode()).hexdigest()[:16]
