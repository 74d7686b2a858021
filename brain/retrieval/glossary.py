"""A company's own words for things, listed for each space.

An entry is written `PTO = paid time off = vacation`, for phrases that stand for each other. It may go on with
`> balance sheet, current assets`, for phrases that are worth looking up too, but do not lead back.

An entry applies to a request if the caller may read its space, and that space is above, at or below the one asked.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from pydantic import Field
from sqlalchemy import Select, bindparam, select
from sqlalchemy.dialects.postgresql import insert

from brain.access.caller import Caller
from brain.access.rights import Rights, Scope
from brain.access.storage import scope_id
from brain.access.transactions import View, command, reading
from brain.errors import Invalid, NotFound
from brain.messages import Listing, Page, Reply, Request, SpacePath, Text
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among
from brain.store.statements import built_once
from policies.facts import Action, Classification

MOST_WORDS = 8
LONGEST_ENTRY = 500
FORM = 'write it as "PTO = paid time off"'

_WORD = re.compile(r"\w[\w&+#]*")


class NewEntries(Request):
    entries: list[Text] = Field(min_length=1, max_length=5000, examples=[["PTO = paid time off"]])
    space: SpacePath
    classification: Classification = Classification.INTERNAL


class Entry(Reply):
    id: UUID
    space: str
    classification: Classification
    phrases: list[str]
    related: list[str]

    @classmethod
    def of(cls, row: t.GlossaryEntry, rights: Rights) -> Self:
        scope = rights.scopes[row.scope_id]
        return cls(
            id=row.id, space=scope.space, classification=scope.classification, phrases=row.phrases, related=row.related
        )


class Entries(Page):
    entries: list[Entry]


@dataclass(frozen=True, slots=True)
class Gloss:
    """A phrase of a query, the phrases that mean the same, and those that are worth looking up with it."""

    phrase: str
    synonyms: list[str]
    related: list[str]
    classification: Classification


def list_glossary(caller: Caller, request: Listing) -> Entries:
    """The entries that apply to a space."""
    with reading(caller, request.space) as view:
        rows, cursor = page(view.db, _applying(view), request, t.GlossaryEntry.name, t.GlossaryEntry.id)
        return Entries(entries=[Entry.of(row, view.rights) for row in rows], cursor=cursor)


def add_to_glossary(caller: Caller, request: NewEntries) -> Entries:
    """Save all the entries or none. One replaces the space's entry that begins with the same phrase."""
    rows = {row["name"]: row for row in map(_parse, request.entries)}
    with command(caller) as change:
        scope = Scope(request.space, request.classification)
        change.require_scope(Action.WRITE, scope)
        statement = insert(t.GlossaryEntry).values(scope_id=scope_id(change, scope))
        replaced = {name: statement.excluded[name] for name in ("phrases", "keys", "related")}
        statement = statement.on_conflict_do_update(index_elements=["scope_id", "name"], set_=replaced)
        saved = change.db.scalars(statement.returning(t.GlossaryEntry), list(rows.values())).all()
        change.record("glossary.add", space=request.space, entries=[row.id for row in saved])
        return Entries(entries=[Entry.of(row, change.rights) for row in saved])


def remove_from_glossary(caller: Caller, id: UUID) -> Entry:
    with command(caller) as change:
        row = change.db.scalar(change.select(t.GlossaryEntry).where(t.GlossaryEntry.id == id))
        if row is None:
            raise NotFound(f"there is no glossary entry {id}")
        entry = Entry.of(row, change.rights)
        change.require(Action.WRITE, entry.space)
        change.db.delete(row)
        change.record("glossary.remove", space=entry.space, entries=[id])
        return entry


def find_glosses(view: View, query: str) -> list[Gloss]:
    spans = set(_spans(query))
    glosses = []
    for row in view.db.scalars(_select_matching(view), {"spans": sorted(spans)}):
        used = [phrase for phrase in row.phrases if _key(phrase) in spans]
        synonyms = [phrase for phrase in row.phrases if phrase not in used]
        glosses.append(Gloss(used[0], synonyms, row.related, view.rights.scopes[row.scope_id].classification))
    return glosses


@built_once
def _select_matching(view: View) -> Select[t.GlossaryEntry]:
    matching = _applying(view).where(t.GlossaryEntry.keys.overlap(bindparam("spans")))
    return matching.order_by(t.GlossaryEntry.phrases, t.GlossaryEntry.related)


def _applying(view: View) -> Select[t.GlossaryEntry]:
    return select(t.GlossaryEntry).where(among(t.GlossaryEntry.scope_id, view.scopes | view.scopes_above))


def _parse(line: str) -> dict[str, str | list[str]]:
    if len(line) > LONGEST_ENTRY:
        raise Invalid(f"the entry that begins {line[:30]!r} is over {LONGEST_ENTRY} characters")
    same, _, others = line.partition(">")
    phrases = [" ".join(phrase.split()) for phrase in same.split("=")]
    related = [" ".join(phrase.split()) for phrase in others.split(",") if phrase.strip()]
    keys = [_key(phrase) for phrase in phrases]
    if not all(keys) or len(phrases) + len(related) < 2:
        raise Invalid(f"{line!r} is not a glossary entry; {FORM}")
    if any(len(key.split()) > MOST_WORDS for key in keys):
        raise Invalid(f"{line!r} has a phrase of more than {MOST_WORDS} words; {FORM}")
    return {"name": keys[0], "phrases": phrases, "keys": keys, "related": related}


def _key(phrase: str) -> str:
    return " ".join(_WORD.findall(phrase.casefold()))


def _spans(query: str) -> Iterator[str]:
    """Every run of the query's words that could be a key, and each without the s of a plural."""
    words = _key(query).split()
    for start in range(len(words)):
        for stop in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            span = " ".join(words[start:stop])
            yield span
            yield span.removesuffix("s")
