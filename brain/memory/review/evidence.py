"""Check what a proposal rests on, and decide the scope that it must be kept in."""

import re
from collections.abc import Collection, Sequence

from sqlalchemy import select

from brain.access.rights import Scope
from brain.access.transactions import Command
from brain.errors import Invalid
from brain.evidence.citations import cite
from brain.evidence.listing import find_artifact
from brain.evidence.places import passages_at
from brain.evidence.quotes import Quote, Quoter
from brain.memory.review.views import Destination, Evidence
from brain.store import tables as t
from brain.store.postgres import among
from connectors.locators import describe
from policies import names
from policies.facts import Action, Classification

MOST_PASSAGES = 5


def cited_passages(change: Command, evidence: Sequence[Evidence]) -> list[t.Passage]:
    """The passages that hold the quotes. Their parts cannot move until the change commits."""
    rows = list(dict.fromkeys(quote.row for each in evidence for quote in _holding(change, each)))
    parts = select(t.Part.id, t.Part.scope_id).where(among(t.Part.id, (row.part_id for row in rows)))
    scopes = dict(change.db.execute(parts.with_for_update(read=True, key_share=True)).all())
    if any(scopes.get(row.part_id) != row.scope_id for row in rows):
        raise Invalid("the evidence has just been moved; try again")
    return rows


def scope_for(change: Command, asked: Destination, bound_to: Collection[int]) -> Scope:
    """Wording that came from a scope stays there, or a proposal would be a way to show it more widely."""
    homes = {change.rights.scopes[id].shared for id in bound_to}
    if len(homes) > 1:
        raise Invalid("its evidence, and any memory that it revises, must all be in one space and classification")
    home = next(iter(homes), None) or Scope(_own_space(change), Classification.INTERNAL)
    scope = Scope(asked.space or home.space, asked.classification or home.classification)
    if homes and scope != home:
        raise Invalid(f"it must be kept with what it cites or revises: in {home.space}, as {home.classification}")
    for action in (Action.WRITE, Action.READ):
        change.require_scope(action, scope)
    return scope


def _own_space(change: Command) -> str:
    private, caller = names.private_space(change.caller.user), change.caller
    return private if caller.covers(Action.READ, private) else caller.spaces[0]


def _holding(change: Command, evidence: Evidence) -> list[Quote]:
    """The shortest run of passages that holds the quote."""
    artifact = find_artifact(change, evidence.artifact_id)
    quotes, words = Quoter(change).quote(passages_at(change, artifact, evidence.locator)), _plain(evidence.quote)
    for length in range(1, MOST_PASSAGES + 1):
        for start in range(len(quotes) - length + 1):
            if words in _plain(cite(run := quotes[start : start + length]).quote):
                return run
    raise Invalid(
        f"{artifact.name} does not say that at {describe(evidence.locator)}; "
        f"quote it exactly, from at most {MOST_PASSAGES} passages"
    )


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", text).casefold()
