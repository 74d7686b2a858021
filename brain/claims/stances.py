"""The stance of each statement towards a claim.

1. Typed values overrule the entailment model, which cannot count. Nothing supports a value that it does not state, and
   another value for the same thing contradicts.
2. The model calls any two sentences about different things a contradiction. So a statement contradicts only if it has
   most of the claim's words, and one that merely swaps a word must also be a conflict by the memory's own test.
3. The closest statement to take a side leads. Any other, and above all one that would make a dispute of it, is held to
   a stricter standard, since among many sentences one will always seem to disagree.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean

from brain.claims.matches import Match
from brain.claims.relations import Relation, relate
from brain.claims.statements import Stance, Statement

GOOD, STRONG = 2.0, 4.5  # the reranker's logits
MARGIN, FAR = 2.0, 4.0  # how far behind the best of them
LIKELY, SURE, CERTAIN = 0.55, 0.75, 0.9  # the entailment model's probabilities
SOME, HALF, MOST = 0.3, 0.5, 0.75  # shares of the claim's words


def judge_matches(closest: Sequence[tuple[Match, float]]) -> Iterator[tuple[Statement, Stance]]:
    """`closest` has the reranker's score for each match, best first."""
    leading: Stance | None = None
    bar = MOST
    for match, score in closest:
        is_near = score >= closest[0][1] - MARGIN
        stance = _decide_stance(match, score) if is_near or match.coverage >= bar else None
        if stance is None:
            continue
        if (is_near and leading in (None, stance)) or _is_certain(match, stance, bar, closest[0][1] - score):
            yield match.statement, stance
            if leading is None:
                leading, bar = stance, max(bar, match.coverage)


def _decide_stance(match: Match, score: float) -> Stance | None:
    if _supports(match, score):
        return Stance.SUPPORTS
    return Stance.CONTRADICTS if _contradicts(match, score) and _has_same_subject(match) else None


def _supports(match: Match, score: float) -> bool:
    if (match.unstated and not match.has_figures) or not match.has_names or match.is_reversed or match.denies:
        return False
    if match.restates and not match.pair.has_opposites:
        return True
    if match.coverage < (SOME if score >= GOOD else MOST):
        return False
    needed = SURE if match.signs_differ else LIKELY
    return match.in_context.entailment >= needed or (score >= STRONG and match.alone.entailment >= SURE)


def _contradicts(match: Match, score: float) -> bool:
    if match.coverage < (SOME if score >= GOOD else HALF if match.signs_differ or match.clashes else MOST):
        return False
    if match.denies:
        return True
    if match.clashes:
        is_same_thing = match.coverage >= MOST and match.own_coverage >= HALF and score >= STRONG
        return (
            match.has_names and not match.signs_differ and (is_same_thing or match.in_context.contradiction >= LIKELY)
        )
    if match.unstated and not match.signs_differ:
        return False
    needed = CERTAIN if match.has_values else LIKELY if match.signs_differ else SURE
    in_context = match.in_context.contradiction
    return in_context >= LIKELY and fmean([in_context, match.alone.contradiction]) >= needed


def _has_same_subject(match: Match) -> bool:
    """That Ana owns billing does not deny that she owns search, nor does one outage's length deny another's."""
    if match.coverage == 1 or not match.pair.swaps:
        return True
    if match.clashes:
        return match.has_subject
    if match.is_specific and match.coverage >= MOST and not match.signs_differ:
        return True
    return relate(match.claim, match.statement.text) == Relation.CONFLICT


def _is_certain(match: Match, stance: Stance, bar: float, behind: float) -> bool:
    """The reranker marks a statement down for having another value, so one that does may be far behind."""
    if match.coverage < bar:
        return False
    if stance == Stance.SUPPORTS:
        return match.restates or min(match.in_context.entailment, match.alone.entailment) >= SURE
    is_denied = min(match.in_context.contradiction, match.alone.contradiction) >= CERTAIN
    return match.own_coverage >= MOST and (match.clashes or (is_denied and (behind <= FAR or match.own_coverage == 1)))
