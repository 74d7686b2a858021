"""An answer as it is written, a line of JSON at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from pydantic_core import to_json

from brain.access.caller import Caller
from brain.api.callers import caller_of
from brain.ask.answers import stream_answer
from brain.ask.views import Question
from brain.errors import BrainError

MEDIA_TYPE = "application/x-ndjson"

router = APIRouter(prefix="/v1", tags=["ask"])


@router.post("/ask/stream", response_class=StreamingResponse, responses={200: {"content": {MEDIA_TYPE: {}}}})
def ask_streaming(caller: Annotated[Caller, Depends(caller_of)], request: Question) -> StreamingResponse:
    """A line with each `sentence` as soon as it has been checked, and then a line with what `/ask` gives."""
    events = stream_answer(caller, request)
    first = next(events)  # until then, an error can still have its status
    return StreamingResponse(_as_lines(chain([first], events)), media_type=MEDIA_TYPE)


def _as_lines(events: Iterator[BaseModel]) -> Iterator[bytes]:
    try:
        for event in events:
            yield to_json(event) + b"\n"
    except BrainError as error:
        yield to_json({"error": str(error)}) + b"\n"
