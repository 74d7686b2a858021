"""The charts and SmartArt of Word and PowerPoint, from the copy of their data that is saved with them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from docx.oxml.parser import parse_xml

from connectors.blocks import Block, Kind
from connectors.documents.sections import unplaced
from connectors.office import RELATIONSHIP
from connectors.tables.display import display
from connectors.tables.rows import EmbeddedTable

Element = Any


def read_graphic(data: Element, load_part: Callable[[str], bytes], unread: set[str]) -> list[Block]:
    """The blocks of an `a:graphicData` element. What it holds is added to `unread` if it has no text to give."""
    kind = data.get("uri", "").rpartition("/")[2]
    if kind == "diagram":
        return _read_diagram(parse_xml(load_part(data[0].get(f"{RELATIONSHIP}dm"))))
    if kind == "chart":
        return _read_chart(parse_xml(load_part(data[0].get(f"{RELATIONSHIP}id"))), unread)
    unread.add({"picture": "pictures", "chartex": "charts"}.get(kind, "embedded objects"))
    return []


def _read_diagram(model: Element) -> list[Block]:
    """An outline, as in SmartArt's text pane. Each item follows the one that it hangs from: `Sales > North`."""
    texts = {point.get("modelId"): _join_text(point) for point in model.iterfind("{*}ptLst/{*}pt")}
    links = [link for link in model.iterfind("{*}cxnLst/{*}cxn") if link.get("type", "parOf") == "parOf"]
    children = defaultdict(list)
    for link in sorted(links, key=lambda link: int(link.get("srcOrd", 0))):
        children[link.get("srcId")].append(link.get("destId"))
    blocks, hanging = [], {link.get("destId") for link in links}
    pending = [(key, "") for key in reversed(texts) if key not in hanging]
    while pending:
        key, parent = pending.pop()
        if text := texts.get(key, ""):
            blocks.append(unplaced(Kind.LIST_ITEM, f"{parent} > {text}" if parent else text))
        pending += [(child, text) for child in reversed(children.pop(key, []))]
    return blocks


def _read_chart(space: Element, unread: set[str]) -> list[Block]:
    """A row for each category, and a column for each series. Series with other categories make another table."""
    title = _join_text(space.find("{*}chart/{*}title"))
    axes = [_join_text(found) for found in space.iterfind("{*}chart/{*}plotArea/*/{*}title")]
    caption = "; ".join(filter(None, [title, *axes]))
    blocks = [unplaced(Kind.PARAGRAPH, f"Chart: {caption}")] if caption else []
    groups: dict[tuple[tuple[int, str], ...], list[Element]] = {}
    for series in space.iterfind("{*}chart/{*}plotArea/*/{*}ser"):
        categories = _read_points(series, "cat") or _read_points(series, "xVal")
        groups.setdefault(tuple(categories.items()), []).append(series)
    rows = [row for labels, group in groups.items() for row in _tabulate(dict(labels), group)]
    if not any(row.kind is Kind.DATA_ROW for row in rows):
        unread.add("charts")
    return [*blocks, *rows]


def _tabulate(categories: dict[int, str], group: list[Element]) -> list[Block]:
    columns = [categories, *(_read_points(series, "val") or _read_points(series, "yVal") for series in group)]
    names = ["", *(_join_text(series.find("{*}tx")) or "Value" for series in group)]
    table = EmbeddedTable()
    for column, name in enumerate(names, start=1):
        table.add(1, column, name)
    for row, index in enumerate(sorted({index for points in columns for index in points}), start=2):
        for column, points in enumerate(columns, start=1):
            table.add(row, column, points.get(index, ""))
    return table.plain_blocks(header_depth=1)


def _read_points(series: Element, name: str) -> dict[int, str]:
    if (data := series.find(f"{{*}}{name}")) is None:
        return {}
    inner, *outer = [dict(_show_points(level)) for level in data.findall(".//{*}lvl") or [data]]
    for index in inner:
        for level in outer:  # a label of an outer level is saved only at the first category that it covers
            if starts := [start for start in level if start <= index]:
                inner[index] = f"{level[max(starts)]} {inner[index]}"
    return inner


def _show_points(data: Element) -> Iterator[tuple[int, str]]:
    code = data.findtext(".//{*}formatCode")
    for point in data.iterfind(".//{*}pt"):
        text = point.findtext("{*}v") or ""
        try:
            shown = display(float(text), point.get("formatCode") or code) if code else text
        except ValueError:
            shown = text
        yield int(point.get("idx")), shown


def _join_text(element: Element | None) -> str:
    if element is None:
        return ""
    paragraphs = ("".join(text.text or "" for text in found.iterfind("*/{*}t")) for found in element.iter("{*}p"))
    return " ".join([*paragraphs, *(value.text or "" for value in element.iter("{*}v"))]).strip()
