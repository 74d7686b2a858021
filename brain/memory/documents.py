"""Memories from documents, by rules alone.

A decision record gives one memory: its decision, reason and status. Any other document gives only what it states
plainly, and little of that, since the document itself is already searchable.
"""

import re
from collections.abc import Iterator, Sequence

from brain.episodes.prose import sentences
from brain.memory.cues import reason_in
from brain.memory.domains import domain_of
from brain.memory.drafts import MemoryDraft
from brain.memory.scribe import candidates
from connectors.base import Passage

SCORE = 0.9

_WORTH_READING = re.compile(r"deci[ds]|agreed|must|todo|to do:|action|\[ \]|not done|still need")


def from_document(passages: Sequence[Passage], title: str) -> Iterator[MemoryDraft]:
    for index, passage in enumerate(passages):
        if passage.turn is None and _WORTH_READING.search(passage.text.lower()):
            for found in candidates(list(sentences({index: passage.text}))):
                if found.is_plain and not found.leans:
                    domain = domain_of(found.statement, title)
                    yield MemoryDraft(
                        found.type, found.statement, (index,), SCORE, domain, because=reason_in(found.statement)
                    )
