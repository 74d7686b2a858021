import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policies import document, names
from policies.decisions import Enforcer
from policies.facts import Action, Classification, Effect, Group, Membership, Root, Rule, Space, User
from policies.impact import Shift, compare
from policies.policy import Policy
from policies.validation import validate

USERS = ["ana", "bob, admins", "no", "(c", "ana@example.com"]
GROUPS = ["admins", "ana", "x)", "# y"]
SUBJECTS = [*(f"user:{name}" for name in USERS), *(f"group:{name}" for name in [*GROUPS, "everyone"])]
BASE = Policy().amend(add=[User("root"), Rule(Effect.ALLOW, "user:root", Action.ADMIN, "/")])

paths = st.lists(st.sampled_from(["hr", "hr-public", "a.b", "*", "a b"]), max_size=4).map(lambda p: "/" + "/".join(p))


@st.composite
def policies(draw):
    users = [User(name, draw(st.sampled_from(Classification)), draw(st.integers(0, 5)) == 5) for name in USERS]
    spaces = [Space(*pair) for pair in draw(st.dictionaries(paths.filter("/".__ne__), st.booleans())).items()]
    nestings = [Membership(f"group:{a}", b) for n, a in enumerate(GROUPS) for b in GROUPS[n + 1 :]]
    memberships = [Membership(f"user:{user}", group) for user in USERS for group in GROUPS]
    rules = st.builds(Rule, st.sampled_from(Effect), st.sampled_from(SUBJECTS), st.sampled_from(Action), paths)
    chosen = draw(st.sets(st.sampled_from(nestings + memberships))) | draw(st.sets(rules, min_size=5, max_size=25))
    return BASE.amend(add=[*users, *map(Group, GROUPS), *spaces, *chosen])


@given(policies())
@settings(max_examples=25)
def test_an_exported_policy_applies_as_itself(policy):
    everyone = [rule for rule in policy.every(Rule) if rule.subject == names.EVERYONE and rule.effect == Effect.DENY]
    policy = policy.amend(add=[Root("file:///srv/a%20b/", "/hr")], remove=everyone)
    assert document.apply(document.export(policy), BASE) == policy


def allow(subject, space, action=Action.READ):
    return Rule(Effect.ALLOW, subject, action, space)


def test_a_rule_covers_no_space_that_only_starts_alike():
    policy = BASE.amend(add=[User("ana"), Space("/hr-public"), Space("/hr/pay"), allow("user:ana", "/hr")])
    assert policy.allowed_spaces("ana", Action.READ) == {"/hr", "/hr/pay", "/users/ana"}


def test_a_seal_stops_an_allow_but_not_a_deny_or_an_admin():
    policy = BASE.amend(add=[User("ana"), Space("/acme/hr", sealed=True), allow(names.EVERYONE, "/acme")])
    assert (
        "does not enter the sealed space /acme/hr" in Enforcer(policy).decide("ana", Action.READ, "/acme/hr/new").reason
    )
    assert "/acme/hr" in policy.allowed_spaces("root", Action.ADMIN) - policy.allowed_spaces("root", Action.READ)
    policy = policy.amend(add=[allow("user:ana", "/acme/hr"), Rule(Effect.DENY, "user:ana", Action.READ, "/acme")])
    assert not Enforcer(policy).decide("ana", Action.READ, "/acme/hr").allowed


def test_a_deny_holds_through_deep_groups_and_spaces():
    deep = "/s" * 20
    chain = ["user:ana", *(f"group:g{n}" for n in range(12))]
    memberships = [Membership(member, f"g{n}") for n, member in enumerate(chain[:-1])]
    deny = Rule(Effect.DENY, "group:g11", Action.READ, "/s")
    groups = [Group(f"g{n}") for n in range(12)]
    policy = BASE.amend(add=[User("ana"), *groups, *memberships, deny, allow("user:ana", deep)])
    decision = Enforcer(policy).decide("ana", Action.READ, deep)
    assert (decision.allowed, decision.rule, list(decision.chain)) == (False, deny, chain)
    assert deep not in policy.allowed_spaces("ana", Action.READ)


def test_a_change_of_clearance_is_a_gain_or_a_loss():
    before = BASE.amend(add=[User("ana"), allow("user:ana", "/acme")])
    after = before.amend(remove=[User("ana")], add=[User("ana", Classification.CONFIDENTIAL)])
    assert compare(after, before) == [
        Shift("ana", False, Action.READ, ["/acme", "/users/ana"], ["confidential"]),
        Shift("ana", False, Action.WRITE, ["/users/ana"], ["confidential"]),
        Shift("ana", False, Action.REVIEW, ["/users/ana"], ["confidential"]),
    ]


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ([Group("a"), Group("b"), Membership("group:a", "b"), Membership("group:b", "a")], "member of itself"),
        ([Rule(Effect.DENY, names.EVERYONE, Action.ADMIN, "/")], "last admin"),
        ([Space("/users/later/notes")], "kept for a user"),
        ([allow("group:nobody", "/")], "no group:nobody"),
    ],
)
def test_a_flawed_policy_is_refused(facts, message):
    with pytest.raises(names.PolicyError, match=message):
        validate(BASE.amend(add=facts))


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("- permit user:root read /", "line 3: 'permit' is not one of allow, deny"),
        ("- allow user:ghost read /", "line 3: there is no user:ghost"),
        ("- allow user:root read", "line 3: a rule reads like"),
        ("groups:\n  staff:\n  - user:root\n  - root", "line 6: 'root' names no one"),
        ("users:\n  ana: {clearance: top}", "line 4: 'top' is not one of"),
        ("users:\n  ana:\n  ana:", "line 5: 'ana' is named twice"),
        ("spaces:\n  /users/root: open", "line 4: /users/root is private"),
        ("rulez: []", "line 3: 'rulez' is not one of"),
        ("groups: [", "line 4: "),
    ],
)
def test_a_bad_file_names_its_line(tail, message):
    with pytest.raises(names.PolicyError, match=message):
        document.apply(f"rules:\n- allow user:root admin /\n{tail}\n", BASE)
