"""An agent's loop: turns, the working buffer and reflection."""

import json
from typing import Annotated
from urllib.parse import quote

from typer import Argument, BadParameter, Option, Typer

from brain.cli import output
from brain.cli.memory_output import Key
from brain.cli.options import AsJson, Classification, DryRun
from brain.client import Json, connect

app = Typer()
buffers = Typer(name="buffer", help="Notes that last for one conversation.", no_args_is_help=True)
app.add_typer(buffers)

Session = Annotated[str, Option("--session", help="Your id for the conversation.")]
AnySession = Annotated[str | None, Option("--session", help="Your id for the conversation.")]
Into = Annotated[str | None, Option("--space", help="Where to propose. By default, your private space.")]
Role = Annotated[str, Option("--role", help="user or assistant.")]


@app.command()
def turn(
    text: Annotated[str, Argument(help="One message of a conversation.")],
    role: Role = "user",
    speaker: str | None = None,
    session: AnySession = None,
    space: Into = None,
    classification: Classification = None,
    idempotency_key: Key = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Sieve a live turn, and propose what lasts."""
    into = {"session": session, "space": space, "classification": classification}
    write_options = {"idempotency_key": idempotency_key, "dry_run": dry_run}
    _show_captured(connect().post("/turns", text=text, role=role, speaker=speaker, **into, **write_options), as_json)


@app.command()
def reflect(
    captures: Annotated[list[str] | None, Argument(help="Sentences, or JSON with `statement` and `evidence`.")] = None,
    session: AnySession = None,
    space: Into = None,
    classification: Classification = None,
    idempotency_key: Key = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Propose what a reply established and what lasts of the session's buffer, and empty the buffer."""
    try:
        claims = [json.loads(text) if text.startswith("{") else {"statement": text} for text in captures or []]
    except ValueError as error:
        raise BadParameter(f"a capture that starts with a brace must be JSON: {error}") from None
    into = {"session": session, "space": space, "classification": classification}
    write_options = {"idempotency_key": idempotency_key, "dry_run": dry_run}
    _show_captured(connect().post("/reflections", captures=claims, **into, **write_options), as_json)


@buffers.command()
def add(
    text: str,
    session: Session,
    role: Role = "assistant",
    idempotency_key: Key = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Keep a note for the rest of a session."""
    reply = connect().post(_path(session), text=text, role=role, idempotency_key=idempotency_key, dry_run=dry_run)
    _show_buffer(reply, as_json)


@buffers.command()
def get(session: Session, as_json: AsJson = False) -> None:
    """Show a session's buffer."""
    _show_buffer(connect().get(_path(session)), as_json)


@buffers.command()
def clear(session: Session, as_json: AsJson = False) -> None:
    """Empty a session's buffer, and keep nothing of it."""
    _show_buffer(connect().delete(_path(session)), as_json)


def _path(session: str) -> str:
    if not session or "/" in session:
        raise BadParameter("use letters, digits and . _ : @ -", param_hint="--session")
    return f"/buffers/{quote(session)}"


def _show_captured(reply: Json, as_json: bool) -> None:
    columns = output.columns("id", "type", "lifecycle", "statement", "relation")
    output.show_list("memories", reply["memories"], as_json, columns, empty="Nothing in it seems worth keeping.")


def _show_buffer(reply: Json, as_json: bool) -> None:
    columns = output.columns("role", "text")
    output.show_list("entries", reply["entries"], as_json, columns, empty="The buffer is empty.")
