"""From a file to its notes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from brain.ingest.notes import facts, markdown
from brain.ingest.notes.note import Note
from brain.parsers.tasks import Origin
from connectors.base import Unreadable
from connectors.secrets import MASK, contains_secret

MARKDOWN, JSON_LINES = (".md", ".markdown", ".mdx"), (".jsonl", ".ndjson")
INSTRUCTIONS = ("claude.md", "claude.local.md", "agents.md")
LONGEST_NOTE = 1000
MOST_NOTES = 2000


def read(origin: Origin) -> Iterator[Note]:
    with origin.open() as source:
        if (suffix := PurePath(source.name).suffix.lower()) not in MARKDOWN + JSON_LINES:
            raise Unreadable("notes are read only from Markdown and JSON Lines files")
        notes = [*map(_check_note, markdown.read(source) if suffix in MARKDOWN else facts.read(source))]
    if all(note.skipped for note in notes):
        raise Unreadable("it holds no note" + (f" (line {notes[0].lines[0]}: {notes[0].skipped})" if notes else ""))
    if len(notes) > MOST_NOTES:
        raise Unreadable(f"it has more than the limit of {MOST_NOTES:,} notes; split it")
    yield from notes


def is_memory_file(origin: Origin) -> bool:
    """Which files of a folder to take. A README is not one, and nor is a log."""
    name = PurePath(origin.uri.lower())
    if name.name in INSTRUCTIONS or name.suffix not in MARKDOWN + JSON_LINES:
        return name.name in INSTRUCTIONS
    with origin.open() as source:
        if name.suffix in MARKDOWN:
            return markdown.has_front_matter(source)
        return any(not note.skipped for note in facts.read(source))


def _check_note(note: Note) -> Note:
    if note.skipped:
        return Note(note.lines, skipped=note.skipped)
    if len(note.statement) > LONGEST_NOTE:
        return Note(note.lines, skipped=f"it is longer than {LONGEST_NOTE:,} characters")
    if MASK in note.statement or contains_secret(note.statement):
        return Note(note.lines, skipped="it holds a credential")
    return note if any(map(str.isalpha, note.text)) else replace(note, skipped="it has no words")
