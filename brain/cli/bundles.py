"""Export a brain to one file, and import it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated

from typer import Argument, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson
from brain.client import Json, connect
from brain.client.bundles import BundleClient
from brain.errors import Conflict, Invalid

app = Typer()

LONG_TIMEOUT = 86_400


@app.command()
def export(
    file: Annotated[Path, Argument(dir_okay=False, help="The bundle to write, such as brain.zip.")],
    snapshots: Annotated[
        bool | None,
        Option(
            "--snapshots/--no-snapshots",
            help="Include the bytes of snapshots, with any secrets in them, or leave them out. "
            "You must choose if one may be a file's only copy.",
        ),
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the whole brain to one checksummed bundle. It is as sensitive as the database."""
    from brain.operations.bundles.archive import Bundle

    if file.exists() and not force:
        raise Conflict(f"{file} exists; name another file, or replace it with --force")
    if not file.parent.is_dir():
        raise Invalid(f"there is no folder {file.parent}")
    with _write_atomically(file) as draft:
        _connect().download(draft, snapshots=snapshots)
        manifest = Bundle(draft).manifest
    report = {"rows": {table.name: table.rows for table in manifest.tables}, "warnings": manifest.warnings}
    output.show(report | {"file": str(file)}, as_json, lambda _: _describe("Exported", report))


@app.command("import")
def restore(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A bundle from `brain export`.")],
    keep_tokens: Annotated[
        bool, Option("--keep-tokens", help="Let the bundle's tokens work, even those revoked since the export.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fill an empty brain from a bundle, wholly or not at all. The bundle's tokens are revoked, and yours stay."""
    with file.open("rb") as bundle:
        report = _connect().upload(bundle, keep_tokens=keep_tokens)
    output.show(report, as_json, lambda _: _describe("Imported", report))
    if not as_json:
        output.tell("Next: brain sync")


def _connect() -> BundleClient:
    client = connect()
    return BundleClient(client.url, client.token, LONG_TIMEOUT)


@contextmanager
def _write_atomically(file: Path) -> Iterator[IO[bytes]]:
    """Write to a private temporary file, which takes the name `file` only once it is complete."""
    from tempfile import mkstemp

    descriptor, name = mkstemp(dir=file.parent, prefix=".brain-export-")
    try:
        with os.fdopen(descriptor, "w+b") as draft:
            yield draft
            draft.flush()
            os.fsync(descriptor)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)


def _describe(verb: str, report: Json) -> None:
    nouns = {"artifacts": "artifact", "passages": "passage", "memories": "memory", "users": "user"}
    output.say(f"{verb} {', '.join(output.counted(report['rows'][many], one, many) for many, one in nouns.items())}.")
    for warning in report["warnings"]:
        output.tell(warning)
