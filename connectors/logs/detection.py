"""Decide from a file's first records whether it is a conversation, and in which dialect."""

from itertools import islice

from connectors.json_lines import JsonLines
from connectors.logs.claude_code import ClaudeCode
from connectors.logs.codex import Codex
from connectors.logs.dialect import Dialect
from connectors.logs.plain import Plain

_SAMPLE = 40


def detect(lines: JsonLines) -> Dialect | None:
    """One record is enough to know an agent's log. A role and some content are common, so half must have them."""
    votes = []
    for line in islice(lines, _SAMPLE):
        if Codex.recognises(line.record):
            return Codex(line.record)
        if ClaudeCode.recognises(line.record):
            return ClaudeCode()
        votes.append(Plain.recognises(line.record))
    return Plain() if votes and 2 * sum(votes) >= len(votes) else None
