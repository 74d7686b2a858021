"""What a browser draws that is in no text node: the state of a form's controls, and the numbers of a list."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from connectors.inline import spell_number, write_checkbox

# Notion's exports draw a box with a class.
_BOXES = "input[type=checkbox i], input[type=radio i], [role=checkbox], .checkbox-on, .checkbox-off"
_TICKED = "input[checked], [aria-checked=true], .checkbox-on"
_TYPED = ("text", "number", "date", "time", "email", "tel", "url")
_NUMBER_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def write_controls(page: LexborHTMLParser) -> dict[int, str]:
    """What each control shows, by its node's id."""
    shown = {}
    for field in page.css("input[value]"):
        if (field.attributes.get("type") or "text").lower() in _TYPED:
            shown[field.mem_id] = field.attributes["value"] or ""
    for choice in page.css("select"):
        shown[choice.mem_id] = ", ".join(option.text() for option in choice.css("option[selected]"))
    ticked = {box.mem_id for box in page.css(_TICKED)}
    return shown | {box.mem_id: write_checkbox(box.mem_id in ticked) for box in page.css(_BOXES)}


def label_items(page: LexborHTMLParser) -> dict[int, str]:
    """What stands before each list item that has more than a bullet, by its node's id."""
    labels = {}
    for ordered in page.css("ol"):
        items = [child for child in ordered.iter() if child.tag == "li"]
        step = -1 if "reversed" in ordered.attributes else 1
        number = _read_number(ordered, "start", default=len(items) if step < 0 else 1) - step
        for item in items:
            number = _read_number(item, "value", default=number + step)
            labels[item.mem_id] = f"{spell_number(number, _NUMBER_FORMS.get(ordered.attributes.get('type') or ''))}."
    for item in page.css("li[data-label]"):  # as the readers of OpenDocument and RTF write them
        labels[item.mem_id] = item.attributes["data-label"] or ""
    for task in page.css("ul.inline-task-list > li"):  # Confluence's
        labels[task.mem_id] = f"- {write_checkbox('checked' in (task.attributes.get('class') or '').split())}"
    return labels


def _read_number(node: LexborNode, name: str, *, default: int) -> int:
    digits = re.match(r"\s*(-?[0-9]{1,9})", node.attributes.get(name) or "")
    return int(digits[1]) if digits else default
