"""Fetch the models, and change the one that the index is made with."""

import time
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson
from brain.cli.understand import OutageTimer
from brain.client import Client, Json, connect

app = Typer()

PAUSE_SECONDS = 2


@app.command()
def reindex(
    model: Annotated[
        str | None, Option(help="A Hugging Face name or a folder. By default, BRAIN_EMBEDDER if the server has it set.")
    ] = None,
    wait: Annotated[bool, Option(help="Wait for the switch. The workers go on either way.")] = True,
    as_json: AsJson = False,
) -> None:
    """Change the embedding model, or apply a new BRAIN_STEMMER. Search keeps working meanwhile."""
    client = connect()
    if model and (folder := Path(model).expanduser()).is_dir():
        model = str(folder.absolute())
    index = client.post("/reindex", model=model)
    index = _follow(client, index) if wait else index
    output.show(index, as_json, _describe)
    if wait and index["backlog"]["unreachable"]:
        raise Exit(1)


def _follow(client: Client, index: Json) -> Json:
    told = None
    timer = OutageTimer()
    while index["backlog"]["jobs"] or (index["building"] and not index["backlog"]["unreachable"]):
        timer.check(index["backlog"].get("outage"))
        remaining = index["backlog"]["jobs"]
        if remaining and remaining != told:
            output.tell(f"{output.counted(remaining, 'source')} to go.")
        told = remaining
        time.sleep(PAUSE_SECONDS)
        index = client.get("/index")
    return index


def _describe(index: Json) -> None:
    until = f", until {index['building']} is built" if index["building"] else ""
    output.say(f"Search uses {index['embedder']}{until}.")
    if count := index["backlog"]["unreachable"]:
        output.tell(f"{output.counted(count, 'source')} cannot be reached to get vectors; see `brain health`.")
    for warning in index["warnings"]:
        output.tell(warning)


@app.command()
def prepare(
    databases: Annotated[bool, Option(help="Include PostgreSQL and Redis, which only an embedded brain needs.")] = True,
    languages: Annotated[bool, Option(help="Include the models for languages other than English.")] = True,
    as_json: AsJson = False,
) -> None:
    """Download all that a brain can need into BRAIN_CACHE, so that it then runs with no network."""
    from brain.inference.cache import converted
    from brain.inference.head import ENCODER
    from brain.runtime.databases import installed_programs
    from brain.settings import ANSWER_CHECKER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER, settings

    models = dict.fromkeys([settings().embedder, settings().reranker, settings().entailer, settings().judge])
    models |= dict.fromkeys([ENCODER, ANSWER_CHECKER])
    if languages:
        models |= dict.fromkeys([MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER])
    folders = {name: str(converted(name)) for name in models}
    if databases:
        folders["PostgreSQL and Redis"] = str(installed_programs().parent)
    lines = "\n".join(f"{name}: {folder}" for name, folder in folders.items())
    output.show_text({"folders": folders}, as_json, lines)
