"""Whether two sentences give the same things opposite roles, which the entailer barely notices."""

import re
from itertools import combinations

from brain.claims.causes import extract_causes
from brain.claims.parsing import parse_sentence, split_words
from brain.text.terms import terms_of

_BE = re.compile(r"\b(?:is|are|was|were|be|been)\b")
_PASSIVE = re.compile(rf"{_BE.pattern} (?:\w+ly )?(?P<verb>\w+)(?: \w+)? by (?P<actor>.+)")
_DIRECTION = re.compile(r"\b(from|to) (?=(.+))")


def is_transposed(one: str, other: str) -> bool:
    """Whether two things have changed places and nothing else has, as in "from 5% to 10%" turned round."""
    ours, theirs = split_words(one), split_words(other)
    moved = {(a, b) for a, b in zip(ours, theirs, strict=False) if a != b}
    return sorted(ours) == sorted(theirs) and bool(moved) and moved == {(b, a) for a, b in moved}


def is_cause_reversed(one: str, other: str) -> bool | None:
    """None unless both state a cause."""
    ours, theirs = next(extract_causes(one), None), next(extract_causes(other), None)
    if not (ours and theirs):
        return None
    straight = _count_shared(ours.cause, theirs.cause) + _count_shared(ours.effect, theirs.effect)
    crossed = _count_shared(ours.cause, theirs.effect) + _count_shared(ours.effect, theirs.cause)
    return crossed > straight


def are_roles_swapped(one: str, other: str) -> bool:
    if _is_direction_reversed(one, other):
        return True
    if bool(_PASSIVE.search(one)) != bool(_PASSIVE.search(other)):
        return _is_actor_acted_on(one, other) or _is_actor_acted_on(other, one)
    # "X hosts Y" is rightly turned round in "Y is hosted on X".
    is_same_voice = bool(_BE.search(one)) == bool(_BE.search(other))
    return is_same_voice and _is_mirrored(_stem_content(one), _stem_content(other))


def _is_mirrored(one: list[str], other: list[str]) -> bool:
    """Two words have crossed over a third, as in "Ana pays Ben" and "Ben pays Ana"."""
    places = [other.index(stem) for stem in one if one.count(stem) == other.count(stem) == 1]
    return any(first > middle > last for first, middle, last in combinations(places, 3))


def _is_actor_acted_on(passive: str, active: str) -> bool:
    """The one who acts in "Ana is paid by Ben" must not follow the verb in the other sentence."""
    found = _PASSIVE.search(passive)
    if found is None:
        return False
    verb, actor, stems = _stem_content(found["verb"]), _stem_content(found["actor"]), _stem_content(active)
    if not (verb and actor and verb[0] in stems and actor[0] in stems):
        return False
    return stems.index(actor[0]) > stems.index(verb[0])


def _is_direction_reversed(one: str, other: str) -> bool:
    ours, theirs = _find_directions(one), _find_directions(other)
    return any(theirs.get(stem, preposition) != preposition for stem, preposition in ours.items())


def _find_directions(text: str) -> dict[str, str]:
    """The word that follows each "from" or "to", with which of the two it follows."""
    return {stems[0]: preposition for preposition, rest in _DIRECTION.findall(text) if (stems := _stem_content(rest))}


def _stem_content(text: str) -> list[str]:
    return parse_sentence(text).stems


def _count_shared(one: str, other: str) -> int:
    return len(terms_of(one).keys() & terms_of(other).keys())
