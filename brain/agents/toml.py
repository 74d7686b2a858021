"""Change one value in TOML, and keep its comments.

To tomlkit, the comments above a table's header belong to the table before it. So that none is moved or lost, a new
table goes at the end of the file, and a table is removed by emptying it and then dropping its header.
"""

import re
import tomllib
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from brain.agents.jsonc import Keys

EMPTY = ""


def parse(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, keys: Keys, value: object) -> str:
    """A table's parent need not exist."""
    document = tomlkit.parse(text)
    section = document.get(keys[0])
    if len(keys) <= 2 and not isinstance(section, InlineTable):
        table = tomlkit.dumps({str(keys[0]): {keys[1]: value} if keys[1:] else value})
        return text.removesuffix("\n") + f"\n\n{table}" if text else table
    _at(document, keys[:-1])[keys[-1]] = _inline(value)
    return document.as_string()


def remove(text: str, keys: Keys) -> str:
    document = tomlkit.parse(text)
    _empty(_at(document, keys[:-1]), keys[-1])
    name = r"\s*\.\s*".join(f"[\"']?{re.escape(str(key))}[\"']?" for key in keys)
    header = re.compile(rf"^\n?[ \t]*\[\s*{name}\s*(\.[^]\n]*)?][ \t]*(\n|\Z|(?=#))", re.MULTILINE)
    return header.sub("", document.as_string())


def _empty(parent: Any, key: str | int) -> None:
    value = parent[key]
    if isinstance(value, dict) and not isinstance(value, InlineTable):
        for name in list(value):
            _empty(value, name)
    else:
        del parent[key]


def _at(document: Any, keys: Keys) -> Any:
    return reduce(getitem, keys, document)


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table
