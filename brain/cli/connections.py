"""Connect services such as Slack and Drive, and match their accounts to users."""

import os
import sys
from getpass import getpass
from typing import Annotated
from uuid import UUID

from typer import Argument, Option, Typer, confirm

from brain import client
from brain.cli import output
from brain.cli.options import AsJson, Classification, Limit, Space
from brain.client import Json

app = Typer()
account = Typer(name="account", help="Whose each account at a connected service is.", no_args_is_help=True)
app.add_typer(account)

ConnectionId = Annotated[UUID, Argument(help="The connection, from `brain connections`.")]
AccountName = Annotated[str, Argument(metavar="ACCOUNT", help="Its id or name, from `brain account list`.")]


@app.command()
def connect(
    kind: Annotated[str, Argument(help="git, github, slack, drive, confluence or jira.")],
    space: Annotated[str, Option("--space", metavar="SPACE", help="The space that its items go into.")],
    url: Annotated[str | None, Option(help="The base of the service's API, or a git repository.")] = None,
    user: Annotated[str | None, Option(help="The login that the token belongs to, if the service wants one.")] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only this repository, channel, folder, space or project. It may be repeated."),
    ] = None,
    classification: Classification = None,
    as_json: AsJson = False,
) -> None:
    """Connect a service, or give a connection a new token. The token comes from BRAIN_SOURCE_TOKEN, or a prompt."""
    token = os.environ.get("BRAIN_SOURCE_TOKEN")
    if token is None and sys.stdin.isatty():
        token = getpass("Token (not shown; leave it empty for a public repository): ")
    source = {"kind": kind, "url": url, "user": user, "only": only, "token": token or None}
    reply = client.connect().post("/connections", **source, space=space, classification=classification)
    output.show_text(reply, as_json, f"Connected {reply['url']} to {reply['space']}, as {reply['id']}.")
    mirrored = "A person reads an item only if both the service and the policy let them."
    output.tell(f"{reply['notice'] or mirrored}\nRun `brain sync` to read it now.")


@app.command()
def connections(space: Space = None, limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List the connected services, with their progress, their lag and what to do about a failure."""
    rows = list(client.connect().items("/connections", "connections", limit=limit, space=space))
    output.show({"connections": rows}, as_json, _describe_connections)


def _describe_connections(reply: Json) -> None:
    if not reply["connections"]:
        output.tell("No connections. `brain connect` adds one.")
    for row in reply["connections"]:
        only = f" (only {', '.join(row['only'])})" if row["only"] else ""
        output.say(f"{row['id']}  {row['kind']}  {row['url']}{only}  {row['space']}", bold=True)
        synced = "Not synced yet" if row["lag_seconds"] is None else f"Synced {_write_lag(row['lag_seconds'])} ago"
        output.say(
            "  {0}. Items: {total:,}, of which {waiting:,} waiting and {failed:,} failed.".format(
                synced, **row["items"]
            )
        )
        output.say(f"  {row['notice'] or _describe_mirror(row)}")
        for problem in row["problems"]:
            output.say(f"  Passed over: {problem}", dim=True)
        if row["trouble"]:
            output.say(f"  Trouble: {row['trouble']}\n  Mend it with: {row['remedy']}")


def _describe_mirror(row: Json) -> str:
    if row["confirmed_at"] is None:
        return "Its permissions have not been read yet."
    confirmed = f"Permissions confirmed at {row['confirmed_at'][:19].replace('T', ' ')} UTC."
    return f"{confirmed} Accounts: {row['accounts']:,}, of which {row['unmatched_accounts']:,} unmatched."


def _write_lag(seconds: int) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return output.counted(seconds // size, unit)
    return output.counted(seconds, "second")


@app.command()
def disconnect(
    id: ConnectionId, yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False, as_json: AsJson = False
) -> None:
    """Remove a connection, its token and all that came from it. Nothing at the service is touched."""
    if sys.stdin.isatty() and not yes:
        confirm("Remove its items, with their episodes, memories and reviews?", abort=True, err=True)
    reply = client.connect().delete(f"/connections/{id}")
    output.show_text(reply, as_json, f"Disconnected it, and removed {output.counted(reply['items'], 'item')}.")


@account.command("list")
def list_accounts(id: ConnectionId, limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List a service's accounts, and the user that each is matched or linked to."""
    rows = list(client.connect().items(f"/connections/{id}/accounts", "accounts", limit=limit))
    columns = output.columns("name", "email", "user", account="id", note=_write_note)
    output.show_list("accounts", rows, as_json, columns, empty="No accounts. They are read by `brain sync`.")


def _write_note(row: Json) -> str:
    return "not active" if not row["active"] else "linked" if row["linked"] else "" if row["user"] else "unmatched"


@account.command()
def link(id: ConnectionId, name: AccountName, user: str, as_json: AsJson = False) -> None:
    """Say that an account is a user's, where no verified email shows it."""
    reply = client.connect().post(f"/connections/{id}/accounts", account=name, user=user.removeprefix("user:"))
    output.show_text(reply, as_json, f"{reply['name']} is now {reply['user']}'s account.")


@account.command()
def unlink(id: ConnectionId, name: AccountName, as_json: AsJson = False) -> None:
    """Take a link away. The account is then matched by its verified email alone."""
    reply = client.connect().post(f"/connections/{id}/accounts", account=name)
    output.show_text(reply, as_json, f"{reply['name']} is no longer linked.")
