"""What kind of knowledge a sentence holds, judged by its wording.

The first cue that matches gives the type, so order is precedence: a question or a supposition is never a decision, and
"not done" is a task before "done" can make it an outcome. A *plain* cue is so explicit that it needs no help from the
sieve. A sentence that matches no cue is no memory.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from brain.claims.injection import has_injection
from brain.claims.patterns import phrases
from brain.episodes.speech import ACTIONS, DONE, PLANNED, PROGRESS, UNFINISHED
from brain.memory.drafts import MemoryType
from connectors.text.dates import CAPITALIZED_MONTH

MAX_SENTENCE_CHARS = 800

_QUALIFIED = re.compile(
    r"\b(?:if|whether) (?:\S+ ){1,3}(?:still|must|is not)|\([^)]*\bmust\b|\blikely\b|\bI (?:think|suppose|guess)\b"
)
_WE_WILL = r"we(?:'ll| will| shall|(?:'re| are) (?:going to|gonna))"
_CHOOSE = (
    r"use|go with|go for(?! (?:a |the )?(?:walk|run|lunch|coffee|drink))|stick (?:with|to)|switch|migrate|adopt"
    r"|standardi[sz]e|move(?! on\b)|drop|keep(?! \w+ing| in touch| (?:it )?up)|ship|stay (?:on|with)"
)
_CHORES = r"own|handle|follow up|write|draft|send|prepare|investigate|migrate|finish|rotate|renew|backfill"
_DEADLINE = (
    r"(?:by|before|until|due) (?:next |this |the )?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|tonight|week"
    r"|month|end of|eod|q[1-4]"
    rf"|\d+(?:st|nd|rd|th| ?[ap]m|-\d|:\d| {CAPITALIZED_MONTH})|{CAPITALIZED_MONTH})\w*"
)
_NUMBER = (
    r"\d[\d,.]*|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|(?:twen|thir|for|fif|six|seven|eigh)ty"
)
_TASK_LABEL = r"^(?:todo|to do|action(?: item)?|follow-up|next step|open task|task)(?=:)"
_DECISION_LABEL = r"^(?:final )?(?:decision|decided|agreed|resolved)(?=:)"
_CONSTRAINT_LABEL = r"^(?:constraint|rule|requirement)(?=:)"
LABELLED = phrases(_TASK_LABEL, _DECISION_LABEL, _CONSTRAINT_LABEL)
CODE_NAME = re.compile(
    r"\b[a-z]+[A-Z]\w+|\b[A-Z][a-z]+[A-Z]\w+|\w_\w|[a-z]{2}[./][a-z]{2}|(?<!\w)--[a-z]|#\d|\b[A-Z]{3,}\b"
)
REASON = re.compile(
    r"\b(?:because(?: of)?|since(?! \d| then| last)|so that|due to|owing to|in order to|'cause)\s+(.{8,})"
)


@dataclass(frozen=True, slots=True)
class Cue:
    type: MemoryType
    pattern: re.Pattern[str]
    weight: float
    """How much the wording alone says for keeping the sentence."""
    is_plain: bool = False


def _plain(kind: MemoryType, *alternatives: str) -> Cue:
    return Cue(kind, phrases(*alternatives), 3, is_plain=True)


def _hint(kind: MemoryType, weight: float, *alternatives: str) -> Cue:
    return Cue(kind, phrases(*alternatives), weight)


CUES = (
    _plain(MemoryType.QUESTION, r"^open question(?=:)"),
    Cue(MemoryType.QUESTION, re.compile(r"^(?![Ll]et's [^,]+\?$).*\?\W*$"), -1),
    _plain(MemoryType.TASK, _TASK_LABEL, r"^todo|^\[ \]"),
    _plain(MemoryType.DECISION, _DECISION_LABEL),
    _plain(MemoryType.CONSTRAINT, _CONSTRAINT_LABEL),
    _hint(
        MemoryType.QUESTION,
        1,
        r"(?:not|\w+n't|never)(?: yet| really)? (?:been )?(?:decided|agreed)|undecided|(?:to|must) decide"
        r"|^(?:should|shall) (?:we|I)",
    ),
    _hint(
        MemoryType.HYPOTHESIS,
        0.3,
        r"(?:^|(?<=: ))(?:if|once|consider|what if|suppose|supposing|imagine|assuming|unless|maybe|perhaps"
        r"|in theory|hypothetically|had we)",
        r"^(?:we|I|you) (?:could|might|may)|I (?:wonder|suspect)|my (?:guess|hypothesis)|(?:if|whether) we (?:\w+ )?"
        r"(?:decided?|agreed?|chose|go|went)",
    ),
    _hint(MemoryType.FACT, 1, r"we (?:considered|almost|nearly|thought about|talked about)"),
    _plain(
        MemoryType.DECISION,
        r"(?:we|I|team|board|committee|they|management|leadership)(?:'ve| have| has| had)?"
        r"(?: all| also| finally| just)? "
        r"(?:decided|agreed (?:to|that|on)|chose|chosen|settled on|opted|ruled out)",
        r"(?:it was|it's been|it has been) (?:decided|agreed)|(?:the|our) decision (?:is|was)",
        r"^(?:decided|agreed) (?:to|on)",
        rf"^(?:let's|{_WE_WILL}|we won't|we will not)(?: not| just| also)? (?:{_CHOOSE})|^(?:go|stick) with",
        r"^we(?:'re| are)(?: not)? (?:going with|switching|sticking|migrating|adopting|dropping|moving(?! on\b))",
        r"^(?:use|switch to)(?= .{2,60} instead)",
    ),
    Cue(MemoryType.TASK, UNFINISHED, 3, is_plain=True),
    _plain(MemoryType.TASK, rf"(?:will|\w+'ll|needs? to|ha(?:s|ve) to|should|^\w+ to)(?= .{{3,120}} {_DEADLINE})"),
    _plain(MemoryType.TASK, r"^(?:remember|don't forget) to"),
    _plain(
        MemoryType.CONSTRAINT,
        r"(?<!\ba )(?<!\bI )must"
        r"(?!-| (?:have (?:been|\w+ed)|say|admit|be (?:something|so|nice|hard|tough|amazing|exciting))\b)"
        r"(?: not|n't)?",
        r"^(?:we )?(?:never|always) (?!mind|thought|been|knew|had|seen|heard)\w+(?<!ed)(?<!ing)(?<![^s]s)",
        r"(?:cannot|can't|may not|should not|shouldn't) "
        r"(?:exceed|go (?:over|above|below)|leave|be (?:stored|shared|more than))",
        r"(?:is|are) (?:not allowed|forbidden|prohibited|not permitted|mandatory)|^do not \w+|should never",
        r"^we (?:cannot|can't) (?:store|share|ship|deploy|change|break|spend)",
    ),
    _plain(MemoryType.TASK, rf"^(?:we|someone|somebody) needs? to (?:{ACTIONS}|{_CHORES})"),
    _plain(MemoryType.TASK, rf"^(?!(?:it|this|that|you|they) )(?-i:[A-Z][a-z]+) (?:will|is going to) (?:{_CHORES})"),
    _hint(
        MemoryType.CORRECTION, 2.5, r"^correction|I was wrong|I misspoke|(?:that|this) (?:was|is) (?:wrong|incorrect)"
    ),
    _hint(
        MemoryType.INCIDENT,
        2.5,
        r"outage|went down|was down|root cause(?= is| was|:| as)|caused by|crashed|data was lost",
    ),
    _hint(
        MemoryType.INCIDENT,
        2.2,
        r"(?<!that )(?<!be )(?:failed|fails|broke|timed out|rejects|rejected|is blocked) "
        r"(?:\S+ ){0,8}(?:because|with|due to|when|since|by)",
        r"(?:error|failure|bug|regression|problem) (?:is|was|comes from|came from)|(?<!as )(?:this|an?) error(?=:)",
    ),
    Cue(MemoryType.OUTCOME, DONE, 2.2),
    _hint(MemoryType.OUTCOME, 2.2, r"now (?:\w{3,}s|has|have)"),
    _hint(MemoryType.PREFERENCE, 2, r"(?:I|we|users?|customers?|people|they)(?:'d| would)? (?:prefers?|rather)"),
    _hint(MemoryType.GOAL, 2, r"(?:goal|aim|objective|target) (?:is|was) (?:to|for)|(?:aim|aiming) (?:to|for|at)"),
    _hint(MemoryType.RISK, 1.8, r"risks?|risky|danger\w*|data loss|regresses|vulnerable|could (?:break|fail|lose)"),
    _hint(
        MemoryType.TASK,
        1.8,
        r"you(?:'ll| will|(?:'re| are) (?:going to|gonna)) (?:be )?(?:work|look|do|think|mak|design|prepar)\w*",
        r"(?:will|gonna|going to) (?:be )?work(?:ing)? (?:on|together)|follow-up (?:ticket|issue|task)|as a follow-up",
    ),
    _hint(
        MemoryType.DECISION,
        2,
        rf"{_WE_WILL}|we won't|we(?:'re| are) not (?:going to|gonna)|^let's|we should (?:{_CHOOSE})|decided",
        rf"I(?:'ll| will|'m going to) (?:{ACTIONS}|\w+ (?:at|it|the|all|a))",
        r"I'm (?:adding|implementing|sticking|keeping|using)",
        r"(?:fix|solution|approach|plan) is|(?:is|'s) (?:intentional|deliberate)",
    ),
    _hint(
        MemoryType.CONSTRAINT,
        1.6,
        r"(?:has|have|needs?|got|supposed) to|at (?:most|least)|no more than|limit(?:ed)? (?:is|of|to)",
        r"caps|capped|requires?|we (?:can't|cannot|need|don't need)|requirements?",
    ),
    _hint(
        MemoryType.PROCEDURE,
        1.2,
        r"^to \w+ [^,]{3,80}, (?:run|use|set|open|call)|the (?:steps|process|workaround) (?:is|are)",
    ),
    _hint(
        MemoryType.PREFERENCE,
        1.2,
        r"should(?:n't)?(?! be \w+ed by)|(?:I|we|users?|customers?|people|they)(?: don't| do not)? (?:want|wanna)",
    ),
    _hint(
        MemoryType.METRIC,
        1.4,
        rf"(?:{_NUMBER}) ?(?:%|percent|per cent|ms|[kmgt]b|euros?|dollars?|million)|[$€£]\d[\d,.]*",
    ),
    _hint(
        MemoryType.HYPOTHESIS,
        0.6,
        r"likely|probably|maybe|we (?:could|can|might)|I (?:think|guess|suggest)|(?:it|that)(?: would|'d) be",
    ),
    Cue(MemoryType.FACT, re.compile(rf"{CODE_NAME.pattern}|\d"), 1.2),
    _hint(
        MemoryType.FACT,
        1,
        r"because|only|instead of|rather than|owns?|owned by|responsible for|depends? on|defaults?|will|gonna|going to",
        r"tests?|servers?|client|limits?|config\w*|repo\w*|branch\w*|database|costs?|prices?|budget|deadline|releases?",
        r"design\w*|features?|products?|customers?|users?|contracts?|policy|we(?:'ve| have| use| had)",
    ),
    _hint(
        MemoryType.FACT, 0, r"we|our|is|are|it's|that's|there's|can|could|would|have|has|got|lives|want|use|put|maybe"
    ),
)


@lru_cache(maxsize=4096)  # a sentence is looked up to score it, and again to word it
def cue_of(sentence: str) -> Cue | None:
    if len(sentence) > MAX_SENTENCE_CHARS or has_injection(sentence):
        return None
    cue = next((cue for cue in CUES if _applies(cue, sentence)), None)
    if cue and cue.is_plain and cue.type is not MemoryType.DECISION and _is_qualified(sentence):
        cue = replace(cue, weight=1.6, is_plain=False)
    is_chatter = PROGRESS.search(sentence) and not (cue and cue.is_plain)
    return None if is_chatter else cue


def _applies(cue: Cue, sentence: str) -> bool:
    """What "is done" after an "I'll" or a "when" has not happened."""
    found = cue.pattern.search(sentence)
    return found is not None and not (cue.type is MemoryType.OUTCOME and PLANNED.search(sentence[: found.start()]))


def _is_qualified(sentence: str) -> bool:
    """A "must" in an aside, or a "still fails" after an "if", states nothing plainly."""
    return not LABELLED.match(sentence) and (len(sentence) > 220 or bool(_QUALIFIED.search(sentence)))


def reason_in(statement: str) -> str | None:
    found = REASON.search(statement)
    return found[1].rstrip(".") if found else None
