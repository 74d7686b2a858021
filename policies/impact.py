"""What a change of policy does, and who gains and loses what by it."""

from collections.abc import Iterator
from dataclasses import dataclass

from policies.facts import Action, Classification, Fact, Membership, Rule, Space, User
from policies.policy import Policy


@dataclass(frozen=True, slots=True)
class Shift:
    """A user gains or loses an action in some spaces, for what is classified up to their `clearance`.

    A change of clearance lists the `classifications` that it affects instead. Clearance does not limit `admin`.
    """

    user: str
    gains: bool
    action: Action
    spaces: list[str]
    classifications: list[Classification] | None = None
    clearance: Classification | None = None


def compare(before: Policy, after: Policy) -> list[Shift]:
    shifts: list[Shift] = []
    for user in sorted(before.users | after.users):
        shifts += _find_differences(user, before, after, gains=True)
        shifts += _find_differences(user, after, before, gains=False)
    return [shift for shift in shifts if shift.spaces]


def describe_changes(before: Policy, after: Policy) -> list[str]:
    """In an admin's words. A user or a space is never removed, only replaced by its new state."""
    removed = [fact for fact in before.facts - after.facts if not isinstance(fact, User | Space)]
    added = sorted(after.facts - before.facts, key=str)
    return sorted(map(_describe_removal, removed)) + [_describe_addition(fact, before) for fact in added]


def _find_differences(user: str, less: Policy, more: Policy, *, gains: bool) -> Iterator[Shift]:
    levels = [level for level in _cleared(more, user) if level not in _cleared(less, user)]
    for action in Action:
        fewer, spaces = less.allowed_spaces(user, action), more.allowed_spaces(user, action)
        is_limited = bool(spaces) and action != Action.ADMIN
        clearance = more.users[user].clearance if is_limited else None
        yield Shift(user, gains, action, sorted(spaces - fewer), clearance=clearance)
        if levels and is_limited:
            yield Shift(user, gains, action, sorted(spaces & fewer), levels)


def _cleared(policy: Policy, user: str) -> list[Classification]:
    return list(Classification)[: policy.users[user].clearance.level + 1] if user in policy.users else []


def _describe_removal(fact: Fact) -> str:
    match fact:
        case Membership():
            return f"Take {fact.member} out of group:{fact.group}"
        case Rule():
            return f"Remove the rule `{fact}`"
        case _:
            return f"Remove the {fact}"


def _describe_addition(fact: Fact, before: Policy) -> str:
    match fact:
        case User() if old := before.users.get(fact.name):
            clearance = f"Change the clearance of {fact.name} from {old.clearance} to {fact.clearance}"
            state = f"{'Disable' if fact.disabled else 'Enable'} {fact.name}"
            changed = {state: old.disabled != fact.disabled, clearance: old.clearance != fact.clearance}
            return ". ".join(sentence for sentence, holds in changed.items() if holds)
        case Space() if fact.path in before.spaces:
            return f"{'Seal' if fact.sealed else 'Unseal'} {fact.path}"
        case Membership():
            return f"Put {fact}"
        case Rule():
            return f"Add the rule `{fact}`"
        case _:
            return f"Add the {fact}"
