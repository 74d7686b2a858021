"""Choose what goes into a pack, measuring the rendered text at every step.

The best passage goes in first, so that a small budget still holds evidence. Then come memories, up to a share of the
budget, then the other passages in order, each with the question that it answers, and episodes if there is room.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Self

from brain.episodes.views import Episode
from brain.evidence.citations import cite, runs
from brain.evidence.quotes import Quote
from brain.evidence.views import Citation
from brain.memory.cautions import Caution, apply_cautions
from brain.memory.views import Conflict, Memory
from brain.packs.budget import Envelope, Fitter
from brain.packs.text import render_pack
from brain.packs.views import Contents, Omitted

MEMORY_SHARE = 0.35


@dataclass(frozen=True, slots=True)
class Finding:
    """A passage, and the question that it answers, if any."""

    quote: Quote
    score: float
    question: Quote | None = None

    @property
    def quotes(self) -> list[Quote]:
        return [self.question, self.quote] if self.question else [self.quote]


@dataclass(frozen=True, slots=True)
class Material:
    """What a pack may hold. Each list is best first."""

    findings: Sequence[Finding] = ()
    memories: Sequence[Memory] = ()
    conflicts: Sequence[Conflict] = ()
    episodes: Sequence[Episode] = ()
    warnings: Sequence[str] = ()
    cautions: Sequence[Caution] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.findings or self.memories or self.conflicts)

    def contents(self, offered: Self) -> Contents:
        quoted = {quote.row.id for finding in self.findings for quote in finding.quotes}
        sides = sum(len(conflict.memories) for conflict in offered.conflicts if conflict not in self.conflicts)
        return Contents(
            evidence=apply_cautions(_cite_findings(self.findings), offered.cautions),
            memories=list(self.memories),
            conflicts=list(self.conflicts),
            episodes=list(self.episodes),
            warnings=list(self.warnings),
            omitted=Omitted(
                evidence=sum(finding.quote.row.id not in quoted for finding in offered.findings),
                memories=len(offered.memories) - len(self.memories) + sides,
                episodes=len(offered.episodes) - len(self.episodes),
            ),
        )


def fit_material(offered: Material, budget: int, envelope: Envelope = str) -> Material:
    def as_sent(chosen: Material) -> str:
        return envelope(render_pack(chosen.contents(offered), abstained=offered.is_empty))

    fitter = Fitter(Material(), as_sent, budget)

    def take(name: str, item: object, limit: float = inf) -> bool:
        return fitter.offer(replace(fitter.chosen, **{name: [*getattr(fitter.chosen, name), item]}), limit)

    def take_finding(finding: Finding) -> bool:
        return take("findings", finding) or bool(finding.question and take("findings", replace(finding, question=None)))

    for warning in offered.warnings:
        take("warnings", warning)
    rest = offered.findings
    if rest and take_finding(rest[0]):
        rest = rest[1:]
    share = fitter.used + MEMORY_SHARE * budget if fitter.chosen.findings else budget
    for conflict in offered.conflicts:
        take("conflicts", conflict)
    for memory in offered.memories:
        take("memories", memory, share)
    for episode in offered.episodes[:1]:
        take("episodes", episode, share)
    for finding in rest:
        take_finding(finding)
    for episode in offered.episodes:
        if episode not in fitter.chosen.episodes:
            take("episodes", episode)
    return fitter.chosen


def _cite_findings(findings: Sequence[Finding]) -> list[Citation]:
    """Cite adjacent passages as one, best first. A question has its reply's score, so it comes just before it."""
    worst_first = sorted(findings, key=lambda finding: finding.score)
    scores = {quote.row.id: finding.score for finding in worst_first for quote in finding.quotes}
    quotes = (quote for finding in findings for quote in finding.quotes)
    citations = [cite(run, max(scores[quote.row.id] for quote in run)) for run in runs(quotes)]
    return sorted(citations, key=lambda citation: -(citation.score or 0))
