"""Source code and configuration, by lines, under the names of the definitions that enclose them.

Pygments tells names from strings and comments. A definition is a line that declares a name, with the comments and
decorators above it, and it lasts while the lines below are indented further.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, String, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

from connectors.base import Connector, Item, Source
from connectors.blocks import Block, Kind
from connectors.catalogue import CODE_SUFFIXES
from connectors.documents import sections

MAX_LEXED_CHARS = 300_000

Tokens = list[tuple[_TokenType, str]]

_DECLARES = {"class", "def", "enum", "fn", "fun", "func", "function", "impl", "interface", "module", "trait", "type"}
_CONTINUES = re.compile(r"[)\]{}]|end\b|where\b")
_RECEIVER = re.compile(r"func \([^()]*\) (\w+)[(\[]")


class SourceCodeConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        lines = sections.read_lines(source)
        headings = dict(_headings(lines, _lexed(source.name.lower(), lines)))
        code = sections.fill_from_lines(lines, dict.fromkeys([0, *headings], sections.unplaced(Kind.CODE)))
        yield from sections.under_headings(_with_headings(code, headings))


def _with_headings(code: Iterable[Block], headings: Mapping[int, Block]) -> Iterator[Block]:
    """A heading has no text of its own, so a signature stays in its passage."""
    for block in code:
        first, _ = block.locator["lines"]
        if heading := headings.get(first - 1):
            yield heading._replace(locator={"lines": [first, first]}, text="")
        yield block


def _lexed(name: str, lines: Sequence[str]) -> list[Tokens]:
    """Each line's tokens, without white space. There are none for data, or for a file too long to lex for a quote."""
    text = "\n".join(lines)
    if not name.endswith(CODE_SUFFIXES) or len(text) > MAX_LEXED_CHARS:
        return []
    try:
        lexer = get_lexer_for_filename(name, stripnl=False)
    except ClassNotFound:
        return []
    tokens: list[Tokens] = [[]]
    for kind, value in lexer.get_tokens(text):
        for index, piece in enumerate(value.split("\n")):
            if index:
                tokens.append([])
            if piece.strip():
                tokens[-1].append((kind, piece.strip()))
    return tokens


def _headings(lines: Sequence[str], lexed: Sequence[Tokens]) -> Iterator[tuple[int, Block]]:
    """Each with the index of its line. One without a name ends a definition."""
    enclosing: list[int] = []
    start = 0
    for index, (line, tokens) in enumerate(zip(lines, lexed, strict=False)):
        if tokens and (is_token_subtype(tokens[0][0], Comment) or tokens[0][1].startswith("@")):
            continue
        if tokens and not is_token_subtype(tokens[0][0], String) and not _CONTINUES.match(line.lstrip()):
            level, name = len(line) - len(line.lstrip()), _declared(line, tokens)
            if name or (enclosing and level <= enclosing[-1]):
                yield start, sections.heading(level + 1, name)
            enclosing = [outer for outer in enclosing if outer < level] + [level] * bool(name)
        start = index + 1


def _declared(line: str, tokens: Tokens) -> str:
    if method := _RECEIVER.match(line):
        return method[1]
    for (before, word), (kind, name) in pairwise(tokens):
        if word in ("=", "(", "new", "return", "import"):
            break
        is_declared = is_token_subtype(before, Keyword) and word in _DECLARES and is_token_subtype(kind, Name)
        if is_declared or (is_token_subtype(kind, Name.Function) and word != "." and not line.rstrip().endswith(";")):
            return name
    return ""
