"""The Atlassian Document Format, in which Jira gives descriptions and comments, as Markdown."""

from datetime import UTC, datetime
from textwrap import indent

from connectors.sources.client import Json

_RUNS = {"paragraph", "heading", "codeBlock", "taskItem", "decisionItem"}
_LISTS = {"bulletList", "orderedList", "taskList", "decisionList"}
_TASK_MARKS = {"DONE": "[x] ", "TODO": "[ ] ", "DECIDED": "Decision: "}


def write_document(node: Json) -> str:
    """A kind of node that is not known gives the text inside it."""
    if not isinstance(node, dict):
        return node or ""
    kind, attributes = node.get("type"), node.get("attrs") or {}
    parts = [write_document(child) for child in node.get("content") or []]
    match kind:
        case "text":
            return _write_text(node)
        case "hardBreak":
            return "\n"
        case "date":
            return f"{datetime.fromtimestamp(int(attributes['timestamp']) / 1000, UTC):%Y-%m-%d}"
        case "codeBlock":
            return f"```\n{''.join(parts)}\n```"
        case "tableRow":
            return f"| {' | '.join(' '.join(cell.split()) for cell in parts)} |"
        case "table":
            return "\n".join(parts)
        case _ if kind in _LISTS:
            first = int(attributes.get("order", 1))
            labels = (f"{first + index}." if kind == "orderedList" else "-" for index in range(len(parts)))
            return "\n".join(
                f"{label} {indent(item, '  ').lstrip()}" for label, item in zip(labels, parts, strict=True)
            )
        case _ if kind in _RUNS:
            return _TASK_MARKS.get(attributes.get("state", ""), "") + "".join(parts)
    label = next(filter(None, map(attributes.get, ("text", "shortName", "url", "title"))), "")
    return ("\n" if kind == "listItem" else "\n\n").join(filter(None, [label, *parts]))


def _write_text(node: Json) -> str:
    text = str(node["text"])
    for mark in node.get("marks") or []:
        if mark["type"] == "strike":
            text = f"~~{text}~~"
        elif mark["type"] == "link" and mark["attrs"]["href"] != text:
            text = f"{text} ({mark['attrs']['href']})"
    return text
