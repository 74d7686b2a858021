"""Tell which new assertions only take the place of old ones, and so inherit their reviews, ties and history."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from uuid import UUID

from brain.store import tables as t
from connectors.secrets import MASK

_WORD = re.compile(rf"{re.escape(MASK)}|\w+")


def match_replacements(gone: Sequence[t.Assertion], added: Sequence[t.Assertion]) -> dict[UUID, t.Assertion]:
    """By the id of an assertion that was not found again, the new one that only takes its place.

    That is one from the same passage which a reader now words or masks differently, or else one with the same words in
    a passage that was edited around them.
    """
    by_passage, by_key = defaultdict(list), defaultdict(list)
    for assertion in added:
        by_passage[assertion.passage_id].append(assertion)
        by_key[assertion.part_id, assertion.key].append(assertion)

    def in_place(old: t.Assertion) -> list[t.Assertion]:
        neighbours = [new for id in old.cites for new in by_passage[id]]
        alike = [new for new in neighbours if has_same_words(old.statement, new.statement)]
        return sorted(alike, key=lambda new: new.key != old.key)

    def elsewhere(old: t.Assertion) -> list[t.Assertion]:
        return by_key[old.part_id, old.key]

    heirs: dict[UUID, t.Assertion] = {}
    vacant = set(added)
    for candidates in (in_place, elsewhere):
        for old in gone:
            if old.id not in heirs and (heir := next((new for new in candidates(old) if new in vacant), None)):
                heirs[old.id] = heir
                vacant.remove(heir)
    return heirs


def has_same_words(one: str, other: str) -> bool:
    """Whether two statements have the same words, but for punctuation and what either has masked."""
    one, other = (" ".join(_WORD.findall(statement.casefold())) for statement in (one, other))
    return fnmatchcase(one, other.replace(MASK, "?*")) or fnmatchcase(other, one.replace(MASK, "?*"))
