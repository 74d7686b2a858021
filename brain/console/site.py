"""The console's files, and the headers that confine them."""

from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brain.console import sign_in
from brain.console.cookies import require_own_page

STATIC = Path(__file__).with_name("static")
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With these two, the browser itself refuses to turn any string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
}


def install(app: FastAPI) -> None:
    app.add_api_route("/", _front_page, dependencies=[Depends(require_own_page)], include_in_schema=False)
    app.include_router(sign_in.router)
    app.mount("/console/static", StaticFiles(directory=STATIC))
    app.add_middleware(_add_security_headers)


def _front_page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


def _add_security_headers(app: ASGIApp) -> ASGIApp:
    async def confined(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return confined
