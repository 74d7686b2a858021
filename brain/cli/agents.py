"""Put packs inside everyday agents."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option, Typer, confirm

from brain.agents.hosts import Host, HostName, host
from brain.agents.launch import environment
from brain.cli import output, service
from brain.cli.options import AsJson, DryRun, Toolsets
from brain.client.discovery import configured_server
from brain.errors import Invalid
from brain.home import Home
from brain.runtime import BRAIN

if TYPE_CHECKING:
    from brain.agents.files import Change

hooks = Typer(name="hook", help="What an agent runs to get context unasked.", no_args_is_help=True)
app = Typer()
app.add_typer(hooks)
app.add_typer(service.app)

STDERR = 2

Program = Annotated[HostName, Argument(help="The program to configure.")]


@app.command()
def install(
    client: Program,
    hook: Annotated[bool | None, Option(help="Attach a pack to each prompt. For Claude Code only.")] = None,
    space: Annotated[str | None, Option(help="The only space that the hook draws on.")] = None,
    watch: Annotated[
        bool | None, Option(help="Watch the client's logs into your private space, keeping copies.")
    ] = None,
    snapshot: Annotated[bool | None, Option(help="Keep copies of the watched logs. That is the default.")] = None,
    allow_write: Annotated[bool, Option("--allow-write", help="As for `brain mcp`.")] = False,
    allow_mutate: Annotated[bool, Option("--allow-mutate", help="As for `brain mcp`.")] = False,
    allow_private: Annotated[bool, Option("--allow-private", help="As for `brain mcp`.")] = False,
    toolsets: Toolsets = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Add the brain to an agent's MCP servers: this machine's, or the team's after `brain login`."""
    from brain.agents import installer

    target = host(client)
    env = environment(Home.current())
    _check_options(target, hook=hook, space=space, watch=watch, snapshot=snapshot)
    allowed = {"--allow-write": allow_write, "--allow-mutate": allow_mutate, "--allow-private": allow_private}
    flags = [flag for flag, given in allowed.items() if given] + (["--toolsets", toolsets] if toolsets else [])
    changes = installer.add_server(target, flags, env)
    may_ask = sys.stdin.isatty() and not (dry_run or as_json)
    if hook is None and target.hooks and may_ask:
        hook = confirm("Attach a small pack to each prompt, when something is relevant?", default=True, err=True)
    if hook:
        changes += installer.add_hook(target, ["--space", space] if space else [], env)
    elif hook is not None:
        changes += installer.remove_hook(target)
    _apply_changes(changes, target, dry_run=dry_run, as_json=as_json)
    if target.hooks and hook is None:
        output.tell("Add --hook to have a small pack attached to each prompt.")
    if target.logs and watch is not False:
        snapshot = snapshot is not False and target.may_copy
        _offer_to_watch(target, agreed=bool(watch) and not dry_run, snapshot=snapshot, may_ask=may_ask)


@app.command()
def uninstall(client: Program, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Take the brain and its hook out of an agent's configuration."""
    from brain.agents import installer

    target = host(client)
    changes = installer.remove_server(target) + installer.remove_hook(target)
    _apply_changes(changes, target, dry_run=dry_run, as_json=as_json)
    for logs in target.logs if changes else ():
        output.tell(f"If its logs are watched, stop that with: brain watch {shlex.quote(str(logs))} --stop")


@hooks.command(
    "claude-code", add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)
def claude_code(context: Context) -> None:
    """Read a hook's JSON on stdin, and print a pack if one is relevant."""
    from brain.agents import hook

    hook.main(context.args)


def _check_options(
    target: Host, *, hook: bool | None, space: str | None, watch: bool | None, snapshot: bool | None
) -> None:
    if hook and not target.hooks:
        raise Invalid(f"there is no hook for {target.title}")
    if watch and not target.logs:
        raise Invalid(f"the brain does not watch {target.title}'s logs")
    if (snapshot or (watch and configured_server(Home.current()))) and not target.may_copy:
        raise Invalid(
            f"{target.title}'s sessions are in one file with its credentials, which is never copied or uploaded"
        )
    if space and not hook:
        raise Invalid("--space narrows only the hook, so it needs --hook")
    if snapshot is not None and not watch:
        raise Invalid("--snapshot and --no-snapshot need --watch")


def _apply_changes(changes: Sequence["Change"], target: Host, *, dry_run: bool, as_json: bool) -> None:
    for change in [] if dry_run else changes:
        change.apply()
    lines = [change.diff() if dry_run else f"Wrote {change.path}" for change in changes] or ["Nothing to change."]
    report = {"dry_run": dry_run, "changes": [{"file": str(change.path), "diff": change.diff()} for change in changes]}
    output.show_text(report, as_json, "\n".join(lines))
    if changes and not dry_run:
        output.tell(f"Restart {target.title} for it to take effect.")


def _offer_to_watch(target: Host, *, agreed: bool, snapshot: bool, may_ask: bool) -> None:
    options = [*(f"--exclude={pattern}" for pattern in target.exclude), *["--snapshot"] * snapshot]
    output.tell(_explain_watching(target, snapshot=snapshot))
    chosen = [logs for logs in target.logs if logs.is_dir()]
    if configured_server(Home.current()):
        chosen = chosen[:1]  # the command that uploads a folder does not return
    question = f"Watch {' and '.join(map(str, chosen))} into your private space{', and keep copies' * snapshot}?"
    if not (chosen and (agreed or (may_ask and confirm(question, err=True)))):
        chosen = []
    for logs in target.logs:
        if logs not in chosen:
            command = shlex.join(["watch", str(logs), *options])
            when = "" if logs.is_dir() else ", once it has written some there"
            output.tell(f"To remember {target.title}'s sessions{when}: brain {command}")
    for logs in chosen:
        if status := subprocess.run([*BRAIN, "watch", str(logs), *options], stdout=STDERR).returncode:
            raise Exit(status)


def _explain_watching(target: Host, *, snapshot: bool) -> str:
    loss = (
        f"{target.title} deletes its logs after {target.log_days} days" if target.log_days else "A log may be deleted"
    )
    if not snapshot:
        return f"{loss}. With no copy kept, what the brain learned from a log is then no longer served."
    team = configured_server(Home.current())
    place = f"uploaded to {team.url} for as long as the command runs" if team else "in the brain's database"
    return (
        f"{loss}, so watching keeps a copy of each log, {place}. A copy holds the whole log, with any secrets in it, "
        "until you `brain forget` it. `--watch --no-snapshot` keeps none, and loses a log's memories with the log."
    )
