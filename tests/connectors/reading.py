"""Read bytes through the registry, as the brain does."""

import io
import json

from connectors import registry
from connectors.base import About, Note, Passage, Place, Source


class Reading:
    def __init__(self, name, content, kind=None):
        self.source = Source(name, io.BytesIO(content.encode() if isinstance(content, str) else content))
        self.kind = kind
        self.items = list(registry.read(self.source, kind))
        self.passages = [item for item in self.items if isinstance(item, Passage)]
        self.texts = [passage.text for passage in self.passages]
        self.notes = [item.text for item in self.items if isinstance(item, Note)]
        self.about = next((item for item in self.items if isinstance(item, About)), None)

    @property
    def said(self):
        return [(passage.turn.role, passage.text) for passage in self.passages]

    def reread(self, *places):
        return list(registry.reread(self.source, places, self.kind))


def read(name, content, kind=None):
    """Also checks what every format owes: each passage comes back, alone and unchanged, from its place."""
    reading = Reading(name, content, kind)
    for passage in reading.passages:
        again = reading.reread(Place(passage.locator, passage.offset))
        found = [(each.digest, each.label) for each in again if each.locator == passage.locator]
        assert found == [(passage.digest, passage.label)]
    return reading


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)
