"""Choose what goes into a pack, measuring the rendered text at every step.

The best passage goes in first, so that a small budget still holds evidence. Then come memories, up to a share of the
budget, then the other passages in order, each with the question that it answers, and episodes if there is room.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

from brain import inference
from brain.episodes.views import Episode
from brain.evidence.citations import cite, runs
from brain.evidence.quotes import Quote
from brain.evidence.views import Citation
from brain.memory.cautions import Caution, marked
from brain.memory.views import Conflict, Memory
from brain.packs.rendering import render
from brain.packs.views import Contents, Omitted

MEMORY_SHARE = 0.35
BYTES_PER_TOKEN = 4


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
    """Each list is in order of merit."""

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
            evidence=marked(_evidence(self.findings), offered.cautions),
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


def count_tokens(text: str) -> int:
    """WordPiece skips white space and makes one token of any long string, which a language model does not."""
    return max(inference.embedder().count_tokens(text), ceil(len(text.encode()) / BYTES_PER_TOKEN))


def fit(offered: Material, budget: int) -> Material:
    chosen = Material()

    def size(material: Material) -> int:
        return count_tokens(render(material.contents(offered), abstained=offered.is_empty))

    def take(name: str, item: object, limit: float = budget) -> bool:
        nonlocal chosen
        larger = replace(chosen, **{name: [*getattr(chosen, name), item]})
        if fits := size(larger) <= min(limit, budget):
            chosen = larger
        return fits

    def take_finding(finding: Finding) -> bool:
        return take("findings", finding) or bool(finding.question and take("findings", replace(finding, question=None)))

    for warning in offered.warnings:
        take("warnings", warning)
    rest = offered.findings[1:] if offered.findings and take_finding(offered.findings[0]) else offered.findings
    share = size(chosen) + MEMORY_SHARE * budget if chosen.findings else budget
    for conflict in offered.conflicts:
        take("conflicts", conflict)
    for memory in offered.memories:
        take("memories", memory, share)
    for episode in offered.episodes[:1]:
        take("episodes", episode, share)
    for finding in rest:
        take_finding(finding)
    for episode in offered.episodes:
        if episode not in chosen.episodes:
            take("episodes", episode)
    return chosen


def _evidence(findings: Sequence[Finding]) -> list[Citation]:
    """Neighbours joined, best first. A question shares its reply's score, and so stands just before it."""
    worst_first = sorted(findings, key=lambda finding: finding.score)
    scores = {quote.row.id: finding.score for finding in worst_first for quote in finding.quotes}
    quotes = (quote for finding in findings for quote in finding.quotes)
    citations = [cite(run, max(scores[quote.row.id] for quote in run)) for run in runs(quotes)]
    return sorted(citations, key=lambda citation: -(citation.score or 0))
