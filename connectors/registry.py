"""The way in: read any file, whatever its format and whoever wrote its connector.

What comes out is clean, no passage is blank, and every failure is an `Unreadable` that is safe to show.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from pathlib import PurePath
from typing import Any, TypeVar, cast

from connectors.base import CannotResume, Connector, Item, Note, Passage, Place, Section, Source, Unreadable
from connectors.blocks import Block, Records
from connectors.catalogue import DELIMITED, JSONL, LOG, MBOX, OCR_EXTRA, PICTURE, RECORDS, format_for, formats
from connectors.chunking import chunk
from connectors.cleaning import clean_repeated, one_line
from connectors.decoding import MAX_TABLE_BYTES, MAX_TEXT_BYTES, transcode
from connectors.locators import BadLocator, Locator, Span

KINDS = ("conversation", "document", "structured_data", "worksheet")

_MBOX_OPENING = b"From "

T = TypeVar("T")


def kinds() -> tuple[str, ...]:
    """The built-in artifact types, and those of plug-ins."""
    return tuple(sorted({kind for known in formats() for kind in known.kinds}))


def kind_of(name: str, kind: str | None = None) -> str | None:
    """The artifact type that a file of this name is read as, or None if nothing reads it. `About.kind` refines it."""
    chosen = format_for(name, kind)
    if chosen is None:
        return None
    return kind if kind in chosen.kinds else chosen.kinds[0]


def read(source: Source, kind: str | None = None) -> Iterator[Item]:
    """Everything in the file. `Unreadable` may come after some items, which are then not to be kept."""
    has_passage, last_note = False, ""
    with _naming_the_cause():
        for item in _fit_to_keep(read_uncut(source, kind)):
            has_passage |= isinstance(item, Passage)
            if isinstance(item, Note) and item.part is None:
                last_note = f" ({item.text})"
            yield item
        if not has_passage:
            raise Unreadable(f"it holds no text to index{last_note}")


def read_uncut(source: Source, kind: str | None = None, places: Sequence[Place] | None = None) -> Iterator[Item]:
    """What the file's connector yields, of all of it or of `places`. For a format that holds other files."""
    with _naming_the_cause():
        connector, source, notes = _open(source, kind)
        yield from notes
        yield from connector.read(source) if places is None else connector.reread(source, places)


def read_blocks(source: Source, kind: str | None = None) -> Iterator[Block]:
    """The file's blocks before any is cut to the size of a passage, headings included.

    Those with a `level` are its outline. Those with the same `table` are a table, with a workbook's exact values.
    """
    return (block for _, block in read_blocks_by_part(source, kind))


def read_blocks_by_part(source: Source, kind: str | None = None) -> Iterator[tuple[str, Block]]:
    """Each block, after the name of the part whose readers may see it."""
    with _naming_the_cause():
        for item in read_uncut(source, kind):
            yield from _list_blocks(item)


def read_in_bulk(source: Source, kind: str | None = None) -> Iterator[tuple[str, Block | Records]]:
    """The same, but a data row of a sheet may be followed by more rows of its table as `Records`, which is quicker."""
    with _naming_the_cause():
        for item in read_uncut(replace(source, in_bulk=True), kind):
            yield from _list_blocks(item)
            if isinstance(item, Section) and item.records:
                yield _cleaned(item.part), item.records


def _list_blocks(item: Item) -> list[tuple[str, Block]]:
    if isinstance(item, Section):
        heading = [item.heading] if item.heading and item.heading not in item.blocks else []
        return [(_cleaned(item.part), _cleaned(block)) for block in [*heading, *item.blocks]]
    return [(_cleaned(item.part), block) for block in _cleaned(item).blocks] if isinstance(item, Passage) else []


def reread(source: Source, places: Sequence[Place], kind: str | None = None) -> Iterator[Passage]:
    """At least the passages now at `places`, exactly as `read` gives them."""
    with _naming_the_cause():
        items = _fit_to_keep(read_uncut(source, kind, places))
        yield from (item for item in items if isinstance(item, Passage))


def read_from(source: Source, place: Place, kind: str | None = None) -> Iterator[Item]:
    """What `read` gives from the start of the line at `place` on, which may be no passage at all.

    The caller vouches that what comes before is unchanged. Notes cover this stretch alone, and the `About` may lack
    what the middle of the file tells. `CannotResume` comes before any item.
    """
    with _naming_the_cause():
        connector, unicode, _ = _open(source, kind)
        if unicode is not source:
            raise CannotResume("the new lines may change the code page that is assumed")
        yield from _fit_to_keep(connector.read_from(source, place))


def _open(source: Source, kind: str | None) -> tuple[Connector, Source, list[Note]]:
    chosen = format_for(source.name, kind)
    if chosen is None:
        raise Unreadable(_why_unsupported(source.name, kind))
    source.stream.seek(0, os.SEEK_END)
    if source.stream.tell() == 0:
        raise Unreadable("the file is empty")
    source.stream.seek(0)
    if chosen is LOG and source.stream.read(len(_MBOX_OPENING)) == _MBOX_OPENING:
        chosen = MBOX
    source.stream.seek(0)
    # A log is UTF-8 by definition, and is sought in, so it is not read whole just to be examined.
    if not chosen.is_text or (chosen in (JSONL, LOG, RECORDS) and not source.encoding):
        return chosen.connector(), source, []
    return chosen.connector(), *transcode(source, MAX_TABLE_BYTES if chosen is DELIMITED else MAX_TEXT_BYTES)


def _why_unsupported(name: str, kind: str | None) -> str:
    if kind:
        return f"{kind} is not an artifact type; use one of {', '.join(kinds())}"
    suffix = PurePath(name).suffix.lower()
    if suffix in PICTURE.suffixes:
        return f"{suffix} files are not supported: {OCR_EXTRA}"
    files = f"{suffix} files" if suffix else "files without a suffix"
    return f"{files} are not supported; if it is plain text, say how to read it with --artifact-type"


def _fit_to_keep(items: Iterator[Item]) -> Iterator[Item]:
    for item in items:
        for piece in chunk(item) if isinstance(item, Section) else [item]:
            if not isinstance(piece, Passage):
                yield _cleaned(piece)
                continue
            Span.parse(piece.locator)
            passage = piece if _is_clean(piece) else _cleaned(piece)
            if passage.text.strip():
                yield passage


def _is_clean(passage: Passage) -> bool:
    """Nearly every passage is, and telling so is many times quicker than cleaning each of its fields."""
    texts = {passage.text, passage.heading, passage.part, passage.label, *passage.path}
    return _are_clean(texts, passage.locator, passage.blocks) and _cleaned(passage.turn) == passage.turn


def _are_clean(texts: set[str | None], locator: Locator, blocks: Sequence[Block]) -> bool:
    """The `texts` cover the blocks' own, and with them the cells that those spell out."""
    texts.update((*locator, locator.get("sheet"), locator.get("file")))
    for block in blocks:
        texts.update(block.path, block.parents)
        for cell in block.cells:
            texts.update(cell.header if cell.text in block.text else (cell.text, *cell.header))
        for _, labels in block.table.columns if block.table else ():
            texts.update(labels)
    return all(clean_repeated(text) == text for text in texts if text)


def _cleaned(value: T) -> T:
    """The value with every text in it cleaned. If none changes, as is usual, it is not copied."""
    result: Any = value
    if not value:
        return value
    if type(value) is str:
        result = clean_repeated(value)
    elif isinstance(value, Block):
        result = _cleaned_block(value)
    elif isinstance(value, dict):
        result = {_cleaned(key): _cleaned(entry) for key, entry in value.items()}
    elif isinstance(value, list | tuple):
        result = getattr(value, "_make", type(value))(map(_cleaned, value))
    elif is_dataclass(value):
        before = {field.name: getattr(value, field.name) for field in fields(value)}
        after = {name: _cleaned(entry) for name, entry in before.items()}
        result = value if after == before else replace(result, **after)
    return cast(T, result)


def _cleaned_block(block: Block) -> Block:
    if _are_clean({block.text}, block.locator, [block]):
        return block
    block = block.masked_as(_cleaned(block.text))
    if not all(cell.labelled in block.text for cell in block.cells):
        block = block._replace(cells=_cleaned(block.cells))
    kind, locator, text, path, level, cells, parents, table = block
    return Block(kind, _cleaned(locator), text, _cleaned(path), level, cells, _cleaned(parents), _cleaned(table))


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    """A parser's own message may quote the file, so it is neither repeated nor chained."""
    try:
        yield
    except CannotResume:
        raise
    except Unreadable as error:
        raise Unreadable(one_line(str(error), limit=300)) from None
    except MemoryError:
        raise Unreadable("reading it takes more memory than is allowed") from None
    except BadLocator:
        raise Unreadable("its connector gave a passage an invalid locator") from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise Unreadable(f"the system could not read it: {os.strerror(error.errno)}") from None
        raise Unreadable(f"its reader failed with {type(error).__name__}; the file may be damaged") from None
