"""Where episodes begin.

Only a person opens an episode, apart from the first. The first reason that applies is the one recorded:

1. The project changed.
2. Nothing happened for half an hour, and the message is more than a yes or a thank-you.
3. The work was handed over: in so many words, or because another person took over the assistant.
4. The goal changed: the speaker says so or, in a meeting, the topic model does.
5. The assistant had finished, and the message is a request that does not refer to what came before.
"""

import re
from collections.abc import Sequence

from brain.claims.patterns import phrases
from brain.episodes.drafts import Boundary
from brain.episodes.messages import Embed, Message, is_meeting
from brain.episodes.speech import ASSENT, REQUEST, THANKS, without_openers
from brain.episodes.topics import find_topic_starts
from brain.text.words import stems
from connectors.base import Passage, Role

GAP_SECONDS = 30 * 60

_HANDOFF = phrases(
    r"hand(?:ing)? (?:this |it )?(?:over|off) to|(?:I'm|I am|I'll be) taking (?:this |it )?over|taking over from"
)
_NEW_GOAL = phrases(
    r"^(?:unrelated|separately|(?:new|next|different|another|separate) (?:topic|task|question|thing"
    r"|subject)(?=\W*[:,.])",
    r"on (?:a different|another|a separate) (?:note|topic)|switching (?:gears|topics?)"
    r"|changing (?:the )?(?:subject|topic))",
)
_REFERS_BACK = phrases(
    r"it|this|that|these|those|them|also|too|again|still|instead|same|earlier|the (?:fix|change|comments?|findings)",
    r"commit|push|PR|pull request|lint|CI|continue|retry",
)


def find_boundaries(messages: Sequence[Message], passages: Sequence[Passage], embed: Embed) -> dict[int, Boundary]:
    """The positions in `messages` at which episodes begin."""
    meeting = is_meeting(messages)
    found = dict.fromkeys(find_topic_starts(messages, embed) if meeting else (), Boundary.NEW_GOAL)
    found[0] = Boundary.START
    opening = last_human = None
    for number, message in enumerate(messages):
        if not message.is_human:
            continue
        if opening and last_human:
            reason = _detect_interruption(message, last_human, passages)
            if not reason and not meeting:
                reason = _detect_new_work(message, last_human, opening, messages[number - 1], passages)
            if reason:
                found[number], opening = reason, message
        opening, last_human = opening or message, message
    return dict(sorted(found.items()))


def _detect_interruption(message: Message, last_human: Message, passages: Sequence[Passage]) -> Boundary | None:
    if _is_other_project(message.turn.project, last_human.turn.project):
        return Boundary.NEW_PROJECT
    if _idle_seconds(message, passages) >= GAP_SECONDS and not _is_reply(message):
        return Boundary.TIME_GAP
    if _HANDOFF.search(message.prose):
        return Boundary.HANDOFF
    return Boundary.NEW_GOAL if _NEW_GOAL.match(without_openers(message.prose)) else None


def _detect_new_work(
    message: Message, last_human: Message, opening: Message, previous: Message, passages: Sequence[Passage]
) -> Boundary | None:
    if previous.is_human or _is_reply(message) or _was_working(previous, message, passages):
        return None
    if message.turn.speaker and last_human.turn.speaker and message.voice != last_human.voice:
        return Boundary.HANDOFF
    return Boundary.NEW_REQUEST if _stands_alone(message, opening, previous) else None


def _stands_alone(message: Message, opening: Message, answer: Message) -> bool:
    request = without_openers(message.sentences[0].text) if message.sentences else ""
    if not (REQUEST.match(request) or request.endswith("?")) or _REFERS_BACK.search(request):
        return False
    subject = stems(request)
    return len(subject) >= 2 and len(subject & stems(f"{opening.prose} {answer.prose}")) <= len(subject) / 2


def _is_other_project(project: str | None, before: str | None) -> bool:
    """A folder inside the project is the same project."""
    if not project or not before:
        return False
    shorter, longer = sorted((project, before), key=len)
    return not re.match(rf"{re.escape(shorter)}(?:[/\\]|$)", longer)


def _idle_seconds(message: Message, passages: Sequence[Passage]) -> float:
    """Harness records are passed over: they are often written just as the person returns."""
    turns = (passages[index].turn for index in range(message.first - 1, -1, -1))
    latest = next((turn for turn in turns if turn and turn.time and turn.role is not Role.HARNESS), None)
    return message.seconds_since(latest) if latest else 0


def _was_working(previous: Message, message: Message, passages: Sequence[Passage]) -> bool:
    return any(passage.turn and passage.turn.tool for passage in passages[previous.last + 1 : message.first])


def _is_reply(message: Message) -> bool:
    """A yes, a thank-you, or pasted output with no words of its own."""
    return not message.prose or bool(ASSENT.match(message.prose) or THANKS.match(message.prose))
