"""Write formatted text as plain text that means the same, whatever the format that it came from.

Struck-out text is left out and reported, as hidden text is. The rest follows Markdown where that has a form:
`[text](target)`, `[x]`, `[^1]`, and `10^6` for what is raised. Raised digits such as `⁶` are not used, because
searching and comparing fold them into plain ones.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from connectors.base import Note

STRUCK_OUT = "(struck out)"
"""Stands for a cell whose whole text is struck out, which does not mean what an empty cell does."""

_MAX_TARGET = 500
_MAX_ANCHOR = 80
_MAX_SPELLED = 4000
_NUMERALS = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_NUMERALS |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_TICKS = ("[x]", "☑", "☒")
_NO_TARGET = re.compile(r"#|(?:javascript|data|about):", re.IGNORECASE)
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|o|TM|SM", re.IGNORECASE)
_SIGNED_START = re.compile(r"[-+\u2212]?\w")
_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()\s]+)\)")
_PAGE_NUMBER = re.compile(r"\W*(?:page\W*)?\d*(?:\W+(?:of\W+)?\d+)?\W*", re.IGNORECASE)
_ESCAPES = str.maketrans({"(": "%28", ")": "%29", " ": "%20", "\n": "", "\t": ""})


class Run(NamedTuple):
    """A stretch of text in one style. `shift` is above zero for a superscript, and below it for a subscript."""

    text: str
    is_struck: bool = False
    shift: int = 0
    link: str = ""


PLAIN = Run("")
SHIFTS = {"superscript": 1, "subscript": -1}


class RunWriter:
    """Writes the runs of one document or sheet, and counts those that it leaves out."""

    def __init__(self, *, keep_struck: bool = False) -> None:
        self.left_out = 0
        self._keep_struck = keep_struck

    def write(self, runs: Iterable[Run]) -> str:
        shown = [run for run in runs if run.text]
        if "".join(run.text for run in shown if not run.is_struck).strip() in _TICKS:
            shown = [run._replace(is_struck=False) for run in shown]  # a task is struck out to say that it is done
        stretches = groupby(shown, key=lambda run: run.link)
        return "".join(_write_link(self._write_styles(stretch), target) for target, stretch in stretches)

    def write_cell(self, runs: Iterable[Run]) -> str:
        before = self.left_out
        return self.fill_cell(self.write(runs), before)

    def fill_cell(self, text: str, left_out_before: int) -> str:
        return STRUCK_OUT if self.left_out > left_out_before and not text.strip() else text

    def notes(self, part: str | None = None) -> Iterator[Note]:
        if self.left_out:
            yield Note("left out: struck-out text", part)

    def _write_styles(self, runs: Iterable[Run]) -> str:
        written, after_shift, after_cut = "", False, False
        for (is_struck, shift), alike in groupby(runs, key=lambda run: (run.is_struck, run.shift)):
            text = "".join(run.text for run in alike)
            if is_struck and text.strip():
                if not self._keep_struck:
                    self.left_out += 1
                    after_cut = True
                    continue
                text = _surround(text, "~~", "~~")
            elif shift:
                text = _write_shifted(text, shift, written)
            if after_cut and written.endswith(" "):
                text = text.lstrip(" ")
            if after_shift and written[-1:].isalnum() and text[:1].isalnum():
                written += " "
            written += text
            after_shift, after_cut = shift > 0 or (shift < 0 and text.startswith("_")), False
        return written


def write_checkbox(is_ticked: bool) -> str:
    return "[x]" if is_ticked else "[ ]"


def write_comment(author: str | None, text: str, anchor: str = "") -> str:
    """`anchor` is the text that the comment is attached to."""
    anchor = " ".join(anchor.split())
    if len(anchor) > _MAX_ANCHOR:  # cut between words, since half of a secret would not be recognised
        anchor = anchor[: _MAX_ANCHOR + 1].rpartition(" ")[0] + "…"
    author = (author or "").strip()
    by = f" by {author}" if author else ""
    text = text.strip().removeprefix(f"{author}:")  # Excel opens a note with its author's name
    on = f" on “{anchor}”" if anchor.strip("…") else ""
    return f"Comment{by}{on}: {' '.join(text.split())}"


def spell_number(number: int, form: str | None) -> str:
    """`form` is as Word names it. Forms other than letters and Roman numerals are given in digits."""
    match form if 0 < number < _MAX_SPELLED else None:
        case "lowerLetter":
            repeats, letter = divmod(number - 1, 26)
            return chr(ord("a") + letter) * (repeats + 1)
        case "lowerRoman":
            spelled = ""
            for numeral, worth in _NUMERALS.items():
                times, number = divmod(number, worth)
                spelled += numeral * times
            return spelled
        case "upperLetter" | "upperRoman" as upper:
            return spell_number(number, upper.replace("upper", "lower")).upper()
        case "decimalZero":
            return f"{number:02}"
    return str(number)


def is_page_number(text: str) -> bool:
    """Whether a header or footer says no more than which page it is on."""
    return bool(_PAGE_NUMBER.fullmatch(text))


def split_links(text: str) -> tuple[str, list[str]]:
    """The text without its links' targets, and those targets."""
    if "](" not in text:
        return text, []
    return _LINK.sub(r"\1", text), [target for _, target in _LINK.findall(text)]


def note_unread(things: Iterable[str], part: str | None = None) -> Iterator[Note]:
    if names := sorted(set(things)):
        yield Note(f"not read: {', '.join(names)}", part)


def tell_target(text: str, target: str) -> str:
    """A link's target, or nothing if it leads nowhere else or the text already shows it."""
    target = target.strip()
    is_shown = target.split(":", 1)[-1].strip("/") in text and "." in target
    return "" if is_shown or _NO_TARGET.match(target) or len(target) > _MAX_TARGET else target.translate(_ESCAPES)


def _write_link(text: str, target: str) -> str:
    if target and text.strip() and (target := tell_target(text, target)):
        return _surround(text, "[", f"]({target})")
    return text


def _write_shifted(text: str, shift: int, before: str) -> str:
    """A subscript needs a mark only after a digit: `CO2` reads as it should."""
    shown = text.strip()
    if shift < 0:
        return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text
    if not _SIGNED_START.match(shown) or (_ORDINAL.fullmatch(shown) and before[-1:].isalnum()):
        return text
    return _surround(text, "^(", ")") if " " in shown else _surround(text, "^", "")


def _surround(text: str, opening: str, closing: str) -> str:
    shown = text.strip()
    return text.replace(shown, f"{opening}{shown}{closing}", 1)
