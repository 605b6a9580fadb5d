"""Running a page on this machine, for its user alone.

Every address starts with a secret token, so a page uses only relative addresses and needs no cookie, which a browser
would also send to other ports. Invariant: no route sees a request that the guard has not passed.
"""

from __future__ import annotations

import json
import secrets
import socket
import webbrowser
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from betahat.errors import BetahatError
from betahat.live import STATIC
from betahat.reader.limits import FILE_BYTES

LOOPBACK = "127.0.0.1"
LARGEST_REQUEST = 4 * FILE_BYTES
_HEADERS = {
    "content-security-policy": "frame-ancestors 'self'",  # Each page states the rest, which then holds on any host.
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    """`ticket` leads to the page once. The browser is started with it, as other users can read a command line."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self.token, self.ticket = app, token, secrets.token_urlsafe(16)
        self.hosts = {f"{host}:{port}".removesuffix(":80") for host in (LOOPBACK, "localhost")}

    def _refusal(self, scope: Scope) -> Response | None:
        headers, first = Headers(scope=scope), scope["path"][1:].partition("/")[0].encode(errors="replace")
        own = f"http://{headers.get('host')}"
        if headers.get("host") not in self.hosts:
            return PlainTextResponse("This server answers only to its own address.", 403)
        if headers.get("origin", own if scope["method"] in ("GET", "HEAD") else None) != own:
            return PlainTextResponse("This server answers only to its own page.", 403)
        if secrets.compare_digest(first, self.ticket.encode()):
            self.ticket = secrets.token_urlsafe(16)
            return RedirectResponse(f"/{self.token}/")
        if not secrets.compare_digest(first, self.token.encode()):
            return PlainTextResponse("Open the address that betahat printed when it last started.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return PlainTextResponse(f"A request states its length, of at most {LARGEST_REQUEST / 1e6:g} MB.", 413)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, with_headers)


def as_json(value: object, status: int = 200) -> Response:
    """In ASCII, as typed text may hold half a surrogate pair."""
    return Response(json.dumps(value), status, media_type="application/json")


async def fields_of(request: Request, **types: Any) -> dict[str, Any]:
    """The named fields of a JSON body, each of its type, and no others."""
    with suppress(ValueError, AttributeError, RecursionError):
        body = await request.json()
        if all(isinstance(body.get(name), kind) for name, kind in types.items()):
            return {name: body.get(name) for name in types}
    raise BetahatError(f"expected a JSON object with {', '.join(types)}")


def _listening(port: int | None, subject: str) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, 20_000 + zlib.crc32(subject.encode(errors="replace")) % 10_000))
    if not 0 <= (port or 0) < 2**16:
        raise BetahatError("a port is a number from 0 to 65535")
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError:
        raise BetahatError(f"port {port} is in use or not allowed; choose another, or leave out --port") from None


def host(
    page: str,
    routes: Sequence[BaseRoute],
    subject: str,
    port: int | None = None,
    browser: bool = True,
    lifespan: Callable[[Starlette], Any] | None = None,
) -> None:
    """Serve `page`, a file of `STATIC`, until Ctrl-C. A `BetahatError` in a route is sent as `{"error": …}`.

    A browser keeps its storage by port, so each `subject` has a usual port, which is taken whenever it is free.
    """
    listener, token = _listening(port, subject), secrets.token_urlsafe(16)
    port = listener.getsockname()[1]
    index = Route("/", lambda _: Response((STATIC / page).read_bytes(), media_type="text/html"))
    app = Starlette(
        routes=[Mount(f"/{token}", routes=[index, *routes, Mount("/static", StaticFiles(directory=STATIC))])],
        exception_handlers={BetahatError: lambda _, error: as_json({"error": str(error)}, 400)},
        lifespan=lifespan,
    )
    guard = Guard(app, port, token)
    print(f"Open http://{LOOPBACK}:{port}/{token}/\nPress Ctrl-C to stop.", flush=True)
    if browser:
        Thread(target=webbrowser.open, args=(f"http://{LOOPBACK}:{port}/{guard.ticket}",), daemon=True).start()
    config = uvicorn.Config(guard, log_level="error", ws="none", proxy_headers=False, timeout_graceful_shutdown=2)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
