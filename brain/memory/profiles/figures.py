"""Measure a scope's memories, and label it.

Canonical: mostly active, and seldom revised. Correspondence: mostly said once, in conversation, and never reviewed.
Anything else is working, and so is a scope with too few memories to tell.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from statistics import median
from uuid import UUID

from pydantic import Field
from sqlalchemy import Text, case, delete, func, select
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session, aliased

from brain.access.transactions import View
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among

MIN_MEMORIES = 5
RECENT_DAYS = 30


class Figures(Reply):
    memories: int = Field(0, description="Those that are active or unreviewed. The shares are of these.")
    revisions_per_memory: float = 0
    revisions_per_day: float = Field(0, description=f"Over the last {RECENT_DAYS} days.")
    supersession_depth: int = 0
    active: float = 0
    median_age_days: int = 0
    official: float = 0
    corroborated: float = 0
    single_source: float = 0
    informal: float = Field(0, description="The share that no person or document states.")

    @property
    def label(self) -> t.SpaceLabel:
        if self.memories < MIN_MEMORIES:
            return t.SpaceLabel.WORKING
        if self.active >= 0.7 and self.revisions_per_memory <= 0.3 and self.revisions_per_day <= 0.02 * self.memories:
            return t.SpaceLabel.CANONICAL
        is_talk = self.informal >= 0.7 and self.single_source >= 0.7 and self.active < 0.3
        return t.SpaceLabel.CORRESPONDENCE if is_talk else t.SpaceLabel.WORKING


def measure_scope(db: Session, scope_id: int) -> Figures:
    said, now = t.Assertion, datetime.now(UTC)
    part = said.part_id.cast(Text)
    source = case((said.cited_parts == [], func.coalesce(said.author, part)), else_=part)
    query = select(
        (t.Memory.lifecycle == t.Lifecycle.ACTIVE).label("active"),
        func.bool_or(said.authority == t.Authority.DOCUMENT).label("documented"),
        func.bool_or(said.authority == t.Authority.PERSON).label("stated"),
        func.count(source.distinct()).label("sources"),
        func.min(said.time).label("time"),
    ).where(t.Memory.scope_id == scope_id, t.Memory.lifecycle.in_(t.LIVE), said.passage_id.is_not(None))
    if not (rows := db.execute(query.join_from(t.Memory, said).group_by(t.Memory.id)).all()):
        return Figures()
    grades = Counter(
        "official" if row.active and row.documented else "corroborated" if row.sources > 1 else "single_source"
        for row in rows
    )
    ended, replaced = _find_supersessions(db, scope_id)
    counts = grades | Counter(
        revisions_per_memory=len(ended),
        active=sum(row.active for row in rows),
        informal=sum(not (row.documented or row.stated) for row in rows),
    )
    recent = sum(until > now - timedelta(days=RECENT_DAYS) for until in ended.values())
    return Figures(
        memories=len(rows),
        revisions_per_day=round(recent / RECENT_DAYS, 2),
        supersession_depth=_measure_depth(replaced),
        median_age_days=max(0, round(median((now - row.time).days for row in rows))),
        **{name: round(count / len(rows), 2) for name, count in counts.items()},
    )


def refresh_profile(db: Session, scope_id: int) -> t.Profile:
    """The scope's profile. It gets a new version if anything but its age has changed."""
    db.execute(select(func.pg_advisory_xact_lock(func.hashtext("profiles"), scope_id)))
    figures = measure_scope(db, scope_id)
    last = find_latest_profile(db, scope_id)
    pinned = db.scalar(select(t.Pin.label).join(t.Scope, t.Scope.space == t.Pin.space).where(t.Scope.id == scope_id))
    aged = last and Figures.model_validate(last.figures | {"median_age_days": figures.median_age_days})
    if last is None or (aged, last.pinned) != (figures, pinned):
        version = last.version + 1 if last else 1
        last = t.Profile(scope_id=scope_id, version=version, measured=figures.label, pinned=pinned)
        db.add(last)
    last.figures = figures.model_dump()
    db.flush()
    return last


def find_latest_profile(db: Session, scope_id: int) -> t.Profile | None:
    profiles = select(t.Profile).where(t.Profile.scope_id == scope_id)
    return db.scalar(profiles.order_by(t.Profile.version.desc()).limit(1))


def reset_profiles(db: Session, scope_ids: Collection[int]) -> None:
    """Drop the scopes' earlier profiles, whose figures would still reveal a source that has left."""
    dropped = db.scalars(delete(t.Profile).where(among(t.Profile.scope_id, scope_ids)).returning(t.Profile.scope_id))
    for scope_id in sorted(set(dropped)):
        refresh_profile(db, scope_id)


def find_correspondence_scopes(view: View) -> set[int]:
    """The readable scopes that are labelled correspondence."""
    label_in_force = func.coalesce(t.Profile.pinned, t.Profile.measured)
    labels = select(t.Profile.scope_id, label_in_force).where(view.permits(t.Profile))
    newest = labels.ext(distinct_on(t.Profile.scope_id)).order_by(t.Profile.scope_id, t.Profile.version.desc())
    return {id for id, label in view.db.execute(newest) if label == t.SpaceLabel.CORRESPONDENCE}


def _find_supersessions(db: Session, scope_id: int) -> tuple[dict[UUID, datetime], dict[UUID, set[UUID]]]:
    """When each superseded memory ended, and what each memory replaced."""
    new, old = aliased(t.Assertion), aliased(t.Assertion)
    query = (
        select(new.memory_id, old.memory_id, t.Memory.until)
        .select_from(t.Tie)
        .join(new, new.id == t.Tie.assertion_id)
        .join(old, old.id == t.Tie.other_id)
        .join(t.Memory, t.Memory.id == old.memory_id)
        .where(new.scope_id == scope_id, old.scope_id == scope_id, t.Tie.kind.in_(t.SUPERSEDING))
    )
    ended, replaced = {}, defaultdict(set)
    for successor, predecessor, until in db.execute(query):
        if until:
            ended[predecessor] = until
            replaced[successor].add(predecessor)
    return ended, replaced


def _measure_depth(replaced: Mapping[UUID, set[UUID]]) -> int:
    depth, level = 0, set(replaced)
    while depth < len(replaced) and (level := {earlier for id in level for earlier in replaced.get(id, ())}):
        depth += 1
    return depth
