"""A policy is a set of these facts, and a change to it is the facts added and removed."""

from dataclasses import dataclass
from enum import StrEnum


class Action(StrEnum):
    READ = "read"
    WRITE = "write"
    REVIEW = "review"
    ADMIN = "admin"


class Effect(StrEnum):
    ALLOW = "allow"
    DENY = "deny"


class Classification(StrEnum):
    PUBLIC = "public"
    INTERNAL = "internal"
    CONFIDENTIAL = "confidential"
    RESTRICTED = "restricted"

    @property
    def level(self) -> int:
        return list(Classification).index(self)


@dataclass(frozen=True, slots=True)
class User:
    name: str
    clearance: Classification = Classification.INTERNAL
    disabled: bool = False

    def __str__(self) -> str:
        return f"user {self.name} ({'disabled' if self.disabled else self.clearance})"


@dataclass(frozen=True, slots=True)
class Group:
    name: str

    def __str__(self) -> str:
        return f"group {self.name}"


@dataclass(frozen=True, slots=True)
class Membership:
    """`member` is `user:NAME` or `group:NAME`. A `provided` membership came from the identity provider."""

    member: str
    group: str
    provided: bool = False

    def __str__(self) -> str:
        return f"{self.member} in group:{self.group}"


@dataclass(frozen=True, slots=True)
class Space:
    path: str
    sealed: bool = False

    def __str__(self) -> str:
        return f"{'sealed ' if self.sealed else ''}space {self.path}"


@dataclass(frozen=True, slots=True)
class Rule:
    effect: Effect
    subject: str
    action: Action
    space: str

    def __str__(self) -> str:
        return f"{self.effect} {self.subject} {self.action} {self.space}"


@dataclass(frozen=True, slots=True)
class Root:
    """A folder or bucket prefix whose files the writers of `space` may register. `uri` ends in a slash."""

    uri: str
    space: str

    def __str__(self) -> str:
        return f"root {self.uri} for {self.space}"


Fact = User | Group | Membership | Space | Rule | Root
