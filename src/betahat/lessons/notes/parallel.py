"""Deriving the topics of the course on several cores. Each is proved in full by the process that makes its blocks."""

from __future__ import annotations

import signal
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat
from multiprocessing import get_context
from typing import Any

from betahat.lessons.registry import find, topics
from betahat.model import Assumption, LinearModel
from betahat.typeset import Section


@dataclass(frozen=True)
class Proved:
    """What notes need of a `Derivation`."""

    name: str
    title: str
    model: LinearModel | None
    assumptions: tuple[Assumption, ...]
    body: list[Any]
    items: tuple[Any, ...] = ()

    def blocks(self, brief: bool) -> list[Any]:
        return self.body


def _opened(block: Any) -> list[Any]:
    """A picture is drawn here, where it stands for its blocks."""
    if isinstance(block, Section):
        return [replace(block, body=[part for inner in block.body for part in _opened(inner)])]
    return block.blocks() if hasattr(block, "blocks") else [block]


def _proved(name: str, m: LinearModel, brief: bool) -> Proved:
    one = find(name)(m)
    body = [part for block in one.blocks(brief) for part in _opened(block)]
    return Proved(one.name, one.title, one.model, one.assumptions, body)


def whole_course(m: LinearModel, brief: bool, jobs: int) -> list[Any]:
    """On `jobs` forked processes, which start with all that is loaded. The later topics take longest, so go first."""
    names = [one.name for one in reversed(topics()) if not one.objection(m)]
    pool = ProcessPoolExecutor(jobs, get_context("fork"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        return list(pool.map(_proved, names, repeat(m), repeat(brief), chunksize=2))[::-1]
    finally:
        pool.shutdown(cancel_futures=True)
