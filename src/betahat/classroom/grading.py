"""Marking a whole class."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from betahat.classroom import TIMEOUT, pool
from betahat.classroom.assignment import Assignment, load_assignment
from betahat.classroom.gradebook import FEEDBACK, RECORD, SUMMARY, Gradebook, page_names, publish
from betahat.classroom.marking import Marked, failed, mark_submission
from betahat.classroom.marks import Decision, Marks
from betahat.classroom.pages import feedback_page, summary_page
from betahat.classroom.review import decisions
from betahat.classroom.submissions import Submission, as_named, find_submissions
from betahat.errors import BetahatError
from betahat.files import accessing, write_file
from betahat.typeset.templating import Folder

Where = str | os.PathLike[str]


def _job(
    assignment: Assignment, with_page: bool, templates: Folder, work: tuple[Submission, Mapping[str, Decision]]
) -> tuple[Marks, str]:
    submission, by_hand = work
    marked = mark_submission(assignment, submission)
    marked = replace(marked, marks=marked.marks.decided(by_hand))
    return marked.marks, feedback_page(assignment, marked, templates) if with_page else ""


@contextmanager
def _draft(output: Where | None) -> Iterator[Path | None]:
    """Nothing in `output` changes until the whole class is marked."""
    if output is None:
        yield None
        return
    with accessing("write to the folder", output):
        os.makedirs(output, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=output) as draft:
            Path(draft, FEEDBACK).mkdir()
            yield Path(draft)


def _submissions(assignment: Assignment, folder: Where, output: Where | None) -> tuple[list[Submission], list[str]]:
    with accessing("read the folder", folder):
        inner = Path(os.path.realpath(folder))
    with accessing("write to the folder", output or ""):
        own = [os.path.realpath(path) for path in (assignment.path, assignment.notation, output) if path]
    if output is not None:
        outer = Path(os.path.realpath(output))
        beside = outer.parent == inner and ((outer / RECORD).exists() or not any(outer.glob("[!.]*")))
        if outer.is_relative_to(inner) and not beside or inner.is_relative_to(outer / FEEDBACK):
            raise BetahatError(f"{output} would mix the marks with the submissions; choose another folder")
    submissions, ignored = find_submissions(folder, own)
    if not submissions:
        raise BetahatError(f"there are no submissions in {folder}")
    return submissions, ignored


def grade(
    assignment: Where | Assignment,
    folder: Where,
    output: Where | None = None,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    timeout: float = TIMEOUT,
    templates: Folder = None,
    progress: Callable[[int, int], Any] | None = None,
) -> Gradebook:
    """Mark every submission in `folder`, and write the gradebook, the feedback and the summary to `output`.

    Marks that a person has entered in its review.csv stand in place of ours.
    Without an `executor`, it runs on `workers` processes (one a core) and gives each submission `timeout` seconds.
    `progress` is called with the number marked and the number in all.
    """
    if workers is not None and workers < 1 or not timeout > 0:
        raise BetahatError("the number of workers and the timeout must be more than 0")
    assignment = load_assignment(assignment)
    submissions, ignored = _submissions(assignment, folder, output)
    pages, marked = page_names(each.student for each in submissions), {}
    digests = {each.student: each.digest() for each in submissions if output is not None}
    by_hand = {} if output is None else decisions(Path(output), assignment, digests)
    work = [(each, by_hand.get(each.student, {})) for each in submissions]

    def unmarked(student: str, cause: str) -> tuple[Marks, str]:
        marks = failed(assignment, student, cause).decided(by_hand.get(student, {}))
        return marks, feedback_page(assignment, Marked(marks), templates)

    unmarked("", "")  # A broken template is the instructor's error, and is said once.
    job = partial(_job, assignment, output is not None, templates and os.path.abspath(templates))
    results = pool.run_on(executor, job, work) if executor else pool.run(job, work, workers or pool.cores(), timeout)
    with _draft(output) as draft, closing(results):
        for (submission, _), result in results:
            student = submission.student
            marked[student], page = (
                unmarked(student, as_named(pool.cause(result))) if isinstance(result, Exception) else result
            )
            if draft:
                write_file(draft / FEEDBACK / pages[student], page)
            if progress:
                progress(len(marked), len(submissions))
        book = Gradebook(assignment, tuple(marked[student] for student in pages), tuple(ignored))
        if draft and output:
            write_file(draft / SUMMARY, summary_page(book, pages, templates))
            publish(book, digests, draft, Path(output))
    return book
