"""Warn about a quote whose memory was rejected, retracted, superseded or never reviewed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Select, select
from sqlalchemy.orm import aliased

from brain.access.transactions import View
from brain.evidence.views import Citation
from brain.memory.lineage import lifecycle_in
from brain.store import tables as t
from brain.store.postgres import among_given
from brain.store.statements import built_once
from connectors.locators import Locator, Span

UNREVIEWED = "an unreviewed proposal"
TURNED_DOWN = {
    t.Lifecycle.QUARANTINED: "a statement in this is quarantined",
    t.Lifecycle.REJECTED: "a statement in this was rejected",
    t.Lifecycle.RETRACTED: "a statement in this was retracted",
    t.Lifecycle.SUPERSEDED: "a statement in this has since been superseded",
}

_OTHER = aliased(t.Assertion)
_UNREMARKED = (_OTHER.remark.is_(None), _OTHER.author.is_(None), _OTHER.passage_id.is_not(None))
_HAS_OTHER_STATEMENTS = select(_OTHER.id).where(_OTHER.part_id == t.Assertion.part_id, *_UNREMARKED).exists()


@dataclass(frozen=True, slots=True)
class Caution:
    """Without a span, it is about the whole source."""

    artifact_id: UUID
    span: Span | None
    text: str

    def covers(self, citation: Citation) -> bool:
        is_source = citation.artifact_id == self.artifact_id
        return is_source and (self.span is None or self.span.overlaps(Span.parse(citation.locator)))


def mark_cautions(view: View, citations: Sequence[Citation]) -> list[Citation]:
    """The citations, with `caution` set on those that need one."""
    return apply_cautions(citations, find_cautions(view, {citation.artifact_id for citation in citations}))


def apply_cautions(citations: Iterable[Citation], cautions: Sequence[Caution]) -> list[Citation]:
    marked = []
    for citation in citations:
        texts = sorted({caution.text for caution in cautions if caution.covers(citation)})
        marked.append(citation.model_copy(update={"caution": "; ".join(texts) or citation.caution}))
    return marked


def find_cautions(view: View, artifact_ids: Iterable[UUID]) -> list[Caution]:
    rows = view.db.execute(_select_doubted(view), {"artifacts": list(artifact_ids)})
    cautions = []
    for artifact_id, locator, lifecycle, remark, is_one_of_several in rows:
        if remark:
            cautions.append(Caution(artifact_id, Span.parse(locator) if is_one_of_several else None, remark))
        if not remark or lifecycle in TURNED_DOWN.keys() - {t.Lifecycle.SUPERSEDED}:
            cautions.append(Caution(artifact_id, Span.parse(locator), TURNED_DOWN.get(lifecycle, UNREVIEWED)))
    return cautions


@built_once
def _select_doubted(view: View) -> Select[UUID, Locator, t.Lifecycle, str | None, bool]:
    """A proposal that was turned down casts no doubt on a source that it merely cited."""
    said, current_lifecycle = t.Assertion, lifecycle_in(view)
    is_unreviewed = current_lifecycle.in_(t.LIVE) & (said.standing == t.Lifecycle.CANDIDATE) & said.author.is_not(None)
    return (
        select(t.Part.artifact_id, t.Passage.locator, current_lifecycle, said.remark, _HAS_OTHER_STATEMENTS)
        .select_from(said)
        .join(t.Memory)
        .join(t.Passage, t.Passage.id == said.passage_id)
        .join(t.Part, t.Part.id == said.part_id)
        .where(view.permits(said), among_given(t.Part.artifact_id, "artifacts"), said.cited_parts == [])
        .where(current_lifecycle.in_(TURNED_DOWN) | said.remark.is_not(None) | is_unreviewed)
    )
