"""Find secrets in text and put a marker in their place.

A secret gives itself away in one of four ways:

1. `shapes`: a private key, a provider's token, a JWT, random base64, the password of a URL, an Authorization header.
2. `commands`: its place in a command or a statement, such as `mysql -p...` or `IDENTIFIED BY '...'`.
3. `labels`: `api_key: ...`, "the wifi password is ...". Code and prose use the same labels, so `values` decides.
4. `columns`: its place under or beside a label, in a table that is written as text.

Each rule lists the ways in which it can open. Those are found by plain substring search, and the pattern is tried only
there. Every repeat in a pattern is bounded, or possessive and tied to the start of a word, which keeps the time linear.
Nothing in the text can switch masking off.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from connectors.secrets import columns, commands, labels, shapes
from connectors.secrets.rules import Rule, Span
from connectors.secrets.values import MASK

__all__ = ["MASK", "contains_secret", "mask"]


def _index_rules() -> dict[str, list[Rule]]:
    by_opening = defaultdict(list)
    for openings, rule in (*shapes.RULES, *commands.RULES, *labels.RULES):
        for opening in openings.split():
            by_opening[opening].append(rule)
    return by_opening


_BY_OPENING = _index_rules()
_LONGEST_REMEMBERED = 24
_FIRST_LETTERS = re.compile("|".join(sorted({re.escape(opening[:2]) for opening in _BY_OPENING})))


def mask(text: str) -> str:
    """The text with each secret replaced by `[secret]`. It has as many newlines as before."""
    # A marker makes a word boundary where there was none, which can uncover the secret next to it.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def contains_secret(text: str) -> bool:
    return _mask_once(text) != text


def _mask_once(text: str) -> str:
    if not (secrets := sorted(_find(text))):
        return text
    kept, position = [], 0
    for start, end in secrets:
        if start >= position:
            kept += [text[position:start], MASK]
        kept.append("\n" * text.count("\n", max(start, position), end))
        position = max(position, end)
    return "".join([*kept, text[position:]])


def _find(text: str) -> Iterator[Span]:
    # ASCII only, so that positions agree; `str.lower` can change the length.
    folded = text.encode("ascii", "replace").decode().lower()
    words = set(folded.split())
    long_words = [word for word in words if len(word) > _LONGEST_REMEMBERED]
    openings = chain(*map(_recall_openings, words.difference(long_words)), _find_openings(" ".join(long_words)))
    for opening in set(openings):
        for rule in _BY_OPENING[opening]:
            yield from rule.find_at(opening, text, folded)
    yield from shapes.find_unopened(text, long_words)
    yield from columns.find_cells(text, folded)


def _find_openings(text: str) -> list[str]:
    return [opening for opening in _BY_OPENING if opening in text] if _FIRST_LETTERS.search(text) else []


_recall_openings = lru_cache(maxsize=50_000)(_find_openings)
"""Texts share most of their words, so nearly all of the searching is done once."""
