"""Export and import over HTTP. A bundle can be of any size, so it passes through a nameless file in BRAIN_HOME."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from brain.access.caller import Caller
from brain.api.callers import caller_of
from brain.home import Home
from brain.operations.bundles.archive import LARGEST_BUNDLE, MEDIA_TYPE, PIECE
from brain.operations.bundles.export import Export, export_bundle
from brain.operations.bundles.restore import Import, Imported, import_bundle, require_importable

router = APIRouter(prefix="/v1", tags=["bundles"])


@router.post("/export", response_class=StreamingResponse, responses={200: {"content": {MEDIA_TYPE: {}}}})
def export(caller: Annotated[Caller, Depends(caller_of)], request: Annotated[Export, Query()]) -> StreamingResponse:
    """The whole brain as one bundle, for an admin of `/`."""
    with ExitStack() as stack:
        file = stack.enter_context(_open_scratch_file())
        export_bundle(caller, request, file)
        stack.pop_all()
    return StreamingResponse(_stream_file(file), media_type=MEDIA_TYPE, headers={"Content-Length": str(file.tell())})


@router.post("/import", max_body_size=LARGEST_BUNDLE, openapi_extra={"requestBody": {"content": {MEDIA_TYPE: {}}}})
async def restore(
    caller: Annotated[Caller, Depends(caller_of)], options: Annotated[Import, Query()], request: Request
) -> Imported:
    """Fill an empty brain from the bundle in the request's body, for an admin of `/`."""
    await run_in_threadpool(require_importable, caller)
    with _open_scratch_file() as file:
        async for piece in request.stream():
            await run_in_threadpool(file.write, piece)
        return await run_in_threadpool(import_bundle, caller, options, file)


def _open_scratch_file() -> IO[bytes]:
    """Not in /tmp, which may be memory."""
    Home.current().path.mkdir(parents=True, exist_ok=True, mode=0o700)
    return TemporaryFile(dir=Home.current().path)


def _stream_file(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(PIECE):
            yield piece
