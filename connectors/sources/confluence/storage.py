"""Confluence's storage format, as plain HTML.

A page as Confluence renders it would not do. Its macros pull in other pages and issues, with the rights of the token.
"""

import re
from html import escape, unescape
from html.parser import HTMLParser

_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_AS_HTML = {
    **dict.fromkeys(("ac:rich-text-body", "ac:layout-cell", "ac:adf-content"), "div"),
    "ac:plain-text-body": "pre",
    "ac:task-list": "ul",
    "ac:task": "li",
}
_UNSHOWN = {"ac:parameter", "ac:placeholder", "ac:task-id", "ac:task-uuid", "ac:adf-attribute", "ac:adf-fallback"}
_SHOWN_PARAMETERS = ("title", "key")
_LABELS = ("ri:content-title", "ri:filename", "ri:space-key")
_TASK_MARKS = {"complete": "[x] ", "incomplete": "[ ] "}
_TAG = re.compile(r"<(/?\w*)")
_TEXT_MARKS = {
    **dict.fromkeys(("/p", "/div", "/pre", "/tr", "/ul", "/ol", "br", *(f"/h{level}" for level in range(1, 7))), "\n"),
    **dict.fromkeys(("s", "/s", "del", "/del"), "~~"),
    **dict.fromkeys(("/td", "/th"), " | "),
    "li": "\n- ",
}


def write_page(title: str, storage: str) -> bytes:
    head = f'<!DOCTYPE html><meta charset="utf-8"><title>{escape(title)}</title><h1>{escape(title)}</h1>'
    return (head + "".join(_translate(storage))).encode(errors="replace")


def write_text(storage: str) -> str:
    """For a comment, which is one message of a conversation."""
    pieces = []
    for piece in _translate(storage):
        tag = _TAG.match(piece)
        pieces.append(_TEXT_MARKS.get(tag[1].lower(), "") if tag else unescape(piece))
    return "".join(pieces).strip()


def _translate(storage: str) -> list[str]:
    """Each piece is one tag, or escaped text."""
    writer = _Writer()
    writer.feed(_CDATA.sub(lambda found: escape(found[1]), storage))
    writer.close()
    return writer.pieces


class _Writer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._open: list[tuple[str, bool]] = []
        """Confluence's own elements, and whether each is shown."""
        self._label = ""
        """What the open link shows, unless it turns out to have words of its own."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if ":" in tag:
            self._open.append((tag, tag not in _UNSHOWN or attributes.get("ac:name") in _SHOWN_PARAMETERS))
        if tag.startswith("ri:"):
            self._label = next(filter(None, map(attributes.get, _LABELS)), "@someone" if tag == "ri:user" else "")
        elif tag == "ac:link" or tag.endswith("link-body"):
            self._label = ""
        elif tag == "time":
            self._write(escape(attributes.get("datetime") or ""))
        elif tag in _AS_HTML:
            self._write(f"<{_AS_HTML[tag]}>")
        elif ":" not in tag:
            self._write(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        if tag == "ac:link":
            self._write(escape(self._label))
        elif tag == "ac:parameter":
            self._write(" ")
        elif tag in _AS_HTML or not (":" in tag or tag == "br"):
            self._write(f"</{_AS_HTML.get(tag, tag)}>")
        if self._open and self._open[-1][0] == tag:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        is_mark = bool(self._open) and self._open[-1][0] == "ac:task-status"
        self._write(_TASK_MARKS.get(data, "") if is_mark else escape(data))

    def _write(self, html: str) -> None:
        if all(is_shown for _, is_shown in self._open):
            self.pieces.append(html)
