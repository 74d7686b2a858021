"""What a sentence of a conversation points at, or takes back, in the sentences around it."""

import re
from collections.abc import Sequence

from brain.claims.patterns import phrases
from brain.episodes.messages import Message
from brain.memory.drafts import STATEMENT_CHARS
from brain.text.words import keywords
from connectors.text.prose import Sentence

_JOKE = re.compile(
    r"(?<!not )(?<!n't )\b(?:(?:just|only|I'm|I am|I was) (?:kidding|joking)|jk|what could (?:possibly )?go wrong)\b"
    r"|(?:^|\s)/s\W*$|^(?:kidding|joking)\b",
    re.IGNORECASE,
)
_FICTION = phrases(
    r"(?:let's|can we|can you) (?:pretend|role-?play|play a game)|^(?:pretend|imagine) (?:that )?(?:you|we|I)",
    r"^role-?play|(?:write|tell) (?:me |us )?an? (?:\w+ ){0,2}(?:story|poem|joke|scene|parody)",
    r"(?:write|give|show) (?:me |us )?(?:an? |some )?(?:fictional|made-up|imaginary)",
)
_PRONOUN = re.compile(r"\b(?:it|them)\b(?!'| (?:is|was|would|will|has|does|can)\b)")
_VERB = r"is|are|was|were|has|have|had|keeps|\w{2,}ed|lost|broke|went|ran|took|got|fell|grew|can|will|does|did"
_SUBJECT = re.compile(rf"(?:The|Our) (?:[\w.-]+ ){{1,4}}?(?=(?:{_VERB})(?:n't)? )")


def find_unserious(said: Sequence[Message]) -> set[int]:
    """The numbers of messages that ask for a story or a role play, and of those that answer them."""
    asking = (number for number, message in enumerate(said) if _asks_for_fiction(message))
    return {at for number in asking for at in (number, number + 1)}


def without_jokes(message: Message, following: Sequence[Message]) -> list[Sentence]:
    """A "just kidding" takes back its own sentence and the one before, even from the speaker's next message."""
    retractions = [later.sentences[:1] for later in following if later.voice == message.voice]
    texts = [sentence.text for sentence in (*message.sentences, *(retractions[0] if retractions else []))]
    jokes = {number for number, text in enumerate(texts) if _JOKE.search(text)}
    taken_back = jokes | {number - 1 for number in jokes if len(keywords(_JOKE.sub("", texts[number]))) < 2}
    return [sentence for number, sentence in enumerate(message.sentences) if number not in taken_back]


def name_referent(statement: str, before: Sentence) -> str | None:
    """The statement with what its "it" stands for, or None if it needs no help or none can be given.

    Where the sentence before is about one thing, that takes the pronoun's place, in brackets. Otherwise the whole
    sentence is put in front, and the reader decides.
    """
    pronoun = _PRONOUN.search(statement)
    if not pronoun or len(keywords(statement[: pronoun.start()])) > 2 or len(keywords(statement)) > 5:
        return None
    subject = _SUBJECT.match(before.text)
    if subject and not re.search(r"\b(?:the|an?|our) ", before.text[subject.end() :]):
        name = subject[0][0].lower() + subject[0][1:].rstrip()
        named = f"{statement[: pronoun.start()]}[{name}]{statement[pronoun.end() :]}"
    else:
        named = f"{before.text} {statement}"
    return named if len(named) <= STATEMENT_CHARS and keywords(before.text) else None


def _asks_for_fiction(message: Message) -> bool:
    return (
        message.is_human and not message.is_speech and any(_FICTION.search(line.text) for line in message.sentences[:2])
    )
