"""What the evidence adds up to: a verdict, whether one source could change it, and what it leaves uncovered."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice

from brain.addresses import name_of
from brain.claims.parsing import measure_coverage
from brain.claims.stances import MARGIN, Assessment, Reading, assess
from brain.claims.statements import Premise, Stance, Statement
from brain.inference.head import Head
from brain.store import tables as t
from brain.text.terms import terms_of
from brain.verify.attribution import SourcedStatement
from brain.verify.selection import find_premises
from brain.verify.views import Pivot, Stability, Verdict

MOST_PREMISES = 3
FURTHER_MARGIN = 0.9

Stances = dict[SourcedStatement, Stance]

_VERDICTS: dict[frozenset[Stance], Verdict] = {
    frozenset(): Verdict.UNKNOWN,
    frozenset([Stance.SUPPORTS]): Verdict.SUPPORTED,
    frozenset([Stance.CONTRADICTS]): Verdict.CONTRADICTED,
    frozenset(Stance): Verdict.DISPUTED,
}


def assess_premises(claim: str, statements: Sequence[Statement], most: int = MOST_PREMISES) -> list[Assessment]:
    return [assess(claim, premise) for premise in islice(find_premises(claim, statements), most)]


def choose_readings(
    claim: str, assessments: Sequence[Assessment], heads: Mapping[Stance, Head] | None = None
) -> dict[Premise, Reading]:
    """The closest premise to take a side leads.

    Among many sentences, one will always seem to take a side. So any but the closest needs a wider margin to lead, and
    half of the claim's words to deny it. To dispute the leader, it needs as many of them, and to be from another source
    or give another value.
    """
    chosen: dict[Premise, Reading] = {}
    for assessment in assessments:
        premise, is_closest = assessment.premise, assessment is assessments[0]
        reading = assessment.decide(heads, MARGIN if is_closest or chosen else FURTHER_MARGIN)
        if reading is None:
            continue
        coverage = measure_coverage(claim, premise.text)
        if reading.stance == Stance.CONTRADICTS and not is_closest and coverage < 0.5:
            continue
        first, leader = next(iter(chosen.items()), (premise, reading))
        is_apart = premise.focus.source != first.focus.source or reading.is_arithmetic or leader.is_arithmetic
        is_as_close = coverage >= measure_coverage(claim, first.text)
        if reading.stance == leader.stance or (is_apart and is_as_close):
            chosen[premise] = reading
    return chosen


def list_stances(readings: Mapping[Premise, Reading]) -> dict[Statement, Stance]:
    """With each focus come the sentences that it needed, so that every passage that a verdict rests on is cited."""
    return {
        statement: reading.stance
        for premise, reading in readings.items()
        for statement in (premise.focus, *premise.additions)
    }


def decide_verdict(stances: Iterable[Stance]) -> Verdict:
    return _VERDICTS[frozenset(stances)]


def assess_stability(stances: Stances) -> Stability:
    verdict, pivots = decide_verdict(stances.values()), []
    for source, citation in {sourced.source: sourced.citation for sourced in stances}.items():
        without = decide_verdict(stance for sourced, stance in stances.items() if sourced.source != source)
        if without != verdict:
            name = citation.title if citation.uri.startswith(t.MANAGED) else name_of(citation.uri)
            pivots.append(Pivot(artifact_id=citation.artifact_id, uri=citation.uri, name=name, verdict=without))
    return Stability(stable=not pivots, pivots=pivots)


def find_gaps(claim: str, statements: Sequence[Statement]) -> list[str]:
    """The runs of the claim's words that the closest statement lacks. Words scattered over many cover nothing."""
    wanted = terms_of(claim).keys()
    shared = (wanted & terms_of(statement.in_context).keys() for statement in statements)
    known = max(shared, key=len, default=set[int]())
    runs = groupby(claim.split(), key=lambda word: bool(terms_of(word).keys() & known))
    return [phrase for is_known, words in runs if not is_known and (phrase := _trim_stop_words(list(words)))]


def _trim_stop_words(words: list[str]) -> str:
    content = [at for at, word in enumerate(words) if terms_of(word)]
    return " ".join(words[content[0] : content[-1] + 1]).strip(".,;:?!") if content else ""
