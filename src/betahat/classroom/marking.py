"""Marking one submission: find and check each problem's answer. Work that may be misplaced goes to review."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby

from betahat.checker import Report, Step, check_document
from betahat.checker.report import CARRIED
from betahat.classroom.answers.credit import NO_WORK, REACHED
from betahat.classroom.answers.scoring import score
from betahat.classroom.assignments.assignment import Assignment, Problem, load_assignment, macro_files
from betahat.classroom.assignments.finds import withheld
from betahat.classroom.assignments.statements import OURS
from betahat.classroom.marks import BY_HAND, FAILED, MISSING, Mark, Marks
from betahat.classroom.sections import Section, sections_of
from betahat.classroom.submissions.files import Submission, as_named, read_submission, submission_at
from betahat.memo import Memo
from betahat.model import LinearModel
from betahat.proof.verdict import WRONG
from betahat.reader import syntax as s
from betahat.reader.directives import without_directives


@dataclass(frozen=True)
class Answer:
    """What stands under one problem's headings, with its steps. Unlike those of a report, they withhold nothing."""

    sections: tuple[Section, ...] = ()
    steps: tuple[Step, ...] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(section.text for section in self.sections).strip()


@dataclass(frozen=True)
class Marked:
    """The marks, the report on each document that has a step, the answer to each problem, and all that was read."""

    marks: Marks
    reports: tuple[Report, ...] = ()
    answers: Mapping[str, Answer] = field(default_factory=dict)
    documents: tuple[s.Document, ...] = ()


def _paragraph(item: s.Item) -> s.Item:
    """A student's heading keeps its words, but no longer opens a problem."""
    return s.Prose(item.span, f"\n\n{item.text}\n\n") if isinstance(item, s.Heading) else item


def _checked(
    assignment: Assignment,
    model: LinearModel,
    front: Sequence[s.Item],
    parts: Mapping[str, Sequence[s.Item]],
    memo: Memo,
) -> Report:
    """One check of several answers, so that a later one knows the definitions of an earlier one."""
    items: list[s.Item] = [item for item in front if not isinstance(item, s.Unreadable)]
    lost: dict[tuple[str, int, int], str] = {}
    for title, part in parts.items():
        items.append(memo(s.Heading, part[0].span, f"Problem {title}", "problem", 0))
        items += (memo(_paragraph, item) for item in part)
        lost |= {(item.at.file, item.at.line, item.at.column): title for item in part if isinstance(item, s.Unreadable)}
    report = check_document(s.Document("", tuple(items)), model, assignment.notation, memo=memo)
    steps = (
        replace(
            step, problem=step.problem.removeprefix("Problem ") or lost.get((step.file, step.line, step.column), "")
        )
        for step in report.steps
    )
    own = (
        replace(step, file=as_named(step.file), message=as_named(step.message), fix=None)
        for step in steps
        if step.file != OURS
    )
    return replace(report, steps=tuple(own))


class _Paper:
    """One document, cut into answers."""

    def __init__(self, assignment: Assignment, document: s.Document, memo: Memo) -> None:
        self.assignment, self.document, self.name = assignment, document, as_named(document.name)
        problems = assignment.problems
        self.sections = sections_of(document, [own.label for own in problems], [own.title for own in problems])
        opening = self.sections[0]
        self.headed = any(section.problems for section in self.sections)
        self.front = [memo(_paragraph, item) for item in opening.items] if self.headed and not opening.problems else []
        self.steps: list[Step] = []
        for model in dict.fromkeys(problem.model for problem in problems):
            parts = {
                own.id: (*own.given, *items)
                for own in problems
                if own.model is model and not own.by_hand and (items := self._items(own))
            }
            if parts:
                report = _checked(assignment, model, self.front, parts, memo)
                self.steps += [step for step in report.steps if step.problem]
        self.loose: dict[object, Report] = {}
        self.memo = memo

    def sections_for(self, problem: Problem) -> list[Section]:
        place = self.assignment.problems.index(problem)
        return [section for section in self.sections if place in section.problems]

    def _items(self, problem: Problem) -> list[s.Item]:
        return [item for section in self.sections_for(problem) for item in section.items]

    def _anywhere(self, problem: Problem) -> Report:
        """Each section as if it answered the problem. Another's slips are no part of a misplaced answer."""
        key = problem.model, problem.given
        if key not in self.loose:
            parts = {str(place): (*problem.given, *own.items) for place, own in enumerate(self.sections) if own.items}
            with (memo := self.memo(_apart, problem.model, list(problem.given))).version():
                self.loose[key] = _checked(self.assignment, problem.model, (), parts, memo)
        return self.loose[key]

    def mark(self, problem: Problem) -> Mark:
        own, notation = self.sections_for(problem), self.assignment.notation
        steps = [step for step in self.steps if step.problem == problem.id and not step.in_words]
        mark = score(problem, steps, own, notation)
        shared = any(len(section.problems) > 1 and _has_equation(section.items) for section in own)
        if shared and any(step.status in (WRONG, CARRIED) for step in steps):
            mark = mark.doubted("several parts share one heading, so we cannot tell whose slip it is")
        if mark.outcome in REACHED or len(self.assignment.problems) == 1:
            return mark
        strays = [section for section in self.sections if not section.problems]
        if mark.outcome in (MISSING, NO_WORK) and not problem.calculation:
            attempts = [score(problem, part, (), notation) for part in _by_section(self._anywhere(problem))]
            if found := next((one for one in attempts if one.outcome in REACHED), None):
                return replace(found, doubts=("the answer is reached, but not under this problem's heading",))
            if mark.outcome == MISSING and any(one.outcome != NO_WORK or one.restated for one in attempts):
                return mark.doubted("the problem is taken up, but not under its heading")
        if any(isinstance(item, s.Unreadable) for section in strays for item in section.items) or any(
            section.unseen for section in strays[self.headed :]
        ):
            return mark.doubted("part of the file, under no problem's heading, could not be read")
        if mark.outcome == MISSING and (any(_has_equation(section.items) for section in strays) or not self.headed):
            return mark.doubted("some of the work stands under no problem's heading")
        return mark

    def report(self) -> Report:
        """The steps that were marked, problem by problem; with no headings to go by, all of them."""
        problems = self.assignment.problems
        if not self.steps and self.loose:
            whole = next(iter(self.loose.values()))
            shown = map(withheld, whole.steps) if any(own.sought for own in problems) else whole.steps
            return replace(whole, file=self.name, steps=tuple(replace(step, problem="") for step in shown), readings=())
        steps = [
            replace(withheld(step) if own.sought else step, problem=own.name)
            for own in problems
            for step in self.steps
            if step.problem == own.id
        ]
        return Report(tuple(steps), (), self.name, self.assignment.notation)


def _apart(*key: object) -> Memo:
    """For a check whose results are not the document's own."""
    return Memo()


def _by_section(report: Report) -> list[list[Step]]:
    formulas = (step for step in report.steps if not step.in_words and step.status != WRONG)
    return [list(steps) for _, steps in groupby(formulas, lambda step: step.problem)]


def _has_equation(items: Sequence[s.Item]) -> bool:
    return any(statement.relations for item in items if isinstance(item, s.Math) for statement in item.statements)


def _chosen(marks: Sequence[tuple[str, Mark]]) -> Mark:
    """Of several files, the one that answers the problem. Files that differ on it need a person."""
    attempts = [pair for pair in marks if pair[1].outcome != MISSING] or list(marks)
    _, best = max(
        attempts,
        key=lambda pair: (pair[1].suggested, not pair[1].doubts if pair[1].suggested else bool(pair[1].doubts)),
    )
    if len({mark.suggested for _, mark in attempts}) > 1:
        return best.doubted(f"the files differ on this problem: {', '.join(name for name, _ in attempts)}")
    return best


def _by_hand(problem: Problem) -> Mark:
    return Mark(problem.id, problem.points, Fraction(0), BY_HAND, (), ("this problem is marked by a person",))


def failed(assignment: Assignment, student: str, cause: str) -> Marks:
    marks = (
        _by_hand(own) if own.by_hand else Mark(own.id, own.points, Fraction(0), FAILED, (), (cause,))
        for own in assignment.problems
    )
    return Marks(student, tuple(marks))


def _marks(assignment: Assignment, papers: Sequence[_Paper], unread: Sequence[str]) -> Iterator[Mark]:
    for problem in assignment.problems:
        if problem.by_hand:
            yield _by_hand(problem)
            continue
        mark = _chosen([(paper.name, paper.mark(problem)) for paper in papers])
        if mark.outcome != MISSING:
            mark = mark.doubted(*(f"we cannot make use of the given {text}" for text in problem.unused))
        yield mark.doubted(*unread[:3]) if mark.outcome not in REACHED else mark


def mark_documents(
    assignment: Assignment,
    documents: Sequence[s.Document],
    student: str = "",
    unread: Sequence[str] = (),
    memo: Memo | None = None,
) -> Marked:
    """`unread` says why each further file of the student's could not be read. `memo` is as in `check_document`."""
    # A student's declarations could hide a slip or change what the claim means, so only the assignment's hold.
    documents = [replace(document, items=tuple(without_directives(document.items))) for document in documents]
    documents = [document for document in documents if document.items]
    if not documents:
        return Marked(failed(assignment, student, "; ".join(unread[:3]) or "there is nothing to mark"))
    papers = [_Paper(assignment, document, memo or Memo()) for document in documents]
    worked = [paper for paper in papers if _has_equation(paper.document.items)] or papers
    marks = Marks(student, tuple(_marks(assignment, worked, unread)), tuple(own.name for own in worked))
    reports = tuple(report for paper in worked if (report := paper.report()).steps)
    answers = {
        own.id: Answer(
            tuple(section for paper in papers for section in paper.sections_for(own)),
            tuple(step for paper in papers for step in paper.steps if step.problem == own.id),
        )
        for own in assignment.problems
    }
    return Marked(marks, reports, answers, tuple(documents))


def mark_submission(assignment: Assignment, submission: Submission) -> Marked:
    with macro_files(assignment.macros) as macros:
        documents, unread = read_submission(submission, macros)
    return mark_documents(assignment, documents, submission.student, unread)


def mark(assignment: str | os.PathLike[str] | Assignment, path: str | os.PathLike[str]) -> Marks:
    """Mark one file, zip or folder as `betahat grade` would."""
    return mark_submission(load_assignment(assignment), submission_at(path)).marks
