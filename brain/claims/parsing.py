"""A sentence taken apart into its values, its names, its sign and its other words."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from brain.text.words import CLAIM_STOP_WORDS
from connectors.text.quantities import Kind, Quantity, blank_out, find_quantities

_WORD = re.compile(r"\w+(?:[-./+#&]\w+)*[+#]*")
_POSSESSIVE = re.compile(r"'s\b|(?<=s)'")
_NEGATION = re.compile(
    r"\b(?:no longer|not|no|never|none|nobody|nothing|neither|nor|cannot|\w+n't|prohibit\w*|forbid\w*|ban(?:s|ned)?"
    r"|barred|exclude[sd]?|ineligible|unpaid|unavailable|unsupported|unencrypted"
    r"|disallow\w*|disabled?|exempt|optional|off[ -]limits)\b",
    re.IGNORECASE,
)
_DOUBLED = re.compile(r"\b(?:until|unless|without|(?:more|later|longer|less|fewer) than|exceed)\b", re.IGNORECASE)
_STOCK = {
    Kind.NUMBER: "10",
    Kind.MONEY: "$100",
    Kind.PERCENT: "10%",
    Kind.DURATION: "one month",
    Kind.SIZE: "10 MB",
    Kind.DATE: "June 10",
    Kind.WEEKDAY: "Monday",
    Kind.CLOCK: "10:00",
    Kind.PERIOD: "Q1",
    Kind.VERSION: "v1",
    Kind.LABEL: "level 1",
}
_STOCK_RATES = {r".*ly|annual": "monthly", r"an? .*": "a month", r"(?:per|each|every|once|twice) .*|/.*": "every month"}


@dataclass(frozen=True, slots=True)
class Reading:
    """`words` are in order and in lower case, without values, negations and fillers. `names` are among them.

    `frame` is the sentence with a stock value of the same kind in each value's place.
    """

    values: tuple[Quantity, ...]
    names: frozenset[str]
    negated: bool
    words: tuple[str, ...]
    frame: str


@lru_cache(maxsize=4096)
def read(sentence: str) -> Reading:
    text = " ".join(unicodedata.normalize("NFKC", sentence).replace("\u2019", "'").split())
    spans = find_quantities(text)
    rest = blank_out(text, spans)
    rest = _POSSESSIVE.sub("", _NEGATION.sub("~", rest))
    kept = [token for token in _WORD.finditer(rest) if _is_content_word(token)]
    return Reading(
        values=tuple(spans.values()),
        names=frozenset(token[0].lower() for token in kept if _is_name(token)),
        negated=_is_negated(text),
        words=tuple(token[0].lower() for token in kept),
        frame=_frame(text, spans),
    )


def unmatched(one: Reading, other: Reading) -> list[Quantity]:
    """The values of `one` that `other` does not state."""
    return [value for value in one.values if not any(map(value.equals, other.values))]


def clashes(one: Reading, other: Reading) -> list[tuple[Quantity, Quantity]]:
    """Values of one kind on which the two differ, such as 30 days against two weeks."""
    pairs = ((a, b) for a in unmatched(one, other) for b in unmatched(other, one))
    return [(a, b) for a, b in pairs if a.kind == b.kind and not a.fits(b)]


def _frame(text: str, spans: dict[tuple[int, int], Quantity]) -> str:
    for (start, end), value in reversed(spans.items()):
        rates = (stock for form, stock in _STOCK_RATES.items() if re.fullmatch(form, text[start:end], re.IGNORECASE))
        stock = next(rates, _STOCK[value.kind]) if value.kind == Kind.DURATION else _STOCK[value.kind]
        text = text[:start] + stock + text[end:]
    return text


def _is_content_word(token: re.Match[str]) -> bool:
    """A stop word in capitals is a name, as in "IT" and "plan A"."""
    word = token[0]
    if word == "A":
        return token.start() > 0
    return word.lower() not in CLAIM_STOP_WORDS or word.isupper()


def _is_name(token: re.Match[str]) -> bool:
    """A capital that opens the sentence says nothing."""
    word = token[0]
    return (word[0].isupper() and token.start() > 0) or any(char.isupper() or char.isdigit() for char in word[1:])


def _is_negated(text: str) -> bool:
    """ "Not until approved" and "no more than five" set a condition, and deny nothing."""
    found = list(_NEGATION.finditer(text))
    return len(found) % 2 == 1 and not _DOUBLED.search(text, found[-1].end())
