"""Marking a whole class, and then entering a person's marks without marking it again."""

from __future__ import annotations

import os
import pickle
import zlib
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from betahat.classroom import TIMEOUT, pool
from betahat.classroom.assignments.assignment import Assignment, load_assignment
from betahat.classroom.folders import digest_of, drafting
from betahat.classroom.marking import Marked, failed, mark_submission
from betahat.classroom.marks import Decision, Marks
from betahat.classroom.pages import Feedback, feedback_of, feedback_page, summary_page
from betahat.classroom.records.gradebook import ASIDE, FEEDBACK, RECORD, REVIEW, SUMMARY, Gradebook, page_names, publish
from betahat.classroom.records.review import Review
from betahat.classroom.records.uploads import upload_for
from betahat.classroom.submissions.attachments import attachments_of
from betahat.classroom.submissions.files import Submission, as_named
from betahat.classroom.submissions.finding import find_submissions
from betahat.errors import BetahatError
from betahat.files import accessing, write_file
from betahat.typeset.templating import Folder

Where = str | os.PathLike[str]
Describe = Callable[[Assignment, Marked], Any]
Progress = Callable[[int, int], Any]


class _Task(NamedTuple):
    """`page` is the name of the feedback page, if one is to be written."""

    submission: Submission
    decisions: Mapping[str, Decision]
    page: str


class _Done(NamedTuple):
    """Our own `marks`, the `files` of the feedback by name, and what is `kept` to write the page again."""

    marks: Marks
    files: Mapping[str, str | bytes] = {}
    kept: bytes = b""


def _done(assignment: Assignment, templates: Folder, describe: Describe | None, task: _Task, marked: Marked) -> _Done:
    marks = replace(marked.marks, identities=task.submission.identities)
    if not task.page:
        return _Done(marks)
    shown = enumerate(attachments_of(task.submission) if marks.review else (), 1)
    attached = {f"{task.page.removesuffix('html')}{number}.{own.suffix}": own for number, own in shown}
    feedback = feedback_of(assignment, marked, {file: own.name for file, own in attached.items()})
    page = feedback_page(assignment, marks.decided(task.decisions), feedback, templates)
    kept = zlib.compress(pickle.dumps((feedback, describe(assignment, marked)))) if describe else b""
    return _Done(marks, {task.page: page, **{file: own.content for file, own in attached.items()}}, kept)


def _job(assignment: Assignment, templates: Folder, describe: Describe | None, task: _Task) -> _Done:
    return _done(assignment, templates, describe, task, mark_submission(assignment, task.submission))


def _submissions(
    assignment: Assignment, folder: Where, scratch: Path, output: Where | None, roster: Where | None
) -> tuple[list[Submission], list[str]]:
    with accessing("read the folder", folder):
        inner = Path(os.path.realpath(folder))
    tables = (os.path.join(os.path.dirname(assignment.path), name) for name in assignment.tables)
    with accessing("write to the folder", output or ""):
        own = [os.path.realpath(at) for at in (assignment.path, assignment.notation, output, roster, *tables) if at]
    if output is not None:
        outer = Path(os.path.realpath(output))
        beside = outer.parent == inner and ((outer / RECORD).exists() or not any(outer.glob("[!.]*")))
        if outer.is_relative_to(inner) and not beside or inner.is_relative_to(outer / FEEDBACK):
            raise BetahatError(f"{output} would mix the marks with the submissions; choose another folder")
    submissions, ignored = find_submissions(folder, scratch, own)
    if not submissions:
        raise BetahatError(f"there are no submissions in {folder}")
    return submissions, ignored


class Grading:
    """A class, and the folder for its marks. `scratch` is an empty folder that lasts as long as this is used.

    With `describe`, it keeps what that gives for each marked submission.
    """

    def __init__(
        self,
        assignment: Where | Assignment,
        folder: Where,
        scratch: Path,
        output: Where | None = None,
        templates: Folder = None,
        roster: Where | None = None,
        column: str | None = None,
        describe: Describe | None = None,
    ) -> None:
        self.assignment, self.describe = load_assignment(assignment), describe
        self.output, self.templates = None if output is None else Path(output), templates and os.path.abspath(templates)
        self.submissions, ignored = _submissions(self.assignment, folder, scratch, output, roster)
        self.pages = page_names(each.student for each in self.submissions)
        upload = upload_for(self.assignment, self.submissions, roster, column)
        self.book = Gradebook(self.assignment, (), tuple(ignored), upload=upload)
        self.decisions: Mapping[str, Mapping[str, Decision]] = {}
        self._done: dict[str, _Done] = {}
        self._saved: list[str] | None = None
        if output is not None:
            self.book = replace(self.book, submitted={each.student: each.digest() for each in self.submissions})
            self._read_review()
            with accessing("write to the folder", output):
                os.makedirs(output, exist_ok=True)

    def _on_disk(self) -> list[str]:
        assert self.output
        return [digest_of(path) for name in (REVIEW, ASIDE) if os.path.isfile(path := self.output / name)]

    def _read_review(self) -> None:
        if self.output and (saved := self._on_disk()) != self._saved:
            review = Review(self.output, self.assignment, self.submissions, self.book.submitted)
            self.decisions, self.book = review.decisions, replace(self.book, aside=tuple(review.aside))
            self._saved = saved

    def _book(self, decisions: Mapping[str, Mapping[str, Decision]]) -> Gradebook:
        students = (self._done[student].marks.decided(decisions.get(student, {})) for student in self.pages)
        return replace(self.book, students=tuple(students))

    def _publish(self, book: Gradebook, draft: Path, whole: bool) -> None:
        assert self.output
        write_file(draft / SUMMARY, summary_page(book, self.pages, self.templates))
        if self._on_disk() != self._saved:
            raise BetahatError(f"{self.output / REVIEW} was saved while the class was being marked; run this again")
        publish(book, draft, self.output, whole)
        self._saved = self._on_disk()

    def run(
        self,
        executor: Executor | None = None,
        workers: int | None = None,
        timeout: float = TIMEOUT,
        progress: Progress | None = None,
    ) -> Gradebook:
        if workers is not None and workers < 1 or not timeout > 0:
            raise BetahatError("the number of workers and the timeout must be more than 0")
        settings = self.assignment, self.templates, self.describe
        tasks = [
            _Task(each, self.decisions.get(each.student, {}), self.pages[each.student] * bool(self.output))
            for each in self.submissions
        ]

        def unmarked(task: _Task, cause: str) -> _Done:
            return _done(*settings, task, Marked(failed(self.assignment, task.submission.student, cause)))

        unmarked(_Task(Submission("", ()), {}, "page"), "")  # A broken template is said once, and blamed on no student.
        job = partial(_job, *settings)
        found = (
            pool.run_on(executor, job, tasks) if executor else pool.run(job, tasks, workers or pool.cores(), timeout)
        )
        with drafting() as draft, closing(found):  # Nothing in the output changes until the whole class is marked.
            (draft / FEEDBACK).mkdir()
            for task, result in found:
                done = unmarked(task, as_named(pool.cause(result))) if isinstance(result, Exception) else result
                for name, content in done.files.items():
                    write_file(draft / FEEDBACK / name, content)
                self._done[task.submission.student] = done._replace(files={})
                if progress:
                    progress(len(self._done), len(tasks))
            self.book = self._book(self.decisions)
            if self.output:
                self._publish(self.book, draft, whole=True)
        return self.book

    def kept(self, student: str) -> tuple[Feedback, Any]:
        return pickle.loads(zlib.decompress(self._done[student].kept))

    def decide(self, students: Iterable[str], problem: str, decision: Decision | None) -> None:
        """Enter a mark, or with None withdraw one. Marks that were typed into review.csv meanwhile are taken in."""
        self._read_review()
        decisions = dict(self.decisions)
        for student in students:
            others = {id: own for id, own in decisions.get(student, {}).items() if id != problem}
            decisions[student] = others | ({problem: decision} if decision else {})
        self._enter(decisions)

    def refresh(self) -> None:
        """Take in the marks that were typed into review.csv since it was last read."""
        self._read_review()
        if self._book(self.decisions).students != self.book.students:
            self._enter(self.decisions)

    def _enter(self, decisions: Mapping[str, Mapping[str, Decision]]) -> None:
        book = self._book(decisions)
        with drafting() as draft:
            (draft / FEEDBACK).mkdir()
            for marks in (now for now, before in zip(book, self.book, strict=True) if now != before):
                page = feedback_page(self.assignment, marks, self.kept(marks.student)[0], self.templates)
                write_file(draft / FEEDBACK / self.pages[marks.student], page)
            self._publish(book, draft, whole=False)
        self.book, self.decisions = book, decisions


def grade(
    assignment: Where | Assignment,
    folder: Where,
    output: Where | None = None,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    timeout: float = TIMEOUT,
    templates: Folder = None,
    progress: Progress | None = None,
    roster: Where | None = None,
    column: str | None = None,
) -> Gradebook:
    """Mark every submission in `folder` or a zip, and write the gradebook, feedback and summary to `output`.

    Marks that a person has entered in its review.csv stand in place of ours.
    Without an `executor`, it runs on `workers` processes (one a core) and gives each submission `timeout` seconds.
    `progress` is called with the number marked and the number in all.
    `roster` is a platform's sheet of grades, whose `column` is filled in as upload.csv.
    """
    with drafting() as scratch:
        grading = Grading(assignment, folder, scratch, output, templates, roster, column)
        return grading.run(executor, workers, timeout, progress)
