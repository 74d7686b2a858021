"""What a pack calls its sources."""

from collections import defaultdict
from collections.abc import Collection
from urllib.parse import unquote
from uuid import UUID

from sqlalchemy import select

from brain.access.transactions import View
from brain.evidence.listing import artifacts_of
from brain.packs import markdown
from brain.store import tables as t
from brain.store.postgres import among


def name_sources(view: View, ids: Collection[UUID]) -> dict[str, str]:
    """By address: each file's name, with as many of its folders as tell it from every other that the view may read.

    An item of a connected service goes by its title, since its link is given too.
    """
    cited = view.db.scalars(select(t.Artifact).where(among(t.Artifact.id, ids))).all()
    files = [artifact for artifact in cited if not (artifact.is_managed or artifact.is_remote)]
    namesakes = artifacts_of(view).where(among(t.Artifact.name, {file.name for file in files}))
    paths = defaultdict[str, list[list[str]]](list)
    for name, uri in view.db.execute(namesakes.with_only_columns(t.Artifact.name, t.Artifact.uri)):
        paths[name].append(_split_path(uri))
    names = {artifact.uri: artifact.title for artifact in cited}
    names |= {file.uri: _shorten_path(_split_path(file.uri), paths[file.name]) for file in files}
    return {uri: markdown.inline(name) for uri, name in names.items()}


def _split_path(uri: str) -> list[str]:
    return unquote(uri).split("/")


def _shorten_path(path: list[str], namesakes: list[list[str]]) -> str:
    others, depth = [other for other in namesakes if other != path], 1
    while others := [other for other in others if other[-depth:] == path[-depth:]]:
        depth += 1
    return "/".join(path[-depth:])
