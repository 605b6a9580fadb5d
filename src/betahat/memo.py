"""Results that are kept from one version of a text to the next.

Invariant: no value that is passed or returned is changed afterwards, so an object stands for its content.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
# It is called with the span of each formula that is about to be judged. Nothing that is kept is half made at such a
# time, so it may raise to abandon the check.
checkpoint: ContextVar[Callable[[Any], None]] = ContextVar("checkpoint", default=lambda span: None)
_BY_VALUE = (str, int, tuple)


def _identity(value: object) -> Hashable:
    return tuple(map(id, value)) if type(value) is list else value if isinstance(value, _BY_VALUE) else id(value)


class Memo:
    """It holds what the present version and the one before have used. One thread uses it at a time."""

    def __init__(self) -> None:
        self._now: dict[Hashable, Any] = {}
        self._before: dict[Hashable, Any] = {}

    def next_version(self) -> None:
        self._now, self._before = {}, self._now

    @contextmanager
    def version(self) -> Iterator[None]:
        """One that is abandoned forgets nothing, since it may not have come to all that is still of use."""
        try:
            yield
        except BaseException:
            self._now = self._before | self._now
            raise
        finally:
            self.next_version()

    def results(self, function: Callable[..., T]) -> list[T]:
        """What the calls of a function have given in the present version, in order."""
        return [found[0] for key, found in self._now.items() if type(key) is tuple and key[0] is function]

    def get(self, key: Hashable) -> Any:
        if found := self._before.pop(key, None):
            self._now[key] = found
        return found or self._now.get(key)

    def put(self, key: Hashable, value: object) -> None:
        self._now[key] = value

    def __call__(self, function: Callable[..., T], *arguments: Any, **compared: Any) -> T:
        """The call is made unless it was made with the same objects, or lists of them, and with equal keywords."""
        return self.reading(lambda _: compared, function, *arguments, **compared)

    def reading(self, read: Callable[[T], object], function: Callable[..., T], *arguments: Any, **state: Any) -> T:
        """For a call that reads a part of some state: `read(result)` gives that part as it is now."""
        key = (function, *map(_identity, arguments))
        found = self.get(key)
        now = found and read(found[0])
        if not found or found[1] != now:
            found = (result := function(*arguments, **state)), (now := read(result))
        self.put(key, (found[0], now, arguments))  # The arguments are held, so that their ids stay theirs.
        return found[0]
