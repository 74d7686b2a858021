"""The filter that requests use, against Casbin. `random` draws the policies, far faster than Hypothesis."""

from collections import Counter
from itertools import combinations
from pathlib import PurePosixPath
from random import Random

from brain.access.caller import Caller
from brain.access.rights import NOBODY, Rights, Scope
from policies.facts import Action, Classification, Effect, Group, Membership, Rule, Space, User
from policies.policy import Policy

POLICIES = 3000
ME, OTHER = "ana", "bob, admins"
GROUPS = ["ana", "x)", "# y"]
SUBJECTS = [f"user:{ME}", f"user:{OTHER}", "group:everyone", *(f"group:{name}" for name in GROUPS)]
STEPS = ["hr", "hr-public", "*", "a b"]
LEVELS = list(Classification)


def random_policy(random, actions):
    paths = [""]
    for _ in range(4):
        paths.append(f"{random.choice(paths)}/{random.choice(STEPS)}")
    spaces = [Space(path, sealed=random.random() < 0.3) for path in dict.fromkeys(paths[1:])]
    users = [User(ME, random.choice(LEVELS), disabled=random.random() < 0.05), User(OTHER)]
    memberships = [Membership(f"group:{inner}", outer) for inner, outer in combinations(GROUPS, 2)]
    memberships += [Membership(f"user:{ME}", group, provided=random.random() < 0.5) for group in GROUPS]
    places = ["/", "/", f"/users/{OTHER}", *paths[1:]]
    effects = random.choices([Effect.ALLOW, Effect.DENY], [4, 1], k=6)
    rules = [Rule(effect, random.choice(SUBJECTS), random.choice(actions), random.choice(places)) for effect in effects]
    return Policy().amend(add=[*users, *map(Group, GROUPS), *spaces, *random.sample(memberships, 3), *rules])


def random_caller(random, spaces, action):
    if random.random() < 0.5:
        return Caller(ME)
    return Caller(
        ME,
        actions=frozenset(random.sample(list(Action), 3)),
        spaces=tuple(random.sample(spaces, 3)),
        ceiling=random.choice(LEVELS),
        denies=frozenset([Rule(Effect.DENY, "group:ana", action, random.choice(spaces))]),
    )


def is_below(space, *tops):
    return any(map(PurePosixPath(space).is_relative_to, tops))


def expected_scopes(rights, caller, action, top):
    """Casbin decides for the person. What the token takes away is worked out here, with none of the filter's code."""
    denied = [rule.space for rule in caller.denies if rule.action == action]
    for id, scope in rights.scopes.items():
        level = Classification.PUBLIC if action == Action.ADMIN else scope.classification
        if action not in caller.actions or level.level > caller.ceiling.level or is_below(scope.space, *denied):
            continue
        in_reach = is_below(scope.space, top) and is_below(scope.space, *caller.spaces)
        if in_reach and rights.enforcer.decide(caller.user, action, scope.space, level).allowed:
            yield id


def test_the_filter_gives_casbins_answers():
    seen = Counter()
    for seed in range(POLICIES):
        random = Random(seed)
        action = random.choice([Action.READ, *Action])
        policy = random_policy(random, [action, Action.READ] if action == Action.REVIEW else [action] * 5 + [*Action])
        spaces = list(policy.spaces)
        holders = [None, None, None, ME, OTHER, NOBODY]
        scopes = [Scope(space, random.choice(LEVELS), random.choice(holders)) for space in spaces]
        rights = Rights(1, policy, dict(enumerate(scopes)))
        caller, top = random_caller(random, spaces, action), random.choice(["/", "/", "/", random.choice(spaces)])

        allowed = set(expected_scopes(rights, caller, action, top))
        permitted = {id for id in allowed if scopes[id].holder in (None, ME)}
        assert rights.permitted(caller, action, top) == permitted, seed
        seen["permitted"] += sum(not is_below(scopes[id].space, "/users") for id in permitted)
        if action == Action.REVIEW:
            readable = allowed.intersection(expected_scopes(rights, caller, Action.READ, top))
            assert rights.reviewable(caller, top) == {id for id in readable if scopes[id].holder != NOBODY}, seed
            seen["held for another"] += sum(scopes[id].holder == OTHER for id in readable)
    assert seen["permitted"] > POLICIES / 3
    assert seen["held for another"] > 10
