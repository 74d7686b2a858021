"""Users, groups, spaces with their profiles, and source roots."""

from typing import Annotated

from typer import Argument, Option, Typer

from brain.cli import output, tokens
from brain.cli.options import AsJson, DryRun, Limit, Space
from brain.cli.policy import amend
from brain.cli.registration import address
from brain.client import Json, connect

users = Typer(name="user", help="People, and their clearance.", no_args_is_help=True)
groups = Typer(name="group", help="Groups of users and of other groups.", no_args_is_help=True)
spaces = Typer(name="space", help="The tree that rules attach to.", no_args_is_help=True)
roots = Typer(name="root", help="Folders on the server that a space's writers may register.", no_args_is_help=True)
app = Typer()
for commands in (users, groups, spaces, roots, tokens.app):
    app.add_typer(commands)

Clearance = Annotated[str, Option(help="public, internal, confidential or restricted.")]
Member = Annotated[str, Argument(help="user:NAME or group:NAME.")]


@users.command("add")
def add_user(name: str, clearance: Clearance = "internal", dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Add a user, with a sealed space of their own."""
    amend("add_user", name=name, clearance=clearance, dry_run=dry_run, as_json=as_json)


@users.command("set")
def set_user(name: str, clearance: Clearance, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Change a user's clearance."""
    amend("set_user", name=name, clearance=clearance, dry_run=dry_run, as_json=as_json)


@users.command("disable")
def disable_user(name: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Disable a user, and end their tokens."""
    amend("set_user", name=name, disabled=True, dry_run=dry_run, as_json=as_json)


@users.command("enable")
def enable_user(name: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Enable a user again. They need new tokens."""
    amend("set_user", name=name, disabled=False, dry_run=dry_run, as_json=as_json)


@users.command("list")
def list_users(limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List users."""
    columns = output.columns("name", "clearance", "disabled")
    rows = connect().get("/policy")["users"][:limit]
    output.show_list("users", rows, as_json, columns, empty="Only an admin of / sees users.")


@groups.command("add")
def add_group(name: str, as_json: AsJson = False) -> None:
    """Add a group."""
    amend("add_group", name=name, as_json=as_json)


@groups.command("remove")
def remove_group(name: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Remove a group, with its memberships and rules."""
    amend("remove_group", name=name, dry_run=dry_run, as_json=as_json)


@groups.command("add-member")
def add_member(group: str, member: Member, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Put a user or a group in a group."""
    amend("add_member", group=group, member=member, dry_run=dry_run, as_json=as_json)


@groups.command("remove-member")
def remove_member(group: str, member: Member, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Take a user or a group out of a group."""
    amend("remove_member", group=group, member=member, dry_run=dry_run, as_json=as_json)


@groups.command("list")
def list_groups(limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List groups and their direct members."""
    policy = connect().get("/policy")
    rows = [
        group | {"members": [link["member"] for link in policy["memberships"] if link["group"] == group["name"]]}
        for group in policy["groups"][:limit]
    ]
    output.show_list("groups", rows, as_json, {"name": "name", "members": "members"}, empty="No groups but `everyone`.")


@spaces.command("add")
def add_space(
    path: str,
    sealed: Annotated[bool, Option("--sealed", help="Keep out the allows from above.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a space, and any that are missing above it."""
    amend("set_space", space=path, sealed=sealed or None, as_json=as_json)


@spaces.command("seal")
def seal_space(path: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Stop allows from above entering a space. Denies still do."""
    amend("set_space", space=path, sealed=True, dry_run=dry_run, as_json=as_json)


@spaces.command("unseal")
def unseal_space(path: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Let allows from above enter a space."""
    amend("set_space", space=path, sealed=False, dry_run=dry_run, as_json=as_json)


@spaces.command("list")
def list_spaces(space: Space = None, limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List the spaces in which you may do something."""
    rows = connect().get("/spaces", space=space)["spaces"][:limit]
    output.show_list("spaces", rows, as_json, output.columns("path", "sealed", "actions"), empty="No spaces.")


@roots.command("add")
def add_root(
    folder: str, space: Annotated[str, Option(help="Whose writers may register here.")], as_json: AsJson = False
) -> None:
    """Bind a folder on the server to a space."""
    amend("bind_root", uri=address(folder), space=space, as_json=as_json)


@roots.command("remove")
def remove_root(folder: str, as_json: AsJson = False) -> None:
    """Unbind a folder. What was registered through it can no longer be read."""
    amend("bind_root", uri=address(folder), as_json=as_json)


@roots.command("list")
def list_roots(as_json: AsJson = False) -> None:
    """List source roots."""
    rows = connect().get("/policy")["roots"]
    output.show_list("roots", rows, as_json, {"uri": "uri", "space": "space"}, empty="No roots.")


def _label(row: Json) -> str:
    if row["drifted"]:
        return f"{row['label']} (pinned, but measures as {row['measured']})"
    return f"{row['label']} (pinned)" if row["pinned"] else str(row["label"])


def _figures(template: str) -> output.Column:
    return lambda row: template.format(**row["figures"])


PROFILE_COLUMNS = output.columns("space", "classification", "version") | {
    "label": _label,
    "memories": _figures("{memories}"),
    "churn": _figures("{revisions_per_memory}/memory, {revisions_per_day}/day, depth {supersession_depth}"),
    "stability": _figures("{active:.0%} active, {median_age_days} days old"),
    "evidence": _figures("{official:.0%} official, {corroborated:.0%} corroborated, {informal:.0%} informal"),
}


@spaces.command()
def profile(
    space: Space = None,
    history: Annotated[bool, Option("--history", help="List the saved versions, and measure nothing.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Measure how settled each space's memories are, and label it canonical, working or correspondence."""
    client = connect()
    reply = client.get("/profiles", space=space) if history else client.post("/profiles", space=space, dry_run=dry_run)
    output.show_list("profiles", reply["profiles"], as_json, PROFILE_COLUMNS, empty="No profiles: they need memories.")


@spaces.command()
def pin(
    space: str,
    label: Annotated[str | None, Argument(help="canonical, working or correspondence. Leave it out to unpin.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fix a space's label, whatever its figures say."""
    reply = connect().post("/profiles/pin", space=space, label=label)
    output.show(reply, as_json, lambda _: output.tell(f"{reply['space']}: {reply['label'] or 'no longer'} pinned."))
