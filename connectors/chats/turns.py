"""From what was said to passages."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from connectors.base import Passage, Role, Turn
from connectors.chunking import pieces
from connectors.cleaning import clean, one_line
from connectors.logs.echoes import without_packs


@dataclass(frozen=True, slots=True)
class Said:
    """`anchor` tells it from the same words said elsewhere, and is the same in a later export."""

    anchor: str
    text: str
    role: Role = Role.HUMAN
    speaker: str | None = None
    time: datetime | None = None
    topic: str = ""
    label: str | None = None

    def passages(self, unit: str, number: int) -> Iterator[Passage]:
        text, topic = clean(without_packs(self.text)), one_line(self.topic)
        speaker = one_line(self.speaker, limit=100) if self.speaker else None
        event = hashlib.sha256(json.dumps([self.anchor, self.role, text]).encode()).hexdigest()[:32]
        turn = Turn(self.role, event, speaker, self.time, project=topic or None)
        for locator, piece in pieces(text, unit, number):
            yield Passage(locator, piece, topic, label=self.label, turn=turn)
