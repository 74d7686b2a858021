"""Check a claim."""

from typing import Annotated

from typer import Argument, Option, Typer

from brain.cli import output, timeline
from brain.cli.options import AsJson, Space
from brain.cli.report import show_report
from brain.client.discovery import connect

app = Typer()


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
