"""The sentences that an author wrote or spoke, in plain words.

Lines come first: code, tables, quotations and pasted output are not the author's words and are dropped, and wrapped
lines are joined. Each paragraph then loses its markup and is split into sentences.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sentencex import segment

from connectors.text.fluency import fluent

_FENCE = re.compile(r"\s*(`{3,}|~{3,})(?!.*`)")
_HEADING = re.compile(r"\s*(?:#{1,6}\s+(.+)|\*\*([^*]{1,60})\*\*:?\s*$)")
_ITEM = re.compile(r"\s*(?:[-*+•]|`?\d{1,2}[.)]`?|[a-h]\))\s+")
_NOT_PROSE = re.compile(
    r"\s*(?:[>|{}]|[-=_*]{3,}\s*$|\[[\w:.-]{2,}\](?:\s*$|\s+[^A-Z])|</?[a-zA-Z][^<>]*>\s*$|!\[)"
    r"|\s*(?:time=|\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:|(?:error|fatal|remote|warning|panic):|[a-z]+: [a-z]+: )"
    r"|.*\\$"
)
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"~~(?=\S).{1,1000}?~~|<(del|s|strike)>.{0,1000}?</\1>|\[\^\w{1,20}\]:?", ""),
        (r"<sup>([^<>]{1,40})</sup>", r"^\1"),
        (r"!?\[([^\[\]]{1,200})\]\((?:[^()\s]{1,500}|\{[%{][^()]{1,500})\)", r"\1"),
        (r"\\(?=[_*#]|[-.](?:\s|$))", ""),
        (r"https?://\S{1,200}/pull/(\d+)[\w/#-]*", r"PR #\1"),
        (r"https?://\S{1,200}/issues/(\d+)[\w/#-]*", r"issue #\1"),
        (r"\*\*(?=\S)(.{1,300}?)\*\*|(?<![\w*/`])\*(?=[\w\"])([^*`]{1,200})\*(?![\w*])", r"\1\2"),
        (r"`|(?:^|(?<=[.:] ))[\u2705\u274c\u26a0\ufe0f\u2713]+|</?(?:b|i|em|strong|br|code)/?>", ""),
        (r"\u2019", "'"),
        (r"\s+", " "),
    )
]
_PROMPT = re.compile(r"\s*[$\u276f] ")
_UNENDED = re.compile(r"(?:\S|(?:\.\.\.|\b(?:e\.g|i\.e|vs)\.) )$")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    index: int
    """The position of its passage."""
    section: str = ""
    """The last heading above it within the same message."""
    is_item: bool = False
    """Whether it opens an item of a list."""


def sentences(texts: Mapping[int, str], *, is_speech: bool = False) -> Iterator[Sentence]:
    """The sentences of consecutive passages, given by position. A code block may run from one into the next."""
    for paragraph in _paragraphs(texts):
        text = plain(paragraph.text)
        for number, (start, end) in enumerate(find_sentence_spans(text)):
            words = fluent(text[start:end]) if is_speech else text[start:end].strip()
            if re.search(r"\w", words):
                yield Sentence(words, paragraph.index, paragraph.section, paragraph.is_item and number == 0)


def find_sentence_spans(paragraph: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, with the space after it.

    The library also cuts inside `io.Reader` and `./...`, so a cut counts only where a space follows it.
    """
    spans: list[tuple[int, int]] = []
    end = 0
    for piece in segment("en", paragraph):
        is_continued = bool(spans) and _UNENDED.search(paragraph[max(spans[-1][0], end - 8) : end])
        start = paragraph.index(piece, end)
        end = start + len(piece)
        if is_continued:
            start, _ = spans.pop()
        spans.append((start, end))
    return spans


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
    """A blank line stands in for code, for what follows a shell prompt, and for the end of each passage."""
    fence, is_output = "", False
    for index, text in texts.items():
        for line in text.splitlines():
            found = _FENCE.match(line)
            is_output = bool(line.strip() and (is_output or _PROMPT.match(line)))
            yield index, "" if fence or found or is_output else line
            if found and found[1].startswith(fence):
                fence = "" if fence else found[1]
        yield index, ""
