"""What a document says of its own status, and of the records that it supersedes or is superseded by.

A status is a field near the top: a "Status" section, a "Status:" line, a row of a table, or front matter. A file with
several, such as a log of decisions or a list of tasks, has no status as a whole.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote

from brain.evidence.names import RecordNumber
from brain.store.tables import RecordStatus
from connectors.base import Passage

OPENING_PASSAGES = 8
MOST_REFERENCES = 20

_VALUES = {
    RecordStatus.SUPERSEDED: "super[sc]eded|replaced|deprecated|obsoleted?|retired|reverted|revoked|rescinded",
    RecordStatus.REJECTED: "rejected|withdrawn|declined|abandoned|not accepted|not approved",
    RecordStatus.PROPOSED: "proposed|pending|(?:under|in) (?:review|discussion)",
    RecordStatus.DRAFT: "draft",
    RecordStatus.ACCEPTED: "accepted|approved|adopted|final",
}
_VALUE = re.compile("|".join(rf"\b(?P<{status}>{words})\b" for status, words in _VALUES.items()), re.IGNORECASE)
_PARTLY = re.compile(r"\b(?:partly|partially|in part|parts? of|sections?)\b", re.IGNORECASE)
_HEADING = re.compile(r"[\W\d]*status\W*", re.IGNORECASE)
_FIELD = re.compile(r"^[\W_]{0,8}status[*_ ]{0,4}(?:[:|\t]| - )(.*)", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->|~~.*?~~", re.DOTALL)
# Said of the document itself: with no subject, after its status, or after "This ADR".
_RELATION = re.compile(
    rf"""(?:^|[.;:,(|]|(?-x:{_VALUES[RecordStatus.ACCEPTED]})|\bthis(?:\ \w+){{0,2}}?)[\W_]{{0,8}}
    (?:(?:is|was|has\ been|and|now|also|partly|partially|in\ part)\ ){{0,3}}
    (?:(?P<passive>(?:super[sc]eded|replaced|obsoleted)(?:\ in\ part)?[-_ ]by)|super[sc]edes|replaces|obsoletes)
    (?=(?P<rest>.{{0,400}}))""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_REFERENCE = re.compile(
    r"""(?:[\s:,&*_|"'\[]|\b(?:and|the|in\ part|parts?\ of)\b)*?
    (?:\[(?P<label>[^\[\]]*)\]\((?P<target>[^)\s#]*)[^)]*\)
    |(?P<file>[\w./%-]+\.(?:md|rst|adoc|txt|docx|pdf|html))\b
    |(?:(?P<series>adr|rfc|(?-i:[A-Z]{2,5}))s?[-_ ]?|(?:decision|record)\ )\#?(?P<number>\d{1,6})\b
    |\#?(?P<bare>\d{1,6})(?=\s*(?:$|[,;|)\]"']|\.(?!\d)|and\b)))""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class StatedStatus:
    """A reference is a file's name or a record's number."""

    status: RecordStatus | None = None
    supersedes: list[str] = field(default_factory=list)
    supersedes_in_part: list[str] = field(default_factory=list)
    superseded_by: list[str] = field(default_factory=list)


def is_prose(passage: Passage) -> bool:
    """Only prose speaks for its file. A sheet may be hidden from some readers, and an archive's member is its own."""
    return not (passage.turn or passage.part or passage.locator.keys() & {"range", "rows", "file"})


def is_status_section(passage: Passage) -> bool:
    return bool(passage.path and _HEADING.fullmatch(passage.path[-1]))


def read_status(opening: Sequence[Passage]) -> StatedStatus:
    """`opening` is the prose that a document begins with, and any later "Status" sections."""
    values = _find_status_fields(opening)
    if len(values) > 1 or any(map(_lists_choices, values)):
        return StatedStatus()
    stated = StatedStatus(parse_status(values[0]) if values else None)
    for found in _RELATION.finditer(_COMMENT.sub("", "\n".join(passage.text for passage in opening))):
        references = list(_read_references(found["rest"]))
        is_partial = bool(_PARTLY.search(found[0] + re.split(r"[.;] ", found["rest"])[0]))
        if not found["passive"]:
            (stated.supersedes_in_part if is_partial else stated.supersedes).extend(references)
        elif references and (values or "this" in found[0].lower() or not found[0].startswith(tuple(".;:,(|"))):
            stated.superseded_by += references
            stated.status = RecordStatus.PARTLY_SUPERSEDED if is_partial else RecordStatus.SUPERSEDED
    return stated


def parse_status(value: str) -> RecordStatus | None:
    """Each line may open with a status, and the last is the latest."""
    status = None
    for line in _COMMENT.sub("", value).splitlines():
        found = _VALUE.search(line)
        if found and not any(map(str.isalpha, _PARTLY.sub("", line[: found.start()]))):
            status = RecordStatus(str(found.lastgroup))
            if status == RecordStatus.SUPERSEDED and _PARTLY.search(line):
                status = RecordStatus.PARTLY_SUPERSEDED
    return status


def _lists_choices(value: str) -> bool:
    """As a template does."""
    lines = _COMMENT.sub("", value).splitlines()
    return any(len({found.lastgroup for found in _VALUE.finditer(line)}) > 2 for line in lines)


def _find_status_fields(opening: Sequence[Passage]) -> list[str]:
    """One value for each heading that has a status under it. Below the top two levels, it is a section's own."""
    sections: dict[tuple[str, ...], str] = {}
    fields = []
    for passage in opening:
        if is_status_section(passage):
            sections[passage.path] = sections.get(passage.path, "") + _FIELD.sub(r"\1", passage.text) + "\n"
        elif len(passage.path) <= 2:
            fields += _FIELD.findall(passage.text)
    values = [*fields, *sections.values()]
    is_repeated = len(fields) == len(sections) == 1 and parse_status(values[0]) == parse_status(values[1])
    return values[1:] if is_repeated else values


def _read_references(text: str) -> Iterator[str]:
    """Those that the text opens with, one after another."""
    position = 0
    for _ in range(MOST_REFERENCES):
        if (found := _REFERENCE.match(text, position)) is None:
            return
        position = found.end()
        target = PurePosixPath(unquote(found["target"] or found["file"] or ""))
        if target.suffix:
            yield target.name
        elif found["label"]:
            yield from filter(None, [str(RecordNumber.parse(found["label"]) or "")])
        elif number := found["number"] or found["bare"]:
            yield str(RecordNumber(found["series"] or "", int(number)))
