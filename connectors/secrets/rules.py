"""What a masking rule is, and the pattern of a value, which most rules end with."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from connectors.secrets.values import is_literal

Span = tuple[int, int]
Check = Callable[[re.Match[str]], bool]

QUOTE = r"""\\{0,7}["'`]"""
# An opening quote runs to its match or, in text that was cut, to the end of the line.
VALUE = (
    r"""(?P<quote>\\{0,7}["'`\u201c\u2018])?(?P<value>(?(quote)(?:(?!(?P=quote))(?:\\.|[^\n\u201d\u2019])){1,512}+"""
    r"""|(?:(?!</|\}(?![^\s"',]))[^\s"'`\\,;&|]|[,;&|](?=[^\s"'`\\])(?![\w ]{1,24}=)){1,512}+))"""
)


@dataclass(frozen=True)
class Rule:
    """A secret is the `value` group of a match that `confirms` accepts."""

    source: str
    confirms: Check = lambda found: True

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Most texts need few rules, and compiling them all would take longer than a short command's own work."""
        return re.compile(self.source)

    def find_at(self, opening: str, text: str, folded: str) -> Iterator[Span]:
        position = 0
        while (position := folded.find(opening, position)) >= 0:
            if (found := self.pattern.match(text, position)) and self.confirms(found):
                yield found.span("value")
                position = found.end()
            else:
                position += 1

    def find_anywhere(self, text: str) -> Iterator[Span]:
        return (found.span("value") for found in self.pattern.finditer(text) if self.confirms(found))


def caseless_rule(pattern: str, confirms: Check = is_literal) -> Rule:
    """A rule that ignores letter case."""
    return Rule(f"(?i){pattern}", confirms)
