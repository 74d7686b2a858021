"""Memories on a terminal."""

from typing import Annotated

from typer import Option

from brain.cli import output
from brain.client import Json

Key = Annotated[str | None, Option("--idempotency-key", help="A retry with the same key changes nothing more.")]


def source(memory: Json) -> str:
    return output.place_or_title(memory["evidence"][0]) if memory["evidence"] else memory["caution"]


COLUMNS = output.columns("id", "type", "lifecycle", "statement", source=source)


def line(memory: Json) -> str:
    facts = ", ".join([memory["lifecycle"], memory["authority"], output.day(memory["last_said"])])
    return f"{memory['id']}  {memory['statement']} ({facts})"


def show_memory(memory: Json) -> None:
    output.say(memory["statement"], bold=True)
    held = output.day(memory["time"]) + (f" to {output.day(memory['until'])}" if memory["until"] else "")
    facts = [memory["type"], memory["lifecycle"], f"{memory['authority']} authority", memory["grade"].replace("_", " ")]
    output.say(", ".join([*facts, memory["space"], f"from {held}", *memory["tags"]]))
    if memory["caution"]:
        output.say(f"Caution: {memory['caution']}.")
    output.say(memory["id"], dim=True)


def show_proposed(memory: Json) -> None:
    show_memory(memory)
    related = ", ".join(memory["related"])
    if memory["relation"] == "conflict":
        output.say(f"It conflicts with {related}. `brain memory conflicts` shows both sides.")
    elif memory["relation"] == "same":
        output.say(f"It restates {related}." if related else "This was known, and now has one more citation.")
    if memory["held_for"]:
        output.say(f"Taken as {memory['admission']}. Others see it only once it is approved.")
