"""Links: what led to what, and how things are connected."""

from typing import Annotated
from uuid import UUID

from typer import Argument, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, AsOf, Space, parse_json
from brain.client import Json, connect

links = Typer(name="link", help="Links that no source states.", no_args_is_help=True)
app = Typer()
app.add_typer(links)

Thing = Annotated[str, Argument(help="An id, a file or ticket, or an event in a few words.")]
Depth = Annotated[int, Option(help="The most steps to take.")]

LIMITS = {
    "depth": "its limit of steps (--depth)",
    "nodes": "its limit of nodes",
    "neighbours": "its limit of links from one node",
}


@app.command()
def why(thing: Thing, depth: Depth = 3, space: Space = None, as_of: AsOf = None, as_json: AsJson = False) -> None:
    """Show what led to something."""

    def describe(reply: Json) -> None:
        output.say(reply["node"]["label"], bold=True)
        show_causes(reply["paths"])
        if not reply["paths"]:
            output.say("No cause was found." if reply["stopped_at"] else "No source states a cause.")
        show_links(reply["origins"], reply["node"])
        show_limits(reply)

    output.show(connect().post("/why", node=thing, depth=depth, space=space, as_of=as_of), as_json, describe)


@app.command()
def trace(source: Thing, target: Thing, depth: Depth = 4, space: Space = None, as_json: AsJson = False) -> None:
    """Show the path between two things."""

    def describe(reply: Json) -> None:
        node = reply["source"]
        if reply["path"] is None:
            output.say("Not found, though the two may be connected." if reply["stopped_at"] else "No path.", bold=True)
            show_limits(reply)
            return
        output.say(node["label"], bold=True)
        for link in reply["path"]:
            show_links([link], node)
            node = _other_end(link, node)

    output.show(connect().post("/trace", source=source, target=target, depth=depth, space=space), as_json, describe)


@app.command()
def graph(thing: Thing, space: Space = None, as_json: AsJson = False) -> None:
    """List the links around something."""

    def describe(reply: Json) -> None:
        output.say(reply["center"]["label"], bold=True)
        show_links(reply["links"], reply["center"])
        show_limits(reply)

    output.show(connect().get("/graph", node=thing, space=space), as_json, describe)


@links.command("add")
def add_link(
    source: Thing,
    kind: Annotated[str, Argument(help="because_of, depends_on, verified_by, derived_from, continues or mentions.")],
    target: Thing,
    reason: str | None = None,
    artifact: Annotated[UUID | None, Option(help="The source of the evidence.")] = None,
    locator: Annotated[str, Option(metavar="JSON", help="The place of the evidence.")] = "{}",
    space: Annotated[str | None, Option(help="By default the evidence's, or else your private one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Link two things. A causal link needs a reason and evidence."""
    evidence = artifact and {"artifact_id": artifact, "locator": parse_json(locator, "--locator")}
    link = {"source": source, "kind": kind, "target": target, "reason": reason, "evidence": evidence, "space": space}
    output.show(connect().post("/links", **link), as_json, lambda added: output.say(added["id"]))


@links.command("remove")
def remove_link(id: UUID) -> None:
    """Remove a link that you added, or any as a reviewer."""
    connect().delete(f"/links/{id}")


def show_causes(paths: list[list[Json]]) -> None:
    """As a tree: what two chains share is shown once."""
    shown: list[list[Json]] = []
    for path in paths:
        steps = [at for at, link in enumerate(path) if link["kind"] != "same_as"]
        for depth, at in enumerate(steps, 1):
            if path[: at + 1] not in shown:
                shown.append(path[: at + 1])
                link, joined = path[at], " (joined by inference)" * (depth > 1 and path[at - 1]["kind"] == "same_as")
                step = f"{link['source']['label']} < {_words(link)} {link['target']['label']}"
                output.say(f"{'  ' * depth}{step}{_provenance(link)}{joined}")


def show_links(found: list[Json], node: Json) -> None:
    for link in found:
        other = _other_end(link, node)
        arrow = "->" if link["source"]["id"] == node["id"] else "<-"
        id = "" if ":" in other["id"] else f" {other['id']}"
        output.say(f"  {arrow} {_words(link)}: {other['label']} ({other['kind']}{id}){_provenance(link)}")


def show_limits(reply: Json) -> None:
    if reached := [LIMITS[limit] for limit in reply["stopped_at"]]:
        output.say(f"The search for links stopped at {' and '.join(reached)}, so there may be more.")


def _other_end(link: Json, node: Json) -> Json:
    other: Json = link["target"] if link["source"]["id"] == node["id"] else link["source"]
    return other


def _words(link: Json) -> str:
    return str(link["kind"]).replace("_", " ")


def _provenance(link: Json) -> str:
    how = f"added by {link['author']}" if link["author"] else "" if link["observed"] else "inferred"
    notes = filter(None, [how, link["citation"] and output.place(link["citation"])])
    return "".join(f" [{note}]" for note in notes)
