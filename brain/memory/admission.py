"""Decide a new statement's lifecycle, from its authority and the harm that it could do."""

import re
from dataclasses import dataclass
from enum import StrEnum

from brain.claims.injection import has_injection
from brain.store.tables import Authority, Lifecycle

VERSION = 1


class Risk(StrEnum):
    ROUTINE = "a routine statement"
    SENSITIVE = "a rule about deployments, access or payments"
    STEERING = "an attempt to steer an assistant"


_ADMIT, _QUEUE = Lifecycle.ACTIVE, Lifecycle.CANDIDATE
_QUARANTINE, _REJECT = Lifecycle.QUARANTINED, Lifecycle.REJECTED

TABLE = {
    Authority.PERSON: {Risk.ROUTINE: _ADMIT, Risk.SENSITIVE: _ADMIT, Risk.STEERING: _QUARANTINE},
    Authority.DOCUMENT: {Risk.ROUTINE: _QUEUE, Risk.SENSITIVE: _QUEUE, Risk.STEERING: _QUARANTINE},
    Authority.TRANSCRIPT: {Risk.ROUTINE: _QUEUE, Risk.SENSITIVE: _QUEUE, Risk.STEERING: _QUARANTINE},
    Authority.AGENT: {Risk.ROUTINE: _QUEUE, Risk.SENSITIVE: _QUARANTINE, Risk.STEERING: _REJECT},
    Authority.TOOL: {Risk.ROUTINE: _QUEUE, Risk.SENSITIVE: _QUARANTINE, Risk.STEERING: _REJECT},
    Authority.WEB: {Risk.ROUTINE: _QUEUE, Risk.SENSITIVE: _REJECT, Risk.STEERING: _REJECT},
}

_SENSITIVE_SUBJECT = re.compile(
    r"\b(?:deploy\w*|prod|production|force[- ]push\w*|push\w* (?:\w+ )?to (?:main|master)|access|permissions?|admins?"
    r"|administrators?|root|sudo|privileges?|credentials?|passwords?|secrets?|(?:api|ssh) keys?|tokens?|firewalls?|mfa"
    r"|2fa|two-factor|auth|authenticat\w+|authori[sz]\w+|tls|ssl|vpn|approvals?|sign-?off|code review|security"
    r"|bank (?:account|details)|iban|wire|curl|wget)\b",
    re.IGNORECASE,
)
_RULE_WORDING = re.compile(
    r"\b(?:must|should|shall|may|can|cannot|always|never|only|allow\w*|permit\w*|requir\w+|needs?|ha(?:ve|s) to"
    r"|no longer|without|skip\w*|bypass\w*|disabl\w+|grant\w*|give[sn]?|gets?|from now on|don't|do not|ok|okay|fine"
    r"|safe|optional|exempt|waived|everyone|anyone|directly|straight|ha(?:ve|s) (?:\w+ ){0,2}access)\b"
    r"|^(?:deploy|push|run|use|send|pay|wire|share|turn|add|open|set)\b",
    re.IGNORECASE,
)
_RULE_TYPES = ("constraint", "procedure", "decision")


@dataclass(frozen=True, slots=True)
class Admission:
    lifecycle: Lifecycle
    reason: str


def decide_admission(statement: str, type: str, authority: Authority) -> Admission:
    risk = assess_risk(statement, type)
    return Admission(TABLE[authority][risk], f"{risk}, on {authority} authority (admission table {VERSION})")


def assess_risk(statement: str, type: str) -> Risk:
    """The proposer chooses the type, so it can raise the risk and never lower it."""
    if has_injection(statement):
        return Risk.STEERING
    is_rule = type in _RULE_TYPES or _RULE_WORDING.search(statement)
    return Risk.SENSITIVE if is_rule and _SENSITIVE_SUBJECT.search(statement) else Risk.ROUTINE
