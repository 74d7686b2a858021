"""Statements that are built once and run often. Building one takes longer than PostgreSQL takes to run it."""

from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from cachetools import LRUCache, cached
from cachetools.keys import hashkey

KEPT = 64


class Bounded(Protocol):
    @property
    def bounds(self) -> Hashable:
        """All that its conditions on rows depend on, or None if that is seldom the same twice."""


B = TypeVar("B", bound=Bounded)
P = ParamSpec("P")
S = TypeVar("S")


def built_once(build: Callable[Concatenate[B, P], S]) -> Callable[Concatenate[B, P], S]:
    """Keep a statement for the latest bounds and arguments. All else that differs must be a parameter of it."""
    recall = cached(LRUCache(KEPT), key=_make_key, lock=Lock())(build)

    @wraps(build)
    def recall_or_build(within: B, /, *arguments: P.args, **named: P.kwargs) -> S:
        return build(within, *arguments, **named) if within.bounds is None else recall(within, *arguments, **named)

    return recall_or_build


def _make_key(within: Bounded, *arguments: Hashable, **named: Hashable) -> Hashable:
    return hashkey(within.bounds, *arguments, **named)
