"""Marking a whole class."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from betahat.classroom import TIMEOUT, pool
from betahat.classroom.assignment import Assignment, load_assignment
from betahat.classroom.finding import find_submissions
from betahat.classroom.folders import digest_of, drafting
from betahat.classroom.gradebook import ASIDE, FEEDBACK, RECORD, REVIEW, SUMMARY, Gradebook, page_names, publish
from betahat.classroom.marking import Marked, failed, mark_submission
from betahat.classroom.marks import Decision, Marks
from betahat.classroom.pages import feedback_page, summary_page
from betahat.classroom.review import Review
from betahat.classroom.submissions import Submission, as_named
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


def _saved(output: Path) -> list[str]:
    return [digest_of(output / name) for name in (REVIEW, ASIDE) if os.path.isfile(output / name)]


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
    saved = output is not None and _saved(Path(output))
    review = None if output is None else Review(Path(output), assignment, submissions)
    by_hand = review.decisions if review else {}
    work = [(each, by_hand.get(each.student, {})) for each in submissions]

    def unmarked(student: str, cause: str) -> tuple[Marks, str]:
        marks = failed(assignment, student, cause).decided(by_hand.get(student, {}))
        return marks, feedback_page(assignment, Marked(marks), templates)

    unmarked("", "")  # A broken template is the instructor's error, and is said once.
    if output is not None:
        with accessing("write to the folder", output):
            os.makedirs(output, exist_ok=True)
    job = partial(_job, assignment, output is not None, templates and os.path.abspath(templates))
    results = pool.run_on(executor, job, work) if executor else pool.run(job, work, workers or pool.cores(), timeout)
    with drafting() as draft, closing(results):  # Nothing in `output` changes until the whole class is marked.
        (draft / FEEDBACK).mkdir()
        for (submission, _), result in results:
            student = submission.student
            marks, page = unmarked(student, as_named(pool.cause(result))) if isinstance(result, Exception) else result
            marked[student] = replace(marks, identities=submission.identities)
            if review:
                write_file(draft / FEEDBACK / pages[student], page)
            if progress:
                progress(len(marked), len(submissions))
        book = Gradebook(assignment, tuple(marked[student] for student in pages), tuple(ignored))
        if review and output:
            book = replace(book, aside=tuple(review.aside), submitted=review.digests)
            write_file(draft / SUMMARY, summary_page(book, pages, templates))
            if _saved(Path(output)) != saved:
                raise BetahatError(f"{Path(output, REVIEW)} was saved while the class was being marked; run this again")
            publish(book, draft, Path(output))
    return book
