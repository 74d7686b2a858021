"""Tell a secret from the code, placeholders and prose that stand where a secret could."""

import re

_PLACEHOLDER = re.compile(
    r"""\[secret\].*|\$[A-Z_][A-Z0-9_]*\W*|\$[a-z_]+\W*|[$#%]?[{(<\[].*|%[a-z]\W*|%\w+%|[\W_xX]*
    |(?i:your|my)[_ -](?i:[a-z_ -]*(?:password|token|key|secret|here))\W*|[A-Z_]*(?:PASSWORD|TOKEN|KEY|SECRET)\W*""",
    re.VERBOSE | re.DOTALL,
)
_CODE = re.compile(
    r"""[*&!]?[A-Za-z_][\w.:]*[(\[{<].*
    |[*&!]?[A-Za-z_]+(?:(?:\.|::|->|_)[A-Za-z_]+)+[?!]?
    |[*&]?[A-Za-z]*(?i:password|passwd|token|key|secret)s?|[A-Z]\w*[a-z](?:Key|Token)
    |(?:[~.]{0,2}|https?:/)(?:/[\w.-]+){2,}/?""",
    re.VERBOSE,
)
_ORDINARY = re.compile(
    r"""[a-z-]{2,}(?:ed|ing|ly|ble|ive|ent|ant|ary|ory|ful|less|ous|ial|ional)|[a-z]+n't|\d{1,3}(?:[-+]\w*)?
    |str|string|bytes|int|bool|boolean|text|any|null|nil|none|true|false|yes|no|not|n/a|tbd|todo|unknown|await|new|old
    |wrong|right|correct|incorrect|valid|invalid|empty|blank|set|unset|reset|weak|strong|short|long|good|bad|fine|ok
    |okay|safe|secure|insecure|private|public|unique|hidden|shown|known|lost|gone|stolen|forgotten|broken|given|sent
    |kept|read|here|there|below|above|same|simple|easy|hard|complex|random|ready|stale|enough|yours|mine|what|it|this
    |that|too|now|in|on|out|up|the|an?|plain|plaintext|case-sensitive|one-time|single-use|per-user""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[ \t]{0,8}(?:$|[\n,;|&#\"'`\\])")
_CLOSERS = ".:?!)]}*"


def is_literal(found: re.Match[str]) -> bool:
    """Is it a value in its own right, rather than `$TOKEN`, `<your key>` or a row of stars?"""
    return not _PLACEHOLDER.fullmatch(found["value"])


def is_key_line(found: re.Match[str]) -> bool:
    """Judge a long run of base64. Inside a link it names a document."""
    before = found.string[max(0, found.start() - 200) : found.start()]
    return _is_random(found["value"]) and not re.search(r"""://[^\s"'\\]*\Z""", before)


def is_credential(found: re.Match[str]) -> bool:
    """Judge what follows `Authorization: Bearer`. In prose that is a word, such as "header"."""
    return is_literal(found) and not re.fullmatch(r"[A-Z]?[a-z]{1,14}\.?", found["value"])


def is_assigned_secret(found: re.Match[str]) -> bool:
    """Judge the value in `label = value`, `label: value` or `--label value`."""
    value = found["value"]
    if not is_literal(found):
        return False
    if found["quote"]:
        return _is_quoted_secret(found)
    word = value.rstrip(_CLOSERS)
    if _CODE.fullmatch(word) or _ORDINARY.fullmatch(word):
        return False
    if not _is_password(found):
        return _is_generated(word) or (found["label"].isupper() and found["sign"] == "=" and len(word) >= 6)
    return len(word) >= 4 and (_is_no_word(word) or found["sign"] == "=" or _ends_clause(found))


def is_told_secret(found: re.Match[str]) -> bool:
    """Judge the value in "the label is value"."""
    word = found["value"].rstrip(_CLOSERS)
    if not is_literal(found) or _ORDINARY.fullmatch(word):
        return False
    if not _is_password(found):
        return _is_generated(word) and " " not in word and not _CODE.fullmatch(word)
    if found["quote"]:
        return True
    return len(word) >= 4 and (_is_no_word(word) or word.count("-") > 1 or _ends_clause(found))


def _is_quoted_secret(found: re.Match[str]) -> bool:
    value = found["value"]
    # In `"Password: " + name` the quote closes a string, and what follows is code.
    if value[0] in " ,;)]}":
        return False
    return _is_password(found) or (" " not in value and len(value) >= 6 and not _ORDINARY.fullmatch(value))


def _is_password(found: re.Match[str]) -> bool:
    """People choose passwords, so any word can be one. Programs choose tokens and keys."""
    return found["label"].lower().startswith(("pass", "pwd"))


def _is_generated(word: str) -> bool:
    has_digit, has_letter = any(map(str.isdigit, word)), any(map(str.isalpha, word))
    if has_digit and has_letter:
        return len(word) >= 6
    return len(word) >= 16 and (word.isalnum() or _is_random(word))


def _is_random(run: str) -> bool:
    """Two in five characters of base64 are capitals. A path or a long name has far fewer, and hex has one case."""
    sample = run[:512]
    return sum(map(str.isupper, sample)) > len(sample) / 5 and sum(map(str.islower, sample)) > len(sample) / 16


def _is_no_word(word: str) -> bool:
    return bool(re.search(r"[\d_@#$%^&*+=!~]|[a-z][A-Z]", word))


def _ends_clause(found: re.Match[str]) -> bool:
    return found["value"][-1] in _CLOSERS or bool(_CLAUSE_END.match(found.string, found.end()))
