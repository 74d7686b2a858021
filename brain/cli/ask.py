"""A question, answered in words."""

from typing import Annotated

from typer import Argument, Typer

from brain.cli import output
from brain.cli.options import AsJson, AsOf, Space
from brain.client import Json, connect

app = Typer()


@app.command()
def ask(
    question: Annotated[str, Argument(help="A question, in plain words.")],
    space: Space = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Print a short answer in which every sentence is cited."""
    for event in connect().stream("/ask/stream", question=question, space=space, as_of=as_of):
        if "answer" in event:
            output.show(event, as_json, _show_sources)
        elif not as_json:
            output.say(event["sentence"])


def _show_sources(answer: Json) -> None:
    output.say(answer["answer"] if answer["abstained"] else "")
    for number, cited in enumerate(answer["citations"], 1):
        output.say(f"[{number}] {output.place_or_title(cited)}", dim=True)
    for sql in answer["queries"]:
        output.say(sql, dim=True)
    for warning in answer["warnings"]:
        output.tell(warning)
