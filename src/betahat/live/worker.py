"""Answering requests in a warm child process, so that no text can freeze a front end.

Requests and answers are lines of JSON, and an empty line cancels the check in hand. The child gives it up before its
next formula, and keeps all that it has proved. Only a child that is stuck within one formula is replaced.
"""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

Json = dict[str, Any]
SECONDS = 30.0  # For one formula.
_GRACE = 2.0  # Seconds for a cancelled check to come to its next formula.
_LONGEST_ANSWER = 2**30


class Worker:
    """For one event loop. With `async with`, the child warms up before the first request."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self.seconds = seconds
        self._turn = asyncio.Lock()
        self._latest: dict[str, object] = {}  # The newest check of each name.
        self._running: tuple[Mapping[str, Any], asyncio.Timeout] | None = None
        self._child: asyncio.subprocess.Process | None = None
        self._is_warm = self._is_closed = False

    async def __aenter__(self) -> Worker:
        await self._start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._is_closed = True
        await self._stop()

    async def _start(self) -> None:
        """With -P, a student's file in the working folder is never imported as a module."""
        pipe, command = asyncio.subprocess.PIPE, (sys.executable, "-P", "-m", "betahat.live.child")
        self._child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=_LONGEST_ANSWER)
        self._is_warm = False

    async def _stop(self) -> None:
        if child := self._child:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()

    def _send(self, line: str) -> None:
        assert self._child and self._child.stdin
        self._child.stdin.write(line.encode() + b"\n")

    async def _receive(self) -> Any:
        assert self._child and self._child.stdout
        return json.loads(await self._child.stdout.readuntil())

    async def _exchange(self, request: Mapping[str, Any], is_wanted: Callable[[], bool]) -> Json | None:
        """Raises `TimeoutError` with the place of the formula in hand, which the child sends as it comes to each."""
        if not self._child:
            await self._start()
        if not self._is_warm:
            self._is_warm = await self._receive()
        if not is_wanted():
            return None
        place = None
        try:
            async with asyncio.timeout(self.seconds) as limit:
                self._running = request, limit
                self._send(json.dumps(request))
                while isinstance(reply := await self._receive(), list):
                    place = reply
                    if not limit.expired():
                        limit.reschedule(asyncio.get_running_loop().time() + (self.seconds if is_wanted() else _GRACE))
        except TimeoutError:
            raise TimeoutError(place) from None
        finally:
            self._running = None
        return reply

    async def _answer(self, request: Mapping[str, Any], ticket: object) -> Json | None:
        def is_wanted() -> bool:
            return not self._is_closed and (bool(request.get("declare")) or self._latest[_name(request)] is ticket)

        async with self._turn:
            for _ in range(3):  # The check; then the text without a check; then nothing but why.
                try:
                    reply = await self._exchange(request, is_wanted) if is_wanted() else None
                    return reply if is_wanted() else None
                except TimeoutError as error:
                    cause, place = f"undecided: took too long (over {self.seconds:g} s)", error.args[0]
                except asyncio.IncompleteReadError:
                    cause, place = "undecided: the checker stopped, perhaps for want of memory", None
                await self._stop()
                if not self._is_closed:
                    await self._start()
                request = {**request, "gave_up": cause, "place": place}
        raise RuntimeError("the checker's process cannot be started")

    async def answer(self, request: Mapping[str, Any]) -> Json | None:
        """As `view.answer`, or None once a newer check of the same name has been asked for."""
        ticket = object()
        if not request.get("declare"):
            self._latest[_name(request)] = ticket
            if self._running and not self._running[0].get("declare") and _name(self._running[0]) == _name(request):
                self._cancel(self._running[1])
        return await asyncio.shield(self._answer(request, ticket))  # A reply that is left unread would go to the next.

    def _cancel(self, limit: asyncio.Timeout) -> None:
        self._send("")
        if not limit.expired():
            limit.reschedule(min(limit.when() or 0, asyncio.get_running_loop().time() + _GRACE))


def _name(request: Mapping[str, Any]) -> str:
    return request.get("name") or ""
