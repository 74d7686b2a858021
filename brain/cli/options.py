"""Options that many commands take, and the reading of files and JSON that options give."""

import json
from io import BytesIO
from typing import Annotated, BinaryIO

from typer import BadParameter, Option

from brain.errors import BrainError, Invalid

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Space = Annotated[str | None, Option("--space", metavar="SPACE", help="Only this space and those below it.")]
Limit = Annotated[int, Option("--limit", min=1, help="The most to list.")]
AsOf = Annotated[str | None, Option("--as-of", metavar="TIME", help="Only what had been said or written by this date.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would happen, and change nothing.")]
Wait = Annotated[bool, Option("--wait/--no-wait", help="Wait for the workers to finish.")]
Classification = Annotated[
    str | None, Option("--classification", metavar="LEVEL", help="public, internal, confidential or restricted.")
]
Toolsets = Annotated[
    str | None, Option("--toolsets", metavar="SETS", help="More tools to list: history, memory, or all.")
]


def read_text(file: BinaryIO, error_type: type[BrainError] = Invalid) -> str:
    from connectors import base, decoding

    try:
        return decoding.read_text(file if file.seekable() else BytesIO(file.read()))
    except base.Unreadable as error:
        raise error_type(f"{file.name}: {error}") from None


def parse_json(text: str, option: str) -> object:
    try:
        return json.loads(text)
    except ValueError as error:
        raise BadParameter(f"it is not JSON: {error}", param_hint=option) from None
