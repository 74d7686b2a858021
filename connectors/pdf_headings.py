"""The heading that a page gives itself. Most PDFs have no outline, and a table's later rows need their title."""

import re
from itertools import islice, takewhile

LINES_SEARCHED = 6
MOST_LINES = 3
LONGEST_LINE = 100
CAPITALIZED = 0.7

_NAVIGATION = re.compile(r"(?:table of )?contents|index|page \d+(?: of \d+)?|[^a-z]*", re.IGNORECASE)


def page_heading(text: str) -> str:
    """The short lines in title case or capitals that open the page, without page numbers and links to the contents."""
    lines = (" ".join(line.split()) for line in text.split("\n", LINES_SEARCHED)[:LINES_SEARCHED])
    opening = takewhile(_is_heading, (line for line in lines if not _NAVIGATION.fullmatch(line)))
    return " ".join(islice(opening, MOST_LINES))


def under(section: str, heading: str) -> str:
    """The outline's section, and the page's own heading if that says more."""
    return section if heading.casefold() in section.casefold() else " > ".join(filter(None, (section, heading)))


def _is_heading(line: str) -> bool:
    words = re.findall(r"[^\W\d_]{4,}", line)
    is_sentence = line.endswith((".", "?", "!")) and not re.search(r"\b(?:inc|co|corp|ltd)\.$", line, re.IGNORECASE)
    capitals = sum(word[0].isupper() for word in words)
    return bool(words) and len(line) <= LONGEST_LINE and not is_sentence and capitals >= CAPITALIZED * len(words)
