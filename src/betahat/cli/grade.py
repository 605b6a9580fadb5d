"""`betahat grade ASSIGNMENT.toml FOLDER -o OUT`: mark a class."""

import json
import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from betahat.classroom import TIMEOUT
from betahat.cli import options
from betahat.errors import BetahatError
from betahat.files import write_file


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT.toml")
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="a folder or a zip, with each student's work")
    where = "the folder for the gradebook, feedback and summary; with --rule, the sheet, or as .toml the students' copy"
    parser.add_argument("-o", "--output", metavar="OUT", help=where)
    parser.add_argument(
        "--rule", action="store_true", help="prove the claims and print the problem sheet; mark nothing"
    )
    parser.add_argument("--review", action="store_true", help="then open the marking screen")
    options.add_hosting(parser)
    parser.add_argument("--roster", metavar="CSV", help="the platform's own sheet of grades, to fill in as upload.csv")
    parser.add_argument("--column", metavar="NAME", help="this assignment's column there (default: its title)")
    parser.add_argument("-j", "--workers", type=int, metavar="N", help="the number of processes (default: one a core)")
    limit = f"for one submission, which then goes to review (default: {TIMEOUT:g})"
    parser.add_argument("--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help=limit)
    options.add_templates(parser)


@contextmanager
def _bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # It has no thread of its own, as workers are forked while it shows.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task = bar.add_task("Marking", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)


def _remarks(book: Any, output: str) -> Iterator[str]:
    from betahat.classroom.marks import counted, shown
    from betahat.classroom.records.gradebook import ASIDE, UPLOAD
    from betahat.classroom.submissions.files import HIDDEN

    if book.aside:
        yield f"No longer counted: {counted(len(book.aside), 'mark')} of yours, kept in {os.path.join(output, ASIDE)}"
    if passed := [name for name in book.ignored if not HIDDEN.fullmatch(name)]:
        yield f"Not taken as submissions: {_some(passed)}"
    if upload := book.upload:
        scaled = f", scaled to {shown(upload.out_of)} points" * (upload.out_of != book.assignment.points)
        yield f"Import {os.path.join(output, UPLOAD)} into {upload.platform.title()}: it has each final total{scaled}"
        if strangers := [marks.student for marks in book if marks.student not in upload.rows]:
            yield f"Left out of it, as we cannot tell who they are: {_some(strangers)}"
    elif any(marks.identities for marks in book):
        yield "For a file that your platform imports, give its own sheet of grades as --roster"


def run(args: Namespace) -> int:
    if not args.rule and not (args.folder and args.output):
        raise BetahatError("give a FOLDER of submissions and -o OUT (see betahat grade --help)")

    from betahat.classroom.assignments.assignment import load_assignment
    from betahat.classroom.folders import drafting
    from betahat.classroom.grading import Grading
    from betahat.classroom.records.gradebook import REVIEW, SUMMARY

    assignment = load_assignment(args.assignment)
    if args.rule and args.output and not args.folder:
        from betahat.classroom.assignments.sheet import write_sheet

        write_sheet(assignment, args.output, args.templates)
        return 0
    if args.rule:
        print(assignment)
        return 0
    if args.review:  # Before the marking, as it may lack its extra.
        options.require("serve", "starlette", "uvicorn")
        from betahat.live import answers, screen
    describe = answers.describe if args.review else None
    with drafting() as scratch:
        settings = args.output, args.templates, args.roster, args.column, describe
        grading = Grading(assignment, args.folder, scratch, *settings)
        with _bar() as progress:
            book = grading.run(None, args.workers, args.timeout, progress)
        print(f"{book}\nStart with {os.path.join(args.output, SUMMARY)}")
        if book.review and not args.review:
            print(f"Add --review to mark the rest on one screen, or fill in {os.path.join(args.output, REVIEW)}")
        for remark in _remarks(book, args.output):
            print(remark)
        if args.review:
            screen.show(grading, args.port, not args.no_browser)
    return 0


def mark_files(args: Namespace, files: list[str]) -> int:
    """`betahat check --assignment`: exits with 0 for full marks, 1 where any are lost, and 3 for review alone."""
    own = ("notation", "format", "macros", "declare", "strict", "n", "k", "intercept", "errors", "regressors")
    options.refuse_beside(args, "assignment", own, "settles how the file is read")
    if "-" in files:
        raise BetahatError("--assignment needs the file, zip or folder that you will hand in")
    options.refuse_overwriting(args.output, [args.assignment])

    from betahat.checker.views.terminal import as_text, wants_colour
    from betahat.classroom.assignments.assignment import load_assignment
    from betahat.classroom.marking import mark_submission
    from betahat.classroom.pages import feedback_of, feedback_page
    from betahat.classroom.submissions.files import submission_at

    assignment = load_assignment(args.assignment)
    marked = mark_submission(assignment, submission_at(*files))
    marks, width = marked.marks, shutil.get_terminal_size((100, 0)).columns
    if not marks.files:
        raise BetahatError(marks.problems[0].doubts[0])

    def text(colour: bool) -> str:
        reports = (as_text(report, colour, width, args.quiet) for report in marked.reports)
        return "\n\n".join([*reports, str(marks)])

    record = json.dumps({**marks.to_json(), "reports": [report.to_json() for report in marked.reports]})
    print(record if args.json else text(wants_colour(sys.stdout)))
    if args.output:
        kind = os.path.splitext(args.output)[1].lower()
        plain = text(False) if kind == ".txt" else record
        page = "htm" in kind and feedback_page(assignment, marks, feedback_of(assignment, marked), args.templates)
        write_file(args.output, page or plain + "\n")
    lost = any(mark.score is not None and mark.score < mark.points for mark in marks.problems)
    return 1 if lost else 3 if marks.review and not args.allow_incomplete else 0
