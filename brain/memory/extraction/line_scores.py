"""How likely each line of a document is to be worth keeping, and as what.

The heads weigh a line's words and its place. They use no embedding, which would cost far more and adds little.
`benchmarks/documents` trains and measures them.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from brain.claims.patterns import phrases
from brain.inference.head import Example, Head
from brain.memory.drafts import MemoryType
from brain.memory.extraction.candidates import DANGLING
from brain.memory.extraction.cues import cue_of
from brain.memory.extraction.features import WORD
from brain.memory.extraction.outline import Line
from brain.memory.extraction.sections import Section
from brain.text.words import stem_words

HEADS = Path(__file__).with_name("document-heads.json")

Features = dict[str, float]

_GENRES = {
    "postmortem": ({Section.TIMELINE, Section.CAUSE}, phrases(r"post-?mortem|outage|incident (?:report|review)|RCA")),
    "record": ({Section.CONSEQUENCES, Section.DECISION}, phrases(r"ADR\W?\d+|decision record")),
    "minutes": ({Section.PEOPLE}, phrases(r"meeting|minutes|sync|(?<!on.)call|retro\w*")),
}
_OBLIGES = phrases(r"must|should|shall|may|required?|eligible|entitled|allowed|approv\w+|up to|at least|within")
_POLICY = phrases(r"polic(?:y|ies)|rules|standard|code of conduct")
_PAST = phrases(r"was|were|had|(?:1[5-9]|20)\d\d")
_CAUSAL = phrases(r"caus\w+|due to|because|result(?:ed|ing)|led to|bug")
ASSIGNS = re.compile(
    r"(?:^|[:,;] |\band )(?!(?:It|This|That|There|The|You|They|In|How|Due|Need|Want|Nothing|Remember)\b)"
    r"(?:@?[A-Z][\w.]*|@\w+)(?: [A-Z]\w*)?"
    r"(?:'ll| will| to| is (?:going )?to| (?:volunteered|offered|agreed|plans) to) (?!(?:the|an?|y?our)\b)[a-z]"
)
_AMOUNT = re.compile(r"[$€£]\d|\d ?%|\w[ -](?:\w+ )?(?:minutes|hours|days|weeks|months|years)\b")
_REMARK = re.compile(r"@?[A-Z]\w+(?: [A-Z]\w*)?(?:[,:]| -) ")
_SETTLES = phrases(
    r"approved|agreed?|resolved|decided?|decision|consensus|voted|accepted|passed|carried|no objections?"
)
_STEP = re.compile(r"(?:Click|Select|Navigate|Go|Open|Enter|Choose|Refer|See|Check|Verify|Follow|Log|Sign|Once)\b")
_HEDGES = phrases(r"would|could|might|maybe|perhaps|probably|possibly|seems?|thinks?|thought|suggest\w*|propos\w+")


class Heads(BaseModel, frozen=True):
    keep: Head
    types: dict[MemoryType, Head]


@dataclass(frozen=True, slots=True)
class Scored:
    line: Line
    score: float
    type: MemoryType


@cache
def load_heads() -> Heads:
    return Heads.model_validate_json(HEADS.read_bytes())


def score_lines(lines: Sequence[Line], title: str, heads: Heads) -> Iterator[Scored]:
    for line, example in zip(lines, build_examples(lines, title), strict=True):
        odds = {kind: head.probability(example) for kind, head in heads.types.items()}
        yield Scored(line, heads.keep.probability(example), max(odds, key=odds.__getitem__))


def build_examples(lines: Sequence[Line], title: str) -> Iterator[Example]:
    """A sentence means one thing in a policy and another in minutes, so its wording is also crossed with the genre."""
    genres = read_genres(lines, title)
    opened = set()
    for line in lines:
        wording = _describe_wording(line) | {f"section:{line.section}": 1}
        features = genres | wording | _list_words(line) | {f"opens:{line.section}": line.headings not in opened}
        for genre, share in genres.items():
            features |= {f"{genre}:{name}": value * share for name, value in wording.items()}
        opened.add(line.headings)
        yield Example(np.zeros(0, np.float32), features)


def read_genres(lines: Sequence[Line], title: str) -> Features:
    """How far the document looks like minutes, a postmortem, a decision record or a policy."""
    sections = {line.section for line in lines}
    genres = {genre: 1.0 for genre, (signs, name) in _GENRES.items() if signs & sections or name.search(title)}
    if Section.TIMELINE in sections:  # the review of an incident lists its attendees too
        genres.pop("minutes", None)
    obliging = sum(bool(_OBLIGES.search(line.text)) for line in lines) / (len(lines) + 3)
    return genres or {"policy": min(2 * obliging + 0.3 * bool(_POLICY.search(title)), 1), "other": 1}


def _describe_wording(line: Line) -> Features:
    text, cue = line.text, cue_of(line.text)
    length = text.count(" ") + 1
    return {
        f"cue:{cue and cue.type}": 1,
        "is_plain": bool(cue and cue.is_plain),
        "obliges": bool(_OBLIGES.search(text)),
        "length": math.log(min(length, 30) / 10),
        "is_short": length < 4,
        "has_number": bool(re.search(r"\s\W?\d", text)),
        "has_amount": bool(_AMOUNT.search(text)),
        "is_remark": bool(_REMARK.match(text)) and line.section is None,
        "is_sentence": text.endswith("."),
        "exclaims": text.endswith("!"),
        "introduces": text.endswith(":"),
        "leans": bool(DANGLING.match(text)),
        "follows": bool(line.previous),
        "is_item": line.depth > 0,
        "is_nested": bool(line.leads),
        "is_row": line.is_row,
        "is_step": bool(_STEP.match(text)),
        "is_you": bool(re.search(r"\b(?:[Yy]our?|[Pp]lease)\b", text)),
        "states_cause": bool(_CAUSAL.search(text)),
        "assigns": bool(ASSIGNS.search(text)),
        "settles": bool(_SETTLES.search(text)),
        "is_past": bool(_PAST.search(text)),
        "hedges": bool(_HEDGES.search(text)),
    }


def _list_words(line: Line) -> Features:
    words = _stem(line.text)
    terms = {*words, *(f"{one} {other}" for one, other in pairwise(["^", *words]))}
    above = {f"above {word}" for word in _stem(" ".join([*line.headings[-1:], *line.leads[-1:]]))}
    weights = dict.fromkeys(sorted(terms), (len(terms) + 5) ** -0.25) | dict.fromkeys(sorted(above), 0.3)
    return {WORD + term: weight for term, weight in weights.items()}


def _stem(text: str) -> list[str]:
    return stem_words(re.findall(r"[a-z']+|0", re.sub(r"\d[\d,.:]*", "0", text.lower())))
