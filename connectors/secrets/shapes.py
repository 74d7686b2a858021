"""Secrets that are known by their own shape, or by their place in a URL or a header."""

from collections.abc import Iterator

from connectors.secrets.rules import Rule, Span, caseless_rule
from connectors.secrets.values import is_credential, is_key_line

_BASE64 = r"[A-Za-z0-9+/=]"
_KEY_NAME = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
# What stands between two lines of a key: line breaks, escaped or not, indents, quotes, line numbers.
_KEY_GAP = r"(?:\\{1,8}+[nrt]|[^A-Za-z-]|-(?!-)){0,40}"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+"
_KEY_END = rf"-{{4,5}} ?END {_KEY_NAME}"
_PRIVATE_KEY = (
    rf"(?P<value>-{{4,5}} ?BEGIN {_KEY_NAME}(?:{_KEY_GAP}?(?:{_KEY_HEADER}|{_BASE64}{{16,}}+))*+"
    rf"(?:(?:{_KEY_GAP}+{_BASE64}{{1,15}}+){{0,2}}{_KEY_GAP}+{_KEY_END}|(?:\\n|\s){_BASE64}{{1,15}}+\s?\Z)?)"
)
_KEY_LINE = Rule(r"(?<![A-Za-z0-9+/])(?P<value>[A-Za-z0-9+/]{60,}+={0,2})", is_key_line)
_KEY_TAIL = Rule(rf"(?<!{_BASE64})(?P<value>{_BASE64}++(?=[\n\\]){_KEY_GAP}+{_KEY_END})")

# In JSON-escaped text a word may start right after the letter of `\n`.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_TOKENS = {
    "brain_": r"brain_(?=[\w-]{0,42}[A-Z])[\w-]{43}",
    "akia asia": r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"(?:gh[pousr]|github_pat)_\w{20}",
    "glpat- glrt- dckr_pat_": r"(?:glpat-|glrt-|dckr_pat_)[\w-]{16}",
    "xox xapp-": r"(?:xox[a-z]|xapp)-[0-9][\w-]{9}",
    "sk-": r"sk-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16}|[A-Za-z0-9]{20})",
    "sk_ rk_ whsec_": r"(?:[sr]k_(?:live|test)|whsec)_\w{10}",
    "aiza ya29. gocspx-": r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24}",
    "hf_ npm_ gsk_ ntn_ sbp_ shpat_ dop_v1_ lin_api_": r"[a-z_1]{2,7}_[A-Za-z0-9]{30}",
    "pypi- xai- pplx- dapi hvs.": r"(?:pypi-AgE|xai-|pplx-|dapi|hvs\.)[A-Za-z0-9]{16}[\w-]{12}",
    "atatt3 age-secret-key-": r"(?:ATATT3|AGE-SECRET-KEY-)[\w=-]{40,}+",
    "sg.": r"SG\.[\w-]{16,32}\.[\w-]{16}",
    "eyj": r"(?<![-_])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++){0,3}",
}

_AUTHORIZATION = r"""authorization[\\"'\] ]{0,8}[:=,][\\"' ]{0,8}(?:bearer|basic|token|apikey) """
_WEBHOOK = r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|/api/webhooks)/"
_URL_PASSWORD = r"""://[^\s:/"'<>\[]{0,128}+:(?!\d{1,5}[/?#,])(?P<value>[^\s/"<>]{1,256})@(?=[\w\[])"""
_GO_DSN = caseless_rule(r"""(?<![\w.-])[\w.-]{1,64}+:(?P<value>[^\s"']{1,128}?)@(?:tcp|unix)\(""")
_PGPASS = caseless_rule(r"(?m)^ *+[\w.*-]++:(?:\d{4,5}|\*)(?::[a-z_*][\w.@-]*+){2}:(?P<value>(?:\\:|[^\s:])++)$")

RULES = (
    ("----", Rule(_PRIVATE_KEY)),
    *((openings, Rule(rf"(?a){_WORD_START}(?P<value>{shape}[\w-]*+)")) for openings, shape in _TOKENS.items()),
    ("://", caseless_rule(_URL_PASSWORD)),
    ("://", caseless_rule(r"://(?P<value>[\w-]{24,256}+)@")),
    ("hooks.slack /api/webhooks", caseless_rule(rf"{_WEBHOOK}(?P<value>[\w/-]{{20,512}}+)")),
    ("sig= signature=", caseless_rule(r"(?<=[?&-])sig(?:nature)?=(?P<value>[\w%+/=-]{16,1024}+)")),
    ("authorization", caseless_rule(rf"{_AUTHORIZATION}(?P<value>[\w.~+/=-]{{6,}}+)", is_credential)),
    ("authorization bearer", caseless_rule(r"(?:bearer|authorization:) (?=\S{0,64}\d)(?P<value>[\w.~+/=-]{16,}+)")),
)


def find_unopened(text: str, long_words: list[str]) -> Iterator[Span]:
    """The secrets that have no fixed opening to search for."""
    if long_words and max(map(len, long_words)) >= 60:
        yield from _KEY_LINE.find_anywhere(text)
    if "PRIVATE KEY" in text:
        yield from _KEY_TAIL.find_anywhere(text)
    if text.count(":") - text.count(": ") >= 4:
        yield from _PGPASS.find_anywhere(text)
    if "@tcp(" in text or "@unix(" in text:
        yield from _GO_DSN.find_anywhere(text)
