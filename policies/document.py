"""A policy as a YAML file, to keep in git.

The file replaces all groups, memberships, rules and roots. Users and spaces that it does not name stay as they are,
since they may have signed in or been filled since it was exported. So do the identity provider's memberships.
"""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TypeVar

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from policies import names
from policies.facts import Action, Classification, Effect, Fact, Group, Membership, Root, Rule, Space, User
from policies.policy import Policy
from policies.validation import InvalidPolicy, validate

E = TypeVar("E", bound=StrEnum)


class BadLine(names.PolicyError):
    def __init__(self, line: int, problem: object) -> None:
        super().__init__(f"line {line + 1}: {problem}")


def export(policy: Policy) -> str:
    members = [fact for fact in policy.every(Membership) if not fact.provided]
    sections = {
        "users": {
            user.name: {"clearance": str(user.clearance)} | ({"disabled": True} if user.disabled else {})
            for user in policy.every(User)
        },
        "groups": {group.name: [m.member for m in members if m.group == group.name] for group in policy.every(Group)},
        "spaces": {
            path: "sealed" if space.sealed else "open"
            for path, space in policy.spaces.items()
            if names.PRIVATE not in (path, names.parent(path))
        },
        "rules": [shlex.join([rule.effect, rule.subject, rule.action, rule.space]) for rule in policy.every(Rule)],
        "roots": {root.uri: root.space for root in policy.every(Root)},
    }
    return yaml.safe_dump(sections, sort_keys=False, allow_unicode=True, width=1000)


def apply(text: str, current: Policy) -> Policy:
    lines = dict(_read(text))
    named = {_name(fact) for fact in lines}
    groups = {fact.name for fact in lines if isinstance(fact, Group)}
    kept = [
        *(fact for fact in current.facts if isinstance(fact, User | Space) and _name(fact) not in named),
        *(fact for fact in current.every(Membership) if fact.provided and fact.group in groups),
    ]
    policy = Policy().amend(add=[*kept, *lines])
    try:
        validate(policy)
    except InvalidPolicy as flaw:
        raise BadLine(lines[flaw.fact], flaw) if flaw.fact in lines else flaw from None
    return policy


def _name(fact: Fact) -> str | None:
    return fact.name if isinstance(fact, User) else fact.path if isinstance(fact, Space) else None


def _read(text: str) -> Iterator[tuple[Fact, int]]:
    # Composing, not loading, keeps line numbers, and keeps a user named `no` from becoming False.
    try:
        top = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise BadLine(error.problem_mark.line if error.problem_mark else 0, error.problem) from None
    except (yaml.YAMLError, RecursionError):
        raise names.PolicyError("the file is not YAML") from None
    if top is None:
        raise names.PolicyError("the file is empty")
    for key, section in _pairs(top, str):
        if key.value == "rules":
            for item in _items(section):
                with _errors_at(item):
                    yield _parse_rule(_text(item)), item.start_mark.line
        elif key.value in _SECTIONS:
            check, read = _SECTIONS[key.value]
            for name, value in _pairs(section, check):
                with _errors_at(name):
                    yield from ((fact, (node or name).start_mark.line) for fact, node in read(check(name.value), value))
        else:
            raise BadLine(key.start_mark.line, f"{key.value!r} is not one of rules, {', '.join(_SECTIONS)}")


Facts = Iterator[tuple[Fact, Node | None]]


def _read_user(name: str, node: Node) -> Facts:
    options = {key.value: _text(value) for key, value in _pairs(node, str)}
    clearance = _parse_choice(Classification, options.pop("clearance", Classification.INTERNAL))
    disabled = options.pop("disabled", "false")
    if options or disabled not in ("true", "false"):
        raise names.PolicyError("a user takes `clearance: LEVEL` and `disabled: true`")
    yield User(name, clearance, disabled == "true"), None


def _read_group(name: str, node: Node) -> Facts:
    yield Group(name), None
    for item in _items(node):
        with _errors_at(item):
            yield Membership(names.subject(_text(item)), name), item


def _read_space(path: str, node: Node) -> Facts:
    if _text(node) not in ("open", "sealed"):
        raise names.PolicyError("a space is `open` or `sealed`")
    yield Space(path, node.value == "sealed"), None


def _read_root(uri: str, node: Node) -> Facts:
    if "://" not in uri or not uri.endswith("/"):
        raise names.PolicyError("a root is a URI that ends in a slash, such as file:///srv/shared/")
    yield Root(uri, names.space(_text(node))), None


_SECTIONS: dict[str, tuple[Callable[[str], str], Callable[[str, Node], Facts]]] = {
    "users": (names.name, _read_user),
    "groups": (names.name, _read_group),
    "spaces": (names.space, _read_space),
    "roots": (str, _read_root),
}


def _parse_rule(text: str) -> Rule:
    match shlex.split(text):
        case [effect, subject, action, space]:
            return Rule(
                _parse_choice(Effect, effect), names.subject(subject), _parse_choice(Action, action), names.space(space)
            )
    raise names.PolicyError("a rule reads like `allow group:staff read /acme`")


def _parse_choice(choices: type[E], text: str) -> E:
    if text not in list(choices):
        raise names.PolicyError(f"{text!r} is not one of {', '.join(choices)}")
    return choices(text)


@contextmanager
def _errors_at(node: Node) -> Iterator[None]:
    try:
        yield
    except BadLine:
        raise
    except ValueError as error:
        raise BadLine(node.start_mark.line, error) from None


def _text(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        raise BadLine(node.start_mark.line, "expected a single value")
    return str(node.value)


def _items(node: Node) -> list[Node]:
    if node.value and not isinstance(node, SequenceNode):
        raise BadLine(node.start_mark.line, "expected a list")
    return list(node.value)


def _pairs(node: Node, check: Callable[[str], str]) -> Iterator[tuple[Node, Node]]:
    if node.value and not isinstance(node, MappingNode):
        raise BadLine(node.start_mark.line, "expected `name: value` lines")
    seen = set()
    for key, value in node.value:
        with _errors_at(key):
            if (name := check(_text(key))) in seen:
                raise names.PolicyError(f"{name!r} is named twice")
        seen.add(name)
        yield key, value
