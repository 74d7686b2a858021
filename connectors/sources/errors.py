"""How a source fails. A message says what to do, and holds no secret and none of an item's text.

`Unreachable` and its subclasses are of the whole source: they retire nothing, and the next item would fail too. The
others, and a plain `Unreadable`, are of one item, and stop no sync.
"""

from connectors.base import Unreadable


class Missing(Unreadable):
    """The item is not there."""


class Denied(Unreadable):
    """The item is there, and may not be read."""


class Unreachable(Unreadable):
    """The place that holds the item does not answer, or not in time, so nothing is known of the item."""


class Limited(Unreachable):
    """The service takes no more calls for `seconds`."""

    def __init__(self, message: str, seconds: float = 60) -> None:
        super().__init__(message)
        self.seconds = seconds


class BadCredentials(Unreachable):
    """The token is wrong, has expired, or lacks a scope."""


class Misconfigured(Unreachable):
    """The URL is not this kind of service's, or the narrowing names something that it does not have."""
