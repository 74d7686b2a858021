"""A sentence taken apart into its values, its names, its sign and its other words."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

from brain.text.terms import terms_of
from brain.text.words import CLAIM_STOP_WORDS, stem_words
from connectors.text.quantities import Kind, Quantity, blank_out, find_quantities

_WORD = re.compile(r"\w+(?:[-./+#&]\w+)*[+#]*")
_POSSESSIVE = re.compile(r"'s\b|(?<=s)'")
_NEGATION = re.compile(
    r"\b(?:no longer|not|no|never|none|nobody|nothing|neither|nor|cannot|\w+n't|prohibit\w*|forbid\w*|ban(?:s|ned)?"
    r"|barred|exclude[sd]?|ineligible|unpaid|unavailable|unsupported|unencrypted"
    r"|disallow\w*|disabled?|exempt|optional|off[ -]limits)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:until|unless|without|(?:more|later|longer|less|fewer) than|exceed)\b", re.IGNORECASE)
_PLACEHOLDERS = {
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
_RATE_PLACEHOLDERS = {
    r".*ly|annual": "monthly",
    r"an? .*": "a month",
    r"(?:per|each|every|once|twice) .*|/.*": "every month",
}


_VERB = re.compile(
    r"(?<=\w) (?:is|are|was|were|has|have|must|may|can|cannot|will|should|do|does|gets?|needs?|owns?|runs?|uses?|costs?"
    r"|lasts?|takes?|gives?|goes|go|ends?|starts?|opens?|closes?|meets?|expires?|includes?|supports?|reports|approves"
    r"|receives?|pays?|covers|keeps|stores|lives|happens?|ships?|works?|requires?|launches|renews?|holds?|accepts?)\b"
)
_ANNOUNCEMENT = re.compile(
    r"^(?:(?:decision|constraint|rule|note|update|reminder|correction): "
    r"|(?:(?:we|the team)(?:'ve| have| has)? )?(?:decided|agreed|confirmed)(?: that |: |(?P<to> to )))",
    re.IGNORECASE,
)
_REASON = re.compile(r"(?<=.{20}),? because .*", re.IGNORECASE)
NAME_PREFIX = 6


@dataclass(frozen=True)
class ParsedSentence:
    """`words` are in order and in lower case, without values, negations and stop words. `names` are among them.

    `masked` is the sentence with a placeholder of the same kind in each value's place.
    """

    text: str
    values: tuple[Quantity, ...]
    names: frozenset[str]
    negated: bool
    words: tuple[str, ...]
    masked: str

    @cached_property
    def stems(self) -> list[str]:
        return stem_words(self.words)

    @cached_property
    def name_stems(self) -> set[str]:
        return set(stem_words(self.names))

    @cached_property
    def subject(self) -> set[str]:
        verb = _VERB.search(self.text)
        return set(parse_sentence(self.text[: verb.start()]).stems if verb else self.stems[:2])

    def words_missing_from(self, other: "ParsedSentence") -> list[str]:
        return [word for word, stem in zip(self.words, self.stems, strict=True) if stem not in other.stems]

    def names_missing_from(self, other: "ParsedSentence") -> set[str]:
        known = set(map(_shorten_name, other.stems))
        return {name for name in self.name_stems if _shorten_name(name) not in known}


@lru_cache(maxsize=4096)
def parse_sentence(sentence: str) -> ParsedSentence:
    text = " ".join(unicodedata.normalize("NFKC", sentence).replace("\u2019", "'").split())
    spans = find_quantities(text)
    rest = blank_out(text, spans)
    rest = _POSSESSIVE.sub("", _NEGATION.sub("~", rest))
    kept = [token for token in _WORD.finditer(rest) if _is_content_word(token)]
    return ParsedSentence(
        text=sentence,
        values=tuple(spans.values()),
        names=frozenset(token[0].lower() for token in kept if _is_name(token)),
        negated=_is_negated(text),
        words=tuple(token[0].lower() for token in kept),
        masked=_mask_values(text, spans),
    )


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def measure_coverage(claim: str, text: str) -> float:
    """The share of the claim's words, values aside, that the text has."""
    wanted = terms_of(" ".join(parse_sentence(claim).words)).keys()
    return len(wanted & terms_of(text).keys()) / max(len(wanted), 1)


def find_unmatched_values(one: ParsedSentence, other: ParsedSentence) -> list[Quantity]:
    """The values of `one` that `other` does not state."""
    return [value for value in one.values if not any(map(value.equals, other.values))]


def find_clashes(one: ParsedSentence, other: ParsedSentence) -> list[tuple[Quantity, Quantity]]:
    """Values of one kind on which the two differ, such as 30 days against two weeks."""
    pairs = ((a, b) for a in find_unmatched_values(one, other) for b in find_unmatched_values(other, one))
    return [(a, b) for a, b in pairs if a.kind == b.kind and not a.fits(b)]


def _mask_values(text: str, spans: dict[tuple[int, int], Quantity]) -> str:
    for (start, end), value in reversed(spans.items()):
        placeholder = _PLACEHOLDERS[value.kind]
        for form, rate in _RATE_PLACEHOLDERS.items():
            if value.kind == Kind.DURATION and re.fullmatch(form, text[start:end], re.IGNORECASE):
                placeholder = rate
                break
        text = text[:start] + placeholder + text[end:]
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


def _shorten_name(stem: str) -> str:
    """A long name counts by its start, so that PostgreSQL is Postgres."""
    return stem[:NAME_PREFIX] if stem.isalpha() else stem


def _is_negated(text: str) -> bool:
    """ "Not until approved" and "no more than five" set a condition, and deny nothing."""
    found = list(_NEGATION.finditer(text))
    return len(found) % 2 == 1 and not _CONDITION.search(text, found[-1].end())


def extract_claim(statement: str) -> str:
    """What a statement claims, without the words that only announce it or explain it."""
    claim = _REASON.sub(".", _ANNOUNCEMENT.sub(lambda found: "We " if found["to"] else "", statement))
    return claim[:1].upper() + claim[1:] or statement


def extract_claim_pair(one: str, other: str) -> list[str]:
    """Both claims, in a fixed order. A label that they share, such as "Action:", says nothing of how alike they are."""
    label, _, rest = one.partition(": ")
    if rest and other.startswith(f"{label}: "):
        one, other = rest, other.removeprefix(f"{label}: ")
    return sorted((extract_claim(one), extract_claim(other)))
