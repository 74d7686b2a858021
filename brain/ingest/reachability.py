"""Tell a folder that cannot be reached from one whose files were deleted."""

from sqlalchemy import func, literal, select
from sqlalchemy.orm import Session

from brain.addresses import find_source
from brain.store import tables as t
from connectors.base import Unreadable
from connectors.sources.errors import Unreachable
from connectors.sources.files.base import Probe


def folder_above(db: Session, uri: str) -> t.Folder | None:
    """The deepest registered folder that holds the address."""
    holding = select(t.Folder).where(func.starts_with(literal(uri), t.Folder.uri))
    return db.scalars(holding.order_by(t.Folder.uri.desc()).limit(1)).first()


def probe_folder(db: Session, folder: t.Folder) -> Probe:
    """An empty folder counts as unmounted if it has lost several files, or lost one and is not the same folder."""
    try:
        probe = find_source(folder.uri).probe()
    except Unreadable as error:
        raise Unreachable(f"the registered folder cannot be reached: {error}") from None
    tolerated = 1 if probe.identity == folder.identity else 0
    if probe.may_be_unmounted and _count_expected_files(db, folder) > tolerated:
        raise Unreachable(
            "the registered folder is empty, as if it were not mounted; if that is meant, put a .brainignore file in it"
        )
    return probe


def _count_expected_files(db: Session, folder: t.Folder) -> int:
    present = (t.Artifact.availability != t.Availability.MISSING) & t.Artifact.snapshot.is_(None)
    return db.execute(select(func.count()).where(func.starts_with(t.Artifact.uri, folder.uri), present)).scalar_one()
