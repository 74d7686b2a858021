"""Decide from a file's first records whether it is a conversation, and in which dialect."""

from collections.abc import Iterable
from itertools import islice

from connectors.json_lines import Line
from connectors.logs.claude_code import ClaudeCode
from connectors.logs.codex import Codex
from connectors.logs.dialect import Dialect
from connectors.logs.plain import Plain

HEAD_RECORDS = 40


def detect(lines: Iterable[Line]) -> Dialect | None:
    """One record is enough to know an agent's log. A role and some content are common, so half must have them."""
    votes = []
    for line in islice(lines, HEAD_RECORDS):
        if Codex.recognises(line.record):
            return Codex(line.record)
        if ClaudeCode.recognises(line.record):
            return ClaudeCode()
        votes.append(Plain.recognises(line.record))
    return Plain() if votes and 2 * sum(votes) >= len(votes) else None
