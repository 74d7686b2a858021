"""Take values out of JSON whose shape nobody guarantees."""

import json
from collections.abc import Iterator

from connectors.conversations.records import Record


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value.strip() else None


def first_string(record: Record, *keys: str) -> str | None:
    return next(filter(None, (string(record.get(key)) for key in keys)), None)


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def embedded(value: object) -> Record:
    """An object, which may have been stored as a JSON string."""
    try:
        return mapping(json.loads(value) if isinstance(value, str) else value)
    except (ValueError, RecursionError):
        return {}


def render(record: Record) -> str:
    """One `path: value` line for each value, with strings as they read and not as JSON escapes them."""
    return "\n".join(f"{path}: {text}" if path else text for path, text in _leaves(record))


def _leaves(record: Record) -> Iterator[tuple[str, str]]:
    pending: list[tuple[str, object]] = [("", record)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict):
            pending += [(f"{path[-200:]}.{key}" if path else key, item) for key, item in reversed(value.items())]
        elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            pending += [(path, item) for item in reversed(value)]
        elif text := ", ".join(map(_scalar, value)) if isinstance(value, list) else _scalar(value):
            yield path, text


def _scalar(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)
