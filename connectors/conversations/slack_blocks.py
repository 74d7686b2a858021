"""Write Slack's blocks and attachments in the markup of a message's own text."""

from collections.abc import Iterable

from connectors.conversations.json_values import first_string, mapping, sequence, string
from connectors.conversations.records import Record

_MAX_DEPTH = 10
_CONTROLS = ("actions", "input", "divider")
_RUNS = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")


def write_blocks(blocks: object, depth: int = 0) -> str:
    if depth > _MAX_DEPTH:
        return ""
    return _join_lines(_write_block(mapping(block), depth + 1) for block in sequence(blocks))


def write_card(card: Record) -> str:
    """An attachment, whose `fallback` is for programs that cannot show the rest."""
    title, link = string(card.get("title")), string(card.get("title_link"))
    fields = (mapping(field) for field in sequence(card.get("fields")))
    shared = (mapping(mapping(entry).get("message")) for entry in sequence(card.get("message_blocks")))
    lines = [
        string(card.get("pretext")),
        f"{title} ({link})" if title and link else title,
        string(card.get("text")) or _join_lines(write_blocks(message.get("blocks")) for message in shared),
        *(": ".join(str(field[key]) for key in ("title", "value") if field.get(key)) for field in fields),
        write_blocks(card.get("blocks")),
    ]
    return _join_lines(lines) or string(card.get("fallback")) or ""


def _write_block(block: Record, depth: int) -> str:
    kind = block.get("type")
    if kind in _CONTROLS:
        return ""
    if kind in _RUNS:
        return "".join(_write_run(mapping(run)) for run in sequence(block.get("elements")))
    if kind == "rich_text_list":
        return _join_lines(f"- {write_blocks([item], depth)}" for item in sequence(block.get("elements")))
    if kind == "table":
        rows = (sequence(row) for row in sequence(block.get("rows")))
        return _join_lines(" | ".join(write_blocks([cell], depth) for cell in row) for row in rows)
    inner = [block.get("title"), block.get("text"), *sequence(block.get("fields")), *sequence(block.get("elements"))]
    return string(block.get("text")) or write_blocks([part for part in inner if part], depth)


def _write_run(run: Record) -> str:
    match run:
        case {"type": "link", "url": url}:
            return f"<{url}|{run.get('text') or ''}>"
        case {"type": "user", "user_id": user}:
            return f"<@{user}>"
        case {"type": "channel", "channel_id": channel}:
            return f"<#{channel}>"
        case {"type": "emoji", "name": name}:
            return f":{name}:"
        case {"text": str(text)}:
            escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            return f"~~{escaped}~~" if mapping(run.get("style")).get("strike") else escaped
    return first_string(run, "fallback", "range") or ""


def _join_lines(lines: Iterable[str | None]) -> str:
    return "\n".join(filter(None, lines))
