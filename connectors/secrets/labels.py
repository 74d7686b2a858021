"""Secrets that follow a label: a label, a separator, and a value.

The label says what kind of value to expect, and the separator how sure it is that a value follows at all. After `=`
almost any literal is a password. After a mere space, only one that could not be the next word of a sentence is.
"""

from connectors.secrets.rules import QUOTE, VALUE, caseless_rule
from connectors.secrets.values import is_adjacent_secret, is_assigned_secret, is_paired_secret, is_told_secret

PASSWORD_WORDS = r"pass[ _-]?(?:word|phrase|code)|passw(?:d|ort)|kennwort|wachtwoord|contrase[nñ]a|mot de passe|senha"

_OPENINGS = "pass pw psk secret token cred key auth pin kennwort wachtwoord contrase mot senha"
_KEY_KINDS = "api access account auth client encryption licence license master private secret signing"
_AFTER_KEY_KIND = "|".join(f"(?<={kind})|(?<={kind}[ _-])" for kind in _KEY_KINDS.split())
_STARTS_WORD = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
_LABEL = (
    rf"(?:(?P<password>{PASSWORD_WORDS}|(?<=[_.])pass|(?<=[_;.])pwd|{_STARTS_WORD}(?:pw|psk))"
    rf"|(?P<key>(?<!\[)secret(?:_key_base)?|token|credential|(?:{_AFTER_KEY_KIND})key)"
    rf"|(?P<short>{_STARTS_WORD}(?:pass|pwd|pin)|(?<=db)pass|(?<=bind)pw|(?<=root)pw)"
    rf"|(?P<vague>{_STARTS_WORD}(?:key|auth|creds|credentials)))"
    r"(?P<qualifier>\d{1,2}|(?:[_.-][a-z0-9]{1,16}+){1,2}(?!\()|(?-i:[A-Z][a-z]{1,15}+)| \([\w -]{1,24}\)"
    r"| for(?: [\w.@'%-]{1,40}+){1,4}(?=:| =))??"
)

_GAP = r"[ \t]{0,40}+"
_BREAK = r"(?:\s|\\n){0,80}+"
_LABEL_END = rf"(?:{QUOTE}[\])]?|\*\*|\[\d{{0,4}}\])?"
_TYPE = r"(?::[ ]?&?(?:'static )?(?:str|string|secretstr)\??| string)"
# A string's prefix, a call that takes the password in clear, or the braces with which Jira marks code.
_WRAPPER = (
    rf"(?:(?:[bruen@]|(?:crypt|md5|sha\d?|password|secretstr|string::from)\()(?={QUOTE})|\{{\{{(?=\w{{1,32}}[\d!]))?"
)
_ASSIGNS = (
    rf"{_LABEL_END}(?P<sign>{_GAP}(?::=|=>|<-|\?=|{_TYPE} ?=|=(?!=)|(?<=[A-Z]):-|[:\uff1a](?![:/])(?:\*\*|\*(?= ))?"
    rf"(?: [|>]-?\n)?){_GAP}){_WRAPPER}"
)
# The label is itself a value, as in `name: DB_PASSWORD`, and the secret is in the field that comes next.
_NAMES = (
    rf"(?:{QUOTE})?(?:</\w{{1,16}}>|,| ?\{{)?{_BREAK}(?:\w{{1,16}} ?= ?[\w\"]{{1,16}}+>?{_BREAK})??(?:{QUOTE}|<)?"
    rf"(?:(?:parameter|[\w.]{{1,200}}\.)?value|default|(?<=<)string)(?:{QUOTE})?(?P<sign>{_GAP}[:=>]{_GAP})"
)
_ENCLOSES = (
    r"""["']?(?: [\w:]{1,24}="[^"<>\n]{0,200}"){0,4}(?P<sign>>)\s{0,40}+(?:<!\[CDATA\[)?"""
    r"(?P<quote>)(?P<value>[^<>\n]{1,512}?)(?:\]\]>)?\s{0,40}+</"
)
_ON_NEXT_LINE = rf":?(?:\*\*)?{_GAP}\n{_BREAK}(?:```\w{{0,9}}\n)?(?=\S{{1,128}}+{_GAP}(?:\n|$))"
_ADJOINS = (
    rf"{_LABEL_END}(?:(?:(?P<listed>,)|\(| ?(?:===?|!==?|\|\||\?\?| or)){_GAP}(?={QUOTE})"
    rf"|[ \t]{{1,40}}+(?:(?:->?|[\u2013\u2014\u2192]|\.{{3,80}}+|--body|--value|to(?! \S{{1,64}}+ is)) )?"
    rf"|{_ON_NEXT_LINE})"
)
_TELLS = (
    r"(?: (?:for|to|of|on)(?: [\w.@/'-]{1,40}){1,4}?)?"
    r" (?:(?:is |was |has been )?(?:changed|set|reset) to|is(?: now| still)?|was|will be):?\s{1,4}\*{0,2}"
)
_FLAG = r"(?:--(?:[a-z]{1,16}-){0,3}|(?<= )-)"
_USER = r"""[`"']?[\w.@+\\-]{1,64}+[`"']?"""
_ACCOUNT = r"(?=(?P<account>(?:admin|root|demo|guest)\b|\S{1,64}@)|)"
_PAIR = r"(?:cred(?:ential)?s|log ?in|auth|account)(?: for [\w .-]{1,40}?)?(?:\*{0,2}[:=]\*{0,2}| are| is| with) {0,8}+"

RULES = (
    (_OPENINGS, caseless_rule(_LABEL + _ASSIGNS + VALUE, is_assigned_secret)),
    (_OPENINGS, caseless_rule(_LABEL + _NAMES + VALUE, is_assigned_secret)),
    (_OPENINGS, caseless_rule(_LABEL + _ENCLOSES, is_assigned_secret)),
    (_OPENINGS, caseless_rule(_LABEL + _ADJOINS + VALUE, is_adjacent_secret)),
    (_OPENINGS, caseless_rule(_LABEL + _TELLS + VALUE, is_told_secret)),
    ("-- -pass", caseless_rule(rf'{_FLAG}{_LABEL}(?P<sign> |", ?)(?!"?-){VALUE}', is_assigned_secret)),
    ("cred log auth account", caseless_rule(rf"{_PAIR}{_ACCOUNT}{_USER}(?: ?/ ?|:)(?!/){VALUE}", is_paired_secret)),
    ("-u", caseless_rule(rf"(?<![^\s-])-u(?:ser(?:name)?)?[ =]{_USER} -p (?![\d.]++:|-){VALUE}", is_paired_secret)),
)
