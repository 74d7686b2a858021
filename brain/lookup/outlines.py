"""A document's sections, each with a locator that covers it and the sections under it."""

from collections.abc import Iterator
from dataclasses import dataclass

from brain.access.transactions import View
from brain.evidence.origins import origin_of
from brain.evidence.readings import read_whole, readable_parts
from brain.parsers.tasks import Origin
from brain.store import tables as t
from connectors import registry
from connectors.blocks import Block, Kind
from connectors.locators import Span


@dataclass(slots=True)
class Section:
    """`path` names the headings from the outermost down to its own. What stands under no heading has an empty one."""

    part: str
    path: tuple[str, ...]
    span: Span


def outline_of(view: View, artifact: t.Artifact) -> list[Section]:
    parts = readable_parts(view, artifact)
    if artifact.is_managed or not origin_of(artifact).is_supported:
        return []
    return [section for section in read_whole(view, artifact, read_outline) if section.part in parts]


def read_outline(origin: Origin) -> Iterator[Section]:
    """This runs in a parser process."""
    sections: list[Section] = []
    still_open: list[Section] = []
    with origin.open() as source:
        for part, block in registry.read_blocks_by_part(source, origin.read_as):
            path = (part,) if part else block.path
            span = Span.parse({key: value for key, value in block.locator.items() if key != "chars"})
            still_open = [section for section in still_open if _continues(section, part, path, block)]
            for section in still_open:
                section.span = section.span.join(span)
            for depth in range(len(still_open), max(len(path), 1)):
                still_open.append(Section(part, path[: depth + 1], span))
                sections.append(still_open[-1])
    yield from sections


def _continues(section: Section, part: str, path: tuple[str, ...], block: Block) -> bool:
    if section.span.file != block.locator.get("file"):
        return False
    if section.part != part or path[: len(section.path) or None] != section.path:
        return False
    return not (block.kind is Kind.HEADING and block.level and section.path == path)  # a namesake starts anew
