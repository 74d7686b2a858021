"""Show, refresh and pin the profiles of spaces. Each classification within a space has its own."""

from datetime import datetime
from typing import Self

from pydantic import Field
from sqlalchemy import delete, select

from brain.access.caller import Caller
from brain.access.rights import Scope
from brain.access.transactions import View, command, reading
from brain.errors import NotFound
from brain.memory.profiles.figures import Figures, find_latest_profile, measure_scope, refresh_profile
from brain.messages import Reply, Request, SpaceFilter, SpacePath
from brain.store import tables as t
from brain.store.postgres import transaction
from policies import names
from policies.facts import Action, Classification


class SpaceProfile(Reply):
    space: str
    classification: Classification
    version: int | None = Field(description="Null if it was only measured, and not saved.")
    label: t.SpaceLabel
    measured: t.SpaceLabel
    pinned: t.SpaceLabel | None
    drifted: bool = Field(description="The figures no longer bear out the pinned label.")
    figures: Figures
    created_at: datetime | None

    @classmethod
    def of(cls, scope: Scope, row: t.Profile) -> Self:
        return cls(
            space=scope.space,
            classification=scope.classification,
            version=row.version,
            label=row.pinned or row.measured,
            measured=row.measured,
            pinned=row.pinned,
            drifted=row.pinned not in (None, row.measured),
            figures=Figures.model_validate(row.figures),
            created_at=row.created_at,
        )


class Profiles(Reply):
    profiles: list[SpaceProfile]


class ProfileFilter(Request):
    space: SpaceFilter = None


class Profiling(ProfileFilter):
    dry_run: bool = False


class Pinning(Request):
    space: SpacePath
    label: t.SpaceLabel | None = Field(None, description="Without one, the pin is taken away.")


class Pinned(Reply):
    space: str
    label: t.SpaceLabel | None


def list_profiles(caller: Caller, request: ProfileFilter) -> Profiles:
    """Every saved version, newest first within each space."""
    with reading(caller, request.space) as view:
        rows = view.db.scalars(view.select(t.Profile).order_by(t.Profile.version.desc()))
        return _sort_profiles([SpaceProfile.of(view.rights.scopes[row.scope_id], row) for row in rows])


def profile_spaces(caller: Caller, request: Profiling) -> Profiles:
    """Measure the spaces that you may read, and save the profiles of those that you may review."""
    with command(caller) as change:
        readable = change.rights.permitted(caller, Action.READ, request.space or names.ROOT)
        saved = frozenset() if request.dry_run else change.rights.reviewable(caller)
        ids = [id for id in change.db.scalars(_PROFILED) if id in readable]
        rows = [refresh_profile(change.db, id) if id in saved else _preview_profile(change, id) for id in ids]
        if refreshed := [id for id in ids if id in saved]:
            change.record("profile", scopes=refreshed)
        return _sort_profiles([SpaceProfile.of(change.rights.scopes[row.scope_id], row) for row in rows])


def pin_label(caller: Caller, request: Pinning) -> Pinned:
    """Fix a space's label, whatever its figures say. It takes an admin of the space."""
    with command(caller) as change:
        change.require(Action.ADMIN, request.space)
        if request.space not in change.rights.policy.spaces:
            raise NotFound(f"there is no space {request.space}")
        change.db.execute(delete(t.Pin).where(t.Pin.space == request.space))
        if request.label:
            change.db.add(t.Pin(space=request.space, label=request.label))
        for id, scope in sorted(change.rights.scopes.items()):
            if (scope.space, scope.holder) == (request.space, None):
                refresh_profile(change.db, id)
        change.record("profile.pin", space=request.space, label=request.label)
        return Pinned(space=request.space, label=request.label)


def refresh_profiles() -> None:
    """Refresh the profile of every shared scope that has memories. The schedule calls this."""
    with transaction() as db:
        ids = db.scalars(_PROFILED).all()
    for id in ids:
        with transaction() as db:
            refresh_profile(db, id)


_PROFILED = (
    select(t.Scope.id)
    .where(t.Scope.holder.is_(None), t.Scope.audience_id.is_(None))
    .where(select(t.Assertion.id).where(t.Assertion.scope_id == t.Scope.id).exists())
    .order_by(t.Scope.id)
)


def _preview_profile(view: View, scope_id: int) -> t.Profile:
    figures = measure_scope(view.db, scope_id)
    last = find_latest_profile(view.db, scope_id)
    pinned = last and last.pinned
    return t.Profile(scope_id=scope_id, measured=figures.label, pinned=pinned, figures=figures.model_dump())


def _sort_profiles(profiles: list[SpaceProfile]) -> Profiles:
    return Profiles(profiles=sorted(profiles, key=lambda profile: (profile.space, profile.classification.level)))
