"""Change one value in JSON that may have comments and trailing commas, and leave every other character as it is.

Comments and trailing commas are blanked with as many spaces. What is left is plain JSON with the same offsets, so the
standard decoder says where each member lies, and the edit is spliced into the original text.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[]}}])")
_TOKEN = re.compile(r"[^\s,:]")
_DECODER = json.JSONDecoder()

EMPTY = "{}\n"


@dataclass(frozen=True)
class _Member:
    start: int
    value: int
    end: int


def parse(text: str) -> Any:
    return json.loads(_plain(text))


def put(text: str, keys: Keys, value: object) -> str:
    """The parent must exist. The index after a list's last appends to it."""
    plain = _plain(text)
    parent = _locate(plain, keys[:-1])
    members = _members(plain, parent)
    if old := members.get(keys[-1]):
        return text[: old.value] + _written(value, text, _indent_at(text, old.start)) + text[old.end :]
    last = max(members.values(), key=lambda member: member.start, default=None)
    indent = (_indent_at(text, last.start) if last else "") or _indent_at(text, parent.value) + _step(text)
    label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
    return _append(text, parent, last, f"\n{indent}{label}{_written(value, text, indent)}")


def remove(text: str, keys: Keys) -> str:
    plain = _plain(text)
    bare = _blank(_COMMENT, text)
    member = _locate(plain, keys)
    before, after = len(bare[: member.start].rstrip()) - 1, len(bare) - len(bare[member.end :].lstrip())
    head, tail = text[: member.start], text[member.end :]
    if bare[after] == ",":
        tail = text[member.end : after] + text[after + 1 :]
    elif bare[before] == ",":
        head = text[:before] + text[before + 1 : member.start]
    if head.rstrip().endswith(("{", "[")) and not (text[before + 1 : member.start] + text[member.end : after]).strip():
        tail = tail.lstrip() if bare[after] != "," else tail
    # A line break that ends a comment has to stay, unless another takes its place.
    ends_comment = "//" in head[len(bare[:before].rstrip()) :] and not tail.startswith("\n")
    return (head if ends_comment else head.rstrip()) + tail


def _append(text: str, parent: _Member, last: _Member | None, line: str) -> str:
    closer = parent.end - 1
    head = text[:closer].rstrip()
    tail = text[len(head) :]
    if last is None:
        return head + line + (tail if "\n" in text[len(head) : closer] else f"\n{_indent_at(text, parent.value)}{tail}")
    if "," in _blank(_COMMENT, text[last.end : closer]):
        return f"{head}{line},{tail}"
    return f"{head[: last.end]},{head[last.end :]}{line}{tail}"


def _locate(plain: str, keys: Keys) -> _Member:
    start = _next_token(plain, 0)
    found = _Member(start, start, len(plain.rstrip()))
    for key in keys:
        found = _members(plain, found)[key]
    return found


def _members(plain: str, parent: _Member) -> dict[str | int, _Member]:
    members: dict[str | int, _Member] = {}
    end = parent.value + 1
    while (start := _next_token(plain, end)) < parent.end - 1:
        key, end = _DECODER.raw_decode(plain, start) if plain[parent.value] == "{" else (len(members), start)
        value = _next_token(plain, end)
        _, end = _DECODER.raw_decode(plain, value)
        members[key] = _Member(start, value, end)
    return members


def _next_token(plain: str, position: int) -> int:
    found = _TOKEN.search(plain, position)
    return found.start() if found else len(plain)


def _plain(text: str) -> str:
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


def _written(value: object, text: str, indent: str) -> str:
    return json.dumps(value, indent=_step(text), ensure_ascii=False).replace("\n", f"\n{indent}")


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _step(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "
