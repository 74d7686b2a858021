"""Files, tickets, commits, services and projects that a text names. A doubtful case is left out."""

import re
from collections.abc import Iterator
from enum import StrEnum


class Kind(StrEnum):
    FILE = "file"
    TICKET = "ticket"
    COMMIT = "commit"
    SERVICE = "service"
    PROJECT = "project"


_SUFFIXES = (
    "py|pyi|ipynb|go|rs|js|jsx|mjs|ts|tsx|java|kt|swift|rb|php|cs|cpp|cc|hpp|c|h|sh|sql|tf|proto|css|scss|html|vue"
    "|md|rst|txt|json|jsonl|yaml|yml|toml|ini|cfg|xml|lock|mod|csv|tsv|xlsx|xlsm|xls|ods|pdf|docx|pptx"
)
_FILE = re.compile(rf"(?<![\w.-])(\.?\w[\w.-]{{0,120}}\.(?:{_SUFFIXES})|Dockerfile|Makefile)(?![\w(/-]|\.\w)")
_NOT_FILES = re.compile(r"(?:node|next|nuxt|vue|react|express|d3|three|chart|angular|ember)\.js|\w\.[ch]|[\d.]+\.\w")
_KEY = re.compile(r"(?<![\w-])([A-Z][A-Z0-9]{1,9})-\d{1,6}(?![\w-]|\.\d)")
_STANDARDS = re.compile(
    r"UTF|SHA|ISO|IEC|RFC|AES|RSA|GPT|COVID|HTTP|TLS|IEEE|CVE|ASC|ASU|IFRS|IAS|SOC|SF|GS|FY\d*|[QH]\d|GMT|UTC"
    r"|BSD|GPL|PEP"
    r"|USD|EUR|GBP|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC"
)
_NUMBERED = re.compile(
    r"(?i)\b(?:PRs?|pull request|issues?|ticket|bug|fixes|closes|resolves) ?#(\d{1,6})\b|\bPR (\d{1,6})\b"
    r"|/(?:pull|issues|merge_requests)/(\d{1,6})\b|(?<![\w&#])(?<!: )#([1-9]\d{1,4})\b(?!;)"
)
_HASH = r"(?=[0-9a-f]{0,39}\d)(?=[0-9a-f]{0,39}[a-f])[0-9a-f]{7,40}"
_COMMIT = re.compile(
    rf"(?i:\b(?:commit(?:s|ted)?|sha|revert(?:s|ed)?|cherry-pick(?:ed)?)\b)[ :`/]{{1,3}}(?:(?:as|in"
    rf"|at) `?)?([0-9a-f]{{7,40}})\b"
    rf"|(?<![\w./#=-])(?=[0-9a-f]{{7,8}}\b|[0-9a-f]{{40}}\b)({_HASH})(?![\w-]|\.\w)"
)
_SERVICE = re.compile(
    r"(?<![\w/.-])([a-z][a-z0-9]{1,30})-(?:service|svc|api|worker|gateway)(?![\w/-]|\.\w)"
    r"|\b[Tt]he `?([A-Za-z][\w-]{1,30})`? (?:micro)?service\b(?! (?:level|provider|charge|cost|period|agreement|team))"
)
_PROJECT = re.compile(
    r"\b[Pp]roject ([A-Z][a-z][\w-]{1,30})|\b[Tt]he `?([A-Z][\w-]{1,30}|\w{1,30}-[\w-]{1,30})`? (?:project"
    r"|repo(?:sitory)?)\b"
)
_NOT_NAMES = re.compile(
    r"self|full|non|in|customer|public|civil|postal|debt|same|new|old|other|whole|entire|first|second|last|next|current"
    r"|existing|main|web|managed|right|best|manager|management|lead|plan|team|status|name|owner"
)


def find_entities(text: str) -> set[tuple[Kind, str]]:
    """Names are normalized, so that a question and a log agree: `push.go`, `#94`, `OPS-12`, `85aba74`, `billing`."""
    return {
        *((Kind.FILE, name) for name in _FILE.findall(text) if not _NOT_FILES.fullmatch(name.lower())),
        *((Kind.TICKET, found[0]) for found in _KEY.finditer(text) if not _STANDARDS.fullmatch(found[1])),
        *((Kind.TICKET, f"#{number}") for number in _captures(_NUMBERED, text)),
        *((Kind.COMMIT, digest[:7]) for digest in _captures(_COMMIT, text)),
        *((Kind.SERVICE, name) for name in _names(_SERVICE, text)),
        *((Kind.PROJECT, name) for name in _names(_PROJECT, text)),
    }


def _captures(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    return ("".join(found.groups("")) for found in pattern.finditer(text))


def _names(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    return (name for name in map(str.lower, _captures(pattern, text)) if not _NOT_NAMES.fullmatch(name))
