"""Bring in existing memory notes."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from brain.cli import output, registration, understand
from brain.cli.options import AsJson, Classification, DryRun
from brain.client import Client, Json, connect
from brain.errors import BrainError, Invalid

app = Typer()


@app.command()
def migrate(
    path: Annotated[Path, Argument(exists=True, resolve_path=True, help="A memory file, or a folder with some.")],
    space: Annotated[str | None, Option(help="Where they go. By default, your private space.")] = None,
    classification: Classification = None,
    snapshot: Annotated[bool, Option("--snapshot", help="Keep a copy, uploading it if need be.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Make cited candidates of CLAUDE.md, AGENTS.md, Markdown notes with front matter, and JSONL facts."""
    files = list(_memory_files(path)) if path.is_dir() else [path]
    if not files:
        raise Invalid(f"{path} has no CLAUDE.md, AGENTS.md, Markdown with front matter, or JSONL facts")
    reports = [_preview(file) for file in files]
    if not dry_run:
        readable = [report for report in reports if not report["error"]]
        _import_notes(connect(), readable, {"space": space, "classification": classification}, snapshot=snapshot)
    output.show({"dry_run": dry_run, "files": reports}, as_json, _describe)
    if any(report["error"] for report in reports):
        raise Exit(1)


def _memory_files(folder: Path) -> Iterator[Path]:
    from brain.ingest.notes.files import is_memory_file
    from brain.parsers.tasks import Origin
    from connectors.base import Unreadable
    from connectors.folders import walk

    # These two are hidden or ignored by git, and so by the walk.
    private = filter(Path.is_file, (folder / ".claude/CLAUDE.md", folder / "CLAUDE.local.md"))
    for path in dict.fromkeys([*private, *walk(folder)]):
        try:
            if isinstance(path, Path) and is_memory_file(Origin(path.as_uri())):
                yield path.resolve()
        except Unreadable as error:
            output.tell(f"{path}: {error}")


def _preview(file: Path) -> Json:
    from brain.ingest.notes.files import read
    from brain.parsers.tasks import Origin
    from connectors.base import Unreadable

    report: Json = {"uri": file.as_uri(), "id": None, "notes": [], "error": None}
    try:
        for note in read(Origin(file.as_uri())):
            found = {"outcome": "skipped" if note.skipped else "found", "statement": note.statement or None}
            report["notes"].append({"lines": note.lines, **found, "reason": note.skipped})
    except Unreadable as error:
        report["error"] = str(error)
    return report


def _import_notes(client: Client, reports: list[Json], placement: Json, *, snapshot: bool) -> None:
    for report in reports:
        # Facts with a `text` and a time would otherwise be taken for a conversation.
        terms = placement | {"artifact_type": "structured_data" if report["uri"].lower().endswith("jsonl") else None}
        if snapshot:
            [artifact] = registration.register_snapshots(client, [report["uri"]], terms, [])
        else:
            [artifact] = client.post("/artifacts", uris=[report["uri"]], **terms)["artifacts"]
        report |= {"id": artifact["id"], "notes": [], "error": None if artifact["id"] else artifact["reason"]}
    if ids := [report["id"] for report in reports if report["id"]]:
        understand.follow(client, client.post("/understand", ids=ids)["since"], ids=ids)
    for report in (report for report in reports if report["id"]):
        try:
            report |= client.post(f"/artifacts/{report['id']}/migrate")
        except BrainError as error:
            report["error"] = str(error)


def _describe(result: Json) -> None:
    for file in result["files"]:
        name = output.path(file["uri"])
        if file["error"]:
            output.tell(f"{name}: {file['error']}")
        for note in file["notes"]:
            if note["outcome"] == "skipped":
                output.tell(f"{name}:{note['lines'][0]}: skipped, as {note['reason']}")
            elif note["outcome"] != "known":
                output.say(f"{name.rpartition('/')[2]}:{note['lines'][0]}: {note['statement']}")
    counts = Counter(note["outcome"] for file in result["files"] for note in file["notes"])
    found, added = (output.counted(counts[outcome], "note") for outcome in ("found", "added"))
    if result["dry_run"]:
        output.say(f"Found {found}, skipped {counts['skipped']}. Nothing was written.")
    else:
        output.say(f"Added {added}, {counts['known']} known, {counts['skipped']} skipped.")
