"""Options that many commands take."""

from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Space = Annotated[str | None, Option("--space", metavar="SPACE", help="Only this space and those below it.")]
Limit = Annotated[int, Option("--limit", min=1, help="The most to list.")]
AsOf = Annotated[str | None, Option("--as-of", metavar="TIME", help="Only what had been said or written by this date.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would happen, and change nothing.")]
Classification = Annotated[
    str | None, Option("--classification", metavar="LEVEL", help="public, internal, confidential or restricted.")
]
