"""What is stored of a source as a whole: its title, date, author and status."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePath
from urllib.parse import unquote

from sqlalchemy.orm import Session

from brain.evidence.names import family_of
from brain.index.model_input import is_row
from brain.ingest.read.dating import Dated, find_date
from brain.ingest.read.statuses import read_status
from brain.locations import local
from brain.locations.addresses import store_for
from brain.locations.commits import Commit, find_last_commit
from brain.store import tables as t
from connectors.base import About, Passage
from connectors.cleaning import one_line

OPENING_PASSAGES = 8


def describe_artifact(db: Session, artifact: t.Artifact, about: About, opening: Sequence[Passage]) -> None:
    """`opening` is the source's first passages. Only prose counts, since a sheet may be hidden from some readers."""
    prose = [passage for passage in opening if not (passage.turn or passage.part or is_row(passage))]
    artifact.title = about.title or PurePath(artifact.name).stem
    artifact.kind = artifact.read_as or about.kind or artifact.kind
    artifact.family = family_of(artifact.uri)

    dated = find_date(about, unquote(artifact.path), prose)
    commit = None if dated and about.author else _find_commit(artifact)
    if commit and not dated:
        dated = Dated(commit.time, t.DateSource.GIT)
    artifact.time, artifact.dated_by = dated or (_modified_time(db, artifact), t.DateSource.MODIFIED)
    artifact.author = one_line(about.author or (commit.author if commit else "")) or None

    stated = read_status(prose)
    artifact.record_status, artifact.superseded_by = stated.status, stated.superseded_by
    artifact.supersedes, artifact.supersedes_in_part = stated.supersedes, stated.supersedes_in_part


def _find_commit(artifact: t.Artifact) -> Commit | None:
    return find_last_commit(local.path_of(artifact.uri)) if artifact.uri.startswith(local.SCHEME) else None


def _modified_time(db: Session, artifact: t.Artifact) -> datetime:
    copy = db.get(t.Snapshot, artifact.id) if artifact.snapshot else None
    return (copy or store_for(artifact.uri).stat(artifact.uri)).modified
