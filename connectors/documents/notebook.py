"""Jupyter notebooks: each cell, with the outputs that were saved. Nothing is run."""

import json
from collections.abc import Iterator
from io import BytesIO

from connectors import registry
from connectors.base import About, Connector, Item, Note, Section, Source, Unreadable
from connectors.blocks import Block, Kind
from connectors.cleaning import clean
from connectors.conversations.json_values import mapping, sequence
from connectors.conversations.records import Record
from connectors.decoding import decode
from connectors.documents.sections import unplaced
from connectors.locators import listed

MAX_BYTES = 128 * 2**20

_OUTPUT = "Output:"


class NotebookConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        above: list[Block] = []
        title, pictured = None, []
        for number, cell in enumerate(_load_cells(source), start=1):
            locator, blocks = {"cells": [number, number]}, []
            for block in _read_cell(cell):
                if block.kind is Kind.HEADING:
                    above = [*(outer for outer in above if outer.level < block.level), block]
                    title = title or (block.path[-1] if block.level == 1 and block.path else None)
                path = tuple(name for outer in above for name in outer.path[-1:])
                table = block.table and block.table._replace(locator=locator)
                blocks.append(block._replace(locator=locator, path=path, table=table))
            if blocks:
                yield Section(blocks)
            if cell.get("attachments") or any(map(_is_picture, sequence(cell.get("outputs")))):
                pictured.append(number)
        if pictured:
            yield Note(f"pictures and widgets are not read: {listed('cell', pictured)}")
        yield About(title)


def _load_cells(source: Source) -> list[Record]:
    data = source.stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Unreadable(f"the notebook is larger than {MAX_BYTES >> 20} MB; clear its outputs")
    try:
        notebook = mapping(json.loads(decode(data), strict=False))
    except (ValueError, RecursionError):
        raise Unreadable("the notebook is cut short, or is not valid JSON") from None
    if "cells" not in notebook and "worksheets" not in notebook:
        raise Unreadable("it is not a Jupyter notebook, which has cells")
    sheets = sequence(notebook.get("worksheets")) or [notebook]  # format 3 has worksheets
    return [mapping(cell) for sheet in sheets for cell in sequence(mapping(sheet).get("cells"))]


def _read_cell(cell: Record) -> list[Block]:
    text = _join(cell.get("source") or cell.get("input"))
    match cell:
        case {"cell_type": "markdown"}:
            blocks = _read_as("cell.md", text)
        case {"cell_type": "heading", "level": int(level)}:
            blocks = _read_as("cell.md", f"{'#' * min(level, 6)} {text}")
        case _:
            blocks = [unplaced(Kind.CODE, clean(text))]
    outputs = [block for output in sequence(cell.get("outputs")) for block in _read_output(mapping(output))]
    if any(block.text.strip() for block in outputs):
        blocks += [unplaced(Kind.CODE, _OUTPUT), *outputs]
    return [block._replace(text=block.text.rstrip()) for block in blocks if block.text.strip()]


def _read_output(output: Record) -> list[Block]:
    data = mapping(output.get("data")) or output
    if "ename" in output:
        return [unplaced(Kind.CODE, clean(f"{output['ename']}: {output.get('evalue')}"))]
    for kind, name in (("text/markdown", "output.md"), ("text/html", "output.html")):
        if blocks := _read_as(name, _join(data.get(kind))):
            return [unplaced(Kind.PARAGRAPH, block.text) if block.level else block for block in blocks]
    text = "" if _is_picture(output) else _join(data.get("text/plain") or data.get("text"))
    # A progress bar draws each state over the last.
    shown = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return [unplaced(Kind.CODE, clean(shown))]


def _is_picture(output: object) -> bool:
    kinds = mapping(mapping(output).get("data")) or mapping(output)
    return any(kind.startswith(("image/", "application/vnd.", "png", "jpeg")) for kind in kinds)


def _read_as(name: str, text: str) -> list[Block]:
    if not text.strip():
        return []
    return list(registry.read_blocks(Source(name, BytesIO(text.encode("utf-8-sig", "replace")))))


def _join(text: object) -> str:
    """A notebook stores text whole, or as a list of its lines."""
    return text if isinstance(text, str) else "".join(map(str, sequence(text)))
