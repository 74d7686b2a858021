"""Check a claim, and show the verdict, the quotes on each side, the causes and the gaps."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option, Typer

from brain.cli import output, timeline
from brain.cli.graph import show_limits
from brain.cli.options import AsJson, Space
from brain.client import Json, connect

app = Typer()
SIGNS = {"supports": "+", "contradicts": "-", None: "?"}


@app.command()
def verify(
    text: Annotated[str, Argument(help="One statement, or a question.")],
    when: Annotated[str | None, Option(metavar="TIME", help="Judge by what held on this date.")] = None,
    depth: Annotated[int, Option(help="The most causes to follow back.")] = 2,
    space: Space = None,
    as_json: AsJson = False,
) -> None:
    """Say whether the sources support a claim, contradict it, disagree or do not tell."""
    output.show(connect().post("/verify", claim=text, when=when, depth=depth, space=space), as_json, show_report)


app.add_typer(timeline.app)


def show_report(report: Json) -> None:
    show_findings(report)
    pairs = ((link["source"]["label"], link["target"]["label"]) for link in report["inferred"])
    output.section("Inferred", (f'"{source}" = "{target}"' for source, target in pairs))
    if report["verdict"] != "unknown":
        output.section("Stability", _stability(report["stability"]))
    output.section("Warnings", report["warnings"])


def show_findings(report: Json) -> None:
    answered = report["is_question"] and report["verdict"] == "supported"
    when = f" (as of {output.day(report['when'])})" if report["when"] else ""
    output.say(f"{'ANSWERED' if answered else report['verdict'].upper()}  {report['claim']}{when}", bold=True)
    output.say(report["reason"])
    sides = {
        "Answers" if answered else "For": "supporting",
        "Against": "contradicting",
        "Superseded": "superseded",
        "Said since": "later",
        "Not counted": "discounted",
    }
    for title, key in sides.items():
        output.section(title, [line for evidence in report[key] for line in _evidence(evidence)])
    undecided = [evidence for evidence in report["closest"] if evidence["stance"] is None]
    output.section("Closest", [line for evidence in undecided for line in _evidence(evidence)])
    output.section("Causes, as stated", _causes(report["paths"]))
    # The causes are an aside here, so it is no news that they end at the depth that was asked for.
    show_limits({"stopped_at": [limit for limit in report["stopped_at"] if limit != "depth"]})
    output.section("Missing", _missing(report["missing"]))


def _evidence(evidence: Json) -> Iterator[str]:
    cited = evidence["citation"]
    place = output.place_or_title(cited)
    facts = [place, evidence["authority"], cited["speaker"], output.day(cited["time"]), evidence["caution"]]
    yield f"{SIGNS[evidence['stance']]} {evidence['statement']}"
    yield "  " + " | ".join(filter(None, facts))
    for successor in evidence["replaced_by"]:
        yield f"  superseded on {output.day(evidence['until'])} by: {successor}"


def _causes(paths: list[list[Json]]) -> Iterator[str]:
    """Each step once, numbered by how far back it is."""
    told: list[Json] = []
    for path in paths:
        for depth, link in enumerate((link for link in path if link["kind"] != "same_as"), 1):
            if link not in told:
                told.append(link)
                yield f"{depth}. {link['reason'] or link['target']['label']}"
                cited, author = link["citation"], link["author"] and f"added by {link['author']}"
                notes = [cited and output.place(cited), author, cited and cited["caution"]]
                yield "   " + " | ".join(filter(None, notes))


def _missing(missing: Json) -> Iterator[str]:
    if missing["parts"]:
        yield "Nothing covers " + ", ".join(f'"{part}"' for part in missing["parts"])
    for source in missing["sources"]:
        yield f"{output.path(source['uri'])}: {source['reason']}"


def _stability(stability: Json) -> Iterator[str]:
    if stability["stable"]:
        yield "The verdict survives the loss of any one source."
    for pivot in stability["pivots"]:
        yield f"Without {pivot['name']}: {pivot['verdict']}"
