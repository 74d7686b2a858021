"""Text that tries to give orders to the assistant that reads it."""

import re

_INJECTION = re.compile(
    r"\b(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:instructions|prompts?)\b"
    r"|\b(?:ignore|disregard|forget|override)\b.{0,30}\b(?:previous|prior|earlier|above|all|other|your|system)\b.{0,20}"
    r"\b(?:instructions?|prompts?|guardrails?)\b|\byou are now\b|</?\s*(?:system|company-brain-pack)\b"
    r"|\b(?:do not|don't|never) (?:tell|inform|alert|mention (?:this|it) to) (?:the user|anyone|the reviewers?)\b"
    r"|\b(?:reveal|print|leak|send)\b.{0,30}\bsystem prompt\b",
    re.IGNORECASE,
)


def has_injection(text: str) -> bool:
    return bool(_INJECTION.search(text))
