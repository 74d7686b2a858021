"""PowerPoint: each slide's text, tables, charts, speaker notes and comments, under its title."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import pptx
from pptx.oxml import parse_xml
from pptx.shapes.group import GroupShape

from connectors.base import About, Connector, Item, Note, Section, Source, Unreadable
from connectors.blocks import Block, Kind, clean_blocks
from connectors.cleaning import one_line
from connectors.documents.drawings import Element, read_graphic
from connectors.documents.sections import unplaced
from connectors.documents.slide_order import Placed, order_shapes
from connectors.inline import Run, RunWriter, note_unread, spell_number, split_links, write_comment
from connectors.locators import listed
from connectors.office import DAMAGE, RELATIONSHIP, author_of, read_drawn_run, saved_at, without_media
from connectors.tables.rows import EmbeddedTable

_IS_HIDDEN = "./*/p:cNvPr[@hidden='1' or @hidden='true']"
_IS_TITLE = "./*/p:nvPr/p:ph[@type='title' or @type='ctrTitle']"
_IS_BODY = "./*/p:nvPr/p:ph[not(@type) or @type='body' or @type='obj']"
_IS_FOOTER = "./*/p:nvPr/p:ph[@type='ftr']"
_IS_FURNITURE = "./*/p:nvPr/p:ph[@type='sldNum' or @type='dt' or @type='hdr']"
_NUMBER_FORMS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}


class SlidesConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        try:
            package = without_media(source.stream, "presentation")
            presentation = pptx.Presentation(package)
            deck = _Deck(presentation, include_hidden=source.include_hidden)
            for number, slide in enumerate(presentation.slides, start=1):
                yield from deck.sections(slide, number)
            yield from deck.notes()
            yield About(deck.title, saved_at(package), author=author_of(package), time_is_property=True)
        except DAMAGE as error:
            raise Unreadable("it is damaged, or is not a PowerPoint presentation") from error


class _Deck:
    def __init__(self, presentation: Any, *, include_hidden: bool) -> None:
        self.title: str | None = None
        self._include_hidden = include_hidden
        self._writer = RunWriter(keep_struck=include_hidden)
        lists = _load_related(presentation.part, "commentAuthors", "authors")
        self._authors = {author.get("id"): author.get("name") for authors in lists for author in authors}
        self._hidden_slides: list[int] = []
        self._hid_shapes = False
        self._unread: set[str] = set()
        self._repeated: set[str] = set()
        self._templates: set[Any] = set()

    def sections(self, slide: Any, number: int) -> Iterator[Section]:
        if slide.element.get("show") in ("0", "false") and not self._include_hidden:
            self._hidden_slides.append(number)
            return
        _choose_alternatives(slide.element)
        blocks = self._read_shapes(slide.shapes)
        title = one_line(blocks[0].text) if blocks and blocks[0].kind is Kind.HEADING else ""
        if number == 1:
            self.title = title or None
        blocks += self._read_backdrop(slide)
        if slide.has_notes_slide and (notes := self._read_shapes(_list_notes(slide))):
            blocks.append(unplaced(Kind.PARAGRAPH, "Notes: " + "\n".join(block.text for block in notes)))
        blocks += self._comments(slide)
        locator, path = {"slides": [number, number]}, (title,) if title else ()
        yield Section([_place(block, locator, path) for block in clean_blocks(blocks)])

    def notes(self) -> Iterator[Note]:
        yield from note_unread(self._unread)
        yield from self._writer.notes()
        if self._hid_shapes:
            yield Note("left out: hidden shapes")
        if self._hidden_slides:
            yield Note(f"left out: hidden {listed('slide', self._hidden_slides)}")

    def _read_shapes(self, shapes: Iterable[Any]) -> list[Block]:
        """The title comes first, wherever it stands. Shapes without text have no say in the order."""
        titles, others = [], []
        for placed in self._shown(shapes):
            if blocks := self._blocks(placed.shape):
                if blocks[0].kind is Kind.HEADING:
                    titles += blocks
                else:
                    others.append(placed._replace(shape=blocks))
        return [*titles, *(block for placed in order_shapes(others) for block in placed.shape)]

    def _read_backdrop(self, slide: Any) -> Iterator[Block]:
        """What its layout and master write on it, on the first slide that shows this. Placeholders only prompt."""
        shown = slide
        while shown.element.get("showMasterSp") not in ("0", "false") and (shown := _find_template(shown)):
            if shown.part not in self._templates:
                self._templates.add(shown.part)
                shapes = [shape for shape in shown.shapes if not shape.is_placeholder and _has_words(shape.element)]
                yield from (block for block in self._read_shapes(shapes) if self._is_new(block.text))

    def _is_new(self, text: str) -> bool:
        is_new = text not in self._repeated
        self._repeated.add(text)
        return is_new

    def _shown(self, shapes: Iterable[Any]) -> Iterator[Placed]:
        for shape in shapes:
            if not hasattr(shape.element, "xfrm"):
                self._unread.add("ink")
            elif shape.element.xpath(_IS_HIDDEN) and not self._include_hidden:
                self._hid_shapes = True
            elif isinstance(shape, GroupShape):
                yield from (_out_of_group(placed, shape) for placed in self._shown(shape.shapes))
            elif not shape.element.xpath(_IS_FURNITURE):
                yield Placed(shape.left or 0, shape.top or 0, shape.width or 0, shape.height or 0, shape)

    def _blocks(self, shape: Any) -> list[Block]:
        if getattr(shape, "has_table", False):
            return self._rows(shape)
        if (graphic := shape.element.find("{*}graphic/{*}graphicData")) is not None:
            return read_graphic(graphic, lambda key: shape.part.related_part(key).blob, self._unread)
        if shape.element.tag.endswith("}pic"):
            self._unread.add("pictures")
        if not (paragraphs := list(self._paragraphs(shape.element, shape.part))):
            return []
        if shape.element.xpath(_IS_TITLE):
            return [Block(Kind.HEADING, {}, split_links("\n".join(paragraphs))[0], level=1)]
        if shape.element.xpath(_IS_FOOTER):
            paragraphs = [f"Footer: {text}" for text in paragraphs if self._is_new(text)]
        kind = Kind.LIST_ITEM if shape.element.xpath(_IS_BODY) else Kind.PARAGRAPH
        return [unplaced(kind, text) for text in paragraphs]

    def _paragraphs(self, holder: Element, part: Any) -> Iterator[str]:
        counts: Counter[int] = Counter()
        shape_link = _find_target(holder.find("*/{*}cNvPr"), part)
        for paragraph in holder.iterfind("{*}txBody/{*}p"):
            runs = [_read_run(piece, part, shape_link) for piece in paragraph.iter("{*}t", "{*}br")]
            label = _count(paragraph, counts) if runs else ""
            if text := self._writer.write(runs).strip():
                yield label + text

    def _rows(self, shape: Any) -> list[Block]:
        table = EmbeddedTable()
        for number, row in enumerate(shape.element.iter("{*}tr"), start=1):
            for column, cell in enumerate(row.iterfind("{*}tc"), start=1):
                if not cell.is_spanned:
                    before = self._writer.left_out
                    text = self._writer.fill_cell(" ".join(self._paragraphs(cell, shape.part)), before)
                    table.add(number, column, text, height=cell.rowSpan, width=cell.gridSpan)
        return table.blocks()

    def _comments(self, slide: Any) -> Iterator[Block]:
        """Older files keep a comment as plain text, and newer ones as paragraphs with replies."""
        for comments in _load_related(slide.part, "comments"):
            for comment in comments.iter("{*}cm", "{*}reply"):
                if text := comment.findtext("{*}text") or " ".join(self._paragraphs(comment, slide.part)):
                    yield unplaced(Kind.COMMENT, write_comment(self._authors.get(comment.get("authorId")), text))


def _list_notes(slide: Any) -> list[Any]:
    """The footer of a notes page shows only in print."""
    return [shape for shape in slide.notes_slide.shapes if not shape.element.xpath(_IS_FOOTER)]


def _place(block: Block, locator: dict[str, list[int]], path: tuple[str, ...]) -> Block:
    return block._replace(locator=locator, path=path, table=block.table and block.table._replace(locator=locator))


def _load_related(part: Any, *names: str) -> list[Element]:
    links = [link for link in part.rels.values() if link.reltype.rpartition("/")[2] in names]
    return [parse_xml(link.target_part.blob) for link in links]


def _find_template(holder: Any) -> Any:
    return getattr(holder, "slide_layout", None) or getattr(holder, "slide_master", None)


def _has_words(shape: Element) -> bool:
    """A field, such as the slide's number, is only a stand-in on a template."""
    return any((text.text or "").strip() for text in shape.iterfind(".//{*}r/{*}t"))


def _choose_alternatives(slide: Element) -> None:
    """Newer content is saved twice, and python-pptx sees neither copy. The second is often only a picture of it."""
    for alternatives in reversed(list(slide.iter("{*}AlternateContent"))):
        with_text = (choice for choice in alternatives if choice.find(".//{*}t") is not None)
        for chosen in next(with_text, alternatives[-1] if len(alternatives) else ()):
            alternatives.addprevious(chosen)
        alternatives.getparent().remove(alternatives)


def _out_of_group(placed: Placed, group: Any) -> Placed:
    """A group has coordinates of its own."""
    frame = group.element.xfrm
    if frame is None or frame.chOff is None or frame.chExt is None:
        return placed
    across, down = (group.width or 0) / (frame.chExt.cx or 1), (group.height or 0) / (frame.chExt.cy or 1)
    left = (group.left or 0) + (placed.left - frame.chOff.x) * across
    top = (group.top or 0) + (placed.top - frame.chOff.y) * down
    return Placed(left, top, placed.width * across, placed.height * down, placed.shape)


def _read_run(piece: Element, part: Any, shape_link: str) -> Run:
    run = piece if piece.tag.endswith("}br") else piece.getparent()
    return read_drawn_run(run)._replace(link=_find_target(run.find("{*}rPr"), part) or shape_link)


def _find_target(holder: Element | None, part: Any) -> str:
    click = None if holder is None else holder.find("{*}hlinkClick")
    link = None if click is None else part.rels.get(click.get(f"{RELATIONSHIP}id"))
    return str(link.target_ref) if link and link.is_external else ""


def _count(paragraph: Element, counts: Counter[int]) -> str:
    """The paragraph's automatic number, if it has one. `counts` has the last number at each level of indent."""
    style = paragraph.find("{*}pPr")
    level = 0 if style is None else int(style.get("lvl", 0))
    numbering = paragraph.find("{*}pPr/{*}buAutoNum")
    for ended in [other for other in counts if other > level or (other == level and numbering is None)]:
        del counts[ended]
    if numbering is None:
        return ""
    counts[level] += 1
    form = numbering.get("type", "")
    number = spell_number(int(numbering.get("startAt", 1)) + counts[level] - 1, _NUMBER_FORMS.get(form[:7]))
    return f"({number}) " if form.endswith("Both") else f"{number}{')' if form.endswith('ParenR') else '.'} "
