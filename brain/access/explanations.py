"""Why someone can or cannot do a thing, and who can."""

from enum import StrEnum
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from brain.access.caller import Caller
from brain.access.previews import PEOPLE_UNNAMED, may_ask_about_others
from brain.access.rights import Scope
from brain.access.storage import policy_errors
from brain.access.transactions import Command, command
from brain.errors import Forbidden, Invalid, NotFound
from brain.messages import Label, Name, Reply, Request
from brain.store import tables as t
from brain.store.postgres import among
from policies import names
from policies.facts import Action, Classification


class Target(Request):
    target: Label = Field(description="A space, or an artifact's id.")
    action: Action = Action.READ
    classification: Classification = Field(Classification.INTERNAL, description="For a space.")


class Question(Target):
    user: Name


class Refuser(StrEnum):
    """The source is the connected service that an item is in."""

    POLICY = "policy"
    SOURCE = "source"


class Explanation(Reply):
    user: str
    sheet: str | None
    space: str
    classification: Classification
    allowed: bool
    reason: str
    rule: str | None
    chain: list[str]
    refused_by: list[Refuser]


class Explanations(Reply):
    """One entry for each user and each part of the target that is permitted apart."""

    decisions: list[Explanation]
    warnings: list[str]


def explain(caller: Caller, request: Question) -> Explanations:
    with command(caller) as change:
        scopes = _scopes(change, request)
        if request.user != caller.user and not may_ask_about_others(change):
            raise Forbidden(PEOPLE_UNNAMED)
        decisions = [_decide(change, request.user, request.action, *part) for part in scopes]
        return Explanations(decisions=decisions, warnings=_warn_of_unknown_spaces(change, scopes))


def who(caller: Caller, request: Target) -> Explanations:
    with command(caller) as change:
        policy, scopes = change.rights.policy, _scopes(change, request)
        if not may_ask_about_others(change):
            raise Forbidden(f"{PEOPLE_UNNAMED}; `brain policy list` shows your rules")
        decisions = [
            _decide(change, user, request.action, sheet, scope)
            for sheet, scope in scopes
            for user in policy.users
            if policy.nearest(scope.space) in policy.allowed_spaces(user, request.action)
        ]
        allowed = [decision for decision in decisions if decision.allowed]
        return Explanations(decisions=allowed, warnings=_warn_of_unknown_spaces(change, scopes))


def _warn_of_unknown_spaces(change: Command, scopes: list[tuple[str, Scope]]) -> list[str]:
    policy = change.rights.policy
    return [
        f"there is no such space as {scope.space}; if it were created, it would follow {policy.nearest(scope.space)}"
        for _, scope in scopes
        if scope.space not in policy.spaces
    ]


def _scopes(change: Command, request: Target) -> list[tuple[str, Scope]]:
    if request.target.startswith("/"):
        with policy_errors():
            space = names.space(request.target)
        change.require(Action.ADMIN, space)
        return [("", Scope(space, request.classification))]
    try:
        id = UUID(request.target)
    except ValueError:
        raise Invalid("the target is a space, such as /acme, or an artifact's id") from None
    administered = among(t.Part.scope_id, change.rights.permitted(change.caller, Action.ADMIN))
    parts = change.db.scalars(select(t.Part).where(t.Part.artifact_id == id, administered).order_by(t.Part.name)).all()
    if not parts:
        raise NotFound(f"there is no artifact {id} in a space that you administer")
    apart = [part for part in parts if part is parts[0] or part.scope_id != parts[0].scope_id]
    return [(part.name, change.rights.scopes[part.scope_id]) for part in apart]


def _decide(change: Command, user: str, action: Action, sheet: str, scope: Scope) -> Explanation:
    level = Classification.PUBLIC if action == Action.ADMIN else scope.classification
    decision = change.rights.enforcer.decide(user, action, scope.space, level)
    refused_by = [] if decision.allowed else [Refuser.POLICY]
    reason = decision.reason
    if scope.audience_id and action != Action.ADMIN:
        verdict = change.rights.mirror.decide(user, scope.audience_id)
        if not verdict.allowed:
            refused_by.append(Refuser.SOURCE)
        by_policy = f"the policy {'allows' if decision.allowed else 'refuses'} it ({reason})"
        reason = f"{by_policy}, and the source {'allows' if verdict.allowed else 'refuses'} it ({verdict.reason})"
    return Explanation(
        user=user,
        sheet=sheet or None,
        space=scope.space,
        classification=scope.classification,
        allowed=not refused_by,
        reason=reason,
        refused_by=refused_by,
        rule=str(decision.rule) if decision.rule else None,
        chain=list(decision.chain),
    )
