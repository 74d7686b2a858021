"""What a brain would hold of a source, with no database."""

import io
from dataclasses import replace

from connectors import registry
from connectors.base import Passage, Source
from connectors.sources.base import Config
from connectors.sources.kinds import load_kind


class Mirror:
    def __init__(self, kind, url, token="s3cr3t", **options):
        self.kind, self.config = load_kind(kind), Config(url, token, **options)
        self.cursor, self.entries, self.contents = None, {}, {}

    def open(self, **options):
        return self.kind(self.config, **options)

    def sync(self, *, thorough=False):
        with self.open() as source:
            listing = source.list_entries(self.cursor, thorough=thorough)
            for entry in listing.entries.values():
                if entry.id not in self.entries or self.entries[entry.id].stamp != entry.stamp:
                    content = source.read(entry.address)
                    self.contents[entry.id] = replace(content, data=content.load())
                assert self.contents[entry.id].stamp == entry.stamp
        kept = {key: entry for key, entry in self.entries.items() if not listing.is_gone(key, entry.address)}
        self.cursor, self.entries = listing.cursor, kept | listing.entries
        return listing

    def passages(self, entry):
        source = Source(entry.path.rpartition("/")[2], io.BytesIO(self.contents[entry.id].load()))
        return [item for item in registry.read(source, entry.kind) if isinstance(item, Passage)]

    def text(self, entries=None):
        entries = self.entries.values() if entries is None else entries
        return "\n".join(passage.text for entry in entries for passage in self.passages(entry))

    def find(self, words):
        """The one entry and passage that hold the words, and the link to them."""
        found = [(entry, passage) for entry in self.entries.values() for passage in self.passages(entry)]
        [(entry, passage)] = [(entry, passage) for entry, passage in found if words in passage.text]
        return entry, passage, self.kind.link_to(entry.url, passage.locator, self.contents[entry.id].anchors)

    def read_permissions(self):
        with self.open() as source:
            self.permissions = source.read_permissions([entry.address for entry in self.entries.values()])
        return self.permissions

    def list_problems(self):
        return [*self.permissions.problems, *filter(None, (one.problem for one in self.permissions.readers.values()))]

    def readable_by(self, email, linked=()):
        """The entries that the permissions last read admit this person to."""
        principals = self.permissions.find_principals(email, linked)
        return [entry for entry in self.entries.values() if self.permissions.readers[entry.address].admit(principals)]

    def readers_of(self, words, people=("ann", "bob", "cy", "dee")):
        entry, _, _ = self.find(words)
        return {name for name in people if entry in self.readable_by(f"{name}@oak.test")}


def count_calls(fake, action):
    before = len(fake.calls)
    action()
    return len(fake.calls) - before
