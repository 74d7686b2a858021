"""The text of a Word paragraph, as it reads with every tracked change accepted.

python-docx's own `text` misses insertions, content controls and text boxes, and keeps hidden runs, so the text is
gathered from the elements.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from connectors.documents.word_numbering import W, value_of
from connectors.inline import PLAIN, SHIFTS, Run, spell_number, write_checkbox
from connectors.office import RELATIONSHIP

Element = Any

ON = ("1", "true", "on")

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = {f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}rPr", f"{W}sdtPr", f"{W}rt", _FALLBACK}
_MARKS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_SHIFTS = SHIFTS | {f"{_MATH}sup": 1, f"{_MATH}sub": -1}
_MATH_BRACKETS = {f"{_MATH}num": ("(", ")/"), f"{_MATH}den": ("(", ")"), f"{_MATH}d": ("(", ")")}
_MATH_BRACKETS |= {f"{_MATH}rad": ("√(", ")")}
_NOTE_FORMS = {f"{W}footnoteReference": "decimal", f"{W}endnoteReference": "lowerRoman"}
_HYPERLINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"\\]+)')
_SYMBOLS = {
    "Wingdings": {0x6F: "☐", 0x71: "☐", 0x72: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☑", 0xFB: "✗", 0xFC: "✓"},
    "Wingdings 2": {0x2A: "☐", 0xA3: "☐", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0x4F: "✗", 0x50: "✓"},
    "Symbol": {0x2D: "-", 0x6D: "µ", 0xA3: "≤", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "x", 0xB9: "≠"},
}


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root}
        self._settings: dict[tuple[str | None, str], dict[str, str]] = {}

    def name_of(self, paragraph: Element) -> str:
        style = self._styles.get(value_of(paragraph, f"pPr/{W}pStyle") or "")
        return "" if style is None else value_of(style, "name") or ""

    def of_paragraph(self, paragraph: Element, group: str = "pPr") -> dict[str, str]:
        """The settings that it has itself, or else from its styles."""
        return self._inherit(value_of(paragraph, f"pPr/{W}pStyle"), group) | _list_settings(paragraph, group)

    def of_run(self, run: Element, from_paragraph: dict[str, str]) -> dict[str, str]:
        own = _list_settings(run, "rPr")
        return from_paragraph | self._inherit(own.get("rStyle"), "rPr") | own

    def _inherit(self, name: str | None, group: str) -> dict[str, str]:
        if name and name in self._styles and (name, group) not in self._settings:
            style = self._styles[name]
            self._settings[name, group] = {}  # styles can be based on each other in a circle
            self._settings[name, group] = self._inherit(value_of(style, "basedOn"), group) | _list_settings(
                style, group
            )
        return self._settings.get((name, group), {})


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    shows_result: bool = False


class TextReader:
    """Reads paragraphs in order, and keeps what they refer to: footnotes, comments and what floats beside them."""

    def __init__(self, styles: Styles, *, include_hidden: bool) -> None:
        self.hid_text = False
        self.unread: set[str] = set()
        self.floating: list[Element] = []
        self.note_marks: dict[str, dict[str, str]] = {tag: {} for tag in _NOTE_FORMS}
        self.anchors: dict[str, list[Run]] = {}
        self._styles, self._include_hidden = styles, include_hidden
        self._fields: list[_Field] = []
        self._open_comments: set[str] = set()

    def read_runs(self, paragraph: Element, part: Any) -> list[Run]:
        runs = []
        for run in self._walk(paragraph, PLAIN, self._styles.of_paragraph(paragraph, "rPr"), part):
            runs.append(run)
            for comment in self._open_comments:
                self.anchors[comment].append(run._replace(link=""))
        for comment in self._open_comments:
            self.anchors[comment].append(Run(" "))
        self._fields = [field for field in self._fields if field.shows_result]
        return runs

    def _walk(self, parent: Element, style: Run, settings: dict[str, str], part: Any) -> Iterator[Run]:
        for child in parent:
            if child.tag == f"{W}r":
                own = self._styles.of_run(child, settings)
                if own.get("vanish") in ON and not self._include_hidden:
                    self.hid_text |= child.find(f"{W}t") is not None
                    continue
                is_struck = own.get("strike") in ON or own.get("dstrike") in ON
                shift = _SHIFTS.get(own.get("vertAlign", ""), 0)
                yield from self._walk(child, style._replace(is_struck=is_struck, shift=shift), settings, part)
            elif child.tag in (f"{W}hyperlink", f"{W}fldSimple"):
                yield from self._walk(child, style._replace(link=_find_target(child, part)), settings, part)
            elif child.tag in _SHIFTS:
                yield from self._walk(child, style._replace(shift=_SHIFTS[child.tag]), settings, part)
            elif child.tag in _MATH_BRACKETS:
                opening, closing = (style._replace(text=text) for text in _MATH_BRACKETS[child.tag])
                yield from (opening, *self._walk(child, style, settings, part), closing)
            elif child.tag in _NOTE_FORMS:
                yield Run(self._mark_note(child), style.is_struck)
            elif (text := self._read_leaf(child)) is None:
                yield from self._walk(child, style, settings, part)
            elif all(field.shows_result for field in self._fields) or child.tag == f"{W}fldChar":
                yield style._replace(text=text, link=style.link or self._find_field_target())

    def _read_leaf(self, element: Element) -> str | None:
        """None if the element's text is in its children."""
        if element.tag in _LEFT_OUT or not isinstance(element.tag, str):
            return ""
        match element.tag.rpartition("}")[2]:
            case "t":
                return str(element.text or "")
            case "sym":
                symbols = _SYMBOLS.get(element.get(f"{W}font"), {})
                return symbols.get(int(element.get(f"{W}char", "0"), 16) & 0xFF, "")
            case "fldChar":
                return self._step_field(element)
            case "instrText" if self._fields:
                self._fields[-1].instruction += element.text or ""
            case "commentRangeStart" | "commentRangeEnd" | "commentReference" as name:
                self.anchors.setdefault(comment := element.get(f"{W}id"), [])
                (self._open_comments.add if name.endswith("Start") else self._open_comments.discard)(comment)
            case "txbxContent":
                self.floating.append(element)
            case "graphicData" if "/word/" not in element.get("uri", ""):  # Word's own shapes hold text boxes
                self.floating.append(element)
            case "imagedata" | "OLEObject" as name:
                self.unread.add("pictures" if name == "imagedata" else "embedded objects")
            case _:
                return _MARKS.get(element.tag)
        return ""

    def _step_field(self, mark: Element) -> str:
        """A field is an instruction and then its result. The state of a form's box or list is in its first mark."""
        step = mark.get(f"{W}fldCharType")
        if step == "begin":
            self._fields.append(_Field())
        elif self._fields and step == "separate":
            self._fields[-1].shows_result = True
        elif self._fields:
            self._fields.pop()
        if (box := mark.find(f"{W}ffData/{W}checkBox")) is not None:
            return write_checkbox((value_of(box, "checked") or value_of(box, "default")) in ON)
        if (choices := mark.find(f"{W}ffData/{W}ddList")) is not None:
            chosen = int(value_of(choices, "result") or value_of(choices, "default") or 0)
            return "".join(entry.get(f"{W}val", "") for entry in choices.findall(f"{W}listEntry")[chosen : chosen + 1])
        return ""

    def _find_field_target(self) -> str:
        return _parse_target(self._fields[-1].instruction) if self._fields else ""

    def _mark_note(self, reference: Element) -> str:
        marks = self.note_marks[reference.tag]
        number = spell_number(len(marks) + 1, _NOTE_FORMS[reference.tag])
        return marks.setdefault(reference.get(f"{W}id"), f"[^{number}]")


def find_shown(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags that are not deleted."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _LEFT_OUT:
            yield from find_shown(child, *tags)


def _list_settings(holder: Element, group: str) -> dict[str, str]:
    found = [*holder.iterfind(f"{W}{group}/{W}*"), *holder.iterfind(f"{W}{group}/{W}numPr/{W}*")]
    return {setting.tag.removeprefix(W): setting.get(f"{W}val", "on") for setting in found}


def _find_target(element: Element, part: Any) -> str:
    if (link := part.rels.get(element.get(f"{RELATIONSHIP}id"))) is None:
        return _parse_target(element.get(f"{W}instr", ""))
    return "#".join(filter(None, [link.target_ref, element.get(f"{W}anchor")]))


def _parse_target(instruction: str) -> str:
    found = _HYPERLINK_FIELD.match(instruction)
    return found[1] if found else ""
