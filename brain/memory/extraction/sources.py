"""From a source's passages to the memories worth keeping.

In a conversation the sieve scores each message, and what passes is worded. Three things are kept whatever the
sieve says of their message: a plain statement, a yes to a proposal, and an outcome that closes an open task.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from brain.episodes.messages import Embed, Message, assemble_messages, is_meeting
from brain.episodes.speech import DONE, UNFINISHED
from brain.memory.drafts import PLAIN_SCORE, STATEMENT_CHARS, MemoryDraft, MemoryType
from brain.memory.extraction.agreement import agreed, is_turned_down
from brain.memory.extraction.candidates import Candidate, best, candidates
from brain.memory.extraction.cues import reason_in
from brain.memory.extraction.documents import Document, from_document
from brain.memory.extraction.domains import domain_of
from brain.memory.extraction.references import find_unserious, name_referent, without_jokes
from brain.memory.extraction.sieve import THRESHOLD, sift
from brain.text.words import stems
from connectors.base import Passage
from connectors.text.relative_dates import anchor_dates

SURE = 0.7
MAX_PER_REPORT = 3
"""An assistant's report that scores `SURE` often holds a cause, a decision and an outcome."""


def extract(
    passages: Sequence[Passage],
    embed: Embed,
    *,
    title: str,
    written: datetime | None = None,
    threshold: float | None = None,
) -> list[MemoryDraft]:
    """Drafts in source order. `written` is a document's date, and `threshold` the least score that is kept."""
    threshold = THRESHOLD if threshold is None else threshold
    said = assemble_messages(passages)
    if not said:
        is_log = any(passage.turn for passage in passages)
        return [] if is_log else from_document(Document(passages, title, written), threshold)
    return from_conversation(said, sift(said, passages, embed), title=title, threshold=threshold)


def from_conversation(
    said: Sequence[Message], scores: Sequence[float], *, title: str, threshold: float = THRESHOLD
) -> list[MemoryDraft]:
    drafts: list[MemoryDraft] = []
    open_tasks: dict[int, set[str]] = {}
    meeting = is_meeting(said)
    unserious = find_unserious(said)
    for number, score in enumerate(scores):
        if number in unserious:
            continue
        for draft in _offered(said, number, score, threshold, title=title, meeting=meeting):
            if (task := _task_closed_by(draft, open_tasks)) is not None:
                del open_tasks[task]
                drafts.append(replace(draft, closes=task, score=max(score, PLAIN_SCORE)))
            elif draft.score >= threshold:
                if draft.type is MemoryType.TASK:
                    open_tasks[len(drafts)] = stems(UNFINISHED.sub("", draft.statement))
                drafts.append(draft)
    return drafts


def _offered(
    said: Sequence[Message], number: int, score: float, threshold: float, *, title: str, meeting: bool
) -> Iterator[MemoryDraft]:
    """All that one message could give, each with the score that it would be kept on."""
    message = said[number]

    def draft(kind: MemoryType, text: str, cites: tuple[int, ...], score: float) -> MemoryDraft:
        if message.turn.time and kind is not MemoryType.CONSTRAINT:
            text = anchor_dates(text, message.turn.time.date(), limit=STATEMENT_CHARS)
        return MemoryDraft(kind, text, cites, score, domain_of(text, message.prose, title), because=reason_in(text))

    if number and (agreement := agreed(said[number - 1], message, is_meeting=meeting)):
        yield draft(MemoryType.DECISION, agreement[0], (message.first, agreement[1]), max(score, PLAIN_SCORE))
    found = _candidates(message, said[number + 1 : number + 3])
    chosen = best(found, limit=1 if message.is_human or score < SURE else MAX_PER_REPORT) if score >= threshold else []
    for candidate in found:
        text, cites = _complete_candidate(candidate, said[max(number - 1, 0) : number + 1])
        if candidate.is_plain:
            yield draft(candidate.type, text, cites, max(score, PLAIN_SCORE))
        elif candidate in chosen or candidate.type is MemoryType.OUTCOME:
            yield draft(candidate.type, text, cites, score if candidate in chosen else -1)


def _complete_candidate(candidate: Candidate, latest: Sequence[Message]) -> tuple[str, tuple[int, ...]]:
    """A decision or a task about "it" is given its subject. Speech wanders too much for that to be safe."""
    message = latest[-1]
    if candidate.type in (MemoryType.DECISION, MemoryType.TASK) and not message.is_speech:
        last_heard = latest[0].sentences[-1:] if len(latest) > 1 else []
        before = candidate.before or next(iter(last_heard), None)
        if before and (named := name_referent(candidate.statement, before)):
            return named, tuple(dict.fromkeys((candidate.index, before.index)))
    return candidate.statement, (candidate.index,)


def _candidates(message: Message, following: Sequence[Message]) -> list[Candidate]:
    speaker = message.turn.speaker if message.is_human else "the assistant"
    found = candidates(without_jokes(message, following), speaker=speaker)
    turned_down = any(is_turned_down(message, answer) for answer in following[:1])
    return [candidate for candidate in found if not (turned_down and candidate.type is MemoryType.DECISION)]


def _task_closed_by(draft: MemoryDraft, open_tasks: dict[int, set[str]]) -> int | None:
    if draft.type is not MemoryType.OUTCOME or not (done := stems(DONE.sub("", draft.statement))):
        return None
    overlaps = {task: len(done & words) / min(len(done), len(words)) for task, words in open_tasks.items() if words}
    return max((task for task in overlaps if overlaps[task] > 0.6), key=overlaps.__getitem__, default=None)
