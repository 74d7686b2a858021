"""The numbers that Word puts before clauses and list items. The file holds only the rules for counting them.

Lists that share a definition share their count, unless one overrides a level's start. Counting at one level restarts
the levels below it.
"""

import re
from collections import defaultdict
from typing import Any

from connectors.inline import spell_number

Element = Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
BULLET = "-"

_LEVELS = range(9)
_PLACEHOLDER = re.compile(r"%([1-9])")
_BOXES = ("☐", "☑", "☒")


class Numbering:
    def __init__(self, root: Element | None) -> None:
        children = [] if root is None else list(root)
        self._lists = {child.get(f"{W}numId"): child for child in children if child.tag == f"{W}num"}
        definitions = [child for child in children if child.tag == f"{W}abstractNum"]
        self._definitions = {found.get(f"{W}abstractNumId"): found for found in definitions}
        self._by_style = {value_of(found, "styleLink"): found for found in definitions}
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str, int]] = set()

    def count(self, list_id: str, depth: int | None, style: str | None) -> str:
        """Count one more paragraph, and return its label. Without a `depth`, its style says which level it is at."""
        if (instance := self._lists.get(list_id)) is None:
            return ""
        if (definition := self._definitions.get(value_of(instance, "abstractNumId"))) is None:
            return ""
        if linked := value_of(definition, "numStyleLink"):
            definition = self._by_style.get(linked, definition)
        found = [*definition.iter(f"{W}lvl"), *instance.iter(f"{W}lvl")]
        levels = {int(level.get(f"{W}ilvl", 0)): level for level in found}
        if depth is None:
            depth = next((n for n, level in levels.items() if style and value_of(level, "pStyle") == style), 0)
        if depth not in levels or depth not in _LEVELS:
            return BULLET
        counts = self._counts[definition]
        self._advance(counts, levels, depth)
        restart = value_of(instance, f"lvlOverride[@{W}ilvl='{depth}']/{W}startOverride")
        if restart and (list_id, depth) not in self._started:
            counts[depth] = int(restart)
        self._started.add((list_id, depth))
        return _write_label(levels, counts, depth)

    @staticmethod
    def _advance(counts: dict[int, int], levels: dict[int, Element], depth: int) -> None:
        for number, level in levels.items():
            start = int(value_of(level, "start") or 0)
            if number < depth:
                counts.setdefault(number, start)
            elif number == depth:
                counts[number] = counts.get(number, start - 1) + 1
            elif depth < int(value_of(level, "lvlRestart") or number):
                counts.pop(number, None)


def value_of(element: Element, path: str) -> str | None:
    """A switch that is present without a value is on."""
    found = element.find(f"{W}{path}")
    return None if found is None else str(found.get(f"{W}val", "on"))


def _write_label(levels: dict[int, Element], counts: dict[int, int], depth: int) -> str:
    pattern = value_of(levels[depth], "lvlText") or ""
    if value_of(levels[depth], "numFmt") == "bullet":
        return pattern if pattern in _BOXES else BULLET
    is_legal = value_of(levels[depth], "isLgl") in ("1", "true", "on")

    def spell_level(placeholder: re.Match[str]) -> str:
        number = int(placeholder[1]) - 1
        form = value_of(levels[number], "numFmt") if number in counts else "none"
        if form in ("none", "bullet"):
            return ""
        return spell_number(counts[number], None if is_legal and form != "decimalZero" else form)

    return _PLACEHOLDER.sub(spell_level, pattern).strip()
