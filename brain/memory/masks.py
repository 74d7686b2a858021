"""Mask a statement that is already stored."""

from collections.abc import Callable

from brain.claims.vectors import vector_of
from brain.memory.storage import key_of
from brain.store import tables as t


def reword(assertion: t.Assertion, mask: Callable[[str], str]) -> None:
    """Mask the assertion's words, and all that is worked out from them. It keeps its id, reviews and ties."""
    assertion.because = assertion.because and mask(assertion.because)
    if (statement := mask(assertion.statement)) != assertion.statement:
        assertion.statement, assertion.key = statement, key_of(statement)
        assertion.embedding = vector_of(statement).tolist()
