"""Work with the XML-like tags that harnesses put in messages. The text around them is not XML."""

import re
from collections.abc import Iterator

_CLOSING = re.compile(r"</[^<>\n]{1,100}>")


def cut(text: str, tags: str, marker: str = "", *, keep_lines: bool = False) -> str:
    """Put `marker` in place of each element whose name matches the pattern `tags`."""
    kept, position = [], 0
    for start, end in _elements(text, tags):
        kept += [text[position:start], marker]
        if keep_lines:
            kept.append("\n" * text.count("\n", start, end))
        position = end
    return "".join([*kept, text[position:]])


def separate(text: str, tags: str) -> tuple[str, str]:
    """The elements that start a line outside a code fence, and the rest of the text."""
    elements, rest = [], []
    position, scanned, fences = 0, 0, 0
    for start, end in _elements(text, tags):
        fences += text.count("```", scanned, start)
        scanned = end
        if fences % 2 == 0 and (start == position or text[start - 1] == "\n"):
            elements.append(text[start:end])
            rest.append(text[position:start])
            position = end
    return "\n".join(elements), "".join([*rest, text[position:]]).strip()


def inside(text: str, tag: str) -> str:
    """The content of the first `tag`, or nothing."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _elements(text: str, tags: str) -> Iterator[tuple[int, int]]:
    """An element that never closes was cut short if its tag ends a line. Otherwise someone is talking about the tag."""
    opening = re.compile(rf"<({tags})(?: [^<>\n]{{0,1000}})?>")
    position, closings = 0, set(_CLOSING.findall(text))
    while found := opening.search(text, position):
        position, closing = found.end(), f"</{found[1]}>"
        if text.endswith("`", 0, found.start()) and text.startswith("`", position):
            continue
        if closing in closings and (end := text.find(closing, position)) >= 0:
            position = end + len(closing)
            yield found.start(), position
        elif text.startswith(("\n", "\r\n", "\\n"), position):
            yield found.start(), len(text)
            return
        else:
            closings.discard(closing)
