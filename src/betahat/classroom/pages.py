"""A student's feedback page and the class summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from betahat.checker.mistakes import RULES
from betahat.checker.views.page import template_values, typeset_step
from betahat.checker.views.presentation import printable
from betahat.classroom.assignments.assignment import Assignment, Problem
from betahat.classroom.assignments.sheet import FORMULA
from betahat.classroom.marking import Marked
from betahat.classroom.marks import Marks, shown
from betahat.classroom.records.gradebook import FEEDBACK, Gradebook
from betahat.typeset import fill, latex, mathml
from betahat.typeset.templating import Folder

MOST_MISTAKES = 15
LONGEST_ANSWER = 20_000


@dataclass(frozen=True)
class Feedback:
    """All of a student's page but the marks. `attachments` gives the student's name for each file beside the page."""

    steps: Mapping[str, Any]
    answers: Mapping[str, str]
    attachments: Mapping[str, str]


def feedback_of(assignment: Assignment, marked: Marked, attachments: Mapping[str, str] | None = None) -> Feedback:
    answers = {id: printable(answer.text[:LONGEST_ANSWER]) for id, answer in marked.answers.items()}
    return Feedback(template_values(marked.reports, assignment.notation), answers, attachments or {})


def _claims(problem: Problem, assignment: Assignment) -> list[Any]:
    notation = assignment.notation or "default"
    sought = (latex(each, notation, model=problem.model, web=True, width=None) for each in problem.sought)
    return [
        *(typeset_step(claim, notation) for claim in problem.claims),
        *([mathml(f"{own} = {{?}}")] for own in sought),
    ]


def with_formulas(text: str) -> list[Any]:
    return [mathml(own) if place % 2 else own for place, own in enumerate(FORMULA.split(text))]


def feedback_page(assignment: Assignment, marks: Marks, feedback: Feedback, templates: Folder = None) -> str:
    problems = [
        {
            "name": problem.name,
            "title": problem.title,
            "claims": _claims(problem, assignment),
            "mark": mark,
            "tone": mark.tone,
            "answer": feedback.answers.get(problem.id, "") if mark.doubts else "",
            "comment": list(map(with_formulas, mark.comment.splitlines())),
        }
        for problem, mark in zip(assignment.problems, marks.problems, strict=True)
    ]
    return fill(
        "feedback.html.j2",
        templates,
        title=assignment.title,
        marks=marks,
        problems=problems,
        rule=assignment.sentences,
        attachments=[{"address": quote(file), "name": name} for file, name in feedback.attachments.items()],
        **feedback.steps,
    )


def _problem(book: Gradebook, place: int) -> dict[str, Any]:
    problem, marks = book.assignment.problems[place], [student.problems[place] for student in book]
    scores = [mark.suggested for mark in marks if not mark.doubts]
    tones = Counter(mark.tone for mark in marks)
    return {
        "name": problem.name,
        "claims": _claims(problem, book.assignment),
        "points": shown(problem.points),
        "mean": shown(sum(scores[1:], scores[0]) / len(scores)) if scores else "",
        "counts": [tones[tone] for tone in ("proved", "tested", "wrong", "undecided")],
    }


def _waiting(book: Gradebook) -> list[dict[str, Any]]:
    """The review list. A student's problems that wait for one reason, such as a PDF, share a row."""
    rows = []
    for student in book:
        for doubts in dict.fromkeys(mark.doubts for mark in student.review):
            alike = Marks(student.student, tuple(mark for mark in student.review if mark.doubts == doubts))
            rows.append({"marks": alike, "why": "; ".join(doubts)})
    return rows


def summary_page(book: Gradebook, pages: dict[str, str], templates: Folder = None) -> str:
    links = {student: f"{FEEDBACK}/{quote(page)}" for student, page in pages.items()}
    commonest = sorted(book.mistakes.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_MISTAKES]
    mistakes = [
        {
            "problem": problem,
            "name": name,
            "students": students,
            "message": RULES[name].message if name in RULES else "",
        }
        for (problem, name), students in commonest
    ]
    problems = [_problem(book, place) for place in range(len(book.assignment.problems))]
    return fill(
        "summary.html.j2",
        templates,
        title=book.assignment.title,
        tally=str(book),
        book=book,
        links=links,
        waiting=_waiting(book),
        problems=problems,
        mistakes=mistakes,
        shown=shown,
    )
