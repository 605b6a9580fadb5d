"""Changing several files together. After a failure, Ctrl-C or a request to terminate, all are as they were."""

from __future__ import annotations

import hashlib
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType

from betahat.files import accessing

_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def digest_of(path: Path) -> str:
    with accessing("read", path):
        return hashlib.sha256(path.read_bytes()).hexdigest()


@contextmanager
def _tidy_ending() -> Iterator[None]:
    """A signal that would end the process at once first unwinds the block, and then ends it."""
    process, received = os.getpid(), list[int]()

    def unwind(number: int, frame: FrameType | None) -> None:
        if os.getpid() != process:  # A forked worker.
            os._exit(128 + number)
        received.append(number)
        if len(received) == 1:
            raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    caught = [number for number in _ENDINGS if is_main and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in caught:
            signal.signal(number, unwind)
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def drafting() -> Iterator[Path]:
    """A temporary folder in which to make the files. Call `replace_files` within it."""
    with _tidy_ending(), accessing("write to", "the temporary folder"), TemporaryDirectory() as draft:
        yield Path(draft)


def _restore(target: Path, old: Path) -> None:
    with suppress(OSError):  # A locked file, which has not changed either.
        if old.exists():
            os.replace(old, target)
        else:
            target.unlink()


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def replace_files(folder: Path, sources: Mapping[str, Path | None]) -> None:
    """Give each name in `folder` the content of its source, in order, or delete it if it has none.

    Everything is first copied beside its place, so that both the change and its undoing need only renames.
    """
    with ExitStack() as spares, ExitStack() as undo:
        moves = []
        for place, (name, source) in enumerate(sources.items()):
            with accessing("write", folder / name):
                target = Path(os.path.realpath(folder / name)) if source else folder / name
                for parent in reversed([own for own in target.parents if not own.exists()]):
                    spares.callback(_discard, parent)  # Only if it is left empty.
                    parent.mkdir()
                new, old = (target.with_name(f".{os.getpid()}-{place}.{kind}") for kind in ("new", "old"))
                spares.callback(_discard, new)
                spares.callback(_discard, old)
                if source:
                    shutil.copyfile(source, new)
                if target.exists():
                    old.write_bytes(target.read_bytes())
                    shutil.copymode(target, old)
                    if source:
                        shutil.copymode(target, new)
                moves.append((name, target, new if source else None, old))
        for name, target, fresh, old in moves:
            with accessing("write", folder / name):
                undo.callback(_restore, target, old)
                os.replace(fresh, target) if fresh else target.unlink()
        undo.pop_all()
