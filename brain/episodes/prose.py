"""The sentences that an author wrote or spoke, in plain words.

Lines come first: code, tables, quotations and pasted output are not the author's words and are dropped, and wrapped
lines are joined. Each paragraph then loses its markup, is split into sentences, and loses the stumbles of speech.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sentencex import segment

_FENCE = re.compile(r"\s*(`{3,}|~{3,})(?!.*`)")
_HEADING = re.compile(r"\s*(?:#{1,6}\s+(.+)|\*\*([^*]{1,60})\*\*:?\s*$)")
_ITEM = re.compile(r"\s*(?:[-*+•]|`?\d{1,2}[.)]`?)\s+")
_NOT_PROSE = re.compile(
    r"\s*(?:[>|$\u276f{}]|[-=_*]{3,}\s*$|\[[\w:.-]+\](?:\s*$|\s+[^A-Z])|</?[a-zA-Z][^<>]*>\s*$|time=|\d{4}[-/]\d\d[-/]\d\d[ T]\d)"
    r"|.*\\$"
)
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"!?\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)", r"\1"),
        (r"https?://\S{1,200}/pull/(\d+)[\w/#-]*", r"PR #\1"),
        (r"https?://\S{1,200}/issues/(\d+)[\w/#-]*", r"issue #\1"),
        (r"\*\*(?=\S)(.{1,300}?)\*\*|(?<![\w*/`])\*(?=[\w\"])([^*`]{1,200})\*(?![\w*])", r"\1\2"),
        (r"`|[\u2705\u274c\u26a0\ufe0f\u2713]|</?(?:b|i|em|strong|br|code)/?>", ""),
        (r"\u2019", "'"),
        (r"\s+", " "),
    )
]
_STUMBLES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<![\w-])(?:[Uu]h-huh|[Mm]m-hmm|[Uu]m+|[Uu]h+|[Ee]rm|[Hh]mm+|Mm+|[Aa]h)(?![\w-])[,.]?\s*", ""),
        (r"\b(?:[A-Z]_){2,}", lambda found: found[0].replace("_", "")),  # how transcripts spell out initials
        (r",? \b(?:you know|I mean),|, (?:you know|I mean)\b|, like,", ""),
        (r"(?i)\b((?:[a-z']+ ){0,3}[a-z']+)(?:,? \1)+(?![\w'-]|[./]\w)", r"\1"),
    )
]
_HESITATES = re.compile(r"\b(?:[Uu]m|[Uu]h|[Ee]rm)\b")
_BROKEN_OFF = [
    (re.compile(pattern), "")
    for pattern in (
        r"(?<![\w'-])(?!(?:a|an|as|at|be|do|go|he|in|is|it|me|no|on|or|so|to|us|we|the|for|you)\b)([a-z]{1,4}) (?=\1[a-z])",
        r"(?<![\w'-])(?:[b-z]|th|wh|sh)(?![\w'.-]) ?",
        r"\b(?:you know|I mean|basically),? ",
    )
]
_NUMBER_WORDS = re.compile(r"(?i)\b(twenty|thirty|forty|fifty|one|two|three|four|five|six|seven|eight|nine) \1\b")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    index: int
    """The position of its passage."""
    section: str = ""
    """The last heading above it within the same message."""
    is_item: bool = False
    """Whether it opens an item of a list."""


def sentences(texts: Mapping[int, str]) -> Iterator[Sentence]:
    """The sentences of consecutive passages, given by position. A code block may run from one into the next."""
    is_speech = any(_HESITATES.search(text) for text in texts.values())
    for paragraph in _paragraphs(texts):
        for number, text in enumerate(segment("en", plain(paragraph.text))):
            if words := _fluent(text, is_speech=is_speech):
                yield Sentence(words, paragraph.index, paragraph.section, paragraph.is_item and number == 0)


def plain(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return text.strip()


def _paragraphs(texts: Mapping[int, str]) -> Iterator[Sentence]:
    section, current = "", None
    for index, line in _unfenced(texts):
        heading, item = _HEADING.match(line), _ITEM.match(line)
        is_prose = bool(line.strip()) and not heading and not _NOT_PROSE.match(line)
        if current and is_prose and not item and _continues(current.text, line):
            current = Sentence(f"{current.text} {line.strip()}", current.index, section, current.is_item)
            continue
        if current:
            yield current
        section = plain(heading[1] or heading[2]).rstrip(":") if heading else section
        current = Sentence(line[item.end() if item else 0 :].strip(), index, section, bool(item)) if is_prose else None
    if current:
        yield current


def _continues(paragraph: str, line: str) -> bool:
    """A capital after a short line starts something new, as in notes written a line at a time."""
    if re.match(r"\s*\w[\w ]{0,20}: ", line) and line.lstrip()[0].isupper():
        return False
    return len(paragraph) > 55 or not line.lstrip()[0].isupper()


def _unfenced(texts: Mapping[int, str]) -> Iterator[tuple[int, str]]:
    """Lines outside code blocks. A blank line stands in for each block, and for the end of each passage."""
    fence = ""
    for index, text in texts.items():
        for line in [*text.splitlines(), ""]:
            found = _FENCE.match(line)
            yield index, "" if fence or found else line
            if found and found[1].startswith(fence):
                fence = "" if fence else found[1]


def _fluent(text: str, *, is_speech: bool) -> str:
    rules = [*_STUMBLES[:3], *(_BROKEN_OFF if is_speech else ())]
    if not _NUMBER_WORDS.search(text):  # "fifty fifty" is no stumble
        rules.append(_STUMBLES[3])
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text.strip(" ,") if re.search(r"\w", text) else ""
