"""Match new assertions to the old ones that they replace, so that they inherit reviews, ties and history."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from uuid import UUID

from brain.store import tables as t
from connectors.secrets import MASK

_WORD = re.compile(rf"{re.escape(MASK)}|\w+")
_ADDITION = re.compile(r" \((?:said on )?\d{4}-\d\d-\d\d\)| \([^()]*: [^()]*\)(?=\.$)")
_REFERENT = re.compile(r"\[(?:the|our) [^\]]+\]")


def match_replacements(gone: Sequence[t.Assertion], added: Sequence[t.Assertion]) -> dict[UUID, t.Assertion]:
    """Map the id of each assertion that was not found again to the new one that replaces it, if any.

    That is one from the same passage which is now worded, completed or masked differently, or else one with the same
    words in a passage that was edited around them.
    """
    by_passage, by_key = defaultdict(list), defaultdict(list)
    for assertion in added:
        by_passage[assertion.passage_id].append(assertion)
        by_key[assertion.part_id, assertion.key].append(assertion)

    def in_same_passage(old: t.Assertion) -> list[t.Assertion]:
        neighbours = [new for id in old.cites for new in by_passage[id]]
        alike = [new for new in neighbours if is_reworded(old.statement, new.statement)]
        return sorted(alike, key=lambda new: new.key != old.key)

    def in_same_part(old: t.Assertion) -> list[t.Assertion]:
        return by_key[old.part_id, old.key]

    replacements: dict[UUID, t.Assertion] = {}
    unmatched = set(added)
    for find_candidates in (in_same_passage, in_same_part):
        for old in gone:
            match = next((new for new in find_candidates(old) if new in unmatched), None)
            if match and old.id not in replacements:
                replacements[old.id] = match
                unmatched.remove(match)
    return replacements


def is_reworded(old: str, new: str) -> bool:
    """Whether the new statement is the old one, but for the subject, dates and owner that help it to stand alone."""
    bare = _REFERENT.sub("it", _ADDITION.sub("", new))
    tails = (bare[opening.end() :] for opening in re.finditer(r"^|[:.!?] ", bare))
    return has_same_words(old, new) or any(has_same_words(old, tail) for tail in tails)


def has_same_words(one: str, other: str) -> bool:
    """Whether two statements have the same words, but for punctuation and what either has masked."""
    one, other = (" ".join(_WORD.findall(statement.casefold())) for statement in (one, other))
    return fnmatchcase(one, other.replace(MASK, "?*")) or fnmatchcase(other, one.replace(MASK, "?*"))
