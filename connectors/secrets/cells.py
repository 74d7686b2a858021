"""Which labels of a table announce a secret, and which cells under or beside them hold one."""

import re
from functools import lru_cache

from connectors.secrets.labels import PASSWORD_WORDS
from connectors.secrets.values import looks_like_key

_LEAD = r"(?!.*\b(re)?(set|forgot|change|has|needs?|requires?)\b)(\S+[ _.-]){0,2}\w*?"
_TAIL = r"s?( ?\(.*\)| for .*|[ _-]?(\d+|value|hash|prod|production|staging|test|dev|live))?:?"
_CERTAIN = (
    rf"{PASSWORD_WORDS}|(api|access|auth|encryption|licen[cs]e|private|secret|signing|wpa2?|wi-?fi)[ _-]?key"
    r"|(api|access|auth|bearer|refresh)[ _-]?token|(api|app|client|webhook)[ _-]?secret"
)
_CERTAIN_LABEL = re.compile(rf"{_LEAD}({_CERTAIN}){_TAIL}", re.IGNORECASE)
_POSSIBLE_LABEL = re.compile(rf"{_LEAD}({_CERTAIN}|pwd|pw|secret|token|credential|\bpass|psk){_TAIL}", re.IGNORECASE)
_KEY_LABEL = re.compile(r"(?!(primary|foreign|public|cache|issue|project|sort)\b)(\w+[ _-]){0,2}key:?", re.IGNORECASE)
_HINTS = ("pass", "key", "token", "secret", "pw", "psk", "credential", "kennwort", "wachtwoord", "contrase", "senha")
GENERATED = re.compile(r"(?=.*\d)(?=.*[^\W\d])\S{6,}")
_ANSWER = re.compile(r"yes|no|true|false|required|optional", re.IGNORECASE)


def has_hint(text: str) -> bool:
    """Whether a label could be in the text. A pattern would take several times as long."""
    folded = text.casefold()
    for hint in _HINTS:  # noqa: SIM110
        if hint in folded:
            return True
    return False


def is_secret_label(text: str) -> bool:
    return len(text) < 60 and bool(has_hint(text) and _CERTAIN_LABEL.fullmatch(text))


@lru_cache(maxsize=4096)
def may_be_label(text: str) -> bool:
    return len(text) < 60 and bool(has_hint(text) and (_POSSIBLE_LABEL.fullmatch(text) or _KEY_LABEL.fullmatch(text)))


def is_secret_cell(label: str, text: str) -> bool:
    """Under a certain label the whole cell goes. The more meanings a label has, the more the value must show."""
    if not may_be_label(label) or _ANSWER.fullmatch(text):
        return False
    if is_secret_label(label):
        return True
    return bool(GENERATED.fullmatch(text)) if _POSSIBLE_LABEL.fullmatch(label) else looks_like_key(text)
