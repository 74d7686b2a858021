"""Casbin's answer to one question, with its reason."""

from dataclasses import astuple, dataclass
from importlib.resources import files
from typing import Any

import casbin

from policies import names
from policies.facts import Action, Classification, Effect, Rule
from policies.policy import Policy

_MODEL = files("policies").joinpath("model.conf").read_text()


@dataclass(frozen=True, slots=True)
class Decision:
    """`chain` leads from the user, through their groups, to the subject of the deciding rule."""

    allowed: bool
    reason: str
    rule: Rule | None = None
    chain: tuple[str, ...] = ()


class Enforcer:
    """Built for one policy and never reloaded: a Casbin enforcer can wrongly allow while it reloads."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._enforcer = casbin.Enforcer(casbin.Enforcer.new_model(text=_MODEL))
        model = self._enforcer.get_model()
        for section, rows in _rows(policy).items():
            # Adapters re-parse names as CSV, and `add_policies` is quadratic.
            model[section[0]][section].policy = rows
        for hierarchy in ("g", "g2", "g3"):
            # Casbin stops following links after nine, and would then miss a deny.
            self._enforcer.get_named_role_manager(hierarchy).max_hierarchy_level = names.DEEPEST + 3
        self._enforcer.build_role_links()

    def decide(
        self, user: str, action: Action, space: str, classification: Classification = Classification.PUBLIC
    ) -> Decision:
        policy = self._policy
        if not policy.is_active(user):
            return Decision(False, f"user:{user} is disabled" if user in policy.users else f"there is no user {user}")
        allowed, row = self._enforcer.enforce_ex(f"user:{user}", policy.nearest(space), action)
        if not row:
            return Decision(False, self._why_no_rule(user, action, space))
        rule = Rule(Effect(row[3]), row[0], Action(row[2]), row[1])
        clearance = policy.users[user].clearance
        reason = f"the rule `{rule}` decides"
        if allowed and clearance.level < classification.level:
            allowed, reason = False, f"the rule `{rule}` applies, but {user} is cleared only for {clearance}"
        return Decision(allowed, reason, rule, policy.chains(f"user:{user}")[rule.subject])

    def _why_no_rule(self, user: str, action: Action, space: str) -> str:
        lineage = names.lineage(self._policy.nearest(space))
        for rule in self._policy.rules_for(user, action):
            if rule.space in lineage:
                seal = next(path for path in lineage if self._policy.spaces[path].sealed)
                return f"the rule `{rule}` does not enter the sealed space {seal}"
        return f"no rule lets {user} {action} {space}"


def _rows(policy: Policy) -> dict[str, list[list[Any]]]:
    rules = (astuple(rule) for rules in policy.rules_of.values() for rule in rules)
    nested = [(space, names.parent(space.path)) for space in policy.spaces.values() if space.path != names.ROOT]
    return {
        "p": [[subject, space, action, effect] for effect, subject, action, space in rules],
        "g": [[member, group] for member, groups in policy.groups_of.items() for group in groups],
        "g2": [[space.path, above] for space, above in nested if not space.sealed],
        "g3": [[space.path, above] for space, above in nested],
    }
