"""An immutable policy, and the set of spaces that it gives a user.

Precedence, as `model.conf` states it for Casbin:

1. A disabled or unknown user may do nothing.
2. A deny on a space or any space above it wins.
3. An allow flows down until it meets a sealed space. An allow to administer flows through seals.

Casbin answers for one space at a time, which is too slow for thousands. `allowed_spaces` gives the same answers for
all of them in one walk down the tree, and a property test holds the two equal.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, TypeVar

from policies import names
from policies.facts import Action, Classification, Effect, Fact, Group, Membership, Root, Rule, Space, User

F = TypeVar("F", bound=Fact)


@dataclass(frozen=True)
class Policy:
    facts: frozenset[Fact] = frozenset()
    _allowed: dict[tuple[str, Action], frozenset[str]] = field(default_factory=dict, compare=False, repr=False)

    def amend(self, *, add: Iterable[Fact] = (), remove: Iterable[Fact] = ()) -> Self:
        """The policy with these changes, and with every space that its facts imply."""
        facts = self.facts - set(remove) | set(add)
        homes = {names.private_space(fact.name) for fact in facts if isinstance(fact, User)} | {names.PRIVATE}
        declared = {fact.path for fact in facts if isinstance(fact, Space)}
        named = homes | declared | {fact.space for fact in facts if isinstance(fact, Rule | Root)}
        implied = {above for path in named for above in names.lineage(path)} - declared
        return type(self)(facts | {Space(path, sealed=path in homes) for path in implied})

    def every(self, kind: type[F]) -> list[F]:
        return sorted((fact for fact in self.facts if isinstance(fact, kind)), key=str)

    @cached_property
    def users(self) -> dict[str, User]:
        return {user.name: user for user in self.every(User)}

    @cached_property
    def spaces(self) -> dict[str, Space]:
        """Parents come before their children."""
        return {space.path: space for space in sorted(self.every(Space), key=lambda space: space.path)}

    @cached_property
    def roots(self) -> dict[str, Root]:
        return {root.uri: root for root in self.every(Root)}

    @cached_property
    def subjects(self) -> frozenset[str]:
        groups = (f"group:{group.name}" for group in self.every(Group))
        return frozenset({names.EVERYONE, *groups, *(f"user:{name}" for name in self.users)})

    @cached_property
    def groups_of(self) -> dict[str, list[str]]:
        """The groups that each subject is directly in."""
        groups = defaultdict(list, {f"user:{name}": [names.EVERYONE] for name in self.users})
        for membership in self.every(Membership):
            groups[membership.member].append(f"group:{membership.group}")
        return dict(groups)

    @cached_property
    def rules_of(self) -> dict[str, list[Rule]]:
        """Each subject's rules, with those that give a user their own private space."""
        own = [Rule(Effect.ALLOW, f"user:{n}", act, names.private_space(n)) for n in self.users for act in Action]
        rules = defaultdict(list)
        for rule in own + self.every(Rule):
            rules[rule.subject].append(rule)
        return dict(rules)

    @cached_property
    def provided_memberships(self) -> list[Membership]:
        return [membership for membership in self.every(Membership) if membership.provided]

    def namesakes(self, name: str) -> list[str]:
        """The users who have this name, or this address in any letter case."""
        return [user for user in self.users if names.fold_address(user) == names.fold_address(name)]

    def denies_on(self, groups: Iterable[str]) -> frozenset[Rule]:
        """The denies that would bind a member of all these groups."""
        subjects = {subject for group in groups for subject in self.chains(f"group:{group}")}
        rules = (rule for subject in subjects for rule in self.rules_of.get(subject, ()))
        return frozenset(rule for rule in rules if rule.effect == Effect.DENY)

    def is_active(self, user: str) -> bool:
        return user in self.users and not self.users[user].disabled

    def chains(self, subject: str) -> dict[str, tuple[str, ...]]:
        """For the subject and every group that it is in, the shortest chain of memberships that leads there."""
        chains: dict[str, tuple[str, ...]] = {subject: (subject,)}
        waiting = deque([subject])
        while waiting:
            member = waiting.popleft()
            for group in self.groups_of.get(member, ()):
                if group not in chains:
                    chains[group] = (*chains[member], group)
                    waiting.append(group)
        return chains

    def rules_for(self, user: str, action: Action) -> list[Rule]:
        subjects = self.chains(f"user:{user}") if self.is_active(user) else {}
        return [rule for subject in subjects for rule in self.rules_of.get(subject, ()) if rule.action == action]

    def allowed_spaces(self, user: str, action: Action) -> frozenset[str]:
        """Every space in which the user may take the action."""
        if (user, action) not in self._allowed:
            self._allowed[user, action] = self._walk(self.rules_for(user, action), through_seals=action == Action.ADMIN)
        return self._allowed[user, action]

    def readers(self, space: str, classification: Classification) -> frozenset[str]:
        cleared = (user.name for user in self.users.values() if user.clearance.level >= classification.level)
        return frozenset(name for name in cleared if space in self.allowed_spaces(name, Action.READ))

    def nearest(self, path: str) -> str:
        """The space if it exists, else the one above whose rules it would be created under."""
        return next(above for above in names.lineage(path) if above in self.spaces)

    def _walk(self, rules: list[Rule], *, through_seals: bool) -> frozenset[str]:
        allowed = {rule.space for rule in rules if rule.effect == Effect.ALLOW}
        denied = {rule.space for rule in rules if rule.effect == Effect.DENY}
        for path, space in self.spaces.items():
            above = names.parent(path)
            if above in denied:
                denied.add(path)
            elif above in allowed and (through_seals or not space.sealed):
                allowed.add(path)
        return frozenset(allowed - denied)
