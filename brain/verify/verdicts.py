"""From the sides that live evidence takes to a verdict, and whether one source could change it."""

from collections.abc import Iterable

from brain.locations.addresses import name_of
from brain.store import tables as t
from brain.verify.attribution import Testimony
from brain.verify.views import Pivot, Stability, Stance, Verdict

Sides = dict[Testimony, Stance]

_VERDICTS: dict[frozenset[Stance], Verdict] = {
    frozenset(): Verdict.UNKNOWN,
    frozenset([Stance.SUPPORTS]): Verdict.SUPPORTED,
    frozenset([Stance.CONTRADICTS]): Verdict.CONTRADICTED,
    frozenset(Stance): Verdict.DISPUTED,
}


def verdict_of(stances: Iterable[Stance]) -> Verdict:
    return _VERDICTS[frozenset(stances)]


def stability_of(sides: Sides) -> Stability:
    verdict, pivots = verdict_of(sides.values()), []
    for source, citation in {each.source: each.citation for each in sides}.items():
        without = verdict_of(stance for each, stance in sides.items() if each.source != source)
        if without != verdict:
            name = citation.title if citation.uri.startswith(t.MANAGED) else name_of(citation.uri)
            pivots.append(Pivot(artifact_id=citation.artifact_id, uri=citation.uri, name=name, verdict=without))
    return Stability(stable=not pivots, pivots=pivots)
