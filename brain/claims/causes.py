"""Causes and dependencies that a text states in so many words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brain.text.terms import terms_of
from connectors.text.prose import sentences

LONGEST_PHRASE = 200

_BE = r"(?:(?:was|were|is|are|has been|had been) )?"
_FORMS = [
    ("because_of", r"(?:because(?: of)?|due to|owing to) (?P<cause>[^,]+), (?P<effect>.+)"),
    ("because_of", r"the (?:root )?(?:cause of|reason for) (?P<effect>.+?) (?:was|is) (?:that )?(?P<cause>.+)"),
    (
        "because_of",
        rf"(?P<effect>.+?),? {_BE}(?:because(?: of)?|caused by|triggered by|due to|(?:as )?a result of|resulted from) "
        r"(?P<cause>.+)",
    ),
    (
        "because_of",
        r"(?P<cause>.+?),? (?:which |and that )?(?:caused|led to|resulted in|triggered) (?P<effect>.+)",
    ),
    (
        "because_of",
        r"(?P<cause>.+?)(?:,? so(?= (?:we|i|they)\b)|, so(?! that| far)|[,;] (?:and )?therefore) (?P<effect>.+)",
    ),
    ("depends_on", rf"(?P<effect>.+?) {_BE}(?:depends? on|relies on|rely on|blocked (?:by|on)) (?P<cause>.+)"),
]
_PATTERNS = [(kind, re.compile(form, re.IGNORECASE)) for kind, form in _FORMS]
_UNSTATED = re.compile(
    r"\?$|^(?:if|maybe|perhaps|suppose)\b|\b(?:might|may|could) (?:be|have)\b|\b(?:possibly|unclear|whether)\b"
    r"|(?:\bnot|n't|\bnever)(?: \w+)? (?:because|caused|cause|due to|triggered|a result|depend|rely|blocked)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class CausalStatement:
    kind: str
    """The kind of link that it makes in the graph."""
    effect: str
    cause: str
    sentence: str


def extract_causes(text: str) -> Iterator[CausalStatement]:
    """A question, a guess or a denial states nothing."""
    for sentence in sentences({0: text}):
        if not _UNSTATED.search(sentence.text) and (statement := _parse_cause(sentence.text)):
            yield statement


def _parse_cause(sentence: str) -> CausalStatement | None:
    for kind, pattern in _PATTERNS:
        if found := pattern.fullmatch(sentence):
            effect, cause = (found[side].strip(" .,;:!")[:LONGEST_PHRASE] for side in ("effect", "cause"))
            return CausalStatement(kind, effect, cause, sentence) if terms_of(effect) and terms_of(cause) else None
    return None
