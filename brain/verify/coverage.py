"""The parts of a claim that its evidence does not cover."""

from collections.abc import Sequence
from itertools import groupby

from brain.retrieval.terms import terms_of
from brain.verify.statements import Statement


def uncovered(claim: str, evidence: Sequence[Statement], others: Sequence[Statement]) -> list[str]:
    known = {term for each in evidence or others for term in terms_of(f"{each.topic} {each.before} {each.text}")}
    runs = groupby(claim.split(), key=lambda word: terms_of(word).keys() <= known)
    return [" ".join(words).strip(".,;:?!") for is_covered, words in runs if not is_covered]
