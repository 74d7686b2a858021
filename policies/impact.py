"""Who gains and loses what between two policies."""

from dataclasses import dataclass

from policies.facts import Action, Classification
from policies.policy import Policy


@dataclass(frozen=True, slots=True)
class Shift:
    """A user gains or loses an action in some spaces. A change of clearance lists the `classifications` it affects."""

    user: str
    gains: bool
    action: Action
    spaces: list[str]
    classifications: list[Classification] | None = None


def compare(before: Policy, after: Policy) -> list[Shift]:
    shifts = []
    for user in sorted(before.users | after.users):
        for gains, less, more in ((True, before, after), (False, after, before)):
            for action in Action:
                spaces = more.allowed_spaces(user, action) - less.allowed_spaces(user, action)
                shifts.append(Shift(user, gains, action, sorted(spaces)))
            levels = [level for level in _cleared(more, user) if level not in _cleared(less, user)]
            if levels:
                kept = more.allowed_spaces(user, Action.READ) & less.allowed_spaces(user, Action.READ)
                shifts.append(Shift(user, gains, Action.READ, sorted(kept), levels))
    return [shift for shift in shifts if shift.spaces]


def _cleared(policy: Policy, user: str) -> list[Classification]:
    return list(Classification)[: policy.users[user].clearance.level + 1] if user in policy.users else []
