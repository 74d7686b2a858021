"""Causes and dependencies that a text states in so many words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brain.episodes.prose import sentences
from brain.graph.views import LinkKind
from brain.index.terms import terms_of

LONGEST_PHRASE = 200
SHARED_TERMS = 0.6

_BE = r"(?:(?:was|were|is|are|has been|had been) )?"
_FORMS = [
    (LinkKind.BECAUSE_OF, r"(?:because(?: of)?|due to|owing to) (?P<cause>[^,]+), (?P<effect>.+)"),
    (LinkKind.BECAUSE_OF, r"the (?:root )?(?:cause of|reason for) (?P<effect>.+?) (?:was|is) (?:that )?(?P<cause>.+)"),
    (
        LinkKind.BECAUSE_OF,
        rf"(?P<effect>.+?),? {_BE}(?:because(?: of)?|caused by|triggered by|due to|(?:as )?a result of|resulted from) "
        r"(?P<cause>.+)",
    ),
    (
        LinkKind.BECAUSE_OF,
        r"(?P<cause>.+?),? (?:which |and that )?(?:caused|led to|resulted in|triggered) (?P<effect>.+)",
    ),
    (
        LinkKind.BECAUSE_OF,
        r"(?P<cause>.+?)(?:,? so(?= (?:we|i|they)\b)|, so(?! that| far)|[,;] (?:and )?therefore) (?P<effect>.+)",
    ),
    (LinkKind.DEPENDS_ON, rf"(?P<effect>.+?) {_BE}(?:depends? on|relies on|rely on|blocked (?:by|on)) (?P<cause>.+)"),
]
_PATTERNS = [(kind, re.compile(form, re.IGNORECASE)) for kind, form in _FORMS]
_UNSTATED = re.compile(
    r"\?$|^(?:if|maybe|perhaps|suppose)\b|\b(?:might|may|could) (?:be|have)\b|\b(?:possibly|unclear|whether)\b"
    r"|(?:\bnot|n't|\bnever)(?: \w+)? (?:because|caused|cause|due to|triggered|a result|depend|rely|blocked)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Stated:
    kind: LinkKind
    effect: str
    cause: str
    sentence: str


def stated_in(text: str) -> Iterator[Stated]:
    """A question, a guess or a denial states nothing."""
    for sentence in (each.text for each in sentences({0: text}) if not _UNSTATED.search(each.text)):
        kind, found = next(((k, m) for k, form in _PATTERNS if (m := form.fullmatch(sentence))), (None, None))
        if kind and found:
            effect, cause = (found[side].strip(" .,;:!")[:LONGEST_PHRASE] for side in ("effect", "cause"))
            if terms_of(effect) and terms_of(cause):
                yield Stated(kind, effect, cause, sentence)


def is_about(phrase: str, other: str) -> bool:
    """Whether two phrases name the same happening: most of the shorter one's words, and two at least, are in both."""
    ours, theirs = sorted((set(terms_of(phrase)), set(terms_of(other))), key=len)
    shared = len(ours & theirs)
    return shared >= max(SHARED_TERMS * len(ours), 1 if len(theirs) <= 2 and len(ours) == 1 else 2)
