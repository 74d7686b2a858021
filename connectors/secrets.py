"""Find secrets in text and put a marker in their place.

A secret gives itself away in one of three ways:

1. Its shape: a private key, a provider's token, a JWT, a line of random base64 (the middle of a key that was cut).
2. Its place: the password of a URL, an Authorization header, a command's `--password`.
3. Its label: `api_key: ...`, "the wifi password is ...". Code and prose use the same labels, so here the value decides.

Each rule lists the ways in which it can open. Those are found by plain substring search, and the pattern is tried only
there. Every repeat in a pattern is bounded, or possessive and tied to the start of a word, which keeps the time linear.
Nothing in the text can switch masking off.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from connectors.secret_values import is_assigned_secret, is_credential, is_key_line, is_literal, is_told_secret

MASK = "[secret]"

_Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Rule:
    """A secret is the `value` group of a match that `confirms` accepts."""

    pattern: re.Pattern[str]
    confirms: Callable[[re.Match[str]], bool] = lambda found: True

    def at_each(self, opening: str, text: str, folded: str) -> Iterator[_Span]:
        position = 0
        while (position := folded.find(opening, position)) >= 0:
            if (found := self.pattern.match(text, position)) and self.confirms(found):
                yield found.span("value")
                position = found.end()
            else:
                position += 1

    def anywhere(self, text: str) -> Iterator[_Span]:
        return (found.span("value") for found in self.pattern.finditer(text) if self.confirms(found))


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
_KEY_LINE = _Rule(re.compile(r"(?<![A-Za-z0-9+/])(?P<value>[A-Za-z0-9+/]{60,}+={0,2})"), is_key_line)
_KEY_TAIL = _Rule(re.compile(rf"(?<!{_BASE64})(?P<value>{_BASE64}++(?=[\n\\]){_KEY_GAP}+{_KEY_END})"))

# In JSON-escaped text a word may start right after the letter of `\n`.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_TOKENS = {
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

_LABELS = "pass pwd secret token credential key"
_KEY_KINDS = "api access account auth client encryption licence license master private secret signing"
_AFTER_KEY_KIND = "|".join(f"(?<={kind})|(?<={kind}[ _-])" for kind in _KEY_KINDS.split())
_LABEL = (
    r"(?P<label>pass(?:word|wd|phrase|code)|(?<=_)pass|(?<=[_;])pwd|(?<!\[)secret(?:_key_base)?|token|credential"
    rf"|(?:{_AFTER_KEY_KIND})key)"
)
# An opening quote runs to its match or, in text that was cut, to the end of the line.
_VALUE = (
    r"""(?P<quote>\\{0,7}["'`\u201c\u2018])?(?P<value>(?(quote)(?:(?!(?P=quote))(?:\\.|[^\n\u201d\u2019])){1,512}+"""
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
_FLAG = rf"--(?:[a-z]{{1,16}}-)?{_LABEL}(?P<sign> )(?!-)"
_AUTHORIZATION = r"""authorization[\\"'\] ]{0,8}[:=,][\\"' ]{0,8}(?:bearer|basic|token|apikey) """
_WEBHOOK = r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|/api/webhooks)/"
_URL_PASSWORD = r"""://[^\s:/"'<>\[]{0,128}+:(?!\d{1,5}[/?#,])(?P<value>[^\s/"<>]{1,256})@(?=[\w\[])"""


def _any_case(pattern: str, confirms: Callable[[re.Match[str]], bool] = is_literal) -> _Rule:
    return _Rule(re.compile(pattern, re.IGNORECASE), confirms)


_RULES = (
    ("----", _Rule(re.compile(_PRIVATE_KEY))),
    *(
        (openings, _Rule(re.compile(rf"{_WORD_START}(?P<value>{shape}[\w-]*+)", re.ASCII)))
        for openings, shape in _TOKENS.items()
    ),
    ("://", _any_case(_URL_PASSWORD)),
    ("://", _any_case(r"://(?P<value>[\w-]{24,256}+)@")),
    ("hooks.slack /api/webhooks", _any_case(rf"{_WEBHOOK}(?P<value>[\w/-]{{20,512}}+)")),
    ("sig= signature=", _any_case(r"(?<=[?&-])sig(?:nature)?=(?P<value>[\w%+/=-]{16,1024}+)")),
    ("authorization", _any_case(rf"{_AUTHORIZATION}(?P<value>[\w.~+/=-]{{6,}}+)", is_credential)),
    ("authorization bearer", _any_case(r"(?:bearer|authorization:) (?=\S{0,64}\d)(?P<value>[\w.~+/=-]{16,}+)")),
    ("curl", _any_case(r"""curl [^\n]{0,200}?(?:-u|--user)[ =]["']?[\w.@-]{1,64}+:(?P<value>[^\s"']{3,256}+)""")),
    ("--", _any_case(_FLAG + _VALUE, is_assigned_secret)),
    (_LABELS, _any_case(_LABEL + _ASSIGNS + _VALUE, is_assigned_secret)),
    (_LABELS, _any_case(_LABEL + _TELLS + _VALUE, is_told_secret)),
)
_BY_OPENING = [(opening, rule) for openings, rule in _RULES for opening in openings.split()]


def mask(text: str) -> str:
    """The text with each secret replaced by `[secret]`. It has as many newlines as before."""
    # A marker makes a word boundary where there was none, which can uncover the secret next to it.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def contains_secret(text: str) -> bool:
    return _mask_once(text) != text


def _mask_once(text: str) -> str:
    kept, position = [], 0
    for start, end in sorted(_find(text)):
        if start >= position:
            kept += [text[position:start], MASK]
        kept.append("\n" * text.count("\n", max(start, position), end))
        position = max(position, end)
    return "".join([*kept, text[position:]])


def _find(text: str) -> Iterator[_Span]:
    # ASCII only, so that positions agree; `str.lower` can change the length.
    folded = text.encode("ascii", "replace").decode().lower()
    for opening, rule in _BY_OPENING:
        if opening in folded:
            yield from rule.at_each(opening, text, folded)
    if max(map(len, folded.split()), default=0) >= 60:
        yield from _KEY_LINE.anywhere(text)
    if "PRIVATE KEY" in text:
        yield from _KEY_TAIL.anywhere(text)
