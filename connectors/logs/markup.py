"""Work with the XML-like tags that harnesses put in messages. The text around them is not XML."""

import re
from collections.abc import Iterator


def cut(text: str, tags: str, marker: str = "") -> str:
    """Put `marker` in place of each element whose name matches the pattern `tags`."""
    kept, position = [], 0
    for start, end in _elements(text, tags):
        kept.append(text[position:start])
        position = end
    return marker.join([*kept, text[position:]])


def inside(text: str, tag: str) -> str:
    """The content of the first `tag`, or nothing."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _elements(text: str, tags: str) -> Iterator[tuple[int, int]]:
    """An element that never closes was cut short if its tag ends a line. Otherwise someone is talking about the tag."""
    opening = re.compile(rf"<({tags})(?: [^<>\n]{{0,200}})?>")
    position, unclosed = 0, set()
    while found := opening.search(text, position):
        position, closing = found.end(), f"</{found[1]}>"
        if text.endswith("`", 0, found.start()) and text.startswith("`", position):
            continue
        if closing not in unclosed and (end := text.find(closing, position)) >= 0:
            position = end + len(closing)
            yield found.start(), position
        elif text.startswith(("\n", "\r\n", "\\n"), position):
            yield found.start(), len(text)
            return
        else:
            unclosed.add(closing)
