"""Choose what goes into a pack, measuring the rendered text at every step.

A figure computed from a table goes in first, and then the best finding, so that a small budget still holds evidence.
Then come tables and memories, each up to a share of the budget, then the other findings in order, each with the
question that it answers, and episodes if there is room. A document's unreviewed memories come last, and only if their
sentences are quoted.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from math import inf
from typing import Any, Self

from brain.episodes.views import Episode
from brain.evidence.views import Unquoted
from brain.memory.cautions import Caution
from brain.memory.views import Conflict, Memory
from brain.packs.budget import Envelope, Fitter
from brain.packs.findings import Finding
from brain.packs.quotations import build_quotations, find_foldable, is_from_document, is_in_excerpts
from brain.packs.tables import has_figure, is_worth_telling, list_versions
from brain.packs.text import render_pack
from brain.packs.views import Contents, Omitted
from brain.retrieval.coverage import Coverage
from brain.tables.views import Insight

MEMORY_SHARE = 0.35
TABLE_SHARE = 0.35


@dataclass(frozen=True, slots=True)
class Material:
    """What a pack may hold. Each list is best first."""

    findings: Sequence[Finding] = ()
    memories: Sequence[Memory] = ()
    conflicts: Sequence[Conflict] = ()
    episodes: Sequence[Episode] = ()
    tables: Sequence[Insight] = ()
    unquoted: Sequence[Unquoted] = ()
    warnings: Sequence[str] = ()
    cautions: Sequence[Caution] = ()
    coverage: Coverage = Coverage.ANSWERED
    missing_words: Sequence[str] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    """What to call each source, by its address."""

    @property
    def is_empty(self) -> bool:
        return not (self.findings or self.memories or self.conflicts or any(map(has_figure, self.tables)))

    def quotes(self, memory: Memory) -> bool:
        """Whether its findings have the memory's sentence."""
        return any(is_in_excerpts(memory, finding.everything) for finding in self.findings)

    def write(self, offered: Self) -> tuple[Contents, str]:
        """The pack as data and as text."""
        disputed = [side for conflict in self.conflicts for side in conflict.memories]
        quotations = build_quotations(self.findings, self.memories, disputed, offered.cautions)
        contents = Contents(
            evidence=quotations.evidence,
            memories=list(self.memories),
            conflicts=list(self.conflicts),
            episodes=list(self.episodes),
            tables=[table for table in self.tables if is_worth_telling(table, quotations.evidence)],
            unquoted=list(self.unquoted),
            warnings=list(self.warnings),
            omitted=self._count_omitted(offered),
            coverage=Coverage.NOTHING if offered.is_empty else offered.coverage,
            missing_words=list(self.missing_words),
        )
        return contents, render_pack(contents, quotations, offered.names)

    def _count_omitted(self, offered: Self) -> Omitted:
        quoted = {excerpt.quote.row.id for finding in self.findings for excerpt in finding.everything}
        left_out = [memory for memory in offered.memories if memory not in self.memories]
        sides = sum(len(conflict.memories) for conflict in offered.conflicts if conflict not in self.conflicts)
        return Omitted(
            evidence=len({finding.quote.row.id for finding in offered.findings} - quoted),
            memories=sum(not is_from_document(memory) for memory in left_out) + sides,
            episodes=len(offered.episodes) - len(self.episodes),
        )


def fit_material(offered: Material, budget: int, envelope: Envelope = str) -> Material:
    def as_sent(chosen: Material) -> str:
        _, text = chosen.write(offered)
        return envelope(text)

    fitter = Fitter(Material(), as_sent, budget)

    def take(name: str, *items: object, limit: float = inf) -> bool:
        longer: dict[str, Any] = {name: [*getattr(fitter.chosen, name), *items]}
        return not items or fitter.offer(replace(fitter.chosen, **longer), limit)

    def take_each(name: str, items: Sequence[object], limit: float = inf) -> None:
        if len(items) == 1 or not take(name, *items, limit=limit):  # they usually all fit
            for item in items:
                take(name, item, limit=limit)

    def take_finding(finding: Finding) -> bool:
        return take("findings", finding) or bool(finding.question and take("findings", replace(finding, question=())))

    def take_table(table: Insight, limit: float) -> bool:
        return any(take("tables", version, limit=limit) for version in list_versions(table))

    take_each("warnings", offered.warnings)
    for table in filter(has_figure, offered.tables):
        take_table(table, budget)
    rest = offered.findings
    if rest and take_finding(rest[0]):
        rest = rest[1:]
    take_each("unquoted", offered.unquoted)
    for table in filterfalse(has_figure, offered.tables):
        take_table(table, fitter.used + TABLE_SHARE * budget)
    take_each("missing_words", offered.missing_words)
    share = fitter.used + MEMORY_SHARE * budget if fitter.chosen.findings else budget
    take_each("conflicts", offered.conflicts)
    repeats = list(filter(offered.quotes, find_foldable(offered.memories)))
    take_each("memories", [memory for memory in offered.memories if memory not in repeats], share)
    take_each("episodes", offered.episodes[:1], share)
    if not take("findings", *rest):
        for finding in rest:
            take_finding(finding)
    take_each("memories", [memory for memory in repeats if fitter.chosen.quotes(memory)])
    take_each("episodes", [episode for episode in offered.episodes if episode not in fitter.chosen.episodes])
    return fitter.chosen
