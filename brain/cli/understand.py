"""Start the workers on sources, and follow them."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated
from uuid import UUID

from typer import Argument, Exit, Typer

from brain.cli import output
from brain.cli.options import AsJson, DryRun, Space, Wait
from brain.client import Client, Json, connect
from brain.errors import Invalid, Unavailable

app = Typer()

SHORTEST_PAUSE, LONGEST_PAUSE = 0.05, 1.0
PLAIN_REPORT_SECONDS = 15
OUTAGE_SECONDS = 10


@app.command()
def understand(
    ids: Annotated[
        list[UUID] | None, Argument(metavar="[ID]...", help="By default, all that is new or changed.")
    ] = None,
    space: Space = None,
    dry_run: DryRun = False,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Index words and vectors, split conversations into episodes, and propose memories."""
    client = connect()
    started = client.post("/understand", ids=ids, space=space, dry_run=dry_run)
    if dry_run:
        report = _preview(client, started["artifacts"])
        output.show(report, as_json, _describe_preview)
    elif wait:
        report = follow(client, started["since"], ids=ids, space=space)
        output.show(report, as_json, summarize)
    else:
        output.show(started, as_json, lambda reply: output.say(f"Queued {output.counted(reply['queued'], 'file')}."))
        return
    if any(map(failed, report["artifacts"])):
        raise Exit(1)


def failed(artifact: Json) -> bool:
    return bool(artifact["status"] == "failed" or artifact["availability"] == "unreachable")


class OutageTimer:
    """Ends a wait once an outage has lasted longer than a restart takes."""

    def __init__(self) -> None:
        self._since: float | None = None

    def check(self, outage: str | None) -> None:
        if outage is None:
            self._since = None
        elif self._since is None:
            self._since = time.monotonic()
        elif time.monotonic() - self._since > OUTAGE_SECONDS:
            raise Unavailable(f"{outage}. The work stays queued, and goes on by itself after that.")


def follow(client: Client, since: str, **selection: object) -> Json:
    pause, finished = SHORTEST_PAUSE, 0
    timer = OutageTimer()
    notices = {None}
    with _progress() as report:
        while True:
            state = client.post("/understand/progress", since=since, **selection)
            if state.get("notice") not in notices:
                notices.add(state["notice"])
                output.tell(state["notice"])
            if state["built"] is not None:
                return state
            timer.check(state.get("outage"))
            report(state)
            pause = _choose_pause(pause, state["finished"] - finished, state["total"] - state["finished"])
            finished = state["finished"]
            time.sleep(pause)


def _choose_pause(last: float, just_finished: int, left: int) -> float:
    """Longer each time, but no longer than the files that are left will take at the present rate."""
    growth = min(1.3, left / just_finished) if just_finished > 0 else 1.3
    return min(max(last * growth, SHORTEST_PAUSE), LONGEST_PAUSE)


def summarize(report: Json) -> None:
    artifacts = report["artifacts"]
    for artifact in artifacts:
        for line in filter(None, [artifact["reason"], *artifact["notes"]]):
            output.tell(f"{output.path(artifact['uri'])}: {line}")
    failures = sum(map(failed, artifacts))
    if report["total"]:
        files = output.counted(report["total"] - failures, "file")
        output.say(f"Understood {files}: {_built(report['built'])}." + (f" {failures} failed." if failures else ""))
    else:
        output.say("Nothing is new or changed.")


@contextmanager
def _progress() -> Iterator[Callable[[Json], None]]:
    if not sys.stderr.isatty():
        due = time.monotonic() + PLAIN_REPORT_SECONDS

        def write_line(state: Json) -> None:
            nonlocal due
            if time.monotonic() > due:
                due += PLAIN_REPORT_SECONDS
                output.tell("Of {total} files, {searchable} are searchable and {finished} finished.".format_map(state))

        yield write_line
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks = {"searchable": bars.add_task("Words"), "finished": bars.add_task("Vectors and memories")}

        def draw(state: Json) -> None:
            for key, task in tasks.items():
                bars.update(task, completed=state[key], total=state["total"])

        yield draw


def _preview(client: Client, ids: list[str]) -> Json:
    artifacts = []
    built = Counter({"passages": 0, "episodes": 0, "memories": 0})
    with _progress() as report:
        for done, id in enumerate(ids):
            report({"total": len(ids), "searchable": done, "finished": done})
            artifact = client.get(f"/artifacts/{id}") | {"built": None}
            try:
                artifact["built"] = client.get(f"/artifacts/{id}/preview")
                artifact |= {"status": "pending", "availability": "available", "reason": None}
                built.update(artifact["built"])
            except Invalid as error:
                artifact |= {"status": "failed", "reason": str(error)}
            artifacts.append(artifact)
    return {"dry_run": True, "total": len(ids), "built": dict(built), "artifacts": artifacts}


def _describe_preview(report: Json) -> None:
    for artifact in report["artifacts"]:
        outcome = _built(artifact["built"]) if artifact["built"] else artifact["reason"]
        output.say(f"{output.path(artifact['uri'])}: {outcome}")
    files = output.counted(report["total"], "file")
    output.say(f"Would build {_built(report['built'])} from {files}. Nothing was written.")


def _built(built: Json) -> str:
    nouns = {"passages": "passage", "episodes": "episode", "memories": "memory"}
    return ", ".join(output.counted(built[many], one, many) for many, one in nouns.items())
