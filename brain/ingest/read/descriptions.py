"""What is stored of a source as a whole: its title, date, author and status."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote
from uuid import UUID, uuid4

from pydantic import BaseModel
from sqlalchemy import update
from sqlalchemy.orm import Session

from brain.addresses import find_source
from brain.evidence.names import family_of
from brain.evidence.origins import origin_of
from brain.evidence.statuses import OPENING_PASSAGES, is_prose, is_status_section, read_status
from brain.ingest.placement.registrations import kind_of
from brain.ingest.read.dating import Dated, find_date, find_section_date, is_running_log
from brain.messages import Time
from brain.parsers import sandbox, tasks
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import About, Passage
from connectors.cleaning import one_line
from connectors.sources.files import local
from connectors.sources.files.commits import Commit, find_last_commit

_AUTHOR = re.compile(
    r"""^[\W_]{0,8}(?:authors?|written by)[*_ ]{0,4}[:|][*_ \t\["']*(\w[^|\]"\n]*)""", re.IGNORECASE | re.MULTILINE
)


class Listed(BaseModel):
    """What a connected service says of an item. `pending` has the columns that await a confirmation of its readers."""

    title: str | None = None
    author: str | None = None
    created: Time | None = None
    modified: Time | None = None
    pending: dict[str, Any] = {}


class Describer:
    """Sees a source's passages go by, and keeps only those that describe it."""

    def __init__(self, artifact: t.Artifact) -> None:
        self._artifact = artifact
        self._opening: list[Passage] = []
        self._sections = defaultdict[datetime, list[UUID]](list)

    def add(self, passage: Passage, id: UUID) -> None:
        if not is_prose(passage):
            return
        if len(self._opening) < OPENING_PASSAGES * (2 if is_status_section(passage) else 1):
            self._opening.append(passage)
        if day := find_section_date(passage):
            self._sections[day].append(id)

    def save(self, db: Session, about: About) -> None:
        """The passages must have been written."""
        artifact = self._artifact
        self.describe(about)
        if artifact.time is None:
            artifact.time, artifact.dated_by = _modified_time(db, artifact), t.DateSource.MODIFIED
        if self._opening:
            self._date_sections(db)

    def describe(self, about: About) -> None:
        """Fill in the artifact's row, which needs no database. An undated source is left without a time."""
        artifact = self._artifact
        artifact.title = about.title or PurePath(artifact.name).stem
        artifact.kind = artifact.read_as or about.kind or kind_of(artifact.name, None)
        artifact.family = family_of(artifact.uri)

        dated = find_date(about, unquote(artifact.path), self._opening)
        if not is_running_log(dated, self._sections.keys()):
            self._sections.clear()
        elif dated and dated.source != t.DateSource.PROPERTIES:
            dated = None  # it is only the first section's
        listed = Listed.model_validate(artifact.listed or {})
        # A conversation's messages have their own times, so as a whole it dates from the first.
        kept_at = listed.created if artifact.kind == "conversation" else listed.modified or listed.created
        if kept_at and (dated is None or dated.source == t.DateSource.PROPERTIES):
            dated = Dated(kept_at, t.DateSource.SERVICE)
        author = listed.author or self._find_stated_author() or about.author
        commit = None if dated and author else _find_commit(artifact)
        if commit and not dated:
            dated = Dated(commit.time, t.DateSource.GIT)
        artifact.time, artifact.dated_by = dated or (None, None)
        artifact.author = one_line(author or (commit.author if commit else "")) or None

        stated = read_status(self._opening)
        artifact.record_status, artifact.superseded_by = stated.status, stated.superseded_by
        artifact.supersedes, artifact.supersedes_in_part = stated.supersedes, stated.supersedes_in_part

    def _find_stated_author(self) -> str | None:
        found = _AUTHOR.search("\n".join(passage.text for passage in self._opening[:2]))
        return found[1] if found else None

    def _date_sections(self, db: Session) -> None:
        prose = update(t.Passage).where(among(t.Passage.part_id, self._artifact.part_ids), t.Passage.role.is_(None))
        db.connection().execute(prose.where(t.Passage.time.is_not(None)).values(time=None))
        for day, ids in self._sections.items():
            db.connection().execute(prose.where(among(t.Passage.id, ids)).values(time=day))


def prefer_listed_title(artifact: t.Artifact, about: About) -> About:
    if not artifact.is_remote:
        return about
    return replace(about, title=Listed.model_validate(artifact.listed).title or about.title)


def describe_unread(artifact: t.Artifact) -> None:
    """Describe a detached row as indexing would, since its title and date decide which sentences are memories."""
    describer, about = Describer(artifact), About()
    for item in sandbox.run(tasks.read, origin_of(artifact)):
        if isinstance(item, About):
            about = item
        elif isinstance(item, Passage):
            describer.add(item, uuid4())
    describer.describe(prefer_listed_title(artifact, about))


def _find_commit(artifact: t.Artifact) -> Commit | None:
    return find_last_commit(local.path_of(artifact.uri)) if artifact.uri.startswith(local.SCHEME) else None


def _modified_time(db: Session, artifact: t.Artifact) -> datetime:
    if artifact.snapshot and (copy := db.get(t.Snapshot, artifact.id)):
        return copy.modified
    modified = find_source(artifact.uri).describe(artifact.uri).modified if artifact.has_original else None
    return modified or datetime.now(UTC)
