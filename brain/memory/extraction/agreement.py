"""Decisions that take two messages: a proposal, and the yes or no that answers it."""

import re

from brain.claims.patterns import phrases
from brain.episodes.messages import Message
from brain.episodes.speech import ASSENT, without_openers
from brain.memory.extraction.statements import statement
from brain.text.words import keywords

_PROPOSAL = re.compile(
    r"(?:^|, )(?:(?:should|shall|can|could) (?:I|we)|(?:do you )?want me to|would you like me to|why don't we|let's"
    r"|(?:I think |maybe )?(?:we|I) (?:should|could|can)|I(?:'d| would)(?: like to)?(?! suggest| recommend| propose)"
    r"|I(?:'d| would)? (?:suggest|propose|recommend) (?:that )?(?:we|you|to)|(?:how about|what if) we"
    r"|(?:my|the) (?:proposal|plan|suggestion|recommendation|fix|next step) (?:is|would be) to) (?P<action>.+)"
    r"|^(?:I(?:'d| would)? (?:suggest|propose|recommend)|how about|what about|proposal:) (?P<thing>.+)",
    re.IGNORECASE,
)
_YES = re.compile(r"(?:yes|yep|yeah|sure|ok(?:ay)?)(?:,? please)?\W*$", re.IGNORECASE)
_NO = phrases(r"^(?:no(?=[,.!]|$)|nope|nah|let's not|I disagree|(?:please )?don't(?! forget)|bad idea|that won't work)")
_SUGGESTION = phrases(r"let's|should|I'll|I will|I'm going to")


def agreed(proposer: Message, answer: Message, *, is_meeting: bool) -> tuple[str, int] | None:
    """The decision and the position of the passage that proposed it. In a meeting, a bare "yeah" only means "go on"."""
    if not answer.is_human or (proposer.voice == answer.voice and answer.turn.speaker) or not answer.sentences:
        return None
    if not (
        ASSENT.match(answer.sentences[0].text)
        or ASSENT.match(answer.prose)
        or (not is_meeting and _YES.match(answer.prose))
    ):
        return None
    for sentence in reversed(proposer.sentences):
        if (found := _PROPOSAL.search(without_openers(sentence.text))) and len(keywords(found[0])) >= 2:
            if sentence.text.endswith("?") and " or " in found[0]:
                return None  # a yes does not say which
            text = f"Agreed to {found['action']}" if found["action"] else f"Agreed on {found['thing']}"
            worded = statement(text.rstrip("?"))
            return (worded, sentence.index) if worded else None
    return None


def is_turned_down(message: Message, answer: Message) -> bool:
    """Whether the message suggests something, and the next speaker says no."""
    return message.voice != answer.voice and bool(_NO.match(answer.prose) and _SUGGESTION.search(message.prose))
