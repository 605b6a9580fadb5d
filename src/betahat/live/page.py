"""The server behind `betahat serve`. No request names a path: the page can reach only the file that was given."""

from __future__ import annotations

import hashlib
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from betahat.checker import check
from betahat.classroom.assignments.assignment import load_assignment
from betahat.live.disk import Disk, Version
from betahat.live.hosting import as_json, fields_of, host
from betahat.live.opening import opening
from betahat.live.worker import Worker


def _file_routes(disk: Disk) -> list[Route]:
    async def read(request: Request) -> Response:
        version = disk.read()
        return as_json(None if version.stamp == request.query_params.get("stamp") else version._asdict())

    async def write(request: Request) -> Response:
        return as_json(disk.write(Version(**await fields_of(request, text=str, stamp=str))))

    return [Route("/file", read), Route("/file", write, methods=["POST"])]


def serve(
    file: str | None,
    assignment: str | None,
    notation: str | None,
    macros: Sequence[str],
    port: int | None,
    browser: bool,
) -> None:
    disk, worker = Disk(file) if file else None, Worker()
    check("", notation=notation, macros=macros)  # A bad option is said here, and not blamed on the text.
    fixed = {"options": {"notation": notation, "macros": macros}, "assignment": assignment}
    subject = str(disk.path) if disk else os.path.abspath(assignment) if assignment else ""
    start = opening(load_assignment(assignment) if assignment else None)
    start |= {"file": disk and disk.path.name, "place": hashlib.sha256(os.fsencode(subject)).hexdigest()[:16]}

    async def checked(request: Request) -> Response:
        asked = await fields_of(request, text=str, name=str, file=bool, declare=dict | None, have=list | None)
        where = {"name": str(disk.path)} if disk and asked["file"] else {"file": False}
        return as_json(await worker.answer(asked | where | fixed))

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        async with worker:
            yield

    routes = [Route("/start.json", lambda _: as_json(start)), Route("/check", checked, methods=["POST"])]
    host("page.html", routes + (_file_routes(disk) if disk else []), subject, port, browser, lifespan)
