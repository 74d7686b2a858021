"""Patterns over English wording."""

import re


def phrases(*alternatives: str) -> re.Pattern[str]:
    """Matches any of the alternatives as whole words, in either case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?!\w)", re.IGNORECASE)
