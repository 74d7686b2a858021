"""One thing that a memory file says."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from connectors.cleaning import clean, one_line
from connectors.text.dates import parse_time

MOST_TAGS = 20
TIME_FIELDS = ("date", "time", "timestamp", "updated", "updated_at", "created", "created_at")


@dataclass(frozen=True, slots=True)
class Labels:
    """What front matter, or a fact's other fields, say of a note."""

    type: str | None = None
    tags: tuple[str, ...] = ()
    time: datetime | None = None

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Labels":
        if isinstance(nested := fields.get("metadata"), dict):
            fields = {**nested, **fields}
        type, tags = fields.get("type"), fields.get("tags")
        listed = tags.split(",") if isinstance(tags, str) else tags if isinstance(tags, list) else []
        names = (one_line(clean(tag), limit=100) for tag in listed if isinstance(tag, str))
        return cls(
            type.strip().lower() if isinstance(type, str) else None,
            tuple(filter(None, names))[:MOST_TAGS],
            next(filter(None, (parse_time(fields.get(name)) for name in TIME_FIELDS)), None),
        )


@dataclass(frozen=True, slots=True)
class Note:
    """`context` is what leads up to `text`. A note that was passed over has the reason in `skipped`."""

    lines: tuple[int, int]
    text: str = ""
    context: str = ""
    labels: Labels = Labels()
    skipped: str | None = None

    @property
    def statement(self) -> str:
        return " ".join(f"{self.context} {self.text}".split())
