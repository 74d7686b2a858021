"""The commands. They are clients of the HTTP API, and import anything heavy only where it is needed."""

import os
import sys

import typer

from brain.cli import (
    access,
    agents,
    ask,
    audit,
    browse,
    connections,
    console,
    demo,
    episodes,
    glossary,
    graph,
    health,
    memory,
    policy,
    search,
    sources,
    stack,
    tables,
    understand,
    verify,
)
from brain.errors import BrainError, Invalid

app = typer.Typer(
    help="Cited context from the files that you already have. Start with `brain demo`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
EVERYDAY = (
    demo,
    sources,
    connections,
    understand,
    ask,
    search,
    browse,
    tables,
    verify,
    episodes,
    graph,
    memory,
    glossary,
    agents,
    console,
)
for group in (*EVERYDAY, access, policy, audit, health, stack):
    app.add_typer(group.app)


def main() -> None:
    try:
        app(prog_name="brain")
    except BrainError as error:
        print(f"brain: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, Invalid) else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        sys.exit(1)
    except OSError as error:
        print(f"brain: {error}", file=sys.stderr)
        sys.exit(1)
