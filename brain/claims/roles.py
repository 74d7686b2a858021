"""Whether two sentences give the same things opposite roles, which the entailer barely notices."""

import re
from itertools import combinations

from brain.claims.parsing import read
from brain.text.words import stem_words

_BE = re.compile(r"\b(?:is|are|was|were|be|been)\b")
_PASSIVE = re.compile(rf"{_BE.pattern} (?:\w+ly )?(?P<verb>\w+)(?: \w+)? by (?P<actor>.+)")
_DIRECTION = re.compile(r"\b(from|to) (?=(.+))")


def stems_of(text: str) -> list[str]:
    """Of the words that carry its content, in order."""
    return list(stem_words(read(text).words))


def are_roles_swapped(one: str, other: str) -> bool:
    if _is_direction_reversed(one, other):
        return True
    if bool(_PASSIVE.search(one)) != bool(_PASSIVE.search(other)):
        return _is_actor_acted_on(one, other) or _is_actor_acted_on(other, one)
    # "X hosts Y" is rightly turned round in "Y is hosted on X".
    is_same_voice = bool(_BE.search(one)) == bool(_BE.search(other))
    return is_same_voice and _is_mirrored(stems_of(one), stems_of(other))


def _is_mirrored(one: list[str], other: list[str]) -> bool:
    """Two words have crossed over a third, as in "Ana pays Ben" and "Ben pays Ana"."""
    places = [other.index(stem) for stem in one if one.count(stem) == other.count(stem) == 1]
    return any(first > middle > last for first, middle, last in combinations(places, 3))


def _is_actor_acted_on(passive: str, active: str) -> bool:
    """The one who acts in "Ana is paid by Ben" must not follow the verb in the other sentence."""
    found = _PASSIVE.search(passive)
    if found is None:
        return False
    verb, actor, stems = stems_of(found["verb"]), stems_of(found["actor"]), stems_of(active)
    if not (verb and actor and verb[0] in stems and actor[0] in stems):
        return False
    return stems.index(actor[0]) > stems.index(verb[0])


def _is_direction_reversed(one: str, other: str) -> bool:
    ours, theirs = _directions(one), _directions(other)
    return any(theirs.get(stem, preposition) != preposition for stem, preposition in ours.items())


def _directions(text: str) -> dict[str, str]:
    """The word that follows each "from" or "to", with which of the two it follows."""
    return {stems[0]: preposition for preposition, rest in _DIRECTION.findall(text) if (stems := stems_of(rest))}
