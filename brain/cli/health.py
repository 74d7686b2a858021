"""Look after a brain."""

from typer import Exit, Typer

from brain.cli import bundles, evaluation, jobs, models, notes, output
from brain.cli.options import AsJson, Space
from brain.client import Json, connect

app = Typer()
for group in (evaluation, jobs, models, bundles, notes):
    app.add_typer(group.app)


@app.command()
def health(space: Space = None, as_json: AsJson = False) -> None:
    """Show what the brain holds, and each problem with the command that mends it. Exits 1 if there is one."""
    report = connect().get("/health", space=space)
    output.show(report, as_json, _describe_health)
    if not report["healthy"]:
        raise Exit(1)


def _describe_health(report: Json) -> None:
    from rich.filesize import decimal

    output.say(", ".join(f"{name} {count:,}" for name, count in report["counts"].items()).capitalize() + ".")
    output.say(", ".join(f"{decimal(size)} {name}" for name, size in report["bytes"].items()) + ".")
    if system := report["system"]:
        jobs = ", ".join(f"{state} {count:,}" for state, count in system["jobs"].items())
        output.say(f"Whole brain: jobs {jobs}; database {decimal(system['database_bytes'])}.")
    for problem in report["problems"]:
        output.say(f"\n{problem['summary']}: {problem['count']:,}", bold=True)
        for example in problem["examples"]:
            output.say(
                "  " + "  ".join(filter(None, [example["id"], output.path(example["uri"]), example["reason"]])),
                dim=True,
            )
        output.say(f"  Mend it with: {problem['remedy']}")
    if report["healthy"]:
        output.say("Healthy.")
