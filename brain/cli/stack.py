"""Start and stop a brain, or run one of its processes."""

import os
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

from typer import Exit, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Toolsets
from brain.client import Client, Json
from brain.client.discovery import configured_server, connect
from brain.errors import BrainError, Unavailable
from brain.home import Home

app = Typer()


@app.command()
def up(as_json: AsJson = False) -> None:
    """Start this machine's brain: PostgreSQL, Redis, the API and a worker. Any command does so if need be."""
    from brain.runtime import stack

    output.show(asdict(stack.up(Home.current())), as_json, _describe)


@app.command()
def down() -> None:
    """Stop this machine's brain. Its data stays."""
    from brain.runtime import stack

    stack.down(Home.current())


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say where the brain is, and whether it runs."""
    from brain.runtime import stack

    remote = configured_server(Home.current())
    if remote:
        state = {"url": remote.url, "running": _is_ready(remote), "processes": []}
    else:
        state = asdict(stack.status(Home.current()))
    output.show(state, as_json, _describe)
    with suppress(BrainError):  # whether it runs has been answered, whatever is wrong with the token
        for warning in connect(start=False).get("/index")["warnings"] if state["running"] else []:
            output.tell(warning)
    if remote and not state["running"]:
        raise Exit(1)


def _is_ready(client: Client) -> bool:
    try:
        return bool(client.request("GET", "/readyz?workers=false"))
    except Unavailable:
        return False


def _describe(state: Json) -> None:
    output.say(f"Running at {state['url']}" if state["running"] else "Not running.")
    for process in state["processes"]:
        output.say(f"  {process['name']:<9}{process['pid'] or 'stopped'}", dim=True)


@app.command()
def serve(host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run one API process against BRAIN_DATABASE_URL and BRAIN_REDIS_URL. It applies migrations first."""
    from brain.api import server

    server.serve(host, port)


@app.command()
def worker() -> None:
    """Run a worker and the schedule against BRAIN_DATABASE_URL and BRAIN_REDIS_URL, and keep them alive."""
    from brain import inference
    from brain.operations.upgrade import upgrade
    from brain.store.volatile import redis_url

    redis_url()  # to fail now if it is not set
    upgrade()
    inference.prepare()
    os.execv(sys.executable, [sys.executable, "-P", "-m", "workers.supervisor"])


@app.command()
def mcp(
    allow_write: Annotated[bool, Option("--allow-write", help="Let the agent propose memories.")] = False,
    allow_mutate: Annotated[bool, Option("--allow-mutate", help="Let the agent review and resolve memories.")] = False,
    allow_private: Annotated[
        bool, Option("--allow-private", help="Include confidential and restricted sources.")
    ] = False,
    name: Annotated[str, Option(help="What the ledger calls this agent.")] = "stdio",
    toolsets: Toolsets = None,
) -> None:
    """Serve MCP over stdio. By default it is read-only, and leaves out confidential and restricted sources."""
    from brain.mcp.stdio import relay

    relay(
        lambda: connect().as_agent(name, write=allow_write, review=allow_mutate, private=allow_private), toolsets or ""
    )
