"""From what was said to a section."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from connectors.base import Role, Section, Turn
from connectors.blocks import Block, Kind
from connectors.cleaning import clean, one_line
from connectors.text.echoes import without_packs

_CAPTION_CHARS = 500


@dataclass(frozen=True, slots=True)
class Said:
    """`anchor` tells it from the same words said elsewhere, and is the same in a later export.

    `caption` is shown above it in place of its `topic`.
    """

    anchor: str
    text: str
    role: Role = Role.HUMAN
    speaker: str | None = None
    time: datetime | None = None
    topic: str = ""
    label: str | None = None
    caption: str | None = None

    def section(self, unit: str, number: int) -> Section:
        text, topic = clean(without_packs(self.text)), one_line(self.topic)
        speaker = one_line(self.speaker, limit=100) if self.speaker else None
        event = hashlib.sha256(json.dumps([self.anchor, self.role, text]).encode()).hexdigest()[:32]
        turn = Turn(self.role, event, speaker, self.time, project=topic or None)
        message = Block(Kind.MESSAGE, {unit: [number, number]}, text, path=(topic,) if topic else ())
        caption = self.caption and one_line(self.caption, _CAPTION_CHARS)
        return Section([message], caption=caption, label=self.label, turn=turn)


def join_sections(speeches: Sequence[Said], unit: str, number: int) -> list[Section]:
    """The sections of one message that has several authors. `chars` counts as if a blank line stood between them."""
    sections = [said.section(unit, number) for said in speeches]
    if len(sections) == 1:
        return sections
    placed, position = [], 0
    for section in sections:
        [block] = section.blocks
        locator = block.locator | {"chars": [position, position + len(block.text)]}
        placed.append(replace(section, blocks=[block._replace(locator=locator)]))
        position += len(block.text) + len("\n\n")
    return placed
