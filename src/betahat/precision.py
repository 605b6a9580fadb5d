"""FLINT has one precision for the whole process. Only this module sets it, so that threads take turns."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_LOCK = RLock()


@contextmanager
def working(bits: int) -> Iterator[None]:
    with _LOCK, ctx.workprec(bits):
        yield
