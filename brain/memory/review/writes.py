"""What every write to memory shares: a dry run, and a key that makes a retry safe."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import delete, func, select

from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.errors import Conflict
from brain.messages import Request
from brain.store import tables as t

RECEIPTS_LAST = timedelta(days=7)

R = TypeVar("R", bound=BaseModel)


class Write(Request):
    idempotency_key: str | None = Field(
        None, min_length=1, max_length=200, description="A retry with the same key changes nothing more."
    )
    dry_run: bool = Field(False, description="Say what would happen, and change nothing.")


@contextmanager
def writing(caller: Caller, request: Write) -> Iterator[Command]:
    """A dry run does all of the work and then takes it back, so it cannot differ from the real thing."""
    with command(caller) as change, change.db.begin_nested() as work:
        yield change
        if request.dry_run:
            work.rollback()


def run_once(change: Command, request: Write, kind: type[R], act: Callable[[], R], *, about: object = None) -> R:
    """Run `act`, or return its stored result on a retry. So a result holds ids, and never text."""
    if request.idempotency_key is None:
        return act()
    db = change.db
    user = change.caller.user
    key = _digest(repr((change.caller.agent, request.idempotency_key)))
    request_digest = _digest(repr((type(request).__name__, about, request.model_dump(exclude={"dry_run"}))))
    db.execute(select(func.pg_advisory_xact_lock(func.hashtext("receipts"), func.hashtext(key.hex()))))
    if receipt := db.get(t.Receipt, (user, key)):
        if receipt.request != request_digest:
            raise Conflict("this idempotency key was used for a different request")
        change.reload_rights()  # the first call may have made a scope while this one waited
        return kind.model_validate(receipt.result)
    result = act()
    db.execute(delete(t.Receipt).where(t.Receipt.user == user, t.Receipt.created_at < func.now() - RECEIPTS_LAST))
    db.add(t.Receipt(user=user, key=key, request=request_digest, result=result.model_dump(mode="json")))
    return result


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
