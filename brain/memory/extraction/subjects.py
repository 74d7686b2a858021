"""Word a line of a document so that it stands alone: its own words, after those of what it stands under."""

import re
from collections.abc import Sequence

from brain.episodes.titles import shorten
from brain.memory.drafts import STATEMENT_CHARS
from brain.memory.extraction.candidates import DANGLING
from brain.memory.extraction.outline import Line
from brain.memory.extraction.sections import name_section
from brain.memory.extraction.statements import fitted, statement
from brain.text.words import stems
from connectors.text.dates import DATE_PATTERNS

SUBJECT_CHARS = 90

_NUMBERING = re.compile(r"^(?:\d+[.)/][\d.]* |\d\d?:\d\d(?: ?[ap]m)?\W*)", re.IGNORECASE)
_DATE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern in DATE_PATTERNS[:-1]), re.IGNORECASE)
_LEFT_BY_DATE = re.compile(r"^[\W_]+ |(?:,? (?:of|on|for|held on))?(?:[\s,:/\u2013-]|\(\))*$")


def word_line(line: Line, subjects: Sequence[str]) -> str | None:
    """`subjects` go from the widest to the nearest, and the widest are the first to be left out for want of room."""
    text = line.text
    if DANGLING.match(text) and line.previous:
        text = f"{line.previous} {text}"
    if not (body := statement(text)) or (DANGLING.match(text) and not line.leads):
        return None
    for start in range(len(subjects)):
        subject = " > ".join(subjects[start:])
        if len(subject) + len(body) + 2 <= STATEMENT_CHARS:
            return f"{subject}: {body}"
    return body


def word_under_label(line: Line, label: str) -> str | None:
    """The label always stays, since it carries a record's status."""
    body = word_line(line, [])
    body = body and fitted(body.removesuffix("."), STATEMENT_CHARS - len(label) - 2)
    return body and f"{label}: {body}" + ("" if body.endswith(("…", "?", '."', ".)")) else ".")


def list_subjects(line: Line, title: str, *, keep_dates: bool) -> list[str]:
    """The title and the nearest lead or heading, if they name a subject which the line does not name itself.

    A meeting's date is left out, so that what two meetings both say is one memory.
    """
    headings = [heading for heading in line.headings if heading != title and _names_subject(heading)]
    leads = [lead for lead in line.leads if _names_subject(lead)]
    is_real_title = " " in title or title in line.headings
    subjects: list[str] = []
    known = stems(line.text)
    for name in [*(leads or headings)[-1:], *([title] if is_real_title and _names_subject(title) else [])]:
        subject = _tidy(name, keep_dates=keep_dates)
        if 2 * len(stems(subject) - known) > len(stems(subject)) or (name in leads and subject):
            subjects.insert(0, subject)
            known |= stems(subject)
    return subjects


def _names_subject(name: str) -> bool:
    return name_section(name) is None and bool(stems(_tidy(name, keep_dates=False)))


def _tidy(name: str, *, keep_dates: bool) -> str:
    name = _NUMBERING.sub("", name)
    name = name if keep_dates else " ".join(_LEFT_BY_DATE.sub("", _DATE.sub("", name)).split())
    return (shorten(name, SUBJECT_CHARS) if len(name) > SUBJECT_CHARS else name).rstrip(":.! ")
