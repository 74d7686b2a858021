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
