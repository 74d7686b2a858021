"""The abbreviations that documents define, as in "paid time off (PTO)" or "PTO (paid time off)".

A long form is the shortest run of words that holds the short form's letters in order, with the first of them starting
a word. This is the rule of Schwartz and Hearst (2003).
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brain.text.terms import terms_of

_SHORT = r"(?P<short>[A-Z][a-z]?[A-Z][A-Za-z]{0,5})"
_SHORT_IN_BRACKETS = re.compile(rf"\((?:the )?[\"\u201c]?{_SHORT}[\"\u201d]?\)")
_LONG_IN_BRACKETS = re.compile(rf"\b{_SHORT} \((?P<long>[^()\n]{{6,80}})\)")
_CLAUSE_BREAK = re.compile(r"[.:;!?()|]\s|\n\s*\n")
_WORD = re.compile(r"[^\W\d_]+")
_REACH = 120


@dataclass(frozen=True, slots=True)
class Abbreviation:
    """Both forms, as index terms."""

    short: int
    long: frozenset[int]


def defined_in(text: str) -> Iterator[Abbreviation]:
    for short, words in _candidates(text):
        short = short.removesuffix("s")
        long = frozenset(terms_of(_long_form(short, words)))
        term = next(iter(terms_of(short.upper())))
        if len(long) > 1 and term not in long:
            yield Abbreviation(term, long)


def _candidates(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each short form, with the words at whose end its long form may stand."""
    for found in _SHORT_IN_BRACKETS.finditer(text):
        clause = _CLAUSE_BREAK.split(text[max(found.start() - _REACH, 0) : found.start()])[-1]
        yield found["short"], _WORD.findall(clause)
    for found in _LONG_IN_BRACKETS.finditer(text):
        words = _WORD.findall(found["long"])
        if _long_form(found["short"].removesuffix("s"), words) == " ".join(words):
            yield found["short"], words


def _long_form(short: str, words: list[str]) -> str:
    """Empty if the words end in none."""
    letters = re.compile(".*?".join(short), re.IGNORECASE)
    most_words = min(len(short) + 5, 2 * len(short), len(words))
    initials = "".join(word[0] for word in words[-len(short) :])
    if initials.casefold() == short.casefold():
        return " ".join(words[-len(short) :])
    runs = (" ".join(words[-count:]) for count in range(1, most_words + 1))
    return next(filter(letters.match, runs), "")
