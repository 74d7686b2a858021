"""Tell a secret from the code, placeholders and prose that stand where a secret could."""

import re

MASK = "[secret]"

_PLACEHOLDER = re.compile(
    r"""\[secret\].*|\$[A-Z_][A-Z0-9_]*\W*|\$[a-z_]+\W*|[$#%]?[{(<\[].*|%[a-z]\W*|%\w+%|[\W_xX]*
    |(?i:your|my)[_ -](?i:[a-z_ -]*(?:password|token|key|secret|here))\W*|[A-Z_]*(?:PASSWORD|TOKEN|KEY|SECRET)\W*""",
    re.VERBOSE | re.DOTALL,
)
_CODE = re.compile(
    r"""[*&!]?[A-Za-z_][\w.:]*[(\[{<].*
    |[*&!]?[A-Za-z_]+(?:(?:\.|::|->|_)[A-Za-z_]+)+[?!]?
    |[*&]?(?:[A-Za-z]*(?=[A-Z])|api)?(?i:password|passwd|token|key|secret)s?|[A-Z]\w*[a-z](?:Key|Token)
    |(?:[~.]{0,2}|https?:/)(?:/[\w.-]+){2,}/?""",
    re.VERBOSE,
)
_ORDINARY = re.compile(
    r"""required|optional|(?:en|dis)abled|redacted|masked|and|for|with|flag|option|clause|directive|[a-z]+n't|\d{1,3}(?:[-+]\w*)?
    |str|string|bytes|int|bool|boolean|text|any|null|nil|none|true|false|yes|no|not|n/a|tbd|todo|unknown|await|new|old
    |wrong|right|correct|incorrect|valid|invalid|empty|blank|set|unset|reset|weak|strong|short|long|good|bad|fine|ok
    |okay|safe|secure|insecure|private|public|unique|hidden|shown|known|lost|gone|stolen|forgotten|broken|given|sent
    |kept|read|here|there|below|above|same|simple|easy|hard|complex|random|ready|stale|enough|yours|mine|what|it|this
    |that|too|now|in|on|out|up|the|an?|plain|plaintext|case-sensitive|one-time|single-use|per-user""",
    re.VERBOSE | re.IGNORECASE,
)
# A form may remark "changed" of a password, and a sentence any adjective. In a setting, `elephant` is the password.
_REMARK = re.compile(r"[a-z-]{2,}(?:ed|ing|ble|atory)", re.IGNORECASE)
_ADJECTIVE = re.compile(r"[a-z-]{2,}(?:ed|ing|ly|ble|ive|ent|ant|ary|ory|ful|less|ous|ial|ional)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[ \t]{0,8}(?:$|--?\w|[\n,;|&#<}\"'`\\])")
_CLOSERS = ".:?!)]}*"
# Addresses, paths, dates, versions, amounts, ticket numbers, and names that end in a number, such as `sha256`.
_IDENTIFIER = re.compile(
    r"""[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\w+://.*|[~.]{0,2}/.*|[\w.-]+(?:/[\w.-]+)*\.[a-z]{2,5}(?::\d+)?|v?[\d.:/TZ+-]+
    |[A-Z]{2,10}(?:-?\d{1,6}){1,2}|\d+-?[a-z]+|(?i:sha|aes|rsa|base|utf|oauth|fido|argon|pbkdf|ed|hs|rs|x)-?\d+[a-z]{0,2}
    |[a-z]+\d{0,2}(?:[-_/](?:[a-z]+\d{0,2}|\d+))+|[\w.-]+=.*[^=]|(?:SHA256|sha256|MD5):.*""",
    re.VERBOSE,
)
# A `cache_key` or a `token_id` names something, and opens nothing.
_NAMING_KIND = re.compile(
    r"(?:pub|public|publishable|primary|foreign|cache|sort|partition|row|object|idempotency|dedupe?|routing|project"
    r"|issue|host|gpg|page|next|continuation)[ _.-]?\Z",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    r"(?:id|ids|name|file|path|dir|ur[il]|arn|ref|type|field|label|hint|prompt|policy|format|pattern|regex|header"
    r"|algorithm|fingerprint|sha\d*|version|length|len|size|count|limit|ttl|at|date|expiry|expires|timeout|env)\)?\Z",
    re.IGNORECASE,
)
_INSTANCE = re.compile(r"(?:[ _.-]?(?:\d+|prod|production|staging|dev|test)| .*)?", re.IGNORECASE)
_AFTER_USER = re.compile(r"\b(?:user(?:name)?|login) ?[:=] ?\S+[\s,/|]+\Z", re.IGNORECASE)
_KEY_START = re.compile(r"[ \t]{0,80}+(?:- )?[\w.-]{0,100}")
_LINE_END = re.compile(r"[ \t]{0,80}+(?:#|\Z|\n(?!\s{0,80}+[)}\]]))")
_NO_ARGUMENT = re.compile(r"-.*|[\d.]+(?::\d+){1,2}")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def is_literal(found: re.Match[str]) -> bool:
    """Is it a value in its own right, rather than `$TOKEN`, `<your key>` or a row of stars?"""
    return not is_placeholder(found["value"])


def is_key_line(found: re.Match[str]) -> bool:
    """Judge a long run of base64. Inside a link it names a document."""
    before = found.string[max(0, found.start() - 200) : found.start()]
    return _is_random(found["value"]) and not re.search(r"""://[^\s"'\\]*\Z""", before)


def is_credential(found: re.Match[str]) -> bool:
    """Judge what follows `Authorization: Bearer`. In prose that is a word, such as "header"."""
    return is_literal(found) and not re.fullmatch(r"[A-Z]?[a-z]{1,14}\.?", found["value"])


def is_argument_secret(found: re.Match[str]) -> bool:
    """Judge what stands where a command takes its password. In prose about the command that is a word."""
    word = found["value"].rstrip(_CLOSERS)
    if not is_literal(found) or _NO_ARGUMENT.fullmatch(word):
        return False
    return bool(found["quote"]) or not (len(word) < 3 or _ORDINARY.fullmatch(word) or word in ("pass", "password"))


def is_assigned_secret(found: re.Match[str]) -> bool:
    """Judge the value in `label = value`, `label: value`, `<label>value</label>` or `--label value`."""
    word = found["value"].rstrip(_CLOSERS)
    if not is_literal(found) or _names_something(found):
        return False
    if _is_doubtful(found):
        return _is_unmistakable(found)
    if found["quote"] is not None:
        return _is_quoted_secret(found)
    is_variable = (found["password"] or found["key"] or "").isupper() and _ends_clause(found)
    is_remark = ":" in found["sign"] and not is_variable and found[0][0].isupper() and _REMARK.fullmatch(word)
    is_exported = is_variable and found["sign"] == "=" and re.fullmatch(r"[a-z._]+", found["value"])
    is_code = _CODE.fullmatch(word) and not is_exported and not _is_setting(found)
    if is_remark or is_code or _ORDINARY.fullmatch(word):
        return False
    if found["key"]:
        is_set = found["key"].isupper() and (found["sign"] == "=" or (is_variable and ":" in found["sign"]))
        return _is_generated(word) or (is_set and len(word) >= 6)
    return len(word) >= 4 and (_is_no_word(word) or found["sign"] == "=" or _ends_clause(found))


def is_adjacent_secret(found: re.Match[str]) -> bool:
    """Judge the value in `label value`, `label("value")` or `"label", "value"`."""
    is_word = found["password"] and found["quote"] and not found["listed"] and is_plain_value(found["value"])
    is_secret = _is_unmistakable(found) or (is_word and not _is_doubtful(found))
    return bool(is_secret) and is_literal(found) and not _names_something(found)


def is_paired_secret(found: re.Match[str]) -> bool:
    """Judge the value in `user / value` or `-u user -p value`. A plain word needs a user who is plainly one."""
    word = found["value"].rstrip(_CLOSERS)
    is_account = bool(found.groupdict().get("account"))
    return is_literal(found) and (looks_like_password(word) or (is_account and is_plain_value(word)))


def is_told_secret(found: re.Match[str]) -> bool:
    """Judge the value in "the label is value"."""
    word = found["value"].rstrip(_CLOSERS)
    if not is_literal(found) or _names_something(found) or _ORDINARY.fullmatch(word) or _ADJECTIVE.fullmatch(word):
        return False
    if _is_doubtful(found):
        return _is_unmistakable(found)
    if found["key"]:
        return _is_generated(word) and " " not in word and not _CODE.fullmatch(word)
    stands_out = _is_no_word(word) or word.count("-") > 1 or _ends_clause(found)
    return bool(found["quote"]) or (len(word) >= 4 and stands_out)


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def is_plain_value(text: str) -> bool:
    """One word that is neither code nor a remark, such as "required"."""
    return len(text) >= 4 and " " not in text and not any(kind.fullmatch(text) for kind in (_ORDINARY, _REMARK, _CODE))


def looks_like_password(word: str) -> bool:
    """Letters mixed with digits or signs, in a way that no word, name or address is."""
    is_mixed = re.search(r"\d|[A-Za-z][!@#$%^&*][A-Za-z]", word) and re.search("[A-Za-z]", word)
    return len(word) >= 6 and bool(is_mixed) and is_plain_value(word) and not _IDENTIFIER.fullmatch(word)


def looks_like_key(word: str) -> bool:
    """Random characters change between digits, capitals and small letters far more often than those of a name."""
    if len(word) < 12 or not re.fullmatch(r"[\w+/=.:~!@#$%^&*-]+", word) or not looks_like_password(word):
        return False
    runs = _RUN.findall(word)
    return len(runs) >= 6 and sum(map(len, runs)) < 3.3 * len(runs)


def _names_something(found: re.Match[str]) -> bool:
    if _DESCRIPTION.search(found["qualifier"] or ""):
        return True
    return not found["password"] and bool(_NAMING_KIND.search(found.string, max(0, found.start() - 16), found.start()))


def _is_setting(found: re.Match[str]) -> bool:
    """A line of YAML or properties, where `my_pass` is no variable. In code, a comma or a bracket follows."""
    line_start = found.string.rfind("\n", max(0, found.start() - 200), found.start()) + 1
    is_alone = _KEY_START.fullmatch(found.string, line_start, found.start()) and _LINE_END.match(
        found.string, found.end()
    )
    is_name = re.fullmatch(r"[A-Za-z]+(?:_+[A-Za-z]+)+", found["value"])
    return bool(found["password"] and found["sign"] in (": ", "=") and is_name and is_alone)


def _is_doubtful(found: re.Match[str]) -> bool:
    """`pass`, `key` and `password_strength` have other meanings, but not `pass` after a user, nor `password_prod`."""
    if found["short"] and _AFTER_USER.search(found.string, max(0, found.start() - 80), found.start()):
        return False
    return bool(found["short"] or found["vague"]) or not _INSTANCE.fullmatch(found["qualifier"] or "")


def _is_unmistakable(found: re.Match[str]) -> bool:
    """People choose passwords, so they may be short. Programs choose tokens and keys."""
    word = found["value"].rstrip(_CLOSERS)
    if (found["short"] or "").lower() == "pin":
        return word.isdigit() and 4 <= len(word) <= 8 and found["short"] == "PIN"
    return looks_like_password(word) if found["password"] or found["short"] else looks_like_key(word)


def _is_quoted_secret(found: re.Match[str]) -> bool:
    value = found["value"]
    # In `"Password: " + name` the quote closes a string, and what follows is code.
    if value[0] in " ,;)]}":
        return False
    # An element that is named for a password may be a form's caption or a yes-or-no setting.
    if found["sign"] == ">" and not found["quote"] and not is_plain_value(value):
        return " " in value and found.string.endswith("<", 0, found.start()) and bool(found["password"])
    is_one_value = " " not in value or found["key"] == "SECRET"
    return not found["key"] or (is_one_value and len(value) >= 6 and not _ORDINARY.fullmatch(value))


def _is_generated(word: str) -> bool:
    if any(map(str.isdigit, word)) and any(map(str.isalpha, word)):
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
