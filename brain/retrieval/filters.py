"""What a search may be narrowed to. A turn, or a dated section, goes by its own time, and a turn by its speaker."""

import re
from datetime import datetime
from urllib.parse import quote

from pydantic import Field
from sqlalchemy import ColumnElement, SQLColumnExpression, and_, case, exists, false, func, true

from brain.access.transactions import View
from brain.messages import Label
from brain.periods import Period
from brain.store import tables as t


class Filters(Period):
    path: Label | None = Field(None, description="Part of the path. * stands for anything.")
    kind: Label | None = None
    author: Label | None = None

    @property
    def tells_passages_apart(self) -> bool:
        return bool(self.author or self.since or self.until)

    @property
    def narrows(self) -> bool:
        return bool(self.path or self.kind or self.tells_passages_apart)

    def keeps_part(self, view: View) -> ColumnElement[bool]:
        """Of a part, joined to its artifact."""
        conditions = []
        if self.path:
            conditions.append(t.Artifact.uri.regexp_match(_to_pattern(self.path), flags="i"))
        if self.kind:
            conditions.append(t.Artifact.kind == self.kind)
        if self.tells_passages_apart:
            is_in_time = self._is_in_time(t.Artifact.time)
            if self.since:  # a file was written by its modification time, but maybe long before
                is_in_time &= t.Artifact.dated_by.is_distinct_from(t.DateSource.MODIFIED)
            in_part = exists().where(t.Passage.part_id == t.Part.id, view.permits(t.Passage))
            has_times = in_part.where(t.Passage.time.is_not(None))
            conditions.append(case((has_times, in_part.where(self._is_in_time(t.Passage.time))), else_=is_in_time))
            conditions.append(self._is_author(t.Artifact.author) | in_part.where(self._is_author(t.Passage.speaker)))
        return func.coalesce(and_(true(), *conditions), false())

    def drops_passage(self) -> ColumnElement[bool]:
        """Of a passage in a part that is kept."""
        is_out_of_time = t.Passage.time.is_not(None) & ~self._is_in_time(t.Passage.time)
        return is_out_of_time | (t.Passage.role.is_not(None) & ~self._is_author(t.Passage.speaker))

    def _is_in_time(self, time: SQLColumnExpression[datetime | None]) -> ColumnElement[bool]:
        return and_(time >= self.since if self.since else true(), time <= self.until if self.until else true())

    def _is_author(self, name: SQLColumnExpression[str | None]) -> ColumnElement[bool]:
        if self.author is None:
            return true()
        return func.coalesce(name, "").collate("default").icontains(self.author, autoescape=True)


NO_FILTERS = Filters()
CONVERSATIONS = Filters(kind="conversation")


def _to_pattern(path: str) -> str:
    """With a `*`, the pattern must reach the path's end, so that `*.doc` does not find `.docx`."""
    pattern = ".*".join(re.escape(quote(piece)) for piece in re.split(r"\*+/?", path))
    return f"{pattern}$" if "*" in path else pattern
