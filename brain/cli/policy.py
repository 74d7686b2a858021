"""Rules, and the policy as a whole."""

from typing import Annotated

from typer import Argument, FileBinaryRead, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Classification, DryRun, Limit, Space, read_text
from brain.client import Json, connect
from brain.errors import BrainError, Invalid
from policies.names import within

app = Typer(name="policy", help="Who may do what, and where.", no_args_is_help=True)

NAMED_SPACES = 5
Subject = Annotated[str, Argument(help="user:NAME or group:NAME.")]
Action = Annotated[str, Argument(help="read, write, review or admin.")]
Target = Annotated[str, Argument(help="A space, or an artifact's id.")]
Asked = Annotated[str, Option("--action", help="read, write, review or admin.")]


@app.command()
def allow(subject: Subject, action: Action, space: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Allow an action in a space and below, as far as any sealed space."""
    amend("allow", subject=subject, action=action, space=space, dry_run=dry_run, as_json=as_json)


@app.command()
def deny(subject: Subject, action: Action, space: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Deny an action in a space and everywhere below. A deny always wins."""
    amend("deny", subject=subject, action=action, space=space, dry_run=dry_run, as_json=as_json)


@app.command()
def revoke(subject: Subject, action: Action, space: str, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Remove an allow or a deny."""
    amend("revoke", subject=subject, action=action, space=space, dry_run=dry_run, as_json=as_json)


@app.command("list")
def list_rules(space: Space = None, limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List the rules of the spaces that you administer."""
    top = (space or "").rstrip("/") or "/"
    rules = [rule for rule in connect().get("/policy")["rules"] if within(rule["space"], top)]
    columns = output.columns("effect", "subject", "action", "space")
    output.show_list("rules", rules[:limit], as_json, columns, empty="No rules.")


@app.command()
def explain(
    user: str, target: Target, action: Asked = "read", classification: Classification = None, as_json: AsJson = False
) -> None:
    """Name the rule that decides whether a user may do something, and the groups that lead to it."""

    def describe(reply: Json) -> None:
        for decision in reply["decisions"]:
            sheet = f"sheet {decision['sheet']} in " if decision["sheet"] else ""
            what = f"{sheet}{decision['space']} ({decision['classification']})"
            verb = "may" if decision["allowed"] else "may not"
            output.say(f"{decision['user']} {verb} {action} {what}: {decision['reason']}.")
            if len(decision["chain"]) > 1:
                output.say(f"  through {' > '.join(decision['chain'])}")
        _warn(reply)

    question = {"target": target, "action": action, "classification": classification}
    output.show(connect().get("/policy/explain", user=user.removeprefix("user:"), **question), as_json, describe)


@app.command()
def who(target: Target, action: Asked = "read", classification: Classification = None, as_json: AsJson = False) -> None:
    """List who can read a space or an artifact."""
    reply = connect().get("/policy/who", target=target, action=action, classification=classification)
    columns = output.columns("user", "sheet", "rule", through=lambda row: " > ".join(row["chain"][1:]))
    output.show_list("decisions", reply["decisions"], as_json, columns, empty="No one.")
    _warn(reply)


@app.command()
def export(as_json: AsJson = False) -> None:
    """Print the policy as YAML, to keep in git."""
    output.show(connect().get("/policy/export"), as_json, lambda file: output.say(file["text"].rstrip()))


@app.command()
def apply(file: FileBinaryRead, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Make the policy match a file. A bad file changes nothing."""
    text = read_text(file, BrainError)
    try:
        amend("apply", text=text, dry_run=dry_run, as_json=as_json)
    except Invalid as error:
        raise BrainError(f"{file.name}: {error}") from None


def amend(op: str, *, as_json: bool, dry_run: bool = False, **fields: object) -> None:
    output.show(connect().post("/policy", edits=[{"op": op, **fields}], dry_run=dry_run), as_json, _show_amendment)


def _show_amendment(reply: Json) -> None:
    for sign, facts in (("-", reply["removed"]), ("+", reply["added"])):
        for fact in facts:
            output.say(f"{sign} {fact}")
    if not reply["added"] and not reply["removed"]:
        output.say("Nothing to change.")
    elif not reply["saved"]:
        for shift in reply["shifts"]:
            output.say(_describe_shift(shift))
        if not reply["names_others"]:
            output.say("Only the admin of a shared space is told who else gains or loses.")
        elif not reply["shifts"]:
            output.say("No one gains or loses anything.")
        output.say("Nothing was saved.")
    _warn(reply)


def _warn(reply: Json) -> None:
    for warning in reply["warnings"]:
        output.tell(warning)


def _describe_shift(shift: Json) -> str:
    spaces = shift["spaces"]
    levels = " and ".join(shift["classifications"] or [])
    where = ", ".join(spaces[:NAMED_SPACES])
    if len(spaces) > NAMED_SPACES:
        where += f" and {len(spaces) - NAMED_SPACES} more"
    what = f"{shift['action']} of {levels}" if levels else shift["action"]
    if shift["clearance"] not in (None, "restricted"):
        where += f", up to {shift['clearance']}"
    return f"{shift['user']} {'gains' if shift['gains'] else 'loses'} {what} in {where}"
