"""Fail your own test suite when your notes hold a wrong or unchecked step: `assert_correct("lectures/*.tex")`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from glob import glob
from typing import Any

from betahat.checker import check_file
from betahat.checker.report import CORRECT, Report
from betahat.checker.views.presentation import NEED_ATTENTION
from betahat.checker.views.terminal import as_text
from betahat.errors import BetahatError, unknown

_ALLOWABLE = ("undecided", "unreadable")


def assert_correct(*files: str | os.PathLike[str], allow: Iterable[str] | str = (), **options: Any) -> list[Report]:
    """Raise AssertionError, listing the steps at fault, unless every file is correct. Return the reports.

    Each of `files` is a path or a pattern such as `notes/**/*.qmd`. `allow` may hold "undecided" and "unreadable", for
    notes that go beyond regression; a file must still have a step that was checked. `options` are those of `check`.
    """
    __tracebackhide__ = True
    allowed = {allow} if isinstance(allow, str) else set(allow)
    for status in allowed.difference(_ALLOWABLE):
        raise unknown("status to allow", status, _ALLOWABLE)
    if not files:
        raise BetahatError("name a file to check")
    paths = [path for file in files for path in _matches(os.fspath(file))]
    reports = [check_file(path, **options) for path in paths]
    if failures := [as_text(report, quiet=True) for report in reports if not _passes(report, allowed)]:
        raise AssertionError(
            f"{len(failures)} of {len(reports)} checked files are not correct\n\n" + "\n\n".join(failures)
        )
    return reports


def _matches(pattern: str) -> list[str]:
    """A pattern that matches nothing is kept, so that it is reported as a missing file."""
    return [pattern] if os.path.exists(pattern) else sorted(glob(pattern, recursive=True)) or [pattern]


def _passes(report: Report, allowed: set[str]) -> bool:
    counts = report.counts
    is_excused = not any(counts[status] for status in NEED_ATTENTION if status not in allowed)
    return report.verdict == CORRECT or is_excused and bool(counts["proved"] or counts["tested"])
