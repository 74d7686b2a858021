"""What kind of knowledge a sentence holds, judged by its wording.

The first cue that matches gives the type, so order is precedence: a question or a supposition is never a decision, and
"not done" is a task before "done" can make it an outcome. A *plain* cue is so explicit that it needs no help from the
sieve. A sentence that matches no cue is no memory.
"""

import re
from dataclasses import dataclass

from brain.episodes.speech import ACTIONS, DONE, INJECTION, PROGRESS, UNFINISHED, phrases
from brain.memory.drafts import MemoryType

_WE_WILL = r"we(?:'ll| will| shall|(?:'re| are) (?:going to|gonna))"
_CHOOSE = (
    r"use|go (?:with|for)|stick (?:with|to)|switch|migrate|adopt|standardi[sz]e|move (?!on\b)\w+|drop|keep|ship|stay"
)
_DEADLINE = (
    r"(?:by|before|until|due) (?:next |this |the )?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|tonight|week"
    r"|month|end of|eod|q[1-4]|\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* \d)\w*"
)
_NUMBER = (
    r"\d[\d,.]*|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|(?:twen|thir|for|fif|six|seven|eigh)ty"
)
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
    Cue(MemoryType.QUESTION, re.compile(r"\?\W*$"), -1),
    _plain(MemoryType.TASK, r"^(?:todo|to do|action(?: item)?|follow-up|next step|open task|task)(?=:)|^todo|^\[ \]"),
    _plain(MemoryType.DECISION, r"^(?:final )?(?:decision|decided|agreed|resolved)(?=:)"),
    _plain(MemoryType.CONSTRAINT, r"^(?:constraint|rule|requirement|policy)(?=:)"),
    _hint(
        MemoryType.QUESTION,
        1,
        r"(?:not|n't|never)(?: yet| really)? (?:been )?(?:decided|agreed)|undecided|(?:to|must) decide|^(?:should|shall) (?:we|I)",
    ),
    _hint(
        MemoryType.HYPOTHESIS,
        0.3,
        r"^(?:if|what if|suppose|supposing|imagine|assuming|unless|maybe|perhaps|in theory|hypothetically|had we)",
        r"^(?:we|I|you) (?:could|might|may)|I (?:wonder|suspect)|my (?:guess|hypothesis)|(?:if|whether) we (?:\w+ )?"
        r"(?:decided?|agreed?|chose|go|went)",
    ),
    _hint(MemoryType.FACT, 1, r"we (?:considered|almost|nearly|thought about|talked about)"),
    _plain(
        MemoryType.DECISION,
        r"(?:we|I|team|board|committee|they|management|leadership)(?:'ve| have| has| had)?(?: all| also| finally| just)? "
        r"(?:decided|agreed (?:to|that|on)|chose|chosen|settled on|opted|ruled out)",
        r"(?:it was|it's been|it has been) (?:decided|agreed)|(?:the|our) decision (?:is|was)|^(?:decided|agreed) (?:to|on)",
        rf"^(?:let's|{_WE_WILL}|we won't|we will not)(?: not| just| also)? (?:{_CHOOSE})|^(?:go|stick) with",
        r"^we(?:'re| are)(?: not)? (?:going with|switching|sticking|migrating|adopting|dropping|moving (?!on\b)\w+)",
        r"^(?:use|switch to) .{2,60} instead",
    ),
    Cue(MemoryType.TASK, UNFINISHED, 3, is_plain=True),
    _plain(MemoryType.TASK, rf"(?:will|'ll|needs? to|has to|have to|should|to) \w+ .{{0,120}}{_DEADLINE}|remember to"),
    _plain(
        MemoryType.CONSTRAINT,
        r"(?:must|shall)(?! (?:have (?:been|\w+ed)|say|admit|we|I)\b)(?: not|n't)?|^(?:we )?(?:never|always) (?!mind)\w+(?<!ed)",
        r"(?:cannot|can't|may not|should not|shouldn't) (?:exceed|go (?:over|above|below)|leave|be (?:stored|shared|more than))",
        r"(?:is|are) (?:not allowed|forbidden|prohibited|not permitted|mandatory)|^do not \w+|should never",
    ),
    _plain(MemoryType.TASK, rf"^(?:we|someone|somebody) needs? to (?:{ACTIONS}|rotate|renew|send|finish|backfill)"),
    _hint(
        MemoryType.CORRECTION, 2.5, r"^correction|I was wrong|I misspoke|(?:that|this) (?:was|is) (?:wrong|incorrect)"
    ),
    _hint(MemoryType.INCIDENT, 2.5, r"outage|went down|was down|root cause|caused by|crashed|data was lost"),
    _hint(
        MemoryType.INCIDENT,
        2.2,
        r"(?:failed|fails|broke|timed out|rejects|rejected|rejecting) (?:\S+ ){0,8}(?:because|with|due to|when|since)",
        r"(?:error|failure|bug|regression|problem) (?:is|was|comes from|came from)|(?:got|get|hit|getting) (?:this|an?) error",
    ),
    Cue(MemoryType.OUTCOME, DONE, 2),
    _hint(MemoryType.PREFERENCE, 2, r"(?:I|we|users?|customers?|people|they)(?:'d| would)? (?:prefers?|rather)"),
    _hint(MemoryType.GOAL, 2, r"(?:goal|aim|objective|target) (?:is|was) (?:to|for)|(?:aim|aiming) (?:to|for|at)"),
    _hint(
        MemoryType.RISK, 1.8, r"risks?|risky|danger\w*|data.loss|regress(?:es|ion)|vulnerable|could (?:break|fail|lose)"
    ),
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
        rf"I(?:'ll| will|'m going to) (?:{ACTIONS}|\w+ (?:at|it|the|all|a))|I'm (?:adding|implementing|sticking|keeping|using)",
        r"(?:fix|solution|approach|plan) is|(?:is|'s) (?:intentional|deliberate)",
    ),
    _hint(
        MemoryType.CONSTRAINT,
        1.6,
        r"(?:has|have|needs?|got|supposed) to|at (?:most|least)|no more than|limit(?:ed)? (?:is|of|to)|cap(?:s|ped)|requires?",
        r"we (?:can't|cannot|need|don't need)|requirements?",
    ),
    _hint(
        MemoryType.PROCEDURE,
        1.2,
        r"^to \w+ [^,]{3,80}, (?:run|use|set|open|call)|the (?:steps|process|workaround) (?:is|are)",
    ),
    _hint(
        MemoryType.PREFERENCE,
        1.2,
        r"should(?:n't)?|(?:I|we|users?|customers?|people|they)(?: don't| do not)? (?:want|wanna)",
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
)


def cue_of(sentence: str) -> Cue | None:
    if INJECTION.search(sentence):
        return None
    cue = next((cue for cue in CUES if cue.pattern.search(sentence)), None)
    is_chatter = PROGRESS.search(sentence) and not (cue and cue.is_plain)
    return None if is_chatter else cue


def reason_in(statement: str) -> str | None:
    found = REASON.search(statement)
    return found[1].rstrip(".") if found else None
