"""What must hold of every policy that is saved."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from policies import names
from policies.facts import Action, Effect, Fact, Membership, Rule
from policies.policy import Policy


class InvalidPolicy(names.PolicyError):
    """`fact` is the one at fault, where there is one, so that a policy file can name its line."""

    def __init__(self, message: str, fact: Fact | None = None) -> None:
        super().__init__(message)
        self.fact = fact


def validate(policy: Policy) -> None:
    for check in (_check_subjects, _check_group_nesting, _check_private_spaces, _check_root_admin):
        for flaw in check(policy):
            raise flaw


def validate_new_users(before: Policy, after: Policy) -> None:
    """Only new users are checked, so that a brain which holds an address twice can still change its policy."""
    spellings = {names.fold_address(user): user for user in before.users}
    for user in sorted(after.users.keys() - before.users.keys()):
        first = spellings.setdefault(names.fold_address(user), user)
        if first != user:
            raise InvalidPolicy(f"there is already a user {first}, which is the same address as {user}")


def _check_subjects(policy: Policy) -> Iterator[InvalidPolicy]:
    for rule in policy.every(Rule):
        if rule.subject not in policy.subjects:
            yield InvalidPolicy(f"there is no {rule.subject}", rule)
    for membership in policy.every(Membership):
        for subject in sorted({membership.member, f"group:{membership.group}"} - policy.subjects):
            yield InvalidPolicy(f"there is no {subject}", membership)


def _check_group_nesting(policy: Policy) -> Iterator[InvalidPolicy]:
    depths: dict[str, int] = {}
    try:
        for subject in TopologicalSorter(policy.groups_of).static_order():
            depths[subject] = max((depths[group] + 1 for group in policy.groups_of.get(subject, ())), default=0)
    except CycleError as error:
        group, member, *_ = error.args[1]
        yield InvalidPolicy(f"{member} would be a member of itself", Membership(member, group.removeprefix("group:")))
    if max(depths.values(), default=0) > names.DEEPEST:
        yield InvalidPolicy(f"groups may be nested at most {names.DEEPEST} deep")


def _check_private_spaces(policy: Policy) -> Iterator[InvalidPolicy]:
    homes = {names.private_space(user) for user in policy.users}
    for space in policy.spaces.values():
        if names.parent(space.path) == names.PRIVATE and space.path not in homes:
            yield InvalidPolicy(f"{space.path} is kept for a user of that name", space)
        elif (space.path in homes or space.path == names.PRIVATE) and not space.sealed:
            yield InvalidPolicy(f"{space.path} is private and stays sealed", space)


def _check_root_admin(policy: Policy) -> Iterator[InvalidPolicy]:
    """Nothing is above `/`, so its own rules decide, and no walk down the spaces is needed for each user."""

    def is_admin(user: str) -> bool:
        effects = {rule.effect for rule in policy.rules_for(user, Action.ADMIN) if rule.space == names.ROOT}
        return effects == {Effect.ALLOW}

    if not any(map(is_admin, policy.users)):
        yield InvalidPolicy("this would remove the last admin of /; make someone else an admin first")
