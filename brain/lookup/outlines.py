"""A document's sections, each with a locator that covers it and the sections under it."""

from collections.abc import Iterator
from dataclasses import dataclass

from brain.access.transactions import View
from brain.evidence.readings import read_whole, readable_parts
from brain.parsers.tasks import Origin
from brain.store import tables as t
from connectors import registry
from connectors.blocks import Block, Kind
from connectors.catalogue import format_for
from connectors.locators import Span


@dataclass(slots=True)
class Section:
    """`path` names the headings from the outermost down to its own. What stands under no heading has an empty one."""

    part: str
    path: tuple[str, ...]
    span: Span


def outline_of(view: View, artifact: t.Artifact) -> list[Section]:
    parts = readable_parts(view, artifact)
    if artifact.is_managed or format_for(artifact.name, artifact.read_as) is None:
        return []
    return [section for section in read_whole(view, artifact, read_outline) if section.part in parts]


def read_outline(origin: Origin) -> Iterator[Section]:
    """This runs in a parser process."""
    sections: list[Section] = []
    still_open: list[Section] = []
    with origin.open() as source:
        for part, block in registry.read_blocks_by_part(source, origin.read_as):
            span = Span.parse({key: value for key, value in block.locator.items() if key != "chars"})
            path = _find_path(block, span)
            still_open = [section for section in still_open if _continues(section, part, path, block, span)]
            for section in still_open:
                section.span = section.span.join(span)
            for depth in range(len(still_open), max(len(path), 1)):
                still_open.append(Section(part, path[: depth + 1], span))
                sections.append(still_open[-1])
    yield from sections


def _find_path(block: Block, span: Span) -> tuple[str, ...]:
    """A sheet is one section. A file inside another is a section with its own sections under it."""
    if span.sheet:
        return (f"{span.file}, {span.sheet}" if span.file else span.sheet,)
    return (span.file, *block.path) if span.file and span.file not in block.path else block.path


def _continues(section: Section, part: str, path: tuple[str, ...], block: Block, span: Span) -> bool:
    if (section.part, section.span.file, section.span.unit) != (part, span.file, span.unit):
        return False
    is_namesake = block.kind is Kind.HEADING and block.level > 0 and section.path == path
    return path[: len(section.path) or None] == section.path and not is_namesake
