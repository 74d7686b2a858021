"""Take out of a pack what befell its memories after `as_of`: that a task was done, or a statement superseded."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import aliased

from brain.access.transactions import View
from brain.memory.cautions import TURNED_DOWN, Caution
from brain.memory.views import Memory
from brain.packs.fitting import Material
from brain.store import tables as t
from brain.store.postgres import among
from connectors.locators import Span

SUPERSEDED = TURNED_DOWN[t.Lifecycle.SUPERSEDED]


def rewound(view: View, material: Material, as_of: datetime) -> Material:
    closed = _closed_by_then(view, [*material.memories, *(m for c in material.conflicts for m in c.memories)], as_of)

    def as_it_stood(memories: Sequence[Memory]) -> list[Memory]:
        return [_in_force(each).model_copy(update={"closed": each.id in closed}) for each in memories]

    return replace(
        material,
        memories=as_it_stood(material.memories),
        conflicts=[each.model_copy(update={"memories": as_it_stood(each.memories)}) for each in material.conflicts],
        cautions=_due_by_then(view, material.cautions, as_of),
    )


def _in_force(memory: Memory) -> Memory:
    """A memory with an end is in the pack only because that end came later."""
    if memory.until is None:
        return memory
    lifecycle = t.Lifecycle.ACTIVE if memory.admitted else t.Lifecycle.CANDIDATE
    return memory.model_copy(update={"until": None, "lifecycle": lifecycle})


def _closed_by_then(view: View, memories: Sequence[Memory], as_of: datetime) -> set[UUID]:
    task, outcome = t.Assertion, aliased(t.Assertion)
    query = select(task.memory_id).join(outcome, outcome.id == task.closed_by).where(outcome.time <= as_of)
    tasks = among(task.memory_id, (each.id for each in memories if each.closed))
    return set(view.db.scalars(query.where(view.permits(task), view.permits(outcome), tasks)))


def _due_by_then(view: View, cautions: Sequence[Caution], as_of: datetime) -> list[Caution]:
    ended = (t.Memory.lifecycle == t.Lifecycle.SUPERSEDED) & (t.Memory.until.is_(None) | (t.Memory.until <= as_of))
    query = (
        select(t.Part.artifact_id, t.Passage.locator)
        .select_from(t.Assertion)
        .join(t.Memory)
        .join(t.Passage, t.Passage.id == t.Assertion.passage_id)
        .join(t.Part, t.Part.id == t.Assertion.part_id)
        .where(view.permits(t.Assertion), among(t.Part.artifact_id, {each.artifact_id for each in cautions}), ended)
    )
    due = [Caution(id, Span.parse(locator), SUPERSEDED) for id, locator in view.db.execute(query)]
    return [each for each in cautions if each.text != SUPERSEDED or each in due]
