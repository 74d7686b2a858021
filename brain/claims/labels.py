"""What a statement claims, without the words that only announce it or explain it."""

import re

_ANNOUNCEMENT = re.compile(
    r"^(?:(?:decision|constraint|rule|note|update|reminder|correction): "
    r"|(?:(?:we|the team)(?:'ve| have| has)? )?(?:decided|agreed|confirmed)(?: that |: |(?P<to> to )))",
    re.IGNORECASE,
)
_REASON = re.compile(r"(?<=.{20}),? because .*", re.IGNORECASE)


def claim_in(statement: str) -> str:
    claim = _REASON.sub(".", _ANNOUNCEMENT.sub(lambda found: "We " if found["to"] else "", statement))
    return claim[:1].upper() + claim[1:] or statement


def claims_in(one: str, other: str) -> list[str]:
    """Both claims, in a fixed order. A label that they share, such as "Action:", says nothing of how alike they are."""
    label, _, rest = one.partition(": ")
    if rest and other.startswith(f"{label}: "):
        one, other = rest, other.removeprefix(f"{label}: ")
    return sorted((claim_in(one), claim_in(other)))
