"""Whether two statements say the same, conflict, or can both stand. The answer does not depend on their order."""

from enum import StrEnum
from functools import lru_cache

from brain import inference
from brain.memory.values import clashes, read, unmatched


class Relation(StrEnum):
    NEW = "new"
    SAME = "same"
    CONFLICT = "conflict"


def relate(one: str, other: str, *, wary: bool = False) -> Relation:
    return _relate(*sorted((one, other)))


@lru_cache(maxsize=20_000)
def _relate(one: str, other: str) -> Relation:
    a, b = read(one), read(other)
    differ = clashes(a, b) or a.negated != b.negated
    if differ:
        return Relation.CONFLICT if len(set(a.words) ^ set(b.words)) <= 1 else Relation.NEW
    if unmatched(a, b) or unmatched(b, a):
        return Relation.NEW
    model = inference.entailer()
    alike = model.judge(one, other).entailment > 0.8 and model.judge(other, one).entailment > 0.8
    return Relation.SAME if alike else Relation.NEW
