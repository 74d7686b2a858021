"""From what was said to a section."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime

from connectors.base import Role, Section, Turn
from connectors.blocks import Block, Kind
from connectors.cleaning import clean, one_line
from connectors.text.echoes import without_packs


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

    def section(self, unit: str, number: int) -> Section:
        text, topic = clean(without_packs(self.text)), one_line(self.topic)
        speaker = one_line(self.speaker, limit=100) if self.speaker else None
        event = hashlib.sha256(json.dumps([self.anchor, self.role, text]).encode()).hexdigest()[:32]
        turn = Turn(self.role, event, speaker, self.time, project=topic or None)
        message = Block(Kind.MESSAGE, {unit: [number, number]}, text, path=(topic,) if topic else ())
        return Section([message], label=self.label, turn=turn)
