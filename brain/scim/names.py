"""The brain's name for a user or a group that the provider has made."""

from collections.abc import Iterable
from itertools import count

from brain.access.storage import policy_errors
from policies import names

ROOM_FOR_NUMBER = 8


def choose_name(wanted: str, taken: Iterable[str]) -> str:
    """The nearest that is valid and free. A provider allows slashes, and longer names."""
    with policy_errors():
        stem = names.name(" ".join(wanted.replace("/", "-").split())[: names.LONGEST - ROOM_FOR_NUMBER].strip())
    folded = {name.lower() for name in taken}
    candidates = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if candidate.lower() not in folded)
