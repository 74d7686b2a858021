"""One message, whatever kind of file it was in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

SEALED = "its content is encrypted or sealed, and is not read"
INLINE_PICTURES = "not read: pictures"  # as the reader of its HTML says it

_REPLY_MARKS = re.compile(r"\A(?:\s*(?:re|fwd?|aw|wg|sv|vs|tr|rv|odp|antw)(?:\[\d+\])? ?:)+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Body:
    text: str
    is_html: bool = False


@dataclass(frozen=True, slots=True)
class Mail:
    """`sender` and `recipients` are pairs of a name and an address. `remarks` say what could not be read."""

    id: str
    subject: str
    sender: tuple[str, str]
    recipients: Sequence[tuple[str, str]]
    time: datetime | None
    bodies: Sequence[Body]
    attachments: Sequence[Attachment]
    remarks: Sequence[str] = ()


def thread_of(subject: str) -> str:
    """What a subject shares with its replies and forwards."""
    return " ".join(_REPLY_MARKS.sub("", subject).split())
