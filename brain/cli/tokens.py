"""Tokens, and signing in to a team server."""

import json
import os
import sys
from typing import Annotated
from uuid import UUID

import typer
from typer import Argument, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Limit
from brain.client import Client, connect
from brain.home import Home

tokens = Typer(name="token", help="Bearer tokens for people and agents.", no_args_is_help=True)
app = Typer()
app.add_typer(tokens)


@tokens.command("create")
def create_token(
    user: Annotated[str | None, Argument(metavar="[NAME]", help="Whom it acts for. By default, you.")] = None,
    agent: Annotated[bool, Option("--agent", help="A read-only token for an agent.")] = False,
    allow: Annotated[list[str] | None, Option(help="Let an agent also `write` or `review`.")] = None,
    space: Annotated[list[str] | None, Option(help="Narrow it to this space. Repeat it for more.")] = None,
    ceiling: Annotated[str | None, Option(help="The highest classification that it may read.")] = None,
    label: Annotated[str | None, Option(help="What it is for. The ledger names an agent by this.")] = None,
    days: Annotated[float, Option(help="How long it lasts.")] = 90,
    as_json: AsJson = False,
) -> None:
    """Print a new token. It is shown only this once."""
    rights = {"agent": agent, "allow": allow, "spaces": space, "ceiling": ceiling}
    reply = connect().post("/tokens", user=user, label=label, days=days, **rights)
    output.show(reply, as_json, lambda issued: output.say(issued["token"]))


@tokens.command("list")
def list_tokens(
    user: Annotated[str | None, Argument(metavar="[NAME]")] = None,
    everyone: Annotated[bool, Option("--all", help="Everyone's, for an admin.")] = False,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """List your tokens, with those that an admin made in your name."""
    columns = output.columns("id", "user", "label", "actions", "spaces") | {"issued by": "issued_by"}
    columns["ends"] = lambda row: "revoked" if row["revoked_at"] else output.day(row["expires_at"])
    rows = connect().get("/tokens", user=user, everyone=everyone)["tokens"][-limit:]
    output.show_list("tokens", rows, as_json, columns, empty="No tokens.")


@tokens.command("revoke")
def revoke_token(id: UUID, as_json: AsJson = False) -> None:
    """End a token, from the next request on."""
    token = connect().delete(f"/tokens/{id}")
    output.show_text(token, as_json, f"Revoked {token['label']} ({id}).")


@app.command()
def login(url: str) -> None:
    """Save a team server. The token comes from BRAIN_TOKEN, a prompt or stdin, and so stays out of shell history."""
    token = os.environ.get("BRAIN_TOKEN") or (
        typer.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    )
    client = Client(url.rstrip("/"), token.strip())
    home = Home.current()
    me = client.get("/me")
    home.write_private(home.login_file, json.dumps({"url": client.url, "token": client.token}))
    output.say(f"Signed in to {client.url} as {me['user']}.")


@app.command()
def logout() -> None:
    """Forget the saved team server, and use this machine's own brain."""
    Home.current().login_file.unlink(missing_ok=True)


@app.command()
def whoami(as_json: AsJson = False) -> None:
    """Say whom the token acts for."""
    me = connect().get("/me")
    who = f"{me['agent']}, an agent of {me['user']}" if me["agent"] else me["user"]
    output.show_text(me, as_json, f"{who}, cleared for {me['clearance']}, in {', '.join(me['groups'])}")
