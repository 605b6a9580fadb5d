"""Running one job for each submission, so that one which crashes, hangs or exhausts memory costs only itself."""

from __future__ import annotations

import multiprocessing
import os
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
MEMORY = 1000  # MB of address space that a job may add to that of a fresh worker.
JOBS_PER_WORKER = 250  # Then it is replaced, and its caches go with it.
_AHEAD = 256  # Jobs handed out at once, which keeps the memory of a large class flat.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _limit_memory(megabytes: int) -> None:
    """Only Linux both tells the size of a process and enforces a limit on it."""
    with suppress(ImportError, OSError, ValueError), open("/proc/self/statm") as sizes:
        import resource

        most = int(sizes.read().split()[0]) * resource.getpagesize() + megabytes * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (most, resource.getrlimit(resource.RLIMIT_AS)[1]))


def _finished(submit: Callable[[T], Future[Any]], inputs: Sequence[T]) -> Generator[tuple[T, Any], None, None]:
    """Each input with its result or its exception. Unlike `as_completed`, callbacks suit any executor."""
    done: SimpleQueue[tuple[T, Future[Any]]] = SimpleQueue()
    for place in range(len(inputs) + _AHEAD):
        if place < len(inputs):
            try:
                future = submit(inputs[place])
            except RuntimeError as error:  # The executor has broken or shut down.
                (future := Future()).set_exception(error)
            future.add_done_callback(partial(lambda each, own: done.put((each, own)), inputs[place]))
        if place >= _AHEAD:
            each, future = done.get()
            try:
                yield each, future.result()
            except Exception as error:
                yield each, error


def run_on(executor: Executor, job: Callable[[T], Any], inputs: Sequence[T]) -> Generator[tuple[T, Any], None, None]:
    return _finished(lambda each: executor.submit(job, each), inputs)


def run(
    job: Callable[[T], Any], inputs: Sequence[T], workers: int, timeout: float, memory: int = MEMORY
) -> Generator[tuple[T, Any], None, None]:
    """The same on processes of our own. Should the pool itself break, what was left is tried on a new one."""
    from pebble import ProcessPool

    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else None)  # A fork starts warm.
    while inputs:
        pool = ProcessPool(min(workers, len(inputs)), JOBS_PER_WORKER, _limit_memory, [memory], context)
        left = []
        try:
            for each, result in _finished(lambda each: pool.schedule(job, [each], timeout=timeout), inputs):  # noqa: B023
                if isinstance(result, BrokenExecutor) or isinstance(result, RuntimeError) and not pool.active:
                    left.append(each)
                else:
                    yield each, result
        finally:
            pool.stop()
            pool.join()
        if len(left) == len(inputs):
            yield from ((each, BrokenExecutor("no worker could be started")) for each in left)
            return
        inputs = left


def cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "marking took too long and was stopped"
    if isinstance(error, MemoryError):
        return "marking ran out of memory"
    if type(error).__name__ == "ProcessExpired":
        return "the process that was marking it died"
    return f"marking failed ({type(error).__name__}: {' '.join(str(error).split())[:200]})"
