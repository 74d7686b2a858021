"""Notes in Markdown.

A file with front matter and no list is one note: its opening paragraph, or else its `description`. Any other file gives
a note for each list item and paragraph. Each goes with its heading and with the line that introduces it, since "Push to
main" means something else under "Never".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from brain.ingest.notes.note import Labels, Note
from connectors.base import Source
from connectors.documents import sections
from connectors.documents.markdown import body_start

LABEL_WORDS = 3

_PARSER = MarkdownIt("commonmark").enable("table")
_LISTS = ("bullet_list", "ordered_list")
_CODE = ("fence", "code_block")
_INCLUDES = re.compile(r"(?:@\S+\s*)+")


def has_front_matter(source: Source) -> bool:
    return body_start(sections.read_lines(source)) > 0


def read(source: Source) -> list[Note]:
    lines = sections.read_lines(source)
    body = body_start(lines)
    fields = _parse_front_matter(lines[: body - 1]) if body else {}
    blocks = Node(_PARSER.parse("\n".join([""] * body + lines[body:]))).children
    notes = list(_read_sections(blocks))
    if body and not any(block.type in _LISTS for block in blocks):
        notes = [note for note in notes if not note.skipped][:1] or _read_description(fields, body)
    return [replace(note, labels=Labels.of(fields)) for note in notes]


def _parse_front_matter(lines: Sequence[str]) -> dict[str, Any]:
    """People write `description: Rule: be brief`, which is not YAML, so then each line is taken as it stands."""
    try:
        fields = yaml.load("\n".join(lines), yaml.BaseLoader)
    except yaml.YAMLError:
        fields = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return {name.lower(): value for name, value in fields.items()} if isinstance(fields, dict) else {}


def _read_description(fields: dict[str, Any], body: int) -> list[Note]:
    return [Note((1, body), text)] if isinstance(text := fields.get("description"), str) else []


def _read_sections(blocks: Sequence[Node]) -> Iterator[Note]:
    """A heading that opens the file, and is its only `#` heading, is its title, and is no note's context."""
    starts = [at for at, block in enumerate(blocks) if block.type == "heading"]
    is_titled = [at for at in starts if blocks[at].tag == "h1"] == [0] and len(starts) > 1
    yield from _read_blocks(blocks[: starts[0]] if starts else blocks, "")
    path: list[Node] = []
    for start, stop in zip(starts, [*starts[1:], len(blocks)], strict=False):
        if start or not is_titled:
            path = [*(above for above in path if above.tag < blocks[start].tag), blocks[start]]
        yield from _read_blocks(blocks[start + 1 : stop], " ".join(_as_label(_plain_text(heading)) for heading in path))


def _read_blocks(blocks: Sequence[Node], context: str, *, is_item: bool = False) -> Iterator[Note]:
    """What is nested in a list item depends on it, even where the item is a note of its own."""
    lead = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        here, lead = f"{context} {lead}", ""
        if block.type == "paragraph" and _introduces(text := _plain_text(block), following):
            lead = _as_label(text)
        elif block.type in (*_LISTS, "blockquote"):
            for item in block.children if block.type in _LISTS else [block]:
                yield from _read_blocks(item.children, here, is_item=True)
        elif block.type in ("paragraph", "table", *_CODE) and block.map:
            yield _make_note(block, (block.map[0] + 1, block.map[1]), here.strip())
            lead = _as_label(_plain_text(block)) if is_item else ""


def _make_note(block: Node, lines: tuple[int, int], context: str) -> Note:
    if block.type == "table":
        return Note(lines, skipped="it is a table")
    if block.type in _CODE:
        is_command = context and len(block.content.strip().splitlines()) == 1
        return Note(lines, f"`{block.content.strip()}`", context, skipped=None if is_command else "it is code")
    text = _plain_text(block)
    return Note(lines, text, context, skipped="it only includes another file" if _INCLUDES.fullmatch(text) else None)


def _introduces(text: str, following: Node | None) -> bool:
    is_label = text.endswith(":") or (len(text.split()) <= LABEL_WORDS and not text.endswith("."))
    return is_label and following is not None and following.type in (*_LISTS, *_CODE)


def _as_label(text: str) -> str:
    return f"{text.rstrip(':.')}:" if text else ""


def _plain_text(block: Node) -> str:
    """Without its markup, but for the backticks that tell a command from a word."""
    shown = {"softbreak": " ", "hardbreak": " ", "text": "{}", "code_inline": "`{}`", "html_inline": "{}"}
    return "".join(shown.get(node.type, "").format(node.token and node.token.content) for node in block.walk()).strip()
