"""A memory's lifecycle at the time that a view reads as of. Reviews are always today's."""

from sqlalchemy import ColumnElement, SQLColumnExpression, case, literal

from brain.access.transactions import View
from brain.store import tables as t


def lifecycle_in(view: View, memory: type[t.Memory] = t.Memory) -> SQLColumnExpression[t.Lifecycle]:
    """What was superseded only later, or by a source that does not say when, was still in force.

    Like any active memory, it is shown as active only if its words were approved or admitted.
    """
    if view.as_of is None:
        return memory.lifecycle
    ended_later: ColumnElement[bool] = memory.until.is_(None) | (memory.until > view.as_of)
    in_force = literal(t.Lifecycle.ACTIVE, t.Memory.lifecycle.type)
    return case(((memory.lifecycle == t.Lifecycle.SUPERSEDED) & ended_later, in_force), else_=memory.lifecycle)
