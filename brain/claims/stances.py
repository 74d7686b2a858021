"""The side that a premise takes on a claim.

1. It *supports* the claim if it states each of the claim's values, and the model finds that it entails the claim and
   each of the claim's parts.
2. It *contradicts* the claim if it gives another value for the same thing. That is so if it would support the claim,
   had it the claim's value in that place. A number that is merely near the subject does not pass this test.
3. Otherwise it contradicts the claim if the model says so.

The model is surer than it should be. So each reading is weighed by a small head, which also sees whether the premise
only proposes something and, for a denial, whether it lacks a name that the claim has. A side is taken only if the
head's probability reaches the margin. `benchmarks/claims/fit.py` fits the heads.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from brain import inference
from brain.claims.arithmetic import Value, find_unstated, restate_values, swap_values
from brain.claims.parsing import measure_coverage, parse_sentence
from brain.claims.patterns import phrases
from brain.claims.relations import Relation, compare_statements, relate
from brain.claims.roles import is_cause_reversed, is_transposed
from brain.claims.statements import Premise, Role, Stance, Statement
from brain.inference.head import ENCODER, Example, Head, load_head
from brain.settings import ENGLISH, ENGLISH_JUDGE, settings
from brain.text.languages import detect_language
from connectors.text.quantities import Kind

HEADS = {stance: Path(__file__).with_name(f"{stance}.json") for stance in Stance}
MARGIN = 0.6
WORTH_WEIGHING = 0.25  # below this probability from the model, no head reaches the margin
LIKELY = 0.6
MOST_SWAPS, MOST_PARTS = 2, 3
SHORTEST_PART = 3
SPECIFIC = 7  # a claim with so many words can mean only one thing

_JOINT = re.compile(r",? (?:and|but|while|whereas) |; ")
_PROPOSAL = phrases(
    r"would|could|might|let's|propos(?:e[sd]?|ing|als?)|suggest\w*|consider(?:s|ing)|discuss(?:es|ed|ing)?|options?|ideas?"
    r"|(?:plan|want|hope|intend|aim|tr[yi])\w* to|(?:ask|request)\w* for|alternatives?"
    r"|action items?|next steps?|follow[- ]ups?|to-?do"
)
_OBLIGATION = phrases(r"should|(?-i:may)|needs? to")
_RULE = phrases(
    r"should|must|may|can|cannot|will|(?:is|are|has|have) to|(?:expect|requir|recommend|ask|need|allow|permit)\w*"
    r"|decid\w*|agreed|entitled|eligible"
)
_PAST = phrases(r"was|were|had|did|ran|\w\w+[^e\W]ed")
_PRESENT = phrases(r"is|are|has|have|will|must|may|can|should|now")
_ENDED = phrases(r"previously|formerly|originally|historically|in the past|until|(?:we|they|it) used to")
_SUGGESTION = "This is only a suggestion."


@dataclass(frozen=True, slots=True)
class Reading:
    """One way in which a premise may take a side. `head` names the head that weighs `features`."""

    stance: Stance
    head: Stance
    features: dict[str, float]
    reason: str
    is_arithmetic: bool = False

    def weigh(self, heads: Mapping[Stance, Head]) -> float:
        return heads[self.head].probability(Example(np.zeros(0, np.float32), self.features))


@dataclass(frozen=True, slots=True)
class Assessment:
    """`doubt` says why the premise takes no side, in case none of its readings reaches the margin."""

    premise: Premise
    readings: list[Reading]
    doubt: str

    def decide(self, heads: Mapping[Stance, Head] | None = None, margin: float = MARGIN) -> Reading | None:
        heads = heads or load_heads()
        return next((reading for reading in self.readings if reading.weigh(heads) >= margin), None)


def load_heads() -> dict[Stance, Head]:
    return {stance: load_head(path, encoder=ENCODER) for stance, path in HEADS.items()}


def is_supported(sentence: str, quote: str) -> bool:
    """Whether the quote bears out the whole sentence, by the test that `verify` uses."""
    statement = Statement(quote)
    reading = assess(sentence, Premise(statement, (statement,))).decide()
    return reading is not None and reading.stance == Stance.SUPPORTS


def assess(claim: str, premise: Premise) -> Assessment:
    if not _is_readable(claim, premise.focus.text):
        return Assessment(premise, [], "The local judge reads only English, so read the closest evidence yourself.")
    unstated = find_unstated(claim, premise.text)
    lacking = [value for value in unstated if value.is_definite]
    if lacking:
        readings = list(_read_other_values(claim, premise, lacking))
        return Assessment(premise, readings, f'The closest evidence does not give "{lacking[0].written}" for this.')
    support, doubt = _read_support(claim, premise)
    found = [support, *_read_other_values(claim, premise, unstated), _read_denial(claim, premise)]
    return Assessment(premise, [reading for reading in found if reading], doubt)


def split_claim(claim: str) -> list[str]:
    """Its clauses. A short piece, such as the end of "storage and bandwidth", stays with the one before it."""
    parts, start = [], 0
    for joint in _JOINT.finditer(claim):
        following = _JOINT.split(claim[joint.end() :])[0]
        if min(len(claim[start : joint.start()].split()), len(following.split())) >= SHORTEST_PART:
            parts.append(claim[start : joint.start()])
            start = joint.end()
    return [*parts[: MOST_PARTS - 1], " and ".join([*parts[MOST_PARTS - 1 :], claim[start:]])]


def _is_readable(claim: str, evidence: str) -> bool:
    """In another language the default model would miss a "not", so there it gets only the claim's very words."""
    if settings().judge != ENGLISH_JUDGE or parse_sentence(claim).masked == parse_sentence(evidence).masked:
        return True
    return detect_language(claim) == detect_language(evidence) == ENGLISH


def _read_support(claim: str, premise: Premise) -> tuple[Reading | None, str]:
    """The reading, and what speaks most against it."""
    text, focus = restate_values(claim, premise.text), premise.focus.text
    parts = sorted(split_claim(claim), key=lambda part: measure_coverage(part, text))
    if _judge(text, claim).entailment < WORTH_WEIGHING:
        return None, _doubt_part(parts[0], claim)
    if is_cause_reversed(claim, focus) or is_transposed(claim, focus):
        return None, "The closest evidence has the same things the other way round."
    needed = [premise.focus, *(_find_closest(part, premise) for part in parts if part != claim)]
    if not _is_past(claim) and (premise.is_overtaken or any(_is_over(statement.text) for statement in needed)):
        return None, "The closest evidence says that it was so, and not that it still is."
    if unproven := next((part for part in parts if _judge(text, part).entailment < WORTH_WEIGHING), None):
        return None, _doubt_part(unproven, claim)
    weakest = min([claim, *parts], key=lambda part: _judge(text, part).entailment)
    is_unrealized = any(_is_unrealized(claim, statement) for statement in needed)
    features = {"entailment": _logit(_judge(text, weakest).entailment), "unrealized": is_unrealized}
    reading = Reading(Stance.SUPPORTS, Stance.SUPPORTS, features, "The evidence states it.")
    if is_unrealized:
        return reading, "The closest evidence proposes or discusses it, and does not say that it is so."
    return reading, _doubt_part(weakest, claim)


def _find_closest(part: str, premise: Premise) -> Statement:
    return max((premise.focus, *premise.additions), key=lambda statement: measure_coverage(part, statement.text))


def _doubt_part(part: str, claim: str) -> str:
    if part == claim:
        return "The closest evidence does not clearly state it or deny it."
    return f'The closest evidence does not clearly state this part: "{part.rstrip(".")}".'


def _read_other_values(claim: str, premise: Premise, unstated: list[Value]) -> Iterator[Reading]:
    """Only one value may differ. With two, the evidence is as likely to be about something else."""
    if len(unstated) != 1:
        return
    [value] = unstated
    reason = f'The evidence gives another value than "{value.written}".'
    for swapped in list(_swap_premises(claim, value, premise))[:MOST_SWAPS]:
        if not parse_sentence(claim).negated:
            support, _ = _read_support(claim, swapped)
            if support and _is_same_measure(claim, value, premise):
                yield Reading(Stance.CONTRADICTS, support.head, support.features, reason, is_arithmetic=True)
        # A cell has one value, so it rules out every other. A sentence need not.
        elif premise.focus.cell and (denial := _read_denial(claim, swapped)):
            yield Reading(Stance.SUPPORTS, denial.head, denial.features, reason, is_arithmetic=True)


def _is_same_measure(claim: str, value: Value, premise: Premise) -> bool:
    """A date or a bare number fits in almost anywhere, so for those the model must also see the contradiction."""
    if premise.focus.cell or not (value.is_bare or value.quantity.kind == Kind.DATE):
        return True
    return _judge(restate_values(claim, premise.text), claim).contradiction >= LIKELY


def _swap_premises(claim: str, value: Value, premise: Premise) -> Iterator[Premise]:
    """A value in a further sentence is as likely to be of something else, but one in the same row is not."""
    for statement in (premise.focus, *(premise.additions if premise.focus.cell else ())):
        # A cell's labels say which value it is, so they stay as they are.
        labels, is_, stated = statement.text.rpartition(" is ") if statement.cell else ("", "", statement.text)
        for text in swap_values(claim, value, stated):
            swapped = replace(statement, text=labels + is_ + text)
            statements = tuple(swapped if other == statement else other for other in premise.statements)
            yield replace(premise, statements=statements)


def _read_denial(claim: str, premise: Premise) -> Reading | None:
    contradiction = _judge(restate_values(claim, premise.text), claim).contradiction
    if contradiction < LIKELY or _can_both_hold(claim, premise.focus.text):
        return None
    focus = premise.focus.under_heading
    claimed, stated = (_logit(_judge(text, _SUGGESTION).contradiction) for text in (claim, focus))
    features = {
        "contradiction": _logit(contradiction),
        "lacks_name": bool(parse_sentence(claim).names_missing_from(parse_sentence(premise.text))),
        "unrealized": _is_unrealized(claim, premise.focus),
        "less_firm": max(claimed - stated, 0),
        "length": len(claim.split()) / 10 - 1,  # the more that a claim says, the likelier that some of it seems denied
    }
    return Reading(Stance.CONTRADICTS, Stance.CONTRADICTS, features, "The evidence denies it.")


def _can_both_hold(claim: str, evidence: str) -> bool:
    """That Ana owns billing does not deny that she owns search. Short, parallel sentences get the test for memories."""
    if len(parse_sentence(claim).words) >= SPECIFIC or measure_coverage(claim, evidence) == 1:
        return False
    pair = compare_statements(claim, evidence)
    return bool(pair.swaps) and not pair.signs_differ and relate(claim, evidence) != Relation.CONFLICT


def _is_unrealized(claim: str, evidence: Statement) -> bool:
    """Whether the evidence is worded or placed as a proposal or a duty, and the claim is not."""
    if _PROPOSAL.search(claim):
        return False
    is_duty = evidence.role is Role.PLAN or _OBLIGATION.search(evidence.under_heading)
    return bool(_PROPOSAL.search(evidence.under_heading) or (is_duty and not _RULE.search(claim)))


def _is_past(text: str) -> bool:
    return bool(_PAST.search(text)) and not _PRESENT.search(text)


def _is_over(evidence: str) -> bool:
    """In the past tense, "until March" ends a state. In the present, it only sets a limit."""
    return _is_past(evidence) and bool(_ENDED.search(evidence))


@lru_cache(maxsize=1024)
def _judge(premise: str, hypothesis: str) -> "inference.Judgement":
    return inference.judge().judge(premise, hypothesis)


def _logit(probability: float) -> float:
    """Scaled to run from about -2 to 2, like the other features."""
    bounded = min(max(probability, 0.002), 0.998)
    return math.log(bounded / (1 - bounded)) / 3
