"""Rank some parts by themselves, so that better matches elsewhere cannot crowd theirs out."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement

from brain.access.transactions import View
from brain.store import tables as t
from brain.store.postgres import among


@dataclass(kw_only=True)
class _PartsView(View):
    parts: frozenset[int]

    @property
    def bounds(self) -> Hashable:
        return None

    def permits(self, table: type[t.Scoped]) -> ColumnElement[bool]:
        return super().permits(table) & among(getattr(table, "part_id", t.Part.id), self.parts)


def only_parts(view: View, parts: frozenset[int]) -> View:
    if isinstance(view, _PartsView):
        return replace(view, parts=view.parts & parts)
    return _PartsView(**vars(view), parts=parts)
