"""The parts of a claim that its evidence does not cover."""

from collections.abc import Sequence
from itertools import groupby

from brain.text.terms import terms_of
from brain.verify.statements import Statement


def uncovered(claim: str, statements: Sequence[Statement]) -> list[str]:
    """The runs of the claim's words that the closest statement lacks. Words scattered over many cover nothing."""
    wanted = terms_of(claim).keys()
    shared = (wanted & terms_of(f"{each.topic} {each.text}").keys() for each in statements)
    known = max(shared, key=len, default=set[int]())
    runs = groupby(claim.split(), key=lambda word: bool(terms_of(word).keys() & known))
    return [phrase for is_known, words in runs if not is_known and (phrase := _trimmed(list(words)))]


def _trimmed(words: list[str]) -> str:
    telling = [at for at, word in enumerate(words) if terms_of(word)]
    return " ".join(words[telling[0] : telling[-1] + 1]).strip(".,;:?!") if telling else ""
