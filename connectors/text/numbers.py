"""Numbers as people write them: 1,200,000, 1.2M, twenty-five, half a million."""

import re
from collections.abc import Iterable

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {word: value for value, word in enumerate(_SMALL)} | {word: 20 + 10 * at for at, word in enumerate(_TENS)}
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SUFFIXES = {"k": 1e3, "m": 1e6, "mm": 1e6, "b": 1e9, "bn": 1e9}

_WORD, _SCALE = "|".join(sorted(_WORDS, key=len, reverse=True)), "|".join(_SCALES)
_DIGITS = r"(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"

# By decimal mark. Groups have three digits, or two before the last as in India.
_NOTATIONS = {
    ".": re.compile(
        r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.(?P<fraction>\d+))?"
    ),
    ",": re.compile(r"(?P<whole>0|[1-9]\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\2\d{3})*)(?:,(?P<fraction>\d+))?"),
}
_NO_GROUPS = str.maketrans("", "", ".,' ")

NUMBER = (
    rf"(?:(?<![\w.]){_DIGITS}(?:(?:k|(?-i:M|MM|B)|bn)\b|(?: (?:{_SCALE})\b)+)?"
    rf"|\b(?:(?:half )?a (?:{_SCALE})|{_WORD})\b(?:(?:[ -]|(?<=hundred) and )(?:{_WORD}|{_SCALE})\b)*(?: and a half)?)"
)


def any_of(words: Iterable[str]) -> str:
    """A pattern that tries the longest word first."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def parse_ordinal(text: str) -> int:
    return ORDINALS.index(text.lower()) + 1 if text.isalpha() else int(re.sub(r"\D", "", text))


def read_digits(digits: str) -> dict[str, str]:
    """What written digits come to, as `1234.5`, by each decimal mark that they could have. `007` has none."""
    return {
        mark: f"{(found['whole'] or '0').translate(_NO_GROUPS)}.{found['fraction'] or 0}"
        for mark, notation in _NOTATIONS.items()
        if (found := notation.fullmatch(digits))
    }


def parse_number(text: str) -> float:
    """The value of something that `NUMBER` matched."""
    text = text.lower()
    total, group = 0.5 * text.endswith("and a half"), 0.0
    for token in re.findall(r"(?:^-)?[\d,.]+|[a-z]+", text.removesuffix("and a half")):
        if scale := _SCALES.get(token) or _SUFFIXES.get(token):
            group = (group or 1) * scale
            if scale >= 1000:
                total, group = total + group, 0
        elif token == "half":
            group = 0.5
        elif token not in ("a", "and"):
            group += _WORDS[token] if token in _WORDS else float(token.replace(",", ""))
    return total + group
