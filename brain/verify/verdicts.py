"""What the evidence adds up to: a verdict, whether one source could change it, and what it leaves uncovered."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from brain.claims.statements import Stance, Statement
from brain.locations.addresses import name_of
from brain.store import tables as t
from brain.text.terms import terms_of
from brain.verify.attribution import SourcedStatement
from brain.verify.views import Pivot, Stability, Verdict

Stances = dict[SourcedStatement, Stance]

_VERDICTS: dict[frozenset[Stance], Verdict] = {
    frozenset(): Verdict.UNKNOWN,
    frozenset([Stance.SUPPORTS]): Verdict.SUPPORTED,
    frozenset([Stance.CONTRADICTS]): Verdict.CONTRADICTED,
    frozenset(Stance): Verdict.DISPUTED,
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
    shared = (wanted & terms_of(f"{statement.topic} {statement.text}").keys() for statement in statements)
    known = max(shared, key=len, default=set[int]())
    runs = groupby(claim.split(), key=lambda word: bool(terms_of(word).keys() & known))
    return [phrase for is_known, words in runs if not is_known and (phrase := _trim_stop_words(list(words)))]


def _trim_stop_words(words: list[str]) -> str:
    content = [at for at, word in enumerate(words) if terms_of(word)]
    return " ".join(words[content[0] : content[-1] + 1]).strip(".,;:?!") if content else ""
