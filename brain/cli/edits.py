"""Send one edit to the policy, and say what it did."""

from brain.cli import output
from brain.client.discovery import connect
from brain.client.transport import Json

NAMED_SPACES = 5


def amend(op: str, *, as_json: bool, dry_run: bool = False, **fields: object) -> None:
    output.show(connect().post("/policy", edits=[{"op": op, **fields}], dry_run=dry_run), as_json, _describe)


def _describe(reply: Json) -> None:
    for sign, facts in (("-", reply["removed"]), ("+", reply["added"])):
        for fact in facts:
            output.say(f"{sign} {fact}")
    if not reply["added"] and not reply["removed"]:
        output.say("Nothing to change.")
    elif not reply["saved"]:
        for shift in reply["shifts"]:
            output.say(_shift(shift))
        output.say(f"{'' if reply['shifts'] else 'No one gains or loses anything. '}Nothing was saved.")


def _shift(shift: Json) -> str:
    spaces, levels = shift["spaces"], " and ".join(shift["classifications"] or [])
    where = ", ".join(spaces[:NAMED_SPACES]) + (f" and {more} more" if (more := len(spaces[NAMED_SPACES:])) else "")
    what = f"{shift['action']} of {levels}" if levels else shift["action"]
    return f"{shift['user']} {'gains' if shift['gains'] else 'loses'} {what} in {where}"
