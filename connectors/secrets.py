"""Find secrets in text and put a marker in their place.

A secret gives itself away in one of three ways:

1. Its shape: a private key, a provider's token, a JWT, a line of random base64 (the middle of a key that was cut).
2. Its place: the password of a URL, an Authorization header, a command's `--password`.
3. Its label: `api_key: ...`, "the wifi password is ...". Code and prose use the same labels, so here the value decides.

Each rule names words without which it cannot match, and most text is passed over on those alone. Every repeat in a
pattern is bounded, or possessive and tied to the start of a word, which keeps the time linear. Nothing in the text can
switch masking off.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from connectors.secret_values import is_assigned_secret, is_credential, is_literal, is_random, is_told_secret

MASK = "[secret]"


@dataclass(frozen=True, slots=True)
class _Rule:
    """Masks the `value` group of each match that `confirms` accepts."""

    hints: tuple[str, ...]
    pattern: re.Pattern[str]
    confirms: Callable[[re.Match[str]], bool] = lambda found: True

    def replace(self, found: re.Match[str]) -> str:
        if not self.confirms(found):
            return found[0]
        before, after = (
            found.string[found.start() : found.start("value")],
            found.string[found.end("value") : found.end()],
        )
        return before + MASK + "\n" * found["value"].count("\n") + after


# In JSON-escaped text a word may start right after the letter of `\n`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_BASE64 = r"[A-Za-z0-9+/=]"
_KEY_NAME = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_GAP = r"(?:\\{1,8}[nrt]|[^A-Za-z-]|-(?!-)){0,40}"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+"
_KEY_END = rf"-{{4,5}} ?END {_KEY_NAME}"
_PRIVATE_KEY = (
    rf"-{{4,5}} ?BEGIN {_KEY_NAME}(?:{_KEY_GAP}?(?:{_KEY_HEADER}|{_BASE64}{{16,}}+))*+"
    rf"(?:(?:{_KEY_GAP}+{_BASE64}{{1,15}}+){{0,2}}{_KEY_GAP}+{_KEY_END}|(?:\\n|\s){_BASE64}{{1,15}}+\s?\Z)?"
)
# The random part of a link names a document, so links are matched only to be stepped over.
_LINK_OR_BASE64 = r"""://[^\s"'\\]*+|(?<![A-Za-z0-9+/])(?P<value>[A-Za-z0-9+/]{60,}+={0,2})"""
_KEY_TAIL = rf"(?<!{_BASE64})(?P<value>(?:{_BASE64}++(?=[\n\\]){_KEY_GAP}+){{1,2}}{_KEY_END})"

_TOKEN_PREFIXES = {
    ("akia", "asia"): r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"): r"(?:gh[pousr]|github_pat)_\w{20}",
    ("glpat-", "glrt-", "gldt-", "glptt-"): r"gl(?:pat|rt|dt|ptt)-[\w-]{16}",
    ("xox", "xapp-"): r"(?:xox[a-z]|xapp)-[0-9][\w-]{9}",
    ("sk-",): r"sk-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16}|[A-Za-z0-9]{20})",
    ("k_live_", "k_test_", "whsec_"): r"(?:[sr]k_(?:live|test)|whsec)_\w{10}",
    ("aiza", "ya29.", "gocspx-"): r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24}",
    ("hf_", "npm_", "gsk_", "r8_", "ntn_", "sbp_"): r"(?:hf|npm|gsk|r8|ntn|sbp)_[A-Za-z0-9]{30}",
    ("_v1_", "shpat_", "shpss_", "lin_api_", "dckr_pat_"): r"(?:do[opr]_v1|shpat|shpss|lin_api|dckr_pat)_[\w-]{24}",
    ("pypi-", "xai-", "pplx-", "dapi", "hvs."): r"(?:pypi-AgE|xai-|pplx-|dapi|hvs\.)[A-Za-z0-9]{24}",
    ("atatt3", "age-secret-key-"): r"(?:ATATT3|AGE-SECRET-KEY-)[\w=-]{40}",
    ("sg.",): r"SG\.[\w-]{16,32}\.[\w-]{16}",
    ("eyj",): r"(?<![-_])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+){1,3}",
}
_WEBHOOK = r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/"

_LABEL_HINTS = ("pass", "pwd", "secret", "token", "key", "credential")
_LABEL = (
    r"(?P<label>pass(?:word|wd|phrase|code)|(?<=_)(?:pass|pwd)|(?<=;)pwd|(?<!\[)secret(?:_key_base)?|token|credential"
    r"|(?:api|access|account|auth|client|encryption|licen[cs]e|master|private|secret|signing)[ _-]?key)"
)
# An opening quote runs to its match or, in text that was cut, to the end of the line.
_VALUE = (
    r"""(?P<quote>\\{0,7}["'`“‘])?(?P<value>(?(quote)(?:(?!(?P=quote))(?:\\.|[^\n”’])){1,512}+"""  # noqa: RUF001
    r"""|(?:[^\s"'`\\,;&|]|[,;&|](?=[^\s"'`\\])(?![\w ]{1,24}=)){1,512}+))"""
)
_ASSIGNS = (
    r"""(?:\\{0,7}["'`]\]?|\*\*)?"""
    r"(?P<sign>[ \t]{0,40}(?::=|=>|: str(?:ing)? =|=(?!=)|:(?![:/])(?:\*\*)?)[ \t]{0,40})"
)
_TELLS = (
    r"(?: (?:for|to|of|on)(?: [\w.@/'-]{1,40}){1,4}?)?"
    r" (?:(?:is |was |has been )?(?:changed|set|reset) to|is(?: now| still)?|was|will be):?\s{1,4}\*{0,2}"
)
_AUTHORIZATION = r"""authorization[\\"'\] ]{0,8}[:=,][\\"' ]{0,8}(?:bearer|basic|token|apikey) """


def _has_literal(found: re.Match[str]) -> bool:
    return is_literal(found["value"])


_RULES = (
    _Rule(("private key",), re.compile(rf"(?P<value>{_PRIVATE_KEY})")),
    _Rule(("private key",), re.compile(_KEY_TAIL)),
    *(
        _Rule(hints, re.compile(rf"{_START}(?P<value>{prefix}[\w-]*+)", re.ASCII))
        for hints, prefix in _TOKEN_PREFIXES.items()
    ),
    _Rule(("",), re.compile(_LINK_OR_BASE64), lambda found: is_random(found["value"] or "")),
    _Rule(("hooks",), re.compile(rf"{_WEBHOOK}(?P<value>[\w/-]{{20,}}+)")),
    _Rule(
        ("://",),
        re.compile(r"""://[^\s:/@"'<>\[]{0,128}+:(?!\d+[/?#,])(?P<value>[^\s/"<>]{1,256})@(?=[\w\[])"""),
        _has_literal,
    ),
    _Rule(("://",), re.compile(r"://(?P<value>[A-Za-z0-9_-]{24,256}+)@")),
    _Rule(
        ("sig=", "signature="),
        re.compile(r"(?i)[?&](?:sig|x-amz-signature|x-goog-signature)=(?P<value>[\w%+/=-]{16,}+)"),
    ),
    _Rule(("authorization",), re.compile(rf"(?i){_AUTHORIZATION}(?P<value>[\w.~+/=-]{{6,}}+)"), is_credential),
    _Rule(
        ("bearer ", "authorization"),
        re.compile(r"(?i)(?:bearer|authorization:) (?=[a-z._~+/-]{0,64}\d)(?P<value>[\w.~+/=-]{16,}+)"),
    ),
    _Rule(
        ("curl ",), re.compile(r"""\s(?:-u|--user)[ =]["']?[\w.@-]{1,64}+:(?P<value>[^\s"']{3,256}+)"""), _has_literal
    ),
    _Rule(("--",), re.compile(rf"(?i)--(?:[a-z]{{1,16}}-)?{_LABEL}(?P<sign> )(?!-){_VALUE}"), is_assigned_secret),
    _Rule(_LABEL_HINTS, re.compile(rf"(?i){_LABEL}{_ASSIGNS}{_VALUE}"), is_assigned_secret),
    _Rule(_LABEL_HINTS, re.compile(rf"(?i){_LABEL}{_TELLS}{_VALUE}"), is_told_secret),
)


def mask(text: str) -> str:
    """The text with each secret replaced by `[secret]`. It has as many newlines as before."""
    # A marker makes a word boundary where there was none, which can uncover the secret next to it.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def contains_secret(text: str) -> bool:
    return _mask_once(text) != text


def _mask_once(text: str) -> str:
    lowered = text.lower()
    for rule in _RULES:
        if any(hint in lowered for hint in rule.hints):
            text = rule.pattern.sub(rule.replace, text)
    return text
